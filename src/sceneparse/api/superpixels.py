"""`superpixels`, for any image that `Parser.predict` takes."""

from typing import Any

import numpy as np

from sceneparse.data import read_image
from sceneparse.regions.superpixels import find_superpixels


def superpixels(image: Any, count: int = 100, method: str = "ers") -> np.ndarray:
    """H×W int32 ids, counted from 0, of about `count` connected regions. `method` is "ers" or "slic"."""
    return find_superpixels(read_image(image), count, method)
