"""The one error that users are meant to read."""

import importlib
from types import ModuleType


class SceneParseError(Exception):
    """Bad input or a missing piece. The message names the file, what was found and what to do."""


def require(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import a library that an extra brings, or say in one line how to get it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise SceneParseError(
            f"{purpose} needs {error.name}, which comes with the '{extra}' extra: "
            f'run pip install ".[{extra}]" in the sceneparse folder'
        ) from error
