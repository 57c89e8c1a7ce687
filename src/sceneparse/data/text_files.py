"""Reading the user's text files, with errors that name them."""

import csv
import json
import os
from collections.abc import Sequence
from typing import Any

from sceneparse.core.errors import SceneParseError

# A file with one entry a line, or the entries themselves.
Lines = str | os.PathLike[str] | Sequence[str]


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    try:
        with open(path, "rb") as file:  # noqa: PTH123 - a Path for each image is a tenth of a scan's time
            return file.read()
    except OSError as error:
        raise SceneParseError(f"{path}: cannot read this file ({error.strerror})") from error


def read_lines(path: str | os.PathLike[str]) -> list[str]:
    content = read_bytes(path)
    try:
        return content.decode(json.detect_encoding(content)).splitlines()
    except UnicodeError as error:
        raise SceneParseError(f"{path}: not UTF-8 text; save it as plain text or CSV, in UTF-8") from error


def split_cells(line: str, delimiter: str) -> list[str]:
    """A spreadsheet's row, without quotes or padding."""
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return [line]


def read_json(path: str | os.PathLike[str]) -> Any:
    try:
        return json.loads(read_bytes(path))
    except UnicodeError as error:
        raise SceneParseError(f"{path}: not UTF-8 text; save it in UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise SceneParseError(f"{path}: not valid JSON ({error}); export it again") from error
