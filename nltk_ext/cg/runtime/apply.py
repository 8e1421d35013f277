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
    RESTART,
    SELECT,
    Int32s,
    Machine,
    Record,
)
from nltk_ext.cg.runtime import actions, blocks, enclosures, set_index, targets
from nltk_ext.cg.runtime.storage import cohort_at, count_work, discard, readings_of
from nltk_ext.core.errors import GrammarError
from nltk_ext.core.kernels.jit import called, inlined

MOST_PASSES = 1000  # of a section, besides one for each reading that it could remove
_ENDLESS = f"its section has been repeated over {MOST_PASSES:,} times"


@inlined
def apply_grammar(m: Machine) -> None:
    """Apply each section in turn. The schedule adds the rules of the earlier sections to each."""
    state, at = m.state[0], 0
    state.next_rule, state.depth = NONE, 0
    while at < len(m.schedule):
        repeats, end = m.schedule[at], at + 2 + m.schedule[at + 1]
        _apply_section(m, m.schedule[at + 2 : end], repeats)
        at = 0 if state.next_rule == RESTART else end  # DELIMIT has made the window shorter
        state.next_rule = NONE


@inlined
def _apply_section(m: Machine, rules: Int32s, repeats: bool) -> None:
    """Apply the rules in order, and start again if one of them has removed something."""
    state = m.state[0]
    for passes in range(1, state.max_passes + 1):
        count_work(m, len(rules) // 8)
        state.last_to_act, i = NONE, 0
        while i < len(rules):
            index, i = rules[i], i + 1
            if set_index.candidates(m, index) and enclosures.runs_in_this_pass(m, m.rules[index]):
                _apply_rule(m, index)
                if state.next_rule == RESTART:
                    return
                if state.next_rule != NONE:
                    i = _follow_jump(m, rules)
        if state.last_to_act == NONE or not repeats or passes == state.max_runs:
            return
    state.rule = state.last_to_act  # so that the error names it
    raise GrammarError(_ENDLESS)


@inlined
def _follow_jump(m: Machine, rules: Int32s) -> int:
    """Where the first rule that is not above a JUMP's anchor stands among these."""
    state, i = m.state[0], 0
    count_work(m, len(rules))
    while i < len(rules) and m.rules[rules[i]].number < state.next_rule:
        i += 1
    state.next_rule = NONE
    return i


@inlined
def _apply_rule(m: Machine, index: int) -> None:
    """Try a rule on each cohort where it could apply. With REPEAT, until it changes nothing."""
    state, rule = m.state[0], m.rules[index]
    state.rule, state.cursor, changes_before = index, state.first, state.changes
    candidates = set_index.candidates(m, index)
    while candidates and state.next_rule == NONE:
        state.cursor = set_index.next_candidate(candidates, state.cursor)
        if state.cursor > state.last:
            if not rule.repeats or state.changes == changes_before:
                return
            state.cursor, changes_before = state.first, state.changes
        elif targets.is_worth_trying(m, rule, state.cursor):
            _try_rule(m, index, state.cursor)
            if state.depth:
                _apply_blocks(m)
            if state.changes != changes_before:
                candidates = set_index.candidates(m, index)


@inlined
def _apply_blocks(m: Machine) -> None:
    """Try the rules of a WITH that has just matched."""
    index, position = blocks.next_try(m)
    while index != NONE:
        if targets.is_worth_trying(m, m.rules[index], position):
            _try_rule(m, index, position)
        index, position = blocks.next_try(m)


@called
def _try_rule(m: Machine, index: int, position: int) -> None:
    state = m.state[0]
    state.rule = index
    if _apply_to_cohort(m, m.rules[index], position):
        state.changes += 1
        state.last_to_act = index if m.rules[index].iterates else state.last_to_act


@inlined
def _apply_to_cohort(m: Machine, rule: Record, position: int) -> bool:
    """Act if the target matches and the tests hold. Returns whether that changed anything."""
    if _mark_matching_readings(m, rule, position):
        position = targets.position_to_act_on(m, rule, position)  # the same, but for the sign A
    elif rule.action == IFF:  # which is a SELECT where its tests hold, and a REMOVE where they fail
        return _remove(m, rule, position, IN_TARGET)
    elif not (m.state[0].protected and targets.selects_protected(m, rule, position)):
        return False
    if position == NONE:
        return False
    if rule.action in (SELECT, IFF):
        return _select(m, rule, position)
    if rule.action == REMOVE:
        return _remove(m, rule, position, MATCHED)
    return actions.carry_out(m, rule, position)  # MAP, ADD, SUBSTITUTE and so on


@inlined
def _mark_matching_readings(m: Machine, rule: Record, position: int) -> int:
    """Mark the readings that are in the target and pass the tests. Returns how many there are."""
    # Most tests look only at other cohorts, so they are run once for all the readings.
    cohort, matches = cohort_at(m, position), 0
    context_holds = targets.shared_tests_hold(m, rule, position)
    if context_holds or rule.action == IFF or cohort.protected:
        for reading in m.pool[readings_of(cohort)]:
            is_target = targets.is_in_target(m, rule, position, reading)
            if is_target and context_holds and targets.own_tests_hold(m, rule, position, matches):
                targets.mark_matched(m, rule, position, reading)
                matches += 1
                if rule.acts_once:
                    break
    if not matches:
        m.state[0].pool_used = m.state[0].witnesses_start  # a trace has no use for these
    return matches


@inlined
def _select(m: Machine, rule: Record, position: int) -> bool:
    """SELECT: keep only the matched readings, in their order. Returns whether any others went."""
    cohort, kept = cohort_at(m, position), 0
    if not 0 < _count(m, cohort, MATCHED) + cohort.protected < cohort.count:
        return False
    if rule.action == IFF and cohort.protected:  # as in vislcg3
        return False
    for reading in m.pool[readings_of(cohort)]:
        actions.trace_removal(m, rule, reading)
        if m.readings[reading].status == MATCHED or m.readings[reading].is_protected:
            m.pool[cohort.start + kept], kept = reading, kept + 1
        else:
            discard(m, cohort, reading, rule.fate)
    cohort.count = kept
    actions.finish_removal(m, position)
    return True


@called
def _remove(m: Machine, rule: Record, position: int, status: int) -> bool:
    """REMOVE: discard the readings with this status, unless that would leave the cohort none."""
    cohort = cohort_at(m, position)
    readings, count = m.pool[readings_of(cohort)], _count(m, cohort, status)
    spared = cohort.protected if rule.action == REMOVE else 0  # vislcg3 does not count them for IFF
    if count == cohort.count and rule.unmaps_last:
        if not actions.unmap_last(m, position) and count == 1:
            return False
    elif count == 0 or (count + spared == cohort.count and not rule.unsafe):
        return False
    for reading in readings:
        if m.readings[reading].status == status:
            actions.trace_removal(m, rule, reading)
            discard(m, cohort, reading, rule.fate)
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
