"""Kernels that match a cohort one reading at a time, where its summary cannot tell."""

import math

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, Bits, Machine, Record
from nltk_ext.cg.runtime import storage
from nltk_ext.cg.runtime.answers import ask
from nltk_ext.cg.runtime.edits import have_same_tags
from nltk_ext.cg.runtime.positions import is_at_place
from nltk_ext.cg.runtime.storage import cohort_at, count_work, has_bit, readings_of, sub_reading
from nltk_ext.cg.syntax.numbers import LARGEST, overlap
from nltk_ext.cg.syntax.rules import ANY_SUB
from nltk_ext.core.kernels.jit import called, inlined

SOME, EVERY, FIRST = range(3)  # which readings must match


@inlined
def _same_entry(m: Machine, check: Record, bits: Bits) -> bool:
    """$$: the first entry that matches is the only one from then on."""
    if m.bindings[check.slot] != NONE:
        return has_bit(bits, m.constants[check.start + m.bindings[check.slot]])
    for i in range(check.start, check.end):
        if has_bit(bits, m.constants[i]):
            m.bindings[check.slot] = i - check.start
            return True
    return False


@inlined
def _inner_entry(m: Machine, check: Record, bits: Bits) -> bool:
    """The same, but the binding is the entry's bit, since it may come from another list."""
    for i in range(check.start, check.end):
        bound = m.bindings[check.slot]
        if has_bit(bits, m.constants[i]) and (bound == NONE or bound == m.constants[i]):
            m.bindings[check.slot] = m.constants[i]
            return True
    return False


@inlined
def _share(m: Machine, check: Record) -> bool:
    """Give the lists that make up a set the binding of the first that has one."""
    bound = NONE
    for i in range(check.start, check.end):
        bound = m.bindings[m.constants[i]] if bound == NONE else bound
    for i in range(check.start, check.end):
        m.bindings[m.constants[i]] = bound
    return True


@inlined
def _same_sets(m: Machine, check: Record, bits: Bits) -> bool:
    """&&: the sets that first match are the only ones from then on."""
    matching = 0
    for i in range(check.start, check.end):
        matching |= int(has_bit(bits, m.constants[i])) << (i - check.start)
    if m.bindings[check.slot] == NONE and matching:
        m.bindings[check.slot] = matching
    return bool(matching & m.bindings[check.slot])


@inlined
def _same_tag(m: Machine, check: Record, cohort: Record, reading: Record) -> bool:
    """$$ on ".*"r and the like: the first tag that matches is the only one from then on."""
    for i in range(reading.start, reading.end + 1):
        tag = m.pool[i if i < reading.end else cohort.form_start]
        atoms_start, atoms_end = m.tags[tag].atoms_start, m.tags[tag].atoms_end
        is_allowed = m.bindings[check.slot] == NONE or m.bindings[check.slot] == tag
        if is_allowed and storage.contains(m.input_pool, atoms_start, atoms_end, check.start):
            m.bindings[check.slot] = tag
            return True
    return False


@inlined
def _is_extreme(m: Machine, check: Record, cohort: Record, reading: Record) -> bool:
    """<W=MAX> and the like. `check.start` has its sides, and `check.end` is 1 for MAX."""
    sign, extreme, holds = 1.0 if check.end else -1.0, -math.inf, False
    for other in m.pool[readings_of(cohort)]:
        count_work(m, 1)
        for tag in m.pool[m.readings[other].start : m.readings[other].end]:
            if m.tags[tag].key == check.slot and sign * m.tags[tag].value > extreme:
                extreme = sign * m.tags[tag].value
    extreme = LARGEST if extreme == -math.inf else extreme  # only sub-readings have the key
    wanted = check.scale * sign * extreme + check.shift
    for tag in m.pool[reading.start : reading.end]:
        if m.tags[tag].key == check.slot:
            holds |= overlap(m.tags[tag].sides, m.tags[tag].value, check.start, wanted)
    return holds


@inlined
def _python_matches(m: Machine, check: Record, position: int, index: int) -> bool:
    """Match an entry that has a varstring or a variable, or whose groups must be captured.

    If `check.end` is 1, the entry is one varstring, which most often becomes a plain tag.
    """
    tag = ask(m, tables.FILL_IN_ENTRY, check.start, NONE, position) if check.end else NONE
    if tag != NONE:
        is_wordform = tag == m.pool[cohort_at(m, position).form_start]
        reading = m.readings[index]
        return is_wordform or storage.contains(m.pool, reading.start, reading.end, tag)
    captures = ask(m, tables.MATCH_ENTRY, check.start, index, position)
    m.state[0].captures = m.state[0].captures if captures == NONE else captures
    return captures != NONE


