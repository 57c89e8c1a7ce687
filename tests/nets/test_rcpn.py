import numpy as np
import pytest
import torch
from random_regions import leaves_under, random_regions
from torch import nn

from sceneparse.methods.hierarchical.fit_head import enhance
from sceneparse.nets.rcpn import Combiner, Decombiner
from sceneparse.regions.forest import grow_forest


def recursively(head, semantic, forest, areas, residual):
    """Equations 2 and 3, one node at a time."""
    combined, enhanced = {}, {}

    def area(node):
        return float(areas[forest.leaf_regions[leaves_under(forest, node)]].sum())

    def up(node):
        if node < forest.leaves:
            combined[node] = semantic[forest.leaf_regions[node]]
        else:
            a, b = forest.children[node - forest.leaves]
            mixed = head["combiner"].layer(torch.cat([up(a), up(b)]))
            mean = (area(a) * combined[a] + area(b) * combined[b]) / area(node)
            combined[node] = mean + mixed.tanh() if residual else mixed.relu()
        return combined[node]

    def down(node, feature):
        enhanced[node] = feature
        for child in forest.children[node - forest.leaves] if node >= forest.leaves else ():
            mixed = head["decombiner"].layer(torch.cat([combined[child], feature]))
            down(child, combined[child] + mixed.tanh() if residual else mixed.relu())

    for root in forest.roots:
        down(root, up(root))
    return torch.stack([enhanced[node] for node in range(len(enhanced))])


@pytest.mark.parametrize("residual", [False, True])
def test_batched_pass_and_its_gradients_equal_a_recursive_one(residual):
    torch.manual_seed(0)
    graphs = [random_regions(seed, count)[2] for seed, count in enumerate((12, 1, 7))]
    areas = np.concatenate([graph.areas for graph in graphs])
    forest = grow_forest(graphs, 3, np.random.default_rng(0))
    head = nn.ModuleDict(
        {"combiner": Combiner(5, residual=residual), "decombiner": Decombiner(5, residual=residual)}
    )
    for weight in head.double().parameters():
        nn.init.normal_(weight, std=0.4)
    semantic = torch.randn(len(areas), 5, dtype=torch.float64, requires_grad=True)

    batched, plain = enhance(head, semantic, forest), recursively(head, semantic, forest, areas, residual)
    torch.testing.assert_close(batched, plain, atol=1e-5, rtol=1e-5)
    direction = torch.randn_like(plain)
    gradients = [
        torch.autograd.grad(result, [semantic, *head.parameters()], direction) for result in (batched, plain)
    ]
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-5)
    assert all(gradient.abs().sum() > 0 for gradient in gradients[0])
