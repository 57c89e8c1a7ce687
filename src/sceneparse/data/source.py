"""What a layout's reader hands on: where everything is, with nothing decoded yet."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from sceneparse.core.classes import Color
from sceneparse.data.checks.findings import Findings
from sceneparse.data.folders import fold
from sceneparse.data.images.reading import read_image_file, to_rgb
from sceneparse.data.labels.masks import Mask, Value, read_mask

# What pixels outside every shape are.
Outside = Literal["background", "unlabelled"]

_VOID = {"void", "unlabelled", "unlabeled", "ignore", "__ignore__"}


def class_name(label: object) -> str:
    """A label from the user's file as one line of text, or ValueError."""
    name = " ".join(str(label).split()) if isinstance(label, str | int) else ""
    if not name or any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise ValueError(f"{label!r} is not a class name")
    return name


def name_key(name: str) -> str:
    """Equal for two spellings of one class's name."""
    key = fold(" ".join(name.split()))
    return "background" if key.strip("_") == "background" else key


@dataclass(frozen=True)
class ClassRow:
    """One line of a class file, or of a format's own table."""

    name: str
    id: int | None = None
    color: Color | None = None

    @property
    def is_void(self) -> bool:
        return name_key(self.name) in _VOID

    @property
    def is_background(self) -> bool:
        return name_key(self.name) == "background"


def joined_rows(tables: Iterable[Iterable[ClassRow]]) -> list[ClassRow]:
    """Each name once, with the first id that it has, unless another name has taken that."""
    rows: dict[str, ClassRow] = {}
    ids = set()
    for row in (row for table in tables for row in table if name_key(row.name) not in rows):
        rows[name_key(row.name)] = replace(row, id=None) if row.id in ids else row
        ids.add(row.id)
    return list(rows.values())


@dataclass(frozen=True, slots=True, eq=False)
class Item:
    """An image and its labels. `image` and `labels` are paths, or what messages call them."""

    name: str
    image: str
    labels: str
    split: str | None = None  # train, val or test
    read_labels: Callable[[str], Mask] = read_mask
    # For an image that is not a file of its own: its samples, or a way to get its encoded bytes.
    content: np.ndarray | Callable[[], bytes] | None = None

    def read_image(self, white_level: int | None) -> np.ndarray:
        """H×W×3 uint8 RGB."""
        if isinstance(self.content, np.ndarray):
            return to_rgb(self.content, white_level)
        return read_image_file(self.image, self.content() if self.content else None, white_level)


@dataclass
class Source:
    layout: str
    items: list[Item] = field(default_factory=list)
    bare: list[str] = field(default_factory=list)  # images without labels
    rows: list[ClassRow] | None = None  # the classes that the format fixes, or that its files name
    usual_rows: list[ClassRow] | None = None  # classes to assume only if there is no class file
    unlabelled: frozenset[Value] = frozenset()  # what the format leaves unlabelled, unless a class claims it
    class_table: str = ""  # the format's own file that `rows` came from, which is then no class file
    class_table_error: str = ""  # which matters only if the user names no classes
    split_lists: list[str] = field(default_factory=list)  # files that list the images of a split
    shapeless: set[str] = field(default_factory=set)  # images whose JSON has no shape
    mask_files: Sequence[int] = ()  # where each object has a mask file of its own, how many each image has
    mixed: bool = False  # whether some images have masks and others shapes
    findings: Findings = field(default_factory=Findings)
