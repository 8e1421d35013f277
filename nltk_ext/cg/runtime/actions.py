"""Carrying a rule out on a cohort whose readings have been matched.

SELECT and REMOVE themselves are in `apply`, and their bookkeeping is here.
"""

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import MATCHED, NONE, Machine, Record
from nltk_ext.cg.runtime import edits, storage
from nltk_ext.cg.runtime.set_index import index_cohort, index_window
from nltk_ext.cg.runtime.signatures import update_summary
from nltk_ext.cg.runtime.storage import cohort_at, readings_of, record_trace, sub_reading
from nltk_ext.cg.runtime.windows import add_placeholder, set_last
from nltk_ext.core.errors import GrammarError
from nltk_ext.core.kernels.jit import called, inlined

_MOST_NEW_COHORTS = 5000
_TOO_MANY_COHORTS = f"it has added over {_MOST_NEW_COHORTS:,} cohorts to a window"


@inlined
def trace_removal(m: Machine, rule: Record, reading: int) -> None:
    """Record a SELECT or REMOVE in the trace, on the part of the reading that the rule targets."""
    part = sub_reading(m, reading, rule.sub)
    record_trace(m, reading if part == NONE else part)


@inlined
def discard(m: Machine, cohort: Record, reading: int) -> None:
    """Add a reading to the cohort's list of removed ones, which a trace shows."""
    if cohort.first_removed == NONE:
        cohort.first_removed = reading
    else:
        m.readings[cohort.last_removed].next = reading
    cohort.last_removed = reading


@called
def finish_removal(m: Machine, position: int) -> None:
    """Bring a cohort's summary up to date after it has lost readings."""
    is_empty = cohort_at(m, position).count == 0  # only after REMOVE UNSAFE
    if is_empty:
        add_placeholder(m, cohort_at(m, position))
    update_summary(m, position)
    if is_empty:
        index_cohort(m, position)


@called
def change_cohort(m: Machine, rule: Record, position: int) -> bool:
    """Carry out any rule but SELECT, REMOVE and IFF. Returns whether it changed anything."""
    cohort, first_match = cohort_at(m, position), NONE
    for reading in m.pool[readings_of(cohort)][::-1]:
        first_match = reading if m.readings[reading].status == MATCHED else first_match
    if first_match == NONE or (
        rule.action == tables.UNMAP and cohort.count > 1 and not rule.unsafe
    ):
        return False
    if rule.action == tables.REMCOHORT:
        _remove_cohort(m, position)
        return True
    if rule.action == tables.ADDCOHORT:
        position = _add_cohort(m, position if rule.is_before else position + 1, first_match)
    if rule.action in (tables.APPEND, tables.ADDCOHORT):
        edits.append(m, cohort_at(m, position), m.readings[first_match])
    else:
        has_changed = False
        for reading in m.pool[readings_of(cohort)]:
            if m.readings[reading].status == MATCHED:
                has_changed |= edits.edit(m, rule, cohort, reading)
        if not has_changed:
            return False
        if rule.action == tables.SUBSTITUTE:
            edits.substitute_wordform(m, cohort, m.readings[first_match])
    update_summary(m, position)
    for word in range(m.some.shape[1]):  # a set that the cohort now has is no longer forgotten
        m.forgotten[position, word] &= ~m.some[position, word]
    if rule.action == tables.ADDCOHORT:
        index_window(m)  # the later cohorts have all moved
    else:
        index_cohort(m, position)
    return True


@inlined
def _add_cohort(m: Machine, position: int, source: int) -> int:
    """Insert an empty cohort, whose wordform is the first of the new tags of `source`."""
    state = m.state[0]
    if state.last - state.first > state.hard_limit + _MOST_NEW_COHORTS:
        raise GrammarError(_TOO_MANY_COHORTS)
    first, end = m.readings[source].new_start, m.readings[source].new_end
    if first == end or m.tags[m.pool[first]].kind != tables.WORDFORM:
        raise GrammarError('its tags do not start with a "<wordform>"')
    record_trace(m, source)
    index = storage.new_cohort(m, m.pool[first])
    cohort, before = m.cohorts[index], cohort_at(m, position - 1)
    cohort.next, before.next = before.next, index
    add_placeholder(m, cohort)
    record_trace(m, m.pool[cohort.start])
    _shift_positions(m, position, 1)
    storage.place_cohort(m, position, index)
    if position == state.last:
        set_last(m, position - 1, False)
        cohort.is_last = True
    return position


@inlined
def _remove_cohort(m: Machine, position: int) -> None:
    cohort = cohort_at(m, position)
    for reading in m.pool[readings_of(cohort)]:
        record_trace(m, reading)
        discard(m, cohort, reading)
    cohort.count, cohort.is_removed = 0, True
    _shift_positions(m, position, -1)
    if cohort.is_last:
        set_last(m, position - 1, True)
    index_window(m)


@called
def _shift_positions(m: Machine, position: int, shift: int) -> None:
    """With a `shift` of 1, open a gap at `position`. With −1, close the one that is there."""
    state = m.state[0]
    if state.positions_used >= len(m.positions):
        raise tables.ArrayFullError("positions")
    for i in range(state.positions_used - position - (shift < 0)):
        source = state.positions_used - 1 - i if shift > 0 else position + 1 + i
        m.positions[source + shift] = m.positions[source]
        for word in range(m.some.shape[1]):
            m.some[source + shift, word] = m.some[source, word]
            m.every[source + shift, word] = m.every[source, word]
            m.forgotten[source + shift, word] = m.forgotten[source, word]
    state.positions_used, state.last = state.positions_used + shift, state.last + shift
    state.visible_last += shift
    for i in range(state.first, state.positions_used):
        bounds = m.positions[i]
        bounds.first = state.first if i <= state.last else bounds.first + shift
        bounds.last = state.last if i <= state.last else bounds.last + shift
