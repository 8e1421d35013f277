"""Kernels that cut the input into windows, and open a window for the rules."""

from nltk_ext.cg.cohorts import DEEPEST_SUB
from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, Machine, Record
from nltk_ext.cg.runtime import store
from nltk_ext.cg.runtime.signatures import forget_signatures, summarise
from nltk_ext.cg.runtime.store import (
    add_reading,
    clear,
    copy_reading,
    has,
    need_place,
    new_cohort,
    new_reading,
    push,
    push_all,
    stop,
)
from nltk_ext.core.kernels.jit import called, inlined

NUMBER_STEP = 1000  # between the numbers that order a cohort's readings in the output


@inlined
def _read_reading(m: Machine, top: int, index: int) -> int:
    """Make a line a sub-reading of `top`, if it is indented further. Returns the top reading."""
    now, line, parent, last, depth = m.now[0], m.lines[m.text[index]], NONE, top, 0
    while last != NONE and m.readings[last].indent < line.indent:
        parent, last, depth = last, m.readings[last].sub, depth + 1
    if depth > DEEPEST_SUB:
        stop(now, store.SUB_READINGS)
    if parent != NONE and last != NONE:  # as in vislcg3, a reading has only one sub-reading
        return top
    spare = max(line.mappings - 1, 0) if parent != NONE else 0  # and that has only one mapping
    push_all(m.pool, now, m.items, line.start, line.end - spare)
    new = new_reading(m, now.pool - (line.end - spare - line.start), now.pool)
    reading = m.readings[new]
    reading.entry, reading.origin, reading.indent = (
        NONE if spare else m.text[index],
        index,
        line.indent,
    )
    if line.mappings:
        reading.mapping, reading.is_mapped = m.pool[now.pool - 1], True
    if parent == NONE:
        return new
    m.readings[parent].sub, reading.is_top = new, False
    return top


@inlined
def _enlist(m: Machine, cohort: Record, top: int) -> None:
    """Add a reading to its cohort: as one for each of its mapping tags, if it has several."""
    now, start, end = m.now[0], m.readings[top].start, m.readings[top].end
    mappings = m.lines[m.readings[top].entry].mappings
    for i in range(max(mappings, 1)):
        index = copy_reading(m, top) if i < mappings - 1 else top
        reading = m.readings[index]
        if mappings > 1:
            reading.mapping, reading.entry, reading.start = (
                m.pool[end - mappings + i],
                NONE,
                now.pool,
            )
            push_all(m.pool, now, m.pool, start, end - mappings)
            push(m.pool, now, reading.mapping)
            reading.end = now.pool
        reading.number = NUMBER_STEP * (cohort.count + 1)
        add_reading(m, cohort, index)


@called
def hide_reading(m: Machine, cohort: Record) -> None:
    """Give a cohort with no readings the hidden one, whose lemma is the wordform."""
    hidden = new_reading(m, cohort.context_start, cohort.context_start + 1)
    m.readings[hidden].is_hidden = True
    add_reading(m, cohort, hidden)


@inlined
def _read_cohort(m: Machine, start: int) -> tuple[int, int]:
    """The cohort whose line is `start`, and the line after all of its own."""
    now, line, end = m.now[0], m.lines[m.text[start]], start + 1
    index, now.origin = new_cohort(m, m.items[line.start]), start
    cohort = m.cohorts[index]
    while end < len(m.text) and tables.READING <= m.lines[m.text[end]].kind <= tables.TEXT:
        if m.lines[m.text[end]].kind == tables.TEXT:  # META: tags look at it
            push(m.pool, now, m.items[m.lines[m.text[end]].start])
        end += 1
    cohort.context_end, cohort.entry, cohort.origin = now.pool, m.text[start], start
    cohort.texts_start, cohort.texts_end = (
        start,
        end if now.pool > cohort.context_start + 1 else start,
    )
    if line.end > line.start + 1:
        push_all(m.pool, now, m.items, line.start + 1, line.end)
        cohort.statics = new_reading(m, now.pool - (line.end - line.start - 1), now.pool)
        m.readings[cohort.statics].is_top = False
    first, top = now.readings, NONE
    for i in range(start + 1, end):
        if m.lines[m.text[i]].kind == tables.READING:
            top = _read_reading(m, top, i)
    for reading in range(first, now.readings):
        if m.readings[reading].is_top:
            _enlist(m, cohort, reading)
    if not cohort.count:
        hide_reading(m, cohort)
    return index, end


@inlined
def _is_in(m: Machine, position: int, bit: int) -> bool:
    return bit != NONE and has(m.some[position], bit)


@called
def open_window(m: Machine, line: int, is_final: bool) -> int:
    """Put the window that starts at `line` after the open ones. Returns the line after it.

    Returns NONE if the text ends first and is not final, since more of the window may follow.
    """
    now, grammar = m.now[0], m.grammar[0]
    first = position = now.positions
    soft_position = soft_line = NONE
    index, is_complete = new_cohort(m, tables.START_TAG), False
    hide_reading(m, m.cohorts[index])
    while True:
        need_place(m, position)
        m.places[position].cohort = index
        clear(m.forgotten[position])
        summarise(m, position)
        size = position - first
        if line == len(m.text):
            is_complete = is_final
            break
        is_soft = size > 0 and _is_in(m, position, grammar.soft_delimiters)
        is_complete = m.lines[m.text[line]].kind == tables.BREAK
        if size >= now.soft_limit and soft_position != NONE and not is_complete:
            position, line, is_complete = soft_position, soft_line, True
        is_complete |= size > 0 and _is_in(m, position, grammar.delimiters)
        if is_complete or size >= now.hard_limit or (is_soft and size >= now.soft_limit):
            is_complete = True
            break
        if is_soft:
            soft_position, soft_line = position, line
        index, line = _read_cohort(m, line)
        position += 1
    if not is_complete:
        return NONE
    for i in range(first, position + 1):
        m.places[i].first, m.places[i].last = first, position
        m.cohorts[m.places[i].cohort].next = m.places[i + 1].cohort if i < position else NONE
    set_last(m, position, True)
    now.positions = position + 1
    return line


@called
def set_last(m: Machine, position: int, is_last: bool) -> None:
    """Give or take the tag <<<."""
    cohort = m.cohorts[m.places[position].cohort]
    cohort.is_last = is_last
    forget_signatures(m, cohort)
    summarise(m, position)
