"""A tagger's kernels in one call, since for one sentence the calls cost more than the work.

Each kernel here puts each column's best tag in place of its code.
"""

from typing import Any

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.tag.decoding.lattice import MOST_TAGS, PADS, Rows, fill
from nltk_ext.tag.decoding.viterbi import place_states, viterbi
from nltk_ext.tag.weighted.features import TRAITS, Traits, add_lexical
from nltk_ext.tag.weighted.scoring import weigh

MOST_WORDS = 120

_COLUMNS = MOST_WORDS + 2 * PADS
_STARTS, _TAGS, _PLACES, _PATH, _CONTEXTS = _ROWS = range(5)


def room_for(tags: int) -> tuple[Any, ...]:
    """The arrays to work in. A thread uses the same ones for each sentence."""
    cells = _COLUMNS * MOST_TAGS
    numbers, scores = np.empty((len(_ROWS), cells), np.int64), np.empty(cells)
    traits = np.empty((_COLUMNS, len(TRAITS)), np.uint32)
    return numbers, scores, np.empty(cells * MOST_TAGS), np.zeros(tags), traits


@inlined
def _lattice(offers: Any, room: Any, codes: Ints) -> tuple[Ints, Ints, Floats]:
    numbers, scores, _, mass, _ = room
    lattice, none = (numbers[_STARTS, : len(codes) + 1], numbers[_TAGS], scores), codes[:0]
    fill(offers[0], offers[1], offers[2], codes, (none, none, none), mass, lattice)
    return lattice


@inlined
def _choose(lattice: Any, transitions: Any, room: Any, codes: Ints) -> None:
    (starts, tags, _), (numbers, _, deltas, _, _) = lattice, room
    place_states(starts, numbers[_PLACES])
    viterbi(lattice, transitions, (numbers[_PLACES], deltas), numbers[_PATH, : len(codes)])
    for i in range(len(codes)):
        codes[i] = tags[numbers[_PATH, i]]


@kernel
def tag_by_hmm(model: Any, room: Any, codes: Ints) -> None:
    offers, tag_weights, transitions = model
    starts, tags, scores = lattice = _lattice(offers, room, codes)
    for cell in range(starts[-1]):
        scores[cell] += tag_weights[tags[cell]]
    _choose(lattice, transitions, room, codes)


@kernel
def tag_by_weights(model: Any, room: Any, codes: Ints, unlisted: Traits) -> None:
    """`unlisted` has a row for each code below 0."""
    offers, listed, constraints, transitions = model
    lattice, traits, new = _lattice(offers, room, codes), room[-1][: len(codes)], 0
    for i in range(len(codes)):
        spelling = listed[codes[i]] if codes[i] >= 0 else unlisted[new]
        new += codes[i] < 0
        for trait in range(len(spelling)):
            traits[i, trait] = spelling[trait]
    add_lexical(lattice, codes, Rows(*offers[0]).counts, traits)
    weigh(lattice, traits, constraints, room[0][_CONTEXTS])
    _choose(lattice, transitions, room, codes)
