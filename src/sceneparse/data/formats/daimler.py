"""Daimler Urban: SEQUENCE/imgleft/imgleftN.pgm and SEQUENCE/groundtruth/labelN.pgm."""

import re

from sceneparse.data.folders import Tree
from sceneparse.data.formats.pairing import Entry, pair
from sceneparse.data.source import Source


def read(tree: Tree) -> Source | None:
    if not {"imgleft", "groundtruth"} <= tree.folders:
        return None
    source = pair(
        tree, "Daimler Urban", _entries(tree, "imgleft/imgleft"), _entries(tree, "groundtruth/label")
    )
    source.bare.clear()  # only every tenth frame is labelled
    return source


def _entries(tree: Tree, start: str) -> list[Entry]:
    pattern = re.compile(rf"(?:(.*)/)?{start}(\d+)\.\w+", re.IGNORECASE)
    matches = filter(None, map(pattern.fullmatch, tree.images))
    return [Entry(m[0], tuple(m[1].split("/")) if m[1] else (), f"imgleft{m[2]}") for m in matches]
