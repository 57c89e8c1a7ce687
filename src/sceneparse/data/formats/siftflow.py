"""SIFT Flow: Images/ and SemanticLabels/, with a MATLAB file for each image."""

import io
from typing import Any

from sceneparse.core.errors import SceneParseError, require
from sceneparse.data.folders import Tree, stem
from sceneparse.data.formats.pairing import Entry, pair
from sceneparse.data.labels.masks import Mask, mask_from_array
from sceneparse.data.source import ClassRow, Source
from sceneparse.data.text_files import read_bytes


def read(tree: Tree) -> Source | None:
    if "semanticlabels" not in tree.folders:
        return None
    # GeoLabels/ holds files of the same names.
    files = [file for file in tree.files if file.endswith(".mat") and "semanticlabels/" in file.lower()]
    if not files:
        return None
    images = [Entry(file, (), stem(file)) for file in tree.images if "/images/" in f"/{file.lower()}"]
    source = pair(tree, "SIFT Flow", images, [Entry(file, (), stem(file)) for file in files], _read_labels)
    source.rows = _class_rows([tree.path(file) for file in files[:5]])
    source.unlabelled = frozenset({0})
    return source


def _class_rows(paths: list[str]) -> list[ClassRow]:
    """Every file names the classes, so one that is damaged need not hide the other problems."""
    try:
        names = _variable(paths[0], "names").ravel()
    except SceneParseError:
        if len(paths) == 1:
            raise
        return _class_rows(paths[1:])
    return [ClassRow("".join(map(str, name)).strip(), number) for number, name in enumerate(names, 1)]


def _read_labels(path: str) -> Mask:
    labels = _variable(path, "S")
    try:
        return mask_from_array(labels)
    except SceneParseError as error:
        raise SceneParseError(f"{path}: {error}") from error


def _variable(path: str, name: str) -> Any:
    scipy_io = require("scipy.io", extra="train", purpose="Reading SIFT Flow")
    content = io.BytesIO(read_bytes(path))
    try:
        return scipy_io.loadmat(content, variable_names=[name])[name]
    except Exception as error:  # SciPy raises many types for a damaged file
        raise SceneParseError(f"{path}: not a MATLAB file with a variable '{name}'; replace it") from error
