"""COCO: one JSON file for the set or for each split, with images, categories and annotations."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from sceneparse.core.errors import SceneParseError
from sceneparse.core.text import some
from sceneparse.data.folders import Tree, stem, suffix
from sceneparse.data.formats.annotations import ImageFinder, blank_canvas, entry_for, malformed
from sceneparse.data.formats.coco_shapes import area_of, draw_segmentation
from sceneparse.data.formats.pairing import split_of, unique_names
from sceneparse.data.labels.masks import Mask
from sceneparse.data.source import ClassRow, Item, Source, class_name, name_key
from sceneparse.data.text_files import read_json

_OTHER_TASKS = ("captions_", "person_keypoints_", "image_info_")


@dataclass
class _Regions:
    """One image's annotations: each a class name and a segmentation."""

    path: str
    size: tuple[Any, Any]
    shapes: list[tuple[str, Any]] = field(default_factory=list)
    boxes: list[Any] = field(default_factory=list)

    def draw(self, where: str) -> Mask:
        with malformed(where, "COCO"):
            canvas = blank_canvas(*self.size)
            # A box alone does not say which of its pixels are the object, so none is learned.
            for x, y, width, height in self.boxes:
                draw_segmentation(canvas, [[x, y, x + width, y, x + width, y + height, x, y + height]], 0)
            names = {"void": 0}
            # COCO has no order of depth. Drawing the largest first keeps a cup visible on its table.
            for name, segmentation in sorted(self.shapes, key=lambda shape: -area_of(shape[1], canvas)):
                draw_segmentation(canvas, segmentation, names.setdefault(name, len(names)))
        return Mask(canvas, "shapes", names=list(names))


def read(tree: Tree) -> Source | None:
    source, finder = Source("COCO", rows=[]), ImageFinder(tree)
    regions: dict[tuple[str, str | None], _Regions] = {}
    unreadable, panoptic, recognised = [], [], False
    for file in tree.files:
        if suffix(file) != ".json" or stem(file).startswith(_OTHER_TASKS):
            continue
        try:
            document = read_json(tree.path(file))
        except SceneParseError as error:
            unreadable.append(str(error))
            continue
        if isinstance(document, dict) and len(document.keys() & {"images", "annotations", "categories"}) > 1:
            with malformed(tree.path(file), "COCO"):
                if any("segments_info" in annotation for annotation in document["annotations"][:1]):
                    panoptic.append(tree.path(file))
                    continue
                recognised = True
                _read_document(tree, file, document, finder, source, regions)
    for message in unreadable:
        source.findings.problem(message)
    if not recognised:
        source.findings.problem("COCO's panoptic format is not read; export polygons or masks", panoptic)
        return source if source.findings.problems else None

    entries = [entry_for(image) for image, _ in regions]
    for ((image, split), found), name in zip(regions.items(), unique_names(entries), strict=True):
        source.items.append(Item(name, tree.path(image), f"{found.path} ({image})", split, found.draw))
    labelled = {image for image, _ in regions}
    source.bare = [tree.path(file) for file in tree.images if file not in labelled and not panoptic]
    with_items = list(zip(source.items, regions.values(), strict=True))
    boxed = [item.labels for item, found in with_items if found.boxes]
    if boxed and not any(found.shapes for found in regions.values()):
        source.findings.problem("only boxes, and no segmentation; export polygons or masks", boxed)
    else:
        source.findings.note("some objects have only a box, whose pixels are left unlabelled", boxed)
    empty = [item.image for item, found in with_items if not found.shapes and not found.boxes]
    source.findings.note("no annotations, so the whole image is outside the shapes", empty)
    return source


def _read_document(
    tree: Tree,
    file: str,
    document: dict[str, Any],
    finder: ImageFinder,
    source: Source,
    regions: dict[tuple[str, str | None], _Regions],
) -> None:
    path, folder = tree.path(file), posixpath.dirname(file)
    split = split_of(re.split(r"[ _.-]", stem(file))) or split_of(entry_for(file).place)
    names = _read_categories(document, source)
    annotations = defaultdict(list)
    for annotation in document["annotations"]:
        if int(annotation["category_id"]) not in names:
            raise ValueError(
                f"an annotation has the category {annotation['category_id']}, which is not listed"
            )
        annotations[str(annotation["image_id"])].append(annotation)
    ids = [str(image["id"]) for image in document["images"]]
    if len(set(ids)) < len(ids):
        raise ValueError("two images have the same id")
    if strays := annotations.keys() - set(ids):
        source.findings.note(
            f"{path}: annotations of the unlisted images {some(sorted(strays))} are left out"
        )

    lost = []
    for image in document["images"]:
        files = finder.find(image["file_name"], folder, split)
        if len(files) > 1:
            source.findings.problem(
                f"{path}: '{image['file_name']}' could be {some(files)}; write its folder too"
            )
        elif not files:
            lost.append(image["file_name"])
        else:
            key = (files[0], split or split_of(entry_for(files[0]).place))
            found = regions.setdefault(key, _Regions(path, (image["height"], image["width"])))
            for annotation in annotations[str(image["id"])]:
                if annotation.get("segmentation") not in (None, [], [[]]):
                    found.shapes.append((names[int(annotation["category_id"])], annotation["segmentation"]))
                else:
                    found.boxes.append(annotation["bbox"])
    source.findings.note(f"named in {path} but not in the data folder, so left out", lost)


def _read_categories(document: dict[str, Any], source: Source) -> dict[int, str]:
    """Add a file's new classes to the source, and return its own names by id."""
    assert source.rows is not None
    categories = sorted(document["categories"], key=lambda category: int(category["id"]))
    used = {int(annotation["category_id"]) for annotation in document["annotations"]}
    names = {int(category["id"]): class_name(category["name"]) for category in categories}
    if len(names) < len(categories):
        raise ValueError("two categories have the same id")
    for category in categories:
        number = int(category["id"])
        # Roboflow lists the project itself as a category, the parent of the real ones.
        is_parent = any(c is not category and c.get("supercategory") == category["name"] for c in categories)
        known = any(name_key(row.name) == name_key(names[number]) for row in source.rows)
        if not known and (number in used or not is_parent):
            free = number >= 0 and all(row.id != number for row in source.rows)
            source.rows.append(ClassRow(names[number], number if free else None))
    return names
