"""What no single file settles: the value 255, what lies outside the shapes, and values that number objects.

Each decision takes the class rows, records itself in the legend, and returns the rows as it leaves them.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sceneparse.core.classes import UNLABELLED
from sceneparse.core.text import some
from sceneparse.data.labels.instances import is_object, judge, unlabelled_among
from sceneparse.data.labels.legend import Legend
from sceneparse.data.labels.mask_encoding import OUTSIDE
from sceneparse.data.labels.masks import Value
from sceneparse.data.scan import Scan
from sceneparse.data.source import ClassRow, Outside, name_key

# Shapes that cover less of the images than this may be strokes.
STROKE_SHARE = 0.1
WHITES = (255, 65535)


def settle_instances(
    legend: Legend,
    rows: list[ClassRow],
    totals: Counter[Value],
    scans: Sequence[Scan],
    *,
    mask_files: Sequence[int],
) -> list[ClassRow]:
    """Decide whether the values number objects. If so, the rows become the background and the object."""
    drawn = {value for value in totals if is_object(value, set())}
    one_value = bool(mask_files) and len(drawn) == 1
    names = _background_and_object(rows, legend) if legend.named else ("background", "object")
    if names is None:
        if one_value and len({name_key(row.name) for row in rows if not row.is_void}) > 2:
            legend.findings.problem(
                f"{scans[0].item.labels}: images have several masks, all of one value, which cannot tell "
                "the classes apart; combine them into one mask with a value for each class"
            )
        return rows
    legend.provisional |= not drawn <= {1, 255}
    verdict = "objects" if one_value else judge(scans, legend.encoding)
    if verdict == "classes":
        return rows

    meaning = f"'{names[1]}' on '{names[0]}'"
    if one_value and not legend.named and len(mask_files) > 2 and len(set(mask_files)) == 1:
        legend.findings.problem(
            f"{scans[0].item.labels}: every image has {mask_files[0]} masks, which may be one for each "
            "class or one for each object; combine classes into one mask, or name the object in a class file"
        )
    elif one_value:
        legend.decide("a mask for each object", meaning)
    elif verdict == "objects" or legend.named:
        legend.decide(
            "a value for each object", meaning, tell="if they are classes, name all in a class file"
        )
    else:
        legend.findings.problem(
            f"the {len(drawn):,} values may be classes, or may number objects; name them all in a class file "
            "if they are classes, or write one with the two lines 'background' and 'object'",
            [scan.item.labels for scan in scans],
        )
    legend.instances = True
    unlabelled = set() if one_value else unlabelled_among(set(totals))
    legend.class_indices.update({v: UNLABELLED if v in unlabelled else int(v in drawn) for v in totals})
    value = next(iter(drawn))
    return [ClassRow(names[0], 0), ClassRow(names[1], value if one_value and isinstance(value, int) else 1)]


def _background_and_object(rows: Sequence[ClassRow], legend: Legend) -> tuple[str, str] | None:
    """The two names, if the class file says no more than that. If it does, its word holds."""
    rows = [row for row in rows if not (row.is_void and row.id == 255)]
    if legend.encoding.listed or any(row.is_void or row.id not in (None, 0, 1) for row in rows):
        return None
    names = [row.name for row in sorted(rows, key=lambda row: (not row.is_background, row.id or 0))]
    names = ["background", *names] if len(names) == 1 else names
    return (names[0], names[1]) if len(names) == len(set(map(name_key, names))) == 2 else None


def settle_white(
    legend: Legend, rows: list[ClassRow], totals: Counter[Value], scans: Sequence[Scan]
) -> list[ClassRow]:
    """Decide whether 255 (or 65535) is a class or unlabelled."""
    levels = sorted({v or 0 for v in totals if v is None or (isinstance(v, int) and v >= 0)})
    owners = {row.id: row for row in rows}
    for white in (white for white in WHITES if white in totals):
        subject = f"value {white}"
        if white in owners:
            legend.decide(
                subject, "unlabelled" if owners[white].is_void else f"the class '{owners[white].name}'"
            )
            continue
        # Masks made to be looked at spread their classes evenly from black to white, as 0 and 255 do.
        spread = len(levels) > 1 and np.abs(np.linspace(0, white, len(levels)) - levels).max() <= 1.5
        legend.provisional |= bool(spread) or levels == [white]
        if spread and (spread_rows := _spread_rows(rows, levels, legend.named)):
            rows = spread_rows
            legend.decide(
                subject,
                f"the class '{rows[-1].name}', since the masks hold only {some(levels)}",
                tell=f"if it is unlabelled, add the line '{white} void' to a class file",
            )
            continue
        legend.class_indices[white] = UNLABELLED
        advice = f"if it is a class, add the line '{white} NAME' to a class file"
        legend.decide(subject, "unlabelled", tell="" if legend.named else advice)
        if levels == [0, 1, white]:
            _check_two_binary_kinds(legend, scans, white)
    return rows


def _spread_rows(rows: list[ClassRow], levels: list[int], named: bool) -> list[ClassRow]:
    if not named:
        names = ["background", "foreground"] if len(levels) == 2 else [f"class {level}" for level in levels]
        return [ClassRow(name, level) for name, level in zip(names, levels, strict=True)]
    if len(levels) == 2 and len(rows) == 1 and not rows[0].is_background:
        rows = [ClassRow("background", 0), replace(rows[0], id=1)]
    if [row.id for row in rows] != list(range(len(levels))) or rows[-1].is_void:
        return []
    return [replace(row, id=level) for row, level in zip(rows, levels, strict=True)]


def _check_two_binary_kinds(legend: Legend, scans: Sequence[Scan], white: int) -> None:
    """Masks of 0 and 1 among masks of 0 and 255 usually mean the same by both."""
    with_white = [scan for scan in scans if white in legend.encoding.values(scan)]
    binary = [scan.item.labels for scan in with_white if set(legend.encoding.values(scan)) == {0, white}]
    if not any(1 in legend.encoding.values(scan) for scan in with_white):
        report = legend.findings.problem if len(binary) > max(1, len(scans) / 4) else legend.findings.note
        report(
            f"only 0 and {white}, where other masks hold 0 and 1; in a class file, add '{white} void' if "
            f"{white} is unlabelled, or '{white} NAME' with the name of class 1 if they are the same",
            binary,
        )


def settle_transparent(legend: Legend, rows: list[ClassRow], outside: Outside | None) -> list[ClassRow]:
    tell = ""
    if outside is None:
        alone = len({name_key(row.name) for row in rows if not row.is_void}) < 2
        outside = "background" if _has_background(rows) or alone else "unlabelled"
        tell = "--outside changes that"
    legend.decide("transparent pixels", outside, tell=tell)
    return _with_blank(legend, rows, None, outside)


def settle_outside(
    legend: Legend, rows: list[ClassRow], totals: Counter[Value], outside: Outside | None
) -> list[ClassRow]:
    """Decide what the pixels outside every shape are. `totals` are those of the images with shapes."""
    covered, tell = 1 - totals[OUTSIDE] / max(totals.total(), 1), ""
    if outside is None and legend.encoding.by != "name" and not _has_background(rows):
        # The masks give those pixels some class of their own, and a new one would contradict them.
        outside = "unlabelled"
        tell = "the masks have no class named background" if totals[OUTSIDE] else ""
    elif outside is None:
        outside = "background"
        legend.provisional |= covered < STROKE_SHARE or covered == 1
        if covered < STROKE_SHARE and not _has_background(rows):
            legend.findings.problem(
                f"the shapes cover only {covered:.1%} of the images; add --outside unlabelled if they are "
                "strokes, or --outside background if they outline whole objects"
            )
        elif covered < STROKE_SHARE:
            tell = f"the shapes cover only {covered:.1%}, so if they are strokes, add --outside unlabelled"
    legend.decide("outside the shapes", outside, tell=tell)
    if totals["background"] and not _has_background(rows) and "background" in legend.decisions:
        rows = [*rows, ClassRow("background")]  # dropped from the masks, but drawn on purpose here
    return _with_blank(legend, rows, OUTSIDE, outside) if totals[OUTSIDE] else rows


def _with_blank(legend: Legend, rows: list[ClassRow], blank: Value, outside: Outside) -> list[ClassRow]:
    if outside == "unlabelled":
        legend.class_indices[blank] = UNLABELLED
    elif not _has_background(rows):
        return [*rows, ClassRow("background")] if legend.instances else [ClassRow("background"), *rows]
    return rows


def _has_background(rows: Sequence[ClassRow]) -> bool:
    return any(row.is_background for row in rows)


def drop_background(legend: Legend, rows: list[ClassRow]) -> list[ClassRow]:
    """For strokes that were exported as masks, where the labelling tool filled the rest with background."""
    blank = [row for row in rows if row.is_background]
    if not legend.named:
        blank = [row for row in rows if row.id == 0 or (row.id is None and row.color == (0, 0, 0))]
    if blank:
        legend.decide("background", "unlabelled")
    else:
        legend.findings.note("--outside changes nothing: these masks have no background class")
    return [replace(row, name="void") if row in blank else row for row in rows]
