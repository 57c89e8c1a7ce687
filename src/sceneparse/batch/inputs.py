"""From the paths that the user gave to a list of files, each with a name of its own."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path, PurePosixPath

from sceneparse.batch.layout import VIDEO_SUFFIXES, Input
from sceneparse.core.errors import SceneParseError
from sceneparse.data.folders import IMAGE_SUFFIXES, Tree, fold, suffix
from sceneparse.data.manifest import results_in


def find_inputs(paths: Iterable[Path], fail: Callable[[str], None]) -> tuple[list[Input], list[Path]]:
    """Each file once, named by its place in the folder that was given; and the masks passed over."""
    found: dict[Path, Input] = {}
    passed_over: dict[Path, Path] = {}
    for path in paths:
        try:
            inputs, masks = _inputs_at(path)
        except SceneParseError as error:
            fail(str(error))
            continue
        for each in inputs:
            found.setdefault(_place(each.path), each)
        passed_over |= {_place(mask): mask for mask in masks}
    return list(found.values()), [mask for place, mask in passed_over.items() if place not in found]


def _place(file: Path) -> Path:
    return file.parent.resolve() / file.name


def name_apart(inputs: Sequence[Input], earlier: Iterable[Input]) -> list[Input]:
    """Rename inputs whose results would replace each other's, or those of another file in an earlier run."""
    owners = {_key(each): each.path for each in earlier}
    taken: set[tuple[bool, str]] = set()

    def claim(each: Input) -> bool:
        key, real = _key(each), each.path.resolve()
        if key in taken or owners.setdefault(key, real) != real:
            return False
        taken.add(key)
        return True

    # Every file that can have its own name gets it before any other name is made up.
    settled = [claim(each) for each in inputs]
    return [
        each if has_name else next(filter(claim, _other_names(each, owners[_key(each)])))
        for each, has_name in zip(inputs, settled, strict=True)
    ]


def _key(each: Input) -> tuple[bool, str]:
    """Folded, as macOS and Windows compare names. A video's results never meet a photo's."""
    return each.is_video, fold(each.name)


def _other_names(each: Input, rival: Path) -> Iterator[Input]:
    if fold(each.path.suffix) != fold(rival.suffix):
        yield Input(each.path, each.file_name)
    for number in count(2):
        yield Input(each.path, f"{each.name}-{number}")


def _inputs_at(path: Path) -> tuple[list[Input], list[Path]]:
    if not path.exists():
        raise SceneParseError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [Input(path, path.stem)], []
    suffixes = IMAGE_SUFFIXES | VIDEO_SUFFIXES
    files = [PurePosixPath(file) for file in Tree.of(path).files if suffix(file) in suffixes]
    folders = {folder for file in files for folder in file.parents}
    results = {folder / file for folder in folders for file in results_in(path / folder)}
    files = [file for file in files if file not in results]
    if not files:
        raise SceneParseError(f"{path}: has no images or videos in it")
    from sceneparse.batch.data_set_masks import masks_in  # which loads every layout's reader

    masks = masks_in(Tree(path, list(map(str, files))))
    inputs = [Input(path / file, str(file.with_suffix(""))) for file in files if str(file) not in masks]
    return inputs, [path / mask for mask in sorted(masks)]
