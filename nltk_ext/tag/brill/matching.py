"""Rules and text as arrays of ids, and the kernels that match and apply rules.

A text has a row for each token, with its TAG and its WORD.

A template has a row for each condition: the COLUMN of the text that it reads, and the OFFSETS from
the token at which it looks. The offsets stop at the field whose number is in END.

A rule is one row: its TEMPLATE, the OLD tag, the NEW tag, and from VALUES on, the value that each
condition asks for. So "NOUN->VERB if Word:to@[-2,-1]" has the template [[WORD, 4, -2, -1]], and is
[that template's number, NOUN, VERB, to].
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from nltk.tag.brill import Pos, Word
from nltk.tbl import Feature, Rule
from numpy.typing import NDArray

from nltk_ext.core.arrays import Ints
from nltk_ext.core.kernels.jit import inlined, kernel

type Ids = NDArray[np.int32]
type Conditions = tuple[
    tuple[int, tuple[int, ...]], ...
]  # for each condition, a column and its offsets

TAG, WORD, MARK = range(3)  # the columns of a text; MARK is scratch space for `apply_rules`
TEMPLATE, OLD, NEW, VALUES = range(4)  # the fields of a rule
COLUMN, END, OFFSETS = range(3)  # the fields of a condition
ABSENT = -1

_LONGEST_SENTENCE = 1 << 30


def built_in_column(feature: Feature) -> int | None:
    """The column that NLTK's `Pos` or `Word` reads; None for any other feature."""
    if feature.extract_property is Pos.extract_property:
        return TAG
    return WORD if feature.extract_property is Word.extract_property else None


def conditions_of(rule: Rule) -> Any:
    """The (feature, value) pairs of one of NLTK's rules, by the only public way to them."""
    return Rule.encode_json_obj(rule)["conditions"]


def template_array(templates: Sequence[Conditions]) -> Ids:
    """One array, indexed by template, condition and field. ABSENT pads the shorter templates."""
    most_conditions = max(map(len, templates), default=0)
    most_offsets = max(
        (len(offsets) for template in templates for _, offsets in template), default=0
    )
    array = np.full((len(templates), most_conditions, OFFSETS + most_offsets), ABSENT, np.int32)
    for number, template in enumerate(templates):
        for condition, (column, offsets) in enumerate(template):
            near = [offset for offset in offsets if abs(offset) < _LONGEST_SENTENCE]
            end = OFFSETS + len(near)
            array[number, condition, :end] = column, end, *near
    return array


@inlined
def first_match(condition: Ids, value: int, tokens: Ids, at: int, start: int, end: int) -> int:
    """The field of the first offset from `at` where the condition finds `value`, or ABSENT.

    The sentence runs from `start` to `end`, and no condition looks outside it.
    """
    for field in range(OFFSETS, condition[END]):
        there = at + condition[field]
        if start <= there < end and tokens[there, condition[COLUMN]] == value:
            return field
    return ABSENT


@inlined
def conditions_hold(template: Ids, rule: Ids, tokens: Ids, at: int, start: int, end: int) -> bool:
    """Whether each of the rule's conditions finds its value, for the token at `at`."""
    for i in range(len(template)):
        if template[i, COLUMN] == ABSENT:
            break
        if first_match(template[i], rule[VALUES + i], tokens, at, start, end) == ABSENT:
            return False
    return True


@inlined
def _bit(value: int) -> int:
    return 1 << (int(value) % 63)


@kernel
def mark_required(templates: Ids, rules: Ids, required: Ints) -> None:
    """For each rule, set a bit for each tag and word that a sentence needs for the rule to match.

    Most rules cannot match a given sentence, and these bits let `apply_rules` skip them at once.
    """
    for r in range(len(rules)):
        required[r, TAG] |= _bit(rules[r, OLD])
        for i in range(templates.shape[1]):
            column = templates[rules[r, TEMPLATE], i, COLUMN]
            if column in (TAG, WORD):
                required[r, column] |= _bit(rules[r, VALUES + i])


@inlined
def _apply_rule(template: Ids, rule: Ids, tokens: Ids, start: int, end: int) -> bool:
    """Mark every match and only then retag, so that a rule never sees its own changes."""
    matched = False
    for at in range(start, end):
        if tokens[at, TAG] == rule[OLD] and conditions_hold(template, rule, tokens, at, start, end):
            tokens[at, MARK] = 1
            matched = True
    if matched:
        for at in range(start, end):
            if tokens[at, MARK]:
                tokens[at, TAG], tokens[at, MARK] = rule[NEW], 0
    return matched


@kernel
def apply_rules(templates: Ids, rules: Ids, required: Ints, tokens: Ids, offsets: Ints) -> None:
    """Apply the rules, in order, to each sentence."""
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        tags = words = 0
        for at in range(start, end):
            tags |= _bit(tokens[at, TAG])
            words |= _bit(tokens[at, WORD])
        for r in range(len(rules)):
            lacking = (required[r, TAG] & ~tags) | (required[r, WORD] & ~words)
            if not lacking and _apply_rule(
                templates[rules[r, TEMPLATE]], rules[r], tokens, start, end
            ):
                tags |= _bit(rules[r, NEW])
