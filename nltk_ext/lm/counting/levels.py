"""The counts as smoothing sees them: one order at a time, each n-gram linked to the order below."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nltk_ext.core.arrays import Bools, Floats, Ints, sums_by
from nltk_ext.lm.counting.trie import BLOCK, Trie
from nltk_ext.probability.formulas import unseen_word_count

_MOST_BINS = 1000  # the few higher counts are sorted


class Level(NamedTuple):
    """The n-grams hw of one order. Places count from the start of the order below."""

    n: int
    counts: Floats
    kept: Floats  # the counts, but 0 where a count cut-off drops the n-gram
    context: Ints  # the place of h
    suffix: Ints  # the place of hw without its first word
    totals: Floats  # for each context, the sum of its counts
    predictable: int  # V, how many words can be predicted
    start: int | None  # the id of <s>, if that is not one of them

    def per_context(self, values: Floats | Bools) -> Floats:
        """For each context, the sum of its followers' values."""
        return sums_by(self.context, values, len(self.totals))

    def blocks(self) -> Iterator["Level"]:
        """The level in parts that fit in the processor's cache, each with whole contexts."""
        contexts = [0, *np.unique(self.context[BLOCK::BLOCK]).tolist(), len(self.totals)]
        places = self.context.searchsorted(contexts).tolist()
        for (first, last), (start, stop) in zip(pairwise(contexts), pairwise(places), strict=True):
            if first < last:
                yield self._replace(
                    counts=self.counts[start:stop],
                    kept=self.kept[start:stop],
                    context=self.context[start:stop] - first,
                    suffix=self.suffix[start:stop],
                    totals=self.totals[first:last],
                )

    def discounted(self, discounts: Floats) -> Floats:
        """Each kept count c less `discounts[c − 1]`. The last discount is for all higher counts."""
        by_count = np.append(0, discounts).take(self.kept.astype(np.int64), mode="clip")
        c_dagger: Floats = np.maximum(self.kept - by_count, 0)
        return c_dagger

    def word_frequencies(self) -> Floats:
        """For the level of words: relative frequencies, with a little for each unseen word."""
        types = int(np.count_nonzero(self.counts))
        floor = unseen_word_count(types, self.predictable)
        tokens = self.totals[0] + floor * (self.predictable - types)
        return np.where(self.counts > 0, self.counts, floor) / float(tokens)

    def counts_of_counts(self, highest: int) -> dict[int, int]:
        """N[c], for c up to `highest`."""
        return _low_counts_of_counts(self.counts, highest)


def counts_of_counts(counts: Floats) -> dict[int, int]:
    """N[c], for every c above 0 that occurs."""
    high, sizes = np.unique(counts[counts > _MOST_BINS].astype(np.int64), return_counts=True)
    low = _low_counts_of_counts(counts, _MOST_BINS)
    return low | dict(zip(high.tolist(), sizes.tolist(), strict=True))


def _low_counts_of_counts(counts: Floats, highest: int) -> dict[int, int]:
    N = np.zeros(highest + 2, np.int64)
    for start in range(0, len(counts), BLOCK):
        capped = np.minimum(counts[start : start + BLOCK], highest + 1)
        N += np.bincount(capped.astype(np.int64), minlength=len(N))
    return {c: n for c, n in enumerate(N[:-1].tolist()) if c and n}


def links_of(trie: Trie, order: int) -> tuple[list[Ints], list[Ints]]:
    """The `context` and the `suffix` of each level from 1 to `order`."""
    contexts = [np.zeros(trie.starts[1], np.int64)]
    suffixes = [np.arange(trie.starts[1])]
    for n, found in zip(range(2, order + 1), trie.suffixes(), strict=False):
        contexts.append(trie.parents(trie.nodes(n), trie.starts[n - 2]))
        suffixes.append(found - trie.starts[n - 2])
    return contexts, suffixes


def levels_of(
    trie: Trie,
    order: int,
    start: int | None,
    continuations: bool,
    min_counts: Sequence[int],
    *,
    fills_in: bool,
    links: tuple[list[Ints], list[Ints]] | None = None,
) -> list[Level]:
    """The levels from 1 to `order`.

    :param start: the id of <s>, if that is never predicted.
    :param continuations: below the top, count an n-gram's different preceding words (Kneser-Ney).
    :param fills_in: an order that `fit` was given nothing of gets its counts from the one above.
    :param links: those of a trie with the same n-grams, if they are at hand.
    """
    contexts, suffixes = links or links_of(trie, order)
    raw = [counts.astype(np.float64) for counts in trie.counts[:order]]
    used = list(raw)
    for i in reversed(range(order - 1)):
        if fills_in and not raw[i].any():
            raw[i] = used[i] = sums_by(suffixes[i + 1], raw[i + 1], len(raw[i]))
        if continuations and raw[i + 1].any():
            used[i] = sums_by(suffixes[i + 1], raw[i + 1] > 0, len(raw[i]))
            if start is not None:  # nothing precedes <s>, so what begins with it keeps its count
                used[i] = np.where(used[i] > 0, used[i], raw[i])
    if start is not None:
        used[0][start] = 0
    levels, predictable = [], trie.starts[1] - (start is not None)
    for i, counts in enumerate(used):
        kept = counts * (raw[i] >= min_counts[i]) if min_counts else counts
        totals = sums_by(contexts[i], counts, len(used[i - 1]) if i else 1)
        levels.append(
            Level(i + 1, counts, kept, contexts[i], suffixes[i], totals, predictable, start)
        )
    return levels


def around(levels: list[Level], contexts: list[Ints]) -> tuple[list[Level], list[Ints]]:
    """Only what follows `contexts`, which for each level from 2 are sorted places.

    Also returns, for each level, the new place of each n-gram that is left.
    """
    reduced, places = [levels[0]], [np.arange(len(levels[0].counts))]
    for level, own in zip(levels[1:], contexts, strict=True):
        new_context = np.full(len(level.totals), -1)
        new_context[own] = np.arange(len(own))
        left = new_context[level.context] >= 0
        context, suffix = new_context[level.context[left]], places[-1][level.suffix[left]]
        counts, kept, totals = level.counts[left], level.kept[left], level.totals[own]
        reduced.append(
            Level(level.n, counts, kept, context, suffix, totals, level.predictable, level.start)
        )
        places.append(np.cumsum(left) - 1)
    return reduced, places
