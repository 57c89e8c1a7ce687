"""The one way that loops over pixels and graphs are compiled: on first use, cached, and free of the GIL."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from numba import njit
from numba.core import event

_uncached: list[object] = []


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """A decorator, with or without Numba's `options`."""
    if function is None:
        return partial(kernel, **options)
    try:
        compiled: Any = njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # Numba can write neither beside the package nor in the user's cache folder.
        _uncached.append(function)
        return njit(nogil=True, **options)(function)
    # Numba fails the call if it cannot store what it has just compiled, and has no option against that.
    with suppress(AttributeError):
        compiled._cache.save_overload = _if_there_is_room(compiled._cache.save_overload)
    return compiled


def _if_there_is_room(save: Callable[..., None]) -> Callable[..., None]:
    def attempt(*arguments: Any) -> None:
        with suppress(OSError):
            save(*arguments)

    return attempt


@cache
def _explain_the_wait() -> None:
    logging.getLogger("sceneparse").info(
        "Compiling kernels, which takes some seconds. Set NUMBA_CACHE_DIR to a writable folder to keep them."
        if _uncached
        else "Compiling kernels for this processor, which takes some seconds. Later runs reuse them."
    )


class _Compiling(event.Listener):
    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"].py_func.__module__.startswith("sceneparse."):
            _explain_the_wait()

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Compiling())
