"""What `predict` wrote is nobody's labels until they have corrected it."""

import shutil

import pytest
from data.made_up import (
    BOX,
    TOP,
    band_names,
    bands,
    coco,
    labelme,
    legend,
    noted,
    photo,
    refusal,
    shape,
    write,
)
from fakes import COLORS, fake_parser, rings

from sceneparse.batch import Extras, predict_files
from sceneparse.batch.manifest import Manifest
from sceneparse.data import open_dataset
from sceneparse.data.manifest import MANIFEST

WHOLE = shape("road", "rectangle", (0, 0), (15, 11))


def predict_into(out):
    """The results for a.png, recorded as `predict` records them."""
    results = {
        "classes.json": ["road", "sky"],
        "masks/a.png": bands(0, 1),
        "overlays/a.jpg": photo(7),
        "confidence/a.png": bands(9),
        "labelme/a.png": photo(),
        "labelme/a.json": labelme(WHOLE, TOP),
        "coco/images/a.png": photo(),
        "coco/annotations.json": coco(BOX),
    }
    manifest = Manifest(out, "model")
    for file, content in results.items():
        with manifest.writing(file) as path:
            write(path.parent, {path.name: content})


@pytest.mark.parametrize("out", ["", "photos", "photos/results"])
def test_predictions_never_replace_labels(tmp_path, out):
    pond = shape("pond", "rectangle", (0, 0), (15, 5))
    write(tmp_path / "photos", {"a.png": photo(), "a.json": labelme(pond)})
    predict_into(tmp_path / out)
    data = open_dataset(tmp_path)
    assert legend(data) == [(0, "background"), (1, "pond")] and band_names(data) == ["pond", "background"]
    assert len(data) == 1 and not data.notes


def test_predictions_are_no_labels_for_images_that_have_none(tmp_path):
    predict_into(write(tmp_path, {"images/a.png": photo()}))
    assert "found 1 image and no labels; passed over 8 files that predict wrote" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"masks/a.png": bands(1, 0)}, ["sky", "road"]),
        ({"labelme/a.json": labelme(TOP, WHOLE, TOP)}, ["sky", "road"]),
        ({"coco/annotations.json": coco(BOX, BOX)}, ["tree", "background"]),
        ({"coco/exported.json": coco(BOX, BOX)}, ["tree", "background"]),
    ],
    ids=lambda value: next(iter(value)),
)
def test_a_corrected_prediction_is_the_users(tmp_path, edit, expected):
    predict_into(write(tmp_path, {"images/a.png": photo()}))
    data = open_dataset(write(tmp_path, edit))
    assert len(data) == 1 and band_names(data) == expected


def test_a_corrected_mask_competes_with_the_images_json(tmp_path):
    predict_into(write(tmp_path, {"a.png": photo(), "a.json": labelme(TOP)}))
    assert "several sets of labels" in refusal(write(tmp_path, {"masks/a.png": bands(1, 0)}))


@pytest.mark.parametrize(
    ("kind", "expected"), [("labelme", ["sky", "road"]), ("coco", ["car", "background"])]
)
def test_predicted_polygons_are_data_sets_as_they_stand(tmp_path, kind, expected):
    predict_into(tmp_path / "out")
    data = open_dataset(tmp_path / "out" / kind)
    assert band_names(data) == expected and noted(data, "the model's own")
    shutil.copytree(tmp_path / "out" / kind, tmp_path / "labelled/corrected")
    assert band_names(open_dataset(tmp_path / "labelled")) == expected


@pytest.mark.parametrize("photos", ["", "images"])
def test_predictions_are_no_labels_in_a_copy_that_lost_its_hidden_files(tmp_path, photos):
    write(tmp_path / photos, {"a.png": COLORS[rings()]})
    predict_files(fake_parser(), [tmp_path / photos], tmp_path)
    (tmp_path / MANIFEST).unlink()
    assert "found 1 image and no labels" in refusal(tmp_path)


def test_a_corrected_coco_file_competes_with_the_labels_of_its_photos_originals(tmp_path):
    write(tmp_path, {"a.png": photo(), "a.json": labelme(TOP), "b.png": photo(1)})
    predict_files(fake_parser(), [tmp_path], tmp_path, Extras(coco=True))
    with (tmp_path / "coco/annotations.json").open("a") as file:
        file.write(" ")
    assert "several sets of labels" in refusal(tmp_path)
    (tmp_path / "coco/images/a.png").unlink()
    assert len(open_dataset(tmp_path)) == 2
