"""Colours for classes whose labels came without any."""

import colorsys
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from sceneparse.core.classes import Color

_NATURAL: dict[str, Color] = {
    "background": (0, 0, 0),
    "sky": (110, 180, 240),
    "tree": (30, 110, 45),
    "vegetation": (30, 110, 45),
    "plant": (70, 160, 100),
    "grass": (140, 210, 70),
    "field": (190, 200, 80),
    "road": (128, 100, 140),
    "pavement": (220, 170, 200),
    "sidewalk": (220, 170, 200),
    "water": (25, 80, 200),
    "sea": (25, 80, 200),
    "river": (40, 150, 190),
    "building": (200, 70, 60),
    "mountain": (140, 100, 55),
    "rock": (130, 130, 130),
    "sand": (235, 210, 150),
    "desert": (215, 170, 95),
    "snow": (240, 245, 250),
    "sun": (255, 235, 60),
    "foreground": (255, 165, 0),
    "person": (255, 60, 160),
    "pedestrian": (255, 60, 160),
    "car": (40, 40, 150),
}


def fill_colors(names: Sequence[str], given: Sequence[Color | None]) -> list[Color]:
    """Keep the given colours; add a natural one where the name has one, and distinct ones for the rest."""
    colors = list(given)
    for position, name in enumerate(names):
        natural = _NATURAL.get(name.casefold())
        if colors[position] is None and natural not in colors:
            colors[position] = natural
    spare = np.array(list(_spare_colors()))
    distance = np.full(len(spare), np.inf)
    for taken in [(0, 0, 0), *filter(None, colors)]:
        distance = np.minimum(distance, np.square(spare - taken).sum(axis=1))
    filled = []
    for color in colors:
        if color is None:
            red, green, blue = spare[distance.argmax()].tolist()
            color = (red, green, blue)
            distance = np.minimum(distance, np.square(spare - color).sum(axis=1))
        filled.append(color)
    return filled


def _spare_colors() -> Iterator[Color]:
    for value, saturation, hue in itertools.product((0.95, 0.75, 0.55), (0.85, 0.6, 0.35), range(36)):
        red, green, blue = colorsys.hsv_to_rgb(hue / 36, saturation, value)
        yield round(255 * red), round(255 * green), round(255 * blue)
