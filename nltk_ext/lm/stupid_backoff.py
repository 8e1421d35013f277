"""Stupid backoff, which backs off as Katz does, but with no discounts and one fixed α."""

from typing import ClassVar

import numpy as np
from nltk.lm import NgramCounter

from nltk_ext.core.arrays import Floats
from nltk_ext.core.checks import non_negative
from nltk_ext.lm.counted import CountedModel, VocabularyLike, settings_in_signature
from nltk_ext.lm.counting.levels import Level
from nltk_ext.lm.explanation import Counted, Figures, Step


@settings_in_signature
class StupidBackoff(CountedModel):
    """S(w | h) = C(hw) / C(h) if hw was seen, and otherwise α S(w | h') (Brants et al. 2007).

    The scores do not sum to 1, so they have no true perplexity, and nothing can be tuned.

    >>> StupidBackoff.train([["a", "b"], ["a", "c"]], order=2).score("a", ["b"])  # 0.4 × 2 / 6
    0.13333333333333333
    """

    _SETTINGS: ClassVar = {"alpha": non_negative}
    _COLUMNS = "count, of, for unseen?, unseen words?, α"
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

    def _initial_parameters(self, levels: list[Level]) -> Floats:
        return np.full((len(levels), 1), self.alpha)

    def _smooth(self, level: Level, lower: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        unseen = level.word_frequencies() if level.n == 1 else self.alpha * lower[level.suffix]
        scores = np.where(level.kept > 0, level.relative_frequencies(), unseen)
        return scores, np.full(len(level.totals), self.alpha)

    def _unseen_context(self, predictable: int) -> float:
        return self.alpha

    def _working(self, step: Step, counted: Counted) -> Figures:
        if counted.count:
            return {}
        return counted.word_frequency() if len(step.ids) == 1 else {"α": step.weight}
