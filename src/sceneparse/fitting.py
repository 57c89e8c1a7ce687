"""`train`: from a folder of labelled images to a Parser."""

import time as clock
from collections.abc import Callable, Mapping
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sceneparse.data import Dataset, open_dataset
from sceneparse.errors import SceneParseError, require
from sceneparse.hashing import digest
from sceneparse.methods.planning import requested_settings, with_data
from sceneparse.methods.settings import (
    HierarchicalSettings,
    RecurrentSettings,
    Settings,
)
from sceneparse.parser import Parser, as_parser
from sceneparse.progress import Progress
from sceneparse.store import Model
from sceneparse.team import current_team
from sceneparse.tiling import cut_into_tiles
from sceneparse.training.cache import cache_folder

if TYPE_CHECKING:
    from sceneparse.methods.job import Fitted, Job

DEFAULT_METHOD = "accurate"


def train(
    data: Any,
    method: str | None = None,
    *,
    split: Any = None,
    classes: Any = None,
    outside: Any = None,
    time: float | None = None,
    time_spent: float = 0.0,
    steps: int | None = None,
    seed: int = 0,
    start_from: "Parser | str | Path | None" = None,
    validation: float = 0.1,
    backbone_file: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    keep: Callable[[Parser], object] | None = None,
    quiet: bool = False,
) -> Parser:
    """Train a model on a folder, or on a sequence of (image, labels) arrays.

    `time` bounds the call in seconds, less any `time_spent` before it. `steps` sets the length of each
    stage instead, and with `seed` gives the same model every time. `start_from` is an earlier model to
    go on from. `validation` is the fraction held back. `settings` changes the method's own (see
    docs/methods.md). After an interruption, the same call resumes. `keep` is called with the result
    before the checkpoint is deleted, so that a failure to save it loses nothing.
    """
    started = clock.monotonic() - time_spent
    _check_limits(time, steps, seed, validation)
    earlier = None if start_from is None else as_parser(start_from).model
    method = method or (earlier.method if earlier else DEFAULT_METHOD)
    chosen = requested_settings(method, settings or {}, earlier)
    weights = Path(backbone_file) if backbone_file else None
    if weights and (earlier or not getattr(chosen, "backbone", "")):
        raise SceneParseError(f"{weights}: only a new 'accurate' or 'fast' model takes a backbone file")
    if weights and not weights.is_file():
        raise SceneParseError(f"{weights}: no such file; give the backbone's .safetensors or .pth weights")
    dataset = open_dataset(data, split=split, classes=classes, outside=outside)
    progress = Progress(quiet=quiet)
    for note in dataset.notes:
        progress.say(note)

    torch = require("torch", extra="train", purpose="training")
    from sceneparse.methods.job import Job
    from sceneparse.training.examples import Examples
    from sceneparse.training.loop import Run
    from sceneparse.training.validation import hold_back

    dataset = dataset.with_white_level(chosen.white_level or None)
    dataset = cut_into_tiles(dataset, chosen.tile) if chosen.tile else dataset
    chosen = with_data(chosen, dataset.sizes, dataset.white_level)
    kept, held = hold_back(dataset, validation)
    progress.say(
        f"Training {method} on {len(kept)} {'tiles' if chosen.tile else 'images'} "
        f"of {len(kept.classes)} classes, with {len(held) if held else 'none'} held back for validation."
    )
    if earlier:
        _say_what_is_inherited(progress, earlier, kept)
    team = current_team()
    request = (method, chosen, time, steps, seed, team.size)
    name = _run_name(request, kept, held, earlier, weights)
    team.check_same(name, "data, models or options")
    checkpoint = cache_folder() / "runs" / f"{name}.pt"
    seconds = None if time is None else time - _finishing_seconds(chosen, time)
    run = Run(checkpoint, seed=int(seed), seconds=seconds, started=started, progress=progress)
    held_examples = Examples(held, chosen.working_pixels) if held else None
    job = Job(run, method, Examples(kept, chosen.working_pixels), held_examples, steps, earlier, weights)
    # The caller's own random numbers go on as if nothing had been trained.
    with torch.random.fork_rng(devices=[run.device] if run.device.type == "cuda" else []):
        torch.manual_seed(run.seed)
        parser = Parser(_as_model(job, _fit(job, chosen), dataset.source))
    if keep and team.leads:
        keep(parser)
    run.finish()
    team.gather(None)  # the others go on once the leader has saved
    return parser


