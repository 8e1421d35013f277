"""Kernels for PARENTHESES.

Each enclosure, such as "(of course)", is hidden at first. The grammar is run on what is left, and
again after each enclosure is put back, from the left. A last pass runs the ENCL_FINAL rules.
"""

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, Machine, Record
from nltk_ext.cg.runtime.positions import insert_at, is_enclosed, take_out
from nltk_ext.cg.runtime.storage import cohort_at, count_work, has_bit, readings_of, record_trace
from nltk_ext.core.kernels.jit import called, inlined


@called
def hide_all(m: Machine) -> None:
    """Hide the enclosures of the current window. Going from the right finds inner ones first."""
    state, grammar = m.state[0], m.grammar[0]
    state.left, state.right, state.has_enclosures, state.is_final_pass = NONE, NONE, False, False
    if grammar.parentheses_start == grammar.parentheses_end:
        return
    for left in range(state.last, state.first, -1):
        opening = m.positions[left].cohort
        for _ in range(left, _right_parenthesis(m, left) + 1):
            cohort_at(m, left).hidden_by = opening
            take_out(m, left)
    cohort = m.positions[state.first].cohort
    while cohort != NONE:
        state.has_enclosures |= m.cohorts[cohort].hidden_by != NONE
        cohort = m.cohorts[cohort].next


@inlined
def _right_parenthesis(m: Machine, left: int) -> int:
    """The position of the cohort that closes the one at `left`, or NONE."""
    for pair in range(m.grammar[0].parentheses_start, m.grammar[0].parentheses_end, 2):
        count_work(m, 1)
        if has_bit(m.some[left], m.constants[pair]):
            for right in range(left, m.state[0].last + 1):
                if has_bit(m.some[right], m.constants[pair + 1]):
                    return right
    return NONE


@called
def start_next_pass(m: Machine) -> bool:
    """Put the leftmost hidden enclosure back. Returns False if no pass is left to run."""
    state = m.state[0]
    if not state.has_enclosures or state.is_final_pass:
        return False
    state.left = state.right = NONE
    index, position = m.positions[state.first].cohort, state.first
    while index != NONE:
        cohort = m.cohorts[index]
        if state.left == NONE and cohort.hidden_by != NONE:
            state.left = cohort.hidden_by
        if state.left != NONE and cohort.hidden_by == state.left:
            cohort.hidden_by, state.right = NONE, index
            insert_at(m, position + 1, index)
        index, position = cohort.next, max(position, cohort.position)
    state.is_final_pass = state.left == NONE
    return True


@inlined
def runs_in_this_pass(m: Machine, rule: Record) -> bool:
    state = m.state[0]
    return not state.has_enclosures or state.is_final_pass == (rule.enclosure == tables.ENCL_FINAL)


@inlined
def allows(m: Machine, rule: Record, position: int) -> bool:
    """Whether a rule with one of the ENCL_ options may act at a position."""
    is_inner = rule.enclosure == tables.ENCL_INNER
    return bool(rule.enclosure == tables.ENCL_FINAL or is_enclosed(m, position) == is_inner)


@inlined
def trace_pass(m: Machine, number: int) -> None:
    """Mark each visible reading with the number of the pass, as if by a rule below NONE."""
    state = m.state[0]
    state.rule = NONE - number
    for position in range(state.first + 1, state.last + 1):
        for reading in m.pool[readings_of(cohort_at(m, position))]:
            record_trace(m, reading)
    state.rule = NONE
