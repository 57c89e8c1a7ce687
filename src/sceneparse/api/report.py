"""`evaluate --report`: labels the worst and the best images again, to show them beside the scores."""

from pathlib import Path
from typing import Any

import numpy as np

from sceneparse.api.evaluate import Evaluation
from sceneparse.model.parser import Parser
from sceneparse.outputs.report import Example, Report, draw_example, write_report

_WORST, _BEST = 6, 3


def report_on(parser: Parser, evaluation: Evaluation, path: Path, **options: Any) -> None:
    """`options` are those that `evaluation` gave to `Parser.predict`."""
    dataset, scores = evaluation.dataset, evaluation.image_ious
    ranked = [int(index) for index in np.argsort(scores, kind="stable") if not np.isnan(scores[index])]
    worst = ranked[: min(_WORST, (len(ranked) + 1) // 2)]
    best = ranked[len(worst) :][::-1][:_BEST]

    def example(index: int) -> Example:
        image, truth = dataset.image(index), dataset.labels(index)
        predicted = parser.predict(image, copy=False, **options).class_indices
        return draw_example(dataset.names[index], scores[index], image, truth, predicted, parser.classes)

    report = Report(
        title=f"{parser.method} on {dataset.source}",
        images=len(dataset),
        options={name: value for name, value in options.items() if value is not None},
        scores=evaluation,
        caveats=evaluation.caveats,
        seconds_per_image=evaluation.seconds_per_image,
        training=parser.model.training,
        worst=list(map(example, worst)),
        best=list(map(example, best)),
    )
    write_report(path, report)
