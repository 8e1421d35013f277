"""Kernels that carry a rule out on a cohort whose readings it has chosen."""

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, Machine, Record
from nltk_ext.cg.runtime import store
from nltk_ext.cg.runtime.edits import append, edit, rename
from nltk_ext.cg.runtime.shortlist import index_cohort, index_window
from nltk_ext.cg.runtime.signatures import summarise
from nltk_ext.cg.runtime.store import clear, leave_trail, need_place, new_cohort, part_of, stop
from nltk_ext.cg.runtime.windows import hide_reading, set_last
from nltk_ext.core.kernels.jit import called, inlined

PASSED, TARGETED, CHOSEN = range(3)  # a reading's state: in the rule's target; the tests hold too
UNCHANGED = 2  # in place of how far the rule's next cohort has moved
MOST_NEW_COHORTS = 5000


@inlined
def _strike_out(m: Machine, rule: Record, cohort: Record, state: int, selects: bool) -> bool:
    """Keep only the readings in this state, or else only the others.

    The order matters, because `NOT 1C` looks at the first reading alone. As in vislcg3, selecting
    keeps the order, and removing moves the last reading into each gap.
    """
    start, end, count = cohort.start, cohort.start + cohort.count, 0
    for slot in range(start, end):
        count += m.readings[m.pool[slot]].state == state
    if count == 0 or (count == cohort.count and (selects or not rule.unsafe)):
        return False
    kept = start
    for slot in range(start, end):
        index = m.pool[slot]
        is_removed = (m.readings[index].state == state) != selects
        if selects or is_removed:
            part = part_of(m, index, rule.sub)
            leave_trail(m, index if part == NONE else part)
        if is_removed:
            m.readings[index].next, cohort.removed = cohort.removed, index
        elif selects:
            m.pool[kept], kept = index, kept + 1
    for slot in range(end - 1, (end if selects else start) - 1, -1):
        if m.readings[m.pool[slot]].state == state:
            end -= 1
            m.pool[slot] = m.pool[end]
    cohort.count = (kept if selects else end) - start
    if not cohort.count:
        hide_reading(m, cohort)
    return True


@called
def _move_places(m: Machine, position: int, shift: int) -> None:
    """Open a place at `position`, or close the one there."""
    now = m.now[0]
    need_place(m, now.positions)
    for i in range(now.positions - position - (shift < 0)):
        source = now.positions - 1 - i if shift > 0 else position + 1 + i
        m.places[source + shift] = m.places[source]
        for word in range(m.some.shape[1]):
            m.some[source + shift, word] = m.some[source, word]
            m.every[source + shift, word] = m.every[source, word]
            m.forgotten[source + shift, word] = m.forgotten[source, word]
    now.positions, now.last = now.positions + shift, now.last + shift
    now.visible_last += shift
    for i in range(now.first, now.positions):
        place = m.places[i]
        place.first = now.first if i <= now.last else place.first + shift
        place.last = now.last if i <= now.last else place.last + shift


@inlined
def _add_cohort(m: Machine, rule: Record, position: int, source: int) -> int:
    now, position = m.now[0], position + (not rule.is_before)
    if now.last - now.first > now.hard_limit + MOST_NEW_COHORTS:
        stop(now, store.COHORTS)
    first, end = m.readings[source].new_start, m.readings[source].new_end
    if first == end or m.tags[m.pool[first]].kind != tables.WORDFORM:
        stop(now, store.NO_WORDFORM)
    leave_trail(m, source)
    index = new_cohort(m, m.pool[first])
    cohort, before = m.cohorts[index], m.cohorts[m.places[position - 1].cohort]
    cohort.next, before.next = before.next, index
    hide_reading(m, cohort)
    leave_trail(m, m.pool[cohort.start])
    _move_places(m, position, 1)
    m.places[position].cohort = index
    clear(m.forgotten[position])
    if position == now.last:
        set_last(m, position - 1, False)
        cohort.is_last = True
    return position


@inlined
def _remove_cohort(m: Machine, position: int) -> None:
    cohort = m.cohorts[m.places[position].cohort]
    for slot in range(cohort.start, cohort.start + cohort.count):
        leave_trail(m, m.pool[slot])
        m.readings[m.pool[slot]].next, cohort.removed = cohort.removed, m.pool[slot]
    cohort.count, cohort.is_removed = 0, True
    _move_places(m, position, -1)
    if cohort.is_last:
        set_last(m, position - 1, True)


@called
def act(m: Machine, rule: Record, position: int) -> int:
    """Returns how far the cohorts from `position` on have moved, or UNCHANGED."""
    cohort, first, moved = m.cohorts[m.places[position].cohort], NONE, 0
    start, count = cohort.start, cohort.count
    for slot in range(start + count - 1, start - 1, -1):
        first = m.pool[slot] if m.readings[m.pool[slot]].state == CHOSEN else first
    if rule.action <= tables.IFF:
        selects = rule.action != tables.REMOVE and first != NONE
        state = TARGETED if rule.action == tables.IFF and first == NONE else CHOSEN
        if not _strike_out(m, rule, cohort, state, selects):
            return UNCHANGED
    elif first == NONE or (rule.action == tables.UNMAP and count > 1 and not rule.unsafe):
        return UNCHANGED
    elif rule.action == tables.REMCOHORT:
        _remove_cohort(m, position)
        index_window(m)
        return -1
    elif rule.action == tables.APPEND or rule.action == tables.ADDCOHORT:
        if rule.action == tables.ADDCOHORT:
            position, moved = _add_cohort(m, rule, position, first), int(rule.is_before)
        append(m, m.cohorts[m.places[position].cohort], m.readings[first])
    else:
        is_changed = False
        for slot in range(start, start + count):
            top = m.pool[slot]
            if m.readings[top].state == CHOSEN:
                is_changed |= edit(m, rule, cohort, top, part_of(m, top, rule.sub))
        if not is_changed:
            return UNCHANGED
        if rule.action == tables.SUBSTITUTE:
            rename(m, cohort, m.readings[first])
    summarise(m, position)
    for word in range(m.some.shape[1] * (rule.action > tables.IFF)):
        m.forgotten[position, word] &= ~m.some[position, word]
    if rule.action == tables.ADDCOHORT:
        index_window(m)
    elif rule.action > tables.IFF or rule.unsafe:
        index_cohort(m, position)
    elif cohort.count == 1 and m.now[0].last - m.now[0].first < 64:  # the bit is its alone
        m.now[0].ambiguous &= ~(np.uint64(1) << np.uint64(position & 63))
    return moved
