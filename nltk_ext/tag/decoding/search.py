"""What can be asked of a scored lattice: its best path, the next best, and posteriors."""

import heapq
from collections.abc import Iterator
from itertools import count

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.tag.decoding.lattice import Lattice
from nltk_ext.tag.decoding.viterbi import forward_backward, place_states, regrets, viterbi
from nltk_ext.tag.decoding.weights import Weights


class Search:
    """Viterbi's search through a lattice.

    :ivar path: the best cell of each column.
    """

    def __init__(self, lattice: Lattice, weights: Weights) -> None:
        self.lattice, self._weights = lattice, weights
        places = np.empty(len(lattice.starts), np.int64)
        self._trellis = places, np.empty(place_states(lattice.starts, places))
        self.path: Ints = np.empty(len(places) - 1, np.int64)
        viterbi(tuple(lattice), tuple(weights), self._trellis, self.path)

    def posteriors(self) -> Floats:
        """For each cell, the share of all paths' e^score that goes through it."""
        return self._forward_backward()[1]

    def probability(self) -> float:
        """The best path's share of all paths' e^score."""
        forward, path = self._forward_backward()[0], (self.path - self.lattice.starts[:-1]).tolist()
        prob = 1.0
        for i in range(2, len(path)):
            ways = np.exp(-self._regrets(forward, i, path[i - 1], path[i]))
            prob *= ways[path[i - 2]] / ways.sum()
        return float(prob)

    def best_way(self, i: int, b: int, c: int) -> int:
        """The best a before the state (b, c). They are places in the columns i − 2, i − 1 and i."""
        return int(self._regrets(self._trellis, i, b, c).argmin())

    def _forward_backward(self) -> tuple[tuple[Ints, Floats], Floats]:
        places, deltas = self._trellis
        probs, through = np.zeros(len(self.lattice.tags)), np.zeros(len(deltas))
        forward = places, np.empty(len(deltas))
        forward_backward(tuple(self.lattice), tuple(self._weights), forward, through, probs)
        return forward, np.minimum(probs, 1, out=probs)

    def _regrets(self, trellis: tuple[Ints, Floats], i: int, b: int, c: int) -> Floats:
        found = np.empty(self.lattice.starts[i - 1] - self.lattice.starts[i - 2])
        regrets(tuple(self.lattice), tuple(self._weights), trellis, i, b, c, found)
        return found

    def paths(self) -> Iterator[tuple[Ints, float]]:
        """Each path, the best first, with how far its score is below the best.

        A path is an earlier one's end, one step aside, and then the best way back to the start.
        """
        columns, order = len(self.path), count()
        waiting = [(0.0, next(order), columns - 2, 0, [0] * columns)]
        while waiting:
            loss, _, turn, aside, earlier = heapq.heappop(waiting)
            path = earlier.copy()
            path[turn] = aside
            for i in range(turn + 1, 1, -1):
                ways = self._regrets(self._trellis, i, path[i - 1], path[i]).tolist()
                path[i - 2] = ways.index(0)
                for a, regret in enumerate(ways):
                    if a != path[i - 2]:
                        heapq.heappush(waiting, (loss + regret, next(order), i - 2, a, path))
            yield self.lattice.starts[:-1] + path, loss
