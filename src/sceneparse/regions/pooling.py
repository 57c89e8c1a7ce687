"""Mean features per superpixel, without ever scaling the feature grid up to the image."""

from functools import lru_cache

import numpy as np

from sceneparse.core.kernels import kernel


def pool(grid: np.ndarray, superpixels: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """h×w×D float32 → S×D: bilinear upsampling to H×W, then the mean over each superpixel.

    Both steps are linear, so together they give each superpixel a few weights on the grid.
    """
    rows, columns = (_taps(*sizes) for sizes in zip(grid.shape, superpixels.shape, strict=False))
    sums = np.zeros((len(areas), grid.shape[2]), np.float32)
    _pool(np.ascontiguousarray(grid), superpixels, *rows, *columns, sums)
    sums /= areas[:, None]
    return sums


@lru_cache
def _taps(cells: int, pixels: int) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel along an axis: the cell before it, and the weight on the cell after."""
    position = np.clip((np.arange(pixels) + 0.5) * (cells / pixels) - 0.5, 0, cells - 1)
    before = position.astype(np.int32)
    return before, (position - before).astype(np.float32)


@kernel
def _boxes(superpixels: np.ndarray, rows: np.ndarray, columns: np.ndarray, count: int) -> np.ndarray:
    """The cells that each superpixel draws on: top, left, bottom and right, the last two exclusive."""
    boxes = np.zeros((count, 4), np.int32)
    height, width = superpixels.shape
    for y in range(height):
        start = 0
        for x in range(width):
            region = superpixels[y, x]
            if x + 1 == width or superpixels[y, x + 1] != region:
                if boxes[region, 2] == 0:
                    boxes[region, 0], boxes[region, 1] = rows[y], columns[start]
                boxes[region, 1] = min(boxes[region, 1], columns[start])
                boxes[region, 2] = rows[y] + 2
                boxes[region, 3] = max(boxes[region, 3], columns[x] + 2)
                start = x + 1
    return boxes


@kernel(fastmath=True)
def _pool(
    grid: np.ndarray,
    superpixels: np.ndarray,
    rows: np.ndarray,
    downs: np.ndarray,
    columns: np.ndarray,
    rights: np.ndarray,
    sums: np.ndarray,
) -> None:
    count = len(sums)
    boxes = _boxes(superpixels, rows, columns, count)
    starts = np.zeros(count + 1, np.int64)
    for region in range(count):
        top, left, bottom, right = boxes[region]
        starts[region + 1] = starts[region] + (bottom - top) * (right - left)

    weights = np.zeros(starts[count], np.float32)
    for y in range(superpixels.shape[0]):
        down, up = downs[y], np.float32(1) - downs[y]
        for x in range(superpixels.shape[1]):
            region = superpixels[y, x]
            width = boxes[region, 3] - boxes[region, 1]
            at = starts[region] + (rows[y] - boxes[region, 0]) * width + columns[x] - boxes[region, 1]
            after, before = rights[x], np.float32(1) - rights[x]
            weights[at] += up * before
            weights[at + 1] += up * after
            weights[at + width] += down * before
            weights[at + width + 1] += down * after

    for region in range(count):
        top, left, bottom, right = boxes[region]
        at = starts[region]
        for row in range(top, bottom):
            for column in range(left, right):
                weight = weights[at]
                at += 1
                # A box may reach one cell past the grid, where the weight is exactly zero.
                if weight > 0:
                    for channel in range(grid.shape[2]):
                        sums[region, channel] += weight * grid[row, column, channel]
