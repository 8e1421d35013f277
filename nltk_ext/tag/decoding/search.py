"""What can be asked of a scored lattice: its best path, the next best, and posteriors."""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import kernel
from nltk_ext.tag.decoding.forward_backward import forward_backward
from nltk_ext.tag.decoding.lattice import Lattice, cells
from nltk_ext.tag.decoding.viterbi import Trellis, find_best_path, incoming, states_per_column
from nltk_ext.tag.decoding.weight_table import WeightTable


class Search:
    """Runs Viterbi's algorithm on a lattice, and keeps the trellis for further questions.

    :ivar path: the best cell of each column.
    """

    def __init__(self, lattice: Lattice, transitions: WeightTable) -> None:
        self.lattice, self._model = lattice, (lattice, transitions)
        offsets = np.empty(len(lattice.starts), np.int64)
        self._trellis: Any = Trellis(offsets, np.empty(states_per_column(lattice.starts).sum()))
        self.path: Ints = np.empty(len(offsets) - 1, np.int64)
        find_best_path(*self._model, self._trellis, self.path)

    def tags(self) -> Ints:
        """The tag of each column on the best path."""
        return self.lattice.tags[self.path]

    def posteriors(self) -> Floats:
        """For each cell, the probability that the path goes through it."""
        return self._forward_backward()[1]

    def probability(self) -> float:
        """P(best path | sentence): the product of P(a | b, c, sentence) along the path."""
        forward, path, prob = self._forward_backward()[0], self.path.tolist(), 1.0
        for i in range(2, len(path)):
            losses = self._losses(forward, i, path[i - 1], path[i])
            prob *= np.exp(-losses[path[i - 2]]) / np.exp(-np.array([*losses.values()])).sum()
        return float(prob)

    def best_previous(self, i: int, b: int, c: int) -> int:
        """The cell before b on the best path to the state (b, c), where c is in column i."""
        losses = self._losses(self._trellis, i, b, c)
        return min(losses, key=losses.__getitem__)

    def paths(self) -> Iterator[tuple[Ints, float]]:
        """Each path, the best first, with how far its score is below the best.

        Every path but the first ends as an earlier one does, differs from it in one column, and
        takes the best cells before that column. A heap holds these detours, the cheapest first.
        """
        best, order = self.path.tolist(), count()
        detours = [(0.0, next(order), len(best) - 2, best[-2], best)]
        while detours:
            loss, _, column, cell, earlier = heapq.heappop(detours)
            path = earlier.copy()
            path[column] = cell
            for i in range(column + 1, 1, -1):
                losses = self._losses(self._trellis, i, path[i - 1], path[i])
                path[i - 2] = min(losses, key=losses.__getitem__)
                for a in losses:
                    if a != path[i - 2]:
                        heapq.heappush(detours, (loss + losses[a], next(order), i - 2, a, path))
            yield np.array(path), loss

    def _forward_backward(self) -> tuple[Trellis, Floats]:
        """The forward algorithm's trellis, and the posterior of each cell."""
        offsets, deltas = self._trellis
        forward, probs = Trellis(offsets, np.empty(len(deltas))), np.zeros(len(self.lattice.tags))
        forward_backward(*self._model, forward, np.zeros(len(deltas)), probs)
        return forward, np.minimum(probs, 1, out=probs)

    def _losses(self, trellis: Trellis, i: int, b: int, c: int) -> dict[int, float]:
        """For each cell that can come before (b, c), how much worse it is than the best."""
        previous = cells(self.lattice, i - 2)
        scores = np.empty(len(previous))
        _incoming_scores(*self._model, trellis, i, b, c, scores)
        return dict(zip(previous, (scores.max() - scores).tolist(), strict=True))


@kernel
def _incoming_scores(
    lattice: Lattice,
    transitions: WeightTable,
    trellis: Trellis,
    i: int,
    b: int,
    c: int,
    scores: Floats,
) -> None:
    for n, a in enumerate(cells(lattice, i - 2)):
        scores[n] = incoming(lattice, transitions, trellis, i, a, b, c)
