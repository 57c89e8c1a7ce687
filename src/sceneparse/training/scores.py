"""Scores from one confusion matrix, summed over a whole set without its unlabelled pixels."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sceneparse.core.classes import SceneClass
from sceneparse.core.errors import SceneParseError

_MOSTLY_LABELLED = 0.8
_CHUNK = 2**22  # pixels counted at once, which bounds the memory for a huge mask


def count_pairs(rows: np.ndarray, labels: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """How often each value of `rows` meets each value of `labels`. Values past `shape` are left out."""
    height, width = shape
    counts = np.zeros((height + 1) * (width + 1), np.int64)
    rows, labels = rows.ravel(), labels.ravel()
    for start in range(0, rows.size, _CHUNK):
        part = slice(start, start + _CHUNK)
        bins = np.minimum(rows[part], height).astype(np.int64) * (width + 1) + np.minimum(labels[part], width)
        counts += np.bincount(bins, minlength=counts.size)
    return counts.reshape(height + 1, width + 1)[:height, :width]


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """C×C pixel counts from two arrays of class indices: a row is a true class."""
    return count_pairs(truth, predicted, (classes, classes))


@dataclass(frozen=True, eq=False)
class Scores:
    """All scores are fractions. Means run over the classes that occur in the ground truth."""

    classes: tuple[SceneClass, ...] = field(repr=False)
    confusion: np.ndarray = field(repr=False)

    @property
    def pixels(self) -> np.ndarray:
        """Each class's number of true pixels."""
        return self.confusion.sum(axis=1)

    @property
    def accuracies(self) -> np.ndarray:
        """Each class's share of its pixels found; NaN where it does not occur."""
        return self._hits_over(self.pixels)

    @property
    def ious(self) -> np.ndarray:
        """Each class's intersection over union; NaN where it does not occur."""
        return self._hits_over(self.pixels + self.confusion.sum(axis=0) - self.confusion.diagonal())

    @property
    def pixel_accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def class_accuracy(self) -> float:
        return float(np.nanmean(self.accuracies))

    @property
    def mean_iou(self) -> float:
        return float(np.nanmean(self.ious))

    def group_iou(self, names: Iterable[str]) -> float:
        """Mean IoU over some classes, like the paper's "IoU Dyn" for things that move."""
        ious = self.ious[indices_of(self.classes, names)]
        if np.isnan(ious).all():
            raise SceneParseError("no class of the group occurs in the labels; name at least one that does")
        return float(np.nanmean(ious))

    def headline(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in ("pixel_accuracy", "class_accuracy", "mean_iou")}

    def rows(self) -> list[dict[str, Any]]:
        """One plain row a class, with None for the scores of a class that does not occur."""
        return [
            {
                "id": each.id,
                "name": each.name,
                "pixels": int(pixels),
                "accuracy": float(accuracy) if pixels else None,
                "iou": float(iou) if pixels else None,
            }
            for each, pixels, accuracy, iou in zip(
                self.classes, self.pixels, self.accuracies, self.ious, strict=True
            )
        ]

    def _hits_over(self, totals: np.ndarray) -> np.ndarray:
        return np.where(self.pixels > 0, self.confusion.diagonal() / np.maximum(totals, 1), np.nan)


def indices_of(classes: tuple[SceneClass, ...], names: Iterable[str]) -> list[int]:
    """Where the named classes stand in `classes`, in any letter case."""
    known = {each.name.casefold(): class_index for class_index, each in enumerate(classes)}
    try:
        return sorted({known[name.strip().casefold()] for name in names})
    except KeyError as error:
        choices = ", ".join(each.name for each in classes)
        raise SceneParseError(f"the model has no class {error}; its classes are {choices}") from error


def partial_labels_caveat(labelled_share: float) -> list[str]:
    """A sentence if much is unlabelled, as with strokes, which keep clear of the hard borders."""
    if labelled_share >= _MOSTLY_LABELLED:
        return []
    share = f"{100 * labelled_share:.2g}%" if labelled_share >= 0.001 else "under 0.1%"
    return [f"Only {share} of the pixels are labelled and scored; whole images may score much lower."]
