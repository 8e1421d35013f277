"""Kernels for contextual tests.

A test is a chain of steps. Each step offers positions, one at a time, for the next to start from.
Each keeps a frame, so that the chain can go back for another without recursion.
"""

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import CHOICES, DEEP_SCAN, EDGE, LOOK, NONE, Machine, Record
from nltk_ext.cg.runtime import store
from nltk_ext.cg.runtime.matching import EVERY, FIRST, SOME, cohort_matches, readings_match
from nltk_ext.cg.runtime.store import has, push, put, spend, stop
from nltk_ext.core.kernels.jit import inlined

NOWHERE = -2  # a NOT held off the window's edge or at a fence, so there is no cohort to link from


@inlined
def holds_simply(m: Machine, step: Record, target: int) -> bool:
    """For a test that only looks at one cohort's summary."""
    now, position = m.now[0], target + step.offset
    if not now.first <= position <= now.last:
        return bool(step.is_not)
    found = has(m.every[position] if step.careful else m.some[position], step.wanted)
    if step.is_forgetful and not found:
        put(m.forgotten[position], step.wanted)
    return bool(found != step.is_not)


@inlined
def holds(m: Machine, index: int, start: int) -> bool:
    """Whether the test whose first step is `index` holds for the cohort at the position `start`."""
    now, depth = m.now[0], 0
    fence = start if now.fences else NONE
    while True:
        frame = m.frames[depth]
        if index != NONE:
            _begin(m, frame, index, start, fence)
        step = m.steps[frame.step]
        spend(m, 1)
        frame.found, index = _advance(m, step, frame, depth), step.next
        if step.kind == CHOICES and frame.found != NONE:
            index = m.numbers[step.choices_start + frame.turn - 1]
        if frame.found >= 0 and index != NONE:
            if depth + 1 == len(m.frames):
                stop(now, store.DEPTH)
            depth, start, fence = depth + 1, frame.found, frame.fence
            m.frames[depth].anchor = frame.start if step.enters else frame.anchor
            m.frames[depth].entry = frame.found if step.enters else frame.entry
            continue
        held, index, deepest = frame.found != NONE and index == NONE, NONE, depth
        while True:  # pass the result back, as far as a step that may have more to offer
            if m.steps[m.frames[depth].step].negates:
                held, deepest = not held, depth - 1
            if depth == 0:
                if held and now.notes_witnesses:
                    _note_witnesses(m, deepest)
                return bool(held)
            depth -= 1
            if not held:
                break


@inlined
def _note_witnesses(m: Machine, deepest: int) -> None:
    """Put the line of each cohort that a step found after the pool."""
    for depth in range(deepest + 1):
        frame = m.frames[depth]
        if m.steps[frame.step].kind <= DEEP_SCAN and not m.steps[frame.step].is_not:
            push(m.pool, m.now[0], m.cohorts[m.places[frame.found].cohort].origin)


@inlined
def _reach(m: Machine, step: Record, start: int, position: int) -> int:
    """`position`, if it is in the window of `start`. A step that spans gets to the next's edge."""
    now, place = m.now[0], m.places[start]
    if position > place.last:
        return int(place.last + 1) if step.spans_right and place.last < now.visible_last else NONE
    if position < place.first:
        return int(place.first - 1) if step.spans_left and place.first > now.visible_first else NONE
    return position


@inlined
def _begin(m: Machine, frame: Record, index: int, start: int, fence: int) -> None:
    step = m.steps[index]
    start = m.now[0].mark if step.jumps else start
    frame.step, frame.start, frame.turn = index, start, 0
    frame.fence = (
        fence
        if step.fence == tables.KEEP_FENCE
        else start
        if step.fence == tables.SET_FENCE
        else NONE
    )
    position = start + step.offset
    if step.absolute:
        position = step.offset + (
            m.places[start].first if step.offset >= 0 else m.places[start].last + 1
        )
    both_ways = step.kind != LOOK and step.offset == 0
    frame.left = (
        _reach(m, step, start, position - both_ways) if both_ways or step.offset < 0 else NONE
    )
    frame.right = _reach(m, step, start, position + both_ways) if step.offset >= 0 else NONE


