"""Linear interpolation, with weights given or fitted on held-out data."""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from nltk.probability import ProbDistI

from nltk_ext.core.checks import check_iterable, non_negative
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.saving import State
from nltk_ext.core.table import Table
from nltk_ext.probability import formulas
from nltk_ext.probability.base import (
    NOVEL,
    SmoothedProbDist,
    has_no_data,
    is_in_unseen_class,
    mass_outside,
    sources,
)
from nltk_ext.probability.conditions import (
    AnyDist,
    SmoothedConditionalProbDist,
    check_dist,
    for_history,
)
from nltk_ext.probability.unions import UnionSizes
from nltk_ext.probability.weights import checked_weights, fitted_weights


class InterpolatedProbDist(SmoothedProbDist):
    """P(w) = λ₁ P₁(w) + λ₂ P₂(w) + ..., for weights λ that sum to 1.

    >>> from nltk import FreqDist, MLEProbDist, UniformProbDist
    >>> dists = [MLEProbDist(FreqDist("aab")), UniformProbDist("abcd")]
    >>> InterpolatedProbDist(dists, [0.75, 0.25]).prob("a")
    0.5625
    >>> [round(weight, 3) for weight in InterpolatedProbDist.train(dists, "aaabbc").weights]
    [0.659, 0.341]
    """

    def __init__(self, dists: Iterable[ProbDistI], weights: Iterable[float]) -> None:
        components = _checked_dists(dists, conditional=False)
        self._mix(components, checked_weights(weights, len(components)), UnionSizes())

    def _mix(
        self, dists: Sequence[Any], weights: Sequence[float], unions: UnionSizes
    ) -> InterpolatedProbDist:
        self._unions = unions
        self.dists: tuple[ProbDistI, ...] = tuple(dists)
        self.weights = tuple(weights)
        if any(are_empty := list(map(has_no_data, dists))):
            # A component with no data has no estimate, so the others share its weight.
            kept = [0.0 if empty else w for empty, w in zip(are_empty, weights, strict=True)]
            kept = kept if any(kept) else [float(not empty) for empty in are_empty]
            if not any(kept):
                raise InvalidValueError(
                    "none of the distributions has any data here; add a unigram or a uniform one"
                )
            self.weights = tuple(weight / sum(kept) for weight in kept)
        return self

    @classmethod
    def train(
        cls, dists: Iterable[ProbDistI], held_out: Iterable[Hashable]
    ) -> InterpolatedProbDist:
        """The mixture of `dists` under which `held_out`, samples or a FreqDist, is likeliest."""
        components = _checked_dists(dists, conditional=False)
        even = cls(components, [1 / len(components)] * len(components))
        events = [(even, sample, count) for sample, count in _counted(held_out).items()]
        return cls(components, _fitted_weights(events))

    def prob(self, sample: Hashable) -> float:
        """The probability of `sample`."""
        return float(formulas.interpolate(self.weights, self._component_probs(sample)))

    def samples(self) -> Collection[Any]:
        """The samples of all the components that have weight."""
        weighted = compress(self.dists, self.weights)
        return dict.fromkeys(sample for dist in weighted for sample in dist.samples()).keys()

    def discount(self) -> float:
        """The total probability of the samples that no component has seen."""
        return mass_outside(self, self.samples())

    def explain(self, sample: Hashable) -> Table[tuple[str, float, float | None, float]]:
        """Each component's part in the probability of `sample`."""
        parts = zip(self.dists, self.weights, self._component_probs(sample), strict=True)
        rows: list[tuple[str, float, float | None, float]]
        rows = [(repr(dist), weight, prob, weight * prob) for dist, weight, prob in parts]
        rows.append(("sum", 1.0, None, self.prob(sample)))
        return Table(rows, ("component", "λ", "P", "λ × P"), f"P({sample!r})")

    def _component_probs(self, sample: Hashable) -> list[float]:
        """P₁(sample), P₂(sample) and so on."""
        probs = [dist.prob(sample) for dist in self.dists]
        for i, others in self._seen_only_by_others.items():
            if is_in_unseen_class(self.dists[i], sample):
                probs[i] /= others + 1
        return probs

    @cached_property
    def _seen_only_by_others(self) -> dict[int, int]:
        """For each component without bins, how many samples only other components have seen.

        Those samples, and the class of samples that no component has seen, each get an equal part
        of its unseen class. If each got the whole class, the mixture would sum to more than 1.
        """
        size = self._unions.size
        return {
            i: size([*sources(dist), *self._sources()]) - size(sources(dist))
            for i, dist in enumerate(self.dists)
            if is_in_unseen_class(dist, NOVEL)
        }

    def _sources(self) -> list[ProbDistI]:
        weighted = compress(self.dists, self.weights)
        return [source for dist in weighted for source in sources(dist)]

    def _is_seen(self, sample: Hashable) -> bool:
        return any(sample in self._unions.own_samples(source) for source in self._sources())

    def _is_in_unseen_class(self, sample: Hashable) -> bool:
        has_class = any(
            self.weights[i] and is_in_unseen_class(self.dists[i], sample)
            for i in self._seen_only_by_others
        )
        return has_class and not self._is_seen(sample)

    def _sum_outside(self, samples: Collection[Hashable]) -> float:
        masses = [mass_outside(dist, samples) for dist in self.dists]
        for i, others in self._seen_only_by_others.items():
            if taken := sum(
                is_in_unseen_class(self.dists[i], s) and self._is_seen(s) for s in samples
            ):
                share = self.dists[i].prob(NOVEL) / (others + 1)
                masses[i] = max(masses[i] - taken * share, share)
        return math.fsum(w * mass for w, mass in zip(self.weights, masses, strict=True))

    def _state(self) -> State:
        return {"dists": self.dists, "weights": self.weights}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.dists)} distributions>"


