"""Putting the n-grams of an ARPA file straight into the arrays of the finished model."""

from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Bools, Floats, Ints
from nltk_ext.lm.counting.streaming import count_ngrams, missing_suffixes
from nltk_ext.lm.counting.summing import TrieSum
from nltk_ext.lm.counting.trie import MAX_NODES, Trie, check_node_count, flattened
from nltk_ext.lm.scoring.lookup import NgramIndex, find_children, key_of

_FIRST_ROOM = 1 << 22  # n-grams. A header may be wrong, so more room is made only when needed.
_SPARE_NODES = 1_000_000  # allowed for prefixes and suffixes of n-grams that a file does not list


class Ngrams(NamedTuple):
    """Some n-grams of one order, given as keys or as rows of word ids, with their numbers."""

    ngrams: Ints
    probs: Floats
    weights: Floats

    def only(self, chosen: Bools) -> Ngrams:
        return Ngrams(self.ngrams[chosen], self.probs[chosen], self.weights[chosen])


class Listing:
    """Collects n-grams one order after another. Of two that are the same, the first counts.

    An "orphan" is an n-gram whose context the file does not list, so that it has no key yet.

    :param sizes: how many n-grams each order has at most, the words first.
    """

    def __init__(self, sizes: list[int], words: Ngrams, is_listed: Bools) -> None:
        self._most = sum(sizes), sum(sizes) + 1, sum(sizes[:-1]) + 1  # for each of the arrays
        self._arrays: list[Any] = [own[:0] for own in words]  # keys, probabilities and weights
        self._size, self._highest = 0, len(sizes)
        self._counts: list[Any] = []
        self._indexes: list[NgramIndex] = []  # for each finished order from 2
        self._orphans: list[Ngrams] = []
        self.add(words, words.only(np.zeros(len(is_listed), bool)))
        self._counts.append(is_listed.astype(np.uint8))

    def keyed(self, words: Ints, probs: Floats, weights: Floats) -> tuple[Ngrams, Ngrams]:
        """The arguments of `add`, for n-grams whose first words are `words[0]`, and so on."""
        parents = words[0]
        for index, following in zip(self._indexes, words[1:-1], strict=True):
            parents, shorter = np.empty_like(parents), parents
            find_children(index, shorter, following, parents)
        found, is_orphan = Ngrams(key_of(parents, words[-1]), probs, weights), parents < 0
        if not is_orphan.any():
            return found, Ngrams(words.T[:0], probs[:0], weights[:0])
        return found.only(~is_orphan), found._replace(ngrams=words.T).only(is_orphan)

    def add(self, found: Ngrams, orphans: Ngrams) -> None:
        """Take more n-grams of the current order."""
        start, self._size = self._size, self._size + len(found.probs)
        check_node_count(self._size)
        for i in range(self._arrays_in_use()):
            if self._size > len(self._arrays[i]):
                room = min(max(4 * self._size, _FIRST_ROOM), self._most[i])
                self._arrays[i], full = np.empty(room, found[i].dtype), self._arrays[i]
                self._arrays[i][:start] = full[:start]
            self._arrays[i][start : self._size] = found[i]
        if len(orphans.probs):
            self._orphans.append(orphans)

    def _arrays_in_use(self) -> int:
        """The highest order has no weights."""
        return 2 if len(self._counts) + 1 == self._highest else 3

    def end_order(self) -> None:
        """Sort the current order by its keys, and drop what it repeats."""
        first = sum(map(len, self._counts))
        keys = self._arrays[0][first : self._size]
        if not (keys[1:] > keys[:-1]).all():
            order = keys.argsort()
            keys.sort()
            if not (is_new := np.append(True, keys[1:] != keys[:-1])).all():
                order = np.minimum.reduceat(order, np.flatnonzero(is_new))
                keys[: len(order)] = keys[is_new]
            self._size = first + len(order)
            for array in self._arrays[1 : self._arrays_in_use()]:
                array[first : self._size] = array[first:][order]
        self._counts.append(np.ones(self._size - first, np.uint8))
        if len(self._counts) < self._highest:
            self._indexes.append(NgramIndex.of(self._arrays[0][: self._size], first))

    def most_nodes(self) -> int:
        """A line of n words has n² / 2 parts, so a small file could ask for a huge trie."""
        words = sum(n * len(own) for n, own in enumerate(self._counts, start=1))
        words += sum(own.ngrams.size for own in self._orphans)
        return min(_SPARE_NODES + 2 * words, MAX_NODES)

    def finished(self) -> tuple[Trie, Floats, Floats]:
        """The trie, which has the count 1 for what was listed, and the arrays of its `Backoff`."""
        self._indexes.clear()
        keys, probs, weights = self._arrays
        trie = Trie(keys[: self._size], self._counts)
        unlisted = [*missing_suffixes(trie), *(own.ngrams for own in self._orphans)]
        if unlisted:
            return self._completed(trie, unlisted)
        return trie, _ended(probs, len(trie.keys), 0), _ended(weights, trie.starts[-2], 1)

    def _completed(self, listed: Trie, rows: list[Ints]) -> tuple[Trie, Floats, Floats]:
        """As `finished`, with the nodes of `rows` and their parts, which the file does not list."""
        ids, lengths = flattened(rows)
        more = count_ngrams(
            ids, lengths, np.zeros(len(lengths)), listed.starts[1], self.most_nodes()
        )
        trie = TrieSum(listed, more).total()
        probs, weights = np.zeros(len(trie.keys) + 1), np.ones(trie.starts[-2] + 1)
        is_listed = np.concatenate(trie.counts) > 0
        is_listed[: trie.starts[1]] = True  # the sum keeps the nodes in their order
        probs[:-1][is_listed] = self._arrays[1][: self._size]
        weights[:-1][is_listed[: trie.starts[-2]]] = self._arrays[2][: listed.starts[-2]]
        for orphans in reversed(self._orphans):
            n = orphans.ngrams.shape[1]
            nodes, firsts = np.unique(trie.find(orphans.ngrams), return_index=True)
            trie.counts[n - 1][nodes - trie.starts[n - 1]], probs[nodes] = 1, orphans.probs[firsts]
            if n < self._highest:
                weights[nodes] = orphans.weights[firsts]
        # A part that is not listed gets what backing off gives.
        for n, suffixes in enumerate(trie.suffixes(), start=2):
            unlisted = np.flatnonzero(trie.counts[n - 1] == 0)
            nodes = unlisted + trie.starts[n - 1]
            probs[nodes] = weights[trie.parents(nodes)] * probs[suffixes[unlisted]]
        return trie, probs, weights


def _ended(array: Floats, size: int, last: float) -> Floats:
    """The first `size` numbers and then `last`, without a copy if the array has room."""
    if len(array) == size:
        return np.append(array, last)
    array[size] = last
    return array[: size + 1]
