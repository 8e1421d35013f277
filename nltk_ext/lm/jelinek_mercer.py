"""The lecture's linear interpolation, with its λs found by expectation maximisation."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from nltk.lm import NgramCounter

from nltk_ext.core.arrays import Floats, Ints, sums_by
from nltk_ext.core.checks import check_iterable, non_negative
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.lm.counted import VocabularyLike
from nltk_ext.lm.counting.levels import Level, counts_of_counts
from nltk_ext.lm.interpolated import InterpolatedModel
from nltk_ext.lm.scoring.lookup import ABSENT
from nltk_ext.lm.scoring.scorer import Scorer
from nltk_ext.lm.tuning import Events
from nltk_ext.probability import formulas

_BUCKETS = 12  # C(h) of 1, 2 to 3, 4 to 7, and so on up to 2048 or more


def _checked_lambdas(lambdas: Any, name: str) -> tuple[float, ...] | None:
    if lambdas is None:
        return None
    check_iterable(lambdas, f"{name} must be a list of numbers, the highest order's first")
    values = tuple(non_negative(value, f"each of {name}") for value in lambdas)
    if abs(math.fsum(values) - 1) > 1e-6 or not values[-1]:
        raise InvalidValueError(f"{name} must sum to 1 and end with one above 0, not {values}")
    return values


class JelinekMercer(InterpolatedModel):
    """P(z | x, y) = λ₁ P(z | x, y) + λ₂ P(z | y) + λ₃ P(z), over relative frequencies.

    The orders whose context was seen share the λ of those whose context was not. The λs are those
    that make held-out data likeliest. With none, each training n-gram is held out in turn, which
    is deleted interpolation.

    :param lambdas: fixed λs, the highest order's first. They cannot then be tuned.
    :param bucketed: find separate λs for contexts of different counts.

    >>> lm = JelinekMercer.train([["a", "b"], ["a", "c"]], order=2, lambdas=[0.75, 0.25])
    >>> lm.score("b", ["a"]) == 0.75 / 2 + 0.25 * lm.score("b")
    True
    """

    _SETTINGS: ClassVar = {"lambdas": _checked_lambdas, "bucketed": lambda value, _: bool(value)}

    def __init__(
        self,
        order: int,
        lambdas: Sequence[float] | None = None,
        *,
        bucketed: bool = False,
        vocabulary: VocabularyLike = None,
        counter: NgramCounter | None = None,
    ) -> None:
        super().__init__(order, vocabulary, counter)
        self.lambdas, self.bucketed = lambdas, bucketed
        self._check_lambdas()

    def _check_lambdas(self) -> None:
        if self.lambdas is not None and len(self.lambdas) != self.order:
            raise InvalidValueError(f"order {self.order} needs as many lambdas, not {self.lambdas}")

    def _parameter_names(self) -> list[str]:
        if not self.bucketed:
            return ["1 − γ"]
        return [f"C(h) ≥ {2**bucket}" for bucket in range(_BUCKETS)]

    def _bucket(self, totals: Floats) -> Ints:
        if not self.bucketed:
            return np.zeros(len(totals), np.int64)
        return (2.0 ** np.arange(1, _BUCKETS)).searchsorted(totals, side="right")

    def _discounted(self, level: Level, parameters: Floats) -> Floats:
        """A parameter is an order's share of what it and the orders below it have together."""
        return level.kept * parameters[self._bucket(level.totals)][level.context]

    def _first_parameters(self, levels: list[Level]) -> Floats:
        if self.lambdas is None:
            return self._deleted_interpolation(levels)
        self._check_lambdas()
        rising = np.array(self.lambdas[::-1])
        return np.outer(rising / rising.cumsum(), np.ones(len(self._parameter_names())))

    def _deleted_interpolation(self, levels: list[Level]) -> Floats:
        """An n-gram's copies would vouch for it, so in a repeated text they are left out too."""
        events, counts = _training_events(levels)
        copies = formulas.repetitions(counts_of_counts(counts))
        shares = self._shares(levels, events, counts, left_out=np.minimum(counts, copies))
        # Copies may go unnoticed, so the lower orders get at least half of Witten-Bell's votes.
        for share, level in zip(shares[1:], levels[1:], strict=True):
            buckets = self._bucket(level.totals)
            tokens, types = (
                sums_by(buckets, values, len(share))
                for values in (level.totals, level.per_context(level.counts > 0))
            )
            np.minimum(share, formulas.witten_bell(tokens, types, 0.5), out=share, where=tokens > 0)
        return shares

    def _fit_parameters(
        self, levels: list[Level], events: Events, scorer: Scorer, start: Floats
    ) -> Floats:
        if self.lambdas is not None:
            raise InvalidValueError("lambdas are fixed, so give lambdas or held_out, not both")
        return self._shares(levels, events, np.ones(len(events.words)), left_out=0)

    def _shares(self, levels: list[Level], events: Events, counts: Floats, left_out: Any) -> Floats:
        """The best shares for `events`, with `left_out` taken from each count that they have."""
        words = levels[0]
        seen = words.counts[events.words]
        # A word that is left out of the only place that it had is like any unseen one.
        lowest = words.word_frequencies()[events.words] * np.where(
            seen > left_out, 1 - left_out / np.maximum(seen, 1), 1
        )
        frequencies, buckets = [], []
        for level, contexts, ngrams in zip(levels[1:], events.contexts, events.ngrams, strict=True):
            totals = np.append(level.totals, [0, 0])[contexts] - left_out
            own = np.maximum(np.append(level.kept, [0, 0])[ngrams] - left_out, 0)
            frequencies.append(own / np.maximum(totals, 1))
            buckets.append(np.where(totals > 0, self._bucket(totals), ABSENT))
        bucket_count = len(self._parameter_names())
        shares = formulas.nested_em_weights(lowest, frequencies, buckets, counts, bucket_count)
        return np.vstack([np.ones(bucket_count), shares])


def _training_events(levels: list[Level]) -> tuple[Events, Floats]:
    """Each predicted word of training with the longest context that it had, and how often."""
    places, counts = np.zeros(0, np.int64), np.zeros(0)
    events = Events(places, [], [])
    extended: Any = 0
    for level in reversed(levels):
        own = np.flatnonzero(level.counts > extended)
        places, counts = np.append(places, own), np.append(counts, (level.counts - extended)[own])
        if level.n > 1:
            events.contexts.insert(0, level.context[places])
            events.ngrams.insert(0, places)
            extended = sums_by(level.suffix, level.counts, len(levels[level.n - 2].counts))
            places = level.suffix[places]
    contexts, ngrams = (
        [np.pad(own, (0, len(places) - len(own)), constant_values=ABSENT) for own in lists]
        for lists in (events.contexts, events.ngrams)
    )
    return Events(places, contexts, ngrams), counts
