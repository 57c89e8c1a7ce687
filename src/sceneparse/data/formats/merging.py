"""One data set from images that are labelled in different ways."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sceneparse.core.text import some
from sceneparse.data.folders import Tree, fold
from sceneparse.data.formats.pairing import refusal
from sceneparse.data.source import Item, Source, joined_rows


def merge(tree: Tree, masks: Source | None, shapes: Sequence[Source]) -> Source:
    """Each image keeps its own labels, and one that has two sets is refused."""
    sources = [masks, *shapes] if masks else list(shapes)
    first, *others = used = [source for source in sources if source.items]
    whole = replace(first, layout=" and ".join(source.layout for source in used))
    for source in sources:
        if source is not first:
            whole.findings.extend(source.findings)
    if others:
        whole.mixed = masks is not None
        whole.rows = masks.rows if masks else joined_rows(source.rows or () for source in used)
        whole.items, whole.shapeless = _own_labels(used)
        whole.items = _named_apart(tree, whole.items)
        labelled = {item.image for item in whole.items}
        # A mask layout knows which of its pictures are not photos; the JSON speaks for its own folders.
        folders = {_folder(item.image) for source in others for item in source.items}
        loose = [image for source in others for image in source.bare if _folder(image) in folders]
        whole.bare = [image for image in dict.fromkeys(first.bare + loose) if image not in labelled]
    whole.findings.note("no shapes, so the whole image is outside them", sorted(whole.shapeless))
    return whole


def _own_labels(sources: Sequence[Source]) -> tuple[list[Item], set[str]]:
    """The items, and the images among them that have no shapes."""
    claims: dict[str, dict[int, list[Item]]] = defaultdict(lambda: defaultdict(list))
    for number, source in enumerate(sources):
        for item in source.items:
            claims[item.image][number].append(item)
    items, shapeless = [], set()
    for image, by_source in claims.items():
        # Tools list an image, or save a file for it, before anything is drawn.
        drawn = [own for number, own in by_source.items() if image not in sources[number].shapeless]
        if not drawn:
            shapeless.add(image)
        own, *rivals = drawn or [next(iter(by_source.values()))]
        if rivals:
            files = some((each[0].labels for each in drawn), 3)
            reader = refusal(f"{image}: has several sets of labels ({files}); move all but one away")
            own = [replace(item, read_labels=reader) for item in own]
        items += own
    return items, shapeless


def _named_apart(tree: Tree, items: Sequence[Item]) -> list[Item]:
    """The first to have a name keeps it, so that adding labels changes no list's meaning."""
    owners: dict[str, str] = {}
    return [
        item
        if owners.setdefault(fold(item.name), item.image) == item.image
        else replace(item, name=item.image.removeprefix(tree.path("")).replace(os.sep, "/"))
        for item in items
    ]


def _folder(path: str) -> str:
    return path.rpartition(os.sep)[0]
