"""Fitting the recurrent methods: every instance's likelihood, back-propagated through time."""

from copy import deepcopy

import numpy as np
import torch

from sceneparse.core.errors import SceneParseError
from sceneparse.methods.context import Fitted, TrainingContext, pixel_optimizer
from sceneparse.methods.inheritance import inherit
from sceneparse.methods.recurrent.network import recurrent_network
from sceneparse.methods.recurrent.predict import RecurrentPredictor
from sceneparse.methods.recurrent.settings import RecurrentSettings, RecurrentTraining
from sceneparse.nets.recurrent import SceneLabeller
from sceneparse.runtime.pytorch import torch_runtime
from sceneparse.training.losses import pixel_loss
from sceneparse.training.validation import validate

# Windows are nearly whole images: a label needs a large patch, and neighbouring patches share their work.
_BATCH_PIXELS = 130_000
_LARGEST_WINDOW = 320
_MOST_WINDOWS = 8


def fit_recurrent(
    context: TrainingContext, settings: RecurrentSettings, training: RecurrentTraining
) -> Fitted:
    network = recurrent_network(settings, context.classes)
    if context.earlier and not inherit(
        network, context.examples.dataset.classes, context.earlier, ["labeller"]
    ):
        raise SceneParseError(
            f"'{context.method}' cannot start from this '{context.earlier.method}' model: their layers differ"
        )
    labeller = network["labeller"]
    assert isinstance(labeller, SceneLabeller)
    size = context.examples.typical_size(fraction=0.92, multiple=16, most=_LARGEST_WINDOW)
    count = int(np.clip(round(_BATCH_PIXELS / (size[0] * size[1])), 2, _MOST_WINDOWS))
    class_weights = context.examples.class_weights(training.balance)

    def draw(random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, int]:
        images, labels = context.examples.windows(
            random, context.trainer.group.portion(count), size, padding=labeller.padding
        )
        instances = int(random.integers(settings.instances)) + 1 if training.alternate else settings.instances
        return images, labels, instances

    def loss_of(batch: tuple[np.ndarray, np.ndarray, int]) -> torch.Tensor:
        images, labels, instances = batch
        scored = labeller.training_scores(context.tensor(images), instances)
        losses = [pixel_loss(scores, labels[:, at, at], class_weights) for scores, at in scored]
        if training.alternate:
            return losses[-1]
        return torch.stack(
            [loss * training.earlier_weight**age for age, loss in enumerate(losses[::-1])]
        ).sum()

    budget = context.budget(context.last_share(0.9), per_image=8, fewest=600, most=20_000, patience=100)
    optimizer_settings = pixel_optimizer(training, soap=0.003, muon=0.002, adamw=0.001, sgd=0.02)
    context.trainer.optimise("Training the network", budget, network, draw, loss_of, optimizer_settings)

    if context.validation is None:
        return Fitted(settings, network, None)
    predictor = RecurrentPredictor(settings, torch_runtime(deepcopy(network), context.trainer.device))
    (scores,), images = validate(
        context.trainer, context.validation, lambda image: [predictor.estimate(image).labels]
    )
    return Fitted(settings, network, (scores, images))
