"""Pascal VOC, and CVAT's mask export: SegmentationClass/, with lists in ImageSets/Segmentation/."""

import re
from dataclasses import replace
from pathlib import Path

from sceneparse.core.classes import Color
from sceneparse.data.checks.findings import Findings
from sceneparse.data.folders import Tree
from sceneparse.data.formats import mask_folders
from sceneparse.data.source import ClassRow, Source
from sceneparse.data.splits import choose, split_named

_NAMES = (
    *("background", "aeroplane", "bicycle", "bird", "boat", "bottle", "bus", "car", "cat", "chair", "cow"),
    *(
        "diningtable",
        "dog",
        "horse",
        "motorbike",
        "person",
        "pottedplant",
        "sheep",
        "sofa",
        "train",
        "tvmonitor",
    ),
)
_LIST = re.compile(r"(.*/)?imagesets/segmentation/[^/]+\.txt", re.IGNORECASE)


def read(tree: Tree) -> Source | None:
    if "segmentationclass" not in tree.folders:
        return None
    lists = list(filter(_LIST.fullmatch, tree.files))
    source = mask_folders.read(tree, "CVAT mask export" if tree.named("labelmap.txt") else "Pascal VOC")
    if source is None or not source.items:
        return source
    source.unlabelled = frozenset({_color(255)})
    rows = [ClassRow(name, number, _color(number)) for number, name in enumerate(_NAMES)]
    if all(re.fullmatch(r"20\d\d_\d{6}", item.name) for item in source.items):
        source.rows = rows
    elif lists:  # people copy this layout for data of their own
        source.usual_rows = rows
    source.split_lists = [tree.path(file) for file in lists]
    return source


def apply_lists(source: Source) -> None:
    """Give each image the split that lists it, whatever kind of labels it has."""
    items, listed = [], set()
    for path in source.split_lists:
        if (split := split_named(Path(path).stem)) is None:
            continue
        findings = Findings()
        chosen = choose(source.items, source.bare, path, findings)
        if chosen:  # VOC's own test list has no labels
            source.findings.notes += findings.problems
        items += [replace(item, split=split) for item in chosen]
        listed.update(chosen)
    source.items = items + [item for item in source.items if item not in listed]


def _color(index: int) -> Color:
    """VOC's palette deals an index's bits out to red, green and blue in turn, from the top bit down."""
    red, green, blue = (sum((index >> (3 * i + c) & 1) << (7 - i) for i in range(3)) for c in range(3))
    return red, green, blue
