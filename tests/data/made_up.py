"""Tiny data sets, written the way that labelling tools write them."""

import base64
import io
import json
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from sceneparse.core.errors import SceneParseError
from sceneparse.data import open_dataset

HEIGHT, WIDTH = 12, 16
RED, GREEN, BLUE, BLACK = (200, 0, 0), (0, 200, 0), (0, 0, 200), (0, 0, 0)


def photo(seed=0, size=(HEIGHT, WIDTH)):
    return np.random.default_rng(seed).integers(0, 256, (*size, 3), np.uint8)


def bands(*values, dtype=np.uint8):
    """A mask of equal horizontal bands of these numbers or colours."""
    rows = np.array(values, dtype).repeat(HEIGHT // len(values), axis=0)
    return rows[:, None].repeat(WIDTH, axis=1)


def paletted(indices, colors):
    image = Image.fromarray(indices)
    image.putpalette(np.ravel(colors).tolist())
    return image


def write(root, files):
    """Write arrays and PIL images as pictures, lists and dicts as JSON, and text and bytes as they are."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, np.ndarray):
            content = Image.fromarray(content)
        if isinstance(content, Image.Image):
            content.save(path)
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return root


def folder(root, *masks, classes=None, suffix=".png"):
    """images/ and masks/, named a, b, c and so on."""
    for seed, (name, mask) in enumerate(zip("abcdefgh", masks, strict=False)):
        size = mask.shape[:2] if isinstance(mask, np.ndarray) else (HEIGHT, WIDTH)
        write(root, {f"images/{name}.png": photo(seed, size), f"masks/{name}{suffix}": mask})
    return write(root, {"classes.txt": classes}) if classes else root


def planar_tiff(pixels):
    """H×W×3 as a TIFF with one plane a colour, which Pillow cannot write."""
    height, width = pixels.shape[:2]
    planes = pixels.transpose(2, 0, 1).astype(pixels.dtype.newbyteorder("<")).tobytes()
    size = len(planes) // 3
    # The planes follow the header. Then come their depths, offsets and sizes, and last the tags.
    lists = struct.pack("<9I", *[8 * pixels.itemsize] * 3, 8, 8 + size, 8 + 2 * size, *[size] * 3)
    at = 8 + len(planes)
    single = {256: width, 257: height, 259: 1, 262: 2, 277: 3, 278: height, 284: 2}
    tags = [(tag, 1, value) for tag, value in single.items()] + [
        (258, 3, at),
        (273, 3, at + 12),
        (279, 3, at + 24),
    ]
    entries = b"".join(struct.pack("<HHII", tag, 4, count, value) for tag, count, value in sorted(tags))
    header = struct.pack("<2sHI", b"II", 42, at + len(lists))
    return header + planes + lists + struct.pack("<H", len(tags)) + entries + bytes(4)


def save_rotated(path, stored, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(stored).save(path, exif=exif.tobytes())


def png(width, height, *, depth=8, color_type=0, rows=()):
    """A PNG that Pillow cannot write: of 16-bit colour, or a header with no pixels behind it."""
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0),
        b"IDAT": zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in rows)),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in chunks.items()
    )


def encoded(array):
    file = io.BytesIO()
    Image.fromarray(array).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()


def shape(label, kind, *points, **more):
    return {"label": label, "shape_type": kind, "points": points, **more}


def labelme(*shapes, **more):
    return {"shapes": shapes, "imagePath": "a.png", "imageHeight": HEIGHT, "imageWidth": WIDTH, **more}


def coco(*segmentations, file_name="a.png"):
    """Regions of the categories 3 and 7 in turn."""
    return {
        "images": [{"id": 1, "file_name": file_name, "height": HEIGHT, "width": WIDTH}],
        "categories": [{"id": 3, "name": "car"}, {"id": 7, "name": "tree"}],
        "annotations": [
            {"image_id": 1, "category_id": (3, 7)[number % 2], "segmentation": s, "bbox": [0, 10, 16, 2]}
            for number, s in enumerate(segmentations)
        ],
    }


TOP = shape("sky", "rectangle", (0, 0), (15, 3))
BOX = [[0, 0, 16, 0, 16, 4, 0, 4]]


def legend(data):
    return [(scene_class.id, scene_class.name) for scene_class in data.classes]


def band_names(data, index=0):
    """The classes down the first column, each run once; None is unlabelled."""
    column = data.labels(index)[:, 0].tolist()
    runs = [value for row, value in enumerate(column) if row == 0 or value != column[row - 1]]
    return [None if value == 255 else data.classes[value].name for value in runs]


def refusal(data, **options):
    with pytest.raises(SceneParseError) as caught:
        open_dataset(data, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def noted(data, *words):
    return any(all(word in note for word in words) for note in data.notes)
