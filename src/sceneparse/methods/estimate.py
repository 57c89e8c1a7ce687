"""What a method makes of an image, at whatever size it works at."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sceneparse.regions.forest import ParseForest

Finish = Callable[[np.ndarray], np.ndarray]  # h×w×C probabilities → h×w, or h×w×anything


@dataclass(frozen=True)
class ForestScores:
    forest: ParseForest
    log_probabilities: np.ndarray  # nodes×C float32


@dataclass(frozen=True)
class Estimate:
    """What few callers need is a function, so that the others do not pay for it."""

    labels: np.ndarray  # h×w uint8 class indices
    probabilities: Callable[[], np.ndarray]  # h×w×C float32
    superpixels: np.ndarray | None = None  # int32, at their own size
    trees: Callable[[], ForestScores] | None = None
    # False where the labels were made without the trees, which are then only grown for whoever asks.
    trees_voted: bool = False
    # For an image taken in parts: runs them again, and keeps only what `Finish` makes of each.
    gather: Callable[[Finish], np.ndarray] | None = None


def softmax(scores: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
