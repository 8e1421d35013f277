"""Kernels that cut the input into windows, and open a window for the rules."""

from nltk_ext.cg.cohorts import DEEPEST_SUB
from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, Machine, Record
from nltk_ext.cg.runtime import storage
from nltk_ext.cg.runtime.signatures import clear_signatures, update_summary
from nltk_ext.cg.runtime.storage import add_reading, cohort_at, has_bit, new_reading, push, push_all
from nltk_ext.core.errors import GrammarError
from nltk_ext.core.kernels.jit import called, inlined

RANK_STEP = 1000  # between the numbers that order a cohort's readings in the output
_TOO_DEEP = f"sub-readings are over {DEEPEST_SUB} deep"


@inlined
def _read_reading(m: Machine, top: int, index: int) -> int:
    """Read a line: as a sub-reading of `top` if it is indented further, or as a new top reading.

    Returns the top reading. As in vislcg3, a reading has only one sub-reading, and a sub-reading
    has only one mapping tag, so any others are dropped.
    """
    line, parent, child, depth = m.lines[m.text[index]], NONE, top, 0
    while child != NONE and m.readings[child].indent < line.indent:
        parent, child, depth = child, m.readings[child].sub, depth + 1
    if depth > DEEPEST_SUB:
        raise GrammarError(_TOO_DEEP)
    if parent != NONE and child != NONE:
        return top
    dropped = max(line.mappings - 1, 0) if parent != NONE else 0
    new = new_reading(m, push_all(m, m.input_pool[line.start : line.end - dropped]))
    reading = m.readings[new]
    reading.line_id = NONE if dropped else m.text[index]
    reading.origin, reading.indent = index, line.indent
    if line.mappings:
        reading.mapping, reading.is_mapped = m.pool[reading.end - 1], True
    if parent == NONE:
        return new
    m.readings[parent].sub, reading.is_top = new, False
    return top


@inlined
def _add_to_cohort(m: Machine, cohort: Record, top: int) -> None:
    """Add a reading to its cohort. One with several mapping tags becomes a reading for each."""
    start, end = m.readings[top].start, m.readings[top].end
    mappings = m.lines[m.readings[top].line_id].mappings
    for i in range(max(mappings, 1)):
        index = storage.copy_reading(m, top) if i < mappings - 1 else top
        reading = m.readings[index]
        if mappings > 1:
            first = push_all(m, m.pool[start : end - mappings])
            reading.mapping = m.pool[end - mappings + i]
            push(m, reading.mapping)
            storage.set_tags(m, reading, first)
        reading.is_mapped = mappings > 0 and not m.tags[reading.mapping].is_open
        reading.rank = RANK_STEP * (cohort.count + 1)
        add_reading(m, cohort, index)


@called
def add_placeholder(m: Machine, cohort: Record) -> None:
    """Give a cohort with no readings the hidden one, whose lemma is the wordform."""
    placeholder = new_reading(m, push_all(m, m.pool[cohort.form_start : cohort.form_start + 1]))
    m.readings[placeholder].is_placeholder = True
    add_reading(m, cohort, placeholder)


@called
def empty_cohort(m: Machine, wordform: int) -> int:
    """A new cohort that has only the hidden reading."""
    index = storage.new_cohort(m, wordform)
    add_placeholder(m, m.cohorts[index])
    return index


@inlined
def _read_cohort(m: Machine, start: int) -> tuple[int, int]:
    """The cohort whose line is `start`, and the line after all of its own."""
    state, line, end = m.state[0], m.lines[m.text[start]], start + 1
    index, state.origin = storage.new_cohort(m, m.input_pool[line.start]), start
    cohort = m.cohorts[index]
    while end < len(m.text) and tables.READING <= m.lines[m.text[end]].kind <= tables.TEXT:
        if m.lines[m.text[end]].kind == tables.TEXT:  # META: tags look at it
            push(m, m.input_pool[m.lines[m.text[end]].start])
        end += 1
    cohort.form_end, cohort.line_id, cohort.origin = state.pool_used, m.text[start], start
    if cohort.form_end > cohort.form_start + 1:
        cohort.texts_start, cohort.texts_end = start, end
    if line.end > line.start + 1:
        cohort.static_tags = new_reading(m, push_all(m, m.input_pool[line.start + 1 : line.end]))
        m.readings[cohort.static_tags].is_top = False
    first, top = state.readings_used, NONE
    for i in range(start + 1, end):
        if m.lines[m.text[i]].kind == tables.READING:
            top = _read_reading(m, top, i)
    for reading in range(first, state.readings_used):
        if m.readings[reading].is_top:
            _add_to_cohort(m, cohort, reading)
    if not cohort.count:
        add_placeholder(m, cohort)
    return index, end


@inlined
def _is_in(m: Machine, position: int, bit: int) -> bool:
    return bit != NONE and has_bit(m.some[position], bit)


@called
def open_window(m: Machine, line: int, is_final: bool) -> int:
    """Put the window that starts at `line` after the open ones. Returns the line after it.

    Returns NONE if the text ends first and is not final, since more of the window may follow.
    """
    state, grammar = m.state[0], m.grammar[0]
    first = position = state.positions_used
    soft_position = soft_line = NONE
    index, is_complete = empty_cohort(m, tables.START_TAG), False
    while True:
        storage.place_cohort(m, position, index)
        update_summary(m, position)
        size = position - first
        if line == len(m.text):
            is_complete = is_final
            break
        is_soft = size > 0 and _is_in(m, position, grammar.soft_delimiters)
        is_complete = m.lines[m.text[line]].kind == tables.BREAK
        if size >= state.soft_limit and soft_position != NONE and not is_complete:
            position, line, is_complete = soft_position, soft_line, True
        is_complete |= size > 0 and _is_in(m, position, grammar.delimiters)
        is_complete |= size > 0 and _is_in(m, position, grammar.text_delimiters)
        if is_complete or size >= state.hard_limit or (is_soft and size >= state.soft_limit):
            is_complete = True
            break
        if is_soft:
            soft_position, soft_line = position, line
        index, line = _read_cohort(m, line)
        position += 1
    if not is_complete:
        return NONE
    for i in range(first, position + 1):
        m.positions[i].first, m.positions[i].last = first, position
        cohort_at(m, i).next = m.positions[i + 1].cohort if i < position else NONE
    set_last(m, position, True)
    state.positions_used = position + 1
    return line


@called
def set_last(m: Machine, position: int, is_last: bool) -> None:
    """Give or take the tag <<<."""
    cohort = cohort_at(m, position)
    cohort.is_last = is_last
    # The tag is only implied, unless it is to be shown, or a pattern with the flag l can see it.
    for index in m.pool[storage.readings_of(cohort)][: cohort.count * m.state[0].lists_end_tag]:
        reading, start = m.readings[index], m.state[0].pool_used
        for tag in m.pool[reading.start : reading.end]:
            if tag != tables.END_TAG:
                push(m, tag)
        if is_last:
            push(m, tables.END_TAG)
        is_placeholder = reading.is_placeholder
        storage.set_tags(m, reading, start)
        reading.is_placeholder = is_placeholder
    clear_signatures(m, cohort)
    update_summary(m, position)
