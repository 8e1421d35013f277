"""The training documents as a sparse matrix X, and the products of X that a solver needs."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nltk_ext.classify.features.encoder import DocumentBatch
from nltk_ext.core.arrays import Floats, Ints, gather_rows, row_numbers
from nltk_ext.core.kernels.interpreting import LazyKernel
from nltk_ext.core.vocabulary import UNKNOWN

_SMALL = 20_000  # steps of a loop; so few take less time in plain Python than Numba takes to start


class SparseRows(NamedTuple):
    """A row for each document, and `width` columns, one for each feature.

    Row i has `values[offsets[i] : offsets[i + 1]]`, in the `columns` at the same places. No row has
    a column twice. Kernels trust the indices, so make one with `of_batches` or `of_dense`.

    >>> X = SparseRows.of_dense(np.array([[1, 0, 2], [0, 3, 0]]))
    >>> X.times(np.array([[1.0], [10.0], [100.0]])).tolist()
    [[201.0], [30.0]]
    """

    offsets: Ints
    columns: NDArray[np.uint32]  # unsigned, so that a kernel need not allow for negative indices
    values: NDArray[np.floating[Any]]
    width: int

    @classmethod
    def of_batches(cls, batches: Iterable[DocumentBatch], width: int) -> SparseRows:
        """The count of each known feature in each document. Counts may be negative."""
        lengths, columns, values = [np.zeros(1, np.int64)], [np.zeros(0, np.uint32)], [np.zeros(0)]
        for ids, counts, offsets in batches:
            if len(ids) and not UNKNOWN <= ids.min() <= ids.max() < width:
                raise IndexError(f"a feature's id is outside the {width} columns")
            known = ids != UNKNOWN
            places = (row_numbers(offsets) * width + ids)[known]
            if counts is None:
                places, sums = np.unique(places, return_counts=True)
            else:
                places, inverse = np.unique(places, return_inverse=True)
                sums = np.bincount(inverse, counts[known])
            rows, features = np.divmod(places[sums != 0], max(width, 1))
            lengths.append(np.bincount(rows, minlength=len(offsets) - 1))
            columns.append(features.astype(np.uint32))
            values.append(sums[sums != 0])
        offsets = np.concatenate(lengths).cumsum()
        return cls(offsets, np.concatenate(columns), np.concatenate(values), width)

    @classmethod
    def of_dense(cls, array: NDArray[Any]) -> SparseRows:
        """The matrix with the values of a full array."""
        rows, columns = array.nonzero()
        offsets = rows.searchsorted(np.arange(len(array) + 1))
        values = array[rows, columns].astype(np.float64)
        return cls(offsets, columns.astype(np.uint32), values, array.shape[1])

    @property
    def height(self) -> int:
        """The number of rows."""
        return len(self.offsets) - 1

    def take(self, rows: Ints) -> SparseRows:
        """The matrix of these rows."""
        places, lengths = gather_rows(self.offsets, rows)
        offsets = np.append(0, lengths.cumsum())
        return SparseRows(offsets, self.columns[places], self.values[places], self.width)

    def times(self, weights: Floats) -> Floats:
        """X W: a row for each document, from `weights` with a row for each feature."""
        product = np.zeros((self.height, weights.shape[1]))
        self._multiply(_TIMES, weights, self.width, product)
        return product

    def transposed_times(self, amounts: Floats) -> Floats:
        """Xᵀ A: a row for each feature, from `amounts` with a row for each document."""
        product = np.zeros((self.width, amounts.shape[1]))
        self._multiply(_TRANSPOSED_TIMES, amounts, self.height, product)
        return product

    def _multiply(self, kernel: LazyKernel, other: Floats, height: int, product: Floats) -> None:
        if len(other) != height:
            raise IndexError(f"expected {height} rows, not {len(other)}")
        steps = len(self.values) * other.shape[1]
        sized(kernel, steps)(self, np.ascontiguousarray(other), product)


def sized(kernel: LazyKernel, steps: int) -> Callable[..., Any]:
    """`kernel`, ready for a call of so many `steps`: it is compiled unless they are few."""
    if steps > _SMALL:
        kernel.patience = 0
    return kernel


def _times(X: SparseRows, weights: Floats, product: Floats) -> None:
    for i in range(len(product)):
        for k in range(X.offsets[i], X.offsets[i + 1]):
            feature, value = X.columns[k], np.float64(X.values[k])
            for label in range(product.shape[1]):
                product[i, label] += value * weights[feature, label]


def _transposed_times(X: SparseRows, amounts: Floats, product: Floats) -> None:
    for i in range(len(amounts)):
        for k in range(X.offsets[i], X.offsets[i + 1]):
            feature, value = X.columns[k], np.float64(X.values[k])
            for label in range(product.shape[1]):
                product[feature, label] += value * amounts[i, label]


_TIMES, _TRANSPOSED_TIMES = LazyKernel(_times, 0.2), LazyKernel(_transposed_times, 0.2)
