"""Turn a clustering of pixels into an exact number of 4-connected regions.

A run is a stretch of one row with one label, and a piece is a 4-connected set of runs with one label. The
pieces that matter most become the regions, and each of the others joins its neighbour nearest in colour.

Whether a run ends or two labels match is unpredictable, so the loops that make lists do not branch: they
always write an entry, and count it only if it is wanted.
"""

import numpy as np

from sceneparse.core.kernels import kernel
from sceneparse.regions.disjoint_sets import find_root, number_sets
from sceneparse.regions.scratch import scratch

# A piece matters by its size times its contrast with the larger pieces around it. The floor, in the units
# of the colours, keeps flat areas divided, and the cap keeps specks from outbidding them.
_CONTRAST_FLOOR, _CONTRAST_CAP = 24, 300

_NO_NEIGHBOUR = 1 << 62


def connect_regions(labels: np.ndarray, planes: np.ndarray, count: int) -> np.ndarray:
    """Make `count` connected regions from a clustering that has at least as many pieces.

    Args:
        labels: H×W uint32 clusters, contiguous. The result takes over its memory.
        planes: H×3×W int16 colours.

    Returns:
        H×W int32 ids, in raster order.
    """
    starts = scratch("starts", (labels.size + 1,), np.uint32)
    clusters = scratch("clusters", (labels.size,), np.uint32)
    runs = _find_runs(labels, starts, clusters)

    links = scratch("links", (2 * runs, 2), np.uint32)
    contacts = scratch("contacts", (3 * runs, 3), np.uint32)
    linked, touching = _pair_runs(starts, clusters[:runs], labels.shape[1], links, contacts)
    piece_of_run = np.arange(runs, dtype=np.uint32)
    _unite(links[:linked], piece_of_run)
    pieces = number_sets(piece_of_run)

    sizes, colors = np.zeros(pieces, np.int64), np.zeros((pieces, 3), np.int64)
    contrasts = np.full(pieces, _CONTRAST_CAP, np.int64)
    _measure_pieces(starts, piece_of_run, planes, sizes, colors)
    _compare_pieces(contacts[:touching], piece_of_run, sizes, colors, contrasts)
    kept = _largest(sizes * (_CONTRAST_FLOOR + contrasts), count)

    region_of_piece = np.arange(pieces, dtype=np.uint32)
    _absorb_pieces(contacts[:touching], kept, region_of_piece)
    number_sets(region_of_piece)
    _paint(labels.reshape(-1), region_of_piece.take(piece_of_run))
    return labels.view(np.int32)


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """A mask of the `count` largest values. Ties are taken at even steps, to spread them over the image."""
    threshold = np.partition(values, -count)[-count]
    chosen = values > threshold
    ties = np.flatnonzero(values == threshold)
    missing = count - np.count_nonzero(chosen)
    chosen[ties[np.arange(missing) * len(ties) // missing]] = True
    return chosen


@kernel
def _find_runs(labels: np.ndarray, starts: np.ndarray, clusters: np.ndarray) -> int:
    """Record each run's first pixel and label, and replace `labels` with run numbers. Returns how many."""
    height, width = labels.shape
    runs = 0
    for y in range(height):
        previous = -1
        for x in range(width):
            label = labels[y, x]
            starts[np.uint64(runs)], clusters[np.uint64(runs)] = y * width + x, label
            runs += label != previous
            previous = label
            labels[y, x] = runs - 1
    starts[runs] = height * width
    return runs


@kernel
def _pair_runs(
    starts: np.ndarray, clusters: np.ndarray, width: int, links: np.ndarray, contacts: np.ndarray
) -> tuple[np.uint64, np.uint64]:
    """List runs that touch: those of one cluster in `links`, the rest in `contacts`. Returns both counts."""
    linked = touching = upper = lower = np.uint64(0)
    for run in range(len(clusters)):
        contacts[touching, 0], contacts[touching, 1] = run - 1, run
        touching += np.uint64(np.uint32(starts[run]) % np.uint32(width) != 0)
        lower += np.uint64(starts[run] < width)

    # Two cursors cross the image one row apart, and the one whose run ends first moves on.
    ends = starts[1:]
    while lower < len(clusters):
        links[linked, 0], links[linked, 1] = upper, lower
        contacts[touching, 0], contacts[touching, 1] = upper, lower
        linked += np.uint64(clusters[upper] == clusters[lower])
        touching += np.uint64(clusters[upper] != clusters[lower])
        upper_end, lower_end = ends[upper] + width, ends[lower]
        upper += np.uint64(upper_end <= lower_end)
        lower += np.uint64(lower_end <= upper_end)
    return linked, touching


@kernel
def _unite(links: np.ndarray, parent: np.ndarray) -> None:
    for k in range(len(links)):
        a, b = find_root(parent, links[k, 0]), find_root(parent, links[k, 1])
        parent[max(a, b)] = min(a, b)


@kernel
def _measure_pieces(
    starts: np.ndarray, piece_of_run: np.ndarray, planes: np.ndarray, sizes: np.ndarray, colors: np.ndarray
) -> None:
    """Each piece's size and mean colour, with a run's middle pixel standing for the run."""
    width = np.uint32(planes.shape[2])
    for run in range(len(piece_of_run)):
        piece, length = piece_of_run[run], np.int64(starts[run + 1] - starts[run])
        y, x = divmod(np.uint32(starts[run] + length // 2), width)
        sizes[piece] += length
        for channel in range(3):
            colors[piece, channel] += length * planes[y, channel, x]
    for piece in range(len(sizes)):
        for channel in range(3):
            colors[piece, channel] = colors[piece, channel] / sizes[piece]


@kernel
def _compare_pieces(
    contacts: np.ndarray,
    piece_of_run: np.ndarray,
    sizes: np.ndarray,
    colors: np.ndarray,
    contrasts: np.ndarray,
) -> None:
    """Rewrite each contact as (piece, piece, colour distance), which bounds the smaller piece's contrast."""
    for k in range(len(contacts)):
        a, b = piece_of_run[contacts[k, 0]], piece_of_run[contacts[k, 1]]
        distance = 0
        for channel in range(3):
            distance += abs(colors[a, channel] - colors[b, channel])
        contacts[k, 0], contacts[k, 1], contacts[k, 2] = a, b, distance
        smaller = a if sizes[a] < sizes[b] else b
        contrasts[smaller] = min(contrasts[smaller], distance)


@kernel
def _absorb_pieces(contacts: np.ndarray, kept: np.ndarray, parent: np.ndarray) -> None:
    """Unite pieces in `parent` until every set holds one kept piece. Overwrites the other arguments.

    In each round, as in Borůvka's algorithm, every set without a kept piece joins its nearest neighbour.
    That at least halves their number.
    """
    nearest = np.empty(len(parent), np.int64)  # a distance in the upper half, the neighbour in the lower
    live = _drop_settled(contacts, kept, parent)
    while live:
        nearest[:] = _NO_NEIGHBOUR
        for k in range(live):
            a, b, distance = contacts[k, 0], contacts[k, 1], np.int64(contacts[k, 2])
            nearest[a] = min(nearest[a], distance << 32 | b)
            nearest[b] = min(nearest[b], distance << 32 | a)
        for piece in range(len(parent)):
            a = find_root(parent, np.uint32(piece))
            if nearest[piece] != _NO_NEIGHBOUR and not kept[a]:
                b = find_root(parent, np.uint32(nearest[piece]))
                parent[max(a, b)] = min(a, b)
                kept[a] = kept[b]
        for piece in range(len(parent)):
            parent[piece] = parent[parent[piece]]
        live = _drop_settled(contacts[:live], kept, parent)


@kernel
def _drop_settled(contacts: np.ndarray, kept: np.ndarray, root: np.ndarray) -> int:
    """Move to the front the contacts between sets that may yet unite, named by root. Returns how many."""
    live = 0
    for k in range(len(contacts)):
        a, b, slot = root[contacts[k, 0]], root[contacts[k, 1]], np.uint64(live)
        contacts[slot, 0], contacts[slot, 1], contacts[slot, 2] = a, b, contacts[k, 2]
        live += (a != b) & ~(kept[a] & kept[b])
    return live


@kernel
def _paint(run_of_pixel: np.ndarray, region_of_run: np.ndarray) -> None:
    for pixel in range(len(run_of_pixel)):
        run_of_pixel[pixel] = region_of_run[run_of_pixel[pixel]]
