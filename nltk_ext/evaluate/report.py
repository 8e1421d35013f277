"""What the reports on classifiers, taggers and language models have in common."""

from collections.abc import Callable
from html import escape
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.arrays import Bools, Floats, Ints, sums_by
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.table import Table
from nltk_ext.evaluate.copies import copies_note
from nltk_ext.evaluate.intervals import Interval, Statistic


class Printed:
    """A result that shows as a line and some tables, in a terminal and in a notebook."""

    def _headline(self) -> str:
        raise NotImplementedError

    def _tables(self) -> list[Table[Any]]:
        return []

    def _notes(self) -> list[str]:
        """What must be known to trust the figures."""
        return []

    def __repr__(self) -> str:
        return "\n\n".join([self._headline(), *map(repr, self._tables()), *self._notes()])

    def _repr_html_(self) -> str:
        headline = escape("\n".join([self._headline(), *self._notes()])).replace("\n", "<br>")
        tables = (table._repr_html_() for table in self._tables())
        return "\n".join([f'<p class="tex2jax_ignore mathjax_ignore">{headline}</p>', *tables])


class Report(Printed):
    """How one model did on each item of some data.

    :cvar metrics: the names that `score` and `interval` take. The first is the default.
    :ivar copies: how many of the test items training had too, and of how many; None if not known.
    """

    copies: tuple[int, int] | None = None
    metrics: ClassVar[tuple[str, ...]]
    higher_is_better: ClassVar[bool] = True

    _units: Ints  # for each decision, the document, sentence or group that it belongs to
    _places: Ints | None = None  # of the items in the data, if cross-validation chose them

    def score(self, metric: str | None = None) -> float:
        """The figure called `metric`."""
        return self._statistic(self._metric(metric))(np.ones(self._unit_count))

    def interval(self, metric: str | None = None, level: float = 0.95, seed: int = 0) -> Interval:
        """Where the score would lie on endless data of the same kind."""
        raise NotImplementedError

    def as_dict(self) -> dict[str, Any]:
        """The main figures, as plain data for JSON."""
        raise NotImplementedError

    def _notes(self) -> list[str]:
        return [copies_note(*self.copies)] if self.copies and self.copies[0] else []

    def _copies_figure(self) -> dict[str, int]:
        return {"also_in_training": self.copies[0]} if self.copies else {}

    def _metric(self, metric: str | None) -> str:
        if metric is not None and metric not in self.metrics:
            raise InvalidValueError(f"metric is one of {', '.join(self.metrics)}, not {metric!r}")
        return metric or self.metrics[0]

    @property
    def _unit_count(self) -> int:
        return int(self._units.max()) + 1

    def _by_unit(self, values: NDArray[Any]) -> Floats:
        return sums_by(self._units, values, self._unit_count)

    def _statistic(self, metric: str) -> Statistic:
        raise NotImplementedError

    def _swapped_gap(self, other: Any, metric: str) -> Callable[[Bools], float]:
        """How far this report is from `other`, once they have traded answers on some units."""
        raise NotImplementedError

    def _columns(self) -> dict[str, Any]:
        """The figures that a table of several reports shows beside the score."""
        raise NotImplementedError

    def _difference_from(self, other: Any) -> str | None:
        """Why `other`, a report of the same class, is not about the same items."""
        raise NotImplementedError

    def _has_other_documents(self, other: Any) -> bool:
        return False

    def _check_paired(self, other: "Report", same_items: bool = False) -> None:
        if type(other) is not type(self):
            why: str | None = f"one is a {type(self).__name__}, the other a {type(other).__name__}"
        elif not (
            self._places is None
            or other._places is None
            or np.array_equal(self._places, other._places)
        ):
            why = "they set different test parts aside; give both the same seed"
        elif not (why := self._difference_from(other)):
            why = None if np.array_equal(self._units, other._units) else "their groups differ"
        if not (why or same_items) and self._has_other_documents(other):
            why = (
                "their documents differ; if those are other features of the same items in one "
                "order, pass same_items=True"
            )
        if why:
            raise InvalidValueError(f"the results cannot be compared: {why}")
