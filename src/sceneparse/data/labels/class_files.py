"""Class files: a name, `ID NAME` or `NAME R G B` a line, and the tables that other programs write."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sceneparse.core.classes import Color
from sceneparse.core.errors import SceneParseError
from sceneparse.data.folders import Tree
from sceneparse.data.source import ClassRow, Source, class_name, name_key
from sceneparse.data.text_files import Lines, read_json, read_lines, split_cells

_FILE_NAMES = (
    *("classes.txt", "classes.csv", "classes.json", "labelmap.txt", "class_names.txt"),
    *("_classes.csv", "class_dict.csv", "label_colors.txt", "labels.txt"),
)

_COLUMNS = {
    "name": r"(class|label|category)?names?|class(es)?|labels?|category",
    "id": r"(class|label|category|pixel)?(id|idx|index|value|number)",
    "color": r"colou?r|hex|rgb|colou?r(rgb|hex)",
    "red": r"r|red",
    "green": r"g|green",
    "blue": r"b|blue",
}
_NUMBER = r"-?\d{1,9}(?:\.0+)?"
_GAP = r"[\s,;:|]+"
_RGB = rf"[(\[]?\d+{_GAP}\d+{_GAP}\d+[)\]]?"
_HEX = r"#[0-9a-fA-F]{6}"
_ID, _NAME, _COLOR = rf"(?P<id>{_NUMBER})", r"(?P<name>.+?)", rf"(?P<color>{_RGB}|{_HEX})"
_NUMBER_SIGN = re.compile(r"\s#\s+\d+([,;\t]\s*\d+)?$")
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_NAME}:\s*(?P<color>{_RGB}|[^:,]*,[^:,]*,[^:,]*?)?\s*:[^:]*:[^:]*",  # CVAT's labelmap.txt
        rf"{_ID}{_GAP}{_NAME}{_GAP}{_COLOR}",
        rf"{_NAME}{_GAP}{_COLOR}",
        rf"{_ID}{_GAP}{_COLOR}{_GAP}{_NAME}",
        rf"{_COLOR}{_GAP}{_NAME}",
        rf"{_ID}[.)]?(?:\s*[-=]\s+|\s*=|{_GAP}){_NAME}",
        rf"{_NAME}\s*[,;:=|\t]\s*{_ID}",
        rf"(?P<name>{_ID})",
        _NAME,
    )
]


def find_class_file(tree: Tree, source: Source) -> str | None:
    """The shallowest class file that has some of the data below it."""
    paths = [path for item in source.items for path in (item.image, item.labels)]
    folders = {file: tree.path(file[: file.rfind("/") + 1]) for file in tree.named(*_FILE_NAMES)}
    files = [file for file, folder in folders.items() if any(path.startswith(folder) for path in paths)]
    files = [file for file in files if Path(file).name != Path(source.class_table).name]
    for other in files[1:]:  # one in each split's folder
        alike = other.count("/") == files[0].count("/") and Path(other).name == Path(files[0]).name
        if alike and read_class_rows(tree.path(other)) != read_class_rows(tree.path(files[0])):
            source.findings.problem(
                f"{tree.path(other)}: differs from {files[0]}; every folder needs the same classes"
            )
    return tree.path(files[0]) if files else None


def read_class_rows(classes: Lines) -> list[ClassRow]:
    """From a class file, its lines, or a mapping between names and ids or colours."""
    origin = os.fspath(classes) if isinstance(classes, str | os.PathLike) else "classes"
    try:
        if isinstance(classes, Mapping):
            rows = _from_json({str(key): value for key, value in classes.items()})
        elif not isinstance(classes, str | os.PathLike):
            rows = _from_lines([str(line) for line in classes])
        elif origin.lower().endswith(".json"):
            rows = _from_json(read_json(origin))
        else:
            rows = _from_lines(read_lines(origin))
        _check(rows)
    except ValueError as error:
        raise SceneParseError(f"{origin}: {error}") from error
    return rows


def _from_lines(lines: Sequence[str]) -> list[ClassRow]:
    lines = [
        line for line in lines if re.search(r'[^\s,;"]', line) and not re.match(r"\s*(#|```)|sep=.$", line)
    ]
    for position, line in enumerate(lines[:5]):  # a spreadsheet may have a title above its header
        for delimiter in "\t;,|":
            columns = [_column(cell) for cell in split_cells(line, delimiter)]
            if len(set(columns) - {None}) > 1:
                if "name" not in columns:
                    raise ValueError(f"the heading '{line}' has no column called name; add or rename one")
                return [_table_row(columns, split_cells(row, delimiter)) for row in lines[position + 1 :]]
    lines = _without_comments([_trimmed(line.replace('"', "")) for line in lines])
    if lines and lines[0].lower() in ("label", "labels"):
        raise ValueError(
            f"'{lines[0]}' may be a heading or a class; remove it, or write ID NAME on each line"
        )
    if lines and _is_heading(lines[0]):
        lines = lines[1:]
    rows = [_line_row(line) for line in lines if line]
    if len(rows) > 1 and rows[1].color and not rows[0].color and re.search(_GAP, rows[0].name):
        raise ValueError(f"'{rows[0].name}' has no colour; give it one, or remove it if it is a heading")
    return _with_trailing_ids(rows)


def _without_comments(lines: list[str]) -> list[str]:
    """Cut `# remark` from the ends of lines, but not from a name such as `crack # 1`."""
    cut = [_trimmed(re.sub(r"\s+#\s.*", "", line)) for line in lines]
    # In a table of colours every line has one, apart from a heading.
    colors = all(
        _has_color(line) or _has_color(short) for line, short in zip(lines[1:], cut[1:], strict=True)
    )
    # `sky # 0` and `road # 1` only count the lines.
    counting = all(map(_NUMBER_SIGN.search, lines)) and len(set(cut)) == len(cut) > 1
    counting = counting and all(_fields(short).get("name") == short for short in cut)

    def is_whole(line: str, short: str) -> bool:
        if colors and _has_color(line) and not _has_color(short):
            return True
        return bool(_NUMBER_SIGN.search(line)) and not counting and not re.search(rf"{_COLOR}:*$", short)

    return [line if is_whole(line, short) else short for line, short in zip(lines, cut, strict=True)]


def _has_color(line: str) -> bool:
    return bool(_fields(line).get("color"))


def _trimmed(line: str) -> str:
    return line.strip().strip(",; \t")


def _fields(line: str) -> dict[str, Any]:
    return next((match.groupdict() for form in _FORMS if (match := form.fullmatch(line))), {})


def _column(heading: str) -> str | None:
    squeezed = re.sub(r"[\W_]", "", heading.lower())
    return next((column for column, pattern in _COLUMNS.items() if re.fullmatch(pattern, squeezed)), None)


def _is_heading(line: str) -> bool:
    columns = [_column(word) for word in re.split(_GAP, line)]
    return (
        _column(line) == "name"
        or (all(columns) and "name" in columns and len(columns) != 2)
        or (set(columns) == {"id", "name"})
    )


def _table_row(columns: Sequence[str | None], cells: Sequence[str]) -> ClassRow:
    fields = dict(reversed(list(zip(columns, cells, strict=False))))
    color = fields.get("color") or " ".join(fields.get(part, "") for part in ("red", "green", "blue"))
    if not fields.get("name"):
        raise ValueError(f"the row '{', '.join(cells)}' has no class name")
    return _row(fields["name"], fields.get("id"), color.strip())


def _line_row(line: str) -> ClassRow:
    fields = _fields(line)
    if re.search(r"[,;\t]\s*\d+\s*([,;\t]|$)", fields["name"]):
        raise ValueError(f"cannot tell the columns of '{line}' apart; write NAME, ID NAME or NAME R G B")
    return _row(fields["name"], fields.get("id"), fields.get("color"))


def _with_trailing_ids(rows: list[ClassRow]) -> list[ClassRow]:
    """`sky 0`, `road 1` are names with ids, where `zone 1`, `zone 2` are only names."""
    matches = [re.fullmatch(r"(.*[^#]) (\d+)", row.name) for row in rows if row.id is None and not row.color]
    ends = [match for match in matches if match]
    if len(rows) < 2 or len({match[1] for match in ends}) < len(rows):
        return rows
    if [int(match[2]) for match in ends] != list(range(len(rows))):
        raise ValueError(f"the number in '{rows[0].name}' may be an id or part of the name; write ID NAME")
    return [replace(row, name=match[1]) for row, match in zip(rows, ends, strict=True)]


def _from_json(document: Any) -> list[ClassRow]:
    """A list of names or of {id, name, color}, or a mapping between names and ids or colours."""
    if isinstance(document, dict) and isinstance(document.get("classes"), list | dict):
        document = document["classes"]
    if isinstance(document, dict):
        return [_pair_row(key, value) for key, value in document.items()]
    entries = (
        [{"name": e} if isinstance(e, str) else e for e in document] if isinstance(document, list) else []
    )
    if not all(isinstance(entry, dict) and isinstance(entry.get("name"), str) for entry in entries):
        raise ValueError('expected a list of {"id", "name", "color"}')
    return [_row(entry["name"], entry.get("id"), entry.get("color")) for entry in entries]


def _pair_row(key: str, value: Any) -> ClassRow:
    if isinstance(value, str) and re.fullmatch(_NUMBER, key):
        return _row(value, key, None)
    return _row(key, value, None) if re.fullmatch(_NUMBER, str(value)) else _row(key, None, value)


def _row(name: str, number: object, color: object) -> ClassRow:
    name, number = class_name(name), "" if number is None else str(number).strip()
    if number and not re.fullmatch(_NUMBER, number):
        raise ValueError(f"the id of '{name}' is '{number}', which is not a whole number")
    return ClassRow(name, int(float(number)) if number else None, _color(name, str(color)) if color else None)


def _color(name: str, text: str) -> Color:
    if re.fullmatch("#?[0-9a-fA-F]{6}", text):
        red, green, blue = bytes.fromhex(text[-6:])
        return red, green, blue
    text = re.sub(r"\.0+\b", "", text)
    if re.fullmatch(_RGB, text):
        red, green, blue = map(int, re.findall(r"\d+", text))
        if max(red, green, blue) <= 255:
            return red, green, blue
    raise ValueError(f"the colour of '{name}' is '{text}'; write three numbers from 0 to 255, or #RRGGBB")


def _check(rows: Sequence[ClassRow]) -> None:
    if all(row.is_void for row in rows):
        raise ValueError("found no classes; write one a line, as NAME, ID NAME or NAME R G B")
    # `255 void` may follow plain names, but `2 wheeler` among them could be either.
    numbered = [row for row in rows if row.id is not None and row.id != 255 and not row.is_void]
    plain = [row for row in rows if row.id is None and not row.is_void]
    if numbered and plain:
        raise ValueError(
            f"'{numbered[0].name}' has the id {numbered[0].id} and '{plain[0].name}' has none; "
            "write ID NAME on every line"
        )
    owners: dict[int, ClassRow] = {}
    for row in rows:
        if row.id is not None and name_key(owners.setdefault(row.id, row).name) != name_key(row.name):
            raise ValueError(
                f"'{owners[row.id].name}' and '{row.name}' both have the id {row.id}; change one"
            )
        if row.id is not None and not row.is_void and not 0 <= row.id <= 65535:
            raise ValueError(f"the id of '{row.name}' is {row.id}; ids run from 0 to 65535")
