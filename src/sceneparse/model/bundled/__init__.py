"""The models that come with the package."""

from os import PathLike
from pathlib import Path

from sceneparse.core.errors import SceneParseError

DEFAULT = "outdoor"
_FOLDER = Path(__file__).parent


def files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob("*.safetensors"))}


def locate(model: str | PathLike[str]) -> Path:
    """The file that a bundled name or a path stands for."""
    path = files().get(str(model), Path(model))
    if not path.is_file():
        raise SceneParseError(f"{model}: no such model file, and the bundled models are {', '.join(files())}")
    return path
