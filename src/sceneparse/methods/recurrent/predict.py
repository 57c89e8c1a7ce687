"""How the recurrent methods predict: block by block, so that memory does not grow with the image."""

from collections.abc import Callable
from itertools import product

import numpy as np

from sceneparse.core.errors import SceneParseError
from sceneparse.core.stopwatch import stage
from sceneparse.methods.estimate import Estimate, softmax
from sceneparse.methods.recurrent.settings import RecurrentSettings
from sceneparse.nets.layouts import LAYOUTS
from sceneparse.runtime.base import Runtime

STRIDES = (1, 2, 4, 8, 16)
BLOCK = 512


class RecurrentPredictor:
    options = ("stride", "instances")

    def __init__(self, settings: RecurrentSettings, runtime: Runtime) -> None:
        self._settings = settings
        self._runtime = runtime

    def estimate(self, image: np.ndarray, stride: int = 1, instances: int | None = None) -> Estimate:
        """Scores every `stride`th pixel; the others take the nearest one's."""
        instances = self._settings.instances if instances is None else instances
        if stride not in STRIDES:
            raise SceneParseError(f"stride is {stride!r}; it must be one of {', '.join(map(str, STRIDES))}")
        if instances not in range(1, self._settings.instances + 1):
            raise SceneParseError(
                f"instances is {instances!r}; this model has 1 to {self._settings.instances}"
            )

        def mapped(finish: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
            return self._over_blocks(image, int(stride), int(instances), finish)

        return Estimate(
            mapped(lambda scores: scores.argmax(axis=-1).astype(np.uint8)),
            lambda: mapped(softmax),
            gather=lambda finish: mapped(lambda scores: finish(softmax(scores))),
        )

    @stage("network")
    def _over_blocks(
        self, image: np.ndarray, stride: int, instances: int, finish: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        reach = LAYOUTS[self._settings.layout].reach(instances)
        rows, columns = (_blocks(length, reach) for length in image.shape[:2])
        done = []
        for (seen_rows, blank_rows), (seen_columns, blank_columns) in product(rows, columns):
            block = image[None, seen_rows, seen_columns]
            blank = (blank_rows, blank_columns)
            (scores,) = self._runtime.run("labeller", block, instances=instances, stride=stride, blank=blank)
            done.append(finish(scores[0]))
        grid = np.vstack(
            [np.hstack(done[at : at + len(columns)]) for at in range(0, len(done), len(columns))]
        )
        for axis in (1, 0) if stride > 1 else ():
            grid = grid.take((np.arange(image.shape[axis]) + stride // 2) // stride, axis=axis, mode="clip")
        return grid


def _blocks(length: int, reach: int) -> list[tuple[slice, tuple[int, int]]]:
    """Along one axis: the pixels that each block sees, and the padding that it needs before and after."""
    spans = [(start - reach, min(start + BLOCK, length) + reach) for start in range(0, length, BLOCK)]
    return [(slice(max(0, first), last), (max(0, -first), max(0, last - length))) for first, last in spans]
