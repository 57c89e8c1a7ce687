"""Two CPU processes on loopback do the work of one."""

import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest
from scenes import NAMES, scenes, write_folder

import sceneparse
from sceneparse.batch import Extras, predict_files

TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
TWO = [*TORCHRUN, "--nproc-per-node=2", "-m", "sceneparse"]
HEAD = {"superpixels": 30, "train_trees": 2}
TRAIN = ["--method", "pn-rcpn", *(f"--set={name}={value}" for name, value in HEAD.items())]


def start(*arguments):
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    command = [*TWO, *map(str, arguments)]
    return subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def finish(process, status=0):
    out, err = process.communicate(timeout=300)
    assert process.returncode == status, err
    return out, err


@pytest.fixture
def data(tmp_path):
    return write_folder(tmp_path / "data", scenes(21))


def test_predict_writes_the_same_files_and_each_once(data, tmp_path):
    (data / "images" / "scene1b.png").write_text("not a picture")
    one, two = tmp_path / "one", tmp_path / "two"
    predict_files(sceneparse.load(device="cpu"), [data / "images"], one, Extras(areas=True, coco=True))
    out, err = finish(start("predict", data / "images", "--areas", "--coco", "--out", two), status=1)
    assert out == f"Labelled 21 files into {two} (1 failed)\n"
    assert err.count("scene1b.png") == 1

    def contents(folder):
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("[!.]*.*")}

    assert contents(two) == contents(one)
    ledgers = [path.read_text().strip().splitlines() for path in two.glob(".sceneparse-*")]
    assert [len(lines) > 25 for lines in ledgers] == [True, True]
    assert Counter(json.loads(line)[0] for lines in ledgers for line in lines) == Counter(list(contents(one)))
    again = predict_files(
        sceneparse.load(device="cpu"), [data / "images"], two, Extras(areas=True, coco=True)
    )
    assert again.resumed == 21


@pytest.mark.skipif(sys.platform != "linux", reason="it finds the workers through /proc")
def test_training_resumes_after_a_worker_is_killed_and_evaluate_gives_the_same_scores(
    data, tmp_path, monkeypatch
):
    monkeypatch.setenv("SCENEPARSE_CACHE", str(tmp_path / "cache"))
    model = tmp_path / "model.safetensors"
    command = ["train", data, *TRAIN, "--steps", 60, "--out", model]
    process = start(*command)
    while not list(tmp_path.glob("cache/runs/[!.]*")) and process.poll() is None:
        time.sleep(0.01)
    workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    os.kill(int(workers[-1]), signal.SIGKILL)
    finish(process, status=1)
    assert not model.exists()

    out, err = finish(start(*command))
    assert (out.count("Saved"), err.count("Resuming")) == (1, 1)
    record = sceneparse.load(model).model.training
    assert record["hardware"].endswith("2 processes")
    assert (record["validation"]["images"], record["stages"][1]["steps"]) == (2, 95)  # half of 190 views

    test = write_folder(tmp_path / "test", scenes(5, first=100))
    shared = json.loads(finish(start("evaluate", test, "--model", model, "--json"))[0])
    assert shared["classes"] == sceneparse.evaluate(sceneparse.load(model, device="cpu"), test).rows()
    alone = sceneparse.train(data, "pn-rcpn", settings=HEAD, steps=60, quiet=True)
    assert shared["mean_iou"] > sceneparse.evaluate(alone, test, classes=NAMES).mean_iou - 0.03
