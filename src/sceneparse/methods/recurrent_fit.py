"""Fitting the recurrent methods: every instance's likelihood, back-propagated through time."""

from copy import deepcopy

import numpy as np
import torch

from sceneparse.errors import SceneParseError
from sceneparse.methods.inheritance import inherit
from sceneparse.methods.job import Fitted, Job, pixel_recipe
from sceneparse.methods.networks import build_network, torch_runtime
from sceneparse.methods.recurrent import RecurrentPredictor
from sceneparse.methods.settings import RecurrentSettings
from sceneparse.nets.recurrent import SceneLabeller
from sceneparse.training.losses import pixel_loss
from sceneparse.training.validation import validate

# Windows are nearly whole images: a label needs a large patch, and neighbouring patches share their work.
_BATCH_PIXELS = 130_000
_LARGEST_WINDOW = 320
_MOST_WINDOWS = 8


def fit_recurrent(job: Job, settings: RecurrentSettings) -> Fitted:
    network = build_network(settings, job.classes)
    if job.earlier and not inherit(network, job.examples.dataset.classes, job.earlier, ["labeller"]):
        raise SceneParseError(
            f"'{job.method}' cannot start from this '{job.earlier.method}' model: their layers differ"
        )
    labeller = network["labeller"]
    assert isinstance(labeller, SceneLabeller)
    size = job.examples.typical_size(fraction=0.92, multiple=16, most=_LARGEST_WINDOW)
    count = int(np.clip(round(_BATCH_PIXELS / (size[0] * size[1])), 2, _MOST_WINDOWS))
    class_weights = job.examples.class_weights(settings.balance)

    def draw(random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, int]:
        images, labels = job.examples.windows(random, job.run.team.portion(count), size)
        instances = int(random.integers(settings.instances)) + 1 if settings.alternate else settings.instances
        return images, labels, instances

    def loss_of(batch: tuple[np.ndarray, np.ndarray, int]) -> torch.Tensor:
        images, labels, instances = batch
        scored = labeller.training_scores(job.tensor(images), instances)
        losses = [pixel_loss(scores, labels[:, at, at], class_weights) for scores, at in scored]
        if settings.alternate:
            return losses[-1]
        return torch.stack(
            [loss * settings.earlier_weight**age for age, loss in enumerate(losses[::-1])]
        ).sum()

    allowance = job.allowance(job.last_share(0.9), per_image=8, fewest=600, most=20_000, patience=100)
    recipe = pixel_recipe(settings, muon=0.002, adamw=0.001, sgd=0.02)
    job.run.optimise("Training the network", allowance, network, draw, loss_of, recipe)

    if job.validation is None:
        return Fitted(settings, network, None)
    predictor = RecurrentPredictor(settings, torch_runtime(deepcopy(network), job.run.device))
    (scores,), images = validate(job.run, job.validation, lambda image: [predictor.estimate(image).labels])
    return Fitted(settings, network, (scores, images))
