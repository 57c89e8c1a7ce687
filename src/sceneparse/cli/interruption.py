"""What the commands that resume say on Ctrl-C."""

from collections.abc import Iterator
from contextlib import contextmanager

from typer import Exit, echo


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        echo("Interrupted. Run the same command again to go on from here.", err=True)
        raise Exit(130) from None
