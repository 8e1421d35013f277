"""Counting right and wrong labels: the contingency table, precision, recall and F1."""

import reprlib
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import compress
from typing import Any, ClassVar, NamedTuple

import numpy as np

from nltk_ext.classify.features.documents import check_labels
from nltk_ext.core.arrays import Bools, Floats, Ints, int_array, sums_by
from nltk_ext.core.checks import whole_number
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.plotting import Axes
from nltk_ext.core.table import Figures, Table
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.evaluate.heatmap import draw_confusions
from nltk_ext.evaluate.intervals import Interval, Statistic, bootstrap, share_interval
from nltk_ext.evaluate.partition import Keys, listed, numbered, pick, units_of
from nltk_ext.evaluate.report import Report

_MOST_PRINTED_LABELS = 50
_WIDEST_MATRIX = 12
_EXAMPLES = 2
_EXCERPT = 60  # characters


class Scores(NamedTuple):
    """P = tp / (tp + fp), R = tp / (tp + fn) and F1 = 2PR / (P + R). 0 / 0 is taken as 0."""

    precision: float
    recall: float
    f1: float


class LabelRow(NamedTuple):
    label: Any
    precision: float
    recall: float
    f1: float
    support: int  # how often it is the gold label


class Contingency(NamedTuple):
    """The lecture's table, for one label against the rest."""

    tp: int
    fp: int
    fn: int
    tn: int


