"""All of a tagger's kernels in one call, since for one sentence the calls cost more than the work.

Each kernel here takes the ids of a sentence's words, and overwrites them with the best tags.
"""

from typing import Any

import numpy as np

from nltk_ext.core.arrays import Ints
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.tag.decoding.lattice import MOST_TAGS, PADS, AllowedTags, Lattice, fill_lattice
from nltk_ext.tag.decoding.viterbi import Trellis, find_best_path
from nltk_ext.tag.hmm.emissions import score_emissions
from nltk_ext.tag.weighted.features import ATTRIBUTES, Attributes, add_lexical_attributes
from nltk_ext.tag.weighted.scoring import score_lattice

MOST_WORDS = 120

_COLUMNS = MOST_WORDS + 2 * PADS
_STARTS, _TAGS, _OFFSETS, _PATH, _FEATURES = _ROWS = range(5)


def scratch_space(tags: int) -> tuple[Any, ...]:
    """The arrays to work in, for a tagger with so many tags. Each thread reuses its own."""
    cells = _COLUMNS * MOST_TAGS
    numbers, scores = np.empty((len(_ROWS), cells), np.int64), np.empty(cells)
    attributes = np.empty((_COLUMNS, len(ATTRIBUTES)), np.uint32)
    return numbers, scores, np.empty(cells * MOST_TAGS), np.zeros(tags), attributes


@kernel
def tag_by_hmm(model: Any, scratch: Any, ids: Ints) -> None:
    candidates, log_word_counts, log_tag_counts, transitions = model
    lattice = _lattice(candidates, scratch, ids)
    score_emissions(lattice, ids, log_word_counts, log_tag_counts)
    _choose(lattice, transitions, scratch, ids)


@kernel
def tag_by_weights(model: Any, scratch: Any, ids: Ints, unlisted: Attributes) -> None:
    """`unlisted` has the attributes of the words that the lexicon lacks, in their order."""
    candidates, listed, weights, transitions = model
    lattice, attributes, new = _lattice(candidates, scratch, ids), scratch[-1][: len(ids)], 0
    for i in range(len(ids)):
        spelling = listed[ids[i]] if ids[i] >= 0 else unlisted[new]
        new += ids[i] < 0
        for attribute in range(len(spelling)):
            attributes[i, attribute] = spelling[attribute]
    add_lexical_attributes(lattice, ids, candidates.lexicon.counts, attributes)
    score_lattice(lattice, attributes, weights, scratch[0][_FEATURES])
    _choose(lattice, transitions, scratch, ids)


@inlined
def _lattice(candidates: Any, scratch: Any, ids: Ints) -> Lattice:
    numbers, scores, _, counts, _ = scratch
    lattice, empty = Lattice(numbers[_STARTS, : len(ids) + 1], numbers[_TAGS], scores), ids[:0]
    fill_lattice(candidates, ids, AllowedTags(empty, empty, empty), counts, lattice)
    return lattice


@inlined
def _choose(lattice: Lattice, transitions: Any, scratch: Any, ids: Ints) -> None:
    (_, tags, _), (numbers, _, deltas, _, _) = lattice, scratch
    find_best_path(
        lattice, transitions, Trellis(numbers[_OFFSETS], deltas), numbers[_PATH, : len(ids)]
    )
    for i in range(len(ids)):
        ids[i] = tags[numbers[_PATH, i]]
