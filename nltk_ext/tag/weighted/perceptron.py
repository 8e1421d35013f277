"""Learning the weights: an averaged perceptron over whole sentences (Collins 2002), with a margin.

Each sentence is tagged with the weights so far, while the gold tags have a handicap of MARGIN.
Where the guess is wrong, each feature's weight for the gold tag gains a STEP, and its weight for
the guess loses one. The model keeps the average that each weight had over all the sentences.
"""

from typing import NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import called, inlined, kernel
from nltk_ext.tag.decoding.lattice import PADS, Lattice, cells
from nltk_ext.tag.decoding.viterbi import (
    NO_TAG,
    Trellis,
    find_best_path,
    ngram_key,
    states_per_column,
)
from nltk_ext.tag.decoding.weight_table import EMPTY, WeightTable, slot_of
from nltk_ext.tag.weighted.examples import NO_CANDIDATE, Examples
from nltk_ext.tag.weighted.scoring import (
    extract_features,
    feature_space,
    lexicon_key,
    score_candidates,
    weight_key,
)

# Only their ratio affects the tags. Their size makes e^score a fair measure of confidence.
STEP = 0.04
MARGIN = 1.6


class _Model(NamedTuple):
    weights: WeightTable
    timed_steps: Floats  # Σ step × time for each weight, at its index in `weights.values`


class _Scratch(NamedTuple):
    scores: Floats
    trellis: Trellis
    path: Ints
    features: Ints


class Perceptron:
    """The weights while they are learned, starting from `values` for `keys`."""

    def __init__(self, examples: Examples, keys: Ints, values: Floats) -> None:
        self._examples, self._time, self._count = examples, 0, len(keys)
        starts, (firsts, lasts) = examples.lattice.starts, examples.spans.T
        states, longest = np.append(0, states_per_column(starts).cumsum()), (lasts - firsts).max()
        self._scratch = _Scratch(
            np.empty(len(examples.lattice.scores)),
            Trellis(
                np.empty(longest + 1, np.int64),
                np.empty((states[lasts - 1] - states[firsts]).max()),
            ),
            np.empty(len(starts), np.int64),
            feature_space(examples.attributes),
        )
        self._spare = _keys_per_word(self._scratch) * int(longest)
        self._make_model(keys, values, np.zeros(len(keys)))

    def learn(self, sentences: Ints) -> None:
        """Tag the sentences with these numbers in turn, and update the weights after each."""
        while len(sentences):
            free = self._model.weights.capacity() - self._count
            done, added = _learn(
                self._examples, sentences, self._model, self._scratch, self._time, free
            )
            self._time, self._count = self._time + done, self._count + added
            if len(sentences := sentences[done:]):  # the table is full, so make a larger one
                self._make_model(*self._items())

    def averages(self) -> tuple[Ints, Floats]:
        """Each key, and its weight's mean over all the sentences so far."""
        keys, values, timed_steps = self._items()
        return keys, values - timed_steps / self._time

    def _make_model(self, keys: Ints, values: Floats, timed_steps: Floats) -> None:
        room = len(keys) + self._spare
        # The same keys go to the same slots in both tables.
        self._model = _Model(
            WeightTable.of(keys, values, room), WeightTable.of(keys, timed_steps, room).values
        )

    def _items(self) -> tuple[Ints, Floats, Floats]:
        weights, timed_steps = self._model
        slots = 2 * np.flatnonzero(weights.keys[::2])
        return weights.keys[slots], weights.values[slots + 1], timed_steps[slots + 1]


@inlined
def _keys_per_word(scratch: _Scratch) -> int:
    """The most weights that one word's update can add."""
    return 2 * (len(scratch.features) + 3)


@kernel
def _learn(
    text: Examples, sentences: Ints, model: _Model, scratch: _Scratch, time: int, free: int
) -> tuple[int, int]:
    """Returns how many sentences were done before the `free` slots ran short, and those taken."""
    added = 0
    for done in range(len(sentences)):
        first, last = text.spans[sentences[done], 0], text.spans[sentences[done], 1]
        if added + _keys_per_word(scratch) * (last - first) > free:
            return done, added
        _predict(text, first, last, model.weights, scratch)
        added += _update(text, first, last, model, scratch, time + done)
    return len(sentences), added


@inlined
def _predict(
    text: Examples, first: int, last: int, weights: WeightTable, scratch: _Scratch
) -> None:
    """Put the guess for the columns from `first` up to `last` in `scratch.path`."""
    lattice, scores = text.lattice, scratch.scores
    for i in range(first, last):
        scores[lattice.starts[i]] = 0.0
        if len(cells(lattice, i)) > 1:
            score_candidates(lattice, text.attributes, weights, i, scratch.features, scores)
        if text.gold[i] != NO_CANDIDATE:
            scores[text.gold[i]] -= MARGIN
    sentence = Lattice(lattice.starts[first : last + 1], lattice.tags, scores)
    find_best_path(sentence, weights, scratch.trellis, scratch.path[first:last])


@inlined
def _update(
    text: Examples, first: int, last: int, model: _Model, scratch: _Scratch, time: int
) -> int:
    """Move the weights towards the gold tags and away from the guess. Returns how many are new."""
    tags, path, features, added = text.lattice.tags, scratch.path, scratch.features, 0
    gold = path[first], path[first], path[first + 1]  # the cells of the last three words
    for i in range(first + PADS, last):
        gold = gold[1], gold[2], path[i] if text.gold[i] == NO_CANDIDATE else text.gold[i]
        guess = path[i - 2], path[i - 1], path[i]
        if guess == gold:
            continue
        for step, (a, b, c) in ((STEP, gold), (-STEP, guess)):
            added += _add_step(model, ngram_key(tags[a], tags[b], tags[c]), step, time)
            if guess[1:] != gold[1:]:
                added += _add_step(model, ngram_key(NO_TAG, tags[b], tags[c]), step, time)
            if guess[2] != gold[2]:
                key = lexicon_key(text.attributes, i, text.lattice.scores[c])
                added += _add_step(model, key, step, time)
                for n in range(extract_features(text.attributes, i, features)):
                    added += _add_step(model, weight_key(features[n], tags[c]), step, time)
    return added


@called
def _add_step(model: _Model, key: int, step: float, time: int) -> int:
    """Change one weight. Returns 1 if it is new to the table, and otherwise 0."""
    slot = np.int64(slot_of(model.weights, key))
    is_new = model.weights.keys[slot] == EMPTY
    model.weights.keys[slot] = key
    model.weights.values[slot + 1] += step
    model.timed_steps[slot + 1] += step * time
    return int(is_new)
