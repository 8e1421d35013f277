"""What each function of `primitives` means in machine code. Numba calls that lowering it."""

from typing import Any

import numba
import numba.extending
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate

from nltk_ext.core.kernels.primitives import by_reference, call_back, prefetch

_extending: Any = numba.extending
_llvm: Any = cgutils
_CALLBACK = numba.int64(*[numba.int64] * 4)


def register_primitives() -> None:
    """Give Numba the type of each one's result, and the function that writes its code."""
    _extending.type_callable(by_reference)(lambda _: lambda fields: _Reference(fields))
    _extending.lower_builtin(by_reference, types.BaseNamedTuple)(_by_reference)
    _extending.register_model(_Reference)(_extending.models.PointerModel)
    _extending.infer_getattr(_Attributes)
    _extending.lower_getattr_generic(_Reference)(_load)

    _extending.type_callable(call_back)(lambda _: lambda address, a, b, c: _CALLBACK)
    _extending.lower_builtin(call_back, *_CALLBACK.args)(_call_back)

    _extending.type_callable(prefetch)(
        lambda _: lambda array, index: numba.void(array, numba.int64)
    )
    _extending.lower_builtin(prefetch, types.Array, numba.int64)(_prefetch)


def _call_back(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    number = arguments[0].type
    kind = ir.FunctionType(number, [number] * 3)
    return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])


def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    address = builder.bitcast(builder.gep(data, [arguments[1]]), _llvm.voidptr_t)
    options = [_llvm.int32_t(n) for n in (0, 3, 1)]  # to read; into every cache; data
    kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *options)])
    function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
    builder.call(function, [address, *options])
    return context.get_dummy_value()


def _by_reference(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _llvm.alloca_once_value(builder, arguments[0])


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
