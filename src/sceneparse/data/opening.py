"""From a folder or arrays to a checked Dataset."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, cast, get_args

from sceneparse.core.errors import SceneParseError
from sceneparse.core.text import some
from sceneparse.data.checks import duplicates
from sceneparse.data.checks import labels as checks
from sceneparse.data.checks.findings import Findings
from sceneparse.data.dataset import Dataset
from sceneparse.data.folders import Tree
from sceneparse.data.formats import arrays, read_layout
from sceneparse.data.formats.predictions import without_predictions
from sceneparse.data.images.depth import white_level_for
from sceneparse.data.labels.class_files import find_class_file, read_class_rows
from sceneparse.data.labels.legend import Legend
from sceneparse.data.labels.legend_building import make_legend
from sceneparse.data.scan import Depth, Scan, scan_items
from sceneparse.data.source import ClassRow, Item, Outside, Source
from sceneparse.data.splits import choose, group_by_split
from sceneparse.data.text_files import Lines

Data = str | os.PathLike[str] | Sequence[tuple[Any, Any]]


@dataclass(frozen=True)
class Survey:
    """How a data set was read, and everything that is wrong with it."""

    layout: str
    facts: dict[str, str]  # where the classes came from, the kind of masks, and each decision
    whole: Dataset  # every item that could be read
    parts: dict[str, Dataset]
    findings: Findings


def open_dataset(
    data: Data | Dataset,
    *,
    split: Lines | None = None,
    classes: Lines | None = None,
    outside: str | None = None,
    purpose: Literal["train", "test"] = "train",
) -> Dataset:
    """Read and check a folder, or a sequence of (image, labels) arrays.

    Without `split`, `purpose` picks among the splits that come with the data. Whatever would make a model
    wrong raises SceneParseError; what is harmless is in the result's `notes`.
    """
    if isinstance(data, Dataset):
        if classes is not None or outside is not None:
            raise SceneParseError("this Dataset is already read: give classes and outside to open_dataset")
        return data if split is None else _listed(data, split)
    reader = _Reader(data, classes, outside)
    own = group_by_split(reader.source.items)
    if split is not None:
        parts = {"the list": choose(reader.source.items, reader.source.bare, split, reader.findings)}
    else:
        parts = _parts_for(purpose, own, reader.findings)
        reader.findings.note("no labels, so left out", reader.source.bare)
    reader.findings.raise_problems()
    survey = reader.examine(parts, "use", training=purpose == "train")
    survey.findings.raise_problems()
    main, *held = survey.parts.values()
    if "train" in parts:
        duplicates.check_unread_test(main.scans, own.get("test", []), survey.findings)
    survey.findings.shorten_notes(reader.folder)
    notes = [str(note) for note in survey.findings.notes]
    return replace(main, notes=notes, validation=held[0] if held and held[0].pixel_counts.any() else None)


def survey_dataset(
    data: Data, *, splits: Sequence[Lines] = (), classes: Lines | None = None, outside: str | None = None
) -> Survey:
    """Read every split, or these lists, and report every problem instead of raising the first."""
    reader = _Reader(data, classes, outside)
    parts = {}
    for number, split in enumerate(splits, 1):
        name = Path(split).stem if isinstance(split, str | os.PathLike) else ""
        name = name if name and name not in parts else f"list {number}"
        parts[name] = choose(reader.source.items, reader.source.bare, split, reader.findings)
    if not splits:
        parts = group_by_split(reader.source.items)
        reader.findings.note("no labels, so left out", reader.source.bare)
    survey = reader.examine(parts, "check", training=True)
    survey.findings.shorten_notes(reader.folder)
    return survey


def _listed(data: Dataset, split: Lines) -> Dataset:
    findings = Findings()
    position = {scan.item: index for index, scan in enumerate(data.scans)}
    items = choose(list(position), [], split, findings)
    findings.raise_problems()
    return data.subset(position[item] for item in items)


def _parts_for(purpose: str, own: Mapping[str, list[Item]], findings: Findings) -> dict[str, list[Item]]:
    if purpose == "train" and "train" in own:
        others = [item.image for item in own.get("other", [])]
        findings.note("in no split, so left out; to use them, move them into a folder named train", others)
        return {name: own[name] for name in ("train", "val") if name in own}
    if purpose == "test" and (name := next((name for name in ("test", "val") if name in own), None)):
        return {name: own[name]}
    if "all" not in own:
        findings.note(f"the data has no {purpose} split, so every image is used ({some(own)})")
    return {"all": [item for part in own.values() for item in part]}


class _Reader:
    """A data set whose layout and class file are known, and whose files are not yet read."""

    def __init__(self, data: Data, classes: Lines | None, outside: str | None) -> None:
        outside = "unlabelled" if outside == "unlabeled" else outside
        if outside not in (None, *get_args(Outside)):
            raise SceneParseError(f"outside must be 'background' or 'unlabelled', not '{outside}'")
        self.outside = cast(Outside | None, outside)
        self.found_class_file: str | None = None
        if isinstance(data, str | os.PathLike):
            everything = _tree(Path(data))
            tree = without_predictions(everything)
            self.title, self.folder = tree.root.resolve().name, tree.path("")
            self.source = read_layout(tree, everything)
            if classes is None:
                with _offering_classes_option():
                    classes = self.found_class_file = _own_class_file(tree, self.source)
        else:
            self.title, self.folder, self.source = "arrays", "", arrays.read(data)
        self.findings = self.source.findings
        with _offering_classes_option() if isinstance(classes, str | os.PathLike) else nullcontext():
            self.rows, self.rows_origin = _class_rows(self.source, classes)

    def examine(self, parts: Mapping[str, Sequence[Item]], depth: Depth, *, training: bool) -> Survey:
        items = list(dict.fromkeys(item for part in parts.values() for item in part))
        scans = scan_items(items, depth, self.findings, blends=self._finds_blends)
        legend = self._legend(scans, items)
        checks.check_rotation(scans, self.findings)

        deep = [scan.photo.brightest for scan in scans if scan.photo.brightest is not None]
        level = white_level_for(max(deep)) if deep else None
        known_by = "name" if legend.named else "id" if legend.instances else legend.encoding.by
        whole = Dataset(self.title, legend.classes, scans, list(map(legend.table, scans)), known_by, level)
        position = {scan.item: index for index, scan in enumerate(scans)}
        sets = {
            name: whole.subset(position[i] for i in part if i in position) for name, part in parts.items()
        }

        duplicates.check_duplicates({name: part.scans for name, part in sets.items()}, self.findings)
        coverage = Findings()
        if first := next(iter(sets.values()), None):
            checks.check_coverage(first, coverage, training=training)
        if self.findings.problems:  # which may be why pixels are missing
            coverage.problems.clear()
        self.findings.extend(coverage)

        facts = {"labels": legend.encoding.description, "classes": self.rows_origin, **legend.decisions}
        if level:
            facts["16-bit images"] = f"{level} is white"
        return Survey(self.source.layout, facts, whole, sets, self.findings)

    @property
    def _finds_blends(self) -> bool:
        return self.rows is None and self.source.layout != arrays.LAYOUT

    def _legend(self, scans: list[Scan], read: Sequence[Item]) -> Legend:
        legend = make_legend(self.source, self.rows, scans, self.outside)
        evidence, done = scans, set(read)
        if (legend.provisional or self.source.mixed) and (
            rest := [item for item in self.source.items if item not in done]
        ):
            # Every split of a set must get the same classes and decisions.
            evidence = scans + scan_items(rest, "values", Findings(), blends=self._finds_blends)
            legend = make_legend(self.source, self.rows, evidence, self.outside)
        if not legend.instances:
            checks.check_blends([s for s in evidence if s.kind != "shapes"], legend, self.findings)
        self.findings.extend(legend.findings)
        checks.check_values(scans, legend, self.findings, self.found_class_file)
        if not (legend.named or legend.instances) and legend.classes and self.source.layout != arrays.LAYOUT:
            names = some((c.name for c in legend.classes), 12)
            self.findings.note(
                f"there is no class file, so the masks gave the classes: {names}; --classes names one"
            )
        return legend


def _tree(root: Path) -> Tree:
    if not root.is_dir():
        found = "this is a file; give the folder that holds the images and labels" if root.exists() else None
        raise SceneParseError(f"{root}: {found or 'no such folder'}")
    return Tree.of(root)


def _own_class_file(tree: Tree, source: Source) -> str | None:
    found = find_class_file(tree, source)
    if found is None and source.class_table_error:
        raise SceneParseError(source.class_table_error)
    return found


@contextmanager
def _offering_classes_option() -> Iterator[None]:
    """A file that only has the name of a class file need not be changed."""
    try:
        yield
    except SceneParseError as error:
        raise SceneParseError(f"{error}; or name another class file with --classes") from error


def _class_rows(source: Source, classes: Lines | None) -> tuple[list[ClassRow] | None, str]:
    if classes is not None:
        origin = os.fspath(classes) if isinstance(classes, str | os.PathLike) else "the list given"
        return read_class_rows(classes), f"from {origin}"
    if source.rows is not None:
        return source.rows, "from " + (source.class_table or "the data's own format")
    if source.usual_rows is not None:
        source.findings.note(
            f"there is no class file, so the classes are {source.layout}'s; "
            "if these are images of your own, add classes.txt"
        )
        return source.usual_rows, f"{source.layout}'s usual ones"
    return None, "found from the masks"
