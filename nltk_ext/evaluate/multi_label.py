"""The report on a classifier that gives each document a set of labels."""

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, partial
from operator import eq
from typing import Any, ClassVar

import numpy as np

from nltk_ext.classify.multi_label import in_order, label_set
from nltk_ext.core.arrays import Bools, Floats, Ints, sums_by
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.table import Figures, Table
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.evaluate.intervals import Interval, Statistic, bootstrap, proportion_interval
from nltk_ext.evaluate.labels import LabelRow, label_table
from nltk_ext.evaluate.metrics import Scores, macro_average, precision_recall_f1
from nltk_ext.evaluate.partition import Keys, as_list, group_ids
from nltk_ext.evaluate.report import Report

type _Sets = list[frozenset[Hashable]]


class MultiLabelReport(Report):
    """A classifier's sets of labels against the right ones. Each label is a yes-or-no decision.

    :ivar labels: those that are gold or predicted, sorted.

    >>> report = MultiLabelReport(gold=[{"a", "b"}, {"a"}], predicted=[{"a"}, {"a"}])
    >>> round(report.micro.f1, 4), report.macro.f1, report.accuracy
    (0.8, 0.5, 0.5)
    """

    metrics: ClassVar = ("micro_f1", "macro_f1", "macro_precision", "macro_recall", "accuracy")

    def __init__(
        self, gold: Iterable[Any], predicted: Iterable[Any], *, groups: Keys | None = None
    ) -> None:
        self.gold = list(map(label_set, as_list(gold, "gold")))
        self.predicted = list(map(label_set, as_list(predicted, "predicted")))
        if len(self.gold) != len(self.predicted):
            raise InvalidValueError(
                f"gold has {len(self.gold):,} items, but predicted has {len(self.predicted):,}"
            )
        self.labels = in_order(frozenset().union(*self.gold, *self.predicted))
        self._units = group_ids(groups, len(self.gold))
        self._outcomes = _outcomes(self.gold, self.predicted, self.labels)
        self._is_right = np.array(list(map(eq, self.gold, self.predicted)))
        self._counts = _counts(self._outcomes, len(self.labels), np.ones(len(self.gold)))

    @property
    def accuracy(self) -> float:
        """The share of documents whose whole set of labels is right."""
        return float(self._is_right.mean())

    @property
    def micro(self) -> Scores:
        """The scores of all the decisions together, in which the common labels count most."""
        return macro_average(self._counts.sum(axis=1, keepdims=True))

    @property
    def macro(self) -> Scores:
        """The means over the labels, each of which counts the same."""
        return macro_average(self._counts)

    @cached_property
    def per_label(self) -> Figures[LabelRow]:
        """Precision, recall, F1 and support of each label."""
        tp, _, fn = self._counts
        columns = *precision_recall_f1(self._counts).tolist(), (tp + fn).astype(int).tolist()
        return Figures(map(LabelRow, self.labels, *columns), LabelRow._fields)

    def errors(self) -> Table[tuple[int, list[Any], list[Any]]]:
        """Each item with a mistake: its index, the labels that it lacks, and those too many."""
        pairs = enumerate(zip(self.gold, self.predicted, strict=True))
        rows = [(i, in_order(g - p), in_order(p - g)) for i, (g, p) in pairs if g != p]
        return Table(rows, ("item", "missed", "extra"))

    def interval(self, metric: str | None = None, level: float = 0.95, seed: int = 0) -> Interval:
        """Wilson's interval for accuracy, and the bootstrap's for the others."""
        if (metric := self._checked_metric(metric)) == "accuracy":
            trials = self._sum_by_unit(np.ones(len(self.gold)))
            return proportion_interval(self._sum_by_unit(self._is_right), trials, level)
        low, high = bootstrap(self._statistic(metric), self._unit_count, level, seed)
        return Interval(max(low, 0.0), min(high, 1.0))

    def as_dict(self) -> dict[str, Any]:
        """The main figures, as plain data for JSON."""
        return {
            "size": len(self.gold),
            **self._summary(),
            "interval": list(self.interval()),
            **{name: getattr(self, name)._asdict() for name in ("macro", "micro")},
            "per_label": [row._asdict() for row in self.per_label],
            **self._copies_as_dict(),
        }

    def _statistic(self, metric: str) -> Statistic:
        if metric == "accuracy":
            return lambda weights: float(np.average(self._is_right, weights=weights[self._units]))
        counts = partial(_counts, self._outcomes, len(self.labels))
        return lambda weights: _score(counts(weights[self._units]), metric)

    def _difference_after_swaps(self, other: Any, metric: str) -> Callable[[Bools], float]:
        labels = in_order({*self.labels, *other.labels})
        ours, theirs = (
            partial(_counts, _outcomes(self.gold, report.predicted, labels), len(labels))
            for report in (self, other)
        )
        wins = self._is_right.astype(float) - other._is_right

        def difference(is_swapped: Bools) -> float:
            swaps = is_swapped[self._units].astype(float)
            if metric == "accuracy":
                return float((wins * (1 - 2 * swaps)).mean())
            first, second = ours(1 - swaps) + theirs(swaps), ours(swaps) + theirs(1 - swaps)
            return _score(first, metric) - _score(second, metric)

        return difference

    def _why_not_paired(self, other: MultiLabelReport) -> str | None:
        return None if self.gold == other.gold else "they are not of the same items in one order"

    def _summary(self) -> dict[str, Any]:
        return {"micro_f1": self.micro.f1, "macro_f1": self.macro.f1, "accuracy": self.accuracy}

    def _headline(self) -> str:
        exact = f"{np.count_nonzero(self._is_right):,} of {len(self.gold):,}"
        return (
            f"Micro-F1 {self.micro.f1:.4f}, 95% interval {self.interval()}\n"
            f"All the labels are right for {exact} documents ({self.accuracy:.4f})"
        )

    def _tables(self) -> list[Table[Any]]:
        return [label_table(self.per_label, self.macro, self.micro, sum(map(len, self.gold)))]


def _outcomes(gold: _Sets, predicted: _Sets, labels: list[Any]) -> Ints:
    """A row for each true positive, false positive and false negative: its item, kind and label."""
    ids: Vocabulary[Hashable] = Vocabulary.of(labels)
    rows = [
        (item, kind, ids[label])
        for item, (g, p) in enumerate(zip(gold, predicted, strict=True))
        for kind, some in enumerate((g & p, p - g, g - p))
        for label in some
    ]
    return np.array(rows, np.int64).reshape(-1, 3)


def _counts(outcomes: Ints, label_count: int, weights: Floats) -> Floats:
    """The rows tp, fp and fn, with a column for each label, if each item has a weight."""
    items, kinds, labels = outcomes.T
    sums = sums_by(kinds * label_count + labels, weights[items], 3 * label_count)
    return sums.reshape(3, label_count)


def _score(counts: Floats, metric: str) -> float:
    """A metric such as "micro_f1" or "macro_recall"."""
    average, name = metric.split("_")
    counts = counts.sum(axis=1, keepdims=True) if average == "micro" else counts
    return float(getattr(macro_average(counts), name))
