"""From settings to their pipeline's predictor, network and fitting. Only the predictor is free of PyTorch."""

from typing import TYPE_CHECKING

from sceneparse.methods.hierarchical.predict import HierarchicalPredictor
from sceneparse.methods.hierarchical.settings import HierarchicalSettings, HierarchicalTraining
from sceneparse.methods.recurrent.predict import RecurrentPredictor
from sceneparse.methods.recurrent.settings import RecurrentSettings, RecurrentTraining
from sceneparse.methods.settings import MethodSettings, ModelSettings
from sceneparse.runtime.base import Runtime

if TYPE_CHECKING:
    from torch import nn

    from sceneparse.methods.context import Fitted, TrainingContext

Predictor = HierarchicalPredictor | RecurrentPredictor


def predictor_on(runtime: Runtime, settings: ModelSettings) -> Predictor:
    if isinstance(settings, RecurrentSettings):
        return RecurrentPredictor(settings, runtime)
    assert isinstance(settings, HierarchicalSettings)
    return HierarchicalPredictor(settings, runtime)


def build_network(settings: ModelSettings, classes: int) -> "nn.ModuleDict":
    """With random weights."""
    from sceneparse.methods.hierarchical.network import hierarchical_network
    from sceneparse.methods.recurrent.network import recurrent_network

    if isinstance(settings, RecurrentSettings):
        return recurrent_network(settings, classes)
    assert isinstance(settings, HierarchicalSettings)
    return hierarchical_network(settings, classes)


def fit(context: "TrainingContext", settings: MethodSettings) -> "Fitted":
    from sceneparse.methods.hierarchical.fit import fit_hierarchical
    from sceneparse.methods.recurrent.fit import fit_recurrent

    model, training = settings.model, settings.training
    if isinstance(model, RecurrentSettings) and isinstance(training, RecurrentTraining):
        return fit_recurrent(context, model, training)
    assert isinstance(model, HierarchicalSettings) and isinstance(training, HierarchicalTraining)
    return fit_hierarchical(context, model, training)
