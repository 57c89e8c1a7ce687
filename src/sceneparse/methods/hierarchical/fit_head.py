"""The second stage of the hierarchical methods: the head, by back-propagation through structure."""

import numpy as np
import torch
from torch import Tensor, nn

from sceneparse.methods.context import TrainingContext
from sceneparse.methods.hierarchical.settings import HierarchicalSettings, HierarchicalTraining
from sceneparse.methods.hierarchical.views import View, Views
from sceneparse.methods.inheritance import SHIFTED_BIAS
from sceneparse.nets.rcpn import SemanticMapper
from sceneparse.regions.forest import NOT_PURE, ParseForest, grow_forest
from sceneparse.regions.propagation import propagate
from sceneparse.training.losses import soft_loss
from sceneparse.training.optimizers import OptimizerSettings
from sceneparse.training.trainer import StageBudget

HEAD_PARTS = ("mapper", "combiner", "decombiner", "categorizer")
_BATCH_SUPERPIXELS = 1600
_STANDARDISING_VIEWS = 32


def views_per_batch(settings: HierarchicalSettings) -> int:
    return int(np.clip(_BATCH_SUPERPIXELS // settings.superpixels, 4, 8))


def fit_head(
    context: TrainingContext,
    settings: HierarchicalSettings,
    training: HierarchicalTraining,
    network: nn.ModuleDict,
    views: Views,
    budget: StageBudget,
    *,
    fresh: bool,
) -> None:
    head = nn.ModuleDict({part: network[part] for part in HEAD_PARTS if part in network})
    mapper = head["mapper"]
    assert isinstance(mapper, SemanticMapper)
    if fresh:
        sample = [views[view].visual for view in range(0, len(views), -(-len(views) // _STANDARDISING_VIEWS))]
        mapper.standardise_for(torch.from_numpy(np.concatenate(sample)).float())
        for module in head.values() if training.random_start else ():
            nn.init.kaiming_normal_(module.get_parameter("layer.weight"))
    rate = 0.1 if training.head_optimizer == "sgd" else 0.003
    optimizer = OptimizerSettings(training.head_optimizer, rate, training.decay)
    class_weights = context.examples.class_weights(training.balance)
    count = context.trainer.group.portion(views_per_batch(settings))

    def draw(random: np.random.Generator) -> tuple[list[View], np.random.Generator]:
        return [views[view] for view in random.integers(len(views), size=count)], random

    def loss_of(drawn: tuple[list[View], np.random.Generator]) -> Tensor:
        batch, random = drawn
        semantic = torch.cat(
            [mapper(context.tensor(view.visual), training.dropout) for view in batch]
        ).float()
        # Every level of a random forest is a new shape, and bfloat16 would compile a kernel for each.
        with torch.autocast(semantic.device.type, enabled=False):
            return head_loss(head, settings, training, semantic, batch, class_weights, random)

    context.trainer.optimise("Training the head", budget, head, draw, loss_of, optimizer)
    # A new tensor, so that the checkpoint keeps the bias as it was trained.
    bias = head.get_parameter(SHIFTED_BIAS)
    bias.data = bias.data + context.tensor(np.log(context.examples.class_weights(training.prior_shift)))


def head_loss(
    head: nn.ModuleDict,
    settings: HierarchicalSettings,
    training: HierarchicalTraining,
    semantic: Tensor,
    batch: list[View],
    class_weights: np.ndarray,
    random: np.random.Generator,
) -> Tensor:
    """Equation 5, or equation 7 with `pure_nodes`."""
    counts = np.concatenate([view.counts for view in batch])
    labels = np.where(counts.any(axis=1), counts.argmax(axis=1), NOT_PURE)
    # One row a class, and a last row of zeros for NOT_PURE.
    weighted = np.vstack([np.diag(class_weights), np.zeros_like(class_weights)])
    targets = counts * class_weights if training.soft_targets else weighted[labels]
    if settings.head == "plain":
        return soft_loss(head["categorizer"](semantic), targets)

    graphs = [view.graph for view in batch]
    forest = grow_forest(
        graphs,
        training.train_trees,
        random,
        similar_first=settings.similar_first,
        merge_chance=settings.merge_chance,
    )
    scores = head["categorizer"](enhance(head, semantic, forest))
    leaves, parents = scores.split([forest.leaves, len(forest.children)])
    leaf_targets, pure = targets[forest.leaf_regions], forest.pure_nodes(labels)[forest.leaves :]
    if training.equal_labels:
        labelled = np.flatnonzero(leaf_targets.any(axis=1))
        leaf_targets[random.choice(labelled, np.count_nonzero(pure != NOT_PURE), replace=False)] = 0
    loss = soft_loss(leaves, leaf_targets)
    if training.pure_nodes:
        smoothed = weighted + training.node_smoothing * (weighted.mean(axis=1, keepdims=True) - weighted)
        loss = loss + soft_loss(parents, smoothed[pure])
    if settings.residual:
        # Keeps the head good without its trees too, so that they can be left out where they do not help.
        loss = loss + soft_loss(head["categorizer"](semantic), targets)
    return loss


def enhance(head: nn.ModuleDict, semantic: Tensor, forest: ParseForest) -> Tensor:
    """Every node's enhanced feature, with gradients."""

    def tensor(array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=semantic.device)

    return propagate(
        semantic,
        forest,
        lambda children, shares: head["combiner"](children, tensor(shares)),
        head["decombiner"],
        take=lambda rows, indices: rows.index_select(0, tensor(indices)),
        join=torch.cat,
    )
