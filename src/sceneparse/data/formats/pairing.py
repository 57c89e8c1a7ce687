"""Matching each image with its labels, and naming the pair."""

import posixpath
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from sceneparse.core.errors import SceneParseError
from sceneparse.core.text import some
from sceneparse.data.folders import Tree, fold
from sceneparse.data.formats.places import Place, Places
from sceneparse.data.labels.masks import Mask, read_mask
from sceneparse.data.source import Item, Source
from sceneparse.data.splits import split_named


@dataclass(frozen=True, slots=True)
class Entry:
    """A file, with the folders and the name that its partner should share."""

    file: str
    place: Place
    name: str


def pair(
    tree: Tree,
    layout: str,
    images: Sequence[Entry],
    labels: Sequence[Entry],
    read_labels: Callable[[str], Mask] = read_mask,
) -> Source:
    """Pair files of one name in the same place, or else anywhere if no other file could be meant."""
    label_index, image_index = _index(labels), _index(images)
    source = Source(layout)
    places = Places((entry.place for entry in images), (entry.place for entry in labels))
    used: set[str] = set()
    for image, name in zip(images, unique_names(images), strict=True):
        # A mask named after the whole file, as in a.jpg.png, belongs to that file alone.
        whole_name = label_index.get(fold(posixpath.basename(image.file)))
        namesakes = whole_name or label_index.get(fold(image.name), [])
        found = _in_place(namesakes, image)
        if not found and len(image_index[fold(image.name)]) == 1:
            found = [entry for entry in namesakes if not _in_other_splits(entry, image)]
            found = [entry for entry in found if not places.disagree(entry.place, image.place)]
        if not found:
            source.bare.append(tree.path(image.file))
            continue
        used.update(entry.file for entry in found)
        rivals = [image] if whole_name else _in_place(image_index[fold(image.name)], image)
        if exact := [entry for entry in found if entry.name == image.name]:  # a.png beside A.png
            found, rivals = exact, [entry for entry in rivals if entry.name == image.name]
        reader = read_labels
        if len(found) > 1:
            files = some((tree.path(entry.file) for entry in found), 3)
            reader = refusal(f"{tree.path(image.file)}: has several masks ({files}); keep one")
        elif len(rivals) > 1:
            files = some((tree.path(entry.file) for entry in rivals), 3)
            reader = refusal(f"{tree.path(found[0].file)}: could belong to any of {files}; keep one")
        split = split_of(image.place) or split_of(found[0].place)
        source.items.append(Item(name, tree.path(image.file), tree.path(found[0].file), split, reader))
    orphans = [tree.path(entry.file) for entry in labels if entry.file not in used]
    source.findings.note("labels without an image of the same name, so left out", orphans)
    return source


def unique_names(images: Sequence[Entry]) -> list[str]:
    """Each image's name, with as much of its path as it takes to tell it from the others."""
    names = [image.name for image in images]
    for longer in (lambda image: "/".join([*image.place, image.name]), lambda image: image.file):
        uses = Counter(map(fold, names))
        names = [n if uses[fold(n)] == 1 else longer(image) for n, image in zip(names, images, strict=True)]
    return names


def split_of(folders: Iterable[str]) -> str | None:
    return next(filter(None, map(split_named, folders)), None)


def refusal(message: str) -> Callable[[str], Mask]:
    """A reader that fails, so that a bad pair stops only the commands that would use it."""
    return partial(_refuse, message)


def _refuse(message: str, _path: str) -> Mask:
    raise SceneParseError(message)


def _index(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """By name, and sorted by place, since thousands of folders may each hold a frame of the same name."""
    groups = defaultdict(list)
    for entry in sorted(entries, key=_place):
        groups[fold(entry.name)].append(entry)
    return groups


def _in_place(entries: list[Entry], image: Entry) -> list[Entry]:
    place = _place(image)
    return entries[bisect_left(entries, place, key=_place) : bisect_right(entries, place, key=_place)]


def _place(entry: Entry) -> str:
    return fold("/".join(entry.place))


def _in_other_splits(first: Entry, second: Entry) -> bool:
    return len({split_of(first.place), split_of(second.place)} - {None}) > 1
