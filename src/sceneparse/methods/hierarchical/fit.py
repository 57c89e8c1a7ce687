"""Fitting the hierarchical methods, stage by stage: features, cached views, head, refiner."""

import time
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
from torch import nn

from sceneparse.core.errors import SceneParseError
from sceneparse.core.hashing import digest
from sceneparse.methods.context import Fitted, TrainingContext
from sceneparse.methods.hierarchical.fit_features import fit_features
from sceneparse.methods.hierarchical.fit_head import HEAD_PARTS, fit_head, views_per_batch
from sceneparse.methods.hierarchical.fit_refiner import fit_refiner
from sceneparse.methods.hierarchical.network import hierarchical_network
from sceneparse.methods.hierarchical.predict import HierarchicalPredictor, feature_size
from sceneparse.methods.hierarchical.pretrained import pretrained_features
from sceneparse.methods.hierarchical.settings import HierarchicalSettings, HierarchicalTraining
from sceneparse.methods.hierarchical.views import Views
from sceneparse.methods.inheritance import inherit
from sceneparse.runtime.device import fast_dtype
from sceneparse.runtime.pytorch import TorchRuntime, load_weights, torch_runtime, weights_of
from sceneparse.training.trainer import StageBudget
from sceneparse.training.validation import validate

# The settings that decide what a view's features are.
_VIEW_SETTINGS = (
    *("backbone", "train_features", "scales", "working_pixels", "feature_area", "size_multiple"),
    *("superpixel_method", "superpixels", "superpixel_step", "appearance"),
)
_EXTRACTING_SHARE = 0.5
# The areas that a frozen backbone may be fed: about 250 to 2,000 of DINOv2's patches.
_LEAST_AREA, _USUAL_AREA, _MOST_AREA = 50_000, 100_000, 400_000
_PIXELS_PER_SUPERPIXEL = 128
# Fewer images teach a tree which photo it is looking at, and little about context.
_FEWEST_FOR_TREES = 50


def fit_hierarchical(
    context: TrainingContext, settings: HierarchicalSettings, training: HierarchicalTraining
) -> Fitted:
    network, inherited = _starting_network(context, settings)
    # Under a new kind of head the features stay as they are, so that many heads can share one CNN.
    shared = (
        context.earlier is not None and context.earlier.method != context.method and settings.head != "pixels"
    )
    if settings.train_features and not shared:
        fit_features(context, settings, training, network)
        # Rounded as they will be saved, so that the head and the cache see the model's own features.
        load_weights(network, weights_of(network))
    features: Any = network["features"]
    runtime = torch_runtime(nn.ModuleDict({"features": deepcopy(features)}), context.trainer.device)
    settings = _completed(context, replace(settings, size_multiple=features.multiple), runtime)
    if len(context.examples) < _FEWEST_FOR_TREES:
        settings = replace(settings, context=_tree_choices(settings)[0])

    if settings.head != "pixels":
        views = _collect_views(context, settings, features, runtime)
        share = 0.55 if settings.refine else context.last_share(0.8)
        per_image = 6 if settings.train_features else 1
        budget = context.budget(share, per_image=per_image, fewest=300, most=15_000, patience=3)
        fit_head(context, settings, training, network, views, budget, fresh="mapper" not in inherited)
        if settings.refine:
            head = nn.ModuleDict({part: deepcopy(network[part]) for part in HEAD_PARTS if part in network})
            runtime = torch_runtime(head, context.trainer.device)
            # The refiner learns from every kind of output that it may be given.
            choices = _tree_choices(settings) if context.validation else (settings.context,)
            predictors = [
                HierarchicalPredictor(replace(settings, test_trees=1, context=trees), runtime)
                for trees in choices
            ]
            fit_refiner(context, settings, training, network["refiner"], views, predictors)
    return _best_variant(context, settings, training, network)


def _starting_network(
    context: TrainingContext, settings: HierarchicalSettings
) -> tuple[nn.ModuleDict, set[str]]:
    if context.earlier is None:
        file, progress = context.backbone_file, context.trainer.progress
        features = pretrained_features(settings, file, progress) if settings.backbone else None
        return hierarchical_network(settings, context.classes, features), set()
    network = hierarchical_network(settings, context.classes)
    parts = (
        list(network.keys()) if context.earlier.method == context.method else ["features", "pixel_classifier"]
    )
    inherited = inherit(network, context.examples.dataset.classes, context.earlier, parts)
    if "features" not in inherited:
        raise SceneParseError(
            f"'{context.method}' cannot start from this '{context.earlier.method}' model: "
            "their features differ"
        )
    return network, inherited


