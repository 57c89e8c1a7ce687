"""Many photos under their labels in one picture, to see at a glance whether they line up."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from sceneparse.core.classes import UNLABELLED, SceneClass
from sceneparse.core.errors import SceneParseError
from sceneparse.core.files import replacing
from sceneparse.outputs.lettering import PAPER, legend, lettered
from sceneparse.outputs.pictures import save_picture

_MARK = "sceneparse contact sheet"
_WIDTH, _HEIGHT, _GAP, _LINE, _COLUMNS = 320, 240, 8, 22, 4
_LETTER_SIZE, _NAME_LENGTH = 14, 38
_NO_LABEL = SceneClass(UNLABELLED, "unlabelled: the photo in grey", (128, 128, 128))


def choose_examples(pixel_counts: np.ndarray, most: int) -> list[int]:
    """From N×C counts, images that show every class if they can, and then others evenly through the set."""
    chosen: dict[int, None] = {}
    for class_index in np.argsort(pixel_counts.sum(axis=0)):
        counts = pixel_counts[:, class_index]
        if counts.any() and not counts[list(chosen)].any():
            chosen[int(counts.argmax())] = None
    rest = [index for index in range(len(pixel_counts)) if index not in chosen]
    spread = np.linspace(0, len(rest) - 1, min(len(rest), max(most - len(chosen), 0))).round().astype(int)
    return sorted([*list(chosen)[:most], *(rest[index] for index in spread)])


def check_sheet_path(path: Path) -> None:
    """Refuse a path that is not a picture's, or that holds anything but an earlier sheet."""
    if path.suffix.lower() not in (".jpg", ".jpeg", ".png"):
        raise SceneParseError(f"{path}: a contact sheet's name must end in .jpg or .png")
    if not path.exists():
        return
    try:
        with Image.open(path) as image:
            if image.info.get("comment") in (_MARK, _MARK.encode()):
                return
    except OSError:
        pass
    raise SceneParseError(f"{path}: exists and is not a contact sheet; choose another name")


def write_contact_sheet(
    path: Path, examples: Iterable[tuple[str, np.ndarray, np.ndarray]], classes: Sequence[SceneClass]
) -> None:
    """Each example is a name, H×W×3 uint8 RGB, and H×W uint8 indices into `classes` (255 is unlabelled)."""
    check_sheet_path(path)
    tiles = [(name, _overlay(image, labels, classes)) for name, image, labels in examples]
    columns = min(_COLUMNS, max(len(tiles), 2))
    width = columns * (_WIDTH + _GAP) + _GAP
    key = legend([*classes, _NO_LABEL], width)
    row_height = max((tile.height for _, tile in tiles), default=0) + _LINE + _GAP
    sheet = Image.new("RGB", (width, key.height + -(-len(tiles) // columns) * row_height), PAPER)
    sheet.paste(key)
    for number, (name, tile) in enumerate(tiles):
        x, y = _GAP + number % columns * (_WIDTH + _GAP), key.height + number // columns * row_height
        sheet.paste(tile, (x, y))
        # The end of a name is where names differ.
        sheet.paste(lettered(name[-_NAME_LENGTH:], _LETTER_SIZE), (x, y + tile.height))
    text = PngImagePlugin.PngInfo()
    text.add_text("comment", _MARK)
    with replacing(path) as partial:
        save_picture(sheet, partial, quality=90, subsampling=0, comment=_MARK, pnginfo=text)


def _overlay(image: np.ndarray, labels: np.ndarray, classes: Sequence[SceneClass]) -> Image.Image:
    """Labelled pixels are tinted and edged with their colour, and the rest are left grey."""
    height, width = labels.shape
    scale = min(_WIDTH / width, _HEIGHT / height)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    photo = Image.fromarray(image).resize(size, Image.Resampling.BILINEAR, reducing_gap=3)
    small = np.asarray(Image.fromarray(labels).resize(size, Image.Resampling.NEAREST))
    palette = np.zeros((UNLABELLED + 1, 3))
    palette[: len(classes)] = np.reshape([scene_class.color for scene_class in classes], (-1, 3))
    around = np.pad(small, 1, mode="edge")
    neighbours = (around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:])
    edge = np.any([small != neighbour for neighbour in neighbours], axis=0)
    strength = np.where(small == UNLABELLED, 0, np.where(edge, 1, 0.5))[..., None]
    grey = np.asarray(photo.convert("L"))[..., None]
    return Image.fromarray((grey * (1 - strength) + palette[small] * strength).round().astype(np.uint8))
