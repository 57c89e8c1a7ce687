"""Bytes put aside on disk for as long as something refers to them."""

import os
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Lock
from typing import IO

from sceneparse.core.cache_folder import cache_folder, spare_bytes


class TemporaryStore:
    """Nameless files, so that even a killed process leaves nothing behind. Threads may share it.

    What the cache folder has no room for goes to the system's temporary folder, and then stays in memory.
    """

    def __init__(self) -> None:
        self._places = _places()
        self._seeking = Lock()
        self._move_on()

    def keep(self, content: bytes) -> Callable[[], bytes]:
        """Store `content`, and return the way to get it back."""
        with self._seeking:
            while self._place:
                folder, file = self._place
                with suppress(OSError):
                    start = file.seek(0, os.SEEK_END)
                    if spare_bytes(folder) >= len(content) and file.write(content) == len(content):
                        return partial(self._read, file, start, len(content))
                self._move_on()
        return lambda: content

    def _move_on(self) -> None:
        self._place = next(self._places, None)
        if self._place:
            weakref.finalize(self, self._place[1].close)

    def _read(self, file: IO[bytes], start: int, length: int) -> bytes:
        with self._seeking:
            file.seek(start)
            return file.read(length)


def _places() -> Iterator[tuple[Path, IO[bytes]]]:
    # The system's folder comes second, since it is often memory.
    for find in (cache_folder, tempfile.gettempdir):
        with suppress(OSError):
            folder = Path(find())
            folder.mkdir(parents=True, exist_ok=True)
            # Unbuffered, so that a write that fails does so at once.
            yield folder, tempfile.TemporaryFile(buffering=0, dir=folder)  # noqa: SIM115 (closed with the store)
