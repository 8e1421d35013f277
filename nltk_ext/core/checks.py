"""Checks on users' arguments."""

from collections.abc import Iterable
from numbers import Real
from types import UnionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe

LARGEST_NUMBER = 1e100  # far above real use, and far enough below the floats' limit to sum safely


def non_negative(value: Any, name: str) -> float:
    """`value`, which must be a finite number of 0 or more."""
    if type(value) in (int, float) and 0 <= value <= LARGEST_NUMBER:
        return float(value)
    if not isinstance(value, Real | np.bool_):
        raise InvalidTypeError(f"{name} must be a number, not {describe(value)}")
    number = value if isinstance(value, int) else float(value)  # a huge int has no float
    if number < 0:
        raise InvalidValueError(f"{name} must not be negative, but is {value!r}")
    if not number <= LARGEST_NUMBER:
        raise InvalidValueError(
            f"{name} must be a finite number up to {LARGEST_NUMBER}, not {describe(value)}"
        )
    return float(number)


def whole_number(value: Any, name: str, minimum: int = 0) -> int:
    """`value`, which must be a whole number, such as 3 or 3.0, of `minimum` or more."""
    if not non_negative(value, name).is_integer() or value < minimum:
        raise InvalidValueError(f"{name} must be a whole number from {minimum} up, not {value!r}")
    return int(value)


def check_encoding(name: str) -> None:
    """Refuse what is not the name of a text encoding."""
    try:
        "a".encode(name)
    except LookupError, TypeError, ValueError:
        raise InvalidValueError(f"{name!r} is not the name of an encoding") from None


def check_iterable(value: object, demand: str, but_not: type | UnionType | tuple[()] = ()) -> None:
    """Refuse what cannot be iterated over, or is a `but_not`. `demand` says what is wanted."""
    # A list needs none of the slow checks against abstract classes.
    if not isinstance(value, list) and (
        isinstance(value, but_not) or not isinstance(value, Iterable)
    ):
        raise InvalidTypeError(f"{demand}, not {describe(value)}")


def checked_array(
    array: Any,
    name: str,
    shape: tuple[int | None, ...],
    dtype: type = np.float64,
    low: float = -np.inf,
    high: float = np.inf,
) -> NDArray[Any]:
    """An array from a model file, which must be as described before any kernel may read it.

    :param shape: its length along each axis, or None where any length will do.
    :param dtype: a NumPy type, or a family of them such as `np.integer`.
    :param low: the least that a number in it may be, and `high` the most. NaN is refused.
    """
    fits = (
        isinstance(array, np.ndarray)
        and np.issubdtype(array.dtype, dtype)
        and array.ndim == len(shape)
        and all(wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True))
        and (not array.size or low <= array.min() <= array.max() <= high)
    )
    if not fits:
        raise InvalidValueError(f"{name} do not agree with the rest of the model")
    return array  # type: ignore[no-any-return]