@inlined
def _advance(m: Machine, step: Record, frame: Record, depth: int) -> int:
    """The next position that satisfies the step; NONE if there are no more."""
    frame.turn += 1
    if (
        _unbind(m, depth, frame.turn == 1)
        and step.check != NONE
        and not (step.careful or step.is_not)
    ):
        # Another reading of the same cohort may bind the sets in a way that suits the next steps.
        frame.reading += 1
        if readings_match(m, step, frame.found, SOME, frame.reading):
            frame.reading = m.now[0].matched
            return int(frame.found)
    if step.kind == CHOICES:
        return int(frame.start) if frame.turn <= step.choices_end - step.choices_start else NONE
    if step.kind == EDGE:
        edge = min(frame.entry, frame.start) if step.offset > 0 else max(frame.entry, frame.start)
        return int(frame.start) if frame.turn == 1 and edge == frame.anchor + step.offset else NONE
    if step.is_not and frame.turn > 1:
        return NONE
    found = _search(m, step, frame)
    if found >= 0:
        now = m.now[0]
        now.mark, frame.reading = found if step.marks else now.mark, now.matched
        if step.attaches:
            now.attach, now.attach_step = found, frame.step
    return found


@inlined
def _unbind(m: Machine, depth: int, is_new: bool) -> bool:
    """Undo what $$ and && have bound since the frame was new. Returns whether there was any."""
    count, was_bound = m.rules[m.now[0].rule].bindings, False
    for slot in range(count):
        saved = (2 + depth) * count + slot
        if is_new:
            m.bindings[saved] = m.bindings[slot]
        was_bound |= m.bindings[slot] != m.bindings[saved]
        m.bindings[slot] = m.bindings[saved]
    return bool(was_bound)


@inlined
def _search(m: Machine, step: Record, frame: Record) -> int:
    """Try cohorts from the nearest outwards.

    For a NOT, only the cohort where the scan stops counts, and a scan both ways stops on both sides
    at once, or on the first side that has no cohort at all. Real grammars depend on all that.
    """
    at_self = step.has_self and frame.turn == 1 and max(frame.left, frame.right) != NONE
    ends_early = (
        step.is_not
        and step.kind != LOOK
        and step.offset == 0
        and min(frame.left, frame.right) == NONE
    )
    position = NOWHERE
    while at_self or frame.left != NONE or (frame.right != NONE and not ends_early):
        goes_left = frame.right == NONE or (
            frame.left != NONE and frame.start - frame.left <= frame.right - frame.start
        )
        position = frame.start if at_self else frame.left if goes_left else frame.right
        spend(m, 1)
        matches, stops = _try(m, step, position)
        stops &= not (at_self and step.self_passes)
        if position == frame.fence and (step.offset != 0 or step.kind != LOOK):
            if step.is_not:
                return NOWHERE
            matches, stops = False, True
        if at_self:
            frame.left, frame.right = (NONE, NONE) if stops else (frame.left, frame.right)
        else:
            following = NONE
            if step.kind != LOOK and not stops:
                following = _reach(m, step, position, position + (-1 if goes_left else 1))
            frame.left, frame.right = (
                (following, frame.right) if goes_left else (frame.left, following)
            )
        if not step.is_not:
            if matches:
                return int(position)
        elif at_self and not matches:
            return int(position)
        elif ends_early and not stops:
            return NOWHERE
        elif stops or max(frame.left, frame.right) == NONE:
            return NONE if matches else int(position)
        at_self = False
    return NOWHERE if step.is_not else NONE


@inlined
def _try(m: Machine, step: Record, position: int) -> tuple[bool, bool]:
    """Whether the cohort matches the step's set, and whether a scan ends there.

    Under NOT, vislcg3 takes C to mean the first reading, and inverts the barriers.
    """
    careful = FIRST if step.is_not else EVERY
    matches = cohort_matches(m, step, position, careful if step.careful else SOME)
    if step.kind == LOOK:
        return matches, False
    matched = m.now[0].matched
    stops = step.kind != DEEP_SCAN and (
        matches or (step.careful and cohort_matches(m, step, position, SOME))
    )
    if step.barrier != NONE and not stops:
        stops = cohort_matches(m, m.steps[step.barrier], position, SOME) != step.is_not
    if step.careful_barrier != NONE and not stops:
        stops = cohort_matches(m, m.steps[step.careful_barrier], position, careful) != step.is_not
    m.now[0].matched = matched
    return matches, bool(stops)
