"""Adding tries together. Their keys are sorted, so two merge in one pass."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.arrays import Ints
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.lm.counting.trie import CountArray, Trie, TrieBuilder, check_node_count, smallest
from nltk_ext.lm.scoring.lookup import WORD_BITS, WORD_MASK

type Nodes = NDArray[np.int32]

_PIECE = 1 << 20  # n-grams of one order that are sorted at once
_AFTER_ALL_KEYS = 2**63 - 1


class TrieSum:
    """A running sum of tries whose words have the same ids. A later one may have more words.

    Only those of like size are merged, so each n-gram is copied a logarithmic number of times.
    """

    def __init__(self, *tries: Trie) -> None:
        self.tries = list(tries)

    def add(self, trie: Trie) -> None:
        """Add the counts of `trie` to the sum."""
        self.tries.append(trie)
        while len(self.tries) > 1 and 2 * len(self.tries[-1].keys) > len(self.tries[-2].keys):
            self._merge_last()

    def total(self) -> Trie:
        """The sum of at least one trie."""
        while len(self.tries) > 1:
            self._merge_last()
        return self.tries[0]

    def _merge_last(self) -> None:
        self.tries[-2:] = [_merged(*self.tries[-2:])]


def combine(parts: Iterable[tuple[Trie, Ints]], word_count: int) -> Trie:
    """The sum of tries, each given with the new id of each of its words."""
    total = TrieSum()
    for trie, new_ids in parts:
        for piece in _renumbered(trie, new_ids, word_count):
            total.add(piece)
    return total.total()


def _renumbered(trie: Trie, new_ids: Ints, word_count: int) -> Iterator[Trie]:
    """Tries over the new word ids that sum to `trie`.

    New ids put the keys in a new order. Sorting them a piece at a time keeps the memory low.
    """
    if np.array_equal(new_ids, np.arange(len(new_ids))):
        yield trie
        if len(new_ids) < word_count:
            yield TrieBuilder(np.zeros(word_count)).trie()
        return
    n = 1 + int(np.diff(trie.starts).argmax())
    bounds = trie.rows(np.arange(trie.starts[n - 1], trie.starts[n], _PIECE), n)[1:, 0]
    for first, last in pairwise([0, *np.unique(bounds).tolist(), len(new_ids)]):
        nodes, places = slice(first, last), new_ids[first:last]
        builder = TrieBuilder(np.bincount(places, trie.counts[0][nodes], word_count))
        for counts, start in zip(trie.counts[1:], trie.starts[1:], strict=False):
            parents, nodes = nodes, trie.followers(nodes.start, nodes.stop)
            places = builder.add_order(
                places[trie.parents(nodes, parents.start)],
                new_ids[trie.words(nodes)],
                counts[nodes.start - start : nodes.stop - start],
            )
        yield builder.trie()


class _Order(NamedTuple):
    """The n-grams of one order in one of two tries that are being merged."""

    keys: Ints
    counts: CountArray
    first_parent: int  # the first node of the order below
    parents: Nodes  # the merged trie's node for each n-gram of the order below
    nodes: Nodes  # the merged trie's node for each of these n-grams, which `_merge` fills in


def _merged(one: Trie, two: Trie) -> Trie:
    depth, words = max(one.depth, two.depth), max(one.starts[1], two.starts[1])
    tries = one.deepened(depth), two.deepened(depth)
    keys = np.empty(len(one.keys) + len(two.keys), np.int64)
    keys[:words] = np.arange(words)
    own = (np.pad(t.counts[0].astype(np.uint64), (0, words - t.starts[1])) for t in tries)
    counts, size = [smallest(np.add(*own))], words
    nodes = [np.arange(trie.starts[1], dtype=np.int32) for trie in tries]
    for n in range(2, depth + 1):
        highest = sum(int(trie.counts[n - 1].max(initial=0)) for trie in tries)
        kind = np.uint32 if highest < 2**32 else np.uint64
        orders = [
            _Order(
                trie.keys[trie.nodes(n)],
                trie.counts[n - 1].astype(kind, copy=False),
                trie.starts[n - 2],
                parents,
                np.empty(len(trie.counts[n - 1]), np.int32),
            )
            for trie, parents in zip(tries, nodes, strict=True)
        ]
        sums = np.empty(sum(len(order.keys) for order in orders), kind)
        added = _merge(orders[0], orders[1], size, keys, sums)
        check_node_count(size := size + added)
        counts.append(smallest(sums[:added]))
        nodes = [order.nodes for order in orders]
    keys.resize(size, refcheck=False)  # it has no views, and a copy would double the memory
    return Trie(keys, counts)


@inlined
def _new_key(order: _Order, i: int) -> int:
    """The key that n-gram `i` will have in the merged trie."""
    if i == len(order.keys):
        return _AFTER_ALL_KEYS
    parent = order.parents[np.uint64((order.keys[i] >> WORD_BITS) - 1 - order.first_parent)]
    return int((np.int64(parent) + 1) << WORD_BITS | order.keys[i] & WORD_MASK)


@kernel
def _merge(one: _Order, two: _Order, first: int, keys: Ints, counts: CountArray) -> int:
    """Write the n-grams of both from the node `first` on, and return their number."""
    i = j = size = 0
    ours, theirs = _new_key(one, i), _new_key(two, j)
    while ours != _AFTER_ALL_KEYS or theirs != _AFTER_ALL_KEYS:
        key = min(ours, theirs)
        keys[first + size], counts[size] = key, 0
        if ours == key:
            counts[size], one.nodes[i] = one.counts[i], first + size
            i += 1
            ours = _new_key(one, i)
        if theirs == key:
            counts[size], two.nodes[j] = counts[size] + two.counts[j], first + size
            j += 1
            theirs = _new_key(two, j)
        size += 1
    return size
