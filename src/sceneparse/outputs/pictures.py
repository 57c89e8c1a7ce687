"""Saving a picture, all of it or with an error."""

import io
from pathlib import Path
from typing import Any

from PIL import Image


def save_picture(picture: Image.Image, path: Path, **options: Any) -> None:
    """As JPEG or PNG, by the suffix. `options` are Pillow's."""
    # Given a file, Pillow overlooks a write that a full disk cuts short, and leaves half a JPEG.
    encoded = io.BytesIO()
    picture.save(encoded, "PNG" if path.suffix.lower() == ".png" else "JPEG", **options)
    path.write_bytes(encoded.getbuffer())
