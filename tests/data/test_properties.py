"""Whatever is written is read back exactly, and whatever is damaged is refused with a message."""

import copy
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from data.made_up import bands, folder, paletted, photo, write
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from sceneparse.core.errors import SceneParseError
from sceneparse.data import open_dataset, survey_dataset
from sceneparse.data.formats.coco_shapes import draw_segmentation
from sceneparse.data.labels.class_files import read_class_rows

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
SHAPES = array_shapes(min_dims=2, max_dims=2, max_side=9)
COLOR = st.tuples(*[st.integers(0, 255)] * 3)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-5, 40) | st.just(10**30) | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=6,
)


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


@quick
@given(
    masks=st.lists(arrays(np.uint8, SHAPES, elements=st.integers(0, 3)), min_size=1, max_size=3),
    ids=st.lists(st.integers(0, 254), min_size=4, max_size=4, unique=True),
    colors=st.lists(COLOR, min_size=4, max_size=4, unique=True),
    kind=st.sampled_from(["index", "16-bit", "grey as RGB", "palette", "RGB", "RGBA"]),
    suffix=st.sampled_from([".png", ".tif"]),
)
def test_masks_are_read_back_exactly(masks, ids, colors, kind, suffix):
    ids, colors = np.array(ids, np.uint8), np.array(colors, np.uint8)
    palette = np.zeros((256, 3), np.uint8)
    palette[ids] = colors
    encode = {
        "index": lambda mask: ids[mask],
        "16-bit": lambda mask: ids[mask].astype(np.uint16),
        "grey as RGB": lambda mask: np.dstack([ids[mask]] * 3),
        "palette": lambda mask: paletted(ids[mask], palette),
        "RGB": lambda mask: colors[mask],
        "RGBA": lambda mask: np.dstack([colors[mask], np.full_like(mask, 255)]),
    }[kind]
    lines = [f"{number} c{number}" for number in ids]
    if kind in ("RGB", "RGBA"):
        lines = [f"c{number} {r} {g} {b}" for number, (r, g, b) in enumerate(colors)]
    with scratch() as root:
        for name, mask in enumerate(masks):
            write(
                root, {f"images/{name}.png": photo(name, mask.shape), f"masks/{name}{suffix}": encode(mask)}
            )
        data = open_dataset(root, classes=lines, purpose="test")
    for index, mask in enumerate(masks):
        np.testing.assert_array_equal(data.labels(index), mask)
        np.testing.assert_array_equal(data.pixel_counts[index], np.bincount(mask.ravel(), minlength=4))


@quick
@given(arrays(np.int8, SHAPES, elements=st.integers(-1, 7)), st.sampled_from(["\n", "\r\n"]))
def test_stanford_matrices_are_read_back_exactly(matrix, newline):
    assume(matrix.max() >= 0)
    text = "".join(" ".join(map(str, row)) + newline for row in matrix)
    with scratch() as root:
        write(root, {"images/a.png": photo(0, matrix.shape), "labels/a.regions.txt": text})
        np.testing.assert_array_equal(open_dataset(root, purpose="test").labels(0), matrix.view(np.uint8))


def pack(lengths):
    """COCO's string form: signed differences in base 32, low digit first."""
    text = ""
    for position, length in enumerate(lengths):
        number = length - (lengths[position - 2] if position > 2 else 0)
        while not -16 <= number < 16:
            text += chr(48 + 32 + number % 32)
            number //= 32
        text += chr(48 + number % 32)
    return text


@quick
@given(st.lists(st.integers(0, 700), min_size=1, max_size=9))
def test_both_kinds_of_coco_runs_agree_with_a_plain_loop(lengths):
    lengths = [*lengths, 3 - sum(lengths) % 3]
    pixels = [position % 2 for position, length in enumerate(lengths) for _ in range(length)]
    expected = np.reshape(pixels, (3, -1), order="F")
    for counts in (lengths, pack(lengths)):
        canvas = np.zeros_like(expected)
        draw_segmentation(canvas, {"size": list(expected.shape), "counts": counts}, 1)
        np.testing.assert_array_equal(canvas, expected)


