"""Plain tables on standard output."""

from collections.abc import Iterable, Sequence
from typing import Any

from sceneparse.core.text import count, printable


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], *, text_columns: int) -> None:
    """The first `text_columns` columns align left, and the rest right. Cells are never read as markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, heading in enumerate(headings):
        table.add_column(heading, justify="left" if column < text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    Console(markup=False, emoji=False, highlight=False).print(table)


def percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{100 * fraction:.1f}"


def headline(scores: dict[str, float]) -> str:
    return (
        f"pixel accuracy {percent(scores['pixel_accuracy'])}%, "
        f"class accuracy {percent(scores['class_accuracy'])}%, mean IoU {percent(scores['mean_iou'])}"
    )


def validation_lines(validation: dict[str, Any]) -> list[str]:
    """From a model's training record."""
    from sceneparse.training.scores import partial_labels_caveat

    unit = validation.get("unit", "image")
    held = count(validation["images"], f"held-back {unit}") + " of the training images" * (unit == "part")
    return [f"On {held}: {headline(validation)}", *partial_labels_caveat(validation.get("labelled_share", 1))]
