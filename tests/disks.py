"""Disks that are full, and writers that are killed. Both work for root too."""

import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

_WRITER = """
import sys
from pathlib import Path
from contextlib import ExitStack
from sceneparse.core.files import replacing
with ExitStack() as stack:
    for path in sys.argv[1:]:
        stack.enter_context(replacing(Path(path))).write_text("theirs")
    print(flush=True)
    sys.stdin.read()
"""


@contextmanager
def files_limited_to(size):
    """The system cuts a write short at this size, and fails the next, as on a full disk."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def set_free_space(monkeypatch, free):
    """`free` gives a folder's free bytes."""
    monkeypatch.setattr("shutil.disk_usage", lambda folder: SimpleNamespace(free=free(folder)))


@contextmanager
def another_process(*arguments, script=_WRITER):
    """One that has reached its first `print`: by default, halfway through writing some files."""
    command = [sys.executable, "-c", script, *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process


def kill_while_writing(*paths):
    with another_process(*paths) as process:
        process.kill()


def hidden_files(folder):
    return sorted(path.name for path in folder.rglob(".*"))
