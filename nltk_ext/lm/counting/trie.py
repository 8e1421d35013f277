"""The n-grams of all orders and their counts, as one sorted array of numbers."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.arrays import Bools, Ints
from nltk_ext.core.checks import checked_array
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.parallel import parallel_map
from nltk_ext.lm.scoring.lookup import (
    ABSENT,
    BREAK,
    WORD_BITS,
    WORD_MASK,
    NgramIndex,
    find_children,
    find_ngram,
    key_of,
)

type CountArray = NDArray[Any]  # counts, in the smallest unsigned type that holds them

BLOCK = 1 << 16  # n-grams whose arrays fit in the processor's cache
_CHECKED = 1 << 18  # numbers from a file that are checked at once
_SAMPLE = 10_000  # n-grams
_DISAGREEMENT = "the language model's n-grams do not agree with one another"
HIGHEST_ORDER = 100
MAX_NODES = 2**31 - 1
MAX_TOTAL = 2**53 - 1  # for each order. Smoothing sums the counts as floats.


class Trie:
    """A prefix tree of n-grams, stored as a sorted array with one key for each.

    An n-gram's index in that array is its node. Its key packs two numbers: its parent, which is
    the node of the n-gram without its last word, and the id of that last word. Since the keys are
    sorted, the nodes of one order lie together, and so do the followers of one context.

    The first nodes are all the words, seen or not, so a word's node is its id. With each n-gram,
    the trie has the n-gram without its last word and the one without its first, if need be with
    the count 0. A trie is never changed.

    :ivar starts: the first node of each order from 1, and last the number of nodes.
    """

    def __init__(self, keys: Ints, counts: Sequence[CountArray]) -> None:
        check_node_count(len(keys))
        for own in counts:
            if own.itemsize == 8:
                check_total(own.sum(dtype=float))
        self.keys = keys
        self.counts = list(counts)  # for each order from 1
        self.starts: list[int] = np.cumsum([0, *map(len, counts)]).tolist()

    @property
    def depth(self) -> int:
        """The highest order."""
        return len(self.counts)

    @cached_property
    def index(self) -> NgramIndex:
        """The hash table of the n-grams longer than one word."""
        return NgramIndex.of(self.keys, self.starts[1])

    def nodes(self, n: int) -> slice:
        """The nodes of order `n`."""
        return slice(self.starts[n - 1], self.starts[n])

    def parents(self, nodes: slice | Ints, first: int = 0) -> Ints:
        """The node of each n-gram without its last word, counted from the node `first`."""
        parents: Ints = self.keys[nodes] >> WORD_BITS
        parents -= 1 + first
        return parents

    def words(self, nodes: slice | Ints) -> Ints:
        """The last word of each n-gram."""
        return self.keys[nodes] & WORD_MASK

    def followers(self, context: int, stop: int | None = None) -> slice:
        """The nodes whose parent is `context`, or is in `range(context, stop)`."""
        bounds = [key_of(context, 0), key_of(context + 1 if stop is None else stop, 0)]
        return slice(*self.keys.searchsorted(bounds).tolist())

    def children(self, parents: Ints, words: Ints) -> Ints:
        """The node of each parent followed by its word, or ABSENT. A BREAK is passed on."""
        parents, words = (np.require(a, np.int64, ["C", "W"]) for a in (parents, words))
        nodes = np.empty(min(len(parents), len(words)), np.int64)
        find_children(self.index, parents, words, nodes)
        return nodes

    def find(self, rows: Ints) -> Ints:
        """The node of each row of word ids."""
        nodes: Ints = rows[:, 0]
        for words in rows.T[1:]:
            nodes = self.children(nodes, words)
        return nodes

    def node(self, ids: Sequence[int]) -> int:
        """The node of one n-gram, which has at least one word."""
        return ids[0] if len(ids) == 1 else find_ngram((*self.index,), np.array(ids, np.int64))

    def rows(self, nodes: slice | Ints, n: int) -> Ints:
        """The word ids of nodes of order `n`."""
        columns = []
        for _ in range(n):
            columns.append(self.words(nodes))
            nodes = self.parents(nodes)
        return np.column_stack(columns[::-1])

    def suffixes(self) -> Iterator[Ints]:
        """For each order from 2, the node of each n-gram without its first word."""
        found = np.zeros(0, np.int64)
        for n in range(2, self.depth + 1):
            found = self.words(self.nodes(2)) if n == 2 else self._suffixes_after(found, n)
            yield found

    def whole_suffixes(self) -> Iterator[Ints]:
        """`suffixes`, none of which may be absent. Only a damaged file could lack one."""
        for found in self.suffixes():
            if found.min(initial=0) < 0:
                raise InvalidValueError(_DISAGREEMENT)
            yield found

    def _suffixes_after(self, shorter: Ints, n: int) -> Ints:
        first, last = self.starts[n - 1 : n + 1]
        index, found = self.index, np.empty(last - first, np.int64)

        def find(start: int) -> None:
            nodes = slice(start, min(start + BLOCK, last))
            parents = shorter[self.parents(nodes, self.starts[n - 2])]
            find_children(index, parents, self.words(nodes), found[start - first :][:BLOCK])

        deque(parallel_map(find, range(first, last, BLOCK)), maxlen=0)
        return found

    def deepened(self, depth: int) -> Trie:
        """This trie, with empty orders up to `depth`."""
        if depth <= self.depth:
            return self
        return Trie(self.keys, self.counts + [np.zeros(0, np.uint8)] * (depth - self.depth))

    def up_to(self, depth: int) -> Trie:
        """This trie, without the orders above `depth`."""
        if depth >= self.depth:
            return self
        return Trie(self.keys[: self.starts[depth]], self.counts[:depth])

    def only(self, kept: Bools) -> Trie:
        """The `kept` nodes, which must include the words and each kept node's parent."""
        new_node = np.append(np.cumsum(kept) - 1, ABSENT)
        nodes = np.flatnonzero(kept)
        counts = [
            c[kept[a:b]] for c, (a, b) in zip(self.counts, pairwise(self.starts), strict=True)
        ]
        return Trie(key_of(new_node[self.parents(nodes)], self.words(nodes)), counts)

    def state(self) -> tuple[Any, ...]:
        """The trie's arrays, for a model file."""
        return self.keys, *self.counts

    @classmethod
    def from_state(cls, state: tuple[Any, ...], word_count: int, slots: Any = None) -> Trie:
        """The trie in a model file. Kernels use its numbers as indices, so all are checked.

        :param slots: those of its `index`, which the file of a large model has too.
        """
        trie = cls(state[0], state[1:])
        if not trie._is_sound(word_count):
            raise ValueError(_DISAGREEMENT)
        if slots is None or not trie._adopt_index(slots):
            deque(trie.whole_suffixes(), maxlen=0)
        return trie

    def _is_sound(self, word_count: int) -> bool:
        keys, starts = self.keys, self.starts

        def is_sound(start: int) -> bool:
            own = keys[start : start + _CHECKED + 1]
            return bool((own[1:] > own[:-1]).all() and (own & WORD_MASK).max() < word_count)

        def has_parents(n: int) -> bool:
            """The keys are sorted, so the order's first and last n-grams tell for all."""
            first, last = self.parents(np.array([starts[n - 1], starts[n] - 1]))
            return bool(starts[n - 2] <= first and last < starts[n - 1])

        return (
            keys.dtype == np.int64
            and keys.shape == (starts[-1],)
            and all(c.ndim == 1 and c.dtype.kind == "u" for c in self.counts)
            and np.array_equal(keys[: starts[1]], np.arange(word_count))
            and all(parallel_map(is_sound, range(0, len(keys), _CHECKED)))
            and all(has_parents(n) for n in range(2, self.depth + 1) if len(self.counts[n - 1]))
        )

    def _adopt_index(self, slots: Any) -> bool:
        """Use `slots` as the hash table, unless a sample shows that they were hashed otherwise."""
        index = NgramIndex.with_slots(
            self.keys, checked_array(slots, "the slots", (None,), np.uint32)
        )

        def highest_node(start: int) -> int:
            return int((slots[start : start + _CHECKED] & index.node_mask).max())

        nodes = parallel_map(highest_node, range(0, len(slots), _CHECKED))
        if len(slots) < 2 or max(nodes) >= len(self.keys):
            raise ValueError(_DISAGREEMENT)
        sample = np.arange(self.starts[1], len(self.keys), len(self.keys) // _SAMPLE + 1)
        found = np.empty_like(sample)
        find_children(index, self.parents(sample), self.words(sample), found)
        if is_usable := np.array_equal(found, sample):
            self.index = index
        return is_usable


def check_node_count(count: int, most: int = MAX_NODES) -> None:
    """Refuse more n-grams than `most`, or than a key can number."""
    if count > most:
        raise InvalidValueError(f"a model can hold at most {most:,} different n-grams")


def check_total(total: float) -> None:
    """Refuse counts whose sum would not be exact."""
    if total > MAX_TOTAL:
        raise InvalidValueError(f"the counts of one order can sum to at most {MAX_TOTAL:,}")


class TrieBuilder:
    """Makes a trie one order at a time."""

    def __init__(self, word_counts: NDArray[Any]) -> None:
        self._word_count = len(word_counts)
        self._keys = [np.arange(self._word_count)]
        self._counts = [smallest(word_counts)]

    def add_order(self, parents: Ints, words: Ints, weights: NDArray[Any] | None) -> Ints:
        """Count n-grams of the next order, and return the index of each within that order.

        :param parents: for each n-gram, its parent's index within the order before.
        :param weights: how often each n-gram counts, or None for once.
        """
        pairs, indices = np.unique(parents * self._word_count + words, return_inverse=True)
        parents, words = np.divmod(pairs, max(self._word_count, 1))
        self._keys.append(key_of(parents + sum(map(len, self._keys[:-1])), words))
        self._counts.append(smallest(np.bincount(indices, weights, len(pairs))))
        return np.asarray(indices)

    def trie(self) -> Trie:
        """All the orders so far."""
        return Trie(np.concatenate(self._keys), self._counts)


def smallest(counts: NDArray[Any]) -> CountArray:
    """A copy in the smallest type that holds the counts."""
    return counts.astype(np.min_scalar_type(int(counts.max(initial=0))))


def count_windows(ids: Ints, word_count: int, order: int) -> Trie:
    """Count every n-gram up to `order` in sequences of word ids, each ended by a BREAK."""
    builder = TrieBuilder(np.bincount(ids[ids >= 0], minlength=word_count))
    deque(add_windows(builder, ids, order), maxlen=0)
    return builder.trie()


def add_windows(builder: TrieBuilder, ids: Ints, order: int) -> Iterator[Ints]:
    """Add the n-grams of `ids` to `builder`, one order at a time from 2.

    For each order it yields an array that runs parallel to `ids`. This has the index, within the
    order, of the n-gram that ends at each position, or BREAK where none does.
    """
    shorter = ids
    for _ in range(2, order + 1):
        goes_on = (shorter[:-1] >= 0) & (ids[1:] >= 0)
        indices = np.full(len(ids), BREAK)
        indices[1:][goes_on] = builder.add_order(shorter[:-1][goes_on], ids[1:][goes_on], None)
        yield indices
        shorter = indices


def flattened(tables: Sequence[Ints]) -> tuple[Ints, Ints]:
    """The rows of tables of word ids, end to end, and the length of each."""
    lengths = np.repeat([rows.shape[1] for rows in tables], list(map(len, tables)))
    return np.concatenate([rows.ravel() for rows in tables]), lengths
