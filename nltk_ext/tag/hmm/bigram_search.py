"""The search of a bigram model whose transitions are a matrix.

    δ(b) = max over a of δ(a) × P(b | a) × P(word | b)

`decoding.viterbi` has a state for each pair of tags, which suits a few candidates a word. Given
tables may offer every tag for every word, and there the pairs would be tens of times slower.
"""

from typing import Any

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import kernel
from nltk_ext.tag.decoding.lattice import Lattice, cells
from nltk_ext.tag.decoding.search import Search
from nltk_ext.tag.hmm.baum_welch import Counts, add_expected_counts, forward

ALMOST_ZERO = 1e-140  # in place of 0, so that a sentence with no possible path has a best one


class BigramSearch(Search):
    """A `Search` whose trellis has one number for each cell.

    :param transitions: the matrix A with no zeros, and `log_transitions` its logarithms.
    :param emissions: P(word | tag), with a row for each column of the lattice. None is all zeros.
    """

    def __init__(self, transitions: Floats, log_transitions: Floats, emissions: Floats) -> None:
        self._A, self._log_A, self._B = transitions, log_transitions, emissions
        self._cells = np.flatnonzero(emissions > 0)
        starts = self._cells.searchsorted(np.arange(len(emissions) + 1) * len(transitions))
        scores = np.log(emissions.take(self._cells))
        self.lattice = Lattice(starts, self._cells % len(transitions), scores)
        self._trellis, self.path = np.zeros(len(scores)), np.empty(len(emissions), np.int64)
        pointers = np.zeros(len(scores), np.int64)
        _viterbi(self.lattice, log_transitions, self._trellis, pointers, self.path)

    def _forward_backward(self) -> tuple[Any, Floats]:
        # Only the ratios within a row matter, and with its greatest at 1 nothing underflows.
        A, B, words = self._A, self._B / self._B.max(axis=1, keepdims=True), np.arange(len(self._B))
        alphas, scales = forward(A, B, words)
        counts = Counts(np.zeros(A.shape), np.zeros(B.shape))
        add_expected_counts(A, B, words, alphas, scales, counts)
        with np.errstate(divide="ignore"):
            log_alphas = np.log(alphas.take(self._cells))
        return log_alphas, np.minimum(counts.emissions.take(self._cells), 1)

    def _losses(self, trellis: Any, i: int, b: int, c: int) -> dict[int, float]:
        previous, tags = cells(self.lattice, i - 2), self.lattice.tags
        scores = trellis[previous] + self._log_A[tags[previous], tags[b]]
        return dict(zip(previous, (scores.max() - scores).tolist(), strict=True))


@kernel
def _viterbi(lattice: Lattice, log_A: Floats, deltas: Floats, pointers: Ints, path: Ints) -> None:
    """Fill in each cell's log δ and back-pointer, and put the best path in `path`."""
    for i in range(1, len(path)):
        for b in cells(lattice, i):
            best, pointer = -np.inf, lattice.starts[i - 1]
            for a in cells(lattice, i - 1):
                score = deltas[a] + log_A[lattice.tags[a], lattice.tags[b]]
                if score > best:
                    best, pointer = score, a
            # Every path goes through a column's only cell, so δ can start again there.
            deltas[b] = best + lattice.scores[b] if len(cells(lattice, i)) > 1 else 0.0
            pointers[b] = pointer
    path[-1] = len(deltas) - 1
    for i in range(len(path) - 1, 0, -1):
        path[i - 1] = pointers[path[i]]
