"""What the JSON layouts share: a canvas to draw on, and refusing a malformed file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from sceneparse.core.errors import SceneParseError
from sceneparse.data.images.limits import check_size
from sceneparse.data.labels.masks import BLANK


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
