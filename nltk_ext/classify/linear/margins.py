"""What the SVM and NBSVM share: an SVM for each label against the rest, and a table of weights."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from inspect import signature
from itertools import count
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from nltk_ext.classify.features.documents import Document, Labeled, check_mostly_labeled
from nltk_ext.classify.features.encoder import DocumentBatch, DocumentEncoder, Encoded
from nltk_ext.classify.features.extractor import FeatureExtractor
from nltk_ext.classify.features.nans import loaded_columns
from nltk_ext.classify.features.tfidf import Tfidf, blocks_of
from nltk_ext.classify.linear.classifier import LinearClassifier
from nltk_ext.classify.linear.matrix import SparseRows
from nltk_ext.classify.linear.solver import fit_each
from nltk_ext.classify.linear.training_set import TrainingSet
from nltk_ext.classify.priors import label_weights, prior_probabilities
from nltk_ext.classify.scoring import log2
from nltk_ext.classify.sparse_table import MAX_WEIGHTS, SparseTable, check_dense
from nltk_ext.core.arrays import Bools, Floats, Ints
from nltk_ext.core.checks import checked_array
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError
from nltk_ext.core.saving import State
from nltk_ext.core.vocabulary import FixedVocabulary
from nltk_ext.probability.formulas import lidstone

_LARGEST = 1e150  # in a model file; a larger weight might overflow in a sum
_TFIDF_BATCH = 1 << 14  # features


class Problem(NamedTuple):
    """To tell the `positive` documents from the others. An error on either side has a weight."""

    positive: Bools
    positive_weight: float = 1.0
    negative_weight: float = 1.0

    def costs(self, repeats: Floats) -> Floats:
        """What an error on each document costs, if C is 1."""
        return repeats * np.where(self.positive, self.positive_weight, self.negative_weight)


type Solver = Callable[[Problem, threading.Event], Floats]  # to weights in bits, the bias last


class Learner(Protocol):
    """The checked options of a model's `train`, and the steps that they stand for."""

    class_weights: Any
    tolerance: float  # of the solver

    def extractor(self, kind: str) -> FeatureExtractor:
        """How to find the features of this kind of document."""

    def weighted(self, data: TrainingSet) -> tuple[TrainingSet, Tfidf | None]:
        """The data with the values that the solver is to see, and how they follow from counts."""

    def solver(self, data: TrainingSet) -> Solver:
        """The function that solves a problem on the `weighted` data."""


class LogCountRatios:
    """r = ln P(f | positive) / P(f | negative), as binary Naive Bayes estimates it for each f.

    :ivar totals: how many documents have each feature.
    """

    def __init__(self, data: TrainingSet, alpha: float) -> None:
        self._present, self._repeats, self._alpha = data.X.ones(), data.repeats, alpha
        self.totals = self._present.column_sums(data.repeats)

    def __call__(self, positive: Bools) -> Floats:
        p = self._present.column_sums(self._repeats * positive)
        q, V = np.maximum(self.totals - p, 0), max(np.count_nonzero(self.totals), 1)
        P, Q = (lidstone(counts, counts.sum(), V, self._alpha) for counts in (p, q))
        ratios: Floats = np.log(P / Q) * (self.totals > 0)
        return ratios


def solve_all(learner: Learner, data: TrainingSet, problems: Iterable[Problem], n: int) -> Floats:
    """A column of weights for each of the `n` problems: a row for each feature, then the bias."""
    check_dense(data.X.width, n, MAX_WEIGHTS, "an SVM", "ComplementNBClassifier has no such limit")
    columns = np.empty((n, data.X.width + 1), np.float32)  # the solver is no more exact than this
    for i, column in enumerate(fit_each(learner.solver(data), problems, len(data.X.values))):
        columns[i] = column
    return np.ascontiguousarray(columns.T)


def one_against_rest(learner: Learner, data: TrainingSet) -> Floats:
    """A column of weights for each label."""
    weights = label_weights(learner.class_weights, data.labels, data.documents()).tolist()
    if len(data.labels) == 2:  # one SVM decides, so the labels get half of its margin each
        half = solve_all(learner, data, [Problem(data.gold == 0, *weights)], 1) / 2
        return np.hstack([half, -half])
    problems = (Problem(data.gold == label, weight) for label, weight in enumerate(weights))
    return solve_all(learner, data, problems, len(weights))


