"""The report on a classifier, and the part of it that the report on a tagger shares."""

import reprlib
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import cached_property, partial
from itertools import compress
from typing import Any, ClassVar, NamedTuple

import numpy as np

from nltk_ext.classify.features.documents import check_labels
from nltk_ext.core.arrays import Bools, Ints, int_array, sums_by
from nltk_ext.core.checks import whole_number
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.model_file.pickles import old_pickle_error
from nltk_ext.core.plotting import Axes
from nltk_ext.core.table import Figures, Table
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.evaluate.heatmap import draw_confusions
from nltk_ext.evaluate.intervals import Interval, Statistic, bootstrap, proportion_interval
from nltk_ext.evaluate.metrics import (
    Scores,
    label_counts,
    macro_average,
    metric_value,
    precision_recall_f1,
)
from nltk_ext.evaluate.partition import Keys, as_list, group_ids, key_ids, select
from nltk_ext.evaluate.report import Report

_MAX_PRINTED_LABELS = 50
_MAX_MATRIX_LABELS = 12  # a wider confusion matrix does not fit a terminal
_EXAMPLES = 2
_EXCERPT = 60  # characters


class LabelRow(NamedTuple):
    label: Any
    precision: float
    recall: float
    f1: float
    support: int  # how often it is the gold label


class Contingency(NamedTuple):
    """The true and false positives and negatives of one label against the rest."""

    tp: int
    fp: int
    fn: int
    tn: int


class Confusion(NamedTuple):
    """One kind of error: a gold label, and the label that was predicted in its place."""

    gold: Any
    predicted: Any
    errors: int
    share: float  # of all the errors
    examples: str


