"""The types of a call's arguments, as a line of JSON.

| Argument | Its description |
|---|---|
| None, or a number | "none", "bool", "int" or "float" |
| An array | {"dtype": "<i8", "ndim": 1}, with "strided": true unless it is contiguous |
| A tuple | a list of its items' descriptions |
| A NamedTuple | {"class": "module:Name", "fields": such a list} |
"""

import json
from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

SCALARS: dict[str, Any] = {
    "none": type(None),
    "bool": (bool, np.bool_),
    "int": (int, np.integer),
    "float": (float, np.floating),
}


def signature_of(arguments: tuple[Any, ...]) -> str:
    """The signature of a call with these arguments.

    >>> print(signature_of((np.zeros(3), (1, 0.5))))
    [{"dtype":"<f8","ndim":1},["int","float"]]
    """
    return json.dumps(_described(arguments), separators=(",", ":"))


def _described(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        layout = {} if value.flags.c_contiguous else {"strided": True}
        return {"dtype": dtype_to_descr(value.dtype), "ndim": value.ndim, **layout}
    if isinstance(value, tuple):
        cls, items = type(value), [*map(_described, value)]
        path = f"{cls.__module__}:{cls.__qualname__}"
        return items if cls is tuple else {"class": path, "fields": items}
    for name, classes in SCALARS.items():
        if isinstance(value, classes):
            return name
    raise TypeError(f"a kernel cannot take a {type(value).__name__}")


def dtype_of(array: Any) -> np.dtype[Any]:
    """The dtype in the description of an array."""
    return descr_to_dtype(array["dtype"])


def expected_objects(description: Any) -> Iterator[Any]:
    """Each class and dtype against which the wrapper checks an argument, in its order."""
    match description:
        case str():
            yield SCALARS[description]
        case {"dtype": _}:
            yield from (np.ndarray, dtype_of(description))
        case {"class": path, "fields": items}:
            yield from (resolve_name(path), *(*expected_objects(item) for item in items))
        case items:
            yield from (tuple, *(*expected_objects(item) for item in items))
