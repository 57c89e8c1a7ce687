"""The last stage of `accurate`: the refiner learns to correct the head's labels on the training views."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from torch import Tensor, nn

from sceneparse.methods.context import TrainingContext
from sceneparse.methods.hierarchical.predict import REFINER_MULTIPLE, HierarchicalPredictor
from sceneparse.methods.hierarchical.settings import HierarchicalSettings, HierarchicalTraining
from sceneparse.methods.hierarchical.views import Views
from sceneparse.training.losses import pixel_loss
from sceneparse.training.optimizers import OptimizerSettings

_WINDOWS, _LARGEST_WINDOW = 8, 48
_KEPT_PIXELS = 90_000_000  # at 6 bytes each


def fit_refiner(
    context: TrainingContext,
    settings: HierarchicalSettings,
    training: HierarchicalTraining,
    refiner: nn.Module,
    views: Views,
    predictors: Sequence[HierarchicalPredictor],
) -> None:
    size = context.examples.typical_size(fraction=1, multiple=REFINER_MULTIPLE, most=_LARGEST_WINDOW)
    class_weights = context.examples.class_weights(training.balance)
    budget = context.budget(context.last_share(0.7), per_image=2, fewest=300, most=4000, patience=20)

    kept = int(np.clip(_KEPT_PIXELS // settings.working_pixels, 1, len(views)))

    @cache
    def labelled(view: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        regions, predictor = views[view], predictors[view % len(predictors)]
        regions = replace(regions, visual=regions.visual.astype(np.float32))
        return *views.example(view), regions.superpixels, predictor.label_regions(regions, "vote")[1]

    def window(view: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        image, labels, superpixels, probabilities = labelled(view)
        rows, columns = (_span(length, side, random) for length, side in zip(labels.shape, size, strict=True))
        at = np.ix_(rows, columns[:: random.choice((1, -1))])
        return image[at], probabilities[superpixels[at]], labels[at]

    def draw(random: np.random.Generator) -> list[np.ndarray]:
        chosen = random.integers(kept, size=context.trainer.group.portion(_WINDOWS))
        return [np.stack(part) for part in zip(*(window(int(view), random) for view in chosen), strict=True)]

    def loss_of(batch: list[np.ndarray]) -> Tensor:
        images, probabilities, labels = batch
        scores = refiner(context.tensor(images), context.tensor(probabilities))
        return pixel_loss(scores.permute(0, 3, 1, 2), labels, class_weights)

    context.trainer.optimise(
        "Training the refiner", budget, refiner, draw, loss_of, OptimizerSettings("muon", 0.004)
    )


def _span(length: int, side: int, random: np.random.Generator) -> np.ndarray:
    """`side` consecutive indices at a random place, repeating the last where the image is shorter."""
    return np.minimum(random.integers(max(1, length - side + 1)) + np.arange(side), length - 1)
