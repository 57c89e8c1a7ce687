"""`sceneparse train`."""

import json
import os
import time as clock
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, echo

from sceneparse.cli import STARTED
from sceneparse.cli.data_options import ClassesOption, DataArgument, OutsideOption, SplitOption
from sceneparse.cli.interruption import resumable
from sceneparse.cli.tables import validation_lines
from sceneparse.core.errors import SceneParseError
from sceneparse.methods.catalogue import METHODS

if TYPE_CHECKING:
    from sceneparse.model.parser import Parser

# Python takes about this long to start, and to shut down with PyTorch loaded.
_PROCESS_SECONDS = 1.5


def train(
    data: DataArgument,
    method: Annotated[
        str | None, Option(help=f"One of {', '.join(METHODS)}. Default: the first, or that of --from.")
    ] = None,
    split: SplitOption = None,
    classes: ClassesOption = None,
    outside: OutsideOption = None,
    start_from: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Go on from this model.")
    ] = None,
    time: Annotated[float | None, Option(metavar="SECONDS", help="Bound the whole command.")] = None,
    steps: Annotated[int | None, Option(help="Steps for each stage, in place of --time.")] = None,
    seed: Annotated[int, Option(help="With --steps, the same seed gives the same model.")] = 0,
    out: Annotated[Path, Option(metavar="FILE", help="Where to save the model.")] = Path("model.safetensors"),
    overwrite: Annotated[bool, Option("--overwrite", help="Replace --out if it exists.")] = False,
    validation: Annotated[float, Option(metavar="FRACTION", help="How much to hold back.")] = 0.1,
    balance: Annotated[float | None, Option(help="0 weighs all pixels alike, 1 all classes.")] = None,
    tile: Annotated[
        int | None, Option(metavar="PIXELS", help="Keep native resolution, in square tiles.")
    ] = None,
    backbone: Annotated[str | None, Option(metavar="NAME", help="Any timm model.")] = None,
    backbone_file: Annotated[
        Path | None, Option(metavar="FILE", help="Its weights, in place of a download.")
    ] = None,
    changes: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting, such as scales=3.")
    ] = None,
) -> None:
    """Train a model on labelled images."""
    import sceneparse

    _check_destination(out, overwrite)
    named = {"balance": balance, "tile": tile, "backbone": backbone}
    settings = dict(map(_setting, changes or ())) | {
        name: value for name, value in named.items() if value is not None
    }

    def save(parser: "Parser") -> None:
        # If the file appeared while this run trained, neither model may be lost.
        path = out.with_stem(f"{out.stem}-{os.getpid()}") if out.exists() and not overwrite else out
        parser.save(path, overwrite=overwrite)
        if scores := parser.model.training.get("validation"):
            echo("\n".join(validation_lines(scores)))
        echo(f"Saved {path}")

    with resumable():
        sceneparse.train(
            data,
            method,
            split=split,
            classes=classes,
            outside=outside,
            time=time,
            time_spent=clock.monotonic() - STARTED + _PROCESS_SECONDS,
            steps=steps,
            seed=seed,
            start_from=start_from,
            validation=validation,
            backbone_file=backbone_file,
            settings=settings,
            keep=save,
        )


def _check_destination(out: Path, overwrite: bool) -> None:
    """Before any time is spent."""
    if out.is_dir():
        raise SceneParseError(
            f"{out}: is a folder; give --out a file name, such as {out / 'model.safetensors'}"
        )
    if out.exists() and not overwrite:
        raise SceneParseError(f"{out}: already exists; choose another --out, or add --overwrite")
    folder = next(parent for parent in out.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise SceneParseError(
            f"{out}: cannot be written, as {folder} is not a writable folder; choose another --out"
        )


def _setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        return name.replace("-", "_"), json.loads(value.lower())
    except json.JSONDecodeError:
        return name.replace("-", "_"), value
