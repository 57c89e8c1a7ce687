"""The file that lets an interrupted training go on."""

import io
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch

from sceneparse.core.cache_folder import write_to_cache
from sceneparse.core.files import WriteError
from sceneparse.core.progress import Progress
from sceneparse.training.eviction import in_use, prune_cache


class Checkpoint:
    """Safe from eviction while this object lives. Training goes on without one that cannot be written."""

    def __init__(self, path: Path, progress: Progress) -> None:
        self._path, self._progress = path, progress
        self._has_failed = False
        lock = ExitStack()
        lock.enter_context(in_use(path))
        self._release = weakref.finalize(self, lock.close)
        prune_cache()

    def read(self) -> dict[str, Any] | None:
        """None if it is missing, or damaged by a power cut: either way the run starts afresh."""
        try:
            state = torch.load(self._path, map_location="cpu", weights_only=True)
        except (OSError, EOFError, RuntimeError, UnpicklingError):
            return None
        self._progress.say(f"Resuming an interrupted run, {state['elapsed']:.0f} s in.")
        return state

    def write(self, state: dict[str, Any]) -> None:
        # Through memory, since PyTorch's own error for a failed write hides the cause.
        content = io.BytesIO()
        torch.save(state, content)
        try:
            write_to_cache(self._path, content.getbuffer())
        except WriteError as error:
            if not self._has_failed:
                self._progress.say(
                    f"{self._path.parent}: cannot keep a checkpoint there ({error.reason}). "
                    "Training goes on, but an interruption would lose it; "
                    "set SCENEPARSE_CACHE to a writable folder with room."
                )
            self._has_failed = True

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()
        self._release()
