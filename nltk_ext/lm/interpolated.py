"""The models that always mix in the shorter context. They differ in how they discount a count."""

from typing import Any, ClassVar

import numpy as np
from nltk.lm import NgramCounter

from nltk_ext.core.arrays import Floats
from nltk_ext.core.checks import non_negative
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.lm.counted import CountedModel, VocabularyLike, settings_in_signature
from nltk_ext.lm.counting.levels import Level, counts_of_counts
from nltk_ext.lm.explanation import Counted, Figures, Step, uniform_row
from nltk_ext.lm.tuning import SearchRange
from nltk_ext.probability import formulas


class InterpolatedModel(CountedModel):
    """P(w | h) = c† / C(h) + γ(h) P(w | h').

    γ(h) = Σ (c − c†) / C(h) is the probability that discounting takes from the words seen after h.
    """

    _FIRST_SMOOTHED_ORDER = 2
    _COLUMNS = (
        "count, of, for unseen?, unseen words?, types?, K?, share?, discount?, c†, freed?, γ, λ"
    )

    def _smooth(self, level: Level, lower: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        if level.n < self._FIRST_SMOOTHED_ORDER:
            return level.word_frequencies(), np.zeros(1)
        h, C = level.context, np.maximum(level.totals, 1)
        c_dagger = self._discounted(level, parameters)
        freed = level.freed(c_dagger)
        gamma = np.where(level.totals > 0, freed / C, 1)  # an unseen context passes everything on
        return c_dagger / C[h] + gamma[h] * level.lower_order(lower), gamma

    def _discounted(self, level: Level, parameters: Floats) -> Floats:
        """c† for each n-gram. Unless a model says otherwise, its parameters are the c − c†."""
        return level.discounted(parameters)

    def _working(self, step: Step, counted: Counted) -> Figures:
        level, total = counted.level, counted.total
        if level.n < self._FIRST_SMOOTHED_ORDER:
            return counted.word_frequency()
        if not total:
            return {"γ": 1.0}
        figures, c_dagger = self._discounting(step, counted)
        freed = level.freed(c_dagger).item()
        return {**figures, "freed": freed, "γ": freed / total}

    def _discounting(self, step: Step, counted: Counted) -> tuple[Figures, Floats]:
        """The figures that lead to the step's own c†, and the c† of all its context's n-grams."""
        discounts = counted.parameters
        return counted.c_dagger(discounts), counted.level.discounted(discounts)

    def _explain(self, steps: list[Step]) -> tuple[list[Figures], int]:
        rows, seen_at = super()._explain(steps)
        if "γ" in rows[-1]:
            rows.append(uniform_row(self._current().predictable))
        reaching = 1.0  # the share of the probability that the higher orders pass down
        for row in rows:
            row["λ"] = reaching * (1 - row.get("γ", 0))
            reaching *= row.get("γ", 0)
        return rows, seen_at


@settings_in_signature
class WittenBellInterpolated(InterpolatedModel):
    """c† = c C(h) / (C(h) + K T(h)), where T(h) different words followed h.

    K is 1, unless held-out data tunes it.

    >>> lm = WittenBellInterpolated.train([["a", "b"], ["a", "c"]], order=2)
    >>> lm.score("b", ["a"]) == 1 / 4 + lm.score("b") / 2
    True
    """

    def _parameter_names(self) -> list[str]:
        return ["K"]

    def _initial_parameters(self, levels: list[Level]) -> Floats:
        return np.ones((len(levels), 1))

    def _search_ranges(self, levels: list[Level]) -> list[SearchRange]:
        return [SearchRange(i, 0.01, 1000) for i in range(1, len(levels))]

    def _discounted(self, level: Level, parameters: Floats) -> Floats:
        types = level.per_context(level.counts > 0)
        lambdas: Floats = formulas.witten_bell(level.totals, types, K=parameters[0])
        return level.kept * lambdas[level.context]

    def _discounting(self, step: Step, counted: Counted) -> tuple[Figures, Floats]:
        c, C, kept, K = counted.count, counted.total, counted.level.kept, counted.parameters.item()
        types = int(np.count_nonzero(kept))
        if 0 < kept.sum() < C:  # `min_counts` dropped some, and only γ still tells how many
            types = round((kept.sum() / (1 - (step.weight or 0)) - C) / K)
        share = formulas.witten_bell(C, types, K)
        return {"types": types, "K": K, "c†": share * c} if c else {}, share * kept


def _checked_discount(discount: Any, name: str) -> float | None:
    return None if discount is None else non_negative(discount, name)


def _checked_small_discount(discount: Any, name: str) -> float | None:
    if discount is not None and non_negative(discount, name) > 1:
        raise InvalidValueError(f"{name} must be between 0 and 1, not {discount!r}")
    return _checked_discount(discount, name)


@settings_in_signature
class AbsoluteDiscountingInterpolated(InterpolatedModel):
    """c† = c − D. A `discount` of None, which is `train`'s default, estimates D for each order.

    >>> lm = AbsoluteDiscountingInterpolated.train([["a", "b"], ["a", "c"]], order=2, discount=0.5)
    >>> lm.score("b", ["a"]) == 0.5 / 2 + lm.score("b") / 2
    True
    """

    _SETTINGS: ClassVar = {"discount": _checked_discount}
    _TRAIN_DEFAULTS: ClassVar[dict[str, Any]] = {"discount": None}

    def __init__(
        self,
        order: int,
        discount: float | None = 0.75,
        *,
        vocabulary: VocabularyLike = None,
        counter: NgramCounter | None = None,
    ) -> None:
        super().__init__(order, vocabulary, counter)
        self.discount = discount

    def _parameter_names(self) -> list[str]:
        return ["D"]

    def _initial_parameters(self, levels: list[Level]) -> Floats:
        if self.discount is not None:
            return np.full((len(levels), 1), self.discount)
        return np.array(
            [[formulas.ney_discount(counts_of_counts(level.counts))] for level in levels]
        )

    def _search_ranges(self, levels: list[Level]) -> list[SearchRange]:
        return [SearchRange(i, 0.01, 1) for i in range(1, len(levels))]


@settings_in_signature
class KneserNeyInterpolated(AbsoluteDiscountingInterpolated):
    """Absolute discounting in which a shorter n-gram counts once for each word that preceded it.

    "Francisco" is common, but only after "San", so it is unlikely after a new word.
    """

    _SETTINGS: ClassVar = {"discount": _checked_small_discount}
    _COUNTS_CONTINUATIONS = True

    def __init__(
        self,
        order: int,
        discount: float | None = 0.1,
        *,
        vocabulary: VocabularyLike = None,
        counter: NgramCounter | None = None,
    ) -> None:
        super().__init__(order, discount, vocabulary=vocabulary, counter=counter)


@settings_in_signature
class ModifiedKneserNey(InterpolatedModel):
    """Kneser-Ney with one discount for the count 1, one for 2 and one for the rest.

    This is Chen and Goodman's (1998) model as KenLM estimates it, and the best one here.
    """

    _COUNTS_CONTINUATIONS = True
    _FIRST_SMOOTHED_ORDER = 1

    def _parameter_names(self) -> list[str]:
        return ["D1", "D2", "D3+"]

    def _initial_parameters(self, levels: list[Level]) -> Floats:
        return np.array(
            [formulas.modified_discounts(counts_of_counts(level.counts)) for level in levels]
        )

    def _search_ranges(self, levels: list[Level]) -> list[SearchRange]:
        return [SearchRange((i, c - 1), 0.01, c) for i in range(1, len(levels)) for c in (1, 2, 3)]
