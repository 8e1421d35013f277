"""Loading a kernel's machine code into this process, as a Python function."""

import ctypes
import json
import pickle
import platform
from collections.abc import Callable
from typing import Any, NoReturn

from llvmlite import binding as llvm

from nltk_ext.core.kernels.signatures import expected_objects

ENTRY_POINT = "call_kernel"
# The wrapper gets a list with two functions at these places, and then the `expected_objects`.
OTHERWISE, RAISE, FIRST_EXPECTED = range(3)

_TAKES_A_TUPLE = 1  # METH_VARARGS in Python's C interface
_in_use: list[object] = []  # machine code is freed with its engine, so each engine is kept


class _MethodDefinition(ctypes.Structure):
    """PyMethodDef in Python's C interface."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_new_function = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.POINTER(_MethodDefinition), ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))


def target_machine() -> Any:
    """LLVM's model of the oldest processor of this kind that NumPy supports."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu="x86-64-v2" if is_x86 else "", opt=3, reloc="static" if is_x86 else "default", jit=True
    )


def link(code: bytes, signature: str, otherwise: Callable[..., Any]) -> Callable[..., Any]:
    """A function that runs `code` if its arguments have this signature, and else `otherwise`."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    address = engine.get_function_address(ENTRY_POINT)
    definition = _MethodDefinition(b"kernel", address, _TAKES_A_TUPLE, None)
    _in_use.append((engine, definition))
    objects = [otherwise, _raise, *expected_objects(json.loads(signature))]
    return _new_function(definition, objects, None)  # type: ignore[no-any-return]


def _raise(pickled: bytes) -> NoReturn:
    """Raise a kernel's exception. Numba has put it in the machine code as a pickle."""
    cls, arguments, _place = pickle.loads(pickled)
    raise cls(*arguments)
