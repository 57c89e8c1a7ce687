"""A mask file for each object: masks/a/1.png, masks/a_1.png, or a/images/a.png with a/masks/ANY.png."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sceneparse.core.errors import SceneParseError
from sceneparse.data.folders import fold, stem
from sceneparse.data.formats.pairing import Entry
from sceneparse.data.labels.masks import Mask, read_mask
from sceneparse.data.labels.pieces import count_pieces

NUMBERED = re.compile(r"(?P<image>.+?)(?P<word>[ _.-](mask|obj|object|instance|inst)[ _.-]?|[ _.-])\d+", re.I)
_HASH = re.compile(r"[0-9a-f-]{16,}")


def group_by_image(images: Sequence[Entry], masks: Sequence[Entry]) -> dict[Entry, list[Entry]]:
    """The masks of each image that has its objects in files of their own. Empty for any other set."""
    by_name = {(image.place, fold(image.name)): image for image in images}
    crowding, names = Counter(image.place for image in images), Counter(fold(image.name) for image in images)
    by_folder = {(*i.place, fold(i.name)): i for i in images if (*i.place, i.name) not in crowding}
    by_folder |= {
        (*image.place[:-1], fold(image.place[-1])): image
        for image in images
        if image.place and crowding[image.place] == 1 and fold(image.name) in ("image", fold(image.place[-1]))
    }
    # Where photos are numbered too, a_2.png is the mask of a photo that is missing.
    series = any((match := NUMBERED.fullmatch(name)) and match["image"] in names for name in names)
    own = {(mask.place, fold(mask.name)): mask for mask in masks}

    if len({name for _, name in own}) == len(masks) and all(name in names for _, name in own):
        return {}  # a mask for each image, whatever its folder is called

    groups, words = defaultdict(list), set()
    for mask in masks:
        name = fold(mask.name)
        if mask.place and (image := by_folder.get((*mask.place[:-1], fold(mask.place[-1])))):
            groups[image].append(mask)
            name = fold(stem(mask.file))
            words.add(
                "" if _HASH.fullmatch(name) else re.sub(r"[\W\d_]", "", name.replace(fold(image.name), ""))
            )
        elif (mask.place, name) not in by_name and (match := NUMBERED.fullmatch(name)):
            key = mask.place, match["image"]
            if key in by_name and (len(match["word"]) > 1 or not (series or key in own)):
                groups[by_name[key]].append(mask)
    for image, files in groups.items():  # a_mask.png, then a_mask_1.png
        if (first := own.get((image.place, fold(image.name)))) and first not in files:
            files.insert(0, first)
    # road.png and car.png are a file for each class, which must not become one.
    return groups if len(words) < 2 and any(len(files) > 1 for files in groups.values()) else {}


def read_objects(groups: Mapping[str, Sequence[str]], path: str) -> Mask:
    """One mask of all the objects in the group that `path` begins, each with the value that it has."""
    first, *others = groups.get(path, [path])
    whole = read_mask(first)
    if not others:
        return whole
    pixels, areas, scattered = whole.pixels, [], 0
    for file in (first, *others):
        mask = whole if file == first else read_mask(file)
        if (mask.pixels.shape, mask.kind) != (pixels.shape, whole.kind):
            raise SceneParseError(f"{file}: differs in size or kind from {first}; export them all alike")
        inside = mask.pixels > 0
        areas.append(np.count_nonzero(inside))
        scattered += count_pieces(inside.view(np.uint8), np.arange(2))[1] > 1
        pixels, whole = np.maximum(pixels, mask.pixels), replace(whole, lossy=whole.lossy or mask.lossy)
    overlapping = sum(areas) > 1.5 * np.count_nonzero(pixels > 0)
    if overlapping or scattered > len(areas) / 2 or not all(areas):
        found = "overlap" if overlapping else "hold several objects or none"
        raise SceneParseError(
            f"{first}: the {len(areas)} masks of this image {found}, so they are not one for each object; "
            "combine them into one mask with a value for each class"
        )
    return replace(whole, pixels=pixels)
