"""Learning the weights: an averaged perceptron over whole sentences (Collins 2002), with a margin.

Each sentence is tagged with a bonus for wrong tags. Where the result is wrong, the constraints on
the right tag gain a step, and those on the wrong one lose a step.
"""

from typing import NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import called, inlined, kernel
from nltk_ext.tag.decoding.lattice import PADS, Lattice
from nltk_ext.tag.decoding.viterbi import NO_TAG, Trellis, best_path, key_of, place_states
from nltk_ext.tag.decoding.weights import EMPTY, Weights, slot_of
from nltk_ext.tag.weighted.examples import UNOFFERED, Examples
from nltk_ext.tag.weighted.scoring import (
    MOST_CONTEXTS,
    find_contexts,
    key_for,
    likelihood_key,
    weigh_column,
)

# Only their ratio affects the tags. Their size makes e^score a fair measure of confidence.
STEP = 0.04
MARGIN = 1.6

_KEYS_PER_WORD = 2 * (MOST_CONTEXTS + 3)  # the most that one word's update can add
_key_of = inlined(key_of)


class _Model(NamedTuple):
    weights: Weights
    lateness: Floats  # at each weight's place, Σ step × time, from which its average follows


class _Room(NamedTuple):
    scores: Floats
    trellis: Trellis
    path: Ints
    contexts: Ints


class Perceptron:
    """The weights while they are learned, starting from `values` for `keys`."""

    def __init__(self, examples: Examples, keys: Ints, values: Floats) -> None:
        self._examples, self._time, self._count = examples, 0, len(keys)
        starts, (firsts, lasts) = examples.lattice.starts, examples.spans.T
        places = np.empty(len(starts), np.int64)
        place_states(starts, places)
        self._room = _Room(
            np.empty(len(examples.lattice.scores)),
            Trellis(places, np.empty((places[lasts] - places[firsts + 1]).max())),
            np.empty(len(starts), np.int64),
            np.empty(MOST_CONTEXTS, np.int64),
        )
        self._spare = _KEYS_PER_WORD * int((lasts - firsts).max())
        self._make_model(keys, values, np.zeros(len(keys)))

    def _make_model(self, keys: Ints, values: Floats, lateness: Floats) -> None:
        room = len(keys) + self._spare
        # The same keys go to the same slots both times.
        self._model = _Model(
            Weights.of(keys, values, room), Weights.of(keys, lateness, room).values
        )

    def _items(self) -> tuple[Ints, Floats, Floats]:
        weights, lateness = self._model
        slots = weights.slots()
        return weights.keys[slots], weights.values[slots + 1], lateness[slots + 1]

    def learn(self, sentences: Ints) -> None:
        """Take the sentences with these numbers in turn."""
        while len(sentences):
            free = self._model.weights.capacity() - self._count
            done, added = _learn(
                self._examples, sentences, self._model, self._room, self._time, free
            )
            self._time, self._count = self._time + done, self._count + added
            if len(sentences := sentences[done:]):
                self._make_model(*self._items())

    def averages(self) -> tuple[Ints, Floats]:
        """Each key, and its weight's mean over all the sentences so far."""
        keys, values, lateness = self._items()
        return keys, values - lateness / self._time


@called
def _move(model: _Model, key: int, step: float, time: int) -> int:
    """Returns 1 if the weight is new."""
    slot = np.int64(slot_of(model.weights, key))
    is_new = model.weights.keys[slot] == EMPTY
    model.weights.keys[slot] = key
    model.weights.values[slot + 1] += step
    model.lateness[slot + 1] += step * time
    return int(is_new)


@inlined
def _tag_with_margin(text: Examples, first: int, last: int, weights: Weights, room: _Room) -> None:
    lattice = text.lattice
    for i in range(first, last):
        room.scores[lattice.starts[i]] = 0.0
        if lattice.starts[i + 1] - lattice.starts[i] > 1:
            weigh_column(lattice, text.traits, weights, i, room.contexts, room.scores)
        if text.right[i] != UNOFFERED:
            room.scores[text.right[i]] -= MARGIN
    place_states(lattice.starts[first : last + 1], room.trellis.places[first : last + 1])
    scored = Lattice(lattice.starts, lattice.tags, room.scores)
    best_path(scored, weights, room.trellis, first, last, room.path)


@inlined
def _update(text: Examples, first: int, last: int, model: _Model, room: _Room, time: int) -> int:
    """Returns the number of new weights."""
    tags, path, added = text.lattice.tags, room.path, 0
    right = path[first], path[first], path[first + 1]
    for i in range(first + PADS, last):
        right = right[1], right[2], path[i] if text.right[i] == UNOFFERED else text.right[i]
        found = path[i - 2], path[i - 1], path[i]
        if found == right:
            continue
        for step, (a, b, c) in ((STEP, right), (-STEP, found)):
            added += _move(model, _key_of(tags[a], tags[b], tags[c]), step, time)
            if found[1:] != right[1:]:
                added += _move(model, _key_of(NO_TAG, tags[b], tags[c]), step, time)
            if found[2] != right[2]:
                key = likelihood_key(text.traits, i, text.lattice.scores[c])
                added += _move(model, key, step, time)
                for template in range(find_contexts(text.traits, i, room.contexts)):
                    added += _move(model, key_for(room.contexts[template], tags[c]), step, time)
    return added


@kernel
def _learn(
    text: Examples, sentences: Ints, model: _Model, room: _Room, time: int, free: int
) -> tuple[int, int]:
    """How many sentences were done before the `free` slots ran short, and the slots taken."""
    added = 0
    for done in range(len(sentences)):
        first, last = text.spans[sentences[done], 0], text.spans[sentences[done], 1]
        if added + _KEYS_PER_WORD * (last - first) > free:
            return done, added
        _tag_with_margin(text, first, last, model.weights, room)
        added += _update(text, first, last, model, room, time + done)
    return len(sentences), added
