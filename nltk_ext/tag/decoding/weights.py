"""A hash table from keys to weights, for kernels. A key that it lacks has the weight 0.

So memory follows what training saw, however many tags and words there are.
"""

from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.checks import LARGEST_NUMBER
from nltk_ext.core.errors import InvalidValueError, describe
from nltk_ext.core.kernels.jit import inlined, kernel

EMPTY = 0  # every key is above this

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ / the golden ratio
# A search that meets another key is slow, so a table is spread thinly while that is cheap.
_SLOTS_PER_KEY = 6
_THIN_SLOTS = 1 << 19
_KEYS_AT_A_TIME = 1 << 20  # a kernel does not see Ctrl-C


class Weights(NamedTuple):
    """Two views of the same memory: a slot is an even place, with its weight in the next."""

    keys: Ints
    values: Floats

    @classmethod
    def of(cls, keys: Ints, values: Floats, room: int = 0) -> "Weights":
        """A table of keys above 0, with room for as many more as `room`."""
        count = len(keys) + room
        size = max(min(count * _SLOTS_PER_KEY, _THIN_SLOTS), 2 * count)
        slots = np.zeros(2 << size.bit_length(), np.int64)
        weights = cls(slots, slots.view(np.float64))
        for start in range(0, len(keys), _KEYS_AT_A_TIME):
            own = slice(start, start + _KEYS_AT_A_TIME)
            _fill(weights, np.array(keys[own]), np.array(values[own]))
        return weights

    def capacity(self) -> int:
        """How many keys the table may hold in all, which is half its slots."""
        return len(self.keys) // 4

    def get(self, key: int) -> float:
        """The key's weight."""
        return _get(self, key)

    def slots(self) -> Ints:
        """The slots that are in use."""
        return 2 * np.flatnonzero(self.keys[::2])

    def items(self) -> tuple[Ints, Floats]:
        """The keys, rising, and their weights."""
        slots = self.slots()
        slots = slots[np.argsort(self.keys[slots])]
        return self.keys[slots], self.values[slots + 1]


def checked_items(items: Any) -> tuple[Ints, Floats]:
    """Read-only copies of keys and their weights."""
    match items:
        case [np.ndarray() as keys, np.ndarray() as values] if (
            (keys.dtype, values.dtype) == (np.int64, np.float64)
            and keys.shape == values.shape == (keys.size,)
            and ((keys > EMPTY) & (np.abs(values) < LARGEST_NUMBER)).all()
        ):
            keys, values = keys.copy(), values.copy()
            keys.flags.writeable = values.flags.writeable = False
            return keys, values
    raise InvalidValueError(f"weights must be those of a trained tagger, not {describe(items)}")


@inlined
def home_of(weights: Weights, key: int) -> Any:
    """The slot where the search for a key starts."""
    return np.uint64(np.int64(key)) * _MIXER >> np.uint64(31) & np.uint64(len(weights.keys) - 2)


@inlined
def slot_of(weights: Weights, key: int) -> Any:
    """Where the key is, or would go."""
    slot = home_of(weights, key)
    # One test, which the processor can predict, for "neither this key nor empty".
    while min(weights.keys[slot], weights.keys[slot] ^ key):
        slot = slot + np.uint64(2) & np.uint64(len(weights.keys) - 2)
    return slot


@inlined
def weight_of(weights: Weights, key: int) -> float:
    """The key's weight."""
    return float(weights.values[slot_of(weights, key) + np.uint64(1)])


@kernel
def _get(weights: Weights, key: int) -> float:
    return weight_of(weights, key)


@kernel
def _fill(weights: Weights, keys: Ints, values: Floats) -> None:
    for i in range(len(keys)):
        slot = slot_of(weights, keys[i])
        weights.keys[slot] = keys[i]
        weights.values[slot + np.uint64(1)] += values[i]
