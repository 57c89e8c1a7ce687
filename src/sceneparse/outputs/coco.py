"""Polygons as one COCO JSON file, written as they come."""

import json
from collections.abc import Sequence
from itertools import count
from typing import Any, TextIO

import numpy as np

from sceneparse.core.classes import SceneClass
from sceneparse.core.scaling import Size
from sceneparse.outputs.polygons import Polygon, ring_area


class CocoFile:
    def __init__(self, file: TextIO, classes: Sequence[SceneClass]) -> None:
        self._file, self._categories = file, _category_ids(classes)
        self._images: list[dict[str, Any]] = []
        self._numbers = count(1)
        categories = [
            {"id": number, "name": each.name, "supercategory": ""}
            for number, each in zip(self._categories, classes, strict=True)
        ]
        file.write(
            f'{{"info": {{}}, "licenses": [], "categories": {json.dumps(categories)}, "annotations": ['
        )

    def add(self, image_name: str, size: Size, polygons: Sequence[Polygon]) -> None:
        image_id = len(self._images) + 1
        self._images.append({"id": image_id, "file_name": image_name, "height": size[0], "width": size[1]})
        for polygon, number in zip(polygons, self._numbers, strict=False):
            ring = _with_holes(polygon)
            annotation = {
                "id": number,
                "image_id": image_id,
                "category_id": self._categories[polygon.class_index],
                "segmentation": [ring.ravel().tolist()],
                "area": abs(ring_area(ring)),
                "bbox": [*ring.min(axis=0).tolist(), *np.ptp(ring, axis=0).tolist()],
                "iscrowd": 0,
            }
            self._file.write(f"{',' * (number > 1)}\n{json.dumps(annotation)}")

    def finish(self) -> None:
        self._file.write(f'\n], "images": {json.dumps(self._images)}}}\n')


def _category_ids(classes: Sequence[SceneClass]) -> list[int]:
    """CVAT takes category 0 for no label, so the ids below the first unused one move up by one."""
    ids = [each.id for each in classes]
    unused = next(number for number in count() if number not in ids)
    return [number + (number < unused) for number in ids]


def _with_holes(polygon: Polygon) -> np.ndarray:
    """COCO has no holes, so the ring runs to each, round it, and back along the same line."""
    outer = polygon.outer
    detours: list[list[np.ndarray]] = [[point[None]] for point in outer]
    for hole in polygon.holes:
        nearest = np.square(outer - hole[0]).sum(axis=1).argmin()
        detours[nearest] += [hole, hole[:1], outer[nearest, None]]
    return np.concatenate([part for detour in detours for part in detour])
