"""Checking a user's counts and bins, and counting the counts."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Mapping
from itertools import compress
from typing import Any, NamedTuple

from nltk.probability import FreqDist

from nltk_ext.core.checks import LARGEST_NUMBER, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe


class SampleCounts(NamedTuple):
    """A copy of a FreqDist, so that a later change to it cannot unbalance a distribution.

    It is not a dict, because two tuples are ten times quicker to fill, and most distributions in
    a conditional table are never asked for a probability.
    """

    samples: tuple[Hashable, ...]
    values: tuple[int, ...]  # all above 0
    N: dict[int, int]  # how many samples have each count, in rising order of count

    def as_dict(self) -> dict[Hashable, int]:
        return dict(zip(self.samples, self.values, strict=True))


NO_COUNTS = SampleCounts((), (), {})


def freqdist_of(samples: Iterable[Hashable], counts: Iterable[float]) -> FreqDist:
    """A new FreqDist, filled far quicker than by its own methods."""
    freqdist = FreqDist()
    dict.update(freqdist, zip(samples, counts, strict=True))  # type: ignore[misc]
    return freqdist


def seen_counts(freqdist: Mapping[Any, Any]) -> SampleCounts:
    """The samples of `freqdist` that were seen. Its counts must be whole numbers from 0 up."""
    if not isinstance(freqdist, dict) and not isinstance(freqdist, Mapping):
        raise InvalidTypeError(
            f"expected counts, such as FreqDist(samples), but got {describe(freqdist)}"
        )
    values = tuple(freqdist.values())
    try:
        total = sum(values)
    except TypeError, OverflowError:
        total = None
    if type(total) is int and total <= LARGEST_NUMBER:  # so every count is an int
        N = _count_counts(values)
        if next(iter(N), 1) > 0:
            return SampleCounts(
                tuple(freqdist.keys()), values, N
            )  # to iterate over a FreqDist sorts it
    checked = {s: whole_number(c, f"the count of {s!r}") for s, c in freqdist.items()}
    values = tuple(filter(None, checked.values()))
    return SampleCounts(tuple(compress(checked, checked.values())), values, _count_counts(values))


def _count_counts(values: tuple[int, ...]) -> dict[int, int]:
    if len(values) == 1:  # as in most contexts
        return {values[0]: 1}
    rising = sorted(values)  # quicker than a Counter, above all for a context's few counts
    N = {}
    start = 0
    while start < len(rising):
        end = bisect_right(rising, rising[start], start)
        N[rising[start]] = end - start
        start = end
    return N


def pooled_counts_of_counts(tables: Iterable[SampleCounts]) -> dict[int, int]:
    """N[c] over all the tables together."""
    N: dict[int, int] = {}
    for counts in tables:
        for c, n in counts.N.items():
            N[c] = N.get(c, 0) + n
    return dict(sorted(N.items()))


def spare_bins(bins: float | None, counts: SampleCounts) -> int | None:
    """How many bins hold no seen sample, or None if the number of bins is not known."""
    if bins is None:
        return None
    seen = len(counts.samples)
    if (spare := whole_number(bins, "bins", minimum=1) - seen) < 0:
        raise InvalidValueError(f"bins is {bins}, but {seen} different samples were seen")
    return spare
