"""One reader for each way that data sets are laid out. Each returns None for a folder that is not its own."""

import posixpath

from sceneparse.core.errors import SceneParseError
from sceneparse.core.text import count, some
from sceneparse.data.folders import Tree, stem, suffix
from sceneparse.data.formats import (
    ade20k,
    camvid,
    cityscapes,
    coco,
    daimler,
    labelme,
    mask_folders,
    siftflow,
    stanford,
    voc,
)
from sceneparse.data.source import Outside, Source

_MASK_READERS = (stanford, siftflow, cityscapes, daimler, ade20k, camvid, voc, mask_folders)


def read_layout(tree: Tree, outside: Outside | None) -> Source:
    tree, unpaired = _without_predictions(tree), None
    # COCO's panoptic PNGs look like masks, but their colours number the objects and not the classes.
    if not any("panoptic" in file.lower() and file.endswith(".json") for file in tree.files):
        for reader in _MASK_READERS:
            source = reader.read(tree)
            if source and source.items:
                _mention_json(tree, source)
                return source
            unpaired = unpaired or source
    source = labelme.read(tree, strokes=outside == "unlabelled") or coco.read(tree) or unpaired
    if source and source.items:
        return source
    if source:
        source.findings.raise_problems()
        images = f"the images are {some(source.bare, 2)}" if source.bare else "there are no images"
        labels = "".join(f"; {note}" for note in source.findings.notes[:1])
        raise SceneParseError(f"{tree.root}: no image has labels that match its name: {images}{labels}")
    raise SceneParseError(
        f"{tree.root}: found {count(len(tree.images), 'image')} and no labels; give the folder that holds "
        "both images/ and masks/, or the images with their LabelMe or COCO JSON"
    )


def _without_predictions(tree: Tree) -> Tree:
    """Drop subfolders that `predict` wrote, whose masks must never stand in for the user's labels."""
    folders = [f"{posixpath.dirname(file)}/" for file in tree.named("classes.json") if "/" in file]
    outputs = tuple(
        folder
        for folder in folders
        if (tree.root / folder / "overlays").is_dir() and not (tree.root / folder / "images").is_dir()
    )
    return Tree(tree.root, [file for file in tree.files if not file.startswith(outputs)]) if outputs else tree


def _mention_json(tree: Tree, source: Source) -> None:
    documents = [file for file in tree.files if suffix(file) == ".json"]
    images = {stem(file) for file in tree.images} if documents else set()
    unread = [tree.path(file) for file in documents if stem(file) in images]
    source.findings.note("not read, since the folder also has masks; move those away to use the JSON", unread)
