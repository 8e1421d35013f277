"""The kernels that find n-grams in a trie and back off. `counting.trie` explains nodes and keys.

The processor cannot predict whether an n-gram was seen, and a wrong guess at a branch costs more
than the whole look-up. So the loops over many n-grams multiply by conditions in place of branching.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.core.kernels.primitives import prefetch

ABSENT = -1  # in place of a node: this n-gram was not seen
BREAK = -2  # in place of a word or a node: a new sequence starts here, so there is no n-gram
SCRATCH = 7  # numbers of working space that scoring needs for each word
WORD_BITS = 32
WORD_MASK = (1 << WORD_BITS) - 1

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ / the golden ratio
_HALF = np.uint64(32)
_OCCUPIED = 1 << 31  # in every fingerprint, so that an empty slot has none
_BLOCK = 128
_MAX_EVICTIONS = 500
_NODES_PER_CALL = 1 << 22  # nodes; Ctrl-C is seen only between calls


class NgramIndex(NamedTuple):
    """A cuckoo hash table from an n-gram's key to its node.

    Each key hashes to two buckets of two slots, and its node is in one of those four. An empty slot
    is 0. In any other, the bits of `node_mask` hold a node, and the rest hold a fingerprint of its
    key. So a look-up reads `keys` only for a slot whose fingerprint matches.
    """

    keys: Ints
    slots: NDArray[np.uint32]
    node_mask: int

    @classmethod
    def with_slots(cls, keys: Ints, slots: NDArray[np.uint32]) -> NgramIndex:
        """The table with these `slots`, each of which has just enough bits for a node."""
        return cls(keys, slots, (1 << len(keys).bit_length()) - 1)

    @classmethod
    def of(cls, keys: Ints, first: int) -> NgramIndex:
        """The table of the nodes from `first` on. Their keys must all differ."""
        pairs = (len(keys) - first) * 3 // 4 + 1
        while True:
            index = cls.with_slots(keys, np.zeros(2 * pairs, np.uint32))
            if all(_fill(index, start) for start in range(first, len(keys), _NODES_PER_CALL)):
                return index
            pairs += pairs // 16 + 1


class Backoff(NamedTuple):
    """A model as an ARPA file has it: P(w | h) = probs[hw], or else weights[h] × P(w | h')."""

    probs: Floats  # for each node, and last for a word outside the vocabulary
    weights: Floats  # for each node that can be a context, and last for any other context
    uses_lower: bool  # if not, a weight is itself the probability of each unseen word


def key_of(parent: Any, word: Any) -> Any:
    """An n-gram's key. A unigram's parent is ABSENT, so its key is its word."""
    return (parent + 1) << WORD_BITS | word


_key_of = inlined(key_of)


@inlined
def mixed(code: Any) -> Any:
    """A hash of a uint64, whose high bits are the best."""
    return (code ^ code >> _HALF) * _MIXER


@inlined
def scaled(code: Any, count: int) -> int:
    """A hash as a number under `count`."""
    return int(np.int64((code >> _HALF) * np.uint64(count) >> _HALF))


@inlined
def _buckets(index: NgramIndex, key: int) -> tuple[int, int, int]:
    """The first slot of each of the key's two buckets, and its fingerprint."""
    one = mixed(np.uint64(np.int64(key)) * _MIXER)
    two, pairs = mixed(one), len(index.slots) >> 1
    fingerprint = (int(np.int64(two << _HALF >> _HALF)) | _OCCUPIED) & ~index.node_mask
    return 2 * scaled(one, pairs), 2 * scaled(two, pairs), fingerprint


@inlined
def _candidate(index: NgramIndex, slot: int, fingerprint: int) -> int:
    """The slot's node if it has the fingerprint, and otherwise a number above `node_mask`."""
    return int(index.slots[np.uint64(slot)]) ^ fingerprint


@inlined
def _child(index: NgramIndex, parent: int, word: int) -> int:
    if parent < 0 or word < 0:
        return min(parent, word)
    key = _key_of(parent, word)
    one, two, fingerprint = _buckets(index, key)
    for slot in (one, one + 1, two, two + 1):
        node = _candidate(index, slot, fingerprint)
        if node <= index.node_mask and index.keys[node] == key:
            return node
    return ABSENT


@inlined
def _back_off(model: Backoff, context: int, node: int, lower: float) -> float:
    """P(w | h), from the nodes of h and hw, and `lower`, which is P(w | h')."""
    is_seen, has_context = node >= 0, node != BREAK
    weight = model.weights[min(np.uint64(np.int64(context)), np.uint64(len(model.weights) - 1))]
    if_unseen = weight * lower if model.uses_lower else weight
    own = model.probs[np.uint64(node * is_seen)]
    return float(own * is_seen + if_unseen * (node == ABSENT) + lower * (not has_context))


@kernel
def _fill(index: NgramIndex, first: int) -> bool:
    """Insert the next nodes from `first` on. False means that the table is too small."""
    slots = index.slots
    for new in range(first, min(first + _NODES_PER_CALL, len(index.keys))):
        one, two, _ = _buckets(index, index.keys[min(new + 16, len(index.keys) - 1)])
        prefetch(slots, one)
        prefetch(slots, two)
        node, turn = new, 0
        while node:
            one, two, fingerprint = _buckets(index, index.keys[node])
            slot = one + (slots[one] != 0) if slots[one + 1] == 0 else two + (slots[two] != 0)
            if slots[slot]:  # evict one of the four at random
                chance = scaled(mixed(np.uint64(fingerprint + turn) * _MIXER), 4)
                slot = (one if chance < 2 else two) + chance % 2
            evicted = int(slots[slot]) & index.node_mask
            slots[slot], node, turn = node | fingerprint, evicted, turn + 1
            if turn > _MAX_EVICTIONS:
                return False
    return True


@inlined
def _find_children(
    index: NgramIndex,
    parents: Ints,
    words: Ints,
    endings: Ints,
    nodes: Ints,
    scratch: Ints,
    wanted: Any,
) -> None:
    """As `_child` for many, in passes over a block, each of which prefetches for the next.

    :param endings: negative where the n-gram without its first word is absent, and so it is too.
    :param wanted: two arrays that the caller will read at the nodes.
    """
    size, last = min(len(nodes), _BLOCK), len(index.keys) - 1
    places, keys, ones = scratch, scratch[size:], scratch[2 * size :]
    twos, fingerprints = scratch[3 * size :], scratch[4 * size :]
    for start in range(0, len(nodes), _BLOCK):
        count = 0
        for i in range(np.uint64(start), np.uint64(min(start + _BLOCK, len(nodes)))):
            parent, word = parents[i], words[i]
            nodes[i] = min(parent, word, ABSENT)
            places[np.uint64(count)], keys[np.uint64(count)] = i, _key_of(parent, word)
            count += (parent | word | endings[i]) >= 0  # only these need be looked up
        block = range(np.uint64(count))
        for i in block:
            ones[i], twos[i], fingerprints[i] = _buckets(index, keys[i])
        for i in block:
            prefetch(index.slots, ones[i])
            prefetch(index.slots, twos[i])
        for i in block:
            one, two, fingerprint = ones[i], twos[i], fingerprints[i]
            ones[i] = node = min(
                min(_candidate(index, one, fingerprint), _candidate(index, one + 1, fingerprint)),
                min(_candidate(index, two, fingerprint), _candidate(index, two + 1, fingerprint)),
            )
            prefetch(index.keys, min(node, last))
            prefetch(wanted[0], min(node, len(wanted[0])))
            prefetch(wanted[1], min(node, len(wanted[1])))
        for i in block:
            node, place = ones[i], np.uint64(places[i])
            nodes[place] = (node <= last) * (node + 1) - 1
            if (index.keys[np.uint64(min(node, last))] != keys[i]) & (node <= last):
                nodes[place] = _child(index, parents[place], words[place])  # this is rare


@inlined
def _raise_order(model: Backoff, contexts: Ints, nodes: Ints, probs: Floats) -> None:
    for i in range(np.uint64(len(nodes))):
        probs[i] = _back_off(model, contexts[i], nodes[i], probs[i])


def find_children(index: NgramIndex, parents: Ints, words: Ints, nodes: Ints) -> None:
    """Fill `nodes` with the node of each parent followed by its word."""
    _find_all_children(index, parents, words, nodes, np.empty(SCRATCH * _BLOCK, np.int64))


@kernel
def _find_all_children(
    index: NgramIndex, parents: Ints, words: Ints, nodes: Ints, scratch: Ints
) -> None:
    _find_children(index, parents, words, words, nodes, scratch, (nodes[:0], nodes[:0]))


@kernel
def raise_order(model: Backoff, contexts: Ints, nodes: Ints, probs: Floats) -> None:
    """Turn each P(w | h') into P(w | h), given the nodes of h and of hw."""
    _raise_order(model, contexts, nodes, probs)


@kernel
def score_sequences(
    index: NgramIndex, model: Backoff, order: int, ids: Ints, scratch: Ints, probs: Floats
) -> None:
    """Fill `probs` with P(word | those before it, back to a BREAK)."""
    fill_probabilities(index, model, order, ids, scratch, probs)


@inlined
def fill_probabilities(
    index: NgramIndex, model: Backoff, order: int, ids: Ints, scratch: Ints, probs: Floats
) -> None:
    """`score_sequences`, for other kernels. `scratch` has SCRATCH numbers for each id."""
    size = len(ids)
    shorter, nodes, rest = scratch[:size], scratch[size : 2 * size], scratch[2 * size :]
    numbers = model.probs, model.weights
    for i in range(size):
        shorter[i], probs[i] = ids[i], model.probs[ids[i]]
    for n in range(2, min(order, size) + 1):
        count = size - n + 1
        _find_children(index, shorter, ids[n - 1 :], shorter[1:], nodes[:count], rest, numbers)
        _raise_order(model, shorter, nodes[:count], probs[n - 1 :])
        shorter, nodes = nodes, shorter


@inlined
def _node(index: NgramIndex, ids: Ints) -> int:
    node = int(ids[0])
    for i in range(1, len(ids)):
        node = _child(index, node, ids[i])
    return node


@inlined
def _score_ngram(index: NgramIndex, model: Backoff, ids: Ints) -> float:
    last = len(ids) - 1
    prob = float(model.probs[ids[last]])
    for start in range(last - 1, -1, -1):
        context = _node(index, ids[start:last])
        prob = _back_off(model, context, _child(index, context, ids[last]), prob)
    return prob


# The kernels below are called for one n-gram. They take the fields of an NgramIndex and
# a Backoff as one plain tuple, because Numba takes longer to unpack a NamedTuple than they run.


@kernel
def find_ngram(parts: tuple[Any, ...], ids: Ints) -> int:
    """The node of `ids`."""
    return _node(NgramIndex(*parts), ids)


@kernel
def score_ngram(parts: tuple[Any, ...], ids: Ints) -> float:
    """P(the last of `ids` | the others)."""
    return _score_ngram(NgramIndex(*parts[:3]), Backoff(*parts[3:]), ids)
