"""Pinheiro and Collobert's results: each network after each instance, at each resolution, on each fold."""

from collections.abc import Mapping, Sequence
from itertools import product

from sceneparse.experiments.figures import label_panel
from sceneparse.experiments.pretrained import pretrained_rows
from sceneparse.experiments.runner import ExperimentRecipe, ExperimentRunner, Result, Row
from sceneparse.experiments.tables import HEADLINE, markdown, mean_and_spread, score_table, time_table
from sceneparse.methods.catalogue import settings_for

_LATE = {"earlier_weight": 0.3}
RECIPES: Mapping[str, Mapping[str, ExperimentRecipe]] = {
    "stanford": {
        "CNN1": ExperimentRecipe("cnn1", 4000, {"balance": 0.25}),
        "rCNN2": ExperimentRecipe("rcnn2", 5000, {"balance": 0.2, **_LATE}),
        "rCNN3": ExperimentRecipe("rcnn3", 4500, {"balance": 0.2, **_LATE}),
    },
    "siftflow": {
        "CNN1": ExperimentRecipe("cnn1", 12_000, {"first_width": 64, "second_width": 192}),
        "rCNN2": ExperimentRecipe("rcnn2", 20_000, {"first_width": 64, "second_width": 128, **_LATE}),
        "rCNN3": ExperimentRecipe("rcnn3", 20_000, {"first_width": 48, "second_width": 96, **_LATE}),
    },
}
_PUBLISHED = {
    "stanford": {
        "CNN1": "79.4 / 69.5; 15 s",
        "rCNN2, instance 1": "67.9 / 58.0; 0.2 s",
        "rCNN2": "79.5 / 69.5; 2.6 s",
        "rCNN3, instance 1": "15.3 / 14.7; 0.06 s",
        "rCNN3, instance 2": "76.2 / 67.2; 1.1 s",
        "rCNN3": "80.2 / 69.9; 10.7 s",
        "rCNN3, 1/2 resolution": "79.8 / 69.3; 2.15 s",
        "rCNN3, 1/4 resolution": "79.3; 0.7 s",
        "rCNN3, 1/8 resolution": "78.4; 0.2 s",
    },
    "siftflow": {
        "CNN1": "76.5 / 30.0",
        "rCNN2, instance 1": "51.8 / 17.4",
        "rCNN2": "76.2 / 29.2",
        "rCNN3, instance 2": "65.5 / 20.8",
        "rCNN3": "77.7 / 29.8",
    },
}
_TITLES = {"stanford": "Stanford Background, on our own first fold", "siftflow": "SIFT Flow"}


def run(runner: ExperimentRunner, name: str) -> None:
    split = runner.sets.split(name)
    results = [runner.run(split, row) for row in runner.chosen([*rows(name), *pretrained_rows(runner, name)])]
    sections = [
        f"# The recurrent CNN on {_TITLES[name]}",
        score_table(split, results, parameters=True),
        time_table(runner, split, results, "Labels are at full resolution unless the row says otherwise."),
        label_panel(runner.figure("labels"), split, results),
    ]
    runner.write(*sections)
    if name != "stanford":
        return
    # The cheapest network goes first, and the page is rewritten after each fold, since all take many hours.
    folds = {result.row.name: [result] for result in results if result.row.name in RECIPES[name]}
    for network, fold in product(folds, range(2, runner.folds + 1)):
        folds[network].append(runner.run(runner.sets.split(name, fold), Row(network, RECIPES[name][network])))
        runner.write(*sections, "## Cross-validation", _fold_table(folds))


def rows(name: str) -> list[Row]:
    variants = []
    for network, recipe in RECIPES[name].items():
        instances = settings_for(recipe.method, recipe.settings).by_name()["instances"]
        variants += [(f"{network}, instance {n}", recipe, {"instances": n}) for n in range(1, instances)]
        variants.append((network, recipe, {}))
    if name == "stanford":
        variants += [(f"rCNN3, 1/{n} resolution", RECIPES[name]["rCNN3"], {"stride": n}) for n in (2, 4, 8)]
    return [Row(row, recipe, _PUBLISHED[name].get(row, ""), 1, options) for row, recipe, options in variants]


def _fold_table(folds: Mapping[str, Sequence[Result]]) -> str:
    lines = [
        [
            network,
            f"{len(results)} of 5",
            *(mean_and_spread([score(each.scores[0]) for each in results]) for score in HEADLINE.values()),
            ", ".join(f"{100 * each.scores[0].pixel_accuracy:.1f}" for each in results),
        ]
        for network, results in folds.items()
    ]
    return markdown(["method", "folds", *HEADLINE, "pixel, by fold"], lines)
