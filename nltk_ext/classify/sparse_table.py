"""A table of features × labels that stores only the pairs that occurred in training.

With a million features and a thousand labels, a full array would not fit in memory. But most
pairs never occur, and a formula gives all of those the same value for a label. `SparseTable`
stores that value once, and does arithmetic as the full array would.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from nltk_ext.core.arrays import Bools, Floats, Ints, sums_by
from nltk_ext.core.errors import InvalidValueError

# Limits for the few models that do need a number for every pair of feature and label.
MAX_WEIGHTS = 100_000_000
MAX_ESTIMATES = 20_000_000  # lower, because each of these numbers takes a call to a distribution


def check_dense(features: int, labels: int, most: int, model: str, remedy: str) -> None:
    """Refuse a full table of features × labels that would have over `most` cells."""
    if features * labels > most:
        raise InvalidValueError(
            f"{model} needs a table of {features:,} × {labels:,} labels, but its limit is "
            f"{most:,} cells; {remedy}"
        )


class Cells(NamedTuple):
    """A sparse matrix in coordinate form: cell i holds `values[i]` at `features[i], labels[i]`."""

    features: Ints
    labels: Ints
    values: Floats

    def take(self, which: Ints | Bools) -> Cells:
        """The cells that an array of indices or a mask selects."""
        return Cells(self.features[which], self.labels[which], self.values[which])

    def by_feature(self) -> Cells:
        """The same cells, sorted by feature."""
        return self.take(np.argsort(self.features, kind="stable"))


NO_CELLS = Cells(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))


def join_cells(parts: Iterable[Cells]) -> Cells:
    """The cells of all the parts, one after another."""
    return Cells(*map(np.concatenate, zip(*parts, strict=True)))


def sum_cells(parts: list[Cells], feature_count: int, label_count: int) -> Cells:
    """The sum of sparse matrices, sorted by feature and then by label, with zeros left out."""
    places = np.concatenate([part.features * label_count + part.labels for part in parts])
    values = np.concatenate([part.values for part in parts])
    if feature_count * label_count <= 4 * len(places):  # a full array is quicker than sorting
        sums = np.bincount(places, values)
        places = np.arange(len(sums))
    else:
        places, inverse = np.unique(places, return_inverse=True)
        sums = np.bincount(inverse, values)
    kept = sums > 0
    features, labels = np.divmod(places[kept], label_count)
    return Cells(features, labels, sums[kept].astype(np.float64))


@dataclass(eq=False)
class SparseTable(NDArrayOperatorsMixin):
    """A row for each feature and a column for each label.

    The row of feature f is `defaults[default_of[f]]`, except where `cells` has a value for it.
    Operators and NumPy's functions work cell by cell. The other operand may be a number, an
    array with a number for each label, or a table that was derived from the same one.

    >>> cells = Cells(features=np.array([0, 2]), labels=np.array([0, 1]), values=np.array([5, 7]))
    >>> counts = SparseTable.of_cells(cells, feature_count=3, default=np.zeros(2))
    >>> (counts + 1).sum_over_features().tolist()
    [8.0, 10.0]
    """

    cells: Cells  # sorted by feature
    defaults: Floats
    default_of: Ints

    @classmethod
    def of_cells(cls, cells: Cells, feature_count: int, default: Floats) -> SparseTable:
        """A table in which all features have the same default row."""
        return cls(cells, default[np.newaxis], np.zeros(feature_count, np.int64))

    @classmethod
    def of_rows(cls, rows: Floats) -> SparseTable:
        """A table with the values of a full array."""
        return cls(NO_CELLS, rows, np.arange(len(rows)))

    def __array_ufunc__(self, function: Any, _: Any, *operands: Any, **__: Any) -> SparseTable:
        """NumPy calls this for `table + 1`, `np.log2(table)` and the like."""
        return self.apply(function, *operands)

    def apply(self, function: Any, *operands: Any) -> SparseTable:
        """A table like this one, with the values of `function(*operands)` cell by cell."""
        features, labels, _ = self.cells
        at_cells = [
            x.cells.values if isinstance(x, SparseTable) else x[labels] if np.ndim(x) else x
            for x in operands
        ]
        defaults = function(*(x.defaults if isinstance(x, SparseTable) else x for x in operands))
        return SparseTable(Cells(features, labels, function(*at_cells)), defaults, self.default_of)

    def sum_over_features(self) -> Floats:
        """The sum of each label's column."""
        (features, labels, values), label_count = self.cells, self.defaults.shape[1]
        places = self.default_of[features] * label_count + labels
        replaced = np.bincount(places, minlength=self.defaults.size).reshape(self.defaults.shape)
        uses = np.bincount(self.default_of, minlength=len(self.defaults))[:, np.newaxis] - replaced
        sums: Floats = (uses * self.defaults).sum(axis=0)
        return sums + sums_by(labels, values, label_count)

    def max_over_labels(self) -> Floats:
        """The highest value in each feature's row, ignoring NaN. The rows are never built."""
        (features, labels, values), label_count = self.cells, self.defaults.shape[1]
        order = np.argsort(-self.defaults, axis=1)
        ranks = order.argsort(axis=1)[self.default_of[features], labels]
        ranks = np.sort(features * label_count + ranks) % label_count
        # If a feature's cells replace the defaults of rank 0, 1, ..., k − 1, then the highest
        # default that is left in its row has the rank k.
        in_run = ranks == np.arange(len(ranks)) - features.searchsorted(features)
        k = np.bincount(features[in_run], minlength=len(self.default_of))
        left = self.defaults[self.default_of, order[self.default_of, k % label_count]]
        highest: Floats = np.where(k < label_count, left, np.nan)
        np.fmax.at(highest, features, values)
        return highest

    def columns(self) -> Iterator[tuple[Ints, Floats]]:
        """For each label, the features whose value is not 0, and their values."""
        cells = self.cells.take(np.argsort(self.cells.labels, kind="stable"))
        bounds = cells.labels.searchsorted(np.arange(self.defaults.shape[1] + 1))
        for default, span in zip(self.defaults.T, map(slice, bounds, bounds[1:]), strict=False):
            features, values = cells.features[span], cells.values[span]
            if default.any():
                column = default[self.default_of]
                column[features] = values
                features, values = np.arange(len(column)), column
            yield features[values != 0], values[values != 0]
