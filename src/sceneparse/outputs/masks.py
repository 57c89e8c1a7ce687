"""Masks: PNG files whose values are the class ids."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from sceneparse.core.classes import SceneClass
from sceneparse.data.images.reading import open_image


def class_ids(class_indices: np.ndarray, classes: Sequence[SceneClass]) -> np.ndarray:
    """Class indices as ids: uint8, or wider if an id needs it."""
    ids = np.array([each.id for each in classes])
    if np.array_equal(ids, np.arange(len(ids))):
        return class_indices
    return ids.astype(np.min_scalar_type(ids.max()))[class_indices]


def write_mask(path: Path, class_indices: np.ndarray, classes: Sequence[SceneClass]) -> None:
    """A palette PNG in the classes' colours, or a 16-bit one where an id exceeds 255."""
    ids = class_ids(class_indices, classes)
    mask = Image.fromarray(ids)
    if ids.dtype == np.uint8:
        # A full palette, or Pillow packs the pixels into fewer bits than some readers expect.
        palette = np.zeros((256, 3), np.uint8)
        palette[[each.id for each in classes]] = [each.color for each in classes]
        mask.putpalette(palette.tobytes())
    mask.save(path, "PNG", compress_level=3)


def read_class_indices(path: Path, classes: Sequence[SceneClass]) -> np.ndarray:
    """What `write_mask` was given."""
    table = np.zeros(max(each.id for each in classes) + 1, np.uint8)
    table[[each.id for each in classes]] = range(len(classes))
    with open_image(str(path)) as mask:
        return table[np.asarray(mask)]


def write_classes(path: Path, classes: Sequence[SceneClass]) -> None:
    rows = ",\n".join(f"  {json.dumps(vars(each))}" for each in classes)
    path.write_text(f"[\n{rows}\n]\n", "utf-8")
