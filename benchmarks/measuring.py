"""Clocks and memory gauges that every benchmark shares. Memory is read from Linux's /proc."""

import ctypes
import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from sceneparse.parallel.cores import usable_cores

# The child reports its own peak. Its ru_maxrss would start from this process's.
_REPORTING = (
    "import atexit, runpy; atexit.register(lambda: print(open('/proc/self/status').read())); "
    "runpy.run_module('sceneparse')"
)


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float  # a command's peak, or how far a call raised this process's
    busy: float  # the share of the cores

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mebibytes:,.0f} MiB"


def command(*arguments: object, **environment: str) -> Cost:
    """One whole `sceneparse` process."""
    started, used = time.perf_counter(), _processor_seconds(resource.RUSAGE_CHILDREN)
    words = [sys.executable, "-c", _REPORTING, *map(str, arguments)]
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        sys.exit(done.stderr)
    seconds, used = time.perf_counter() - started, _processor_seconds(resource.RUSAGE_CHILDREN) - used
    return Cost(seconds, _peak(done.stdout), used / seconds / usable_cores())


def call(work: Callable[[], object]) -> Cost:
    ctypes.CDLL(None).malloc_trim(0)  # or memory that earlier work freed would hide this call's
    Path("/proc/self/clear_refs").write_text("5")  # the peak starts again from the present size
    before = _peak(Path("/proc/self/status").read_text())
    started, used = time.perf_counter(), _processor_seconds(resource.RUSAGE_SELF)
    work()
    seconds, used = time.perf_counter() - started, _processor_seconds(resource.RUSAGE_SELF) - used
    return Cost(
        seconds, _peak(Path("/proc/self/status").read_text()) - before, used / seconds / usable_cores()
    )


def in_turns(
    works: Mapping[str, Callable[[], object]], rounds: int = 3, rest: float = 0.2
) -> dict[str, float]:
    """Each one's best time. Taking turns gives all the same share of a busy machine's bad moments."""
    best = dict.fromkeys(works, float("inf"))
    for _ in range(rounds):
        for name, work in works.items():
            time.sleep(rest)  # the last library's threads stop spinning
            started = time.perf_counter()
            work()
            best[name] = min(best[name], time.perf_counter() - started)
    return best


def _processor_seconds(who: int) -> float:
    return sum(resource.getrusage(who)[:2])


def _peak(status: str) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[-1]) / 1024
