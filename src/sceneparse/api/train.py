"""`train`: from a folder of labelled images to a Parser."""

import time as clock
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sceneparse.core.cache_folder import cache_folder
from sceneparse.core.errors import SceneParseError, require
from sceneparse.core.hashing import digest
from sceneparse.core.progress import Progress
from sceneparse.data import Dataset, open_dataset
from sceneparse.data.photo_hashes import learned_photos, packed
from sceneparse.methods.pipelines import fit
from sceneparse.methods.planning import requested_settings, with_data
from sceneparse.methods.settings import MethodSettings, ModelSettings
from sceneparse.model.file import Model
from sceneparse.model.parser import Parser, as_parser
from sceneparse.parallel.process_group import current_group
from sceneparse.training.holdout import Holdout, hold_back

if TYPE_CHECKING:
    from sceneparse.methods.context import Fitted, TrainingContext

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
    requested = requested_settings(method, settings or {}, earlier)
    chosen = requested.model
    weights = Path(backbone_file) if backbone_file else None
    if weights and (earlier or not getattr(chosen, "backbone", "")):
        raise SceneParseError(f"{weights}: only a new 'accurate' or 'fast' model takes a backbone file")
    if weights and not weights.is_file():
        raise SceneParseError(f"{weights}: no such file; give the backbone's .safetensors or .pth weights")
    dataset = open_dataset(data, split=split, classes=classes, outside=outside)
    progress = current_group().progress(quiet=quiet)
    for note in dataset.notes:
        progress.say(note)

    torch = require("torch", extra="train", purpose="training")
    from sceneparse.methods.context import TrainingContext
    from sceneparse.training.examples import Examples
    from sceneparse.training.trainer import Trainer

    dataset = dataset.with_white_level(chosen.white_level or None)
    learned = learned_photos(earlier.training) if earlier else set()
    holdout = hold_back(dataset, validation, tile=chosen.tile, learned=learned)
    kept, held = holdout.train, holdout.validation
    chosen = with_data(chosen, dataset.sizes, dataset.white_level)
    planned = replace(requested, model=chosen)
    progress.say(
        f"Training {method} on {len(kept)} {'tiles' if chosen.tile else 'images'} "
        f"of {len(kept.classes)} classes, with {len(held) if held else 'none'} held back for validation."
    )
    if earlier:
        _say_what_is_inherited(progress, earlier, kept)
    group = current_group()
    request = (method, planned, time, steps, seed, group.size)
    name = _run_name(request, kept, held, earlier, weights)
    group.check_same(name, "data, models or options")
    checkpoint = cache_folder() / "runs" / f"{name}.pt"
    seconds = None if time is None else time - _finishing_seconds(chosen, time)
    trainer = Trainer(checkpoint, seed=int(seed), seconds=seconds, started=started, progress=progress)
    held_examples = Examples(held, chosen.working_pixels) if held else None
    context = TrainingContext(
        trainer, method, Examples(kept, chosen.working_pixels), held_examples, steps, earlier, weights
    )
    # The caller's own random numbers go on as if nothing had been trained.
    with torch.random.fork_rng(devices=[trainer.device] if trainer.device.type == "cuda" else []):
        torch.manual_seed(trainer.seed)
        parser = Parser(_as_model(context, fit(context, planned), planned, holdout))
    if keep and group.leads:
        keep(parser)
    trainer.finish()
    group.gather(None)  # the others go on once the leader has saved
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


def _finishing_seconds(settings: ModelSettings, time: float) -> float:
    """What is set aside for making the model file, ONNX graphs included, and freeing a long run's memory."""
    return (5.0 if getattr(settings, "runtime", "") == "onnx" else 1.0) + min(4.0, time / 150)


def _as_model(
    context: "TrainingContext", fitted: "Fitted", planned: MethodSettings, holdout: Holdout
) -> Model:
    from sceneparse.runtime.device import describe_device
    from sceneparse.runtime.pytorch import load_weights, weights_of

    weights, graphs = weights_of(fitted.network), {}
    if getattr(fitted.settings, "runtime", "") == "onnx":
        from sceneparse.methods.graphs import export_graphs

        load_weights(fitted.network, weights)
        graphs = export_graphs(fitted.network, fitted.settings, context.classes)
    dataset, earlier = holdout.train, context.earlier
    record = {
        "data": dataset.source,
        "images": len(dataset),
        "photos": packed(holdout.photos),
        "class_pixels": dataset.pixel_counts.sum(axis=0).tolist(),
        "seed": context.trainer.seed,
        "seconds": round(context.trainer.elapsed, 1),
        "hardware": describe_device(context.trainer.device)
        + f", {context.trainer.group.size} processes" * (context.trainer.group.size > 1),
        "stages": context.trainer.history(),
    }
    if earlier:
        record["started_from"] = {"method": earlier.method, "training": earlier.training}
    if fitted.validation and holdout.validation:
        scores, images = fitted.validation
        record["validation"] = {
            "images": images,
            "unit": holdout.unit,
            "labelled_share": holdout.validation.labelled_share,
            **scores.headline(),
        }
    return Model(
        context.method,
        replace(planned, model=fitted.settings).by_name(),
        dataset.classes,
        record,
        weights,
        graphs,
    )
