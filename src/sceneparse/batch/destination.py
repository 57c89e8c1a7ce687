"""The output folder as a whole: one run at a time, and none that would replace a file of the user's."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sceneparse.batch.layout import AREAS, CLASSES, COCO, RESULT_FOLDERS, Extras, Input
from sceneparse.batch.manifest import Manifest
from sceneparse.core.errors import SceneParseError
from sceneparse.core.files import clear_unfinished
from sceneparse.core.locks import holding
from sceneparse.core.progress import Progress
from sceneparse.data.folders import find_images
from sceneparse.parallel.process_group import current_group

_LOCK = ".sceneparse-lock"


@contextmanager
def reserved(out: Path, progress: Progress) -> Iterator[None]:
    """Wait until no other run writes to `out`, and clear what killed ones left there.

    Under torchrun the leader holds the lock for all, so the block must end with an exchange.
    """
    if out.exists() and not out.is_dir():
        raise SceneParseError(f"{out}: is a file; give --out a folder")
    group = current_group()
    with ExitStack() as stack:
        if group.leads:
            message = f"Another run is writing to {out}; waiting for it to end."
            stack.enter_context(holding(out / _LOCK, lambda: progress.say(message)))
            clear_unfinished(out)
            for name in RESULT_FOLDERS:
                for folder, _, _ in os.walk(out / name):
                    clear_unfinished(Path(folder))
        group.gather(None)
        yield


def check_destination(manifest: Manifest, inputs: Sequence[Input], extras: Extras) -> None:
    out = manifest.folder
    if manifest.is_empty and (out / "masks").is_dir() and find_images(out / "masks"):
        raise SceneParseError(
            f"{out / 'masks'}: holds masks that are not earlier predictions; choose another --out"
        )
    sources = {each.path.resolve() for each in inputs}
    tables = [CLASSES, *[AREAS] * extras.areas, *[COCO] * extras.coco]
    for file in [*tables, *(file for each in inputs for file in each.results(extras).values())]:
        if (out / file).exists() and (out / file).resolve() in sources:
            raise SceneParseError(f"{out / file}: is an input, and would be replaced; choose another --out")
        manifest.check_free(file)
