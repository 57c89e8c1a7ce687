"""Entropy rate superpixels (Liu, Tuzel, Ramalingam and Chellappa, 2011).

Pixels are the vertices of a graph. Edges are added greedily, by how much they raise the entropy rate of a
random walk on it and the balance of the clusters' sizes, until the wanted number of clusters is left.

Edge 2p joins pixel p to its right neighbour, and edge 2p + 1 to the one below. The paper's diagonal edges
count towards the self-loops but are never added, so that every cluster is 4-connected.

With f(x) = x·log₂x, an edge of weight w whose ends have self-loops l and m, in clusters of s and t pixels,
gains f(l) + f(m) − f(l − w) − f(m − w) − 2f(w) in entropy rate and loses f(s + t) − f(s) − f(t) in balance.
The paper's normalisations only shift and scale the gains, so they are folded into β.
"""

import math

import numpy as np

from sceneparse.core.kernels import kernel
from sceneparse.regions.disjoint_sets import find_root, number_sets

SIGMA = 20.0  # 5 a channel would be 15; this follows labelled boundaries a little better
BALANCE = 0.5  # β as a share of the best first gain, for each cluster wanted

# Keeps logarithms finite, and products clear of denormal numbers, which are slow.
_TINY = np.float32(1e-12)

# The queue has this many buckets for gains above zero, and three times as many for those below.
_STEPS = 32
_BUCKETS = 4 * _STEPS

# A bucket is a stack of edges in linked blocks, since a link for every edge would miss the cache at each.
_BLOCK = 256

# Edges join the queue tile by tile, shuffled within each. In raster order, ties would cut flat areas into
# stripes; shuffled as a whole, a large image would miss the cache at every edge.
_TILE = 32
_TILE_ORDER = np.random.RandomState(0).permutation(2 * _TILE * _TILE)


def entropy_rate_superpixels(image: np.ndarray, count: int) -> np.ndarray:
    """H×W×3 uint8 → H×W int32 ids of exactly `count` regions, for 1 ≤ count < H·W."""
    height, width = image.shape[:2]
    weights, loops = _build_graph(image)
    gains = np.zeros_like(weights)
    _first_gains(weights, loops, width, gains)
    # Where no two neighbours are alike the gains are only rounding errors, and balance should decide.
    best = max(float(gains.max()), 1e-6)
    beta = BALANCE * count / (height * width)

    queue = _empty_queue(len(weights))
    _fill_queue(weights, width, gains / best - 2 * beta, *queue)
    parent = np.arange(height * width, dtype=np.uint32)
    _add_edges(weights, loops, width, *queue, 1 / best, beta, count, parent)
    number_sets(parent)
    return parent.view(np.int32).reshape(height, width)


