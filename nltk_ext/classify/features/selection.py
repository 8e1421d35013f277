"""Choosing features from their counts, as in Manning, Raghavan and Schütze, section 13.5."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.classify.features.counts import FeatureCounts
from nltk_ext.classify.features.extractor import FeatureExtractor
from nltk_ext.classify.sparse_table import Cells, sum_cells
from nltk_ext.core.arrays import Bools, Floats, Ints, int_array, sums_by
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.vocabulary import Vocabulary


class ContingencyTables(NamedTuple):
    """For each variable, a table of its values against the labels.

    A variable is what selection keeps or drops. It is a word, whose table has a row for "present",
    or the name of a categorical feature, whose table has a row for each value. Every table has a
    last row for "absent", which brings each label's column up to its `trials`.
    """

    variables: list[Hashable]
    variable_of: Ints  # for each feature
    cells: Cells
    trials: Floats  # for each label: its documents, or its tokens where each occurrence counts
    frequency: Floats  # for each variable

    @classmethod
    def of(cls, counts: FeatureCounts, extractor: FeatureExtractor) -> ContingencyTables:
        """The tables for a model's counts."""
        totals, cells = counts.feature_totals(), counts.cells
        if not extractor.categorical:
            trials = counts.documents if extractor.binary else counts.table().sum_over_features()
            return cls(list(counts.features), np.arange(len(totals)), cells, trials, totals)
        names, name_of, values = split_pairs(counts.features)
        present = np.array([value is not None and value != 0 for value in values], bool)
        given = np.array([value is not None for value in values], bool)
        frequency = sums_by(name_of, totals * present, len(names))
        return cls(
            list(names), name_of, cells.take(given[cells.features]), counts.documents, frequency
        )

    def label_totals(self) -> Cells:
        """For each variable and label, the sum of the column without its last row."""
        by_variable = self.cells._replace(features=self.variable_of[self.cells.features])
        return sum_cells([by_variable], len(self.variables), len(self.trials))

    def _margins(self) -> tuple[Floats, Cells, Floats]:
        """The total of each value's row, the `label_totals`, and the total of each last row."""
        rows = sums_by(self.cells.features, self.cells.values, len(self.variable_of))
        rest = self.trials.sum() - self._per_variable(self.variable_of, rows)
        return rows, self.label_totals(), rest * (rest > 1e-12 * self.trials.sum())

    def _per_variable(self, variables: Ints, terms: Floats) -> Floats:
        return sums_by(variables, terms, len(self.variables))

    def chi2(self) -> Floats:
        """Σ (O − E)² / E = N (Σ O² / (row total × column total) − 1)"""
        (features, labels, observed), N = self.cells, self.trials.sum()
        rows, (variables, columns, present), rest = self._margins()
        seen = observed / rows[features] * (observed / self.trials[labels])
        # The last row adds Σ (n − present)² / n over the labels, where n is a label's trials. That
        # equals N + Σ present × (present / n − 2), which needs no term for the pairs never seen.
        last = N + self._per_variable(variables, present * (present / self.trials[columns] - 2))
        last = np.divide(last, rest, out=np.zeros(len(rest)), where=rest > 0)
        scores: Floats = N * (self._per_variable(self.variable_of[features], seen) + last - 1)
        return scores

    def mutual_information(self) -> Floats:
        """Σ O / N log₂ (N O / (row total × column total))"""
        (features, _, observed), N = self.cells, self.trials.sum() or 1.0
        rows, (variables, columns, present), rest = self._margins()
        trials = self.trials[columns]
        return (
            self._per_variable(self.variable_of[features], _plogp(observed / N))
            + self._per_variable(variables, _plogp((trials - present) / N) - _plogp(trials / N))
            - self._per_variable(self.variable_of, _plogp(rows / N))
            - _plogp(rest / N)
        )

    def scores(self, by: str) -> Floats:
        """Each variable's score."""
        return np.maximum(SCORES[checked_score(by, "by")](self), 0)  # type: ignore[no-any-return]

    def kept(self, min_count: float, max_features: int | None, by: str) -> Bools:
        """For each feature, whether its variable is frequent enough and among the best."""
        kept = self.frequency >= min_count * (1 - 1e-12)  # sums of fractions may fall just short
        if max_features is not None:
            ranked = np.argsort(-self.scores(by), kind="stable")
            kept[ranked[kept[ranked]][max_features:]] = False
        return kept[self.variable_of]


SCORES = {
    "frequency": lambda table: table.frequency,
    "chi2": ContingencyTables.chi2,
    "mutual_information": ContingencyTables.mutual_information,
}


def checked_score(name: Any, argument: str) -> str:
    """`name`, which must be one of SCORES."""
    if not isinstance(name, str) or name not in SCORES:
        raise InvalidValueError(f"{argument} must be one of {', '.join(SCORES)}, not {name!r}")
    return name


def split_pairs(pairs: Any) -> tuple[Vocabulary[Hashable], Ints, list[Any]]:
    """For (name, value) features: the names, the id of each feature's name, and its value."""
    own = [name for name, _ in pairs]
    names: Vocabulary[Hashable] = Vocabulary.of(own)
    return names, int_array([*names.ids(own)]), [value for _, value in pairs]


def _plogp(p: Floats) -> Floats:
    return p * np.log2(np.where(p > 0, p, 1))
