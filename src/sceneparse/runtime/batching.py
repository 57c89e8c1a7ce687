"""Joins the images that several threads have waiting into one batch, which is what a GPU is fast at."""

from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from threading import Lock
from typing import NamedTuple

import numpy as np

Arrays = Sequence[np.ndarray]

_MOST_PIXELS = 8_000_000  # in one batch


class _Request(NamedTuple):
    kind: Hashable
    inputs: Arrays
    outputs: Future[list[np.ndarray]]


class Batcher:
    """Nobody waits for a batch to fill: it is whatever arrived while the last one ran."""

    def __init__(self) -> None:
        self._waiting: dict[int, _Request] = {}
        self._turn = Lock()

    def run(self, task: Hashable, work: Callable[[Arrays], Arrays], inputs: Arrays) -> list[np.ndarray]:
        """`work(inputs)`, on 1×H×W×… arrays. Calls with an equal `task` must have the same `work`."""
        own = _Request((task, *(array.shape for array in inputs)), inputs, Future())
        self._waiting[id(own)] = own
        with self._turn:
            if self._waiting.pop(id(own), None):
                alike = [key for key, other in self._waiting.copy().items() if other.kind == own.kind]
                room = max(0, _MOST_PIXELS // (inputs[0].shape[1] * inputs[0].shape[2]) - 1)
                _serve([own, *map(self._waiting.pop, alike[:room])], work)
        return own.outputs.result()


def _serve(batch: Sequence[_Request], work: Callable[[Arrays], Arrays]) -> None:
    try:
        outputs = work(
            [np.concatenate(arrays) for arrays in zip(*(each.inputs for each in batch), strict=True)]
        )
    except BaseException as error:  # Each caller raises it, or the others would wait for ever.
        for request in batch:
            request.outputs.set_exception(error)
    else:
        for place, request in enumerate(batch):
            request.outputs.set_result([array[place : place + 1] for array in outputs])
