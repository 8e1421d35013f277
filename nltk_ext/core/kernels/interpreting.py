"""Running a kernel as plain Python for as long as that is quicker than starting Numba."""

import threading
from collections.abc import Callable
from time import thread_time
from typing import Any

import numpy as np

from nltk_ext.core.kernels.jit import is_cached, kernel, teach

_IF_UNCOMPILED = 5  # times the patience, since compiling takes far longer than reading the cache

_thread = threading.local()


class OutOfPatienceError(Exception):
    """The kernel was stopped part of the way through. The next call runs it compiled."""


class LazyKernel:
    """A kernel that is only compiled, or read from the cache, once there is enough work for it.

    Each of its loops that may be long must call `check_patience`.
    """

    def __init__(self, function: Callable[..., Any], seconds: float) -> None:
        self._function, self._lock = function, threading.Lock()
        self._compiled: Callable[..., Any] | None = None
        self.patience = seconds  # of the processor: what is left, for all calls together
        self._is_new = True

    def __call__(self, *arguments: Any) -> Any:
        if self.patience <= 0:
            with self._lock:
                self._compiled = self._compiled or kernel(self._function)
            return self._compiled(*arguments)
        if self._is_new:
            self._is_new = False
            self.patience *= 1 if is_cached(self._function) else _IF_UNCOMPILED
        start = thread_time()
        _thread.deadline = start + self.patience
        try:
            with np.errstate(over="ignore"):  # integers wrap round, as when compiled
                return self._function(*arguments)
        finally:
            self.patience -= thread_time() - start
            del _thread.deadline


def check_patience() -> None:
    """Give up if a LazyKernel has been interpreted for too long."""
    if thread_time() > getattr(_thread, "deadline", np.inf):
        raise OutOfPatienceError


teach(lambda compiler: compiler.compile_as_nothing(check_patience))
