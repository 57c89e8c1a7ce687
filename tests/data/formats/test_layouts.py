"""Folders of images and masks, as people and published data sets arrange them."""

import os
from pathlib import Path

import numpy as np
import pytest
from data.made_up import BLACK, RED, band_names, bands, legend, noted, paletted, photo, refusal, write

from sceneparse.data import open_dataset


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("images/{}.jpg", "masks/{}.png"),
        ("Images/{}.JPG", "LABELS/{}.PNG"),
        ("JPEGImages/{}.jpg", "SegmentationClass/{}.png"),
        ("imgs/{}.jpg", "Ground Truth/{}_GT.bmp"),
        ("images/day 1/{}.jpg", "annotations/day 1/{}_mask.tif"),
        ("day 1/images/{}.jpg", "day 1/GroundTruth/{}_L.png"),
        ("images/day 1/{}.jpg", "masks/{}.png"),
        ("export/v2/images/{}.jpg", "export/v2/masks/{}.jpg.png"),
        ("images/img_{}.jpg", "masks/mask_{}.png"),
        ("{}.jpg", "masks/{}.png"),
        ("{}.jpg", "{}_mask.png"),
        ("{}_sat.jpg", "{}_mask.png"),
    ],
)
def test_each_image_finds_its_own_mask(tmp_path, image, mask):
    for value, name in enumerate(["1", "café no. 2", "x.y"], 1):
        write(tmp_path, {image.format(name): bands(50 * value), mask.format(name): bands(0, value)})
    data = open_dataset(write(tmp_path, {".DS_Store": b"", "masks/._1.png": b"", "images/Thumbs.db": b""}))
    assert [(data.image(i).max(), data.labels(i).max()) for i in range(len(data))] == [
        (50, 1),
        (100, 2),
        (150, 3),
    ]


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("{}/images/a.png", "{}/masks/a.png"),
        ("images/{}/a.png", "masks/{}/a.png"),
        ("{}_images/a.png", "{}_masks/a.png"),
        ("{}/a.png", "{}_labels/a_L.png"),
        ("img_dir/{}/a.png", "ann_dir/{}/a.png"),
        ("{}/a.png", "{}/a_mask.png"),
    ],
)
def test_splits_that_come_with_the_data_are_used(tmp_path, image, mask):
    for value, split in enumerate(["Train", "valid", "testing"], 1):
        write(tmp_path, {image.format(split): photo(value), mask.format(split): bands(0, value)})
    train, test = open_dataset(tmp_path), open_dataset(tmp_path, purpose="test")
    assert [(len(part), part.labels(0).max()) for part in (train, train.validation, test)] == [
        (1, 1),
        (1, 2),
        (1, 3),
    ]
    assert train.names == ["train/a"] and train.classes == test.classes
    assert open_dataset(tmp_path, split="val").labels(0).max() == 2


def test_accents_match_however_they_are_spelled(tmp_path):
    write(tmp_path, {"images/cafe\u0301.png": photo(), "masks/caf\u00e9.png": bands(0, 1)})
    assert len(open_dataset(tmp_path, split=["CAF\u00c9"])) == 1


def test_unpaired_files_are_only_mentioned(tmp_path):
    files = {
        "images/a.png": photo(),
        "images/b.png": photo(1),
        "masks/a.png": bands(0, 1),
        "masks/c.png": bands(0),
    }
    data = open_dataset(write(tmp_path, files))
    assert data.names == ["a"]
    assert noted(data, "b.png", "no labels") and noted(data, "c.png", "without an image")


def test_a_mask_is_never_shared_or_chosen_by_chance(tmp_path):
    pair = {"images/a.png": photo(), "masks/a.png": bands(0, 1)}
    assert "could belong to any of" in refusal(write(tmp_path / "1", {**pair, "images/a.jpg": photo()}))
    assert "has several masks" in refusal(write(tmp_path / "2", {**pair, "labels/a.png": bands(1, 0)}))
    crossed = {"train/images/a.png": photo(), "test/masks/a.png": bands(0, 1)}
    assert "no image has labels" in refusal(write(tmp_path / "3", crossed))


