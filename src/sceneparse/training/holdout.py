"""Which labelled data is trained on, and which is held back for validation."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from sceneparse.data import Dataset
from sceneparse.data.photo_hashes import photo_hashes
from sceneparse.data.tiles import cut_into_tiles

_FEWEST_EXAMPLES = 20  # images or tiles
_FEWEST_WHOLE_IMAGES = 10  # to hold back all the tiles of one
_MOST_HELD = 200


@dataclass(frozen=True)
class Holdout:
    train: Dataset
    validation: Dataset | None
    unit: str  # what `validation` consists of, for messages
    photos: set[str]  # the hashes of those in `train`, whole or in part


def hold_back(dataset: Dataset, fraction: float, *, tile: int = 0, learned: Collection[str] = ()) -> Holdout:
    """Split the labelled images, or their tiles, so that no pixel is on both sides.

    Copies of a photo stay together, and one that an earlier model has `learned` is never held back.
    """
    photos, unit = photo_hashes(dataset), "image"
    groups: Sequence[Hashable] = photos
    if tile:
        tiles = cut_into_tiles(dataset, tile)
        dataset, photos = tiles.dataset, [photos[index] for index, _, _ in tiles.blocks]
        groups, unit = photos, "tile"
    labelled = np.flatnonzero(dataset.pixel_counts.any(axis=1)).tolist()

    if fraction and dataset.validation is not None and dataset.validation.pixel_counts.any():
        kept, validation = labelled, dataset.validation
    else:
        if tile and len(set(photos)) < _FEWEST_WHOLE_IMAGES:
            groups = [(photo, *block[1:]) for photo, block in zip(photos, tiles.blocks, strict=True)]
            unit = "part"
        members = defaultdict(list)
        for index in labelled:
            if photos[index] not in learned:
                members[groups[index]].append(index)
        wanted = min(_MOST_HELD, round(fraction * len(labelled))) if len(labelled) >= _FEWEST_EXAMPLES else 0
        held = _choose(dataset, list(members.values()), wanted, most=round(2 * fraction * len(labelled)))
        kept = [index for index in labelled if index not in held]
        validation = dataset.subset(sorted(held))
    return Holdout(dataset.subset(kept), validation or None, unit, {photos[index] for index in kept})


def _choose(dataset: Dataset, groups: list[list[int]], wanted: int, most: int) -> set[int]:
    """Whole groups. Names decide, not the seed, so that a head is validated on the same as its CNN."""
    shows = dataset.pixel_counts > 0
    showing = shows.sum(axis=0)
    # A class's last few images are worth more in training.
    needed = np.minimum(showing, 3)
    held: set[int] = set()
    for group in sorted(groups, key=lambda each: crc32(dataset.names[each[0]].encode(errors="replace"))):
        left = showing - shows[group].sum(axis=0)
        if len(held) < wanted and len(held) + len(group) <= most and (left >= needed).all():
            held.update(group)
            showing = left
    return held
