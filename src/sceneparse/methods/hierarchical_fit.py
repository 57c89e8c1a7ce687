"""Fitting the hierarchical methods, stage by stage: features, cached views, head, refiner."""

import time
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
from torch import nn

from sceneparse.errors import SceneParseError
from sceneparse.hashing import digest
from sceneparse.methods.features_fit import fit_features
from sceneparse.methods.head_fit import HEAD_PARTS, fit_head, views_per_batch
from sceneparse.methods.hierarchical import HierarchicalPredictor, feature_size
from sceneparse.methods.inheritance import inherit
from sceneparse.methods.job import Fitted, Job
from sceneparse.methods.networks import build_network, pretrained_features, torch_runtime
from sceneparse.methods.refiner_fit import fit_refiner
from sceneparse.methods.settings import HierarchicalSettings
from sceneparse.methods.views import Views
from sceneparse.runtime.device import fast_dtype
from sceneparse.runtime.pytorch import TorchRuntime, load_weights, weights_of
from sceneparse.training.loop import Allowance
from sceneparse.training.validation import validate

# The settings that decide what a view's description is.
_DESCRIBING = (
    *("backbone", "train_features", "scales", "working_pixels", "feature_area", "size_multiple"),
    *("superpixel_method", "superpixels", "superpixel_step", "appearance"),
)
_DESCRIBING_SHARE = 0.5
# The areas that a frozen backbone may be fed: about 250 to 2,000 of DINOv2's patches.
_LEAST_AREA, _USUAL_AREA, _MOST_AREA = 50_000, 100_000, 400_000
_PIXELS_PER_SUPERPIXEL = 128
# Fewer images teach a tree which photo it is looking at, and little about context.
_FEWEST_FOR_TREES = 50
# Trees take a sixth of a `fast` model's time, so there they must gain this much accuracy and IoU in sum.
_PRICE_OF_TREES = 0.005


def fit_hierarchical(job: Job, settings: HierarchicalSettings) -> Fitted:
    network, inherited = _starting_network(job, settings)
    # Under a new kind of head the features stay as they are, so that many heads can share one CNN.
    shared = job.earlier is not None and job.earlier.method != job.method and settings.head != "pixels"
    if settings.train_features and not shared:
        fit_features(job, settings, network)
        # Rounded as they will be saved, so that the head and the cache see the model's own features.
        load_weights(network, weights_of(network))
    features: Any = network["features"]
    runtime = torch_runtime(nn.ModuleDict({"features": deepcopy(features)}), job.run.device)
    settings = _completed(job, replace(settings, size_multiple=features.multiple), runtime)

    if settings.head != "pixels":
        views = _collect_views(job, settings, features, runtime)
        share = 0.55 if settings.refine else job.last_share(0.8)
        per_image = 6 if settings.train_features else 1
        allowance = job.allowance(share, per_image=per_image, fewest=300, most=15_000, patience=3)
        fit_head(job, settings, network, views, allowance, fresh="mapper" not in inherited)
        if settings.refine:
            head = nn.ModuleDict({part: deepcopy(network[part]) for part in HEAD_PARTS if part in network})
            quick = replace(settings, test_trees=1)
            predictor = HierarchicalPredictor(quick, torch_runtime(head, job.run.device))
            fit_refiner(job, settings, network["refiner"], views, predictor)
    return _best_variant(job, settings, network)


def _starting_network(job: Job, settings: HierarchicalSettings) -> tuple[nn.ModuleDict, set[str]]:
    if job.earlier is None:
        features = pretrained_features(settings, job.backbone_file) if settings.backbone else None
        return build_network(settings, job.classes, features), set()
    network = build_network(settings, job.classes)
    parts = list(network.keys()) if job.earlier.method == job.method else ["features", "pixel_classifier"]
    inherited = inherit(network, job.examples.dataset.classes, job.earlier, parts)
    if "features" not in inherited:
        raise SceneParseError(
            f"'{job.method}' cannot start from this '{job.earlier.method}' model: their features differ"
        )
    return network, inherited


