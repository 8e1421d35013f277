"""The kernel that reads the lines of one order from the bytes of an ARPA file."""

import math
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.lm.counting.word_table import Bytes, WordTable, enter, slot_of
from nltk_ext.lm.scoring.lookup import ABSENT

ENDED, TOO_MANY, BAD_PROBABILITY, TOO_FEW_WORDS, NEW_WORD, BAD_WEIGHT, TOO_LONG = range(7)

_TAB, _NEWLINE, _RETURN, _SPACE, _BACKSLASH = b"\t\n\r \\"
_PLUS, _MINUS, _POINT, _ZERO, _E = b"+-.0e"
_INFINITY = np.frombuffer(b"infinity", np.uint8)
_LOWER_CASE = 0x20
_TENS = 10.0 ** np.arange(23)  # all exact


class Section(NamedTuple):
    """The lines of one order."""

    rows: Ints  # word ids
    logs: Floats
    weights: Floats  # logarithms too
    places: Ints  # where each line starts

    @classmethod
    def with_room_for(cls, size: int, n: int) -> Section:
        return cls(
            np.zeros((size, n), np.int64), np.zeros(size), np.zeros(size), np.zeros(size, np.int64)
        )


@inlined
def _is_blank(byte: Any) -> bool:
    return bool((byte == _SPACE) | (byte == _TAB) | (byte == _RETURN))


@inlined
def _field(data: Bytes, start: int) -> tuple[int, int]:
    """The next field of the line. It is empty at the line's end."""
    while start < len(data) and _is_blank(data[start]):
        start += 1
    end = start
    while end < len(data) and (
        data[end] > _SPACE or not (_is_blank(data[end]) or data[end] == _NEWLINE)
    ):
        end += 1
    return start, end


@inlined
def _digits(data: Bytes, i: int, end: int, value: float) -> tuple[int, float]:
    while i < end and _ZERO <= data[i] <= _ZERO + 9:
        value = value * 10 + (data[i] - _ZERO)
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
    i, value = _digits(data, first, end, 0.0)
    digits, power = i - first, 0.0
    if i < end and data[i] == _POINT:
        point = i + 1
        i, value = _digits(data, point, end, value)
        digits, power = digits + i - point, float(point - i)
    if i + 1 < end and data[i] | _LOWER_CASE == _E:
        after_sign, exponent_sign = _sign(data, i + 1, end)
        i, exponent = _digits(data, after_sign, end, 0.0)
        digits, power = digits * (i > after_sign), power + exponent_sign * exponent
    if i < end or not digits:
        return math.nan
    if -len(_TENS) < power <= 0:
        return float(sign * value / _TENS[int(-power)])
    return float(sign * value * 10.0 ** min(power, 300.0))


@inlined
def _read_line(data: Bytes, at: int, words: WordTable, section: Section, i: int) -> tuple[int, int]:
    """Read line `i` of the section. Returns what is wrong, or ENDED, and where it stopped."""
    start, at = _field(data, at)
    section.logs[i] = _number(data, start, at)
    if math.isnan(section.logs[i]):
        return BAD_PROBABILITY, start
    for j in range(section.rows.shape[1]):
        start, at = _field(data, at)
        if start == at:
            return TOO_FEW_WORDS, start
        if section.rows.shape[1] == 1:
            section.rows[i, j] = enter(words, i, start, at)
            continue
        slot = slot_of(words, words.letters, start, at)
        if words.slots[slot] == ABSENT:
            return NEW_WORD, start
        section.rows[i, j] = words.slots[slot]
    start, at = _field(data, at)
    section.weights[i] = _number(data, start, at) if start < at else 0.0
    if math.isnan(section.weights[i]):
        return BAD_WEIGHT, start
    start, at = _field(data, at)
    return TOO_LONG if start < at else ENDED, start


@kernel
def read_section(size: int, at: int, words: WordTable, section: Section) -> tuple[int, int, int]:
    """Read lines of `words.letters[:size]` up to the next that starts with a backslash.

    Unigrams are added to `words`. Returns what is wrong, or ENDED; where it stopped; and how many
    lines were read.
    """
    data, count = words.letters[:size], 0
    while at < len(data) and data[at] != _BACKSLASH:
        if _is_blank(data[at]) or data[at] == _NEWLINE:
            at += 1
            continue
        if count == len(section.logs):
            return TOO_MANY, at, count
        section.places[count] = at
        problem, at = _read_line(data, at, words, section, count)
        if problem != ENDED:
            return problem, at, count
        count += 1
    return ENDED, at, count
