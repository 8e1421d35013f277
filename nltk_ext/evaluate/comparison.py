"""Several models on the same data, in one table."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

from nltk_ext.classify.adapters import is_estimator
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError
from nltk_ext.core.plotting import Axes, axes, name_ticks
from nltk_ext.core.table import Figures
from nltk_ext.evaluate.cross_validation import CrossValidation, cross_validate
from nltk_ext.evaluate.partition import Split, as_list
from nltk_ext.evaluate.report import Report
from nltk_ext.evaluate.significance import holm, p_value, report_of
from nltk_ext.evaluate.tagging import known_words
from nltk_ext.evaluate.tasks import Named, by_name, evaluate, is_trainer

_TRAINER_OPTIONS = ("folds", "test", "stratify", "groups")
_MODEL_OPTIONS = ("known", "groups")
# With more models, only the pairs with the best one are tested, to save time. The other pairs count
# as p = 1, which can only raise the corrected p-values.
_MAX_IN_ALL_PAIRS = 6


class Comparison(Figures[tuple[Any, ...]]):
    """A row for each model, the best first: its name, score and interval, other figures, and p.

    p comes from the paired test against the best model, with Holm's correction for all pairs.

    :ivar results: for each name, what `evaluate` or `cross_validate` returned.
    :ivar best: the name in the first row.
    """

    def __init__(
        self, results: dict[str, Any], metric: str | None, seed: int, same_items: bool
    ) -> None:
        reports = {name: report_of(result) for name, result in results.items()}
        first = next(iter(reports.values()))
        for report in reports.values():
            first._check_paired(report, same_items)
        self.results, self.metric = results, first._checked_metric(metric)
        scores = {name: report.score(metric) for name, report in reports.items()}
        self.best, *others = sorted(scores, key=scores.__getitem__, reverse=first.higher_is_better)
        tested = {n: reports[n] for n in (self.best, *others) if math.isfinite(scores[n])}
        p = _p_values_against_first(tested, self.metric, seed)
        figures = {name: report._summary() for name, report in reports.items()}
        more = [*{column: 0 for row in figures.values() for column in row if column != self.metric}]
        rows = [
            (
                name,
                scores[name],
                reports[name].interval(metric, seed=seed),
                *map(figures[name].get, more),
                p.get(name),
            )
            for name in (self.best, *others)
        ]
        super().__init__(rows, ("model", self.metric, "95% interval", *more, "p"), *first._notes())

    def as_dict(self) -> dict[str, dict[str, Any]]:
        """For each name, the rest of its row, as plain data for JSON."""
        columns = self.metric, "interval", *self.columns[3:]
        return {name: dict(zip(columns, row, strict=True)) for name, *row in self}

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each score with its interval. Returns the matplotlib Axes."""
        ax = axes(ax, (6.4, 1.2 + 0.4 * len(self)))
        for y, (_, score, interval, *_) in enumerate(self):
            ax.plot(interval, [y, y], color="C0")
            ax.plot(score, y, "o", color="C0")
        name_ticks(ax.yaxis, (row[0] for row in self))
        ax.set(xlabel=f"{self.metric}, with 95% interval", ylim=(len(self) - 0.5, -0.5))
        ax.grid(axis="x", color="0.9")
        return ax


def _p_values_against_first(reports: dict[str, Report], metric: str, seed: int) -> dict[str, float]:
    """The corrected p-value of each other model against the first.

    The data chose which model is the best, so the correction must allow for all pairs of models.
    """
    names = list(reports)
    raw = [
        p_value(reports[one], reports[other], metric, seed)[0]
        if one == names[0] or len(names) <= _MAX_IN_ALL_PAIRS
        else 1.0
        for one, other in combinations(names, 2)
    ]
    return dict(zip(names[1:], holm(raw), strict=False))


def compare(
    models: Named,
    data: Iterable[Any] | Split | None = None,
    *,
    metric: str | None = None,
    seed: int = 0,
    same_items: bool = False,
    **options: Any,
) -> Comparison:
    """Rank models, and tell which are really worse than the best.

    :param models: a list, or a dict that names them. Trained models are evaluated on `data`, and
        trainers are cross-validated on the same folds of it. Results of either need no `data`.
    :param same_items: as for `paired_test`.
    :param options: those of `evaluate`, or of `cross_validate`.
    """
    named = by_name(models, "models")
    if all(isinstance(thing, Report | CrossValidation) for thing in named.values()):
        if data is not None or options:
            raise InvalidValueError("these are results already, so give no data and no options")
        return Comparison(named, metric, seed, same_items)
    # A pipeline that was fitted can still be cross-validated, beside trainers.
    kinds = {is_trainer(m) for m in named.values() if is_trainer(m) or not is_estimator(m)} or {
        False
    }
    if len(kinds) > 1:
        raise InvalidTypeError("models must be all trained, all trainers or all results")
    are_trainers = kinds.pop()
    if unknown := options.keys() - (_TRAINER_OPTIONS if are_trainers else _MODEL_OPTIONS):
        kind = "trainers" if are_trainers else "trained models"
        raise InvalidTypeError(f"for {kind}, compare has no option {min(unknown)!r}")
    items = data if isinstance(data, Split) and are_trainers else as_list(data)
    # Each model reads the options anew, which an iterator would not survive.
    options = {k: list(v) if isinstance(v, Iterator) else v for k, v in options.items()}
    if options.get("known") is not None:
        options["known"] = known_words(options["known"])
    results = {
        name: cross_validate(model, items, seed=seed, **options)
        if are_trainers
        else evaluate(model, items, **options)
        for name, model in named.items()
    }
    return Comparison(results, metric, seed, same_items=True)
