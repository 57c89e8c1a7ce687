"""What each mask value means: the classes, and the decisions that no single file settles."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sceneparse.core.classes import MAX_CLASSES, UNLABELLED, SceneClass
from sceneparse.core.text import some
from sceneparse.data.checks.findings import Findings
from sceneparse.data.labels.colors import fill_colors
from sceneparse.data.labels.mask_encoding import MaskEncoding, find_encoding
from sceneparse.data.labels.masks import Value
from sceneparse.data.scan import Scan
from sceneparse.data.source import ClassRow, Outside, Source, name_key

# Shapes that cover less of the images than this may be strokes.
STROKE_SHARE = 0.1
_WHITES = (255, 65535)


@dataclass
class Legend:
    encoding: MaskEncoding
    named: bool  # False where the classes were found from the masks
    classes: tuple[SceneClass, ...] = ()
    class_indices: dict[Value, int] = field(default_factory=dict)  # UNLABELLED too; unknown values are absent
    decisions: dict[str, str] = field(default_factory=dict)
    findings: Findings = field(default_factory=Findings)
    provisional: bool = False  # whether masks that were not scanned could change it

    def table(self, scan: Scan) -> np.ndarray:
        """The class index of each of a mask's values, as uint8."""
        return np.array([self.class_indices.get(v, UNLABELLED) for v in self.encoding.values(scan)], np.uint8)

    def decide(self, subject: str, meaning: str, *, tell: str = "") -> None:
        """Record a decision. With `tell`, which says how to change it, training mentions it too."""
        self.decisions[subject] = meaning
        if tell:
            self.findings.note(f"{subject}: taken as {meaning}; {tell}")


def make_legend(
    source: Source, rows: Sequence[ClassRow] | None, scans: Sequence[Scan], outside: Outside | None
) -> Legend:
    """`rows` are the classes from a class file or the format. Without them, they are found from the masks."""
    findings = Findings()
    encoding = find_encoding(scans, rows or (), findings)
    legend = Legend(encoding, named=rows is not None, findings=findings, provisional=rows is None)
    totals: Counter[Value] = Counter()
    for scan in scans:
        for value, pixels in zip(encoding.values(scan), scan.counts, strict=True):
            totals[value] += pixels
    void = {v for v in totals if v in source.unlabelled or (isinstance(v, int) and v < 0)}

    rows = _found_rows(set(totals) - void, encoding) if rows is None else _numbered(rows, source, encoding)
    if encoding.by == "id":
        rows = _settle_white(legend, rows, totals, scans)
    if encoding.by == "name" or None in totals:
        rows = _settle_blank(legend, rows, totals, outside)
    elif outside == "unlabelled":
        rows = _drop_background(legend, rows)
    legend.class_indices.update(dict.fromkeys(void, UNLABELLED))
    _fill(legend, rows, totals)
    return legend


def _found_rows(values: set[Value], encoding: MaskEncoding) -> list[ClassRow]:
    if encoding.by == "color":
        colors = sorted(value for value in values if isinstance(value, tuple))
        return [ClassRow(f"color-{bytes(color).hex()}", color=color) for color in colors]
    ids = sorted(value for value in values if isinstance(value, int) and value not in _WHITES)
    return [ClassRow(f"class {value}", value, encoding.palette.get(value)) for value in ids]


def _numbered(rows: Sequence[ClassRow], source: Source, encoding: MaskEncoding) -> list[ClassRow]:
    """Give plain names the ids that they have in the format, or else those of their lines."""
    own = {name_key(row.name): row for row in source.rows or () if not row.is_void}
    plain = [row for row in rows if row.id is None and not row.is_void]
    if encoding.by == "name" or (plain and all(name_key(row.name) in own for row in plain)):
        twins = [own.get(name_key(row.name), row) if row.id is None else row for row in rows]
        return [ClassRow(r.name, twin.id, r.color or twin.color) for r, twin in zip(rows, twins, strict=True)]
    if encoding.by == "color":
        return list(rows)
    start = 0
    if [row.name for row in rows[:2]] == ["__ignore__", "_background_"]:  # LabelMe's labels.txt
        start = -1
    elif 0 in source.unlabelled and not (rows[0].is_void or rows[0].is_background):
        start = 1
    lines = itertools.count(start)
    numbered = [replace(row, id=next(lines)) if row.id is None else row for row in rows]
    return [replace(row, color=row.color or encoding.palette.get(row.id or 0)) for row in numbered]


