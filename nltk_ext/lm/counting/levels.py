"""The counts as smoothing sees them: one order at a time, each n-gram linked to the order below."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nltk_ext.core.arrays import Bools, Floats, Ints, sums_by
from nltk_ext.lm.counting.sentences import UNK
from nltk_ext.lm.counting.trie import BLOCK, Trie


class Level(NamedTuple):
    """The n-grams hw of one order, as arrays with one item for each n-gram.

    h is the context, w is the last word, and h' is h without its first word. Both h and h'w are
    n-grams of the level below, and are given by their index there. The level of the single words
    has one context, the empty one.
    """

    n: int
    counts: Floats  # C(hw)
    kept: Floats  # C(hw), but 0 where `min_counts` drops the n-gram
    context: Ints  # the index of h, in rising order
    suffix: Ints  # the index of h'w
    totals: Floats  # C(h), with one item for each context
    predictable: int  # V, the number of words that can be predicted
    unpredicted: list[int]  # the ids of the other words, such as <s>

    def per_context(self, values: Floats | Bools) -> Floats:
        """For each context h, the sum of the values of its n-grams hw."""
        return sums_by(self.context, values, len(self.totals))

    def freed(self, c_dagger: Floats) -> Floats:
        """For each context, Σ (c − c†): the counts that discounting and `min_counts` take away."""
        return self.per_context(self.counts - c_dagger)

    def relative_frequencies(self) -> Floats:
        """The maximum-likelihood estimate C(hw) / C(h), or 0 where h was never seen."""
        return self.kept / np.maximum(self.totals, 1)[self.context]

    def lower_order(self, lower: Floats) -> Floats:
        """P(w | h') for each n-gram, from the level below. Below the words it is 1 / V."""
        return lower[self.suffix] if self.n > 1 else np.full(len(self.counts), 1 / self.predictable)

    def blocks(self) -> Iterator[Level]:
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
        """c† = c − `discounts[c − 1]` for each kept count. Any higher c gets the last one."""
        by_count = np.append(0, discounts).take(self.kept.astype(np.int64), mode="clip")
        c_dagger: Floats = np.maximum(self.kept - by_count, 0)
        return c_dagger

    def word_frequencies(self) -> Floats:
        """For the level of words: relative frequencies, with a little for each unseen word."""
        unseen, floor = self.unseen_words()
        tokens = self.totals[0] + floor * unseen
        return np.where(self.counts > 0, self.counts, floor) / float(tokens)

    def unseen_words(self) -> tuple[int, float]:
        """For the level of words: how many were not seen, and the count that each is given."""
        types = int(np.count_nonzero(self.counts))
        # About 1 for a lone unseen word, and less than `types` for all of them together.
        return self.predictable - types, max(types, 1) / self.predictable


def counts_of_counts(counts: Floats) -> dict[int, int]:
    """N[c], the number of n-grams that have the count c, for every c above 0 that occurs."""
    distinct, sizes = np.unique(counts, return_counts=True)
    return {int(c): n for c, n in zip(distinct.tolist(), sizes.tolist(), strict=True) if c}


def links_of(trie: Trie, order: int) -> tuple[list[Ints], list[Ints]]:
    """The `context` and the `suffix` of each level from 1 to `order`."""
    contexts = [np.zeros(trie.starts[1], np.int64)]
    suffixes = [np.arange(trie.starts[1])]
    for n, found in zip(range(2, order + 1), trie.whole_suffixes(), strict=False):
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
    is_closed: bool = False,
    links: tuple[list[Ints], list[Ints]] | None = None,
) -> list[Level]:
    """The levels from 1 to `order`.

    :param start: the id of <s>, if that is never predicted.
    :param continuations: use Kneser-Ney's counts, so that below the highest order an n-gram counts
        once for each different word that came before it.
    :param fills_in: give an order that has no counts, as after `fit` on trigrams alone, the sums
        of the order above.
    :param is_closed: whether the unknown word is never predicted either.
    :param links: the `links_of` a trie with the same n-grams, to save finding them again.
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
    unpredicted = [UNK] * is_closed + ([] if start is None else [start])
    levels, predictable = [], trie.starts[1] - len(unpredicted)
    for i, counts in enumerate(used):
        kept = counts * (raw[i] >= min_counts[i]) if min_counts else counts
        totals = sums_by(contexts[i], counts, len(used[i - 1]) if i else 1)
        levels.append(
            Level(i + 1, counts, kept, contexts[i], suffixes[i], totals, predictable, unpredicted)
        )
    return levels


def restricted_to_contexts(
    levels: list[Level], contexts: list[Ints]
) -> tuple[list[Level], list[Ints]]:
    """The levels with only the n-grams of some contexts, and each such n-gram's new index.

    :param contexts: for each level from 2, the indices of the contexts to keep, in rising order.
    """
    reduced, places = [levels[0]], [np.arange(len(levels[0].counts))]
    for level, own in zip(levels[1:], contexts, strict=True):
        new_context = np.full(len(level.totals), -1)
        new_context[own] = np.arange(len(own))
        left = new_context[level.context] >= 0
        context, suffix = new_context[level.context[left]], places[-1][level.suffix[left]]
        counts, kept, totals = level.counts[left], level.kept[left], level.totals[own]
        reduced.append(
            level._replace(counts=counts, kept=kept, context=context, suffix=suffix, totals=totals)
        )
        places.append(np.cumsum(left) - 1)
    return reduced, places
