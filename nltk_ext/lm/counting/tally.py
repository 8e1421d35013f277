"""Counting a stream of any length, in memory that follows the number of different n-grams."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.arrays import Ints
from nltk_ext.core.batches import in_batches
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.parallel import parallel_map
from nltk_ext.lm.counting.summing import TrieSum, combine
from nltk_ext.lm.counting.trie import (
    HIGHEST_ORDER,
    MOST_NODES,
    Builder,
    Trie,
    check_node_count,
    count_windows,
    flattened,
)
from nltk_ext.lm.scoring.lookup import BREAK

Batch = tuple[Ints, Ints, int]  # the arguments of `add`

_MOST_WAITING = 1 << 20  # word ids
_HANDFUL = 1 << 18


class Tally:
    """Holds ids until there are many, and then counts them."""

    def __init__(self, order: int | None) -> None:
        """With an `order` it takes sequences and counts all their n-grams; else single n-grams."""
        self._order = order
        self._waiting: list[tuple[Ints, Ints]] = []
        self._waiting_size = 0
        self._counted = TrieSum()
        self._unfinished: list[int] = []  # the last words of a sequence that goes on

    def __bool__(self) -> bool:
        return bool(self._waiting or self._counted.tries)

    def add(self, ids: Ints, lengths: Ints, word_count: int) -> None:
        """Count more. `word_count` is the size of the vocabulary so far.

        A sequence that does not end in a BREAK goes on in the next call.
        """
        if self._order and len(ids):
            ids = self._cut_off(ids, self._order, word_count)
        self._waiting.append((ids, lengths))
        self._waiting_size += len(ids)
        if self._waiting_size >= _MOST_WAITING:
            self._count_waiting(word_count)

    def _cut_off(self, ids: Ints, order: int, word_count: int) -> Ints:
        """`ids` as whole sequences. The n-grams that begin in the last call are counted here."""
        before, after = self._unfinished, [*takewhile(BREAK.__ne__, ids[: order - 1].tolist())]
        across = [
            before[start:] + after[:end]
            for start in range(len(before))
            for end in range(1, min(order - len(before) + start, len(after)) + 1)
        ]
        if across:
            flat, lengths = np.concatenate(across), np.array([*map(len, across)])
            trie = count_ngrams(flat, lengths, np.ones(len(across), np.uint8), word_count)
            self._counted.add(trie.deepened(order))
        last = reversed(before + ids[-order:].tolist())
        self._unfinished = [*takewhile(BREAK.__ne__, islice(last, order - 1))][::-1]
        return ids if ids[-1] == BREAK else np.append(ids, BREAK)

    def add_all(self, batches: Iterable[Batch]) -> None:
        """`add` each. Another thread sorts and counts while this one reads on."""

        def add_each(handful: list[Batch]) -> None:
            for batch in handful:
                self.add(*batch)

        handfuls = in_batches(batches, lambda batch: len(batch[0]), _HANDFUL)
        deque(parallel_map(add_each, handfuls, in_turn=True), maxlen=0)

    def absorb(self, other: "Tally", word_count: int) -> None:
        """Add all that another tally of the same kind and words has."""
        for trie in other._counted.tries:
            self._counted.add(trie)
        for ids, lengths in other._waiting:
            self.add(ids, lengths, word_count)

    def word_counts(self, word_count: int) -> Ints:
        """How often each word occurred in the sequences."""
        counts = np.zeros(word_count, np.int64)
        for trie in self._counted.tries:
            counts[: trie.starts[1]] += trie.counts[0].astype(np.int64)
        ids, _ = self._joined()
        return counts + np.bincount(ids - BREAK, minlength=word_count - BREAK)[-BREAK:]

    def trie(self, new_ids: Ints, word_count: int) -> Trie:
        """All the counts, with each word id replaced by its new one."""
        ids, lengths = self._joined()
        last = self._count(np.append(new_ids, [BREAK, BREAK])[ids], lengths, word_count)
        if not self._counted.tries:
            return last
        earlier = self._counted.total()
        parts = [(earlier, new_ids[: earlier.starts[1]]), (last, np.arange(word_count))]
        return combine(parts, word_count)

    def _joined(self) -> tuple[Ints, Ints]:
        if len(self._waiting) != 1:
            parts = self._waiting or [(np.zeros(0, np.int64), np.zeros(0, np.int64))]
            ids, lengths = map(np.concatenate, zip(*parts, strict=True))
            self._waiting = [(ids, lengths)]
        return self._waiting[0]

    def _count(self, ids: Ints, lengths: Ints, word_count: int) -> Trie:
        if self._order:
            return count_windows(ids, word_count, self._order)
        return count_ngrams(ids, lengths, np.ones(len(lengths), np.uint8), word_count)

    def _count_waiting(self, word_count: int) -> None:
        self._counted.add(self._count(*self._joined(), word_count))
        self._waiting, self._waiting_size = [], 0


def count_ngrams(
    ids: Ints, lengths: Ints, weights: NDArray[Any], word_count: int, most: int = MOST_NODES
) -> Trie:
    """Count n-grams that lie end to end in `ids`, each as often as its weight.

    With all their parts, they may make up to `most` nodes.
    """
    trie = _count_with_prefixes(ids, lengths, weights, word_count)
    while lacking := [*_lacking_suffixes(trie)]:
        check_node_count(len(trie.keys), most)
        ids, lengths = flattened(lacking)
        suffixes = _count_with_prefixes(ids, lengths, np.zeros(len(lengths)), word_count)
        trie = combine([(part, np.arange(word_count)) for part in (trie, suffixes)], word_count)
    return trie


def _lacking_suffixes(trie: Trie) -> Iterator[Ints]:
    """Tables of them, without those that another one starts with."""
    for n, found in enumerate(trie.suffixes(), start=2):
        lacks = found < 0
        if n < trie.depth:
            lacks[trie.parents(trie.nodes(n + 1), trie.starts[n - 1])] = False
        if lacks.any():
            yield trie.rows(np.flatnonzero(lacks) + trie.starts[n - 1], n)[:, 1:]


def _count_with_prefixes(ids: Ints, lengths: Ints, weights: NDArray[Any], word_count: int) -> Trie:
    if (longest := lengths.max(initial=0)) > HIGHEST_ORDER:
        raise InvalidValueError(f"an n-gram can have at most {HIGHEST_ORDER} words, not {longest}")
    starts = np.cumsum(lengths) - lengths
    places = ids[starts]
    builder = Builder(np.bincount(places, weights * (lengths == 1), word_count))
    for n in range(2, longest + 1):
        longer = np.flatnonzero(lengths >= n)
        starts, lengths, weights = starts[longer], lengths[longer], weights[longer]
        places = builder.add_order(places[longer], ids[starts + (n - 1)], weights * (lengths == n))
    return builder.trie()
