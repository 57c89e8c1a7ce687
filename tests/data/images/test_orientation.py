"""Rotated photos whose EXIF is not as the standard says."""

import io
import struct

import numpy as np
import pytest
from data.made_up import bands, photo, save_rotated, write
from PIL import Image, ImageOps

from sceneparse.data import open_dataset, read_image, survey_dataset

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # Pillow's, about the tags

BYTE, TEXT, SHORT, LONG, RAW, FLOAT = 1, 2, 3, 4, 7, 11
ORIENTATION, MAKE, X_RESOLUTION, RESOLUTION_UNIT, EXIF_BLOCK, GPS_BLOCK = 274, 271, 282, 296, 34665, 34853


def with_exif(pixels, tags, kind="JPEG"):
    """A picture with these {tag: (type, count, up to four bytes)}, which is turned by 90°."""
    tags = {ORIENTATION: (SHORT, 1, b"\6"), RESOLUTION_UNIT: (SHORT, 1, b"\2"), **tags}
    entries = b"".join(struct.pack("<HHI4s", tag, *tags[tag]) for tag in sorted(tags))
    file = io.BytesIO()
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4)
    Image.fromarray(pixels).save(file, kind, exif=exif)
    return file.getvalue()


MISTYPED = [
    {X_RESOLUTION: (TEXT, 3, b"72")},
    {X_RESOLUTION: (TEXT, 2, b"7")},
    {X_RESOLUTION: (BYTE, 1, b"H")},
    {X_RESOLUTION: (RAW, 2, b"H")},
    {RESOLUTION_UNIT: (TEXT, 3, b"in")},
    {RESOLUTION_UNIT: (LONG, 1, b"\xff\xff\xff")},
    {MAKE: (FLOAT, 1, b"\0\0\x80?")},
    {EXIF_BLOCK: (TEXT, 2, b"x")},
    {GPS_BLOCK: (LONG, 1, b"\xff\xff")},
    {ORIENTATION: (LONG, 1, b"\6")},
    {ORIENTATION: (BYTE, 1, b"\6")},
    {ORIENTATION: (TEXT, 2, b"6")},
    {ORIENTATION: (SHORT, 2, b"\6")},
    {ORIENTATION: (FLOAT, 1, struct.pack("<f", 6))},
]


@pytest.mark.parametrize("tags", MISTYPED, ids=str)
def test_a_mistyped_tag_changes_nothing(tmp_path, tags):
    labels = bands(0, 1, 1)
    for name, own in {"sound": {}, "odd": tags}.items():
        files = {"images/a.jpg": with_exif(photo(), own), "masks/a.png": with_exif(labels, own, "PNG")}
        write(tmp_path / name, files)
    with Image.open(tmp_path / "sound/images/a.jpg") as image:
        expected = np.rot90(np.asarray(image), -1)
    data = open_dataset(tmp_path / "odd")
    np.testing.assert_array_equal(data.image(0), expected)
    np.testing.assert_array_equal(data.labels(0), np.rot90(labels, -1))
    sound, odd = (survey_dataset(tmp_path / name).whole.scans[0].photo for name in ("sound", "odd"))
    assert odd.thumbnail == sound.thumbnail


def test_pil_images_with_a_mistyped_tag_are_turned_and_left_as_they_are():
    tags = {X_RESOLUTION: (TEXT, 3, b"72")}
    image = Image.open(io.BytesIO(with_exif(photo(), tags)))
    mask = Image.open(io.BytesIO(with_exif(bands(0, 1, 1), tags, "PNG")))
    data = open_dataset([(image, mask)])
    np.testing.assert_array_equal(data.image(0), np.rot90(np.asarray(image), -1))
    np.testing.assert_array_equal(read_image(image), data.image(0))
    np.testing.assert_array_equal(data.labels(0), np.rot90(bands(0, 1, 1), -1))
    assert image.getexif()[ORIENTATION] == 6


def test_an_exif_block_that_is_not_one_means_no_rotation(tmp_path):
    Image.fromarray(photo()).save(tmp_path / "a.png", exif=b"Exif\0\0scrambled")
    np.testing.assert_array_equal(read_image(tmp_path / "a.png"), photo())


@pytest.mark.parametrize("orientation", range(10))
def test_every_orientation_agrees_with_pillow(tmp_path, orientation):
    save_rotated(tmp_path / "a.png", photo(), orientation)
    with Image.open(tmp_path / "a.png") as image:
        np.testing.assert_array_equal(read_image(tmp_path / "a.png"), ImageOps.exif_transpose(image))
