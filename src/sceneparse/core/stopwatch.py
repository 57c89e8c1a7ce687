"""Where a prediction's time goes, stage by stage."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import perf_counter

_seconds: ContextVar[dict[str, float]] = ContextVar("seconds")


@contextmanager
def recording() -> Iterator[dict[str, float]]:
    """Yield the seconds of each `stage` that runs within the block."""
    seconds: dict[str, float] = {}
    token = _seconds.set(seconds)
    try:
        yield seconds
    finally:
        _seconds.reset(token)


@contextmanager
def stage(name: str) -> Iterator[None]:
    started = perf_counter()
    yield
    seconds = _seconds.get({})
    seconds[name] = seconds.get(name, 0.0) + perf_counter() - started