def test_predictions_inside_the_data_folder_are_not_taken_for_labels(tmp_path):
    shapes = [{"label": "roof", "shape_type": "rectangle", "points": [[0, 0], [15, 5]]}]
    output = {"out/masks/a.png": bands(0, 1), "out/overlays/a.jpg": photo(), "out/classes.json": ["x", "y"]}
    data = open_dataset(write(tmp_path, {"a.png": photo(), "a.json": {"shapes": shapes}, **output}))
    assert band_names(data) == ["roof", "background"] and not data.notes


def test_the_class_files_of_the_splits_must_agree(tmp_path):
    for seed, split in enumerate(["train", "valid"]):
        files = {"a.png": photo(seed), "a_mask.png": bands(0, 1), "_classes.csv": "0, sky\n1, road"}
        write(tmp_path / split, files)
    assert band_names(open_dataset(tmp_path)) == ["sky", "road"]
    assert "differs from" in refusal(write(tmp_path, {"valid/_classes.csv": "0, road\n1, sky"}))


def test_folders_that_are_not_data_sets(tmp_path):
    write(tmp_path, {"photos/a.jpg": photo()})
    assert "found 1 image and no labels" in refusal(tmp_path / "photos")
    assert "no such folder" in refusal(tmp_path / "missing")
    assert "this is a file" in refusal(tmp_path / "photos/a.jpg")


@pytest.mark.parametrize("text", ["0 7\n-1 2\n", "0  7\r\n-2 2", "0\t7 \n-1 2 \n\n"])
def test_stanford(tmp_path, text):
    files = {"images/1.jpg": photo(size=(2, 2)), "labels/1.regions.txt": text, "labels/1.layers.txt": "9"}
    data = open_dataset(write(tmp_path, files))
    assert data.labels(0).tolist() == [[0, 7], [255, 2]]
    assert legend(data)[::7] == [(0, "sky"), (7, "foreground")]


@pytest.mark.parametrize("text", ["", "0 1\n2\n", "0 x\n1 2\n", "0 /\n1 2\n"])
def test_damaged_stanford_labels(tmp_path, text):
    write(tmp_path, {"images/1.jpg": photo(size=(2, 2)), "labels/1.regions.txt": text})
    assert "1.regions.txt: not rows" in refusal(tmp_path)


def test_sift_flow(tmp_path):
    scipy_io = pytest.importorskip("scipy.io")
    write(tmp_path, {"Images/s/a.jpg": photo(), "GeoLabels/s/a.mat": b"", "SemanticLabels/s/a.mat": b""})
    names = np.array([["awning", "balcony"]], object)
    scipy_io.savemat(tmp_path / "SemanticLabels/s/a.mat", {"S": bands(0, 1, 2), "names": names})
    data = open_dataset(tmp_path)
    assert legend(data) == [(1, "awning"), (2, "balcony")]
    assert band_names(data) == [None, "awning", "balcony"]
    assert band_names(open_dataset(tmp_path, classes=["one", "two"])) == [None, "one", "two"]


def test_camvid_and_own_data_in_its_layout(tmp_path):
    write(tmp_path, {"train/f.png": photo(), "trainannot/f.png": bands(0, 1, 11)})
    data = open_dataset(tmp_path)
    assert band_names(data) == ["sky", "building", None] and noted(data, "CamVid's", "classes.txt")
    assert band_names(open_dataset(write(tmp_path, {"classes.txt": "road\nsky"}))) == ["road", "sky", None]


def test_pascal_voc(tmp_path):
    colors = [BLACK, (128, 0, 0)] + [RED] * 253 + [(224, 224, 192)]
    files = {
        "ImageSets/Segmentation/train.txt": "2007_000001",
        "ImageSets/Segmentation/val.txt": "2007_000002",
    }
    for seed, name in enumerate(["2007_000001", "2007_000002"]):
        files[f"JPEGImages/{name}.jpg"] = photo(seed)
        files[f"SegmentationClass/{name}.png"] = paletted(bands(0, 255, 1), colors)
        files[f"SegmentationObject/{name}.png"] = bands(5)
    write(tmp_path / "VOCdevkit/VOC2012", files)
    data = open_dataset(tmp_path)
    assert band_names(data) == ["background", None, "aeroplane"]
    assert (data.classes[15].name, data.classes[15].color) == ("person", (192, 128, 128))
    assert data.validation.names == open_dataset(tmp_path, purpose="test").names == ["2007_000002"]


