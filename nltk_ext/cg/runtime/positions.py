"""Kernels that put cohorts into the current window, take them out, and find the named places."""

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, Machine
from nltk_ext.cg.runtime.signatures import update_summary
from nltk_ext.cg.runtime.storage import cohort_at, count_work, place_cohort
from nltk_ext.core.kernels.jit import called, inlined


@called
def insert_at(m: Machine, position: int, cohort: int) -> None:
    """Put a cohort at a position. The later ones move to the right."""
    _shift(m, position, 1)
    place_cohort(m, position, cohort)
    update_summary(m, position)


@inlined
def take_out(m: Machine, position: int) -> None:
    """Take a cohort out of sight of the rules. The later ones move to the left."""
    cohort_at(m, position).position = NONE
    _shift(m, position, -1)


@called
def _shift(m: Machine, position: int, shift: int) -> None:
    """With a `shift` of 1, open a gap at `position`. With −1, close the one that is there."""
    state = m.state[0]
    if state.positions_used >= len(m.positions):
        raise tables.ArrayFullError("positions")
    count_work(m, (state.positions_used - position) >> 3)
    for i in range(state.positions_used - position - (shift < 0)):
        source = state.positions_used - 1 - i if shift > 0 else position + 1 + i
        m.positions[source + shift] = m.positions[source]
        cohort_at(m, source).position = source + shift
        for word in range(m.some.shape[1]):
            m.some[source + shift, word] = m.some[source, word]
            m.every[source + shift, word] = m.every[source, word]
            m.forgotten[source + shift, word] = m.forgotten[source, word]
    state.positions_used, state.last = state.positions_used + shift, state.last + shift
    state.visible_last, state.read_last = state.visible_last + shift, state.read_last + shift
    state.cursor += shift if position <= state.cursor else 0
    for i in range(state.first, state.positions_used):
        bounds = m.positions[i]
        bounds.first = state.first if i <= state.last else bounds.first + shift
        bounds.last = state.last if i <= state.last else bounds.last + shift


@inlined
def position_of_cohort(m: Machine, cohort: int) -> int:
    return NONE if cohort == NONE else int(m.cohorts[cohort].position)


@inlined
def is_enclosed(m: Machine, position: int) -> bool:
    """Whether a position is in the latest enclosure to be put back, or is one of its ends."""
    left = position_of_cohort(m, m.state[0].left)
    return left != NONE and left <= position <= position_of_cohort(m, m.state[0].right)


@called
def position_of(m: Machine, place: int) -> int:
    """The position of a place such as _MARK_ or _C1_, or NONE if there is no such cohort now."""
    state = m.state[0]
    if place == tables.MARK:
        return int(state.mark)
    if place == tables.TARGET:
        return int(state.target)
    if place == tables.ATTACHED:
        return int(state.attach)
    if place in (tables.LEFT, tables.RIGHT):
        end = state.left if place == tables.LEFT else state.right
        return position_of_cohort(m, end) if is_enclosed(m, state.target) else NONE
    return position_of_cohort(m, m.noted[state.depth, place]) if state.depth else NONE


@inlined
def is_at_place(m: Machine, place: int, position: int) -> bool:
    """Whether the cohort at a position has a tag such as _TARGET_."""
    cohort, state = m.positions[position].cohort, m.state[0]
    if place == tables.ENCLOSING:  # a hidden enclosure follows it
        after = m.cohorts[cohort].next
        return bool(after != NONE and m.cohorts[after].hidden_by != NONE)
    if place in (tables.LEFT, tables.RIGHT):
        return bool(cohort == (state.left if place == tables.LEFT else state.right))
    return position_of(m, place) == position
