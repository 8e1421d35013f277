"""Choosing among the readings that the English grammar leaves: a trigram conditional random field.

It scores candidates as the weighted tagger does, by the weights of their features, and the same
Viterbi code finds the best path. Here a candidate is a kind of reading, one of `tagsets.KINDS`.
"""

from functools import cache
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.errors import ModelFileError
from nltk_ext.core.kernels.jit import called, inlined, kernel
from nltk_ext.english.compiled import RAREST
from nltk_ext.english.tagsets import KINDS
from nltk_ext.tag.decoding.lattice import PADS, Lattice
from nltk_ext.tag.decoding.search import Search
from nltk_ext.tag.decoding.weight_table import WeightTable

type Rows = NDArray[np.int32]

# A text has a row of three numbers for each word, and then one for each of its readings. The first
# number is the rule engine's id for that line. A reading's row goes on with its kind and rarity. A
# word's row goes on with a negative hash of the word, and a hash of its ending and its shape.
LINE, KIND, RARITY = range(3)
SHAPES = 8
BOUNDARY = len(KINDS)
TABLE_SIZE = 1 << 21  # the weight of a feature for a kind is at table[feature + kind]
UNIT = 1 / 32  # the table holds weights as whole multiples of this
PER_RARITY = -0.3  # the fixed weight of a reading's rarity, to which a learned one is added

# The attributes of a word. ALL_KINDS is the set of its kinds before the grammar ran, and KINDS_LEFT
# after. CLAUSE says whether its clause has had a finite verb, and NOTHING is always 0.
WORD, ENDING, SHAPE, ALL_KINDS, KINDS_LEFT, LIKELIEST = range(6)
VERB_BEFORE, CLAUSE, VERB_AFTER, NOTHING = range(6, 10)
ATTRIBUTES = NOTHING + 1
# A template has up to three tests, each the offset of a word and one of its attributes.
_TEMPLATES = (
    [(0, NOTHING)],
    [(0, WORD)],
    [(0, ENDING)],
    [(0, ALL_KINDS)],
    [(0, SHAPE), (-1, SHAPE), (1, SHAPE)],
    [(0, SHAPE), (-1, LIKELIEST)],
    [(0, SHAPE), (-1, SHAPE), (0, ALL_KINDS)],
    *([(offset, WORD)] for offset in (-2, -1, 1, 2)),
    *([(0, WORD), (offset, attribute)] for offset in (-1, 1) for attribute in (WORD, LIKELIEST)),
    *([(0, ALL_KINDS), (offset, LIKELIEST)] for offset in (-1, 1)),
    *([(offset, KINDS_LEFT)] for offset in (-1, 1)),
    [(-1, LIKELIEST), (1, LIKELIEST)],
    [(1, LIKELIEST), (2, LIKELIEST)],
    [(0, VERB_BEFORE)],
    [(0, CLAUSE), (0, VERB_AFTER)],
    [(0, CLAUSE), (0, VERB_AFTER), (-1, LIKELIEST)],
)
FEATURES = len(_TEMPLATES)
_TESTS = np.array([(tests + [(0, NOTHING)] * 2)[:3] for tests in _TEMPLATES])
_IS_VERB = np.array([kind.penn[:2] in ("VB", "MD") for kind in KINDS] + [False])
_IS_FINITE = np.array([kind.penn in ("VBD", "VBP", "VBZ", "MD") for kind in KINDS] + [False])
_OPENS_CLAUSE = np.array(["CS" in kind.needs or kind.penn[0] in "W:." for kind in KINDS] + [True])
_PRIME = (1 << 31) - 1


class Columns(NamedTuple):
    """The arrays of a text's `Lattice`, and what is needed to score its cells."""

    starts: Ints
    kinds: Ints
    scores: Floats
    rows: Ints  # the row of each cell's reading
    attributes: Ints  # of each column
    features: Ints  # of the column that is being scored

    @classmethod
    def room_for(cls, rows: int) -> Columns:
        """Empty arrays for a text of so many rows. A row makes at most two columns and cells."""
        size = PADS * (rows + 2) + 1
        starts, kinds, cell_rows = np.empty((3, size), np.int64)
        attributes, features = np.empty((size, ATTRIBUTES), np.int64), np.empty(FEATURES, np.int64)
        return cls(starts, kinds, np.empty(size), cell_rows, attributes, features)


@inlined
def _mixed(code: Any, value: Any) -> int:
    """The hash `code`, extended by one more number."""
    return int((code * 1_000_003 + np.int64(value) + 1) * 1021 % _PRIME)


@inlined
def _add_boundary(c: Columns, i: int) -> None:
    c.kinds[c.starts[i]], c.rows[c.starts[i]], c.starts[i + 1] = BOUNDARY, -1, c.starts[i] + 1
    for attribute in range(ATTRIBUTES):
        c.attributes[i, attribute] = BOUNDARY * (attribute == LIKELIEST)


