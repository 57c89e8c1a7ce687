"""The papers' tables and figures, made through the public API."""

from collections.abc import Sequence
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from sceneparse.core.errors import SceneParseError, require
from sceneparse.experiments.catalogue import EXPERIMENTS, PUBLISHED_AT


def reproduce(
    experiment: str,
    data: str | PathLike[str] | None,
    out: str | PathLike[str] = "reproduced",
    *,
    quick: bool = False,
    folds: int = 5,
    only: Sequence[str] = (),
    classes: Any = None,
    quiet: bool = True,
) -> Path:
    """Run an experiment on the data sets in `data`, and return the Markdown page of its results.

    Models and scores stay in `out`, where an interrupted run and the other experiments find them.
    `only` names the methods to run, as its table has them before any comma.
    """
    if experiment not in EXPERIMENTS:
        raise SceneParseError(
            f"there is no experiment '{experiment}'; choose one of {', '.join(EXPERIMENTS)}"
        )
    module, name, _ = EXPERIMENTS[experiment]
    if data is None:
        raise SceneParseError(
            f"give --data, or set SCENEPARSE_DATA, to the folder that holds {name}/; "
            f"that data set is published at {PUBLISHED_AT[name]}"
        )
    if classes is not None and name != "daimler":
        raise SceneParseError(f"{name} brings its own classes; leave classes out")
    if only and module == "bypass":
        raise SceneParseError("bypass compares its rows with each other; leave only out")
    require("matplotlib", extra="train", purpose="reproduce")
    from sceneparse.experiments.benchmark_sets import BenchmarkSets
    from sceneparse.experiments.runner import ExperimentRunner

    sets = BenchmarkSets(Path(data), classes=classes, quick=quick)
    runner = ExperimentRunner(
        experiment, sets, Path(out) / "quick" if quick else Path(out), folds=folds, only=only, quiet=quiet
    )
    import_module(f"{__name__}.{module}").run(runner, name)
    return runner.page
