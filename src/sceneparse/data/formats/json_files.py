"""A folder's JSON files: each is parsed once, and goes to the reader of its layout."""

import re
from typing import Any

from sceneparse.core.errors import SceneParseError
from sceneparse.data.checks.findings import Findings
from sceneparse.data.folders import Tree, fold, stem, suffix
from sceneparse.data.formats import coco, coco_document, labelme
from sceneparse.data.formats.annotations import malformed
from sceneparse.data.source import Source
from sceneparse.data.text_files import read_json

# Published sets come with these, which are huge or many, and hold nothing to read.
_OTHER_TASKS = re.compile(r"(captions|person_keypoints|image_info)_.*|.*_gt(Fine|Coarse)_polygons")
_COCO_KEYS = {"images", "annotations", "categories"}


def read(tree: Tree, findings: Findings, *, beside_masks: bool) -> list[Source]:
    """LabelMe's labels and COCO's. With `beside_masks`, a file that is not clearly either is metadata."""
    files = [file for file in tree.files if suffix(file) == ".json"]
    image_names = {fold(stem(file)) for file in tree.images} if files else set()
    summaries, documents, panoptic, broken = [], [], [], {}
    for file in files:
        if _OTHER_TASKS.fullmatch(stem(file)) and fold(stem(file)) not in image_names:
            continue
        try:
            content = read_json(tree.path(file))
        except SceneParseError as error:
            broken[file] = str(error)
            continue
        keys = content.keys() if isinstance(content, dict) else set()
        if len(keys & _COCO_KEYS) > 1:
            if beside_masks and not _has_regions(content):
                continue
            with malformed(tree.path(file), "COCO"):
                if any("segments_info" in annotation for annotation in content["annotations"][:1]):
                    panoptic.append(tree.path(file))
                else:
                    documents.append(coco_document.parse(file, content))
        elif "shapes" in keys or ("imagePath" in keys and not beside_masks):
            summaries.append(labelme.summarise(tree, file, content))

    if summaries or not (documents or beside_masks):
        # A damaged file with an image's name stops only the commands that use that image.
        namesakes = [file for file in broken if fold(stem(file)) in image_names]
        summaries += [labelme.Summary(file, error=broken.pop(file)) for file in namesakes]
    if documents or not (summaries or beside_masks):
        for message in broken.values():
            findings.problem(message)
    else:
        findings.note("not read", list(broken.values()))
    if not (documents or summaries):
        findings.problem("COCO's panoptic format is not read; export polygons or masks", panoptic)

    sources = [coco.read(tree, documents)] if documents else []
    if summaries:
        sources.append(labelme.read(tree, summaries))
    for source in sources if panoptic else ():
        source.bare.clear()  # most are the panoptic pictures
    return sources


def _has_regions(content: dict[str, Any]) -> bool:
    annotations = content.get("annotations")
    return isinstance(annotations, list) and any(map(coco_document.has_region, annotations))
