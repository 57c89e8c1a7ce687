import numpy as np
import pytest
from disks import files_limited_to, set_free_space

from sceneparse.core.cache_folder import RESERVED_BYTES
from sceneparse.training import cache
from sceneparse.training.cache import FeatureCache


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENEPARSE_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "_MEMORY_BYTES", 0)
    return tmp_path / "features"


def value(store, key, computed):
    return store.get(key, lambda: {"x": np.full(1000, computed, np.uint8)})["x"][0]


def test_entries_outlive_memory_and_the_process(folder):
    assert value(FeatureCache(), "a", 1) == 1
    assert value(FeatureCache(), "a", 2) == 1


def test_the_least_recently_used_go_at_the_cap_and_other_files_stay(folder, monkeypatch):
    monkeypatch.setenv("SCENEPARSE_CACHE_GB", "2.5e-6")
    folder.mkdir()
    (folder / "mine.txt").write_text("x" * 9000)
    store = FeatureCache()
    for key in "abac":
        value(store, key, 1)
    assert sorted(path.stem for path in folder.iterdir()) == ["a", "c", "mine"]


def test_a_damaged_entry_is_computed_again(folder):
    value(FeatureCache(), "a", 1)
    next(folder.iterdir()).write_bytes(b"cut")
    assert value(FeatureCache(), "a", 2) == 2


def test_a_read_only_cache_is_still_read_and_promises_no_room(folder, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    value(FeatureCache(), "a", 1)
    for call in ("os.utime", "os.unlink", "tempfile.TemporaryFile"):
        monkeypatch.setattr(call, refuse)
    store = FeatureCache()
    assert (value(store, "a", 2), value(store, "b", 2), store.entries_that_fit(1000)) == (1, 2, 0)


def test_on_a_nearly_full_disk_old_entries_make_way_and_the_reserve_stays(folder, monkeypatch):
    value(FeatureCache(), "a", 1)
    set_free_space(monkeypatch, lambda _: 2 * RESERVED_BYTES + 1500)
    store = FeatureCache()
    for key in "bc":
        value(store, key, 1)
    assert (store.entries_that_fit(1100), sorted(path.stem for path in folder.iterdir())) == (2, ["b", "c"])


def test_an_entry_that_cannot_be_written_is_returned_and_takes_no_room(folder, monkeypatch):
    monkeypatch.setenv("SCENEPARSE_CACHE_GB", "2.5e-6")
    store = FeatureCache()
    value(store, "a", 1)
    with files_limited_to(500):
        assert [value(store, key, 2) for key in "bcd"] == [2, 2, 2]
    assert [path.stem for path in folder.iterdir()] == ["a"]
