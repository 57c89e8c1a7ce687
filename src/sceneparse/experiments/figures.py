"""The pictures beside an experiment's page. Each function returns the Markdown that shows its picture."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from sceneparse.core.files import replacing
from sceneparse.experiments.benchmark_sets import Split, spread
from sceneparse.experiments.runner import Result
from sceneparse.outputs.overlays import palette

_PHOTOS, _INCHES = 5, 2.2


def label_panel(path: Path, split: Split, results: Sequence[Result]) -> str:
    """Evenly spaced test photos, over their true labels and each row's."""
    classes = results[0].parsers[0].classes
    shown = spread(split.test, _PHOTOS).with_classes(classes)
    shown = shown.with_white_level(results[0].parsers[0].settings.white_level or None)
    photos = [shown.image(index) for index in range(len(shown))]
    labels = {"truth": [shown.labels(index) for index in range(len(shown))]} | {
        result.row.name: [
            result.parsers[0].predict(photo, **result.row.options).class_indices for photo in photos
        ]
        for result in results
    }
    colors = palette(classes)
    rows = {"photo": photos} | {name: [colors[each] for each in maps] for name, maps in labels.items()}

    aspect = np.median([photo.shape[0] / photo.shape[1] for photo in photos])
    size = (_INCHES * (len(photos) + 1.5), _INCHES * aspect * len(rows) + 0.3)
    figure = Figure(size, layout="constrained")
    for line, (name, pictures) in zip(
        figure.subplots(len(rows), len(photos), squeeze=False), rows.items(), strict=True
    ):
        line[0].set_ylabel(name.replace(", ", ",\n"), rotation=0, ha="right", va="center")
        for axes, picture in zip(line, pictures, strict=True):
            axes.imshow(picture, interpolation="nearest")
            axes.set(xticks=[], yticks=[])
    seen = {int(class_index) for maps in labels.values() for each in maps for class_index in np.unique(each)}
    used = sorted(seen & set(range(len(classes))))
    legend = figure.legend(
        [Patch(color=colors[class_index] / 255) for class_index in used],
        [classes[class_index].name for class_index in used],
        loc="outside right upper",
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return _saved(figure, path, "Test photos, their true labels and each method's")


def gradient_plot(path: Path, strengths: Mapping[str, Mapping[str, np.ndarray]]) -> str:
    """`strengths` has, by method and then by module, values at equal steps through training."""
    figure = Figure((9, 3.4), layout="constrained")
    for axes, (method, modules) in zip(
        figure.subplots(1, len(strengths), sharey=True), strengths.items(), strict=True
    ):
        for module, values in modules.items():
            axes.semilogy(np.linspace(0, 100, len(values)), values, label=module)
        axes.set(title=method, xlabel="% of training")
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("mean absolute gradient")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right upper")
    return _saved(figure, path, "Each module's gradient strength through training")


def _saved(figure: Figure, path: Path, description: str) -> str:
    with replacing(path) as partial:
        figure.savefig(partial, dpi=90)
    return f"![{description}]({path.name})"
