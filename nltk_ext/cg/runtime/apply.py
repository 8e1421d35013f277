"""How a Constraint Grammar is applied to a window of cohorts.

    for each section, again and again until it changes nothing:
        for each rule:
            for each cohort, from the left:
                find the readings that are in the rule's target, and for which its tests hold
                SELECT keeps only those readings, and REMOVE discards them

A change is visible at once, to the next cohort and to the next rule.
"""

from nltk_ext.cg.compiler.tables import (
    IFF,
    IN_TARGET,
    MATCHED,
    NONE,
    REMOVE,
    SELECT,
    Int32s,
    Machine,
    Record,
)
from nltk_ext.cg.runtime import actions, set_index, targets
from nltk_ext.cg.runtime.storage import cohort_at, count_work, readings_of
from nltk_ext.core.errors import GrammarError
from nltk_ext.core.kernels.jit import called, inlined

MOST_PASSES = 1000  # of a section, besides one for each reading that it could remove
_ENDLESS = f"its section has been repeated over {MOST_PASSES:,} times"


@inlined
def apply_grammar(m: Machine) -> None:
    """Apply each section in turn. The schedule adds the rules of the earlier sections to each."""
    at = 0
    while at < len(m.schedule):
        repeats, end = m.schedule[at], at + 2 + m.schedule[at + 1]
        _apply_section(m, m.schedule[at + 2 : end], repeats)
        at = end


@inlined
def _apply_section(m: Machine, rules: Int32s, repeats: bool) -> None:
    """Apply the rules in order, and start again if one of them has removed something."""
    state = m.state[0]
    for passes in range(1, state.max_passes + 1):
        count_work(m, len(rules) // 8)
        last_to_act = NONE
        for rule in rules:
            if _apply_rule(m, rule) and m.rules[rule].iterates:
                last_to_act = rule
        if last_to_act == NONE or not repeats or passes == state.max_runs:
            return
    state.rule = last_to_act  # so that the error names it
    raise GrammarError(_ENDLESS)


@inlined
def _apply_rule(m: Machine, index: int) -> bool:
    """Try a rule on each cohort where it could apply. Returns whether it changed anything."""
    candidates = set_index.candidates(m, index)
    if not candidates:
        return False
    state, rule = m.state[0], m.rules[index]
    state.rule, changes_before = index, state.changes
    position = set_index.next_candidate(candidates, state.first)
    while position <= state.last:
        changed = _apply_to_cohort(m, rule, position)
        if changed != NONE:
            state.changes += 1
            position += rule.shift if changed <= position else 0  # for ADDCOHORT and REMCOHORT
            candidates = set_index.candidates(m, index)
            if not candidates:
                break
        position = set_index.next_candidate(candidates, position)
    return bool(state.changes != changes_before)


@inlined
def _apply_to_cohort(m: Machine, rule: Record, position: int) -> int:
    """Act if the target matches and the tests hold. Returns the position that changed, or NONE."""
    if not targets.is_worth_trying(m, rule, position):
        return NONE
    if not _mark_matching_readings(m, rule, position):
        # IFF is a SELECT where its tests hold, and a REMOVE where they fail.
        return position if rule.action == IFF and _remove(m, rule, position, IN_TARGET) else NONE
    position = targets.position_to_act_on(m, rule, position)  # the same, but for the sign A
    if position == NONE:
        return NONE
    if rule.action in (SELECT, IFF):
        has_changed = _select(m, rule, position)
    elif rule.action == REMOVE:
        has_changed = _remove(m, rule, position, MATCHED)
    else:
        has_changed = actions.change_cohort(m, rule, position)  # MAP, ADD, SUBSTITUTE and so on
    return position if has_changed else NONE


@inlined
def _mark_matching_readings(m: Machine, rule: Record, position: int) -> int:
    """Mark the readings that are in the target and pass the tests. Returns how many there are."""
    # Most tests look only at other cohorts, so they are run once for all the readings.
    context_holds, matches = targets.shared_tests_hold(m, rule, position), 0
    if context_holds or rule.action == IFF:
        for reading in m.pool[readings_of(cohort_at(m, position))]:
            is_target = targets.is_in_target(m, rule, position, reading)
            if is_target and context_holds and targets.own_tests_hold(m, rule, position, matches):
                targets.mark_matched(m, rule, position, reading)
                matches += 1
    if not matches:
        m.state[0].pool_used = m.state[0].witnesses_start  # a trace has no use for these
    return matches


@inlined
def _select(m: Machine, rule: Record, position: int) -> bool:
    """SELECT: keep only the matched readings, in their order. Returns whether any others went."""
    cohort, kept = cohort_at(m, position), 0
    if not 0 < _count(m, cohort, MATCHED) < cohort.count:
        return False
    for reading in m.pool[readings_of(cohort)]:
        actions.trace_removal(m, rule, reading)
        if m.readings[reading].status == MATCHED:
            m.pool[cohort.start + kept], kept = reading, kept + 1
        else:
            actions.discard(m, cohort, reading)
    cohort.count = kept
    actions.finish_removal(m, position)
    return True


@called
def _remove(m: Machine, rule: Record, position: int, status: int) -> bool:
    """REMOVE: discard the readings with this status, unless that would leave the cohort none."""
    cohort = cohort_at(m, position)
    readings, count = m.pool[readings_of(cohort)], _count(m, cohort, status)
    if count == 0 or (count == cohort.count and not rule.unsafe):
        return False
    for reading in readings:
        if m.readings[reading].status == status:
            actions.trace_removal(m, rule, reading)
            actions.discard(m, cohort, reading)
    # As in vislcg3, the last reading moves into each gap. The order matters, because the test
    # (NOT 1C A) looks only at the first reading.
    for i in range(len(readings) - 1, -1, -1):
        if m.readings[readings[i]].status == status:
            cohort.count -= 1
            readings[i] = readings[cohort.count]
    actions.finish_removal(m, position)
    return True


@inlined
def _count(m: Machine, cohort: Record, status: int) -> int:
    count = 0
    for reading in m.pool[readings_of(cohort)]:
        count += m.readings[reading].status == status
    return count
