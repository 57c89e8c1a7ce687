"""predict on a data set's folder labels its photos only."""

import numpy as np
import pytest
from fakes import COLORS, fake_parser, rings
from PIL import Image

from sceneparse.batch import predict_files
from sceneparse.batch.inputs import find_inputs

PHOTO = np.random.default_rng(0).integers(256, size=(120, 160, 3), dtype=np.uint8)
IDS = rings((120, 160))
OBJECTS = np.arange(300, dtype=np.uint16).reshape(15, 20).repeat(8, axis=0).repeat(8, axis=1)

# Photos, then masks.
LAYOUTS = {
    "folders": ("images/a.jpg images/unlabelled.jpg", "masks/a.png masks/orphan.png masks/old/b.png"),
    "loose photos": ("a.jpg", "Ground_Truth/a_gt.bmp"),
    "splits": ("train/images/a.jpg val_images/b.jpg", "train/labels/a.png val_masks/b.png"),
    "two kinds of mask": ("img/img_1.png", "masks/mask_1.png labels/img_1.png"),
    "side by side": ("a.png b.jpg", "a_mask.png a_gt.png b_m.jpg"),
    "one file an object": ("x/images/x.png y/images/y.png", "x/masks/91f.png x/masks/c04.png y/masks/7e.png"),
    "VOC": ("JPEGImages/a.jpg", "SegmentationClass/a.png SegmentationObject/a.png"),
    "ADE20K": ("images/training/ADE_train_1.jpg", "annotations/training/ADE_train_1.png"),
    "CamVid": ("train/a.png test/b.png", "trainannot/a.png testannot/b.png"),
    "COCO's panoptic": ("val2017/1.jpg", "annotations/panoptic_val2017/1.png"),
    "Daimler": ("s1/imgleft/imgleft1.ppm", "s1/groundtruth/label1.pgm"),
    "Cityscapes": (
        "leftImg8bit/val/ulm/u_leftImg8bit.png",
        "gtFine/val/ulm/u_gtFine_labelIds.png gtFine/val/ulm/u_gtFine_color.png gtCoarse/val/ulm/u_c.png",
    ),
    "CVAT's Cityscapes": ("imgsFine/leftImg8bit/x/u_leftImg8bit.png", "gtFine/x/u_gtFine_labelIds.png"),
    "several sets": (
        "one/images/a.jpg two/b.jpg photos/c.jpg",
        "one/masks/a.png two/b_mask.png photos/gt/c.png",
    ),
}


def write(folder, files, pixels):
    for file in files.split():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / file)


def taken(folder):
    found, _ = find_inputs([folder], pytest.fail)
    return {each.file_name for each in found}


@pytest.mark.parametrize("above", ["", "photos/set/"])
@pytest.mark.parametrize(("photos", "masks"), LAYOUTS.values(), ids=LAYOUTS)
def test_only_the_photos_of_each_layout_are_inputs(tmp_path, above, photos, masks):
    write(tmp_path / above, photos, PHOTO)
    write(tmp_path / above, masks, IDS)
    assert taken(tmp_path) == {above + file for file in photos.split()}


@pytest.mark.parametrize(
    ("file", "pixels"),
    [("a.png", COLORS[IDS]), ("a.jpg", 255 * (IDS == 2).astype(np.uint8)), ("a.tif", OBJECTS)],
    ids=["colours", "JPEG", "instances"],
)
def test_masks_of_any_kind_are_passed_over(tmp_path, file, pixels):
    write(tmp_path, "images/a.jpg", PHOTO)
    write(tmp_path, f"masks/{file}", pixels)
    assert taken(tmp_path) == {"images/a.jpg"}


def test_pictures_that_only_have_a_masks_name_or_only_its_looks_are_labelled(tmp_path):
    photos, drawings = "shop/images/a.jpg shop/labels/a.jpg b.jpg b_m.jpg", "plan.png art/targets/ring.png"
    write(tmp_path, photos, PHOTO)
    write(tmp_path, drawings, COLORS[IDS])
    assert taken(tmp_path) == {*photos.split(), *drawings.split()}


@pytest.mark.parametrize(
    ("inputs", "labelled", "lines"),
    [(["."], 1, 1), (["masks"], 3, 0), ([".", "masks"], 4, 0), (["masks/a.png"], 1, 0)],
)
def test_one_line_says_what_was_passed_over_and_masks_given_by_name_are_labelled(
    tmp_path, capsys, monkeypatch, inputs, labelled, lines
):
    write(tmp_path / "set", "images/a.jpg", PHOTO)
    write(tmp_path / "set", "masks/a.png masks/b.png masks/c.png", IDS)
    monkeypatch.chdir(tmp_path / "set")
    assert predict_files(fake_parser(), inputs, tmp_path / "out", quiet=False).labelled == labelled
    said = capsys.readouterr().err.replace("\\", "/")
    assert said.count("Passed over 3 masks of a data set (masks/a.png, masks/b.png and 1 more)") == lines
    assert said.count("Passed over") == lines
