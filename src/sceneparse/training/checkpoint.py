"""The file that lets an interrupted training go on."""

from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch

from sceneparse.core.files import replacing
from sceneparse.core.progress import Progress


class Checkpoint:
    def __init__(self, path: Path, progress: Progress) -> None:
        self._path, self._progress = path, progress

    def read(self) -> dict[str, Any] | None:
        """None if it is missing, or damaged by a power cut: either way the run starts afresh."""
        try:
            state = torch.load(self._path, map_location="cpu", weights_only=True)
        except (OSError, EOFError, RuntimeError, UnpicklingError):
            return None
        self._progress.say(f"Resuming an interrupted run, {state['elapsed']:.0f} s in.")
        return state

    def write(self, state: dict[str, Any]) -> None:
        with replacing(self._path) as partial:
            torch.save(state, partial)

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)
