"""The counts of counts, and the line that Good-Turing smoothing fits to them."""

import math
from collections.abc import Mapping
from statistics import fmean
from typing import Any, NamedTuple

from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.plotting import Axes, axes
from nltk_ext.core.table import Figures
from nltk_ext.probability.counts import seen_counts
from nltk_ext.probability.formulas import averaged_counts, log_log_slope


class Row(NamedTuple):
    c: int
    n_c: int
    averaged: float  # N_c spread over the gap between c's neighbouring counts
    fitted: float  # N_c on the line


class CountsOfCounts(Figures[Row]):
    """A row for each count c that occurs.

    :ivar slope: the b of the line log N_c = a + b log c.
    """

    slope: float

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw N_c, its averages and the line, on log scales. Returns the matplotlib Axes."""
        ax = axes(ax)
        c, n_c, averaged, fitted = (list(map(float, column)) for column in zip(*self, strict=True))
        ax.loglog(c, n_c, "o", color="0.65", fillstyle="none", markersize=5, label="$N_c$")
        ax.loglog(c, averaged, ".", label="$N_c$ averaged over the gap around c")
        ax.loglog(c, fitted, color="C3", label=f"the fitted line, of slope {self.slope:.3f}")
        ax.set(xlabel="count, c", ylabel="samples seen c times", title="Counts of counts")
        ax.legend()
        return ax


def counts_of_counts(freqdist: Mapping[Any, int]) -> CountsOfCounts:
    """N_c, Gale and Sampson's averages of it, and the Good-Turing distributions' line."""
    if len(N := seen_counts(freqdist).N) < 2:
        raise InvalidValueError(f"a line needs two different counts, but there are {len(N)}")
    slope, averaged = log_log_slope(N), averaged_counts(N)
    a = fmean(math.log(averaged[c]) - slope * math.log(c) for c in N)
    rows = [Row(c, N[c], averaged[c], math.exp(a + slope * math.log(c))) for c in N]
    title = f"log N_c = {a:.3f} − {-slope:.3f} log c"
    table = CountsOfCounts(rows, ("c", "N_c", "averaged", "fitted"), title)
    table.slope = slope
    return table
