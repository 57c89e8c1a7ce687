"""`sceneparse check`: how a data set is read, and everything that is wrong with it."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sceneparse.cli.data_options import ClassesOption, DataArgument, OutsideOption
from sceneparse.core.text import printable

if TYPE_CHECKING:
    from sceneparse.data import Survey
    from sceneparse.data.checks.findings import Finding

_SHEET_IMAGES = 24
_NOTE_FILES, _PROBLEM_FILES = 10, 3


def check(
    data: DataArgument,
    split: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="LIST",
            help="Check only these images. Give it twice to compare a training and a test list.",
        ),
    ] = None,
    classes: ClassesOption = None,
    outside: OutsideOption = None,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a contact sheet of overlays, as JPEG or PNG.")
    ] = None,
    show_all: Annotated[bool, typer.Option("--all", help="Name every file, not just the first few.")] = False,
) -> None:
    """Say how a data set is read, and list everything that is wrong with it."""
    from sceneparse.core.text import count
    from sceneparse.data import survey_dataset
    from sceneparse.outputs.contact_sheet import check_sheet_path

    if sheet:
        check_sheet_path(sheet)
    survey = survey_dataset(data, splits=split or (), classes=classes, outside=outside)
    # Names come from the user's files, so nothing in them is markup.
    console = Console(markup=False, emoji=False, highlight=False)
    _print_facts(console, survey)
    if len(survey.whole) and survey.whole.classes:
        console.print()
        console.print(_class_table(survey, swatches=bool(console.color_system)))
    problems = survey.findings.problems
    _print_findings(console, "Notes", "yellow", survey.findings.notes, None if show_all else _NOTE_FILES)
    _print_findings(console, "Problems", "red", problems, None if show_all else _PROBLEM_FILES)
    console.print()
    if sheet and len(survey.whole):
        _write_sheet(sheet, survey)
        _say(console, f"Wrote {sheet}")
    if problems:
        console.print(f"{count(len(problems), 'problem')} to fix before training.", style="bold red")
        raise typer.Exit(1)
    console.print("Ready to train.", style="bold green")


def _say(console: Console, text: str) -> None:
    """Print one unbroken line, in which a file's name cannot act on the terminal."""
    console.print(printable(text), soft_wrap=True)


def _print_facts(console: Console, survey: "Survey") -> None:
    images = f"{len(survey.whole):,} with labels"
    if list(survey.parts) != ["all"]:
        images += ": " + ", ".join(f"{len(part):,} {name}" for name, part in survey.parts.items())
    facts = {"layout": survey.layout, "images": images}
    if len(survey.whole):
        facts |= {"sizes": _describe_sizes(survey.whole.sizes.tolist()), **survey.facts}
    width = max(map(len, facts))
    for subject, fact in facts.items():
        _say(console, f"{subject.capitalize():{width}}  {fact}")


def _describe_sizes(sizes: list[list[int]]) -> str:
    uses = Counter(f"{width}×{height}" for height, width in sorted(sizes, key=lambda s: s[0] * s[1]))
    smallest, *others = uses
    if not others:
        return smallest
    commonest, number = uses.most_common(1)[0]
    return f"{smallest} to {others[-1]}" + (f"; {number:,} are {commonest}" if number > 1 else "")


def _class_table(survey: "Survey", *, swatches: bool) -> Table:
    whole = survey.whole
    parts = survey.parts if len(survey.parts) > 1 else {"pixels": whole}
    table = Table(box=None, pad_edge=False)
    table.add_column("id", justify="right")
    table.add_column("class", overflow="fold")
    table.add_column("colour", no_wrap=True)
    for heading in ("images", *parts):
        table.add_column(Text(heading), justify="right", overflow="fold")
    totals = [(part.pixel_counts.sum(axis=0), int(part.sizes.prod(axis=1).sum())) for part in parts.values()]
    for class_index, scene_class in enumerate(whole.classes):
        color = f"#{bytes(scene_class.color).hex()}"
        images = f"{(whole.pixel_counts[:, class_index] > 0).sum():,}"
        shares = [_share(counts[class_index], total) for counts, total in totals]
        swatch = Text.assemble(("██ " if swatches else "", color), color)
        table.add_row(str(scene_class.id), Text(scene_class.name), swatch, images, *shares)
    table.add_row("", "(unlabelled)", "", "", *(_share(total - c.sum(), total) for c, total in totals))
    return table


def _share(pixels: int, total: int) -> str:
    if not pixels:
        return "0"
    return f"{pixels / total:.1%}" if pixels / total >= 0.0005 else "<0.1%"


def _print_findings(
    console: Console, title: str, color: str, found: "list[Finding]", limit: int | None
) -> None:
    if found:
        console.print(f"\n{title}", style=f"bold {color}")
    kinds = defaultdict(list)
    for finding in found:
        kinds[finding.kind].append(finding)
    for alike in kinds.values():
        for finding in alike[:limit]:
            _print_finding(console, finding, limit)
        if limit and len(alike) > limit:
            _say(console, f"    and {len(alike) - limit:,} more like these, which --all names")


def _print_finding(console: Console, finding: "Finding", limit: int | None) -> None:
    if len(finding.subjects) < 2:
        _say(console, f"- {finding}")
        return
    _say(console, f"- {finding.text} ({len(finding.subjects):,}):")
    shown = finding.subjects[:limit]
    for subject in shown:
        _say(console, f"    {subject}")
    if len(shown) < len(finding.subjects):
        _say(console, f"    and {len(finding.subjects) - len(shown):,} more, which --all names")


def _write_sheet(path: Path, survey: "Survey") -> None:
    from sceneparse.outputs.contact_sheet import choose_examples, write_contact_sheet

    data = survey.whole
    chosen = choose_examples(data.pixel_counts, _SHEET_IMAGES)
    write_contact_sheet(path, ((data.names[i], data.image(i), data.labels(i)) for i in chosen), data.classes)
