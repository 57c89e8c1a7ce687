"""One reader for each way that data sets are laid out. Each returns None for a folder that is not its own."""

import posixpath

from sceneparse.core.errors import SceneParseError
from sceneparse.core.text import count, some
from sceneparse.data.checks.findings import Findings
from sceneparse.data.folders import IMAGE_SUFFIXES, Tree, suffix
from sceneparse.data.formats import (
    ade20k,
    camvid,
    cityscapes,
    daimler,
    json_files,
    mask_folders,
    siftflow,
    stanford,
    voc,
)
from sceneparse.data.formats.merging import merge
from sceneparse.data.formats.passed_over import passed_over
from sceneparse.data.formats.predictions import check_copies, mention_uncorrected
from sceneparse.data.source import Source

_MASK_READERS = (stanford, siftflow, cityscapes, daimler, ade20k, camvid, voc, mask_folders)


def read_layout(tree: Tree, everything: Tree) -> Source:
    """`tree` is `everything` without what `predict` wrote."""
    found, findings = _read_masks(tree), Findings()
    masks = found if found and found.items else None
    shapes = json_files.read(
        _without_masks(tree, masks) if masks else tree, findings, beside_masks=bool(masks)
    )
    if masks or any(source.items for source in shapes):
        source = merge(tree, masks, shapes)
        source.findings.extend(findings)
        voc.apply_lists(source)
        check_copies(everything, source)
        mention_uncorrected(tree.root, source.findings)
        return source

    findings.raise_problems()
    rest = "" if shapes else passed_over(everything, tree)
    if unpaired := next(iter(shapes), found):
        unpaired.findings.raise_problems()
        images = f"the images are {some(unpaired.bare, 2)}" if unpaired.bare else "there are no images"
        labels = "".join(f"; {note}" for note in unpaired.findings.notes[:1])
        raise SceneParseError(f"{tree.root}: no image has labels that match its name: {images}{labels}{rest}")
    raise SceneParseError(
        f"{tree.root}: found {count(len(tree.images), 'image')} and no labels{rest}; give the folder that "
        "holds both images/ and masks/, or the images with their LabelMe or COCO JSON"
    )


def _read_masks(tree: Tree) -> Source | None:
    """The first layout that pairs any files, or else the first that was recognised."""
    # COCO's panoptic PNGs look like masks, but their colours number the objects and not the classes.
    if any("panoptic" in file.lower() and file.endswith(".json") for file in tree.files):
        return None
    unpaired = None
    for reader in _MASK_READERS:
        source = reader.read(tree)
        if source and source.items:
            return source
        unpaired = unpaired or source
    return unpaired


def _without_masks(tree: Tree, masks: Source) -> Tree:
    """So that no JSON file takes a mask or an overlay for its photo."""
    with_json = {posixpath.dirname(file) for file in tree.files if suffix(file) == ".json"}
    if not with_json:
        return tree
    paired = {item.labels for item in masks.items}

    def is_mask(file: str) -> bool:
        folder = posixpath.dirname(file)
        in_mask_folder = mask_folders.classify(folder)[0] in ("mask", "other") and folder not in with_json
        return suffix(file) in IMAGE_SUFFIXES and (in_mask_folder or tree.path(file) in paired)

    return Tree(tree.root, [file for file in tree.files if not is_mask(file)])
