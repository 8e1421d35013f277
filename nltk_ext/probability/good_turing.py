"""Good-Turing estimates: the lecture's table, and two distributions made from it."""

from collections.abc import Mapping
from functools import lru_cache
from operator import mul
from typing import Any, NamedTuple

from nltk_ext.core.checks import non_negative
from nltk_ext.core.saving import State
from nltk_ext.core.table import Table
from nltk_ext.probability import formulas, safeguards
from nltk_ext.probability.base import CountedProbDist, Steps
from nltk_ext.probability.counts import seen_counts, spare_bins


class GoodTuringRow(NamedTuple):
    """`n_c` samples were seen `c` times, and Turing counts each of them `c_dagger` times."""

    c: int
    n_c: int
    c_dagger: float | None


def good_turing_counts(freqdist: Mapping[Any, Any]) -> Table[GoodTuringRow]:
    """A row for each count c that occurs: c, N_c and c†, which is None where N_{c+1} is 0.

    >>> good_turing_counts({"tuna": 10, "unagi": 3, "salmon": 2, "shrimp": 1, "octopus": 1})
     c  N_c  c†
     1    2   1
     2    1   3
     3    1   -
    10    1   -
    """
    N = seen_counts(freqdist).N
    rows = [GoodTuringRow(c, N[c], formulas.turing_count(N, c)) for c in N]
    return Table(rows, ("c", "N_c", "c†"))


class GoodTuringProbDist(CountedProbDist):
    """Turing's c† where it is defined, and a line fitted to log N_c elsewhere.

    The unseen samples get N_1 / N, and the seen ones are scaled to share the rest.

    :param bins: how many samples are possible. With None, all unseen samples are one class.
    :ivar slope: the b of the line log N_c = a + b log c.
    """

    _z: float | None = None

    def __init__(self, freqdist: Mapping[Any, Any], bins: float | None = None) -> None:
        counts = seen_counts(freqdist)
        spare = spare_bins(bins, counts)
        estimate = _cached_estimate if len(counts.N) <= _SMALL_TABLE else _estimate
        self.slope, c_dagger, self._divisor_and_mass = estimate(
            tuple(counts.N.items()), spare, self._z
        )
        super().__init__(counts, spare, c_dagger)

    def _normalisation(self) -> tuple[float, float]:
        return self._divisor_and_mass

    def _discount_steps(self, c: int) -> Steps:
        N = self._counts.N
        if self._c_dagger[c] == formulas.turing_count(N, c):
            return [("N_c", N[c]), ("N_{c+1}", N[c + 1])]
        return [("slope b of the line", self.slope)]

    def _divisor_steps(self) -> Steps:
        seen = sum(n * self._c_dagger[c] for c, n in self._counts.N.items())
        return [("Σ N_c c†", seen), *self._mass_steps(), ("unseen mass", self.discount())]

    def _mass_steps(self) -> Steps:
        N = self._counts.N
        new, tokens = safeguards.new_tokens(N, self._spare_bins)
        if (new, tokens) == (N.get(1), sum(self._counts.values)):
            return [("N_1", new)]
        return [("in place of N_1", new), ("in place of N", tokens)]

    def _state(self) -> State:
        return {"freqdist": self._counts.as_dict(), "bins": self._bins()}


class SimpleGoodTuringProbDist(GoodTuringProbDist):
    """Gale and Sampson's estimate: Turing's c† for the lowest counts, and the line's from there on.

    :param z: the switch comes at the first count whose two estimates are within z standard
        deviations. NLTK has 1.96; Sampson's program has 1.65.

    >>> dist = SimpleGoodTuringProbDist({"tuna": 10, "unagi": 3, "salmon": 2, "shrimp": 1}, bins=6)
    >>> dist.discount(), dist.prob("eel")
    (0.0625, 0.03125)
    """

    def __init__(
        self, freqdist: Mapping[Any, Any], bins: float | None = None, *, z: float = 1.96
    ) -> None:
        self._z = non_negative(z, "z")
        super().__init__(freqdist, bins)

    def _state(self) -> State:
        return {**super()._state(), "z": self._z}


def _estimate(
    rows: tuple[tuple[int, int], ...], spare: int | None, z: float | None
) -> tuple[float, formulas.DiscountedCounts, tuple[float, float]]:
    """The line's slope, each c†, and the divisor and unseen mass, from the `rows` (c, N[c]).

    The slide has P = c† / N, which does not sum to 1. So the divisor is not N, but the number that
    makes the seen samples share exactly what the unseen ones leave.
    """
    N = dict(rows)
    b = formulas.log_log_slope(N)
    c_dagger = formulas.good_turing(N, b) if z is None else formulas.simple_good_turing(N, b, z)
    p_unseen = formulas.turing_unseen_mass(*safeguards.new_tokens(N, spare))
    divisor = sum(map(mul, N.values(), c_dagger.values())) / (1 - p_unseen) if N else 1.0
    return b, c_dagger, (divisor, p_unseen)


# Most contexts of a conditional table have one of a few small tables of counts.
_SMALL_TABLE = 6
_cached_estimate = lru_cache(maxsize=4096)(_estimate)