def test_cvat_mask_export(tmp_path):
    files = {
        "labelmap.txt": "# label:color_rgb:parts:actions\nbackground:0,0,0::\nstop sign:200,0,0::\n",
        "ImageSets/Segmentation/default.txt": "a\n",
        "SegmentationClass/a.png": bands(RED, BLACK),
        "SegmentationObject/a.png": bands((128, 0, 0), BLACK),
    }
    assert "there are no images" in refusal(write(tmp_path, files))
    data = open_dataset(write(tmp_path, {"JPEGImages/a.jpg": photo()}))
    assert band_names(data) == ["stop sign", "background"] and not data.notes


def test_cityscapes(tmp_path):
    for seed, (split, mask) in enumerate({"train": (7, 9, 26), "val": (23, 7), "test": (1, 3)}.items()):
        name = f"{split}/city/city_{seed}_000019"
        files = {
            f"leftImg8bit/{name}_leftImg8bit.png": photo(seed),
            f"gtFine/{name}_gtFine_labelIds.png": bands(*mask),
            f"gtFine/{name}_gtFine_color.png": bands(RED),
        }
        write(tmp_path, files)
    data = open_dataset(tmp_path)
    assert band_names(data) == ["road", None, "car"]
    assert len(data.classes) == 19 and (data.classes[13].id, data.classes[13].color) == (26, (0, 0, 142))
    assert band_names(open_dataset(tmp_path, purpose="test")) == ["sky", "road"]
    assert band_names(open_dataset(tmp_path, split=["city_0_000019"], classes=["car", "road"])) == band_names(
        data
    )


def cvat_cityscapes(root, table):
    for seed, (split, mask) in enumerate({"Train": (0, 1, 2), "Test": (2, 0)}.items()):
        for number, day in enumerate(("day1", "day2")):
            files = {
                f"imgsFine/leftImg8bit/{split}/{day}/a_leftImg8bit.png": photo(2 * seed + number),
                f"gtFine/{split}/{day}/a_gtFine_labelIds.png": bands(*mask),
                f"gtFine/{split}/{day}/a_gtFine_instanceIds.png": bands(0, 1001, dtype="u2"),
            }
            write(root, files)
    return write(root, {"label_colors.txt": table})


@pytest.mark.parametrize("names", [("background", "car", "road"), ("sky", "2 wheeler", "crack # 1")], ids=str)
def test_cvats_cityscapes_export_keeps_its_ids_and_its_test_split(tmp_path, names):
    cvat_cityscapes(tmp_path, "".join(f"{n} 0 0 {name}\n" for n, name in enumerate(names)))
    train, test = open_dataset(tmp_path), open_dataset(tmp_path, purpose="test")
    assert legend(train) == list(enumerate(names)) and train.classes[2].color == (2, 0, 0)
    assert band_names(train) == list(names) and band_names(test) == [names[2], names[0]]
    assert test.names == ["test/day1/a", "test/day2/a"]


def test_a_damaged_cvat_table_can_be_replaced(tmp_path):
    assert "'My labels' is not R G B NAME" in refusal(cvat_cityscapes(tmp_path, "My labels\n0 0 0 sky"))
    assert "--classes" in refusal(cvat_cityscapes(tmp_path, "0 0 300 sky"))
    assert band_names(open_dataset(tmp_path, classes=["a", "b", "c"], purpose="test")) == ["c", "a"]
    (tmp_path / "label_colors.txt").unlink()
    assert band_names(open_dataset(tmp_path, classes=["a", "b", "c"], purpose="test")) == ["c", "a"]


