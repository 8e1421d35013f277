"""The weighted tagger's kernels in one call: for a sentence, calls cost more than the work."""

from typing import Any

import numpy as np

from nltk_ext.core.arrays import Ints
from nltk_ext.core.jit import kernel
from nltk_ext.tag.lattice import MOST_TAGS, Rows, fill
from nltk_ext.tag.traits import TRAITS, Traits, add_lexical
from nltk_ext.tag.viterbi import place_states, viterbi
from nltk_ext.tag.weighing import weigh

MOST_COLUMNS = 128


def room_for(tags: int) -> tuple[Any, ...]:
    """The arrays in which `best_tags` works. A thread uses the same ones for each sentence."""
    cells = MOST_COLUMNS * MOST_TAGS
    numbers, scores = np.empty((5, cells), np.int64), np.empty(cells)
    traits = np.empty((MOST_COLUMNS, len(TRAITS)), np.uint32)
    return numbers, scores, np.empty(cells * MOST_TAGS), np.zeros(tags), traits


@kernel
def best_tags(model: Any, room: Any, codes: Ints, unlisted: Traits) -> None:
    """Put each column's tag in place of its code. `unlisted` has a row for each code below 0."""
    (rows, clues, mixture), listed, constraints, transitions = model
    numbers, scores, deltas, mass, traits = room
    count, new = len(codes), 0
    starts, tags, places, path = numbers[0, : count + 1], numbers[1], numbers[2], numbers[3]
    cells, any_tag = (starts, tags, scores), (path[:0], path[:0], path[:0])
    fill(rows, clues, mixture, codes, any_tag, mass, cells)
    for i in range(count):
        spelling = listed[codes[i]] if codes[i] >= 0 else unlisted[new]
        new += codes[i] < 0
        for trait in range(len(spelling)):
            traits[i, trait] = spelling[trait]
    add_lexical(cells, codes, Rows(*rows).counts, traits)
    weigh(cells, traits[:count], constraints, numbers[4])
    place_states(starts, places)
    viterbi(cells, transitions, (places, deltas), path[:count])
    for i in range(count):
        codes[i] = tags[path[i]]
