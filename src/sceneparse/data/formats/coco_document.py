"""One COCO file: the images that it lists, each with its regions."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal

from sceneparse.data.folders import stem
from sceneparse.data.formats.annotations import blank_canvas, malformed
from sceneparse.data.formats.coco_shapes import area_of, draw_segmentation, stretched
from sceneparse.data.formats.image_finder import Reference, entry_for
from sceneparse.data.formats.pairing import split_of
from sceneparse.data.images.orientation import orientation_of
from sceneparse.data.images.reading import open_image, upright_size
from sceneparse.data.labels.masks import Mask
from sceneparse.data.source import ClassRow, class_name

# What it means that a photo is listed with its size before its EXIF rotation.
# stored: it was labelled unrotated.
# upright: it was labelled upright, and only the size is wrong.
# stretched: it was labelled upright, and the polygons were then scaled to the wrong size.
Frame = Literal["stored", "upright", "stretched"]

_UPLOADED = re.compile(r"(.*[/\\])?[0-9a-f]{8}(-|__).+")  # as Label Studio renames a file


@dataclass(slots=True, eq=False)
class Listing:
    """One entry of `images`, with its annotations: each a class name and a segmentation, or only a box."""

    name: str
    reference: Reference
    size: tuple[Any, Any]
    shapes: list[tuple[str, Any]] = field(default_factory=list)
    boxes: list[Any] = field(default_factory=list)
    overshoots: bool = False  # whether an object would fit only with height and width swapped

    def draw(self, where: str, *, image: str, frame: Frame) -> Mask:
        with malformed(where, "COCO"):
            size, shapes = self.size, self.shapes
            if None in size:
                size = upright_size(image)
            elif frame != "stored" and self.has_sides_swapped(image):
                size = size[::-1]
                if frame == "stretched":
                    ratio = float(size[1]) / float(size[0])
                    shapes = [(name, stretched(region, ratio, 1 / ratio)) for name, region in shapes]
            canvas = blank_canvas(*size)
            # A box alone does not say which of its pixels are the object, so none is learned.
            for x, y, width, height in self.boxes:
                draw_segmentation(canvas, [[x, y, x + width, y, x + width, y + height, x, y + height]], 0)
            names = {"void": 0}
            # COCO has no order of depth. Drawing the largest first keeps a cup visible on its table.
            for name, segmentation in sorted(shapes, key=lambda shape: -area_of(shape[1], canvas)):
                draw_segmentation(canvas, segmentation, names.setdefault(name, len(names)))
        return Mask(canvas, "shapes", names=list(names))

    def has_sides_swapped(self, image: str) -> bool:
        """Whether the size is the photo's as stored, which its EXIF rotation changes."""
        with open_image(image) as photo:
            stored, orientation = (photo.height, photo.width), orientation_of(photo)
        return orientation >= 5 and stored == tuple(map(int, self.size))


@dataclass
class Document:
    file: str
    split: str | None
    rows: list[ClassRow]
    listings: list[Listing]
    strays: list[str]  # ids of images that have annotations, but are not listed
    from_label_studio: bool


def parse(file: str, content: dict[str, Any]) -> Document:
    """Raises what `malformed` reports."""
    split = split_of(re.split(r"[ _.-]", stem(file))) or split_of(entry_for(file).place)
    names, rows = _categories(content)
    listings = {
        str(image["id"]): Listing(
            image["file_name"],
            Reference.of(file, image["file_name"], split),
            (image.get("height") or None, image.get("width") or None),
        )
        for image in content["images"]
    }
    if len(listings) < len(content["images"]):
        raise ValueError("two images have the same id")
    annotations = defaultdict(list)
    for annotation in content["annotations"]:
        if int(annotation["category_id"]) not in names:
            raise ValueError(
                f"an annotation has the category {annotation['category_id']}, which is not listed"
            )
        annotations[str(annotation["image_id"])].append(annotation)
    for image_id, listing in listings.items():
        for annotation in annotations.pop(image_id, ()):
            if has_region(annotation):
                listing.shapes.append((names[int(annotation["category_id"])], annotation["segmentation"]))
            else:
                listing.boxes.append(annotation["bbox"])
            listing.overshoots |= _overshoots(annotation.get("bbox"), *listing.size)
    return Document(
        file, split, rows, list(listings.values()), sorted(annotations), _is_label_studio(content)
    )


def has_region(annotation: Any) -> bool:
    return isinstance(annotation, dict) and annotation.get("segmentation") not in (None, [], [[]])


def _overshoots(box: Any, height: Any, width: Any) -> bool:
    try:
        right, bottom = box[0] + box[2], box[1] + box[3]
        return bool(max(right / width, bottom / height) > 1.02 >= max(right / height, bottom / width))
    except (TypeError, LookupError):  # a region needs no box
        return False


def _is_label_studio(content: dict[str, Any]) -> bool:
    """It signs its exports. A script that splits one may drop that, and keep the rest."""
    info = content.get("info")
    if isinstance(info, dict) and info.get("contributor") == "Label Studio":
        return True
    return all("ignore" in annotation for annotation in content["annotations"]) and all(
        _UPLOADED.fullmatch(image["file_name"]) for image in content["images"]
    )


def _categories(content: dict[str, Any]) -> tuple[dict[int, str], list[ClassRow]]:
    """Every name by its id, and those that are classes."""
    categories = sorted(content["categories"], key=lambda category: int(category["id"]))
    used = {int(annotation["category_id"]) for annotation in content["annotations"]}
    names = {int(category["id"]): class_name(category["name"]) for category in categories}
    if len(names) < len(categories):
        raise ValueError("two categories have the same id")
    rows = []
    for number, category in zip(names, categories, strict=True):
        # Roboflow lists the project itself as a category, the parent of the real ones.
        is_parent = any(c is not category and c.get("supercategory") == category["name"] for c in categories)
        if number in used or not is_parent:
            rows.append(ClassRow(names[number], number if number >= 0 else None))
    return names, rows
