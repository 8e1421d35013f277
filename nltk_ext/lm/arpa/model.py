"""A model that is only a list of n-grams, with their probabilities and backoff weights."""

import copy
from typing import Any, Self

import numpy as np
from nltk.lm import Vocabulary

from nltk_ext.core.arrays import Floats
from nltk_ext.core.checks import whole_number
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.saving import State
from nltk_ext.lm.base import NgramModel
from nltk_ext.lm.counting.counts import NgramCounts
from nltk_ext.lm.counting.sentences import END, Padding
from nltk_ext.lm.counting.trie import HIGHEST_ORDER, Trie
from nltk_ext.lm.counting.vocabularies import is_closed
from nltk_ext.lm.explanation import Figures, Step
from nltk_ext.lm.pruning import backoff_weights
from nltk_ext.lm.scoring.base import BaseScorer
from nltk_ext.lm.scoring.lookup import Backoff
from nltk_ext.lm.scoring.scorer import Scorer, checked_backoff


class ArpaModel(NgramModel):
    """What `load_arpa` and `prune` return. It scores and generates, but has no counts to add to.

    Its `counts` have 1 for each listed n-gram, so `counts.N()` is the model's size.
    """

    _COLUMNS = "listed, α"

    def __init__(
        self, counts: NgramCounts, probs: Floats, weights: Floats, padding: Padding | None = None
    ) -> None:
        trie, words = counts.current()
        self._counts, self.order = counts, trie.depth
        backoff = checked_backoff(Backoff(probs, weights, True), trie)
        padding = padding or Padding(1, int(END in words), predicts_start=False)
        closed = is_closed(counts.vocab)
        self._fixed = Scorer(trie, words, padding, backoff, trie.depth, trie.depth, closed)

    @classmethod
    def of_probabilities(
        cls, trie: Trie, probs: Floats, like: BaseScorer, vocab: Vocabulary
    ) -> Self:
        """The model that lists the nodes of `trie`, with the words and the padding of `like`."""
        trie = Trie(trie.keys, [np.ones(len(own), np.uint8) for own in trie.counts])
        counts = copy.copy(NgramCounts.of_listed(trie, like.words, vocab))
        return cls(counts, np.append(probs, 0), backoff_weights(trie, probs), like.padding)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "order" and value != self._counts.current()[0].depth:
            raise InvalidValueError("the order of an ARPA model is its file's, and cannot change")
        super().__setattr__(name, value)

    def _current(self) -> Scorer:
        return self._fixed

    def _explain(self, steps: list[Step]) -> tuple[list[Figures], int]:
        trie = self._fixed.trie
        listed = [
            step.node >= 0 and bool(trie.counts[n - 1][step.node - trie.starts[n - 1]])
            for n, step in zip(range(len(steps), 0, -1), steps, strict=True)
        ]
        rows: list[Figures] = [
            {"listed": "yes"} if is_listed else {"listed": "no", "α": step.weight}
            for step, is_listed in zip(steps, listed, strict=True)
        ]
        return rows, len(steps) - [*listed, True].index(True)

    def _state(self) -> State:
        probs, weights, _ = self._fixed.backoff
        padding = tuple(self.padding)
        return {"probs": probs, "weights": weights, "padding": padding, **self._counts.state()}

    @classmethod
    def _from_state(cls, state: State) -> ArpaModel:
        padding = None
        if "padding" in state:
            *sizes, predicts_start = state["padding"]
            left, right = (min(whole_number(n, "the padding"), HIGHEST_ORDER) for n in sizes)
            padding = Padding(left, right, bool(predicts_start))
        return cls(NgramCounts.from_state(state), state["probs"], state["weights"], padding)
