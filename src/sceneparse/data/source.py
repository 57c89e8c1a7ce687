"""What a layout's reader hands on: where everything is, with nothing decoded yet."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from sceneparse.core.classes import Color
from sceneparse.data.checks.findings import Findings
from sceneparse.data.folders import fold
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


@dataclass
class Source:
    layout: str
    items: list[Item] = field(default_factory=list)
    bare: list[str] = field(default_factory=list)  # images without labels
    rows: list[ClassRow] | None = None  # the classes that the format fixes, or that its files name
    usual_rows: list[ClassRow] | None = None  # classes to assume only if there is no class file
    unlabelled: frozenset[Value] = frozenset()  # what the format leaves unlabelled, unless a class claims it
    findings: Findings = field(default_factory=Findings)
