"""Working arrays that each thread keeps, since fresh memory can cost more than the work done in it."""

import math
import threading

import numpy as np

_MOST_BYTES = 2**23  # of one array
_kept = threading.local()


def scratch(name: str, shape: tuple[int, ...], dtype: type[np.generic]) -> np.ndarray:
    """Like `np.empty`, but good only until this thread asks for `name` again."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size > _MOST_BYTES:
        return np.empty(shape, dtype)
    if not hasattr(_kept, name):
        setattr(_kept, name, np.empty(_MOST_BYTES, np.uint8))  # only the part that gets used takes memory
    return getattr(_kept, name)[:size].view(dtype).reshape(shape)
