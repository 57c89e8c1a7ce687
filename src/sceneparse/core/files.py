"""Writing files so that an interruption never leaves half of one, and a failure names the file."""

import errno
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sceneparse.core.errors import SceneParseError
from sceneparse.core.locks import holding, is_older, remove_if_free

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
_NO_ROOM = (*_DISK_FULL, errno.EFBIG)
_UNFINISHED = re.compile(r"(\.[0-9a-f]{12}\.partial)(-lock|\.[^.]*)?")
# Version 0.2 took no lock, so only its age shows that one of its files is abandoned.
_UNLOCKED_SECONDS = 60


class WriteError(SceneParseError, OSError):
    def __init__(self, path: Path, cause: OSError) -> None:
        self.path, self.reason = path, cause.strerror or str(cause)
        advice = "free some space there, or write elsewhere" if cause.errno in _NO_ROOM else "write elsewhere"
        super().__init__(f"{path}: cannot write this file ({self.reason}); {advice}")
        self.errno = cause.errno

    @property
    def disk_is_full(self) -> bool:
        return self.errno in _DISK_FULL

    def __reduce__(self) -> tuple[object, ...]:
        return WriteError, (self.path, OSError(self.errno, self.reason))


@contextmanager
def replacing(path: Path, *, sweep: bool = True) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which becomes `path` if the block succeeds.

    What killed runs left in that folder goes first. To write many files, call `clear_unfinished` once and
    pass `sweep=False`.
    """
    with naming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    if sweep:
        clear_unfinished(path.parent)
    stem = f".{secrets.token_hex(6)}.partial"
    partial = path.with_name(stem + path.suffix)
    with holding(path.with_name(f"{stem}-lock")):
        try:
            try:
                yield partial
            except OSError as error:
                # The block may also read its input, or write other files.
                ours = error.errno in _NO_ROOM or str(error.filename).endswith(partial.name)
                if isinstance(error, WriteError) or not ours:
                    raise
                raise WriteError(path, error) from error
            with naming(path):
                partial.replace(path)
        finally:
            with suppress(OSError):
                partial.unlink()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """For a block that only writes `path`: the system's error for a failed write names no file."""
    try:
        yield
    except OSError as error:
        raise WriteError(path, error) from error


def clear_unfinished(folder: Path) -> None:
    """Remove the temporary files of `replacing` whose process has died."""
    try:
        names = [name for name in os.listdir(folder) if name.startswith(".")]  # noqa: PTH208 (no Path each)
    except OSError:
        return
    locks = []
    for match in filter(None, map(_UNFINISHED.fullmatch, names)):
        if match[2] == "-lock":
            locks.append(folder / match[0])
            continue
        partial, lock = folder / match[0], folder / f"{match[1]}-lock"
        if remove_if_free(lock) if lock.exists() else is_older(partial, _UNLOCKED_SECONDS):
            with suppress(OSError):
                partial.unlink()
    for lock in locks:  # a kill may come before the file is made, or after it is renamed
        remove_if_free(lock)
