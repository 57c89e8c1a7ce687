"""ADE20K's challenge: images/training, annotations/training and objectInfo150.txt. 0 is not scored."""

from collections import Counter
from dataclasses import replace

from sceneparse.core.errors import SceneParseError
from sceneparse.data.folders import Tree, stem
from sceneparse.data.formats import mask_folders
from sceneparse.data.labels.class_files import read_class_rows
from sceneparse.data.source import ClassRow, Source


def read(tree: Tree) -> Source | None:
    tables = tree.named("objectinfo150.txt", "objectinfo150.csv")
    if not tables and not any(stem(file).startswith(("ADE_train_", "ADE_val_")) for file in tree.images):
        return None
    if source := mask_folders.read(tree, "ADE20K challenge"):
        source.unlabelled = frozenset({0})
        try:
            source.rows = _shortened(read_class_rows(tree.path(tables[0]))) if tables else None
        except SceneParseError as error:
            source.class_table_error = str(error)
    return source


def _shortened(rows: list[ClassRow]) -> list[ClassRow]:
    """Each name is a list of synonyms. Keep the first, unless two classes would then share it."""
    firsts = [row.name.replace(";", ",").split(",")[0].strip() for row in rows]
    uses = Counter(firsts)
    return [
        replace(row, name=first) if uses[first] == 1 else row for row, first in zip(rows, firsts, strict=True)
    ]
