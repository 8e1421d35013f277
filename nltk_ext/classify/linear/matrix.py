"""The training documents as a sparse matrix X, and the products of X that a solver needs."""

from collections.abc import Callable, Iterable, Sized
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nltk_ext.classify.features.encoder import DocumentBatch
from nltk_ext.core.arrays import Bools, Floats, Ints, gather_rows, sums_by
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.core.vocabulary import UNKNOWN

_FEW_LABELS = 3  # for so few, a pass for each label is quicker than an inner loop over them
_NO_ROWS = np.zeros(1, np.int64), np.zeros(0, np.uint32), np.zeros(0, np.float32)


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
    def of_batches(cls, batches: Iterable[DocumentBatch], width: int | Sized) -> SparseRows:
        """The count of each known feature in each document. Counts may be negative.

        :param width: the number of features, or a vocabulary, which may grow during the reading.
        """

        def size() -> int:
            return len(width) if isinstance(width, Sized) else width

        parts = [_summed(batch, size()) for batch in batches]
        lengths, columns, values = map(np.concatenate, zip(_NO_ROWS, *parts, strict=True))
        return cls(lengths.cumsum(), columns, values, size())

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

    def of_columns(self, kept: Bools) -> SparseRows:
        """The matrix of the columns that are `kept`."""
        if len(kept) != self.width:
            raise IndexError(f"expected {self.width} columns, not {len(kept)}")
        parts = (np.empty_like(part) for part in (self.offsets, self.columns, self.values))
        offsets, columns, values = parts
        _keep(self, kept.cumsum() - 1, kept, offsets, columns, values)
        size = offsets[-1]
        return SparseRows(offsets, columns[:size].copy(), values[:size].copy(), int(kept.sum()))

    def columns_in_use(self) -> Bools:
        """Which columns have a value in some row."""
        in_use = np.zeros(self.width, bool)
        in_use[self.columns] = True
        return in_use

    def ones(self) -> SparseRows:
        """The matrix with 1 wherever this one has a value."""
        return self._replace(values=np.ones(len(self.values), np.float32))

    def batch(self) -> DocumentBatch:
        """The rows as a classifier takes them."""
        ids, counts = self.columns.astype(np.int64), self.values.astype(np.float64)
        return DocumentBatch(ids, counts, self.offsets)

    def column_sums(self, amounts: NDArray[Any]) -> Floats:
        """The sum of the rows, each multiplied by its amount."""
        return self.transposed_times(amounts[:, np.newaxis]).reshape(-1)

    def times(self, weights: Floats) -> Floats:
        """X W: a row for each document, from `weights` with a row for each feature."""
        product = np.zeros((self.height, weights.shape[1]))
        self._multiply(_times, weights, self.width, product)
        return product

    def transposed_times(self, amounts: Floats) -> Floats:
        """Xᵀ A: a row for each feature, from `amounts` with a row for each document."""
        product = np.zeros((self.width, amounts.shape[1]))
        self._multiply(_transposed_times, amounts, self.height, product)
        return product

    def _multiply(
        self, multiply: Callable[..., None], other: Floats, height: int, product: Floats
    ) -> None:
        if len(other) != height:
            raise IndexError(f"expected {height} rows, not {len(other)}")
        multiply(self, np.ascontiguousarray(other, np.float64), product)


def _summed(batch: DocumentBatch, width: int) -> tuple[NDArray[Any], ...]:
    """How many different features each document has, and those features with their counts."""
    ids, counts, offsets = batch
    if len(ids) and not UNKNOWN <= ids.min() <= ids.max() < width:
        raise IndexError(f"a feature's id is outside the {width} columns")
    # A cell's key has its row in the high bits and its column in the low. Short keys sort quicker.
    bits, known = width.bit_length(), ids != UNKNOWN
    key_type: Any = np.uint32 if len(offsets) << bits < 1 << 32 else np.int64
    firsts = np.arange(len(offsets), dtype=key_type) << bits
    keys = (firsts[:-1].repeat(offsets[1:] - offsets[:-1]) | ids.astype(key_type))[known]
    if counts is None:
        keys.sort()
        edges = np.ones(len(keys) + 1, bool)
        np.not_equal(keys[1:], keys[:-1], out=edges[1:-1])
        (starts,) = edges.nonzero()
        keys, sums = keys[starts[:-1]], (starts[1:] - starts[:-1]).astype(np.float32)
    else:
        keys, inverse = np.unique(keys, return_inverse=True)
        totals = sums_by(inverse, counts[known], len(keys))
        keys, sums = keys[totals != 0], totals[totals != 0]
    bounds = keys.searchsorted(firsts)
    return bounds[1:] - bounds[:-1], (keys & ((1 << bits) - 1)).astype(np.uint32), sums


@kernel
def _keep(
    X: SparseRows, new_ids: Ints, kept: Bools, offsets: Ints, columns: Ints, values: Floats
) -> None:
    size = offsets[0] = 0
    for i in range(len(offsets) - 1):
        for k in range(X.offsets[i], X.offsets[i + 1]):
            if kept[X.columns[k]]:
                columns[size], values[size] = new_ids[X.columns[k]], X.values[k]
                size += 1
        offsets[i + 1] = size


@kernel
def _times(X: SparseRows, weights: Floats, product: Floats) -> None:
    for i in range(len(product)):
        columns, values = row(X, i)
        if product.shape[1] <= _FEW_LABELS:
            for label in range(product.shape[1]):
                product[i, label] = dot(columns, values, weights[:, label])
            continue
        for k in range(len(columns)):
            for label in range(product.shape[1]):
                product[i, label] += values[k] * weights[columns[k], label]


@kernel
def _transposed_times(X: SparseRows, amounts: Floats, product: Floats) -> None:
    for i in range(len(amounts)):
        columns, values = row(X, i)
        if product.shape[1] <= _FEW_LABELS:
            for label in range(product.shape[1]):
                amount = amounts[i, label]
                if amount != 0:
                    for k in range(len(columns)):
                        product[columns[k], label] += values[k] * amount
            continue
        for k in range(len(columns)):
            for label in range(product.shape[1]):
                product[columns[k], label] += values[k] * amounts[i, label]


@inlined
def row(X: SparseRows, i: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The columns and the values of a row."""
    return X.columns[X.offsets[i] : X.offsets[i + 1]], X.values[X.offsets[i] : X.offsets[i + 1]]


@inlined
def dot(columns: NDArray[Any], values: NDArray[Any], w: Floats) -> float:
    """w·x for a row x. It keeps two sums, because a processor can do two additions at once."""
    even = odd = np.float64(0)
    for pair in range(len(columns) // 2):
        even += w[columns[2 * pair]] * values[2 * pair]
        odd += w[columns[2 * pair + 1]] * values[2 * pair + 1]
    if len(columns) % 2:
        even += w[columns[-1]] * values[-1]
    return even + odd
