"""The head's loss, and the choice between trees and no trees."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from scenes import NAMES, scenes

import sceneparse
from sceneparse.methods.catalogue import METHODS
from sceneparse.methods.hierarchical import fit
from sceneparse.methods.hierarchical.fit_head import head_loss
from sceneparse.methods.hierarchical.views import View
from sceneparse.regions.graph import region_graph
from sceneparse.training.scores import Scores


def loss_on_two_pairs(right_labels, **training):
    """Two images of two superpixels, so each has one possible tree. The left one is all of class 0.

    A parent has its children's mean odds, no context comes down, and class 1 weighs three times as much.
    """
    superpixels = np.array([[0, 1]], np.int32)
    graph = region_graph(np.zeros((1, 2, 3), np.uint8), superpixels)
    batch = [
        View(superpixels, graph, None, np.eye(3, 2, dtype="f4")[each]) for each in ([0, 0], right_labels)
    ]
    odds = torch.tensor([[3.0, 1], [1, 1], [1, 4], [1, 2]])
    head = {
        "combiner": lambda children, _: children.mean(1),
        "decombiner": lambda children, _: children,
        "categorizer": lambda nodes: nodes.log(),
    }
    rcpn = METHODS["rcpn"]
    settings = replace(rcpn.training, train_trees=1, **training)
    return float(
        head_loss(head, rcpn.model, settings, odds, batch, np.float32([1, 3]), np.random.default_rng(0))
    )


def test_the_pure_node_loss_equals_a_hand_calculation():
    log = math.log
    left_leaves, left_parent = -log(3 / 4) - log(1 / 2), -log(2 / 3)

    leaves = (left_leaves - 3 * log(4 / 5) - 3 * log(2 / 3)) / 8
    assert loss_on_two_pairs([1, 1]) == pytest.approx(leaves)
    both_pure = (left_parent - 3 * log(3 / 4)) / 4
    assert loss_on_two_pairs([1, 1], pure_nodes=True) == pytest.approx(leaves + both_pure)

    mixed_leaves = (left_leaves - 3 * log(4 / 5) - log(1 / 3)) / 6
    assert loss_on_two_pairs([1, 0], pure_nodes=True) == pytest.approx(mixed_leaves + left_parent)
    smoothed = -0.9 * log(2 / 3) - 0.1 * log(1 / 3)
    assert loss_on_two_pairs([1, 0], pure_nodes=True, node_smoothing=0.2) == pytest.approx(
        mixed_leaves + smoothed
    )

    one_unlabelled = (left_leaves - 3 * log(4 / 5)) / 5
    assert loss_on_two_pairs([1, 2], pure_nodes=True) == pytest.approx(one_unlabelled + left_parent)


@pytest.mark.parametrize(
    ("images", "more_right", "least_gain", "kept"),
    [
        (60, 1, 0, True),
        (60, 0, 0, False),
        (60, -1, 0, False),
        (60, 1, 0.05, False),
        (60, 9, 0.05, True),
        (30, 9, 0, False),
    ],
)
def test_residual_trees_are_kept_only_where_validation_shows_a_gain(
    images, more_right, least_gain, kept, tiny_backbone, monkeypatch
):
    def validate(_, examples, label):
        """The labellings come without trees, and then with."""
        rivals = (80, 80 + more_right)[: len(label(examples[0][0]))]
        confusions = [np.array([[right, 100 - right, 0], [0, 50, 0], [0, 0, 50]]) for right in rivals]
        return [Scores(examples.dataset.classes, each) for each in confusions], 1

    monkeypatch.setattr(fit, "validate", validate)
    options = tiny_backbone("test_vit", refine=False, feature_area=4, least_tree_gain=least_gain)
    parser = sceneparse.train(scenes(images, size=(16, 16)), classes=NAMES, steps=1, quiet=True, **options)
    assert parser.settings.context == kept
    assert parser.model.training["validation"]["pixel_accuracy"] == (180 + more_right * kept) / 200


def test_with_few_images_neither_the_refiner_nor_the_explanation_uses_trees(tiny_backbone, monkeypatch):
    def no_trees(*_, **__):
        raise AssertionError("a tree was grown for predicting")

    with monkeypatch.context() as patch:
        patch.setattr("sceneparse.methods.hierarchical.predict.grow_forest", no_trees)
        options = tiny_backbone("test_vit", feature_area=4)
        parser = sceneparse.train(scenes(3), classes=NAMES, steps=2, quiet=True, **options)
        assert parser.settings.refine
        parse = parser.predict(scenes(1)[0][0])
        parse.explain()
    assert len(parse.tree.level(5)) == 5
