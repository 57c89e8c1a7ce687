"""Large images cut into a data set of square tiles, at their own resolution."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from sceneparse.core.classes import UNLABELLED
from sceneparse.core.temporary_store import TemporaryStore
from sceneparse.core.tiles import check_tile, tile_at, tile_starts
from sceneparse.data.dataset import Dataset
from sceneparse.data.labels.masks import Mask
from sceneparse.data.scan import Photo, Scan, digest_of, scan_mask


def cut_into_tiles(dataset: Dataset, tile: int) -> Dataset:
    """A data set of the tiles that have labels. Each image is decoded once, and its tiles wait on disk."""
    check_tile(tile)
    store = TemporaryStore()
    labelled = np.flatnonzero(dataset.pixel_counts.any(axis=1)).tolist()
    scans = [scan for index in labelled for scan in _tiles_of(dataset, index, tile, store)]
    # A tile's mask holds class indices, so each value stands for itself.
    tables = [np.array(scan.values, np.uint8) for scan in scans]
    validation = dataset.validation and cut_into_tiles(dataset.validation, tile)
    return replace(dataset, scans=scans, tables=tables, validation=validation)


def _tiles_of(dataset: Dataset, index: int, tile: int, store: TemporaryStore) -> Iterator[Scan]:
    whole, image, labels = dataset.scans[index].item, dataset.image(index), dataset.labels(index)
    header = f"P6 {tile} {tile} 255\n".encode()
    for top, left in product(*(tile_starts(side, tile, overlap=0) for side in labels.shape)):
        part = labels[top : top + tile, left : left + tile]
        if part.min() == UNLABELLED:
            continue
        part = np.pad(part, [(0, tile - side) for side in part.shape], constant_values=UNLABELLED)
        content = store.keep(header + tile_at(image, top, left, tile).tobytes())
        item = replace(whole, name=f"{whole.name} at {left},{top}", content=content)
        digest = digest_of(f"{dataset.digests[index]} {tile} {top} {left}".encode())
        yield scan_mask(item, Mask(part), Photo((tile, tile), digest), blends=False)
