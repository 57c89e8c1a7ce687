"""Any photo, as 8-bit RGB the way up that a viewer shows it."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, TiffImagePlugin, UnidentifiedImageError

from sceneparse.core.errors import SceneParseError, require
from sceneparse.data.images.depth import deep_samples, keep_netpbm_values, to_8_bits
from sceneparse.data.images.limits import TOO_LARGE, check_size, is_over_host_limit, our_pixel_limit
from sceneparse.data.images.orientation import orientation_of, upright

_STRIP_PIXELS = 2**17
_CMYK = 5  # as a TIFF's photometric interpretation

ImageSource = str | os.PathLike[str] | Image.Image | np.ndarray


def read_image(source: ImageSource, *, white_level: int | None = None) -> np.ndarray:
    """Return H×W×3 uint8 RGB, C-contiguous, with any EXIF rotation applied.

    `white_level` is the 16-bit value that becomes 255. Without it, a 16-bit image is taken to use as
    many bits as its brightest pixel needs.
    """
    if isinstance(source, str | os.PathLike):
        return read_image_file(os.fspath(source), None, white_level)
    return to_rgb(pixels_of(source), white_level)


def read_image_file(path: str, content: bytes | None, white_level: int | None) -> np.ndarray:
    """Like `read_image`. With `content`, the path only names the image in errors."""
    with open_image(path, content) as image:
        return to_rgb(_upright_samples(image), white_level)


def upright_size(path: str, content: bytes | None = None) -> tuple[int, int]:
    """Height and width as a viewer shows the image, from its header."""
    with open_image(path, content) as image:
        return (image.width, image.height) if orientation_of(image) >= 5 else (image.height, image.width)


def pixels_of(source: Image.Image | np.ndarray) -> np.ndarray:
    """The samples of an image in memory, upright and at their own depth. The source is left as it is."""
    if not isinstance(source, Image.Image):
        return np.asarray(source)
    with _decoding(getattr(source, "filename", "") or "the image"):
        check_size(source.height, source.width)
        return _upright_samples(upright(source).copy())


@contextmanager
def open_image(path: str, content: bytes | None = None) -> Iterator[Image.Image]:
    """Open an image file whose header is within the limits. Errors inside the block name the file."""
    if path.lower().endswith((".heic", ".heif")):
        require("pillow_heif", extra="heic", purpose=f"{path}: reading HEIC").register_heif_opener()
    with _decoding(path):
        if path.lower().endswith((".tif", ".tiff")):
            with Path(path).open("rb") if content is None else io.BytesIO(content) as file:
                _check_bands(file)
        with our_pixel_limit():
            image = Image.open(path if content is None else io.BytesIO(content))
        with image, our_pixel_limit() if is_over_host_limit(image) else nullcontext():
            check_size(image.height, image.width)
            if image.mode == "I":
                keep_netpbm_values(image)
            yield image


def to_rgb(pixels: np.ndarray, white_level: int | None) -> np.ndarray:
    """H×W or H×W×(1 to 4), 8 or 16 bits, as H×W×3 uint8."""
    channels = without_alpha(pixels)
    if channels.dtype != np.uint8:
        channels = to_8_bits(channels, white_level)
    return np.ascontiguousarray(channels if channels.shape[2] == 3 else channels.repeat(3, axis=2))


def without_alpha(pixels: np.ndarray) -> np.ndarray:
    """H×W or H×W×(1 to 4), as H×W×1 or H×W×3."""
    if pixels.ndim not in (2, 3) or pixels.size == 0 or (pixels.ndim == 3 and pixels.shape[2] > 4):
        raise SceneParseError(f"an image array must be H×W×3, and this one has shape {pixels.shape}")
    check_size(*pixels.shape[:2])
    pixels = np.atleast_3d(pixels)
    return pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., :1]


def _upright_samples(image: Image.Image) -> np.ndarray:
    if (deep := deep_samples(image)) is not None:
        return deep
    image = upright(image)
    if image.mode == "P":  # Pillow warns when a palette with transparency goes straight to RGB
        return np.array(image.convert("RGBA"))
    # In strips: np.array(image) makes two more copies, which take longer than decoding a JPEG.
    pixels, rows = np.empty((image.height, image.width, 3), np.uint8), _STRIP_PIXELS // image.width + 1
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        pixels[top : top + rows] = np.asarray(strip if strip.mode == "RGB" else strip.convert("RGB"))
    return pixels


def _check_bands(file: IO[bytes]) -> None:
    """Pillow drops a TIFF's further bands without a word, or does not recognise the file."""
    header = file.read(16)
    if header[:4] not in TiffImagePlugin.PREFIXES:
        return
    tags = TiffImagePlugin.ImageFileDirectory_v2(header[: 16 if header[2] == 43 else 8])
    file.seek(tags.next)
    tags.load(file)
    alphas = sum(kind > 0 for kind in tags.get(TiffImagePlugin.EXTRASAMPLES, ()))
    bands = tags.get(TiffImagePlugin.SAMPLESPERPIXEL, 1) - alphas
    if bands > (4 if tags.get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION) == _CMYK else 3):
        raise SceneParseError(f"has {bands} colour bands, and a model sees three; save three of them as RGB")


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    try:
        yield
    except SceneParseError as error:
        raise SceneParseError(f"{name}: {error}") from error
    except FileNotFoundError as error:
        raise SceneParseError(f"{name}: no such file") from error
    except UnidentifiedImageError as error:
        raise SceneParseError(f"{name}: not an image that can be read; save it as PNG or JPEG") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise SceneParseError(f"{name}: {TOO_LARGE}") from error
    except Exception as error:  # Pillow's decoders raise many types for a damaged file
        reason = getattr(error, "strerror", None) or error
        raise SceneParseError(f"{name}: cannot read this image ({reason}); replace or remove it") from error
