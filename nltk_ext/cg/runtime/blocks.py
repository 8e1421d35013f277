"""Kernels for WITH, whose rules are tried only on the cohorts that it has found.

A WITH may stand inside another, and a kernel cannot call itself, so the open ones form a stack.
The row of `m.noted` above the top of that stack takes what the current rule's tests find.
"""

from nltk_ext.cg.compiler.tables import NONE, Machine, Record
from nltk_ext.cg.runtime.positions import position_of_cohort
from nltk_ext.core.kernels.jit import called, inlined

_PLACES = 10  # the target, and _C1_ to _C9_


@inlined
def note(m: Machine, number: int, position: int) -> None:
    """Remember the cohort that the current rule's test of this number has found, from 1."""
    m.noted[m.state[0].depth + 1, number] = m.positions[position].cohort if position >= 0 else NONE


@inlined
def open_block(m: Machine, rule: Record, position: int) -> None:
    """WITH: have its rules tried next."""
    state = m.state[0]
    note(m, 0, position)
    for number in range(1 + rule.tests_end - rule.tests_start, _PLACES):
        note(m, number, NONE)
    state.depth += 1
    block = m.blocks[state.depth]
    block.next, block.end, block.place = rule.inner_start, rule.inner_end, 0
    block.mark = m.positions[state.mark].cohort


@inlined
def first_mark(m: Machine, position: int) -> int:
    """The mark before any step sets it: the rule's target, or inside a WITH the mark of that."""
    depth = m.state[0].depth
    mark = position_of_cohort(m, m.blocks[depth].mark) if depth else NONE
    return position if mark == NONE else mark


@called
def next_try(m: Machine) -> tuple[int, int]:
    """The next rule of the open blocks, and the position to try it at. NONE when all are done."""
    state = m.state[0]
    while state.depth:
        block = m.blocks[state.depth]
        if block.next == block.end or state.next_rule != NONE:
            state.depth -= 1
            continue
        rule, place = block.next, block.place
        block.next, block.place = rule + (place + 1) // _PLACES, (place + 1) % _PLACES
        if m.rules[rule].places >> place & 1:
            position = position_of_cohort(m, m.noted[state.depth, place])
            if state.first < position <= state.last:
                return int(rule), position
    return NONE, NONE