@called
def passes_checks(m: Machine, index: int, position: int, reading: int, signature: int) -> bool:
    """Run the checks from `index` on. If they fail, what they bound or captured is forgotten."""
    state, bits, count = m.state[0], m.signatures[signature], m.rules[m.state[0].rule].bindings
    cohort, captures = cohort_at(m, position), state.captures
    for slot in range(count):
        m.bindings[count + slot] = m.bindings[slot]
    while index >= 0:
        check = m.checks[index]
        count_work(m, 1)
        if check.operator == tables.IN_SET:
            holds = has_bit(bits, check.start)
        elif check.operator == tables.SAME_ENTRY:
            holds = _same_entry(m, check, bits)
        elif check.operator == tables.INNER_ENTRY:
            holds = _inner_entry(m, check, bits)
        elif check.operator == tables.SHARE:
            holds = _share(m, check)
        elif check.operator == tables.SAME_SETS:
            holds = _same_sets(m, check, bits)
        elif check.operator == tables.SAME_TAG:
            holds = _same_tag(m, check, cohort, m.readings[reading])
        elif check.operator == tables.EXTREME:
            holds = _is_extreme(m, check, cohort, m.readings[reading])
        elif check.operator == tables.AT_PLACE:
            holds = is_at_place(m, check.start, position)
        elif check.operator == tables.SAME_BASIC:
            holds = have_same_tags(m, m.readings[reading], m.readings[state.active])
        elif check.operator == tables.HAS_VARIABLES:
            holds = state.has_variables
        else:
            holds = _python_matches(m, check, position, reading)
        index = check.yes if holds else check.no
    if index == tables.NO:
        state.captures = captures
        for slot in range(count):
            m.bindings[slot] = m.bindings[count + slot]
    return index == tables.YES


@inlined
def reading_matches(m: Machine, bit: int, check: int, position: int, part: int, sub: int) -> bool:
    signature = m.readings[part].joint_signature if sub == ANY_SUB else m.readings[part].signature
    return has_bit(m.signatures[signature], bit) and (
        check == NONE or passes_checks(m, check, position, part, signature)
    )


@called
def readings_match(m: Machine, step: Record, position: int, which: int, first: int) -> bool:
    """Whether SOME, EVERY or the FIRST of the readings that `step` looks at is in its set.

    It starts with the reading `first`, or for −1 with the static tags, and ends at `state.matched`.
    """
    state, cohort, found = m.state[0], cohort_at(m, position), False
    has_static_tags = which == SOME and cohort.static_tags != NONE and step.uses_summary
    start, count, pool_used = cohort.start, cohort.count, state.pool_used
    if step.sees:  # the removed readings follow the others, in a list that lasts for this call
        start = storage.push_all(m, m.pool[readings_of(cohort)])
        storage.push_removed(m, cohort, step.sees)
        count = state.pool_used - start
    for i in range(first if has_static_tags else max(first, 0), count):
        top = m.pool[start + i] if i >= 0 else cohort.static_tags
        count_work(m, 1)
        part, state.matched = sub_reading(m, top, step.sub), i
        excluded_by = tables.ONLY_OTHERS if top == state.active else tables.ONLY_ACTIVE
        if part != NONE and step.scope != excluded_by:
            found = reading_matches(m, step.wanted, step.check, position, part, step.sub)
            if which == FIRST or found == (which == SOME):
                break
    state.pool_used = pool_used
    return found


@inlined
def cohort_matches(m: Machine, step: Record, position: int, which: int) -> bool:
    """As `readings_match`, but from the cohort's summary where that is enough."""
    bit = step.wanted
    if step.may_forget and not step.is_not and has_bit(m.forgotten[position], bit):
        return False
    # With checks, a reading may bind a set even if a later one then fails.
    summary = m.every if which == EVERY and step.check == NONE else m.some
    found = not step.uses_summary or has_bit(summary[position], bit)
    if found and not (step.uses_summary and step.check == NONE and which != FIRST):
        found = readings_match(m, step, position, which, -1)
    if step.may_forget and not found and which == SOME and step.sub == 0:
        storage.set_bit(m.forgotten[position], bit)
    return bool(found)
