"""Arrays kept in the cache folder, under a size cap."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from sceneparse.core.cache_folder import cache_folder
from sceneparse.core.errors import SceneParseError
from sceneparse.core.files import replacing
from sceneparse.parallel.process_group import current_group

Arrays = dict[str, np.ndarray]

_MEMORY_BYTES = 1200 * 2**20
_DEFAULT_GIGABYTES = 10
_SUFFIX = ".sceneparse-features"


class FeatureCache:
    """Every entry goes to disk, so an interrupted or repeated run finds it; the first also stay in memory."""

    def __init__(self) -> None:
        self._folder = cache_folder() / "features"
        group = current_group()  # the processes on a machine divide the cap, and the entries already there
        gigabytes = os.environ.get("SCENEPARSE_CACHE_GB", _DEFAULT_GIGABYTES)
        try:
            self.capacity = max(0, int(float(gigabytes) * 1e9)) // group.local_size
        except (ValueError, OverflowError) as error:
            raise SceneParseError(f"SCENEPARSE_CACHE_GB is '{gigabytes}'; it must be a number") from error
        self._kept: dict[str, Arrays] = {}
        self._room = _MEMORY_BYTES
        self._accounting = Lock()
        found = []
        for path in sorted(self._folder.glob(f"*{_SUFFIX}"))[group.local_rank :: group.local_size]:
            with suppress(FileNotFoundError):  # another run has just evicted it
                found.append((path.stat(), path))
        # Least recently used first.
        self._sizes = {path: stat.st_size for stat, path in sorted(found, key=lambda each: each[0].st_mtime)}
        self._total = sum(self._sizes.values())

    def entries_that_fit(self, size: int) -> int:
        return max(self.capacity, _MEMORY_BYTES) // size

    def get(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        if key in self._kept:
            return self._kept[key]
        path = self._folder / f"{key}{_SUFFIX}"
        try:
            stored = path.read_bytes()
            arrays = load(stored)
            path.touch()
        except (OSError, SafetensorError):
            arrays = {name: np.ascontiguousarray(array) for name, array in compute().items()}
            stored = save(arrays)
            # A full disk only costs computing the entry again.
            with suppress(OSError), replacing(path) as partial:
                partial.write_bytes(stored)
        with self._accounting:
            self._account(path, len(stored))
            if len(stored) <= self._room:
                self._room -= len(stored)
                self._kept[key] = arrays
        return arrays

    def _account(self, path: Path, size: int) -> None:
        self._total += size - self._sizes.pop(path, 0)
        self._sizes[path] = size
        while self._total > self.capacity:
            oldest = next(iter(self._sizes))
            self._total -= self._sizes.pop(oldest)
            oldest.unlink(missing_ok=True)
