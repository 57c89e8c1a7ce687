"""`export`: a model as ONNX graphs, checked against the model itself."""

from collections.abc import Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from sceneparse.core.errors import SceneParseError
from sceneparse.core.files import clear_unfinished, replacing
from sceneparse.core.scaling import resize_image, size_with_area
from sceneparse.data import read_image
from sceneparse.methods.estimate import softmax
from sceneparse.methods.hierarchical.predict import HierarchicalPredictor
from sceneparse.methods.hierarchical.settings import HierarchicalSettings
from sceneparse.methods.pipelines import predictor_on
from sceneparse.model.parser import Parser, as_parser
from sceneparse.model.runtimes import stored_network
from sceneparse.outputs.masks import write_classes
from sceneparse.outputs.pages import render
from sceneparse.runtime.onnx_runtime import OnnxRuntime

# ONNX Runtime rounds a little differently, so labels may differ where two classes nearly tie.
_NEAR_TIE, _LEAST_AGREEMENT = 0.05, 0.995
_MOST_DRIFT = 0.01  # the mean probability that may move between classes


def export(
    model: Parser | str | PathLike[str], folder: str | PathLike[str], *, images: Sequence[Any] = ()
) -> float:
    """Write the graphs, classes.json and README.md. Returns the share of labels that equal the model's.

    The check runs on made-up pictures of two shapes, and on any `images`. Nothing is written if it fails.
    """
    parser, folder = as_parser(model), Path(folder)
    clear_unfinished(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SceneParseError(f"{folder}: already exists and is not an empty folder; choose another")
    settings = parser.settings
    samples = [read_image(image, white_level=settings.white_level or None) for image in images]
    samples = [resize_image(each, parser.working_size(each.shape[:2], tile=0)) for each in samples]
    network = stored_network(parser.model, settings)
    from sceneparse.methods.graphs import export_graphs

    graphs = export_graphs(network, settings, len(parser.classes), resizing=True)
    agreement = _check(
        parser, network, OnnxRuntime(graphs), samples + _made_up_pictures(settings.working_pixels)
    )

    page = render("export.md", method=parser.method, settings=settings, parts=list(graphs))
    contents = {f"{part}.onnx": graph for part, graph in graphs.items()} | {"README.md": page.encode()}
    with ExitStack() as files:  # none gets its name until all are written
        write_classes(files.enter_context(replacing(folder / "classes.json")), parser.classes)
        for name, content in contents.items():
            files.enter_context(replacing(folder / name)).write_bytes(content)
    return agreement


def _check(parser: Parser, network: Any, exported: OnnxRuntime, images: list[np.ndarray]) -> float:
    from sceneparse.runtime.pytorch import TorchRuntime

    settings = parser.settings
    # In float32 like the graphs, so that a difference is the export's and not bfloat16's.
    original = predictor_on(TorchRuntime(network, heavy=()), settings)
    agreements = []
    for image in images:
        expected = original.estimate(image)
        if isinstance(settings, HierarchicalSettings):
            found = HierarchicalPredictor(settings, exported, runtime_resizes=True).estimate(image)
            labels, probabilities = found.labels, found.probabilities()
        else:
            probabilities = softmax(exported.run("labeller", image[None])[0][0])
            labels = probabilities.argmax(axis=-1)
        agreements.append(float(np.mean(labels == expected.labels)))
        wanted = expected.probabilities()
        drift = np.abs(probabilities - wanted).sum(axis=-1).mean() / 2
        own, other = (
            np.take_along_axis(wanted, each[..., None], axis=-1) for each in (expected.labels, labels)
        )
        if np.mean(own - other < _NEAR_TIE) < _LEAST_AGREEMENT or not drift < _MOST_DRIFT:
            raise SceneParseError(
                f"the graphs give the model's label at only {agreements[-1]:.1%} of the pixels and move "
                f"{drift:.1%} of the probability, so nothing was written; this backbone does not export"
            )
    return float(np.mean(agreements))


def _made_up_pictures(pixels: int) -> list[np.ndarray]:
    """Blobs of colour with a little grain, one wide and one tall."""
    random = np.random.default_rng(0)
    pictures = []
    for shape in ((3, 4), (5, 3)):
        blobs = resize_image(random.integers(0, 236, (*shape, 3), np.uint8), size_with_area(shape, pixels))
        pictures.append(blobs + random.integers(0, 20, blobs.shape, np.uint8))
    return pictures
