import subprocess
import sys

import numpy as np
import pytest
from data.made_up import bands, folder, paletted, photo, planar_tiff, png, save_rotated, write
from PIL import Image
from PIL.ExifTags import Base

from sceneparse.core.errors import SceneParseError
from sceneparse.data import find_images, open_dataset, read_image


@pytest.mark.parametrize("suffix", [".png", ".tif", ".bmp", ".ppm"])
def test_lossless_files_come_back_exactly(tmp_path, suffix):
    write(tmp_path, {f"a{suffix}": photo()})
    image = read_image(tmp_path / f"a{suffix}")
    assert image.flags.c_contiguous and image.flags.writeable
    np.testing.assert_array_equal(image, photo())


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [
        ("RGB", ".JPG"),
        ("CMYK", ".jpg"),
        ("CMYK", ".tif"),
        ("RGBA", ".png"),
        ("RGB", ".webp"),
        ("RGB", ".heic"),
    ],
)
def test_colour_survives_every_kind_of_file(tmp_path, mode, suffix):
    if suffix == ".heic":
        pytest.importorskip("pillow_heif").register_heif_opener()
    Image.new("RGB", (16, 16), (200, 100, 30)).convert(mode).save(tmp_path / f"a{suffix}")
    assert np.abs(read_image(tmp_path / f"a{suffix}").astype(int) - (200, 100, 30)).max() <= 4


