"""The forward-backward algorithm, which gives P(tag | sentence). The names are as in `viterbi`."""

import numpy as np

from nltk_ext.core.arrays import Floats
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.tag.decoding.lattice import Lattice, cells
from nltk_ext.tag.decoding.viterbi import (
    NO_TAG,
    Trellis,
    incoming,
    ngram_weight,
    restart_if_certain,
    state,
)
from nltk_ext.tag.decoding.weight_table import WeightTable


@kernel
def forward_backward(
    lattice: Lattice, transitions: WeightTable, trellis: Trellis, state_probs: Floats, probs: Floats
) -> None:
    """Add P(cell | sentence) to `probs` and P(state | sentence) to `state_probs`, both zeros."""
    tags, columns = lattice.tags, len(lattice.starts) - 1
    # Forward: Viterbi's recurrence, with a sum over the paths in place of their maximum.
    for i in range(1, columns):
        if restart_if_certain(trellis, i):
            state_probs[trellis.offsets[i]] = 1.0
            continue
        for c in cells(lattice, i):
            for b in cells(lattice, i - 1):
                total = _all_incoming(lattice, transitions, trellis, i, b, c)
                total += ngram_weight(transitions, NO_TAG, NO_TAG, tags[c])
                total += ngram_weight(transitions, NO_TAG, tags[b], tags[c])
                trellis.deltas[state(lattice, trellis, i, b, c)] = total + lattice.scores[c]
    # Backward: each state divides its probability among the states that lead to it.
    for i in range(columns - 1, 1, -1):
        is_certain = trellis.offsets[i] - trellis.offsets[i - 1] == 1  # the state before
        for c in cells(lattice, i):
            for b in cells(lattice, i - 1):
                prob = state_probs[state(lattice, trellis, i, b, c)]
                probs[c] += prob
                if not is_certain:
                    total = _all_incoming(lattice, transitions, trellis, i, b, c)
                    for a in cells(lattice, i - 2):
                        share = np.exp(incoming(lattice, transitions, trellis, i, a, b, c) - total)
                        state_probs[state(lattice, trellis, i - 1, a, b)] += prob * share


@inlined
def _all_incoming(
    lattice: Lattice, transitions: WeightTable, trellis: Trellis, i: int, b: int, c: int
) -> float:
    """The logarithm of the sum of e^`incoming` over every a."""
    total = -np.inf
    for a in cells(lattice, i - 2):
        total = np.logaddexp(total, incoming(lattice, transitions, trellis, i, a, b, c))
    return total
