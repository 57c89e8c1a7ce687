"""LabelMe and X-AnyLabeling: a JSON file of shapes for each image, which may be embedded in it."""

import base64
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from sceneparse.core.errors import SceneParseError
from sceneparse.core.text import some
from sceneparse.data.folders import Tree, fold, stem
from sceneparse.data.formats.annotations import blank_canvas, coordinates, malformed
from sceneparse.data.formats.image_finder import ImageFinder, Reference, entry_for
from sceneparse.data.formats.labelme_shapes import LINES, POINTS, STROKE_WIDTH, draw_shape
from sceneparse.data.formats.pairing import refusal, split_of, unique_names
from sceneparse.data.images.reading import open_image, upright_size
from sceneparse.data.labels.masks import Mask
from sceneparse.data.source import ClassRow, Item, Source, class_name, name_key
from sceneparse.data.text_files import read_json


@dataclass
class Summary:
    """What is kept of a file until its shapes are drawn."""

    file: str
    image_path: str = ""
    embedded: bool = False
    names: Sequence[str] = ()
    has_strokes: bool = False
    error: str = ""

    @property
    def namesake(self) -> Reference:
        return Reference.of(self.file, f"{stem(self.file)}.*", split_of(entry_for(self.file).place))

    @property
    def named(self) -> Reference:
        return Reference.of(self.file, self.image_path) if self.image_path else self.namesake


def summarise(tree: Tree, file: str, document: dict[str, Any]) -> Summary:
    try:
        with malformed(tree.path(file), "LabelMe"):
            shapes = document["shapes"]
            return Summary(
                file,
                (document.get("imagePath") or "").strip(),
                bool(document.get("imageData")),
                list(dict.fromkeys(class_name(shape["label"]) for shape in shapes)),
                any(shape.get("shape_type") in LINES + POINTS for shape in shapes),
            )
    except SceneParseError as error:
        return Summary(file, embedded=bool(document.get("imageData")), error=str(error))


def read(tree: Tree, summaries: Sequence[Summary]) -> Source:
    source = Source("LabelMe")
    finder = ImageFinder(tree.images, [summary.named for summary in summaries])
    images = [_image_of(tree, summary, finder) for summary in summaries]
    pairs = [(summary, entry_for(image)) for summary, image in zip(summaries, images, strict=True) if image]
    for (summary, entry), name in zip(pairs, unique_names([entry for _, entry in pairs]), strict=True):
        image, path = tree.path(entry.file), tree.path(summary.file)
        split = split_of(entry.place) or split_of(entry_for(summary.file).place)
        reader = refusal(summary.error) if summary.error else partial(_read_shapes, image=image)
        # The embedded image is the one that LabelMe shows, whatever has since become of the file.
        content = partial(_embedded_image, path) if summary.embedded else None
        source.items.append(Item(name, image, path, split, reader, content))
        if not summary.names and not summary.error:
            source.shapeless.add(image)
    spellings = {name_key(name): name for summary, _ in reversed(pairs) for name in reversed(summary.names)}
    source.rows = [
        ClassRow(spellings[key]) for key in sorted(spellings, key=lambda k: (k != "background", k))
    ]

    findings, uses = source.findings, Counter(item.image for item in source.items)
    source.bare = [path for path in map(tree.path, tree.images) if path not in uses]
    findings.problem(
        "several LabelMe files label this image; keep one", [i for i, n in uses.items() if n > 1]
    )
    lost = [summary for summary, image in zip(summaries, images, strict=True) if not image]
    findings.note(
        "the image that it names is not in the data folder, so left out; correct its imagePath",
        [tree.path(summary.file) for summary in lost if not summary.error],
    )
    findings.note("not read", [summary.error for summary in lost if summary.error])
    findings.note(
        f"lines and points are drawn {STROKE_WIDTH} pixels wide, as LabelMe exports them",
        [tree.path(summary.file) for summary, _ in pairs if summary.has_strokes],
    )
    return source


def _image_of(tree: Tree, summary: Summary, finder: ImageFinder) -> str | None:
    """Choose between the images that share the file's name and those that its imagePath may mean.

    It is the file itself if that holds the only copy. A choice that cannot be made is the summary's error.
    """
    named, beside = finder.find(summary.named), finder.find_beside(summary.namesake)
    if summary.embedded:
        in_place = finder.find_beside(summary.named)
        return next(iter([file for file in beside if file in named] or beside or in_place), summary.file)
    # Only a file that was renamed along with its photo has a reason to look for its own name elsewhere.
    renamed = stem(summary.named.name) != fold(stem(summary.file))
    namesakes = beside or (finder.find(summary.namesake) if renamed else [])
    images, path = named if len(named) == 1 else namesakes or named, tree.path(summary.file)
    if len(named) == 1 and namesakes and named[0] not in namesakes:
        if renamed or finder.find_beside(summary.named):
            summary.error = (
                f"{path}: is named after {namesakes[0]} but its imagePath is {named[0]}; correct one"
            )
        images = namesakes
    if len(images) > 1 and not summary.error:
        summary.error = f"{path}: could belong to any of {some(images, 3)}; correct its imagePath"
    return images[0] if images else None


def _embedded_image(path: str) -> bytes:
    with malformed(path, "LabelMe"):
        content = base64.b64decode(read_json(path)["imageData"])
    with open_image(f"{path}, its imageData", content):  # so that a sound photo is not blamed
        return content


def _read_shapes(path: str, *, image: str) -> Mask:
    document = read_json(path)
    with malformed(path, "LabelMe"):
        size = document.get("imageHeight"), document.get("imageWidth")
        if None in size:  # older files
            size = upright_size(image, _embedded_image(path) if document.get("imageData") else None)
        blank = blank_canvas(*size)
        canvas = Image.fromarray(blank.astype(np.int32))
        names: dict[str, int] = {}
        for shape in document["shapes"]:
            value = names.setdefault(class_name(shape["label"]), len(names))
            draw_shape(canvas, shape, coordinates(shape["points"], blank), value, path)
    return Mask(np.asarray(canvas), "shapes", names=list(names))