class LabelReport(Report):
    """Figures about decisions that each have one right label.

    :ivar labels: those that are gold or predicted, sorted if they can be.
    :ivar gold: the right label of each decision. `predicted` has the model's.
    """

    metrics: ClassVar[tuple[str, ...]] = ("accuracy", "macro_precision", "macro_recall", "macro_f1")
    _NOUN: ClassVar[str] = "label"
    _NONE_IS_A_LABEL: ClassVar[bool] = True

    def _count(self, gold: list[Any], predicted: list[Any], units: Ints) -> None:
        """Give the labels ids in their sorted order, and count the right and wrong decisions."""
        found: Vocabulary[Any] = Vocabulary()
        gold_ids = key_ids(gold, len(gold), "gold", found)
        predicted_ids = key_ids(predicted, len(gold), "predicted", found)
        check_labels(found)
        _check_same_types(list(found), gold_ids, predicted_ids)
        self.labels = [label for label in found if label is not None or self._NONE_IS_A_LABEL]
        with suppress(TypeError):
            self.labels = sorted(self.labels)
        # Where None is not a label, it still needs an id, and gets the one after the labels'.
        self._ids: Vocabulary[Any] = Vocabulary.of([*self.labels, *found])
        sorted_ids = int_array([*self._ids.ids(found)])
        self._gold, self._predicted = sorted_ids[gold_ids], sorted_ids[predicted_ids]
        self.gold, self.predicted, self._units = gold, predicted, units
        self._is_right: Bools = self._gold == self._predicted
        self._counts = label_counts(self._gold, self._predicted, len(self.labels))
        self._support = np.bincount(self._gold, minlength=len(self._ids))

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        if "_is_right" not in attributes:
            raise old_pickle_error(self)
        vars(self).update(attributes)

    @property
    def accuracy(self) -> float:
        """The share of right decisions."""
        return float(self._is_right.mean())

    @cached_property
    def per_label(self) -> Figures[LabelRow]:
        """Precision, recall, F1 and support of each label."""
        columns = *precision_recall_f1(self._counts).tolist(), self._support.tolist()
        return Figures(map(LabelRow, self.labels, *columns), (self._NOUN, *LabelRow._fields[1:]))

    @property
    def macro(self) -> Scores:
        """The means over the labels, each of which counts the same."""
        return macro_average(self._counts)

    @property
    def micro(self) -> Scores:
        """The scores of the sum of the labels' contingency tables."""
        return macro_average(self._counts.sum(axis=1, keepdims=True))

    @property
    def weighted(self) -> Scores:
        """The means over the labels, each of which counts as often as it is gold."""
        support = self._support[: len(self.labels)]
        return Scores(*np.average(precision_recall_f1(self._counts), 1, support).tolist())

    def contingency(self, label: Hashable) -> Contingency:
        """The true and false positives and negatives, with `label` as the positive class."""
        if label not in self.labels:
            raise InvalidValueError(f"{label!r} is not among {reprlib.repr(self.labels)}")
        tp, fp, fn = map(int, self._counts[:, self._ids[label]])
        return Contingency(tp, fp, fn, tn=len(self.gold) - tp - fp - fn)

    def confusion_matrix(self) -> Figures[tuple[Any, ...]]:
        """A row for each gold label: the label, and how often each was predicted for it."""
        counts = self._matrix(np.arange(len(self._ids))).tolist()
        rows = [(str(label), *row) for label, row in zip(self.labels, counts, strict=False)]
        return Figures(rows, ("gold \\ predicted", *map(str, self._ids)))

    def confusions(self, n: int = 10) -> Figures[Confusion]:
        """The `n` commonest kinds of error, with examples."""
        wrong, names = np.flatnonzero(~self._is_right), list(self._ids)
        kinds = self._gold[wrong] * len(names) + self._predicted[wrong]
        distinct, counts = np.unique(kinds, return_counts=True)
        rows = []
        for i in np.argsort(-counts, kind="stable")[: whole_number(n, "n")]:
            gold, predicted = divmod(int(distinct[i]), len(names))
            count, examples = int(counts[i]), self._examples(wrong[kinds == distinct[i]])
            rows.append(
                Confusion(names[gold], names[predicted], count, count / len(wrong), examples)
            )
        return Figures(rows, Confusion._fields, "Commonest confusions")

    def interval(self, metric: str | None = None, level: float = 0.95, seed: int = 0) -> Interval:
        """Wilson's interval for accuracy, and the bootstrap's for a macro mean."""
        if (metric := self._checked_metric(metric)) == "accuracy":
            return self._accuracy_interval(np.ones(len(self._is_right), bool), level)
        low, high = bootstrap(self._statistic(metric), self._unit_count, level, seed)
        return Interval(max(low, 0.0), min(high, 1.0))

    def label_intervals(self, level: float = 0.95) -> Table[tuple[Any, ...]]:
        """For each label, the intervals of its precision, recall and F1."""
        rows = []
        for i, label in enumerate(self.labels):
            chosen, gold = self._predicted == i, self._gold == i
            # P, R and J = tp / (tp + fp + fn) are each the accuracy on some of the decisions.
            # F1 is not, but it equals 2J / (1 + J).
            P, R, J = (self._accuracy_interval(s, level) for s in (chosen, gold, chosen | gold))
            rows.append((label, P, R, Interval(*(2 * end / (1 + end) for end in J))))
        return Table(rows, (self._NOUN, *Scores._fields), f"{100 * level:g}% intervals")

    def plot(self, ax: Axes | None = None, most: int = 20) -> Axes:
        """Draw the confusion matrix of the `most` commonest labels. Returns the matplotlib Axes."""
        sizes = self._support + np.bincount(self._predicted, minlength=len(self._ids))
        shown = np.sort(np.argsort(-sizes, kind="stable")[: whole_number(most, "most", minimum=1)])
        names = select(list(self._ids), shown)
        part = f", the {len(shown)} commonest of {len(sizes)}" if len(shown) < len(sizes) else ""
        title = f"Accuracy {self.accuracy:.2%}{part}"
        counts, support = self._matrix(shown), self._support[shown]
        if part:  # so that each row still adds up to its label's support
            counts = np.column_stack([counts, support - counts.sum(axis=1)])
        return draw_confusions(ax, names, counts, support, title)

    def as_dict(self) -> dict[str, Any]:
        """The main figures, as plain data for JSON."""
        return {
            "size": len(self.gold),
            "accuracy": self.accuracy,
            "interval": list(self.interval()),
            **{name: getattr(self, name)._asdict() for name in ("macro", "micro", "weighted")},
            "per_label": [row._asdict() for row in self.per_label],
            "confusions": [row._asdict() for row in self.confusions()],
            **self._copies_as_dict(),
        }

    def _examples(self, decisions: Ints) -> str:
        """A few of these decisions as text, for the table of confusions."""
        raise NotImplementedError

    def _matrix(self, shown: Ints) -> Ints:
        """The confusion matrix of the labels `shown`. All others are counted as one, and cut."""
        size, row = len(shown) + 1, np.full(len(self._ids), len(shown))
        row[shown] = np.arange(len(shown))
        cells = np.bincount(row[self._gold] * size + row[self._predicted], minlength=size**2)
        return cells.reshape(size, size)[:-1, :-1]

    def _accuracy_interval(self, among: Bools, level: float) -> Interval:
        """The interval of the accuracy on the decisions that `among` marks."""
        units = self._units[among]
        trials = sums_by(units, np.ones(len(units)), 0)
        return proportion_interval(sums_by(units, self._is_right[among], 0), trials, level)

    def _statistic(self, metric: str) -> Statistic:
        counts = partial(label_counts, self._gold, self._predicted, len(self.labels))
        return lambda unit_weights: metric_value(counts(unit_weights[self._units]), metric)

    def _difference_after_swaps(self, other: LabelReport, metric: str) -> Callable[[Bools], float]:
        ids: Vocabulary[Any] = Vocabulary.of([*self.labels, *other.labels])
        size = len(ids)
        gold, ours, theirs = (
            int_array([*ids.ids(labels)]) for labels in (self.gold, self.predicted, other.predicted)
        )
        our_counts, their_counts = label_counts(gold, ours, size), label_counts(gold, theirs, size)
        differ = ours != theirs  # a swap changes nothing where the models agree
        gold, ours, theirs, units = (a[differ] for a in (gold, ours, theirs, self._units))

        def difference(is_swapped: Bools) -> float:
            swaps = is_swapped[units].astype(float)
            gain = label_counts(gold, theirs, size, swaps) - label_counts(gold, ours, size, swaps)
            return metric_value(our_counts + gain, metric) - metric_value(
                their_counts - gain, metric
            )

        return difference

    def _why_not_paired(self, other: LabelReport) -> str | None:
        return None if self.gold == other.gold else "they are not of the same items in one order"

    def _headline(self) -> str:
        right = f"{np.count_nonzero(self._is_right):,} of {len(self._is_right):,}"
        return f"Accuracy {self.accuracy:.4f} ({right}), 95% interval {self.interval()}"

    def _label_table(self) -> Table[Any]:
        return label_table(self.per_label, self.macro, self.micro, len(self.gold))


