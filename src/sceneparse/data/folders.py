"""Listing the files of a folder, without what operating systems and editors leave there."""

import os
import posixpath
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sceneparse.core.errors import SceneParseError

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp", ".pgm", ".ppm", ".heic", ".heif"}
)
_JUNK = {"__macosx", "thumbs.db", "desktop.ini", "@eadir"}


def find_images(folder: str | os.PathLike[str]) -> list[Path]:
    """Every image under a folder, subfolders included, sorted."""
    return sorted(Path(folder, file) for file in Tree.of(Path(folder)).images)


@dataclass(frozen=True)
class Tree:
    """A folder's files, as relative paths with forward slashes.

    They are strings because a Path for each of 100,000 files costs seconds, and more memory than the rest.
    """

    root: Path
    files: list[str]

    @classmethod
    def of(cls, root: Path) -> "Tree":
        return cls(root, list(_walk(root, "", frozenset())))

    @cached_property
    def images(self) -> list[str]:
        return [file for file in self.files if suffix(file) in IMAGE_SUFFIXES]

    @cached_property
    def folders(self) -> set[str]:
        """The name of every folder that holds files, at any depth, in lower case."""
        paths = {posixpath.dirname(file) for file in self.files}
        return {name.lower() for path in paths for name in path.split("/")}

    def path(self, file: str) -> str:
        return f"{self.root}{os.sep}{file.replace('/', os.sep)}"

    def named(self, *names: str) -> list[str]:
        """Files with one of these lower-case names: the shallowest first, then in the order given."""
        found = [file for file in self.files if posixpath.basename(file).lower() in names]
        return sorted(found, key=lambda f: (f.count("/"), names.index(posixpath.basename(f).lower())))


def stem(file: str) -> str:
    return posixpath.splitext(posixpath.basename(file))[0]


def suffix(file: str) -> str:
    return posixpath.splitext(file)[1].lower()


def fold(name: str) -> str:
    """A name without its letter case, and without the way that macOS spells accents."""
    return unicodedata.normalize("NFC", name).casefold()


def _walk(folder: Path, prefix: str, ancestors: frozenset[Path]) -> Iterator[str]:
    real = folder.resolve()
    if real in ancestors:  # a link to a folder above it
        return
    try:
        with os.scandir(folder) as scan:
            entries = sorted((entry.name, entry.is_dir()) for entry in scan)
    except OSError as error:
        raise SceneParseError(f"{folder}: cannot list this folder ({error.strerror})") from error
    for name, is_folder in entries:
        if name.startswith(".") or name.lower() in _JUNK:
            continue
        if is_folder:
            yield from _walk(folder / name, f"{prefix}{name}/", ancestors | {real})
        else:
            yield prefix + name
