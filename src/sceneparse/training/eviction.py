"""Keeping the cache folder under its cap. The least recently used features and checkpoints go first."""

import re
import secrets
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from sceneparse.core.cache_folder import cache_cap, cache_folder, spare_bytes
from sceneparse.core.files import clear_unfinished
from sceneparse.core.locks import holding, is_older, remove_if_free

FEATURES_SUFFIX = ".sceneparse-features"
_ABANDONED_SECONDS = 30 * 86400
# SCENEPARSE_CACHE may name a folder where the user keeps a runs/best.pt.
_CHECKPOINT = re.compile(r"[0-9a-f]{32}\.pt")
_IN_USE = ".sceneparse-in-use"


class CachedFiles:
    """Sizes by path, in the order of their last use."""

    def __init__(self, paths: Iterable[Path]) -> None:
        found = []
        for path in paths:
            with suppress(OSError):  # another run has just evicted it
                found.append((path.stat(), path))
        self._sizes = {path: stat.st_size for stat, path in sorted(found, key=lambda each: each[0].st_mtime)}
        self.total = sum(self._sizes.values())

    def use(self, path: Path, size: int) -> None:
        self.forget(path)
        self._sizes[path] = size
        self.total += size

    def forget(self, path: Path) -> None:
        self.total -= self._sizes.pop(path, 0)

    def shrink_to(self, capacity: int) -> None:
        while self.total > capacity:
            oldest = next(iter(self._sizes))
            self.forget(oldest)
            _evict(oldest)


def feature_files() -> list[Path]:
    return [path for path in _files_in("features") if path.name.endswith(FEATURES_SUFFIX)]


def idle_checkpoints() -> list[Path]:
    return [path for path in _files_in("runs") if _CHECKPOINT.fullmatch(path.name) and not _is_in_use(path)]


def in_use(checkpoint: Path) -> AbstractContextManager[None]:
    """Within this block, no run evicts it. Each run has a lock of its own, so that none waits."""
    return holding(checkpoint.with_name(f".{checkpoint.stem}.{secrets.token_hex(6)}{_IN_USE}"))


def prune_cache() -> None:
    """Remove what killed runs left, checkpoints that nobody came back to, and whatever is over the cap."""
    for name in ("features", "runs"):
        clear_unfinished(cache_folder() / name)
    for path in _files_in("runs"):
        if path.name.endswith(_IN_USE):
            remove_if_free(path)
    for path in idle_checkpoints():
        if is_older(path, _ABANDONED_SECONDS):
            _evict(path)
    files = CachedFiles(feature_files() + idle_checkpoints())
    files.shrink_to(cache_cap())
    with suppress(OSError):  # if the disk has filled since, the model needs the room more
        files.shrink_to(max(0, files.total + spare_bytes(cache_folder())))


def _evict(path: Path) -> None:
    with suppress(OSError):
        if path.name.endswith(FEATURES_SUFFIX) or not _is_in_use(path):
            path.unlink()


def _is_in_use(checkpoint: Path) -> bool:
    return not all(map(remove_if_free, checkpoint.parent.glob(f".{checkpoint.stem}.*{_IN_USE}")))


def _files_in(name: str) -> list[Path]:
    try:
        return sorted((cache_folder() / name).iterdir(), key=lambda path: path.name)
    except OSError:
        return []
