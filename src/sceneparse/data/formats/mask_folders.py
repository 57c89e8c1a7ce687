"""Images and masks under their usual folder names, or side by side with a suffix on the mask's name."""

import posixpath
import re
from dataclasses import replace
from functools import lru_cache, partial

from sceneparse.data.folders import Tree, fold, stem
from sceneparse.data.formats.object_files import NUMBERED, group_by_image, read_objects
from sceneparse.data.formats.pairing import Entry, pair
from sceneparse.data.source import Source
from sceneparse.data.splits import SPLIT_WORDS, split_named

_ROLES = {
    "mask": "masks?|labels?|annotations?|annots?|anns?|groundtruths?|gts?|segmentationclass(?:png)?|segs?|"
    "segmentations|(?:segmentation|seg|semantic)(?:masks|maps|labels)|trimaps|targets?",
    "image": "images?|imgs?|jpegimages|photos?|pictures?|frames?|rgb|inputs?|originals?",
    "other": "segmentationobject.*|.*visuali[sz]ations?|overlays?|previews?|thumbnails?",
}
_MASK_WORDS = "masks?|gt|groundtruth|labels?|lab|seg|segmentation|annotation|anno|ann|l|m"
_MASK_SUFFIX = re.compile(rf"[ _.-](cp_masks|{_MASK_WORDS})$", re.IGNORECASE)
_AFFIX = re.compile(
    r"^(mask|label|gt|seg|image|img)([ _-]|(?=\d))|[ _-](image|img|rgb|sat)$",
    re.IGNORECASE,
)


def read(tree: Tree, layout: str = "image and mask folders") -> Source | None:
    by_role: dict[str | None, list[Entry]] = {"mask": [], "image": [], "other": [], None: []}
    for file in tree.images:
        role, place = classify(posixpath.dirname(file))
        by_role[role].append(Entry(file, place, stem(file)))
    images, masks = by_role["image"], by_role["mask"]
    if not masks:
        return _side_by_side(tree, images + by_role[None])
    # Beside an image folder, loose pictures count only if a mask has their name.
    wanted = {fold(name) for mask in masks for name in _spellings(mask.name)} - {fold(i.name) for i in images}
    images = images + [entry for entry in by_role[None] if not images or fold(entry.name) in wanted]
    return _pair(tree, layout, images, masks)


@lru_cache(maxsize=256)
def classify(folder: str) -> tuple[str | None, tuple[str, ...]]:
    """What a folder holds (mask, image, other or None), and its path without the word that says so."""
    role, place = None, []
    for name in filter(None, folder.split("/")):
        squeezed = re.sub(r"[ _.-]", "", name.lower())
        for candidate, words in _ROLES.items():
            if match := re.fullmatch(
                rf"({SPLIT_WORDS})?(?:{words})(?:dir|images)?({SPLIT_WORDS})?", squeezed
            ):
                role = role or candidate
                name = match[1] or match[2] or ""
                break
        if name:
            place.append(split_named(name) or name if name.isalpha() else name)
    return role, tuple(place)


def _side_by_side(tree: Tree, entries: list[Entry]) -> Source | None:
    present = {(entry.place, fold(name)) for entry in entries for name in (entry.name, _plain(entry.name))}
    images: list[Entry] = []
    masks: list[Entry] = []
    for entry in entries:
        base = _MASK_SUFFIX.sub("", entry.name)
        if (numbered := NUMBERED.fullmatch(entry.name)) and "mask" in numbered["word"].lower():
            base = numbered["image"]
        (masks if base != entry.name and (entry.place, fold(base)) in present else images).append(entry)
    # Cellpose keeps what it computes from the masks beside them.
    images = [
        e for e in images if not (e.name.endswith("_flows") and (e.place, fold(e.name[:-6])) in present)
    ]
    return _pair(tree, "images with masks beside them", images, masks) if masks else None


def _pair(tree: Tree, layout: str, images: list[Entry], masks: list[Entry]) -> Source:
    masks = _named_as(images, masks)
    groups = group_by_image(images, masks)
    if not groups:
        return pair(tree, layout, images, masks)
    grouped = {mask.file for files in groups.values() for mask in files}
    masks = [mask for mask in masks if mask.file not in grouped]
    masks += [replace(image, file=files[0].file) for image, files in groups.items()]
    paths = {tree.path(files[0].file): [tree.path(mask.file) for mask in files] for files in groups.values()}
    source = pair(tree, layout, images, masks, partial(read_objects, paths))
    source.mask_files = [len(files) for files in groups.values()]
    return source


def _named_as(images: list[Entry], masks: list[Entry]) -> list[Entry]:
    """The masks, each under the name of the image that it is for."""
    names = {fold(name) for image in images for name in (image.name, posixpath.basename(image.file))}
    plain: dict[str, set[str]] = {}
    renamed = []
    for mask in masks:
        name = next((name for name in _spellings(mask.name) if fold(name) in names), None)
        if name is None:  # mask_001 for img_001
            if not plain:
                for image in images:
                    plain.setdefault(fold(_plain(image.name)), set()).add(image.name)
            candidates = plain.get(fold(_plain(_MASK_SUFFIX.sub("", mask.name))), set())
            name = min(candidates) if len(candidates) == 1 else mask.name
        renamed.append(mask if name == mask.name else replace(mask, name=name))
    return renamed


def _spellings(mask_name: str) -> tuple[str, str]:
    return mask_name, _MASK_SUFFIX.sub("", mask_name)


def _plain(name: str) -> str:
    return _AFFIX.sub("", name)
