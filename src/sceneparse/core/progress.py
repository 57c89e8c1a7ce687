"""Progress on standard error: a live bar on a terminal, a line now and then in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich import progress as rich_progress
from rich.console import Console

from sceneparse.core.text import printable

_LOG_SECONDS = 20.0


class Progress:
    def __init__(self, *, quiet: bool) -> None:
        self._console = Console(
            stderr=True, quiet=quiet, markup=False, emoji=False, highlight=False, soft_wrap=True
        )

    def say(self, message: str) -> None:
        self._console.print(printable(message))

    @contextmanager
    def bar(self, name: str, ends: float | None = None) -> Iterator[Callable[[float, float], None]]:
        """Yield `show(fraction done, seconds spent)`. `ends` is when a larger job does, on `monotonic`."""
        columns = ("{task.description}", rich_progress.BarColumn(), "{task.fields[status]}")
        live = self._console.is_terminal
        logged = time.monotonic()
        with rich_progress.Progress(*columns, console=self._console, disable=not live) as display:
            task = display.add_task(name, total=1, status="")

            def show(done: float, seconds: float) -> None:
                nonlocal logged
                left = f"{done:4.0%}, {timedelta(seconds=round(seconds * (1 - done) / done))} left"
                if ends is not None:
                    left += f" ({timedelta(seconds=round(max(0, ends - time.monotonic())))} in all)"
                status = f"done in {timedelta(seconds=round(seconds))}" if done == 1 else left
                display.update(task, completed=done, status=status)
                if not live and (done == 1 or time.monotonic() - logged > _LOG_SECONDS):
                    self.say(f"{name}: {status}")
                    logged = time.monotonic()

            yield show
