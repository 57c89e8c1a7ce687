"""Bytes put aside on disk for as long as something refers to them."""

import os
import tempfile
import weakref
from collections.abc import Callable
from functools import partial
from threading import Lock

from sceneparse.core.cache_folder import cache_folder


class TemporaryStore:
    """One nameless file, so that even a killed process leaves nothing behind. Threads may share it."""

    def __init__(self) -> None:
        # Not the system's temporary folder, which is often memory.
        cache_folder().mkdir(parents=True, exist_ok=True)
        self._file = tempfile.TemporaryFile(dir=cache_folder())  # noqa: SIM115 (closed with this object)
        self._seeking = Lock()
        weakref.finalize(self, self._file.close)

    def keep(self, content: bytes) -> Callable[[], bytes]:
        """Store `content`, and return the way to get it back."""
        with self._seeking:
            start = self._file.seek(0, os.SEEK_END)
            self._file.write(content)
        return partial(self._read, start, len(content))

    def _read(self, start: int, length: int) -> bytes:
        with self._seeking:
            self._file.seek(start)
            return self._file.read(length)
