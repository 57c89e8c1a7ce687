"""The command: arguments in, one library call, text out."""

import io
import logging
import sys
import time
from contextlib import nullcontext, redirect_stdout

# `--time` bounds the whole command, so its clock starts before anything heavy is imported.
STARTED = time.monotonic()


def main() -> None:
    from sceneparse.cli.app import app
    from sceneparse.errors import SceneParseError
    from sceneparse.team import distributed

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a class's name may not fit a pipe's encoding
    if not (log := logging.getLogger("sceneparse")).handlers:
        log.addHandler(logging.StreamHandler())
        log.setLevel(logging.INFO)
    try:
        with distributed() as team, nullcontext() if team.leads else redirect_stdout(io.StringIO()):
            app(prog_name="sceneparse")
    except SceneParseError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
