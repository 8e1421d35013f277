"""The kernel that reads lines of one order from the bytes of an ARPA file.

The bytes must end in a newline and then zeros, so that no loop need check for their end.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.lm.counting.word_table import Bytes, WordTable, eight_bytes, slot_of
from nltk_ext.lm.scoring.lookup import ABSENT

ENDED, BAD_PROBABILITY, TOO_FEW_WORDS, NEW_WORD, BAD_WEIGHT, TOO_LONG = range(6)

_TAB, _NEWLINE, _RETURN, _SPACE = b"\t\n\r "
_PLUS, _MINUS, _POINT, _ZERO, _E = b"+-.0e"
_INFINITY = np.frombuffer(b"infinity", np.uint8)
_LOWER_CASE = 0x20
_ONE, _EACH_BYTE, _HIGH_BITS = map(np.uint64, (1, 0x0101010101010101, 0x8080808080808080))
_TENS = 10.0 ** np.arange(23)  # all exact


class Lines(NamedTuple):
    """Some lines of one order."""

    words: Ints  # a row of ids for each place in the n-gram; for unigrams, their starts and ends
    logs: Floats
    weights: Floats  # logarithms too
    places: Ints  # where each line starts

    @classmethod
    def with_room_for(cls, size: int, n: int) -> Lines:
        words = np.empty((max(n, 2), size), np.int64)
        return cls(words, np.empty(size), np.empty(size), np.empty(size, np.int64))

    def first(self, count: int) -> Lines:
        words, logs, weights, places = self
        return Lines(words[:, :count], logs[:count], weights[:count], places[:count])


@inlined
def _is_blank(byte: Any) -> bool:
    return bool((byte == _SPACE) | (byte == _TAB) | (byte == _RETURN))


@inlined
def _high_bytes(data: Bytes, i: int) -> int:
    """How many of the eight bytes from `i` come before the first space or control character.

    A loop over a word's letters would end at a place that the processor cannot predict. So this
    subtracts from all eight at once, which sets the high bit of the first that is too low.
    """
    eight = eight_bytes(data, i)
    flags = (eight - _EACH_BYTE * np.uint64(_SPACE + 1)) & (eight ^ _HIGH_BITS) & _HIGH_BITS
    before = (flags - _ONE) & (flags ^ _HIGH_BITS) & _HIGH_BITS  # set for the bytes before that
    return int(np.int64((before >> np.uint64(7)) * _EACH_BYTE >> np.uint64(56)))


@inlined
def _field(data: Bytes, start: int) -> tuple[int, int]:
    """The next field of the line. It is empty at the line's end."""
    while _is_blank(data[np.uint64(start)]):
        start += 1
    end = start + _high_bytes(data, start)
    while not (_is_blank(data[np.uint64(end)]) | (data[np.uint64(end)] == _NEWLINE)):
        end += 1 + _high_bytes(data, end + 1)
    return start, end


@inlined
def _digits(data: Bytes, i: int, value: float) -> tuple[int, float]:
    while _ZERO <= data[np.uint64(i)] <= _ZERO + 9:
        value = value * 10 + (data[np.uint64(i)] - _ZERO)
        i += 1
    return i, value


@inlined
def _sign(data: Bytes, i: int, end: int) -> tuple[int, float]:
    if i < end and (data[i] == _MINUS or data[i] == _PLUS):
        return i + 1, -1.0 if data[i] == _MINUS else 1.0
    return i, 1.0


@inlined
def _number(data: Bytes, start: int, end: int) -> float:
    """A decimal number or an infinity, or else NaN. Numba cannot call Python's float."""
    first, sign = _sign(data, start, end)
    if end - first == 3 or end - first == 8:
        i = first
        while i < end and data[i] | _LOWER_CASE == _INFINITY[i - first]:
            i += 1
        if i == end:
            return sign * math.inf
    i, value = _digits(data, first, 0.0)
    digits, power = i - first, 0.0
    if i < end and data[i] == _POINT:
        point = i + 1
        i, value = _digits(data, point, value)
        digits, power = digits + i - point, float(point - i)
    if i + 1 < end and data[i] | _LOWER_CASE == _E:
        after_sign, exponent_sign = _sign(data, i + 1, end)
        i, exponent = _digits(data, after_sign, 0.0)
        digits, power = digits * (i > after_sign), power + exponent_sign * exponent
    if i < end or not digits:
        return math.nan
    if -len(_TENS) < power <= 0:
        return float(sign * value / _TENS[int(-power)])
    return float(sign * value * 10.0 ** min(power, 300.0))


@inlined
def _read_line(
    data: Bytes, at: int, n: int, table: WordTable, lines: Lines, i: int
) -> tuple[int, int]:
    """Fill in item `i` of `lines`. Returns what is wrong, or ENDED, and where it stopped."""
    start, at = _field(data, at)
    lines.logs[i] = _number(data, start, at)
    if math.isnan(lines.logs[i]):
        return BAD_PROBABILITY, start
    for j in range(n):
        start, at = _field(data, at)
        if start == at:
            return TOO_FEW_WORDS, start
        if n == 1:
            lines.words[0, i], lines.words[1, i] = start, at
            continue
        word = table.slots[np.uint64(slot_of(table, data, start, at))]
        if word == ABSENT:
            return NEW_WORD, start
        lines.words[j, i] = word
    lines.weights[i] = 0.0
    if data[np.uint64(at)] == _NEWLINE:
        return ENDED, at
    start, at = _field(data, at)
    if start < at:
        lines.weights[i] = _number(data, start, at)
    if math.isnan(lines.weights[i]):
        return BAD_WEIGHT, start
    start, at = _field(data, at)
    return TOO_LONG if start < at else ENDED, start


@kernel
def read_lines(
    data: Bytes, at: int, stop: int, n: int, table: WordTable, lines: Lines
) -> tuple[int, int, int]:
    """Read the lines of `data[at:stop]`, for each of which `lines` must have room.

    Returns what is wrong, or ENDED; where it stopped; and how many lines were read.
    """
    count = 0
    while at < stop:
        if _is_blank(data[np.uint64(at)]) or data[np.uint64(at)] == _NEWLINE:
            at += 1
            continue
        lines.places[count] = at
        problem, at = _read_line(data, at, n, table, lines, count)
        if problem != ENDED:
            return problem, at, count
        count += 1
    return ENDED, at, count
