import os
import time

import numpy as np
import pytest
import torch
from disks import files_limited_to, hidden_files, kill_while_writing, set_free_space
from scenes import scenes

import sceneparse
from sceneparse.core.cache_folder import RESERVED_BYTES
from sceneparse.core.progress import Progress
from sceneparse.training.cache import FeatureCache
from sceneparse.training.checkpoint import Checkpoint

STATE = {"elapsed": 1.0, "weights": torch.zeros(10_000)}


@pytest.fixture
def runs(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENEPARSE_CACHE", str(tmp_path))
    return tmp_path / "runs"


def start(runs, letter):
    return Checkpoint(runs / f"{letter * 32}.pt", Progress(quiet=False))


def written(runs, letter, days_ago):
    """The run is alive for as long as the result is kept."""
    checkpoint = start(runs, letter)
    checkpoint.write(STATE)
    os.utime(runs / f"{letter * 32}.pt", (time.time() - days_ago * 86400,) * 2)
    return checkpoint


def letters(runs):
    return "".join(sorted(path.name[0] for path in runs.glob("[!.]*")))


def test_an_abandoned_checkpoint_goes_after_a_month_unless_it_is_resumed_or_alive(runs):
    alive = [written(runs, *each) for each in [("a", 400), ("b", 31), ("c", 29), ("d", 400)]][:1]
    (runs / "mine.pt").touch()
    os.utime(runs / "mine.pt", (0, 0))
    assert start(runs, "d").read()["elapsed"] == 1
    assert letters(runs) == "acdm"
    alive[0].remove()
    assert (letters(runs), hidden_files(runs)) == ("cdm", [])


def test_checkpoints_count_towards_the_cap_and_the_oldest_go_first(runs, monkeypatch):
    alive = [written(runs, *each) for each in [("a", 9), ("b", 1), ("c", 3), ("d", 2)]][:1]
    monkeypatch.setenv("SCENEPARSE_CACHE_GB", "1e-4")
    start(runs, "e")
    assert letters(runs) == "abd"

    features = FeatureCache()
    alive.append(start(runs, "d"))
    features.get("large", lambda: {"x": np.zeros(90_000, np.uint8)})
    assert letters(runs) == "ad"


def test_on_a_disk_that_has_filled_the_cache_gives_back_the_room_for_the_model(runs, monkeypatch):
    written(runs, "a", 1)
    written(runs, "b", 2)
    set_free_space(monkeypatch, lambda _: RESERVED_BYTES - 1)
    start(runs, "c")
    assert letters(runs) == "a"


def test_the_next_run_clears_what_a_kill_left_in_the_cache(runs, tmp_path):
    kill_while_writing(runs / "a.pt", tmp_path / "features" / "a.sceneparse-features")
    (runs / f".{'a' * 32}.0123456789ab.sceneparse-in-use").touch()
    assert len(hidden_files(tmp_path)) == 5
    start(runs, "b").remove()
    assert hidden_files(tmp_path) == []


def test_a_full_disk_is_named_once_and_keeps_the_last_checkpoint(runs, monkeypatch, capsys):
    checkpoint = written(runs, "a", 0)
    with files_limited_to(20_000):
        checkpoint.write(STATE | {"elapsed": 2.0})
    set_free_space(monkeypatch, lambda _: 10**8)
    checkpoint.write(STATE | {"elapsed": 3.0})
    assert capsys.readouterr().err.count(f"{runs}: cannot keep a checkpoint") == 1
    assert checkpoint.read()["elapsed"] == 1


def test_a_cache_that_cannot_be_written_gives_the_same_model(runs, tmp_path, monkeypatch):
    def trained():
        settings = {"tile": 32, "superpixels": 10}
        return sceneparse.train(scenes(2), "plain-nn", steps=1, settings=settings, quiet=True).fingerprint({})

    expected = trained()
    (tmp_path / "file").touch()
    monkeypatch.setenv("SCENEPARSE_CACHE", str(tmp_path / "file" / "cache"))
    assert trained() == expected
