"""One picture that explains a parse: the photo, then each step towards the result, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from sceneparse.core.classes import SceneClass
from sceneparse.core.scaling import resize_nearest
from sceneparse.outputs.lettering import PAPER, letter_size, lettered
from sceneparse.outputs.overlays import fitted, shrunk, tint, with_legend

_SIDE, _NARROWEST, _GAP = 480, 240, 10


@dataclass(frozen=True)
class Panel:
    """Both arrays may be of any size."""

    caption: str
    class_indices: np.ndarray | None = None  # uint8 classes to tint the photo with
    regions: np.ndarray | None = None  # ids whose borders are drawn


def side_by_side(image: np.ndarray, panels: Sequence[Panel], classes: Sequence[SceneClass]) -> Image.Image:
    size = fitted(image.shape[:2], _SIDE, grow=True)
    photo = shrunk(image, size)
    columns = len(panels) if len(panels) <= 4 else 3
    width = max(size[1], _NARROWEST) + _GAP
    letters = letter_size(columns * width)
    height = size[0] + 2 * letters
    page = Image.new("RGB", (columns * width + _GAP, -(-len(panels) // columns) * height), PAPER)
    shown: set[int] = set()
    for number, panel in enumerate(panels):
        pixels = photo.copy()
        if panel.class_indices is not None:
            shown.update(tint(pixels, resize_nearest(panel.class_indices, size), classes))
        if panel.regions is not None:
            pixels[_borders(resize_nearest(panel.regions, size))] = PAPER
        x, y = _GAP + number % columns * width, number // columns * height
        page.paste(lettered(panel.caption, letters), (x, y + letters // 2))
        page.paste(Image.fromarray(pixels), (x, y + 2 * letters))
    return with_legend(page, [classes[class_index] for class_index in sorted(shown)])


def _borders(regions: np.ndarray) -> np.ndarray:
    across, down = (
        np.diff(regions, axis=1, append=regions[:, -1:]),
        np.diff(regions, axis=0, append=regions[-1:]),
    )
    return (across != 0) | (down != 0)
