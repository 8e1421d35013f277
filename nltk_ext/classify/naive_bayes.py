"""Naive Bayes for text: the multinomial, Bernoulli and complement models.

A document gets the label c with the highest P(c) × P(document | c). The words are assumed to be
independent, so the logarithm of that product is a sum:

    score(c) = log P(c) + Σ count(w) × weight(w, c), over the words w of the document

The models differ only in how they get the weights from the training counts, which each does in
its `_weights_and_biases`. There, C and P are tables with a row for each word and a column for
each label. `counted.py` does the counting, and `linear/classifier.py` adds up the score.
See also Manning, Raghavan and Schütze, Introduction to Information Retrieval, chapter 13.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np

from nltk_ext.classify.counted import (
    AUTO,
    CountedClassifier,
    InParts,
    TrainingOptions,
    alpha_or_default,
)
from nltk_ext.classify.estimators import EstimatorFunction
from nltk_ext.classify.factors import BernoulliFactors, ComplementFactors
from nltk_ext.classify.features.characters import Lengths
from nltk_ext.classify.features.counts import BATCH_SIZE, FeatureCounts
from nltk_ext.classify.features.documents import Document, Labeled, split_pair
from nltk_ext.classify.features.extractor import FeatureOptions, Tokenizer
from nltk_ext.classify.features.tables import takes_columns
from nltk_ext.classify.leave_one_out import Reservoir, Tuned, tune_alpha
from nltk_ext.classify.linear.matrix import SparseRows
from nltk_ext.classify.linear.weights import WeightMatrix
from nltk_ext.classify.priors import ClassWeights, Priors
from nltk_ext.classify.scoring import ALL_ABSENT, LOG_OF_ZERO, PRIOR, log2
from nltk_ext.classify.sparse_table import MAX_WEIGHTS, SparseTable, check_dense
from nltk_ext.core.arrays import Floats, int_array
from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.probability.formulas import lidstone

# The weight of each word for each label, and the named terms that every document's score has.
type WeightsAndBiases = tuple[SparseTable, dict[str, Floats]]


class MultinomialNBClassifier(CountedClassifier):
    """A unigram language model for each label: every occurrence of a word counts.

    >>> reviews = [("good good fun", "pos"), ("good but dull", "neg")]
    >>> classifier = MultinomialNBClassifier.train(reviews)
    >>> round(classifier.prob_classify("Good!").prob("pos"), 6)  # 3/7 against 2/7
    0.6
    """

    _left_out: Tuned | None = None  # after alpha="auto", for `train_best` to calibrate by

    def _weights_and_biases(self, counts: FeatureCounts) -> WeightsAndBiases:
        """score(c) = log P(c) + Σ count(w) × log P(w | c)"""
        C = counts.table()  # C(w, c): how often the word w occurs in the texts of label c
        V, alpha = counts.vocabulary_size(), self._options.alpha
        if self._estimator is None:
            P = (C + alpha) / (C.sum_over_features() + alpha * V)
        else:
            P = self._estimator.word_probabilities(C, list(counts.features))
        return log(P), {PRIOR: self._log_priors}

    @classmethod
    @takes_columns
    def train(
        cls,
        labeled: Labeled,
        alpha: float | str | None = None,
        binary: bool = False,
        ngrams: int = 1,
        estimator: EstimatorFunction | None = None,
        *,
        unlabeled: Iterable[Document] | None = None,
        tokenizer: Tokenizer | None = None,
        priors: Priors | None = None,
        weights: Iterable[float] | None = None,
        min_count: float = 0,
        max_features: int | None = None,
        select_by: str = "frequency",
        stop_words: Iterable[Hashable] | None = None,
        char_ngrams: Lengths | None = None,
        class_weights: ClassWeights | None = None,
    ) -> MultinomialNBClassifier:
        """Learn from (document, label) pairs; a document is a featureset, token list or string.

        :param alpha: added to every count. The default is 1, Laplace smoothing. "auto" takes
            the one that is right most often on documents that are left out, one at a time.
        :param binary: count a feature at most once in a document.
        :param ngrams: 2 makes features of the bigrams as well as the words, and so on.
        :param estimator: in place of `alpha`, a ProbDistI factory such as `KatzProbDist`.
        :param unlabeled: more documents, with no labels, to learn from by EM.
        :param tokenizer: for strings, in place of `tokenize`.
        :param priors: a number for each label, or "uniform", in place of the labels' shares.
        :param weights: for each document, how many times it counts.
        :param min_count: keep only the features that were counted at least so often.
        :param max_features: keep only so many, the best by `select_by`.
        :param select_by: "frequency", "chi2" or "mutual_information".
        :param stop_words: tokens to leave out.
        :param char_ngrams: such as (3, 5), to add the n-grams of each word's characters.
        :param class_weights: how many times a document of each label counts, or "balanced".
        """
        alpha = alpha_or_default(alpha, estimator)
        is_auto = isinstance(alpha, str) and alpha == AUTO
        options = TrainingOptions(
            1.0 if is_auto else alpha,
            estimator,
            priors,
            min_count,
            max_features,
            select_by,
            False,
            class_weights,
        )
        features = FeatureOptions(binary, ngrams, tokenizer, stop_words, char_ngrams)
        if is_auto:
            return cls._train_tuned(labeled, weights, options, features, unlabeled)
        return cls._train(labeled, weights, options, features, unlabeled)

    @classmethod
    def _train_tuned(
        cls,
        labeled: Labeled,
        weights: Iterable[float] | None,
        options: TrainingOptions,
        features: FeatureOptions,
        unlabeled: Iterable[Document] | None,
    ) -> Self:
        """Count the documents and keep a sample of them, on which to choose α."""
        if isinstance(labeled, InParts):
            raise InvalidValueError('alpha="auto" needs the documents here; choose it on a sample')
        check_iterable(labeled, "expected (document, label) pairs")
        if isinstance(weights, Iterator):
            weights = list(weights)
        reservoir = Reservoir()
        model = cls._train(
            reservoir.watch(map(split_pair, labeled), weights), weights, options, features
        )
        counts, vocabulary = model._training_counts(), model._encoder.vocabulary
        if len(vocabulary) < len(counts.features):
            counts = counts.subset(np.array([feature in vocabulary for feature in counts.features]))
        documents, labels, repeats = zip(*reservoir.sample, strict=True)
        X = SparseRows.of_batches(model._encoder.batches(documents, BATCH_SIZE), vocabulary)
        gold = int_array([*Vocabulary.of(counts.labels).ids(labels)])
        tuned = tune_alpha(
            counts, X, gold, np.array(repeats, float), options.priors, options.class_weights
        )
        options, counts = replace(options, alpha=tuned.alpha), model._training_counts()
        model._adopt(cls._estimate_with(counts, model._extractor, options, unlabeled))
        model._left_out = tuned
        return model

    @property
    def alpha(self) -> float:
        """What is added to each count: the number that was given, or that "auto" chose."""
        return self._options.alpha


class BernoulliNBClassifier(CountedClassifier):
    """Each word of the vocabulary is present or absent, and both are evidence.

    >>> reviews = [("good good fun", "pos"), ("good but dull", "neg")]
    >>> classifier = BernoulliNBClassifier.train(reviews)
    >>> round(classifier.prob_classify("Good!").prob("pos"), 6)  # it lacks "but" and "dull"
    0.666667
    """

    _absence_is_evidence = True
    _FACTORS = BernoulliFactors

    def _weights_and_biases(self, counts: FeatureCounts) -> WeightsAndBiases:
        """score(c) = log P(c) + Σ log P(w is present or absent | c), over the whole vocabulary"""
        C = counts.table()  # C(w, c): how many documents of label c have the word w
        N = counts.documents  # N(c): how many documents have the label c
        alpha = self._options.alpha
        if self._estimator is None:
            P_present = (C + alpha) / (N + 2 * alpha)
            P_absent = (counts.absences() + alpha) / (N + 2 * alpha)  # 1 − P_present
        else:
            P_present, P_absent = self._estimator.presence_probabilities(counts, bins=2)
        self._log_present = log(P_present)
        # The score starts as if every word were absent. Each word of the document then swaps its
        # "absent" term for its "present" term, so that we need not visit the whole vocabulary.
        all_absent = log(P_absent).sum_over_features()
        return log(P_present) - log(P_absent), {PRIOR: self._log_priors, ALL_ABSENT: all_absent}

    def _weights_for_ranking(self) -> WeightMatrix:
        return WeightMatrix(self._log_present)

    @classmethod
    @takes_columns
    def train(
        cls,
        labeled: Labeled,
        alpha: float | None = None,
        *,
        ngrams: int = 1,
        estimator: EstimatorFunction | None = None,
        tokenizer: Tokenizer | None = None,
        priors: Priors | None = None,
        weights: Iterable[float] | None = None,
        min_count: float = 0,
        max_features: int | None = None,
        select_by: str = "frequency",
        stop_words: Iterable[Hashable] | None = None,
        char_ngrams: Lengths | None = None,
        class_weights: ClassWeights | None = None,
    ) -> BernoulliNBClassifier:
        """Learn from (document, label) pairs. `MultinomialNBClassifier.train` explains the options.

        :param estimator: smooths each word's two counts, of True and of False, for each label.
        """
        alpha = alpha_or_default(alpha, estimator)
        options = TrainingOptions(
            alpha, estimator, priors, min_count, max_features, select_by, False, class_weights
        )
        features = FeatureOptions(True, ngrams, tokenizer, stop_words, char_ngrams)
        return cls._train(labeled, weights, options, features)


class ComplementNBClassifier(CountedClassifier):
    """The label whose rivals, taken together, fit the document worst (Rennie et al. 2003).

    A rare label is then judged on plenty of data, so this suits labels of very unequal sizes.

    >>> reviews = [("good good fun", "pos"), ("good but dull", "neg")]
    >>> ComplementNBClassifier.train(reviews).classify("Dull!")
    'neg'
    """

    _FACTORS = ComplementFactors

    def _weights_and_biases(self, counts: FeatureCounts) -> WeightsAndBiases:
        """score(c) = − Σ count(w) × log P(w | not c)"""
        V, alpha = counts.vocabulary_size(), self._options.alpha
        biases = {} if self._options.priors is None else {PRIOR: self._log_priors}
        if self._estimator is None and not self._options.norm:
            return -log(_scaled_complement(counts, alpha)), biases
        C = _complement_counts(counts)  # how often w occurs in the texts of all the other labels
        if self._estimator is None:
            P = lidstone(C, C.sum_over_features(), V, alpha)
        else:
            P = self._estimator.word_probabilities(C, list(counts.features))
        if not self._options.norm:
            return -log(P), biases
        # The quotient has no unit. scikit-learn reads it as a natural logarithm, so we do too.
        sums = log(P).sum_over_features()
        return log(P) / (np.where(sums < 0, sums, -1) * np.log(2)), biases

    @classmethod
    @takes_columns
    def train(
        cls,
        labeled: Labeled,
        alpha: float | None = None,
        binary: bool = False,
        ngrams: int = 1,
        estimator: EstimatorFunction | None = None,
        *,
        norm: bool = False,
        tokenizer: Tokenizer | None = None,
        priors: Priors | None = None,
        weights: Iterable[float] | None = None,
        min_count: float = 0,
        max_features: int | None = None,
        select_by: str = "frequency",
        stop_words: Iterable[Hashable] | None = None,
        char_ngrams: Lengths | None = None,
        class_weights: ClassWeights | None = None,
    ) -> ComplementNBClassifier:
        """Learn from (document, label) pairs. `MultinomialNBClassifier.train` explains the options.

        :param norm: divide each label's weights by their sum.
        :param priors: added to the score only if they are given.
        """
        alpha = alpha_or_default(alpha, estimator)
        options = TrainingOptions(
            alpha, estimator, priors, min_count, max_features, select_by, bool(norm), class_weights
        )
        features = FeatureOptions(binary, ngrams, tokenizer, stop_words, char_ngrams)
        return cls._train(labeled, weights, options, features)


def log(P: SparseTable) -> Any:
    """The logarithm to base 2 of each probability, with a finite value for 0."""
    return log2(P, LOG_OF_ZERO)


def _complement_counts(counts: FeatureCounts) -> Any:
    """C(w, not c) = C(w) − C(w, c). Words with the same total C(w) share a default row."""
    totals, default_of = np.unique(counts.feature_totals(), return_inverse=True)
    remedy = "leave out norm and estimator, or give fewer features with max_features"
    check_dense(len(totals), len(counts.labels), MAX_WEIGHTS, "this model", remedy)
    cells = counts.cells
    others = cells._replace(values=np.maximum(totals[default_of[cells.features]] - cells.values, 0))
    return SparseTable(others, np.outer(totals, np.ones(len(counts.labels))), default_of)


def _scaled_complement(counts: FeatureCounts, alpha: float) -> SparseTable:
    """P(w | not c) / (C(w) + α), which keeps the table sparse however many labels there are.

    The divisor is the same for all labels, so it changes no posterior. With it, a label has one
    and the same value for all the words that it never had.
    """
    cells, totals, V = counts.cells, counts.feature_totals(), counts.vocabulary_size()
    tokens = np.maximum(totals.sum() - counts.table().sum_over_features(), 0)
    others = np.maximum(totals[cells.features] - cells.values, 0)
    scaled = lidstone(others, tokens[cells.labels], V, alpha) / (totals[cells.features] + alpha)
    unseen = 1 / (tokens + alpha * V)
    return SparseTable.of_cells(cells._replace(values=scaled), len(totals), unseen)
