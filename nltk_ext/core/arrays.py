"""Array types, and ragged batches: one flat array, with offsets that say where each row starts."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.int64]
type Floats = NDArray[np.float64]
type Bools = NDArray[np.bool_]


def int_array(numbers: Sequence[int]) -> Ints:
    """A read-only array of Python's ints, in half the time that NumPy takes to convert them."""
    return np.frombuffer(Struct(f"{len(numbers)}q").pack(*numbers), np.int64)


def offsets_of(lengths: Iterable[int]) -> Ints:
    """Offsets such that row i is `flat[offsets[i]:offsets[i + 1]]`.

    >>> offsets_of([2, 0, 3]).tolist()
    [0, 2, 2, 5]
    """
    return np.fromiter(accumulate(lengths, initial=0), np.int64)


def row_numbers(offsets: Ints) -> Ints:
    """The row of each item in the flat array.

    >>> row_numbers(offsets_of([2, 0, 3])).tolist()
    [0, 0, 2, 2, 2]
    """
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def gather_rows(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The flat positions of the items of `rows`, and the length of each of those rows.

    >>> [part.tolist() for part in gather_rows(offsets_of([2, 0, 3]), np.array([2, 0]))]
    [[2, 3, 4, 0, 1], [3, 2]]
    """
    starts = offsets[rows]
    lengths = offsets[rows + 1] - starts
    shifts = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return np.arange(len(shifts)) + shifts, lengths


def sums_by(keys: Ints, values: NDArray[Any], key_count: int) -> Floats:
    """For each key from 0, the sum of its values.

    >>> sums_by(np.array([1, 0, 1]), np.array([2, 3, 4]), 3).tolist()
    [3.0, 6.0, 0.0]
    """
    return np.bincount(keys, values, key_count).astype(np.float64, copy=False)  # ints if empty
