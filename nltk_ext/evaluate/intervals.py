"""Confidence intervals.

What is taken to be sampled independently is a unit: a document, a sentence or a group. An argument
such as `sums` or `hits` has one number for each unit.
"""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats
from nltk_ext.core.checks import non_negative
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.evaluate.partition import random_state

type Statistic = Callable[[Floats], float]  # a score, given how many times each unit counts

BOOTSTRAP_SAMPLES = 1000


class Interval(NamedTuple):
    """The ends of a confidence interval."""

    low: float
    high: float

    def __str__(self) -> str:
        digits = 4 if abs(self.high) < 100 else 2
        return f"{self.low:.{digits}f} to {self.high:.{digits}f}"


def z_score(level: float) -> float:
    """How many standard deviations on each side hold `level` of a normal distribution."""
    if not 0 < non_negative(level, "level") < 1:
        raise InvalidValueError(f"level must lie between 0 and 1, as 0.95 does, not {level!r}")
    return -NormalDist().inv_cdf((1 - level) / 2)


def wilson(p: float, n: float, level: float) -> Interval:
    """Wilson's score interval for a proportion `p` of `n` independent trials.

    >>> print(wilson(0.8, 100, 0.95))
    0.7112 to 0.8666
    """
    z = z_score(level)
    centre = (n * p + z**2 / 2) / (n + z**2)
    margin = z * math.sqrt(n * p * (1 - p) + z**2 / 4) / (n + z**2)
    return Interval(centre - margin if p > 0 else 0.0, centre + margin if p < 1 else 1.0)


def ratio_variance(sums: Floats, sizes: Floats) -> float:
    """The variance of Σ sums / Σ sizes, from how the units differ. NaN if there is only one."""
    if (m := int(np.count_nonzero(sizes))) < 2:
        return math.nan
    n = sizes.sum()
    return float(m / (m - 1) * ((sums - sums.sum() / n * sizes) ** 2).sum() / n**2)


def proportion_interval(hits: Floats, trials: Floats, level: float) -> Interval:
    """Wilson's interval for Σ hits / Σ trials, allowing for errors that cluster within units.

    Such trials tell less than independent ones. So n is lowered to the effective sample size: the
    number of independent trials that would give the variance that is seen between the units.
    """
    n = float(trials.sum())
    p = float(hits.sum()) / (n or 1)
    if trials.max(initial=0) > 1:
        if p in (0, 1):  # no variance can be seen, so count each unit as one trial
            n = float(np.count_nonzero(trials))
        elif (variance := ratio_variance(hits, trials)) > 0:
            n = min(n, p * (1 - p) / variance)
    return wilson(p, n, level)


def normal_interval(sums: Floats, sizes: Floats, level: float) -> Interval:
    """The normal interval for Σ sums / Σ sizes. One unit alone sets no bounds."""
    mean, variance = float(sums.sum() / sizes.sum()), ratio_variance(sums, sizes)
    margin = z_score(level) * (math.inf if math.isnan(variance) else math.sqrt(variance))
    return Interval(mean - margin, mean + margin)


def bootstrap(statistic: Statistic, unit_count: int, level: float, seed: int) -> Interval:
    """The percentile bootstrap: the middle `level` of the statistic's values on resampled units.

    The interval is shifted so that its median is the score itself. Without that it would lie too
    high, since a mean over labels rises when a sample happens to lack the rare ones.
    """
    z_score(level)  # which checks the level
    random = random_state(seed)
    draws = (random.randint(unit_count, size=unit_count) for _ in range(BOOTSTRAP_SAMPLES))
    values = [statistic(np.bincount(drawn, minlength=unit_count).astype(float)) for drawn in draws]
    low, median, high = np.quantile(values, [(1 - level) / 2, 0.5, (1 + level) / 2]).tolist()
    shift = statistic(np.ones(unit_count)) - median
    return Interval(low + shift, high + shift)
