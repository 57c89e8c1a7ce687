"""`sceneparse reproduce`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from sceneparse import experiments
from sceneparse.cli.data_options import ClassesOption
from sceneparse.cli.interruption import resumable

# Click keeps the lines of a paragraph that starts with a backspace.
HELP = (
    "Run one of the papers' experiments, from the data to a table.\n\n\b\nOn one core, each takes about:\n"
    + "\n".join(
        f"  {name:14} {f'{each.hours:g} h' if each.hours else 'not measured'}"
        for name, each in experiments.EXPERIMENTS.items()
    )
)


def reproduce(
    experiment: Annotated[str, Argument(metavar="EXPERIMENT", help="See above.")],
    data: Annotated[
        Path | None,
        Option(
            metavar="DIR", envvar="SCENEPARSE_DATA", help="Holds stanford/, siftflow/, camvid/ or daimler/."
        ),
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="For the tables, figures and models.")] = Path(
        "reproduced"
    ),
    quick: Annotated[bool, Option("--quick", help="A few images and steps, to see that it runs.")] = False,
    folds: Annotated[int, Option(min=1, max=5, help="rcnn-stanford: stop after this many folds.")] = 5,
    only: Annotated[
        list[str] | None,
        Option(metavar="METHOD", help="Run just this method's rows, such as rCNN3. Repeatable."),
    ] = None,
    classes: ClassesOption = None,
) -> None:
    with resumable():
        page = experiments.reproduce(
            experiment, data, out, quick=quick, folds=folds, only=only or (), classes=classes, quiet=False
        )
    echo(page.read_text("utf-8"))
    echo(f"Wrote {page} and its figures", err=True)
