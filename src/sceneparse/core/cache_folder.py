"""Where files that can be made again are kept, and how much room they may take."""

import errno
import os
import shutil
from pathlib import Path

from platformdirs import user_cache_path

from sceneparse.core.errors import SceneParseError
from sceneparse.core.files import naming, replacing

# The cache often shares its disk with the model, which must still fit when training ends.
RESERVED_BYTES = 256 * 2**20
_DEFAULT_GIGABYTES = 10


def cache_folder() -> Path:
    return Path(os.environ.get("SCENEPARSE_CACHE") or user_cache_path("sceneparse"))


def cache_cap() -> int:
    """In bytes."""
    gigabytes = os.environ.get("SCENEPARSE_CACHE_GB", _DEFAULT_GIGABYTES)
    try:
        return max(0, int(float(gigabytes) * 1e9))
    except (ValueError, OverflowError) as error:
        raise SceneParseError(f"SCENEPARSE_CACHE_GB is '{gigabytes}'; it must be a number") from error


def spare_bytes(folder: Path) -> int:
    """What its disk has free beyond the reserve, which may be below 0."""
    return shutil.disk_usage(folder).free - RESERVED_BYTES


def write_to_cache(path: Path, content: bytes | memoryview) -> None:
    """Raises WriteError, also if the file would take the disk's reserve."""
    with replacing(path, sweep=False) as partial, naming(path):
        if spare_bytes(path.parent) < len(content):
            raise OSError(errno.ENOSPC, "the disk is nearly full")
        partial.write_bytes(content)
