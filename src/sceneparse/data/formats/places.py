"""Whether labels may go with an image that has the right name, but is not where they say."""

import re
from collections.abc import Iterable

from sceneparse.data.folders import fold

# A file's folders, without those such as images/ and masks/ that only say what it is.
Place = tuple[str, ...]


def words_of(place: Iterable[str]) -> set[str]:
    return {fold(name) for name in place} - {".", ".."}


class Places:
    """The folders that a set's images are in, and those that its labels point to."""

    def __init__(self, of_images: Iterable[Place], of_labels: Iterable[Place]) -> None:
        self._with_images = words_of(name for place in set(of_images) for name in place)
        self._with_labels = words_of(name for place in set(of_labels) for name in place)

    def disagree(self, wanted: Place, actual: Place) -> bool:
        """Whether labels for an image in `wanted` are for another photo than its namesake in `actual`.

        A folder may have been renamed or moved, but not if the set uses both, or they are two of a series.
        """
        missing, other = words_of(wanted) - words_of(actual), words_of(actual) - words_of(wanted)
        return bool(missing) and bool(
            missing & self._with_images
            or other & self._with_labels
            or any(_in_series(first, second) for first in missing for second in other)
        )


def _in_series(first: str, second: str) -> bool:
    """batch_1 and batch_2, but not batch_1 and batch_01."""
    numbers = [[digits.lstrip("0") for digits in re.findall(r"\d+", name)] for name in (first, second)]
    return numbers[0] != numbers[1] and re.split(r"\d+", first) == re.split(r"\d+", second)
