"""Accuracy, precision, recall and F1, from the counts of right and wrong labels.

For one label, a decision is a true positive (tp) if that label is both predicted and gold, a false
positive (fp) if it is only predicted, and a false negative (fn) if it is only gold.
"""

from typing import NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints, sums_by


class Scores(NamedTuple):
    """P = tp / (tp + fp), R = tp / (tp + fn) and F1 = 2PR / (P + R). 0 / 0 is taken as 0."""

    precision: float
    recall: float
    f1: float


def precision_recall_f1(counts: Floats) -> Floats:
    """Three rows, P, R and F1, with a column for each label of `label_counts`.

    >>> precision_recall_f1(np.array([[3], [1], [3]])).ravel().tolist()
    [0.75, 0.5, 0.6]
    """
    tp, fp, fn = counts
    precision = _ratio(tp, tp + fp)
    recall = _ratio(tp, tp + fn)
    f1 = _ratio(2 * tp, 2 * tp + fp + fn)  # which is 2PR / (P + R)
    return np.array([precision, recall, f1])


def macro_average(counts: Floats) -> Scores:
    """The means of P, R and F1 over the labels that are gold or predicted at least once."""
    label_count = np.count_nonzero(counts.any(axis=0)) or 1
    return Scores(*(precision_recall_f1(counts).sum(axis=1) / label_count).tolist())


def metric_value(counts: Floats, metric: str) -> float:
    """The accuracy, or a macro average such as "macro_f1"."""
    if metric == "accuracy":
        tp, _, fn = counts.sum(axis=1)
        return float(tp / (tp + fn))  # each error is a false negative for just one label
    return float(getattr(macro_average(counts), metric.removeprefix("macro_")))


def label_counts(
    gold: Ints, predicted: Ints, label_count: int, weights: Floats | int = 1
) -> Floats:
    """Three rows, tp, fp and fn, with a column for each label id below `label_count`.

    :param weights: how many times each decision counts.
    """
    right, wrong = weights * (gold == predicted), weights * (gold != predicted)
    rows = (gold, right), (predicted, wrong), (gold, wrong)
    return np.array([sums_by(ids, values, label_count)[:label_count] for ids, values in rows])


def _ratio(part: Floats, whole: Floats) -> Floats:
    return part / np.maximum(whole, 1)  # the counts are whole numbers, so this only mends 0 / 0
