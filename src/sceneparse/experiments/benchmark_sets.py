"""The public data sets, each cut into images to train on and images to test on."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sceneparse import SceneParseError
from sceneparse.data import Dataset, open_dataset
from sceneparse.experiments.catalogue import PUBLISHED_AT

# Our five Stanford folds and SIFT Flow's standard test list. Lists in the data's own splits/ come first.
_OUR_LISTS = Path(__file__).with_name("splits")
_SPLIT_BY_FOLDER = ("camvid", "daimler")
_QUICK_TRAINING, _QUICK_TEST = 6, 2


@dataclass(frozen=True)
class Split:
    name: str
    train: Dataset
    test: Dataset

    @property
    def is_standard(self) -> bool:
        """Whether it tests on the very images that the bundled models were kept from."""
        lists = (_OUR_LISTS / f"{self.name}-{part}.txt" for part in ("test", "fold1"))
        names = set(self.test.names)
        return any(path.is_file() and set(path.read_text().split()) == names for path in lists)


class BenchmarkSets:
    def __init__(self, root: Path, *, classes: Any = None, quick: bool = False) -> None:
        self.root = root
        self.quick = quick
        self._classes = classes
        self._whole: dict[str, Dataset] = {}

    def has(self, name: str) -> bool:
        return (self.root / name).is_dir()

    def split(self, name: str, fold: int = 1) -> Split:
        """Only Stanford has further folds."""
        if not self.has(name):
            raise SceneParseError(
                f"{self.root / name}: no such folder; put that data set there, from {PUBLISHED_AT[name]}"
            )
        train, test = self._by_folder(name) if name in _SPLIT_BY_FOLDER else self._by_list(name, fold)
        if shared := sorted(set(train.names) & set(test.names)):
            raise SceneParseError(
                f"{self.root / name}: {shared[0]} is both a training and a test image; keep them apart"
            )
        if self.quick:
            train, test = spread(train, _QUICK_TRAINING), spread(test, _QUICK_TEST)
        # What `check` would note about the whole set is not worth repeating for every model.
        return Split(name + f"-fold{fold}" * (fold > 1), replace(train, notes=[]), replace(test, notes=[]))

    def _by_folder(self, name: str) -> tuple[Dataset, Dataset]:
        train = open_dataset(self.root / name, classes=self._classes)
        test = open_dataset(self.root / name, classes=self._classes, purpose="test")
        # Without a test part, the validation part is the one that is scored.
        if train.validation and set(train.validation.names) & set(test.names):
            train = replace(train, validation=None)
        return train, test

    def _by_list(self, name: str, fold: int) -> tuple[Dataset, Dataset]:
        if name not in self._whole:
            self._whole[name] = open_dataset(self.root / name)
        whole = self._whole[name]
        test_list = (fold == 1 and self._list(f"{name}-test")) or self._list(f"{name}-fold{fold}")
        test = open_dataset(whole, split=test_list)
        if fold == 1 and (train_list := self._list(f"{name}-train")):
            return open_dataset(whole, split=train_list), test
        tested = set(test.names)
        return whole.subset(index for index, each in enumerate(whole.names) if each not in tested), test

    def _list(self, stem: str) -> Path | None:
        paths = (folder / f"{stem}.txt" for folder in (self.root / "splits", _OUR_LISTS))
        return next((path for path in paths if path.is_file()), None)


def spread(dataset: Dataset, count: int) -> Dataset:
    """Up to `count` of its images, evenly spaced."""
    count = min(count, len(dataset))
    return dataset.subset((2 * place + 1) * len(dataset) // (2 * count) for place in range(count))
