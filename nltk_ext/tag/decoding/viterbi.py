"""Viterbi's algorithm, which the HMM, the weighted tagger and the English tagger all run.

    δ(b, c) = max over a of  δ(a, b) × P(c | a, b) × P(word | c)

Here a, b and c are candidate tags of three words in a row, and δ(b, c) is the probability of the
best path that ends in b and c. The code works with logarithms, so it adds where the formula
multiplies. The other two taggers put sums of learned weights in place of the HMM's logarithms.

A candidate is named by its cell in the `Lattice`, and a pair of cells (b, c) is a state.
"""

from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.tag.decoding.lattice import TAG_BITS, Lattice, cells
from nltk_ext.tag.decoding.weight_table import WeightTable, weight_of

NO_TAG = -1


class Trellis(NamedTuple):
    """The log δ of every state. Those that end in column i start at `deltas[offsets[i]]`."""

    offsets: Ints
    deltas: Floats


@inlined
def viterbi(lattice: Lattice, transitions: WeightTable, trellis: Trellis) -> None:
    """Fill in δ for every state, from the first word to the last."""
    tags, deltas = lattice.tags, trellis.deltas
    for i in range(1, len(lattice.starts) - 1):
        if restart_if_certain(trellis, i):
            continue
        for c in cells(lattice, i):
            emission = lattice.scores[c]
            # log P(c | a, b) is kept as three terms, which `hmm.transitions` explains.
            unigram = ngram_weight(transitions, NO_TAG, NO_TAG, tags[c])
            for b in cells(lattice, i - 1):
                bigram = unigram + ngram_weight(transitions, NO_TAG, tags[b], tags[c])
                best = -np.inf
                for a in cells(lattice, i - 2):
                    transition = bigram + ngram_weight(transitions, tags[a], tags[b], tags[c])
                    delta = deltas[state(lattice, trellis, i - 1, a, b)]
                    best = max(best, delta + transition + emission)
                deltas[state(lattice, trellis, i, b, c)] = best


@inlined
def backtrace(lattice: Lattice, transitions: WeightTable, trellis: Trellis, path: Ints) -> None:
    """Put the best cell of each column in `path`, from the last word back to the first.

    No back-pointers are stored. It is quicker to find them again for the few states on the path.
    """
    last = len(path) - 1
    path[last - 1], path[last] = lattice.starts[last - 1], lattice.starts[last]
    for i in range(last, 1, -1):
        path[i - 2], best = lattice.starts[i - 2], -np.inf
        if len(cells(lattice, i - 2)) > 1:
            for a in cells(lattice, i - 2):
                score = incoming(lattice, transitions, trellis, i, a, path[i - 1], path[i])
                if score > best:
                    path[i - 2], best = a, score


@kernel
def find_best_path(
    lattice: Lattice, transitions: WeightTable, trellis: Trellis, path: Ints
) -> None:
    """Lay the states out in the trellis, run the algorithm, and put the best cells in `path`."""
    trellis.offsets[1] = 0
    for i in range(1, len(path)):
        states = len(cells(lattice, i - 1)) * len(cells(lattice, i))
        trellis.offsets[i + 1] = trellis.offsets[i] + states
    viterbi(lattice, transitions, trellis)
    backtrace(lattice, transitions, trellis, path)


def states_per_column(starts: Ints) -> Ints:
    """How many states end in each column but the first. A trellis needs room for their sum."""
    widths = starts[1:] - starts[:-1]
    return widths[:-1] * widths[1:]


@inlined
def state(lattice: Lattice, trellis: Trellis, i: int, b: int, c: int) -> int:
    """The index in `trellis.deltas` of the state (b, c), where c is in column i."""
    before, first = lattice.starts[i - 1], lattice.starts[i]
    return int(trellis.offsets[i] + (c - first) * (first - before) + (b - before))


@inlined
def restart_if_certain(trellis: Trellis, i: int) -> bool:
    """If column i has only one state, set its log δ to 0 and return True.

    Every path goes through such a state, so what came before it favours none of them. Starting
    again saves work, and makes a sentence's scores the same in a batch as they are alone.
    """
    if trellis.offsets[i + 1] - trellis.offsets[i] > 1:
        return False
    trellis.deltas[trellis.offsets[i]] = 0.0
    return True


@inlined
def incoming(
    lattice: Lattice, transitions: WeightTable, trellis: Trellis, i: int, a: int, b: int, c: int
) -> float:
    """The score of reaching (b, c) from a, without the terms that are the same for every a."""
    trigram = ngram_weight(transitions, lattice.tags[a], lattice.tags[b], lattice.tags[c])
    return float(trellis.deltas[state(lattice, trellis, i - 1, a, b)] + trigram)


@inlined
def ngram_weight(transitions: WeightTable, a: int, b: int, c: int) -> float:
    """The weight of an n-gram of tags. A transition adds a unigram's, bigram's and trigram's."""
    return weight_of(transitions, ngram_key(a, b, c))


@inlined
def ngram_key(a: Any, b: Any, c: Any) -> Any:
    """Three tags, or arrays of them, packed in one key. A shorter n-gram starts with NO_TAG."""
    return (a + 1 << TAG_BITS | b + 1) << TAG_BITS | c + 1
