"""The part of the training data that is held back, and scores on it."""

from collections.abc import Callable, Sequence
from zlib import crc32

import numpy as np

from sceneparse.core.scaling import resize_nearest
from sceneparse.data import Dataset
from sceneparse.training.examples import Examples
from sceneparse.training.scores import Scores, confusion_matrix
from sceneparse.training.trainer import Trainer

_FEWEST_IMAGES = 20
_MOST_HELD = 200


def hold_back(dataset: Dataset, fraction: float) -> tuple[Dataset, Dataset | None]:
    """Split into images to train on and images to validate on, leaving out those with no labels.

    Names decide, not the seed, so that a head is never validated on images that its CNN has seen.
    """
    counts = dataset.pixel_counts
    labelled = [index for index in range(len(dataset)) if counts[index].any()]
    if fraction and dataset.validation is not None and dataset.validation.pixel_counts.any():
        return dataset.subset(labelled), dataset.validation
    wanted = min(_MOST_HELD, round(fraction * len(labelled))) if len(labelled) >= _FEWEST_IMAGES else 0
    showing = (counts > 0).sum(axis=0)
    needed = np.minimum(showing, 3)
    held: set[int] = set()
    for index in sorted(labelled, key=lambda each: crc32(dataset.names[each].encode(errors="replace"))):
        # A class's last few images are worth more in training.
        if len(held) < wanted and (showing - (counts[index] > 0) >= needed).all():
            held.add(index)
            showing -= counts[index] > 0
    return dataset.subset(i for i in labelled if i not in held), dataset.subset(
        sorted(held)
    ) if held else None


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
