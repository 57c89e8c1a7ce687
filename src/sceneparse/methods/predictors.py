"""A stored model → the object that predicts with it, on the runtime that it asks for."""

from typing import TYPE_CHECKING

from sceneparse.errors import SceneParseError, require
from sceneparse.methods.hierarchical import HierarchicalPredictor
from sceneparse.methods.recurrent import RecurrentPredictor
from sceneparse.methods.settings import HierarchicalSettings, RecurrentSettings, Settings
from sceneparse.runtime.base import Runtime
from sceneparse.store import Model

if TYPE_CHECKING:
    from torch import nn

Predictor = HierarchicalPredictor | RecurrentPredictor


def predictor_on(runtime: Runtime, settings: Settings) -> Predictor:
    if isinstance(settings, RecurrentSettings):
        return RecurrentPredictor(settings, runtime)
    assert isinstance(settings, HierarchicalSettings)
    return HierarchicalPredictor(settings, runtime)


def stored_network(model: Model, settings: Settings) -> "nn.ModuleDict":
    torch = require("torch", extra="train", purpose=f"a '{model.method}' model")
    from sceneparse.methods.networks import build_network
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


def runtime_for(model: Model, settings: Settings, device: str | None = None) -> Runtime:
    # Only PyTorch can tell whether there is a GPU, so a model with graphs takes one only when asked.
    if model.graphs and device != "cuda":
        from sceneparse.runtime.onnx_runtime import OnnxRuntime

        return OnnxRuntime(model.graphs)
    network = stored_network(model, settings)
    from sceneparse.methods.networks import torch_runtime
    from sceneparse.runtime.device import choose_device

    return torch_runtime(network, choose_device(device))
