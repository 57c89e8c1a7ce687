"""Divides the cores among ONNX Runtime, PyTorch and our own threads, so that they do not compete."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from typing import TypeVar

from sceneparse.parallel.cores import usable_cores

_Result = TypeVar("_Result")

_callers: list[int] = []  # threads that are predicting now, ours or the user's
_aside: list[int] = []  # those of them that have lent a core to `beside`
_pools: list[int] = []  # the sizes of our pools that are at work


def cores_per_call() -> int:
    """How many cores one prediction may use now."""
    share = usable_cores() // max(1, len(_callers), sum(_pools))
    return max(1, share - (threading.get_ident() in _aside))


@contextmanager
def calling() -> Iterator[None]:
    with _listed(_callers, threading.get_ident()):
        yield


@contextmanager
def pooling(threads: int) -> Iterator[None]:
    """Between predictions a pool's threads decode and write, so they hold their cores throughout."""
    with _listed(_pools, threads):
        yield


@contextmanager
def beside(work: Callable[[], _Result]) -> Iterator[Callable[[], _Result]]:
    """Run `work` on a core of its own during the block, and yield the function that gives its result.

    With two cores it waits its turn instead: the network gains as much from the second.
    """
    if cores_per_call() <= 2:
        yield work
        return
    with _listed(_aside, threading.get_ident()):
        yield _side_threads().submit(copy_context().run, work).result


@contextmanager
def _listed(entries: list[int], entry: int) -> Iterator[None]:
    entries.append(entry)
    try:
        yield
    finally:
        entries.remove(entry)


@cache
def _side_threads() -> ThreadPoolExecutor:
    """Kept, since starting a thread is slow beside a `fast` model."""
    return ThreadPoolExecutor(usable_cores(), "sceneparse")


if hasattr(os, "register_at_fork"):
    # A forked worker inherits every library's pool without its threads, so it keeps to one core for good.
    os.register_at_fork(after_in_child=lambda: _pools.append(usable_cores()))
