"""Labels → polygons. Neighbours share their border point for point, so simplifying opens no gaps."""

from dataclasses import dataclass, field

import numpy as np

from sceneparse.core.kernels import kernel

# Just under a pixel: this straightens the stairs of a slanted line, and keeps a line one pixel wide.
TOLERANCE = 0.9


@dataclass(frozen=True)
class Polygon:
    """One 4-connected region. Rings are N×2 int64 x and y, at pixel corners, with the region to the right."""

    class_index: int  # of its class
    outer: np.ndarray
    filled_area: float  # before simplifying, and with its holes
    holes: list[np.ndarray] = field(default_factory=list)


def find_polygons(class_indices: np.ndarray, tolerance: float = TOLERANCE) -> list[Polygon]:
    """The regions of H×W uint8 labels, each before any that lies in its holes.

    No border moves further than `tolerance` pixels. A region that shrinks to a line is left out.
    """
    class_indices = np.ascontiguousarray(class_indices)
    starts = np.ones(class_indices.shape, bool)
    np.not_equal(class_indices[:, 1:], class_indices[:, :-1], out=starts[:, 1:])
    runs = np.append(np.flatnonzero(starts), class_indices.size)
    # For the left and the right end of each run of one class, the number of the region once it is traced.
    owners = np.full((len(runs) - 1, 2), -1)
    regions: list[Polygon] = []
    for end in range(owners.size):
        run, side = divmod(end, 2)
        if owners[run, side] >= 0:
            continue
        # In reading order, an outer ring is first met at a run's left end, and a hole at its right.
        owner = owners[run, 0] if side else len(regions)
        corners = _trace(class_indices, runs, owners, run, side, owner)
        ring = corners[_simplify(corners, tolerance), :2]
        if not side:
            regions.append(Polygon(int(class_indices.flat[runs[run]]), ring, ring_area(corners[:, :2])))
        elif len(ring) > 2:
            regions[owner].holes.append(ring)
    return sorted((each for each in regions if len(each.outer) > 2), key=lambda each: -each.filled_area)


def ring_area(ring: np.ndarray) -> float:
    """Positive for an outer ring, and negative for a hole."""
    x, y = ring.T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


@kernel
def _at(class_indices: np.ndarray, x: int, y: int, dx: int, dy: int) -> np.int64 | int:
    """The pixel that touches corner (x, y) on the diagonal (dx, dy), or -1 outside the image."""
    x, y = x + (dx - 1) // 2, y + (dy - 1) // 2
    return (
        np.int64(class_indices[y, x])
        if 0 <= y < class_indices.shape[0] and 0 <= x < class_indices.shape[1]
        else -1
    )


@kernel
def _trace(
    class_indices: np.ndarray, runs: np.ndarray, owners: np.ndarray, run: int, side: int, owner: int
) -> np.ndarray:
    """Walk once round a ring, marking `owners`. Each row is x, y and whether the point must stay."""
    height, width = class_indices.shape
    y, x = divmod(runs[run], width)
    inside = class_indices[y, x]
    x, y, dx, dy = (x + runs[run + 1] - runs[run], y, 0, 1) if side else (x, y + 1, 0, -1)
    start, corners = (x, y, dx, dy), []
    while True:
        if dy:
            pixel = y * width + x - 1 if dy > 0 else (y - 1) * width + x
            owners[np.searchsorted(runs, pixel + 1) - 1, (dy + 1) // 2] = owner
        x, y = x + dx, y + dy
        left, right = _at(class_indices, x, y, dx + dy, dy - dx), _at(class_indices, x, y, dx - dy, dy + dx)
        passed = _at(class_indices, x, y, dy - dx, -dx - dy)
        junction = (passed != left) + (left != right) + (right != inside) > 1
        fixed = junction or (x % width == 0 and y % height == 0)
        if fixed or right != inside or left == inside:
            corners.append((x, y, np.int64(fixed)))
        if right != inside:
            dx, dy = -dy, dx
        elif left == inside:
            dx, dy = dy, -dx
        if (x, y, dx, dy) == start:
            return np.array(corners)


@kernel
def _simplify(corners: np.ndarray, tolerance: float) -> np.ndarray:
    """Douglas–Peucker between the fixed points, with the same answer from either side of a border."""
    count = len(corners)
    keys = corners[:, 1] * 2**32 + corners[:, 0]
    kept = corners[:, 2] > 0
    if not kept.any():
        kept[keys.argmin()] = True
    first = kept.argmax()
    end = first + count
    while first < end:
        last = first + 1
        while not kept[last % count]:
            last += 1
        a, b = first % count, last % count
        a, b = (a, b) if keys[a] < keys[b] else (b, a)
        dx, dy = corners[b, 0] - corners[a, 0], corners[b, 1] - corners[a, 1]
        furthest, most = -1, tolerance**2
        for step in range(first + 1, last):
            point = step % count
            x, y = corners[point, 0] - corners[a, 0], corners[point, 1] - corners[a, 1]
            along = min(max((x * dx + y * dy) / max(dx * dx + dy * dy, 1), 0.0), 1.0)
            distance = (x - along * dx) ** 2 + (y - along * dy) ** 2
            if distance > most or (distance == most and furthest >= 0 and keys[point] < keys[furthest]):
                furthest, most = point, distance
        if furthest < 0:
            first = last
        else:
            kept[furthest] = True
    return kept
