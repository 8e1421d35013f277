"""Calling a Python function from a kernel. The kernel holds the GIL while that function runs."""

import ctypes

from nltk_ext.core.kernels.jit import register

_SIGNATURE = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 4)


def call_back(address: int, a: int, b: int, c: int) -> int:
    """In a kernel, call the ctypes function at this address."""
    return int(_SIGNATURE(int(address))(int(a), int(b), int(c)))


register(lambda compiler: compiler.compile_as_call(call_back))
