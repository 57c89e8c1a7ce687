"""LabelMe and COCO."""

import numpy as np
import pytest
from data.made_up import (
    BOX,
    HEIGHT,
    TOP,
    WIDTH,
    band_names,
    coco,
    encoded,
    labelme,
    legend,
    noted,
    photo,
    refusal,
    shape,
    write,
)

from sceneparse.data import open_dataset


@pytest.mark.parametrize(
    ("drawn", "pixels"),
    [
        (shape("x", "polygon", (2, 2), (5, 2), (5, 4), (2, 4)), 12),
        (shape("x", None, (2, 2), (5, 2), (5, 4), (2, 4)), 12),
        (shape("x", "oriented_rectangle", (2, 2), (5, 2), (5, 4), (2, 4)), 12),
        (shape("x", "quadrilateral", (2, 2), (5, 2), (5, 4), (2, 4)), 12),
        (shape("x", "rectangle", (5, 4), (2, 2)), 12),
        (shape("x", "rectangle", (-9, -9), (5, 4)), 30),
        (shape("x", "circle", (4, 3), (4, 5)), 21),
        (shape("x", "mask", (3, 2), (5, 4), mask=encoded(np.eye(3, dtype=np.uint8))), 3),
    ],
    ids=lambda value: str(value["shape_type"]) if isinstance(value, dict) else "",
)
def test_labelme_shapes(tmp_path, drawn, pixels):
    data = open_dataset(write(tmp_path, {"a.png": photo(), "a.json": labelme(drawn)}), outside="background")
    assert data.pixel_counts.tolist() == [[192 - pixels, pixels]]
    assert data.labels(0)[3, 4] == 1


def test_labelme_order_spelling_and_special_labels(tmp_path):
    labels = ["Sky", "road", "sky", "__ignore__", "_background_"]
    shapes = [shape(label, "rectangle", (0, 2 * row), (15, 9)) for row, label in enumerate(labels)]
    data = open_dataset(write(tmp_path, {"a.png": photo(), "a.json": labelme(*shapes)}))
    assert legend(data) == [(0, "_background_"), (1, "road"), (2, "Sky")]
    assert band_names(data) == ["Sky", "road", "Sky", None, "_background_"]
    write(tmp_path, {"labels.txt": "__ignore__\n_background_\nsky\nroad\n"})
    assert legend(open_dataset(tmp_path)) == [(0, "_background_"), (1, "sky"), (2, "road")]
    assert "a.json: the label 'road' is not in the class file" in refusal(tmp_path, classes=["sky", "rod"])


@pytest.mark.parametrize(
    "files",
    [
        {"images/a.png": photo(), "labels/a.json": labelme(TOP, imagePath="..\\images\\a.png")},
        {"b.1.png": photo(), "b.1.json": labelme(TOP, imagePath="C:/before renaming.png")},
        {"a.png": photo(), "other name.json": labelme(TOP)},
        {"a.json": labelme(TOP, imageData=encoded(photo()), imageHeight=None)},
    ],
    ids=["another folder", "renamed", "by imagePath", "embedded"],
)
def test_labelme_finds_its_image(tmp_path, files):
    data = open_dataset(write(tmp_path, files))
    np.testing.assert_array_equal(data.image(0), photo())
    assert band_names(data) == ["sky", "background"]


def test_names_in_annotations_stay_inside_the_folder(tmp_path):
    write(tmp_path, {"secret.png": photo(), "coco/a.json": coco(BOX, file_name="../secret.png")})
    assert "no image has labels" in refusal(tmp_path / "coco")
    write(tmp_path, {"labelme/a.json": labelme(TOP, imagePath="../../b.png", imageData=encoded(photo()))})
    assert open_dataset(tmp_path / "labelme").names == ["a"]


def test_shapes_that_may_be_strokes_are_asked_about(tmp_path):
    strokes = shape("sky", "rectangle", (0, 0), (3, 0)), shape("road", "rectangle", (0, 11), (3, 11))
    write(tmp_path, {"a.png": photo(), "a.json": labelme(*strokes)})
    assert "cover only 4.2%" in refusal(tmp_path)
    assert band_names(open_dataset(tmp_path, outside="unlabelled")) == ["sky", None, "road"]
    assert band_names(open_dataset(tmp_path, outside="background")) == ["sky", "background", "road"]
    assert len(open_dataset(tmp_path, classes=["background", "sky", "road"]).classes) == 3


@pytest.mark.parametrize(
    ("outside", "between"), [(None, "background"), ("background", "background"), ("unlabelled", None)]
)
def test_lines_are_drawn_whatever_is_outside_them(tmp_path, outside, between):
    write(tmp_path, {"a.png": photo(), "a.json": labelme(TOP, shape("road", "linestrip", (0, 12), (15, 12)))})
    assert band_names(open_dataset(tmp_path, outside=outside)) == ["sky", between, "road"]


def drawn_on_60_by_60(root, drawn):
    document = labelme(drawn, imageHeight=60, imageWidth=60)
    write(root, {"a.png": photo(size=(60, 60)), "a.json": document})
    return open_dataset(root, outside="background").labels(0) == 1


