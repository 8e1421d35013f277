"""Kernels that write a finished window out as rows."""

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, Machine, NoRoomError, Record
from nltk_ext.cg.runtime.edits import are_alike
from nltk_ext.cg.runtime.store import contains, push, push_all, spend
from nltk_ext.core.kernels.jit import called, inlined

_PRIME = (1 << 31) - 1
_FEW = 8  # readings, which are compared with no digest


@called
def _add_row(m: Machine, kind: int, entry: int, origin: int, is_removed: bool) -> Record:
    now = m.now[0]
    if now.rows == len(m.rows):
        raise NoRoomError
    row = m.rows[now.rows]
    row.kind, row.entry, row.origin, row.is_removed = kind, entry, origin, is_removed
    row.depth, row.start, row.end, row.trail = 0, 0, 0, NONE
    now.rows += 1
    return row


@inlined
def _have_one_trail(m: Machine, one: int, other: int) -> bool:
    while one != NONE:
        a, b = m.readings[one].trail, m.readings[other].trail
        while a != NONE and b != NONE and m.pool[a + 1] == m.pool[b + 1]:
            a, b = m.pool[a], m.pool[b]
        if a != b:
            return False
        one, other = m.readings[one].sub, m.readings[other].sub
    return True


@called
def _digest(m: Machine, index: int) -> int:
    """A number that readings share if they are alike."""
    digest = 0
    while index != NONE:
        reading, index = m.readings[index], m.readings[index].sub
        for i in range(reading.start, reading.end):
            tag = np.int64(m.pool[i])
            spend(m, (i - reading.start) >> 3)
            if tag != reading.mapping and not contains(m.pool, reading.start, i, m.pool[i]):
                digest += int(tag * tag % _PRIME * tag % _PRIME)
    return digest % _PRIME


@inlined
def _can_merge(m: Machine, one: int, other: int) -> bool:
    a, b = m.readings[one], m.readings[other]
    if a.digest != b.digest:
        return False
    if a.entry != NONE and b.entry != NONE and m.pool[a.start] != m.pool[b.start]:
        return False  # by their lemmas
    if m.now[0].splits_mappings and a.mapping != b.mapping:
        return False
    return are_alike(m, one, other) and _have_one_trail(m, one, other)


@inlined
def _merge(m: Machine, start: int, end: int) -> int:
    """Merge the readings in `pool[start:end]` that are alike. Returns the new end.

    The first mapped one stays, or else the first. The others are linked to it by `next`.
    """
    kept, has_merged = start, False
    for slot in range(start, end):
        index = m.pool[slot]
        if m.readings[index].is_hidden:
            continue
        m.readings[index].next, place = NONE, start
        m.readings[index].digest = _digest(m, index) if end - start > _FEW else 0
        spend(m, (kept - start) >> 3)
        while place < kept and not _can_merge(m, m.pool[place], index):
            place += 1
        has_merged |= place < kept
        if place == kept:
            m.pool[kept], kept = index, kept + 1
        elif m.readings[index].mapping != NONE and m.readings[m.pool[place]].mapping == NONE:
            m.pool[place] = index
        else:
            last = m.readings[m.pool[place]]
            while last.next != NONE:
                last = m.readings[last.next]
            last.next = index
    for slot in range(start, kept if has_merged else start):
        _gather_mappings(m, m.pool[slot])
    return kept


@inlined
def _gather_mappings(m: Machine, index: int) -> None:
    """Put a reading's mapping tag, and those of the ones merged with it, after its other tags."""
    now, reading = m.now[0], m.readings[index]
    if reading.mapping == NONE:
        return
    first = now.pool
    for i in range(reading.start, reading.end):
        if m.pool[i] != reading.mapping:
            push(m.pool, now, m.pool[i])
    mappings = now.pool
    while index != NONE:
        mapping, index = m.readings[index].mapping, m.readings[index].next
        if mapping != NONE and not contains(m.pool, mappings, now.pool, mapping):
            push(m.pool, now, mapping)
    reading.start, reading.end, reading.entry = first, now.pool, NONE


@inlined
def _write_readings(m: Machine, start: int, end: int, are_removed: bool) -> None:
    end = _merge(m, start, end)
    for slot in range(start + 1, end):  # sort by number
        index = m.pool[slot]
        while slot > start and m.readings[m.pool[slot - 1]].number > m.readings[index].number:
            m.pool[slot], slot = m.pool[slot - 1], slot - 1
        m.pool[slot] = index
    for slot in range(start, end):
        index, depth = m.pool[slot], 0
        while index != NONE:
            reading = m.readings[index]
            row = _add_row(m, tables.READING, reading.entry, reading.origin, are_removed)
            row.depth, row.start, row.end, row.trail = (
                depth,
                reading.start,
                reading.end,
                reading.trail,
            )
            index, depth = reading.sub, depth + 1


@inlined
def _write_cohort(m: Machine, cohort: Record) -> None:
    now = m.now[0]
    now.origin = cohort.origin
    if now.traces or not cohort.is_removed:
        row = _add_row(m, tables.COHORT, cohort.entry, cohort.origin, cohort.is_removed)
        row.start, row.end = cohort.context_start, cohort.context_start + 1
    for are_removed in range(1 + now.traces):
        start, index = now.pool, cohort.removed if are_removed else NONE
        # The readings are copied, since tests that span windows may still look at them.
        push_all(m.pool, now, m.pool, cohort.start, cohort.start + cohort.count * (1 - are_removed))
        while index != NONE:
            push(m.pool, now, index)
            index = m.readings[index].next
        for i in range((now.pool - start) // 2 * are_removed):  # into the order of their removal
            m.pool[start + i], m.pool[now.pool - 1 - i] = (
                m.pool[now.pool - 1 - i],
                m.pool[start + i],
            )
        _write_readings(m, start, now.pool, are_removed == 1)
    for line in range(cohort.texts_start, cohort.texts_end):
        if m.lines[m.text[line]].kind == tables.TEXT:
            _add_row(m, tables.TEXT, m.text[line], line, False)


@called
def write_outline(m: Machine) -> None:
    """Put the outline of all the rows at the end of the pool."""
    now = m.now[0]
    now.outline = now.pool
    for i in range(now.rows):
        row = m.rows[i]
        if not row.is_removed and row.kind != tables.BREAK:
            if row.kind == tables.COHORT:
                push(m.pool, now, tables.NEXT_COHORT)
            push(m.pool, now, row.entry)


@called
def write_window(m: Machine) -> None:
    """Write the window at hand, and then a BREAK."""
    index = m.cohorts[m.places[m.now[0].first].cohort].next
    while index != NONE:
        _write_cohort(m, m.cohorts[index])
        index = m.cohorts[index].next
    _add_row(m, tables.BREAK, 0, NONE, False)
