"""Choosing among the readings that the English grammar leaves: a trigram conditional random field.

The text is a row of three numbers for each of the rule engine's lines. Each word gets a column with
a cell for each kind of reading, as in `lattice`, and Viterbi's algorithm finds the best path.
"""

from functools import cache
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.errors import ModelFileError
from nltk_ext.core.kernels.interpreting import LazyKernel, OutOfPatienceError, check_patience
from nltk_ext.core.kernels.jit import called, inlined
from nltk_ext.english.compiled import RAREST
from nltk_ext.english.tagsets import KINDS
from nltk_ext.tag.decoding.lattice import PADS, Lattice
from nltk_ext.tag.decoding.viterbi import Trellis, best_path
from nltk_ext.tag.decoding.weights import Weights

Rows = NDArray[np.int32]

# After the id of its line, a reading's row has its kind and its rarity. A word's row has a hash
# of it below 0, and one of its ending with its shape.
LINE, KIND, RARITY = range(3)
SHAPES = 8
BOUNDARY = len(KINDS)
TABLE_SIZE = 1 << 21  # a context's weights for all the kinds start at its hash
UNIT = 1 / 32  # of a stored weight
PER_RARITY = -0.3  # besides what is learned about it

WORD, ENDING, SHAPE, OFFERED, LEFT, LIKELIEST, VERB_BEFORE, CLAUSE, VERB_AFTER, NOTHING = range(10)
TRAITS = NOTHING + 1
# A template has up to three tests, each an offset and a trait. OFFERED is the set of kinds before
# the grammar, and LEFT after it. CLAUSE tells whether this clause has a finite verb so far.
_TEMPLATES = (
    [(0, NOTHING)],
    [(0, WORD)],
    [(0, ENDING)],
    [(0, OFFERED)],
    [(0, SHAPE), (-1, SHAPE), (1, SHAPE)],
    [(0, SHAPE), (-1, LIKELIEST)],
    [(0, SHAPE), (-1, SHAPE), (0, OFFERED)],
    *([(offset, WORD)] for offset in (-2, -1, 1, 2)),
    *([(0, WORD), (offset, trait)] for offset in (-1, 1) for trait in (WORD, LIKELIEST)),
    *([(0, OFFERED), (offset, LIKELIEST)] for offset in (-1, 1)),
    *([(offset, LEFT)] for offset in (-1, 1)),
    [(-1, LIKELIEST), (1, LIKELIEST)],
    [(1, LIKELIEST), (2, LIKELIEST)],
    [(0, VERB_BEFORE)],
    [(0, CLAUSE), (0, VERB_AFTER)],
    [(0, CLAUSE), (0, VERB_AFTER), (-1, LIKELIEST)],
)
CONTEXTS = len(_TEMPLATES)
_TESTS = np.array([(tests + [(0, NOTHING)] * 2)[:3] for tests in _TEMPLATES])
_IS_VERB = np.array([kind.penn[:2] in ("VB", "MD") for kind in KINDS] + [False])
_IS_FINITE = np.array([kind.penn in ("VBD", "VBP", "VBZ", "MD") for kind in KINDS] + [False])
_OPENS_CLAUSE = np.array(
    ["CS" in kind.needs or kind.penn[0] in "W:." for kind in KINDS] + [True],
)
_PRIME = (1 << 31) - 1
_MOST_INTERPRETED = 2000  # rows


class Columns(NamedTuple):
    """The lattice of a text, with room to search it."""

    starts: Ints
    kinds: Ints
    scores: Floats
    rows: Ints  # the row of each cell's reading
    traits: Ints
    places: Ints
    contexts: Ints

    @classmethod
    def room_for(cls, rows: int) -> "Columns":
        """Each row makes at most two columns and two cells."""
        size = PADS * (rows + 2) + 1
        starts, kinds, own, places = np.empty((4, size), np.int64)
        traits, contexts = np.empty((size, TRAITS), np.int64), np.empty(CONTEXTS, np.int64)
        return cls(starts, kinds, np.empty(size), own, traits, places, contexts)


@inlined
def _mixed(code: Any, value: Any) -> int:
    return int((code * 1_000_003 + np.int64(value) + 1) * 1021 % _PRIME)


@inlined
def _add_boundary(c: Columns, i: int) -> None:
    c.kinds[c.starts[i]], c.rows[c.starts[i]], c.starts[i + 1] = BOUNDARY, -1, c.starts[i] + 1
    for trait in range(TRAITS):
        c.traits[i, trait] = BOUNDARY * (trait == LIKELIEST)


