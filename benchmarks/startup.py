"""Whole processes, beside the time that a peer takes only to be imported."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measuring import command, in_turns
from workloads import Workload

from sceneparse.experiments.tables import markdown

_PEER = "import segmentation_models_pytorch"


def run(scratch: Path, everything: bool) -> Iterator[str]:
    photo = Workload().folder(scratch, 1) / "images" / "0.jpg"

    def predict(**environment: str) -> None:
        command("predict", photo, "--out", tempfile.mkdtemp(dir=scratch), **environment)

    seconds = in_turns(
        {
            f'`python -c "{_PEER}"`': lambda: subprocess.run([sys.executable, "-c", _PEER], check=True),
            "`sceneparse predict photo.jpg`": predict,
            "`sceneparse --help`": lambda: command("--help"),
        }
    )
    uncompiled = {
        "the first `predict` after installing": lambda: predict(NUMBA_CACHE_DIR=str(scratch / "numba"))
    }
    seconds |= in_turns(uncompiled, rounds=1)
    peer = next(iter(seconds.values()))
    rows = ([name, f"{each:.2f}", f"{each / peer:.2f}"] for name, each in seconds.items())
    yield markdown(["process", "s", "relative"], rows)
