"""Kernels that match a cohort one reading at a time, where its summary cannot tell."""

import math

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, Bits, Machine, Record
from nltk_ext.cg.runtime.store import ask, has, part_of, put, spend
from nltk_ext.cg.syntax.rules import ANY_SUB
from nltk_ext.core.kernels.jit import called, inlined

SOME, EVERY, FIRST = range(3)  # which readings must match

_STEPS_OF_A_QUESTION = 500


@inlined
def ask_about(m: Machine, question: int, reading: int, position: int) -> bool:
    """Let Python answer a question about a reading's strings."""
    spend(m, _STEPS_OF_A_QUESTION)
    m.now[0].asked_reading, m.now[0].asked_position = reading, position
    return ask(m, question)


@inlined
def _same_entry(m: Machine, check: Record, bits: Bits) -> bool:
    """$$: the first entry that matches is the only one from then on."""
    if m.bindings[check.slot] != NONE:
        return has(bits, m.numbers[check.start + m.bindings[check.slot]])
    for i in range(check.start, check.end):
        if has(bits, m.numbers[i]):
            m.bindings[check.slot] = i - check.start
            return True
    return False


@inlined
def _inner_entry(m: Machine, check: Record, bits: Bits) -> bool:
    """The same, but the binding is the entry's bit, since it may come from another list."""
    for i in range(check.start, check.end):
        bound = m.bindings[check.slot]
        if has(bits, m.numbers[i]) and (bound == NONE or bound == m.numbers[i]):
            m.bindings[check.slot] = m.numbers[i]
            return True
    return False


@inlined
def _share(m: Machine, check: Record) -> bool:
    """Give the lists that make up a set the binding of the first that has one."""
    bound = NONE
    for i in range(check.start, check.end):
        bound = m.bindings[m.numbers[i]] if bound == NONE else bound
    for i in range(check.start, check.end):
        m.bindings[m.numbers[i]] = bound
    return True


@inlined
def _same_sets(m: Machine, check: Record, bits: Bits) -> bool:
    """&&: the sets that first match are the only ones from then on."""
    matching = 0
    for i in range(check.start, check.end):
        matching |= int(has(bits, m.numbers[i])) << (i - check.start)
    if m.bindings[check.slot] == NONE and matching:
        m.bindings[check.slot] = matching
    return bool(matching & m.bindings[check.slot])


@inlined
def _same_tag(m: Machine, check: Record, cohort: Record, reading: Record) -> bool:
    """$$ on ".*"r and the like: the first tag that matches is the only one from then on."""
    for i in range(reading.start, reading.end + 1):
        tag = m.pool[i if i < reading.end else cohort.context_start]
        for item in range(m.tags[tag].atoms_start, m.tags[tag].atoms_end):
            if m.items[item] == check.start and (
                m.bindings[check.slot] == NONE or m.bindings[check.slot] == tag
            ):
                m.bindings[check.slot] = tag
                return True
    return False


@inlined
def _value(m: Machine, reading: Record, key: int) -> float:
    value = math.nan
    spend(m, 1)
    for i in range(reading.start, reading.end):
        if m.tags[m.pool[i]].key == key:
            value = m.tags[m.pool[i]].value
    return value


@inlined
def _is_extreme(m: Machine, check: Record, cohort: Record, reading: Record) -> bool:
    """<W=MAX> and the like. `check.start` has a bit for each of <, = and > that will do."""
    sign = 1.0 if check.end else -1.0
    extreme, own = -math.inf, _value(m, reading, check.slot)
    for i in range(cohort.start, cohort.start + cohort.count):
        value = sign * _value(m, m.readings[m.pool[i]], check.slot)
        extreme = value if value > extreme else extreme
    sides = (own < sign * extreme) + 2 * (own == sign * extreme) + 4 * (own > sign * extreme)
    return bool(sides & check.start)


@called
def passes_checks(m: Machine, index: int, position: int, reading: int, signature: int) -> bool:
    """Run the checks from `index` on. If they fail, what they bound or captured is forgotten."""
    now, bits, count = m.now[0], m.signatures[signature], m.rules[m.now[0].rule].bindings
    cohort, captures = m.cohorts[m.places[position].cohort], now.captures
    for slot in range(count):
        m.bindings[count + slot] = m.bindings[slot]
    while index >= 0:
        check = m.checks[index]
        spend(m, 1)
        if check.operator == tables.IN_SET:
            holds = has(bits, check.start)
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
        else:
            holds = ask_about(m, check.start, reading, position)
        index = check.yes if holds else check.no
    if index == tables.NO:
        now.captures = captures
        for slot in range(count):
            m.bindings[slot] = m.bindings[count + slot]
    return index == tables.YES


@inlined
def reading_matches(m: Machine, bit: int, check: int, position: int, part: int, sub: int) -> bool:
    signature = m.readings[part].whole if sub == ANY_SUB else m.readings[part].signature
    return has(m.signatures[signature], bit) and (
        check == NONE or passes_checks(m, check, position, part, signature)
    )


@called
def readings_match(m: Machine, step: Record, position: int, which: int, first: int) -> bool:
    """Whether SOME, EVERY or the FIRST of the readings that `step` looks at is in its set.

    It starts with the reading `first`, or for −1 with the static tags, and ends at `now.matched`.
    """
    now, cohort, found = m.now[0], m.cohorts[m.places[position].cohort], False
    has_statics = which == SOME and cohort.statics != NONE and step.is_summed
    for i in range(first if has_statics else max(first, 0), cohort.count):
        top = m.pool[cohort.start + i] if i >= 0 else cohort.statics
        spend(m, 1)
        part, now.matched = part_of(m, top, step.sub), i
        is_passed = step.among == (tables.ONLY_OTHERS if top == now.active else tables.ONLY_ACTIVE)
        if part != NONE and not is_passed:
            found = reading_matches(m, step.wanted, step.check, position, part, step.sub)
            if which == FIRST or found == (which == SOME):
                break
    return found


@inlined
def cohort_matches(m: Machine, step: Record, position: int, which: int) -> bool:
    """As `readings_match`, but from the cohort's summary where that is enough."""
    bit = step.wanted
    if step.is_forgetful and not step.is_not and has(m.forgotten[position], bit):
        return False
    # With checks, a reading may bind a set even if a later one then fails.
    summary = m.every if which == EVERY and step.check == NONE else m.some
    found = not step.is_summed or has(summary[position], bit)
    if found and not (step.is_summed and step.check == NONE and which != FIRST):
        found = readings_match(m, step, position, which, -1)
    if step.is_forgetful and not found and which == SOME and step.sub == 0:
        put(m.forgotten[position], bit)
    return bool(found)
