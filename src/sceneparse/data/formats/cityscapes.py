"""Cityscapes: leftImg8bit/SPLIT/CITY/ and gtFine/SPLIT/CITY/, with its benchmark's 19 classes.

CVAT and Datumaro export the same layout, with ids that count the lines of label_colors.txt.
"""

import re
from contextlib import suppress
from dataclasses import replace
from typing import cast

import numpy as np

from sceneparse.core.classes import Color
from sceneparse.core.errors import SceneParseError
from sceneparse.data.folders import Tree, stem
from sceneparse.data.formats.pairing import Entry, pair
from sceneparse.data.source import ClassRow, Item, Source, class_name
from sceneparse.data.splits import split_named
from sceneparse.data.text_files import read_lines

_ROWS = [
    ClassRow("road", 7, (128, 64, 128)),
    ClassRow("sidewalk", 8, (244, 35, 232)),
    ClassRow("building", 11, (70, 70, 70)),
    ClassRow("wall", 12, (102, 102, 156)),
    ClassRow("fence", 13, (190, 153, 153)),
    ClassRow("pole", 17, (153, 153, 153)),
    ClassRow("traffic light", 19, (250, 170, 30)),
    ClassRow("traffic sign", 20, (220, 220, 0)),
    ClassRow("vegetation", 21, (107, 142, 35)),
    ClassRow("terrain", 22, (152, 251, 152)),
    ClassRow("sky", 23, (70, 130, 180)),
    ClassRow("person", 24, (220, 20, 60)),
    ClassRow("rider", 25, (255, 0, 0)),
    ClassRow("car", 26, (0, 0, 142)),
    ClassRow("truck", 27, (0, 0, 70)),
    ClassRow("bus", 28, (0, 60, 100)),
    ClassRow("train", 31, (0, 80, 100)),
    ClassRow("motorcycle", 32, (0, 0, 230)),
    ClassRow("bicycle", 33, (119, 11, 32)),
]
_LABEL_KINDS = ("_gtFine_labelIds", "_gtFine_labelTrainIds", "_gtCoarse_labelIds")
_LAYOUT_FOLDERS = ("gtfine", "gtcoarse", "leftimg8bit", "imgsfine")
_FRAME = re.compile(r"[a-z-]+_\d{6}_\d{6}")
_TABLE_LINE = re.compile(r"(?:(\d{1,3})\s+(\d{1,3})\s+(\d{1,3})\s+)?(.+)")
_BLANK_IDS = (0, 1, 2, 3, 255)  # unlabelled, the car's own bonnet, and two kinds of border


def read(tree: Tree) -> Source | None:
    if tree.folders.isdisjoint({"gtfine", "gtcoarse"}):
        return None
    kind = next((kind for kind in _LABEL_KINDS if _entries(tree, kind)), None)
    if kind is None:
        return None
    source = pair(tree, "Cityscapes", _entries(tree, "_leftImg8bit"), _entries(tree, kind))
    tables = [tree.path(file) for file in tree.named("label_colors.txt")]
    exported = "imgsfine" in tree.folders
    own_images = not all(_FRAME.fullmatch(item.name) for item in source.items)
    if tables and (exported or own_images):
        _take_own_classes(source, tables)
        return source
    if exported and own_images:  # without its table, so the classes come from a class file or the masks
        return source
    if kind.endswith("TrainIds"):
        source.rows = [replace(row, id=number) for number, row in enumerate(_ROWS)]
    else:
        source.rows = _ROWS
        source.unlabelled = frozenset(range(34)) - {row.id for row in _ROWS}
    _drop_blank_test(source)
    return source


def _entries(tree: Tree, ending: str) -> list[Entry]:
    files = [file for file in tree.images if stem(file).endswith(ending)]
    return [Entry(file, _place(file), stem(file).removesuffix(ending)) for file in files]


def _place(file: str) -> tuple[str, ...]:
    folders = (name for name in file.split("/")[:-1] if not name.lower().startswith(_LAYOUT_FOLDERS))
    return tuple(split_named(name) or name for name in folders)


def _take_own_classes(source: Source, tables: list[str]) -> None:
    source.layout, source.class_table = "CVAT's Cityscapes export", tables[0]
    try:
        source.rows = _read_table(tables[0])
        others = [table for table in tables[1:] if _read_table(table) != source.rows]
    except SceneParseError as error:
        source.class_table_error = str(error)
    else:
        source.findings.problem(f"differs from {tables[0]}; export every part with the same labels", others)


def _read_table(path: str) -> list[ClassRow]:
    """`R G B NAME` a line. It has no comments after a name, and a name may begin with a number."""
    rows: list[ClassRow] = []
    for line in map(str.strip, read_lines(path)):
        if (match := _TABLE_LINE.fullmatch(line)) and not line.startswith("#"):
            try:
                color = tuple(bytes(map(int, match.groups()[:3]))) if match[1] else None
                rows.append(ClassRow(class_name(match[4]), len(rows), cast(Color | None, color)))
            except ValueError as error:
                raise SceneParseError(f"{path}: '{line}' is not R G B NAME; correct it") from error
    if len({row.color is None for row in rows}) > 1:  # a stray line would shift every id after it
        stray = next(row.name for row in rows if row.color is None)
        raise SceneParseError(f"{path}: '{stray}' is not R G B NAME; correct or remove it")
    if not rows:
        raise SceneParseError(f"{path}: found no classes; export the data again")
    return rows


def _drop_blank_test(source: Source) -> None:
    """The published test labels mark only the car's own bonnet and the image's border."""
    test = [item for item in source.items if item.split == "test"]
    rest = [item for item in source.items if item.split != "test"]
    blank = _BLANK_IDS if source.unlabelled else (255,)
    with suppress(SceneParseError):  # the scan reports a damaged file
        # A set with a few classes of its own uses those ids in every split.
        if test and _hold_only(test, blank) and not (rest and _hold_only(rest, blank)):
            source.items = rest
            source.findings.note("Cityscapes publishes no test labels, so the test split is left out")


def _hold_only(items: list[Item], ids: tuple[int, ...]) -> bool:
    return all(np.isin(item.read_labels(item.labels).pixels, ids).all() for item in items[:3])
