"""Give every pixel of a photo a class."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sceneparse.api.evaluate import Evaluation, evaluate
    from sceneparse.api.export import export
    from sceneparse.api.superpixels import superpixels
    from sceneparse.api.train import train
    from sceneparse.core.classes import SceneClass
    from sceneparse.core.errors import SceneParseError
    from sceneparse.model.parse import Parse
    from sceneparse.model.parser import Parser, load
    from sceneparse.parallel.torchrun import distributed

# Both libraries read these on import. ONNX Runtime would otherwise start an uploader that no call can stop.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# Loaded on first use, so that a command imports only what it needs.
_HOMES = {
    "Evaluation": "api.evaluate",
    "Parse": "model.parse",
    "Parser": "model.parser",
    "SceneClass": "core.classes",
    "SceneParseError": "core.errors",
    "distributed": "parallel.torchrun",
    "evaluate": "api.evaluate",
    "export": "api.export",
    "load": "model.parser",
    "superpixels": "api.superpixels",
    "train": "api.train",
}
__all__ = [
    "Evaluation",
    "Parse",
    "Parser",
    "SceneClass",
    "SceneParseError",
    "distributed",
    "evaluate",
    "export",
    "load",
    "superpixels",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sceneparse' has no attribute '{name}'")
    return getattr(import_module(f"sceneparse.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
