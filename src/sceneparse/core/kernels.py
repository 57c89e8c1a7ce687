"""The one way that loops over pixels and graphs are compiled: on first use, cached, and free of the GIL."""

import logging
from collections.abc import Callable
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
        return njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # Numba can write neither beside the package nor in the user's cache folder.
        _uncached.append(function)
        return njit(nogil=True, **options)(function)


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