def _build_graph(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Flat float32 edge weights, 0 for an edge that would leave the image, and each pixel's self-loop."""
    planes = image.transpose(2, 0, 1).astype(np.int16, order="C")
    weights = np.zeros((*image.shape[:2], 2), np.float32)
    loops = np.zeros(image.shape[:2], np.float32)

    def join(these: tuple[slice, slice], those: tuple[slice, slice], length: float) -> np.ndarray:
        similarity = np.exp(-((length * np.arange(3 * 255 + 1)) ** 2) / (2 * SIGMA**2))
        distances = np.abs(planes[:, *these] - planes[:, *those]).sum(axis=0, dtype=np.int16)
        edges = np.maximum(similarity, _TINY).astype(np.float32).take(distances)
        loops[these] += edges
        loops[those] += edges
        return edges

    weights[:, :-1, 0] = join(np.s_[:, :-1], np.s_[:, 1:], 1)
    weights[:-1, :, 1] = join(np.s_[:-1, :], np.s_[1:, :], 1)
    join(np.s_[:-1, :-1], np.s_[1:, 1:], math.sqrt(2))
    join(np.s_[:-1, 1:], np.s_[1:, :-1], math.sqrt(2))
    return weights.ravel(), loops.ravel()


def _empty_queue(edges: int) -> tuple[np.ndarray, np.ndarray]:
    """The blocks, each led by its link; and the place of each bucket's top, then of the first free block."""
    blocks = np.empty((edges // (_BLOCK - 1) + _BUCKETS + 3) * _BLOCK, np.uint32)
    blocks[::_BLOCK] = np.arange(_BLOCK, len(blocks) + 1, _BLOCK)
    tops = np.full(_BUCKETS + 1, _BLOCK - 1, np.uint32)  # an empty stack's top is the end of block 0
    tops[_BUCKETS] = _BLOCK
    return blocks, tops


@kernel(inline="always")
def _push(blocks: np.ndarray, tops: np.ndarray, bucket: int, edge: int) -> None:
    top = np.uint32(tops[bucket] + 1)
    if top % _BLOCK == 0:
        block = tops[_BUCKETS]
        tops[_BUCKETS], blocks[block] = blocks[block], tops[bucket]
        top = np.uint32(block + 1)
    blocks[top], tops[bucket] = edge, top


@kernel
def _f(x: np.float32) -> np.float32:
    """x·log₂x. The logarithm is the float's exponent plus a polynomial in its mantissa, good to 0.0002."""
    bits = np.float32(max(x, _TINY)).view(np.int32)
    m = np.float32(bits & 0x7FFFFF) * np.float32(2.0**-23)
    bulge = np.float32(0.43807) + m * (np.float32(-0.23669) + m * np.float32(0.08031))
    return x * (np.float32((bits >> 23) - 127) + m + (m - m * m) * bulge)


@kernel
def _entropy_gain(weight: np.float32, loop: np.float32, other: np.float32) -> np.float32:
    return (_f(loop) - _f(loop - weight)) + (_f(other) - _f(other - weight)) - np.float32(2) * _f(weight)


@kernel
def _imbalance(size: np.int32, other: np.int32) -> np.float32:
    return _f(np.float32(size + other)) - _f(np.float32(size)) - _f(np.float32(other))


@kernel
def _ends(edge: int, width: int) -> tuple[np.uint32, np.uint32]:
    pixel = edge >> 1
    return np.uint32(pixel), np.uint32(pixel + (width if edge & 1 else 1))


@kernel
def _bucket(gain: np.float32) -> int:
    """The place in the queue of a gain of at most 1. Buckets narrow towards 0, where textures' edges lie."""
    return max(0, min(int(_STEPS * (1 - math.copysign(math.sqrt(abs(gain)), gain))), _BUCKETS - 1))


@kernel
def _first_gains(weights: np.ndarray, loops: np.ndarray, width: int, gains: np.ndarray) -> None:
    for edge in range(len(weights)):
        if weights[edge] > 0:
            i, j = _ends(edge, width)
            gains[edge] = _entropy_gain(weights[edge], loops[i], loops[j])


@kernel
def _fill_queue(
    weights: np.ndarray, width: int, gains: np.ndarray, blocks: np.ndarray, tops: np.ndarray
) -> None:
    height = len(weights) // (2 * width)
    for top in range(0, height, _TILE):
        for left in range(0, 2 * width, 2 * _TILE):
            for place in _TILE_ORDER:
                row, column = top + place // (2 * _TILE), left + place % (2 * _TILE)
                edge = row * 2 * width + column
                if row < height and column < 2 * width and weights[edge] > 0:
                    _push(blocks, tops, _bucket(gains[edge]), edge)


@kernel
def _add_edges(
    weights: np.ndarray,
    loops: np.ndarray,
    width: int,
    blocks: np.ndarray,
    tops: np.ndarray,
    scale: float,
    beta: float,
    count: int,
    parent: np.ndarray,
) -> None:
    """Unite pixels in `parent` until `count` clusters are left, taking the edges' weights off `loops`.

    Gains only fall, so an edge waits in the bucket of its last known gain, and is added if it still belongs
    there when its turn comes.
    """
    clusters = len(parent)
    sizes = np.ones(clusters, np.int32)
    for current in range(_BUCKETS):
        top = tops[current]
        while top >= _BLOCK and clusters > count:
            edge, top = np.int64(blocks[top]), np.uint32(top - 1)
            if top % _BLOCK == 0:
                block, top = top, blocks[top]
                blocks[block], tops[_BUCKETS] = tops[_BUCKETS], block
            i, j = _ends(edge, width)
            a, b = find_root(parent, i), find_root(parent, j)
            if a == b:
                continue
            entropy = _entropy_gain(weights[edge], loops[i], loops[j])
            bucket = _bucket(np.float32(scale * entropy - beta * _imbalance(sizes[a], sizes[b])))
            if bucket > current:
                _push(blocks, tops, bucket, edge)
                continue
            parent[max(a, b)] = min(a, b)
            sizes[min(a, b)] = sizes[a] + sizes[b]
            loops[i] -= weights[edge]
            loops[j] -= weights[edge]
            clusters -= 1
