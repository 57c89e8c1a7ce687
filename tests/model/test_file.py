from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save_file

from sceneparse import SceneClass, SceneParseError
from sceneparse.model import file as store

MODEL = store.Model(
    "rcpn",
    {"width": 60},
    (SceneClass(300, "café", (1, 2, 3)),),
    {"seed": 1},
    {"matrix": np.arange(600, dtype=np.float16).reshape(20, 30).T, "count": np.array(5)},
    {"features": b"\x00graph"},
)


@pytest.fixture
def path(tmp_path):
    store.write_model(MODEL, tmp_path / "model.safetensors")
    return tmp_path / "model.safetensors"


def test_a_model_comes_back_whole(path):
    read = store.read_model(path)
    np.testing.assert_equal(read.weights, MODEL.weights)
    assert replace(read, weights={}) == replace(MODEL, weights={})


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: data[:-99] + b"\xff" + data[-98:],
        lambda data: data[20:],
        lambda data: data.replace(b"300", b"301"),
    ],
    ids=["empty", "cut short", "one byte changed", "no header", "a class changed"],
)
def test_a_damaged_file_is_named(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(SceneParseError, match=r"model\.safetensors: damaged"):
        store.read_model(path)


@pytest.mark.parametrize(
    ("metadata", "message"),
    [(None, "not a sceneparse model"), ({"format_version": "99", "method": "x"}, "upgrade sceneparse")],
)
def test_a_foreign_or_newer_file_is_explained(path, metadata, message):
    save_file({"x": np.zeros(1)}, path, metadata)
    with pytest.raises(SceneParseError, match=message):
        store.read_model(path)


def test_an_interrupted_save_leaves_the_old_file_and_nothing_else(path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    before = path.read_bytes()
    monkeypatch.setattr(store.os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        store.write_model(replace(MODEL, method="other"), path)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == before
