"""Learning curves: how a score grows with the training data."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.plotting import Axes, axes, legend
from nltk_ext.core.progress import progress_bar
from nltk_ext.core.table import Figures
from nltk_ext.evaluate.intervals import Interval
from nltk_ext.evaluate.partition import StratifiedSampler, as_list, select
from nltk_ext.evaluate.report import Report
from nltk_ext.evaluate.tasks import (
    Named,
    Trainer,
    by_name,
    is_trainer,
    refusing_reuse,
    train_and_predict,
    training_function,
)

# The default sizes are all the data, and up to 6 halvings of it that have at least 10 items.
_HALVINGS = 6
_MIN_SIZE = 10


class Point(NamedTuple):
    model: str
    size: int
    score: float
    interval: Interval


class LearningCurve(Figures[Point]):
    """A row for each model and size of the training data."""

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw a line for each model, in the band of its intervals. Returns the matplotlib Axes."""
        ax, lines = axes(ax), {}
        for name in dict.fromkeys(point.model for point in self):
            _, sizes, scores, intervals = zip(*(p for p in self if p.model == name), strict=True)
            (lines[name],) = ax.plot(sizes, scores, marker="o")
            band = zip(*intervals, strict=True)
            ax.fill_between(sizes, *band, color=lines[name].get_color(), alpha=0.15, linewidth=0)
        ax.set(xscale="log", xlabel="items of training data", ylabel=self.columns[2])
        ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
        ax.set_xticks([], minor=True)
        ax.set_title("Learning curve, with 95% intervals")
        legend(ax, list(lines.values()), lines)
        return ax


def learning_curve(
    trainers: Trainer | Named,
    train: Iterable[Any],
    dev: Iterable[Any],
    sizes: Iterable[float] | None = None,
    *,
    metric: str | None = None,
    seed: int = 0,
) -> LearningCurve:
    """The score on `dev` after training on ever larger random parts of `train`.

    :param trainers: one as for `cross_validate`, a list of them, or a dict that names them.
    :param sizes: shares below 1, or numbers of items. By default all, a half, and so on to 1/64.
    """
    several: Any = (
        trainers if isinstance(trainers, Iterable) and not is_trainer(trainers) else [trainers]
    )
    trainers = by_name(several, "trainers")
    named = {name: refusing_reuse(training_function(t)) for name, t in trainers.items()}
    items, test = as_list(train, "train"), as_list(dev, "dev")
    sampler = StratifiedSampler(items, None, None, seed)
    order, counts = sampler.stratified_order(), _training_sizes(sizes, sampler)
    rows: list[Point] = []
    first: Report | None = None
    with progress_bar("training", total=len(named) * sum(counts)) as bar:
        for name, function in named.items():
            for count in counts:
                task, results = train_and_predict(
                    function, select(items, np.sort(order[:count])), test
                )
                report = task.report(test, results, None)
                # Perplexities compare only if every size of model knows the same words.
                (first := first or report)._check_paired(report)
                interval = report.interval(metric, seed=seed)
                rows.append(Point(name, count, report.score(metric), interval))
                bar.update(count)
    return LearningCurve(rows, ("model", "size", report._checked_metric(metric), "95% interval"))


def _training_sizes(sizes: Iterable[float] | None, sampler: StratifiedSampler) -> list[int]:
    """The numbers of items to train on, smallest first."""
    if sizes is None:
        halves = (len(sampler) >> i for i in range(1, _HALVINGS + 1))
        return sorted([len(sampler), *(count for count in halves if count >= _MIN_SIZE)])
    check_iterable(sizes, "sizes must be a list, such as [100, 1000] or [0.1, 0.5, 1.0]")
    counts = sorted(
        {
            len(sampler) if isinstance(s, float) and s == 1 else sampler.sample_size(s, "a size")
            for s in sizes
        }
    )
    if not counts or counts[0] < 1 or counts[-1] > len(sampler):
        raise InvalidValueError(f"sizes must be from 1 to the {len(sampler):,} items, not {counts}")
    return counts
