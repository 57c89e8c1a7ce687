"""Large images cut into a data set of square tiles, at their own resolution."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from sceneparse.core.classes import UNLABELLED
from sceneparse.core.temporary_store import TemporaryStore
from sceneparse.core.tiles import check_tile, tile_at
from sceneparse.data.dataset import Dataset
from sceneparse.data.labels.masks import Mask
from sceneparse.data.scan import Photo, Scan, digest_of, scan_mask


@dataclass(frozen=True)
class Tiles:
    dataset: Dataset
    # For each tile: its image's index, and its block's row and column. Tiles overlap only within a block.
    blocks: list[tuple[int, int, int]]


def cut_into_tiles(dataset: Dataset, tile: int) -> Tiles:
    """The tiles that have labels. Each image is decoded once, and its tiles wait on disk."""
    check_tile(tile)
    store, scans, blocks = TemporaryStore(), [], []
    for index in np.flatnonzero(dataset.pixel_counts.any(axis=1)).tolist():
        for scan, row, column in _tiles_of(dataset, index, tile, store):
            scans.append(scan)
            blocks.append((index, row, column))
    # A tile's mask holds class indices, so each value stands for itself.
    tables = [np.array(scan.values, np.uint8) for scan in scans]
    validation = dataset.validation and cut_into_tiles(dataset.validation, tile).dataset
    tiles = replace(dataset, scans=scans, tables=tables, validation=validation)
    return Tiles(tiles, blocks)


def _tiles_of(
    dataset: Dataset, index: int, tile: int, store: TemporaryStore
) -> Iterator[tuple[Scan, int, int]]:
    """Each with the row and column of its block."""
    whole, image, labels = dataset.scans[index].item, dataset.image(index), dataset.labels(index)
    header = f"P6 {tile} {tile} 255\n".encode()
    for top, left in product(*(_starts(side, tile) for side in labels.shape)):
        part = labels[top : top + tile, left : left + tile]
        if part.min() == UNLABELLED:
            continue
        part = np.pad(part, [(0, tile - side) for side in part.shape], constant_values=UNLABELLED)
        content = store.keep(header + tile_at(image, top, left, tile).tobytes())
        item = replace(whole, name=f"{whole.name} at {left},{top}", content=content)
        digest = digest_of(f"{dataset.digests[index]} {tile} {top} {left}".encode())
        yield (
            scan_mask(item, Mask(part), Photo((tile, tile), digest), blends=False),
            top // tile,
            left // tile,
        )


def _starts(length: int, tile: int) -> list[int]:
    """Side by side, but for the last, which ends with the image and so shares the block before it."""
    return [min(start, max(0, length - tile)) for start in range(0, length, tile)]
