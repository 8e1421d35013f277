"""Smoothing by a user's estimator: any function from counts and bins to a ProbDistI."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from inspect import Parameter, signature
from typing import Any

import numpy as np
from nltk import probability
from nltk.probability import FreqDist, ProbDistI

from nltk_ext.classify.linear.grid import MOST_ESTIMATES, Cells, Grid, check_dense, join_cells
from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.probability import GoodTuringProbDist, KatzProbDist, SimpleGoodTuringProbDist
from nltk_ext.probability.base import NOVEL
from nltk_ext.probability.counts import freqdist_of

EstimatorFunction = Callable[..., ProbDistI]

# In these, samples with the same count have the same probability. A subclass may differ.
_BY_COUNT = frozenset(
    {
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
)
# How NLTK's Witten-Bell and Simple Good-Turing fail when no bin is left empty.
_NO_SPARE_BIN = (ZeroDivisionError, AssertionError)


def goes_by_count(dist: ProbDistI) -> bool:
    """Whether a sample's probability in `dist` is known to follow from its count alone."""
    return type(dist) in _BY_COUNT and getattr(dist, "backoff", None) is None


def weighted_freqdist(samples: Iterable[Hashable], counts: Iterable[float]) -> FreqDist:
    """A FreqDist in which the counts that are whole are ints."""
    return freqdist_of(samples, (int(c) if c.is_integer() else c for c in counts))


class Estimator:
    """Calls a user's function as it wants to be called, and checks what it returns."""

    def __init__(self, function: EstimatorFunction) -> None:
        self._function = function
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
        try:
            return self._call(freqdist, bins)
        except _NO_SPARE_BIN:
            if bins > freqdist.B():
                raise
            return self._call(freqdist, bins + 1)

    def of_labels(self, freqdist: FreqDist) -> ProbDistI:
        """The distribution of the labels. NLTK gives no bins for it, so neither do we at first."""
        try:
            return _checked(self._function(freqdist))
        except (TypeError, *_NO_SPARE_BIN):
            return self(freqdist, freqdist.B())

    def _call(self, freqdist: FreqDist, bins: int) -> ProbDistI:
        if self._bins_by_name:
            return _checked(self._function(freqdist, bins=bins))
        return _checked(self._function(freqdist, bins))

    def of_columns(self, counts: Grid, features: Sequence[Hashable]) -> Grid:
        """P(feature | label), from a distribution over the features for each label."""
        if not features:
            return counts
        label_count = counts.defaults.shape[1]
        parts, defaults = [], np.zeros(label_count)
        for label, (seen, values) in enumerate(counts.columns()):
            samples = list(map(features.__getitem__, seen.tolist()))
            dist = self(weighted_freqdist(samples, values.tolist()), len(features))
            if counts.defaults.any() or not goes_by_count(dist):
                remedy = "give alpha, or fewer features with min_count or max_features"
                check_dense(len(features), label_count, MOST_ESTIMATES, "this estimator", remedy)
            seen, probabilities, defaults[label] = _column(dist, features, seen, values)
            parts.append(Cells(seen, np.full(len(seen), label), probabilities))
        return Grid.of_cells(join_cells(parts).by_feature(), len(features), defaults)


def _column(
    dist: ProbDistI, features: Sequence[Hashable], seen: Ints, counts: Floats
) -> tuple[Ints, Floats, float]:
    """Some features, their probabilities, and the one probability of all the others."""
    if not goes_by_count(dist):
        column = checked_probabilities(list(map(dist.prob, features)))
        own = np.flatnonzero(column != column.min())
        return own, column[own], column.min()
    _, examples, kinds = np.unique(counts, return_index=True, return_inverse=True)
    asked = [*map(features.__getitem__, seen[examples]), NOVEL]
    answers = checked_probabilities(list(map(dist.prob, asked)))
    return seen, answers[kinds], answers[-1]


def _checked(dist: Any) -> ProbDistI:
    if not isinstance(dist, ProbDistI):
        raise InvalidTypeError(f"estimator must return a ProbDistI, not {describe(dist)}")
    return dist


def checked_probabilities(answers: Any) -> Floats:
    """What distributions answered, as an array."""
    probabilities = np.asarray(answers, np.float64)
    if (wrong := probabilities[~(np.isfinite(probabilities) & (probabilities >= 0))]).size:
        raise InvalidValueError(f"an estimator's distribution gave the probability {wrong[0]}")
    return probabilities