class MarginClassifier(LinearClassifier):
    """A linear model that keeps its weights, and not the counts that they came from."""

    _LEARNER: Callable[..., Learner]
    _documents: Floats  # for each label
    _tfidf: Tfidf | None

    @classmethod
    def _learner(cls, **options: Any) -> Learner:
        """The learner for these options of `train`, and the defaults of the others."""
        parameters = signature(cls.train).parameters  # type: ignore[attr-defined]
        defaults = {n: p.default for n, p in parameters.items() if n not in ("labeled", "weights")}
        if unknown := options.keys() - defaults.keys():
            raise InvalidTypeError(f"{cls.__name__} has no option {min(unknown)!r}")
        return cls._LEARNER(**defaults | options)

    @classmethod
    def _train(cls, labeled: Labeled, weights: Iterable[float] | None, learner: Learner) -> Self:
        data = TrainingSet.read(labeled, weights, learner.extractor)
        data, tfidf = learner.weighted(data)
        return cls._fit(learner, data, tfidf)

    @classmethod
    def _fit(cls, learner: Learner, data: TrainingSet, tfidf: Tfidf | None) -> Self:
        """The model for data that `learner` has `weighted`."""
        labels, documents = data.labels, data.documents()
        check_mostly_labeled(data.extractor.kind, labels, documents)
        if np.count_nonzero(documents) < max(len(labels), 2):
            raise InvalidValueError(
                "an SVM needs two labels or more, each with a document of some weight, but has "
                f"{dict(zip(labels, documents.tolist(), strict=True))}"
            )
        table = one_against_rest(learner, data)
        model = cls._of(data.extractor, data.features, tfidf, labels, documents, table)
        data.pass_on_words(model._encoder)
        return model._record_preparation(data.preparation)

    @classmethod
    def _of(
        cls,
        extractor: FeatureExtractor,
        features: Iterable[Hashable],
        tfidf: Tfidf | None,
        labels: list[Any],
        documents: Floats,
        table: Floats,
    ) -> Self:
        """The model with the weights in `table`: a row for each feature, and then the bias."""
        model = cls()
        model._documents, model._tfidf = documents, tfidf
        encoder = DocumentEncoder(extractor, FixedVocabulary(zip(features, count())).compacted())
        log_priors = log2(prior_probabilities(None, labels, documents))
        weights = SparseTable.of_rows(table[:-1].astype(np.float64, copy=False))
        model._set_up(
            labels, encoder, weights, {"(bias)": table[-1].astype(np.float64)}, log_priors
        )
        return model

    def _encode(self, document: Document) -> Encoded:
        ids, counts = self._encoder.encode(document)
        if self._tfidf is None:
            return ids, counts
        alone = DocumentBatch(np.asarray(ids, np.int64), counts, np.array([0, len(ids)]))
        return self._weighted(alone)[:2]

    def _batch_scores(self, documents: Iterable[Document]) -> Iterator[tuple[Floats, Ints]]:
        if self._tfidf is None:
            return super()._batch_scores(documents)
        batches = self._encoder.batches(documents, _TFIDF_BATCH)
        return map(self._score_batch, map(self._weighted, batches))

    def _weighted(self, batch: DocumentBatch) -> DocumentBatch:
        assert self._tfidf is not None
        return self._tfidf.weigh(SparseRows.of_batches([batch], self._encoder.vocabulary)).batch()

    def _values(self, document: Document, counts: dict[Hashable, float]) -> dict[Hashable, float]:
        if self._tfidf is None:
            return counts
        ids, values = map(np.ndarray.tolist, self._encode(document))  # type: ignore[arg-type]
        value_of = dict(zip(ids, values, strict=True))
        return {feature: value_of[self._encoder.vocabulary[feature]] for feature in counts}

    def _uncalibrated_state(self) -> State:
        table = np.vstack([*self._weights.row_blocks(), self._bias])
        with np.errstate(over="ignore"):
            halved = table.astype(np.float32)
        return {
            "extractor": vars(self._extractor),
            "features": list(self._encoder.vocabulary),
            "labels": self._labels,
            "documents": self._documents,
            "weights": halved if np.array_equal(halved, table) else table,
            **({"idf": self._tfidf.idf, "lengths": self._tfidf.lengths} if self._tfidf else {}),
        }

    @classmethod
    def _from_uncalibrated_state(cls, state: State) -> Self:
        features = list(dict.fromkeys(loaded_columns(state["features"])))
        labels, documents, table = state["labels"], state["documents"], state["weights"]
        name, shape = "the classifier's weights", (len(features) + 1, len(labels))
        table = checked_array(table, name, shape, np.floating).astype(np.float64, copy=False)
        checked_array(table, name, shape, low=-_LARGEST, high=_LARGEST)
        checked_array(documents, name, (len(labels),), low=0, high=_LARGEST)
        if len(set(labels)) != len(labels):
            raise ValueError("the classifier has a label twice")
        extractor, tfidf = FeatureExtractor.from_state(state["extractor"]), None
        if "idf" in state:
            idf = checked_array(state["idf"], name, (len(features),), low=1, high=1000)
            lengths = checked_array(state["lengths"], name, (3,), low=0, high=1)
            tfidf = Tfidf(idf, blocks_of(features, extractor), lengths)
        return cls._of(extractor, features, tfidf, list(labels), documents, table)
