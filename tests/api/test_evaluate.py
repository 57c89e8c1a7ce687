"""A result says what was scored."""

import json

import numpy as np
import pytest
from fakes import COLORS, fake_parser, rings
from scenes import NAMES, scenes, write_folder

import sceneparse


def train(data, **options):
    return sceneparse.train(data, "cnn1", steps=1, quiet=True, **options)


@pytest.mark.parametrize("settings", [{}, {"tile": 32}])
def test_training_images_are_recognised_under_any_name_and_no_name_is_stored(tmp_path, settings):
    parser = train(write_folder(tmp_path / "first", scenes(3)), settings=settings)
    assert "scene" not in json.dumps(parser.model.training)
    mixed = write_folder(tmp_path / "mixed", scenes(4, first=1))
    result = sceneparse.evaluate(parser, mixed)
    assert result.seen_images == result.as_dict()["seen_images"] == 2
    assert "trained on 2 of these 4 images" in repr(result)

    fresh = write_folder(tmp_path / "fresh", scenes(2, first=3))
    result = sceneparse.evaluate(parser, fresh)
    assert (result.seen_images, result.caveats) == (0, [])
    assert sceneparse.evaluate(train(fresh, start_from=parser), mixed).seen_images == 4


def test_a_file_without_hashes_says_so_only_for_data_of_its_own_name(tmp_path):
    data = write_folder(tmp_path / "roads", scenes(1))
    same, other = (
        sceneparse.evaluate(fake_parser(training={"data": name}), data) for name in ("roads", "cells")
    )
    assert (same.seen_images, len(same.caveats), other.caveats) == (None, 1, [])


def test_strokes_are_not_passed_off_as_whole_images():
    strokes = np.full((60, 80), 255, np.uint8)
    strokes[::20] = rings()[::20]
    result = sceneparse.evaluate(fake_parser(), [(COLORS[rings()], strokes)], classes=NAMES)
    assert result.labelled_share == 0.05
    assert "Only 5% of the pixels" in repr(result)


def test_an_image_that_loses_a_thin_class_ranks_below_one_with_more_wrong_pixels():
    thin, wide = np.zeros((2, 20, 20), np.uint8)
    thin[0, :4], wide[:10] = 1, 1
    data = [(COLORS[0 * thin], thin), (COLORS[np.roll(wide, 1, axis=0)], wide)]
    assert sceneparse.evaluate(fake_parser(), data, classes=NAMES).image_ious == pytest.approx(
        [0.495, 9 / 11]
    )
