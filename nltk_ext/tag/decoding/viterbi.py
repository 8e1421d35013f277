"""The kernels that search a lattice.

A path's score is the sum of its cells' scores and of the weights of its pairs and triples of tags.
A state is two cells b and c in neighbouring columns. Column i's states lie in `deltas` from
`places[i]` on, those with the same c together.
"""

from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import called, inlined, kernel
from nltk_ext.tag.decoding.lattice import TAG_BITS, Lattice
from nltk_ext.tag.decoding.weights import Weights, weight_of

NO_TAG = -1


class Trellis(NamedTuple):
    """δ is the best score of a path up to a state, less a number that a whole column shares."""

    places: Ints
    deltas: Floats


def key_of(a: Any, b: Any, c: Any) -> Any:
    """Three tags as one key. For a pair, `a` is NO_TAG."""
    return (a + 1 << TAG_BITS | b + 1) << TAG_BITS | c + 1


_key_of = inlined(key_of)


@inlined
def _width(lattice: Lattice, i: int) -> int:
    return int(lattice.starts[i + 1] - lattice.starts[i])


@kernel
def place_states(starts: Ints, places: Ints) -> int:
    """Fill `places`, and return the number of states."""
    places[0] = places[1] = 0
    for i in range(1, len(starts) - 1):
        places[i + 1] = places[i] + (starts[i] - starts[i - 1]) * (starts[i + 1] - starts[i])
    return int(places[len(starts) - 1])


@inlined
def _arriving(
    lattice: Lattice, weights: Weights, trellis: Trellis, i: int, a: int, b: int, c: int
) -> float:
    """δ(a, b) and the weight of (a, b, c). Each is a place in its column, and c's column is i."""
    starts, tags = lattice.starts, lattice.tags
    key = _key_of(tags[starts[i - 2] + a], tags[starts[i - 1] + b], tags[starts[i] + c])
    state = trellis.places[i - 1] + b * _width(lattice, i - 2) + a
    return float(trellis.deltas[state] + weight_of(weights, key))


@inlined
def _own(lattice: Lattice, weights: Weights, i: int, b: int, c: int) -> float:
    """What a state adds to every path through it."""
    before, cell = lattice.starts[i - 1] + b, lattice.starts[i] + c
    pair = _key_of(NO_TAG, lattice.tags[before], lattice.tags[cell])
    return float(lattice.scores[cell] + weight_of(weights, pair))


@inlined
def _log_add(x: float, y: float) -> float:
    return float(max(x, y) + np.log1p(np.exp(-abs(x - y))))


@inlined
def _sweep(
    lattice: Lattice, weights: Weights, trellis: Trellis, first: int, last: int, sums: bool
) -> None:
    """δ(b, c) = max over a of δ(a, b) + score(a, b, c). With `sums`, the forward algorithm."""
    for i in range(first + 1, last):
        state = trellis.places[i]
        if trellis.places[i + 1] == state + 1:  # every path goes through it, so start afresh
            trellis.deltas[state] = 0.0
            continue
        for c in range(_width(lattice, i)):
            for b in range(_width(lattice, i - 1)):
                delta = _arriving(lattice, weights, trellis, i, 0, b, c)
                for a in range(1, _width(lattice, i - 2)):
                    other = _arriving(lattice, weights, trellis, i, a, b, c)
                    delta = _log_add(delta, other) if sums else max(delta, other)
                trellis.deltas[state] = delta + _own(lattice, weights, i, b, c)
                state += 1


@called
def best_path(
    lattice: Lattice, weights: Weights, trellis: Trellis, first: int, last: int, path: Ints
) -> None:
    """Viterbi: put the best cell of each column from `first` up to `last` in `path`."""
    _sweep(lattice, weights, trellis, first, last, False)
    b = c = 0
    path[last - 1], path[last - 2] = lattice.starts[last - 1], lattice.starts[last - 2]
    for i in range(last - 1, first + 1, -1):
        best, best_score = 0, -np.inf
        if _width(lattice, i - 2) > 1:
            for a in range(_width(lattice, i - 2)):
                score = _arriving(lattice, weights, trellis, i, a, b, c)
                best, best_score = a if score > best_score else best, max(score, best_score)
        path[i - 2], b, c = lattice.starts[i - 2] + best, best, b


@kernel
def viterbi(lattice: Any, weights: Any, trellis: Any, path: Ints) -> None:
    """`best_path` for a whole lattice. Plain tuples are quicker to pass than named ones."""
    best_path(Lattice(*lattice), Weights(*weights), Trellis(*trellis), 0, len(path), path)


@kernel
def regrets(
    parts: Any, weight_parts: Any, room: Any, i: int, b: int, c: int, found: Floats
) -> None:
    """For each way a into the state (b, c) of column i, how much worse it is than the best."""
    lattice, weights, trellis = Lattice(*parts), Weights(*weight_parts), Trellis(*room)
    best = -np.inf
    for a in range(len(found)):
        found[a] = _arriving(lattice, weights, trellis, i, a, b, c)
        best = max(best, found[a])
    for a in range(len(found)):
        found[a] = best - found[a]


@kernel
def forward_backward(
    parts: Any, weight_parts: Any, room: Any, through: Floats, probs: Floats
) -> None:
    """Add P(cell | sentence) to `probs`, and P(state | sentence) to `through`. Both start at 0."""
    lattice, weights, trellis = Lattice(*parts), Weights(*weight_parts), Trellis(*room)
    columns = len(lattice.starts) - 1
    _sweep(lattice, weights, trellis, 0, columns, True)
    for i in range(columns - 1, 1, -1):
        state = trellis.places[i]
        if trellis.places[i + 1] == state + 1:
            through[state] = 1.0
        for c in range(_width(lattice, i)):
            for b in range(_width(lattice, i - 1)):
                probs[lattice.starts[i] + c] += through[state]
                _share_out(lattice, weights, trellis, i, b, c, through[state], through)
                state += 1


@inlined
def _share_out(
    lattice: Lattice,
    weights: Weights,
    trellis: Trellis,
    i: int,
    b: int,
    c: int,
    prob: float,
    through: Floats,
) -> None:
    """Give a state's probability to the states before it, each by its share of the way in."""
    ways = _width(lattice, i - 2)
    total = _arriving(lattice, weights, trellis, i, 0, b, c)
    for a in range(1, ways):
        total = _log_add(total, _arriving(lattice, weights, trellis, i, a, b, c))
    for a in range(ways):
        share = np.exp(_arriving(lattice, weights, trellis, i, a, b, c) - total)
        through[trellis.places[i - 1] + b * ways + a] += prob * share
