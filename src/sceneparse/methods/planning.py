"""A run's settings: the method's own, then an earlier model's, the user's, and what the data implies."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sceneparse.core.errors import SceneParseError
from sceneparse.methods.catalogue import METHODS, settings_for, stored_settings
from sceneparse.methods.earlier_model import EarlierModel
from sceneparse.methods.hierarchical.settings import HierarchicalSettings
from sceneparse.methods.settings import MethodSettings, ModelSettings

# Larger images are scaled down to these areas: 512 × 384 for a backbone, and Daimler's frames otherwise.
_MOST_BACKBONE_PIXELS, _MOST_PIXELS = 196_608, 450_560
# What the inherited features depend on, whichever head goes on top.
_FEATURE_SETTINGS = (
    *("backbone", "global_context", "scales", "first_width", "second_width", "padding"),
    *("working_pixels", "tile", "white_level"),
)
# Validation and the clock chose these for the earlier run, and choose again.
_CHOSEN_EACH_RUN = ("context", "refine", "feature_area")


def requested_settings(method: str, asked: Mapping[str, Any], earlier: EarlierModel | None) -> MethodSettings:
    """All that can be settled, and refused, before the data is read."""
    asked = dict(asked)
    if isinstance(asked.get("backbone"), str):
        asked["backbone"] = asked["backbone"].removeprefix("timm/")
    inherited = _inherited(method, earlier) if earlier else {}
    if any(name in asked and asked[name] != inherited.get(name) for name in ("tile", "working_pixels")):
        inherited = {
            name: value for name, value in inherited.items() if name not in ("working_pixels", "superpixels")
        }
    settings = settings_for(method, inherited | asked)
    if isinstance(model := settings.model, HierarchicalSettings):
        unused = {"scales"} if model.backbone else {"feature_area", "global_context"}
        unused |= set() if model.train_features else {"optimizer", "learning_rate", "global_context"}
        for name in unused & asked.keys():
            raise SceneParseError(f"'{name}' has no effect on '{method}'; leave it out")
        if model.head == "trees" and not (model.context or model.residual):
            raise SceneParseError(
                f"'{method}' learns to label only through its trees, so context must be true; "
                "for a head without trees, use 'plain-nn'"
            )
    return settings


def with_data(settings: ModelSettings, sizes: np.ndarray, white_level: int | None) -> ModelSettings:
    """Fill in what follows from the images' N×2 sizes and their depth."""
    most = _MOST_BACKBONE_PIXELS if getattr(settings, "backbone", "") else _MOST_PIXELS
    pixels = settings.tile**2 or settings.working_pixels or min(most, int(np.median(sizes.prod(axis=1))))
    return replace(settings, working_pixels=pixels, white_level=white_level or 0)


def _inherited(method: str, earlier: EarlierModel) -> dict[str, Any]:
    stored = stored_settings(earlier.method, earlier.settings).by_name()
    if earlier.method == method:
        return {name: value for name, value in stored.items() if name not in _CHOSEN_EACH_RUN}
    usual, other = settings_for(method, {}).model, METHODS[earlier.method].model
    if type(usual) is not type(other) or getattr(usual, "backbone", "") != getattr(other, "backbone", ""):
        raise SceneParseError(
            f"'{method}' cannot start from a '{earlier.method}' model; use that method, or no --from"
        )
    return {name: stored[name] for name in _FEATURE_SETTINGS if name in stored}