def label_table(per_label: Table[LabelRow], macro: Scores, micro: Scores, total: int) -> Table[Any]:
    """The rows of the commonest labels, and then the means, for printing."""
    rows, title = list(per_label), ""
    if len(rows) > _MAX_PRINTED_LABELS:
        title = f"The {_MAX_PRINTED_LABELS} commonest of {len(rows):,}; per_label has all"
        rows = sorted(rows, key=lambda row: -row.support)[:_MAX_PRINTED_LABELS]
    rows = [row._replace(label=str(row.label)) for row in rows]
    for name, scores in (("(macro mean)", macro), ("(micro mean)", micro)):
        rows.append(LabelRow(name, *scores, total))
    return Figures(rows, per_label.columns, title)


class ClassifierReport(LabelReport):
    """A classifier's labels against the right ones. `evaluate` makes one from the classifier.

    :param documents: what was classified, to show with the errors.
    :param groups: for each item its source, if the items of one source are not independent.

    >>> report = ClassifierReport(gold=["a", "a", "b"], predicted=["a", "b", "b"])
    >>> report.contingency("b")
    Contingency(tp=1, fp=1, fn=0, tn=1)
    """

    def __init__(
        self,
        gold: Iterable[Hashable],
        predicted: Iterable[Hashable],
        *,
        documents: Iterable[Any] | None = None,
        groups: Keys | None = None,
    ) -> None:
        gold = as_list(gold, "gold")
        self._count(gold, as_list(predicted, "predicted"), group_ids(groups, len(gold)))
        self._documents = None if documents is None else as_list(documents, "documents")
        if self._documents is not None and len(self._documents) != len(gold):
            raise InvalidValueError(
                f"there are {len(gold):,} labels, but {len(self._documents):,} documents"
            )

    def errors(self) -> Table[tuple[int, Any, Any, str]]:
        """Each wrong decision: its index among the items, both labels, and the document's start."""
        wrong = np.flatnonzero(~self._is_right).tolist()
        rows = [(i, self.gold[i], self.predicted[i], self._excerpt(i)) for i in wrong]
        return Table(rows, ("item", "gold", "predicted", "document"))

    def _excerpt(self, i: int) -> str:
        if self._documents is None:
            return f"item {i}"
        document = self._documents[i]
        if isinstance(document, list | tuple):
            document = " ".join(map(str, document[:_EXCERPT]))
        text = document if isinstance(document, str) else reprlib.repr(document)
        text = " ".join(text[: 10 * _EXCERPT].split())
        return text if len(text) <= _EXCERPT else text[: _EXCERPT - 1] + "…"

    def _examples(self, decisions: Ints) -> str:
        return " | ".join(map(self._excerpt, decisions[:_EXAMPLES].tolist()))

    def _has_other_documents(self, other: ClassifierReport) -> bool:
        """Equal gold labels are no proof: data that is sorted by label has them in every part."""
        if self._documents is None or other._documents is None:
            return False
        with suppress(ValueError):  # arrays are neither equal nor unequal
            return self._documents != other._documents
        return not all(map(np.array_equal, self._documents, other._documents))

    def _summary(self) -> dict[str, Any]:
        return {"accuracy": self.accuracy, "macro_f1": self.macro.f1}

    def _tables(self) -> list[Table[Any]]:
        is_narrow = len(self.labels) <= _MAX_MATRIX_LABELS
        return [self._label_table(), self.confusion_matrix() if is_narrow else self.confusions()]


def _check_same_types(labels: list[Any], gold: Ints, predicted: Ints) -> None:
    """Refuse a gold "1" beside a predicted 1, which would silently count as an error."""
    is_gold, is_predicted = (
        np.bincount(ids, minlength=len(labels)) > 0 for ids in (gold, predicted)
    )
    missed = {str(label): label for label in compress(labels, is_gold & ~is_predicted)}
    for label in compress(labels, is_predicted & ~is_gold):
        if label is not None and str(label) in missed:
            raise InvalidValueError(
                f"the gold label {missed[str(label)]!r} and the predicted {label!r} differ only in "
                "their types; convert one side"
            )
