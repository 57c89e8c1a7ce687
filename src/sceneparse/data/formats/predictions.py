"""Keeping what `predict` wrote from standing in for the user's labels."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sceneparse.data.checks.findings import Findings
from sceneparse.data.folders import Tree, suffix
from sceneparse.data.manifest import MANIFEST, content_hash, read_manifest
from sceneparse.data.source import Source

_DATA_SETS = ("labelme", "coco")  # the results that are meant to be corrected and trained on

_RESULTS = (
    "classes.json",
    "masks/",
    "overlays/",
    "confidence/",
    "explanations/",
    "frames/",
    "labelme/",
    "coco/",
)


def without_predictions(tree: Tree) -> Tree:
    """Drop what `predict` wrote here, apart from labels that the user has corrected and what those need."""
    recorded = _recorded(tree)
    dropped = {
        posixpath.join(folder, file) for folder in recorded for file in _not_labels(tree.root / folder)
    }
    # A copy of an output folder may have lost its record, which is a hidden file.
    unrecorded = {posixpath.dirname(file) for file in tree.named("classes.json")} - recorded
    copies = tuple(start for folder in unrecorded for start in _results_without_record(tree.root, folder))
    files = [file for file in tree.files if file not in dropped and not file.startswith(copies)]
    return tree if len(files) == len(tree.files) else Tree(tree.root, files)


def check_copies(tree: Tree, source: Source) -> None:
    """Polygons come with a copy of their photo, which must not contradict the labels of the original."""
    labelled = {item.image for item in source.items}
    for folder in _recorded(tree):
        doubled = {
            f"{tree.path(original)} = {copy}"
            for entry in read_manifest(tree.root / folder)
            if _kind(entry.file) in _DATA_SETS
            and (copy := tree.path(posixpath.join(folder, entry.file))) in labelled
            and tree.path(original := Path(os.path.normpath(Path(folder, entry.source))).as_posix())
            in labelled
        }
        source.findings.problem(
            "has several sets of labels, its own and a corrected prediction; delete the copy or move one",
            sorted(doubled),
        )


def mention_uncorrected(root: Path, findings: Findings) -> None:
    """An output folder's labelme/ or coco/ is read whole when it is itself the data."""
    real = root.resolve()
    if real.name in _DATA_SETS:
        hashes = _hashes(real.parent)
        labels = {file for file in hashes if file.startswith(f"{real.name}/") and suffix(file) == ".json"}
        present = {file for file in labels if (real.parent / file).exists()}
        findings.note(
            "still as predict wrote it, so these labels are the model's own",
            sorted(file.partition("/")[2] for file in present - _corrected(real.parent, hashes, present)),
        )


def _recorded(tree: Tree) -> set[str]:
    """The output folders that have their record."""
    folders = {posixpath.dirname(file) for file in tree.files}
    folders |= {""} | {path[:end] for path in folders for end, letter in enumerate(path) if letter == "/"}
    return {folder for folder in folders if (tree.root / folder / MANIFEST).is_file()}


def _results_without_record(root: Path, folder: str) -> list[str]:
    """How the paths of the results begin, if this folder with a classes.json is an output folder."""
    if not (root / folder / "overlays").is_dir():
        return []
    if folder and not (root / folder / "images").is_dir():
        return [f"{folder}/"]
    # The user's photos are here too, so only our own way of writing that file counts.
    with suppress(OSError):
        if (root / folder / "classes.json").read_bytes().replace(b"\r", b"").startswith(b'[\n  {"id": '):
            return [posixpath.join(folder, name) for name in _RESULTS]
    return []


def _not_labels(folder: Path) -> set[str]:
    hashes = _hashes(folder)
    labels = [
        file
        for file in hashes
        if file.startswith("masks/") or (_kind(file) in _DATA_SETS and suffix(file) == ".json")
    ]
    kept = _corrected(folder, hashes, labels)
    kinds, names = set(map(_kind, kept)), {posixpath.splitext(file)[0] for file in kept}
    # A labelling tool saves its COCO export under a name of its own.
    if any(f"coco/{path.name}" not in hashes for path in folder.glob("coco/*.json")):
        kinds.add("coco")
    kept |= {
        file
        for file in hashes.keys() - set(labels)
        if (_kind(file) == "labelme" and posixpath.splitext(file)[0] in names)
        or (_kind(file) == "coco" and "coco" in kinds)
        or (file == "classes.json" and "masks" in kinds)
    }
    return hashes.keys() - kept


def _hashes(folder: Path) -> dict[str, set[str]]:
    """Every version that was written of each file."""
    hashes = defaultdict(set)
    for entry in read_manifest(folder):
        hashes[entry.file].add(entry.content)
    return hashes


def _corrected(folder: Path, hashes: dict[str, set[str]], files: Iterable[str]) -> set[str]:
    corrected = set()
    for file in files:
        with suppress(OSError):  # most often deleted
            if (folder / file).is_file() and content_hash(folder / file) not in hashes[file]:
                corrected.add(file)
    return corrected


def _kind(file: str) -> str:
    return file.partition("/")[0]
