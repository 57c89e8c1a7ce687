"""The photo that goes with the polygons, in a form that LabelMe and CVAT show as the model saw it.

Both open it with a plain Pillow. LabelMe then saves it again, as JPEG or PNG by its suffix.
"""

import struct
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from sceneparse.core.errors import SceneParseError
from sceneparse.data.images.reading import open_image
from sceneparse.outputs.pictures import save_picture

_FORMATS = {
    ".jpg": ("JPEG", "MPO"),  # a phone's JPEG with a preview or a depth map is an MPO
    ".jpeg": ("JPEG", "MPO"),
    ".png": ("PNG",),
    ".tif": ("TIFF",),
    ".tiff": ("TIFF",),
    ".bmp": ("BMP",),
    ".webp": ("WEBP",),
    ".pgm": ("PPM",),
    ".ppm": ("PPM",),
}
_MODES = ("1", "L", "LA", "P", "RGB", "RGBA")


def copy_suffix(photo: Path) -> str:
    suffix = photo.suffix.lower()
    if suffix in (".heic", ".heif"):
        return ".jpg"  # it is lossy already, and as a PNG it would be many times the size
    return photo.suffix if suffix in (".jpg", ".jpeg", ".png") or shows_as_it_is(photo) else ".png"


def shows_as_it_is(photo: Path) -> bool:
    if not (formats := _FORMATS.get(photo.suffix.lower())):
        return False
    try:
        with open_image(str(photo)) as image:
            if image.format not in formats or image.mode not in _MODES or _is_deep(image):
                return False
            if image.format in _FORMATS[".jpg"]:
                return _tools_turn_it_upright(image)
            return not getattr(image, "is_animated", False) and _orientation(image) == 1
    except SceneParseError:
        return False


def write_converted(path: Path, pixels: np.ndarray) -> None:
    """`pixels` is H×W×3 uint8 RGB, upright."""
    save_picture(Image.fromarray(pixels), path, quality=95, subsampling=0, compress_level=3)


def _is_deep(image: Image.Image) -> bool:
    """Pillow calls 16-bit colour RGB and keeps the high bytes, nearly black from a 12-bit sensor."""
    bits = getattr(image, "tag_v2", {}).get(Base.BitsPerSample, 8)
    return np.max(bits) > 8 or any(";16" in str(tile[3]) for tile in getattr(image, "tile", ()))


def _tools_turn_it_upright(jpeg: Image.Image) -> bool:
    """LabelMe overlooks a rotation given in the XMP alone, and Pillow fails to apply one in faulty EXIF."""
    if (orientation := _orientation(jpeg)) == 1:
        return True
    exif = Image.Exif()
    exif.load(jpeg.info.get("exif", b""))
    try:
        exif.tobytes()
    except (struct.error, TypeError, ValueError, AttributeError):
        return False
    return exif.get(Base.Orientation) == orientation


def _orientation(image: Image.Image) -> int:
    return image.getexif().get(Base.Orientation) or 1
