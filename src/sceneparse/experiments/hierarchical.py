"""Tables 1 to 3 of Sharma, Tuzel and Jacobs: one CNN for each data set, and every head on top of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sceneparse.experiments.benchmark_sets import Split
from sceneparse.experiments.figures import label_panel
from sceneparse.experiments.pretrained import pretrained_rows
from sceneparse.experiments.runner import ExperimentRecipe, ExperimentRunner, Row
from sceneparse.experiments.tables import Columns, score_table, time_table

SEEDS = 3
HEADS = {"plain-nn": "Plain-NN", "rcpn": "RCPN", "pn-rcpn": "PN-RCPN", "tm-rcpn": "TM-RCPN"}
_MOVING = {"car", "vehicle", "pedestrian", "person", "bicyclist", "cyclist"}
_REBALANCING_STEPS = 300


@dataclass(frozen=True)
class Protocol:
    title: str
    cnn: ExperimentRecipe
    head_steps: int
    # The class weighting of each group of rows, by the prefix of their names.
    balances: Mapping[str, float]
    published: Mapping[str, str]
    published_times: str
    head_settings: Mapping[str, Any] = field(default_factory=dict)

    def head(self, method: str, group: str = "", **changes: Any) -> ExperimentRecipe:
        settings = {"balance": self.balances[group], **self.head_settings, **changes}
        return ExperimentRecipe(method, self.head_steps, settings, self.cnn)


def _road_scenes(title: str) -> Protocol:
    return Protocol(
        title,
        ExperimentRecipe("multiscale-cnn", 3000, {"scales": 3, "balance": 0.25}),
        head_steps=1200,
        head_settings={"superpixels": 800, "train_trees": 2, "test_trees": 20},
        balances={"bal. ": 0.4},
        published={
            "bal. Plain-NN": "91.4 / 83.2 / 75.8 / 56.2",
            "bal. RCPN": "93.3 / 87.6 / 80.9 / 66.0",
            "bal. PN-RCPN": "94.5 / 90.2 / 84.5 / 73.8",
            "bal. TM-RCPN": "94.5 / 90.1 / 84.5 / 73.8",
        },
        published_times="On Daimler the paper's CPU takes 2,400 for superpixels, 3,500 for features, "
        "90 for the head and 6,000 for the MRF.",
    )


_SMALL_IMAGE_TIMES = (
    "The paper's CPU takes 300 for superpixels, 800 for features, 10 for the head and 500+ for the MRF."
)
PROTOCOLS = {
    "stanford": Protocol(
        "Stanford Background (Table 1), on our own split",
        ExperimentRecipe("multiscale-cnn", 10_000, validation=0.1),
        head_steps=2000,
        head_settings={"prior_shift": 0.7},
        balances={"": 0.25},
        published={
            "Plain-NN": "80.1 / 69.7 / 56.4",
            "RCPN": "81.8 / 73.9 / 61.3",
            "PN-RCPN": "82.1 / 79.0 / 64.0",
            "TM-RCPN": "82.3 / 79.1 / 64.5",
        },
        published_times=_SMALL_IMAGE_TIMES,
    ),
    "siftflow": Protocol(
        "SIFT Flow (Table 2)",
        ExperimentRecipe("multiscale-cnn", 6500, {"scales": 3, "balance": 0.25}, validation=0.1),
        head_steps=2000,
        head_settings={"train_trees": 4, "test_trees": 20},
        balances={"": 0.25, "bal. ": 0.8},
        published={
            "Plain-NN": "76.3 / 32.1 / 24.7",
            "RCPN": "79.6 / 33.6 / 26.9",
            "PN-RCPN": "80.9 / 39.1 / 30.8",
            "TM-RCPN": "80.8 / 38.4 / 30.7",
            "bal. RCPN": "75.5 / 48.0 / 28.6",
            "bal. PN-RCPN": "75.5 / 52.8 / 30.2",
            "bal. TM-RCPN": "76.4 / 52.6 / 31.4",
        },
        published_times=_SMALL_IMAGE_TIMES,
    ),
    "camvid": _road_scenes(
        "CamVid, standing in for Daimler Urban (Table 3); the published scores are Daimler's"
    ),
    "daimler": _road_scenes("Daimler Urban (Table 3)"),
}


def run(runner: ExperimentRunner, name: str) -> None:
    protocol, split = PROTOCOLS[name], runner.sets.split(name)
    moving = _moving_column(split) if name in ("camvid", "daimler") else {}
    results = [
        runner.run(split, row) for row in runner.chosen([*rows(protocol), *pretrained_rows(runner, name)])
    ]
    runner.write(
        f"# {protocol.title}",
        score_table(split, results, moving),
        time_table(runner, split, results, protocol.published_times),
        label_panel(runner.figure("labels"), split, results),
    )


def rows(protocol: Protocol) -> list[Row]:
    found: list[Row] = []
    for group, balance in protocol.balances.items():
        if not found:
            found.append(Row("CNN", protocol.cnn))
        else:  # The heads keep the first CNN; this one is only for its own row.
            settings = {"balance": balance, "learning_rate": 0.0005}
            found.append(
                Row(
                    f"{group}CNN",
                    ExperimentRecipe("multiscale-cnn", _REBALANCING_STEPS, settings, protocol.cnn),
                )
            )
        for method, head in HEADS.items():
            published = protocol.published.get(group + head, "")
            found.append(Row(group + head, protocol.head(method, group), published, SEEDS))
    return found


def _moving_column(split: Split) -> Columns:
    """The paper's "IoU Dyn". A class file may give none of the usual names."""
    occurring = zip(split.test.classes, split.test.pixel_counts.sum(axis=0), strict=True)
    names = [each.name for each, pixels in occurring if pixels and each.name.casefold() in _MOVING]
    return {"moving IoU": lambda scores: scores.group_iou(names)} if names else {}
