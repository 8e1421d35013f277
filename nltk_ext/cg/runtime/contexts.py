"""Kernels for contextual tests.

A test is a chain of steps. Each step offers positions, one at a time, for the next to start from.
Each keeps a frame, so that the chain can go back for another without recursion.
"""

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import ALTERNATIVES, DEEP_SCAN, FIXED, NONE, Machine, Record
from nltk_ext.cg.runtime.matching import EVERY, FIRST, SOME, cohort_matches, readings_match
from nltk_ext.cg.runtime.positions import position_of
from nltk_ext.cg.runtime.storage import cohort_at, count_work, has_bit, push, set_bit
from nltk_ext.core.errors import GrammarError
from nltk_ext.core.kernels.jit import called, inlined

# A NOT held beyond the window's edge or at a boundary, so a LINK has no cohort to start at.
NOWHERE = -2
_GO_ON = -3
MOST_STEPS = 5000
_TOO_LONG = f"a test is over {MOST_STEPS:,} steps long; does a template start with itself?"


@inlined
def simple_test_holds(m: Machine, step: Record, target: int) -> bool:
    """For a test that only looks at one cohort's summary."""
    state, position = m.state[0], target + step.offset
    if not state.first <= position <= state.last:
        return bool(step.is_not)
    found = has_bit(m.every[position] if step.careful else m.some[position], step.wanted)
    if step.may_forget and not found:
        set_bit(m.forgotten[position], step.wanted)
    return bool(found != step.is_not)


@inlined
def test_holds(m: Machine, index: int, start: int) -> bool:
    """Whether the test whose first step is `index` holds for the cohort at the position `start`."""
    state, depth = m.state[0], 0
    boundary = start if state.no_pass_origin else NONE
    while True:
        frame = m.frames[depth]
        if index != NONE:
            _start_step(m, frame, index, start, boundary)
        step = m.steps[frame.step]
        count_work(m, 1)
        frame.found, index = _next_match(m, step, frame, depth), step.next
        if step.kind == ALTERNATIVES and frame.found != NONE:
            index = m.constants[step.choices_start + frame.turn - 1]
        if frame.found >= 0 and index != NONE:
            if depth + 1 == len(m.frames):
                raise GrammarError(_TOO_LONG)
            depth, start, boundary = depth + 1, frame.found, frame.boundary
            child = m.frames[depth]
            child.counts_from = frame.start if step.starts_template else frame.counts_from
            child.first_found = frame.found if step.starts_template else frame.first_found
            continue
        held, index, deepest = frame.found != NONE and index == NONE, NONE, depth
        while True:  # pass the result back, as far as a step that may have more to offer
            if m.steps[m.frames[depth].step].negates:
                held, deepest = not held, depth - 1
            if depth == 0:
                state.found = m.frames[deepest].found if deepest >= 0 else NONE
                if held and state.traces_witnesses:
                    _push_witnesses(m, deepest)
                return bool(held)
            depth -= 1
            if not held:
                break


@inlined
def _push_witnesses(m: Machine, deepest: int) -> None:
    """Put the line of each cohort that a step found after the pool."""
    for depth in range(deepest + 1):
        frame = m.frames[depth]
        if m.steps[frame.step].kind <= DEEP_SCAN and not m.steps[frame.step].is_not:
            push(m, cohort_at(m, frame.found).origin)


@inlined
def _clip(m: Machine, step: Record, start: int, position: int) -> int:
    """`position` if it is in the same window as `start`, and otherwise NONE.

    A step that may span windows gets the nearest cohort of the next window instead of NONE.
    """
    state, first, last = m.state[0], m.positions[start].first, m.positions[start].last
    if position > last:
        return int(last + 1) if step.spans_right and last < state.visible_last else NONE
    if position < first:
        return int(first - 1) if step.spans_left and first > state.visible_first else NONE
    return position


@inlined
def _start_step(m: Machine, frame: Record, index: int, start: int, boundary: int) -> None:
    """Set up a frame with the first positions that a step will try."""
    step = m.steps[index]
    place = start if step.place == NONE else position_of(m, step.place)
    start = start if place == NONE else place
    if step.boundary != tables.KEEP_BOUNDARY:
        boundary = start if step.boundary == tables.SET_BOUNDARY else NONE
    frame.step, frame.start, frame.turn, frame.boundary = index, start, 0, boundary
    position, window = start + step.offset, m.positions[start]
    if step.absolute:
        position = step.offset + (window.first if step.offset >= 0 else window.last + 1)
    both_ways = step.kind != FIXED and step.offset == 0
    goes_left, goes_right = both_ways or step.offset < 0, step.offset >= 0
    frame.left = _clip(m, step, start, position - both_ways) if goes_left else NONE
    frame.right = _clip(m, step, start, position + both_ways) if goes_right else NONE
    if place == NONE:  # such as L outside an enclosure
        frame.left = frame.right = NONE


