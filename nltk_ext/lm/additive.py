"""The models that use one order only: maximum likelihood, add-γ and add-one."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from nltk.lm import NgramCounter

from nltk_ext.core.arrays import Floats
from nltk_ext.core.checks import non_negative
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.lm.counted import CountedModel, VocabularyLike, settings_in_signature
from nltk_ext.lm.counting.levels import Level
from nltk_ext.lm.counting.trie import Trie
from nltk_ext.lm.explanation import Counted, Figures, Step
from nltk_ext.lm.scoring.scorer import Scorer
from nltk_ext.lm.tuning import Events, SearchRange
from nltk_ext.probability.formulas import lidstone


class AdditiveModel(CountedModel):
    """A model that never falls back on a shorter context."""

    _USES_LOWER = False

    def _levels(self, min_counts: Sequence[int] = ()) -> tuple[Trie, list[Level]]:
        trie, levels = super()._levels(min_counts)
        return trie, [level._replace(predictable=self._bins()) for level in levels]

    def _bins(self) -> int:
        """V. As in NLTK, it is one too high if a text given to `fit` has a literal <UNK>."""
        return len(self.vocab) - self._counts.is_padded


@settings_in_signature
class MLE(AdditiveModel):
    """P(w | h) = C(hw) / C(h), and so 0 for all that was not seen.

    >>> MLE.train([["a", "b"], ["a", "c"]], order=2).score("b", ["a"])
    0.5
    """

    def _smooth(self, level: Level, lower: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        return _additive(level, 0)

    def _unseen_context(self, predictable: int) -> float:
        return 0.0


@settings_in_signature
class Lidstone(AdditiveModel):
    """P(w | h) = (C(hw) + γ) / (C(h) + γV). Held-out data tunes γ.

    >>> Lidstone.train([["a", "b"], ["a", "c"]], order=2, gamma=0.5).score("b", ["a"])  # 1.5 / 4.5
    0.3333333333333333
    """

    _SETTINGS: ClassVar = {"gamma": non_negative}
    _TRAIN_DEFAULTS: ClassVar[dict[str, Any]] = {"gamma": 0.01}
    _TUNED_SETTINGS = ("gamma",)
    _COLUMNS = "count, of, γ, V, c†"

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

    def _initial_parameters(self, levels: list[Level]) -> Floats:
        return np.full((len(levels), 1), self.gamma, float)

    def _search_ranges(self, levels: list[Level]) -> list[SearchRange]:
        return [SearchRange(..., 1e-12, 1000)]

    def _smooth(self, level: Level, lower: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        return _additive(level, parameters[0])

    def _unseen_context(self, predictable: int) -> float:
        return lidstone(0, 0, predictable, self.gamma) if self.gamma else 0.0

    def _fit_parameters(
        self, levels: list[Level], events: Events, scorer: Scorer, start: Floats
    ) -> Floats:
        parameters = super()._fit_parameters(levels, events, scorer, start)
        self.gamma = float(parameters[0, 0])
        return parameters

    def _working(self, step: Step, counted: Counted) -> Figures:
        c, C, V = counted.count, counted.total, self._bins()
        return {"γ": self.gamma, "V": V, "c†": C * lidstone(c, C, V, self.gamma) if C else 0.0}


@settings_in_signature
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

    def _search_ranges(self, levels: list[Level]) -> list[SearchRange]:
        return []


def _additive(level: Level, gamma: float) -> tuple[Floats, Floats]:
    """(C(hw) + γ) / (C(h) + γV) for each n-gram, and for an unseen word after each context."""
    C, V = level.per_context(level.kept), level.predictable
    if not gamma:
        C[C == 0] = 1  # so an unseen context gives 0, not 0 / 0
    return lidstone(level.kept, C[level.context], V, gamma), lidstone(0, C, V, gamma)
