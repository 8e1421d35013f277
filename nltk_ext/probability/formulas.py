"""The smoothing formulas, as the lecture and the textbooks write them.

`N[c]` is the number of samples that were seen c times, for each c > 0 that occurs, in rising order
of c. A history h is the words before the word w, and h' is h without its first word.

The distributions of this package and the models of `nltk_ext.lm` both run these functions. What
they do with counts on which a formula fails is in `safeguards`.
"""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from operator import mul
from statistics import linear_regression
from typing import Any

type CountsOfCounts = Mapping[int, int]
type DiscountedCounts = dict[int, float]  # c† for each count c
Numbers = Any  # one number or a NumPy array


def lidstone(count: Numbers, total: Numbers, bins: Numbers, alpha: float) -> Numbers:
    """(C + α) / (N + αV), which is Laplace's estimate when α is 1."""
    return (count + alpha) / (total + alpha * bins)


# Good-Turing


def turing_count(N: CountsOfCounts, c: int) -> float | None:
    """c† = (c + 1) N[c+1] / N[c], or None where no sample was seen c + 1 times."""
    return (c + 1) * N[c + 1] / N[c] if c + 1 in N else None


def turing_unseen_mass(singletons: float, tokens: float) -> float:
    """The probability that the next sample is a new one: N[1] / the number of tokens."""
    return singletons / tokens


def fitted_count(c: int, b: float) -> float:
    """c† with the line log N[c] = a + b log c in place of N, which is (c + 1) (1 + 1/c)^b."""
    return (c + 1) * math.exp(b * math.log1p(1 / c))


def good_turing(N: CountsOfCounts, b: float) -> DiscountedCounts:
    """Turing's c† wherever it is defined, and the line's elsewhere."""
    return {c: turing_count(N, c) or fitted_count(c, b) for c in N}


def simple_good_turing(N: CountsOfCounts, b: float, z: float) -> DiscountedCounts:
    """Turing's c† while it is over z standard deviations from the line's, then the line's."""
    c_dagger = {c: fitted_count(c, b) for c in N}
    for c in N:
        turing = turing_count(N, c)
        if turing is None:
            break
        deviation = (c + 1) / N[c] * math.sqrt(N[c + 1] * (1 + N[c + 1] / N[c]))
        if abs(turing - c_dagger[c]) <= z * deviation:
            break
        c_dagger[c] = turing
    return c_dagger


def log_log_slope(N: CountsOfCounts) -> float:
    """The b of the least-squares line log N[c] = a + b log c, fitted to `averaged_counts`.

    With no line to fit it is −1, which leaves the counts as they are. A line that rises is taken
    as flat, because on counts such as 100 and 101 it would multiply one of them by 50.
    """
    x = [*map(math.log, N)]
    if len(x) < 2 or x[-1] - x[0] < 1e-9:
        return -1.0
    y = [*map(math.log, averaged_counts(N).values())]
    return min(linear_regression(x, y).slope, 0.0)


def averaged_counts(N: CountsOfCounts) -> dict[int, float]:
    """Each N[c] spread over half the way to the counts on either side (Gale and Sampson 1995).

    High counts are far apart and each has N[c] = 1. Unaveraged, they would flatten the line.
    """
    counts = list(N)
    below = [0, *counts[:-1]]
    above = [*counts[1:], 2 * counts[-1] - below[-1]]
    return {c: 2 * N[c] / (t - q) for q, c, t in zip(below, counts, above, strict=True)}


# Katz


def katz_count(N: CountsOfCounts, c: int, k: int) -> Fraction:
    """c† for 1 ≤ c ≤ k. It is an exact fraction, so rounding cannot decide whether c† ≤ c.

    Counts above k are not discounted. The term A deepens the discounts of the others to make up
    for that, so the unseen samples still get N[1] counts in all.
    """
    A = Fraction((k + 1) * N[k + 1], N[1])
    return ((c + 1) * Fraction(N[c + 1], N[c]) - c * A) / (1 - A)


def katz_alpha(left_over: Numbers, lower_left_over: Numbers) -> Numbers:
    """α(h) = (1 − Σ P†(w | h)) / (1 − Σ P(w | h')), with both sums over the words seen after h.

    The numerator is the probability that discounting leaves over for the other words, and the
    denominator is what the lower order gives those words. So α(h) P(w | h') shares out exactly
    what is left over, and P(w | h) sums to 1.
    """
    return left_over / lower_left_over


# Interpolation


def interpolate(lambdas: Iterable[Numbers], probs: Iterable[Numbers]) -> Numbers:
    """λ₁ P₁ + λ₂ P₂ + ..., for λs that sum to 1."""
    return sum(map(mul, lambdas, probs))


def witten_bell(tokens: Numbers, types: Numbers, K: float) -> Numbers:
    """λ(h) = C(h) / (C(h) + K T(h)), where T(h) different words followed h. It is 0 if none did."""
    return tokens / (tokens + K * types + (tokens == 0))


def ney_discount(N: CountsOfCounts) -> float:
    """D = N[1] / (N[1] + 2 N[2]) (Ney, Essen and Kneser 1994), or ½ where one of those is 0."""
    return N[1] / (N[1] + 2 * N[2]) if 1 in N and 2 in N else 0.5


def modified_discounts(N: CountsOfCounts) -> list[float]:
    """D_c = c − D c† for c of 1, 2 and 3 (Chen and Goodman 1998, equation 26).

    Where one of them is undefined or not above 0, they are KenLM's fallback: ½, 1 and 1½.
    """
    if all(c in N for c in (1, 2, 3)):
        discounts = [c - ney_discount(N) * (turing_count(N, c) or 0) for c in (1, 2, 3)]
        if min(discounts) > 0:
            return discounts
    return [0.5, 1.0, 1.5]
