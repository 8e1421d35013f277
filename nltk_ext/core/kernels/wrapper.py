"""The machine code between Python and a kernel, written with llvmlite's builder.

It checks each argument against the signature, unpacks it, runs the kernel without the GIL, and
makes an object of the result. Numba's own wrapper does the same, but needs Numba to be imported.
This one calls only Python's C interface, and reads the fields that NumPy's gives an array.
"""

from itertools import count
from typing import Any

from llvmlite import ir
from numba.core import cgutils
from numba.core import types as numba_types

from nltk_ext.core.kernels.linker import ENTRY_POINT, FIRST_EXPECTED, OTHERWISE, RAISE

_OBJECT, _INT32, _INT64 = ir.IntType(8).as_pointer(), ir.IntType(32), ir.IntType(64)
_SIZES = _INT64.as_pointer()
# PyArrayObject in NumPy's C interface.
_HEADER = ir.ArrayType(ir.IntType(8), object.__basicsize__)
_ARRAY = ir.LiteralStructType([_HEADER, _OBJECT, _INT32, _SIZES, _SIZES, _OBJECT, _OBJECT, _INT32])
_DATA, _NDIM, _SHAPE, _STRIDES, _BASE, _DTYPE, _FLAGS = range(1, 8)
_C_CONTIGUOUS, _EQUAL, _NONE = 1, 2, 0  # an array's flag; Py_EQ; Py_CONSTANT_NONE

_numba: Any = cgutils
types: Any = numba_types


