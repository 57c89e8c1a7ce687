"""predict, as a user runs it, with a model that goes by colour."""

import csv
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from fakes import CLASSES, COLORS, fake_parser, rings
from PIL import Image

from sceneparse import SceneClass
from sceneparse.cli import main


@pytest.fixture
def predict(monkeypatch, capsys, tmp_path):
    """Runs in an empty folder. Returns the exit status or the error line, and all that was printed."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments, parser=None):
        monkeypatch.setattr("sceneparse.model.parser.load", lambda name, device: parser or fake_parser())
        monkeypatch.setattr(sys, "argv", ["sceneparse", "predict", *arguments])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, capsys.readouterr()

    return command


def photo(path, labels=0):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(COLORS[np.full((6, 8), labels) if np.isscalar(labels) else labels]).save(path)


def files(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in Path(folder).rglob("[!.]*") if p.is_file()
    }


def masks(out="predictions"):
    """Each mask's first pixel."""
    return {name: Image.open(Path(out, "masks", name)).getpixel((0, 0)) for name in files(f"{out}/masks")}


def test_masks_overlays_and_classes_mirror_the_folder(predict):
    photo("photos/trip/é 1.2.png", rings())
    photo("loose.jpg", 1)
    Path("photos/notes.txt").write_text("not a photo")
    status, printed = predict("photos", "loose.jpg", "photos/trip/é 1.2.png")
    assert (status, printed.out) == (0, "Labelled 2 files into predictions\n")
    assert sorted(files("predictions")) == [
        "classes.json",
        "masks/loose.png",
        "masks/trip/é 1.2.png",
        "overlays/loose.jpg",
        "overlays/trip/é 1.2.jpg",
    ]
    assert np.array_equal(Image.open("predictions/masks/trip/é 1.2.png"), rings())
    assert json.loads(files("predictions")["classes.json"])[2] == {
        "id": 2,
        "name": "ball",
        "color": [210, 50, 40],
    }


def test_extras_and_names_that_look_like_formulas(predict):
    photo("in/=1+1.png", 1)
    parser = fake_parser((*CLASSES[:2], SceneClass(2, '@a,"b"', (0, 0, 0))))
    assert predict("in", "--areas", "--confidence", "--explain", parser=parser)[0] == 0
    assert list(csv.reader(Path("predictions/areas.csv").read_text().splitlines())) == [
        ["image", "frame", "pixels", "sky", "grass", '\'@a,"b"'],
        ["'=1+1.png", "", "48", "0", "48", "0"],
    ]
    assert Image.open("predictions/confidence/=1+1.png").getextrema() == (251, 251)
    assert Image.open("predictions/explanations/=1+1.jpg").width == 990


def test_bad_files_are_named_and_the_good_ones_finished(predict):
    photo("in/a.png")
    photo("in/z.png", rings())
    Path("in/cut.png").write_bytes(Path("in/z.png").read_bytes()[:150])
    Path("in/[red]\x1b[2J.jpg").write_text("text")
    Path("empty").mkdir()
    status, printed = predict("in", "missing.jpg", "empty")
    assert (status, printed.out) == (1, "Labelled 2 files into predictions (4 failed)\n")
    named = [line.split(": ")[1] for line in printed.err.splitlines() if line.startswith("Error")]
    assert named == ["missing.jpg", "empty", "in/[red]?[2J.jpg", "in/cut.png"]
    assert masks().keys() == {"a.png", "z.png"}


@pytest.mark.parametrize("arguments", [["missing.png"], ["a.png", "--stride", "2"], ["a.png", "--tile", "1"]])
def test_a_run_that_cannot_start_writes_nothing(predict, arguments):
    photo("a.png")
    assert predict(*arguments)[0] != 0
    assert not Path("predictions").exists()


def test_the_same_stem_never_overwrites_even_in_a_later_run(predict):
    for path, label in (("a/x.bmp", 0), ("a/x.png", 1), ("b/X.bmp", 2), ("b/x-2.png", 1), ("c/x.bmp", 1)):
        photo(path, label)
    expected = {"x.png": 0, "x.png.png": 1, "X-3.png": 2, "x-2.png": 1}
    assert "b/X.bmp: another file has the name X, so this is X-3" in predict("a", "b")[1].err
    assert masks() == expected
    predict("c")
    assert "(5 already done)" in predict("c", "b", "a")[1].out
    assert masks() == expected | {"x-4.png": 1}


