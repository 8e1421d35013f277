"""The time and the peak memory of each step of a job, in a process of its own. For Linux."""

import gc
import re
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak, above what the process held when the step began

    def __str__(self) -> str:
        return f"{self.seconds:,.2f} s, {self.megabytes:,.0f} MB"


def measured(job, *arguments) -> dict[str, Cost]:
    """Call `job(step, *arguments)`, a module's function that has parts `with step("train"):`."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_costs, job, arguments).result()


def _costs(job, arguments) -> dict[str, Cost]:
    costs = {}

    @contextmanager
    def step(name: str) -> Iterator[None]:
        gc.collect()
        gc.freeze()  # the collector's walks through the input are not the step's work
        Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
        before, start = _megabytes("VmRSS"), time.perf_counter()
        yield
        costs[name] = Cost(time.perf_counter() - start, max(_megabytes("VmHWM") - before, 0))

    job(step, *arguments)
    return costs


def _megabytes(field: str) -> float:
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
