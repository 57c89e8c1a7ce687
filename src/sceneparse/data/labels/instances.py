"""Telling masks with a value for each object, as Cellpose and StarDist save them, from masks of classes.

An object is one piece, and its number says nothing about it. A class can be one piece too, as a tooth or an
organ is, but then its number foretells its colour, size or place from one image to the next.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sceneparse.core.errors import SceneParseError
from sceneparse.data.labels.mask_encoding import MaskEncoding
from sceneparse.data.labels.masks import Value
from sceneparse.data.labels.pieces import count_pieces, is_one_piece
from sceneparse.data.scan import Scan

Verdict = Literal["objects", "classes", "unsure"]
BACKGROUNDS: tuple[Value, ...] = (0, (0, 0, 0), None)

_FEW, _SEVERAL, _MANY = 4, 10, 40  # objects in the fullest mask
_SAMPLE = 24  # masks that are measured
_MEASURED_PIXELS = 2**20  # of each, for places and colours
_FAINT = 8  # differences of colour up to this many levels are noise


@dataclass(frozen=True)
class _Regions:
    """One mask's values apart from the background. Each array has a row for each."""

    values: list[Value]
    one_piece: np.ndarray
    size: np.ndarray  # N×1, the logarithm of the area
    place: np.ndarray  # N×2, from 0 to 1
    color: np.ndarray  # N×3, from the mean of the mask's regions
    open_border: float  # the share of their outlines that is against the background


def is_object(value: Value, unlabelled: set[Value]) -> bool:
    return value not in BACKGROUNDS and value not in unlabelled


def unlabelled_among(values: set[Value]) -> set[Value]:
    """255 is the number of an object only if the numbers run up to it."""
    whites = {white for white in (255, 65535) if values.isdisjoint(range(white - 3, white))}
    return {value for value in values if isinstance(value, int) and (value < 0 or value in whites)}


def judge(scans: Sequence[Scan], encoding: MaskEncoding) -> Verdict:
    """What a set's values stand for. Most sets are settled without reading a file again."""
    unlabelled = unlabelled_among({value for scan in scans for value in encoding.values(scan)})
    numbers, with_objects, over_half, over_all = [], [], 0, 0
    # In an order of their own, so that every split of a set comes to the same answer.
    for scan in sorted(scans, key=lambda scan: scan.item.labels):
        values = encoding.values(scan)
        if objects := [value for value in values if is_object(value, unlabelled)]:
            numbers.append(objects)
            with_objects.append(scan)
            areas = dict(zip(values, scan.counts, strict=True))
            background, sizes = sum(areas.get(v, 0) for v in BACKGROUNDS), sorted(areas[v] for v in objects)
            over_half += background > sizes[len(sizes) // 2]
            over_all += background > sizes[-1]
    most = max(map(len, numbers), default=0)
    if most < _FEW or over_half < 0.8 * len(numbers):
        return "classes"

    sample = []
    for scan in with_objects[:: -(-len(with_objects) // _SAMPLE)]:
        with suppress(SceneParseError):  # a bad image of another split is for its own command to report
            sample.append(_measure(scan, encoding, unlabelled))
    if not sample or np.concatenate([each.one_piece for each in sample]).mean() < 0.85:
        return "classes"
    apart = bool(np.mean([each.open_border for each in sample]) >= 0.5)
    if not apart and over_all < 0.8 * len(numbers):  # 0 is then no background, but a class like the others
        return "classes"
    counted = np.mean([set(own) == set(range(1, len(own) + 1)) for own in numbers]) >= 0.8
    return _verdict(sample, most, apart=apart, counted=bool(counted), varied=len(set(map(len, numbers))) > 1)


def _verdict(sample: Sequence[_Regions], most: int, *, apart: bool, counted: bool, varied: bool) -> Verdict:
    """`counted`: each mask's values are 1, 2, 3 and so on. `varied`: some masks have more than others."""
    index: dict[Value, int] = {}
    groups = np.array([index.setdefault(value, len(index)) for each in sample for value in each.values])
    repeats = len(groups) - len(index)
    if repeats < 8:  # too few to show what a number foretells
        never_reused = len(sample) > 2 and not repeats
        if (most >= _MANY and apart) or (most >= _SEVERAL and never_reused):
            return "objects"
        return "unsure" if most >= (_SEVERAL if apart else _MANY) else "classes"

    size = _foretold(groups, np.concatenate([each.size for each in sample]), 0.2).any()
    color = _foretold(groups, np.concatenate([each.color for each in sample]), _FAINT).any()
    # Both ways, since numbering from the top down foretells the row alone.
    place = _foretold(groups, np.concatenate([each.place for each in sample]), 0.01).all()
    if most >= _MANY and apart:
        if size and place:  # the parts of one thing, or the same objects again in the frames of a film
            return "unsure"
        return "classes" if color else "objects"
    if size or color:
        return "classes"
    if most < _SEVERAL:
        if not (counted and varied) or place:
            return "classes"
        return "objects" if repeats >= 20 else "unsure"
    if place:
        return "unsure" if apart else "classes"
    return "objects" if (counted and varied) or most >= _MANY or len(index) > 255 else "unsure"


def _foretold(groups: np.ndarray, measures: np.ndarray, noise: float) -> np.ndarray:
    """For each column, whether knowing the group at least halves its variance, and that is not just noise."""
    members = np.bincount(groups)
    means = np.stack([np.bincount(groups, column) / members for column in measures.T], axis=1)
    within = np.square(measures - means[groups]).sum(axis=0) / (len(groups) - len(members))
    total = measures.var(axis=0, ddof=1)
    return (within < total / 2) & (total > noise**2)


def _measure(scan: Scan, encoding: MaskEncoding, unlabelled: set[Value]) -> _Regions:
    runs, values = scan.read_runs(), encoding.values(scan)
    codes = runs.codes.repeat(runs.lengths).reshape(scan.photo.size)
    chosen = np.array([is_object(value, unlabelled) for value in values])

    borders = open_borders = 0
    for grid in (codes, codes.T):
        edge = grid[1:] != grid[:-1]
        sides = chosen[grid[1:][edge]].astype(int) + chosen[grid[:-1][edge]]
        borders, open_borders = borders + sides.sum(), open_borders + (sides == 1).sum()

    step = int(np.ceil(np.sqrt(codes.size / _MEASURED_PIXELS)))
    coarse, image = codes[::step, ::step], scan.item.read_image(None)
    # Another split's mask was scanned without its photo, and may not fit it.
    photo = image[::step, ::step] if image.shape[:2] == codes.shape else np.zeros((*coarse.shape, 3))
    layers = [*(np.indices(coarse.shape).T / coarse.shape).T, *photo.transpose(2, 0, 1)]
    pixels = np.bincount(coarse.ravel(), minlength=len(values)).clip(1)
    means = np.stack(
        [np.bincount(coarse.ravel(), layer.ravel(), len(values)) / pixels for layer in layers], 1
    )
    return _Regions(
        [value for value, keep in zip(values, chosen, strict=True) if keep],
        is_one_piece(count_pieces(codes, np.arange(len(values))))[chosen],
        np.log(scan.counts)[chosen, None],
        means[chosen, :2],
        means[chosen, 2:] - means[chosen, 2:].mean(axis=0),
        open_borders / max(borders, 1),
    )