def _check_limits(time: float | None, steps: int | None, seed: int, validation: float) -> None:
    if time is not None and steps is not None:
        raise SceneParseError("give a time or a number of steps, not both")
    if time is not None and not 0 < time < float("inf"):
        raise SceneParseError(f"time is {time}; it must be a number of seconds above 0")
    if steps is not None and steps < 1:
        raise SceneParseError(f"steps is {steps}; it must be at least 1")
    if not 0 <= seed < 2**63:
        raise SceneParseError(f"seed is {seed}; it must be from 0 to 2^63 - 1")
    if not 0 <= validation <= 0.5:
        raise SceneParseError(f"validation is {validation}; it must be a fraction from 0 to 0.5")


def _say_what_is_inherited(progress: Progress, earlier: Model, dataset: Dataset) -> None:
    old, new = ({each.name.casefold() for each in classes} for classes in (earlier.classes, dataset.classes))
    for names, fate in ((new - old, "New classes, learned from the start"), (old - new, "Classes dropped")):
        if names:
            progress.say(f"{fate}: {', '.join(sorted(names))}.")


def _run_name(
    request: tuple[object, ...],
    kept: Dataset,
    held: Dataset | None,
    earlier: Model | None,
    weights: Path | None,
) -> str:
    """From all that a run depends on, so that only the very same run resumes it."""
    data = (kept.classes, kept.digests, held and held.digests)
    backbone = np.fromfile(weights, np.uint8) if weights else None
    inherited = earlier and Parser(earlier).fingerprint({})
    return digest(version("sceneparse"), request, data, backbone, inherited)


def _finishing_seconds(settings: Settings, time: float) -> float:
    """What is set aside for making the model file, ONNX graphs included, and freeing a long run's memory."""
    return (5.0 if getattr(settings, "runtime", "") == "onnx" else 1.0) + min(4.0, time / 150)


def _fit(job: "Job", settings: Settings) -> "Fitted":
    from sceneparse.methods.hierarchical_fit import fit_hierarchical
    from sceneparse.methods.recurrent_fit import fit_recurrent

    if isinstance(settings, RecurrentSettings):
        return fit_recurrent(job, settings)
    assert isinstance(settings, HierarchicalSettings)
    return fit_hierarchical(job, settings)


def _as_model(job: "Job", fitted: "Fitted", source: str) -> Model:
    from sceneparse.runtime.device import describe_device
    from sceneparse.runtime.pytorch import load_weights, weights_of

    weights, graphs = weights_of(fitted.network), {}
    if getattr(fitted.settings, "runtime", "") == "onnx":
        from sceneparse.methods.graphs import export_graphs

        load_weights(fitted.network, weights)
        graphs = export_graphs(fitted.network, fitted.settings, job.classes)
    dataset = job.examples.dataset
    record = {
        "data": source,
        "images": len(dataset),
        "class_pixels": dataset.pixel_counts.sum(axis=0).tolist(),
        "seed": job.run.seed,
        "seconds": round(job.run.elapsed, 1),
        "hardware": describe_device(job.run.device)
        + f", {job.run.team.size} processes" * (job.run.team.size > 1),
        "stages": job.run.history(),
    }
    if job.earlier:
        record["started_from"] = {"method": job.earlier.method, "training": job.earlier.training}
    if fitted.validation:
        scores, images = fitted.validation
        record["validation"] = {"images": images, **scores.headline()}
    return Model(job.method, asdict(fitted.settings), dataset.classes, record, weights, graphs)
