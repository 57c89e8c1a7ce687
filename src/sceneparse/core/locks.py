"""Lock files that show which runs are alive. The system frees a lock however its process ends."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

# Where the file system has no locks, age alone tells a dead run from a live one.
_LONGEST_RUN_SECONDS = 7 * 86400
_POLL_SECONDS = 0.05


@contextmanager
def holding(path: Path, waiting: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Hold the lock at `path`, and leave no file behind. `waiting` is called once if another has it.

    Where no lock can be had, the block runs without: if nothing can be written there, its own writes say so.
    """
    lock = FileLock(path, thread_local=False)
    ours = True
    try:
        if not _try(lock):
            waiting()
            while not _try(lock):
                time.sleep(_POLL_SECONDS)
    except (OSError, NotImplementedError) as error:
        ours = not isinstance(error, PermissionError)
    try:
        yield
    finally:
        if ours:
            _remove(lock)


def remove_if_free(path: Path) -> bool:
    """Remove a lock file that a dead run left. False if its run is alive."""
    lock = FileLock(path, thread_local=False)
    try:
        if not _try(lock):
            return False
    except (OSError, NotImplementedError):
        if not is_older(path, _LONGEST_RUN_SECONDS):
            return False
    _remove(lock)
    return True


def is_older(path: Path, seconds: float) -> bool:
    try:
        return time.time() - path.stat().st_mtime > seconds
    except OSError:
        return False


def _try(lock: BaseFileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    if not Path(lock.lock_file).exists():  # its last holder removed it just now, so it guards nothing
        lock.release()
    return lock.is_locked


def _remove(lock: BaseFileLock) -> None:
    # Removed while still held, so that nobody takes it in between. Windows removes no open file.
    if os.name == "nt":
        lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()
    lock.release()
