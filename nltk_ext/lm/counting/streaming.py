"""Counting a stream of any length, in memory that follows the number of different n-grams."""

from collections import deque
from collections.abc import Iterable, Iterator, Sized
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
    MAX_NODES,
    Trie,
    TrieBuilder,
    check_node_count,
    count_windows,
    flattened,
)
from nltk_ext.lm.scoring.lookup import BREAK

_MAX_BUFFERED = 1 << 20  # word ids that are sorted and counted at once
_THREAD_BATCH = 1 << 18  # word ids that are handed to the counting thread at once


class StreamCounter:
    """Buffers word ids, counts each full buffer into a trie, and sums those tries."""

    def __init__(self, order: int | None) -> None:
        """With an `order`, `add` takes sentences, and counts all their n-grams up to that order.

        With None, it takes n-grams that lie end to end, and their lengths.
        """
        self._order = order
        self._buffer: list[tuple[Ints, Ints]] = []
        self._buffered = 0
        self._counted = TrieSum()
        self._unfinished: list[int] = []  # the last words of a sequence that goes on

    def __bool__(self) -> bool:
        return bool(self._buffer or self._counted.tries)

    def add(self, ids: Ints, lengths: Ints, word_count: int) -> None:
        """Count more. `word_count` is the size of the vocabulary so far.

        A sequence that does not end in a BREAK goes on in the next call.
        """
        if self._order and len(ids):
            ids = self._close_sequence(ids, self._order, word_count)
        self._buffer.append((ids, lengths))
        self._buffered += len(ids)
        if self._buffered >= _MAX_BUFFERED:
            self._count_buffer(word_count)

    def _close_sequence(self, ids: Ints, order: int, word_count: int) -> Ints:
        """End `ids` with a BREAK, and count the n-grams that began in the previous call."""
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

    def add_sentences(self, batches: Iterable[Ints], words: Sized) -> None:
        """`add` each batch of ids. Another thread sorts and counts while this one reads on.

        :param words: the vocabulary, which may grow as the batches are read.
        """

        def add_each(group: list[Ints]) -> None:
            for ids in group:
                self.add(ids, ids[:0], len(words))

        groups = in_batches(batches, len, _THREAD_BATCH)
        deque(parallel_map(add_each, groups, in_turn=True), maxlen=0)

    def absorb(self, other: StreamCounter, word_count: int) -> None:
        """Add all that another counter has, which must have the same order and word ids."""
        for trie in other._counted.tries:
            self._counted.add(trie)
        for ids, lengths in other._buffer:
            self.add(ids, lengths, word_count)

    def trie(self, word_count: int) -> Trie:
        """All the counts."""
        self._count_buffer(word_count)
        return self._counted.total()

    def _count_buffer(self, word_count: int) -> None:
        nothing = np.zeros(0, np.int64)
        ids, lengths = map(np.concatenate, zip((nothing, nothing), *self._buffer, strict=True))
        self._buffer, self._buffered = [], 0
        if self._order:
            self._counted.add(count_windows(ids, word_count, self._order))
        else:
            weights = np.ones(len(lengths), np.uint8)
            self._counted.add(count_ngrams(ids, lengths, weights, word_count))


def count_ngrams(
    ids: Ints, lengths: Ints, weights: NDArray[Any], word_count: int, most: int = MAX_NODES
) -> Trie:
    """Count n-grams that lie end to end in `ids`, each as often as its weight.

    The trie also needs each n-gram's prefixes and suffixes, which get the count 0 if they were not
    given. With those it may have up to `most` nodes.
    """
    trie = _count_with_prefixes(ids, lengths, weights, word_count)
    while missing := [*missing_suffixes(trie)]:
        check_node_count(len(trie.keys), most)
        ids, lengths = flattened(missing)
        suffixes = _count_with_prefixes(ids, lengths, np.zeros(len(lengths)), word_count)
        trie = combine([(part, np.arange(word_count)) for part in (trie, suffixes)], word_count)
    return trie


def missing_suffixes(trie: Trie) -> Iterator[Ints]:
    """The suffixes that the trie lacks, as a table of word ids for each order.

    One that is the prefix of another is left out, since adding the longer one will add it too.
    """
    for n, found in enumerate(trie.suffixes(), start=2):
        is_missing = found < 0
        if n < trie.depth:
            is_missing[trie.parents(trie.nodes(n + 1), trie.starts[n - 1])] = False
        if is_missing.any():
            yield trie.rows(np.flatnonzero(is_missing) + trie.starts[n - 1], n)[:, 1:]


def _count_with_prefixes(ids: Ints, lengths: Ints, weights: NDArray[Any], word_count: int) -> Trie:
    if (longest := lengths.max(initial=0)) > HIGHEST_ORDER:
        raise InvalidValueError(f"an n-gram can have at most {HIGHEST_ORDER} words, not {longest}")
    starts = np.cumsum(lengths) - lengths
    places = ids[starts]
    builder = TrieBuilder(np.bincount(places, weights * (lengths == 1), word_count))
    for n in range(2, longest + 1):
        longer = np.flatnonzero(lengths >= n)
        starts, lengths, weights = starts[longer], lengths[longer], weights[longer]
        places = builder.add_order(places[longer], ids[starts + (n - 1)], weights * (lengths == n))
    return builder.trie()
