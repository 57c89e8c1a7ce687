"""Square tiles of an image."""

import numpy as np

from sceneparse.core.errors import SceneParseError

SMALLEST_TILE, LARGEST_TILE = 32, 4096


def check_tile(tile: int) -> None:
    if tile not in range(SMALLEST_TILE, LARGEST_TILE + 1):
        raise SceneParseError(f"tile is {tile!r}; it must be from {SMALLEST_TILE} to {LARGEST_TILE} pixels")


def tile_at(image: np.ndarray, top: int, left: int, tile: int) -> np.ndarray:
    """A small image is mirrored to fill the tile, since a backbone would otherwise enlarge it."""
    part = image[top : top + tile, left : left + tile]
    return np.pad(part, [(0, tile - part.shape[0]), (0, tile - part.shape[1]), (0, 0)], "symmetric")
