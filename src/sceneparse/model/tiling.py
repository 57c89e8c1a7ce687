"""Predicting in square tiles, for images whose scale is fixed."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from sceneparse.core.scaling import resize_nearest, resize_planes
from sceneparse.core.tiles import check_tile, tile_at
from sceneparse.methods.estimate import Estimate, Finish

_STRIP_BYTES = 128 * 2**20  # for blending, however wide the image is


def estimate_in_tiles(
    estimate: Callable[[np.ndarray], Estimate], image: np.ndarray, tile: int, classes: int
) -> Estimate:
    """Run `estimate` on tiles that overlap by a quarter, and fade each into the next."""
    check_tile(tile)

    def gather(finish: Finish) -> np.ndarray:
        like = finish(np.ones((1, 1, classes), np.float32))
        whole = np.empty(image.shape[:2] + like.shape[2:], like.dtype)
        for place, probabilities in _blended(estimate, image, int(tile), classes):
            whole[place] = finish(probabilities)
        return whole

    labels = gather(lambda probabilities: probabilities.argmax(axis=2).astype(np.uint8))
    return Estimate(labels, lambda: gather(lambda probabilities: probabilities), gather=gather)


def _blended(
    estimate: Callable[[np.ndarray], Estimate], image: np.ndarray, tile: int, classes: int
) -> Iterator[tuple[tuple[slice, slice], np.ndarray]]:
    """Finished blocks of probabilities, down one strip after another. Tiles between strips run twice."""
    height, width = image.shape[:2]
    tops, lefts = (_starts(side, tile, overlap=tile // 4) for side in (height, width))
    strip = max(2 * tile, _STRIP_BYTES // (4 * classes * tile))
    scores = partial(_faded_scores, estimate, _fade(tile))
    for start in range(0, width, strip):
        stop = min(start + strip, width)
        sums = np.zeros((tile, stop - start, classes), np.float32)
        for top, bottom in zip(tops, [*tops[1:], height], strict=True):
            for left in lefts:
                first, last = max(left, start), min(left + tile, stop)
                if first < last:
                    faded = scores(tile_at(image, top, left, tile))
                    sums[:, first - start : last - start] += faded[:, first - left : last - left]
            done = bottom - top
            yield (
                (slice(top, bottom), slice(start, stop)),
                sums[:done] / sums[:done].sum(axis=2, keepdims=True),
            )
            sums[:-done], sums[-done:] = sums[done:], 0


def _faded_scores(
    estimate: Callable[[np.ndarray], Estimate], fade: np.ndarray, square: np.ndarray
) -> np.ndarray:
    found = estimate(square)
    scores = found.probabilities().copy()
    # Votes and the MRF may overrule the likeliest class, and their choice must survive the blending.
    chosen = resize_nearest(found.labels, scores.shape[:2])[..., None]
    np.put_along_axis(scores, chosen, scores.max(axis=2, keepdims=True) + 1e-4, axis=2)
    return resize_planes(scores, square.shape[:2]) * fade


def _fade(tile: int) -> np.ndarray:
    """tile×tile×1 weights, near 0 at the edges, where a tile sees the least of its surroundings."""
    ramp = np.sin(np.pi * (np.arange(tile, dtype=np.float32) + 0.5) / tile) ** 2
    return np.outer(ramp, ramp)[..., None]


def _starts(length: int, tile: int, overlap: int) -> list[int]:
    """The fewest evenly spaced tiles that cover `length`, and overlap by at least this much."""
    slack = max(0, length - tile)
    return np.linspace(0, slack, -(-slack // (tile - overlap)) + 1).round().astype(int).tolist()