@inlined
def _add_word(c: Columns, i: int, text: Rows, row: int, is_left: NDArray[np.bool_]) -> int:
    """Make the column of the word in `row`, and return the row after its readings."""
    c.traits[i, WORD], c.traits[i, NOTHING] = -text[row, 1], 0
    c.traits[i, ENDING], c.traits[i, SHAPE] = text[row, 2], text[row, 2] % SHAPES
    end, offered, left, row = c.starts[i], 0, 0, row + 1
    while row < len(text) and text[row, LINE] and text[row, KIND] >= 0:
        kind, is_new = np.int64(text[row, KIND]), is_left[row]
        offered += _mixed(kind * kind, kind) ** 2 % _PRIME * (text[row, RARITY] < RAREST // 2)
        for cell in range(c.starts[i], end):
            is_new &= c.kinds[cell] != kind
        if is_new:
            c.kinds[end], c.rows[end], end = kind, row, end + 1
            left += _mixed(kind * kind, kind) ** 2 % _PRIME
        row += 1
    c.traits[i, OFFERED], c.traits[i, LEFT] = offered, left
    c.traits[i, LIKELIEST], c.starts[i + 1] = c.kinds[c.starts[i]], end
    return row


@inlined
def _is_surely(c: Columns, i: int, wanted: NDArray[np.bool_]) -> bool:
    is_sure = True
    for cell in range(c.starts[i], c.starts[i + 1]):
        is_sure &= wanted[c.kinds[cell]]
    return is_sure


@inlined
def _add_verbs(c: Columns, count: int) -> None:
    """Fill in the traits that look along the clause."""
    verb = has_finite = 0
    for i in range(count):
        c.traits[i, VERB_BEFORE], c.traits[i, CLAUSE] = verb, has_finite
        if _is_surely(c, i, _OPENS_CLAUSE):
            verb, has_finite = c.traits[i, LIKELIEST] + 1, 0
        elif _is_surely(c, i, _IS_VERB):
            verb = c.traits[i, LIKELIEST] + 1
            has_finite |= int(_is_surely(c, i, _IS_FINITE))
    for i in range(count - 1, -1, -1):
        c.traits[i, VERB_AFTER] = has_finite
        if _is_surely(c, i, _OPENS_CLAUSE):
            has_finite = 0
        elif _is_surely(c, i, _IS_FINITE):
            has_finite = 2
        elif _IS_FINITE[c.traits[i, LIKELIEST]]:
            has_finite = max(has_finite, 1)


@called
def lay_out(c: Columns, text: Rows, is_left: NDArray[np.bool_]) -> int:
    """Make the columns, and return their number. A row of zeros stands between two sentences."""
    count, row, c.starts[0] = 0, -1, 0
    while row <= len(text):
        check_patience()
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
def find_contexts(c: Columns, i: int) -> None:
    """Put the place in the table of each of column i's contexts in `c.contexts`."""
    for template in range(CONTEXTS):
        code = template
        for test in range(3):
            code = _mixed(code, c.traits[i + _TESTS[template, test, 0], _TESTS[template, test, 1]])
        c.contexts[template] = code % TABLE_SIZE


@inlined
def rarity_place(kind: int, rarity: int) -> int:
    """Where the table has the weight of a kind of reading that is so rare."""
    return int(TABLE_SIZE + BOUNDARY * (1 + np.int64(rarity)) + kind)


@inlined
def _score_column(c: Columns, i: int, text: Rows, table: NDArray[np.int8]) -> None:
    check_patience()
    find_contexts(c, i)
    for cell in range(c.starts[i], c.starts[i + 1]):
        rarity = text[c.rows[cell], RARITY]
        total = np.int64(table[rarity_place(c.kinds[cell], rarity)])
        for template in range(CONTEXTS):
            total += table[c.contexts[template] + c.kinds[cell]]
        c.scores[cell] = UNIT * total + PER_RARITY * rarity


def _score(
    parts: Any, text: Rows, is_left: NDArray[np.bool_], table: NDArray[np.int8]
) -> tuple[int, int]:
    """Lay the text out and score its cells. Returns the numbers of columns and of states."""
    c = Columns(*parts)
    count = lay_out(c, text, is_left)
    c.places[0] = c.places[1] = 0
    for i in range(1, count):
        first, end = c.starts[i], c.starts[i + 1]
        c.places[i + 1] = c.places[i] + (first - c.starts[i - 1]) * (end - first)
        c.scores[first] = 0.0
        if end - first > 1:
            _score_column(c, i, text, table)
    return count, c.places[count]


def _search(parts: Any, transitions: Any, deltas: Floats, path: Ints) -> None:
    c = Columns(*parts)
    lattice, trellis = Lattice(c.starts, c.kinds, c.scores), Trellis(c.places, deltas)
    best_path(lattice, Weights(*transitions), trellis, 0, len(path), path)


_SCORE, _SEARCH = LazyKernel(_score, seconds=0.2), LazyKernel(_search, seconds=0.1)


@cache
def _model() -> tuple[NDArray[np.int8], tuple[Ints, Floats]]:
    path = resources.files("nltk_ext.english").joinpath("data/resolver.npz")
    with path.open("rb") as file, np.load(file) as arrays:
        table, slots = arrays["table"], arrays["transitions"]
    if len(table) != rarity_place(0, RAREST + 1):
        raise ModelFileError(f"{path} does not fit this program; install nltk-ext again")
    return table, (slots, slots.view(np.float64))


def resolve(text: Rows, is_left: NDArray[np.bool_]) -> Ints:
    """For each word of the text, the row of the best reading among those that are left."""
    table, transitions = _model()
    columns = Columns.room_for(len(text))
    parts = tuple(columns)
    if len(text) > _MOST_INTERPRETED:
        _SCORE.patience = _SEARCH.patience = 0
    try:
        count, states = _SCORE(parts, text, is_left, table)
    except OutOfPatienceError:
        count, states = _SCORE(parts, text, is_left, table)
    path = np.empty(count, np.int64)
    _SEARCH(parts, transitions, np.empty(states), path)
    rows = columns.rows[path]
    return rows[rows >= 0]
