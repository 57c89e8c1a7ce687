"""Cityscapes: leftImg8bit/SPLIT/CITY/ and gtFine/SPLIT/CITY/, with its benchmark's 19 classes."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from sceneparse.core.errors import SceneParseError
from sceneparse.data.folders import Tree, stem
from sceneparse.data.formats.pairing import Entry, pair, split_of
from sceneparse.data.source import ClassRow, Source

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


def read(tree: Tree) -> Source | None:
    if tree.folders.isdisjoint({"gtfine", "gtcoarse"}):
        return None
    kind = next((kind for kind in _LABEL_KINDS if _entries(tree, kind)), None)
    if kind is None:
        return None
    source = pair(tree, "Cityscapes", _entries(tree, "_leftImg8bit"), _entries(tree, kind))
    if kind.endswith("TrainIds"):
        source.rows = [replace(row, id=number) for number, row in enumerate(_ROWS)]
    else:
        source.rows = _ROWS
        source.unlabelled = frozenset(range(34)) - {row.id for row in _ROWS}
    _drop_blank_test(source)
    return source


def _entries(tree: Tree, ending: str) -> list[Entry]:
    files = [file for file in tree.images if stem(file).endswith(ending)]
    places = [tuple(filter(None, [split_of(file.split("/")[:-1])])) for file in files]
    return [Entry(f, place, stem(f).removesuffix(ending)) for f, place in zip(files, places, strict=True)]


def _drop_blank_test(source: Source) -> None:
    """The published test labels mark only the car's own bonnet and the image's border."""
    ids = np.array([row.id for row in source.rows or ()])
    test = [item for item in source.items if item.split == "test"]
    with suppress(SceneParseError):  # the scan reports a damaged file
        if test and not any(np.isin(item.read_labels(item.labels).pixels, ids).any() for item in test[:3]):
            source.items = [item for item in source.items if item.split != "test"]
            source.findings.note("Cityscapes publishes no test labels, so the test split is left out")
