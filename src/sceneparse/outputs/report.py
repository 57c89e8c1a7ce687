"""An evaluation as one self-contained HTML page, without scripts."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from sceneparse.core.classes import UNLABELLED, SceneClass
from sceneparse.core.errors import SceneParseError
from sceneparse.core.files import replacing
from sceneparse.core.scaling import resize_nearest
from sceneparse.outputs.overlays import fitted, palette, shrunk
from sceneparse.outputs.pages import render
from sceneparse.training.scores import Scores

# How the template begins.
_START = '<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8"><meta name="generator" content="sceneparse">'
_WEAKEST = 3
_GOOD_IOU = 0.95
_PICTURE_SIDE = 400
_WRONG = (225, 30, 45)


@dataclass(frozen=True)
class Example:
    """One image, ready for the page. `draw_example` makes it."""

    name: str
    mean_iou: float
    pictures: dict[str, str]  # data addresses, by caption
    classes: list[SceneClass]


@dataclass(frozen=True)
class Report:
    title: str
    images: int
    options: Mapping[str, Any]  # given to `predict`
    scores: Scores
    caveats: Sequence[str]
    seconds_per_image: float
    training: Mapping[str, Any]  # the model's record
    worst: Sequence[Example]
    best: Sequence[Example]


def check_report_path(path: Path) -> None:
    """Refuse a path that holds anything but an earlier report."""
    if path.is_dir():
        raise SceneParseError(f"{path}: is a folder; give a file name, such as {path / 'report.html'}")
    if path.exists():
        with path.open("rb") as file:
            if file.read(len(_START)) not in (b"", _START.encode()):
                raise SceneParseError(f"{path}: exists and is not an earlier report; choose another name")


def write_report(path: Path, report: Report) -> None:
    check_report_path(path)
    scores = report.scores
    trained = np.array(report.training.get("class_pixels", [np.nan] * len(scores.classes)))
    trained = trained / max(trained.sum(), 1)
    page = render(
        "report.html",
        report=report,
        trained=trained,
        weakest=list(_weakest_classes(scores, trained)),
        absent=[each for each, pixels in zip(scores.classes, scores.pixels, strict=True) if not pixels],
        curves=list(_curves(report.training.get("stages", []))),
    )
    with replacing(path) as partial:
        partial.write_bytes(page.encode(errors="replace"))


def draw_example(
    name: str,
    mean_iou: float,
    image: np.ndarray,
    truth: np.ndarray,
    predicted: np.ndarray,
    classes: Sequence[SceneClass],
) -> Example:
    """From H×W×3 uint8 RGB, and two H×W arrays of class indices."""
    size = fitted(truth.shape, _PICTURE_SIDE)
    photo = shrunk(image, size)
    truth, predicted = resize_nearest(truth, size), resize_nearest(predicted, size)
    error = np.asarray(Image.fromarray(photo).convert("L").convert("RGB")) // 2 + 96
    error[truth != predicted] = _WRONG
    error[truth == UNLABELLED] = 255
    colors = palette(classes)
    pictures = {
        "photo": _address(photo, "jpeg"),
        "truth" + " (white is unlabelled)" * (UNLABELLED in truth): _address(colors[truth], "png"),
        "prediction": _address(colors[predicted], "png"),
        "error (red is wrong)": _address(error, "jpeg"),
    }
    shown = [classes[index] for index in np.union1d(truth, predicted) if index != UNLABELLED]
    return Example(name, mean_iou, pictures, shown)


def _weakest_classes(scores: Scores, trained: np.ndarray) -> Iterator[dict[str, Any]]:
    """Each with the rival that it is most often taken for (`missed`), or that is taken for it."""
    mistakes = scores.confusion - np.diag(scores.confusion.diagonal())
    for index in np.argsort(scores.ious, kind="stable")[:_WEAKEST]:
        if scores.ious[index] < _GOOD_IOU:
            missed = mistakes[index].max() >= mistakes[:, index].max()
            line = np.s_[index, :] if missed else np.s_[:, index]
            yield {
                "scene_class": scores.classes[index],
                "iou": scores.ious[index],
                "trained": None if np.isnan(trained[index]) else trained[index],
                "missed": missed,
                "rival": scores.classes[mistakes[line].argmax()],
                "share": mistakes[line].max() / scores.confusion[line].sum(),
            }


def _curves(stages: Sequence[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    """For each stage that has a loss to draw, its points as fractions of the chart's width and height."""
    for stage in stages:
        points = np.array(stage["curve"], np.float64).reshape(-1, 2)
        seconds, losses = points[np.isfinite(points).all(axis=1)].T
        if len(seconds):
            start, end, highest = seconds.min(), seconds.max(), max(losses.max(), 1e-9)
            scaled = np.stack([(seconds - start) / max(end - start, 1e-9), losses / highest], axis=1)
            yield {**stage, "start": start, "end": end, "highest": highest, "points": scaled.tolist()}


def _address(pixels: np.ndarray, kind: str) -> str:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, quality=85)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
