"""Arrays kept in the cache folder, under a size cap."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from threading import Lock

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from sceneparse.core.cache_folder import RESERVED_BYTES, cache_cap, cache_folder, spare_bytes, write_to_cache
from sceneparse.core.files import WriteError
from sceneparse.parallel.process_group import current_group
from sceneparse.training.eviction import FEATURES_SUFFIX, CachedFiles, feature_files, idle_checkpoints

Arrays = dict[str, np.ndarray]

_MEMORY_BYTES = 1200 * 2**20


class FeatureCache:
    """Every entry goes to disk, so an interrupted or repeated run finds it; the first also stay in memory.

    A disk that is full or read-only only lowers the number of entries that fit.
    """

    def __init__(self) -> None:
        self._folder = cache_folder() / "features"
        group = current_group()  # the processes on a machine divide the room, and the files already there
        self._files = CachedFiles(
            (feature_files() + idle_checkpoints())[group.local_rank :: group.local_size]
        )
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._folder).close()
            # As much again as the disk's reserve is left for checkpoints.
            room = self._files.total + (spare_bytes(self._folder) - RESERVED_BYTES) // group.local_size
        except OSError:
            room = 0
        self.capacity = max(0, min(cache_cap() // group.local_size, room))
        self._kept: dict[str, Arrays] = {}
        self._room = _MEMORY_BYTES
        self._accounting = Lock()

    def entries_that_fit(self, size: int) -> int:
        return max(self.capacity, _MEMORY_BYTES) // size

    def get(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        if key in self._kept:
            return self._kept[key]
        path = self._folder / f"{key}{FEATURES_SUFFIX}"
        try:
            stored = path.read_bytes()
            arrays, is_new = load(stored), False
        except (OSError, SafetensorError):
            arrays = {name: np.ascontiguousarray(array) for name, array in compute().items()}
            stored, is_new = save(arrays), True
        with self._accounting:
            if len(stored) <= self._room:
                self._room -= len(stored)
                self._kept[key] = arrays
            if len(stored) > self.capacity:
                return arrays
            self._files.use(path, len(stored))
            self._files.shrink_to(self.capacity)
        if not is_new:
            with suppress(OSError):
                os.utime(path)
            return arrays
        try:
            write_to_cache(path, stored)
        except WriteError:  # which only costs computing the entry again
            with self._accounting:
                self._files.forget(path)
        return arrays
