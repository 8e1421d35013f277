"""The small operations on the work arrays that all the kernels use, and the limits on their work.

Nothing is freed during a run. A new list goes at the end of `m.pool`, and a new reading or cohort
at the end of its array.
"""

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, ArrayFullError, Bits, Int32s, Machine, Record
from nltk_ext.cg.syntax.rules import ANY_SUB
from nltk_ext.core.errors import GrammarError
from nltk_ext.core.kernels.jit import called, inlined
from nltk_ext.core.kernels.primitives import call_back

_MOST_READINGS = _MOST_TAGS = 10_000
_WORK_PER_CHECKPOINT = 250_000  # a unit of work takes a few nanoseconds
_WORK_OF_A_CALLBACK = 500
SPARE_CHECKPOINTS = 200  # of a window, besides one for each cohort

# The messages are made here, because a kernel can raise only a constant.
_TOO_MANY_READINGS = f"a cohort has over {_MOST_READINGS:,} readings"
_TOO_MANY_TAGS = f"a reading has over {_MOST_TAGS:,} tags"
_TOO_MUCH_WORK = (
    f"a window has taken over {SPARE_CHECKPOINTS * _WORK_PER_CHECKPOINT:,} steps, "
    f"and {_WORK_PER_CHECKPOINT:,} for each cohort"
)
# The powers of two below 2⁶⁴ all leave different remainders when they are divided by 67.
_BIT_OF_REMAINDER = np.zeros(67, np.int64)
_BIT_OF_REMAINDER[[2**bit % 67 for bit in range(64)]] = range(64)


@inlined
def has_bit(words: Bits, bit: int) -> bool:
    return bool((words[np.uint64(bit >> 6)] >> np.uint64(bit & 63)) & np.uint64(1))


@inlined
def set_bit(words: Bits, bit: int) -> None:
    words[np.uint64(bit >> 6)] |= np.uint64(1) << np.uint64(bit & 63)


@inlined
def clear_bits(words: Bits) -> None:
    for word in range(len(words)):
        words[word] = 0


@inlined
def lowest_bit(word: np.uint64) -> int:
    """The index of the lowest bit that is set. There must be one."""
    return int(_BIT_OF_REMAINDER[(word & ~(word - np.uint64(1))) % np.uint64(67)])


@inlined
def call_python(m: Machine, request: int) -> bool:
    """Have `varstrings.StringMatcher` answer a request."""
    answer = call_back(m.state[0].callback, request, 0, 0)
    if answer == tables.FAILED:
        raise tables.CallbackError
    return answer == 1


@inlined
def call_python_on(m: Machine, request: int, reading: int, position: int) -> bool:
    """Let Python answer a question about a reading's strings."""
    count_work(m, _WORK_OF_A_CALLBACK)
    m.state[0].request_reading, m.state[0].request_position = reading, position
    return call_python(m, request)


@inlined
def count_work(m: Machine, units: int) -> None:
    """Every loop that may be long calls this, so that a run can always be stopped."""
    m.state[0].work_left -= units
    if m.state[0].work_left < 0:
        _checkpoint(m)


@called
def _checkpoint(m: Machine) -> None:
    """Stop if the window has taken too much work, or if the user has pressed Ctrl-C."""
    state = m.state[0]
    state.checkpoints_left += state.work_left // _WORK_PER_CHECKPOINT
    state.work_left %= _WORK_PER_CHECKPOINT
    if state.checkpoints_left < 0:
        raise GrammarError(_TOO_MUCH_WORK)
    call_python(m, tables.CHECK_INTERRUPT)


@inlined
def push(m: Machine, value: int) -> None:
    """Put a value at the end of the pool."""
    state = m.state[0]
    if state.pool_used == len(m.pool):
        raise ArrayFullError("pool")
    m.pool[state.pool_used] = value
    state.pool_used += 1


@inlined
def push_all(m: Machine, values: Int32s) -> int:
    """Put values at the end of the pool. Returns the index of the first."""
    for value in values:
        push(m, value)
    return int(m.state[0].pool_used - len(values))


@inlined
def push_without_mapping(m: Machine, reading: Record) -> int:
    """Push a reading's tags, but not its mapping tag. Returns the index of the first."""
    start = m.state[0].pool_used
    for tag in m.pool[reading.start : reading.end]:
        if tag != reading.mapping:
            push(m, tag)
    return int(start)


@inlined
def contains(pool: Int32s, start: int, end: int, value: int) -> bool:
    found = False
    for i in range(start, end):
        found |= pool[i] == value
    return found


@inlined
def cohort_at(m: Machine, position: int) -> Record:
    return m.cohorts[m.positions[position].cohort]


@inlined
def readings_of(cohort: Record) -> slice:
    """The slice of the pool that lists a cohort's readings. A kernel cannot return the view."""
    return slice(cohort.start, cohort.start + cohort.count)


@inlined
def place_cohort(m: Machine, position: int, cohort: int) -> None:
    """Put a cohort at a position, with no set forgotten."""
    if position >= len(m.positions):
        raise ArrayFullError("positions")
    m.positions[position].cohort, m.cohorts[cohort].position = cohort, position
    clear_bits(m.forgotten[position])


