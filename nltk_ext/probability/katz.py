"""Katz's discount and backoff."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any

from nltk.probability import ProbDistI

from nltk_ext.core.checks import non_negative, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.saving import State
from nltk_ext.probability import formulas
from nltk_ext.probability.base import (
    CountedProbDist,
    SmoothedProbDist,
    Steps,
    is_void,
    lumps,
    mass_outside,
    sources,
)
from nltk_ext.probability.conditions import (
    AnyDist,
    SmoothedConditionalProbDist,
    check_dist,
    given,
    longest_match,
)
from nltk_ext.probability.counts import NO_COUNTS, Counts, pooled, seen_counts, spare_bins


class KatzProbDist(CountedProbDist):
    """Good-Turing discounts for the counts up to `k`; higher counts are trusted.

    :param bins: how many samples are possible. With None, all unseen samples are one class.
    :param backoff: the unseen samples share the freed mass in proportion to this, not evenly.

    >>> from nltk import FreqDist, MLEProbDist
    >>> letters = MLEProbDist(FreqDist("aaaabbcd"))
    >>> dist = KatzProbDist(FreqDist("aaa"), backoff=letters)
    >>> dist.prob("a"), dist.alpha, dist.prob("b")
    (0.75, 0.5, 0.125)
    """

    def __init__(
        self,
        freqdist: Mapping[Any, Any],
        bins: float | None = None,
        *,
        k: int = 5,
        backoff: ProbDistI | None = None,
    ) -> None:
        counts = seen_counts(freqdist)
        discount = formulas.katz_counts if backoff is None else formulas.katz_backoff_counts
        adjusted = discount(counts.N, whole_number(k, "k", minimum=1))
        if backoff is not None:
            check_dist(backoff, "backoff", conditional=False)
        self._set_up(counts, spare_bins(bins, counts), adjusted, backoff)

    def _set_up(
        self,
        counts: Counts,
        spare: int | None,
        adjusted: formulas.AdjustedCounts,
        backoff: ProbDistI | None,
    ) -> "KatzProbDist":
        if not counts.samples and backoff is not None and is_void(backoff):
            raise InvalidValueError(
                "neither this context nor its backoff has any data; "
                "back off to a smoothed distribution, such as another Katz one"
            )
        super().__init__(counts, spare, adjusted)
        self.backoff = backoff
        self._shares: tuple[float, float] | None = None
        self._alpha = 0.0  # set with _shares
        return self

    def _division(self) -> tuple[float, float]:
        if self._shares is None:
            samples, values, N = self._counts
            room = float(self._spare != 0)
            if room and samples and self.backoff is not None:
                room = mass_outside(self.backoff, samples)
            freed = sum([N[c] * (c - self._adjusted[c]) for c in N if c in self._adjusted])
            extra = formulas.extra_token(self._spare, N) if self.backoff is None else 1.0
            divisor, self._alpha = formulas.backoff_weights(sum(values), freed, room, extra)
            self._shares = divisor, self._alpha * room
        return self._shares

    @property
    def alpha(self) -> float:
        """What `backoff.prob` is multiplied by, for a sample that was not seen."""
        self._division()
        return self._alpha

    def prob(self, sample: Hashable) -> float:
        """The probability of `sample`."""
        probs = self._probs or self._index()
        if self.backoff is None:
            return probs.get(sample, self._unseen_prob)
        return probs.get(sample) or self._alpha * self.backoff.prob(sample)

    def samples(self) -> Collection[Any]:
        """The samples that were seen, and those of the backoff."""
        if self.backoff is None or not self.alpha:
            return (self._probs or self._index()).keys()
        return dict.fromkeys([*self._counts.samples, *self.backoff.samples()]).keys()

    def _named_probs(self) -> dict[Hashable, float]:
        return self._index() if self.backoff is None else SmoothedProbDist._named_probs(self)

    def _sources(self) -> list[ProbDistI]:
        return [self] if self.backoff is None or not self.alpha else [self, *sources(self.backoff)]

    def _unseen_steps(self, sample: Hashable) -> Steps:
        if self.backoff is None:
            return super()._unseen_steps(sample)
        return [
            ("backoff's mass on the unseen", mass_outside(self.backoff, self._counts.samples)),
            ("α, the ratio of the two", self.alpha),
            ("P_backoff", self.backoff.prob(sample)),
            ("P = α × P_backoff", self.prob(sample)),
        ]

    def _lumps(self, sample: Hashable) -> bool:
        if self.backoff is None:
            return super()._lumps(sample)
        return sample not in self._index() and lumps(self.backoff, sample)

    def _unseen_outside(self, samples: Collection[Hashable]) -> float:
        if self.backoff is None:
            return super()._unseen_outside(samples)
        return self.alpha * mass_outside(self.backoff, {*samples, *self._counts.samples})

    def _state(self) -> State:
        # Not k: in a conditional table the discounts come from other contexts' counts too.
        return {
            "counts": self._counts.as_dict(),
            "bins": self._bins(),
            "adjusted": self._adjusted,
            "backoff": self.backoff,
        }

    @classmethod
    def _from_state(cls, state: State) -> "KatzProbDist":
        counts, adjusted = seen_counts(state["counts"]), dict(state["adjusted"])
        if not all(0 < non_negative(adjusted[c], "c†") <= c for c in adjusted):
            raise ValueError("an adjusted count is out of range")
        if state["backoff"] is not None:
            check_dist(state["backoff"], "backoff", conditional=False)
        spare = spare_bins(state["bins"], counts)
        return cls.__new__(cls)._set_up(counts, spare, adjusted, state["backoff"])


class KatzConditionalProbDist(SmoothedConditionalProbDist):
    """Katz backoff: a `KatzProbDist` for each history, with discounts pooled over all of them.

    :param cfd: counts by history: a tuple of words, oldest first, or a single word.
    :param backoff: the next lower order, either a distribution or a conditional one.

    >>> from nltk import ConditionalFreqDist, FreqDist, bigrams, trigrams
    >>> words = "the cat saw the dog and the cat ran".split()
    >>> unigram = KatzProbDist(FreqDist(words))
    >>> bigram = KatzConditionalProbDist(ConditionalFreqDist(bigrams(words)), unigram)
    >>> counts = ConditionalFreqDist(((x, y), z) for x, y, z in trigrams(words))
    >>> trigram = KatzConditionalProbDist(counts, bigram)
    >>> trigram["never", "the"].prob("cat") == bigram["the"].prob("cat") == 2 / 3
    True
    """

    def __init__(self, cfd: Mapping[Any, Any], backoff: AnyDist, *, k: int = 5) -> None:
        if not isinstance(cfd, Mapping):
            raise InvalidTypeError(f"cfd must be a ConditionalFreqDist, not {describe(cfd)}")
        check_dist(backoff, "backoff", conditional=True)
        self.backoff = backoff
        self._k = whole_number(k, "k", minimum=1)
        tables = list(map(seen_counts, cfd.values()))
        self._adjusted = formulas.katz_backoff_counts(pooled(tables), self._k)
        for condition, counts in zip(cfd.keys(), tables, strict=True):
            if counts.samples:  # asking a ConditionalFreqDist for a condition adds an empty one
                self[condition] = self._distribution(condition, counts)

    def __missing__(self, condition: Hashable) -> ProbDistI:
        found = longest_match(self, condition)
        return self._distribution(condition, NO_COUNTS) if found is None else found

    def _distribution(self, condition: Hashable, counts: Counts) -> KatzProbDist:
        lower = given(self.backoff, condition)
        return KatzProbDist.__new__(KatzProbDist)._set_up(counts, None, self._adjusted, lower)

    def _state(self) -> State:
        cfd = {condition: dist._counts.as_dict() for condition, dist in self.items()}
        return {"cfd": cfd, "backoff": self.backoff, "k": self._k}
