"""COCO: one JSON file for the set or for each split, with images, categories and annotations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from sceneparse.core.errors import SceneParseError
from sceneparse.core.text import some
from sceneparse.data.checks.findings import Findings
from sceneparse.data.folders import Tree
from sceneparse.data.formats.coco_document import Document, Frame, Listing
from sceneparse.data.formats.image_finder import ImageFinder, closeness, entry_for
from sceneparse.data.formats.pairing import refusal, split_of, unique_names
from sceneparse.data.source import Item, Source, joined_rows

# By image and split: each entry, with the path of its file.
_Claims = dict[tuple[str, str | None], list[tuple[str, Listing]]]


def read(tree: Tree, documents: Sequence[Document]) -> Source:
    source = Source("COCO", rows=joined_rows(document.rows for document in documents))
    findings = source.findings
    finder = ImageFinder(
        tree.images, [each.reference for document in documents for each in document.listings]
    )
    frames: dict[str, Frame] = {}
    listed: dict[str, list[tuple[str, Listing, str | None]]] = defaultdict(list)
    for document in documents:
        path = tree.path(document.file)
        if document.strays:
            findings.note(
                f"{path}: annotations of the unlisted images {some(document.strays, 3)} are left out"
            )
        found = list(_with_images(path, document, finder, findings))
        frames[path] = _frame(tree, document, found)
        for image, listing in found:
            # Label Studio also lists the tasks that nobody has done, which are not all background.
            if listing.shapes or listing.boxes or not (document.from_label_studio or None in listing.size):
                listed[image].append((path, listing, document.split or split_of(entry_for(image).place)))
    claims, contested = _claims(listed, findings)

    names = unique_names([entry_for(image) for image, _ in claims])
    boxed, has_shapes = [], False
    for ((file, split), own), name in zip(claims.items(), names, strict=True):
        image, (path, _) = tree.path(file), own[0]
        where = f"{path} ({file})"
        if (file, split) not in contested and (listing_of_all := _joined(own)):
            reader = partial(listing_of_all.draw, image=image, frame=frames[path])
            source.items.append(Item(name, image, where, split, reader))
        else:
            sets = some((f"'{each.name}' in {path}" for path, each in contested.get((file, split), own)), 3)
            message = f"{image}: has several sets of labels ({sets}); keep one"
            source.items.append(Item(name, image, where, split, refusal(message)))
        if any(listing.boxes for _, listing in own):
            boxed.append(where)
        if any(listing.shapes for _, listing in own):
            has_shapes = True
        elif boxed[-1:] != [where]:
            source.shapeless.add(image)
    labelled = {file for file, _ in claims}
    source.bare = [tree.path(file) for file in tree.images if file not in labelled]
    if has_shapes:
        findings.note("some objects have only a box, whose pixels are left unlabelled", boxed)
    else:
        findings.problem("only boxes, and no segmentation; export polygons or masks", boxed)
    return source


def _with_images(
    path: str, document: Document, finder: ImageFinder, findings: Findings
) -> Iterator[tuple[str, Listing]]:
    """Each entry whose image is there. Of two names that lead to one image, only its own counts."""
    rivals, lost = defaultdict(list), []
    for listing in document.listings:
        files = finder.find(listing.reference)
        if len(files) > 1:
            findings.problem(f"{path}: '{listing.name}' could be {some(files, 3)}; write its folder too")
        elif files:
            rivals[files[0]].append(listing)
        else:
            lost.append(listing.name)
    for file, listings in rivals.items():
        ranks = [closeness(listing.reference, file) for listing in listings]
        best = max(ranks)
        lost += [listing.name for listing, rank in zip(listings, ranks, strict=True) if rank < best]
        yield from ((file, listing) for listing, rank in zip(listings, ranks, strict=True) if rank == best)
    findings.note(f"named in {path} but not in the data folder, so left out", lost)


def _claims(
    listed: dict[str, list[tuple[str, Listing, str | None]]], findings: Findings
) -> tuple[_Claims, _Claims]:
    """The entries for each image and split, and the namesakes from any file that fit an image equally."""
    claims: _Claims = defaultdict(list)
    contested, lost = {}, []
    for file, entries in listed.items():
        for path, listing, split in entries:
            rivals = [
                (where, other)
                for where, other, _ in entries
                if other is not listing and _in_other_folders(listing, other)
            ]
            if rivals:
                own = closeness(listing.reference, file)
                best = max(closeness(other.reference, file) for _, other in rivals)
                if best > own:
                    lost.append(f"{listing.name} in {path}")
                    continue
                if best == own:
                    contested[file, split] = [(path, listing), *rivals]
            claims[file, split].append((path, listing))
    findings.note("not in the data folder, so left out", lost)
    return claims, contested


def _in_other_folders(first: Listing, second: Listing) -> bool:
    """Whether two names cannot be one image's, as batch_1/a.jpg and batch_2/a.jpg cannot."""
    places = (entry_for(each.reference.name).place for each in (first, second))
    return any(mine != theirs for mine, theirs in zip(*map(reversed, places), strict=False))


def _frame(tree: Tree, document: Document, found: Sequence[tuple[str, Listing]]) -> Frame:
    """One program wrote the file, so what one rotated photo shows is true of them all."""
    if document.from_label_studio:
        return "stretched"
    for file, listing in found:
        with suppress(SceneParseError, ValueError, OverflowError):  # which the scan reports
            if listing.overshoots and listing.has_sides_swapped(tree.path(file)):
                return "upright"
    return "stored"


def _joined(claims: Sequence[tuple[str, Listing]]) -> Listing | None:
    """All of an image's entries as one, or None if they compete.

    Two files may share the classes out, as COCO's things and stuff do, and a copy does no harm.
    """
    (first_path, whole), *others = claims
    paths = {first_path}
    for path, listing in others:
        if listing.reference.name != whole.reference.name and path in paths:
            return None
        if listing.shapes and listing.shapes != whole.shapes:
            shared = {name for name, _ in listing.shapes} & {name for name, _ in whole.shapes}
            renamed = {repr(region) for _, region in listing.shapes} & {
                repr(region) for _, region in whole.shapes
            }
            if shared or renamed or (whole.shapes and path in paths):
                return None
            whole = replace(whole, shapes=whole.shapes + listing.shapes)
        whole = replace(whole, boxes=whole.boxes + listing.boxes)
        paths.add(path)
    return whole
