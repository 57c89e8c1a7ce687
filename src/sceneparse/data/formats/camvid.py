"""SegNet's CamVid: train/ and trainannot/, and the same for val and test."""

import re

from sceneparse.data.folders import Tree
from sceneparse.data.formats import mask_folders
from sceneparse.data.source import ClassRow, Source

_NAMES = (
    *("sky", "building", "pole", "road", "pavement", "tree"),
    *("sign", "fence", "car", "pedestrian", "bicyclist"),
)
_FRAME = re.compile("0001TP_|0006R0_|0016E5_|Seq05VD_")


def read(tree: Tree) -> Source | None:
    if tree.folders.isdisjoint({"trainannot", "valannot", "testannot"}):
        return None
    if source := mask_folders.read(tree, "CamVid"):
        rows = [ClassRow(name, number) for number, name in enumerate(_NAMES)]
        source.unlabelled = frozenset({len(_NAMES)})
        if all(_FRAME.match(item.name) for item in source.items):
            source.rows = rows
        else:  # people copy this layout for data of their own
            source.usual_rows = rows
    return source