@quick
@given(st.integers(0, 10_000), st.integers(3, 8))
def test_coco_polygons_hold_the_pixels_whose_centres_are_inside(seed, corners):
    points = np.random.default_rng(seed).uniform(-3, 12, (corners, 2)).tolist()
    canvas = np.zeros((8, 9), int)
    draw_segmentation(canvas, [np.ravel(points).tolist()], 1)
    for (row, column), filled in np.ndenumerate(canvas):
        x, y = column + 0.5, row + 0.5
        crossings = sum(
            (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)
            for (x0, y0), (x1, y1) in zip(points, points[1:] + points[:1], strict=True)
        )
        assert filled == crossings % 2


@quick
@given(
    st.dictionaries(
        st.integers(0, 65535),
        st.from_regex(r"x[a-zé_]{1,6}( [a-z]{1,3})?", fullmatch=True),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from([" ", "\t", ",", ";"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_class_files_are_read_back_exactly(classes, gap, encoding):
    text = "".join(f"{number}{gap}{name}\r\n" for number, name in classes.items())
    with scratch() as root:
        rows = read_class_rows(write(root, {"c.txt": text.encode(encoding)}) / "c.txt")
    assert {row.id: row.name for row in rows} == classes


@quick
@given(st.text('ab01 ,;:#"/\\.\t\n\0-') | st.binary(), st.sampled_from(["classes", "split"]))
def test_any_text_file_is_read_or_refused(content, option):
    with scratch() as root, suppress(SceneParseError):
        open_dataset([(photo(), bands(0, 1))], **{option: write(root, {"f.txt": content}) / "f.txt"})


@pytest.mark.filterwarnings("ignore::UserWarning")
@quick
@given(st.sampled_from([".png", ".tif", ".bmp", ".jpg", ".webp", ".pgm"]), st.booleans(), st.data())
def test_any_damaged_picture_is_read_or_reported(suffix, is_mask, draw):
    with scratch() as root:
        path = folder(root, bands(0, 1), suffix=suffix) / f"masks/a{suffix}"
        content = bytearray(path.read_bytes())
        content[draw.draw(st.integers(0, len(content) - 1))] = draw.draw(st.integers(0, 255))
        content = content[: draw.draw(st.just(len(content)) | st.integers(0, len(content)))]
        (path if is_mask else root / "images/a.png").write_bytes(content)
        survey = survey_dataset(root)
        assert len(survey.whole) == 1 or survey.findings.problems


DOCUMENTS = [
    {
        "shapes": [{"label": "x", "shape_type": "polygon", "points": [[0, 0], [9, 0], [9, 9]]}],
        **{"imagePath": "a.png", "imageData": None, "imageHeight": 12, "imageWidth": 16},
    },
    {
        "images": [{"id": 1, "file_name": "a.png", "height": 12, "width": 16}],
        "categories": [{"id": 1, "name": "x"}],
        "annotations": [
            {"image_id": 1, "category_id": 1, "segmentation": [[0, 0, 9, 0, 9, 9]]},
            {"image_id": 1, "category_id": 1, "segmentation": {"size": [12, 16], "counts": [96, 96]}},
            {"image_id": 1, "category_id": 1, "bbox": [1, 1, 2, 2]},
        ],
    },
]


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@settings(quick, max_examples=250)
@given(st.sampled_from(DOCUMENTS), JSON, st.booleans(), st.data())
def test_json_with_any_field_changed_is_read_or_refused(document, value, remove, draw):
    document = copy.deepcopy(document)
    node, key = draw.draw(st.sampled_from(list(places(document))))
    node[key] = value
    if remove:
        del node[key]
    with scratch() as root, suppress(SceneParseError):
        data = open_dataset(write(root, {"a.png": photo(), "a.json": document}))
        assert data.labels(0).shape == (12, 16)
