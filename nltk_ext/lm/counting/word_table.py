"""A hash table from the UTF-8 bytes of words to their ids, for kernels to search.

With it, the lines of a text or of an ARPA file become ids without a Python str for each word.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.arrays import Ints, offsets_of
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.core.kernels.primitives import prefetch
from nltk_ext.lm.scoring.lookup import ABSENT, mixed, scaled

type Bytes = NDArray[np.uint8]

HEAD = 16  # bytes; most words are compared as two numbers, with no loop
_MASKS = np.array([(1 << 8 * n) - 1 for n in range(9)], np.uint64)
_SLOTS_PER_WORD = 4
_BLOCK = 64  # words whose memory is fetched together
_ERRORS = "surrogatepass"
_OTHER_SPACES = [*filter(str.isspace, map(chr, range(0x80, 0x3001)))]


def as_bytes(data: bytes | bytearray) -> Bytes:
    """`data` and then zeros, which let a kernel read the head of any word in it."""
    return np.frombuffer(data + bytes(HEAD), np.uint8)


class EncodedWords(NamedTuple):
    """Word i is `letters[starts[i]:ends[i]]`."""

    letters: Bytes
    starts: Ints
    ends: Ints

    @classmethod
    def split_at_nuls(cls, text: str) -> EncodedWords:
        """The words of `text`, in which a NUL separates each from the next."""
        letters = as_bytes(text.encode("utf-8", _ERRORS))
        ends = np.flatnonzero(letters[: 1 - HEAD] == 0)
        return cls(letters, np.append(0, ends[:-1] + 1), ends)

    @classmethod
    def of_lines(cls, text: str) -> tuple[EncodedWords, Ints]:
        """The words of NUL-separated lines, as `str.split` finds them, and how many each has."""
        if not text.isascii():
            for space in _OTHER_SPACES:
                text = text.replace(space, " ")
        letters = as_bytes(f" {text}".encode("utf-8", _ERRORS))
        is_nul = letters == 0
        is_space = is_nul | (letters - np.uint8(9) < 5) | (letters - np.uint8(28) < 5)
        starts, ends = (np.flatnonzero(is_space[1:] != is_space[:-1]) + 1).reshape(-1, 2).T.copy()
        totals = starts.searchsorted(np.flatnonzero(is_nul[: 1 - HEAD]))
        return cls(letters, starts, ends), np.diff(totals, prepend=0)

    def words(self, places: Ints) -> list[str]:
        """The words at the indices `places`, as strings."""
        data, spans = self.letters.tobytes(), (own[places].tolist() for own in self[1:])
        return [data[start:end].decode("utf-8", _ERRORS) for start, end in zip(*spans, strict=True)]


class WordTable(NamedTuple):
    """A hash table with linear probing, in which word i is `letters[spans[i, 0]:spans[i, 1]]`.

    `heads[i]` has the word's first 16 bytes as two numbers, and then its length.
    """

    letters: Bytes
    spans: Ints
    heads: NDArray[np.uint64]
    slots: NDArray[np.int32]  # a word's id, or ABSENT

    @classmethod
    def with_room_for(cls, count: int, letters: Bytes) -> WordTable:
        """An empty table for `count` words that will be found in `letters`, which end in zeros."""
        slots = np.full(_SLOTS_PER_WORD * count + 1, ABSENT, np.int32)
        return cls(letters, np.zeros((count, 2), np.int64), np.zeros((count, 3), np.uint64), slots)

    @classmethod
    def of(cls, words: Iterable[str | bytes]) -> WordTable:
        """A table of words that all differ."""
        return cls.with_room_for(0, np.zeros(HEAD, np.uint8)).extended(0, words)

    def extended(self, count: int, words: Iterable[str | bytes]) -> WordTable:
        """This table of `count` words, or a larger one, with new `words` after those."""
        encoded = [w if isinstance(w, bytes) else w.encode("utf-8", _ERRORS) for w in words]
        offsets = offsets_of(map(len, encoded)) + (self.spans[count - 1, 1] if count else 0)
        table, total = self, count + len(encoded)
        if offsets[-1] + HEAD > len(self.letters):
            table = self._replace(letters=np.pad(self.letters, (0, offsets[-1])))
        table.letters[offsets[0] : offsets[-1]] = np.frombuffer(b"".join(encoded), np.uint8)
        if total > len(self.spans):
            table = self.with_room_for(total + count, table.letters)
            offsets, count = np.append(self.spans[:count, 0], offsets), 0
        _enter_all(table, count, offsets)
        return table

    def find(self, words: EncodedWords, unknown: int) -> Ints:
        """The id of each word."""
        ids = np.empty(len(words.starts), np.int64)
        _find_all(self, words, unknown, ids)
        return ids

    def ids(self, text: str, count: int, unknown: int) -> Ints | None:
        """The ids of the `count` words in NUL-separated `text`; None if a word has a NUL."""
        words = EncodedWords.split_at_nuls(text)
        return self.find(words, unknown) if len(words.starts) == count else None


@inlined
def eight_bytes(data: Bytes, start: int) -> Any:
    """Eight bytes as a number. The compiler makes one read of them."""
    value: Any = np.uint64(0)
    for i in range(8):
        value |= np.uint64(data[np.uint64(start) + np.uint64(i)]) << np.uint64(8 * i)
    return value


@inlined
def _eight(data: Bytes, start: int, end: int) -> Any:
    """Up to eight bytes as a number."""
    return eight_bytes(data, start) & _MASKS[np.uint64(min(max(end - start, 0), 8))]


@inlined
def _has_tail(table: WordTable, word: int, data: Bytes, start: int, end: int) -> bool:
    """Whether the bytes after the head are the same in `word` and in `data[start:end]`."""
    shift, differences = table.spans[word, 0] - start, 0
    for i in range(start + HEAD, end):
        differences += table.letters[shift + i] != data[i]
    return differences == 0


@inlined
def _first_slot(table: WordTable, data: Bytes, start: int, end: int) -> int:
    code = mixed(_eight(data, start, end)) + _eight(data, start + 8, end)
    for i in range(start + HEAD, end, 8):
        code = mixed(code) + _eight(data, i, end)
    return scaled(mixed(code), len(table.slots))


@inlined
def _slot_from(table: WordTable, slot: int, data: Bytes, start: int, end: int) -> int:
    first, second = _eight(data, start, end), _eight(data, start + 8, end)
    while table.slots[np.uint64(slot)] != ABSENT:
        word = table.slots[np.uint64(slot)]
        head = table.heads[np.uint64(word)]
        differences = (head[0] ^ first) | (head[1] ^ second) | (head[2] ^ np.uint64(end - start))
        if not differences and (end - start <= HEAD or _has_tail(table, word, data, start, end)):
            break
        slot = slot + 1 if slot + 1 < len(table.slots) else 0
    return slot


@inlined
def slot_of(table: WordTable, data: Bytes, start: int, end: int) -> int:
    """Where the word `data[start:end]` is in the table, or would go."""
    return _slot_from(table, _first_slot(table, data, start, end), data, start, end)


@inlined
def _enter(table: WordTable, word: int, start: int, end: int) -> int:
    """Give the id `word` to `table.letters[start:end]`, unless it has one. Returns its id."""
    slot = slot_of(table, table.letters, start, end)
    if table.slots[slot] == ABSENT:
        table.slots[slot], table.spans[word, 0], table.spans[word, 1] = word, start, end
        table.heads[word, 0] = _eight(table.letters, start, end)
        table.heads[word, 1] = _eight(table.letters, start + 8, end)
        table.heads[word, 2] = end - start
    return int(table.slots[slot])


@kernel
def _enter_all(table: WordTable, first: int, offsets: Ints) -> None:
    for i in range(len(offsets) - 1):
        _enter(table, first + i, offsets[i], offsets[i + 1])


@kernel
def _find_all(table: WordTable, words: EncodedWords, unknown: int, ids: Ints) -> None:
    find_words(table, words, unknown, ids)


@inlined
def find_words(table: WordTable, words: EncodedWords, unknown: int, ids: Ints) -> None:
    """Fill `ids` with the id of each word."""
    data, starts, ends = words
    for first in range(0, len(ids), _BLOCK):
        block = range(np.uint64(first), np.uint64(min(first + _BLOCK, len(ids))))
        for i in block:
            ids[i] = _first_slot(table, data, starts[i], ends[i])
            prefetch(table.slots, ids[i])
        for i in block:
            prefetch(table.heads, 3 * table.slots[np.uint64(ids[i])])
        for i in block:
            word = table.slots[np.uint64(_slot_from(table, ids[i], data, starts[i], ends[i]))]
            ids[i] = unknown if word == ABSENT else word
