"""Stanford Background: images/ID.jpg, and labels/ID.regions.txt with a matrix of class numbers."""

import posixpath

import numpy as np

from sceneparse.core.errors import SceneParseError
from sceneparse.data.folders import Tree, stem
from sceneparse.data.formats.pairing import Entry, pair
from sceneparse.data.labels.masks import Mask
from sceneparse.data.source import ClassRow, Source
from sceneparse.data.text_files import read_bytes

_NAMES = ("sky", "tree", "road", "grass", "water", "building", "mountain", "foreground")
_SUFFIX = ".regions.txt"


def read(tree: Tree) -> Source | None:
    labels = [Entry(f, (), posixpath.basename(f)[: -len(_SUFFIX)]) for f in tree.files if f.endswith(_SUFFIX)]
    if not labels:
        return None
    images = [Entry(file, (), stem(file)) for file in tree.images if "/images/" in f"/{file.lower()}"]
    source = pair(tree, "Stanford Background", images, labels, _read_matrix)
    source.rows = [ClassRow(name, number) for number, name in enumerate(_NAMES)]
    return source


def _read_matrix(path: str) -> Mask:
    text = read_bytes(path)
    if (digits := _single_digits(text)) is not None:
        return Mask(digits)
    try:
        matrix = np.array([line.split() for line in text.splitlines() if line.strip()]).astype(np.int32)
    except (ValueError, OverflowError):
        matrix = np.empty(0, np.int32)
    if matrix.ndim != 2:
        raise SceneParseError(f"{path}: not rows of whole numbers, all of one length; replace the file")
    return Mask(matrix)


def _single_digits(text: bytes) -> np.ndarray | None:
    """The published files need no parsing: with -1 as "/", which comes before "0", every column is fixed."""
    if b"/" in text:
        return None
    text = text.replace(b"-1", b"/") if b"-" in text else text
    width = text.find(b"\n") + 1
    if width == 0 or width % 2 or len(text) % width:
        return None
    grid = np.frombuffer(text, np.int8).reshape(-1, width)
    digits = grid[:, ::2] - ord("0")
    regular = (grid[:, 1:-1:2] == ord(" ")).all() and (grid[:, -1] == ord("\n")).all()
    return digits if regular and digits.min() >= -1 and digits.max() <= 9 else None
