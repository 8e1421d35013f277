"""A model's finished probabilities, and the ways to read them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nltk_ext.core.arrays import Bools, Floats, Ints
from nltk_ext.core.checks import checked_array
from nltk_ext.lm.counting.sentences import UNK, Padding, Pads, Words
from nltk_ext.lm.counting.trie import Trie
from nltk_ext.lm.scoring.base import BaseScorer
from nltk_ext.lm.scoring.lookup import ABSENT, BREAK, SCRATCH, Backoff, score_ngram, score_sequences
from nltk_ext.lm.scoring.totals import TotalScorer


class Scorer(BaseScorer):
    """Scores with a probability for each node of a trie, and a backoff weight for each context."""

    def __init__(
        self,
        trie: Trie,
        words: Words,
        padding: Padding,
        backoff: Backoff,
        order: int,
        longest: int,
        is_closed: bool = False,
    ) -> None:
        super().__init__(words, padding, order, longest, is_closed)
        self.trie, self.backoff, self._index = trie, backoff, trie.index
        self._parts = (*self._index, *backoff)
        # Words before a <s> must be ignored. A model that backs off from an unseen context at no
        # cost does that by itself, and for the others the context is cut there.
        self._cuts_at_start = not backoff.uses_lower or backoff.weights[-1] != 1
        self.may_lack_estimate = order > 1 and not (backoff.uses_lower or backoff.weights[-1])
        self._total_scorers: dict[tuple[bool, bool], TotalScorer] = {}  # by `bos` and `eos`

    def used(self, ids: list[int]) -> list[int]:
        if len(ids) > self.longest:
            ids = ids[-self.longest :]
        while self._cuts_at_start and self.never_predicted in ids[1:]:
            ids = ids[1:]
        return ids

    def word_probability(self, word: int) -> float:
        return 0.0 if word in self.impossible else self.backoff.probs.item(word)

    def probability(self, ids: list[int]) -> float:
        if ids[-1] in self.impossible:
            return 0.0
        return score_ngram(self._parts, np.array(self.used(ids), np.int64))

    def probabilities(self, ids: Ints, order: int) -> Floats:
        probs = self._looked_up(self.backoff, ids, order)
        if self.is_closed:
            probs[ids == UNK] = 0
        return probs

    def _looked_up(self, backoff: Backoff, ids: Ints, order: int) -> Floats:
        scratch, probs = np.empty(SCRATCH * len(ids), np.int64), np.empty(len(ids))
        score_sequences(self._index, backoff, order, ids, scratch, probs)
        return probs

    def anywhere(self, ids: Ints, order: int) -> Floats:
        starts = np.flatnonzero(ids == self.never_predicted)
        if self._cuts_at_start:
            probs = self.probabilities(np.insert(ids, starts, BREAK), order)
            probs = np.delete(probs, starts + np.arange(len(starts)))
        else:
            probs = self.probabilities(ids, order)
        probs[starts] = 0
        return probs

    def totals(self, batch: list[Sequence[str]], bos: bool, eos: bool) -> list[float]:
        quick = self._total_scorers.get((bos, eos)) or self._new_total_scorer(bos, eos)
        return quick.totals(batch) or super().totals(batch, bos, eos)

    def _new_total_scorer(self, bos: bool, eos: bool) -> TotalScorer:
        pads, table = Pads.of(self.words, self.padding, bos, eos), self.words.table()
        scorer = TotalScorer(table, self._index, self.backoff, self.order, pads, self.is_closed)
        return self._total_scorers.setdefault((bos, eos), scorer)

    def orders(self, ids: Ints) -> Ints:
        orders, nodes = np.ones(len(ids), np.int64), ids
        for n in range(2, min(self.order, len(ids)) + 1):
            nodes = self.trie.children(nodes, ids[n - 1 :])
            # A model that never backs off answers at the highest order that has a context.
            answers = nodes >= 0 if self.backoff.uses_lower else nodes != BREAK
            if self.backoff.uses_lower and (counts := self.trie.counts[n - 1]).any():
                answers[answers] = counts[nodes[answers] - self.trie.starts[n - 1]] > 0
            orders[n - 1 :][answers] = n
        return orders

    @cached_property
    def _contexts_with_data(self) -> Backoff:
        """For MLE, tables that give 1 after a context that was seen, and 0 after any other."""
        probs, weights, uses_lower = self.backoff
        parents = self.trie.parents(slice(None))
        has_data = np.zeros(len(weights))
        has_data[parents[probs[:-1] > 0]] = 1
        of_nodes, has_data[-1] = np.append(has_data[parents], 1), 0
        return Backoff(of_nodes, has_data, uses_lower)

    def has_estimate(self, ids: Ints) -> Bools:
        if not self.may_lack_estimate:
            return np.ones(len(ids), bool)
        return self._looked_up(self._contexts_with_data, ids, self.order) > 0

    def weight(self, context: int) -> float:
        """The backoff weight of a context, which is given as its node or as ABSENT."""
        return float(self.backoff.weights[min(context, len(self.backoff.weights) - 1)])

    def choices(self, context: Sequence[int]) -> tuple[Ints, Floats]:
        used = self.used([*context, ABSENT])[:-1]
        if self.backoff.uses_lower or not used or self.weight(node := self.trie.node(used)):
            return super().choices(context)
        nodes = self.trie.followers(node) if node >= 0 else slice(0, 0)
        words = self.trie.words(nodes)
        order = self._ranks[words].argsort()
        return words[order], self.backoff.probs[nodes][order]

    @cached_property
    def _ranks(self) -> Ints:
        return self.alphabetical.argsort()

    def distribution(self, context: Sequence[int]) -> Floats:
        context = self.used([*context, ABSENT])[:-1]
        all_probs, _, uses_lower = self.backoff
        probs = all_probs[: len(self.words)].copy()
        for start in reversed(range(len(context))):
            node = self.trie.node(context[start:])
            weight = self.weight(node)
            probs = probs * weight if uses_lower else np.full(len(probs), weight)
            if node >= 0:
                followers = self.trie.followers(node)
                probs[self.trie.words(followers)] = all_probs[followers]
        probs[[word for word in self.impossible if word >= 0]] = 0
        return probs


def checked_backoff(backoff: Backoff, trie: Trie) -> Backoff:
    """`backoff` from a model file, which must have a number for each node of `trie`."""
    checked_numbers(backoff.probs, (len(trie.keys) + 1,))
    checked_numbers(backoff.weights, (trie.starts[-2] + 1,))
    return backoff


def checked_numbers(
    numbers: Floats, shape: tuple[int | None, ...], dtype: type = np.float64
) -> Floats:
    """Floats from a model file, none of which may be negative or infinite."""
    return checked_array(numbers, "the n-grams' numbers", shape, dtype, 0, np.finfo(float).max)
