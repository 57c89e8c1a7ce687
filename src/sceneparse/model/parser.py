"""The object that users hold: a trained model, ready to label images."""

from collections.abc import Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from PIL import Image

from sceneparse.core.classes import SceneClass
from sceneparse.core.errors import SceneParseError
from sceneparse.core.hashing import digest
from sceneparse.core.scaling import Size, resize_image, working_size
from sceneparse.core.stopwatch import recording, stage
from sceneparse.core.tiles import check_tile
from sceneparse.data import read_image
from sceneparse.methods.catalogue import stored_settings
from sceneparse.methods.estimate import Estimate
from sceneparse.methods.pipelines import Predictor, predictor_on
from sceneparse.methods.recurrent.settings import RecurrentSettings
from sceneparse.model import bundled
from sceneparse.model.file import Model, read_model, write_model
from sceneparse.model.parse import Parse
from sceneparse.model.runtimes import runtime_for
from sceneparse.model.tiling import estimate_in_tiles
from sceneparse.parallel.threads import calling


class Parser:
    """Made by `load` or `train`. Threads may share one."""

    def __init__(self, model: Model, predictor: Predictor | None = None, device: str | None = None) -> None:
        self.model = model
        self.settings = stored_settings(model.method, model.settings).model
        self._predictor = predictor
        self._device = device
        self._building = Lock()

    @property
    def method(self) -> str:
        return self.model.method

    @property
    def classes(self) -> tuple[SceneClass, ...]:
        return self.model.classes

    @property
    def predictor(self) -> Predictor:
        """Built on first use, so that saving a model just trained does not wait for it."""
        if self._predictor is None:
            with self._building:
                self._predictor = self._predictor or predictor_on(
                    runtime_for(self.model, self.settings, self._device), self.settings
                )
        return self._predictor

    def predict(
        self,
        image: Any,
        *,
        decode: str | None = None,
        stride: int | None = None,
        instances: int | None = None,
        tile: int | None = None,
        copy: bool = True,
    ) -> Parse:
        """Label a path, a PIL image or an H×W×3 uint8 RGB array.

        Hierarchical models take `decode`, "vote" or "mrf". Recurrent models take `stride`, where 1 is
        full resolution, and `instances`, to stop early. `tile` replaces the model's own tile size, and 0
        takes the image whole. The Parse keeps a copy of an array; pass `copy=False` for a large one that
        will not change.
        """
        given = {"decode": decode, "stride": stride, "instances": instances}
        options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        for name in options.keys() - self.predictor.options:
            taken = " and ".join(self.predictor.options)
            raise SceneParseError(f"'{self.method}' models have no {name}; they take {taken}")
        pixels = read_image(image, white_level=self.settings.white_level or None)
        if (
            copy
            and not isinstance(image, str | PathLike | Image.Image)
            and np.may_share_memory(pixels, image)
        ):
            pixels = pixels.copy()
        with calling(), recording() as seconds:
            with stage("resizing"):
                seen = resize_image(pixels, self.working_size(pixels.shape[:2], tile))
            estimate = partial(self._estimate, seen, self._tile(tile), **options)
            result = estimate()
            last = int(instances or getattr(self.settings, "instances", 1))
            earlier = [partial(estimate, instances=n) for n in range(1, last)]
            return Parse(pixels, self.classes, result, earlier, seconds)

    def working_size(self, size: Size, tile: int | None = None) -> Size:
        """The height and width at which `predict` parses an image of this size."""
        return size if self._tile(tile) else working_size(size, self.settings.working_pixels)

    def fingerprint(self, options: Mapping[str, Any]) -> str:
        """A name that changes with anything that changes what `predict` gives with these options."""
        model = self.model
        given = {name: value for name, value in sorted(options.items()) if value is not None}
        weights = (model.weights[name] for name in sorted(model.weights))
        return digest(model.method, model.settings, model.classes, given, *weights)

    def _tile(self, asked: int | None) -> int:
        if asked:
            check_tile(asked)
        return self.settings.tile if asked is None else asked

    def _estimate(self, image: np.ndarray, tile: int, **options: Any) -> Estimate:
        estimate = partial(self.predictor.estimate, **options)
        if isinstance(self.settings, RecurrentSettings):
            return estimate(image)  # it takes any image in blocks, exactly, so nothing needs blending
        return estimate_in_tiles(estimate, image, tile, len(self.classes)) if tile else estimate(image)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write one .safetensors file, whole or not at all."""
        if Path(path).exists() and not overwrite:
            raise SceneParseError(f"{path}: already exists; choose another name, or pass overwrite=True")
        write_model(self.model, Path(path))

    def __repr__(self) -> str:
        return f"<Parser {self.method}, {len(self.classes)} classes>"


def load(model: str | PathLike[str] = bundled.DEFAULT, *, device: str | None = None) -> Parser:
    """Open a bundled model by name, or a model file.

    `device` is "cpu" or "cuda". By default a GPU is taken if there is one, except by `fast` models.
    """
    if device not in (None, "cpu", "cuda"):
        raise SceneParseError(f"device is {device!r}; it must be 'cpu' or 'cuda'")
    path = bundled.locate(model)
    stored = read_model(path)
    try:
        parser = Parser(stored, device=device)
        parser.predictor  # noqa: B018 (built now, so that a fault names the file)
    except SceneParseError as error:
        raise SceneParseError(f"{path}: {error}") from error
    return parser


def as_parser(model: Parser | str | PathLike[str]) -> Parser:
    return model if isinstance(model, Parser) else load(model)
