"""Whether two models really differ, judged by their predictions on the same items.

This is the paired permutation test. If the models were equally good, it would be mere chance which
of them made which prediction. So the p-value is the share of all the ways to swap their predictions
that leave the two at least as far apart as they really are.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from nltk_ext.core.arrays import Floats
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.evaluate.cross_validation import CrossValidation
from nltk_ext.evaluate.intervals import Interval, bootstrap, normal_interval
from nltk_ext.evaluate.partition import random_state
from nltk_ext.evaluate.report import PrintedResult, Report

SHUFFLES = 9999
_MAX_EXACT = 30_000  # disagreements; the time to count all outcomes grows as the square


@dataclass(frozen=True, repr=False)
class PairedTest(PrintedResult):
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

    If the models were equally good, they could swap their predictions on any document, sentence or
    group. The p-value is the share of such swaps that leave them at least as far apart.

    :param same_items: the classifiers' documents differ, but only as two sets of features do.
    """
    one, other = report_of(first), report_of(second)
    one._check_paired(other, same_items)
    metric = one._checked_metric(metric)
    scores = one.score(metric), other.score(metric)
    if not all(map(math.isfinite, scores)):
        raise InvalidValueError("a model gives some word the probability 0, so it cannot be tested")
    if metric == "accuracy":
        # One more win for each model keeps the interval honest on few items (Bonett and Price).
        sizes = np.append(one._sum_by_unit(np.ones(len(one._units))), [1, 1])
        low, high = normal_interval(np.append(_wins(one, other), [1, -1]), sizes, level)
        interval = Interval(max(low, -1.0), min(high, 1.0))
    else:
        ours, theirs = one._statistic(metric), other._statistic(metric)
        interval = bootstrap(lambda w: ours(w) - theirs(w), one._unit_count, level, seed)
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
        if len(wins) == len(one._units):  # each unit is one decision
            return _exact_p_value(wins), "McNemar's exact test"
        if np.abs(wins).sum() <= _MAX_EXACT:
            return _exact_p_value(wins), "exact permutation test"
    difference = one._difference_after_swaps(other, metric)
    units, random = one._unit_count, random_state(seed)
    observed = abs(difference(np.zeros(units, bool))) * (1 - 1e-9)  # rounding must not lose a tie
    as_large = 0
    for _ in range(SHUFFLES):
        coins = np.unpackbits(np.frombuffer(random.bytes(units // 8 + 1), np.uint8), count=units)
        as_large += abs(difference(coins.view(bool))) >= observed
    return (as_large + 1) / (SHUFFLES + 1), f"permutation test, {SHUFFLES:,} shuffles"


def holm(p_values: list[float]) -> list[float]:
    """The Holm-Bonferroni correction: the p-values, raised to allow for the number of tests.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    raised = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(raised, 1)[np.argsort(order)].tolist()  # type: ignore[no-any-return]


def _wins(one: Report, other: Report) -> Floats:
    """For each unit, how many more decisions the first model has right than the other."""
    return one._sum_by_unit(one._is_right) - other._sum_by_unit(other._is_right)


def _exact_p_value(wins: Floats) -> float:
    """The permutation test's exact p-value for accuracy.

    Swapping at random gives each unit's margin to either model by the toss of a coin. The units
    with one margin then make a binomial distribution, and the total is the convolution of those.
    """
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
