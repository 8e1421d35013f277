"""The kernels that run a grammar: window, then stage, then rule, then cohort from the left."""

from typing import Any

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, Machine, Record
from nltk_ext.cg.runtime import store
from nltk_ext.cg.runtime.actions import CHOSEN, PASSED, TARGETED, UNCHANGED, act
from nltk_ext.cg.runtime.contexts import holds, holds_simply
from nltk_ext.cg.runtime.matching import ask_about, reading_matches
from nltk_ext.cg.runtime.output import write_outline, write_window
from nltk_ext.cg.runtime.shortlist import index_window, next_in, shortlist
from nltk_ext.cg.runtime.store import has, part_of, push, push_all, spend, stop
from nltk_ext.cg.runtime.windows import open_window
from nltk_ext.core.kernels.jit import by_reference, inlined

MOST_PASSES = 1000  # of a stage, besides one for each reading that could be removed
SPARE_PAUSES = 200  # of a window, besides one for each cohort


def run(fields: tuple[Any, ...], is_final: bool) -> int:
    """Run the rules on the text, and return the first line that has not been written out.

    The windows before the line `now.first_run` are only there for tests to look at. Unless the
    text is final, so are the last `now.span` ones, and an unfinished one is left.

    `fields` are those of a Machine. Numba takes longer to recognise that than to run a sentence.
    """
    m = by_reference(Machine(*fields))
    now, line, ahead = m.now[0], 0, 0  # `ahead` windows are open, from `now.first` on
    now.pool = now.readings = now.cohorts = now.rows = now.positions = now.first = 0
    done = 0
    while True:
        line, now.rule = _next_cohort(m, line), NONE
        now.pauses_left = SPARE_PAUSES + now.hard_limit
        if line < len(m.text) and ahead <= now.span:
            line = open_window(m, line, is_final)
            line, ahead = (len(m.text), ahead) if line == NONE else (line, ahead + 1)
            continue
        if ahead == 0 or (ahead <= now.span and not is_final):
            write_outline(m)
            return len(m.text) if is_final else done
        now.last = m.places[now.first].last
        last_cohort = m.cohorts[m.places[now.last].cohort]
        done = _next_cohort(m, last_cohort.origin + 1)
        if last_cohort.origin >= now.first_run:
            now.pauses_left = SPARE_PAUSES + now.last - now.first
            _run_window(m)
            now.rule = NONE
            write_window(m)
        now.first, ahead = now.last + 1, ahead - 1
        if not now.span:
            now.first = now.positions = 0


@inlined
def _next_cohort(m: Machine, line: int) -> int:
    while line < len(m.text) and m.lines[m.text[line]].kind != tables.COHORT:
        line += 1
    return line


@inlined
def _run_window(m: Machine) -> None:
    """Each stage runs its rules in whole passes, and a section's until nothing changes."""
    now, at, readings = m.now[0], 0, 0
    now.changes, now.changer = now.changes + 1, NONE
    now.visible_first, now.visible_last = now.first, now.positions - 1
    for _ in range(now.span):
        now.visible_first = m.places[max(now.visible_first - 1, 0)].first
    for position in range(now.first, now.last + 1):
        readings += m.cohorts[m.places[position].cohort].count
    index_window(m)
    while at < len(m.schedule):
        repeats, start, end = m.schedule[at], at + 2, at + 2 + m.schedule[at + 1]
        passes, again = 0, True
        while again:
            passes, again, culprit = passes + 1, False, NONE
            spend(m, (end - start) >> 3)
            for index in m.schedule[start:end]:
                last_run = m.last_run[np.uint32(index)]
                is_idle = last_run == ~now.growths or last_run == now.changes
                if not is_idle and _run_rule(m, index) and m.rules[index].iterates:
                    again, culprit = repeats == 1 and passes != now.most_runs, index
            if passes > MOST_PASSES + readings and again:
                now.rule = culprit
                stop(now, store.PASSES)
        at = end


@inlined
def _run_rule(m: Machine, index: int) -> bool:
    """Try a rule on each cohort. Returns whether it changed anything."""
    now, rule = m.now[0], m.rules[index]
    mask = shortlist(m, rule)
    if mask == 0:
        m.last_run[index] = ~now.growths
        return False
    changes, position, now.rule = now.changes, next_in(mask, now.first), index
    m.last_run[index] = changes
    # If the last change was this rule's own, the cohorts after it have been tried since.
    last = now.changed_at if now.changer == index else now.last
    while position <= last:
        spend(m, 1)
        affected = _choose(m, rule, position) if _is_worth_trying(m, rule, position) else NONE
        moved = UNCHANGED if affected == NONE else act(m, rule, affected)
        if moved != UNCHANGED:
            position, last = position + moved * (affected <= position), now.last
            now.changes, now.changer, now.changed_at = now.changes + 1, index, position
            mask = shortlist(m, rule)
            if mask == 0:
                break
        position = next_in(mask, position)
    return bool(now.changes != changes)


