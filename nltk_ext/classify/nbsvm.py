"""NBSVM: a support vector machine over Naive Bayes's log-count ratios (Wang and Manning 2012)."""

import threading
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nltk_ext.classify.features.characters import Lengths
from nltk_ext.classify.features.documents import Labeled
from nltk_ext.classify.features.extractor import FeatureExtractor, Tokenizer
from nltk_ext.classify.features.tables import takes_columns
from nltk_ext.classify.linear.margins import LogCountRatios, MarginClassifier, Problem, Solver
from nltk_ext.classify.linear.solver import fit_svm
from nltk_ext.classify.linear.training_set import TrainingSet
from nltk_ext.classify.priors import ClassWeights, checked_class_weights
from nltk_ext.core.arrays import Floats
from nltk_ext.core.checks import non_negative
from nltk_ext.core.errors import InvalidValueError

# An SVM gives margins, not probabilities. Until a model is calibrated, a margin of 1 is read as
# this many bits of log-odds, which is the median of what calibration finds on seven data sets.
_BITS_PER_MARGIN = 10.0


@dataclass
class _NBSVMLearner:
    alpha: float
    ngrams: int
    C: float
    beta: float
    tokenizer: Tokenizer | None
    stop_words: Iterable[Hashable] | None
    char_ngrams: Lengths | None
    class_weights: Any
    tolerance: float = 0.01

    def __post_init__(self) -> None:
        for name, value in (("alpha", self.alpha), ("C", self.C)):
            if not non_negative(value, name):
                raise InvalidValueError(f"{name} must be above 0")
        if non_negative(self.beta, "beta") > 1:
            raise InvalidValueError(f"beta must be from 0 to 1, not {self.beta!r}")
        self.class_weights = checked_class_weights(self.class_weights)

    def extractor(self, kind: str) -> FeatureExtractor:
        more = self.stop_words, self.char_ngrams
        return FeatureExtractor(kind, True, self.ngrams, self.tokenizer, False, *more)

    def weighted(self, data: TrainingSet) -> tuple[TrainingSet, None]:
        return data, None

    def solver(self, data: TrainingSet) -> Solver:
        ratios, X, beta = LogCountRatios(data, self.alpha), data.X.ones(), self.beta
        V = max(np.count_nonzero(ratios.totals), 1)

        def solve(problem: Problem, stop: threading.Event) -> Floats:
            """The SVM finds weights w for the features scaled by r, their log-count ratios.

            The model uses β w + (1 − β) × the mean of |w|.
            """
            r, costs = ratios(problem.positive), self.C * problem.costs(data.repeats)
            rw, (b,) = np.split(fit_svm(X, problem.positive, costs, r, self.tolerance, stop), [-1])
            mean = np.abs(rw / np.where(r, r, 1)).sum() / V
            weights: Floats = np.append(beta * rw + (1 - beta) * mean * r, beta * b)
            return weights * _BITS_PER_MARGIN

        return solve


class NBSVMClassifier(MarginClassifier):
    """A linear SVM on present features, each scaled by how much it favours a label.

    With more than two labels, each has an SVM against all the others.

    >>> reviews = [("not bad at all", "pos"), ("good fun", "pos"), ("not good at all", "neg")]
    >>> NBSVMClassifier.train(reviews, ngrams=2).classify_many(["Not good.", "Not bad."])
    ['neg', 'pos']
    """

    _LEARNER = _NBSVMLearner

    @classmethod
    @takes_columns
    def train(
        cls,
        labeled: Labeled,
        alpha: float = 1.0,
        *,
        ngrams: int = 1,
        C: float = 1.0,
        beta: float = 0.25,
        tokenizer: Tokenizer | None = None,
        stop_words: Iterable[Hashable] | None = None,
        char_ngrams: Lengths | None = None,
        class_weights: ClassWeights | None = None,
        weights: Iterable[float] | None = None,
    ) -> NBSVMClassifier:
        """Learn from (document, label) pairs. `SVMClassifier.train` explains the other options.

        :param alpha: added to every count for the log-count ratios.
        :param beta: from 0 to 1, how far to trust the SVM and not Naive Bayes.
        """
        options = tokenizer, stop_words, char_ngrams, class_weights
        return cls._train(labeled, weights, _NBSVMLearner(alpha, ngrams, C, beta, *options))