@inlined
def set_tags(m: Machine, reading: Record, start: int) -> None:
    """Give a reading the tags from `start` to the end of the pool."""
    reading.start, reading.end = start, m.state[0].pool_used
    reading.line_id, reading.signature, reading.is_placeholder = NONE, NONE, False
    if reading.mapping != NONE and not contains(m.pool, start, reading.end, reading.mapping):
        reading.mapping = NONE
    if reading.end - start > _MOST_TAGS:
        raise GrammarError(_TOO_MANY_TAGS)


@called
def new_reading(m: Machine, start: int) -> int:
    """A reading with the tags from `start` to the end of the pool. It is in no cohort yet."""
    state = m.state[0]
    if state.readings_used == len(m.readings):
        raise ArrayFullError("readings")
    reading = m.readings[state.readings_used]
    reading.sub = reading.mapping = reading.origin = reading.trail = reading.next = NONE
    reading.rank, reading.status, reading.is_protected = 0, tables.NOT_IN_TARGET, False
    reading.is_top, reading.is_mapped, reading.is_replaced = True, False, False
    set_tags(m, reading, start)
    state.readings_used += 1
    return int(state.readings_used - 1)


@called
def copy_reading(m: Machine, original: int) -> int:
    """Copy a reading and its sub-readings. The copies share its tags, which never change."""
    first = m.state[0].readings_used
    while original != NONE:
        copy = new_reading(m, m.state[0].pool_used)
        m.readings[copy] = m.readings[original]
        original = m.readings[original].sub
        m.readings[copy].sub = NONE if original == NONE else copy + 1
    return int(first)


@called
def new_cohort(m: Machine, wordform: int) -> int:
    """A cohort that has this tag as its wordform, and no readings."""
    state = m.state[0]
    if state.cohorts_used == len(m.cohorts):
        raise ArrayFullError("cohorts")
    cohort = m.cohorts[state.cohorts_used]
    cohort.line_id = cohort.origin = cohort.static_tags = cohort.first_removed = cohort.next = NONE
    cohort.start = cohort.count = cohort.capacity_end = cohort.texts_start = cohort.texts_end = 0
    cohort.position, cohort.hidden_by, cohort.protected = NONE, NONE, 0
    cohort.is_last = cohort.is_removed = False
    push(m, wordform)
    cohort.form_start, cohort.form_end = state.pool_used - 1, state.pool_used
    state.cohorts_used += 1
    return int(state.cohorts_used - 1)


@called
def add_reading(m: Machine, cohort: Record, reading: int) -> None:
    """Put a reading last in its cohort. A list that is full moves to the end of the pool."""
    if cohort.count == _MOST_READINGS:
        raise GrammarError(_TOO_MANY_READINGS)
    if cohort.start + cohort.count == cohort.capacity_end:
        cohort.start = push_all(m, m.pool[readings_of(cohort)])
        for _ in range(cohort.count + 3):
            push(m, NONE)
        cohort.capacity_end = m.state[0].pool_used
    m.pool[cohort.start + cohort.count] = reading
    cohort.count += 1


@inlined
def drop_placeholder(m: Machine, cohort: Record) -> None:
    """For a cohort that has gained readings, and may have had none."""
    if cohort.count > 1 and m.readings[m.pool[cohort.start]].is_placeholder:
        cohort.start, cohort.count = cohort.start + 1, cohort.count - 1


@called
def discard(m: Machine, cohort: Record, reading: int, fate: int) -> None:
    """Add a reading to the cohort's list of removed ones."""
    m.readings[reading].fate, m.readings[reading].next_removed = fate, NONE
    if cohort.first_removed == NONE:
        cohort.first_removed = reading
    else:
        m.readings[cohort.last_removed].next_removed = reading
    cohort.last_removed = reading


@called
def push_removed(m: Machine, cohort: Record, fates: int) -> int:
    """Push a cohort's removed readings that have one of these fates. Returns the first's index."""
    start, reading = m.state[0].pool_used, cohort.first_removed
    while reading != NONE:
        if m.readings[reading].fate & fates:
            push(m, reading)
        reading = m.readings[reading].next_removed
    return int(start)


@inlined
def sub_reading(m: Machine, reading: int, sub: int) -> int:
    """The part of a reading that SUB:`sub` names, or NONE. Below 0, it counts from the deepest."""
    if sub == 0 or sub == ANY_SUB:
        return reading
    if sub < 0:
        deepest, depth = reading, 0
        while m.readings[deepest].sub != NONE:
            deepest, depth = m.readings[deepest].sub, depth + 1
        sub += depth + 1
        if sub < 0 or depth == 0:
            return NONE
    for _ in range(sub):
        if reading != NONE:
            reading = m.readings[reading].sub
    return reading


@called
def record_trace(m: Machine, reading: int) -> None:
    """If the run is traced, record that the current rule acted on a reading.

    A reading's trail is a linked list in the pool. Each record has five numbers: the index of the
    record before it, the rule, the start and end of its witnesses, and the time.
    """
    state = m.state[0]
    if state.traces:
        for value in (m.readings[reading].trail, state.rule, state.witnesses_start):
            push(m, value)
        push(m, max(state.witnesses_end, state.witnesses_start))
        push(m, state.changes & 0x7FFFFFFF)
        m.readings[reading].trail = state.pool_used - 5