@inlined
def _is_worth_trying(m: Machine, rule: Record, position: int) -> bool:
    if rule.sub == 0 and not has(m.some[position], rule.target):
        return False
    # A rule never removes every reading, and to select them all changes nothing.
    if rule.must_divide and has(m.every[position], rule.target):
        return False
    if rule.needs_choice and m.cohorts[m.places[position].cohort].count < 2:
        return False
    if rule.wordform != NONE and not has(m.some[position], rule.wordform):
        return False
    for test in range(rule.tests_start, rule.simple_end if rule.action != tables.IFF else 0):
        if not holds_simply(m, m.steps[m.order[test]], position):
            return False
    return True


@inlined
def _choose(m: Machine, rule: Record, position: int) -> int:
    """Set the state of the cohort's readings. Returns the position to act on, or NONE.

    The tests that are the same for all readings are run once, in the turn −1.
    """
    now, cohort, any_chosen = m.now[0], m.cohorts[m.places[position].cohort], False
    now.attach, now.witnesses, shared_hold = NONE, NONE, True
    spend(m, cohort.count)
    witnesses = now.pool
    for turn in range(-1, cohort.count):
        start, end, part = rule.static_end, rule.tests_end, NONE
        if turn < 0:
            is_simple_done = rule.action != tables.IFF and not now.notes_witnesses
            start, end = rule.simple_end if is_simple_done else rule.tests_start, rule.static_end
        else:
            now.active = m.pool[cohort.start + turn]
            part = _target(m, rule, position)
            if part == NONE or not shared_hold:
                continue
        held = (any_chosen and rule.holds_for_all) or _tests_hold(m, rule, position, start, end)
        if turn < 0:
            if not held and rule.action != tables.IFF:
                return NONE
            shared_hold = held
        elif held:
            if now.notes_witnesses and not any_chosen:
                push(m.pool, now, now.pool - witnesses)  # after them, their number
                now.witnesses = now.pool - 1
            any_chosen = True
            _mark_chosen(m, rule, position, part)
    if not any_chosen:
        now.pool = witnesses
        return position if rule.action == tables.IFF else NONE
    return position if now.attach == NONE else _attach(m, rule, position)


@inlined
def _tests_hold(m: Machine, rule: Record, position: int, start: int, end: int) -> bool:
    now = m.now[0]
    now.mark, before = position, now.pool
    for test in range(start, end):
        now.mark, first = now.mark if rule.keeps_mark else position, m.order[test]
        if m.steps[first].is_simple and not now.notes_witnesses:
            held = holds_simply(m, m.steps[first], position)
        else:
            held = holds(m, first, position)
        if not held:
            if rule.reorders:  # the test that failed is the first to be tried from now on
                for i in range(test, start, -1):
                    m.order[i] = m.order[i - 1]
                m.order[start] = first
            now.pool = before
            return False
    return True


@inlined
def _target(m: Machine, rule: Record, position: int) -> int:
    """The part of the active reading that is in the rule's target, or NONE. It starts the rule."""
    now = m.now[0]
    reading, part, now.captures = m.readings[now.active], part_of(m, now.active, rule.sub), 0
    for slot in range(rule.bindings):
        m.bindings[slot] = NONE
    if (
        part == NONE
        or (rule.skips_mapped and m.readings[part].is_mapped)
        or not reading_matches(m, rule.target, rule.check, position, part, rule.sub)
    ):
        reading.state = PASSED
        return NONE
    reading.state = TARGETED
    return part


@inlined
def _mark_chosen(m: Machine, rule: Record, position: int, part: int) -> None:
    """Note the rule's tags for the active reading, while what they depend on is still bound."""
    now = m.now[0]
    reading = m.readings[now.active]
    reading.state = CHOSEN
    if rule.has_strings:
        ask_about(m, tables.FILL_IN_TAGS, part, position)
    else:
        reading.old_start = now.pool
        push_all(m.pool, now, m.numbers, rule.old_start, rule.old_end)
        reading.old_end = reading.new_start = now.pool
        push_all(m.pool, now, m.numbers, rule.new_start, rule.new_end)
        reading.new_end = now.pool


@inlined
def _attach(m: Machine, rule: Record, position: int) -> int:
    """For the sign A: choose, in place of the target's, the reading that satisfied that step."""
    now, source = m.now[0], m.cohorts[m.places[position].cohort]
    if not now.first < now.attach <= now.last:
        return NONE
    chosen = m.readings[m.pool[source.start]]
    for slot in range(source.start, source.start + source.count):
        chosen = m.readings[m.pool[slot]] if m.readings[m.pool[slot]].state == CHOSEN else chosen
    cohort, step, is_open = m.cohorts[m.places[now.attach].cohort], m.steps[now.attach_step], True
    for slot in range(cohort.start, cohort.start + cohort.count):
        reading = m.readings[m.pool[slot]]
        is_chosen = is_open and has(m.signatures[reading.signature], step.wanted)
        is_chosen &= part_of(m, m.pool[slot], rule.sub) != NONE
        reading.state, is_open = (
            CHOSEN if is_chosen else PASSED,
            is_open and (step.careful or not is_chosen),
        )
        reading.old_start, reading.old_end = chosen.old_start, chosen.old_end
        reading.new_start, reading.new_end = chosen.new_start, chosen.new_end
    return int(now.attach)
