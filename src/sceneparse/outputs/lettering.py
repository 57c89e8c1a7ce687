"""Words in pictures: captions, and legends of classes."""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from threading import Lock

from PIL import Image, ImageDraw, ImageFont

from sceneparse.core.classes import SceneClass
from sceneparse.core.text import printable

PAPER, INK = (255, 255, 255), (30, 30, 30)
# Pillow's own font has no accents, so these come first.
_FONTS = ("DejaVuSans.ttf", "Arial.ttf", "arial.ttf")
_LONGEST = 40  # characters
_typesetting = Lock()  # threads may not share a FreeType face


@lru_cache(maxsize=1024)
def lettered(text: str, size: int) -> Image.Image:
    """One line of text on paper, 1.5 × `size` high. Cached, since a run writes the same few names."""
    text = printable(unicodedata.normalize("NFC", text))
    text = text if len(text) <= _LONGEST else text[: _LONGEST - 3] + "..."
    with _typesetting:
        font = _font(size)
        line = Image.new("RGB", (int(font.getlength(text)) + 1, size * 3 // 2), PAPER)
        ImageDraw.Draw(line).text((0, line.height / 2), text, INK, font, anchor="lm")
    return line


def letter_size(width: int) -> int:
    """What stays readable when a picture of this width is fitted to a screen."""
    return max(12, width // 64)


def legend(classes: Sequence[SceneClass], width: int) -> Image.Image:
    """A swatch and a name for each class, in as many rows as they need."""
    size = letter_size(width)
    margin, row = size // 2, size * 3 // 2
    places, x, y = [], margin, margin
    for each in classes:
        length = row + lettered(each.name, size).width
        if x > margin and x + length > width - margin:
            x, y = margin, y + row
        places.append((x, y))
        x += length + size
    strip = Image.new("RGB", (width, y + row + margin), PAPER)
    draw = ImageDraw.Draw(strip)
    for each, (x, y) in zip(classes, places, strict=True):
        top = y + size // 4
        draw.rectangle((x, top, x + size, top + size), each.color, INK)
        strip.paste(lettered(each.name, size), (x + row, y))
    return strip


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in _FONTS:
        try:
            return ImageFont.truetype(name, size)
        except OSError:
            continue
    return ImageFont.load_default(size)
