"""COCO files that list a rotated photo with its stored size."""

import numpy as np
import pytest
from data.made_up import BOX, HEIGHT, WIDTH, coco, noted, photo, save_rotated, write

from sceneparse.data import open_dataset

SIGNED = {"info": {"contributor": "Label Studio"}}


def top_left_quarter(height, width):
    return np.pad(np.ones((height // 2, width // 2), np.uint8), [(0, height // 2), (0, width // 2)])


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("signed", [True, False])
def test_label_studios_polygons_are_shares_of_the_upright_photo(tmp_path, orientation, signed):
    save_rotated(tmp_path / "0a1b2c3d-a.jpg", photo(), orientation)
    document = coco([[0, 0, WIDTH / 2, 0, WIDTH / 2, HEIGHT / 2, 0, HEIGHT / 2]], file_name="0a1b2c3d-a.jpg")
    (document if signed else document["annotations"][0]).update(SIGNED if signed else {"ignore": 0})
    data = open_dataset(write(tmp_path, {"result.json": document}))
    np.testing.assert_array_equal(data.labels(0), top_left_quarter(*data.image(0).shape[:2]))


def test_label_studios_boxes_are_not_stretched(tmp_path):
    save_rotated(tmp_path / "a.png", photo(), 6)
    document = coco(BOX, []) | SIGNED
    document["annotations"][1]["bbox"] = [0, 14, 6, 2]
    labels = open_dataset(write(tmp_path, {"result.json": document})).labels(0)
    assert (labels == 255).sum() == (labels[14:, :6] == 255).sum() == 12


def test_another_tools_shapes_turn_with_the_photo(tmp_path):
    save_rotated(tmp_path / "a.png", photo(), 6)
    data = open_dataset(write(tmp_path, {"c.json": coco([[0, 0, 8, 0, 8, 6, 0, 6]])}))
    np.testing.assert_array_equal(data.labels(0), np.rot90(top_left_quarter(HEIGHT, WIDTH), -1))


def test_shapes_that_fit_only_the_upright_photo_were_drawn_on_it(tmp_path):
    save_rotated(tmp_path / "a.png", photo(), 6)
    document = coco([[6, 8, 12, 8, 12, 16, 6, 16]])
    document["annotations"][0]["bbox"] = [6, 8, 6, 8]
    data = open_dataset(write(tmp_path, {"c.json": document}))
    np.testing.assert_array_equal(data.labels(0), top_left_quarter(WIDTH, HEIGHT)[::-1, ::-1])


@pytest.mark.parametrize(("size", "more"), [((None, None), SIGNED), ((None, None), {}), ((12, 16), SIGNED)])
def test_a_task_that_nobody_did_is_not_all_background(tmp_path, size, more):
    document = coco(BOX) | more
    document["images"].append({"id": 2, "file_name": "b.png", "height": size[0], "width": size[1]})
    data = open_dataset(write(tmp_path, {"a.png": photo(), "b.png": photo(1), "result.json": document}))
    assert data.names == ["a"] and noted(data, "b.png", "no labels")


def test_a_missing_size_is_the_photos(tmp_path):
    document = coco(BOX)
    document["images"][0].update(height=None, width=None)
    data = open_dataset(write(tmp_path, {"a.png": photo(), "c.json": document}))
    assert data.pixel_counts.tolist() == [[128, 64, 0]]
