"""NLTK's `MaxentClassifier`, with a quicker way to train and to classify."""

import math
from collections.abc import Collection, Iterable, Iterator
from typing import Any, Self

import numpy as np
from nltk.classify.maxent import GISEncoding
from nltk.classify.maxent import MaxentClassifier as NltkMaxent

from nltk_ext.classify.calibration import RULED_OUT
from nltk_ext.classify.features.documents import Document, Labeled
from nltk_ext.classify.features.encoder import DocumentEncoder
from nltk_ext.classify.features.featuresets import PAIRS
from nltk_ext.classify.maxent.encodings import (
    NO_FEATURE,
    FeatureTable,
    plain_encoding,
    restored_encoding,
)
from nltk_ext.classify.maxent.training import Cutoffs, Trainer, checked_sigma
from nltk_ext.classify.scoring import ScoringClassifier
from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.checks import check_iterable, non_negative
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.saving import State
from nltk_ext.core.vocabulary import UNKNOWN

_BATCH_WEIGHTS = 1 << 17  # features × labels


class MaxentClassifier(ScoringClassifier, NltkMaxent):
    """`nltk.MaxentClassifier`, with the same constructor, encodings and displays.

    >>> names = [({"last": "a"}, "female")] * 3 + [({"last": "a"}, "male")]
    >>> classifier = MaxentClassifier.train(names, "megam", trace=0)
    >>> round(classifier.prob_classify({"last": "a"}).prob("female"), 3)
    0.75
    """

    _SMALLEST_BATCH = 8
    _extractor = PAIRS

    def __init__(self, encoding: Any, weights: Any, logarithmic: bool = True) -> None:
        """A `MaxentFeatureEncodingI`, and a weight for each of its joint features."""
        self._encoding, self._logarithmic = _checked_encoding(encoding), bool(logarithmic)
        self._set_labels(list(encoding.labels()))
        self._table = FeatureTable.of(encoding) if logarithmic else None
        if self._table is not None:
            self._encoder = DocumentEncoder(PAIRS, self._table.pairs)
        self.set_weights(weights)

    @classmethod
    def train(
        cls,
        train_toks: Labeled,
        algorithm: str | None = None,
        trace: int = 3,
        encoding: Any = None,
        labels: Iterable[Any] | None = None,
        gaussian_prior_sigma: float | None = None,
        **cutoffs: Any,
    ) -> Self:
        """Learn from (featureset, label) pairs. The weights are always found by L-BFGS.

        :param algorithm: "IIS", "GIS", "megam" or "TADM". It chooses NLTK's encoding for that one.
        :param trace: 0 prints nothing, and 3 each iteration.
        :param encoding: the joint features. The default has one for each name, value and label
            that occur together.
        :param labels: all the labels, if the data may lack some.
        :param gaussian_prior_sigma: a smaller one keeps the weights nearer to 0, and 0 means no
            prior. The default is 1.5, or no prior for fewer than 100 featuresets.
        :param cutoffs: `max_iter`, `min_ll`, `min_lldelta`, `max_acc`, `min_accdelta` and
            `count_cutoff`, as in NLTK.
        """
        name = "IIS" if algorithm is None else algorithm
        if not isinstance(name, str) or name.upper() not in cls.ALGORITHMS:
            raise InvalidValueError(f"algorithm is one of {cls.ALGORITHMS}, not {describe(name)}")
        sigma, limits = checked_sigma(gaussian_prior_sigma), Cutoffs.checked(cutoffs)
        trainer = Trainer(sigma, limits, non_negative(trace, "trace"))
        if labels is not None:
            check_iterable(labels, "labels must be a list", but_not=str)
            labels = list(labels)
        if encoding is None:
            return cls(*trainer.with_new_encoding(train_toks, labels, name.lower()))
        return cls(encoding, trainer.weights_for(_checked_encoding(encoding), train_toks))

    def set_weights(self, new_weights: Any) -> None:
        """Give each joint feature a new weight."""
        weights = np.asarray(new_weights)
        if weights.dtype.kind not in "biuf" or weights.shape != (self._encoding.length(),):
            raise InvalidValueError(
                f"the encoding needs {self._encoding.length()} numbers as its weights, "
                f"not {describe(new_weights)}"
            )
        if not (weights < np.inf).all():
            raise InvalidValueError("a weight is NaN or infinite")
        self._weights = weights.astype(np.float64, copy=not weights.flags.writeable)

    def known_features(self) -> Collection[Any]:
        """The (name, value) pairs that have a weight, if the encoding is a binary one."""
        return () if self._table is None else self._table.pairs.keys()

    def _has_table(self) -> bool:
        """The table leaves out GIS's correction feature, which only NLTK's trainer gives weight."""
        is_corrected = type(self._encoding) is GISEncoding and self._weights[-1]
        return self._table is not None and len(self._weights) > 0 and not is_corrected

    def _rows(self, pairs: Any) -> Floats:
        """Each pair's weight for each label. They are looked up anew, as users may change them."""
        ids = self._table.ids.take(pairs, axis=0)  # type: ignore[union-attr]
        return np.where(ids == NO_FEATURE, 0, self._weights.take(ids))

    def _score(self, document: Document) -> tuple[list[float], int]:
        if self._has_table():
            pairs = self._encoder.encode(document)[0]
            scores = self._rows([*pairs, len(self._encoder.vocabulary)]).sum(axis=0).tolist()
            size = len(pairs) - [*pairs].count(UNKNOWN)
        else:
            featureset = PAIRS.featureset(document)
            scores = [self._encoded_score(featureset, label) for label in self._labels]
            size = len(featureset)
        return [max(score, RULED_OUT) for score in scores], size

    def _encoded_score(self, featureset: Any, label: Any) -> float:
        total = 0.0
        for feature, value in self._encoding.encode(featureset, label):
            weight = float(self._weights[feature])
            if not self._logarithmic:
                weight = math.log2(weight) if weight > 0 else RULED_OUT
            total += weight * value if value else 0.0
        if not total < math.inf:
            raise InvalidValueError(f"a value in {describe(featureset)} is NaN or infinite")
        return total

    def _batch_scores(self, documents: Iterable[Document]) -> Iterator[tuple[Floats, Ints]]:
        if not self._has_table():
            yield from super()._batch_scores(documents)
            return
        always_on = len(self._encoder.vocabulary)
        for batch in self._encoder.batches(documents, _BATCH_WEIGHTS // len(self._labels) + 1):
            pairs = np.insert(batch.ids, batch.offsets[1:], always_on)
            starts = batch.offsets[:-1] + np.arange(len(batch.offsets) - 1)
            scores = np.add.reduceat(self._rows(pairs), starts)
            yield scores.clip(RULED_OUT), batch.sizes(batch.ids == UNKNOWN)

    def most_informative_features(self, n: int | None = 10) -> list[Any]:
        """The ids of the joint features whose weights are furthest from 0, as in NLTK."""
        return np.argsort(-np.abs(self._weights), kind="stable")[:n].tolist()  # type: ignore[no-any-return]

    def show_most_informative_features(self, n: int = 10, show: str = "all") -> None:
        """Print those features with their weights. `show` may be "pos" or "neg"."""
        NltkMaxent.show_most_informative_features(self, n, show)

    def _uncalibrated_state(self) -> State:
        parts = {"encoding": plain_encoding(self._encoding), "weights": self._weights.copy()}
        return {**parts, "logarithmic": self._logarithmic}

    @classmethod
    def _from_uncalibrated_state(cls, state: State) -> Self:
        return cls(restored_encoding(state["encoding"]), state["weights"], state["logarithmic"])


def _checked_encoding(encoding: Any) -> Any:
    methods = "encode", "length", "labels"
    if isinstance(encoding, type) or not all(hasattr(encoding, name) for name in methods):
        raise InvalidTypeError(
            f"encoding must be a MaxentFeatureEncodingI, not {describe(encoding)}; to learn a "
            "classifier from data, call train"
        )
    if not (labels := list(encoding.labels())) or len(set(labels)) < len(labels):
        raise InvalidValueError(f"the encoding must have distinct labels, not {describe(labels)}")
    return encoding
