"""The base classes of the smoothed distributions, and sums over any distribution.

A distribution that was given no `bins` cannot know how many samples are unseen. It treats them all
as one outcome, its "unseen class", and `prob` gives any unseen sample the mass of the whole class.
"""

import math
import random
from collections.abc import Collection, Hashable
from typing import Any

from nltk.probability import FreqDist, ProbDistI

from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.saving import Savable
from nltk_ext.core.table import Table
from nltk_ext.probability.counts import SampleCounts, freqdist_of
from nltk_ext.probability.formulas import DiscountedCounts

type Steps = list[tuple[str, float]]

NOVEL = object()  # a sample that no distribution has seen
_ROUNDING = 1e-12
_TOO_SMALL_TO_SUBTRACT = 1e-5


class SmoothedProbDist(Savable, ProbDistI):
    """A distribution that keeps some probability for samples that it has not seen."""

    SUM_TO_ONE = False  # as in NLTK, this says whether the probabilities of `samples()` do

    def samples(self) -> Collection[Any]:
        """The known samples that have a probability above 0."""
        raise NotImplementedError

    def max(self) -> Any:
        """The likeliest of `samples()`."""
        probs = self._choices()
        values = [*probs.values()]
        return [*probs][values.index(max(values))]

    def generate(self) -> Any:
        """One of `samples()`, drawn in proportion to `prob`. An unseen sample is never drawn."""
        probs = self._choices()
        return random.choices([*probs], [*probs.values()])[0]

    def _choices(self) -> dict[Hashable, float]:
        if not (probs := self._sample_probs()):
            raise InvalidValueError("this distribution has seen no samples to choose from")
        return probs

    def _sample_probs(self) -> dict[Hashable, float]:
        samples = self.samples()
        return dict(zip(samples, map(self.prob, samples), strict=True))

    def _sources(self) -> list[ProbDistI]:
        """The distributions whose seen samples, taken together, make up `samples()`."""
        return [self]

    def _is_in_unseen_class(self, sample: Hashable) -> bool:
        """Whether `prob(sample)` is the mass of the whole unseen class."""
        raise NotImplementedError

    def _sum_outside(self, samples: Collection[Hashable]) -> float:
        """`mass_outside` as a sum over the other samples, for when 1 − Σ would lose its digits."""
        raise NotImplementedError


