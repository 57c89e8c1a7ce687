"""Which way up a photo is.

Pillow's own `exif_transpose` also writes the EXIF block again, which fails if any tag has an unusual type.
"""

import struct

from PIL import ExifTags, Image

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def orientation_of(image: Image.Image) -> int:
    """The EXIF orientation that is still to be applied, from 1 to 8."""
    if image.format == "TIFF":  # which Pillow turns itself
        return 1
    try:
        value = image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, struct.error):  # viewers show such a photo as it is stored
        return 1
    if isinstance(value, bytes):
        value = value.strip(b"\0").decode("latin-1")
    if isinstance(value, str) and len(value) == 1:  # saved as a byte or as a digit
        value = ord(value) % ord("0")
    return next((orientation for orientation in _TURNS if orientation == value), 1)


def upright(image: Image.Image) -> Image.Image:
    """The image as a viewer shows it: itself, or a turned copy that has no EXIF."""
    image.load()
    if (orientation := orientation_of(image)) == 1:
        return image
    turned = image.transpose(_TURNS[orientation])
    turned.info = {key: value for key, value in image.info.items() if key == "transparency"}
    return turned