def _settle_white(
    legend: Legend, rows: list[ClassRow], totals: Counter[Value], scans: Sequence[Scan]
) -> list[ClassRow]:
    """Decide whether 255 (or 65535) is a class or unlabelled."""
    levels = sorted({v or 0 for v in totals if v is None or (isinstance(v, int) and v >= 0)})
    owners = {row.id: row for row in rows}
    for white in (white for white in _WHITES if white in totals):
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


def _settle_blank(
    legend: Legend, rows: list[ClassRow], totals: Counter[Value], outside: Outside | None
) -> list[ClassRow]:
    """Decide what pixels outside every shape, or transparent ones, are."""
    shapes = legend.encoding.by == "name"
    subject = "outside the shapes" if shapes else "transparent pixels"
    has_background = any(row.is_background for row in rows)
    covered = 1 - totals[None] / max(totals.total(), 1)
    tell = ""
    if outside is None and shapes:
        outside = "background"
        legend.provisional |= covered < STROKE_SHARE or covered == 1
        if covered < STROKE_SHARE and not has_background:
            legend.findings.problem(
                f"the shapes cover only {covered:.1%} of the images; add --outside unlabelled if they are "
                "strokes, or --outside background if they outline whole objects"
            )
        elif covered < STROKE_SHARE:
            tell = f"the shapes cover only {covered:.1%}, so if they are strokes, add --outside unlabelled"
    elif outside is None:
        alone = len({name_key(row.name) for row in rows if not row.is_void}) < 2
        outside = "background" if has_background or alone else "unlabelled"
        tell = "--outside changes that"
    legend.decide(subject, outside, tell=tell)
    if outside == "unlabelled":
        legend.class_indices[None] = UNLABELLED
    elif totals[None] and not has_background:
        return [ClassRow("background"), *rows]
    return rows


def _drop_background(legend: Legend, rows: list[ClassRow]) -> list[ClassRow]:
    """For strokes that were exported as masks, where the labelling tool filled the rest with background."""
    blank = [row for row in rows if row.is_background]
    if not legend.named:
        blank = [row for row in rows if row.id == 0 or (row.id is None and row.color == (0, 0, 0))]
    if blank:
        legend.decide("background", "unlabelled")
    else:
        legend.findings.note("--outside changes nothing: these masks have no background class")
    return [replace(row, name="void") if row in blank else row for row in rows]


def _fill(legend: Legend, rows: Sequence[ClassRow], totals: Counter[Value]) -> None:
    """Make one class of the rows with one name, and point each row's value at its class."""
    firsts: dict[str, ClassRow] = {}
    for row in rows:
        if not row.is_void:
            firsts.setdefault(name_key(row.name), row)
    if len(firsts) > MAX_CLASSES:
        legend.findings.problem(
            f"there are {len(firsts):,} classes, and the limit is {MAX_CLASSES}; "
            "in a class file, give several the same name, or name them void"
        )
    elif too_large := [row.id for row in firsts.values() if (row.id or 0) > 65535]:
        legend.findings.problem(f"the class ids {some(too_large)} are over the limit of 65535; renumber them")
    kept = list(firsts.values())[:MAX_CLASSES]
    taken = {row.id for row in rows if not row.is_void or legend.encoding.by == "id"}
    free = (number for number in itertools.count() if number not in taken)
    colors = fill_colors([row.name for row in kept], [row.color for row in kept])
    legend.classes = tuple(
        SceneClass(next(free) if row.id is None else row.id, row.name, color)
        for row, color in zip(kept, colors, strict=True)
    )

    index_of = {name_key(row.name): class_index for class_index, row in enumerate(kept)}
    if "background" in index_of:
        legend.class_indices.setdefault(None, index_of["background"])
    owners: dict[Value, ClassRow] = {}
    for row in rows:
        value = {"id": row.id, "color": row.color, "name": name_key(row.name)}[legend.encoding.by]
        if value is None:
            continue
        class_index = index_of.get(name_key(row.name), UNLABELLED)
        owner = owners.setdefault(value, row)
        if owner is not row and legend.class_indices[value] != class_index and value in totals:
            legend.findings.problem(
                f"the classes '{owner.name}' and '{row.name}' are both {value}; change one"
            )
        legend.class_indices[value] = class_index
    if legend.encoding.by == "name":
        legend.class_indices.update(
            {v: UNLABELLED for v in totals if isinstance(v, str) and ClassRow(v).is_void}
        )
