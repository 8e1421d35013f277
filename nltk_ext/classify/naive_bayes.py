"""The Naive Bayes models for text, as in Manning, Raghavan and Schütze, chapter 13."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from nltk_ext.classify.counted import CountedClassifier, Options, Settings
from nltk_ext.classify.estimators import (
    Estimator,
    EstimatorFunction,
    checked_probabilities,
    weighted_freqdist,
)
from nltk_ext.classify.features.counts import FeatureCounts
from nltk_ext.classify.features.documents import Document, Extractor, Labeled
from nltk_ext.classify.features.reader import Reader
from nltk_ext.classify.linear.grid import MOST_WEIGHTS, Grid, check_dense
from nltk_ext.classify.linear.weights import Weights
from nltk_ext.classify.scoring import LOG_OF_ZERO, PRIOR, log2, prior_shares
from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.probability.formulas import lidstone

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Model = TypeVar("_Model", bound="TextClassifier")

ALL_ABSENT = "(if no feature were present)"


class TextClassifier(CountedClassifier):
    """A model supplies `_weigh`, which gives the weights and the constants of its score."""

    @classmethod
    def _estimate(
        cls: type[_Model], counts: FeatureCounts, extractor: Extractor, settings: Settings
    ) -> _Model:
        model = cls()
        log_priors = log2(prior_shares(settings.priors, counts.labels, counts.documents))
        weights, constants = model._weigh(counts, settings, log_priors)
        reader = Reader(extractor, counts.features)
        model._set_up(counts.labels, reader, Weights(weights), constants, log_priors)
        return model

    def _weigh(
        self, counts: FeatureCounts, settings: Settings, log_priors: Floats
    ) -> tuple[Grid, dict[str, Floats]]:
        raise NotImplementedError


def _log(probabilities: Floats, _: Ints) -> Floats:
    return log2(probabilities, LOG_OF_ZERO)


def _log_word_probabilities(table: Grid, counts: FeatureCounts, settings: Settings) -> Grid:
    """P(w | c) = (C(w, c) + α) / (Σ C(w', c) + αV), or what the estimator makes of the counts."""
    if settings.estimator is not None:
        return Estimator(settings.estimator).of_columns(table, list(counts.features)).map(_log)
    tokens, V = table.column_sums(), max(len(counts.features), 1)
    return table.map(lambda count, c: lidstone(count, tokens[c], V, settings.alpha)).map(_log)


class MultinomialNBClassifier(TextClassifier):
    """A unigram language model for each label: every occurrence of a word counts.

    >>> reviews = [("good good fun", "pos"), ("good but dull", "neg")]
    >>> classifier = MultinomialNBClassifier.train(reviews)
    >>> round(classifier.prob_classify("Good!").prob("pos"), 6)  # 3/7 against 2/7
    0.6
    """

    @classmethod
    def train(
        cls,
        labeled: Labeled,
        alpha: float | None = None,
        binary: bool = False,
        ngrams: int = 1,
        estimator: EstimatorFunction | None = None,
        *,
        unlabeled: Iterable[Document] | None = None,
        **options: "Unpack[Options]",
    ) -> "MultinomialNBClassifier":
        """Learn from (document, label) pairs; a document is a featureset, token list or string.

        :param alpha: added to every count. The default is 1, Laplace smoothing.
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
        """
        return cls._train(
            labeled,
            alpha,
            estimator,
            options,
            unlabeled=unlabeled,
            binary=binary,
            ngrams=ngrams,
        )

    def _weigh(
        self, counts: FeatureCounts, settings: Settings, log_priors: Floats
    ) -> tuple[Grid, dict[str, Floats]]:
        """log P(c) + Σ count × log P(w | c)"""
        return _log_word_probabilities(counts.grid(), counts, settings), {PRIOR: log_priors}


class ComplementNBClassifier(TextClassifier):
    """The label whose rivals, taken together, fit the document worst (Rennie et al. 2003).

    A rare label is then judged on plenty of data, so this suits labels of very unequal sizes.

    >>> reviews = [("good good fun", "pos"), ("good but dull", "neg")]
    >>> ComplementNBClassifier.train(reviews).classify("Dull!")
    'neg'
    """

    @classmethod
    def train(
        cls,
        labeled: Labeled,
        alpha: float | None = None,
        binary: bool = False,
        ngrams: int = 1,
        estimator: EstimatorFunction | None = None,
        *,
        norm: bool = False,
        **options: "Unpack[Options]",
    ) -> "ComplementNBClassifier":
        """Learn from (document, label) pairs. The options are `MultinomialNBClassifier.train`'s,
        except for `unlabeled`.

        :param norm: divide each label's weights by their sum.
        :param priors: added to the score only if they are given.
        """
        return cls._train(
            labeled, alpha, estimator, options, norm=norm, binary=binary, ngrams=ngrams
        )

    def _weigh(
        self, counts: FeatureCounts, settings: Settings, log_priors: Floats
    ) -> tuple[Grid, dict[str, Floats]]:
        """− Σ count × log P(w | not c)"""
        cells, totals = counts.cells, counts.feature_totals()
        others = cells._replace(values=np.maximum(totals[cells.features] - cells.values, 0))
        constants = {} if settings.priors is None else {PRIOR: log_priors}
        if settings.estimator is None and not settings.norm:
            # Each word's P is divided by its total + α. That is the same for all labels, so it
            # changes no posterior, and it leaves a label one weight for all words it never had.
            V, alpha = max(len(totals), 1), settings.alpha
            tokens = np.maximum(totals.sum() - counts.grid().column_sums(), 0)
            p = lidstone(others.values, tokens[cells.labels], V, alpha)
            seen = cells._replace(values=p / (totals[cells.features] + alpha))
            shares = Grid.of_cells(seen, len(totals), 1 / (tokens + alpha * V))
            return shares.map(lambda share, c: -_log(share, c)), constants
        distinct, groups = np.unique(totals, return_inverse=True)
        remedy = "leave out norm and estimator, or give fewer features with max_features"
        check_dense(len(distinct), len(counts.labels), MOST_WEIGHTS, "this model", remedy)
        elsewhere = Grid(others, np.outer(distinct, np.ones(len(counts.labels))), groups)
        logs = _log_word_probabilities(elsewhere, counts, settings)
        divisors = np.full(len(counts.labels), -1.0)
        if settings.norm:  # the quotient has no unit; scikit-learn's posteriors read it as nats
            sums = logs.column_sums()
            divisors = np.where(sums < 0, sums, -1) * np.log(2)
        return logs.map(lambda log, c: log / divisors[c]), constants


class BernoulliNBClassifier(TextClassifier):
    """Each word of the vocabulary is present or absent, and both are evidence.

    The absence of all words is summed once, so a document costs only as much as the words it has.

    >>> reviews = [("good good fun", "pos"), ("good but dull", "neg")]
    >>> classifier = BernoulliNBClassifier.train(reviews)
    >>> round(classifier.prob_classify("Good!").prob("pos"), 6)  # it lacks "but" and "dull"
    0.666667
    """

    _absence_is_evidence = True

    @classmethod
    def train(
        cls,
        labeled: Labeled,
        alpha: float | None = None,
        *,
        ngrams: int = 1,
        estimator: EstimatorFunction | None = None,
        **options: "Unpack[Options]",
    ) -> "BernoulliNBClassifier":
        """Learn from (document, label) pairs. The options are `MultinomialNBClassifier.train`'s,
        except for `unlabeled`.

        :param estimator: smooths each word's two counts, of True and of False, for each label.
        """
        return cls._train(labeled, alpha, estimator, options, binary=True, ngrams=ngrams)

    def _weigh(
        self, counts: FeatureCounts, settings: Settings, log_priors: Floats
    ) -> tuple[Grid, dict[str, Floats]]:
        """log P(c) + Σ log P(w absent | c) over all words + the log odds of each present word"""
        self._log_present, odds, absent = presence_weights(counts, settings)
        return odds, {PRIOR: log_priors, ALL_ABSENT: absent}

    def _informativeness(self) -> Weights:
        return Weights(self._log_present)


def presence_weights(
    counts: FeatureCounts, settings: Settings, bins: Ints | int = 2
) -> tuple[Grid, Grid, Floats]:
    """log P(w present | c); the log odds of that; and Σ log P(w absent | c) over all words.

    :param bins: how many values a word can have, for each of the counts' cells.
    """
    estimator, cells = settings.estimator and Estimator(settings.estimator), counts.cells

    @cache
    def estimated(having: float, lacking: float, bins: int, value: bool) -> float:
        assert estimator
        seen = {v: n for v, n in ((True, having), (False, lacking)) if n}
        return float(estimator(weighted_freqdist(seen, seen.values()), bins).prob(value))

    def log_p(value: bool, having: Floats, documents: Floats, bins: Any) -> Floats:
        """P(w present | c) = (documents of c with w + α) / (documents of c + 2α)"""
        lacking = np.maximum(documents - having, 0)
        if estimator:
            ask = np.vectorize(estimated, otypes=[float])
            return log2(checked_probabilities(ask(having, lacking, bins, value)), LOG_OF_ZERO)
        p = lidstone(having if value else lacking, documents, bins, settings.alpha)
        return log2(p, LOG_OF_ZERO)

    def grid(seen: Floats, unseen: Floats) -> Grid:
        return Grid.of_cells(cells._replace(values=seen), len(counts.features), unseen)

    documents = counts.documents
    present, absent = (log_p(v, cells.values, documents[cells.labels], bins) for v in (True, False))
    if_new, unless_new = (log_p(v, 0 * documents, documents, 2) for v in (True, False))
    odds = grid(present - absent, if_new - unless_new)
    return grid(present, if_new), odds, grid(absent, unless_new).column_sums()
