import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from random_regions import leaves_under, random_regions

from sceneparse.regions.forest import NOT_PURE, grow_forest


@given(st.integers(0, 999), st.integers(1, 25), st.integers(1, 3), st.booleans(), st.sampled_from([1, 0.1]))
def test_each_tree_merges_adjacent_regions_until_one_is_left(seed, count, trees, similar_first, chance):
    graphs = [random_regions(seed, count)[2], random_regions(seed + 1, 6)[2]]
    forest = grow_forest(
        graphs, trees, np.random.default_rng(seed), similar_first=similar_first, merge_chance=chance
    )
    first = len(graphs[0])
    touching = {frozenset(edge) for edge in [*graphs[0].edges, *(graphs[1].edges + first)]}
    areas = np.concatenate([graph.areas for graph in graphs])

    def regions(node):
        return sorted(forest.leaf_regions[leaves_under(forest, node)])

    whole_images = [list(range(first))] * trees + [list(range(first, len(areas)))] * trees
    assert sorted(map(regions, forest.roots)) == whole_images
    shares = np.concatenate([level.shares for level in forest.rounds])
    for (upper, lower), share in zip(forest.children, shares, strict=True):
        assert any({a, b} in touching for a in regions(upper) for b in regions(lower))
        assert np.isclose(share, areas[regions(upper)].sum() / areas[regions(upper) + regions(lower)].sum())


def test_trees_are_shallow_and_differ():
    graph = random_regions(0, 100, (60, 80))[2]
    forest = grow_forest([graph], 20, np.random.default_rng(0))
    assert 7 <= len(forest.rounds) <= 20
    halves = {
        frozenset(forest.leaf_regions[leaves_under(forest, forest.children[root - forest.leaves, 0])])
        for root in forest.roots
    }
    assert len(halves) > 10


@given(st.integers(0, 999))
def test_a_node_is_pure_when_all_its_leaves_share_a_label(seed):
    graph = random_regions(seed, 20)[2]
    random = np.random.default_rng(seed)
    forest = grow_forest([graph], 2, random)
    labels = random.choice([NOT_PURE, 0, 0, 0, 1], len(graph))
    for node, found in enumerate(forest.pure_nodes(labels)):
        under = set(labels[forest.leaf_regions[leaves_under(forest, node)]])
        assert found == (under.pop() if len(under) == 1 else NOT_PURE)
