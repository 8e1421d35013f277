"""NBSVM: a support vector machine over Naive Bayes's log-count ratios (Wang and Manning 2012)."""

import threading
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import Future, wait
from functools import partial
from typing import Any

import numpy as np

from nltk_ext.classify.features.counts import labeled_batches
from nltk_ext.classify.features.documents import Labeled, check_mostly_labeled, peek_kind
from nltk_ext.classify.features.encoder import DocumentEncoder
from nltk_ext.classify.features.extractor import FeatureExtractor, Tokenizer
from nltk_ext.classify.features.nans import loaded_columns
from nltk_ext.classify.linear.classifier import LinearClassifier
from nltk_ext.classify.priors import prior_probabilities
from nltk_ext.classify.scoring import log2
from nltk_ext.classify.sparse_table import MAX_WEIGHTS, SparseTable, check_dense
from nltk_ext.classify.vectorizer import sparse_matrix
from nltk_ext.core.arrays import Bools, Floats, sums_by
from nltk_ext.core.checks import checked_array, non_negative
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.extras import import_extra
from nltk_ext.core.preparation import peek_preparation
from nltk_ext.core.saving import State
from nltk_ext.core.vocabulary import FixedVocabulary, Vocabulary
from nltk_ext.probability.formulas import lidstone

# An SVM gives margins, not probabilities. Until a model is calibrated, a margin of 1 is read as
# this many bits of log-odds, which is the median of what calibration finds on seven data sets.
_BITS_PER_MARGIN = 10.0
_LARGEST = 1e150  # in a model file; a larger weight might overflow in a sum


