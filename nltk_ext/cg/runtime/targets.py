"""Matching a rule against one cohort: its target, and its list of contextual tests."""

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import MATCHED, NONE, NOT_IN_TARGET, Machine, Record
from nltk_ext.cg.runtime import blocks, enclosures, storage
from nltk_ext.cg.runtime.contexts import simple_test_holds, test_holds
from nltk_ext.cg.runtime.matching import reading_matches
from nltk_ext.cg.runtime.storage import cohort_at, count_work, has_bit, readings_of, sub_reading
from nltk_ext.core.kernels.jit import called, inlined


@inlined
def is_worth_trying(m: Machine, rule: Record, position: int) -> bool:
    """False if the cohorts' summaries already show that the rule can do nothing here.

    This runs the rule's simple tests, except for IFF, which acts even if they fail.
    """
    count_work(m, 1)
    if rule.needs_ambiguity and cohort_at(m, position).count < 2:
        return False
    if rule.enclosure and not enclosures.allows(m, rule, position):
        return False
    if m.state[0].protected and selects_protected(m, rule, position):
        return True
    if rule.sub == 0 and not has_bit(m.some[position], rule.target):
        return False
    # A rule never removes every reading, and to select them all changes nothing.
    if rule.must_split and has_bit(m.every[position], rule.target):
        return False
    if rule.wordform != NONE and not has_bit(m.some[position], rule.wordform):
        return False
    for test in range(rule.tests_start, rule.simple_end if rule.action != tables.IFF else 0):
        if not simple_test_holds(m, m.steps[m.test_order[test]], position):
            return False
    return True


@called
def selects_protected(m: Machine, rule: Record, position: int) -> bool:
    """Whether this is a SELECT, on a cohort that has protected readings and ever had its target.

    As in vislcg3, those readings then count as selected, even if the rule's tests fail.
    """
    cohort, had_target = cohort_at(m, position), has_bit(m.some[position], rule.target)
    if rule.action != tables.SELECT or not cohort.protected:
        return False
    reading = cohort.first_removed
    while reading != NONE:
        had_target |= has_bit(m.signatures[m.readings[reading].signature], rule.target)
        reading = m.readings[reading].next_removed
    return had_target and (rule.wordform == NONE or has_bit(m.some[position], rule.wordform))


@inlined
def shared_tests_hold(m: Machine, rule: Record, position: int) -> bool:
    """Start an attempt at a cohort, and run the tests that are the same for all its readings."""
    state = m.state[0]
    state.attach, state.witnesses_start, state.witnesses_end = NONE, state.pool_used, NONE
    count_work(m, cohort_at(m, position).count)
    # `is_worth_trying` has run the simple tests, but has not noted their witnesses.
    runs_all = rule.action == tables.IFF or state.traces_witnesses or state.protected != 0
    start, state.target = rule.tests_start if runs_all else rule.simple_end, position
    return _tests_hold(m, rule, position, start, rule.shared_end)


@inlined
def own_tests_hold(m: Machine, rule: Record, position: int, earlier_matches: int) -> bool:
    """Run the tests that depend on the active reading, such as those with $$ or the sign T."""
    if earlier_matches and rule.reuses_result:
        return True
    return _tests_hold(m, rule, position, rule.shared_end, rule.tests_end)


@called
def _tests_hold(m: Machine, rule: Record, position: int, start: int, end: int) -> bool:
    """Whether all the tests in `m.test_order[start:end]` hold."""
    state = m.state[0]
    first_mark = blocks.first_mark(m, position)
    state.mark, pool_used = first_mark, state.pool_used
    for i in range(start, end):
        state.mark, test = state.mark if rule.keeps_mark else first_mark, m.test_order[i]
        state.noted, attach = NONE, state.attach
        if m.steps[test].is_simple and not (state.traces_witnesses or rule.notes_cohorts):
            holds = simple_test_holds(m, m.steps[test], position)
        else:
            holds = test_holds(m, test, position)
        if not holds:
            if rule.reorders_tests:  # as in vislcg3, the test that failed is tried first next time
                for j in range(i, start, -1):
                    m.test_order[j] = m.test_order[j - 1]
                m.test_order[start] = test
            state.pool_used = pool_used  # drop the witnesses of the tests that held
            return False
        if rule.notes_cohorts:  # for MERGECOHORTS, the sign A only tells where the new one goes
            is_left_out = rule.action == tables.MERGECOHORTS and state.attach != attach
            found = state.noted if state.noted != NONE else NONE if is_left_out else state.found
            blocks.note(m, 1 + i - rule.tests_start, found)
    return True


@inlined
def is_in_target(m: Machine, rule: Record, position: int, reading: int) -> bool:
    """Whether a reading is in the rule's target. It becomes the active one, with nothing bound."""
    m.state[0].active, m.state[0].captures = reading, 0
    for slot in range(rule.bindings):
        m.bindings[slot] = NONE
    part = sub_reading(m, reading, rule.sub)
    is_open = part != NONE and not (rule.skips_mapped and m.readings[part].is_mapped)
    is_open &= rule.action == tables.UNPROTECT or not m.readings[reading].is_protected
    is_open &= not (m.state[0].no_magic_readings and m.readings[reading].is_placeholder)
    is_target = is_open and reading_matches(m, rule.target, rule.check, position, part, rule.sub)
    m.readings[reading].status = tables.IN_TARGET if is_target else NOT_IN_TARGET
    return is_target


@inlined
def mark_matched(m: Machine, rule: Record, position: int, index: int) -> None:
    """Mark a reading as matched, and work out the rule's tags for it while $$ is still bound."""
    state, reading = m.state[0], m.readings[index]
    reading.status = MATCHED
    if state.traces_witnesses and state.witnesses_end == NONE:
        state.witnesses_end = state.pool_used
    if rule.action >= tables.REMCOHORT:  # these add no tags
        return
    if rule.has_strings:
        storage.call_python_on(m, tables.FILL_IN_TAGS, sub_reading(m, index, rule.sub), position)
    elif rule.action > tables.IFF:
        reading.old_start = storage.push_all(m, m.constants[rule.old_start : rule.old_end])
        reading.new_start = storage.push_all(m, m.constants[rule.new_start : rule.new_end])
        reading.old_end, reading.new_end = reading.new_start, state.pool_used


@inlined
def position_to_act_on(m: Machine, rule: Record, position: int) -> int:
    """The target's position, unless a step with the sign A has attached the rule to another cohort.

    The readings that satisfied that step are then the matched ones: all of them if it is careful,
    and otherwise the first. Returns NONE if that cohort is outside the window.
    """
    state = m.state[0]
    if state.attach == NONE or rule.action == tables.MERGECOHORTS:
        return position
    if not state.first < state.attach <= state.last:
        return NONE
    source, step, may_match = m.readings[state.active], m.steps[state.attach_step], True
    for index in m.pool[readings_of(cohort_at(m, position))]:
        source = m.readings[index] if m.readings[index].status == MATCHED else source
    for index in m.pool[readings_of(cohort_at(m, state.attach))]:
        reading = m.readings[index]
        matches = may_match and has_bit(m.signatures[reading.signature], step.wanted)
        matches &= sub_reading(m, index, rule.sub) != NONE
        matches &= rule.action == tables.UNPROTECT or not reading.is_protected
        may_match &= step.careful or not matches
        reading.status = MATCHED if matches else NOT_IN_TARGET
        reading.old_start, reading.old_end = source.old_start, source.old_end
        reading.new_start, reading.new_end = source.new_start, source.new_end
    return int(state.attach)
