"""SLIC superpixels (Achanta and others, 2012): k-means on colour and position, from a grid of centres.

A pixel chooses among the centres of the four grid cells nearest to it. Features are 16-bit integers, and
the centres are spread out to one for each image column, so that labelling a row is one loop that LLVM
vectorises. The casts in the kernels serve that: Numba widens arithmetic to 64 bits, and tests every signed
index for being negative.
"""

import math
from functools import lru_cache

import numpy as np

from sceneparse.core.kernels import kernel
from sceneparse.regions.connectivity import connect_regions
from sceneparse.regions.scratch import scratch

COMPACTNESS = 20  # being one cell away from a centre costs as much as this many grey levels
ITERATIONS = 4
SAMPLED_ROWS = 3  # how many of a cell's rows one iteration looks at

# A cell's side in units of position: squared and shifted down 16 bits, it is the compactness in quarters of
# a grey level. Positions may wrap around in 16 bits, since differences between near ones stay right.
_CELL = round(256 * math.sqrt(4 * COMPACTNESS))

# Three colours come first, then the position.
_Y, _X, _FEATURES = 3, 4, 5


def slic_superpixels(image: np.ndarray, count: int) -> np.ndarray:
    """H×W×3 uint8, writable and contiguous → H×W int32 ids of exactly `count` regions, 1 ≤ count < H·W."""
    height, width = image.shape[:2]
    planes = scratch("planes", (height, 3, width), np.int16)
    _split_colors(image.reshape(height, 3 * width), planes)
    return connect_regions(_cluster(planes, *_grid_shape(height, width, count)), planes, count)


def _grid_shape(height: int, width: int, count: int) -> tuple[int, int]:
    """Rows and columns of nearly square cells: at least `count` cells, and few more."""
    ideal = math.sqrt(count * height / width)
    fewest, most = math.ceil(count / width), min(height, count)
    choices = [min(max(rows, fewest), most) for rows in (math.floor(ideal), math.ceil(ideal))]
    return min(((rows, math.ceil(count / rows)) for rows in choices), key=math.prod)


