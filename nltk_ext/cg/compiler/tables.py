"""The layout of the arrays that the compiler writes and the kernels work in.

Kernels cannot allocate objects, so each kind of object is a row of a record array, and a reference
to one is its index, or NONE. A list is a slice of a shared array of integers, given by a pair of
fields named `…start` and `…end`. The comment above each record explains its fields.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

type Bits = NDArray[np.uint64]  # a row of bits, in which bit s means "is in the set s"
type Records = NDArray[Any]
type Int32s = NDArray[np.int32]
Record = Any

NONE = -1


class ArrayFullError(Exception):
    """The work array that the argument names is full. The engine enlarges it and starts again."""


class CallbackError(Exception):
    """The Python function that a kernel called raised an error, which `Callback.errors` holds."""


def _record(integers: str, flags: str = "", **others: str) -> np.dtype[Any]:
    fields = [*others.items(), *((name, "i4") for name in integers.split())]
    fields += [(name, "?") for name in flags.split()]
    return np.dtype((np.record, np.dtype(fields, align=True)))


# ---- Sets. The slices of these records, and of steps and rules, are of `Machine.constants`.

# An atom is one tag or pattern of the grammar, which a tag of the input matches or does not.
# Its slice is of `Machine.entries`: those in which it is the highest atom.
ATOM = _record("entries_start entries_end")
# An entry of a LIST, such as (V FIN). It makes its `node` true if a reading has all its atoms.
ENTRY = _record("node atoms_start atoms_end")
# A node of the graph of set expressions. If a rule tests it, it has a `bit` in each signature.
NODE = _record("operator left right bit parents_start parents_end")
ANY_OF, BOTH, EXCEPT = range(3)  # the operators OR (or a LIST), + and -

# A check is one branch in the code for a dynamic set: one that depends on more than the reading's
# tags. It goes on to the check `yes` or `no`, until it reaches YES or NO. `slot` is its place in
# `Machine.bindings`, and `matching` tells what `start` and `end` mean for each operator.
CHECK = _record("operator slot start end yes no", scale="f8", shift="f8")
IN_SET, SAME_ENTRY, SAME_TAG, SAME_SETS, EXTREME, IN_PYTHON, INNER_ENTRY, SHARE = range(8)
AT_PLACE, SAME_BASIC, HAS_VARIABLES = range(8, 11)
YES, NO = -1, -2
# The places, in the order of `rules.PLACES`. Those from 1 to 9 are _C1_ to _C9_.
TARGET, LEFT, RIGHT, MARK, ATTACHED, ENCLOSING = 0, *range(10, 15)

# ---- Contextual tests and rules.

# A step is one link of a contextual test, and `next` is the step after its LINK.
# - `wanted` is the bit of its set, and `check` the first check of a dynamic set.
# - `barrier` and `careful_barrier` (CBARRIER) are steps too, of which only the set is used.
# - `choices` holds the first steps of ALTERNATIVES.
# - The signs of its position are `careful` (C), `absolute` (@), `spans_left` and `spans_right`
#   (< and >), `marks` (X), `attaches` (A), `has_self` (S), `self_passes` (N) and `is_noted` (w).
# - `place` is where it counts from, if not from the step before: x gives MARK, and L gives LEFT.
# - `sees` has the fates of the removed readings that it looks at too (D, d and I).
# - `uses_summary`: `Machine.some` and `every` cover the readings that it looks at.
# - `is_simple`: it is a whole test such as (-1C Det), which one bit of those decides.
# - `may_forget`: its set is one that vislcg3 forgets; see `forgetting`.
STEP = _record(
    "kind next offset sub boundary scope wanted check barrier careful_barrier "
    "choices_start choices_end place sees",
    "careful absolute is_not negates spans_left spans_right marks is_noted attaches has_self "
    "self_passes starts_template uses_summary is_simple may_forget",
)
# The kinds of step: (1 A); (*1 A); (**1 A); tests joined by OR, or a template; and the check that
# a template with a position, as in (2 T:name), has its near edge at that position.
FIXED, SCAN, DEEP_SCAN, ALTERNATIVES, TEMPLATE_EDGE = range(5)
# A boundary is a cohort that no scan may pass. The sign O sets it, and o drops it.
KEEP_BOUNDARY, SET_BOUNDARY, DROP_BOUNDARY = range(3)
# A step's scope: all readings, only the one that the rule is trying (T), or only the others (t).
ALL_READINGS, ONLY_ACTIVE, ONLY_OTHERS = range(3)
# The fate of a removed reading, as a bit. An IGNORED one comes back when its window is written.
DELETED, DELAYED, IGNORED = 1, 2, 4

# A rule.
# - `target` and `wordform` are the bits of sets, and `check` is for a dynamic target.
# - `required` holds pairs of a set and an offset (or ANYWHERE) without which its tests must fail.
# - Its tests are a slice of `Machine.test_order`, in three parts: the simple ones, the others that
#   are shared by all the readings of a cohort, and those that are run for each reading.
# - `new` holds the tags that it adds, `old` those that it takes out, and `anchor` those that the
#   new ones go BEFORE or AFTER. If it `has_strings`, Python works `new` and `old` out each time.
# - `bindings` is its number of $$ and && sets.
# - `fate` is that of the readings which it removes, or which RESTORE takes if they are `restored`.
# - `number` is its place as the rules are written, and a JUMP goes to the number `jump_to`.
# - `inner` has the rules of a WITH. Each is tried at those places whose bits are in its `places`.
# - If it `notes_cohorts`, what its tests find is kept. MERGECOHORTS starts at `first_merged`.
# - `acts_once`: it acts on a whole cohort, so one matching reading is enough.
# - `must_split`: it changes nothing if every reading is in the target.
# - `needs_ambiguity`: it changes nothing in a cohort that has one reading.
# - `reuses_result`: once its tests hold for one reading, they count as holding for the rest.
RULE = _record(
    "action target check wordform sub required_start required_end "
    "tests_start simple_end shared_end tests_end "
    "new_start new_end old_start old_end anchor_start anchor_end bindings "
    "fate restored number jump_to inner_start inner_end places first_merged enclosure",
    "unsafe iterates keeps_mark must_split skips_mapped has_strings is_before has_anchor "
    "reorders_tests reuses_result needs_ambiguity is_safe repeats unmaps_last notes_cohorts "
    "acts_once",
)
# The actions, in the order of `rules.ACTIONS`.
SELECT, REMOVE, IFF = range(3)
MAP, ADD, REPLACE, SUBSTITUTE, APPEND, COPY, ADDCOHORT, SPLITCOHORT, MERGECOHORTS = range(3, 12)
REMCOHORT, UNMAP, PROTECT, UNPROTECT, RESTORE = range(12, 17)
SETVARIABLE, REMVARIABLE, DELIMIT, JUMP, WITH = range(17, 22)
ANYWHERE = 1 << 30
ENCL_ANY, ENCL_INNER, ENCL_OUTER, ENCL_FINAL = range(4)  # a rule's `enclosure`

# The bits of the sets of delimiters, and the slice with those of each pair of PARENTHESES. Then
# whether the grammar has the sub-reading `*`, or a pattern with the flag l.
GRAMMAR = _record(
    "delimiters soft_delimiters text_delimiters parentheses_start parentheses_end",
    "uses_any_sub uses_lines",
)

# ---- The input. The slices of these records are of `Machine.input_pool`.

# A distinct tag, with the atoms that it matches and the sum of their `hash` values. A numeric tag
# such as <W:5> also has a `key`, `sides` and a `value`. REOPEN-MAPPINGS lists those that are open.
TAG = _record("kind atoms_start atoms_end key sides", "is_open", hash="i8", value="f8")
PLAIN, MAPPING, LEMMA, WORDFORM = range(4)
ANY_TAG, START_TAG, END_TAG = range(3)  # *, >>> and <<<: the first atoms, and the first tags
PLACEHOLDER_TAG = 3  # stands for the lemma of a cohort that has no readings

# A distinct line, as in a CG-3 stream, with its tags. The last `mappings` of them are mapping tags.
LINE = _record("kind indent start end mappings")
COHORT, READING, TEXT, BREAK = range(4)  # a BREAK ends a window, and always has the line id 0

# ---- The work of a run. The slices of these records are of `Machine.pool`.
# `origin` is an object's index in `Machine.text`, and NONE if a rule made it. `line_id` is its line
# for as long as no rule has changed it, and then NONE.

# A reading, with its tags from `start` to `end`. It `is_top` unless it is the `sub` of another.
# - `signature` gives its sets, and `joint_signature` those of all its parts together.
# - `mapping` is its one mapping tag, and `rank` is its place in the output.
# - `status`, `new` and `old` are what the current rule found, and the tags that it has for it.
# - `trail` is its latest trace record, and `next` links the readings merged with it.
# - Once it is removed, it has a `fate`, and `next_removed` links it to the others.
READING_STATE = _record(
    "start end sub signature joint_signature mapping rank line_id origin indent trail next status "
    "new_start new_end old_start old_end digest fate next_removed",
    "is_top is_mapped is_placeholder is_replaced is_protected",
)
# A reading's status: outside the rule's target; in it; in it, and the tests hold too.
NOT_IN_TARGET, IN_TARGET, MATCHED = range(3)
# A cohort, with `count` readings from `start` on, and space for more up to `capacity_end`.
# - `form` holds its wordform, then the text that follows it. `texts` are that text's input lines.
# - `static_tags` is a reading that holds the tags of the cohort's own line.
# - `next` is the next cohort of the window. That list keeps removed cohorts, for the trace.
# - `position` is NONE while it is removed, or `hidden_by` the left parenthesis of its enclosure.
# - `protected` counts its protected readings.
COHORT_STATE = _record(
    "line_id origin start count capacity_end static_tags form_start form_end texts_start texts_end "
    "first_removed last_removed next position hidden_by protected",
    "is_last is_removed",
)
# A position holds a cohort. `first` and `last` are the positions of its window's >>> and <<<.
POSITION = _record("cohort first last")
# A frame holds how far one step of a test has got, so that the test can backtrack to it.
# - It counts from `start`, has been asked for a match `turn` times, and last `found` this position,
#   by this `reading`. `left` and `right` are the next positions to try.
# - In a template with a position, `counts_from` and `first_found` are its start and first match.
FRAME = _record("step start left right turn boundary found reading counts_from first_found")
# A WITH whose rules are being run. It has got to the rule `next`, and for that to this `place`.
BLOCK = _record("next end place mark")
# The variables of a run. `Settings` explains those that have its names.
# - `…_used` counts the rows of that array that are in use.
# - `first` and `last` bound the current window, and `visible_…` those that its tests can see.
# - `read_last` is `last` as the window was read, before DELIMIT cut it.
# - `cursor` is how far the current rule has got, and `target` is where it is being tried. The two
#   differ only inside a WITH, and `depth` counts the open ones.
# - `next_rule` is where a JUMP goes, or RESTART. `last_to_act` makes its section repeat.
# - `left` and `right` are the cohorts that bound the latest enclosure to be put back.
# - `has_more`: more cohorts follow the windows that are open.
# - `next_command` is the line of the next command for a variable, which Python carries out.
# - `found` is the position that the last test found, and `noted` the one that it found with w.
# - `rule` is the current rule, and `active` the reading that it is trying. `mark` is the position
#   that the sign X set, and `attach` the one that the sign A set, in the step `attach_step`.
# - `matched` is the index in its cohort of the reading that last matched a step.
# - `captures` is Python's id for the groups that the rule's regular expressions have captured.
# - `witnesses_…` bound the cohorts that satisfied the rule's tests, which a trace shows.
# - `changes` counts the changes that rules have made, and `index_version` those to `Machine.masks`.
RUN_STATE = _record(
    "pool_used readings_used cohorts_used rows_used signatures_used positions_used stamp "
    "first last visible_first visible_last rule mark active attach attach_step matched captures "
    "witnesses_start witnesses_end soft_limit hard_limit num_windows max_runs context_lines "
    "max_passes request_reading request_position checkpoints_left origin survivors_start "
    "read_last cursor target depth next_rule last_to_act left right found noted cohorts_added "
    "request_entry answer windows_done next_command",
    "traces traces_witnesses no_pass_origin split_mappings ordered lists_end_tag no_magic_readings "
    "trace_encl has_enclosures is_final_pass has_variables has_more",
    protected="u8",  # a mask of the positions with protected readings, as in `set_index`
    **dict.fromkeys(("changes", "index_version", "work_left", "callback"), "i8"),
)
RESTART = -2
# A kernel's requests to Python, which `varstrings.StringMatcher` explains. The last three have an
# `answer`, which a kernel may keep.
CHECK_INTERRUPT, START_WINDOW, CHANGE_VARIABLE, FILL_IN_TAGS = range(4)
MATCH_LINE, FILL_IN_ENTRY, MATCH_ENTRY = range(4, 7)
FAILED = -1  # what a request returns if Python raised an error; the others are 0 and 1
ANSWER = _record("answer", key="i8")

# ---- The output.

# A line of output. `entry` is its line id, or NONE if it has the tags `pool[start:end]` instead.
# `depth` is 0 for all but sub-readings.
ROW = _record("kind depth entry origin start end trail", "is_removed")
# `Output.survivors` has this before each cohort. Its four bytes can occur nowhere else in that
# array, not even across two numbers, so `bytes.split` can cut it into cohorts.
NEXT_COHORT = -2


class Machine(NamedTuple):
    """All the arrays that the kernels use. Each kernel takes it as its first argument, `m`."""

    # The compiled grammar.
    grammar: Records  # one GRAMMAR
    atoms: Records
    entries: Records
    nodes: Records
    checks: Records
    steps: Records
    rules: Records
    constants: Int32s
    test_order: Int32s  # the first step of each test, rule by rule, in the order they are tried
    schedule: Int32s  # see `Settings.schedule`
    # The input.
    tags: Records
    lines: Records
    input_pool: Int32s
    text: Int32s  # the input itself, as line ids
    # The work of a run.
    state: Records  # one RUN_STATE
    pool: Int32s
    readings: Records
    cohorts: Records
    rows: Records
    positions: Records
    some: Bits  # by position: the sets that some reading is in; with `every`, the cohort's summary
    every: Bits  # by position: the sets that every reading is in
    forgotten: Bits  # by position: see `forgetting`
    masks: Bits  # by set: see `set_index`
    ruled_out: NDArray[np.int64]  # by rule: the `index_version` at which it had no candidates
    frames: Records
    bindings: NDArray[np.int64]  # of $$ and &&; then a spare copy, and a copy for each frame
    blocks: Records  # by depth, from 1
    noted: Int32s  # by depth: the cohort that a WITH matched, then those that its tests found
    answers: Records  # see `answers`
    # What `signatures` keeps from run to run.
    signatures: Bits
    hash_keys: NDArray[np.int64]  # with `hash_values`, a hash table that finds a signature
    hash_values: Int32s
    true_at: Int32s  # by atom, then by node: the latest `state.stamp` at which it was true
    pending: Bits  # the nodes that are still to be evaluated