class CountedProbDist(SmoothedProbDist):
    """P(sample) = c† / divisor for a sample that was seen c times.

    The spare bins, which are those that hold no seen sample, share what is left.
    """

    _freqdist: FreqDist | None = None

    def __init__(self, counts: SampleCounts, spare: int | None, c_dagger: DiscountedCounts) -> None:
        self._counts = counts
        self._spare_bins = spare
        self._c_dagger = c_dagger
        self._probs: dict[Hashable, float] | None = None
        self._unseen_prob = 0.0  # set with _probs

    def _normalisation(self) -> tuple[float, float]:
        """The divisor, and the total probability that it leaves for the unseen samples."""
        raise NotImplementedError

    def prob(self, sample: Hashable) -> float:
        """The probability of `sample`."""
        return (self._probs or self._seen_probs()).get(sample, self._unseen_prob)

    def _seen_probs(self) -> dict[Hashable, float]:
        """The probability of each seen sample, tabulated when it is first needed."""
        if self._probs is None:
            samples, values, N = self._counts
            divisor, unseen_mass = self._normalisation()
            by_count = {c: self._c_dagger.get(c, c) / divisor for c in N}
            self._unseen_prob = unseen_mass / (self._spare_bins or 1)
            self._probs = dict(zip(samples, map(by_count.__getitem__, values), strict=True))
        return self._probs

    def samples(self) -> Collection[Any]:
        """The samples that were seen."""
        return (self._probs or self._seen_probs()).keys()

    def _sample_probs(self) -> dict[Hashable, float]:
        return self._seen_probs()

    def discount(self) -> float:
        """The total probability of the samples that were not seen."""
        return self._normalisation()[1]

    def freqdist(self) -> FreqDist:
        """A copy of the counts that this distribution is based on."""
        if self._freqdist is None:
            self._freqdist = freqdist_of(self._counts.samples, self._counts.values)
        return self._freqdist

    def table(self) -> Table[tuple[int, int | None, float | None, float]]:
        """For each count c: how many samples have it, its c†, and their total probability."""
        divisor, unseen_mass = self._normalisation()
        rows: list[tuple[int, int | None, float | None, float]]
        rows = [(0, self._spare_bins, None, unseen_mass)]
        for c, n in self._counts.N.items():
            c_dagger = float(self._c_dagger.get(c, c))
            rows.append((c, n, c_dagger, n * c_dagger / divisor))
        return Table(rows, ("c", "N_c", "c†", "mass"))

    def explain(self, sample: Hashable) -> Table[tuple[str, float]]:
        """The steps from the count of `sample` to its probability."""
        c = self._counts.as_dict().get(sample, 0)
        divisor, unseen_mass = self._normalisation()
        steps: Steps = [("count c", c), ("tokens N", sum(self._counts.values))]
        if c:
            steps += [*self._discount_steps(c), ("adjusted count c†", self._c_dagger.get(c, c))]
            steps += [*self._divisor_steps(), ("divisor", divisor)]
            steps += [("P = c† / divisor", self.prob(sample))]
        else:
            steps += [*self._mass_steps(), ("unseen mass", unseen_mass)]
            steps += self._unseen_steps(sample)
        return Table(steps, ("step", "value"), f"P({sample!r})")

    def _discount_steps(self, c: int) -> Steps:
        """The figures that c† follows from."""
        raise NotImplementedError

    def _divisor_steps(self) -> Steps:
        """The figures that the divisor follows from."""
        raise NotImplementedError

    def _mass_steps(self) -> Steps:
        """The figures that the unseen mass follows from."""
        raise NotImplementedError

    def _unseen_steps(self, sample: Hashable) -> Steps:
        spare = 1 if self._spare_bins is None else self._spare_bins
        return [("spare bins", spare), ("P = its share of the unseen mass", self.prob(sample))]

    def _bins(self) -> int | None:
        return None if self._spare_bins is None else len(self._counts.samples) + self._spare_bins

    def _is_in_unseen_class(self, sample: Hashable) -> bool:
        return self._spare_bins is None and sample not in self._seen_probs()

    def _sum_outside(self, samples: Collection[Hashable]) -> float:
        seen = math.fsum(
            prob for sample, prob in self._seen_probs().items() if sample not in samples
        )
        return seen + self._unseen_outside(samples)

    def _unseen_outside(self, samples: Collection[Hashable]) -> float:
        if self._spare_bins is None:
            return self.discount()
        taken = sum(sample not in self._seen_probs() for sample in samples)
        return max(self._spare_bins - taken, 0) * self.prob(NOVEL)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} based on {sum(self._counts.values)} samples>"


def is_in_unseen_class(dist: ProbDistI, sample: Hashable) -> bool:
    """Whether `dist.prob(sample)` is the mass of the whole unseen class."""
    return isinstance(dist, SmoothedProbDist) and dist._is_in_unseen_class(sample)


def sources(dist: ProbDistI) -> list[ProbDistI]:
    """As `SmoothedProbDist._sources`, for any distribution."""
    return dist._sources() if isinstance(dist, SmoothedProbDist) else [dist]


def has_no_data(dist: ProbDistI) -> bool:
    """Whether `dist` gives 0 to everything, as NLTK's MLE does for a context that it never saw."""
    return not isinstance(dist, SmoothedProbDist) and not dist.samples() and not dist.prob(NOVEL)


def mass_outside(dist: ProbDistI, samples: Collection[Hashable]) -> float:
    """The probability that `dist` gives to everything but `samples`: 1 − Σ P(sample)."""
    probs = list(map(dist.prob, samples))
    if dist.prob(NOVEL) in probs and is_in_unseen_class(dist, NOVEL):
        # The unseen class has endless members, so leaving out a few does not lower its mass.
        probs = [dist.prob(sample) for sample in samples if not is_in_unseen_class(dist, sample)]
    rest = 1 - math.fsum(probs)
    if rest > _TOO_SMALL_TO_SUBTRACT:
        return 0.0 if rest == 1 and has_no_data(dist) else rest
    samples = set(samples)
    if isinstance(dist, SmoothedProbDist):
        return dist._sum_outside(samples)
    listed = math.fsum(dist.prob(sample) for sample in dist.samples() if sample not in samples)
    return rest if rest - listed > _ROUNDING else listed
