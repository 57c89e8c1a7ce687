"""How square tiles cover an image."""

import numpy as np

from sceneparse.core.errors import SceneParseError

SMALLEST_TILE, LARGEST_TILE = 32, 4096


def check_tile(tile: int) -> None:
    if tile not in range(SMALLEST_TILE, LARGEST_TILE + 1):
        raise SceneParseError(f"tile is {tile!r}; it must be from {SMALLEST_TILE} to {LARGEST_TILE} pixels")


def tile_starts(length: int, tile: int, overlap: int) -> list[int]:
    """The fewest evenly spaced tiles that cover `length`, and overlap by at least this much."""
    slack = max(0, length - tile)
    return np.linspace(0, slack, -(-slack // (tile - overlap)) + 1).round().astype(int).tolist()


def tile_at(image: np.ndarray, top: int, left: int, tile: int) -> np.ndarray:
    """A small image is mirrored to fill the tile, since a backbone would otherwise enlarge it."""
    part = image[top : top + tile, left : left + tile]
    return np.pad(part, [(0, tile - part.shape[0]), (0, tile - part.shape[1]), (0, 0)], "symmetric")
