"""Trains and scores each model once, and keeps both in the output folder."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import sceneparse
from sceneparse.core.files import replacing
from sceneparse.core.hashing import digest
from sceneparse.experiments.benchmark_sets import BenchmarkSets, Split, spread
from sceneparse.methods.catalogue import settings_for
from sceneparse.parallel.process_group import current_group
from sceneparse.training.scores import Scores

_TIMED_IMAGES = 9
_QUICK_STEPS = 3


@dataclass(frozen=True)
class ExperimentRecipe:
    """The arguments of one call of `train`."""

    method: str
    steps: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    start_from: "ExperimentRecipe | None" = None
    seed: int = 0
    validation: float = 0.0
    time: float | None = None

    def in_full(self) -> tuple[object, ...]:
        """With the method's own settings, which a later release may change."""
        return self, settings_for(self.method, self.settings), self.start_from and self.start_from.in_full()


@dataclass(frozen=True)
class Row:
    """One line of a table, before it is run."""

    name: str
    recipe: ExperimentRecipe
    published: str = ""
    seeds: int = 1
    options: Mapping[str, Any] = field(default_factory=dict)  # for `predict`
    bundled: str = ""  # a model that stands in for the recipe, where the split is the one it was trained for


@dataclass(frozen=True)
class Result:
    row: Row
    parsers: Sequence[sceneparse.Parser]  # one a seed
    scores: Sequence[Scores]


class ExperimentRunner:
    def __init__(
        self, experiment: str, sets: BenchmarkSets, out: Path, *, folds: int, only: Sequence[str], quiet: bool
    ) -> None:
        self.sets = sets
        self.folds = folds
        self.page = out / f"{experiment}.md"
        self._out = out
        self._only = only
        self._quiet = quiet

    def figure(self, name: str) -> Path:
        return self.page.with_name(f"{self.page.stem}-{name}.png")

    def chosen(self, rows: Sequence[Row]) -> list[Row]:
        """Those of the methods that were asked for."""
        methods = [row.name.partition(",")[0] for row in rows]
        wanted = {name.casefold() for name in self._only or methods}
        for name in wanted - set(map(str.casefold, methods)):
            known = ", ".join(dict.fromkeys(methods))
            raise sceneparse.SceneParseError(f"this experiment has no method '{name}'; it has {known}")
        return [row for row, method in zip(rows, methods, strict=True) if method.casefold() in wanted]

    def run(self, split: Split, row: Row) -> Result:
        seeds = range(min(row.seeds, 2) if self.sets.quick else row.seeds)
        if row.bundled and split.is_standard:
            parsers = [sceneparse.load(row.bundled)]
        else:
            parsers = [self.model(split, replace(row.recipe, seed=row.recipe.seed + seed)) for seed in seeds]
        return Result(row, parsers, [self._scores(split, parser, row.options) for parser in parsers])

    def model(self, split: Split, recipe: ExperimentRecipe) -> sceneparse.Parser:
        path = self.model_file(split, recipe)
        if not path.exists():
            earlier = self.model(split, recipe.start_from) if recipe.start_from else None
            current_group().progress(quiet=self._quiet).say(f"Making {path.name}")
            sceneparse.train(
                split.train,
                recipe.method,
                steps=_QUICK_STEPS if self.sets.quick else recipe.steps,
                time=recipe.time,
                seed=recipe.seed,
                start_from=earlier,
                validation=recipe.validation,
                settings=recipe.settings,
                keep=lambda parser: parser.save(path, overwrite=True),
                quiet=self._quiet,
            )
        return sceneparse.load(path)

    def model_file(self, split: Split, recipe: ExperimentRecipe) -> Path:
        """Named by the recipe and the images, so that a change to either never meets an old model."""
        name = digest(recipe.in_full(), split.train.classes, split.train.digests)[:8]
        return self._out / "models" / f"{split.name}-{recipe.method}-{name}.safetensors"

    def timing(self, split: Split, result: Result) -> sceneparse.Evaluation:
        """Never kept, so that a finished experiment can be timed again on an idle machine."""
        return sceneparse.evaluate(result.parsers[0], spread(split.test, _TIMED_IMAGES), **result.row.options)

    def write(self, *sections: str) -> None:
        warning = ["**A quick run: a few images and steps. Its figures mean nothing.**"] * self.sets.quick
        with replacing(self.page) as partial:
            partial.write_text("\n\n".join([*warning, *sections]) + "\n", "utf-8")

    def _scores(self, split: Split, parser: sceneparse.Parser, options: Mapping[str, Any]) -> Scores:
        name = digest(version("sceneparse"), parser.fingerprint(options), split.test.digests)
        path = self._out / "scores" / f"{name}.json"
        if not path.exists():
            confusion = sceneparse.evaluate(parser, split.test, quiet=self._quiet, **options).confusion
            with replacing(path) as partial:
                partial.write_text(json.dumps(confusion.tolist()))
        return Scores(parser.classes, np.array(json.loads(path.read_text())))
