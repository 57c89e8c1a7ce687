"""What a class is, to every part of the package."""

from dataclasses import dataclass

# Inside the package, labels are uint8 indices into the class list, and this marks "no label".
UNLABELLED = 255
MAX_CLASSES = 255

Color = tuple[int, int, int]


@dataclass(frozen=True)
class SceneClass:
    """A class as the user knows it: `id` is its value in masks, `color` is 0-255 RGB."""

    id: int
    name: str
    color: Color
