"""The report on a language model.

The entropy is the mean of −log₂ P(word | context) over all predictions, and the perplexity is 2 to
the power of the entropy.
"""

import math
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, ClassVar, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Bools, Floats, Ints
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.evaluate.intervals import Interval, Statistic, normal_interval, z_score
from nltk_ext.evaluate.partition import Keys, group_ids
from nltk_ext.evaluate.report import Report
lazy from nltk_ext.lm.base import NgramModel, Predictions
lazy from nltk_ext.lm.counting.sentences import END, START, batches_of


class SentenceScore(NamedTuple):
    """Sums over a sentence's predictions: its words and one </s>."""

    bits: float  # Σ −log₂ P
    bits_of_known: float  # the same, without the unknown words
    predictions: int
    unknown: int


class LanguageModelReport(Report):
    """How well a model predicts sentences. `evaluate` makes one.

    :ivar predictions: each word, and one </s> for each sentence, however the model pads.
    :ivar unknown: how many of those are outside the vocabulary.
    """

    metrics: ClassVar = ("perplexity",)
    higher_is_better: ClassVar = False

    def __init__(self, scores: Floats, groups: Keys | None = None) -> None:
        self._units = group_ids(groups, len(scores))
        self._bits, bits_of_known, self._sizes, self._unknown = map(self._sum_by_unit, scores.T)
        self.predictions, self.unknown = int(self._sizes.sum()), int(self._unknown.sum())
        if not self.predictions:
            raise InvalidValueError("there is nothing to predict: all the sentences are empty")
        known = self.predictions - self.unknown
        self.entropy = float(self._bits.sum()) / self.predictions
        self.perplexity = _power_of_2(self.entropy)
        self.perplexity_of_known = _power_of_2(bits_of_known.sum() / known) if known else math.nan

    def interval(self, metric: str | None = None, level: float = 0.95, seed: int = 0) -> Interval:
        """2 to the power of the normal interval of the entropy."""
        self._checked_metric(metric), z_score(level)  # both only check their arguments
        if math.isinf(self.entropy):
            return Interval(math.inf, math.inf)
        low, high = normal_interval(self._bits, self._sizes, level)
        return Interval(_power_of_2(max(low, 0)), _power_of_2(high))

    def as_dict(self) -> dict[str, Any]:
        """The main figures, as plain data for JSON."""
        figures = {"predictions": self.predictions, "entropy": self.entropy, **self._summary()}
        return {**figures, "interval": list(self.interval()), **self._copies_as_dict()}

    def _statistic(self, metric: str) -> Statistic:
        return lambda weights: _power_of_2(
            float(weights @ self._bits / (weights @ self._sizes or 1))
        )

    def _difference_after_swaps(
        self, other: LanguageModelReport, metric: str
    ) -> Callable[[Bools], float]:
        # The difference is measured in bits, so a swap only changes the sign of a unit's part.
        differences = self._bits - other._bits
        total = differences.sum()
        return lambda is_swapped: float(total - 2 * (differences @ is_swapped.astype(float)))

    def _why_not_paired(self, other: LanguageModelReport) -> str | None:
        if not np.array_equal(self._sizes, other._sizes):
            return "they are not of the same sentences, or only one model predicts </s>"
        if not np.array_equal(self._unknown, other._unknown):
            return (
                f"one has {self.unknown:,} unknown words and the other {other.unknown:,}, and a "
                "smaller vocabulary lowers perplexity; train with one fixed vocabulary"
            )
        return None

    def _summary(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ("perplexity", "perplexity_of_known", "unknown")
        }

    def _headline(self) -> str:
        return (
            f"Perplexity {self.perplexity:.2f} over {self.predictions:,} predictions, "
            f"95% interval {self.interval()}\n"
            f"Without the {self.unknown:,} unknown words: {self.perplexity_of_known:.2f}"
        )


def score_sentences(model: Any, sents: list[Any]) -> Floats:
    """A row of the fields of `SentenceScore` for each sentence."""
    if any(base.__name__ == "StupidBackoff" for base in type(model).__mro__):  # ours or NLTK's
        raise InvalidValueError("StupidBackoff's scores do not sum to 1, so it has no perplexity")
    if not isinstance(model, NgramModel):
        return np.array([*_by_logscore(model, sents)], float)
    return np.vstack([_rows(batch, model.padding.right) for batch in model.predictions(sents)])


def _rows(batch: Predictions, end_pads: int) -> Floats:
    for extra in range(1, end_pads):  # only the first </s> is a real prediction
        batch.is_predicted[batch.offsets[1:] - 1 - extra] = False
    return sum_bits(*batch)


def sum_bits(bits: Floats, predicted: Bools, is_known: Bools, offsets: Ints) -> Floats:
    """A row of `SentenceScore` for each padded sentence, from the log₂ P at each position."""
    known = predicted & is_known
    columns = np.where(predicted, -bits, 0), np.where(known, -bits, 0), predicted, predicted ^ known
    return np.column_stack([np.add.reduceat(c, offsets[:-1], dtype=float) for c in columns])


def _by_logscore(model: Any, sents: list[Any]) -> Iterator[SentenceScore]:
    """Score with one of NLTK's models. Sentences get <s> and </s> if the model knows those."""
    vocab, context_size = model.vocab, model.order - 1
    left, right = [START] * context_size * (START in vocab), [END] * (END in vocab)
    for sentence in chain.from_iterable(batches_of(sents)):
        words = [*left, *sentence, *right]
        bits, known = [], []
        for i in range(len(left), len(words)):
            bits.append(-model.logscore(words[i], tuple(words[max(i - context_size, 0) : i])))
            if vocab.lookup(words[i]) != vocab.unk_label:
                known.append(bits[-1])
        yield SentenceScore(sum(bits), sum(known), len(bits), len(bits) - len(known))


def _power_of_2(bits: float) -> float:
    return math.inf if bits >= 1024 else float(2**bits)