class Confusion(NamedTuple):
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

    metrics: ClassVar = ("accuracy", "macro_precision", "macro_recall", "macro_f1")
    _NOUN: ClassVar[str] = "label"
    _NONE_IS_A_LABEL: ClassVar[bool] = True

    def _count(self, gold: list[Any], predicted: list[Any], units: Ints) -> None:
        met: Vocabulary[Any] = Vocabulary()
        sides = {"gold": gold, "predicted": predicted}
        ids = [numbered(side, len(gold), name, met) for name, side in sides.items()]
        check_labels(met)
        _check_same_types(list(met), *ids)
        self.labels = [label for label in met if label is not None or self._NONE_IS_A_LABEL]
        with suppress(TypeError):
            self.labels = sorted(self.labels)
        self._ids: Vocabulary[Any] = Vocabulary.of([*self.labels, *met])  # "no tag" comes last
        self._gold, self._predicted = (int_array([*self._ids.ids(met)])[own] for own in ids)
        self.gold, self.predicted, self._units = gold, predicted, units
        self._right: Bools = self._gold == self._predicted
        self._counts = _label_counts(self._gold, self._predicted, None, len(self.labels))

    @property
    def accuracy(self) -> float:
        """The share of right decisions."""
        return float(self._right.mean())

    @cached_property
    def per_label(self) -> Figures[LabelRow]:
        """Precision, recall, F1 and support of each label."""
        columns = *_scores(self._counts).tolist(), self._counts[2].astype(int).tolist()
        return Figures(map(LabelRow, self.labels, *columns), (self._NOUN, *LabelRow._fields[1:]))

    @property
    def macro(self) -> Scores:
        """The means over the labels, each of which counts the same."""
        return _macro(self._counts)

    @property
    def micro(self) -> Scores:
        """The scores of the sum of the labels' contingency tables."""
        return _macro(self._counts.sum(axis=1, keepdims=True))

    @property
    def weighted(self) -> Scores:
        """The means over the labels, each of which counts as often as it is gold."""
        return Scores(*np.average(_scores(self._counts), 1, self._counts[2]).tolist())

    def contingency(self, label: Hashable) -> Contingency:
        """The true and false positives and negatives, with `label` as the positive class."""
        if label not in self.labels:
            raise InvalidValueError(f"{label!r} is not among {reprlib.repr(self.labels)}")
        tp, chosen, support = map(int, self._counts[:, self._ids[label]])
        return Contingency(tp, chosen - tp, support - tp, len(self.gold) - chosen - support + tp)

    def confusion_matrix(self) -> Figures[tuple[Any, ...]]:
        """A row for each gold label: the label, and how often each was predicted for it."""
        counts = self._matrix(np.arange(len(self._ids))).tolist()
        rows = [(str(label), *row) for label, row in zip(self.labels, counts, strict=False)]
        return Figures(rows, ("gold \\ predicted", *map(str, self._ids)))

    def confusions(self, n: int = 10) -> Figures[Confusion]:
        """The `n` commonest kinds of error, with examples."""
        wrong, names = np.flatnonzero(~self._right), list(self._ids)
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
        if (metric := self._metric(metric)) == "accuracy":
            return self._share_interval(np.ones(len(self._right), bool), level)
        low, high = bootstrap(self._statistic(metric), self._unit_count, level, seed)
        return Interval(max(low, 0.0), min(high, 1.0))

    def label_intervals(self, level: float = 0.95) -> Table[tuple[Any, ...]]:
        """For each label, the intervals of its precision, recall and F1."""
        rows = []
        for i, label in enumerate(self.labels):
            chosen, gold = self._predicted == i, self._gold == i
            *own, jaccard = (self._share_interval(s, level) for s in (chosen, gold, chosen | gold))
            # F1 = 2J / (1 + J), where J = tp / (tp + fp + fn) is a plain share.
            rows.append((label, *own, Interval(*(2 * J / (1 + J) for J in jaccard))))
        return Table(rows, (self._NOUN, *Scores._fields), f"{100 * level:g}% intervals")

    def plot(self, ax: Axes | None = None, most: int = 20) -> Axes:
        """Draw the confusion matrix of the `most` commonest labels. Returns the matplotlib Axes."""
        support = np.bincount(self._gold, minlength=len(self._ids))
        sizes = support + np.bincount(self._predicted, minlength=len(self._ids))
        shown = np.sort(np.argsort(-sizes, kind="stable")[: whole_number(most, "most", minimum=1)])
        names = pick(list(self._ids), shown)
        part = f", the {len(shown)} commonest of {len(sizes)}" if len(shown) < len(sizes) else ""
        title = f"Accuracy {self.accuracy:.2%}{part}"
        return draw_confusions(ax, names, self._matrix(shown), support[shown], title)

    def as_dict(self) -> dict[str, Any]:
        """The main figures, as plain data for JSON."""
        return {
            "size": len(self.gold),
            "accuracy": self.accuracy,
            "interval": list(self.interval()),
            **{name: getattr(self, name)._asdict() for name in ("macro", "micro", "weighted")},
            "per_label": [row._asdict() for row in self.per_label],
            "confusions": [row._asdict() for row in self.confusions()],
            **self._copies_figure(),
        }

    def _examples(self, places: Ints) -> str:
        raise NotImplementedError

    def _matrix(self, shown: Ints) -> Ints:
        size, place = len(shown) + 1, np.full(len(self._ids), len(shown))
        place[shown] = np.arange(len(shown))
        cells = np.bincount(place[self._gold] * size + place[self._predicted], minlength=size**2)
        return cells.reshape(size, size)[:-1, :-1]

    def _share_interval(self, among: Bools, level: float) -> Interval:
        units = self._units[among]
        trials = sums_by(units, np.ones(len(units)), 0)
        return share_interval(sums_by(units, self._right[among], 0), trials, level)

    def _statistic(self, metric: str) -> Statistic:
        def statistic(weights: Floats) -> float:
            own = weights[self._units]
            return _metric(
                _label_counts(self._gold, self._predicted, own, len(self.labels)), metric
            )

        return statistic

    def _swapped_gap(self, other: "LabelReport", metric: str) -> Callable[[Bools], float]:
        ids: Vocabulary[Any] = Vocabulary.of([*self.labels, *other.labels])
        size = len(ids)
        gold, ours, theirs = (
            int_array([*ids.ids(own)]) for own in (self.gold, self.predicted, other.predicted)
        )
        counts = [_label_counts(gold, own, None, size) for own in (ours, theirs)]
        differ = ours != theirs  # only there does trading change anything
        gold, ours, theirs, units = (a[differ] for a in (gold, ours, theirs, self._units))

        def gap(traded: Bools) -> float:
            own = traded[units].astype(float)
            moved = _label_counts(gold, theirs, own, size) - _label_counts(gold, ours, own, size)
            return _metric(counts[0] + moved, metric) - _metric(counts[1] - moved, metric)

        return gap

    def _difference_from(self, other: "LabelReport") -> str | None:
        return None if self.gold == other.gold else "they are not of the same items in one order"

    def _headline(self) -> str:
        right = f"{np.count_nonzero(self._right):,} of {len(self._right):,}"
        return f"Accuracy {self.accuracy:.4f} ({right}), 95% interval {self.interval()}"

    def _label_table(self) -> Table[Any]:
        rows, title = list(self.per_label), ""
        if len(rows) > _MOST_PRINTED_LABELS:
            title = f"The {_MOST_PRINTED_LABELS} commonest of {len(rows):,}; per_label has all"
            rows = sorted(rows, key=lambda row: -row.support)[:_MOST_PRINTED_LABELS]
        rows = [row._replace(label=str(row.label)) for row in rows]
        for name, scores in (("(macro mean)", self.macro), ("(micro mean)", self.micro)):
            rows.append(LabelRow(name, *scores, len(self.gold)))
        return Figures(rows, self.per_label.columns, title)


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
        right = listed(gold, "gold")
        self._count(right, listed(predicted, "predicted"), units_of(groups, len(right)))
        self._documents = None if documents is None else listed(documents, "documents")
        if self._documents is not None and len(self._documents) != len(right):
            raise InvalidValueError(
                f"there are {len(right):,} labels, but {len(self._documents):,} documents"
            )

    def errors(self) -> Table[tuple[int, Any, Any, str]]:
        """Each wrong decision: its place among the items, both labels, and the document's start."""
        wrong = np.flatnonzero(~self._right).tolist()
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

    def _examples(self, places: Ints) -> str:
        return " | ".join(map(self._excerpt, places[:_EXAMPLES].tolist()))

    def _has_other_documents(self, other: "ClassifierReport") -> bool:
        """Data that is sorted by label gives its dev and test parts the same gold labels."""
        if self._documents is None or other._documents is None:
            return False
        with suppress(ValueError):  # arrays are neither equal nor unequal
            return self._documents != other._documents
        return not all(map(np.array_equal, self._documents, other._documents))

    def _columns(self) -> dict[str, Any]:
        return {"accuracy": self.accuracy, "macro_f1": self.macro.f1}

    def _tables(self) -> list[Table[Any]]:
        is_narrow = len(self.labels) <= _WIDEST_MATRIX
        return [self._label_table(), self.confusion_matrix() if is_narrow else self.confusions()]


