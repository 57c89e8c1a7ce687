"""A photo under its labels' colours."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from sceneparse.core.classes import SceneClass
from sceneparse.core.kernels import kernel
from sceneparse.core.scaling import Size, resize_image, resize_nearest
from sceneparse.outputs.lettering import PAPER, legend

LONGEST_SIDE = 2560  # an overlay is for looking at; the mask has every pixel
_NARROWEST = 160  # room for a legend


def overlay(image: np.ndarray, class_indices: np.ndarray, classes: Sequence[SceneClass]) -> Image.Image:
    """The tinted photo, with a legend of the classes in it underneath."""
    size = fitted(class_indices.shape, LONGEST_SIDE)
    pixels = shrunk(image, size).copy()
    shown = tint(pixels, resize_nearest(class_indices, size), classes)
    return with_legend(Image.fromarray(pixels), [classes[class_index] for class_index in shown])


def tint(pixels: np.ndarray, class_indices: np.ndarray, classes: Sequence[SceneClass]) -> list[int]:
    """Mix the classes' colours into H×W×3 uint8, in place, and outline them. Returns those that occur."""
    seen = np.zeros(256, np.bool_)
    _tint(pixels, np.ascontiguousarray(class_indices), palette(classes), seen)
    return seen[: len(classes)].nonzero()[0].tolist()


def palette(classes: Sequence[SceneClass]) -> np.ndarray:
    """256×3 uint8: the colour at each class index, and white for unlabelled."""
    colors = np.full((256, 3), PAPER, np.uint8)
    colors[: len(classes)] = [each.color for each in classes]
    return colors


def with_legend(picture: Image.Image, classes: Sequence[SceneClass]) -> Image.Image:
    strip = legend(classes, max(picture.width, _NARROWEST))
    page = Image.new("RGB", (strip.width, picture.height + strip.height), PAPER)
    page.paste(picture)
    page.paste(strip, (0, picture.height))
    return page


def fitted(size: Size, longest: int, *, grow: bool = False) -> Size:
    """The same shape with no side above `longest`; with `grow`, one side reaches it."""
    zoom = longest / max(size) if grow else min(1, longest / max(size))
    return max(1, round(size[0] * zoom)), max(1, round(size[1] * zoom))


def shrunk(image: np.ndarray, size: Size) -> np.ndarray:
    """Like `resize_image`, but a mosaic is thinned out first, so that Pillow never copies all of it."""
    if image.shape[0] > 2 * size[0]:
        thinning = image.shape[0] // (2 * size[0])
        image = image[thinning // 2 :: thinning, min(thinning, image.shape[1]) // 2 :: thinning]
    return resize_image(image, size)


@kernel
def _tint(pixels: np.ndarray, class_indices: np.ndarray, colors: np.ndarray, seen: np.ndarray) -> None:
    height, width = class_indices.shape
    for y in range(height):
        row, above, below = (
            class_indices[y],
            class_indices[max(y - 1, 0)],
            class_indices[min(y + 1, height - 1)],
        )
        line, here, right = pixels[y], row[0], row[0]
        for x in range(width):
            left, here, right = here, right, row[np.uint32(min(x + 1, width - 1))]
            seen[here] = True
            outline = (left ^ here) | (right ^ here) | (above[x] ^ here) | (below[x] ^ here)
            for channel in range(3):
                color = colors[here, channel]
                line[x, channel] = color if outline else (line[x, channel] + color) >> 1
