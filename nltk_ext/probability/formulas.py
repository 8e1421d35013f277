"""Every smoothing formula, once. Nothing here knows about samples, words or NLTK.

The discounts are functions of the counts of counts: `N[c]` is the number of samples seen c times,
for each c > 0 that occurs, in rising order. That table has under √(2 × tokens) rows, so it is a
dict. Whatever runs per sample or per context takes arrays or single numbers alike.
"""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from operator import mul
from typing import Any

import numpy as np

from nltk_ext.core.arrays import Bools, Floats, Ints

CountsOfCounts = Mapping[int, int]
AdjustedCounts = dict[int, float]
Numbers = Any  # one number or a NumPy array

SMALLEST_WEIGHT = 1e-12
_EM_TOLERANCE = 1e-10
_EM_ROUNDS = 5000
_NESTED_TOLERANCE = 1e-7  # nats an event
_SHARE_MARGIN = 1e-4  # keeps each share away from 0 and 1
_BUCKET_PRIOR = 2.0  # events
_ENOUGH_TYPES = 20  # the counts of counts of fewer have no shape to speak of
_EXACT_FLOATS = 2**52  # a larger count cannot lose a fraction


def lidstone(count: Numbers, total: Numbers, bins: Numbers, alpha: float) -> Numbers:
    """(C + α) / (N + αV), which is Laplace's estimate when α is 1."""
    return (count + alpha) / (total + alpha * bins)


def turing_count(N: CountsOfCounts, c: int) -> float | None:
    """c† = (c + 1) N[c+1] / N[c], or None where no sample was seen c + 1 times."""
    return (c + 1) * N[c + 1] / N[c] if c + 1 in N else None


def averaged_counts(N: CountsOfCounts) -> dict[int, float]:
    """Each N[c] spread over half the way to the counts on either side."""
    counts = list(N)
    below = [0, *counts[:-1]]
    above = [*counts[1:], 2 * counts[-1] - below[-1]]
    return {c: 2 * N[c] / (t - q) for q, c, t in zip(below, counts, above, strict=True)}


def log_log_slope(N: CountsOfCounts) -> float:
    """The b of the least-squares line log N[c] = a + b log c.

    Each N[c] is first averaged over the gap around it (Gale and Sampson 1995). Otherwise the long
    tail of N[c] = 1 flattens the line. A line that rises is taken as flat: on counts such as 100
    and 101 it would multiply one of them by 50.
    """
    if len(N) < 2:
        return -1.0  # no line; this slope leaves counts as they are
    x, y = [*map(math.log, N)], [*map(math.log, averaged_counts(N).values())]
    x_mean, y_mean = sum(x) / len(x), sum(y) / len(y)
    variance = covariance = 0.0
    for i in range(len(x)):
        variance += (x[i] - x_mean) ** 2
        covariance += (x[i] - x_mean) * (y[i] - y_mean)
    return min(covariance / variance, 0.0) if variance > 1e-18 else -1.0


def fitted_count(c: int, slope: float) -> float:
    """c† with the line in place of N: (c + 1) (c + 1)^b / c^b."""
    return (c + 1) * math.exp(slope * math.log1p(1 / c))


def good_turing(N: CountsOfCounts, slope: float) -> AdjustedCounts:
    """Turing's c† wherever it is defined, and the line's elsewhere."""
    return {c: turing_count(N, c) or fitted_count(c, slope) for c in N}


def simple_good_turing(N: CountsOfCounts, slope: float, z: float) -> AdjustedCounts:
    """Turing's c† while it is over z standard deviations from the line's, then the line's."""
    adjusted = {c: fitted_count(c, slope) for c in N}
    for c in N:
        turing = turing_count(N, c)
        if turing is None:
            break
        deviation = (c + 1) / N[c] * math.sqrt(N[c + 1] * (1 + N[c + 1] / N[c]))
        if abs(turing - adjusted[c]) <= z * deviation:
            break
        adjusted[c] = turing
    return adjusted


def unseen_odds(N: CountsOfCounts, spare_bins: int | None) -> float:
    """P(unseen) / P(seen), where P(unseen) = N[1] / tokens unless that is 0 or 1."""
    if spare_bins == 0:
        return 0.0
    tokens = sum(map(mul, N, N.values()))
    singletons = N.get(1, 0)
    if singletons == 0:
        return 1 / tokens  # as if one more token had been new
    if singletons < tokens:
        return singletons / (tokens - singletons)
    if spare_bins is None:
        return tokens  # as if one more token had been a repeat
    # Counts like these say nothing but "seen", so being seen must count for something.
    return min(tokens, spare_bins / (2 * tokens))


def katz_counts(N: CountsOfCounts, k: int) -> AdjustedCounts:
    """Katz's c† for the counts up to k; the others are trusted as they are.

    k is lowered until 0 < c† ≤ c for all of them. If no k does, only singletons are discounted,
    to Turing's c†, and only if that is a discount.
    """
    first_gap = next(c for c in range(1, len(N) + 2) if c not in N)
    for threshold in range(min(k, first_gap - 2), 1, -1):  # the formula needs N[1] to N[k+1]
        if adjusted := _thresholded_counts(N, threshold):
            return adjusted
    singleton = turing_count(N, 1) if 1 in N else None
    return {1: singleton} if singleton and singleton < 1 else {}


def _thresholded_counts(N: CountsOfCounts, k: int) -> AdjustedCounts | None:
    # Exact fractions, so that rounding cannot decide whether c† ≤ c.
    correction = Fraction((k + 1) * N[k + 1], N[1])
    if correction >= 1:
        return None
    adjusted = {}
    for c in range(1, k + 1):
        c_dagger = (Fraction((c + 1) * N[c + 1], N[c]) - c * correction) / (1 - correction)
        if not 0 < c_dagger <= c:
            return None
        adjusted[c] = float(c_dagger)
    return adjusted


