"""Finding the image that a JSON file names."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sceneparse.data.folders import fold, stem
from sceneparse.data.formats.mask_folders import classify
from sceneparse.data.formats.pairing import Entry, split_of
from sceneparse.data.formats.places import Place, Places, words_of


@dataclass(frozen=True, slots=True)
class Reference:
    """An image as a JSON file names it. Names and folders are in lower case, with forward slashes."""

    name: str
    folder: str  # where the name leads, from the file's own folder
    split: str | None

    @classmethod
    def of(cls, document: str, name: str, split: str | None = None) -> "Reference":
        name = posixpath.normpath(fold(name.replace("\\", "/")))
        path = posixpath.normpath(posixpath.join(fold(posixpath.dirname(document)), name))
        return cls(name, posixpath.dirname(path), split)

    @property
    def place(self) -> Place:
        return classify(self.folder)[1]


class ImageFinder:
    """Looks only among the data folder's own files, so a name in an annotation cannot lead outside it."""

    def __init__(self, images: Sequence[str], references: Sequence[Reference]) -> None:
        """`references` are all that the set has: together they show which folders are in use."""
        # Also by folder and by place, since thousands of folders may each hold a frame of the same name.
        self._index: dict[tuple[str, str | Place | None], list[str]] = defaultdict(list)
        for file in images:
            for where in (None, _folder(file), _place(file), _ending(_place(file))):
                self._index[fold(stem(file)), where].append(file)
        self._places = Places(map(_place, images), (reference.place for reference in references))
        # Names that lead to these folders mean them, so an image that is not there is missing.
        self._certain = {each.folder for each in references if self._named(each, each.folder)}
        self._certain |= set(map(_folder, images)) & {each.folder for each in references if "/" in each.name}

    def find(self, reference: Reference) -> list[str]:
        """The images that it may mean: several, if nothing tells them apart."""
        found = self._named(reference, reference.folder)
        if not found and reference.folder not in self._certain:
            nearest_first = (reference.place, _ending(reference.place), None)
            found = next(filter(None, (self._elsewhere(reference, where) for where in nearest_first)), [])
        preferences: list[Callable[[str], bool]] = [
            lambda file: f"/{fold(file)}".endswith(f"/{reference.name}"),
            lambda file: f"/{reference.name}".endswith(f"/{fold(file)}"),
            lambda file: fold(posixpath.basename(file)) == posixpath.basename(reference.name),
            lambda file: split_of(_place(file)) == reference.split,
        ]
        for preferred in preferences:
            if len(found) > 1:
                found = list(filter(preferred, found)) or found
        return found

    def find_beside(self, reference: Reference) -> list[str]:
        """Only those in the folder that it leads to, or in that folder's twin, as images/ is of labels/."""
        return self._named(reference, reference.folder) or self._elsewhere(reference, reference.place)

    def _named(self, reference: Reference, where: str | Place | None) -> list[str]:
        names = stem(reference.name), posixpath.basename(reference.name)  # which may lack its suffix
        return self._index.get((names[0], where)) or self._index.get((names[1], where), [])

    def _elsewhere(self, reference: Reference, where: Place | None) -> list[str]:
        return [
            file
            for file in self._named(reference, where)
            if (reference.split is None or split_of(_place(file)) in (None, reference.split))
            and not self._places.disagree(reference.place, _place(file))
        ]


def closeness(reference: Reference, file: str) -> tuple[int, ...]:
    """Of several names that lead to one image, the greatest is that image's own."""
    wanted, actual = words_of(reference.place), words_of(_place(file))
    same_suffix = fold(posixpath.basename(file)) == posixpath.basename(reference.name)
    return _folder(file) == reference.folder, wanted <= actual, len(wanted & actual), same_suffix


def entry_for(file: str) -> Entry:
    return Entry(file, classify(posixpath.dirname(file))[1], stem(file))


def _folder(file: str) -> str:
    return fold(posixpath.dirname(file))


def _ending(place: Place) -> Place:
    """Equal for places that end with the same folder, and for no place itself."""
    return ("", *place[-1:])


def _place(file: str) -> Place:
    return classify(_folder(file))[1]
