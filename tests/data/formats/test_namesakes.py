"""Labels attach only to the image that they name."""

import numpy as np
import pytest
from data.made_up import BOX, TOP, band_names, bands, coco, encoded, labelme, noted, photo, refusal, write

from sceneparse.data import open_dataset

BOTTOM = [[0, 8, 16, 8, 16, 12, 0, 12]]


def listing(*names):
    """The first image has a car at the top, and the second a tree at the bottom."""
    document = coco(BOX, BOTTOM)
    document["images"] = [
        {**document["images"][0], "id": n, "file_name": name} for n, name in enumerate(names)
    ]
    document["annotations"] = [
        {**a, "image_id": n} for n, a in enumerate(document["annotations"][: len(names)])
    ]
    return document


@pytest.mark.parametrize(
    ("image", "present", "missing"),
    [
        ("batch_1/000.png", "batch_1/000.png", "batch_2/000.png"),
        ("images/north/000.png", "north/000.png", "south/000.png"),
        ("north/000.png", "C:\\photos\\north\\000.png", "C:\\photos\\south\\000.png"),
        ("images/000.png", "000.png", "south/000.png"),
        ("north/000.png", "north/000.png", "000.png"),
        ("000.png", "000.png", "000.jpg"),
    ],
)
def test_the_shapes_of_a_missing_coco_image_go_nowhere(tmp_path, image, present, missing):
    data = open_dataset(write(tmp_path, {image: photo(), "c.json": listing(present, missing)}))
    assert len(data) == 1 and band_names(data) == ["car", "background"]
    assert noted(data, missing, "not in the data folder")


@pytest.mark.parametrize(
    "files",
    [
        {"c.json": listing("north/a.png", "south/b.png")},
        {"north/c.json": listing("a.png"), "south/c.json": listing("b.png")},
        {"north/a.json": labelme(TOP), "south/b.json": labelme(TOP, imagePath="b.png")},
        {"north/a.json": labelme(TOP), "b.json": labelme(TOP, imagePath="south/b.png")},
        {"north/masks/a.png": bands(0, 1), "south/masks/b.png": bands(0, 1)},
    ],
    ids=["coco", "two coco files", "labelme", "imagePath", "masks"],
)
def test_an_unlabelled_namesake_takes_nothing(tmp_path, files):
    data = open_dataset(write(tmp_path, {"north/a.png": photo(), "north/b.png": photo(1), **files}))
    assert data.names == ["a"] and noted(data, "b.png", "no labels")


def test_a_photo_that_was_deleted_from_beside_its_file_is_not_looked_for(tmp_path):
    files = {"a.png": photo(), "a.json": labelme(TOP), "b.json": labelme(TOP, imagePath="b.png")}
    assert open_dataset(write(tmp_path, {**files, "more/b.png": photo(1)})).names == ["a"]


def test_another_folder_of_a_series_is_not_a_renamed_one(tmp_path):
    write(tmp_path, {"batch_1/000.png": photo(), "c.json": listing("batch_2/000.png")})
    assert "no image has labels" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("image", "name"),
    [
        ("roads/a.png", "a.png"),
        ("roads/a.png", "/data/upload/1/a.png"),
        ("images/a.png", "..\\old\\a.jpg"),
        ("batch_01/a.png", "batch_1/a.png"),
    ],
)
def test_a_name_alone_serves_where_it_can_mean_only_one_image(tmp_path, image, name):
    for layout, document in {"coco": listing(name), "labelme": labelme(TOP, imagePath=name)}.items():
        data = open_dataset(write(tmp_path / layout, {image: photo(), "json/a.json": document}))
        np.testing.assert_array_equal(data.image(0), photo())


@pytest.mark.parametrize(
    "files",
    [
        {"c.json": listing("north/a.png", "south/a.png")},
        {"c.json": listing("a.png", "a.png")},
        {"c.json": coco(BOX), "old.json": coco(BOTTOM)},
    ],
    ids=["two names", "listed twice", "two files"],
)
def test_two_coco_entries_for_one_image_are_refused(tmp_path, files):
    assert "a.png: has several sets of labels" in refusal(write(tmp_path, {"images/a.png": photo(), **files}))


def test_two_coco_files_may_share_out_the_classes(tmp_path):
    stuff = coco(BOX, BOTTOM)
    del stuff["annotations"][0]
    write(tmp_path, {"a.png": photo(), "things.json": coco(BOX), "stuff.json": stuff})
    assert band_names(open_dataset(tmp_path)) == ["car", "background", "tree"]


@pytest.mark.parametrize("namesake", ["other/a.png", "labels/a.png", "images/a.png"])
def test_an_embedded_image_is_the_one_that_was_labelled(tmp_path, namesake):
    write(tmp_path, {"labels/a.json": labelme(TOP, imageData=encoded(photo())), namesake: photo(1)})
    data = open_dataset(tmp_path)
    np.testing.assert_array_equal(data.image(0), photo())
    assert noted(data, "no labels") == (namesake == "other/a.png")


def test_an_embedded_photo_in_two_splits_is_found(tmp_path):
    for split in ("train", "test"):
        write(tmp_path / split, {"a.png": photo(), "a.json": labelme(TOP, imageData=encoded(photo()))})
    assert noted(open_dataset(tmp_path), "in train and test")


def two_files(first, second):
    """The first has a car on its image, and the second a tree."""
    other = listing("unused.png", second)
    del other["images"][0], other["annotations"][0]
    return listing(first), other


def test_a_missing_namesake_in_another_coco_file_goes_nowhere(tmp_path):
    first, second = two_files("north/a.png", "south/a.png")
    data = open_dataset(write(tmp_path, {"images/north/a.png": photo(), "1.json": first, "2.json": second}))
    assert band_names(data) == ["car", "background"] and noted(data, "south/a.png")


@pytest.mark.parametrize("folders", [("batch_1", "batch_2"), ("train", "test")])
def test_namesakes_in_two_coco_files_that_fit_equally_are_refused(tmp_path, folders):
    documents = two_files(*(f"{folder}/a.png" for folder in folders))
    files = {f"{folder}.json": document for folder, document in zip(folders, documents, strict=True)}
    assert "several sets of labels" in refusal(write(tmp_path, {"images/a.png": photo(), **files}))


def test_one_shape_under_two_names_is_not_a_sharing_out_of_classes(tmp_path):
    renamed = coco(BOX)
    renamed["categories"] = [{**each, "name": f"old {each['name']}"} for each in renamed["categories"]]
    assert "several sets" in refusal(
        write(tmp_path, {"a.png": photo(), "1.json": coco(BOX), "2.json": renamed})
    )
