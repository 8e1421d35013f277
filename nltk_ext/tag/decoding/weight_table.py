"""A hash table from keys to weights, which kernels can read and add to.

A key that it lacks has the weight 0. So it holds only the features and the n-grams of tags that
training saw, however many tags and words there are.
"""

from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import inlined, kernel

EMPTY = 0  # marks a free slot, so every key must be above it

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ / the golden ratio
# Collisions make a look-up slow, so a small table gets many slots for each key.
_SLOTS_PER_KEY = 6
_SMALL_TABLE = 1 << 19  # slots
_KEYS_AT_A_TIME = 1 << 20  # Ctrl-C is noticed only between calls of a kernel


class WeightTable(NamedTuple):
    """Two views of one array, so that a key and its weight are fetched from memory together.

    A slot is an even index. Its key is `keys[slot]`, and its weight is `values[slot + 1]`.
    """

    keys: Ints
    values: Floats

    @classmethod
    def of(cls, keys: Ints, values: Floats, room: int = 0) -> WeightTable:
        """A table of these keys and weights, with space for `room` more."""
        count = len(keys) + room
        size = max(min(count * _SLOTS_PER_KEY, _SMALL_TABLE), 2 * count)
        slots = np.zeros(2 << size.bit_length(), np.int64)
        table = cls(slots, slots.view(np.float64))
        for start in range(0, len(keys), _KEYS_AT_A_TIME):
            batch = slice(start, start + _KEYS_AT_A_TIME)
            _fill(table, np.array(keys[batch]), np.array(values[batch]))
        return table

    def capacity(self) -> int:
        """How many keys the table may hold in all, which is half its slots."""
        return len(self.keys) // 4


@inlined
def first_slot(table: WeightTable, key: int) -> Any:
    """The slot where the search for a key starts."""
    return np.uint64(np.int64(key)) * _MULTIPLIER >> np.uint64(31) & np.uint64(len(table.keys) - 2)


@inlined
def slot_of(table: WeightTable, key: int) -> Any:
    """The slot that has the key, or else the free one where it would go."""
    slot = first_slot(table, key)
    # The minimum is 0 if the slot is free or has this key. One test is quicker than two.
    while min(table.keys[slot], table.keys[slot] ^ key):
        slot = slot + np.uint64(2) & np.uint64(len(table.keys) - 2)
    return slot


@inlined
def weight_of(table: WeightTable, key: int) -> float:
    """The key's weight."""
    return float(table.values[slot_of(table, key) + np.uint64(1)])


@kernel
def _fill(table: WeightTable, keys: Ints, values: Floats) -> None:
    for i in range(len(keys)):
        slot = slot_of(table, keys[i])
        table.keys[slot] = keys[i]
        table.values[slot + np.uint64(1)] += values[i]