@inlined
def _next_match(m: Machine, step: Record, frame: Record, depth: int) -> int:
    """The next position that satisfies the step; NONE if there are no more."""
    frame.turn += 1
    was_bound = _restore_bindings(m, depth, frame.turn == 1)
    if was_bound and step.check != NONE and not (step.careful or step.is_not):
        # Another reading of the same cohort may bind the sets in a way that suits the next steps.
        frame.reading += 1
        if readings_match(m, step, frame.found, SOME, frame.reading):
            frame.reading = m.state[0].matched
            return int(frame.found)
    if step.kind == ALTERNATIVES:
        return int(frame.start) if frame.turn <= step.choices_end - step.choices_start else NONE
    if step.kind == tables.TEMPLATE_EDGE:
        left, right = min(frame.first_found, frame.start), max(frame.first_found, frame.start)
        is_at_offset = (left if step.offset > 0 else right) == frame.counts_from + step.offset
        return int(frame.start) if frame.turn == 1 and is_at_offset else NONE
    if step.is_not and frame.turn > 1:  # it holds once, or with S at its start and then once more
        was_self = step.has_self and step.kind == FIXED and frame.found == frame.start
        if not (was_self and frame.turn == 2):
            return NONE
    found = _scan(m, step, frame, depth)
    if found >= 0:
        state = m.state[0]
        state.mark, frame.reading = found if step.marks else state.mark, state.matched
        state.noted = found if step.is_noted else state.noted
        if step.attaches:
            state.attach, state.attach_step = found, frame.step
    return found


@inlined
def _restore_bindings(m: Machine, depth: int, is_new: bool) -> bool:
    """Undo what $$ and && have bound since the frame was new. Returns whether there was any."""
    count, was_bound = m.rules[m.state[0].rule].bindings, False
    for slot in range(count):
        saved = (2 + depth) * count + slot
        if is_new:
            m.bindings[saved] = m.bindings[slot]
        was_bound |= m.bindings[slot] != m.bindings[saved]
        m.bindings[slot] = m.bindings[saved]
    return bool(was_bound)


@inlined
def _scan(m: Machine, step: Record, frame: Record, depth: int) -> int:
    """Try cohorts from the nearest outwards.

    For a NOT, only the cohort where the scan stops counts, and a scan both ways stops on both sides
    at once, or on the first side that has no cohort at all. Real grammars depend on all that.
    """
    both_ways = step.kind != FIXED and step.offset == 0
    if step.has_self and frame.turn == 1 and (both_ways or max(frame.left, frame.right) != NONE):
        found = _try_self(m, step, frame, depth)
        if found != _GO_ON:
            return found
    ends_early = step.is_not and both_ways and min(frame.left, frame.right) == NONE
    while frame.left != NONE or (frame.right != NONE and not ends_early):
        goes_left = frame.right == NONE or (
            frame.left != NONE and frame.start - frame.left <= frame.right - frame.start
        )
        position = frame.left if goes_left else frame.right
        matches, stops = _match_and_stop(m, step, position, depth)
        if _is_boundary(step, frame, position):
            if step.is_not:
                return NOWHERE
            if matches and both_ways:  # as in vislcg3, this ends the other side too
                frame.left = frame.right = NONE
                return NONE
            matches, stops = False, True
        is_over = stops or step.kind == FIXED
        if goes_left:
            frame.left = NONE if is_over else _clip(m, step, position, position - 1)
        else:
            frame.right = NONE if is_over else _clip(m, step, position, position + 1)
        if not step.is_not:
            if matches:
                return int(position)
        elif ends_early and not stops:
            return NOWHERE
        elif stops or max(frame.left, frame.right) == NONE:
            # Beyond the windows that a test can see, vislcg3 finds the >>> of one more.
            goes_on = not (is_over or goes_left) and step.spans_right and m.state[0].has_more
            return int(position) if not matches else NOWHERE if goes_on else NONE
    return NOWHERE if step.is_not else NONE


@called
def _try_self(m: Machine, step: Record, frame: Record, depth: int) -> int:
    """The sign S: try the cohort that the step counts from. _GO_ON means that the scan follows."""
    matches, stops = _match_and_stop(m, step, frame.start, depth)
    is_one_way = step.kind != FIXED and step.offset != 0
    holds, found = matches != step.is_not, int(frame.start)
    stops &= not step.self_passes or (matches and step.kind != DEEP_SCAN)
    ends = stops and is_one_way
    if _is_boundary(step, frame, frame.start):
        ends = is_one_way or holds
        holds, stops, found = step.is_not and ends, True, NOWHERE
    if ends:
        frame.left = frame.right = NONE
        return found if holds else NONE
    return found if holds and (stops or step.kind == FIXED or not step.is_not) else _GO_ON


@inlined
def _is_boundary(step: Record, frame: Record, position: int) -> bool:
    return bool(position == frame.boundary and (step.offset != 0 or step.kind != FIXED))


@inlined
def _match_and_stop(m: Machine, step: Record, position: int, depth: int) -> tuple[bool, bool]:
    """Whether the cohort matches the step's set, and whether a scan ends there.

    Under NOT, vislcg3 takes C to mean the first reading, and inverts the barriers.
    """
    careful = FIRST if step.is_not else EVERY
    count_work(m, 1)
    matches = cohort_matches(m, step, position, careful if step.careful else SOME)
    if step.is_not and step.check != NONE:  # what a NOT matches binds nothing
        _restore_bindings(m, depth, False)
    if step.kind == FIXED:
        return matches, False
    matched = m.state[0].matched
    stops = step.kind != DEEP_SCAN and (
        matches or (step.careful and cohort_matches(m, step, position, SOME))
    )
    if step.is_not and step.check != NONE:
        _restore_bindings(m, depth, False)
    if step.barrier != NONE and not stops:
        stops = cohort_matches(m, m.steps[step.barrier], position, SOME) != step.is_not
    if step.careful_barrier != NONE and not stops:
        stops = cohort_matches(m, m.steps[step.careful_barrier], position, careful) != step.is_not
    m.state[0].matched = matched
    return matches, bool(stops)
