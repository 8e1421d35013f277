"""A linear support vector machine on tf-idf of words, bigrams and character n-grams."""

import threading
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nltk_ext.classify.features.characters import Lengths
from nltk_ext.classify.features.documents import Labeled
from nltk_ext.classify.features.extractor import FEATURESET, STRING, FeatureExtractor, Tokenizer
from nltk_ext.classify.features.tables import takes_columns
from nltk_ext.classify.features.tfidf import CHARACTERS, WORDS, Tfidf, inverse_document_frequency
from nltk_ext.classify.features.tokenizers import WITH_PUNCTUATION
from nltk_ext.classify.linear.margins import LogCountRatios, MarginClassifier, Problem, Solver
from nltk_ext.classify.linear.solver import fit_svm
from nltk_ext.classify.linear.training_set import TrainingSet
from nltk_ext.classify.linear.weights import WeightMatrix
from nltk_ext.classify.priors import BALANCED, ClassWeights, checked_class_weights
from nltk_ext.classify.sparse_table import SparseTable
from nltk_ext.core.arrays import Floats
from nltk_ext.core.checks import non_negative
from nltk_ext.core.errors import InvalidValueError

# Until a model is calibrated, a margin of 1 is read as this many bits of log-odds. Calibration
# finds from 5 to 14 on the data sets of the benchmarks.
BITS_PER_MARGIN = 8.0
# The lengths of the blocks of words, of n-grams and of characters, in proportion.
_BLOCK_LENGTHS = {"tf-idf": (0.6, 0.5, 0.6), "presence": (0.5, 0.75, 0.4)}
MANY_FEATURES = 300_000  # with more, the n-grams that only one document has are left out


@dataclass
class _SVMLearner:
    C: float
    ngrams: int
    char_ngrams: Lengths | None
    class_weights: Any
    weighting: str
    ratios: float
    tokenizer: Tokenizer | None
    stop_words: Iterable[Hashable] | None
    tolerance: float = 0.1  # a closer solution changes hardly any label

    def __post_init__(self) -> None:
        if not non_negative(self.C, "C"):
            raise InvalidValueError("C must be above 0")
        if non_negative(self.ratios, "ratios") > 1:
            raise InvalidValueError(f"ratios must be from 0 to 1, not {self.ratios!r}")
        if self.weighting not in tuple(_BLOCK_LENGTHS):
            raise InvalidValueError(f"weighting is 'tf-idf' or 'presence', not {self.weighting!r}")
        self.class_weights = checked_class_weights(self.class_weights)

    def extractor(self, kind: str) -> FeatureExtractor:
        tokenizer = (
            WITH_PUNCTUATION if self.tokenizer is None and kind == STRING else self.tokenizer
        )
        ngrams, characters = (1, None) if kind == FEATURESET else (self.ngrams, self.char_ngrams)
        binary = self.weighting == "presence"
        return FeatureExtractor(kind, binary, ngrams, tokenizer, False, self.stop_words, characters)

    def weighted(self, data: TrainingSet) -> tuple[TrainingSet, Tfidf]:
        frequencies = data.X.ones().column_sums(data.repeats)
        kept = frequencies > 0
        if len(kept) > MANY_FEATURES:
            kept &= (data.blocks == WORDS) | (data.X.ones().column_sums(data.repeats > 0) > 1)
        data = data.of_features(kept)
        idf = inverse_document_frequency(frequencies[kept], data.repeats.sum())
        in_use = [True, data.extractor.ngrams > 1, bool(data.extractor.char_ngrams)]
        lengths = np.multiply(_BLOCK_LENGTHS[self.weighting], in_use)
        idf = idf.clip(1) if self.weighting == "tf-idf" else np.ones(len(idf))
        tfidf = Tfidf(idf, data.blocks, lengths / np.linalg.norm(lengths))
        return replace(data, X=tfidf.weigh(data.X)), tfidf

    def solver(self, data: TrainingSet) -> Solver:
        ratios = LogCountRatios(data, alpha=1.0) if self.ratios else None

        def solve(problem: Problem, stop: threading.Event) -> Floats:
            scales = None
            if ratios is not None:
                squares = ratios(problem.positive) ** 2
                mean = (squares * ratios.totals).sum() / max(ratios.totals.sum(), 1e-300)
                scales = np.sqrt(1 - self.ratios + self.ratios * squares / max(mean, 1e-300))
            costs = self.C * problem.costs(data.repeats)
            w = fit_svm(data.X, problem.positive, costs, scales, self.tolerance, stop)
            return w * BITS_PER_MARGIN

        return solve


class SVMClassifier(MarginClassifier):
    """A linear SVM on tf-idf features. With more than two labels, each has one against the rest.

    >>> reviews = [("superb acting", "pos"), ("great fun", "pos"), ("a tedious plot", "neg")]
    >>> SVMClassifier.train(reviews).classify_many(["Superbly acted!", "Tediously plotted."])
    ['pos', 'neg']
    """

    _LEARNER = _SVMLearner

    @classmethod
    @takes_columns
    def train(
        cls,
        labeled: Labeled,
        *,
        C: float = 1.0,
        ngrams: int = 2,
        char_ngrams: Lengths | None = (3, 5),
        class_weights: ClassWeights | None = BALANCED,
        weighting: str = "tf-idf",
        ratios: float = 0.0,
        tokenizer: Tokenizer | None = None,
        stop_words: Iterable[Hashable] | None = None,
        weights: Iterable[float] | None = None,
    ) -> SVMClassifier:
        """Learn from (document, label) pairs; a document is a featureset, token list or string.

        :param C: what an error costs. A lower C gives a smoother model.
        :param ngrams: for texts, 2 makes features of the bigrams as well as the words, and so on.
        :param char_ngrams: for texts, the shortest and longest n-grams of characters, or None.
        :param class_weights: what an error on each label costs. "balanced" favours rare labels.
        :param weighting: "tf-idf", or "presence" for the same value for each feature that occurs.
        :param ratios: from 0 to 1, how far to scale features by their log-count ratios.
        :param tokenizer: for strings, in place of `tokenize` with punctuation.
        :param stop_words: tokens to leave out.
        :param weights: for each document, how many times it counts.
        """
        options = ngrams, char_ngrams, class_weights, weighting, ratios, tokenizer, stop_words
        return cls._train(labeled, weights, _SVMLearner(C, *options))

    def _weights_for_ranking(self) -> WeightMatrix:
        """Only whole words and their n-grams are ranked, since they are what people can read."""
        assert self._tfidf is not None
        rows = np.vstack([*self._weights.row_blocks()])
        rows[self._tfidf.blocks == CHARACTERS] = 0
        return WeightMatrix(SparseTable.of_rows(rows))
