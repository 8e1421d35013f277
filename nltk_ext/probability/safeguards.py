"""What smoothing does with counts on which the textbook's formulas fail.

Small or repetitive samples would otherwise give a probability of 0, or a division by 0. On
ordinary counts, each function here returns just what its formula in `formulas` does.
"""

from operator import mul

from nltk_ext.probability import formulas
from nltk_ext.probability.formulas import CountsOfCounts, DiscountedCounts, Numbers

_ENOUGH_TYPES = 20  # with fewer, the counts of counts say nothing about the kind of text
_EXACT_FLOATS = 2**52  # as a float, a larger count cannot lose a fraction


def new_tokens(N: CountsOfCounts, spare_bins: int | None) -> tuple[float, float]:
    """The N[1] and N of Good-Turing's unseen mass, or substitutes where that would be 0 or 1."""
    tokens = sum(map(mul, N, N.values()))
    if spare_bins == 0:
        return 0, max(tokens, 1)
    if 1 not in N:
        return 1, tokens + 1  # as if one more token had been new
    if N[1] < tokens:
        return N[1], tokens
    # Every sample is a singleton. Count as if one more token had been a repeat, but give a spare
    # bin at most half of what a seen sample gets.
    odds = tokens if spare_bins is None else min(tokens, spare_bins / (2 * tokens))
    return odds, odds + 1


def katz_counts(N: CountsOfCounts, k: int) -> DiscountedCounts:
    """Katz's c† for the counts up to k. Higher counts are trusted, and are not listed.

    k is lowered until 0 < c† ≤ c for all of them. If no k achieves that, only singletons are
    discounted, to Turing's c†, and only if that is below 1.
    """
    first_gap = next(c for c in range(1, len(N) + 2) if c not in N)
    for highest in range(min(k, first_gap - 2), 1, -1):  # the formula needs N[1] to N[k+1]
        if (highest + 1) * N[highest + 1] < N[1]:  # so its denominator is above 0
            counts = range(1, highest + 1)
            if all(0 < formulas.katz_count(N, c, highest) <= c for c in counts):
                return {c: float(formulas.katz_count(N, c, highest)) for c in counts}
    singleton = formulas.turing_count(N, 1) if 1 in N else None
    return {1: singleton} if singleton and singleton < 1 else {}


def katz_backoff_counts(N: CountsOfCounts, k: int) -> DiscountedCounts:
    """`katz_counts` for an order that backs off, or Ney's absolute discount if that frees little.

    Text that repeats itself has few singletons, so Katz's formula would leave almost nothing for
    the lower order.
    """
    c_dagger, m = katz_counts(N, k), repetitions(N)
    frees_enough = len(c_dagger) > 1 or (m == 1 and c_dagger.get(1, 1) <= 0.75)
    if frees_enough or sum(N.values()) < _ENOUGH_TYPES:
        return c_dagger
    # The counts m and 2m play the parts of 1 and 2. All counts above k lose the same amount.
    D = max(formulas.ney_discount({c: N[c * m] for c in (1, 2) if c * m in N}), 0.5)
    return {c: c - D * min(c, m, k + 1) for c in N if c < _EXACT_FLOATS}


def repetitions(N: CountsOfCounts) -> int:
    """How many copies of one text the counts seem to be of, which is ordinarily 1.

    It is the highest count that a quarter of the types have. By Zipf's law, only a sixth of the
    types in ordinary text are seen twice, and fewer have any higher count.
    """
    types = sum(N.values())
    return max((c for c, n in N.items() if 4 * n >= types >= _ENOUGH_TYPES), default=1)


def left_over_mass(
    total: Numbers, freed: Numbers, has_unseen: Numbers, extra: float = 1.0
) -> tuple[Numbers, Numbers]:
    """What a context's c† are divided by, and the probability that this leaves for unseen words.

    Ordinarily these are C(h) and 1 − Σ c† / C(h), which is computed as `freed` / C(h).

    :param total: C(h), the sum of the context's counts.
    :param freed: Σ (c − c†), the counts that discounting took from the seen words.
    :param has_unseen: whether any word is unseen here. If none is, the seen words get everything.
    :param extra: a context that frees nothing counts as so many tokens longer, and leaves those.
    """
    for_unseen = (freed + extra * (freed == 0)) * has_unseen
    divisor = total + (for_unseen - freed)  # Σ c†, and what is left for the unseen words
    return divisor, for_unseen / divisor


def extra_token(spare_bins: int | None, N: CountsOfCounts) -> float:
    """The `extra` of `left_over_mass`, where the unseen samples share their mass evenly."""
    # A whole token would make a lone spare bin as likely as a sample that was seen once.
    return 0.5 if spare_bins == 1 and 1 in N else 1.0
