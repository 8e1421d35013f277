"""Calibration: whether a model that says it is 80% sure is right 80% of the time."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.checks import whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.plotting import Axes, axes
from nltk_ext.core.table import Figures
from nltk_ext.evaluate.intervals import Interval, wilson
from nltk_ext.evaluate.partition import as_list
from nltk_ext.evaluate.tagging import read_tagged, scored_words
from nltk_ext.evaluate.tasks import as_model, documents_and_labels

_MAX_BINS = 1000


class Bin(NamedTuple):
    """The decisions whose confidence falls in one range."""

    decisions: int
    confidence: float  # the mean probability of the chosen labels
    accuracy: float
    interval: Interval


class CalibrationCurve(Figures[Bin]):
    """A row for each bin of confidence that has decisions."""

    @property
    def error(self) -> float:
        """The expected calibration error: the mean gap between confidence and accuracy."""
        gaps = sum(row.decisions * abs(row.confidence - row.accuracy) for row in self)
        return gaps / sum(row.decisions for row in self)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw accuracy against confidence. Returns the matplotlib Axes."""
        ax = axes(ax, (5.6, 5.0))
        ax.plot([0, 1], [0, 1], color="0.6", linestyle=":")
        (line,) = ax.plot([r.confidence for r in self], [r.accuracy for r in self], marker="o")
        for row in self:
            ax.plot([row.confidence] * 2, row.interval, color=line.get_color(), alpha=0.4)
            top = row.confidence, row.interval.high
            style = {"textcoords": "offset points", "ha": "center", "size": 8, "color": "0.3"}
            ax.annotate(f"{row.decisions:,}", top, (0, 3), **style)
        ax.set(xlim=(max(self[0].confidence - 0.1, 0), 1.04), ylim=(0, 1.06), title=self.title)
        ax.set_xlabel("confidence (dotted: as sure as right)")
        ax.set_ylabel("accuracy, with 95% interval and decisions")
        return ax


def calibration_curve(model: Any, data: Iterable[Any], bins: int = 10) -> CalibrationCurve:
    """How often the likeliest label is right, in `bins` equal ranges of its probability.

    :param model: a classifier with `prob_classify`, or a tagger with `posteriors`.
    """
    if (bins := whole_number(bins, "bins", minimum=1)) > _MAX_BINS:
        raise InvalidValueError(f"bins can be at most {_MAX_BINS}, not {bins}")
    confidence, right = np.array(_decisions(as_model(model), as_list(data)), float).T
    bin_of = np.minimum(confidence * bins, bins - 1).astype(int)
    rows = []
    for number in np.unique(bin_of):
        in_bin = bin_of == number
        size, accuracy = int(in_bin.sum()), float(right[in_bin].mean())
        rows.append(
            Bin(size, float(confidence[in_bin].mean()), accuracy, wilson(accuracy, size, 0.95))
        )
    curve = CalibrationCurve(rows, (*Bin._fields[:3], "95% interval"))
    curve.title = f"Calibration error {curve.error:.4f}"
    return curve


def _decisions(model: Any, items: list[Any]) -> list[tuple[float, bool]]:
    """For each decision, how sure the model is and whether it is right."""
    if not isinstance(model, type) and hasattr(model, "posteriors"):
        text = read_tagged(items)
        scored_words(text.tags)  # there must be some
        posteriors = chain.from_iterable(map(model.posteriors, text.split(text.words)))
        return [
            (max(probs.values()), max(probs, key=probs.get) == tag)
            for probs, tag in zip(posteriors, text.tags, strict=True)
            if tag is not None
        ]
    demand = f"expected a model that gives probabilities, not {describe(model)}"
    if isinstance(model, type) or not hasattr(model, "prob_classify_many"):
        raise InvalidTypeError(demand)
    documents, gold = documents_and_labels(items)
    try:
        dists = model.prob_classify_many(documents)
    except NotImplementedError:  # as from NLTK's decision tree
        raise InvalidTypeError(demand) from None
    return [(d.prob(d.max()), d.max() == label) for d, label in zip(dists, gold, strict=True)]
