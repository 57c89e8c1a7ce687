import tracemalloc

import pytest
from disks import files_limited_to, set_free_space

from sceneparse.core.temporary_store import TemporaryStore

SIZE = 100_000


def pieces_in_memory():
    """Store five pieces, check them, and return how many of them did not go to a disk."""
    store = TemporaryStore()
    tracemalloc.start()
    try:
        readers = [store.keep(bytes([number]) * SIZE) for number in range(5)]
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert [read() for read in readers] == [bytes([number]) * SIZE for number in range(5)]
    return held // SIZE


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SCENEPARSE_CACHE", str(tmp_path / "cache"))
    set_free_space(monkeypatch, lambda _: 10**12)
    return tmp_path / "cache"


def test_a_cache_that_cannot_be_made_gives_way_to_the_temporary_folder(cache):
    cache.touch()
    assert pieces_in_memory() == 0


def test_when_both_disks_fill_halfway_through_a_piece_the_rest_stay_in_memory():
    with files_limited_to(SIZE * 5 // 2):
        assert pieces_in_memory() == 1


def test_the_last_of_a_disk_is_left_for_the_model(monkeypatch):
    set_free_space(monkeypatch, lambda _: 10**8)
    assert pieces_in_memory() == 5