def _completed(
    context: TrainingContext, settings: HierarchicalSettings, runtime: TorchRuntime
) -> HierarchicalSettings:
    """Fill in the settings that were left to the data and the clock."""
    if not settings.superpixels:
        count = settings.working_pixels // (_PIXELS_PER_SUPERPIXEL * settings.superpixel_step)
        settings = replace(settings, superpixels=int(np.clip(count, 100, 2500)))
    if not settings.feature_area:
        area = context.trainer.decide("feature area", lambda: _affordable_area(context, settings, runtime))
        settings = replace(settings, feature_area=area / settings.working_pixels)
    return settings


def _affordable_area(
    context: TrainingContext, settings: HierarchicalSettings, runtime: TorchRuntime
) -> float:
    """As fine a view for the backbone as leaves time to extract every image's features."""
    if context.trainer.seconds is None:
        return float(np.clip(settings.working_pixels, _USUAL_AREA, _MOST_AREA))
    probe = replace(settings, feature_area=_LEAST_AREA / settings.working_pixels)
    image = np.zeros((1, *feature_size(probe, context.examples.sizes[0]), 3), np.uint8)
    costs = []
    for _ in range(3):
        started = time.monotonic()
        runtime.run("features", image)
        costs.append(time.monotonic() - started)
    affordable = (
        context.trainer.group.size
        * context.trainer.seconds_left
        * _EXTRACTING_SHARE
        / max(1.15 * len(context.examples), 100)
    )
    # Attention makes the cost grow a little faster than the area.
    area = _LEAST_AREA * (affordable / min(costs)) ** 0.8
    # In coarse steps, so that a second run usually chooses the same and finds its features cached.
    area = _LEAST_AREA * 2 ** (np.floor(2 * np.log2(max(area / _LEAST_AREA, 1))) / 2)
    return float(min(area, _MOST_AREA, max(_USUAL_AREA, 3 * settings.working_pixels)))


def _collect_views(
    context: TrainingContext, settings: HierarchicalSettings, features: nn.Module, runtime: TorchRuntime
) -> Views:
    identity = digest(
        [getattr(settings, name) for name in _VIEW_SETTINGS],
        fast_dtype(context.trainer.device),
        *(value.cpu().numpy() for value in features.state_dict().values()),
    )
    views = Views(context, HierarchicalPredictor(settings, runtime), identity)
    images = len(context.examples)
    # A network that has learned these very images needs many augmented views; a frozen one, few.
    usual = max(images, min(10 * images, 5000) if settings.train_features else min(12 * images, 300))
    steps = min(usual, context.steps * views_per_batch(settings)) if context.steps else usual
    most = max(usual, 2 * images) if settings.train_features else max(usual, 4 * images)
    views.collect(StageBudget(_EXTRACTING_SHARE, steps, most))
    return views


def _tree_choices(settings: HierarchicalSettings) -> tuple[bool, ...]:
    """The values of `context` that validation may choose from."""
    optional = settings.residual and settings.head == "trees" and settings.context
    return (False, True) if optional else (settings.context,)


def _best_variant(
    context: TrainingContext,
    settings: HierarchicalSettings,
    training: HierarchicalTraining,
    network: nn.ModuleDict,
) -> Fitted:
    """Keep our own additions, the residual trees and the refiner, only where validation shows a gain."""
    if context.validation is None:
        return Fitted(settings, network, None)
    variants = [
        replace(settings, context=trees, refine=refine)
        for refine in sorted({False, settings.refine})
        for trees in _tree_choices(settings)
    ]
    runtime = torch_runtime(deepcopy(network), context.trainer.device)
    predictors = [HierarchicalPredictor(variant, runtime) for variant in variants]

    def label(image: np.ndarray) -> list[np.ndarray]:
        if len(predictors) == 1:
            return [predictors[0].estimate(image).labels]
        regions = predictors[0].region_features(image)
        return [predictor.label(image, regions, settings.decode).labels for predictor in predictors]

    scores, images = validate(context.trainer, context.validation, label)
    merits = [each.pixel_accuracy + each.mean_iou for each in scores]
    best = int(
        np.argmax(
            [
                merit - training.least_tree_gain * each.context
                for merit, each in zip(merits, variants, strict=True)
            ]
        )
    )
    if not variants[best].refine and "refiner" in network:
        del network["refiner"]
    return Fitted(variants[best], network, (scores[best], images))
