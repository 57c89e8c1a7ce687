"""What the JSON layouts share: finding the image that a file names, and refusing a malformed file."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from sceneparse.core.errors import SceneParseError
from sceneparse.data.folders import Tree, fold, stem
from sceneparse.data.formats.mask_folders import classify
from sceneparse.data.formats.pairing import Entry, split_of
from sceneparse.data.images.limits import check_size
from sceneparse.data.labels.masks import BLANK


class ImageFinder:
    """Looks only among the data folder's own files, so a name in an annotation cannot lead outside it."""

    def __init__(self, tree: Tree) -> None:
        self._by_stem = defaultdict(list)
        for file in tree.images:
            self._by_stem[fold(stem(file))].append(file)

    def find(self, name: str, folder: str, split: str | None = None) -> list[str]:
        """The images that a file in `folder` may mean by `name`: several, if nothing tells them apart."""
        name = fold(name.replace("\\", "/"))
        found = self._by_stem.get(stem(name)) or self._by_stem.get(posixpath.basename(name), [])
        exact = posixpath.normpath(posixpath.join(fold(folder), name))
        found = [f for f in found if fold(f) == exact] or [
            f for f in found if split is None or split_of(entry_for(f).place) in (None, split)
        ]
        for preferred in (
            lambda file: f"/{fold(file)}".endswith(f"/{name}"),
            lambda file: fold(posixpath.basename(file)) == posixpath.basename(name),
            lambda file: posixpath.dirname(file) == folder,
            lambda file: entry_for(file).place == classify(folder)[1],
            lambda file: split_of(entry_for(file).place) == split,
        ):
            if len(found) > 1:
                found = list(filter(preferred, found)) or found
        return found


def entry_for(file: str) -> Entry:
    return Entry(file, classify(posixpath.dirname(file))[1], stem(file))


@contextmanager
def malformed(path: str, layout: str) -> Iterator[None]:
    """Turn what a missing field or a value of the wrong type raises into an error that names the file."""
    try:
        yield
    except KeyError as error:
        raise SceneParseError(f"{path}: {layout} needs {error} here; export the file again") from error
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError, OSError) as error:
        raise SceneParseError(
            f"{path}: not valid {layout} ({error}); correct it or export it again"
        ) from error


def blank_canvas(height: Any, width: Any) -> np.ndarray:
    height, width = int(height), int(width)
    if min(height, width) < 1:
        raise ValueError(f"an image is {width}×{height}")
    try:
        check_size(height, width)
    except SceneParseError as error:
        raise ValueError(error) from error
    return np.full((height, width), BLANK, np.int16)


def coordinates(points: Any, canvas: np.ndarray) -> np.ndarray:
    """N×2 float64 x and y. They may overshoot the image, but not by enough to make drawing hang."""
    xy = np.array(points, np.float64).reshape(-1, 2)
    if not (np.abs(xy) < 10 * max(canvas.shape) + 1000).all():
        raise ValueError("a shape has a point that is missing or far outside the image")
    return xy
