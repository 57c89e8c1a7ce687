"""The PyTorch module of a recurrent method, under the name by which a runtime knows it."""

from torch import nn

from sceneparse.methods.recurrent.settings import RecurrentSettings
from sceneparse.nets.layouts import LAYOUTS, PADDINGS
from sceneparse.nets.recurrent import RecurrentCNN, SceneLabeller


def recurrent_network(settings: RecurrentSettings, classes: int) -> nn.ModuleDict:
    """With random weights."""
    widths = (settings.first_width, settings.second_width)
    feedback = settings.feedback if settings.instances > 1 else None
    cnn = RecurrentCNN(LAYOUTS[settings.layout], widths, classes, feedback=feedback)
    return nn.ModuleDict({"labeller": SceneLabeller(cnn, settings.instances, PADDINGS[settings.padding])})
