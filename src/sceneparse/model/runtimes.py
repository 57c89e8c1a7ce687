"""A stored model → the runtime that runs its network."""

from typing import TYPE_CHECKING

from sceneparse.core.errors import SceneParseError, require
from sceneparse.methods.pipelines import build_network
from sceneparse.methods.settings import ModelSettings
from sceneparse.model.file import Model
from sceneparse.runtime.base import Runtime

if TYPE_CHECKING:
    from torch import nn


def stored_network(model: Model, settings: ModelSettings) -> "nn.ModuleDict":
    torch = require("torch", extra="train", purpose=f"a '{model.method}' model")
    from sceneparse.runtime.pytorch import load_weights

    with torch.random.fork_rng(devices=[]):
        network = build_network(settings, len(model.classes))
    try:
        load_weights(network, model.weights)
    except RuntimeError as error:
        raise SceneParseError(
            "damaged: its weights do not fit its settings; copy or train it again"
        ) from error
    return network


def runtime_for(model: Model, settings: ModelSettings, device: str | None = None) -> Runtime:
    # Only PyTorch can tell whether there is a GPU, so a model with graphs takes one only when asked.
    if model.graphs and device != "cuda":
        from sceneparse.runtime.onnx_runtime import OnnxRuntime

        # The pixel classifier only trains the features, unless it is the head itself.
        needed = {name.partition(".")[0] for name in model.weights}
        needed -= set() if getattr(settings, "head", "") == "pixels" else {"pixel_classifier"}
        if missing := sorted(needed - model.graphs.keys()):
            raise SceneParseError(f"damaged: it has no graph {missing[0]!r}; copy or train it again")
        return OnnxRuntime(model.graphs)
    network = stored_network(model, settings)
    from sceneparse.runtime.device import choose_device
    from sceneparse.runtime.pytorch import torch_runtime

    return torch_runtime(network, choose_device(device))
