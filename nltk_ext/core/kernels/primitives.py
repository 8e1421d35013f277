"""What a kernel can do and Python cannot. `compiler` gives each its meaning in machine code."""

import ctypes
from typing import Any

_CALLBACK = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 4)


def by_reference[Fields](fields: Fields) -> Fields:
    """A stand-in for a large NamedTuple, valid until the kernel returns.

    It is passed as one pointer. Numba passes each array of a tuple as seven numbers, which with
    dozens of arrays makes calls slow and compiling several times slower.
    """
    return fields


def call_back(address: int, a: int, b: int, c: int) -> int:
    """Call the ctypes function at this address, which holds the GIL while it runs."""
    return int(_CALLBACK(int(address))(int(a), int(b), int(c)))


def prefetch(array: Any, index: int) -> None:
    """Start to fetch `array[index]` from memory, but do not wait for it. Any index is safe."""
