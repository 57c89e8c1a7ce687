"""The record of what was written to an output folder, from what, and by which model.

It tells our files from the user's, and lets an interrupted run go on. A line is added before its file
appears and holds that file's hash, so the record is right whenever a run is killed.
"""

import json
import os
import posixpath
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock

from sceneparse.batch.layout import Input
from sceneparse.core.errors import SceneParseError
from sceneparse.core.files import replacing
from sceneparse.data.manifest import MANIFEST, ManifestEntry, content_hash, read_manifest
from sceneparse.parallel.process_group import current_group


class Manifest:
    def __init__(self, folder: Path, fingerprint: str) -> None:
        self.folder = folder
        self.edited: list[str] = []  # files that were left alone, because the user has changed them
        self._fingerprint, self._real = fingerprint, folder.resolve()
        # A file for each process, because appending from several machines can lose lines.
        rank = current_group().rank
        self._file = folder / f"{MANIFEST}{f'-{rank}' if rank else ''}"
        self._adding = Lock()
        self._entries: dict[str, list[ManifestEntry]] = defaultdict(list)
        self._handled: set[str] = set()
        for entry in read_manifest(folder):
            self._entries[entry.file].append(entry)
        self._by_stem = defaultdict(list)
        for file in self._entries:
            self._by_stem[posixpath.splitext(file)[0]].append(file)

    @property
    def is_empty(self) -> bool:
        return not self._entries

    def earlier_inputs(self) -> list[Input]:
        """Those that still exist, and still have a result here."""
        latest = (entries[-1] for file, entries in self._entries.items() if (self.folder / file).exists())
        named = {(entry.source, entry.name) for entry in latest if entry.source}
        inputs = (Input((self._real / source).resolve(), name) for source, name in sorted(named))
        return [each for each in inputs if each.path.exists()]

    def check_free(self, file: str) -> None:
        """Refuse a place that holds something that was not written here."""
        if file not in self._entries and os.path.lexists(self.folder / file):
            raise SceneParseError(
                f"{self.folder / file}: is not an earlier prediction, and would be replaced; "
                "choose another --out"
            )

    def is_current(self, file: str, origin: Input, variant: str = "") -> bool:
        """Whether writing this file again would change nothing."""
        entry = self._entry_on_disk(file)
        return entry is not None and entry == self._entry(file, entry.content, origin, variant)

    def stale(self) -> list[str]:
        """Files from another model or other options, which this run did not replace."""
        others = (
            file for file, entries in self._entries.items() if entries[-1].fingerprint != self._fingerprint
        )
        return [file for file in others if file not in self._handled and (self.folder / file).exists()]

    def vouch_for(self, file: str) -> None:
        """Keep a file out of `stale`."""
        if file in self._entries:
            self._handled.add(file)

    def namesakes(self, file: str) -> list[str]:
        """The earlier results that are still there and differ from `file` in their suffix at most."""
        files = self._by_stem.get(posixpath.splitext(file)[0], ())
        return [each for each in files if (self.folder / each).exists()]

    def remove(self, file: str) -> None:
        """Remove a result that another has superseded, unless the user has changed it."""
        if self._entry_on_disk(file):
            (self.folder / file).unlink()

    @contextmanager
    def writing(self, file: str, origin: Input | None = None, variant: str = "") -> Iterator[Path]:
        """Yield a temporary path, which becomes `file` unless the user has changed that file."""
        path = self.folder / file
        self.check_free(file)
        with suppress(_EditedError), replacing(path, sweep=False) as partial:
            yield partial
            self.vouch_for(file)
            if os.path.lexists(path) and self._entry_on_disk(file) is None:
                self.edited.append(file)
                raise _EditedError
            line = json.dumps([*self._entry(file, content_hash(partial), origin, variant), time.time()])
            with self._adding, self._file.open("a", encoding="ascii") as manifest:
                manifest.write(f"\n{line}")

    def _entry(self, file: str, content: str, origin: Input | None, variant: str) -> ManifestEntry:
        if origin is None:
            return ManifestEntry(file, content, self._fingerprint)
        source, status = origin.path.resolve(), origin.path.stat()
        place = os.path.relpath(source, self._real) if source.drive == self._real.drive else str(source)
        stamp = f"{status.st_size} {status.st_mtime_ns} {variant}"
        return ManifestEntry(file, content, self._fingerprint, origin.name, place, stamp)

    def _entry_on_disk(self, file: str) -> ManifestEntry | None:
        if file not in self._entries or not (self.folder / file).is_file():
            return None
        content = content_hash(self.folder / file)
        return next((entry for entry in reversed(self._entries[file]) if entry.content == content), None)


class _EditedError(Exception):
    pass
