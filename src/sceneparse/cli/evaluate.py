"""`sceneparse evaluate`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from sceneparse.cli.data_options import ClassesOption, DataArgument, OutsideOption, SplitOption
from sceneparse.cli.model_options import Decode, Device, Instances, ModelName, Stride
from sceneparse.cli.tables import headline, percent, print_table
from sceneparse.core.text import count, printable
from sceneparse.model import bundled


def evaluate(
    data: DataArgument,
    model: ModelName = bundled.DEFAULT,
    split: SplitOption = None,
    classes: ClassesOption = None,
    outside: OutsideOption = None,
    as_json: Annotated[
        bool, Option("--json", help="Print one JSON object, with scores as fractions.")
    ] = False,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a self-contained page.")
    ] = None,
    group: Annotated[
        str | None, Option(metavar="NAME,NAME", help="Also give these classes' mean IoU.")
    ] = None,
    decode: Decode = None,
    stride: Stride = None,
    instances: Instances = None,
    device: Device = None,
) -> None:
    """Score a model on labelled images."""
    import sceneparse
    from sceneparse.api.report import report_on
    from sceneparse.outputs.report import check_report_path
    from sceneparse.parallel.process_group import current_group
    from sceneparse.training.scores import indices_of

    if report:
        check_report_path(report)
    loaded = sceneparse.load(model, device=device)
    names = group.split(",") if group else []
    indices_of(loaded.classes, names)  # a misspelt name fails now, not after the work
    options = {"decode": decode, "stride": stride, "instances": instances}
    scores = sceneparse.evaluate(
        loaded, data, split=split, classes=classes, outside=outside, quiet=False, **options
    )
    summary = scores.as_dict(names)
    if as_json:
        echo(json.dumps(summary, indent=2))
    else:
        rows = [
            (
                row["name"],
                percent(row["pixels"] / scores.pixels.sum()),
                percent(row["accuracy"]),
                percent(row["iou"]),
            )
            for row in summary["classes"]
        ]
        print_table(("class", "% of pixels", "accuracy", "IoU"), rows, text_columns=1)
        echo(f"\nOn {count(len(scores.dataset), 'image')}: {headline(summary)}")
        for caveat in scores.caveats:
            echo(printable(caveat))
        echo(f"Means are over the {(scores.pixels > 0).sum()} classes that occur in the labels.")
        if names:
            echo(f"Mean IoU of {group}: {percent(summary['group_iou'])}")
        stages = ", ".join(f"{name} {1000 * seconds:.1f}" for name, seconds in scores.stage_seconds.items())
        echo(f"Time per image: {1000 * scores.seconds_per_image:.1f} ms ({stages})")
    if report and current_group().leads:
        report_on(loaded, scores, report, **options)
        echo(f"Wrote {report}", err=True)
