"""The n-grams of all orders and their counts, as one sorted array of numbers."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.arrays import Bools, Ints
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.parallel import parallel_map
from nltk_ext.lm.scoring.lookup import (
    ABSENT,
    BREAK,
    WORD_BITS,
    WORD_MASK,
    Index,
    find_children,
    find_ngram,
    key_of,
)

Counts = NDArray[Any]  # of the smallest type that holds them

BLOCK = 1 << 16  # n-grams whose arrays fit in the processor's cache
HIGHEST_ORDER = 100
MOST_NODES = 2**31 - 1
MOST_COUNTED = 2**53 - 1  # for each order. Smoothing sums the counts as floats.


class Trie:
    """An n-gram's key holds its parent, the node of all but its last word, and that word's id.

    The keys rise, so each order is one stretch of nodes, and so are the followers of a context.
    The first nodes are the words, seen or not. With each n-gram, the trie has the n-gram without
    its last word and the one without its first, if need be with the count 0.
    """

    def __init__(self, keys: Ints, counts: Sequence[Counts]) -> None:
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
    def index(self) -> Index:
        """The hash table of the n-grams longer than one word."""
        return Index.of(self.keys, self.starts[1])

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
        """The nodes whose parent is `context`, or any from there to before `stop`."""
        bounds = [key_of(context, 0), key_of(context + 1 if stop is None else stop, 0)]
        return slice(*self.keys.searchsorted(bounds).tolist())

    def children(self, parents: Ints, words: Ints) -> Ints:
        """The node of each parent followed by its word: ABSENT if there is none, or BREAK."""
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

    def _suffixes_after(self, shorter: Ints, n: int) -> Ints:
        first, last = self.starts[n - 1 : n + 1]
        index, found = self.index, np.empty(last - first, np.int64)

        def find(start: int) -> None:
            nodes = slice(start, min(start + BLOCK, last))
            parents = shorter[self.parents(nodes, self.starts[n - 2])]
            find_children(index, parents, self.words(nodes), found[start - first :][:BLOCK])

        deque(parallel_map(find, range(first, last, BLOCK)), maxlen=0)
        return found

    def deepened(self, depth: int) -> "Trie":
        """This trie, with empty orders up to `depth`."""
        if depth <= self.depth:
            return self
        return Trie(self.keys, self.counts + [np.zeros(0, np.uint8)] * (depth - self.depth))

    def up_to(self, depth: int) -> "Trie":
        """This trie, without the orders above `depth`."""
        if depth >= self.depth:
            return self
        return Trie(self.keys[: self.starts[depth]], self.counts[:depth])

    def only(self, kept: Bools) -> "Trie":
        """The `kept` nodes, which must include the words and each kept node's parent."""
        new_node = np.append(np.cumsum(kept) - 1, ABSENT)
        nodes = np.flatnonzero(kept)
        counts = [
            c[kept[a:b]] for c, (a, b) in zip(self.counts, pairwise(self.starts), strict=True)
        ]
        return Trie(key_of(new_node[self.parents(nodes)], self.words(nodes)), counts)

    def state(self) -> tuple[Any, ...]:
        """For a model file."""
        return self.keys, *self.counts

    @classmethod
    def from_state(cls, state: tuple[Any, ...], word_count: int) -> "Trie":
        """From a model file. Kernels follow its numbers, so each is checked."""
        trie = cls(state[0], state[1:])
        keys, starts = trie.keys, trie.starts
        sound = (
            keys.dtype == np.int64
            and keys.shape == (starts[-1],)
            and all(c.ndim == 1 and c.dtype.kind == "u" for c in trie.counts)
            and np.array_equal(keys[: starts[1]], np.arange(word_count))
            and (keys[1:] > keys[:-1]).all()
            and (trie.words(slice(None)) < word_count).all()
        )
        for n in range(2, trie.depth + 1):
            parents = trie.parents(trie.nodes(n))
            sound = sound and ((starts[n - 2] <= parents) & (parents < starts[n - 1])).all()
        if not sound or any((found < 0).any() for found in trie.suffixes()):
            raise ValueError("the language model's n-grams do not agree with one another")
        return trie


def check_node_count(count: int, most: int = MOST_NODES) -> None:
    """Refuse more n-grams than `most`, or than a key can number."""
    if count > most:
        raise InvalidValueError(f"a model can hold at most {most:,} different n-grams")


