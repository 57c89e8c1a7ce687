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
import torch
from scenes import scenes, write_folder

import sceneparse
from sceneparse.batch import Extras, predict_files

TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
TWO = [*TORCHRUN, "--nproc-per-node=2", "-m", "sceneparse"]
HEAD = {"superpixels": 30, "train_trees": 2}
TRAIN = ["--method", "pn-rcpn", *(f"--set={name}={value}" for name, value in HEAD.items())]


# Under torchrun each process takes half of every batch, and starts from weights of its own.
DESCENDING = """
import sys, time, torch, sceneparse
from pathlib import Path
from sceneparse.core.progress import Progress
from sceneparse.training.optimizers import OptimizerSettings
from sceneparse.training.trainer import StageBudget, Trainer

with sceneparse.distributed() as group:
    torch.manual_seed(0)
    inputs, targets = torch.randn(2, 8, 4, dtype=torch.float64)  # which mixed precision leaves alone
    torch.manual_seed(group.rank)
    layer = torch.nn.Linear(4, 4, dtype=torch.float64)
    loss = lambda _: (layer(group.share(inputs)) - group.share(targets)).square().mean()
    out, quiet = Path(sys.argv[1]), Progress(quiet=True)
    trainer = Trainer(out / "checkpoint", seed=0, seconds=None, started=time.monotonic(), progress=quiet)
    trainer.optimise("a", StageBudget(1, 5), layer, id, loss, OptimizerSettings("sgd", 0.1))
    torch.save([layer.weight.grad, layer.state_dict()], out / f"{group.rank}.pt")
"""


def start(*arguments, program=TWO):
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    command = [*program, *map(str, arguments)]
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
    manifests = [path.read_text().strip().splitlines() for path in two.glob(".sceneparse-*")]
    assert [len(lines) > 25 for lines in manifests] == [True, True]
    assert Counter(json.loads(line)[0] for lines in manifests for line in lines) == Counter(
        list(contents(one))
    )
    again = predict_files(
        sceneparse.load(device="cpu"), [data / "images"], two, Extras(areas=True, coco=True)
    )
    assert again.resumed == 21


def test_two_processes_descend_exactly_as_one_does_on_the_whole_batch(tmp_path):
    script = tmp_path / "descending.py"
    script.write_text(DESCENDING)
    finish(start(script, tmp_path / "one", program=[sys.executable]))
    finish(start(script, tmp_path / "two", program=[*TORCHRUN, "--nproc-per-node=2"]))
    for rank in (0, 1):
        found, expected = torch.load(tmp_path / "two" / f"{rank}.pt"), torch.load(tmp_path / "one" / "0.pt")
        torch.testing.assert_close(found, expected, rtol=0, atol=1e-12)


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