@inlined
def _add_word(c: Columns, i: int, text: Rows, row: int, is_left: NDArray[np.bool_]) -> int:
    """Make the column of the word in `row`, and return the row after its readings."""
    c.attributes[i, WORD], c.attributes[i, NOTHING] = -text[row, 1], 0
    c.attributes[i, ENDING], c.attributes[i, SHAPE] = text[row, 2], text[row, 2] % SHAPES
    end, all_kinds, left, row = c.starts[i], 0, 0, row + 1
    while row < len(text) and text[row, LINE] and text[row, KIND] >= 0:
        kind, is_new = np.int64(text[row, KIND]), is_left[row]
        # A set of kinds is hashed as the sum of their hashes. Very rare readings are left out.
        all_kinds += _mixed(kind * kind, kind) ** 2 % _PRIME * (text[row, RARITY] < RAREST // 2)
        for cell in range(c.starts[i], end):
            is_new &= c.kinds[cell] != kind
        if is_new:
            c.kinds[end], c.rows[end], end = kind, row, end + 1
            left += _mixed(kind * kind, kind) ** 2 % _PRIME
        row += 1
    c.attributes[i, ALL_KINDS], c.attributes[i, KINDS_LEFT] = all_kinds, left
    c.attributes[i, LIKELIEST], c.starts[i + 1] = c.kinds[c.starts[i]], end
    return row


@inlined
def _is_surely(c: Columns, i: int, wanted: NDArray[np.bool_]) -> bool:
    """Whether all the kinds in column i are `wanted` ones."""
    is_sure = True
    for cell in range(c.starts[i], c.starts[i + 1]):
        is_sure &= wanted[c.kinds[cell]]
    return is_sure


@inlined
def _add_verbs(c: Columns, count: int) -> None:
    """Fill in VERB_BEFORE and CLAUSE from the left, and then VERB_AFTER from the right.

    VERB_AFTER is 2 if a finite verb surely follows in the clause, and 1 if one probably does.
    """
    verb = has_finite = 0
    for i in range(count):
        c.attributes[i, VERB_BEFORE], c.attributes[i, CLAUSE] = verb, has_finite
        if _is_surely(c, i, _OPENS_CLAUSE):
            verb, has_finite = c.attributes[i, LIKELIEST] + 1, 0
        elif _is_surely(c, i, _IS_VERB):
            verb = c.attributes[i, LIKELIEST] + 1
            has_finite |= int(_is_surely(c, i, _IS_FINITE))
    for i in range(count - 1, -1, -1):
        c.attributes[i, VERB_AFTER] = has_finite
        if _is_surely(c, i, _OPENS_CLAUSE):
            has_finite = 0
        elif _is_surely(c, i, _IS_FINITE):
            has_finite = 2
        elif _IS_FINITE[c.attributes[i, LIKELIEST]]:
            has_finite = max(has_finite, 1)


@called
def fill_columns(c: Columns, text: Rows, is_left: NDArray[np.bool_]) -> int:
    """Make the columns, and return their number. A row of zeros stands between two sentences."""
    count, row, c.starts[0] = 0, -1, 0
    while row <= len(text):
        if 0 <= row < len(text) and text[row, LINE]:
            row, count = _add_word(c, count, text, row, is_left), count + 1
        else:
            for _ in range(PADS):
                _add_boundary(c, count)
                count += 1
            row += 1
    _add_verbs(c, count)
    return count


@called
def extract_features(c: Columns, i: int) -> None:
    """Put the hash of each of column i's features in `c.features`."""
    for template in range(FEATURES):
        code = template
        for test in range(3):
            column, attribute = i + _TESTS[template, test, 0], _TESTS[template, test, 1]
            code = _mixed(code, c.attributes[column, attribute])
        c.features[template] = code % TABLE_SIZE


@inlined
def rarity_index(kind: int, rarity: int) -> int:
    """Where the table has the learned weight for a reading of this kind and rarity."""
    return int(TABLE_SIZE + BOUNDARY * (1 + np.int64(rarity)) + kind)


@inlined
def _score_column(c: Columns, i: int, text: Rows, table: NDArray[np.int8]) -> None:
    extract_features(c, i)
    for cell in range(c.starts[i], c.starts[i + 1]):
        rarity = text[c.rows[cell], RARITY]
        total = np.int64(table[rarity_index(c.kinds[cell], rarity)])
        for template in range(FEATURES):
            total += table[c.features[template] + c.kinds[cell]]
        c.scores[cell] = UNIT * total + PER_RARITY * rarity


@kernel
def _score(c: Columns, text: Rows, is_left: NDArray[np.bool_], table: NDArray[np.int8]) -> int:
    """Make the text's columns, score their cells, and return the number of columns."""
    count = fill_columns(c, text, is_left)
    for i in range(count):
        c.scores[c.starts[i]] = 0.0
        if c.starts[i + 1] - c.starts[i] > 1:
            _score_column(c, i, text, table)
    return count


@cache
def _model() -> tuple[NDArray[np.int8], WeightTable]:
    """The bundled weights: those of the features, and those of the n-grams of kinds."""
    path = resources.files("nltk_ext.english").joinpath("data/resolver.npz")
    with path.open("rb") as file, np.load(file) as arrays:
        table, slots = arrays["table"], arrays["transitions"]
    if len(table) != rarity_index(0, RAREST + 1):
        raise ModelFileError(f"{path} does not fit this program; install nltk-ext again")
    return table, WeightTable(slots, slots.view(np.float64))


def resolve(text: Rows, is_left: NDArray[np.bool_]) -> Ints:
    """For each word of the text, the row of the best reading among those that are left."""
    table, transitions = _model()
    columns = Columns.room_for(len(text))
    count = _score(columns, text, is_left, table)
    lattice = Lattice(columns.starts[: count + 1], columns.kinds, columns.scores)
    rows = columns.rows[Search(lattice, transitions).path]
    return rows[rows >= 0]
