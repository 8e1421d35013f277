"""How a row is measured."""

import gc
import time
from collections.abc import Callable
from typing import NamedTuple


class Race(NamedTuple):
    """One job, done from the input that a user holds by us and by a peer."""

    work: str
    peer: str
    ours: Callable[[], object]
    theirs: Callable[[], object] | float  # or its seconds, if several rows share a slow run
    runs: int = 3


def seconds(job):
    if isinstance(job, float):
        return job
    gc.collect()
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def best_times(race):
    """The best run of each side, in turns. The first turn also loads the kernels."""
    times = [(seconds(race.ours), seconds(race.theirs)) for _ in range(race.runs)]
    return tuple(map(min, zip(*times, strict=True)))
