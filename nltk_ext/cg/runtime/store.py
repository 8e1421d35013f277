"""Kernels that make room in the work arrays, and the plainest changes to readings and cohorts."""

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import (
    NONE,
    Bits,
    LimitError,
    Machine,
    NoRoomError,
    Numbers,
    Record,
)
from nltk_ext.cg.syntax.rules import ANY_SUB
from nltk_ext.core.kernels.callback import call_back
from nltk_ext.core.kernels.interpreting import check_patience
from nltk_ext.core.kernels.jit import called, inlined

# Why a run was stopped.
PASSES, READINGS, TAGS, SUB_READINGS, COHORTS, STEPS, DEPTH, PLACES, NO_WORDFORM = range(9)
MOST_READINGS = MOST_TAGS = 10_000
STEPS_TO_A_PAUSE = 250_000  # a step is a few nanoseconds of work

_DE_BRUIJN = 0x03F79D71B4CB0A89
_PLACE_OF_BIT = np.argsort([(_DE_BRUIJN << i) % 2**64 >> 58 for i in range(64)])


@inlined
def has(words: Bits, bit: int) -> bool:
    return bool((words[np.uint64(bit >> 6)] >> np.uint64(bit & 63)) & np.uint64(1))


@inlined
def put(words: Bits, bit: int) -> None:
    words[np.uint64(bit >> 6)] |= np.uint64(1) << np.uint64(bit & 63)


@inlined
def clear(words: Bits) -> None:
    for word in range(len(words)):
        words[word] = 0


@inlined
def lowest_bit(word: np.uint64) -> int:
    lowest = word & (~word + np.uint64(1))
    return int(_PLACE_OF_BIT[lowest * np.uint64(_DE_BRUIJN) >> np.uint64(58)])


@inlined
def stop(now: Record, limit: int) -> None:
    now.limit = limit
    raise LimitError


@inlined
def ask(m: Machine, question: int) -> bool:
    """Let Python answer a question."""
    answer = call_back(m.now[0].callback, question, 0, 0)
    if answer == tables.NO_ROOM:
        raise NoRoomError
    if answer == tables.FAILED:
        raise tables.CallbackError
    return answer == 1


@inlined
def spend(m: Machine, steps: int) -> None:
    """Count work, in any loop that may be long."""
    check_patience()
    m.now[0].steps_left -= steps
    if m.now[0].steps_left < 0:
        _pause(m)


@called
def _pause(m: Machine) -> None:
    """Stop if the window has had too much work, or if Python has had a Ctrl-C."""
    now = m.now[0]
    now.pauses_left += now.steps_left // STEPS_TO_A_PAUSE
    now.steps_left %= STEPS_TO_A_PAUSE
    if now.pauses_left < 0:
        stop(now, STEPS)
    ask(m, tables.MAY_GO_ON)


@inlined
def need_place(m: Machine, position: int) -> None:
    if position >= len(m.places):
        m.now[0].limit = PLACES
        raise NoRoomError


@inlined
def push(pool: Numbers, now: Record, value: int) -> None:
    """Put `value` at the end of the pool."""
    if now.pool == len(pool):
        raise NoRoomError
    pool[now.pool] = value
    now.pool += 1


@inlined
def push_all(pool: Numbers, now: Record, values: Numbers, start: int, end: int) -> None:
    for i in range(start, end):
        push(pool, now, values[i])


@inlined
def contains(pool: Numbers, start: int, end: int, value: int) -> bool:
    found = False
    for i in range(start, end):
        found |= pool[i] == value
    return found


@called
def new_reading(m: Machine, start: int, end: int) -> int:
    """A reading with the tags `pool[start:end]`, in no cohort yet."""
    now = m.now[0]
    if now.readings == len(m.readings):
        raise NoRoomError
    if end - start > MOST_TAGS:
        stop(now, TAGS)
    reading = m.readings[now.readings]
    reading.start, reading.end, reading.number, reading.state = start, end, 0, 0
    reading.sub = reading.signature = reading.mapping = reading.entry = NONE
    reading.origin = reading.trail = reading.next = NONE
    reading.is_top = True
    reading.is_mapped = reading.is_hidden = reading.is_replaced = False
    now.readings += 1
    return int(now.readings - 1)


@called
def copy_reading(m: Machine, original: int) -> int:
    """A copy, with copies of its sub-readings. They share tags, which are never overwritten."""
    first = m.now[0].readings
    while original != NONE:
        copy = new_reading(m, 0, 0)
        m.readings[copy] = m.readings[original]
        original = m.readings[original].sub
        m.readings[copy].sub = NONE if original == NONE else copy + 1
    return int(first)


@called
def new_cohort(m: Machine, word: int) -> int:
    """A cohort with no readings, whose context is so far only its wordform."""
    now = m.now[0]
    if now.cohorts == len(m.cohorts):
        raise NoRoomError
    cohort = m.cohorts[now.cohorts]
    cohort.entry = cohort.origin = cohort.statics = cohort.removed = cohort.next = NONE
    cohort.start = cohort.count = cohort.room_end = cohort.texts_start = cohort.texts_end = 0
    cohort.is_last = cohort.is_removed = False
    push(m.pool, now, word)
    cohort.context_start, cohort.context_end = now.pool - 1, now.pool
    now.cohorts += 1
    return int(now.cohorts - 1)


@called
def add_reading(m: Machine, cohort: Record, reading: int) -> None:
    """Put a reading last in the cohort's working order."""
    now, start = m.now[0], cohort.start
    if cohort.count == MOST_READINGS:
        stop(now, READINGS)
    if start + cohort.count == cohort.room_end:
        cohort.start = now.pool
        push_all(m.pool, now, m.pool, start, start + cohort.count)
        for _ in range(cohort.count + 3):
            push(m.pool, now, NONE)
        cohort.room_end = now.pool
    m.pool[cohort.start + cohort.count] = reading
    cohort.count += 1


@inlined
def part_of(m: Machine, reading: int, sub: int) -> int:
    """A reading's sub-reading, or NONE. A negative `sub` counts from the deepest."""
    if sub == 0 or sub == ANY_SUB:
        return reading
    if sub < 0:
        deepest, depth = reading, 0
        while m.readings[deepest].sub != NONE:
            deepest, depth = m.readings[deepest].sub, depth + 1
        sub += depth + 1
        if sub < 0 or depth == 0:
            return NONE
    for _ in range(sub):
        if reading != NONE:
            reading = m.readings[reading].sub
    return reading


@called
def leave_trail(m: Machine, reading: int) -> None:
    """For a trace, note that the rule at hand acted on a reading.

    A trail is a linked list in the pool: the note before, the rule, its witnesses, and the time.
    """
    now = m.now[0]
    if now.traces:
        for value in (
            m.readings[reading].trail,
            now.rule,
            now.witnesses,
            np.int32(now.changes & 0x7FFFFFFF),
        ):
            push(m.pool, now, int(value))
        m.readings[reading].trail = now.pool - 4
