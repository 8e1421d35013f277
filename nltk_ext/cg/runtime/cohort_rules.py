"""Kernels for the rules that add, remove, split and merge cohorts, and for DELIMIT.

A rule's `source` is the reading that matched, which holds the rule's tags as they were filled in.
"""

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, Machine, Record
from nltk_ext.cg.runtime import edits, storage
from nltk_ext.cg.runtime.positions import insert_at, position_of_cohort, take_out
from nltk_ext.cg.runtime.signatures import update_summary
from nltk_ext.cg.runtime.storage import cohort_at, readings_of, record_trace
from nltk_ext.cg.runtime.windows import empty_cohort, set_last
from nltk_ext.core.errors import GrammarError
from nltk_ext.core.kernels.jit import called, inlined

_MOST_NEW_COHORTS = 5000
_TOO_MANY_COHORTS = f"it has added over {_MOST_NEW_COHORTS:,} cohorts to a window"


@inlined
def add_cohort(m: Machine, rule: Record, position: int, source: int) -> None:
    """ADDCOHORT."""
    record_trace(m, source)
    start, end = m.readings[source].new_start, m.readings[source].new_end
    _insert_new(m, position if rule.is_before else position + 1, start, end, position)


@called
def remove_cohort(m: Machine, position: int) -> None:
    """REMCOHORT. The cohort stays in its window's list, for the trace and for its text."""
    cohort = cohort_at(m, position)
    for reading in m.pool[readings_of(cohort)]:
        record_trace(m, reading)
        storage.discard(m, cohort, reading, tables.DELETED)
    cohort.count, cohort.is_removed = 0, True
    take_out(m, position)
    if cohort.is_last:
        set_last(m, position - 1, True)


@inlined
def split_cohort(m: Machine, position: int, source: Record) -> None:
    """SPLITCOHORT: put a cohort for each wordform among the rule's tags in place of the target."""
    old, start, last = cohort_at(m, position), source.new_start, position
    for end in range(start + 1, max(source.new_end, start + 1) + 1):
        if end >= source.new_end or m.tags[m.pool[end]].kind == tables.WORDFORM:
            last += 1
            _insert_new(m, last, start, min(end, source.new_end), position)
            # As in vislcg3, the last part has the tag <<< only if a * copies it there.
            has_copy = storage.contains(m.pool, start, end, tables.ANY_TAG)
            if end >= source.new_end and not has_copy:
                set_last(m, last, False)
            start = end
    new = cohort_at(m, last)
    new.texts_start, new.texts_end, old.texts_end = old.texts_start, old.texts_end, old.texts_start
    remove_cohort(m, position)


@inlined
def merge_cohorts(m: Machine, rule: Record, position: int, source: Record) -> None:
    """MERGECOHORTS: put one cohort in place of the target and of those found after its WITH."""
    state, target = m.state[0], cohort_at(m, position)
    after = state.attach if state.first <= state.attach <= state.last else position
    _insert_new(m, after + 1, source.new_start, source.new_end, position)
    remove_cohort(m, target.position)
    for number in range(rule.first_merged, 1 + rule.tests_end - rule.tests_start):
        position = position_of_cohort(m, m.noted[state.depth + 1, number])
        if state.first < position <= state.last:
            remove_cohort(m, position)


@inlined
def delimit(m: Machine, position: int) -> bool:
    """DELIMIT: end the window here, and start the grammar again. The rest is the next window."""
    state, cohort = m.state[0], cohort_at(m, position)
    if position == state.last:
        return False
    while cohort.next != NONE and m.cohorts[cohort.next].position == NONE:
        cohort = m.cohorts[cohort.next]  # hidden and removed cohorts stay with the one before them
    start = empty_cohort(m, tables.START_TAG)
    m.cohorts[start].next, cohort.next = cohort.next, NONE
    insert_at(m, position + 1, start)
    for i in range(state.first, state.last + 1):
        if i <= position:
            m.positions[i].last = position
        else:
            m.positions[i].first = position + 1
    set_last(m, position, True)
    state.last, state.next_rule = position, tables.RESTART
    return True


@called
def _insert_new(m: Machine, position: int, start: int, end: int, target: int) -> None:
    """Insert the cohort that `pool[start:end]` spells. A * copies the target's first reading."""
    state, model = m.state[0], m.readings[m.pool[cohort_at(m, target).start]]
    state.cohorts_added += 1
    if state.cohorts_added > state.hard_limit + _MOST_NEW_COHORTS:
        raise GrammarError(_TOO_MANY_COHORTS)
    if start == end or m.tags[m.pool[start]].kind != tables.WORDFORM:
        raise GrammarError('its tags do not start with a "<wordform>"')
    index = empty_cohort(m, m.pool[start])
    cohort, before = m.cohorts[index], cohort_at(m, position - 1)
    cohort.next, before.next = before.next, index
    record_trace(m, m.pool[cohort.start])
    insert_at(m, position, index)
    edits.append(m, cohort, start, end, model)
    update_summary(m, position)
    if position == state.last:
        set_last(m, position - 1, False)
        set_last(m, position, True)
