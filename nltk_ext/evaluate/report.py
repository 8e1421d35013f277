"""What the reports on classifiers, taggers and language models have in common.

A model makes decisions: a label for each document, or a tag for each word. A unit is what is taken
to be sampled independently: a document, a sentence, or one of the user's groups. Intervals and
significance tests resample whole units, because the errors within one tend to go together.
"""

from collections.abc import Callable
from html import escape
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.arrays import Bools, Floats, Ints, sums_by
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.table import Table
from nltk_ext.evaluate.intervals import Interval, Statistic


class PrintedResult:
    """A result that shows as a line and some tables, in a terminal and in a notebook."""

    def _headline(self) -> str:
        raise NotImplementedError

    def _tables(self) -> list[Table[Any]]:
        return []

    def _notes(self) -> list[str]:
        """Warnings that a reader needs in order to judge the figures."""
        return []

    def __repr__(self) -> str:
        return "\n\n".join([self._headline(), *map(repr, self._tables()), *self._notes()])

    def _repr_html_(self) -> str:
        headline = escape("\n".join([self._headline(), *self._notes()])).replace("\n", "<br>")
        tables = (table._repr_html_() for table in self._tables())
        return "\n".join([f'<p class="tex2jax_ignore mathjax_ignore">{headline}</p>', *tables])


class Report(PrintedResult):
    """How one model did on each item of some data.

    :cvar metrics: the names that `score` and `interval` take. The first is the default.
    :ivar copies: how many of the test items training had too, and of how many; None if not known.
    """

    copies: tuple[int, int] | None = None
    metrics: ClassVar[tuple[str, ...]]
    higher_is_better: ClassVar[bool] = True

    _units: Ints  # the id of each decision's unit
    _is_right: Bools  # for each decision, in a report that has an accuracy
    _data_indices: Ints | None = None  # which items of the data cross-validation kept for folds

    def score(self, metric: str | None = None) -> float:
        """The figure called `metric`."""
        return self._statistic(self._checked_metric(metric))(np.ones(self._unit_count))

    def interval(self, metric: str | None = None, level: float = 0.95, seed: int = 0) -> Interval:
        """A confidence interval: where the score would lie on endless data of the same kind."""
        raise NotImplementedError

    def as_dict(self) -> dict[str, Any]:
        """The main figures, as plain data for JSON."""
        raise NotImplementedError

    def _notes(self) -> list[str]:
        count, total = self.copies or (0, 1)
        note = f"{count:,} of the {total:,} test items ({count / total:.1%}) were in training too"
        return [note] if count else []

    def _copies_as_dict(self) -> dict[str, int]:
        return {"also_in_training": self.copies[0]} if self.copies else {}

    def _checked_metric(self, metric: str | None) -> str:
        if metric is not None and metric not in self.metrics:
            raise InvalidValueError(f"metric is one of {', '.join(self.metrics)}, not {metric!r}")
        return metric or self.metrics[0]

    @property
    def _unit_count(self) -> int:
        return int(self._units.max()) + 1

    def _sum_by_unit(self, values: NDArray[Any]) -> Floats:
        return sums_by(self._units, values, self._unit_count)

    def _statistic(self, metric: str) -> Statistic:
        """The metric as a function of how many times each unit counts, for the bootstrap."""
        raise NotImplementedError

    def _difference_after_swaps(self, other: Any, metric: str) -> Callable[[Bools], float]:
        """A function for the permutation test, whose argument marks some of the units.

        It returns the difference between the two models, had they swapped their predictions there.
        """
        raise NotImplementedError

    def _summary(self) -> dict[str, Any]:
        """The figures that a table of several reports shows beside the score."""
        raise NotImplementedError

    def _why_not_paired(self, other: Any) -> str | None:
        """Why `other`, a report of the same class, is not about the same items; else None."""
        raise NotImplementedError

    def _has_other_documents(self, other: Any) -> bool:
        return False

    def _check_paired(self, other: Report, same_items: bool = False) -> None:
        """Refuse to compare two reports unless they are about the same items in the same order."""
        indices: list[Any] = [r._data_indices for r in (self, other) if r._data_indices is not None]
        if type(other) is not type(self):
            why = f"one is a {type(self).__name__}, the other a {type(other).__name__}"
        elif len(indices) == 2 and not np.array_equal(*indices):
            why = "they set different test parts aside; give both the same seed"
        elif reason := self._why_not_paired(other):
            why = reason
        elif not np.array_equal(self._units, other._units):
            why = "their groups differ"
        elif not same_items and self._has_other_documents(other):
            why = (
                "their documents differ; if those are other features of the same items in one "
                "order, pass same_items=True"
            )
        else:
            return
        raise InvalidValueError(f"the results cannot be compared: {why}")