def check_total(total: float) -> None:
    """Refuse counts whose sum would not be exact."""
    if total > MOST_COUNTED:
        raise InvalidValueError(f"the counts of one order can sum to at most {MOST_COUNTED:,}")


class Builder:
    """Makes a trie one order at a time."""

    def __init__(self, word_counts: NDArray[Any]) -> None:
        self._word_count = len(word_counts)
        self._keys = [np.arange(self._word_count)]
        self._counts = [smallest(word_counts)]

    def add_order(self, parents: Ints, words: Ints, weights: NDArray[Any] | None) -> Ints:
        """Add n-grams by their parents' places in the last order. Returns their places in this."""
        limit = len(self._keys[-1]) * self._word_count
        distinct, places = _distinct(parents * self._word_count + words, limit)
        self._add(distinct, np.bincount(places, weights, len(distinct)))
        return places

    def add_last_order(self, parents: Ints, words: Ints) -> None:
        """The same, and quicker, since nothing needs the places."""
        keys = parents * self._word_count
        keys += words
        keys.sort()
        firsts = np.flatnonzero(_are_new(keys))
        self._add(keys[firsts], np.diff(firsts, append=len(keys)))

    def _add(self, distinct: Ints, counts: NDArray[Any]) -> None:
        parents = distinct // max(self._word_count, 1)
        words = distinct - parents * self._word_count
        self._keys.append(key_of(parents + sum(map(len, self._keys[:-1])), words))
        self._counts.append(smallest(counts))

    def trie(self) -> Trie:
        """All the orders so far."""
        return Trie(np.concatenate(self._keys), self._counts)


def smallest(counts: NDArray[Any]) -> Counts:
    """A copy in the smallest type that holds the counts."""
    return counts.astype(np.min_scalar_type(int(counts.max(initial=0))))


def _distinct(keys: Ints, limit: int) -> tuple[Ints, Ints]:
    """As np.unique with return_inverse, for keys under `limit`."""
    bits = len(keys).bit_length()
    if limit << bits < 2**63:  # sorting numbers is several times quicker than sorting their places
        packed = keys << bits
        packed |= np.arange(len(keys))
        packed.sort()
        order, rising = packed & ((1 << bits) - 1), np.right_shift(packed, bits, out=packed)
    else:
        rising = keys[order := keys.argsort()]
    is_new, places = _are_new(rising), np.empty(len(keys), np.int64)
    places[order] = np.cumsum(is_new) - 1
    return rising[is_new], places


def _are_new(rising: Ints) -> Bools:
    are_new = np.ones(len(rising), bool)
    np.not_equal(rising[1:], rising[:-1], out=are_new[1:])
    return are_new


def count_windows(ids: Ints, word_count: int, order: int) -> Trie:
    """Count every n-gram up to `order` in sequences of word ids, each ended by a BREAK."""
    is_word = ids >= 0
    places = ids[is_word]
    builder = Builder(np.bincount(places, minlength=word_count))
    fits = is_word  # for each start, whether an n-gram of this order fits before the BREAK
    for n in range(2, min(order, len(ids)) + 1):
        goes_on = is_word[n - 1 :][fits[:-1]]
        fits = fits[:-1] & is_word[n - 1 :]
        parents, words = places[goes_on], ids[n - 1 :][fits]
        if n == order:
            builder.add_last_order(parents, words)
        else:
            places = builder.add_order(parents, words, None)
    return builder.trie().deepened(order)


def place_windows(ids: Ints, word_count: int, order: int) -> tuple[Trie, list[Ints]]:
    """`count_windows`, and each order's place for the n-gram that ends at each id, or BREAK."""
    builder, places = Builder(np.bincount(ids[ids >= 0], minlength=word_count)), [ids]
    for _ in range(1, order):
        before = np.flatnonzero((places[-1][:-1] >= 0) & (ids[1:] >= 0))
        own = np.full(len(ids), BREAK)
        own[1:][before] = builder.add_order(places[-1][before], ids[1:][before], None)
        places.append(own)
    return builder.trie(), places


def flattened(tables: Sequence[Ints]) -> tuple[Ints, Ints]:
    """The rows of tables of word ids, end to end, and the length of each."""
    lengths = np.repeat([rows.shape[1] for rows in tables], list(map(len, tables)))
    return np.concatenate([rows.ravel() for rows in tables]), lengths
