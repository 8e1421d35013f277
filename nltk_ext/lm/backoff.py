"""The models that turn to a shorter context only for what the longer one never saw."""

from functools import partial
from typing import Any, ClassVar

import numpy as np
from nltk.lm import NgramCounter

from nltk_ext.core.arrays import Floats
from nltk_ext.core.checks import non_negative, whole_number
from nltk_ext.lm.base import Step
from nltk_ext.lm.counted import CountedModel, VocabularyLike
from nltk_ext.lm.counting.levels import Level, counts_of_counts
from nltk_ext.lm.tuning import Knob
from nltk_ext.probability import formulas

_HIGHEST_K = 1000  # the counts of counts are too uneven for Katz's formula long before this
_MOST_TUNED = 7
_EXTRA, _FLATTENING = -2, -1  # in a row of parameters, after the discounts


class KatzBackoff(CountedModel):
    """P(w | h) = c† / C(h) if hw was seen, and otherwise α(h) P(w | h').

    c† is Good-Turing's for the counts up to `k`. Held-out data tunes each discount c − c†, one more
    for all counts above `k`, the extra tokens that each context has to give away, and how much
    flatter than their counts the single words' probabilities are.

    >>> sents = ["the cat saw the dog".split(), "the cat ran".split()]
    >>> lm = KatzBackoff.train(sents, order=3)
    >>> lm.score("cat", ["never", "the"]) == lm.score("cat", ["the"])
    True
    """

    _SETTINGS: ClassVar = {"k": partial(whole_number, minimum=1)}

    def __init__(
        self,
        order: int,
        k: int = 5,
        *,
        vocabulary: VocabularyLike = None,
        counter: NgramCounter | None = None,
    ) -> None:
        super().__init__(order, vocabulary, counter)
        self.k = k

    def _parameter_names(self) -> list[str]:
        k = min(self.k, _HIGHEST_K)
        return [*(f"{c} − c†" for c in range(1, k + 1)), f"above {k}", "extra tokens", "flattening"]

    def _first_parameters(self, levels: list[Level]) -> Floats:
        k = min(self.k, _HIGHEST_K)
        discounts = np.zeros((len(levels), k + 3))
        for row, level in zip(discounts, levels, strict=True):
            discount = formulas.katz_counts if level.n == 1 else formulas.katz_backoff_counts
            for c, c_dagger in discount(counts_of_counts(level.counts), k).items():
                row[min(c, k + 1) - 1] = c - c_dagger
        return discounts

    def _knobs(self, levels: list[Level]) -> list[Knob]:
        k = min(self.k, _HIGHEST_K)
        counts = [*range(1, min(k, _MOST_TUNED) + 1), k + 1]
        bounds = {_EXTRA: (0.001, 20)} | {c - 1: (0.01, c - 0.01) for c in counts}
        knobs = [Knob((i, j), *bounds[j]) for i in range(1, len(levels)) for j in bounds]
        return [Knob((0, _FLATTENING), 0, 0.5), *knobs] if knobs else []

    def _smooth(self, level: Level, lower: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        seen = level.kept > 0
        c_dagger = level.discounted(parameters[:_EXTRA])
        unseen_words = level.predictable - level.per_context(seen)
        if level.n == 1:
            shorter: Any = 1 / level.predictable
            room = unseen_words * shorter
            extra = formulas.extra_token(int(unseen_words[0]), level.counts_of_counts(1))
        else:
            shorter = lower[level.suffix]
            # Rounding must not leave room where every word was seen, nor none where one was not.
            room = np.maximum(1 - level.per_context(shorter * seen), 1e-15) * (unseen_words > 0)
            extra = 1.0
        tokens = level.totals + parameters[_EXTRA]
        freed = level.per_context(level.counts - c_dagger) + parameters[_EXTRA]
        divisor, alpha = formulas.backoff_weights(tokens, freed, room, extra)
        probs = np.where(seen, c_dagger / divisor[level.context], alpha[level.context] * shorter)
        if parameters[_FLATTENING]:  # a common word was mostly seen after the longer context
            probs = probs ** (1 - parameters[_FLATTENING])
            probs /= probs.sum() - (0 if level.start is None else probs[level.start])
        return probs, alpha

    def _explain_smoothing(
        self, steps: list[Step], found: list[tuple[int, int]]
    ) -> tuple[tuple[str, ...], list[tuple[Any, ...]]]:
        return ("c†", "α"), [
            (step.probability * total, None) if c else (None, step.weight)
            for step, (c, total) in zip(steps, found, strict=True)
        ]


class StupidBackoff(CountedModel):
    """S(w | h) = C(hw) / C(h) if hw was seen, and otherwise α S(w | h') (Brants et al. 2007).

    The scores do not sum to 1, so they have no true perplexity, and nothing can be tuned.

    >>> StupidBackoff.train([["a", "b"], ["a", "c"]], order=2).score("a", ["b"])  # 0.4 × 2 / 6
    0.13333333333333333
    """

    _SETTINGS: ClassVar = {"alpha": non_negative}
    _FIRST_SMOOTHED_ORDER = 2

    def __init__(
        self,
        alpha: float = 0.4,
        order: int = 3,
        vocabulary: VocabularyLike = None,
        counter: NgramCounter | None = None,
    ) -> None:
        super().__init__(order, vocabulary, counter)
        self.alpha = alpha

    def _parameter_names(self) -> list[str]:
        return ["α"]

    def _first_parameters(self, levels: list[Level]) -> Floats:
        return np.full((len(levels), 1), self.alpha)

    def _smooth(self, level: Level, lower: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        unseen = level.word_frequencies() if level.n == 1 else self.alpha * lower[level.suffix]
        frequency = level.kept / np.maximum(level.totals, 1)[level.context]
        return np.where(level.kept > 0, frequency, unseen), np.full(len(level.totals), self.alpha)

    def _unseen_context(self, predictable: int) -> float:
        return self.alpha

    def _explain_smoothing(
        self, steps: list[Step], found: list[tuple[int, int]]
    ) -> tuple[tuple[str, ...], list[tuple[Any, ...]]]:
        return ("α",), [(None if c else s.weight,) for s, (c, _) in zip(steps, found, strict=True)]
