"""Telling a data set's masks from its photos.

The names must say so, and the pixels agree: labels/ may hold photos of wine labels, and a_m.jpg may be
a smaller a.jpg.
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from pathlib import PurePosixPath

import numpy as np

from sceneparse.core.errors import SceneParseError
from sceneparse.data.folders import Tree, suffix
from sceneparse.data.formats import mask_folders
from sceneparse.data.images.reading import open_image

# Cityscapes, CVAT's form of it, and Daimler Urban
_OWN_ROLES = {
    "gtfine": "mask",
    "gtcoarse": "mask",
    "leftimg8bit": "image",
    "imgsfine": "image",
    "imgleft": "image",
}
_SAMPLES = 3
_FEW_VALUES = 32
_FLAT_SHARE = 0.7  # of the pixels, equal to the next in their row


def masks_in(tree: Tree) -> set[str]:
    """In any of the layouts that `train` reads, at any depth, and those whose image is missing too."""
    by_folder = defaultdict(list)
    for file in tree.images:
        by_folder[_mask_folder(posixpath.dirname(file))].append(file)
    rest = by_folder.pop("", [])
    belongs = _belongs_to_data_set(tree)
    masks = _confirmed(tree, (f for folder, files in by_folder.items() if belongs(folder) for f in files))
    if source := mask_folders.read(Tree(tree.root, rest)):  # masks beside their images, perhaps several each
        images = {*source.bare, *(item.image for item in source.items)}
        masks |= _confirmed(tree, (file for file in rest if tree.path(file) not in images))
    return masks


def _role(name: str) -> str | None:
    return _OWN_ROLES.get(name.lower()) or mask_folders.classify(name)[0]


@lru_cache(maxsize=256)
def _mask_folder(folder: str) -> str:
    """The outermost folder on this path whose name says that it may hold masks, or an empty string."""
    names = folder.split("/")
    depth = next((depth for depth, name in enumerate(names, 1) if _role(name) in ("mask", "other")), 0)
    return "/".join(names[:depth])


def _belongs_to_data_set(tree: Tree) -> Callable[[str], bool]:
    """A test of a mask folder: whether it stands beside a folder of images, or among masks that have one."""
    folders = {PurePosixPath(folder) for folder in set(map(posixpath.dirname, tree.images))}
    folders |= {parent for folder in folders for parent in folder.parents}
    with_images = {folder.parent for folder in folders if _role(folder.name) == "image"}

    @cache
    def with_pairs(top: PurePosixPath) -> set[PurePosixPath]:
        prefix = f"{top}/" if top.name else ""
        files = [file.removeprefix(prefix) for file in tree.images if file.startswith(prefix)]
        found = {_mask_folder(posixpath.dirname(prefix + f)) for f in _paired(Tree(tree.root / top, files))}
        return {PurePosixPath(folder).parent for folder in found if folder}

    def belongs(folder: str) -> bool:
        parents = PurePosixPath(folder).parents
        return parents[0] in with_images or any(parents[0] in with_pairs(top) for top in reversed(parents))

    return belongs


def _paired(tree: Tree) -> set[str]:
    source, start = mask_folders.read(tree), len(tree.path(""))
    return {item.labels[start:].replace(os.sep, "/") for item in source.items} if source else set()


def _confirmed(tree: Tree, files: Iterable[str]) -> set[str]:
    """The files of one type in one folder stand or fall together, by the first few."""
    groups = defaultdict(list)
    for file in files:
        groups[posixpath.dirname(file), suffix(file)].append(file)
    masks = set()
    for group in groups.values():
        if not all(_is_photo(tree.path(file)) for file in group[:_SAMPLES]):
            masks.update(group)
    return masks


def _is_photo(path: str) -> bool:
    try:
        with open_image(path) as image:
            if image.mode == "P" or (image.mode in ("L", "RGB", "RGBA") and image.getcolors(_FEW_VALUES)):
                return False
            rows = np.atleast_3d(np.asarray(image))[:: image.height // 256 + 1]
    except SceneParseError:
        return False
    return (rows[:, 1:] != rows[:, :-1]).any(axis=2).sum() > (1 - _FLAT_SHARE) * rows[..., 0].size
