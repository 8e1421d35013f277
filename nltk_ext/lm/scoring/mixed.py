"""Scoring with several models at once, each over its own words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nltk_ext.core.arrays import Bools, Floats, Ints, int_array
from nltk_ext.lm.counting.sentences import UNK, Padding, Words
from nltk_ext.lm.scoring.base import BaseScorer
from nltk_ext.lm.scoring.lookup import ABSENT, BREAK
from nltk_ext.probability.formulas import interpolate


class Component(NamedTuple):
    """One model of a mixture, asked with the mixture's word ids.

    A word that only other models know has probability 0 here, so that the model still sums to 1
    over the mixture's words. In a context, such a word is this model's unknown word.
    """

    scorer: BaseScorer
    shared_ids: Ints  # the mixture's id for each of the model's words
    own_ids: Ints  # the reverse, and at the end BREAK and ABSENT, which thus index themselves

    @classmethod
    def of(cls, scorer: BaseScorer, words: Words) -> Component:
        """The component for a model whose words are all among `words`."""
        shared_ids = int_array([UNK, *words.ids(scorer.names[1:])])
        own_ids = np.append(np.full(len(words), UNK), [BREAK, ABSENT])
        own_ids[shared_ids] = np.arange(len(shared_ids))
        return cls(scorer, shared_ids, own_ids)

    def knows(self, ids: Ints) -> Bools:
        """False for the words that only other models know."""
        knows: Bools = (self.own_ids[ids] != UNK) | (ids == UNK)
        return knows

    def probability(self, ngram: Ints) -> float:
        """P(the last word | the others)."""
        ids = self.own_ids[ngram[-self.scorer.order :]].tolist()
        return self.scorer.probability(ids) if ids[-1] != UNK or ngram[-1] == UNK else 0.0

    def probabilities(self, ids: Ints) -> Floats:
        """P(word | those before it) at each place."""
        return self.scorer.anywhere(self.own_ids[ids], self.scorer.order) * self.knows(ids)

    def has_estimate(self, ids: Ints) -> Bools:
        """Whether the context of each place has a distribution."""
        return self.scorer.has_estimate(self.own_ids[ids])

    def distribution(self, context: Sequence[int]) -> Floats:
        """P(word | context) for each of the mixture's words."""
        own = self.own_ids[list(context[max(len(context) - self.scorer.order + 1, 0) :])]
        probs = np.zeros(len(self.own_ids) - 2)
        probs[self.shared_ids] = self.scorer.distribution(own.tolist())
        return probs


class MixedScorer(BaseScorer):
    """P(w | h) = λ₁ P₁(w | h) + λ₂ P₂(w | h) + ..., for weights λ above 0."""

    def __init__(self, scorers: list[BaseScorer], weights: list[float], words: Words) -> None:
        paddings, order = [own.padding for own in scorers], max(own.order for own in scorers)
        padding = Padding(
            max(own.left for own in paddings),
            min((own.right for own in paddings if own.right), default=0),
            any(own.predicts_start for own in paddings),
        )
        super().__init__(words, padding, order, order, all(own.is_closed for own in scorers))
        self.components = [Component.of(own, words) for own in scorers]
        self._weights = np.array(weights)[:, np.newaxis]
        self.may_lack_estimate = any(own.may_lack_estimate for own in scorers)

    def lambdas(self, ids: Ints) -> Floats:
        """Each model's weight at each place. Those that have an estimate share the others'."""
        if not self.may_lack_estimate:
            return self._weights
        weights = self._weights * [own.has_estimate(ids) for own in self.components]
        lambdas: Floats = weights / np.where(weights.any(axis=0), weights.sum(axis=0), 1)
        return lambdas

    def probabilities(self, ids: Ints, order: int) -> Floats:
        probs = (own.probabilities(ids) for own in self.components)
        return interpolate(self.lambdas(ids), probs)  # type: ignore[no-any-return]

    def probability(self, ids: list[int]) -> float:
        ngram = np.array(self.used(ids), np.int64)
        probs = (own.probability(ngram) for own in self.components)
        return float(interpolate(self.lambdas(ngram)[:, -1].tolist(), probs))

    def distribution(self, context: Sequence[int]) -> Floats:
        lambdas = self.lambdas(np.array(self.used([*context, UNK]), np.int64))[:, -1]
        probs = (own.distribution(context) for own in self.components)
        return interpolate(lambdas, probs)  # type: ignore[no-any-return]

    def has_estimate(self, ids: Ints) -> Bools:
        return np.broadcast_to(self.lambdas(ids).any(axis=0), len(ids))

    def orders(self, ids: Ints) -> Ints:
        orders = [own.scorer.orders(own.own_ids[ids]) * own.knows(ids) for own in self.components]
        highest: Ints = np.max(orders, axis=0)
        return highest
