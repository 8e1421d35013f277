"""A weight for each feature and label, and the sum of those weights over a document."""

from collections.abc import Iterator

import numpy as np

from nltk_ext.classify.features.reader import Batch, Counts, Ids
from nltk_ext.classify.linear.grid import Cells, Grid
from nltk_ext.core.arrays import Floats, Ints, gather_rows, row_numbers

_FEW_LABELS = 8  # a whole row is kept for a feature that has a cell for one label in so many
_SMALL_GRID = 1 << 17
_AT_ONCE = 1 << 20  # weights; 8 MB


class Weights:
    """A grid laid out for look-up. The id UNKNOWN has the weight 0."""

    def __init__(self, grid: Grid) -> None:
        cells, defaults, groups = grid
        self._feature_count, self._label_count = len(groups), defaults.shape[1]
        self._is_dense = self._label_count <= _FEW_LABELS or len(groups) * self._label_count <= max(
            _SMALL_GRID, defaults.size
        )
        if self._is_dense:
            self._table = np.zeros((len(groups) + 1, self._label_count))
            defaults.take(groups, axis=0, out=self._table[:-1], mode="clip")  # with no copy
            self._table[cells.features, cells.labels] = cells.values
            return
        defaults = np.vstack([defaults, np.zeros(self._label_count)])
        self._row_of = np.append(groups, len(defaults) - 1)
        lengths = np.bincount(cells.features, minlength=len(self._row_of))
        whole = lengths * _FEW_LABELS >= self._label_count
        self._table = np.vstack([defaults, defaults[self._row_of[whole]]])
        self._row_of[whole] = np.arange(len(defaults), len(self._table))
        written = cells.take(whole[cells.features])
        self._table[self._row_of[written.features], written.labels] = written.values
        _, self._labels, self._values = cells.take(~whole[cells.features])
        self._offsets = np.append(0, np.cumsum(lengths * ~whole))

    def rows(self, ids: Ids) -> Floats:
        """A new array with a row of weights for each id."""
        ids = np.asarray(ids, np.int64)
        if self._is_dense:
            return self._table.take(ids, axis=0)
        rows = self._table.take(self._row_of.take(ids), axis=0)
        cells, lengths = gather_rows(self._offsets, ids % len(self._row_of))
        rows[np.arange(len(ids)).repeat(lengths), self._labels[cells]] = self._values[cells]
        return rows

    def pieces(self, ids: Ints | None = None) -> Iterator[Floats]:
        """The rows for `ids`, or for all features, as many at a time as fit in memory."""
        ids = np.arange(self._feature_count) if ids is None else ids
        step = max(_AT_ONCE // self._label_count, 1)
        return (self.rows(ids[start : start + step]) for start in range(0, len(ids) or 1, step))

    def extremes(self) -> tuple[Floats, Floats]:
        """Each feature's lowest and highest weight, NaN aside."""
        if self._is_dense:
            rows = self._table[:-1]
            return np.fmin.reduce(rows, axis=1), np.fmax.reduce(rows, axis=1)
        cells = Cells(row_numbers(self._offsets), self._labels, self._values)
        grid = Grid(cells, self._table, self._row_of[:-1])
        return -grid.map(lambda weight, _: -weight).highest(), grid.highest()

    def sum(self, ids: Ids, counts: Counts, start: Floats) -> list[float]:
        """`start` + Σ count × weight for one document, for each label."""
        if type(ids) is tuple and counts is None and len(ids) * len(start) <= 24 and self._is_dense:
            sums: list[float] = start.tolist()
            for feature in ids:
                for label, weight in enumerate(self._table[feature].tolist()):
                    sums[label] += weight
            return sums
        return (start + self._sum(ids, counts)).tolist()  # type: ignore[no-any-return]

    def sums(self, batch: Batch) -> Floats:
        """Σ count × weight, for each document of a batch and each label."""
        ids, counts, offsets = batch
        if len(ids) * self._label_count > _AT_ONCE:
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

    def _sum(self, ids: Ids, counts: Counts) -> Floats:
        if len(ids) * self._label_count <= _AT_ONCE:
            return (np.ones(len(ids)) if counts is None else counts) @ self.rows(ids)
        # A row for each token of so long a document would not fit in memory.
        distinct, inverse = np.unique(ids, return_inverse=True)
        totals, sums = np.bincount(inverse, counts), np.zeros(self._label_count)
        for rows in self.pieces(distinct):
            sums += totals[: len(rows)] @ rows
            totals = totals[len(rows) :]
        return sums