class NBSVMClassifier(LinearClassifier):
    """A linear SVM on present features, each scaled by how much it favours a label.

    With more than two labels, each has an SVM against all the others. Training needs the
    `sklearn` extra; a saved model does not.

    >>> reviews = [("not bad at all", "pos"), ("good fun", "pos"), ("not good at all", "neg")]
    >>> NBSVMClassifier.train(reviews, ngrams=2).classify_many(["Not good.", "Not bad."])
    ['neg', 'pos']
    """

    _documents: Floats  # for each label

    @classmethod
    def train(
        cls,
        labeled: Labeled,
        alpha: float = 1.0,
        *,
        ngrams: int = 1,
        C: float = 1.0,
        beta: float = 0.25,
        tokenizer: Tokenizer | None = None,
        weights: Iterable[float] | None = None,
    ) -> NBSVMClassifier:
        """Learn from (document, label) pairs; a document is a featureset, token list or string.

        :param alpha: added to every count for the log-count ratios.
        :param ngrams: 2 makes features of the bigrams as well as the words, and so on.
        :param C: what an error costs the SVM.
        :param beta: from 0 to 1, how far to trust the SVM and not Naive Bayes.
        :param tokenizer: for strings, in place of `tokenize`.
        :param weights: for each document, how many times it counts.
        """
        for name, value in (("alpha", alpha), ("C", C)):
            if not non_negative(value, name):
                raise InvalidValueError(f"{name} must be above 0")
        if non_negative(beta, "beta") > 1:
            raise InvalidValueError(f"beta must be from 0 to 1, not {beta!r}")
        svm = import_extra("sklearn.svm", "sklearn", "training an NBSVMClassifier")
        labeled, preparation = peek_preparation(labeled)
        kind, pairs = peek_kind(labeled)
        encoder = DocumentEncoder(FeatureExtractor(kind, True, ngrams, tokenizer), Vocabulary())
        labels: Vocabulary[Hashable] = Vocabulary()
        batches, *columns = zip(*labeled_batches(pairs, weights, encoder, labels), strict=True)
        matrix = sparse_matrix(batches, encoder.vocabulary)
        gold, repeats = map(np.concatenate, columns)
        del batches  # the solver needs the memory
        documents = sums_by(gold, repeats, len(labels))
        check_mostly_labeled(kind, list(labels), documents)
        if np.count_nonzero(documents) < max(len(labels), 2):
            raise InvalidValueError(
                "an SVM needs two labels or more, each with a document of some weight, but has "
                f"{dict(zip(labels, documents.tolist(), strict=True))}"
            )
        remedy = "ComplementNBClassifier has no such limit"
        check_dense(len(encoder.vocabulary), len(labels), MAX_WEIGHTS, "an SVM", remedy)
        solver = svm.LinearSVC(C=C, dual=True, tol=1e-2, max_iter=10_000, random_state=0)
        table = np.zeros((len(encoder.vocabulary) + 1, len(labels)))
        if not repeats.all():
            matrix, gold, repeats = matrix[repeats > 0], gold[repeats > 0], repeats[repeats > 0]
        if encoder.vocabulary:
            for label in range(len(labels) if len(labels) > 2 else 1):
                column = _nbsvm_weights(matrix, gold == label, repeats, alpha, beta, solver)
                table[:, label] = column * _BITS_PER_MARGIN
        if len(labels) == 2:  # one SVM decides, so the labels get half of its margin each
            table = table[:, :1] * [0.5, -0.5]
        features = FixedVocabulary(encoder.vocabulary)
        model = cls._of(encoder.extractor, features, list(labels), documents, table)
        return model._record_preparation(preparation)

    def _uncalibrated_state(self) -> State:
        return {
            "extractor": vars(self._extractor),
            "features": list(self._encoder.vocabulary),
            "labels": self._labels,
            "documents": self._documents,
            "weights": np.vstack([*self._weights.row_blocks(), self._bias]),
        }

    @classmethod
    def _from_uncalibrated_state(cls, state: State) -> NBSVMClassifier:
        features: FixedVocabulary[Hashable] = FixedVocabulary.of(loaded_columns(state["features"]))
        labels, documents, table = state["labels"], state["documents"], state["weights"]
        name = "the classifier's weights"
        checked_array(table, name, (len(features) + 1, len(labels)), low=-_LARGEST, high=_LARGEST)
        checked_array(documents, name, (len(labels),), low=0, high=_LARGEST)
        if len(set(labels)) != len(labels):
            raise ValueError("the classifier has a label twice")
        extractor = FeatureExtractor.from_state(state["extractor"])
        return cls._of(extractor, features, list(labels), documents, table)

    @classmethod
    def _of(
        cls,
        extractor: FeatureExtractor,
        features: FixedVocabulary[Hashable],
        labels: list[Any],
        documents: Floats,
        table: Floats,
    ) -> NBSVMClassifier:
        """The model with the weights in `table`: a row for each feature, and then the bias."""
        model = cls()
        model._documents = documents
        encoder = DocumentEncoder(extractor, features.compacted())
        log_priors = log2(prior_probabilities(None, labels, documents))
        weights = SparseTable.of_rows(table[:-1])
        model._set_up(labels, encoder, weights, {"(bias)": table[-1].copy()}, log_priors)
        return model


def _nbsvm_weights(
    matrix: Any, positive: Bools, repeats: Floats, alpha: float, beta: float, solver: Any
) -> Floats:
    """Each feature's weight for the `positive` documents against the others, and then the bias.

    r = log P(f | positive) / P(f | negative). The SVM finds weights w for the features scaled by r,
    and the model uses β w + (1 − β) × the mean of |w|.

    :param repeats: how many times each document counts.
    """
    p, q = (matrix.T @ (repeats * side) for side in (positive, ~positive))
    r = np.log(lidstone(p, p.sum(), len(p), alpha)) - np.log(lidstone(q, q.sum(), len(q), alpha))
    scaled = matrix.copy()
    scaled.data *= r[scaled.indices]
    _interruptibly(partial(solver.fit, scaled, positive, repeats))
    w, b = solver.coef_[0], solver.intercept_[0]
    return np.append(r * ((1 - beta) * np.abs(w).mean() + beta * w), beta * b)


def _interruptibly(solve: Callable[[], object]) -> None:
    """Call `solve` so that Ctrl-C works.

    scikit-learn's solver does not notice Ctrl-C, so it runs on a thread that we can leave behind.
    """
    outcome: Future[object] = Future()

    def run() -> None:
        try:
            outcome.set_result(solve())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([outcome], timeout=0.2).done:  # on Windows, only a timed wait can be broken
        pass
    outcome.result()
