"""Threads for work that is mostly in kernels, which release the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import chain, islice

from nltk_ext.core.errors import InvalidValueError

THREADS_VARIABLE = "NLTK_EXT_THREADS"
_MOST_BY_DEFAULT = 4  # with more, the part that holds the GIL sets the pace


def thread_count() -> int:
    """$NLTK_EXT_THREADS, or else one for each core that this process may use, up to a few."""
    if given := os.environ.get(THREADS_VARIABLE):
        if not given.isdecimal() or not int(given):
            raise InvalidValueError(f"{THREADS_VARIABLE} must be a number from 1 up, not {given!r}")
        return int(given)
    return min(os.process_cpu_count() or 1, _MOST_BY_DEFAULT)


def parallel_map[Item, Result](
    work: Callable[[Item], Result],
    items: Iterable[Item],
    in_turn: bool = False,
    stop: threading.Event | None = None,
) -> Iterator[Result]:
    """As `map`. The caller's thread reads `items`, and only a few ahead of the results.

    With `in_turn`, one other thread does all the work, in order. `stop` is set once no more
    results are wanted, as after Ctrl-C, so that long work can end early.
    """
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2 or (threads := thread_count()) == 1:
        yield from map(work, chain(first, items))
        return
    pool = ThreadPoolExecutor(1 if in_turn else threads)
    try:
        pending: deque[Future[Result]] = deque()
        for item in chain(first, items):
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield _result(pending.popleft())
        while pending:
            yield _result(pending.popleft())
    finally:
        if stop:
            stop.set()
        pool.shutdown(cancel_futures=True)  # after Ctrl-C, only work that has begun is awaited


def _result[Result](future: Future[Result]) -> Result:
    while not future.done():
        wait([future], timeout=0.2)  # on Windows, Ctrl-C can break only a timed wait
    return future.result()
