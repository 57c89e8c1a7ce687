"""A mask file for each object."""

import numpy as np
import pytest
from data.made_up import bands, legend, photo, refusal, write

from sceneparse.data import open_dataset

ROWS = [bands(0, 255, 0, 0, 0, 0), bands(0, 0, 0, 255, 0, 0), bands(0, 0, 0, 0, 255, 0)]
HASHES = ["07a9bf1d7594af27", "0e548d0af63ab451", "ea1f9e30124e4aef"]


def objects(root, image, masks, contents=ROWS):
    for seed, name in enumerate(["1", "b"]):
        files = {mask.format(name): content for mask, content in zip(masks, contents, strict=True)}
        write(root, {image.format(name): photo(seed), **files})
    return root


@pytest.mark.parametrize(
    ("image", "masks"),
    [
        ("train/{0}/images/{0}.png", [f"train/{{}}/masks/{name}.png" for name in HASHES]),
        ("{}/image.png", [f"{{}}/masks/{n}.png" for n in range(3)]),
        ("images/{}.png", [f"masks/{{}}/{n}.png" for n in range(3)]),
        ("images/{}.png", [f"masks/{{0}}/{{0}}_cell_{n}.png" for n in range(3)]),
        ("images/{}.png", [f"masks/{{}}_{n}.png" for n in range(3)]),
        ("{}.png", ["{}_mask.png", "{}_mask_1.png", "{}_mask_2.png"]),
    ],
)
def test_the_files_of_an_image_make_one_mask(tmp_path, image, masks):
    data = open_dataset(objects(tmp_path, image, masks))
    assert legend(data) == [(0, "background"), (255, "object")] and not data.notes
    np.testing.assert_array_equal([data.labels(0), data.labels(1)], [bands(0, 1, 0, 1, 1, 0)] * 2)


NUMBERED = [f"masks/{{}}/{n}.png" for n in range(3)]


def test_a_class_file_names_the_object_but_cannot_make_classes_of_them(tmp_path):
    objects(tmp_path, "images/{}.png", NUMBERED, [row // 255 for row in ROWS])
    assert legend(open_dataset(tmp_path, classes=["cell"])) == [(0, "background"), (1, "cell")]
    assert "cannot tell the classes apart" in refusal(tmp_path, classes=["background", "cat", "dog"])


def test_objects_that_hold_their_class_keep_it(tmp_path):
    objects(tmp_path, "images/{}.png", NUMBERED, [ROWS[0] // 255, ROWS[1] // 255 * 2, ROWS[2] // 255])
    data = open_dataset(tmp_path, classes=["background", "cat", "dog"])
    np.testing.assert_array_equal(data.labels(0), bands(0, 1, 0, 2, 1, 0))


@pytest.mark.parametrize(
    ("masks", "contents", "words"),
    [
        ([f"masks/{{}}/{name}.png" for name in ("road", "car", "sky")], ROWS, "no image has labels"),
        (NUMBERED, [*ROWS[:2], bands(0)], "several objects or none"),
        (NUMBERED, [ROWS[0]] * 3, "overlap"),
        (NUMBERED, [*ROWS[:2], ROWS[2][:6]], "2.png: differs in size"),
    ],
    ids=["named classes", "numbered classes", "three people", "sizes"],
)
def test_files_that_are_not_one_for_each_object_are_refused(tmp_path, masks, contents, words):
    assert words in refusal(objects(tmp_path, "images/{}.png", masks, contents))


def test_the_masks_of_missing_photos_are_not_objects_of_another(tmp_path):
    files = {
        "images/a.png": photo(),
        "masks/a.png": ROWS[0],
        "masks/a_1.png": ROWS[1],
        "masks/a_2.png": ROWS[2],
    }
    np.testing.assert_array_equal(open_dataset(write(tmp_path, files)).labels(0), ROWS[0] // 255)


def test_a_batch_with_an_images_number_is_not_its_objects(tmp_path):
    for number, mask in enumerate(ROWS, 1):
        write(tmp_path, {f"images/{number}.png": photo(number), f"masks/1/{number}.png": mask})
    data = open_dataset(tmp_path)
    np.testing.assert_array_equal([data.labels(index) * 255 for index in range(3)], ROWS)


def test_as_many_files_for_every_image_may_be_classes_and_are_asked_about(tmp_path):
    for name in "abc":
        write(tmp_path, {f"images/{name}.png": photo(ord(name))})
        write(tmp_path, {f"masks/{name}_1.png": ROWS[0], f"masks/{name}_2.png": ROWS[1]})
    assert "may be one for each class" in refusal(tmp_path)
    assert legend(open_dataset(tmp_path, classes=["lung"])) == [(0, "background"), (255, "lung")]