def _completed(job: Job, settings: HierarchicalSettings, runtime: TorchRuntime) -> HierarchicalSettings:
    """Fill in the settings that were left to the data and the clock."""
    if not settings.superpixels:
        count = settings.working_pixels // (_PIXELS_PER_SUPERPIXEL * settings.superpixel_step)
        settings = replace(settings, superpixels=int(np.clip(count, 100, 2500)))
    if not settings.feature_area:
        area = job.run.decide("feature area", lambda: _affordable_area(job, settings, runtime))
        settings = replace(settings, feature_area=area / settings.working_pixels)
    return settings


def _affordable_area(job: Job, settings: HierarchicalSettings, runtime: TorchRuntime) -> float:
    """As fine a view for the backbone as leaves time to describe every image."""
    if job.run.seconds is None:
        return float(np.clip(settings.working_pixels, _USUAL_AREA, _MOST_AREA))
    probe = replace(settings, feature_area=_LEAST_AREA / settings.working_pixels)
    image = np.zeros((1, *feature_size(probe, job.examples.sizes[0]), 3), np.uint8)
    costs = []
    for _ in range(3):
        started = time.monotonic()
        runtime.run("features", image)
        costs.append(time.monotonic() - started)
    affordable = (
        job.run.team.size * job.run.seconds_left * _DESCRIBING_SHARE / max(1.15 * len(job.examples), 100)
    )
    # Attention makes the cost grow a little faster than the area.
    area = _LEAST_AREA * (affordable / min(costs)) ** 0.8
    # In coarse steps, so that a second run usually chooses the same and finds its features cached.
    area = _LEAST_AREA * 2 ** (np.floor(2 * np.log2(max(area / _LEAST_AREA, 1))) / 2)
    return float(min(area, _MOST_AREA, max(_USUAL_AREA, 3 * settings.working_pixels)))


def _collect_views(
    job: Job, settings: HierarchicalSettings, features: nn.Module, runtime: TorchRuntime
) -> Views:
    identity = digest(
        [getattr(settings, name) for name in _DESCRIBING],
        fast_dtype(job.run.device),
        *(value.cpu().numpy() for value in features.state_dict().values()),
    )
    views = Views(job, HierarchicalPredictor(settings, runtime), identity)
    images = len(job.examples)
    # A network that has learned these very images needs many augmented views; a frozen one, few.
    usual = max(images, min(10 * images, 5000) if settings.train_features else min(12 * images, 300))
    steps = min(usual, job.steps * views_per_batch(settings)) if job.steps else usual
    most = max(usual, 2 * images) if settings.train_features else max(usual, 4 * images)
    views.collect(Allowance(_DESCRIBING_SHARE, steps, most))
    return views


def _best_variant(job: Job, settings: HierarchicalSettings, network: nn.ModuleDict) -> Fitted:
    """Keep our own additions, the residual trees and the refiner, only where validation shows a gain."""
    optional_trees = settings.residual and settings.head == "trees" and settings.context
    if optional_trees and len(job.examples) < _FEWEST_FOR_TREES:
        settings, optional_trees = replace(settings, context=False), False
    if job.validation is None:
        return Fitted(settings, network, None)
    variants = [
        replace(settings, context=context, refine=refine)
        for refine in sorted({False, settings.refine})
        for context in ((False, True) if optional_trees else (settings.context,))
    ]
    runtime = torch_runtime(deepcopy(network), job.run.device)
    predictors = [HierarchicalPredictor(variant, runtime) for variant in variants]

    def label(image: np.ndarray) -> list[np.ndarray]:
        if len(predictors) == 1:
            return [predictors[0].estimate(image).labels]
        description = predictors[0].describe(image)
        return [predictor.label(image, description, settings.decode).labels for predictor in predictors]

    scores, images = validate(job.run, job.validation, label)
    price = _PRICE_OF_TREES if settings.runtime == "onnx" else 0.0
    merits = [each.pixel_accuracy + each.mean_iou for each in scores]
    best = int(
        np.argmax([merit - price * each.context for merit, each in zip(merits, variants, strict=True)])
    )
    if not variants[best].refine and "refiner" in network:
        del network["refiner"]
    return Fitted(variants[best], network, (scores[best], images))