@pytest.mark.parametrize("theirs", ["masks/a.png", "masks/a_mask.png", "overlays/a.jpg", "classes.json"])
def test_the_users_files_stop_the_run_before_it_writes(predict, theirs):
    photo("data/images/a.png")
    Path("data", theirs).parent.mkdir(exist_ok=True)
    Path("data", theirs).write_text("mine")
    before = files("data")
    assert "choose another --out" in predict("data/images", "--out", "data")[0]
    assert files("data") == before


def test_an_earlier_result_given_as_input_is_not_replaced(predict):
    photo("a.png", 1)
    predict("a.png")
    Path("a.png").unlink()
    assert "overlays/a.jpg: is an input" in predict("predictions/overlays")[0]


def test_results_inside_the_input_folder_are_not_inputs(predict):
    photo("frames/a.png")
    for out in ("predictions", "predictions", "other", ".", "."):
        assert predict(".", "--labelme", "--out", out)[0] == 0
        assert masks(out) == {"frames/a.png": 0}


def test_corrections_are_kept(predict):
    photo("in/a.png")
    photo("in/b.png")
    predict("in", "--labelme")
    for file in ("labelme/a.json", "masks/b.png"):
        Path("predictions", file).write_text("corrected")
    status, printed = predict("in", "--labelme", parser=fake_parser(colors=COLORS[::-1]))
    assert status == 0
    assert "Kept 2 files in predictions that you have changed: labelme/a.json, masks/b.png" in printed.err
    assert "also holds" not in printed.err
    assert files("predictions")["labelme/a.json"] == files("predictions")["masks/b.png"] == b"corrected"
    assert Image.open("predictions/masks/a.png").getpixel((0, 0)) == 2


def test_an_interrupted_run_goes_on_to_the_same_result(predict, monkeypatch):
    for number in range(30):
        photo(f"in/{number:02}.png", rings((6 + number, 20)))
    arguments, parser = ("in", "--areas", "--coco"), fake_parser()
    estimate = parser.predictor.estimate

    def until_the_fourth(image):
        if len(image) == 9:
            raise KeyboardInterrupt
        return estimate(image)

    monkeypatch.setattr(parser.predictor, "estimate", until_the_fourth)
    assert predict(*arguments, parser=parser)[0] == 130
    done = len(masks())
    assert 3 <= done < 29
    assert not list(Path("predictions").rglob("*.partial*"))
    with Path("predictions/.sceneparse-predictions").open("a") as manifest:
        manifest.write('\n["masks/cut sh')

    parser = fake_parser()
    assert predict(*arguments, parser=parser)[0] == 0
    assert len(parser.predictor.seen) == 30 - done
    predict(*arguments, "--out", "at-once")
    assert files("predictions") == files("at-once")


def test_only_what_has_changed_is_done_again(predict):
    for name in "abc":
        photo(f"project/in/{name}.png")
    predict("project/in", "--out", "project/out")
    shutil.move("project", "moved")
    photo("moved/in/a.png", np.ones((9, 9), int))
    Path("moved/out/masks/b.png").unlink()
    assert "(1 already done)" in predict("moved/in", "--out", "moved/out")[1].out
    assert masks("moved/out") == {"a.png": 1, "b.png": 0, "c.png": 0}
    assert "already" not in predict("moved/in", "--out", "moved/out", "--decode", "vote")[1].out


def test_another_models_results_are_never_taken_as_done(predict):
    photo("in/a.png")
    photo("in/b.png")
    other = fake_parser(colors=COLORS[::-1])
    predict("in")
    printed = predict("in/a.png", parser=other)[1]
    assert "also holds 2 files from another model" in printed.err
    printed = predict("in", parser=other)[1]
    assert "(1 already done)" in printed.out
    assert "also holds" not in printed.err
    assert masks() == {"a.png": 2, "b.png": 2}