def _check_same_types(labels: list[Any], gold: Ints, predicted: Ints) -> None:
    """A file's "1" against a model's 1 would make every answer wrong."""
    is_gold, is_predicted = (
        np.bincount(own, minlength=len(labels)) > 0 for own in (gold, predicted)
    )
    missed = {str(label): label for label in compress(labels, is_gold & ~is_predicted)}
    for label in compress(labels, is_predicted & ~is_gold):
        if label is not None and str(label) in missed:
            raise InvalidValueError(
                f"the gold label {missed[str(label)]!r} and the predicted {label!r} differ only in "
                "their types; convert one side"
            )


def _label_counts(gold: Ints, predicted: Ints, weights: Floats | None, size: int) -> Floats:
    """Three rows, with a column for each label: tp, tp + fp and tp + fn."""
    own = np.ones(len(gold)) if weights is None else weights
    rows = (gold, own * (gold == predicted)), (predicted, own), (gold, own)
    return np.array([sums_by(ids, values, size)[:size] for ids, values in rows])


def _scores(counts: Floats) -> Floats:
    """Three rows: precision, recall and F1."""
    tp, chosen, support = counts
    scores: Floats = tp / np.maximum([chosen, support, (chosen + support) / 2], 0.5)
    return scores


def _macro(counts: Floats) -> Scores:
    occurring = np.count_nonzero(counts[1] + counts[2]) or 1
    return Scores(*(_scores(counts).sum(axis=1) / occurring).tolist())


def _metric(counts: Floats, metric: str) -> float:
    if metric == "accuracy":
        return float(counts[0].sum() / counts[2].sum())
    return float(getattr(_macro(counts), metric.removeprefix("macro_")))
