"""Union-find over an array of parents, in which a set's root is always its lowest member."""

import numpy as np

from sceneparse.core.kernels import kernel


@kernel
def find_root(parent: np.ndarray, member: np.uint32) -> np.uint32:
    """The lowest member of `member`'s set. Shortens the path to it on the way."""
    # Two steps without a test reach nearly every root, and spare a mispredicted branch.
    root = parent[parent[member]]
    while parent[root] != root:
        parent[root] = parent[parent[root]]
        root = parent[root]
    parent[member] = root
    return root


@kernel
def number_sets(parent: np.ndarray) -> int:
    """Replace each parent with its set's number, counted from 0 in order. Returns how many sets there are."""
    count = 0
    for member in range(len(parent)):
        above = parent[member]
        is_root = above == member
        parent[member] = count
        parent[member] = parent[above]  # Already numbered, since it is never the higher of the two.
        count += is_root
    return count
