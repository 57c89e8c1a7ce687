"""The largest image that is read."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from PIL import Image

from sceneparse.core.errors import SceneParseError

MAX_PIXELS = 400_000_000
TOO_LARGE = f"over the limit of {MAX_PIXELS // 10**6} megapixels; cut it into parts"

_changing = Lock()
_host_limits: list[int | None] = []  # an entry for each block of `our_pixel_limit` that is under way


def check_size(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise SceneParseError(f"{width}×{height} is {TOO_LARGE}")


def is_over_host_limit(image: Image.Image) -> bool:
    """Whether Pillow, as the program around us has set it, would object to this image."""
    with _changing:
        limit = _host_limits[0] if _host_limits else Image.MAX_IMAGE_PIXELS
    return limit is not None and image.height * image.width > limit


@contextmanager
def our_pixel_limit() -> Iterator[None]:
    """Pillow's limit is 89 megapixels, which aerial photos pass. It is global, so keep the block short."""
    with _changing:
        _host_limits.append(_host_limits[0] if _host_limits else Image.MAX_IMAGE_PIXELS)
        Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    try:
        yield
    finally:
        with _changing:
            limit = _host_limits.pop()
            if not _host_limits:
                Image.MAX_IMAGE_PIXELS = limit
