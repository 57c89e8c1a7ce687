"""The first stage of the hierarchical methods: the feature network, under a per-pixel softmax."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from sceneparse.methods.context import TrainingContext, pixel_optimizer
from sceneparse.methods.hierarchical.settings import HierarchicalSettings, HierarchicalTraining
from sceneparse.training.losses import cell_counts, soft_loss

_CELL = 8  # pixels a side that share one score


def fit_features(
    context: TrainingContext,
    settings: HierarchicalSettings,
    training: HierarchicalTraining,
    network: nn.ModuleDict,
) -> None:
    features: Any = network["features"]
    classifier = network["pixel_classifier"]
    share = context.last_share(0.9) if settings.head == "pixels" else 0.75
    if settings.backbone:
        # Extracting features and the head are quick here, however long the run.
        share = context.share_leaving(60 + 0.05 * len(context.examples), least=share)
        # Large windows, because a backbone sees the whole scene.
        multiple = math.lcm(features.stride, _CELL)
        count, size = 8, context.examples.typical_size(fraction=0.8, multiple=multiple, most=320)
        optimizer_settings = replace(
            pixel_optimizer(training, soap=0.002, muon=0.002, adamw=0.002, sgd=0.02),
            pretrained=features.trunk,
        )
        budget = context.budget(share, per_image=2, fewest=300, most=20_000, patience=20)
    else:
        count, size = 12, context.examples.typical_size(fraction=1, multiple=16, most=96)
        optimizer_settings = pixel_optimizer(training, soap=0.002, muon=0.0025, adamw=0.001, sgd=0.02)
        budget = context.budget(share, per_image=10, fewest=600, most=30_000, patience=50)
    count = max(2, context.trainer.group.portion(count))  # batch norm needs more than one image
    odds = context.examples.odds_for_rare_classes() if settings.backbone else None
    class_weights = context.examples.class_weights(training.balance)

    def draw(random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        images, labels = context.examples.windows(random, count, size, features.margin, odds)
        return images, cell_counts(labels, _CELL, context.classes) * class_weights

    def loss_of(batch: tuple[np.ndarray, np.ndarray]) -> torch.Tensor:
        images, targets = batch
        scores = classifier(*features.training_grids(context.tensor(images)))
        if scores.shape[1:3] != targets.shape[1:3]:
            scores = F.interpolate(scores.permute(0, 3, 1, 2), targets.shape[1:3], mode="bilinear").permute(
                0, 2, 3, 1
            )
        return soft_loss(scores, targets)

    context.trainer.optimise(
        "Training the features",
        budget,
        nn.ModuleList([features, classifier]),
        draw,
        loss_of,
        optimizer_settings,
    )
