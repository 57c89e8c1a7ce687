"""LabelMe: a JSON file of shapes for each image, drawn in order as LabelMe's own export draws them."""

import base64
import math
import posixpath
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from sceneparse.core.errors import SceneParseError
from sceneparse.core.text import some
from sceneparse.data.folders import Tree, stem, suffix
from sceneparse.data.formats.annotations import (
    ImageFinder,
    blank_canvas,
    coordinates,
    entry_for,
    malformed,
)
from sceneparse.data.formats.pairing import refusal, split_of, unique_names
from sceneparse.data.images.reading import open_image, read_image_file
from sceneparse.data.labels.masks import Mask
from sceneparse.data.source import ClassRow, Item, Source, class_name, name_key
from sceneparse.data.text_files import read_json

_WITHOUT_AREA = ("line", "linestrip", "point", "points")
_STROKE_WIDTH = 10  # LabelMe's own


@dataclass
class _Summary:
    """What is kept of a file until its shapes are drawn."""

    file: str
    image: str | None  # the file itself, if the image is embedded
    names: list[str] = field(default_factory=list)
    skipped: int = 0  # shapes without an area
    error: str = ""


def read(tree: Tree, *, strokes: bool) -> Source | None:
    """With `strokes`, lines and points are drawn too."""
    summaries = _summaries(tree, strokes)
    if not any(summary.image or not summary.error for summary in summaries):
        return None
    source = Source("LabelMe")
    pairs = [(summary, entry_for(summary.image)) for summary in summaries if summary.image]
    for (summary, entry), name in zip(pairs, unique_names([entry for _, entry in pairs]), strict=True):
        image, path = tree.path(entry.file), tree.path(summary.file)
        split = split_of(entry.place) or split_of(entry_for(summary.file).place)
        reader = (
            refusal(summary.error) if summary.error else partial(_read_shapes, image=image, strokes=strokes)
        )
        content = partial(_embedded_image, path) if image == path else None
        source.items.append(Item(name, image, path, split, reader, content))
    spellings = {name_key(name): name for summary, _ in reversed(pairs) for name in reversed(summary.names)}
    source.rows = [
        ClassRow(spellings[key]) for key in sorted(spellings, key=lambda k: (k != "background", k))
    ]
    _report(tree, summaries, source)
    return source


def _summaries(tree: Tree, strokes: bool) -> list[_Summary]:
    finder = ImageFinder(tree)
    summaries: list[_Summary] = []
    for file in (file for file in tree.files if suffix(file) == ".json"):
        path, folder = tree.path(file), posixpath.dirname(file)
        namesakes = finder.find(f"{stem(file)}.*", folder, split_of(entry_for(file).place))
        try:
            document = read_json(path)
            keys = document.keys() if isinstance(document, dict) else set()
            if "categories" in keys and not summaries:
                break  # COCO, whose other files may be huge
            if keys & {"shapes", "imagePath"}:
                with malformed(path, "LabelMe"):
                    image = _image_of(path, namesakes, finder.find(document.get("imagePath") or "", folder))
                    image = image or (file if document.get("imageData") else None)
                    names = [class_name(shape["label"]) for shape in _drawn(document, strokes)]
                    summaries.append(_Summary(file, image, names, len(document["shapes"]) - len(names)))
        except SceneParseError as error:
            summaries.append(_Summary(file, namesakes[0] if namesakes else None, error=str(error)))
    return summaries


def _image_of(path: str, namesakes: list[str], named: list[str]) -> str | None:
    """Choose between the images that share the file's name and those that its imagePath may mean."""
    if len(named) == 1 and namesakes and named[0] not in namesakes:
        raise SceneParseError(
            f"{path}: is named after {namesakes[0]} but its imagePath is {named[0]}; correct one"
        )
    images = named if len(named) == 1 else namesakes or named
    if len(images) > 1:
        raise SceneParseError(f"{path}: could belong to any of {some(images)}; correct its imagePath")
    return images[0] if images else None


def _report(tree: Tree, summaries: list[_Summary], source: Source) -> None:
    findings = source.findings
    uses = Counter(item.image for item in source.items)
    source.bare = [path for path in map(tree.path, tree.images) if path not in uses]
    findings.problem(
        "several LabelMe files label this image; keep one", [i for i, n in uses.items() if n > 1]
    )
    for summary in summaries:
        if summary.error and not summary.image:
            findings.note(summary.error)
    sound = {tree.path(summary.file): summary for summary in summaries if not summary.error}
    lost = [path for path, summary in sound.items() if not summary.image]
    findings.note("no image of this name in the data folder, so left out", lost)
    empty = [path for path, summary in sound.items() if not summary.names and not summary.skipped]
    findings.note("no shapes, so the whole image is outside them", empty)
    (findings.note if source.rows else findings.problem)(
        "lines and points have no area, so they are left out; --outside unlabelled draws them as strokes",
        [path for path, summary in sound.items() if summary.skipped],
    )


def _drawn(document: dict[str, Any], strokes: bool) -> list[dict[str, Any]]:
    return [shape for shape in document["shapes"] if strokes or shape.get("shape_type") not in _WITHOUT_AREA]


def _embedded_image(path: str) -> bytes:
    with malformed(path, "LabelMe"):
        return base64.b64decode(read_json(path)["imageData"])


def _read_shapes(path: str, *, image: str, strokes: bool) -> Mask:
    document = read_json(path)
    with malformed(path, "LabelMe"):
        size = document.get("imageHeight"), document.get("imageWidth")
        if None in size:  # older files
            size = read_image_file(image, _embedded_image(path) if image == path else None, None).shape[:2]
        blank = blank_canvas(*size)
        canvas = Image.fromarray(blank.astype(np.int32))
        names: dict[str, int] = {}
        for shape in _drawn(document, strokes):
            value = names.setdefault(class_name(shape["label"]), len(names))
            _draw(canvas, shape, coordinates(shape["points"], blank), value, path)
    return Mask(np.asarray(canvas), "shapes", names=list(names))


def _draw(canvas: Image.Image, shape: dict[str, Any], xy: np.ndarray, value: int, path: str) -> None:
    draw, kind, points = ImageDraw.Draw(canvas), shape.get("shape_type") or "polygon", xy.ravel().tolist()
    if kind in ("polygon", "oriented_rectangle", "rotation") and len(xy) >= 3:
        draw.polygon(points, fill=value, outline=value)
    elif kind == "rectangle" and len(xy) in (2, 4):
        draw.rectangle([*xy.min(axis=0), *xy.max(axis=0)], fill=value)
    elif kind == "circle" and len(xy) == 2:
        radius = math.dist(*xy)
        draw.ellipse([*(xy[0] - radius), *(xy[0] + radius)], fill=value)
    elif kind == "mask" and len(xy) == 2:
        with open_image(f"{path}, a mask of '{shape['label']}'", base64.b64decode(shape["mask"])) as patch:
            inside = Image.fromarray(np.asarray(patch.convert("L")) > 0)
        draw.bitmap(xy.min(axis=0).astype(int).tolist(), inside, fill=value)
    elif kind in ("line", "linestrip"):
        draw.line(points, fill=value, width=_STROKE_WIDTH)
    elif kind in ("point", "points"):
        for point in xy:
            draw.ellipse([*(point - _STROKE_WIDTH / 2), *(point + _STROKE_WIDTH / 2)], fill=value)
    else:
        raise ValueError(f"'{shape['label']}' is a {kind} of {len(xy)} points, which cannot be drawn")