def test_grey_palette_and_alpha_become_three_channels():
    grey = bands(0, 90)
    for source in (grey, grey[..., None], Image.fromarray(grey).convert("LA"), np.dstack([grey] * 4)):
        np.testing.assert_array_equal(read_image(source), np.dstack([grey] * 3))
    assert read_image(paletted(bands(1), [(0, 0, 0), (1, 2, 3)]))[0, 0].tolist() == [1, 2, 3]


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_exif_rotation_is_applied_to_files_and_pil_images(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    save_rotated(path, photo(), 6)
    np.testing.assert_array_equal(read_image(path), np.rot90(photo(), -1))
    with Image.open(path) as image:
        np.testing.assert_array_equal(read_image(image), np.rot90(photo(), -1))


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pgm"])
def test_a_dark_16_bit_image_is_scaled_like_the_rest_of_its_set(tmp_path, suffix):
    images = {f"images/a{suffix}": bands(0, 4000, dtype="u2"), f"images/b{suffix}": bands(0, 819, dtype="u2")}
    data = open_dataset(write(tmp_path, {**images, "masks/a.png": bands(0, 1), "masks/b.png": bands(0, 1)}))
    assert data.white_level == 4095
    assert data.image(1).max() == 51
    assert read_image(tmp_path / f"images/b{suffix}", white_level=data.white_level).max() == 51
    assert data.with_white_level(65535).image(1).max() == 3
    assert data.with_white_level(65535).digests != data.digests


def test_16_bit_colour_keeps_its_low_bits(tmp_path):
    pixels = bands((4095, 819, 0), (16, 33, 2048), dtype="u2")
    write(tmp_path, {"a.png": png(16, 12, depth=16, color_type=2, rows=pixels)})
    assert read_image(tmp_path / "a.png")[[0, -1], 0].tolist() == [[255, 51, 0], [1, 2, 128]]
    np.testing.assert_array_equal(read_image(tmp_path / "a.png"), read_image(pixels))


def test_16_bit_colour_in_planes_is_refused_and_not_misread(tmp_path):
    write(tmp_path, {"a.tif": planar_tiff(257 * photo().astype("u2"))})
    with pytest.raises(SceneParseError, match="separate planes"):
        read_image(tmp_path / "a.tif")


def test_8_bit_colour_in_planes_comes_back_exactly(tmp_path):
    write(tmp_path, {"a.tif": planar_tiff(photo())})
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif"), photo())


@pytest.mark.parametrize("mode", ["L", "P", "RGBA", "CMYK"])
def test_an_uncompressed_tiff_on_its_side_is_turned_upright(tmp_path, mode):
    image, exif = Image.fromarray(photo()).convert(mode), Image.Exif()
    exif[Base.Orientation] = 6
    image.save(tmp_path / "a.tif", exif=exif)
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif"), np.rot90(image.convert("RGB"), -1))


def test_a_heic_photo_is_rotated_once(tmp_path):
    pytest.importorskip("pillow_heif").register_heif_opener()
    save_rotated(tmp_path / "a.heic", bands(0, 200), 6)
    assert np.abs(read_image(tmp_path / "a.heic")[..., 0] - np.rot90(bands(0, 200, dtype=int), -1)).max() < 30


def test_a_pgm_keeps_the_values_that_it_stores(tmp_path):
    write(tmp_path, {"a.pgm": b"P5 2 1 4095\n" + np.array([819, 4095], ">u2").tobytes()})
    assert read_image(tmp_path / "a.pgm", white_level=4095)[0, :, 0].tolist() == [51, 255]


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [20_001, 60_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    write(tmp_path, {"huge.png": png(side, side)})
    with pytest.raises(SceneParseError, match=r"huge\.png.*400 megapixels"):
        read_image(tmp_path / "huge.png")


def test_bad_files_are_named(tmp_path):
    write(tmp_path, {"whole.jpg": photo(size=(64, 64)), "text.png": "hello", "folder.png/x": ""})
    write(tmp_path, {"cut.jpg": (tmp_path / "whole.jpg").read_bytes()[:900]})
    for name in ("cut.jpg", "text.png", "missing.png", "folder.png"):
        with pytest.raises(SceneParseError, match=name):
            read_image(tmp_path / name)


@pytest.mark.parametrize(
    "array", [np.zeros((3, 8, 8), "u1"), np.zeros((0, 8, 3), "u1"), np.zeros((8, 8, 3)), None]
)
def test_bad_arrays_are_refused(array):
    with pytest.raises(SceneParseError):
        read_image(array)


def test_find_images_passes_over_junk_and_survives_a_loop(tmp_path):
    junk = [".DS_Store", "._a.jpg", "Thumbs.db", "__MACOSX/b.png", ".cache/c.png", "notes.txt"]
    write(tmp_path, dict.fromkeys([*junk, "b.JPG", "sub/é 1.2.png"], b""))
    (tmp_path / "sub/up").symlink_to(tmp_path)
    assert find_images(tmp_path) == [tmp_path / "b.JPG", tmp_path / "sub/é 1.2.png"]


def test_reading_data_imports_nothing_heavy(tmp_path):
    script = f"""
import sys, sceneparse.data
assert "sceneparse.data.formats" not in sys.modules
sceneparse.data.open_dataset({str(folder(tmp_path, bands(0, 1)))!r})
assert not {{"torch", "scipy", "numba"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_fourth_colour_band_is_refused_not_dropped(tmp_path):
    Image.new("RGBX", (4, 3)).save(tmp_path / "infrared.tif")
    with pytest.raises(SceneParseError, match=r"infrared\.tif.*4 colour bands"):
        read_image(tmp_path / "infrared.tif")


def test_importing_leaves_pillows_limit_and_warnings_alone():
    script = """
import warnings, numpy, PIL.Image
before = PIL.Image.MAX_IMAGE_PIXELS, list(warnings.filters)
import sceneparse.data.opening
assert before == (PIL.Image.MAX_IMAGE_PIXELS, warnings.filters)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".jpg"])
def test_an_image_over_the_host_programs_limit_is_read_and_the_limit_stays(tmp_path, suffix, monkeypatch):
    write(tmp_path, {f"a{suffix}": photo(size=(64, 64))})
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert read_image(tmp_path / f"a{suffix}").shape == (64, 64, 3)
    with pytest.raises(Image.DecompressionBombError):
        Image.open(tmp_path / f"a{suffix}")
