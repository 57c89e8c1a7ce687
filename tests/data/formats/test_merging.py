"""Folders in which some images have masks and others JSON."""

import pytest
from data.made_up import (
    BLUE,
    BOX,
    RED,
    TOP,
    band_names,
    bands,
    coco,
    folder,
    labelme,
    legend,
    photo,
    refusal,
    shape,
    write,
)

from sceneparse.data import open_dataset


def corrected(*labels):
    """As the guide copies them in: bands from the top, four rows each."""
    shapes = [shape(label, "rectangle", (0, 4 * n), (15, 4 * n + 3)) for n, label in enumerate(labels)]
    return {"corrected/z.png": photo(9), "corrected/z.json": labelme(*shapes, imagePath="z.png")}


@pytest.mark.parametrize(
    ("mask", "classes", "names", "ids"),
    [
        (bands(0, 1), "sky\nroad", ["sky", "road"], [0, 1]),
        (bands(1, 2), "void\nsky\nroad", ["sky", "road"], [1, 2]),
        (bands(BLUE, RED), "sky 0 0 200\nroad 200 0 0", ["sky", "road"], [0, 1]),
        (bands(3, 7), None, ["class 3", "class 7"], [3, 7]),
        (bands(0, 255), None, ["background", "foreground"], [0, 255]),
        (bands(0, 255), "crack", ["background", "crack"], [0, 255]),
    ],
)
def test_each_image_has_its_own_labels(tmp_path, mask, classes, names, ids):
    write(folder(tmp_path, mask, classes=classes), corrected(names[1], names[0].upper(), names[1]))
    data = open_dataset(tmp_path)
    assert [band_names(data, 0), band_names(data, 1)] == [names, [names[1], *names]]
    assert legend(data) == legend(open_dataset(tmp_path, split=["z"])) == list(zip(ids, names, strict=True))


@pytest.mark.parametrize(
    ("classes", "outside", "in_mask", "in_shapes"),
    [
        ("background\nroad\ncar", None, "background", "background"),
        ("sky\nroad\ncar", None, "sky", None),
        ("sky\nroad\ncar", "background", "sky", "background"),
        ("background\nroad\ncar", "unlabelled", None, None),
    ],
)
def test_outside_the_shapes_agrees_with_the_masks(tmp_path, classes, outside, in_mask, in_shapes):
    write(folder(tmp_path, bands(0, 1, 2), classes=classes), corrected("road"))
    data = open_dataset(tmp_path, outside=outside)
    assert [band_names(data, 0), band_names(data, 1)] == [[in_mask, "road", "car"], ["road", in_shapes]]


def test_a_label_must_be_one_of_the_masks_classes(tmp_path):
    write(folder(tmp_path, bands(0, 1)), corrected("pond"))
    assert "z.json: the label 'pond' is none of the masks' classes" in refusal(tmp_path)
    assert "'pond' is not in the class file" in refusal(tmp_path, classes=["sky", "road"])


def test_masks_labelme_and_coco_together(tmp_path):
    files = {"images/b.png": photo(1), "images/b.json": labelme(TOP, imagePath="b.png")}
    files |= {"coco/images/a.png": photo(2), "coco/annotations.json": coco(BOX)}
    data = open_dataset(write(folder(tmp_path, bands(2, 1), classes="background\nsky\ncar"), files))
    assert {name: band_names(data, n)[0] for n, name in enumerate(data.names)} == {
        "a": "car",
        "coco/images/a.png": "car",
        "b": "sky",
    }
    assert not data.notes


def test_labelme_and_coco_share_their_classes(tmp_path):
    data = open_dataset(write(tmp_path, {"a.png": photo(), "c.json": coco(BOX), **corrected("Tree", "sky")}))
    assert legend(data) == [(0, "background"), (3, "car"), (7, "tree"), (1, "sky")]
    assert band_names(data, 1) == ["tree", "sky", "background"]


@pytest.mark.parametrize(
    "files",
    [{"images/a.json": labelme(TOP)}, {"masks/a.json": labelme(TOP)}, {"c.json": coco(BOX)}],
    ids=["beside the image", "beside the mask", "coco"],
)
def test_two_sets_of_labels_for_one_image_are_refused(tmp_path, files):
    write(folder(tmp_path, bands(0, 1), bands(0, 1), classes="sky\ncar"), files)
    assert "a.png: has several sets of labels" in refusal(tmp_path) and next(iter(files)) in refusal(tmp_path)
    assert open_dataset(tmp_path, split=["b"]).names == ["b"]


@pytest.mark.parametrize(
    "document",
    [labelme(), coco(), coco([]), {"images": 1, "categories": 2}, {"imagePath": "a.png"}, "{"],
    ids=["no shapes", "no annotations", "boxes", "metadata", "sidecar", "damaged"],
)
def test_json_without_regions_leaves_the_mask_in_charge(tmp_path, document):
    write(folder(tmp_path, bands(0, 1), classes="sky\ncar"), {"images/a.json": document})
    data = open_dataset(tmp_path)
    assert len(data) == 1 and band_names(data) == ["sky", "car"]


def test_vocs_lists_also_place_images_that_have_json(tmp_path):
    files = {"JPEGImages/b.png": photo(1), "SegmentationClass/b.png": bands(0, 1), "classes.txt": "road\nsky"}
    files |= {
        "JPEGImages/a.png": photo(),
        "JPEGImages/a.json": labelme(TOP),
        "ImageSets/Segmentation/val.txt": "a",
    }
    data = open_dataset(write(tmp_path, files))
    assert (data.names, data.validation.names) == (["b"], ["a"])
