"""The lecture's linear interpolation, with its λs found by expectation maximisation."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from nltk.lm import NgramCounter

from nltk_ext.core.arrays import Floats, Ints, sums_by
from nltk_ext.core.checks import check_iterable, non_negative
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.lm.counted import VocabularyLike, settings_in_signature
from nltk_ext.lm.counting.levels import Level, counts_of_counts
from nltk_ext.lm.explanation import Counted, Figures, Step
from nltk_ext.lm.interpolated import InterpolatedModel
from nltk_ext.lm.scoring.lookup import ABSENT
from nltk_ext.lm.scoring.scorer import Scorer
from nltk_ext.lm.tuning import Events
from nltk_ext.probability import em, formulas, safeguards

_BUCKETS = 12  # C(h) of 1, 2 to 3, 4 to 7, and so on up to 2048 or more


def _checked_lambdas(lambdas: Any, name: str) -> tuple[float, ...] | None:
    if lambdas is None:
        return None
    check_iterable(lambdas, f"{name} must be a list of numbers, the highest order's first")
    values = tuple(non_negative(value, f"each of {name}") for value in lambdas)
    if abs(math.fsum(values) - 1) > 1e-6 or not values[-1]:
        raise InvalidValueError(f"{name} must sum to 1 and end with one above 0, not {values}")
    return values


@settings_in_signature
class JelinekMercer(InterpolatedModel):
    """P(z | x, y) = λ₁ f(z | x, y) + λ₂ f(z | y) + λ₃ f(z), where f is a relative frequency.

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

    def _smooth(self, level: Level, lower: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        """P(w | h) = λ C(hw) / C(h) + (1 − λ) P(w | h'), which adds one order to the lecture's sum.

        This λ is the order's share of the weight that it and the lower orders have together. So
        it is λ₂ / (λ₂ + λ₃) for the bigrams, and λ₁ for the trigrams.
        """
        if level.n == 1:
            return level.word_frequencies(), np.zeros(1)
        h, p_ml, p_lower = level.context, level.relative_frequencies(), level.lower_order(lower)
        lambda_ = parameters[self._bucket(level.totals)]
        # This is 1 − λ, and more if h was never seen or `min_counts` dropped some of its n-grams.
        rest = 1 - lambda_ * (level.per_context(level.kept) / np.maximum(level.totals, 1))
        return formulas.interpolate([lambda_[h], rest[h]], [p_ml, p_lower]), rest

    def _discounting(self, step: Step, counted: Counted) -> tuple[Figures, Floats]:
        share, c = counted.parameters[self._bucket(counted.level.totals)].item(), counted.count
        return {"share": share, "c†": share * c if c else None}, share * counted.level.kept

    def _check_lambdas(self) -> None:
        if self.lambdas is not None and len(self.lambdas) != self.order:
            raise InvalidValueError(f"order {self.order} needs as many lambdas, not {self.lambdas}")

    def _parameter_names(self) -> list[str]:
        if not self.bucketed:
            return ["1 − γ"]  # the λ of `_smooth`, as `explain` calls the lower order's weight γ
        return [f"C(h) ≥ {2**bucket}" for bucket in range(_BUCKETS)]

    def _bucket(self, totals: Floats) -> Ints:
        """Which of an order's λs each context uses, by its count C(h)."""
        if not self.bucketed:
            return np.zeros(len(totals), np.int64)
        return (2.0 ** np.arange(1, _BUCKETS)).searchsorted(totals, side="right")

    def _initial_parameters(self, levels: list[Level]) -> Floats:
        if self.lambdas is None:
            return self._deleted_interpolation(levels)
        self._check_lambdas()
        rising = np.array(self.lambdas[::-1])
        return np.outer(rising / rising.cumsum(), np.ones(len(self._parameter_names())))

    def _deleted_interpolation(self, levels: list[Level]) -> Floats:
        """The λs that best predict each training n-gram from all the others.

        If the text repeats itself, an n-gram's copies would predict it, so they are left out too.
        """
        events, counts = _training_events(levels)
        copies = safeguards.repetitions(counts_of_counts(counts))
        shares = self._shares(levels, events, counts, left_out=np.minimum(counts, copies))
        # Some repetition goes unnoticed, so no λ may exceed Witten-Bell's with K = ½.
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
        """The λ of each order and bucket that makes `events` likeliest.

        :param counts: how often each event occurred.
        :param left_out: taken from the training counts of each event before it is predicted.
        """
        words = levels[0]
        seen = words.counts[events.words]
        # A word with no count left keeps its frequency, which is about that of an unseen word.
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
        shares = em.nested_em_weights(lowest, frequencies, buckets, counts, bucket_count)
        return np.vstack([np.ones(bucket_count), shares])


def _training_events(levels: list[Level]) -> tuple[Events, Floats]:
    """The training text as events: each word with its longest context, and how often it came."""
    places, counts = np.zeros(0, np.int64), np.zeros(0)
    events = Events(places, [], [])
    extended: Any = 0  # how often each n-gram was the end of a longer one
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
