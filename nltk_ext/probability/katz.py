"""Katz's discount and backoff, as distributions. `nltk_ext.lm.katz` has the language model."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any

from nltk.probability import ProbDistI

from nltk_ext.core.checks import non_negative, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.saving import State
from nltk_ext.probability import formulas, safeguards
from nltk_ext.probability.base import (
    CountedProbDist,
    SmoothedProbDist,
    Steps,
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
    longest_match,
)
from nltk_ext.probability.counts import (
    NO_COUNTS,
    SampleCounts,
    pooled_counts_of_counts,
    seen_counts,
    spare_bins,
)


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
        discount = safeguards.katz_counts if backoff is None else safeguards.katz_backoff_counts
        c_dagger = discount(counts.N, whole_number(k, "k", minimum=1))
        if backoff is not None:
            check_dist(backoff, "backoff", conditional=False)
        self._set_up(counts, spare_bins(bins, counts), c_dagger, backoff)

    def _set_up(
        self,
        counts: SampleCounts,
        spare: int | None,
        c_dagger: formulas.DiscountedCounts,
        backoff: ProbDistI | None,
    ) -> KatzProbDist:
        if not counts.samples and backoff is not None and has_no_data(backoff):
            raise InvalidValueError(
                "neither this context nor its backoff has any data; "
                "back off to a smoothed distribution, such as another Katz one"
            )
        super().__init__(counts, spare, c_dagger)
        self.backoff = backoff
        self._divisor_and_mass: tuple[float, float] | None = None
        self._alpha = 0.0  # set with _divisor_and_mass
        return self

    def prob(self, sample: Hashable) -> float:
        """c† / N if `sample` was seen, and otherwise α × P_backoff, or an even share."""
        p_dagger = self._probs or self._seen_probs()
        if self.backoff is None:
            return p_dagger.get(sample, self._unseen_prob)
        return p_dagger.get(sample) or self._alpha * self.backoff.prob(sample)

    @property
    def alpha(self) -> float:
        """What `backoff.prob` is multiplied by, for a sample that was not seen."""
        self._normalisation()
        return self._alpha

    def _normalisation(self) -> tuple[float, float]:
        if self._divisor_and_mass is None:
            samples, values, N = self._counts
            lower_left_over = float(self._spare_bins != 0)
            if lower_left_over and samples and self.backoff is not None:
                lower_left_over = mass_outside(self.backoff, samples)
            extra = safeguards.extra_token(self._spare_bins, N) if self.backoff is None else 1.0
            divisor, left_over = safeguards.left_over_mass(
                sum(values), self._freed(), lower_left_over > 0, extra
            )
            if lower_left_over:
                self._alpha = formulas.katz_alpha(left_over, lower_left_over)
            self._divisor_and_mass = divisor, left_over
        return self._divisor_and_mass

    def _freed(self) -> float:
        """Σ (c − c†) over the seen samples."""
        N, c_dagger = self._counts.N, self._c_dagger
        return sum([N[c] * (c - c_dagger[c]) for c in N if c in c_dagger])

    def _discount_steps(self, c: int) -> Steps:
        return [("discount", c - self._c_dagger.get(c, c))]

    def _divisor_steps(self) -> Steps:
        extra = self._normalisation()[0] - sum(self._counts.values)
        return [("extra tokens", extra)] if extra else []

    def _mass_steps(self) -> Steps:
        return [("freed, Σ (c − c†)", self._freed()), *self._divisor_steps()]

    def samples(self) -> Collection[Any]:
        """The samples that were seen, and those of the backoff."""
        if self.backoff is None or not self.alpha:
            return (self._probs or self._seen_probs()).keys()
        return dict.fromkeys([*self._counts.samples, *self.backoff.samples()]).keys()

    def _sample_probs(self) -> dict[Hashable, float]:
        return self._seen_probs() if self.backoff is None else SmoothedProbDist._sample_probs(self)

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

    def _is_in_unseen_class(self, sample: Hashable) -> bool:
        if self.backoff is None:
            return super()._is_in_unseen_class(sample)
        return sample not in self._seen_probs() and is_in_unseen_class(self.backoff, sample)

    def _unseen_outside(self, samples: Collection[Hashable]) -> float:
        if self.backoff is None:
            return super()._unseen_outside(samples)
        return self.alpha * mass_outside(self.backoff, {*samples, *self._counts.samples})

    def _state(self) -> State:
        # The c† are saved and k is not, since in a conditional table they depend on all contexts.
        return {
            "counts": self._counts.as_dict(),
            "bins": self._bins(),
            "adjusted": self._c_dagger,
            "backoff": self.backoff,
        }

    @classmethod
    def _from_state(cls, state: State) -> KatzProbDist:
        counts, c_dagger = seen_counts(state["counts"]), dict(state["adjusted"])
        if not all(0 < non_negative(c_dagger[c], "c†") <= c for c in c_dagger):
            raise ValueError("an adjusted count is out of range")
        if state["backoff"] is not None:
            check_dist(state["backoff"], "backoff", conditional=False)
        spare = spare_bins(state["bins"], counts)
        return cls.__new__(cls)._set_up(counts, spare, c_dagger, state["backoff"])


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
        self._c_dagger = safeguards.katz_backoff_counts(pooled_counts_of_counts(tables), self._k)
        for condition, counts in zip(cfd.keys(), tables, strict=True):
            if counts.samples:  # asking a ConditionalFreqDist for a condition adds an empty one
                self[condition] = self._distribution(condition, counts)

    def __missing__(self, condition: Hashable) -> ProbDistI:
        found = longest_match(self, condition)
        return self._distribution(condition, NO_COUNTS) if found is None else found

    def _distribution(self, condition: Hashable, counts: SampleCounts) -> KatzProbDist:
        lower = for_history(self.backoff, condition)
        return KatzProbDist.__new__(KatzProbDist)._set_up(counts, None, self._c_dagger, lower)

    def _state(self) -> State:
        cfd = {condition: dist._counts.as_dict() for condition, dist in self.items()}
        return {"cfd": cfd, "backoff": self.backoff, "k": self._k}