@lru_cache
def _lay_out(pixels: int, cells: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Divide one axis into cells.

    Returns:
        Each pixel's position, each cell's middle pixel, and a list of cells that is `shift` entries longer
        than the axis: pixel i chooses between entries i and i + shift, the cells half a cell to either side.
    """
    class_indices = np.arange(pixels) * (cells * _CELL) // pixels
    middles = np.arange(1, 2 * cells, 2) * pixels // (2 * cells)
    shift = round(pixels / cells)
    nearby = (np.arange(pixels + shift) - shift // 2) * cells // pixels
    return class_indices, middles, np.minimum(np.maximum(nearby, 0), cells - 1).astype(np.uint32)


def _cluster(planes: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """H×3×W colours → H×W uint32 numbers of the nearest centre. Every number occurs."""
    height, _, width = planes.shape
    ys, middle_ys, near_rows = _lay_out(height, rows)
    xs, middle_xs, near_columns = _lay_out(width, columns)
    centres = np.empty((rows, columns, _FEATURES), np.int16)
    centres[..., :3] = planes[middle_ys[:, None], :, middle_xs]
    centres[..., _Y] = ys[middle_ys, None]
    centres[..., _X] = xs[middle_xs]

    labels = np.empty((height, width), np.uint32)
    fixed = (planes, ys.astype(np.int16), xs.astype(np.int16), near_rows, near_columns)
    step = max(1, round(height / rows / SAMPLED_ROWS))
    for iteration in range(ITERATIONS):
        _assign(*fixed, centres, iteration % step, step, labels)
        _move_centres(planes, ys, xs, labels, iteration % step, step, centres.reshape(-1, _FEATURES))
    _assign(*fixed, centres, 0, 1, labels)

    # A centre may win no pixel. One each ensures enough pieces; where there are enough, these are absorbed.
    labels[middle_ys[:, None], middle_xs] = np.arange(rows * columns).reshape(rows, columns)
    return labels


@kernel
def _split_colors(image: np.ndarray, planes: np.ndarray) -> None:
    """H×3W RGB → H×3×W brightness, red against green and yellow against blue, in quarters of a grey level."""
    for y in range(planes.shape[0]):
        for x in range(planes.shape[2]):
            red = np.int16(image[y, np.uint64(3 * x)])
            green = np.int16(image[y, np.uint64(3 * x + 1)])
            blue = np.int16(image[y, np.uint64(3 * x + 2)])
            planes[y, 0, x] = red + 2 * green + blue
            planes[y, 1, x] = 8 * (red - green)
            planes[y, 2, x] = 4 * (red + green - 2 * blue)


@kernel
def _gap(a: np.int16, b: np.int16) -> np.int16:
    return max(np.int16(a - b), np.int16(b - a))


@kernel
def _squared_gap(a: np.int16, b: np.int16) -> np.int16:
    gap = np.int32(np.int16(a - b))
    return np.int16(np.int32(gap * gap) >> 16)


@kernel
def _distance(pixel: tuple[np.int16, ...], spread: np.ndarray, x: np.uint64) -> np.int16:
    """L1 in colour plus squared distance in position."""
    color = _gap(pixel[0], spread[0, x]) + _gap(pixel[1], spread[1, x]) + _gap(pixel[2], spread[2, x])
    return np.int16(color + _squared_gap(pixel[_Y], spread[_Y, x]) + _squared_gap(pixel[_X], spread[_X, x]))


@kernel
def _assign(
    planes: np.ndarray,
    ys: np.ndarray,
    xs: np.ndarray,
    near_rows: np.ndarray,
    near_columns: np.ndarray,
    centres: np.ndarray,
    first: int,
    step: int,
    labels: np.ndarray,
) -> None:
    """Give each pixel of rows `first::step` the nearest of its four centres."""
    columns = centres.shape[1]
    down, across = len(near_rows) - len(ys), np.uint64(len(near_columns) - len(xs))
    upper = np.empty((_FEATURES, len(near_columns)), np.int16)
    lower = np.empty((_FEATURES, len(near_columns)), np.int16)
    upper_row = lower_row = -1
    for y in range(first, len(ys), step):
        if near_rows[y] == lower_row != upper_row:
            upper, lower, upper_row, lower_row = lower, upper, lower_row, upper_row
        if near_rows[y] != upper_row:
            upper_row = near_rows[y]
            _spread(centres[upper_row], near_columns, upper)
        if near_rows[y + down] != lower_row:
            lower_row = near_rows[y + down]
            _spread(centres[lower_row], near_columns, lower)

        for x in range(len(xs)):
            pixel = (planes[y, 0, x], planes[y, 1, x], planes[y, 2, x], ys[y], xs[x])
            left, right = np.uint64(x), np.uint64(x) + across
            a, b = _distance(pixel, upper, left), _distance(pixel, upper, right)
            c, d = _distance(pixel, lower, left), _distance(pixel, lower, right)
            left_column, right_column = near_columns[left], near_columns[right]
            above = np.uint32(upper_row * columns + (left_column if a <= b else right_column))
            below = np.uint32(lower_row * columns + (left_column if c <= d else right_column))
            labels[y, x] = above if min(a, b) <= min(c, d) else below


@kernel
def _spread(row_of_centres: np.ndarray, near_columns: np.ndarray, spread: np.ndarray) -> None:
    for x in range(len(near_columns)):
        column = near_columns[x]
        for feature in range(_FEATURES):
            spread[feature, x] = row_of_centres[column, feature]


@kernel
def _move_centres(
    planes: np.ndarray,
    ys: np.ndarray,
    xs: np.ndarray,
    labels: np.ndarray,
    first: int,
    step: int,
    centres: np.ndarray,
) -> None:
    """Move each centre to the mean of its pixels among `[first::step, ::2]`, if it has any."""
    sums = np.zeros((len(centres), _FEATURES + 1), np.int64)
    for y in range(first, len(ys), step):
        for half in range((len(xs) + 1) // 2):
            x = np.uint64(2 * half)
            label = labels[y, x]
            for channel in range(3):
                sums[label, channel] += planes[y, channel, x]
            sums[label, _Y] += ys[y]
            sums[label, _X] += xs[x]
            sums[label, _FEATURES] += 1
    for label in range(len(centres)):
        if sums[label, _FEATURES]:
            for feature in range(_FEATURES):
                centres[label, feature] = int(sums[label, feature] / sums[label, _FEATURES])
