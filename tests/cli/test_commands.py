"""train, evaluate, models and export, as a user runs them."""

import json
import os
import signal
import subprocess
import sys
import time
from importlib.metadata import version

import pytest
from PIL import Image
from scenes import NAMES, scenes, write_folder

import sceneparse
from sceneparse.cli import main


@pytest.fixture
def run(monkeypatch, capsys):
    """Returns the exit status or the error line, and standard output."""

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["sceneparse", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, capsys.readouterr().out

    return command


@pytest.fixture
def data(tmp_path):
    return write_folder(tmp_path / "data", scenes(4))


QUICK = ("--method", "rcnn2", "--set", "first-width=6", "--set", "learning_rate=0.01")


def test_train_then_evaluate_describe_and_export(run, data, tmp_path):
    model = tmp_path / "new" / "model.safetensors"
    assert run("train", data, *QUICK, "--steps", 30, "--out", model) == (0, f"Saved {model}\n")

    summary = json.loads(
        run("evaluate", data, "--model", model, "--json", "--group", "Sky,grass", "--stride", 2)[1]
    )
    assert 0.85 < summary["pixel_accuracy"] <= 1
    assert [row["name"] for row in summary["classes"]] == NAMES
    assert summary["group_iou"] == pytest.approx(sum(row["iou"] for row in summary["classes"][:2]) / 2)
    assert summary["seconds_per_image"] > 0
    assert (
        f"mean IoU {100 * summary['mean_iou']:.1f}"
        in run("evaluate", data, "--model", model, "--stride", 2)[1]
    )

    assert "sky, grass, ball" in run("models", model)[1]
    assert run("export", model, "--out", tmp_path / "onnx")[0] == 0
    assert "not an empty folder" in run("export", model, "--out", data)[0]


def test_an_existing_model_is_only_replaced_when_asked(run, data, tmp_path):
    model = tmp_path / "model.safetensors"
    model.write_text("precious")
    assert "add --overwrite" in run("train", data, *QUICK, "--steps", 1, "--out", model)[0]
    assert model.read_text() == "precious"
    assert run("train", data, *QUICK, "--steps", 1, "--out", model, "--overwrite")[0] == 0
    assert sceneparse.load(model).method == "rcnn2"


def test_bad_input_gives_a_line_that_names_the_file(run, data, tmp_path):
    def error(*arguments):
        message = run(*arguments)[0]
        assert message.startswith("Error: ")
        return message

    out = ("--out", tmp_path / "model.safetensors")
    assert "nowhere" in error("train", tmp_path / "nowhere", *out)
    assert "classes.txt: damaged" in error("evaluate", data, "--model", data / "classes.txt")
    assert "stanford-pn-rcpn" in error("evaluate", data, "--model", "stanford")
    assert "cannot be written" in error("train", data, "--out", data / "classes.txt" / "model.safetensors")
    Image.new("L", (5, 7)).save(data / "masks" / "scene1.png")
    assert "scene1.png" in error("train", data, *out)
    (data / "images" / "scene0.png").write_bytes(b"not a picture")
    assert "scene0.png" in error("train", data, *out)


def in_new_process(preparation, *arguments, **options):
    script = f"import sys; {preparation}; from sceneparse.cli import main; main()"
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


def test_without_pytorch_fast_models_predict_and_the_rest_name_the_extra(data, tmp_path):
    def without_torch(*arguments):
        process = in_new_process("sys.modules['torch'] = None", *arguments, "--out", tmp_path / arguments[0])
        return process.communicate()[1], process.returncode

    for arguments in (("train", data), ("predict", data / "images", "--model", "stanford-rcnn3")):
        message, status = without_torch(*arguments)
        assert (status, message.count("\n")) == (1, 1)
        assert "'train' extra" in message
    assert without_torch("predict", data / "images")[1] == 0
    assert len(list((tmp_path / "predict" / "masks").glob("*.png"))) == 4


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_training_resumes_after_a_kill_and_after_ctrl_c(data, tmp_path):
    model = tmp_path / "model.safetensors"
    arguments = ("train", data, *QUICK, "--steps", 10**6, "--out", model)
    often = "from sceneparse.training import trainer; trainer.CHECKPOINT_SECONDS = 0"
    environment = os.environ | {"SCENEPARSE_CACHE": str(tmp_path)}
    with in_new_process(often, *arguments, env=environment) as process:
        while process.poll() is None and not list(tmp_path.glob("runs/[!.]*.pt")):
            time.sleep(0.05)
        assert process.poll() is None
        process.kill()
    # A shell that starts the tests in the background has them ignore Ctrl-C.
    listening = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with in_new_process(listening, *arguments, env=environment) as process:
        assert any("Resuming" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "Run the same command again" in process.stderr.read()
    assert process.returncode == 130
    assert not model.exists()


def test_version_is_the_installed_one(run):
    assert run("--version") == (0, f"sceneparse {version('sceneparse')}\n")
