"""Starting a network from an earlier model's weights."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import nn

from sceneparse.core.classes import SceneClass
from sceneparse.methods.earlier_model import EarlierModel
from sceneparse.training.losses import frequency_weights

SHIFTED_BIAS = "categorizer.layer.bias"
# Weights with one entry a class: by the start of their name, the axis and where the classes begin on it.
_CLASS_AXES = {
    "pixel_classifier.": (0, 0),
    "categorizer.": (0, 0),
    "refiner.to_scores.": (0, 0),
    "refiner.from_scores.weight": (1, 0),
    "labeller.cnn.convs.2.": (0, 0),
    "labeller.cnn.convs.0.weight": (1, 3),
}


def inherit(
    network: nn.ModuleDict, classes: Sequence[SceneClass], earlier: EarlierModel, parts: Sequence[str]
) -> set[str]:
    """Copy in each of `parts` that fits, matching classes by name. Returns the parts copied.

    A class that is new keeps its random weights.
    """
    old = {each.name.casefold(): class_index for class_index, each in enumerate(earlier.classes)}
    pairs = [
        (new, old[each.name.casefold()]) for new, each in enumerate(classes) if each.name.casefold() in old
    ]
    weights, copied = _as_trained(earlier), set()
    for part in set(parts) & set(network.keys()):
        state = {}
        for name, fresh in network[part].state_dict().items():
            saved = weights.get(f"{part}.{name}")
            state[name] = (
                None if saved is None else _adapted(f"{part}.{name}", torch.tensor(saved), fresh, pairs)
            )
        if all(value is not None for value in state.values()):
            network[part].load_state_dict(state)
            copied.add(part)
    return copied


def _as_trained(earlier: EarlierModel) -> Mapping[str, np.ndarray]:
    """Its weights without the `prior_shift` that was added at the end, and that the new run adds again."""
    if not (shift := earlier.settings.get("prior_shift")) or SHIFTED_BIAS not in earlier.weights:
        return earlier.weights
    added = np.log(frequency_weights(np.array(earlier.training["class_pixels"]), shift))
    return {**earlier.weights, SHIFTED_BIAS: earlier.weights[SHIFTED_BIAS] - added}


def _adapted(
    name: str, saved: torch.Tensor, fresh: torch.Tensor, pairs: list[tuple[int, int]]
) -> torch.Tensor | None:
    axis, start = next((place for prefix, place in _CLASS_AXES.items() if name.startswith(prefix)), (None, 0))
    if axis is None or start in (saved.shape[axis], fresh.shape[axis]):
        return saved if saved.shape == fresh.shape else None
    saved, adapted = saved.movedim(axis, 0), fresh.movedim(axis, 0).clone()
    if saved.shape[1:] != adapted.shape[1:]:
        return None
    adapted[:start] = saved[:start]
    for new, old in pairs:
        adapted[start + new] = saved[start + old]
    return adapted.movedim(0, axis)
