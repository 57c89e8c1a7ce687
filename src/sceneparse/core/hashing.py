"""Names for things that are kept, which change whenever the thing would."""

import hashlib

import numpy as np


def digest(*parts: object) -> str:
    """A name that changes with any of `parts`: arrays by their bytes, all else by its repr."""
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(
            np.ascontiguousarray(part).data if isinstance(part, np.ndarray) else repr(part).encode()
        )
    return hashed.hexdigest()[:32]
