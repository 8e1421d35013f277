"""Katz backoff: discounted counts for what was seen, and a shorter context for the rest."""

from functools import partial
from typing import ClassVar

import numpy as np
from nltk.lm import NgramCounter

from nltk_ext.core.arrays import Floats
from nltk_ext.core.checks import whole_number
from nltk_ext.lm.counted import CountedModel, VocabularyLike, settings_in_signature
from nltk_ext.lm.counting.levels import Level, counts_of_counts
from nltk_ext.lm.explanation import Counted, Figures, Step, uniform_row
from nltk_ext.lm.tuning import SearchRange
from nltk_ext.probability import formulas, safeguards

_HIGHEST_K = 1000  # the counts of counts are too uneven for Katz's formula long before this
_HIGHEST_TUNED_COUNT = 7
_EXTRA_TOKENS, _FLATTENING = -2, -1  # columns of the parameters, after the discounts


def katz_backoff(
    level: Level, c_dagger: Floats, p_lower: Floats, extra_tokens: float
) -> tuple[Floats, Floats]:
    """P(w | h) for each n-gram hw of one order, and α(h) for each context h.

        P(w | h) = c† / C(h)        if hw was seen
                 = α(h) P(w | h')   otherwise

    :param p_lower: P(w | h') for each n-gram.
    :param extra_tokens: added to each C(h) and left for the unseen words; 0 unless it was tuned.
    """
    h, is_seen = level.context, level.kept > 0
    C, left_over, lower_left_over = _masses(level, c_dagger, p_lower, extra_tokens)
    alpha = formulas.katz_alpha(left_over, lower_left_over)
    return np.where(is_seen, c_dagger / C[h], alpha[h] * p_lower), alpha


def _masses(
    level: Level, c_dagger: Floats, p_lower: Floats, extra_tokens: float
) -> tuple[Floats, Floats, Floats]:
    """For each context: C(h), 1 − Σ c† / C(h) and 1 − Σ P(w | h'), summed over its seen words.

    C(h) is the context's count, unless `safeguards.left_over_mass` has to adjust it.
    """
    is_seen = level.kept > 0
    unseen_words = level.predictable - level.per_context(is_seen)
    if level.n == 1:  # below the words is the uniform distribution
        lower_left_over = unseen_words * p_lower[0]
        extra = safeguards.extra_token(int(unseen_words[0]), counts_of_counts(level.counts))
    else:
        lower_left_over, extra = 1 - level.per_context(p_lower * is_seen), 1.0
    freed = level.freed(c_dagger)
    C, left_over = safeguards.left_over_mass(
        level.totals + extra_tokens, freed + extra_tokens, unseen_words > 0, extra
    )
    return C, left_over, np.maximum(lower_left_over, 1e-15)  # rounding can take it to 0 or below


def _flattened(probs: Floats, level: Level, flattening: float) -> Floats:
    """The words' probabilities to the power 1 − `flattening`, scaled to sum to 1 again.

    A common word has usually been seen after the context already. So among the words that a model
    backs off for, common ones are rarer than their counts suggest.
    """
    probs = probs ** (1 - flattening)
    return probs / _sum_of_predicted(probs, level)


def _sum_of_predicted(probs: Floats, level: Level) -> float:
    return float(probs.sum() - probs[level.unpredicted].sum())


@settings_in_signature
class KatzBackoff(CountedModel):
    """P(w | h) = c† / C(h) if hw was seen, and otherwise α(h) P(w | h').

    c† is Katz's form of the Good-Turing count for the counts up to `k`, and c itself above that.

    Held-out data tunes each discount c − c†, and one for all the counts above `k`. It also tunes
    how many extra tokens each context leaves to its unseen words, and how far the single words'
    probabilities are flattened.

    >>> sents = ["the cat saw the dog".split(), "the cat ran".split()]
    >>> lm = KatzBackoff.train(sents, order=3)
    >>> lm.score("cat", ["never", "the"]) == lm.score("cat", ["the"])
    True
    """

    _SETTINGS: ClassVar = {"k": partial(whole_number, minimum=1)}
    _COLUMNS = "count, of, extra?, discount, c†, left?, lower left?, α, power?, sum?"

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

    def _smooth(self, level: Level, lower: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        c_dagger = level.discounted(parameters[:_EXTRA_TOKENS])
        extra_tokens, flattening = parameters[_EXTRA_TOKENS:]
        probs, alpha = katz_backoff(level, c_dagger, level.lower_order(lower), extra_tokens)
        return _flattened(probs, level, flattening) if flattening else probs, alpha

    def _initial_parameters(self, levels: list[Level]) -> Floats:
        """Katz's discounts c − c† for each order, with no extra tokens and no flattening."""
        k = min(self.k, _HIGHEST_K)
        # A row has the discounts of the counts 1 to k, that of all higher counts, and two more.
        parameters = np.zeros((len(levels), k + 3))
        for row, level in zip(parameters, levels, strict=True):
            discount = safeguards.katz_counts if level.n == 1 else safeguards.katz_backoff_counts
            for c, c_dagger in discount(counts_of_counts(level.counts), k).items():
                row[min(c, k + 1) - 1] = c - c_dagger
        return parameters

    def _parameter_names(self) -> list[str]:
        k = min(self.k, _HIGHEST_K)
        return [*(f"{c} − c†" for c in range(1, k + 1)), f"above {k}", "extra tokens", "flattening"]

    def _search_ranges(self, levels: list[Level]) -> list[SearchRange]:
        k = min(self.k, _HIGHEST_K)
        counts = [*range(1, min(k, _HIGHEST_TUNED_COUNT) + 1), k + 1]
        bounds = {_EXTRA_TOKENS: (0.001, 20)} | {c - 1: (0.01, c - 0.01) for c in counts}
        ranges = [SearchRange((i, j), *bounds[j]) for i in range(1, len(levels)) for j in bounds]
        return [SearchRange((0, _FLATTENING), 0, 0.5), *ranges] if ranges else []

    def _working(self, step: Step, counted: Counted) -> Figures:
        level, discounts = counted.level, counted.parameters[:_EXTRA_TOKENS]
        extra_tokens, flattening = counted.parameters[_EXTRA_TOKENS:].tolist()
        c_dagger, p_lower = level.discounted(discounts), level.lower_order(counted.lower)
        C, left, lower_left = (x.item() for x in _masses(level, c_dagger, p_lower, extra_tokens))
        figures = counted.c_dagger(discounts)
        if counted.count:
            figures["extra"] = C - counted.total or None
        else:
            alpha = formulas.katz_alpha(left, lower_left)
            figures |= {"left": left, "lower left": lower_left, "α": alpha}
        if flattening and level.n == 1:
            probs = katz_backoff(level, c_dagger, p_lower, extra_tokens)[0] ** (1 - flattening)
            figures |= {"power": 1 - flattening, "sum": _sum_of_predicted(probs, level)}
        return figures

    def _explain(self, steps: list[Step]) -> tuple[list[Figures], int]:
        rows, seen_at = super()._explain(steps)
        return rows if rows[-1]["count"] else [
            *rows,
            uniform_row(self._current().predictable),
        ], seen_at
