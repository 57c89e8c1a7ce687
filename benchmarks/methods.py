"""Every method's training and prediction, through the API and through the command."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measuring import call, command, in_turns
from workloads import Workload, workloads

import sceneparse
from sceneparse.experiments.tables import markdown
from sceneparse.methods.catalogue import METHODS

# Too few to learn anything, but they reach every stage.
_IMAGES, _STEPS = 4, 3


def run(scratch: Path, everything: bool) -> Iterator[str]:
    loads = workloads(everything)
    training, predicting, staged, commands = [], [], [], []
    for method in METHODS:
        _through_the_api(method, Workload((64, 64)), scratch)  # imports, downloads and kernels
        measured = [_through_the_api(method, load, scratch) for load in loads]
        training.append([method, *(each[0] for each in measured)])
        predicting.append([method, *(each[1] for each in measured)])
        staged.append(
            [method, *(each[2] for each, load in zip(measured, loads, strict=True) if load.classes == 8)]
        )
        commands += [
            _through_the_command(method, load, scratch) for load in (loads if everything else loads[:1])
        ]
    headings = ["method", *map(str, loads)]
    yield "`predict`, array in to labels out: ms, and MiB of further memory."
    yield markdown(headings, predicting)
    yield "Its stages, in ms."
    yield markdown(["method", *(str(load) for load in loads if load.classes == 8)], staged)
    yield f"`train` on {_IMAGES} images for {_STEPS} steps a stage: s, and MiB of further memory."
    yield markdown(headings, training)
    yield "The same as whole commands, with their peak memory."
    yield markdown(["method", "input", "`train`", "`predict`, one image"], commands)


def _through_the_api(method: str, load: Workload, scratch: Path) -> tuple[str, str, str]:
    folder, image, made = load.folder(scratch, _IMAGES), load.example(_IMAGES)[0], []
    os.environ["SCENEPARSE_CACHE"] = str(scratch / f"{method} cache")  # heads would share features
    training = call(lambda: made.append(sceneparse.train(folder, method, steps=_STEPS, quiet=True)))
    predict, parses = partial(made[0].predict, image), []
    first = call(predict)
    rounds = 5 if first.seconds < 0.3 else 1
    (seconds,) = in_turns({method: lambda: parses.append(predict())}, rounds, rest=0).values()
    stages = min((parse.stage_seconds for parse in parses), key=lambda each: sum(each.values()))
    return (
        f"{training.seconds:.1f} ({training.mebibytes:.0f})",
        f"{1000 * seconds:.0f} ({first.mebibytes:.0f})",
        ", ".join(f"{name} {1000 * each:.0f}" for name, each in stages.items() if each >= 5e-4),
    )


def _through_the_command(method: str, load: Workload, scratch: Path) -> list[str]:
    folder, own = load.folder(scratch, _IMAGES), scratch / f"{method} on {load}"
    model = own / "model.safetensors"
    training = command(
        "train", folder, "--method", method, "--steps", _STEPS, "--out", model, SCENEPARSE_CACHE=str(own)
    )
    predicting = command("predict", folder / "images" / "0.jpg", "--model", model, "--out", own / "out")
    return [method, str(load), str(training), str(predicting)]
