"""Scores on the data that was held back."""

from collections.abc import Callable, Sequence

import numpy as np

from sceneparse.core.scaling import resize_nearest
from sceneparse.training.examples import Examples
from sceneparse.training.scores import Scores, confusion_matrix
from sceneparse.training.trainer import Trainer


def validate(
    trainer: Trainer, examples: Examples, label: Callable[[np.ndarray], Sequence[np.ndarray]]
) -> tuple[list[Scores], int]:
    """Score the rival labellings that `label(image)` gives, on as many images as the time left allows."""
    classes = examples.dataset.classes
    totals: np.ndarray | int = 0
    done = 0
    order = [
        i
        for i in np.random.default_rng(0).permutation(len(examples))
        if examples.dataset.pixel_counts[i].any()
    ]
    for done, index in enumerate(trainer.group.share(order), 1):
        before = trainer.elapsed
        image, truth = examples[int(index)]
        totals += np.stack(
            [
                confusion_matrix(truth, resize_nearest(each, truth.shape), len(classes))
                for each in label(image)
            ]
        )
        if trainer.seconds_left <= (trainer.elapsed - before) * (done > 1):
            break
    confusions, images = (sum(parts) for parts in zip(*trainer.group.gather((totals, done)), strict=True))
    return [Scores(classes, confusion) for confusion in np.asarray(confusions)], images
