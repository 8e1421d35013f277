"""The arrays that Python writes and the kernels read, and those that the kernels work in."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint64]  # bit s of the last axis says "is in set s"
Records = NDArray[Any]
Numbers = NDArray[np.int32]
Record = Any

NONE = -1

# A rule's action, in the order of rules.ACTIONS.
SELECT, REMOVE, IFF, MAP, ADD, REPLACE, SUBSTITUTE, APPEND, COPY, ADDCOHORT, REMCOHORT, UNMAP = (
    range(12)
)
# A set's node is true by an entry or by any child, by both its children, or by only the left one.
ANY_OF, BOTH, EXCEPT = range(3)
# A check: in a set; $$ on entries, or on one kind of tag; &&; <W=MIN> or <W=MAX>; ask Python.
IN_SET, SAME_ENTRY, SAME_TAG, SAME_SETS, EXTREME, ASK = range(6)
INNER_ENTRY, SHARE = range(6, 8)  # for the lists inside a $$ set that is no list
YES, NO = -1, -2  # where checks end
# A step: it looks once, scans (*) or scans on (**); tries choices; or checks a template's edge.
LOOK, SCAN, DEEP_SCAN, CHOICES, EDGE = range(5)
KEEP_FENCE, SET_FENCE, DROP_FENCE = range(3)  # the signs O and o
ALL_READINGS, ONLY_ACTIVE, ONLY_OTHERS = range(3)  # the signs T and t
# What the kernels ask of Python, besides whether a reading is in list 0, 1, … of `Sets.asked`.
FILL_IN_TAGS, MAY_GO_ON = -1, -2
NO_ROOM, FAILED = -1, -2  # its answers, besides 0 and 1
# A line of input or output. BREAK ends a window.
COHORT, READING, TEXT, BREAK = range(4)
PLAIN, MAPPING, LEMMA, WORDFORM = range(4)  # kinds of tag
ANY_TAG, START_TAG, END_TAG = range(3)  # every grammar's first atoms, and the first tags
HIDDEN_TAG = 3  # in place of the lemma of a cohort with no readings


class NoRoomError(Exception):
    """A work array is full."""


class LimitError(Exception):
    """A limit was passed. Its number is in `now.limit`."""


class CallbackError(Exception):
    """Python could not answer."""


def _record(numbers: str, flags: str = "", **others: str) -> np.dtype[Any]:
    fields = [*others.items(), *((name, "i4") for name in numbers.split())]
    fields += [(name, "?") for name in flags.split()]
    return np.dtype((np.record, np.dtype(fields, align=True)))


# The grammar. Pairs named …_start and …_end are stretches of `numbers`. An atom is a tag of the
# grammar that a tag of the input does or does not match, whatever else is going on.
ATOM = _record("entries_start entries_end")
ENTRY = _record("node atoms_start atoms_end")
NODE = _record("operator left right bit parents_start parents_end")
CHECK = _record("operator slot start end yes no")
# A set is a bit; or if it depends on more than the reading, a check and a bit that it implies.
# A barrier is a step of its own.
STEP = _record(
    "kind next offset sub fence among wanted check barrier careful_barrier "
    "choices_start choices_end",
    "careful absolute is_not negates spans_left spans_right marks jumps attaches has_self "
    "self_passes enters is_summed is_simple is_forgetful",
)
# A rule needs sets, each at an offset or ANYWHERE in the window.
ANYWHERE = 1 << 30
RULE = _record(
    "action target check wordform sub needs_start needs_end "
    "tests_start simple_end static_end tests_end "
    "new_start new_end old_start old_end anchor_start anchor_end bindings",
    "unsafe iterates keeps_mark must_divide skips_mapped has_strings is_before has_anchor "
    "reorders holds_for_all needs_choice",
)
GRAMMAR = _record("delimiters soft_delimiters words", "uses_whole")

# The input. A tag's atoms and a line's tags are stretches of `items`.
TAG = _record("kind atoms_start atoms_end key", code="u8", value="f8")
LINE = _record("kind indent start end mappings")

# The work. All stretches are of `pool`, which only grows during a run.
READING_STATE = _record(
    "start end sub signature whole mapping number entry origin indent trail next state "
    "new_start new_end old_start old_end digest",
    "is_top is_mapped is_hidden is_replaced",
)
COHORT_STATE = _record(
    "entry origin start count room_end statics context_start context_end texts_start texts_end "
    "removed next",
    "is_last is_removed",
)
PLACE = _record("cohort first last")  # the positions of its window's hidden and last cohorts
FRAME = _record("step start left right turn fence found reading anchor entry")
NOW = _record(
    "pool readings cohorts rows signatures stamp positions first last visible_first visible_last "
    "rule limit mark active attach attach_step captures witnesses soft_limit hard_limit span "
    "first_run most_runs changer changed_at matched "
    "asked_reading asked_position pauses_left origin outline",
    "traces notes_witnesses fences splits_mappings",
    ambiguous="u8",
    changes="i8",
    growths="i8",
    steps_left="i8",
    callback="i8",
)
# A line of output. It is that of `entry` if that is not NONE, and otherwise has these tags.
ROW = _record("kind depth entry origin start end trail", "is_removed")
# The output's outline has NEXT_COHORT before each cohort, and the entry of each row that is left.
# No other four bytes in a row of it spell this, so it can be split as bytes.
NEXT_COHORT = -2


class Machine(NamedTuple):
    """All that the kernels use."""

    grammar: Records  # one
    atoms: Records
    entries: Records
    nodes: Records
    checks: Records
    steps: Records
    rules: Records
    numbers: Numbers
    tests: Numbers  # the first step of each, rule by rule
    schedule: Numbers  # stages: each is whether it repeats, its length, and its rules
    tags: Records
    lines: Records
    items: Numbers
    text: Numbers  # the input, as indices of `lines`
    now: Records  # one
    order: Numbers  # `tests`, in the order that they are now tried in
    pool: Numbers
    readings: Records
    cohorts: Records
    rows: Records
    places: Records  # for each position of the open windows
    some: Bits  # [position]: the sets that some reading is in
    every: Bits  # [position]: the sets that every reading is in
    forgotten: Bits  # [position]: see `forgetting`
    masks: Bits  # [PRESENT or DIVISIVE, set]: see `shortlist`
    frames: Records
    bindings: NDArray[np.int64]  # of $$ and &&, then room for a copy, and for one for each frame
    # [rule]: `now.changes` when it last had nothing to do, or ~`now.growths` if no place to try
    last_run: NDArray[np.int64]
    signatures: Bits  # the sets of each kind of reading met so far
    known_codes: NDArray[np.uint64]  # with `known`, a hash table of those
    known: Numbers
    truth: Numbers  # [atom, then node]: `now.stamp` if it holds for the reading at hand
    pending: Bits  # nodes


PRESENT, DIVISIVE = range(2)  # in any of a cohort's readings; in some but not all
