"""From the class rows and the masks' values to a legend."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from sceneparse.core.classes import MAX_CLASSES, UNLABELLED, SceneClass
from sceneparse.core.text import some
from sceneparse.data.checks.findings import Findings
from sceneparse.data.labels import decisions
from sceneparse.data.labels.colors import fill_colors
from sceneparse.data.labels.legend import Legend
from sceneparse.data.labels.mask_encoding import OUTSIDE, MaskEncoding, find_encoding
from sceneparse.data.labels.masks import Value
from sceneparse.data.scan import Scan
from sceneparse.data.source import ClassRow, Outside, Source, name_key


def make_legend(
    source: Source, rows: Sequence[ClassRow] | None, scans: Sequence[Scan], outside: Outside | None
) -> Legend:
    """`rows` are the classes from a class file or the format. Without them, they are found from the masks."""
    findings = Findings()
    encoding = find_encoding(scans, rows or (), findings)
    legend = Legend(encoding, named=rows is not None, findings=findings, provisional=rows is None)
    masks = [scan for scan in scans if scan.kind != "shapes"]
    totals = _totals(masks, encoding)
    shape_totals = _totals([scan for scan in scans if scan.kind == "shapes"], encoding)
    void = {v for v in totals if v in source.unlabelled or (isinstance(v, int) and v < 0)}

    rows = _found_rows(set(totals) - void, encoding) if rows is None else _numbered(rows, source, encoding)
    if masks and 0 not in source.unlabelled:
        rows = decisions.settle_instances(legend, rows, totals, masks, mask_files=source.mask_files)
    if not legend.instances:
        if encoding.by == "id":
            rows = decisions.settle_white(legend, rows, totals, masks)
        if None in totals:
            rows = decisions.settle_transparent(legend, rows, outside)
        elif outside == "unlabelled" and encoding.by != "name":
            rows = decisions.drop_background(legend, rows)
    if shape_totals:
        rows = decisions.settle_outside(legend, rows, shape_totals, outside)
    legend.class_indices.update(dict.fromkeys(void, UNLABELLED))
    _fill(legend, rows, totals + shape_totals)
    return legend


def _totals(scans: Sequence[Scan], encoding: MaskEncoding) -> Counter[Value]:
    totals: Counter[Value] = Counter()
    for scan in scans:
        for value, pixels in zip(encoding.values(scan), scan.counts, strict=True):
            totals[value] += pixels
    return totals


def _found_rows(values: set[Value], encoding: MaskEncoding) -> list[ClassRow]:
    if encoding.by == "color":
        colors = sorted(value for value in values if isinstance(value, tuple))
        return [ClassRow(f"color-{bytes(color).hex()}", color=color) for color in colors]
    ids = sorted(value for value in values if isinstance(value, int) and value not in decisions.WHITES)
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
    for blank in (None, OUTSIDE) if "background" in index_of else ():
        legend.class_indices.setdefault(blank, index_of["background"])
    names = [*(row.name for row in rows), *(v for v in totals if isinstance(v, str) and ClassRow(v).is_void)]
    legend.class_indices.update({key: index_of.get(key, UNLABELLED) for key in map(name_key, names)})
    if legend.encoding.by != "name" and not legend.instances:
        _point_values(legend, rows, totals)


def _point_values(legend: Legend, rows: Sequence[ClassRow], totals: Counter[Value]) -> None:
    owners: dict[Value, ClassRow] = {}
    for row in rows:
        if (value := row.id if legend.encoding.by == "id" else row.color) is None:
            continue
        class_index = legend.class_indices[name_key(row.name)]
        owner = owners.setdefault(value, row)
        if owner is not row and legend.class_indices[value] != class_index and value in totals:
            legend.findings.problem(
                f"the classes '{owner.name}' and '{row.name}' are both {value}; change one"
            )
        legend.class_indices[value] = class_index
