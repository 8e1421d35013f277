"""Carrying a rule out on a cohort whose readings have been matched.

SELECT and REMOVE themselves are in `apply`, and their bookkeeping is here.
"""

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import MATCHED, NONE, Machine, Record
from nltk_ext.cg.runtime import blocks, cohort_rules, edits, storage
from nltk_ext.cg.runtime.set_index import index_cohort, index_window
from nltk_ext.cg.runtime.signatures import update_summary
from nltk_ext.cg.runtime.storage import cohort_at, has_bit, readings_of, record_trace, sub_reading
from nltk_ext.cg.runtime.windows import add_placeholder
from nltk_ext.core.kernels.jit import called, inlined


@inlined
def trace_removal(m: Machine, rule: Record, reading: int) -> None:
    """Record a SELECT or REMOVE in the trace, on the part of the reading that the rule targets."""
    part = sub_reading(m, reading, rule.sub)
    record_trace(m, reading if part == NONE else part)


@called
def finish_removal(m: Machine, position: int) -> None:
    """Bring a cohort's summary up to date after it has lost readings."""
    is_empty = cohort_at(m, position).count == 0  # only after REMOVE UNSAFE
    if is_empty:
        add_placeholder(m, cohort_at(m, position))
    update_summary(m, position)
    if is_empty:
        index_cohort(m, position)


@inlined
def unmap_last(m: Machine, position: int) -> bool:
    """UNMAPLAST: spare the last reading, and take only its mapping. Returns whether it had one."""
    cohort = cohort_at(m, position)
    last = m.pool[cohort.start + cohort.count - 1]
    m.readings[last].status = tables.NOT_IN_TARGET
    if not edits.unmap(m, last):
        return False
    _finish_change(m, position)
    return True


@called
def carry_out(m: Machine, rule: Record, position: int) -> bool:
    """Carry out any rule but SELECT, REMOVE and IFF. Returns whether it changed anything."""
    source, action = NONE, rule.action
    for reading in m.pool[readings_of(cohort_at(m, position))][::-1]:
        source = reading if m.readings[reading].status == MATCHED else source
    if source == NONE:
        return False
    if action >= tables.SETVARIABLE:
        return _steer(m, rule, position, source)
    if tables.ADDCOHORT <= action <= tables.REMCOHORT:
        _change_window(m, rule, position, source)
        index_window(m)  # the later cohorts have all moved
        return True
    has_changed = _change_readings(m, rule, cohort_at(m, position), source)
    if has_changed:
        _finish_change(m, position)
    return has_changed


@inlined
def _change_readings(m: Machine, rule: Record, cohort: Record, source: int) -> bool:
    first, has_changed = m.readings[source], False
    if rule.action == tables.APPEND:
        edits.append(m, cohort, first.new_start, first.new_end, first)
        return True
    if rule.action == tables.RESTORE:
        return _restore(m, rule, cohort, source)
    if rule.action == tables.UNMAP and cohort.count > 1 and not rule.unsafe:
        return False
    for reading in m.pool[readings_of(cohort)]:
        if m.readings[reading].status != MATCHED:
            continue
        if rule.action in (tables.PROTECT, tables.UNPROTECT):
            has_changed |= _protect(m, cohort, reading, rule.action == tables.PROTECT)
        else:
            has_changed |= edits.edit(m, rule, cohort, reading)
    if has_changed and rule.action == tables.SUBSTITUTE:
        edits.substitute_wordform(m, cohort, first)
    return has_changed


@inlined
def _change_window(m: Machine, rule: Record, position: int, source: int) -> None:
    if rule.action == tables.ADDCOHORT:
        cohort_rules.add_cohort(m, rule, position, source)
    elif rule.action == tables.SPLITCOHORT:
        cohort_rules.split_cohort(m, position, m.readings[source])
    elif rule.action == tables.MERGECOHORTS:
        cohort_rules.merge_cohorts(m, rule, position, m.readings[source])
    else:
        cohort_rules.remove_cohort(m, position)


@inlined
def _steer(m: Machine, rule: Record, position: int, source: int) -> bool:
    """The rules that leave the readings alone, and bear on what the later rules do."""
    if rule.action == tables.DELIMIT:
        return cohort_rules.delimit(m, position)
    record_trace(m, source)
    if rule.action == tables.JUMP:
        m.state[0].next_rule = rule.jump_to
    elif rule.action == tables.WITH:
        blocks.open_block(m, rule, position)
    else:
        return storage.call_python_on(m, tables.CHANGE_VARIABLE, source, position)
    return False


@inlined
def _protect(m: Machine, cohort: Record, index: int, protects: bool) -> bool:
    """PROTECT or UNPROTECT a reading. No other rule can target a protected one."""
    reading = m.readings[index]
    change = int(protects) - int(reading.is_protected)
    cohort.protected, reading.is_protected = cohort.protected + change, protects
    record_trace(m, index)
    return change != 0


@inlined
def _restore(m: Machine, rule: Record, cohort: Record, source: int) -> bool:
    """RESTORE: bring back the removed readings that have the rule's fate and are in its set."""
    index, count, cohort.first_removed = cohort.first_removed, cohort.count, NONE
    while index != NONE:
        reading, after = m.readings[index], m.readings[index].next_removed
        if reading.fate == rule.fate and has_bit(m.signatures[reading.signature], rule.restored):
            storage.add_reading(m, cohort, index)
            record_trace(m, index)
        else:
            storage.discard(m, cohort, index, reading.fate)
        index = after
    if cohort.count == count:
        return False
    record_trace(m, source)
    storage.drop_placeholder(m, cohort)
    return True


@called
def _finish_change(m: Machine, position: int) -> None:
    """Bring a cohort's summary and the index up to date, after it may have gained sets."""
    update_summary(m, position)
    for word in range(m.some.shape[1]):  # a set that the cohort now has is no longer forgotten
        m.forgotten[position, word] &= ~m.some[position, word]
    index_cohort(m, position)
