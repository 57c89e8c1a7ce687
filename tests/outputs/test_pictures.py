"""Masks, overlays and legends."""

import numpy as np
import pytest
from fakes import CLASSES, COLORS, rings
from PIL import Image

from sceneparse import SceneClass
from sceneparse.outputs import overlays
from sceneparse.outputs.lettering import legend
from sceneparse.outputs.masks import read_class_indices, write_mask


@pytest.mark.parametrize(("ids", "mode"), [((0, 1, 2), "P"), ((255, 0, 7), "P"), ((1, 300, 65535), "I;16")])
def test_a_mask_holds_the_ids(tmp_path, ids, mode):
    classes = [SceneClass(number, each.name, each.color) for number, each in zip(ids, CLASSES, strict=True)]
    write_mask(tmp_path / "mask.png", rings(), classes)
    with Image.open(tmp_path / "mask.png") as mask:
        assert mask.mode == mode
        assert np.array_equal(mask, np.array(ids)[rings()])
        assert mode != "P" or np.array_equal(mask.convert("RGB"), COLORS[rings()])
    assert np.array_equal(read_class_indices(tmp_path / "mask.png", classes), rings())


def test_an_overlay_is_tinted_and_outlined_and_its_legend_has_the_classes_in_it():
    class_indices = np.zeros((20, 200), np.uint8)
    class_indices[10:] = 2
    picture = np.asarray(overlays.overlay(np.full((20, 200, 3), 200, np.uint8), class_indices, CLASSES))
    assert picture[[0, 9, 10, 19], 5].tolist() == [
        [155, 180, 215],
        [110, 160, 230],
        [210, 50, 40],
        [205, 125, 120],
    ]
    assert [(picture[20:] == color).all(axis=2).any() for color in COLORS] == [True, False, True]


@pytest.mark.parametrize("size", [(1, 1), (1, 900), (900, 1), (700, 900)])
def test_an_overlay_of_any_size_is_bounded(monkeypatch, size):
    monkeypatch.setattr(overlays, "LONGEST_SIDE", 200)
    picture = overlays.overlay(np.zeros((*size, 3), np.uint8), np.ones(size, np.uint8), CLASSES)
    assert max(picture.size) <= 240
    assert picture.getpixel((0, 0)) == (30, 75, 30)


def test_a_legend_wraps_until_every_class_fits():
    classes = [SceneClass(n, f"é\n{n}" * (n % 30), (n, 255 - n, 7)) for n in range(150)]
    shown = {color for _, color in legend(classes, 320).getcolors(10_000)}
    assert shown >= {each.color for each in classes}