class Wrapper:
    """Writes the function ENTRY_POINT for a kernel that Numba has compiled, into `module`."""

    def __init__(self, compiled: Any) -> None:
        self._context = compiled.target_context
        self.module = self._context.create_module("wrapper")
        function = ir.Function(self.module, ir.FunctionType(_OBJECT, [_OBJECT] * 2), ENTRY_POINT)
        self._objects, arguments = function.args
        self._builder = builder = ir.IRBuilder(function.append_basic_block())
        self._mismatch = function.append_basic_block("mismatch")
        self._next_expected = count(FIRST_EXPECTED)

        signature = compiled.signature
        values = self._unpack_items(signature.args, arguments)
        with builder.if_then(_numba.is_not_null(builder, self._call("PyErr_Occurred", _OBJECT))):
            builder.ret(_OBJECT(None))  # an integer is too large
        callee = self._context.declare_function(self.module, compiled.fndesc)
        thread = self._call("PyEval_SaveThread", _OBJECT)
        status, result = self._context.call_conv.call_function(
            builder, callee, signature.return_type, signature.args, values
        )
        self._call("PyEval_RestoreThread", ir.VoidType(), thread)
        with builder.if_then(status.is_error, likely=False):
            builder.ret(self._raise(builder.load(status.excinfoptr)))
        builder.ret(self._pack(signature.return_type, result))

        builder.position_at_end(self._mismatch)
        builder.ret(self._call("PyObject_CallObject", _OBJECT, self._object(OTHERWISE), arguments))

    def _call(self, name: str, result_type: Any, *arguments: Any) -> Any:
        """Call a function of Python's C interface."""
        kind = ir.FunctionType(result_type, [argument.type for argument in arguments])
        return self._builder.call(_numba.get_or_insert_function(self.module, kind, name), arguments)

    def _object(self, place: int) -> Any:
        """One of the objects that `linker.link` has put in a list."""
        return self._call("PyList_GetItem", _OBJECT, self._objects, _INT64(place))

    def _require(self, value: Any, wanted: int) -> None:
        """Go on only if `value` is as wanted."""
        following = self._builder.append_basic_block()
        is_right = self._builder.icmp_signed("==", value, value.type(int(wanted)))
        self._builder.cbranch(is_right, following, self._mismatch)
        self._builder.position_at_end(following)

    def _require_class(self, value: Any) -> None:
        cls = self._object(next(self._next_expected))
        self._require(self._call("PyObject_IsInstance", _INT32, value, cls), 1)

    def _unpack(self, kind: Any, value: Any) -> Any:
        """The object `value` as Numba holds a value of this kind."""
        if isinstance(kind, types.BaseTuple):
            return self._context.make_tuple(self._builder, kind, self._unpack_items(kind, value))
        self._require_class(value)
        match kind:
            case types.Array():
                return self._unpack_array(kind, value)
            case types.Boolean():
                truth = self._call("PyObject_IsTrue", _INT32, value)
                return self._builder.trunc(truth, ir.IntType(1))
            case types.Integer():
                return self._call("PyLong_AsLongLong", _INT64, value)
            case types.Float():
                return self._call("PyFloat_AsDouble", ir.DoubleType(), value)
        return self._context.get_dummy_value()  # for None

    def _unpack_items(self, kinds: Any, value: Any) -> list[Any]:
        self._require_class(value)
        self._require(self._call("PyTuple_Size", _INT64, value), len(kinds))
        return [
            self._unpack(kind, self._call("PyTuple_GetItem", _OBJECT, value, _INT64(i)))
            for i, kind in enumerate(kinds)
        ]

    def _unpack_array(self, kind: Any, value: Any) -> Any:
        builder, context = self._builder, self._context
        struct = builder.load(builder.bitcast(value, _ARRAY.as_pointer()))
        fields = [builder.extract_value(struct, i) for i in range(len(_ARRAY))]
        self._require(fields[_NDIM], kind.ndim)
        self._require(builder.and_(fields[_FLAGS], _INT32(_C_CONTIGUOUS)), kind.layout == "C")
        self._require_dtype(fields[_DTYPE])
        shape, strides = (
            [builder.load(builder.gep(sizes, [_INT64(axis)])) for axis in range(kind.ndim)]
            for sizes in (fields[_SHAPE], fields[_STRIDES])
        )
        array = context.make_array(kind)(context, builder)
        item_size = _INT64(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
        data = builder.bitcast(fields[_DATA], array.data.type)
        context.populate_array(
            array, data=data, shape=shape, strides=strides, itemsize=item_size, meminfo=None
        )
        return array._getvalue()

    def _require_dtype(self, dtype: Any) -> None:
        place = next(self._next_expected)
        expected = self._object(place)
        with self._builder.if_then(self._builder.icmp_unsigned("!=", dtype, expected)):
            is_equal = self._call(
                "PyObject_RichCompareBool", _INT32, dtype, expected, _INT32(_EQUAL)
            )
            self._require(is_equal, 1)
            # Comparing two records' dtypes is slow, so this very object is expected from now on.
            self._call("Py_IncRef", ir.VoidType(), dtype)
            self._call("PyList_SetItem", _INT32, self._objects, _INT64(place), dtype)

    def _pack(self, kind: Any, value: Any) -> Any:
        """A kernel's result as an object."""

        def converted(name: str, wider: Any) -> Any:
            return self._call(name, _OBJECT, self._context.cast(self._builder, value, kind, wider))

        match kind:
            case types.NoneType():
                return self._call("Py_GetConstant", _OBJECT, _INT32(_NONE))
            case types.Boolean():
                return converted("PyBool_FromLong", types.int64)
            case types.Integer() if not kind.signed:
                return converted("PyLong_FromUnsignedLongLong", types.uint64)
            case types.Integer():
                return converted("PyLong_FromLongLong", types.int64)
            case types.Float():
                return converted("PyFloat_FromDouble", types.float64)
            case types.BaseTuple():
                result = self._call("PyTuple_New", _OBJECT, _INT64(len(kind)))
                for i, item_kind in enumerate(kind):
                    item = self._pack(item_kind, self._builder.extract_value(value, i))
                    self._call("PyTuple_SetItem", _INT32, result, _INT64(i), item)
                return result
        raise TypeError(f"a kernel cannot return a {kind}")

    def _raise(self, exception: Any) -> Any:
        """Pass the pickle in Numba's record of an exception to `linker`, which raises it."""
        data, size = (self._builder.extract_value(exception, i) for i in (0, 1))
        size = self._builder.sext(size, _INT64)
        pickled = self._call("PyBytes_FromStringAndSize", _OBJECT, data, size)
        nothing = self._call("PyObject_CallOneArg", _OBJECT, self._object(RAISE), pickled)
        self._call("Py_DecRef", ir.VoidType(), pickled)
        return nothing
