"""Choosing α for multinomial Naive Bayes, by leaving one document out at a time.

The model is only counts, so to leave a document out is to subtract its counts from its label's.
No model need be trained again.
"""

import random
from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.classify.features.counts import FeatureCounts
from nltk_ext.classify.linear.matrix import SparseRows
from nltk_ext.classify.priors import label_weights, prior_probabilities
from nltk_ext.classify.scoring import log2
from nltk_ext.classify.sparse_table import Cells
from nltk_ext.core.arrays import Floats, Ints, gather_rows, row_numbers, sums_by
from nltk_ext.probability.formulas import lidstone

ALPHAS = (1.0, 0.5, 2.0, 0.2, 0.1, 0.05, 0.02, 0.01, 0.003, 0.001)  # the first wins a tie
_MOST_DOCUMENTS = 5000
_MOST_CELLS = 20_000_000  # in a table of the sample's documents or features × the labels


class Reservoir:
    """A random sample of the (document, label, weight) that pass through, the same on every run."""

    def __init__(self) -> None:
        self.sample: list[tuple[Any, Any, float]] = []

    def watch(
        self, pairs: Iterable[tuple[Any, Any]], weights: Iterable[float] | None
    ) -> Iterator[tuple[Any, Any]]:
        """The same pairs."""
        draw, amounts = (
            random.Random(0).randrange,
            repeat(1.0) if weights is None else iter(weights),
        )
        for seen, (document, label) in enumerate(pairs):
            document = list(document) if isinstance(document, Iterator) else document
            item = document, label, next(amounts, 0.0)
            if seen < _MOST_DOCUMENTS:
                self.sample.append(item)
            elif (place := draw(seen + 1)) < _MOST_DOCUMENTS:
                self.sample[place] = item
            yield document, label


class Tuned(NamedTuple):
    """The best α, and with it each left-out document's scores, known features and right label."""

    alpha: float
    scores: Floats
    sizes: Ints
    gold: Ints


def tune_alpha(
    counts: FeatureCounts,
    X: SparseRows,
    gold: Ints,
    repeats: Floats,
    priors: Any = None,
    class_weights: Any = None,
    alphas: Iterable[float] = ALPHAS,
) -> Tuned:
    """The α with which most documents get their own label, each from the counts of the others.

    :param X: some or all of the documents that were counted, with their `gold` and `repeats`.
    """
    label_count, rows = len(counts.labels), np.random.default_rng(0).permutation(X.height)
    rows = rows[repeats[rows] > 0][: min(_MOST_DOCUMENTS, _MOST_CELLS // label_count)]
    X, gold, repeats = X.take(rows), gold[rows], repeats[rows]
    while (used := X.columns_in_use()).sum() * label_count > _MOST_CELLS and X.height > 1:
        rows = np.arange(X.height // 2)
        X, gold, repeats = X.take(rows), gold[rows], repeats[rows]
    X = X.of_columns(used)
    scale = label_weights(class_weights, counts.labels, counts.documents)
    C = _rows_of(counts.cells, np.flatnonzero(used), len(counts.features), label_count) * scale
    tokens = counts.table().sum_over_features() * scale

    # What each document added to the counts of its label.
    document = row_numbers(X.offsets)
    added = X.values * (repeats * scale[gold])[document]
    own_C = np.maximum(C[X.columns, gold[document]] - added, 0)
    own_tokens = np.maximum(tokens[gold] - sums_by(document, added, X.height), 0)
    # A word that no other document has would be unknown.
    is_known = C.sum(axis=1)[X.columns] > added * (1 + 1e-9)
    V = np.maximum(counts.vocabulary_size() - sums_by(document, ~is_known, X.height), 1)
    X = X._replace(values=X.values * is_known)
    sizes, own = sums_by(document, X.values, X.height), (np.arange(X.height), gold)

    documents = np.tile(counts.documents, (X.height, 1))
    if priors is None and class_weights != "balanced":
        documents[own] -= repeats
    documents = np.maximum(documents, 0) * scale
    if priors is not None:
        documents[:] = prior_probabilities(priors, counts.labels, counts.documents)

    def scored(alpha: float) -> Tuned:
        """Σ count × log P(w | c), with the numerators of P apart from its denominator."""
        numerators = X.times(np.log2(C + alpha))
        numerators[own] = sums_by(document, X.values * np.log2(own_C + alpha), X.height)
        N = np.tile(tokens, (X.height, 1))
        N[own] = own_tokens
        unseen = lidstone(0, N, V[:, np.newaxis], alpha)  # α / (N + αV)
        scores = log2(documents) + numerators + sizes[:, np.newaxis] * np.log2(unseen / alpha)
        return Tuned(alpha, scores, np.ceil(sizes).astype(np.int64), gold)

    # With class weights, a document of a rare label counts for more here too.
    worth = repeats * scale[gold]
    return max(map(scored, alphas), key=lambda t: worth[t.scores.argmax(axis=1) == gold].sum())


def _rows_of(cells: Cells, features: Ints, feature_count: int, label_count: int) -> Floats:
    """The counts of these features as a full table."""
    offsets = cells.features.searchsorted(np.arange(feature_count + 1))
    places, lengths = gather_rows(offsets, features)
    table = np.zeros((len(features), label_count))
    table[np.arange(len(features)).repeat(lengths), cells.labels[places]] = cells.values[places]
    return table
