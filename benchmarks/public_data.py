"""The public data sets under SCENEPARSE_DATA."""

import os
import sys
from functools import cache
from pathlib import Path

from sceneparse.data import Dataset
from sceneparse.experiments.benchmark_sets import BenchmarkSets


def root() -> Path:
    return Path(
        os.environ.get("SCENEPARSE_DATA") or sys.exit("Set SCENEPARSE_DATA; see docs/performance.md.")
    )


@cache
def open_split(name: str, part: str) -> Dataset:
    """`part` is "train" or "test"."""
    return getattr(BenchmarkSets(root()).split(name), part)
