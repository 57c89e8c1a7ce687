"""One photo in, its files out."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from PIL import Image

from sceneparse.batch.layout import Extras, Input
from sceneparse.batch.manifest import Manifest
from sceneparse.core.errors import SceneParseError
from sceneparse.core.scaling import Size
from sceneparse.data.images.reading import open_image
from sceneparse.model.parser import Parser
from sceneparse.outputs.areas import count_pixels
from sceneparse.outputs.labelme import write_labelme
from sceneparse.outputs.masks import read_class_indices, write_mask
from sceneparse.outputs.photo_copies import shows_as_it_is, write_converted
from sceneparse.outputs.pictures import save_picture
from sceneparse.outputs.polygons import TOLERANCE, Polygon, find_polygons

_COPIES = ("labelme photo", "coco photo")


@dataclass(frozen=True)
class Labelled:
    """What the tables need to know of a file."""

    resumed: bool
    size: Size = (0, 0)
    counts: Sequence[list[int]] = ()  # each class's pixels, in the photo or in each frame
    polygons: list[Polygon] | None = None


def label_photo(
    photo: Input, parser: Parser, options: dict[str, Any], extras: Extras, manifest: Manifest
) -> Labelled:
    files = photo.results(extras)
    converted = (extras.labelme or extras.coco) and not shows_as_it_is(photo.path)
    # Version 0.2 copied every photo as it was, so its copy and the JSON that names it are out of date.
    variants = {kind: "converted" if converted and kind in ("labelme", *_COPIES) else "" for kind in files}
    missing = [kind for kind, file in files.items() if not manifest.is_current(file, photo, variants[kind])]
    if not (missing or extras.areas or extras.coco):
        return Labelled(resumed=True)
    parse = parser.predict(photo.path, **options) if missing else None
    class_indices = (
        parse.class_indices if parse else read_class_indices(manifest.folder / files["mask"], parser.classes)
    )

    polygons = []
    if extras.coco or "labelme" in missing:
        # Detail finer than half of what the model sees is not worth a point to drag.
        zoom = max(class_indices.shape) / max(parser.working_size(class_indices.shape, options.get("tile")))
        polygons = find_polygons(class_indices, max(TOLERANCE, zoom / 2))

    def write(kind: str, path: Path) -> None:
        assert parse
        match kind:
            case "mask":
                write_mask(path, class_indices, parser.classes)
            case "overlay":
                save_picture(parse.overlay(), path, quality=90)
            case "explanation":
                save_picture(parse.explain(), path, quality=90, subsampling=0)
            case "confidence":
                Image.fromarray(parse.confidence).save(path, compress_level=1)
            case "labelme":
                write_labelme(
                    path, polygons, parser.classes, PurePosixPath(photo.copy_name).name, class_indices.shape
                )
            case _ if converted:
                write_converted(path, parse.image)
            case _:
                shutil.copyfile(photo.path, path)

    for kind in missing:
        earlier = _earlier_copies(files[kind], manifest) if kind in _COPIES else []
        if earlier and kind == "labelme photo" and files["labelme"] in manifest.edited:
            for file in earlier:
                manifest.vouch_for(file)  # the corrections belong to the photo that is there
            continue
        for file in set(earlier) - {files[kind]}:
            manifest.remove(file)
        with manifest.writing(files[kind], photo, variants[kind]) as path:
            write(kind, path)
    counts = [count_pixels(class_indices, parser.classes)] if extras.areas else []
    return Labelled(not missing, class_indices.shape, counts, polygons if extras.coco else None)


def _earlier_copies(file: str, manifest: Manifest) -> list[str]:
    """Under any suffix, since a labelling tool would take each for a photo of its own."""
    return [each for each in manifest.namesakes(file) if not each.endswith(".json")]


def pixels_in(photo: Input) -> int:
    """From the header. A bad file is reported when its turn comes."""
    try:
        with open_image(str(photo.path)) as image:
            return image.width * image.height
    except SceneParseError:
        return 0
