"""Classifiers that add up a weight for each feature, and so can list what each one added."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from nltk_ext.classify.calibration import RULED_OUT
from nltk_ext.classify.features.documents import FEATURESET, TOKENS, Document, Extractor, kind_of
from nltk_ext.classify.features.reader import Batch, Counts, Ids, Reader
from nltk_ext.classify.linear.explanation import Explanation, Row, spans_of, token_bits
from nltk_ext.classify.linear.weights import Weights
from nltk_ext.classify.scoring import NEXT_BEST, PRIOR, ScoringClassifier, too_close
from nltk_ext.core.arrays import Bools, Floats, Ints, int_array
from nltk_ext.core.vocabulary import UNKNOWN

_BATCH_WEIGHTS = 1 << 16


class LinearClassifier(ScoringClassifier):
    """score(label) = Σ constants + Σ count × weight(feature, label), in bits."""

    _SMALLEST_BATCH = 16
    _absence_is_evidence = False  # if so, it counts as one more known feature

    def _set_up(
        self,
        labels: list[Any],
        reader: Reader,
        weights: Weights,
        constants: dict[str, Floats],
        log_priors: Floats,
    ) -> None:
        """`log_priors` are the scores of a document with no known feature."""
        self._set_labels(labels)
        self._reader, self._weights, self._constants = reader, weights, constants
        self._bias: Floats = sum(constants.values(), np.zeros(len(labels)))
        self._log_priors = log_priors
        self._calibration = None

    def _how_it_reads(self) -> Extractor:
        return self._reader.extractor

    def known_features(self) -> Collection[Any]:
        """The tokens, n-grams or other features that it has learned something of."""
        return self._reader.vocabulary.keys()

    def _score(self, document: Document) -> tuple[list[float], int]:
        ids, counts = self._reader.read(document)
        if type(ids) is tuple and counts is None:
            silent = ids.count(UNKNOWN)
        else:
            silent = int(np.count_nonzero(_say_nothing(np.asarray(ids), counts)))
        if not (size := len(ids) - silent + self._absence_is_evidence):
            return self._log_priors.tolist(), 0
        scores = self._weights.sum(ids, counts, self._bias)
        ranked = sorted(scores)
        if len(ranked) > 1 and too_close(ranked[-1], ranked[-2]):
            return self._settle_tie(scores, ids), size
        return scores, size

    def _scores(self, documents: Iterable[Document]) -> Iterator[tuple[Floats, Ints]]:
        size = max(_BATCH_WEIGHTS // len(self._bias), 1024)
        return map(self._score_batch, self._reader.batches(documents, size))

    def _score_batch(self, batch: Batch) -> tuple[Floats, Ints]:
        scores = self._bias + self._weights.sums(batch)
        sizes = batch.sizes(_say_nothing(batch.ids, batch.counts)) + self._absence_is_evidence
        if len(self._bias) > 1:
            ranked = np.sort(scores, axis=1)
            for i in np.flatnonzero(too_close(ranked[:, -1], ranked[:, -2]) & (sizes > 0)):
                ids = batch.ids[batch.offsets[i] : batch.offsets[i + 1]]
                scores[i] = self._settle_tie(scores[i].tolist(), ids)
        scores[sizes == 0] = self._log_priors
        return scores, sizes

    def _settle_tie(self, scores: list[float], ids: Ids) -> list[float]:
        """Make equal what only rounding keeps apart, so that the order of words decides nothing."""
        best = max(scores)
        return [best if too_close(best, score) else score for score in scores]

    def explain(
        self, document: Document, label: Any = NEXT_BEST, rival: Any = NEXT_BEST
    ) -> Explanation:
        """What each feature adds to the log₂ odds of `label` against `rival`.

        By default they are the best label and the next best. In a notebook, the result also shows
        a string or token list with each word coloured by its part.
        """
        extractor = self._reader.extractor
        if kind_of(document) == TOKENS and isinstance(document, Iterator):
            document = list(document)  # it is read more than once
        scores, size = self._score(document)
        first, second = self._contrasted(scores, label, rival)

        def bits(weights: Floats) -> Any:
            return ((weights[..., first] - weights[..., second]) * self._factor(size)).tolist()

        own = self._reader.afresh()
        ids, counts = own.read(document)
        totals = np.bincount(np.asarray(ids, np.int64), counts).astype(float).tolist()
        counted = {
            feature: count
            for feature, count in zip(own.vocabulary, totals, strict=True)
            if count and self._reader.vocabulary[feature] != UNKNOWN
        }
        weights, lowest = [], self._bias
        for piece in self._weights_of(list(counted)):
            weights += bits(piece)
            lowest = np.minimum(lowest, piece.min(axis=0, initial=0))
        if lowest.max() <= RULED_OUT:  # NLTK then makes all equally likely
            nothing: Row = ("(every label is ruled out)", None, 0.0)
            return Explanation([nothing], self._labels[first], self._labels[second], [])
        added = {f: counted[f] * weight for f, weight in zip(counted, weights, strict=True)}
        constants = self._constants if size else {PRIOR: self._log_priors}
        rows: list[Row] = [(name, None, bits(weights)) for name, weights in constants.items()]
        for feature in sorted(added, key=lambda feature: -abs(added[feature])):
            rows.append((extractor.feature_text(feature), counted[feature], added[feature]))
        spans = []
        if extractor.kind != FEATURESET:
            tokens = list(extractor.tokens(document))
            shares = token_bits(len(tokens), list(extractor.of_tokens(tokens)), added)
            spans = spans_of(document, extractor, tokens, shares)
        return Explanation(rows, self._labels[first], self._labels[second], spans)

    def _weights_of(self, features: Sequence[Hashable]) -> Iterable[Floats]:
        """The rows of weights for `features`, in pieces."""
        return self._weights.pieces(int_array(list(self._reader.vocabulary.ids(features))))

    def _informativeness(self) -> Weights:
        """The logarithms whose spread over the labels ranks a feature."""
        return self._weights

    def _most_informative(self, n: int | None) -> Iterable[tuple[tuple[Any, Any], str, Floats]]:
        weights, features = self._informativeness(), list(self._reader.vocabulary)
        lowest, highest = weights.extremes()
        top = np.argsort((lowest - highest).round(9), kind="stable")[:n]
        extractor = self._reader.extractor
        for i, row in zip(top, chain.from_iterable(weights.pieces(top)), strict=True):
            yield extractor.name_and_value(features[i]), extractor.feature_text(features[i]), row

    def __repr__(self) -> str:
        sizes = f"{len(self._labels)} labels, {len(self._reader.vocabulary)} features"
        return f"<{type(self).__name__} for {self._reader.extractor.kind}s: {sizes}>"


def _say_nothing(ids: Ints, counts: Counts) -> Bools:
    """Which features are unknown or absent."""
    silent: Bools = ids == UNKNOWN
    return silent if counts is None else silent | (counts == 0)
