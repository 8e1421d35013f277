"""Running a kernel as plain Python for as long as that is quicker than starting Numba."""

import threading
from collections.abc import Callable
from time import thread_time
from typing import Any

import numpy as np

from nltk_ext.core.kernels.jit import is_cached, kernel, register

# Compiling takes far longer than reading the cache, so it is put off for so many times as long.
_UNCACHED_FACTOR = 5

_thread = threading.local()


class OutOfPatienceError(Exception):
    """A LazyKernel ran out of time in Python, halfway. Call it again, and it runs compiled."""


class LazyKernel:
    """A kernel that is only compiled, or read from the cache, once there is enough work for it.

    It runs as plain Python until its calls have together taken `seconds` of processor time. So that
    one long call cannot overrun that, each loop that may be long must call `check_patience`.

    :ivar patience: the seconds that are left. Set it to 0 to have the next call run compiled.
    """

    def __init__(self, function: Callable[..., Any], seconds: float) -> None:
        self._function, self._lock = function, threading.Lock()
        self._compiled: Callable[..., Any] | None = None
        self.patience = seconds
        self._is_first_call = True

    def __call__(self, *arguments: Any) -> Any:
        if self.patience <= 0:
            with self._lock:
                self._compiled = self._compiled or kernel(self._function)
            return self._compiled(*arguments)
        if self._is_first_call:
            self._is_first_call = False
            self.patience *= 1 if is_cached(self._function) else _UNCACHED_FACTOR
        start = thread_time()
        _thread.deadline = start + self.patience
        try:
            return interpret(self._function, *arguments)
        finally:
            self.patience -= thread_time() - start
            del _thread.deadline


def interpret(function: Callable[..., Any], *arguments: Any) -> Any:
    """Run a kernel as plain Python. Its hashes rely on integers that wrap round silently."""
    with np.errstate(over="ignore"):
        return function(*arguments)


def check_patience() -> None:
    """Stop a LazyKernel whose time as plain Python is up. In compiled code this does nothing."""
    if thread_time() > getattr(_thread, "deadline", np.inf):
        raise OutOfPatienceError


register(lambda compiler: compiler.compile_as_nothing(check_patience))
