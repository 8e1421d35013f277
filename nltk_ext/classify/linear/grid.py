"""A number for each feature and label, in memory that follows the pairs that occurred."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from nltk_ext.core.arrays import Bools, Floats, Ints, sums_by
from nltk_ext.core.errors import InvalidValueError

# For the few models that have a number for every pair of feature and label.
MOST_WEIGHTS = 100_000_000
MOST_ESTIMATES = 20_000_000  # where each comes from an estimator's distribution


def check_dense(features: int, labels: int, most: int, model: str, remedy: str) -> None:
    """Refuse a table of features × labels that has over `most` cells."""
    if features * labels > most:
        raise InvalidValueError(
            f"{model} needs a table of {features:,} × {labels:,} labels, but its limit is "
            f"{most:,} cells; {remedy}"
        )


def are_within(numbers: Floats, low: float, high: float) -> bool:
    """Whether an array from a model file holds floats from `low` to `high`, and so no NaN."""
    is_in_range = low <= numbers.min(initial=high) and numbers.max(initial=low) <= high
    return bool(numbers.dtype == np.float64 and is_in_range)


class Cells(NamedTuple):
    """A sparse matrix: cell i holds `values[i]` at `features[i]`, `labels[i]`."""

    features: Ints
    labels: Ints
    values: Floats

    def take(self, which: Ints | Bools) -> "Cells":
        """Some of the cells."""
        return Cells(self.features[which], self.labels[which], self.values[which])

    def by_feature(self) -> "Cells":
        """The same cells, sorted by feature."""
        return self.take(np.argsort(self.features, kind="stable"))


NO_CELLS = Cells(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))


def join_cells(parts: Iterable[Cells]) -> Cells:
    """The cells of all the parts, one after another."""
    return Cells(*map(np.concatenate, zip(*parts, strict=True)))


def sum_cells(parts: list[Cells], feature_count: int, label_count: int) -> Cells:
    """The sum of sparse matrices, sorted by feature and then label, with no 0."""
    places = np.concatenate([part.features * label_count + part.labels for part in parts])
    values = np.concatenate([part.values for part in parts])
    if feature_count * label_count <= 4 * len(places):  # small enough to need no sorting
        sums = np.bincount(places, values)
        places = np.arange(len(sums))
    else:
        places, inverse = np.unique(places, return_inverse=True)
        sums = np.bincount(inverse, values)
    kept = sums > 0
    features, labels = np.divmod(places[kept], label_count)
    return Cells(features, labels, sums[kept].astype(np.float64))


class Grid(NamedTuple):
    """Feature f has the row `defaults[groups[f]]`, except where it has a cell."""

    cells: Cells  # sorted by feature
    defaults: Floats
    groups: Ints

    @classmethod
    def of_cells(cls, cells: Cells, feature_count: int, default: Floats) -> "Grid":
        """A grid in which all features have the same default row."""
        return cls(cells, default[np.newaxis], np.zeros(feature_count, np.int64))

    @classmethod
    def of_rows(cls, rows: Floats) -> "Grid":
        """From each feature's value for every label."""
        return cls(NO_CELLS, rows, np.arange(len(rows)))

    def map(self, formula: Callable[[Floats, Ints], Floats]) -> "Grid":
        """The grid of `formula(value, label)`."""
        cells = self.cells._replace(values=formula(self.cells.values, self.cells.labels))
        return Grid(cells, formula(self.defaults, np.arange(self.defaults.shape[1])), self.groups)

    def columns(self) -> Iterator[tuple[Ints, Floats]]:
        """For each label, the features whose value is not 0, and their values."""
        cells = self.cells.take(np.argsort(self.cells.labels, kind="stable"))
        bounds = cells.labels.searchsorted(np.arange(self.defaults.shape[1] + 1))
        for default, own in zip(self.defaults.T, map(slice, bounds, bounds[1:]), strict=False):
            features, values = cells.features[own], cells.values[own]
            if default.any():
                column = default[self.groups]
                column[features] = values
                features, values = np.arange(len(column)), column
            yield features[values != 0], values[values != 0]

    def highest(self) -> Floats:
        """Each feature's highest value over the labels, NaN aside, with no row made for it."""
        (features, labels, values), label_count = self.cells, self.defaults.shape[1]
        order = np.argsort(-self.defaults, axis=1)
        ranks = order.argsort(axis=1)[self.groups[features], labels]
        ranks = np.sort(features * label_count + ranks) % label_count
        # A feature's cells hide its k highest defaults if their ranks start 0, 1, ..., k − 1.
        in_run = ranks == np.arange(len(ranks)) - features.searchsorted(features)
        hidden = np.bincount(features[in_run], minlength=len(self.groups))
        shown = self.defaults[self.groups, order[self.groups, hidden % label_count]]
        highest: Floats = np.where(hidden < label_count, shown, np.nan)
        np.fmax.at(highest, features, values)
        return highest

    def column_sums(self) -> Floats:
        """For each label, the sum over all features."""
        (group_count, label_count), cells = self.defaults.shape, self.cells
        places = self.groups[cells.features] * label_count + cells.labels
        replaced = np.bincount(places, minlength=self.defaults.size).reshape(self.defaults.shape)
        in_use = np.bincount(self.groups, minlength=group_count)[:, np.newaxis] - replaced
        sums: Floats = (in_use * self.defaults).sum(axis=0)
        return sums + sums_by(cells.labels, cells.values, label_count)
