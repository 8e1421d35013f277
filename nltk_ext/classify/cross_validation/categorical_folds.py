"""Cross-validating `NaiveBayesClassifier` on featuresets with arrays alone.

To build a real model for each fold would mean hashing all its (name, value) pairs again, which
takes up to five times as long.
"""

from collections.abc import Hashable

import numpy as np

from nltk_ext.classify.features.encoder import DocumentBatch
from nltk_ext.classify.features.selection import split_pairs
from nltk_ext.classify.linear.weights import WeightMatrix
from nltk_ext.classify.scoring import is_tie, log2
from nltk_ext.classify.sparse_table import Cells, SparseTable
from nltk_ext.core.arrays import Floats, Ints, sums_by
from nltk_ext.probability.formulas import lidstone

MAX_CELLS = 1 << 22  # features × labels, for which a whole table is kept


class CategoricalFolds:
    """The counts of all folds in one full array, from which one fold at a time is subtracted.

    The formula is that of `CountedDistributions.lidstone_table`.
    """

    def __init__(self, features: list[Hashable], cells: Cells, documents: Ints) -> None:
        names, self._name_of, values = split_pairs(features)
        self._is_given = np.array([value is not None for value in values], bool)
        self._name_count, self._documents = len(names), documents
        self._counts = np.zeros((len(documents), len(features)))
        self._counts[cells.labels, cells.features] = cells.values

    def best(
        self, batches: list[DocumentBatch], cells: Cells, gold: Ints, alpha: float
    ) -> Ints | None:
        """The id of the label that the other folds give each document of one fold.

        :param cells: the counts of that fold.
        :return: None if there is a tie, since only a real model breaks ties as NLTK does.
        """
        documents = self._documents - np.bincount(gold, minlength=len(self._documents))
        counts = self._counts.copy()
        counts[cells.labels, cells.features] -= cells.values
        weights = WeightMatrix(SparseTable.of_rows(self._bits(counts, documents, alpha).T))
        priors = lidstone(documents, documents.sum(), np.count_nonzero(documents), alpha)
        scores = np.vstack([*map(weights.sums, batches)]) + log2(priors * (documents > 0))
        ranked = np.sort(scores, axis=1)
        if len(documents) > 1 and is_tie(ranked[:, -1], ranked[:, -2]).any():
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
        logs: Floats = log2(lidstone(counts, N, bins[name_of], alpha))
        return logs * (by_name(totals) > 0)[name_of]
