"""Finding the parameters under which held-out sentences are likeliest."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Bools, Floats, Ints
from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.preparation import Preparation, joint_preparation, peek_preparation
from nltk_ext.lm.counting.levels import Level, restricted_to_contexts
from nltk_ext.lm.counting.sentences import UNK, Sentences, batches_of, read_sentences
from nltk_ext.lm.scoring.base import BaseScorer, log2
from nltk_ext.lm.scoring.lookup import BREAK, Backoff, raise_order
from nltk_ext.lm.scoring.scorer import Scorer

type Smoothing = Callable[[Level, Floats, Floats], tuple[Floats, Floats]]  # CountedModel._smooth

_MAX_SWEEPS = 8
_TOLERANCE = 2e-5  # bits for each word; a sweep that gains less is the last


class Events(NamedTuple):
    """The words that a model must predict in some text.

    For each order from 2, `contexts` and `ngrams` have the index of each word's context and of its
    n-gram, within their levels. ABSENT means that training never saw it, and BREAK that it would
    reach back past the start of the sentence.
    """

    words: Ints
    contexts: list[Ints]
    ngrams: list[Ints]


class SearchRange(NamedTuple):
    """The bounds within which tuning may set `parameters[index]`."""

    index: Any
    low: float
    high: float


def held_out_ids(
    scorer: BaseScorer, held_out: Sentences, preparation: Preparation
) -> tuple[Ints, Bools]:
    """The padded sentences of `held_out`, end to end, and the places of the words to predict.

    :param preparation: that of the model's own text, with which `held_out` must agree.
    """
    check_iterable(held_out, "held_out must be sentences, each a list of words")
    held_out, theirs = peek_preparation(held_out)
    sents = [*chain.from_iterable(batches_of(held_out))]
    joint_preparation(preparation, scorer.names[1:], theirs, chain.from_iterable(sents))
    batches = list(read_sentences(sents, scorer.words, scorer.padding))
    if not any(scorer.predicted(batch).any() for batch in batches):
        raise InvalidValueError("held_out is empty, or is an iterator that was already used")
    lead = np.full(scorer.order, BREAK)
    ids = np.concatenate([lead, *(batch.ids for batch in batches)])
    predicted = np.concatenate([lead == 0, *map(scorer.predicted, batches)])
    if scorer.is_closed:  # no parameters can give an unknown word more than 0
        predicted &= ids != UNK
    return ids, predicted


def held_out_events(scorer: Scorer, held_out: Sentences, preparation: Preparation) -> Events:
    """The words to predict in the sentences of `held_out`."""
    ids, predicted = held_out_ids(scorer, held_out, preparation)
    events = Events(ids[predicted], [], [])
    at_each_place = ids
    for n in range(2, scorer.order + 1):
        contexts = at_each_place[:-1][predicted[n - 1 :]]
        at_each_place = scorer.trie.children(at_each_place, ids[n - 1 :])
        nodes = at_each_place[predicted[n - 1 :]]
        events.contexts.append(contexts - (contexts >= 0) * scorer.trie.starts[n - 2])
        events.ngrams.append(nodes - (nodes >= 0) * scorer.trie.starts[n - 1])
    return events


class HeldOutLikelihood:
    """The mean log₂ P of events, as a function of the parameters."""

    def __init__(
        self, smooth: Smoothing, levels: list[Level], events: Events, backoff: Backoff
    ) -> None:
        # Only the contexts of the events matter, so only those are smoothed again and again.
        used = [np.unique(contexts[contexts >= 0]) for contexts in events.contexts]
        self._levels, places = restricted_to_contexts(levels, used)
        self._contexts = [
            np.where(contexts >= 0, own.searchsorted(contexts), contexts)
            for own, contexts in zip(used, events.contexts, strict=True)
        ]
        self._ngrams = [
            np.append(own, [BREAK, BREAK + 1])[ngrams]
            for own, ngrams in zip(places[1:], events.ngrams, strict=True)
        ]
        self._smooth, self._words, self._backoff = smooth, events.words, backoff
        # For each level, from the last call: its parameters, its probabilities, and the events'.
        # A level is smoothed again only if its parameters or a lower level's have changed.
        self._last: list[tuple[bytes, Floats, Floats]] = []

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
                model = self._backoff._replace(
                    probs=probs if len(probs) else np.zeros(1),
                    weights=np.append(weights, self._backoff.weights[-1]),
                )
                raise_order(model, self._contexts[i - 1], self._ngrams[i - 1], of_events)
            self._last.append((parameters[i].tobytes(), probs, of_events))
        return float(log2(self._last[-1][2]).mean())


def coordinate_ascent(
    objective: Callable[[Floats], float], start: Floats, ranges: Sequence[SearchRange]
) -> Floats:
    """Maximise `objective` by changing one parameter at a time. The result is never worse."""
    parameters, best = start.copy(), objective(start)
    for sweep in range(_MAX_SWEEPS):
        before = best
        for bounds in ranges:
            best = _line_search(objective, parameters, bounds, best, step=0.5 / (1 + sweep))
        if best - before < _TOLERANCE:
            break
    return parameters


def _line_search(
    objective: Callable[[Floats], float],
    parameters: Floats,
    bounds: SearchRange,
    best: float,
    step: float,
) -> float:
    """Improve one of the `parameters` in place, and return the objective's new value.

    It tries a step to either side, and then the top of the parabola through the three points. The
    steps are in log-odds, so that they stay within the bounds. `best` is the objective so far.
    """

    def value_at(x: float) -> float:
        return float(bounds.low + (bounds.high - bounds.low) / (1 + np.exp(-x)))

    def attempt(value: float) -> float:
        if value not in tried:
            parameters[bounds.index] = value
            tried[value] = objective(parameters)
        return tried[value]

    current = float(np.ravel(parameters[bounds.index])[0])
    tried = {current: best}
    inside = bounds.low < current < bounds.high
    x = float(np.log((current - bounds.low) / (bounds.high - current))) if inside else -2.0
    tries = value_at(x - step), current if inside else value_at(x), value_at(x + step)
    left, middle, right = map(attempt, tries)
    slope, curvature = (right - left) / 2, 2 * middle - left - right
    move = np.clip(slope / curvature * step, -3, 3) if curvature > 0 else np.sign(slope) * 2
    attempt(value_at(x + move))
    parameters[bounds.index] = chosen = max(tried, key=tried.__getitem__)
    return tried[chosen]
