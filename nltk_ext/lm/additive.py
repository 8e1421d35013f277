"""The models that use one order only: relative frequencies, with or without a little added."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from nltk.lm import NgramCounter

from nltk_ext.core.arrays import Floats
from nltk_ext.core.checks import non_negative
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.lm.base import Step
from nltk_ext.lm.counted import CountedModel, VocabularyLike
from nltk_ext.lm.counting.levels import Level
from nltk_ext.lm.counting.trie import Trie
from nltk_ext.lm.scoring.scorer import Scorer
from nltk_ext.lm.tuning import Events, Knob
from nltk_ext.probability.formulas import lidstone


class AdditiveModel(CountedModel):
    """A model in which each order stands alone."""

    _USES_LOWER = False

    def _levels(self, min_counts: Sequence[int] = ()) -> tuple[Trie, list[Level]]:
        trie, levels = super()._levels(min_counts)
        return trie, [level._replace(predictable=self._bins()) for level in levels]

    def _bins(self) -> int:
        """V. As in NLTK, it is one too high if a text given to `fit` has a literal <UNK>."""
        return len(self.vocab) - self._counts.is_padded


class MLE(AdditiveModel):
    """P(w | h) = C(hw) / C(h), and so 0 for all that was not seen.

    >>> MLE.train([["a", "b"], ["a", "c"]], order=2).score("b", ["a"])
    0.5
    """

    def _smooth(self, level: Level, lower: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        return _added(level, 0)

    def _unseen_context(self, predictable: int) -> float:
        return 0.0


class Lidstone(AdditiveModel):
    """P(w | h) = (C(hw) + γ) / (C(h) + γV). Held-out data tunes γ.

    >>> Lidstone.train([["a", "b"], ["a", "c"]], order=2, gamma=0.5).score("b", ["a"])  # 1.5 / 4.5
    0.3333333333333333
    """

    _SETTINGS: ClassVar = {"gamma": non_negative}
    _TRAIN_DEFAULTS: ClassVar[dict[str, Any]] = {"gamma": 0.01}
    _TUNED_SETTINGS = ("gamma",)

    def __init__(
        self,
        gamma: float,
        order: int,
        vocabulary: VocabularyLike = None,
        counter: NgramCounter | None = None,
    ) -> None:
        super().__init__(order, vocabulary, counter)
        self.gamma = gamma

    def _parameter_names(self) -> list[str]:
        return ["γ"]

    def _first_parameters(self, levels: list[Level]) -> Floats:
        return np.full((len(levels), 1), self.gamma, float)

    def _knobs(self, levels: list[Level]) -> list[Knob]:
        return [Knob(..., 1e-12, 1000)]

    def _smooth(self, level: Level, lower: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        return _added(level, parameters[0])

    def _unseen_context(self, predictable: int) -> float:
        return lidstone(0, 0, predictable, self.gamma) if self.gamma else 0.0

    def _fit_parameters(
        self, levels: list[Level], events: Events, scorer: Scorer, start: Floats
    ) -> Floats:
        parameters = super()._fit_parameters(levels, events, scorer, start)
        self.gamma = float(parameters[0, 0])
        return parameters

    def _explain_smoothing(
        self, steps: list[Step], found: list[tuple[int, int]]
    ) -> tuple[tuple[str, ...], list[tuple[Any, ...]]]:
        return ("γ", "V", "c†"), [(self.gamma, self._bins(), steps[0].probability * found[0][1])]


class Laplace(Lidstone):
    """P(w | h) = (C(hw) + 1) / (C(h) + V), which gives far too much to what was not seen."""

    _SETTINGS: ClassVar = {}
    _TRAIN_DEFAULTS: ClassVar[dict[str, Any]] = {}

    def __init__(
        self, order: int, vocabulary: VocabularyLike = None, counter: NgramCounter | None = None
    ) -> None:
        super().__init__(1, order, vocabulary, counter)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "gamma" and value != 1:
            raise InvalidValueError(f"Laplace's gamma is 1; for {value!r}, use Lidstone")
        super().__setattr__(name, value)

    def _knobs(self, levels: list[Level]) -> list[Knob]:
        return []


def _added(level: Level, gamma: float) -> tuple[Floats, Floats]:
    totals = level.per_context(level.kept)
    if not gamma:
        totals[totals == 0] = 1
    V = level.predictable
    return lidstone(level.kept, totals[level.context], V, gamma), lidstone(0, totals, V, gamma)
