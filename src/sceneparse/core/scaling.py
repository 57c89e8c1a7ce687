"""Bringing images and labels to the size that a model works at."""

import math

import numpy as np
from PIL import Image

Size = tuple[int, int]  # height, width

# Training zooms further than this, so an image within it gains nothing from being resampled.
_SAME_SCALE = 1.5


def size_with_area(size: Size, pixels: float, multiple: int = 1) -> Size:
    """The same shape with about `pixels` pixels, each side a positive multiple of `multiple`."""
    zoom = math.sqrt(pixels / (size[0] * size[1]))
    # A sliver's short side cannot shrink further, so its long side must not take more than the area.
    longest = pixels / multiple
    height, width = (max(1, round(min(side * zoom, longest) / multiple)) * multiple for side in size)
    return height, width


def working_size(size: Size, pixels: int) -> Size:
    """An image's own size, unless that is clearly larger than the `pixels` that a model was trained at."""
    return size if size[0] * size[1] <= _SAME_SCALE * pixels else size_with_area(size, pixels)


def resize_image(image: np.ndarray, size: Size) -> np.ndarray:
    """H×W×3 uint8 at `size`, without aliasing."""
    if image.shape[:2] == size:
        return image
    return np.array(Image.fromarray(image).resize(size[::-1], Image.Resampling.BILINEAR, reducing_gap=2.0))


def resize_nearest(values: np.ndarray, size: Size) -> np.ndarray:
    """H×W or H×W×D of any type at `size`, each pixel taking the value under its centre."""
    if values.shape[:2] == size:
        return values
    rows, columns = (
        (2 * np.arange(new) + 1) * old // (2 * new) for old, new in zip(values.shape, size, strict=False)
    )
    return values.take(columns, axis=1).take(rows, axis=0)


def resize_planes(planes: np.ndarray, size: Size) -> np.ndarray:
    """H×W×D float32 at `size`, interpolated bilinearly."""
    if planes.shape[:2] == size:
        return planes
    layers = (Image.fromarray(np.ascontiguousarray(layer)) for layer in planes.transpose(2, 0, 1))
    return np.stack(
        [np.asarray(layer.resize(size[::-1], Image.Resampling.BILINEAR)) for layer in layers], axis=2
    )
