"""Rules and text as arrays of ids, and the kernels that match and apply rules.

A text has a row of cells for each word. A rule is a row too: its shape, the old tag, the new tag,
and a value for each condition. The shape says which column each condition reads, at which offsets.
"""

from collections.abc import Sequence

import numpy as np
from nltk.tag.brill import Pos, Word
from nltk.tbl import Feature
from numpy.typing import NDArray

from nltk_ext.core.arrays import Ints
from nltk_ext.core.kernels.jit import inlined, kernel

Ids = NDArray[np.int32]
Shape = tuple[tuple[int, tuple[int, ...]], ...]  # for each condition, a column and its offsets

TAG, WORD, MARK = range(3)  # the columns of a text; MARK is scratch space for `apply_rules`
SHAPE, OLD, NEW, VALUES = range(4)  # the fields of a rule
COLUMN, END, OFFSETS = range(3)  # the fields of a shape's condition; its offsets stop at END
ABSENT = -1

_LONGEST_SENTENCE = 1 << 30


def built_in_column(feature: Feature) -> int | None:
    """The column that NLTK's `Pos` or `Word` reads; None for any other feature."""
    if feature.extract_property is Pos.extract_property:
        return TAG
    return WORD if feature.extract_property is Word.extract_property else None


def shape_array(shapes: Sequence[Shape]) -> Ids:
    """The shapes, indexed by shape, condition and field. Spare conditions are ABSENT."""
    most_conditions = max(map(len, shapes), default=0)
    most_offsets = max((len(offsets) for shape in shapes for _, offsets in shape), default=0)
    array = np.full((len(shapes), most_conditions, OFFSETS + most_offsets), ABSENT, np.int32)
    for number, shape in enumerate(shapes):
        for condition, (column, offsets) in enumerate(shape):
            near = [offset for offset in offsets if abs(offset) < _LONGEST_SENTENCE]
            end = OFFSETS + len(near)
            array[number, condition, :end] = column, end, *near
    return array


@inlined
def first_sighting(condition: Ids, value: int, cells: Ids, at: int, start: int, end: int) -> int:
    """The field of the first offset from `at` that has `value`, within the sentence; or ABSENT."""
    for field in range(OFFSETS, condition[END]):
        there = at + condition[field]
        if start <= there < end and cells[there, condition[COLUMN]] == value:
            return field
    return ABSENT


@inlined
def conditions_hold(shape: Ids, rule: Ids, cells: Ids, at: int, start: int, end: int) -> bool:
    """Whether each of the rule's conditions sees its value."""
    for i in range(len(shape)):
        if shape[i, COLUMN] == ABSENT:
            break
        if first_sighting(shape[i], rule[VALUES + i], cells, at, start, end) == ABSENT:
            return False
    return True


@inlined
def _bit(value: int) -> int:
    return 1 << (int(value) % 63)


@kernel
def note_needs(shapes: Ids, rules: Ids, needs: Ints) -> None:
    """For each rule, set a bit for each tag and word without which a sentence cannot match."""
    for r in range(len(rules)):
        needs[r, TAG] |= _bit(rules[r, OLD])
        for i in range(shapes.shape[1]):
            column = shapes[rules[r, SHAPE], i, COLUMN]
            if column in (TAG, WORD):
                needs[r, column] |= _bit(rules[r, VALUES + i])


@inlined
def _apply_rule(shape: Ids, rule: Ids, cells: Ids, start: int, end: int) -> bool:
    """Mark every match and only then retag, so that a rule never sees its own changes."""
    matched = False
    for at in range(start, end):
        if cells[at, TAG] == rule[OLD] and conditions_hold(shape, rule, cells, at, start, end):
            cells[at, MARK] = 1
            matched = True
    if matched:
        for at in range(start, end):
            if cells[at, MARK]:
                cells[at, TAG], cells[at, MARK] = rule[NEW], 0
    return matched


@kernel
def apply_rules(shapes: Ids, rules: Ids, needs: Ints, cells: Ids, offsets: Ints) -> None:
    """Apply the rules, in order, to each sentence."""
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        tags = words = 0
        for at in range(start, end):
            tags |= _bit(cells[at, TAG])
            words |= _bit(cells[at, WORD])
        for r in range(len(rules)):
            lacking = (needs[r, TAG] & ~tags) | (needs[r, WORD] & ~words)
            if not lacking and _apply_rule(shapes[rules[r, SHAPE]], rules[r], cells, start, end):
                tags |= _bit(rules[r, NEW])
