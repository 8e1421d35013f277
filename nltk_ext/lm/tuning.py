"""Finding the parameters under which held-out sentences are likeliest."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.lm.counting.levels import Level, around
from nltk_ext.lm.counting.sentences import Sentences, read_sentences
from nltk_ext.lm.scoring.lookup import BREAK, Backoff, raise_order
from nltk_ext.lm.scoring.scorer import Scorer, log2

Smoothing = Callable[[Level, Floats, Floats], tuple[Floats, Floats]]  # CountedModel._smooth

_SWEEPS = 8
_ENOUGH = 2e-5  # bits a word


class Events(NamedTuple):
    """Predictions. For each order from 2: the place of each one's context, and of its n-gram.

    In place of either stands ABSENT or BREAK if the trie has none.
    """

    words: Ints
    contexts: list[Ints]
    ngrams: list[Ints]


class Knob(NamedTuple):
    """The parameters at `index`, which move together between two bounds."""

    index: Any
    low: float
    high: float


def held_out_events(scorer: Scorer, held_out: Sentences) -> Events:
    """The predictions in `held_out`."""
    batches = list(read_sentences(held_out, scorer.words, scorer.padding))
    if not any(scorer.predicted(batch).any() for batch in batches):
        raise InvalidValueError("held_out is empty, or is an iterator that was already used")
    lead = np.full(scorer.order, BREAK)
    ids = np.concatenate([lead, *(batch.ids for batch in batches)])
    predicted = np.concatenate([lead == 0, *map(scorer.predicted, batches)])
    events = Events(ids[predicted], [], [])
    at_each_place = ids
    for n in range(2, scorer.order + 1):
        contexts = at_each_place[:-1][predicted[n - 1 :]]
        at_each_place = scorer.trie.children(at_each_place, ids[n - 1 :])
        nodes = at_each_place[predicted[n - 1 :]]
        events.contexts.append(contexts - (contexts >= 0) * scorer.trie.starts[n - 2])
        events.ngrams.append(nodes - (nodes >= 0) * scorer.trie.starts[n - 1])
    return events


class Likelihood:
    """The mean log₂ P of events, as a function of the parameters."""

    def __init__(
        self, smooth: Smoothing, levels: list[Level], events: Events, like: Backoff
    ) -> None:
        # Only the contexts of the events matter, so only those are smoothed again and again.
        used = [np.unique(contexts[contexts >= 0]) for contexts in events.contexts]
        self._levels, places = around(levels, used)
        self._contexts = [
            np.where(contexts >= 0, own.searchsorted(contexts), contexts)
            for own, contexts in zip(used, events.contexts, strict=True)
        ]
        self._ngrams = [
            np.append(own, [BREAK, BREAK + 1])[ngrams]
            for own, ngrams in zip(places[1:], events.ngrams, strict=True)
        ]
        self._smooth, self._words, self._like = smooth, events.words, like
        self._last: list[tuple[bytes, Floats, Floats]] = []  # for each level

    def __call__(self, parameters: Floats) -> float:
        for i, level in enumerate(self._levels):
            if i < len(self._last) and self._last[i][0] == parameters[i].tobytes():
                continue
            del self._last[i:]
            lower = self._last[-1][1] if i else np.zeros(0)
            probs, weights = self._smooth(level, lower, parameters[i])
            of_events = self._last[-1][2].copy() if i else probs[self._words]
            if i:
                # The kernel reads a probability even for an unseen n-gram, so there must be one.
                model = self._like._replace(
                    probs=probs if len(probs) else np.zeros(1),
                    weights=np.append(weights, self._like.weights[-1]),
                )
                raise_order(model, self._contexts[i - 1], self._ngrams[i - 1], of_events)
            self._last.append((parameters[i].tobytes(), probs, of_events))
        return float(log2(self._last[-1][2]).mean())


def maximise(objective: Callable[[Floats], float], start: Floats, knobs: Sequence[Knob]) -> Floats:
    """The best parameters that turning one knob at a time finds. They are no worse than `start`."""
    parameters, best = start.copy(), objective(start)
    for sweep in range(_SWEEPS):
        before = best
        for knob in knobs:
            best = _turn(objective, parameters, knob, best, step=0.5 / (1 + sweep))
        if best - before < _ENOUGH:
            break
    return parameters


def _turn(
    objective: Callable[[Floats], float], parameters: Floats, knob: Knob, best: float, step: float
) -> float:
    """Set the knob to the top of a parabola through three tries, on a scale of log-odds."""

    def value_at(x: float) -> float:
        return float(knob.low + (knob.high - knob.low) / (1 + np.exp(-x)))

    def attempt(value: float) -> float:
        if value not in tried:
            parameters[knob.index] = value
            tried[value] = objective(parameters)
        return tried[value]

    current = float(np.ravel(parameters[knob.index])[0])
    tried = {current: best}
    inside = knob.low < current < knob.high
    x = float(np.log((current - knob.low) / (knob.high - current))) if inside else -2.0
    tries = value_at(x - step), current if inside else value_at(x), value_at(x + step)
    left, middle, right = map(attempt, tries)
    slope, bend = (right - left) / 2, 2 * middle - left - right
    move = np.clip(slope / bend * step, -3, 3) if bend > 0 else np.sign(slope) * 2
    attempt(value_at(x + move))
    parameters[knob.index] = chosen = max(tried, key=tried.__getitem__)
    return tried[chosen]
