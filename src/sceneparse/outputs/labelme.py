"""Polygons as LabelMe JSON. It has no holes: later shapes cover earlier ones."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sceneparse.core.classes import SceneClass
from sceneparse.core.scaling import Size
from sceneparse.outputs.polygons import Polygon

_NUDGE = 0.01


def write_labelme(
    path: Path, polygons: Sequence[Polygon], classes: Sequence[SceneClass], image_name: str, size: Size
) -> None:
    height, width = size
    # The largest region lies under the whole image, so that no pixel is ever outside every shape.
    rings = [np.array([(0, 0), (width, 0), (width, height), (0, height)]), *(p.outer for p in polygons[1:])]
    shapes = [
        {
            "label": classes[polygon.class_index].name,
            "points": _nudged(ring).tolist(),
            "group_id": None,
            "shape_type": "polygon",
            "flags": {},
        }
        for polygon, ring in zip(polygons, rings, strict=True)
    ]
    document: dict[str, object] = {
        "version": "5.0.1",
        "flags": {},
        "shapes": shapes,
        "imagePath": image_name,
        "imageData": None,
        "imageHeight": height,
        "imageWidth": width,
    }
    path.write_text(json.dumps(document), "utf-8")


def _nudged(ring: np.ndarray) -> np.ndarray:
    """LabelMe rounds points down and fills the outline too, so right and bottom sides step just inside."""
    dx, dy = (np.roll(ring, -1, axis=0) - ring).T
    sides = np.stack([dy >= abs(dx), -dx > abs(dy)], axis=1)
    return (ring - _NUDGE * (sides | np.roll(sides, 1, axis=0))).clip(0).round(2)
