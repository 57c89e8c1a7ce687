"""Exact decoding of the tree MRF over sets of labels (Sharma, Tuzel and Jacobs, section 4.2).

A state is a non-empty set of labels, held as a bit mask. It costs the mean of −log p over its labels
(equation 8), and a parent's set must contain its children's (equation 9). A leaf never gains from
a second label, so it takes just one.
"""

import numpy as np

from sceneparse.core.kernels import kernel
from sceneparse.regions.forest import ParseForest

MOST_LABELS = 9


def decode_mrf(forest: ParseForest, log_probabilities: np.ndarray) -> np.ndarray:
    """One image's nodes×C log-probabilities → each leaf's label in its tree's cheapest labelling."""
    frequency = np.bincount(log_probabilities[: forest.leaves].argmax(axis=1))
    kept = np.argsort(-frequency, kind="stable")[: min(MOST_LABELS, np.count_nonzero(frequency))]
    costs = np.ascontiguousarray(-log_probabilities[:, kept], np.float32)
    subsets = np.arange(2 ** len(kept))
    sizes = ((subsets[:, None] >> np.arange(len(kept))) & 1).sum(axis=1)
    per_label = (1 / np.maximum(sizes, 1)).astype(np.float32)
    return kept[_decode(forest.children, forest.roots, costs, per_label)]


@kernel
def _decode(children: np.ndarray, roots: np.ndarray, costs: np.ndarray, per_label: np.ndarray) -> np.ndarray:
    leaves = len(costs) - len(children)
    tree_size = len(costs) // len(roots)
    labels = np.empty(leaves, np.int64)
    # One tree at a time, in breadth-first order, so that its beliefs stay in the cache.
    nodes = np.empty(tree_size, np.int64)
    first_child = np.empty(tree_size, np.int64)
    allowed = np.empty(tree_size, np.int64)
    messages = np.empty((tree_size, len(per_label)), np.float32)
    spare = np.empty(len(per_label), np.float32)
    for root in roots:
        nodes[0], listed = root, 1
        for slot in range(tree_size):
            if nodes[slot] >= leaves:
                first_child[slot] = listed
                nodes[listed], nodes[listed + 1] = children[nodes[slot] - leaves]
                listed += 2

        for slot in range(tree_size - 1, -1, -1):
            if nodes[slot] < leaves:
                _leaf_message(costs[nodes[slot]], messages[slot])
            else:
                first, second = messages[first_child[slot]], messages[first_child[slot] + 1]
                _parent_message(costs[nodes[slot]], per_label, first, second, messages[slot], spare)

        allowed[0] = len(per_label) - 1
        for slot in range(tree_size):
            state = _cheapest_subset(messages[slot], allowed[slot])
            if nodes[slot] >= leaves:
                allowed[first_child[slot]] = allowed[first_child[slot] + 1] = state
            else:
                label = 0
                while state >> (label + 1):
                    label += 1
                labels[nodes[slot]] = label
    return labels


@kernel
def _leaf_message(costs: np.ndarray, message: np.ndarray) -> None:
    """For each set of the parent, the cost of the leaf's best label in it."""
    message[0] = np.inf
    for label in range(len(costs)):
        bit, cost = np.uint64(1 << label), costs[label]
        for state in range(bit):
            message[bit + state] = _least(message[state], cost)


@kernel
def _parent_message(
    costs: np.ndarray,
    per_label: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    message: np.ndarray,
    spare: np.ndarray,
) -> None:
    """For each set, the least cost of this subtree over all the set's subsets, in L·2^L steps."""
    here, there = (spare, message) if len(costs) % 2 else (message, spare)
    there[0] = 0
    for label in range(len(costs)):
        bit, cost = np.uint64(1 << label), costs[label]
        for state in range(bit):
            there[bit + state] = there[state] + cost
    for state in range(len(message)):
        here[state] = there[state] * per_label[state] + first[state] + second[state]
    # Each pass settles the lowest bit and moves it to the top, so every pass is one loop that vectorises.
    half = np.uint64(len(message) // 2)
    for _ in range(len(costs)):
        for state in range(half):
            without, having = here[state + state], here[state + state + np.uint64(1)]
            there[state], there[half + state] = without, _least(without, having)
        here, there = there, here


@kernel
def _least(a: np.float32, b: np.float32) -> np.float32:
    return a if a < b else b  # `min` also looks for NaN


@kernel
def _cheapest_subset(message: np.ndarray, allowed: int) -> int:
    """The subset that `message[allowed]` came from: drop each label whose loss costs nothing."""
    state, bit = allowed, 1
    while bit <= allowed:
        if state & bit and state != bit and message[state ^ bit] <= message[state]:
            state ^= bit
        bit <<= 1
    return state
