"""Labelled folders of any size, class count and length, pieced together from Stanford's training images."""

from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image
from public_data import open_split

from sceneparse.core.classes import UNLABELLED
from sceneparse.core.scaling import resize_image, resize_nearest

SIZES = ((256, 256), (400, 1024), (1080, 1920))
CLASSES = (8, 33, 150)
_PIECE = (400, 512)  # photos are stretched no further than this, so that large images keep their detail


@dataclass(frozen=True)
class Workload:
    size: tuple[int, int] = SIZES[0]
    classes: int = CLASSES[0]

    def __str__(self) -> str:
        return f"{self.size[1]} × {self.size[0]}, {self.classes} classes"

    def example(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = (-(-side // most) for side, most in zip(self.size, _PIECE, strict=True))
        pieces = [[self._piece(number + 37 * (r * columns + c)) for c in range(columns)] for r in range(rows)]
        image, labels = (
            np.vstack([np.hstack([each[part] for each in row]) for row in pieces]) for part in (0, 1)
        )
        return resize_image(image, self.size), resize_nearest(labels, self.size)

    def folder(self, scratch: Path, count: int) -> Path:
        """Written once."""
        folder = scratch / f"{self} of {count}"
        if not folder.exists():
            for part in ("images", "masks"):
                (folder / part).mkdir(parents=True)
            for number in range(count):
                image, labels = self.example(number)
                Image.fromarray(image).save(folder / "images" / f"{number}.jpg", quality=90)
                Image.fromarray(labels).save(folder / "masks" / f"{number}.png", compress_level=1)
            (folder / "classes.txt").write_text("\n".join(f"class{n}" for n in range(self.classes)))
        return folder

    def _piece(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        lap, index = divmod(number, len(open_split("stanford", "train")))
        image, labels = (np.roll(each, 9 * lap, axis=1) for each in _photo(index))
        # Each photo moves Stanford's eight classes to others, so that all come up.
        labels = np.where(labels == UNLABELLED, labels, (labels.astype(int) + 8 * number) % self.classes)
        size = tuple(map(min, self.size, _PIECE))
        return resize_image(image, size), resize_nearest(labels.astype(np.uint8), size)


def workloads(everything: bool) -> list[Workload]:
    """Every size with every class count, or else each with the smallest of the other."""
    pairs = product(SIZES, CLASSES)
    return [Workload(*pair) for pair in pairs if everything or pair[0] == SIZES[0] or pair[1] == CLASSES[0]]


@cache
def _photo(index: int) -> tuple[np.ndarray, np.ndarray]:
    photos = open_split("stanford", "train")
    return photos.image(index), photos.labels(index)
