"""NBSVM: a support vector machine over Naive Bayes's log-count ratios (Wang and Manning 2012)."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import Future, wait
from functools import partial
from typing import Any

import numpy as np

from nltk_ext.classify.features.counts import labeled_batches
from nltk_ext.classify.features.documents import (
    Extractor,
    Labeled,
    Tokenizer,
    check_mostly_labeled,
    peek_kind,
)
from nltk_ext.classify.features.nans import loaded_columns
from nltk_ext.classify.features.reader import Batch, Reader
from nltk_ext.classify.linear.classifier import LinearClassifier
from nltk_ext.classify.linear.grid import MOST_WEIGHTS, Grid, are_within, check_dense
from nltk_ext.classify.linear.weights import Weights
from nltk_ext.classify.matrices import sparse_matrix
from nltk_ext.classify.scoring import log2, prior_shares
from nltk_ext.core.arrays import Bools, Floats, Ints, sums_by
from nltk_ext.core.checks import non_negative
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.extras import import_extra
from nltk_ext.core.preparation import peek_preparation
from nltk_ext.core.saving import State
from nltk_ext.core.vocabulary import FixedVocabulary, Vocabulary
from nltk_ext.probability.formulas import lidstone

_BITS_PER_MARGIN = 10.0  # an SVM has no probabilities; this is the median fit on seven data sets
_LARGEST = 1e150


class NBSVMClassifier(LinearClassifier):
    """A linear SVM on present features, each scaled by how much it favours a label.

    With more than two labels, each has a machine against all the others. Training needs the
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
    ) -> "NBSVMClassifier":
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
        reader = Reader(Extractor(kind, True, ngrams, tokenizer), Vocabulary())
        labels: Vocabulary[Hashable] = Vocabulary()
        matrix, gold, counted = _read(pairs, weights, reader, labels)
        documents = sums_by(gold, counted, len(labels))
        check_mostly_labeled(kind, list(labels), documents)
        if np.count_nonzero(documents) < max(len(labels), 2):
            raise InvalidValueError(
                "an SVM needs two labels or more, each with a document of some weight, but has "
                f"{dict(zip(labels, documents.tolist(), strict=True))}"
            )
        remedy = "ComplementNBClassifier has no such limit"
        check_dense(len(reader.vocabulary), len(labels), MOST_WEIGHTS, "an SVM", remedy)
        solver = svm.LinearSVC(C=C, dual=True, tol=1e-2, max_iter=10_000, random_state=0)
        table = np.zeros((len(reader.vocabulary) + 1, len(labels)))
        if not counted.all():
            matrix, gold, counted = matrix[counted > 0], gold[counted > 0], counted[counted > 0]
        if reader.vocabulary:
            for label in range(len(labels) if len(labels) > 2 else 1):
                machine = _machine(matrix, gold == label, counted, alpha, beta, solver)
                table[:, label] = machine * _BITS_PER_MARGIN
        if len(labels) == 2:
            table = table[:, :1] * [0.5, -0.5]
        features = FixedVocabulary(reader.vocabulary)
        model = cls._of(reader.extractor, features, list(labels), documents, table)
        return model._prepared_as(preparation)

    def _parts(self) -> State:
        return {
            "extractor": vars(self._reader.extractor),
            "features": list(self._reader.vocabulary),
            "labels": self._labels,
            "documents": self._documents,
            "weights": np.vstack([*self._weights.pieces(), self._bias]),
        }

    @classmethod
    def _from_parts(cls, state: State) -> "NBSVMClassifier":
        features: FixedVocabulary[Hashable] = FixedVocabulary.of(loaded_columns(state["features"]))
        labels, documents, table = state["labels"], state["documents"], state["weights"]
        if not (
            table.shape == (len(features) + 1, len(labels))
            and documents.shape == (len(set(labels)),) == (len(labels),)
            and are_within(table, -_LARGEST, _LARGEST)
            and are_within(documents, 0, _LARGEST)
        ):
            raise ValueError("the classifier's weights do not agree with one another")
        return cls._of(
            Extractor.from_state(state["extractor"]), features, list(labels), documents, table
        )

    @classmethod
    def _of(
        cls,
        extractor: Extractor,
        features: FixedVocabulary[Hashable],
        labels: list[Any],
        documents: Floats,
        table: Floats,
    ) -> "NBSVMClassifier":
        """`table` has a row for each feature, and last the bias."""
        model = cls()
        model._documents = documents
        reader = Reader(extractor, features.compacted())
        log_priors = log2(prior_shares(None, labels, documents))
        weights = Weights(Grid.of_rows(table[:-1]))
        model._set_up(labels, reader, weights, {"(bias)": table[-1].copy()}, log_priors)
        return model


def _read(
    pairs: Iterator[Any], weights: Iterable[float] | None, reader: Reader, labels: Vocabulary[Any]
) -> tuple[Any, Ints, Floats]:
    """The matrix of documents, their labels' ids and their weights."""
    batches: tuple[Batch, ...]
    batches, gold, counted = zip(*labeled_batches(pairs, weights, reader, labels), strict=True)
    return sparse_matrix(batches, reader.vocabulary), np.concatenate(gold), np.concatenate(counted)


def _machine(
    matrix: Any, positive: Bools, counted: Floats, alpha: float, beta: float, solver: Any
) -> Floats:
    """Each feature's weight for the `positive` documents against the others, and last the bias."""
    p, q = (matrix.T @ (counted * side) for side in (positive, ~positive))
    r = np.log(lidstone(p, p.sum(), len(p), alpha)) - np.log(lidstone(q, q.sum(), len(q), alpha))
    scaled = matrix.copy()
    scaled.data *= r[scaled.indices]
    _interruptibly(partial(solver.fit, scaled, positive, counted))
    w, b = solver.coef_[0], solver.intercept_[0]
    return np.append(r * ((1 - beta) * np.abs(w).mean() + beta * w), beta * b)


def _interruptibly(solve: Callable[[], object]) -> None:
    """liblinear never looks for Ctrl-C, so it runs on a thread that can be left behind."""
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
