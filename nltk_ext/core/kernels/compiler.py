"""Having Numba translate a kernel, and LLVM make machine code of it.

This uses parts of Numba that are not public, which is why setup.cfg bounds its version.
"""

import json
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

import numba
import numba.extending
from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from nltk_ext.core.kernels import lowering
from nltk_ext.core.kernels.jit import HELPERS, Helper
from nltk_ext.core.kernels.linker import ENTRY_POINT, target_machine
from nltk_ext.core.kernels.signatures import dtype_of
from nltk_ext.core.kernels.wrapper import Wrapper

type Function = Callable[..., Any]

_numba: Any = numba
_SCALARS = {"none": numba.none, "bool": numba.boolean, "int": numba.int64, "float": numba.float64}
_NEEDS_NUMBA = ("numba_", "NRT_")  # how the functions of Numba's run-time library are named

lowering.register_primitives()


def compile_kernel(function: Function, signature: str) -> bytes:
    """An object file for `linker.link`."""
    register_helpers()
    argument_types = tuple(map(_numba_type, json.loads(signature)))
    dispatcher = _numba.njit(**_options(), no_cpython_wrapper=True)(function)
    dispatcher.compile(argument_types)
    compiled = dispatcher.overloads[argument_types]

    module = llvm.parse_assembly(str(Wrapper(compiled).module))
    module.link_in(compiled.library._get_module_for_linking(), preserve=True)
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != ENTRY_POINT:
            symbol.linkage = "internal"  # so that LLVM may inline it, or drop it

    machine = target_machine()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    for symbol in module.functions:
        if symbol.is_declaration and symbol.name.startswith(_NEEDS_NUMBA):
            raise TypeError(f"the kernel {function.__name__} needs Numba's {symbol.name} to run")
    return bytes(machine.emit_object(module))


def register_helpers() -> None:
    """Tell Numba of the functions that have been marked for kernels to call."""
    while HELPERS:
        _register(HELPERS.pop())


def _register(helper: Helper) -> None:
    options = _options() | {"forceinline": helper.is_inlined}
    _numba.extending.overload(helper.name, options, strict=False)(lambda *_, **__: helper.function)


def _options() -> dict[str, Any]:
    # Kernels work in arrays that the caller allocated, so they can do without Numba's reference
    # counts, which would otherwise be updated for each array of a NamedTuple at every call.
    return {
        "_nrt": False,
        "error_model": "numpy",
        "no_cfunc_wrapper": True,
        "pipeline_class": _Translator,
    }


def _numba_type(description: Any) -> Any:
    """The type for a part of a signature."""
    match description:
        case str():
            return _SCALARS[description]
        case {"dtype": _, "ndim": ndim}:
            layout = "A" if "strided" in description else "C"
            return _numba.types.Array(_numba.from_dtype(dtype_of(description)), ndim, layout)
        case {"class": path, "fields": items}:
            return _numba.types.BaseTuple.from_types([*map(_numba_type, items)], resolve_name(path))
    return _numba.types.BaseTuple.from_types([*map(_numba_type, description)])


class _Translation(JITCodeLibrary):
    """A function in LLVM's language, which is optimised only once it is linked into a kernel.

    Left to itself, Numba would also optimise it on its own, and make machine code that never runs.
    """

    def _optimize_final_module(self: Any) -> None:
        pass

    def _finalize_specific(self: Any) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_specific()  # type: ignore[no-untyped-call]


class _Translator(Compiler):
    def compile_extra(self: Any, function: Function) -> Any:
        self.state.library = _Translation(self.state.targetctx.codegen(), function.__name__)  # type: ignore[no-untyped-call]
        return super().compile_extra(function)  # type: ignore[no-untyped-call]
