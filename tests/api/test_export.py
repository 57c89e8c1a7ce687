import errno
from pathlib import Path

import pytest

import sceneparse

MODEL = Path(__file__).parents[1] / "model" / "format1" / "rcnn3.safetensors"


def test_a_full_disk_is_named_and_leaves_a_folder_that_can_be_used_again(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        with pytest.raises(sceneparse.SceneParseError, match=r"labeller\.onnx: cannot write"):
            sceneparse.export(MODEL, tmp_path)
    sceneparse.export(MODEL, tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"labeller.onnx", "classes.json", "README.md"}
