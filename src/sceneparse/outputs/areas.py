"""A CSV table of how many pixels each class has in each image."""

import csv
from collections.abc import Sequence
from typing import TextIO

import numpy as np
from PIL import Image

from sceneparse.core.classes import SceneClass


def count_pixels(class_indices: np.ndarray, classes: Sequence[SceneClass]) -> list[int]:
    # np.bincount would first widen every pixel to eight bytes.
    return Image.fromarray(class_indices).histogram()[: len(classes)]


class AreaTable:
    def __init__(self, file: TextIO, classes: Sequence[SceneClass]) -> None:
        self._rows = csv.writer(file)
        self._rows.writerow(["image", "frame", "pixels", *(_as_text(each.name) for each in classes)])

    def add(self, name: str, counts: Sequence[int], frame: int | None = None) -> None:
        self._rows.writerow([_as_text(name), frame, sum(counts), *counts])


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
