"""Which images to use: those in a list, or a split that comes with the data."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sceneparse.core.errors import SceneParseError
from sceneparse.core.text import some
from sceneparse.data.checks.findings import Findings
from sceneparse.data.folders import IMAGE_SUFFIXES, fold, stem, suffix
from sceneparse.data.source import Item
from sceneparse.data.text_files import Lines, read_lines, split_cells

SPLITS = ("train", "val", "test")
SPLIT_WORDS = "training|train|validation|valid|val|testing|test"
_HEADING = re.compile(r"(image|img|file|photo)?[ _]?(name|id|path|file)?s?")


def split_named(word: str) -> str | None:
    """train, val or test for a name such as `Training`, `valid`, `val2017` or `test_2`."""
    match = re.fullmatch(rf"({SPLIT_WORDS})[ _-]?(set|data|\d*)", word.lower())
    return next(split for split in SPLITS if match[1].startswith(split)) if match else None


def group_by_split(items: Sequence[Item]) -> dict[str, list[Item]]:
    """The splits that have images, in order. Images in none are `all`, or `other` beside a training split."""
    parts = {split: [item for item in items if item.split == split] for split in SPLITS}
    rest = [item for item in items if item.split is None]
    parts["all" if len(rest) == len(items) else "other" if parts["train"] else "train"] = rest
    return {name: part for name, part in parts.items() if part}


def choose(items: Sequence[Item], bare: Sequence[str], split: Lines, findings: Findings) -> list[Item]:
    """The items that a list names, in its order. `bare` are the images without labels."""
    if isinstance(split, str | os.PathLike):
        origin = os.fspath(split)
        own = group_by_split(items).get(split_named(origin) or "")
        if split_named(origin) and not os.path.isfile(origin):  # noqa: PTH113
            if not own:
                raise SceneParseError(
                    f"the data has no '{origin}' split; leave --split out, or give a list of names"
                )
            return own
        lines = read_lines(origin)
    else:
        origin, lines = "split", [str(name) for name in split]
    index = _Index([*items, *(Item(stem(image), image, "") for image in bare)])
    lines = [line.strip() for line in lines if re.search(r'[^\s,;"]', line)]
    marks = {split_named(cell.strip('" ')) for line in lines for cell in re.split("[\t;,]", line)[1:]} - {
        None
    }
    if len(marks) > 1:
        findings.problem(f"{origin}: has rows of several splits; make one list for each")
    chosen: dict[Item, None] = {}
    missing = []
    for line in _below_heading(lines, index):
        found = next(filter(None, map(index.find, _readings(line))), [])
        if len(found) > 1:
            images = some((item.image for item in found), 3)
            findings.problem(f"{origin}: '{line}' could be {images}; write its folder too")
        elif found:
            chosen[found[0]] = None
        elif not line.startswith(("#", "```")):
            missing.append(f"'{line}'")
    if missing:
        example = f"; its names look like '{items[0].name}'" if items else ""
        findings.problem(f"{origin}: the data has no image named {some(missing, 3)}{example}")
    elif not any(item.labels for item in chosen):
        findings.problem(f"{origin}: this list names no image that has labels")
    findings.note("no labels, so left out", [item.image for item in chosen if not item.labels])
    return [item for item in chosen if item.labels]


def _readings(line: str) -> Iterator[str]:
    """The whole line, since names may hold commas and spaces; then its first column."""
    yield line
    for delimiter in "\t;,":
        yield next(filter(None, split_cells(line, delimiter)), "")
    if suffix(first := line.split()[0]) in IMAGE_SUFFIXES:  # "IMAGE MASK"
        yield first


def _below_heading(lines: list[str], index: "_Index") -> list[str]:
    """In a spreadsheet's list, only the column of names, without its heading or any title above that."""
    for position, line in enumerate(lines[:6]):
        if any(map(index.find, _readings(line))):
            break
        delimiter = max("\t;,", key=line.count)
        cells = [cell.lower() for cell in split_cells(line, delimiter)]
        if columns := [number for number, cell in enumerate(cells) if cell and _HEADING.fullmatch(cell)]:
            column = min(columns, key=lambda number: cells[number] == "id")  # which may only count the rows
            rows = lines[position + 1 :]
            if len(cells) == 1:
                return rows
            return [name for row in rows for name in split_cells(row, delimiter)[column : column + 1] if name]
    return lines


class _Index:
    """Finds images by name, with or without extension and folders, in any letter case."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._by_stem: dict[str, dict[str, Item]] = defaultdict(dict)
        for item in items:
            for name in (stem(item.image.replace("\\", "/")), posixpath.basename(item.name)):
                self._by_stem[_key(name)].setdefault(item.image, item)

    def find(self, entry: str) -> list[Item]:
        entry = entry.replace("\\", "/").removeprefix("./")
        folder, name = posixpath.split(entry)
        found = list(self._by_stem.get(_key(name), {}).values())
        if not found and suffix(name) in IMAGE_SUFFIXES:
            found = list(self._by_stem.get(_key(stem(name)), {}).values())
        if folder:
            found = [item for item in found if _agrees(folder, item)]
        if len(found) > 1:
            exact = [item for item in found if entry == item.name]
            found = exact or [item for item in found if _ends_with(item.image, entry)] or found
        return found


def _key(name: str) -> str:
    """Spreadsheets drop the zeros before a number."""
    return name.lstrip("0") or "0" if name.isdigit() else fold(name)


def _ends_with(path: str, tail: str) -> bool:
    path = "/" + path.replace("\\", "/")
    return path.endswith(f"/{tail}") or posixpath.splitext(path)[0].endswith(f"/{tail}")


def _agrees(folder: str, item: Item) -> bool:
    """Whether a list's folder could be this item's. Its start may be from another machine."""
    listed = fold(folder).split("/")
    actual = fold(item.image).replace("\\", "/").split("/")[:-1]
    named = fold(item.name).split("/")[:-1]  # the folders that tell it from others of its stem
    if listed == named or listed == actual[-len(listed) :]:
        return True
    return listed[-1] in actual[-2:] and set(named) <= set(listed)
