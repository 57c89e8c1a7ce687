"""Polygons, and their way back in through the LabelMe and COCO readers."""

import json

import numpy as np
import pytest
from fakes import CLASSES, COLORS, fake_parser, rings
from PIL import Image

from sceneparse import SceneClass
from sceneparse.batch import Extras, predict_files
from sceneparse.data import open_dataset
from sceneparse.outputs.coco import CocoFile
from sceneparse.outputs.labelme import write_labelme
from sceneparse.outputs.polygons import find_polygons, ring_area


def read_back(folder):
    return open_dataset(folder).with_classes(CLASSES).labels(0)


def round_trip(folder, layout, labels, tolerance):
    Image.fromarray(COLORS[labels]).save(folder / "a.png")
    polygons = find_polygons(labels, tolerance)
    if layout == "labelme":
        write_labelme(folder / "a.json", polygons, CLASSES, "a.png", labels.shape)
    else:
        with (folder / "annotations.json").open("w") as file:
            coco = CocoFile(file, CLASSES)
            coco.add("a.png", labels.shape, polygons)
            coco.finish()
    return read_back(folder)


def test_a_frame_has_four_corners_and_a_hole():
    labels = np.zeros((5, 6), np.uint8)
    labels[1:4, 2:5] = 1
    frame, middle = find_polygons(labels)
    assert (frame.class_index, frame.outer.tolist()) == (0, [[0, 0], [6, 0], [6, 5], [0, 5]])
    assert (middle.class_index, middle.outer.tolist(), middle.holes) == (
        1,
        [[2, 1], [5, 1], [5, 4], [2, 4]],
        [],
    )
    assert [ring_area(hole) for hole in frame.holes] == [-9]


def test_pixels_that_meet_at_a_corner_are_separate_regions():
    assert [each.filled_area for each in find_polygons(np.eye(2, dtype=np.uint8), 0)] == [1, 1, 1, 1]


@pytest.mark.parametrize("layout", ["labelme", "coco"])
@pytest.mark.parametrize(
    "labels",
    [
        rings(),
        np.random.default_rng(0).choice(3, (20, 25), p=(0.7, 0.2, 0.1)).astype(np.uint8),
        np.uint8([[0, 2]]),
    ],
    ids=["rings", "speckle", "two pixels"],
)
def test_unsimplified_polygons_give_back_every_pixel(tmp_path, layout, labels):
    assert np.array_equal(round_trip(tmp_path, layout, labels, 0), labels)


@pytest.mark.parametrize("tolerance", [0.9, 3])
@pytest.mark.parametrize("seed", range(3))
def test_simplifying_opens_no_gaps(tmp_path, tolerance, seed):
    noise = np.random.default_rng(seed).integers(256, size=(12, 16, 3), dtype=np.uint8)
    labels = np.asarray(Image.fromarray(noise).resize((80, 60))).argmax(axis=2).astype(np.uint8)
    areas = [
        ring_area(ring) for each in find_polygons(labels, tolerance) for ring in (each.outer, *each.holes)
    ]
    assert sum(areas) == labels.size
    assert round_trip(tmp_path, "coco", labels, tolerance).max() == 2


def test_predictions_are_a_data_set_holes_included(tmp_path):
    labels = rings((240, 320))
    (tmp_path / "in" / "sub").mkdir(parents=True)
    Image.fromarray(COLORS[labels]).save(tmp_path / "in" / "sub" / "é.1.png")
    classes = tuple(SceneClass(10 * n + 1, each.name, each.color) for n, each in enumerate(CLASSES))
    parser = fake_parser(classes, working_pixels=labels.size)
    predict_files(parser, [tmp_path / "in"], tmp_path / "out", Extras(labelme=True, coco=True))

    for layout in ("labelme", "coco"):
        found = read_back(tmp_path / "out" / layout)
        assert (found == labels).mean() > 0.99
        assert found[115, [176, 226, 256]].tolist() == [2, 0, 2]
    assert [each.id for each in open_dataset(tmp_path / "out" / "coco").classes] == [1, 11, 21]
    shapes = json.loads((tmp_path / "out" / "labelme" / "sub" / "é.1.json").read_text())["shapes"]
    assert len(shapes) == 5
    assert sum(len(shape["points"]) for shape in shapes) < 300


@pytest.mark.parametrize(
    ("ids", "categories"),
    [((0, 1, 2), [1, 2, 3]), ((0, 1, 65535), [1, 2, 65535]), ((0, 7, 255), [1, 7, 255])],
)
def test_coco_has_no_category_0_and_gives_back_the_same_classes(tmp_path, ids, categories):
    classes = tuple(SceneClass(id_, each.name, each.color) for id_, each in zip(ids, CLASSES, strict=True))
    Image.fromarray(COLORS[rings()]).save(tmp_path / "a.png")
    predict_files(fake_parser(classes), [tmp_path / "a.png"], tmp_path / "out", Extras(coco=True))
    document = json.loads((tmp_path / "out" / "coco" / "annotations.json").read_text())
    assert [each["id"] for each in document["categories"]] == categories
    assert {each["category_id"] for each in document["annotations"]} == set(categories)
    data = open_dataset(tmp_path / "out" / "coco")
    assert [each.name for each in data.classes] == ["sky", "grass", "ball"]
    assert (data.labels(0) == rings()).mean() > 0.97
