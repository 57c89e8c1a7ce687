"""Give every pixel of a photo a class."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sceneparse.classes import SceneClass
    from sceneparse.errors import SceneParseError
    from sceneparse.evaluation import Evaluation, evaluate
    from sceneparse.exporting import export
    from sceneparse.fitting import train
    from sceneparse.oversegmentation import superpixels
    from sceneparse.parse import Parse
    from sceneparse.parser import Parser, load
    from sceneparse.team import distributed

# Both libraries read these on import. ONNX Runtime would otherwise start an uploader that no call can stop.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# Loaded on first use, so that a command imports only what it needs.
_HOMES = {
    "Evaluation": "evaluation",
    "Parse": "parse",
    "Parser": "parser",
    "SceneClass": "classes",
    "SceneParseError": "errors",
    "distributed": "team",
    "evaluate": "evaluation",
    "export": "exporting",
    "load": "parser",
    "superpixels": "oversegmentation",
    "train": "fitting",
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
