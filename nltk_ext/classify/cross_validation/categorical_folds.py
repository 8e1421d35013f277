"""The categorical model of each fold, from arrays alone: to hash its features would cost more."""

from collections.abc import Hashable

import numpy as np

from nltk_ext.classify.features.reader import Batch
from nltk_ext.classify.features.selection import split_pairs
from nltk_ext.classify.linear.grid import Cells, Grid
from nltk_ext.classify.linear.weights import Weights
from nltk_ext.classify.scoring import log2, too_close
from nltk_ext.core.arrays import Floats, Ints, sums_by
from nltk_ext.probability.formulas import lidstone

MOST_CELLS = 1 << 22  # features × labels, for which a whole table is kept


class CategoricalFolds:
    """As `CountedDistributions.lidstone_table`, but over the features and labels of all folds."""

    def __init__(self, features: list[Hashable], cells: Cells, documents: Ints) -> None:
        names, self._name_of, values = split_pairs(features)
        self._is_given = np.array([value is not None for value in values], bool)
        self._name_count, self._documents = len(names), documents
        self._counts = np.zeros((len(documents), len(features)))
        self._counts[cells.labels, cells.features] = cells.values

    def best(self, batches: list[Batch], cells: Cells, gold: Ints, alpha: float) -> Ints | None:
        """The id of the label that the other folds give each document; None if some are tied."""
        documents = self._documents - np.bincount(gold, minlength=len(self._documents))
        counts = self._counts.copy()
        counts[cells.labels, cells.features] -= cells.values
        weights = Weights(Grid.of_rows(self._bits(counts, documents, alpha).T))
        priors = lidstone(documents, documents.sum(), np.count_nonzero(documents), alpha)
        scores = np.vstack([*map(weights.sums, batches)]) + log2(priors * (documents > 0))
        ranked = np.sort(scores, axis=1)
        if len(documents) > 1 and too_close(ranked[:, -1], ranked[:, -2]).any():
            return None
        best: Ints = scores.argmax(axis=1)
        return best

    def _bits(self, counts: Floats, documents: Ints, alpha: float) -> Floats:
        """log₂ P(name = value | label), or 0 if the name was never seen. A row is a label."""
        name_of, is_given = self._name_of, self._is_given

        def by_name(values: Floats) -> Floats:
            return sums_by(name_of, values, self._name_count)

        totals, N = counts.sum(axis=0), documents[:, np.newaxis]
        nones = N - np.array([by_name(row * is_given) for row in counts])
        bins = by_name((totals > 0) & is_given) + nones.any(axis=0)
        counts[:, ~is_given] = nones[:, name_of[~is_given]]
        return log2(lidstone(counts, N, bins[name_of], alpha)) * (by_name(totals) > 0)[name_of]
