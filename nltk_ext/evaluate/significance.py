"""Whether two models really differ, judged by their answers on the same items."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from nltk_ext.core.arrays import Floats
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.evaluate.cross_validation import CrossValidation
from nltk_ext.evaluate.intervals import Interval, bootstrap, normal_interval
from nltk_ext.evaluate.labels import LabelReport
from nltk_ext.evaluate.partition import random_state
from nltk_ext.evaluate.report import Printed, Report

SHUFFLES = 9999
_MOST_EXACT = 30_000  # disagreements; the time to count all outcomes grows as the square


@dataclass(frozen=True, repr=False)
class PairedTest(Printed):
    """`p_value` is the chance of so large a difference, either way, between equally good models."""

    metric: str
    first: float
    second: float
    difference: float  # first − second
    interval: Interval  # of the difference
    level: float
    p_value: float
    method: str

    def _headline(self) -> str:
        return (
            f"{self.metric} {self.first:.4f} against {self.second:.4f}: difference "
            f"{self.difference:+.4f}, {100 * self.level:g}% interval {self.interval}\n"
            f"p = {self.p_value:.3g} ({self.method})"
        )


def paired_test(
    first: Report | CrossValidation,
    second: Report | CrossValidation,
    metric: str | None = None,
    *,
    level: float = 0.95,
    seed: int = 0,
    same_items: bool = False,
) -> PairedTest:
    """Test two results of `evaluate` or `cross_validate` on the same items against each other.

    If the models were equally good, they could trade their answers on any document, sentence or
    group. The p-value is the share of such trades that leave them at least as far apart.

    :param same_items: the classifiers' documents differ, but only as two sets of features do.
    """
    one, other = report_of(first), report_of(second)
    one._check_paired(other, same_items)
    metric = one._metric(metric)
    scores = one.score(metric), other.score(metric)
    if not all(map(math.isfinite, scores)):
        raise InvalidValueError("a model gives some word the probability 0, so it cannot be tested")
    if metric == "accuracy":
        # One more win for each model keeps the interval honest on few items (Bonett and Price).
        sizes = np.append(one._by_unit(np.ones(len(one._units))), [1, 1])
        low, high = normal_interval(np.append(_wins(one, other), [1, -1]), sizes, level)
        interval = Interval(max(low, -1.0), min(high, 1.0))
    else:
        ours, theirs = one._statistic(metric), other._statistic(metric)
        interval = bootstrap(lambda own: ours(own) - theirs(own), one._unit_count, level, seed)
    p, method = p_value(one, other, metric, seed)
    return PairedTest(metric, *scores, scores[0] - scores[1], interval, level, p, method)


def report_of(result: Any) -> Report:
    """A report, or that of a cross-validation."""
    report = result.report if isinstance(result, CrossValidation) else result
    if not isinstance(report, Report):
        raise InvalidTypeError(
            f"expected a result of evaluate or cross_validate, not {describe(result)}"
        )
    return report


def p_value(one: Report, other: Report, metric: str, seed: int) -> tuple[float, str]:
    """The two-sided p-value, and the name of the method."""
    if metric == "accuracy":
        wins = _wins(one, other)
        if len(wins) == len(one._units):
            return _exact(wins), "McNemar's exact test"
        if np.abs(wins).sum() <= _MOST_EXACT:
            return _exact(wins), "exact permutation test"
    gap, count, random = one._swapped_gap(other, metric), one._unit_count, random_state(seed)
    observed = abs(gap(np.zeros(count, bool))) * (1 - 1e-9)  # a tie counts, whatever the rounding
    coins = (np.frombuffer(random.bytes(count // 8 + 1), np.uint8) for _ in range(SHUFFLES))
    as_far = sum(abs(gap(np.unpackbits(own, count=count).view(bool))) >= observed for own in coins)
    return (as_far + 1) / (SHUFFLES + 1), f"permutation test, {SHUFFLES:,} shuffles"


def holm(p_values: list[float]) -> list[float]:
    """The p-values, raised to allow for how many tests were made.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    raised = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(raised, 1)[np.argsort(order)].tolist()  # type: ignore[no-any-return]


def _wins(one: Report, other: Report) -> Floats:
    """For each unit, how many more decisions the one has right."""
    assert isinstance(one, LabelReport)
    assert isinstance(other, LabelReport)
    return one._by_unit(one._right) - other._by_unit(other._right)


def _exact(wins: Floats) -> float:
    """Each unit's margin goes to either model by the toss of a coin: a sum of binomials."""
    margins, counts = np.unique(np.abs(wins[wins != 0]).astype(int), return_counts=True)
    chances = np.ones(1)  # of each total that the first model may get
    for margin, count in zip(margins.tolist(), counts.tolist(), strict=True):
        spaced = np.zeros(margin * count + 1)
        spaced[::margin] = _fair_binomial(count)
        chances = np.convolve(chances, spaced)
    smaller = int(min(wins[wins > 0].sum(), -wins[wins < 0].sum()))
    return min(2 * float(chances[: smaller + 1].sum()), 1.0)


def _fair_binomial(n: int) -> Floats:
    """The chance of k heads in n tosses, for each k."""
    k = np.arange(1, n + 1)
    logs = np.append(0, np.cumsum(np.log((n - k + 1) / k)))
    odds: Floats = np.exp(logs - logs.max())
    return odds / float(odds.sum())
