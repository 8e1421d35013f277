"""What the smoothed distributions share."""

import math
import random
from collections.abc import Collection, Hashable
from typing import Any

from nltk.probability import FreqDist, ProbDistI

from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.saving import Savable
from nltk_ext.core.table import Table
from nltk_ext.probability.counts import Counts, freqdist_of
from nltk_ext.probability.formulas import AdjustedCounts

Steps = list[tuple[str, float]]

NOVEL = object()  # a sample that no distribution has seen
_ROUNDING = 1e-12
_FEW_DIGITS_LEFT = 1e-5


class SmoothedProbDist(Savable, ProbDistI):
    """A distribution that keeps some probability for samples that it has not seen."""

    SUM_TO_ONE = False  # as in NLTK, this speaks of `samples()` alone

    def samples(self) -> Collection[Any]:
        """The samples that have a name and a probability above 0."""
        raise NotImplementedError

    def max(self) -> Any:
        """The likeliest of `samples()`."""
        probs = self._choices()
        values = [*probs.values()]
        return [*probs][values.index(max(values))]

    def generate(self) -> Any:
        """One of `samples()`, drawn in proportion to `prob`. Unseen samples have no name."""
        probs = self._choices()
        return random.choices([*probs], [*probs.values()])[0]

    def _choices(self) -> dict[Hashable, float]:
        if not (probs := self._named_probs()):
            raise InvalidValueError("this distribution has seen no samples to choose from")
        return probs

    def _named_probs(self) -> dict[Hashable, float]:
        samples = self.samples()
        return dict(zip(samples, map(self.prob, samples), strict=True))

    def _sources(self) -> list[ProbDistI]:
        """The distributions whose own samples, taken together, are `samples()`."""
        return [self]

    def _lumps(self, sample: Hashable) -> bool:
        """Whether `prob(sample)` is that of one class of all unseen samples, as without `bins`."""
        raise NotImplementedError

    def _sum_outside(self, samples: Collection[Hashable]) -> float:
        """`mass_outside`, by adding up what is outside."""
        raise NotImplementedError


class CountedProbDist(SmoothedProbDist):
    """P(sample) = c† / divisor if it was seen c times; the spare bins share what is left."""

    _freqdist: FreqDist | None = None

    def __init__(self, counts: Counts, spare: int | None, adjusted: AdjustedCounts) -> None:
        self._counts = counts
        self._spare = spare
        self._adjusted = adjusted
        self._probs: dict[Hashable, float] | None = None
        self._unseen_prob = 0.0  # set with _probs

    def _division(self) -> tuple[float, float]:
        """The divisor, and the mass that it leaves for the unseen."""
        raise NotImplementedError

    def prob(self, sample: Hashable) -> float:
        """The probability of `sample`."""
        return (self._probs or self._index()).get(sample, self._unseen_prob)

    def _index(self) -> dict[Hashable, float]:
        """The probability of each seen sample, tabulated when it is first needed."""
        if self._probs is None:
            samples, values, N = self._counts
            divisor, unseen_mass = self._division()
            by_count = {c: self._adjusted.get(c, c) / divisor for c in N}
            self._unseen_prob = unseen_mass / (self._spare or 1)
            self._probs = dict(zip(samples, map(by_count.__getitem__, values), strict=True))
        return self._probs

    def samples(self) -> Collection[Any]:
        """The samples that were seen."""
        return (self._probs or self._index()).keys()

    def _named_probs(self) -> dict[Hashable, float]:
        return self._index()

    def discount(self) -> float:
        """The total probability of the samples that were not seen."""
        return self._division()[1]

    def freqdist(self) -> FreqDist:
        """The counts that this distribution is based on, to be read: a change has no effect."""
        if self._freqdist is None:
            self._freqdist = freqdist_of(self._counts.samples, self._counts.values)
        return self._freqdist

    def table(self) -> Table[tuple[int, int | None, float | None, float]]:
        """For each count c: how many samples have it, its c†, and their total probability."""
        divisor, unseen_mass = self._division()
        rows: list[tuple[int, int | None, float | None, float]]
        rows = [(0, self._spare, None, unseen_mass)]
        for c, n in self._counts.N.items():
            c_dagger = float(self._adjusted.get(c, c))
            rows.append((c, n, c_dagger, n * c_dagger / divisor))
        return Table(rows, ("c", "N_c", "c†", "mass"))

    def explain(self, sample: Hashable) -> Table[tuple[str, float]]:
        """The steps from the count of `sample` to its probability."""
        c = self._counts.as_dict().get(sample, 0)
        divisor, unseen_mass = self._division()
        steps: Steps = [("count c", c), ("tokens N", sum(self._counts.values))]
        if c:
            steps += [("adjusted count c†", self._adjusted.get(c, c)), ("divisor", divisor)]
            steps += [("P = c† / divisor", self.prob(sample))]
        else:
            steps += [("unseen mass", unseen_mass), *self._unseen_steps(sample)]
        return Table(steps, ("step", "value"), f"P({sample!r})")

    def _unseen_steps(self, sample: Hashable) -> Steps:
        spare = 1 if self._spare is None else self._spare
        return [("spare bins", spare), ("P = its share of the unseen mass", self.prob(sample))]

    def _bins(self) -> int | None:
        return None if self._spare is None else len(self._counts.samples) + self._spare

    def _lumps(self, sample: Hashable) -> bool:
        return self._spare is None and sample not in self._index()

    def _sum_outside(self, samples: Collection[Hashable]) -> float:
        seen = math.fsum(prob for sample, prob in self._index().items() if sample not in samples)
        return seen + self._unseen_outside(samples)

    def _unseen_outside(self, samples: Collection[Hashable]) -> float:
        if self._spare is None:
            return self.discount()
        taken = sum(sample not in self._index() for sample in samples)
        return max(self._spare - taken, 0) * self.prob(NOVEL)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} based on {sum(self._counts.values)} samples>"


def lumps(dist: ProbDistI, sample: Hashable) -> bool:
    """Whether `dist` answers for `sample` with the mass of its one class of unseen samples."""
    return isinstance(dist, SmoothedProbDist) and dist._lumps(sample)


def sources(dist: ProbDistI) -> list[ProbDistI]:
    """As `SmoothedProbDist._sources`, for any distribution."""
    return dist._sources() if isinstance(dist, SmoothedProbDist) else [dist]


def is_void(dist: ProbDistI) -> bool:
    """Whether `dist` gives 0 to everything, as NLTK's MLE does for a context that it never saw."""
    return not isinstance(dist, SmoothedProbDist) and not dist.samples() and not dist.prob(NOVEL)


def mass_outside(dist: ProbDistI, samples: Collection[Hashable]) -> float:
    """The probability that `dist` gives to everything but `samples`: 1 − Σ P(sample)."""
    probs = list(map(dist.prob, samples))
    if dist.prob(NOVEL) in probs and lumps(dist, NOVEL):
        # Naming a few members takes nothing from a class that has no limit.
        probs = [dist.prob(sample) for sample in samples if not lumps(dist, sample)]
    rest = 1 - math.fsum(probs)
    if rest > _FEW_DIGITS_LEFT:
        return 0.0 if rest == 1 and is_void(dist) else rest
    samples = set(samples)
    if isinstance(dist, SmoothedProbDist):
        return dist._sum_outside(samples)
    listed = math.fsum(dist.prob(sample) for sample in dist.samples() if sample not in samples)
    return rest if rest - listed > _ROUNDING else listed
