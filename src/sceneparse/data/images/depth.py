"""Images with more than 8 bits a sample: getting every bit out of Pillow, and scaling them."""

import io
import re
import sys
from typing import Any

import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from sceneparse.core.errors import SceneParseError
from sceneparse.data.images.orientation import upright

_OTHER_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


def deep_samples(image: Image.Image) -> np.ndarray | None:
    """H×W or H×W×C in the file's own type, upright; None for an 8-bit image, which stays undecoded."""
    if image.mode.startswith("I") or image.mode == "F":
        return np.array(upright(image))
    tags = getattr(image, "tag_v2", {})
    if tags.get(Base.PlanarConfiguration) == 2 and np.max(tags.get(Base.BitsPerSample, 1)) > 8:
        # Pillow would return noise, or drop the low bytes.
        raise SceneParseError(
            "16-bit colour in separate planes cannot be read; save it with interleaved pixels"
        )
    tiles = getattr(image, "tile", None)
    if not tiles or not re.fullmatch(r"RGB[AX]?;16[BLN]", str(_arguments(tiles[0])[0])):
        return None
    # Pillow keeps only the high byte of 16-bit colour, which is nearly black for a 12-bit sensor.
    # Told that the bytes are in the other order, it keeps the low one.
    file: Any = getattr(image, "fp", None)
    file.seek(0)
    with Image.open(io.BytesIO(file.read())) as twin:
        twin.tile = [_swap_bytes(tile) for tile in tiles]
        low = np.asarray(upright(twin))
    return np.asarray(upright(image)).astype(np.uint16) << 8 | low


def keep_netpbm_values(image: Any) -> None:
    """Stop Pillow stretching a PGM's values to its declared maximum: that changes class ids, and is slow."""
    if image.format == "PPM" and image.mode in ("L", "I") and image.tile[0][0] == "ppm":
        layout = "L" if image.mode == "L" else "I;16B"
        image.tile = [image.tile[0]._replace(codec_name="raw", args=layout)]


def brightest_of(pixels: np.ndarray) -> int:
    if pixels.dtype.kind not in "iu" or pixels.min() < 0 or pixels.max() > 65535:
        raise SceneParseError(
            f"pixels must be whole numbers from 0 to 255 or 65535, and these are {pixels.dtype}; "
            "scale them and convert to uint8 or uint16"
        )
    return int(pixels.max())


def white_level_for(brightest: int) -> int:
    """The top of the smallest sensor range that holds this value."""
    return next((2**bits - 1 for bits in (8, 10, 12, 14) if brightest < 2**bits), 65535)


def to_8_bits(pixels: np.ndarray, white_level: int | None) -> np.ndarray:
    brightest = brightest_of(pixels)
    scale = 255 / (white_level or white_level_for(brightest))
    return (np.arange(brightest + 1) * scale).round().clip(0, 255).astype(np.uint8)[pixels]


def _arguments(tile: Any) -> tuple[Any, ...]:
    return tile[3] if isinstance(tile[3], tuple) and tile[3] else (tile[3],)


def _swap_bytes(tile: Any) -> Any:
    layout, *rest = _arguments(tile)
    swapped = layout[:-1] + _OTHER_ORDER[layout[-1]]
    return tile._replace(args=(swapped, *rest) if rest else swapped)
