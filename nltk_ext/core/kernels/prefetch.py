"""A hint to the processor, for kernels whose time goes in waiting for memory."""

from typing import Any

import numba
from numba.core import cgutils
from numba.extending import intrinsic, overload


def prefetch(array: Any, index: int) -> None:
    """In a kernel, start to fetch `array[index]`, but do not wait for it. Any index is safe."""


def _prefetch_intrinsic(_: Any, array: Any, index: Any) -> Any:
    """The signature and the code generator of LLVM's prefetch instruction, as Numba wants them."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), _llvm.voidptr_t)
        options = [_llvm.int32_t(n) for n in (0, 3, 1)]  # to read; into every cache; data
        kind = _llvm.ir.FunctionType(_llvm.ir.VoidType(), [a.type for a in (address, *options)])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *options])

    return numba.void(array, numba.int64), generate


_llvm: Any = cgutils
_instruction: Any = intrinsic(_prefetch_intrinsic)
overload(prefetch)(lambda array, index: lambda array, index: _instruction(array, index))
