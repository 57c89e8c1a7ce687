"""Whether a set's masks name their classes by number, by colour or by name. One answer serves all."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from sceneparse.core.classes import Color
from sceneparse.core.text import some
from sceneparse.data.checks.findings import Findings
from sceneparse.data.labels.masks import Value
from sceneparse.data.scan import Scan
from sceneparse.data.source import ClassRow, name_key

OUTSIDE = ""  # the name of what no shape covers
_BLACK = (0, 0, 0)


@dataclass(frozen=True)
class MaskEncoding:
    by: Literal["id", "color", "name"]
    description: str
    palette: dict[int, Color] = field(default_factory=dict)  # the colour that each id is shown in
    by_index: bool = False  # whether a palette mask's ids are its indices, rather than its greys
    set_bit: int = 1  # the id of a 1-bit mask's white
    listed: frozenset[Color | None] = frozenset()

    def values(self, scan: Scan) -> Sequence[Value]:
        """A mask's values, in the terms that the whole set shares."""
        if scan.kind == "shapes":
            return [name_key(value) if isinstance(value, str) else OUTSIDE for value in scan.values]
        values = scan.values
        if scan.kind == "1-bit":
            values = tuple(value and self.set_bit for value in values)
        if scan.kind == "palette" and not self.by_index:
            # Index 255 stays unlabelled, whatever colour it is shown in.
            pairs = list(zip(values, scan.shown, strict=True))
            values = tuple(-1 if v == 255 and self._is_void(color) else color for v, color in pairs)
        elif self.by == "color":
            return [(v, v, v) if isinstance(v, int) and v >= 0 else v for v in values]
        return values if self.by == "color" else [v[0] if isinstance(v, tuple) else v for v in values]

    def _is_void(self, color: Color | None) -> bool:
        return self.by == "color" and bool(self.listed) and color not in self.listed


def find_encoding(scans: Sequence[Scan], rows: Sequence[ClassRow], findings: Findings) -> MaskEncoding:
    masks = [scan for scan in scans if scan.kind != "shapes"]
    if scans and not masks:
        return MaskEncoding("name", "shapes with class names")
    encoding = _encoding_of_masks(masks, rows, findings)
    if len(masks) < len(scans):
        return replace(encoding, description=f"{encoding.description}, and shapes with class names")
    return encoding


def _encoding_of_masks(scans: Sequence[Scan], rows: Sequence[ClassRow], findings: Findings) -> MaskEncoding:
    listed = frozenset(row.color for row in rows if row.color)
    colors = {v for scan in scans if scan.kind == "color" for v in scan.values if isinstance(v, tuple)}
    numbers = {v for scan in scans if scan.kind == "index" for v in scan.values if isinstance(v, int)}
    shown = {color for scan in scans for color in scan.shown if color}
    by_color = MaskEncoding("color", "colour masks", set_bit=255, listed=listed)

    painted = any(None in scan.values for scan in scans) and bool(listed or not rows)
    if not _all_grey(colors) or (painted and any(color[0] > 31 for color in colors)):
        indexed = [
            scan.item.labels for scan in scans if scan.kind == "index" and _has_ids(scan, colors | listed)
        ]
        findings.problem("class numbers, where the other masks hold colours; export them all alike", indexed)
        return by_color

    palette, clash = _shared_palette(scans)
    if palette and not (_all_grey(shown) and (clash or (_distinct(palette) and (colors or numbers)))):
        return _palette_encoding(palette, clash, rows, by_color, findings)

    greys = {color[0] for color in colors | shown} | numbers
    if any(scan.kind == "1-bit" for scan in scans):
        white = 255 if 255 in greys and 1 not in greys else 1
        named_white = (255, 255, 255) in listed or any(row.id == 255 and not row.is_void for row in rows)
        white = 255 if named_white and not greys - {0} else white
        greys |= {0, white}
    else:
        white = 1
    if {(grey,) * 3 for grey in greys} <= listed and not greys <= {row.id for row in rows}:
        return by_color
    return MaskEncoding(
        "id", "class numbers, saved as grey" if colors or shown else "index masks", set_bit=white
    )


def _palette_encoding(
    palette: dict[int, Color | None],
    clash: str,
    rows: Sequence[ClassRow],
    by_color: MaskEncoding,
    findings: Findings,
) -> MaskEncoding:
    if clash:
        if rows and not by_color.listed:
            findings.problem(f"{clash}; save the masks with one palette, or give classes as NAME R G B")
        else:
            findings.note(f"{clash}, so the masks are read by colour")
        return by_color
    used = {index: color for index, color in palette.items() if index != 255 and color}
    row_colors = {position if row.id is None else row.id: row.color for position, row in enumerate(rows)}
    if (
        by_color.listed
        and _distinct(palette)
        and any(row_colors.get(i) != color for i, color in used.items())
    ):
        colors = set(used.values())
        numbered = all(row.id is not None for row in rows)
        if colors <= by_color.listed or (not numbered and (colors - {_BLACK}) & by_color.listed):
            return by_color
        if not numbered:
            findings.note(
                f"the masks' palette ({some(used.values())}) has none of the class file's colours, "
                "so its indices are matched to the lines in order"
            )
    return MaskEncoding(
        "id", "palette masks, read by index", used if _distinct(palette) else {}, by_index=True
    )


def _shared_palette(scans: Sequence[Scan]) -> tuple[dict[int, Color | None], str]:
    """The colour of each palette index in use, and a description of the first disagreement."""
    first: dict[int, tuple[Color | None, Scan]] = {}
    clash = ""
    for scan in scans:
        for index, color in zip(scan.values, scan.shown, strict=False):
            assert isinstance(index, int)
            other, owner = first.setdefault(index, (color, scan))
            if color and other and color != other and not clash:
                here, there = scan.item.labels, owner.item.labels
                clash = f"{here}: palette index {index} is {color}, but {other} in {there}"
    return {index: color for index, (color, _) in first.items()}, clash


def _distinct(palette: dict[int, Color | None]) -> bool:
    colors = [color for index, color in palette.items() if index != 255]
    return len(set(colors)) == len(colors)


def _all_grey(colors: set[Color]) -> bool:
    return all(red == green == blue for red, green, blue in colors)


def _has_ids(scan: Scan, colors: set[Color]) -> bool:
    """Whether a one-channel mask has greys so dark that they can only be class numbers."""
    return any(isinstance(v, int) and 0 < v < 32 and (v, v, v) not in colors for v in scan.values)
