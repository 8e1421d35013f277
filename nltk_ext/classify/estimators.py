"""Smoothing with a user's estimator in place of α.

As in NLTK, an estimator is any function that takes a FreqDist and a number of bins, and returns a
ProbDistI. This module turns its distributions into tables of probabilities.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from inspect import Parameter, signature
from typing import Any

import numpy as np
from nltk import probability
from nltk.probability import FreqDist, ProbDistI

from nltk_ext.classify.features.counts import FeatureCounts
from nltk_ext.classify.sparse_table import (
    MAX_ESTIMATES,
    Cells,
    SparseTable,
    check_dense,
    join_cells,
)
from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.probability import GoodTuringProbDist, KatzProbDist, SimpleGoodTuringProbDist
from nltk_ext.probability.base import NOVEL
from nltk_ext.probability.counts import freqdist_of

type EstimatorFunction = Callable[..., ProbDistI]

# In these classes, samples with the same count have the same probability, so it is enough to ask
# about one of each count. That need not hold for a subclass.
_BY_COUNT = {
    probability.MLEProbDist,
    probability.LidstoneProbDist,
    probability.LaplaceProbDist,
    probability.ELEProbDist,
    probability.WittenBellProbDist,
    probability.SimpleGoodTuringProbDist,
    GoodTuringProbDist,
    SimpleGoodTuringProbDist,
    KatzProbDist,
}
# How NLTK's Witten-Bell and Simple Good-Turing fail when no bin is left empty.
_NO_SPARE_BIN = (ZeroDivisionError, AssertionError)


def depends_only_on_count(dist: ProbDistI) -> bool:
    """Whether a sample's probability in `dist` is known to follow from its count alone."""
    return type(dist) in _BY_COUNT and getattr(dist, "backoff", None) is None


def weighted_freqdist(samples: Iterable[Hashable], counts: Iterable[float]) -> FreqDist:
    """A FreqDist of counts that may be fractions. Whole ones become ints, as Good-Turing needs."""
    return freqdist_of(samples, (int(c) if c.is_integer() else c for c in counts))


class CheckedEstimator:
    """Calls a user's estimator with the arguments that it takes, and checks what it returns.

    :ivar answers: what one model has got from the estimator so far. Nothing is asked twice, and a
        pickled model that brings its answers along need not ask at all.
    """

    def __init__(self, function: EstimatorFunction, answers: Iterable[Any] = ()) -> None:
        self._function, self.answers = function, dict(answers)
        try:
            parameters = signature(function)
            self._bins_by_name = "bins" in parameters.parameters or any(
                p.kind is Parameter.VAR_KEYWORD for p in parameters.parameters.values()
            )
            parameters.bind({}, bins=1) if self._bins_by_name else parameters.bind({}, 1)
        except (TypeError, ValueError) as error:
            raise InvalidTypeError(
                "estimator must take a FreqDist and bins, as KatzProbDist or `lambda freqdist, "
                f"bins: LidstoneProbDist(freqdist, 0.1, bins)` does, but for {describe(function)}: "
                f"{error}"
            ) from error

    def __call__(self, freqdist: FreqDist, bins: int) -> ProbDistI:
        """The distribution for `freqdist`, with one more bin if the estimator needs a spare."""
        try:
            return self._call(freqdist, bins)
        except _NO_SPARE_BIN:
            if bins > freqdist.B():
                raise
            return self._call(freqdist, bins + 1)

    def _call(self, freqdist: FreqDist, bins: int) -> ProbDistI:
        if self._bins_by_name:
            return _checked(self._function(freqdist, bins=bins))
        return _checked(self._function(freqdist, bins))

    def label_distribution(self, freqdist: FreqDist) -> ProbDistI:
        """P(c). NLTK passes no bins for this, so we pass them only if the call fails without."""
        if "labels" not in self.answers:
            try:
                self.answers["labels"] = self._function(freqdist)
            except (TypeError, *_NO_SPARE_BIN):
                self.answers["labels"] = self(freqdist, freqdist.B())
        return _checked(self.answers["labels"])

    def word_probabilities(self, counts: SparseTable, features: Sequence[Hashable]) -> SparseTable:
        """P(w | c), from one distribution over all the features for each label."""
        if not features:
            return counts
        label_count = counts.defaults.shape[1]
        parts, defaults = [], np.zeros(label_count)
        for label, (seen, values) in enumerate(counts.columns()):
            if label not in self.answers:
                samples = list(map(features.__getitem__, seen.tolist()))
                dist = self(weighted_freqdist(samples, values.tolist()), len(features))
                if counts.defaults.any() or not depends_only_on_count(dist):
                    remedy = "give alpha, or fewer features with min_count or max_features"
                    check_dense(len(features), label_count, MAX_ESTIMATES, "this estimator", remedy)
                self.answers[label] = _column(dist, features, seen, values)
            ids, probabilities, defaults[label] = self.answers[label]
            parts.append(Cells(ids, np.full(len(ids), label), probabilities))
        return SparseTable.of_cells(join_cells(parts).by_feature(), len(features), defaults)

    def presence_probabilities(self, counts: FeatureCounts, bins: Any) -> tuple[Any, Any]:
        """P(w present | c) and P(w absent | c), from a distribution for each word and label."""

        def ask(having: float, lacking: float, bins: int, value: bool) -> Any:
            if (key := (having, lacking, bins, value)) not in self.answers:
                seen = {v: n for v, n in ((True, having), (False, lacking)) if n}
                dist = self(weighted_freqdist(seen, seen.values()), bins)
                self.answers[key] = float(checked_probabilities(dist.prob(value)))
            return self.answers[key]

        ask_each = np.vectorize(ask, otypes=[float])
        given = (C := counts.table()), counts.absences(), bins
        return C.apply(ask_each, *given, True), C.apply(ask_each, *given, False)


def _column(
    dist: ProbDistI, features: Sequence[Hashable], seen: Ints, counts: Floats
) -> tuple[Ints, Floats, float]:
    """One label's distribution in sparse form.

    :return: the ids of some features, their probabilities, and the probability of each of the other
        features.
    """
    if not depends_only_on_count(dist):
        column = checked_probabilities(list(map(dist.prob, features)))
        ids = np.flatnonzero(column != column.min())
        return ids, column[ids], column.min()
    _, examples, kinds = np.unique(counts, return_index=True, return_inverse=True)
    asked = [*map(features.__getitem__, seen[examples]), NOVEL]
    answers = checked_probabilities(list(map(dist.prob, asked)))
    return seen, answers[kinds], answers[-1]


def _checked(dist: Any) -> ProbDistI:
    if not isinstance(dist, ProbDistI):
        raise InvalidTypeError(f"estimator must return a ProbDistI, not {describe(dist)}")
    return dist


def checked_probabilities(answers: Any) -> Floats:
    """Probabilities from a user's distributions as an array. NaN and negative ones are refused."""
    probabilities = np.asarray(answers, np.float64)
    if (wrong := probabilities[~(np.isfinite(probabilities) & (probabilities >= 0))]).size:
        raise InvalidValueError(f"an estimator's distribution gave the probability {wrong[0]}")
    return probabilities
