"""Results as Markdown tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter

import numpy as np

from sceneparse.experiments.benchmark_sets import Split
from sceneparse.experiments.runner import ExperimentRunner, Result
from sceneparse.training.scores import Scores

Columns = Mapping[str, Callable[[Scores], float]]

HEADLINE: Columns = {
    "pixel": attrgetter("pixel_accuracy"),
    "class": attrgetter("class_accuracy"),
    "IoU": attrgetter("mean_iou"),
}
_STAGES = ("superpixels", "features", "pooling", "head", "mrf", "refiner", "network", "resizing")


def markdown(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def mean_and_spread(fractions: Sequence[float]) -> str:
    """In percent, with the sample standard deviation."""
    spread = f" ± {100 * np.std(fractions, ddof=1):.1f}" if len(fractions) > 1 else ""
    return f"{100 * np.mean(fractions):.1f}{spread}"


def score_table(
    split: Split, results: Sequence[Result], further: Columns | None = None, *, parameters: bool = False
) -> str:
    columns = {**HEADLINE, **(further or {})}
    listed, occurring = len(split.train.classes), np.count_nonzero(results[0].scores[0].pixels)
    note = f"Means are over the {occurring} classes that occur."
    if occurring < listed:
        note += f' "Of {listed}" counts the others as zero.'
        for name in ("class", "IoU"):
            columns[f"{name} of {listed}"] = _scaled(HEADLINE[name], float(occurring / listed))
    if any(len(result.scores) > 1 for result in results):
        note += (
            f" ± is the standard deviation over {max(len(each.scores) for each in results)} heads on one CNN."
        )
    rows = [
        [
            result.row.name,
            *(mean_and_spread([score(each) for each in result.scores]) for score in columns.values()),
            result.row.published,
            *[f"{sum(each.size for each in result.parsers[0].model.weights.values()):,}"] * parameters,
        ]
        for result in results
    ]
    heading = f"{len(split.train):,} training and {len(split.test):,} test images. {note}"
    return f"{heading}\n\n{markdown(['method', *columns, 'published', *['parameters'] * parameters], rows)}"


def time_table(runner: ExperimentRunner, split: Split, results: Sequence[Result], published: str) -> str:
    timings = [runner.timing(split, result) for result in results]
    stages = [name for name in _STAGES if any(each.stage_seconds.get(name, 0) > 5e-5 for each in timings)]
    rows = [
        [
            result.row.name,
            f"{np.mean([_training_seconds(each.model.training) for each in result.parsers]) / 60:.1f}",
            f"{1000 * timing.seconds_per_image:.1f}",
            *(
                f"{1000 * timing.stage_seconds[name]:.1f}" if name in timing.stage_seconds else ""
                for name in stages
            ),
        ]
        for result, timing in zip(results, timings, strict=True)
    ]
    hardware = sorted({parser.model.training["hardware"] for each in results for parser in each.parsers})
    note = f"Stages are in ms, and may overlap. {published} Trained on: {'; '.join(hardware)}."
    return f"{markdown(['method', 'training, min', 'ms an image', *stages], rows)}\n\n{note}"


def _scaled(score: Callable[[Scores], float], factor: float) -> Callable[[Scores], float]:
    return lambda scores: factor * score(scores)


def _training_seconds(record: Mapping) -> float:
    """With any earlier rounds of the same kind, but without a CNN that several heads share."""
    earlier = record.get("started_from", {}).get("training")
    same_kind = earlier and earlier["stages"][-1]["name"] == record["stages"][-1]["name"]
    return record["seconds"] + (_training_seconds(earlier) if same_kind else 0)
