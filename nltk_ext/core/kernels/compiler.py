"""The code that depends on Numba's internals. `jit` imports it when the first kernel is made."""

import pickle
import sys
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import numba
import numba.extending
import numpy as np
from numba.core import cgutils, serialize, types
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.runtime.nrt import rtsys
from numba.core.typing.templates import AttributeTemplate

from nltk_ext.core.kernels.cache import KernelFiles, tell_once
from nltk_ext.core.kernels.interpreting import interpret

type Function = Callable[..., Any]

_extending: Any = numba.extending
_llvm: Any = cgutils
_dumps: Any = serialize.dumps
_Result: Any = CompileResult
_runtime: Any = rtsys
# Kernels work in arrays that the caller allocated, so they can do without Numba's reference
# counts, which would otherwise be updated for each array of a NamedTuple at every call.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def compile_kernel(function: Function, files: KernelFiles) -> Any:
    """`function` as a kernel, whose machine code is kept in `files`."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    if compiled is function:  # NUMBA_DISABLE_JIT is set
        return wraps(function)(partial(interpret, function))
    compiled._cache = _Cache(files)
    return compiled


class _Cache(NullCache):
    """Takes the place of Numba's own cache. `KernelFiles` says why."""

    def __init__(self, files: KernelFiles) -> None:
        self._files = files

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if code := self._files.read(_variant(sig, target_context.codegen())):
            cached_sig, parts = pickle.loads(code)
            if cached_sig == sig:  # two types can have one name
                # Not target_context.refresh(), which imports the whole compiler and SciPy.
                _runtime.initialize(target_context)
                return _Result._rebuild(target_context, *parts)
        target_context.refresh()
        tell_once("Compiling. This may take a minute, and later runs will not need it.")
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not cres.library.has_dynamic_globals:  # addresses hold in this process alone
            self._files.write(_variant(sig, cres.codegen), _dumps((sig, cres._reduce())))


def _variant(sig: Any, codegen: Any) -> str:
    """What the machine code depends on, apart from the source: types, processor and versions."""
    config: Any = numba.config
    versions = sys.version, numba.__version__, np.__version__
    return repr((str(sig), codegen.magic_tuple(), versions, config.BOUNDSCHECK))


def add_helper(function: Function, is_inlined: bool) -> None:
    """Let kernels call a plain function."""
    options = {**_OPTIONS, "forceinline": is_inlined, "pipeline_class": _HelperCompiler}
    _extending.register_jitable(**options)(function)


class _HelperLibrary(JITCodeLibrary):
    """The code of a function that only kernels call, which is linked into them.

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


class _HelperCompiler(Compiler):
    def compile_extra(self: Any, function: Function) -> Any:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), function.__name__)  # type: ignore[no-untyped-call]
        return super().compile_extra(function)  # type: ignore[no-untyped-call]


def compile_as_nothing(function: Callable[[], None]) -> None:
    """In kernels, `function()` does nothing."""
    # Not an overload with inline="always", after which Numba may drop writes to arrays as dead.
    _extending.type_callable(function)(lambda _: lambda: types.none)
    _extending.lower_builtin(function)(lambda context, *_: context.get_dummy_value())


def compile_as_call(function: Function) -> None:
    """In kernels, `function(address, a, b, c)` calls the C function at that address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number = arguments[0].type
        kind = _llvm.ir.FunctionType(number, [number] * 3)
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])

    _extending.type_callable(function)(lambda _: lambda address, a, b, c: _CALL)
    _extending.lower_builtin(function, *_CALL.args)(generate)


_CALL = numba.int64(*[numba.int64] * 4)


def compile_as_reference(function: Function) -> None:
    """In kernels, `function(fields)` is a pointer to that NamedTuple, with its attributes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _llvm.alloca_once_value(builder, arguments[0])

    _extending.type_callable(function)(lambda _: lambda fields: _Reference(fields))
    _extending.lower_builtin(function, types.BaseNamedTuple)(generate)


class _Reference(types.Type):
    """The Numba type of what `by_reference` returns."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"reference({dtype})")

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return self.dtype.instance_class.__name__, ()


class _Attributes(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, reference: Any, name: str) -> Any:  # type: ignore[override]
        fields = reference.dtype.fields
        return reference.dtype[fields.index(name)] if name in fields else None


def _load(context: Any, builder: Any, reference: Any, pointer: Any, name: str) -> Any:
    """Generate the code that reads the field `name` through a reference."""
    # LLVM cannot tell the arrays apart, so unrolling and vectorising would add a great deal of
    # code to check for overlaps. With these, the rule engine compiles ten times as fast.
    attributes = builder.function.attributes
    attributes.add("optsize")
    if "alwaysinline" not in attributes:
        attributes.add("noinline")
    return builder.load(_llvm.gep_inbounds(builder, pointer, 0, reference.dtype.fields.index(name)))


_extending.register_model(_Reference)(_extending.models.PointerModel)
_extending.infer_getattr(_Attributes)
_extending.lower_getattr_generic(_Reference)(_load)
