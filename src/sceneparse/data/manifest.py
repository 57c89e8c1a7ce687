"""Reading the record that `predict` keeps in an output folder, which tells its files from the user's."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

MANIFEST = ".sceneparse-predictions"


class ManifestEntry(NamedTuple):
    file: str
    content: str  # its hash
    fingerprint: str  # of the model and its options
    name: str = ""
    source: str = ""  # relative to the folder, so that both can move together
    stamp: str = ""  # changes with the source


def read_manifest(folder: Path) -> list[ManifestEntry]:
    """Every process's entries, by the time that ends each line."""
    entries, length = [], len(ManifestEntry._fields)
    for line in (line for file in folder.glob(f"{MANIFEST}*") for line in file.read_bytes().splitlines()):
        with suppress(ValueError, TypeError):  # a line cut short by a kill
            fields = json.loads(line)
            entries.append((fields[length:], ManifestEntry(*fields[:length])))
    return [entry for _, entry in sorted(entries, key=lambda each: each[0])]


def results_in(folder: Path) -> set[str]:
    """The files that were written there, if it is an output folder."""
    return {entry.file for entry in read_manifest(folder)}


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
