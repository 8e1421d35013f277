"""Classifiers that add up a weight for each feature, and so can list what each one added."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from nltk_ext.classify.calibration import RULED_OUT
from nltk_ext.classify.explanation import Explanation, Row, by_whole_words, spans_of, token_bits
from nltk_ext.classify.features.documents import Document
from nltk_ext.classify.features.encoder import DocumentBatch, DocumentEncoder, Encoded, FeatureIds
from nltk_ext.classify.features.extractor import FEATURESET, TOKENS, kind_of
from nltk_ext.classify.linear.weights import WeightMatrix
from nltk_ext.classify.scoring import NEXT_BEST, PRIOR, ScoringClassifier, is_tie
from nltk_ext.classify.sparse_table import SparseTable
from nltk_ext.core.arrays import Bools, Floats, Ints, int_array
from nltk_ext.core.vocabulary import UNKNOWN

_BATCH_WEIGHTS = 1 << 16  # features × labels; a batch of this size stays in the processor's cache


class LinearClassifier(ScoringClassifier):
    """score(c) = bias(c) + Σ count(f) × weight(f, c), over the features f of a document.

    Scores are logarithms to base 2. Features that training never saw are ignored.
    """

    _SMALLEST_BATCH = 16
    _absence_is_evidence = False  # if so, even an empty document is scored by the formula

    def _set_up(
        self,
        labels: list[Any],
        encoder: DocumentEncoder,
        weights: SparseTable,
        biases: dict[str, Floats],
        log_priors: Floats,
    ) -> None:
        """Store the model's parameters.

        :param biases: the terms that add up to the bias, by the names that `explain` shows.
        :param log_priors: the scores of a document with no known feature.
        """
        self._set_labels(labels)
        self._encoder, self._extractor = encoder, encoder.extractor
        self._weights, self._biases = WeightMatrix(weights), biases
        self._bias: Floats = sum(biases.values(), np.zeros(len(labels)))
        self._log_priors = log_priors

    def known_features(self) -> Collection[Any]:
        """The tokens, n-grams or other features that it has learned something of."""
        return self._encoder.vocabulary.keys()

    def _encode(self, document: Document) -> Encoded:
        """The ids of a document's features, and what to multiply their weights by."""
        return self._encoder.encode(document)

    def _values(self, document: Document, counts: dict[Hashable, float]) -> dict[Hashable, float]:
        """What `_encode` gives, by feature."""
        return counts

    def _score(self, document: Document) -> tuple[list[float], int]:
        ids, counts = self._encode(document)
        if type(ids) is tuple and counts is None:  # a short document is quicker without NumPy
            ignored = ids.count(UNKNOWN)
        else:
            ignored = int(np.count_nonzero(_is_ignored(np.asarray(ids), counts)))
        size = len(ids) - ignored + self._absence_is_evidence
        if not size:  # nothing is known of the document, so the priors decide
            return self._log_priors.tolist(), 0
        scores = self._weights.sum(ids, counts, self._bias)
        ranked = sorted(scores)
        if len(ranked) > 1 and is_tie(ranked[-1], ranked[-2]):
            return self._settle_tie(scores, ids), size
        return scores, size

    def _batch_scores(self, documents: Iterable[Document]) -> Iterator[tuple[Floats, Ints]]:
        size = max(_BATCH_WEIGHTS // len(self._bias), 1024)
        return map(self._score_batch, self._encoder.batches(documents, size))

    def _score_batch(self, batch: DocumentBatch) -> tuple[Floats, Ints]:
        scores = self._bias + self._weights.sums(batch)
        sizes = batch.sizes(_is_ignored(batch.ids, batch.counts)) + self._absence_is_evidence
        if len(self._bias) > 1:
            ranked = np.sort(scores, axis=1)
            for i in np.flatnonzero(is_tie(ranked[:, -1], ranked[:, -2]) & (sizes > 0)):
                ids = batch.ids[batch.offsets[i] : batch.offsets[i + 1]]
                scores[i] = self._settle_tie(scores[i].tolist(), ids)
        scores[sizes == 0] = self._log_priors
        return scores, sizes

    def _settle_tie(self, scores: list[float], ids: FeatureIds) -> list[float]:
        """Make the tied scores exactly equal. Otherwise the order of the words would decide."""
        best = max(scores)
        return [best if is_tie(best, score) else score for score in scores]

    def explain(
        self, document: Document, label: Any = NEXT_BEST, rival: Any = NEXT_BEST
    ) -> Explanation:
        """What each feature adds to the log₂ odds of `label` against `rival`.

        By default they are the best label and the next best. In a notebook, the result also shows
        a string or token list with each word coloured by its part. A word's row includes its
        character n-grams.
        """
        if kind_of(document) == TOKENS and isinstance(document, Iterator):
            document = list(document)  # it is read more than once
        scores, size = self._score(document)
        first, second = self._label_and_rival(scores, label, rival)
        factor = self._calibration_factor(size)

        def log_odds(weights: Floats) -> Any:
            return ((weights[..., first] - weights[..., second]) * factor).tolist()

        counts = self._known_counts(document)
        odds, lowest = [], self._bias
        for block in self._weights_of(list(counts)):
            odds += log_odds(block)
            lowest = np.minimum(lowest, block.min(axis=0, initial=0))
        if lowest.max() <= RULED_OUT:  # NLTK then makes all labels equally likely
            nothing: Row = ("(every label is ruled out)", None, 0.0)
            return Explanation([nothing], self._labels[first], self._labels[second], [])
        values = self._values(document, counts)
        bits = {f: values[f] * weight for f, weight in zip(counts, odds, strict=True)}
        tokens = [] if self.document_kind == FEATURESET else list(self._extractor.tokens(document))
        if self._extractor.char_ngrams:
            counts, bits = by_whole_words(tokens, self._extractor, counts, bits)
        biases = self._biases if size else {PRIOR: self._log_priors}
        rows: list[Row] = [(name, None, log_odds(bias)) for name, bias in biases.items()]
        for feature in sorted(bits, key=lambda feature: -abs(bits[feature])):
            rows.append((self._extractor.feature_text(feature), counts[feature], bits[feature]))
        spans = []
        if self.document_kind != FEATURESET:
            shares = token_bits(len(tokens), list(self._extractor.of_tokens(tokens)), bits)
            spans = spans_of(document, self._extractor, tokens, shares)
        return Explanation(rows, self._labels[first], self._labels[second], spans)

    def _known_counts(self, document: Document) -> dict[Hashable, float]:
        """The count of each feature of `document` that the model knows."""
        encoder = self._encoder.with_empty_vocabulary()
        ids, counts = encoder.encode(document)
        totals = np.bincount(np.asarray(ids, np.int64), counts).astype(float).tolist()
        pairs = zip(encoder.vocabulary, totals, strict=True)
        return {f: count for f, count in pairs if count and self._encoder.vocabulary[f] != UNKNOWN}

    def _weights_of(self, features: Sequence[Hashable]) -> Iterable[Floats]:
        """A row of weights for each of `features`, in blocks that fit in memory."""
        return self._weights.row_blocks(int_array(list(self._encoder.vocabulary.ids(features))))

    def _weights_for_ranking(self) -> WeightMatrix:
        """A feature is the more informative, the more these weights differ between the labels."""
        return self._weights

    def _most_informative(self, n: int | None) -> Iterable[tuple[tuple[Any, Any], str, Floats]]:
        weights, features = self._weights_for_ranking(), list(self._encoder.vocabulary)
        lowest, highest = weights.extremes()
        top = np.argsort((lowest - highest).round(9), kind="stable")[:n]
        for i, row in zip(top, chain.from_iterable(weights.row_blocks(top)), strict=True):
            pair = self._extractor.name_and_value(features[i])
            yield pair, self._extractor.feature_text(features[i]), row

    def __repr__(self) -> str:
        sizes = f"{len(self._labels)} labels, {len(self._encoder.vocabulary)} features"
        return f"<{type(self).__name__} for {self._extractor.kind}s: {sizes}>"


def _is_ignored(ids: Ints, counts: Floats | None) -> Bools:
    """Which of a document's features are unknown, or have the count 0."""
    ignored: Bools = ids == UNKNOWN
    return ignored if counts is None else ignored | (counts == 0)
