"""Kernels that write a finished window out as rows."""

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, ArrayFullError, Machine, Record
from nltk_ext.cg.runtime import storage
from nltk_ext.cg.runtime.edits import have_same_tags
from nltk_ext.cg.runtime.storage import cohort_at, contains, count_work, push, readings_of
from nltk_ext.core.kernels.jit import called, inlined

_PRIME = (1 << 31) - 1
_FEW_READINGS = 8  # readings, which are compared with no digest


@called
def _add_row(m: Machine, kind: int, entry: int, origin: int, is_removed: bool) -> Record:
    state = m.state[0]
    if state.rows_used == len(m.rows):
        raise ArrayFullError("rows")
    row = m.rows[state.rows_used]
    row.kind, row.entry, row.origin, row.is_removed = kind, entry, origin, is_removed
    row.depth, row.start, row.end, row.trail = 0, 0, 0, NONE
    state.rows_used += 1
    return row


@inlined
def _have_same_rules(m: Machine, one: int, other: int) -> bool:
    """Whether two trails name the same rules."""
    while one != NONE and other != NONE and m.pool[one + 1] == m.pool[other + 1]:
        one, other = m.pool[one], m.pool[other]
    return one == other


@called
def _digest(m: Machine, index: int) -> int:
    """A number that readings share if they are alike."""
    digest = 0
    while index != NONE:
        reading, index = m.readings[index], m.readings[index].sub
        for i in range(reading.start, reading.end):
            tag = np.int64(m.pool[i])
            count_work(m, (i - reading.start) >> 3)
            if tag != reading.mapping and not contains(m.pool, reading.start, i, m.pool[i]):
                digest += int(tag * tag % _PRIME * tag % _PRIME)
    return digest % _PRIME


@inlined
def _can_merge(m: Machine, one: int, other: int) -> bool:
    a, b = m.readings[one], m.readings[other]
    if a.digest != b.digest:
        return False
    if a.line_id != NONE and b.line_id != NONE and m.pool[a.start] != m.pool[b.start]:
        return False  # by their lemmas
    while one != NONE and other != NONE:
        a, b = m.readings[one], m.readings[other]
        may_differ_in_mapping = a.is_top and not m.state[0].split_mappings
        if a.mapping != b.mapping and not may_differ_in_mapping:
            return False
        if not (have_same_tags(m, a, b) and _have_same_rules(m, a.trail, b.trail)):
            return False
        one, other = a.sub, b.sub
    return one == other


@inlined
def _merge(m: Machine, start: int, end: int) -> int:
    """Merge the readings in `pool[start:end]` that are alike. Returns the new end.

    The first mapped one stays, or else the first. The others are linked to it by `next`.
    """
    kept, has_merged = start, False
    for slot in range(start, end):
        index = m.pool[slot]
        if m.readings[index].is_placeholder:
            continue
        m.readings[index].next, twin = NONE, start
        m.readings[index].digest = _digest(m, index) if end - start > _FEW_READINGS else 0
        count_work(m, (kept - start) >> 3)
        while twin < kept and not _can_merge(m, m.pool[twin], index):
            twin += 1
        has_merged |= twin < kept
        if twin == kept:
            m.pool[kept], kept = index, kept + 1
        elif m.readings[index].mapping != NONE and m.readings[m.pool[twin]].mapping == NONE:
            m.pool[twin] = index
        else:
            last = m.readings[m.pool[twin]]
            while last.next != NONE:
                last = m.readings[last.next]
            last.next = index
    for slot in range(start, kept if has_merged else start):
        _gather_mappings(m, m.pool[slot])
    return kept


@inlined
def _gather_mappings(m: Machine, index: int) -> None:
    """Put a reading's mapping tag, and those of the ones merged with it, after its other tags."""
    state, reading = m.state[0], m.readings[index]
    if reading.mapping == NONE:
        return
    first = storage.push_without_mapping(m, reading)
    mappings = state.pool_used
    while index != NONE:
        mapping, index = m.readings[index].mapping, m.readings[index].next
        if mapping != NONE and not contains(m.pool, mappings, state.pool_used, mapping):
            push(m, mapping)
    reading.start, reading.end, reading.line_id = first, state.pool_used, NONE


@called
def _write_readings(m: Machine, start: int, are_removed: bool) -> None:
    end = _merge(m, start, m.state[0].pool_used)
    for slot in range(start + 1, end):  # sort by number
        index = m.pool[slot]
        while slot > start and m.readings[m.pool[slot - 1]].rank > m.readings[index].rank:
            m.pool[slot], slot = m.pool[slot - 1], slot - 1
        m.pool[slot] = index
    for slot in range(start, end):
        index, depth = m.pool[slot], 0
        while index != NONE:
            reading = m.readings[index]
            row = _add_row(m, tables.READING, reading.line_id, reading.origin, are_removed)
            row.start, row.end = reading.start, reading.end
            row.depth, row.trail = depth, reading.trail
            index, depth = reading.sub, depth + 1


@inlined
def _write_cohort(m: Machine, cohort: Record) -> None:
    state = m.state[0]
    state.origin = cohort.origin
    if state.traces or not cohort.is_removed:
        row = _add_row(m, tables.COHORT, cohort.line_id, cohort.origin, cohort.is_removed)
        row.start, row.end = cohort.form_start, cohort.form_start + 1
    # The list of readings is copied, because tests that span windows may still look at it.
    start = storage.push_all(m, m.pool[readings_of(cohort)])
    if cohort.first_removed != NONE and not cohort.is_removed:
        storage.push_removed(m, cohort, tables.IGNORED)
    _write_readings(m, start, False)
    if state.traces:
        _write_readings(m, storage.push_removed(m, cohort, tables.DELETED | tables.DELAYED), True)
    for line in range(cohort.texts_start, cohort.texts_end):
        if m.lines[m.text[line]].kind == tables.TEXT:
            _add_row(m, tables.TEXT, m.text[line], line, False)


@called
def write_survivors(m: Machine) -> None:
    """Put the outline of all the rows at the end of the pool."""
    state = m.state[0]
    state.survivors_start = state.pool_used
    for i in range(state.rows_used):
        row = m.rows[i]
        if not row.is_removed and row.kind != tables.BREAK:
            if row.kind == tables.COHORT:
                push(m, tables.NEXT_COHORT)
            push(m, row.entry)


@called
def write_window(m: Machine) -> None:
    """Write the window at hand, and then a BREAK."""
    index = cohort_at(m, m.state[0].first).next
    while index != NONE:
        _write_cohort(m, m.cohorts[index])
        index = m.cohorts[index].next
    _add_row(m, tables.BREAK, 0, NONE, False)
