"""The model file: one .safetensors file that holds data only."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from sceneparse.core.classes import SceneClass
from sceneparse.core.errors import SceneParseError
from sceneparse.core.files import replacing

FORMAT_VERSION = 1
_WEIGHTS, _GRAPHS = "weights/", "graphs/"


@dataclass(frozen=True)
class Model:
    """Everything that a trained model is. docs/models.md describes each field."""

    method: str
    settings: dict[str, Any]
    classes: tuple[SceneClass, ...]
    training: dict[str, Any]
    weights: dict[str, np.ndarray] = field(repr=False)
    graphs: dict[str, bytes] = field(default_factory=dict, repr=False)


def write_model(model: Model, path: Path) -> None:
    tensors = {_WEIGHTS + name: np.asarray(value, order="C") for name, value in model.weights.items()}
    tensors |= {_GRAPHS + name: np.frombuffer(graph, np.uint8) for name, graph in model.graphs.items()}
    metadata = {
        "format_version": str(FORMAT_VERSION),
        "method": model.method,
        "settings": json.dumps(model.settings),
        "classes": json.dumps([vars(each) for each in model.classes]),
        "training": json.dumps(model.training),
    }
    metadata["checksum"] = _checksum(metadata, tensors)
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(save(tensors, metadata))
        file.flush()
        os.fsync(file.fileno())


def read_model(path: Path) -> Model:
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            _check_version(path, metadata)
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        if metadata.pop("checksum") != _checksum(metadata, tensors):
            raise ValueError("its checksum does not match")
        classes = json.loads(metadata["classes"])
        return Model(
            method=metadata["method"],
            settings=json.loads(metadata["settings"]),
            classes=tuple(SceneClass(each["id"], each["name"], tuple(each["color"])) for each in classes),
            training=json.loads(metadata["training"]),
            weights=_section(tensors, _WEIGHTS),
            graphs={name: graph.tobytes() for name, graph in _section(tensors, _GRAPHS).items()},
        )
    except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise SceneParseError(
            f"{path}: damaged, or not a model file ({error}); copy or train it again"
        ) from error


def _check_version(path: Path, metadata: dict[str, str]) -> None:
    if not {"format_version", "method"} <= metadata.keys():
        raise SceneParseError(f"{path}: not a sceneparse model; give a file that 'sceneparse train' wrote")
    if int(metadata["format_version"]) > FORMAT_VERSION:
        raise SceneParseError(
            f"{path}: has format version {metadata['format_version']}, and this sceneparse reads up to "
            f"{FORMAT_VERSION}; upgrade sceneparse"
        )


def _section(tensors: dict[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)}


def _checksum(metadata: dict[str, str], tensors: dict[str, np.ndarray]) -> str:
    value = crc32("".join(metadata[name] for name in sorted(metadata)).encode())
    for name in sorted(tensors):
        value = crc32(tensors[name].data, value)
    return f"{value:08x}"
