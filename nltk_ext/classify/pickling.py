"""Pickling a model whose estimator is a lambda, which `pickle` refuses.

NLTK's classifier can be pickled whatever its estimator is, because it keeps only the
distributions. Ours keeps the estimator too, for `update`. So a pickle holds such a function as
bytes from `cloudpickle`, if that is installed, and the model still classifies if they are lost.
"""

import io
import pickle
import sys
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from importlib import import_module
from types import SimpleNamespace
from typing import Any, NoReturn

from nltk_ext.core.errors import InvalidValueError

_PYTHON = sys.implementation.cache_tag  # a function's bytecode suits only one version of Python
_is_packing = ContextVar("is_packing", default=False)


@dataclass
class LostEstimator:
    """Takes the place of an estimator that could not be unpacked, and says so when called."""

    packed: SimpleNamespace

    def __call__(self, freqdist: object = None, bins: object = None) -> NoReturn:
        raise InvalidValueError(
            f"this needs the model's estimator, {self.packed.__qualname__}, which was lost in "
            "pickling; the counts were kept, so give it again with set_estimator(function)"
        )


def pack(estimator: Any) -> Any:
    """`estimator` itself if pickle can hold it, and otherwise a record that `unpack` reads."""
    if isinstance(estimator, LostEstimator):
        return estimator.packed
    if _is_packing.get():  # the estimator refers to its own classifier, so we are inside `pack`
        return estimator
    token = _is_packing.set(True)
    try:
        if _dumps(estimator, "pickle") is not None:
            return estimator
        name = getattr(estimator, "__qualname__", type(estimator).__name__)
        code = _dumps(estimator, "cloudpickle")
        return SimpleNamespace(__qualname__=name, python=_PYTHON, code=code)
    finally:
        _is_packing.reset(token)


def unpack(packed: Any) -> Any:
    """The estimator that `pack` was given, or a `LostEstimator`."""
    # A model file cannot hold a SimpleNamespace, so loading one never gets to `pickle.loads`.
    if not isinstance(packed, SimpleNamespace):
        return packed
    if packed.code is not None and packed.python == _PYTHON:
        with suppress(ImportError, AttributeError):  # a module that it needs is not installed
            return pickle.loads(packed.code)
    return LostEstimator(packed)


def are_copies(one: object, other: object) -> bool:
    """Whether two functions are copies of one function, as when one comes from another process."""
    if (ours := _dumps(one, "pickle", fast=True)) is not None:
        return ours == _dumps(other, "pickle", fast=True)
    pickles = [code for function in (one, other) if (code := _dumps(function, "cloudpickle"))]
    # A lambda's pickle depends on which of its strings are the same object. A round trip evens
    # that out.
    copies = [_dumps(pickle.loads(code), "cloudpickle") for code in pickles]
    return len(copies) == 2 and copies[0] == copies[1]


def _dumps(function: object, module: str, fast: bool = False) -> bytes | None:
    """The pickle that `module` makes, or None. A `fast` one ignores which parts are shared."""
    file = io.BytesIO()
    try:
        pickler = import_module(module).Pickler(file)
        pickler.fast = fast
        pickler.dump(function)
    except Exception:  # an object may refuse to be pickled with any kind of error
        return None
    return file.getvalue()