class InterpolatedConditionalProbDist(SmoothedConditionalProbDist):
    """P(z | x, y) = λ₁ P(z | x, y) + λ₂ P(z | y) + λ₃ P(z), for any number of orders.

    :param dists: conditional distributions, highest order first, and unconditional ones. Each is
        asked about as much of the history as it uses.

    >>> from nltk import ConditionalFreqDist, ConditionalProbDist, FreqDist, MLEProbDist, bigrams
    >>> bigram = ConditionalProbDist(ConditionalFreqDist(bigrams("abac")), MLEProbDist)
    >>> mixed = InterpolatedConditionalProbDist([bigram, MLEProbDist(FreqDist("abac"))], [0.5, 0.5])
    >>> mixed["a"].prob("b"), mixed["never seen"].prob("b")
    (0.375, 0.25)
    """

    def __init__(self, dists: Iterable[AnyDist], weights: Iterable[float]) -> None:
        self.dists = _checked_dists(dists, conditional=True)
        self.weights = checked_weights(weights, len(self.dists))
        self._unions = UnionSizes()
        highest = next((dist for dist in self.dists if isinstance(dist, dict)), ())
        self.update({condition: self.__missing__(condition) for condition in highest})

    @classmethod
    def train(
        cls, dists: Iterable[AnyDist], held_out: Iterable[tuple[Hashable, Hashable]]
    ) -> InterpolatedConditionalProbDist:
        """The mixture under which `held_out` is likeliest.

        :param held_out: (condition, sample) pairs, or a ConditionalFreqDist.
        """
        components = _checked_dists(dists, conditional=True)
        pairs = _counted_pairs(held_out)
        weights, unions = [1 / len(components)] * len(components), UnionSizes()
        even = {}
        for condition in dict.fromkeys(condition for condition, _ in pairs):
            with suppress(InvalidValueError):  # no component has data for this history
                even[condition] = _mixture(components, weights, condition, unions)
        events = [(even[c], sample, count) for (c, sample), count in pairs.items() if c in even]
        return cls(components, _fitted_weights(events))

    def __missing__(self, condition: Hashable) -> ProbDistI:
        return _mixture(self.dists, self.weights, condition, self._unions)

    def _state(self) -> State:
        return {"dists": self.dists, "weights": self.weights}


def _mixture(
    dists: Sequence[AnyDist], weights: Sequence[float], condition: Hashable, unions: UnionSizes
) -> InterpolatedProbDist:
    unchecked = InterpolatedProbDist.__new__(InterpolatedProbDist)
    return unchecked._mix([for_history(dist, condition) for dist in dists], weights, unions)


def _fitted_weights(events: list[tuple[InterpolatedProbDist, Hashable, float]]) -> list[float]:
    """The weights that make the held-out events likeliest.

    An event is the evenly weighted mixture for its history, its sample, and its count.
    """
    probs = np.array([mixture._component_probs(sample) for mixture, sample, _ in events], float)
    has_estimate = np.array([mixture.weights for mixture, _, _ in events]) > 0
    counts = np.array([count for _, _, count in events], float)
    return fitted_weights(probs, counts, has_estimate)


def _counted(held_out: Iterable[Any]) -> dict[Any, float]:
    try:
        counts = held_out if isinstance(held_out, Mapping) else Counter(held_out)
    except TypeError as error:
        raise InvalidTypeError(
            f"held_out must be a flat sequence of hashable events, or their counts ({error})"
        ) from error
    events = {s: c for s, c in counts.items() if non_negative(c, f"the held-out count of {s!r}")}
    if not events:
        raise InvalidValueError("held_out is empty, or is an iterator that was already used")
    return events


def _counted_pairs(held_out: Iterable[Any]) -> dict[Any, float]:
    if isinstance(held_out, Mapping) and all(isinstance(v, Mapping) for v in held_out.values()):
        held_out = {(c, s): n for c, counts in held_out.items() for s, n in counts.items()}
    pairs = _counted(held_out)
    for pair in pairs:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise InvalidTypeError(
                "held_out must hold (condition, sample) pairs, such as (('x', 'y'), 'z'), "
                f"not {describe(pair)}"
            )
    return pairs


def _checked_dists(dists: Iterable[Any], *, conditional: bool) -> tuple[Any, ...]:
    check_iterable(dists, "dists must be a list of distributions", but_not=AnyDist)
    if not (components := tuple(dists)):
        raise InvalidValueError("dists is empty: there is nothing to interpolate")
    for i, dist in enumerate(components):
        check_dist(dist, f"dists[{i}]", conditional=conditional)
    return components
