"""The decorators that mark a kernel, and the functions that kernels may call."""

import os
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, cast

import numpy as np

from nltk_ext.core.kernels import store
lazy from nltk_ext.core.kernels import compiler, linker
lazy from nltk_ext.core.kernels.signatures import signature_of

IS_PLAIN_PYTHON = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


class Helper(NamedTuple):
    """A function that kernels may call. They know it as `name`, which is usually itself."""

    name: Callable[..., Any]
    function: Callable[..., Any]
    is_inlined: bool


HELPERS: list[Helper] = []

_lock = threading.RLock()


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Have a function run as machine code, without the GIL.

    Its arguments are given by position. They are arrays, numbers, None, and tuples or NamedTuples
    of those. It cannot allocate an array, and returns only numbers.
    """
    store.source_digest(function)  # now, since the file may be edited before the first call
    linked: set[str] = set()
    run: Callable[..., Any]

    def link(*arguments: Any) -> Any:
        """Run for a signature that has no code yet, and put its code at the head of the chain."""
        nonlocal run
        signature = signature_of(arguments)
        with _lock:
            if signature not in linked:
                run = linker.link(machine_code(function, signature), signature, otherwise=run)
                linked.add(signature)
        return run(*arguments)

    def interpret(*arguments: Any) -> Any:
        with np.errstate(over="ignore"):  # hashes rely on integers that wrap round silently
            return function(*arguments)

    run = interpret if IS_PLAIN_PYTHON else link

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return run(*arguments)

    HELPERS.append(Helper(call, function, is_inlined=False))
    return cast(Function, call)


def machine_code(function: Callable[..., Any], signature: str) -> bytes:
    """A kernel's code from its file. If there is none, as after an edit, it is compiled now."""
    if (code := store.read(function, signature)) is None:
        store.tell_once("Compiling. This may take a minute, and later runs will not need it.")
        code = compiler.compile_kernel(function, signature)
        store.write(function, signature, code)
    return code


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Let kernels call a function, whose code is copied into each. In Python it is unchanged."""
    HELPERS.append(Helper(function, function, is_inlined=True))
    return function


def called[Function: Callable[..., Any]](function: Function) -> Function:
    """As `inlined`, for a long function with several callers, which share one copy of it."""
    HELPERS.append(Helper(function, function, is_inlined=False))
    return function
