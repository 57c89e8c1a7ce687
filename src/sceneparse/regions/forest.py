"""Random binary parse trees over adjacent regions, for many trees and images at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sceneparse.core.kernels import kernel
from sceneparse.regions.graph import RegionGraph

NOT_PURE = -1


class Round(NamedTuple):
    """One level of every tree, which merges disjoint pairs of the regions that are still unmerged.

    `order` rearranges those regions: first the `len(shares)` pairs, then the rest. The next round sees
    the pairs' parents followed by that rest.
    """

    order: np.ndarray
    shares: np.ndarray  # float32: how much of each parent's area is its first child's


@dataclass(frozen=True)
class ParseForest:
    """Nodes are numbered leaves first (by image, then tree, then superpixel), then parents as they arise."""

    leaf_regions: np.ndarray  # for each leaf, its superpixel, counted across the images
    children: np.ndarray  # one row a parent: its upper child, then its lower one
    roots: np.ndarray
    rounds: list[Round]

    @property
    def leaves(self) -> int:
        return len(self.leaf_regions)

    def pure_nodes(self, region_labels: np.ndarray) -> np.ndarray:
        """For each node, the label that all its superpixels share, or NOT_PURE (also for unlabelled)."""
        labels = np.concatenate([region_labels[self.leaf_regions], np.empty(len(self.children), np.int64)])
        done = 0
        for level in self.rounds:
            first, second = labels[self.children[done : done + len(level.shares)]].T
            labels[self.leaves + done :][: len(first)] = np.where(first == second, first, NOT_PURE)
            done += len(first)
        return labels


def grow_forest(
    graphs: Sequence[RegionGraph],
    trees: int,
    random: np.random.Generator,
    *,
    similar_first: bool = False,
    merge_chance: float = 1.0,
) -> ParseForest:
    """`trees` trees for each image, by rounds of random matching, which keeps them roughly balanced.

    With `similar_first`, neighbours of like colour tend to be matched before others. Each edge takes
    part in a round with `merge_chance`, and a lower one gives deeper trees.
    """
    edges, leaf_regions = [], []
    regions = leaves = 0
    for graph in graphs:
        priority = random.random((trees, len(graph.edges)), np.float32)
        if similar_first:
            colors = graph.appearance[graph.edges, :3]
            priority = (priority + 0.5) * (np.abs(colors[:, 0] - colors[:, 1]).sum(axis=1) + 0.01)
        offsets = leaves + len(graph) * np.arange(trees)
        edges.append((graph.edges[priority.argsort(axis=1)] + offsets[:, None, None]).reshape(-1, 2))
        leaf_regions.append(np.tile(regions + np.arange(len(graph)), trees))
        regions, leaves = regions + len(graph), leaves + trees * len(graph)

    leaf_region = np.concatenate(leaf_regions)
    areas = np.concatenate([graph.areas for graph in graphs])[leaf_region]
    heights = np.concatenate([graph.appearance[:, 3] for graph in graphs])[leaf_region]
    remaining, nodes = np.concatenate(edges), np.arange(leaves)
    children = np.empty((leaves - trees * len(graphs), 2), np.int64)
    rounds, parents, merges = [], 0, leaves
    while len(remaining):
        offered = remaining[random.random(len(remaining)) < merge_chance] if merge_chance < 1 else remaining
        if not len(offered):
            continue
        order, merges = _match(offered, heights, merges)
        remaining, nodes, areas, heights, shares = _merge(
            order, remaining, nodes, areas, heights, children[parents : parents + merges], leaves + parents
        )
        rounds.append(Round(order, shares))
        parents += merges
    return ParseForest(leaf_region, children, nodes, rounds)


@kernel
def _match(edges: np.ndarray, heights: np.ndarray, first_waiting: int) -> tuple[np.ndarray, int]:
    """Take each edge in turn whose two ends are still free.

    The regions from `first_waiting` on sat out the last round and choose first, or else the same few
    would be left over until they could only join the root one by one.
    """
    order = np.empty(len(heights), np.int64)
    taken = np.zeros(len(heights), np.bool_)
    placed = 0
    for lowest in (first_waiting, 0):
        for edge in range(len(edges)):
            a, b = edges[edge, 0], edges[edge, 1]
            if max(a, b) >= lowest and not (taken[a] or taken[b]):
                taken[a] = taken[b] = True
                # A fixed order of the children lets the combiner learn what lies above what.
                order[placed], order[placed + 1] = (a, b) if heights[a] <= heights[b] else (b, a)
                placed += 2
    merges = placed // 2
    for region in range(len(heights)):
        if not taken[region]:
            order[placed] = region
            placed += 1
    return order, merges


@kernel
def _merge(
    order: np.ndarray,
    edges: np.ndarray,
    nodes: np.ndarray,
    areas: np.ndarray,
    heights: np.ndarray,
    children: np.ndarray,
    first_parent: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Fill `children`, and return the edges, nodes, areas and heights after a round, and its shares."""
    merges = len(children)
    count = len(order) - merges
    position = np.empty(len(order), np.int64)
    new_nodes = np.empty(count, np.int64)
    new_areas, new_heights = np.empty(count, np.float32), np.empty(count, np.float32)
    shares = np.empty(merges, np.float32)
    for new in range(merges):
        a, b = order[2 * new], order[2 * new + 1]
        position[a] = position[b] = new
        children[new, 0], children[new, 1] = nodes[a], nodes[b]
        new_nodes[new], new_areas[new] = first_parent + new, areas[a] + areas[b]
        shares[new] = areas[a] / new_areas[new]
        new_heights[new] = heights[b] + shares[new] * (heights[a] - heights[b])
    for new in range(merges, count):
        old = order[merges + new]
        position[old] = new
        new_nodes[new], new_areas[new], new_heights[new] = nodes[old], areas[old], heights[old]

    kept = 0
    for edge in range(len(edges)):
        a, b = position[edges[edge, 0]], position[edges[edge, 1]]
        if a != b:
            edges[kept, 0], edges[kept, 1] = a, b
            kept += 1
    return edges[:kept], new_nodes, new_areas, new_heights, shares