def katz_backoff_counts(N: CountsOfCounts, k: int) -> AdjustedCounts:
    """Katz's c† for an order that backs off, or Ney's absolute discount where his formula fails.

    It fails on text that repeats itself, which would then leave almost nothing to the order below.
    """
    adjusted, m = katz_counts(N, k), repetitions(N)
    frees_enough = len(adjusted) > 1 or (m == 1 and adjusted.get(1, 1) <= 0.75)
    if frees_enough or sum(N.values()) < _ENOUGH_TYPES:
        return adjusted
    # The counts m and 2m play the parts of 1 and 2. All counts above k lose the same.
    D = max(ney_discount({c: N[c * m] for c in (1, 2) if c * m in N}), 0.5)
    return {c: c - D * min(c, m, k + 1) for c in N if c < _EXACT_FLOATS}


def repetitions(N: CountsOfCounts) -> int:
    """How many times over the text seems to be: the highest count that a quarter of its types have.

    By Zipf's law only a sixth are seen twice, and fewer more often, so this is ordinarily 1.
    """
    types = sum(N.values())
    common = [c for c, n in N.items() if 4 * n >= types >= _ENOUGH_TYPES]
    return max(common, default=1)


def extra_token(spare_bins: int | None, N: CountsOfCounts) -> float:
    """What counts that free nothing give away, where unseen samples share it evenly."""
    # A whole token would make a lone spare bin as likely as a sample that was seen.
    return 0.5 if spare_bins == 1 and 1 in N else 1.0


def backoff_weights(
    tokens: Numbers, freed: Numbers, room: Numbers, extra: float = 1.0
) -> tuple[Numbers, Numbers]:
    """The divisor and the α of a context, for P = c† / divisor if seen, else α P(w | h').

    `freed` is Σ (c − c†) over the words seen in the context, and `room` is 1 − Σ P(w | h') over
    them. Ordinarily the divisor is `tokens`, and α = (1 − Σ c† / tokens) / room. A context that
    frees nothing gets an `extra` token to give away. One with no room gives nothing away.
    """
    given = (freed + extra * (freed == 0)) * (room > 0)
    divisor = tokens + (given - freed)
    return divisor, given / divisor / (room + (room == 0))


def witten_bell(tokens: Numbers, types: Numbers, K: float) -> Numbers:
    """The share of its counts that a context keeps: each new type was one vote for the unseen."""
    return tokens / (tokens + K * types + (tokens == 0))


def unseen_word_count(types: int, bins: int) -> float:
    """The count for each unseen word: about 1 if it is alone, and under `types` for them all."""
    return max(types, 1) / bins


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


def em_weights(probs: Floats, counts: Floats, speaks: Bools) -> Floats:
    """The λs that make held-out events likeliest, by expectation maximisation.

    Event t occurred `counts[t]` times, and component i gives it `probs[t, i]`. Where not
    `speaks[t, i]`, the component has no estimate and the others share its weight.
    """
    weights: Floats = np.full(probs.shape[1], 1 / probs.shape[1])
    patterns, pattern_of = np.unique(speaks, axis=0, return_inverse=True)
    pattern_counts = np.bincount(pattern_of.ravel(), counts)
    probs = probs / probs.max(axis=1, keepdims=True)  # changes no λ, and nothing can underflow
    for _ in range(_EM_ROUNDS):
        credit = weights * ((counts / (probs @ weights)) @ probs)  # E: events explained by each
        chances = (pattern_counts / (patterns @ weights)) @ patterns  # Σ counts, if all speak
        previous, weights = weights, credit / np.where(chances > 0, chances, 1)  # M
        weights = np.maximum(weights / weights.sum(), SMALLEST_WEIGHT)
        if np.abs(weights - previous).max() < _EM_TOLERANCE:
            break
    return weights / float(weights.sum())


def nested_em_weights(
    lowest: Floats,
    probs: Sequence[Floats],
    buckets: Sequence[Ints],
    counts: Floats,
    bucket_count: int,
) -> Floats:
    """The λ[i, b] that make events likeliest under P_i = λ[i, b] probs[i] + (1 − λ[i, b]) P_{i−1}.

    Event t occurred `counts[t]` times, and at level i is in bucket `buckets[i][t]`. The bucket −1
    means that the level has no estimate. A bucket with few events leans on its level's average.
    """
    shares = np.full((len(probs), bucket_count), 0.5)
    likelihood = -math.inf
    for _ in range(_EM_ROUNDS if len(counts) else 0):
        mixed, lambdas = [lowest], []
        for own, bucket, share in zip(probs, buckets, shares, strict=True):
            lambdas.append(np.append(share, 0)[bucket])
            mixed.append(mixed[-1] + lambdas[-1] * (own - mixed[-1]))
        previous, likelihood = likelihood, float(counts @ np.log(mixed[-1]) / counts.sum())
        if likelihood - previous < _NESTED_TOLERANCE:
            break
        passing = counts / mixed[-1]
        for i in reversed(range(len(probs))):
            # E: the events that come down to this level, and those that it explains itself.
            reached, explained = (
                np.bincount(buckets[i] + 1, passing * part, bucket_count + 1)[1:]
                for part in (mixed[i + 1], lambdas[i] * probs[i])
            )
            passing *= 1 - lambdas[i]
            if reached.any():  # M
                prior = _BUCKET_PRIOR * explained.sum() / reached.sum()
                share = (explained + prior) / (reached + _BUCKET_PRIOR)
                shares[i] = share.clip(_SHARE_MARGIN, 1 - _SHARE_MARGIN)
    return shares
