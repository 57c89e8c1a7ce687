"""Working on a few items at once, so that decoding, parsing and writing overlap."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from sceneparse.parallel.cores import usable_cores
from sceneparse.parallel.threads import pooling

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_MOST_THREADS = 16
_MOST_PIXELS = 100_000_000  # two large photos


def overlapped(
    work: Callable[[_Item], _Result], items: Iterable[_Item], pixels: Callable[[_Item], int] = lambda _: 0
) -> Generator[_Result, None, None]:
    """Like `map`. Only a few items are under way at a time, and a huge one alone. Close it when done."""
    # One more than the cores, to fill the gaps while another waits for the GIL or the disk.
    threads = min(
        usable_cores() + 1, _MOST_THREADS, len(items) if isinstance(items, Sized) else _MOST_THREADS
    )
    if min(threads, usable_cores()) < 2:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    started: deque[tuple[Future[_Result], int]] = deque()
    with pooling(threads):
        try:
            for item in items:
                size = pixels(item)
                while started and (
                    len(started) >= 2 * threads or size + sum(each for _, each in started) > _MOST_PIXELS
                ):
                    yield started.popleft()[0].result()
                started.append((pool.submit(work, item), size))
            while started:
                yield started.popleft()[0].result()
        finally:
            pool.shutdown(cancel_futures=True)
