"""A parse tree as users see it: nodes with a region and a class distribution."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sceneparse.core.classes import SceneClass
from sceneparse.core.scaling import Size, resize_nearest
from sceneparse.methods.estimate import ForestScores


@dataclass(frozen=True, eq=False)
class Node:
    number: int  # its place in the tree's `nodes`; for a leaf, also its superpixel's id
    children: tuple["Node", ...] = field(repr=False)  # none, or the upper and the lower
    probabilities: np.ndarray = field(repr=False)  # C float32, in the order of the classes
    label: SceneClass  # the likeliest
    _superpixels: np.ndarray = field(repr=False)
    _size: Size = field(repr=False)

    @property
    def superpixels(self) -> list[int]:
        """The ids of the superpixels under this node."""
        nodes = [self]
        for node in nodes:
            nodes.extend(node.children)
        return sorted(node.number for node in nodes if not node.children)

    @property
    def region(self) -> np.ndarray:
        """H×W bool, at the image's size."""
        return resize_nearest(np.isin(self._superpixels, self.superpixels), self._size)


@dataclass(frozen=True, eq=False)
class Tree:
    nodes: list[Node] = field(repr=False)  # the leaves, then each parent in the order of merging

    @property
    def root(self) -> Node:
        return self.nodes[-1]

    def level(self, regions: int) -> list[Node]:
        """The nodes that cover the image at the point where the merging has left this many regions."""
        leaves = (len(self.nodes) + 1) // 2
        made = self.nodes[: 2 * leaves - min(max(regions, 1), leaves)]
        merged = {child for node in made for child in node.children}
        return [node for node in made if node not in merged]


def split_forest(
    scores: ForestScores, superpixels: np.ndarray, size: Size, classes: Sequence[SceneClass]
) -> list[Tree]:
    """One image's forest, tree by tree."""
    forest, probabilities = scores.forest, np.exp(scores.log_probabilities)
    trees = [Tree([]) for _ in forest.roots]
    made: list[tuple[Tree, Node]] = []  # by the forest's own numbers
    pairs = [()] * forest.leaves + forest.children.tolist()
    for number, (pair, class_index) in enumerate(zip(pairs, probabilities.argmax(axis=1), strict=True)):
        tree = made[pair[0]][0] if pair else trees[number * len(trees) // forest.leaves]
        children = tuple(made[child][1] for child in pair)
        node = Node(len(tree.nodes), children, probabilities[number], classes[class_index], superpixels, size)
        tree.nodes.append(node)
        made.append((tree, node))
    return trees
