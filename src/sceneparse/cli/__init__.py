"""The command: arguments in, one library call, text out."""

import io
import logging
import sys
import time
import warnings
from contextlib import nullcontext, redirect_stdout

# `--time` bounds the whole command, so its clock starts before anything heavy is imported.
STARTED = time.monotonic()
# Under torchrun, the first process runs any other command alone.
_SHARED_COMMANDS = {"train", "predict", "evaluate"}


def main() -> None:
    from sceneparse.cli.app import app
    from sceneparse.core.errors import SceneParseError
    from sceneparse.parallel.torchrun import distributed, follows

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a class's name may not fit a pipe's encoding
    if not (log := logging.getLogger("sceneparse")).handlers:
        log.addHandler(logging.StreamHandler())
        log.setLevel(logging.INFO)
    # Pillow warns of an image that we are about to refuse, and one message is enough.
    warnings.filterwarnings("ignore", "Image size .* could be decompression bomb")
    try:
        shared = not _SHARED_COMMANDS.isdisjoint(sys.argv[1:2])
        if follows() and not shared:
            return
        with (
            distributed() if shared else nullcontext(),
            redirect_stdout(io.StringIO() if follows() else sys.stdout),
        ):
            app(prog_name="sceneparse")
    except SceneParseError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
