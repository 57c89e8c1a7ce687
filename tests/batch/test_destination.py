"""Two runs at once, killed runs and full disks."""

import errno
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from disks import another_process, files_limited_to, hidden_files, kill_while_writing
from fakes import fake_parser
from PIL import Image

from sceneparse import SceneParseError
from sceneparse.batch import Extras, predict_files
from sceneparse.core.progress import Progress

ALL = Extras(confidence=True, explain=True, areas=True, labelme=True, coco=True)
RECORD = ".sceneparse-predictions"

RESERVING = """
import sys
from pathlib import Path
from sceneparse.core.locks import holding
with holding(Path(sys.argv[1], ".sceneparse-lock")):
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "in" / "sub").mkdir(parents=True)
    for seed, name in enumerate(["a.png", "b.png", "sub/c.png"]):
        noise = np.random.default_rng(seed).integers(256, size=(40, 50, 3), dtype=np.uint8)
        Image.fromarray(noise).save(tmp_path / "in" / name)
    return tmp_path / "in"


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_a_second_run_waits_for_the_first_and_then_finds_its_work_done(photos, tmp_path, monkeypatch):
    out, first, said = tmp_path / "out", fake_parser(), []
    started, spoken = threading.Event(), threading.Event()
    estimate = first.predictor.estimate

    def once_the_second_waits(image):
        started.set()
        assert spoken.wait(30)
        return estimate(image)

    def say(_, message):
        said.append(message)
        spoken.set()

    monkeypatch.setattr(first.predictor, "estimate", once_the_second_waits)
    monkeypatch.setattr(Progress, "say", say)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(predict_files, first, [photos], out, Extras(areas=True))
        assert started.wait(30)
        second = predict_files(fake_parser(), [photos], out, Extras(areas=True))
    assert [(each.resumed, each.failures) for each in (running.result(), second)] == [(0, []), (3, [])]
    assert [line for line in said if not line.startswith("Labelling")] == [
        f"Another run is writing to {out}; waiting for it to end."
    ]
    assert len((out / "areas.csv").read_text().splitlines()) == 4
    assert hidden_files(out) == [RECORD]


def test_a_killed_run_blocks_nobody_and_is_cleared_even_where_nothing_new_is_written(photos, tmp_path):
    out = tmp_path / "out"
    with another_process(out, script=RESERVING) as process:
        process.kill()
    left = ["areas.csv", "masks/gone/x.png", "frames/clip/000007.png", "coco/images/x.jpg", "overlays/x.mp4"]
    kill_while_writing(*(out / file for file in left))
    (out / "overlays" / ".my.partial.jpg").touch()
    assert len(hidden_files(out)) == 12
    assert predict_files(fake_parser(), [photos], out).labelled == 3
    assert hidden_files(out) == [".my.partial.jpg", RECORD]


def test_a_model_being_saved_in_the_output_folder_is_left_alone(photos, tmp_path):
    with another_process(model := tmp_path / "out" / "model.safetensors"):
        predict_files(fake_parser(), [photos], tmp_path / "out")
    assert model.read_text() == "theirs"


@pytest.mark.parametrize("limit", [100, 2500, 5000, 10_000, 100_000])
def test_a_write_that_is_cut_short_is_named_and_never_kept(photos, tmp_path, limit):
    predict_files(fake_parser(), [photos / "a.png"], whole := tmp_path / "whole", ALL)
    expected, out = contents(whole), tmp_path / "out"
    try:
        with files_limited_to(limit):
            messages = predict_files(fake_parser(), [photos / "a.png"], out, ALL).failures
    except SceneParseError as error:
        messages = [str(error)]
    (message,) = messages
    (named,) = (file for file in expected if message.startswith(f"{out / file}: cannot write this file"))
    assert len(expected[named]) > limit
    tables = ("areas.csv", "annotations.json")  # which leave out a photo that failed
    assert all(data == expected[file] for file, data in contents(out).items() if file.name not in tables)
    predict_files(fake_parser(), [photos / "a.png"], out, ALL)
    assert contents(out) == expected


def test_a_full_disk_stops_the_run_and_keeps_the_last_table(photos, tmp_path, monkeypatch):
    def fill(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    predict_files(fake_parser(), [photos], out := tmp_path / "out", Extras(areas=True))
    before = contents(out)
    monkeypatch.setattr("sceneparse.batch.photos.write_mask", fill)
    with pytest.raises(SceneParseError, match=re.escape(f"{out / 'masks' / 'a.png'}: cannot write")):
        predict_files(fake_parser(), [photos], out, Extras(areas=True), decode="vote")
    assert (contents(out), hidden_files(out)) == (before, [RECORD])


def test_the_table_that_cannot_grow_is_the_one_named(photos, tmp_path, monkeypatch):
    def fill(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("sceneparse.outputs.areas.AreaTable.add", fill)
    with pytest.raises(SceneParseError, match=r"areas\.csv: cannot write"):
        predict_files(fake_parser(), [photos], tmp_path / "out", Extras(areas=True, coco=True))