def test_beside_the_published_cityscapes_label_colors_is_a_class_file(tmp_path):
    files = {
        "leftImg8bit/train/ulm/ulm_000000_000019_leftImg8bit.png": photo(),
        "gtFine/train/ulm/ulm_000000_000019_gtFine_labelIds.png": bands(7, 26),
        "label_colors.txt": "1 2 3 car\n4 5 6 road",
    }
    assert band_names(open_dataset(write(tmp_path, files))) == ["road", "car"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (["gt/a.mat", "gt/b.mat"], ["2 .mat files", "as a PNG in masks/"]),
        (["f.shp", "f.dbf", "f.prj", "classes.txt"], ["passed over 1 .shp file (", "rasterise"]),
        (["labels/a.txt"], ["1 .txt file", "as masks or as COCO"]),
        (["a.odd"], ["1 .odd file;", "images/ and masks/"]),
    ],
)
def test_the_files_that_were_passed_over_are_named(tmp_path, files, words):
    message = refusal(write(tmp_path, {"images/a.jpg": photo(), **dict.fromkeys(files, "x")}))
    assert "found 1 image and no labels" in message and all(word in message for word in words)


@pytest.mark.parametrize(
    "files",
    [
        {"labels.txt": "1 a\nb"},
        {"classes.json": "{"},
        {"labels.txt": "a.png\nb.png"},
        {"objectInfo150.txt": ""},
    ],
)
def test_a_class_file_that_is_not_understood_can_be_passed_over(tmp_path, files):
    write(tmp_path, {"images/a.png": photo(), "masks/a.png": bands(1, 2), **files})
    assert "--classes" in refusal(tmp_path) and next(iter(files)) in refusal(tmp_path)
    assert band_names(open_dataset(tmp_path, classes=["1 sky", "2 road"])) == ["sky", "road"]


def test_an_error_lists_three_files(tmp_path):
    write(tmp_path, {"images/a.png": photo(), **{f"masks/v{n}x/a.png": bands(0, 1) for n in range(9)}})
    assert refusal(tmp_path).count("masks/v") == 3 and "and 6 more" in refusal(tmp_path)


def test_ade20k(tmp_path):
    table = "Idx\tRatio\tTrain\tVal\tName\n1\t0.1\t9\t1\twall\n2 \t0.1\t6\t6\tbuilding, edifice\n"
    files = {
        "images/training/ADE_train_1.jpg": photo(),
        "annotations/training/ADE_train_1.png": bands(0, 1, 2),
    }
    data = open_dataset(write(tmp_path, {**files, "objectInfo150.txt": table}))
    assert legend(data) == [(1, "wall"), (2, "building")]
    assert band_names(data) == [None, "wall", "building"]


def test_daimler_urban(tmp_path):
    for seed, sequence in enumerate(["train_1", "train_2", "test_1"]):
        for frame in (8, 9):
            write(tmp_path, {f"{sequence}/imgleft/imgleft{frame:09}.pgm": bands(seed, 4000, dtype="u2")})
        write(tmp_path, {f"{sequence}/groundtruth/label{9:09}.pgm": bands(0, 2, 255)})
    data = open_dataset(tmp_path, classes=["0 ground", "2 sky"])
    assert data.names == ["train_1/imgleft000000009", "train_2/imgleft000000009"]
    assert band_names(data) == ["ground", "sky", None]
    assert data.white_level == 4095 and not data.notes


@pytest.mark.skipif("SCENEPARSE_DATA" not in os.environ, reason="needs the benchmark data")
@pytest.mark.parametrize(
    ("name", "images", "ids"),
    [("stanford", 143, (0, 7)), ("siftflow", 200, (1, 33)), ("camvid", 233, (0, 10))],
)
def test_published_data(name, images, ids):
    root = Path(os.environ["SCENEPARSE_DATA"])
    data = open_dataset(root / name, split=root / f"splits/{name}-test.txt", purpose="test")
    assert (len(data), data.classes[0].id, data.classes[-1].id) == (images, *ids)
    assert 0.9 < data.pixel_counts.sum() / data.sizes.prod(axis=1).sum() < 1
