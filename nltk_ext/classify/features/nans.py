"""All NaNs as one value.

A NaN equals nothing, not even itself, so a dict finds it only if it is the very same object.
Features therefore hold the one object `NAN` wherever the data had any NaN.
"""

from collections.abc import Collection, Hashable, Iterable
from itertools import chain
from typing import Any

import numpy as np

_NEVER_NAN = frozenset({str, int, bool, type(None)})
_CONTAINERS = (tuple, frozenset)


class _NaN(np.float64):
    """A NaN that `deepcopy` keeps. In a pickle or a model file it is a plain NaN."""

    def __reduce__(self) -> tuple[Any, ...]:
        return float, ("nan",)

    def __deepcopy__(self, memo: object) -> _NaN:
        return self

    def __repr__(self) -> str:
        return "nan"


NAN = _NaN("nan")


def is_nan(value: Any) -> bool:
    """Whether `value` is a NaN of any type, or `pandas.NA`, whose comparisons give itself."""
    differs = value != value
    return bool(differs) if isinstance(differs, bool | np.bool_) else differs is value


def nans_in(items: Collection[Any]) -> list[Any]:
    """The NaNs among `items` and inside their tuples. This is quick if all are strings."""
    if not (types := set(map(type, items)) - _NEVER_NAN):
        return []
    nested = {kind for kind in types if issubclass(kind, _CONTAINERS)}
    inner = [*chain.from_iterable([item for item in items if type(item) in nested])]
    if not (types := types - nested):
        return nans_in(inner)
    return [item for item in items if type(item) in types and is_nan(item)] + nans_in(inner)


def with_one_nan(feature: Any) -> Any:
    """`feature`, with `NAN` in place of each NaN."""
    if type(feature) in _NEVER_NAN:
        return feature
    if not isinstance(feature, _CONTAINERS):
        return NAN if is_nan(feature) else feature
    parts = [*map(with_one_nan, feature)]
    if all(new is old for new, old in zip(parts, feature, strict=True)):
        return feature
    return tuple(parts) if isinstance(feature, tuple) else frozenset(parts)


def loaded_columns(features: Collection[Hashable]) -> Iterable[Hashable]:
    """The features of a loaded model that has weights and no counts, with `NAN` for each NaN.

    Weights cannot be added up as counts can. So if several features differ only in their NaNs, the
    first one stands for them all. The others stay, unused, so that no column moves.
    """
    if not nans_in(features):
        return features
    columns: dict[Hashable, None] = {}
    for feature in features:
        columns[feature if (same := with_one_nan(feature)) in columns else same] = None
    return columns
