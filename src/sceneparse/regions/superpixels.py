"""Split an image into connected regions of similar colour."""

from numbers import Integral

import numpy as np

from sceneparse.core.errors import SceneParseError

METHODS = ("ers", "slic")

# The kernels number a pixel's edges with 32 bits.
MAX_PIXELS = 2**29


def find_superpixels(image: np.ndarray, count: int, method: str = "ers") -> np.ndarray:
    """Split an image into `count` 4-connected regions, the same ones on every run.

    Args:
        image: H×W×3 uint8 RGB.
        count: how many regions to make. An image with fewer pixels gets one region a pixel.
        method: "ers" for entropy rate superpixels, or "slic", which is much faster.

    Returns:
        H×W int32 ids from 0 to min(count, H·W) − 1, in the order in which a raster scan meets them.
    """
    if method not in METHODS:
        raise SceneParseError(f"There is no superpixel method {method!r}: choose {' or '.join(METHODS)}")
    if isinstance(count, bool) or not isinstance(count, Integral) or count < 1:
        raise SceneParseError(f"The number of superpixels must be a whole number of 1 or more, not {count!r}")
    _check_image(image)

    height, width = image.shape[:2]
    if count == 1:
        return np.zeros((height, width), np.int32)
    if count >= height * width:
        return np.arange(height * width, dtype=np.int32).reshape(height, width)

    # Numba would compile the kernels again for a read-only or strided array.
    image = np.require(image, requirements=["C", "W", "E"])
    if method == "ers":
        from sceneparse.regions.ers import entropy_rate_superpixels

        return entropy_rate_superpixels(image, int(count))
    from sceneparse.regions.slic import slic_superpixels

    return slic_superpixels(image, int(count))


def _check_image(image: np.ndarray) -> None:
    if not isinstance(image, np.ndarray):
        raise SceneParseError(f"Superpixels need an H×W×3 uint8 array, not a {type(image).__name__}")
    if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8 or image.size == 0:
        raise SceneParseError(
            f"Superpixels need an H×W×3 uint8 array with at least one pixel, "
            f"not {image.dtype} of shape {image.shape}"
        )
    if image.shape[0] * image.shape[1] > MAX_PIXELS:
        raise SceneParseError(
            f"An image of {image.shape[1]} × {image.shape[0]} is too large for superpixels: "
            f"shrink or tile it to at most {MAX_PIXELS:,} pixels"
        )
