"""What a mask's values mean, and which masks are too ambiguous to use."""

import numpy as np
import pytest
from data.made_up import (
    BLACK,
    BLUE,
    GREEN,
    RED,
    band_names,
    bands,
    folder,
    legend,
    noted,
    paletted,
    photo,
    png,
    refusal,
    save_rotated,
    write,
)
from PIL import Image, ImageOps

from sceneparse.data import open_dataset

NAMES = "sky\nroad\ncar"
COLORS = "sky 0 0 200\nroad 200 0 0\ncar 0 200 0"


@pytest.mark.parametrize(
    ("mask", "suffix"),
    [
        (bands(0, 1, 2, 255), ".png"),
        (bands(0, 1, 2, 255), ".bmp"),
        (bands(0, 1, 2, 255), ".tif"),
        (bands(0, 1, 2, 65535, dtype="u2"), ".png"),
        (bands(0, 1, 2, -1, dtype="i4"), ".tif"),
        (bands(0, 1, 2, 255, dtype="f4"), ".tif"),
        (np.dstack([bands(0, 1, 2, 255)] * 3), ".png"),
        (Image.fromarray(bands(0, 1, 2, 255)).convert("RGBA"), ".png"),
        (Image.fromarray(bands(0, 1, 2, 255)).convert("P"), ".png"),
        (paletted(bands(0, 1, 2, 255), [BLUE, RED, GREEN] + [BLACK] * 253), ".png"),
        (paletted(bands(0, 1, 2, 255), [BLACK] * 256), ".png"),
        (png(16, 12, depth=16, color_type=2, rows=np.dstack([bands(0, 1, 2, 255)] * 3)), ".png"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_kind_of_index_mask(tmp_path, mask, suffix):
    data = open_dataset(folder(tmp_path, mask, classes=NAMES, suffix=suffix))
    assert band_names(data) == ["sky", "road", "car", None]
    assert legend(data) == [(0, "sky"), (1, "road"), (2, "car")]
    assert data.pixel_counts.tolist() == [[48, 48, 48]]


def test_a_pgm_mask_with_a_small_maximum_keeps_its_ids(tmp_path):
    mask = b"P5 16 12 2\n" + bands(0, 1, 2).tobytes()
    assert band_names(open_dataset(folder(tmp_path, mask, classes=NAMES, suffix=".pgm"))) == NAMES.split()


@pytest.mark.parametrize(
    "mask",
    [
        bands(RED, BLUE, GREEN),
        bands((*RED, 255), (*BLUE, 128), (*GREEN, 255)),
        paletted(bands(0, 1, 2), [RED, BLUE, GREEN]),
    ],
    ids=["rgb", "rgba", "palette in another order"],
)
def test_colours_are_matched_to_the_class_file(tmp_path, mask):
    data = open_dataset(folder(tmp_path, mask, classes=COLORS))
    assert band_names(data) == ["road", "sky", "car"]
    assert [(c.id, c.color) for c in data.classes] == [(0, BLUE), (1, RED), (2, GREEN)]


def test_ids_with_gaps_are_kept(tmp_path):
    data = open_dataset(folder(tmp_path, bands(3, 1000, dtype="u2"), bands(7, 3, dtype="u2")))
    assert legend(data) == [(3, "class 3"), (7, "class 7"), (1000, "class 1000")]
    assert band_names(data, 1) == ["class 7", "class 3"]
    assert noted(data, "no class file", "class 1000")


def test_a_palette_gives_ids_and_colours(tmp_path):
    colors = [BLACK, RED, GREEN, (128, 128, 128)]
    data = open_dataset(folder(tmp_path, paletted(bands(0, 3), colors), paletted(bands(1, 3), colors)))
    assert [(c.id, c.color) for c in data.classes] == [(0, BLACK), (1, RED), (3, (128, 128, 128))]


def test_palettes_that_differ_are_read_by_colour_or_refused(tmp_path):
    folder(tmp_path, paletted(bands(0, 1), [RED, BLUE]), paletted(bands(0, 1), [BLUE, GREEN]))
    assert band_names(open_dataset(tmp_path), 1) == ["color-0000c8", "color-00c800"]
    assert band_names(open_dataset(tmp_path, classes=COLORS.splitlines()), 1) == ["sky", "car"]
    assert "b.png: palette index 0" in refusal(tmp_path, classes=NAMES.split())


def test_index_masks_that_an_optimiser_gave_grey_palettes(tmp_path):
    folder(tmp_path, paletted(bands(0, 1), [BLACK, (2, 2, 2)]), bands(1, 2), classes=NAMES)
    assert band_names(open_dataset(tmp_path)) == ["sky", "car"]


def test_an_all_grey_mask_among_colour_masks_is_colour(tmp_path):
    folder(tmp_path, bands(RED, BLACK), bands(0, 128), classes="a 200 0 0\nb 0 0 0\nc 128 128 128")
    assert band_names(open_dataset(tmp_path), 1) == ["b", "c"]


def test_index_masks_among_colour_masks_are_refused(tmp_path):
    assert "b.png: class numbers" in refusal(folder(tmp_path, bands(RED, BLACK), bands(0, 1)))


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        (None, [(0, "background"), (255, "foreground")]),
        ("crack", [(0, "background"), (255, "crack")]),
        ("wall\ncrack", [(0, "wall"), (255, "crack")]),
        ("0 wall\n1 crack", [(0, "wall"), (255, "crack")]),
        ("0 wall\n255 crack", [(0, "wall"), (255, "crack")]),
        ("wall 0 0 0\ncrack 255 255 255", [(0, "wall"), (1, "crack")]),
    ],
)
def test_255_is_foreground_in_a_binary_set(tmp_path, classes, expected):
    data = open_dataset(folder(tmp_path, bands(0, 255), bands(0), bands(0, 1).astype(bool), classes=classes))
    assert legend(data) == expected
    assert data.pixel_counts.tolist() == [[96, 96], [192, 0], [96, 96]]


@pytest.mark.parametrize("classes", [None, "wall\ncrack"])
def test_255_is_settled_by_the_whole_set_and_not_by_the_split(tmp_path, classes):
    folder(tmp_path, bands(0, 255), bands(0, 1, 255), classes=classes)
    data = open_dataset(tmp_path, split=["a"], purpose="test")
    assert [c.id for c in data.classes] == [0, 1]
    assert data.pixel_counts.tolist() == [[96, 0]]


def test_a_mix_of_0_1_and_0_255_masks_is_refused_until_the_class_file_says(tmp_path):
    folder(tmp_path, bands(0, 255), bands(0, 255), bands(0, 1), bands(0, 1))
    assert "only 0 and 255, where other masks hold 0 and 1" in refusal(tmp_path)
    assert band_names(open_dataset(tmp_path, classes=["wall", "crack", "255 crack"])) == ["wall", "crack"]
    assert band_names(open_dataset(tmp_path, classes=["wall", "crack", "255 void"])) == ["wall", None]


def test_evenly_spread_greys_are_all_classes(tmp_path):
    data = open_dataset(folder(tmp_path, bands(0, 127, 255), classes=NAMES))
    assert legend(data) == [(0, "sky"), (127, "road"), (255, "car")]
    assert noted(data, "value 255", "'car'")


def test_masks_that_count_from_one_are_refused_with_the_fix(tmp_path):
    folder(tmp_path, bands(1, 2, 3), classes=NAMES)
    assert "a.png: no class has the value 3" in refusal(tmp_path) and "count from 1" in refusal(tmp_path)
    data = open_dataset(tmp_path, classes=["void", *NAMES.split()])
    assert legend(data) == [(1, "sky"), (2, "road"), (3, "car")]


def test_rows_of_one_name_are_one_class(tmp_path):
    data = open_dataset(folder(tmp_path, bands(4, 5, 6, 7), classes="4 Car\n5 road\n6 car\n7 Ignore"))
    assert legend(data) == [(4, "Car"), (5, "road")]
    assert band_names(data) == ["Car", "road", "Car", None]


def test_a_stray_colour_is_named(tmp_path):
    message = refusal(folder(tmp_path, bands(RED, BLUE), bands(RED, (1, 2, 3)), classes=COLORS))
    assert "b.png: no class has the colour (1, 2, 3) (96 pixels)" in message


def test_colour_masks_need_colours_in_the_class_file(tmp_path):
    assert "the class file gives none" in refusal(folder(tmp_path, bands(BLUE, RED), classes=NAMES))


def test_two_classes_of_one_colour_are_refused(tmp_path):
    folder(tmp_path, bands(RED, BLUE), classes=COLORS + "\nbus 200 0 0")
    assert "'road' and 'bus' are both (200, 0, 0)" in refusal(tmp_path)


@pytest.mark.parametrize("classes", [None, COLORS], ids=["no class file", "class file"])
def test_blended_edges_are_refused(tmp_path, classes):
    mask = Image.fromarray(bands(RED, BLUE, GREEN)).resize((64, 48), Image.Resampling.BILINEAR)
    message = refusal(folder(tmp_path, np.asarray(mask), classes=classes))
    assert "a.png" in message and "anti-aliasing" in message


def test_thin_lines_are_not_taken_for_blends(tmp_path):
    mask = bands(0, 2)
    mask[2] = 1
    assert open_dataset(folder(tmp_path, mask)).pixel_counts.tolist() == [[80, 16, 96]]


def test_jpeg_masks_are_refused(tmp_path):
    assert "a.jpg: saved as JPEG" in refusal(folder(tmp_path, bands(0, 255), suffix=".jpg"))


def test_more_than_255_classes_are_refused(tmp_path):
    mask = np.arange(300, dtype="u2").repeat(4).reshape(-1, 4).repeat(2, axis=0)
    assert "299 classes, and the limit is 255" in refusal(folder(tmp_path, mask))


def test_transparent_pixels(tmp_path):
    clear = (9, 9, 9, 0)
    folder(tmp_path / "two", bands((*RED, 255), (*BLUE, 255), clear), classes=COLORS)
    assert band_names(open_dataset(tmp_path / "two")) == ["road", "sky", None]
    assert band_names(open_dataset(tmp_path / "two", outside="background")) == ["road", "sky", "background"]
    one = open_dataset(folder(tmp_path / "one", bands((255, 255, 255, 255), clear)))
    assert band_names(one) == ["color-ffffff", "background"]
    assert noted(one, "transparent pixels", "background")


def test_strokes_exported_as_masks(tmp_path):
    data = open_dataset(
        folder(tmp_path, bands(0, 1, 2), classes="background\nsky\nroad"), outside="unlabelled"
    )
    assert legend(data) == [(1, "sky"), (2, "road")]
    assert band_names(data) == [None, "sky", "road"]


def test_a_mask_of_the_wrong_size_names_both_files(tmp_path):
    write(folder(tmp_path, bands(0, 1)), {"images/a.png": photo(size=(16, 12))})
    assert "a.png: the labels are 16×12 but" in refusal(tmp_path) and "is 12×16" in refusal(tmp_path)


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
@pytest.mark.parametrize("upright", [True, False], ids=["drawn as shown", "drawn as stored"])
def test_labels_line_up_with_a_rotated_photo(tmp_path, orientation, upright):
    stored = photo()
    folder(tmp_path, bands(0), classes="dark\nlight")
    save_rotated(tmp_path / "images/a.png", stored, orientation)
    with Image.open(tmp_path / "images/a.png") as image:
        seen = np.asarray(ImageOps.exif_transpose(image)) if upright else stored
    data = open_dataset(write(tmp_path, {"masks/a.png": seen[..., 0] // 128}))
    np.testing.assert_array_equal(data.labels(0), data.image(0)[..., 0] // 128)
    assert noted(data, "EXIF") != upright


def test_an_upside_down_photo_is_refused_when_other_masks_ignore_rotation(tmp_path):
    folder(tmp_path, bands(0, 1), bands(0, 1))
    save_rotated(tmp_path / "images/a.png", photo(), 3)
    assert noted(open_dataset(tmp_path), "a.png", "as a viewer shows it")
    save_rotated(tmp_path / "images/b.png", photo(), 6)
    assert "a.png: has an EXIF rotation" in refusal(tmp_path)