def test_cracks_drawn_only_as_polylines(tmp_path):
    crack = drawn_on_60_by_60(tmp_path, shape("crack", "linestrip", (0, 20), (40, 20), (40, 59)))
    assert crack[:, 10].sum() == crack[50].sum() == 10
    assert crack[18, 42]  # the outside of the bend


@pytest.mark.parametrize("degrees", [0, 30, 90])
def test_an_ellipse_fills_its_rotated_frame(tmp_path, degrees):
    across, down = np.exp(1j * np.radians(degrees)) * np.array([24, 10j])
    corners = 30 + 28j + np.array([-across - down, across - down, across + down, down - across])
    found = drawn_on_60_by_60(tmp_path, shape("x", "ellipse", *[(z.real, z.imag) for z in corners]))
    rows, columns = np.indices(found.shape) + 0.5
    local = (columns - 30 + 1j * (rows - 28)) / np.exp(1j * np.radians(degrees))
    assert found[np.hypot(local.real / 23, local.imag / 9) < 1].all()
    assert not found[np.hypot(local.real / 25.5, local.imag / 11.5) > 1].any()


@pytest.mark.parametrize(
    ("origin", "first"), [((2.6, 3.4), [3, 3]), ((2.5, 3.5), [4, 2]), ((-0.6, 0), [1, 0])]
)
def test_the_origin_of_a_mask_shape_is_rounded(tmp_path, origin, first):
    drawn = shape("x", "mask", origin, (origin[0] + 2, origin[1] + 2), mask=encoded(np.eye(3, dtype="u1")))
    assert np.argwhere(drawn_on_60_by_60(tmp_path, drawn))[0].tolist() == first


@pytest.mark.parametrize(
    "bad",
    [
        '{"shapes": [',
        labelme(shape("x", "polygon", (1, 1), (2, 2))),
        labelme(shape("x", "circle", (1, 1), (1e12, 2))),
        labelme(shape("x", "blob", (1, 1))),
        labelme({"label": "x"}),
        labelme(TOP, imageHeight=30_000, imageWidth=30_000),
        labelme(TOP, imageHeight=5),
    ],
)
def test_a_bad_labelme_file_is_named(tmp_path, bad):
    write(
        tmp_path,
        {"a.png": photo(), "a.json": bad, "b.png": photo(1), "b.json": labelme(TOP, imagePath="b.png")},
    )
    assert "a.json: " in refusal(tmp_path)
    assert open_dataset(tmp_path, split=["b"]).names == ["b"]


@pytest.mark.parametrize(
    "segmentation",
    [
        [[2, 1, 5, 1, 5, 9, 2, 9]],
        [[2, 1, 5, 1, 5, 4, 2, 4], [2.2, 3.9, 4.9, 3.9, 4.9, 9.4, 2.2, 9.4]],
        {"size": [12, 16], "counts": [25, 8, 4, 8, 4, 8, 135]},
        {"size": [12, 16], "counts": "i084000S4"},
    ],
    ids=["polygon", "two parts", "runs", "packed runs"],
)
def test_coco_regions(tmp_path, segmentation):
    data = open_dataset(write(tmp_path, {"images/a.png": photo(), "annotations.json": coco(segmentation)}))
    expected = np.zeros((HEIGHT, WIDTH), np.uint8)
    expected[1:9, 2:5] = 1
    np.testing.assert_array_equal(data.labels(0), expected)
    assert legend(data) == [(0, "background"), (3, "car"), (7, "tree")]


def test_coco_keeps_small_objects_on_top_and_bare_boxes_unlabelled(tmp_path):
    document = coco(BOX, [[0, 0, 16, 0, 16, 8, 0, 8]], [])
    data = open_dataset(write(tmp_path, {"a.png": photo(), "c.json": document}))
    assert band_names(data) == ["car", "tree", "background", None]
    assert noted(data, "only a box")


@pytest.mark.parametrize(
    ("image", "document"),
    [
        ("{}2017/a.png", "annotations/instances_{}2017.json"),
        ("images/{}/a.png", "annotations/instances_{}.json"),
        ("{}/a.png", "{}/_annotations.coco.json"),
    ],
    ids=["coco", "cvat", "roboflow"],
)
def test_coco_splits(tmp_path, image, document):
    for seed, split in enumerate(["train", "val"]):
        content = coco(BOX)
        content["categories"] = [
            {"id": 0, "name": "project"},
            {"id": 3, "name": "car", "supercategory": "project"},
        ]
        write(tmp_path, {image.format(split): photo(seed), document.format(split): content})
    data = open_dataset(tmp_path)
    np.testing.assert_array_equal([data.image(0), data.validation.image(0)], [photo(0), photo(1)])
    assert legend(data) == [(0, "background"), (3, "car")]


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (coco([]), "only boxes"),
        (coco({"size": [12, 16], "counts": [5, 5]}), "do not add up"),
        (coco({"size": [16, 12], "counts": [96, 96]}), "a region's size"),
        ({**coco(BOX), "categories": []}, "category 3"),
        ({**coco(), "annotations": [{"segments_info": []}]}, "panoptic"),
        ('{"images": [', "not valid JSON"),
    ],
)
def test_a_bad_coco_file_is_named(tmp_path, document, words):
    message = refusal(write(tmp_path, {"a.png": photo(), "c.json": document}))
    assert "c.json" in message and words in message
