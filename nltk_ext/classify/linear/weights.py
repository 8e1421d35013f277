"""A weight for each feature and label, and the sum of those weights over a document."""

from collections.abc import Iterator

import numpy as np

from nltk_ext.classify.features.encoder import DocumentBatch, FeatureIds
from nltk_ext.classify.sparse_table import Cells, SparseTable
from nltk_ext.core.arrays import Floats, Ints, gather_rows, row_numbers

_FEW_LABELS = 8
_SMALL_TABLE = 1 << 17  # cells
_BLOCK_SIZE = 1 << 20  # how many weights to gather at once; they take 8 MB


class WeightMatrix:
    """A table laid out so that the rows of a document's features are quick to gather.

    A small table, or one with few labels, becomes a full array. Otherwise a feature has a shared
    default row, over which its own cells are written on each look-up. The last row is zeros, and
    the id UNKNOWN, which is −1, selects it.
    """

    def __init__(self, table: SparseTable) -> None:
        cells, defaults, default_of = table.cells, table.defaults, table.default_of
        self._feature_count, self._label_count = len(default_of), defaults.shape[1]
        is_small = self._feature_count * self._label_count <= max(_SMALL_TABLE, defaults.size)
        self._is_dense = is_small or self._label_count <= _FEW_LABELS
        if self._is_dense:
            self._table = np.zeros((self._feature_count + 1, self._label_count))
            defaults.take(default_of, axis=0, out=self._table[:-1], mode="clip")  # makes no copy
            self._table[cells.features, cells.labels] = cells.values
            return
        defaults = np.vstack([defaults, np.zeros(self._label_count)])
        self._row_of = np.append(default_of, len(defaults) - 1)
        lengths = np.bincount(cells.features, minlength=len(self._row_of))
        # A feature with many cells is a common one, so it is worth a full row of its own.
        whole = lengths * _FEW_LABELS >= self._label_count
        self._table = np.vstack([defaults, defaults[self._row_of[whole]]])
        self._row_of[whole] = np.arange(len(defaults), len(self._table))
        written = cells.take(whole[cells.features])
        self._table[self._row_of[written.features], written.labels] = written.values
        _, self._labels, self._values = cells.take(~whole[cells.features])
        self._offsets = np.append(0, np.cumsum(lengths * ~whole))

    def rows(self, ids: FeatureIds) -> Floats:
        """A new array with a row of weights for each id."""
        ids = np.asarray(ids, np.int64)
        if self._is_dense:
            return self._table.take(ids, axis=0)
        rows = self._table.take(self._row_of.take(ids), axis=0)
        cells, lengths = gather_rows(self._offsets, ids % len(self._row_of))
        rows[np.arange(len(ids)).repeat(lengths), self._labels[cells]] = self._values[cells]
        return rows

    def row_blocks(self, ids: Ints | None = None) -> Iterator[Floats]:
        """The rows for `ids`, or for all features, as many at a time as fit in memory."""
        ids = np.arange(self._feature_count) if ids is None else ids
        step = max(_BLOCK_SIZE // self._label_count, 1)
        return (self.rows(ids[start : start + step]) for start in range(0, len(ids) or 1, step))

    def extremes(self) -> tuple[Floats, Floats]:
        """The lowest and the highest weight of each feature, ignoring NaN."""
        if self._is_dense:
            rows = self._table[:-1]
            return np.fmin.reduce(rows, axis=1), np.fmax.reduce(rows, axis=1)
        cells = Cells(row_numbers(self._offsets), self._labels, self._values)
        table = SparseTable(cells, self._table, self._row_of[:-1])
        return -(-table).max_over_labels(), table.max_over_labels()

    def sum(self, ids: FeatureIds, counts: Floats | None, start: Floats) -> list[float]:
        """`start` + Σ count × weight for one document, for each label."""
        if type(ids) is tuple and counts is None and len(ids) * len(start) <= 24 and self._is_dense:
            sums: list[float] = start.tolist()  # so few additions are quicker without NumPy
            for feature in ids:
                for label, weight in enumerate(self._table[feature].tolist()):
                    sums[label] += weight
            return sums
        return (start + self._sum(ids, counts)).tolist()  # type: ignore[no-any-return]

    def sums(self, batch: DocumentBatch) -> Floats:
        """Σ count × weight, for each document of a batch and each label."""
        ids, counts, offsets = batch
        if len(ids) * self._label_count > _BLOCK_SIZE:
            parts = map(slice, offsets[:-1], offsets[1:])
            return np.array(
                [self._sum(ids[p], None if counts is None else counts[p]) for p in parts]
            )
        rows = self.rows(ids)
        if counts is not None:
            rows *= counts[:, np.newaxis]
        sums = np.zeros((len(offsets) - 1, self._label_count))
        filled = offsets[:-1] < offsets[1:]  # reduceat would give an empty document a row
        sums[filled] = np.add.reduceat(rows, offsets[:-1][filled], axis=0)
        return sums

    def _sum(self, ids: FeatureIds, counts: Floats | None) -> Floats:
        if len(ids) * self._label_count <= _BLOCK_SIZE:
            return (np.ones(len(ids)) if counts is None else counts) @ self.rows(ids)
        # A row for each token of so long a document would not fit in memory.
        distinct, inverse = np.unique(ids, return_inverse=True)
        totals, sums = np.bincount(inverse, counts), np.zeros(self._label_count)
        for rows in self.row_blocks(distinct):
            sums += totals[: len(rows)] @ rows
            totals = totals[len(rows) :]
        return sums
