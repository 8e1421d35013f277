"""Pickling an estimator that pickle refuses, such as a lambda, as NLTK's classifier allows."""

import io
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NoReturn

from nltk_ext.core.errors import InvalidValueError

_PYTHON = sys.implementation.cache_tag  # a function's bytecode suits only one version
_is_packing = ContextVar("is_packing", default=False)


@dataclass
class PackedEstimator:
    """Takes an estimator's place in a pickle, and keeps it if the estimator cannot be unpacked."""

    name: str
    python: str
    packed: bytes | None  # by cloudpickle

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self.name, self.python, self.packed)

    def __call__(self, freqdist: object = None, bins: object = None) -> NoReturn:
        raise InvalidValueError(
            f"this needs the model's estimator, {self.name}, which was lost in pickling; the "
            "counts were kept, so give it again with set_estimator(function)"
        )


def _unpack(name: str, python: str, packed: bytes | None) -> Any:
    if packed is not None and python == _PYTHON:
        with suppress(ImportError, AttributeError):  # cloudpickle, or what it uses, is not here
            return pickle.loads(packed)
    return PackedEstimator(name, python, packed)


def packed_if_needed(estimator: Any) -> PackedEstimator | None:
    """A stand-in for `estimator`, or None if pickle can hold it as it is."""
    if estimator is None or _is_packing.get():  # it may refer to its own classifier
        return None
    token = _is_packing.set(True)
    try:
        if _dumped(estimator, "pickle") is not None:
            return None
        name = getattr(estimator, "__qualname__", type(estimator).__name__)
        return PackedEstimator(name, _PYTHON, _dumped(estimator, "cloudpickle"))
    finally:
        _is_packing.reset(token)


def are_copies(one: Callable[..., Any], other: Callable[..., Any]) -> bool:
    """Whether two functions are copies of one, as from another process."""
    if (ours := _dumped(one, "pickle", fast=True)) is not None:
        return ours == _dumped(other, "pickle", fast=True)
    packed = [dumped for function in (one, other) if (dumped := _dumped(function, "cloudpickle"))]
    # A lambda's bytes show which of its strings are shared, so fresh copies are compared.
    copies = [_dumped(pickle.loads(dumped), "cloudpickle") for dumped in packed]
    return len(copies) == 2 and copies[0] == copies[1]


def _dumped(function: object, module: str, fast: bool = False) -> bytes | None:
    """The pickle that `module` makes, if it can. A `fast` one ignores which parts are shared."""
    file = io.BytesIO()
    try:
        pickler = import_module(module).Pickler(file)
        pickler.fast = fast
        pickler.dump(function)
    except Exception:  # an object may refuse to be pickled with any kind of error
        return None
    return file.getvalue()
