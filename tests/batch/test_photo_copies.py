"""The photos in labelme/ and coco/ open in the labelling tools, and lie under their polygons."""

import io
import json
import shutil
import struct

import numpy as np
import pytest
from data.made_up import png, save_rotated
from fakes import CLASSES, COLORS, fake_parser, rings
from PIL import Image, ImageOps

from sceneparse.batch import Extras, predict_files
from sceneparse.data import open_dataset
from sceneparse.outputs.photo_copies import shows_as_it_is

POLYGONS = Extras(labelme=True, coco=True)
LABELS = rings()
PIXELS = COLORS[LABELS]
ON_ITS_SIDE = np.rot90(PIXELS).copy()  # orientation 6 turns it upright
XMP = b'<x:xmpmeta><rdf:Description tiff:Orientation="6"/></x:xmpmeta>'


def saver(mode="RGB", pixels=PIXELS, **options):
    return lambda path: Image.fromarray(pixels).convert(mode).save(path, **options)


def heic(path):
    pytest.importorskip("pillow_heif").register_heif_opener()
    save_rotated(path, ON_ITS_SIDE, 6)


def twelve_bits(path):
    path.write_bytes(png(80, 60, depth=16, color_type=2, rows=PIXELS.astype(np.uint16) * 16))


def turned(path):
    save_rotated(path, ON_ITS_SIDE, 6)


def turned_with_a_mistyped_tag(path):
    """Its resolution is text, which Pillow reads but cannot write back."""
    tags = struct.pack("<HHII", 274, 3, 1, 6) + struct.pack("<HHI4s", 282, 2, 3, b"72")
    saver(pixels=ON_ITS_SIDE, exif=b"Exif\0\0II*\0\x08\0\0\0\x02\0" + tags + bytes(4))(path)


def test_a_rotation_that_pillow_cannot_apply_is_not_left_to_the_tools(tmp_path):
    turned_with_a_mistyped_tag(tmp_path / "a.jpg")
    assert not shows_as_it_is(tmp_path / "a.jpg")


def shown_by_labelme(path):
    """It has no HEIC plug-in, turns by the EXIF of some formats only, and encodes again by the suffix."""
    with Image.open(path, formats=["JPEG", "PNG", "TIFF", "BMP", "WEBP", "PPM"]) as image:
        exif = getattr(image, "_getexif", dict)() or {}
        upright, encoded = ImageOps.exif_transpose(image) if 274 in exif else image, io.BytesIO()
        assert upright.mode != "CMYK"
        upright.save(encoded, "JPEG" if path.suffix.lower() in (".jpg", ".jpeg") else "PNG")
        return np.asarray(upright.convert("RGB"))


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(
    ("name", "save", "copy"),
    [
        ("a.HEIC", heic, "a.jpg"),
        ("a.JPG", saver("CMYK", quality=95), "a.JPG"),
        ("a.tif", saver("CMYK"), "a.png"),
        ("a.png", twelve_bits, "a.png"),
        ("a.tif", turned, "a.png"),
        ("a.png", turned, "a.png"),
        ("a.jpg", saver(pixels=ON_ITS_SIDE, xmp=XMP, quality=95), "a.jpg"),
        ("a.jpg", saver("RGBA", format="PNG"), "a.jpg"),
        ("a.gif", saver(), "a.png"),
        ("a", saver(format="PNG"), "a.png"),
    ],
)
def test_a_photo_that_the_tools_cannot_show_is_converted(tmp_path, name, save, copy):
    save(tmp_path / name)
    parser, out = fake_parser(), tmp_path / "out"
    assert not predict_files(parser, [tmp_path / name], out, POLYGONS).failures

    assert names(out / "labelme") == sorted([copy, "a.json"])
    assert json.loads((out / "labelme" / "a.json").read_text())["imagePath"] == copy
    assert json.loads((out / "coco" / "annotations.json").read_text())["images"][0]["file_name"] == copy
    for layout, path in (("labelme", out / "labelme" / copy), ("coco", out / "coco" / "images" / copy)):
        with Image.open(path) as image:
            assert (image.mode, image.size, dict(image.getexif())) == ("RGB", (80, 60), {})
        assert np.abs(shown_by_labelme(path).astype(int) - PIXELS).mean() < 8
        assert (open_dataset(out / layout).with_classes(CLASSES).labels(0) == LABELS).mean() > 0.93
    assert predict_files(parser, [tmp_path / name], out, POLYGONS).resumed == 1


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pgm"])
def test_sixteen_bit_grey_is_scaled_as_the_model_scales_it(tmp_path, suffix):
    Image.fromarray(LABELS.astype(np.uint16) * 1365).save(tmp_path / f"a{suffix}")
    predict_files(fake_parser(white_level=16383), [tmp_path], tmp_path / "out", POLYGONS)
    assert np.array_equal(
        shown_by_labelme(tmp_path / "out/labelme/a.png")[..., 0], np.uint8([0, 21, 42])[LABELS]
    )


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.jpg", turned),
        ("a.jpg", saver("L")),
        ("a.png", saver("P")),
        ("a.tif", saver()),
        ("a.webp", saver()),
    ],
)
def test_any_other_photo_is_copied_byte_for_byte(tmp_path, name, save):
    save(tmp_path / name)
    predict_files(fake_parser(), [tmp_path / name], tmp_path / "out", POLYGONS)
    for folder in ("labelme", "coco/images"):
        assert (tmp_path / "out" / folder / name).read_bytes() == (tmp_path / name).read_bytes()
    assert shown_by_labelme(tmp_path / "out" / "labelme" / name).shape == PIXELS.shape


@pytest.fixture
def earlier_output(tmp_path, monkeypatch):
    """As version 0.2 wrote it, with every photo copied as it was."""
    (tmp_path / "in").mkdir()
    for name in ("a.tif", "b.jpg", "c.tif"):
        saver("CMYK")(tmp_path / "in" / name)
    with monkeypatch.context() as patch:
        patch.setattr("sceneparse.batch.layout.copy_suffix", lambda path: path.suffix)
        patch.setattr("sceneparse.batch.photos.shows_as_it_is", lambda path: True)
        predict_files(fake_parser(), [tmp_path / "in"], tmp_path / "out", POLYGONS)
    return tmp_path / "out"


def test_earlier_copies_are_replaced_except_under_the_users_corrections(tmp_path, earlier_output):
    out = earlier_output
    (out / "labelme" / "c.json").write_text("corrected")
    assert not predict_files(fake_parser(), [tmp_path / "in"], out, POLYGONS).failures
    assert names(out / "labelme") == ["a.json", "a.png", "b.jpg", "b.json", "c.json", "c.tif"]
    assert names(out / "coco" / "images") == ["a.png", "b.jpg", "c.png"]
    assert json.loads((out / "labelme" / "a.json").read_text())["imagePath"] == "a.png"
    assert shown_by_labelme(out / "labelme" / "b.jpg").shape == PIXELS.shape


def test_an_earlier_copy_that_the_user_has_changed_stays(tmp_path, earlier_output):
    shutil.copyfile(tmp_path / "in" / "b.jpg", earlier_output / "labelme" / "a.tif")
    predict_files(fake_parser(), [tmp_path / "in"], earlier_output, POLYGONS)
    assert (earlier_output / "labelme" / "a.tif").read_bytes() == (tmp_path / "in" / "b.jpg").read_bytes()
