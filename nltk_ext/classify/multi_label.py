"""Any number of labels for a document: each label has a yes-or-no classifier of its own."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, compress, islice
from typing import Any, Self

import numpy as np
from nltk.classify.api import MultiClassifierI

from nltk_ext.classify.counted import CountedClassifier
from nltk_ext.classify.cross_validation.folds import sample_model
from nltk_ext.classify.explanation import Explanation
from nltk_ext.classify.features.documents import (
    NO_DATA,
    Document,
    check_documents,
    check_labels,
    size_in_characters,
)
from nltk_ext.classify.features.extractor import FEATURESET, STRING, TOKENS, kind_of
from nltk_ext.classify.features.tables import takes_columns
from nltk_ext.classify.features.tfidf import Tfidf
from nltk_ext.classify.linear.margins import MarginClassifier, Problem, solve_all
from nltk_ext.classify.linear.training_set import TrainingSet
from nltk_ext.classify.naive_bayes import (
    BernoulliNBClassifier,
    ComplementNBClassifier,
    MultinomialNBClassifier,
)
from nltk_ext.classify.nbsvm import NBSVMClassifier
from nltk_ext.classify.priors import label_weights
from nltk_ext.classify.scoring import NEXT_BEST, Posterior
from nltk_ext.classify.sparse_table import MAX_WEIGHTS, check_dense
from nltk_ext.classify.svm import SVMClassifier
from nltk_ext.core.arrays import Bools, Floats
from nltk_ext.core.checks import check_iterable, non_negative
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.preparation import AS_WRITTEN
from nltk_ext.core.saving import Savable, State

_SUMS_OF_COUNTS = (MultinomialNBClassifier, BernoulliNBClassifier, ComplementNBClassifier)
_SAMPLE = 100  # documents to judge their length by
_LONG = 300  # characters


def label_set(labels: Any) -> frozenset[Hashable]:
    """The labels of one document, from a set, list or the like."""
    with suppress(TypeError):
        if not isinstance(labels, str | bytes | Mapping):
            return frozenset(labels)
    raise InvalidTypeError(
        f'the labels of a document are a set or a list, such as {{"oil", "ship"}}, not '
        f"{describe(labels)}"
    )


def split_sets(pair: Any) -> tuple[Any, frozenset[Hashable]]:
    """The document and the labels of one item of data."""
    if isinstance(pair, str | Mapping) or not isinstance(pair, Collection) or len(pair) != 2:
        raise InvalidTypeError(f"expected (document, labels) pairs, not {describe(pair)}")
    document, labels = pair
    return document, label_set(labels)


def in_order(labels: Iterable[Any]) -> list[Any]:
    """Labels sorted, so that nothing depends on the order within a set."""
    labels = list(labels)
    with suppress(TypeError):
        return sorted(labels)
    return sorted(labels, key=repr)


class _Joint(MarginClassifier):
    """All the labels' linear classifiers as one table, whose scores are each label's log₂ odds."""

    _absence_is_evidence = True

    def explain_label(self, document: Document, place: int) -> Explanation:
        """The explanation of one label, from its column of the table set against zeros."""
        known = list(self._known_counts(document))
        rows = np.vstack([*self._weights_of(known), self._bias])[:, [place]] * [1, 0]
        tfidf = self._tfidf
        if tfidf is not None:
            ids = list(self._encoder.vocabulary.ids(known))
            tfidf = tfidf._replace(idf=tfidf.idf[ids], blocks=tfidf.blocks[ids])
        small = self._of(self._extractor, known, tfidf, [True, False], np.ones(2), rows)
        return small.explain(document, True, False)


class MultiLabelClassifier(Savable, MultiClassifierI):
    """Gives a document each label that its own classifier, against the rest, says yes to.

    If every training document had a label, then every document gets at least its likeliest.

    >>> news = [("oil prices rise", {"oil"}), ("port strike", {"ship"}), ("a rainy day", set())]
    >>> topics = MultiLabelClassifier.train([*news, ("oil port strike", {"oil", "ship"})])
    >>> sorted(topics.classify("A strike at the oil port")), topics.classify("Rainy")
    (['oil', 'ship'], set())
    """

    preparation = AS_WRITTEN

    def __init__(
        self,
        labels: list[Any],
        scorer: _Joint | list[Any],
        document_kind: str,
        threshold: float,
        at_least_one: bool,
    ) -> None:
        """`scorer` is one table for all the labels, or a classifier of True and False for each."""
        if not 0 < non_negative(threshold, "threshold") < 1:
            raise InvalidValueError(f"threshold must be between 0 and 1, not {threshold!r}")
        self._labels, self._scorer, self.document_kind = labels, scorer, document_kind
        self._threshold, self._at_least_one = threshold, bool(at_least_one)

    @classmethod
    @takes_columns
    def train(
        cls,
        labeled: Iterable[tuple[Document, Iterable[Hashable]]],
        model: Any = SVMClassifier,
        *,
        threshold: float = 0.5,
        weights: Iterable[float] | None = None,
        **options: Any,
    ) -> MultiLabelClassifier:
        """Learn from (document, labels) pairs, where the labels are a set or a list.

        :param model: the class of each label's classifier.
        :param threshold: the probability above which a label is given.
        :param weights: for each document, how many times it counts.
        :param options: those of `model.train`. The SVM's `ratios` is 0.5 by default here, and if
            the texts are long its features are only their words.
        """
        cls([], [], "", threshold, False)  # checks the threshold before the long work
        check_iterable(labeled, "expected (document, labels) pairs")
        model = getattr(model, "__self__", model)  # a class's `train` stands for the class
        if not callable(getattr(model, "train", None)):
            raise InvalidTypeError(f"model must be a class of classifier, not {describe(model)}")
        pairs: Iterator[Any] = map(split_sets, labeled)
        if not (sample := list(islice(pairs, _SAMPLE))):
            raise InvalidValueError(NO_DATA)
        first, pairs = sample[0], chain(sample, pairs)
        if model is SVMClassifier:
            words_only = {"ngrams": 1, "char_ngrams": None} if _are_long(sample) else {}
            options = {"ratios": 0.5, **words_only, **options}
        scorer: _Joint | list[Any]
        if model in (SVMClassifier, NBSVMClassifier):
            scorer, sets = _train_svms(model, pairs, weights, options)
        elif model in _SUMS_OF_COUNTS and (
            like := sample_model(model.train, options, _blank(first))
        ):
            scorer, sets = _train_naive_bayes(like, pairs, weights)
        else:
            scorer, sets = _train_each(model, pairs, weights, options)
        classifier = cls(_labels_of(sets), scorer, kind_of(first[0]), threshold, all(sets))
        part = scorer[0] if isinstance(scorer, list) else scorer
        classifier.preparation = getattr(part, "preparation", AS_WRITTEN)
        return classifier

    def labels(self) -> list[Any]:
        """The labels, sorted."""
        return list(self._labels)

    def known_features(self) -> Collection[Any]:
        """The tokens, n-grams or other features that it has learned something of."""
        part = self._scorer[0] if isinstance(self._scorer, list) else self._scorer
        return part.known_features()

    def classify(self, featureset: Document) -> set[Any]:
        """The set of labels for a document."""
        return self.classify_many([featureset])[0]

    def classify_many(self, featuresets: Iterable[Document]) -> list[set[Any]]:
        """`classify` for each document."""
        lowest, sets = np.log2(self._threshold / (1 - self._threshold)), []
        for odds in self._log_odds(featuresets):
            chosen = odds > lowest
            if self._at_least_one:
                chosen[np.arange(len(odds)), odds.argmax(axis=1)] = True
            sets += [set(compress(self._labels, row)) for row in chosen.tolist()]
        return sets

    def prob_classify(self, featureset: Document) -> LabelProbabilities:
        """For each label, the probability that the document has it. They need not sum to 1."""
        return self.prob_classify_many([featureset])[0]

    def prob_classify_many(self, featuresets: Iterable[Document]) -> list[LabelProbabilities]:
        """`prob_classify` for each document."""
        return [
            LabelProbabilities(dict(zip(self._labels, row, strict=True)))
            for odds in self._log_odds(featuresets)
            for row in np.exp2(-np.logaddexp2(0, -odds)).tolist()
        ]

    def _log_odds(self, documents: Iterable[Document]) -> Iterator[Floats]:
        """log₂ P(yes) / P(no), with a row for each document of a batch."""
        check_documents(documents)
        if not isinstance(self._scorer, list):
            yield from (scores for scores, _ in self._scorer._batch_scores(documents))
        elif held := [[*d] if isinstance(d, Iterator) else d for d in documents]:
            each = (part.prob_classify_many(held) for part in self._scorer)
            yield np.array([[*map(_odds_of_true, posteriors)] for posteriors in each]).T

    def explain(self, document: Document, label: Any = NEXT_BEST) -> Explanation:
        """What each feature adds to the log₂ odds of `label`; by default, of the likeliest."""
        document = list(document) if isinstance(document, Iterator) else document
        if label is NEXT_BEST:
            label = self._labels[next(self._log_odds([document])).argmax()]
        if label not in self._labels:
            raise InvalidValueError(f"{label!r} is not one of the model's labels")
        place = self._labels.index(label)
        if isinstance(self._scorer, list):
            why = self._scorer[place].explain(document, True, False)
        else:
            why = self._scorer.explain_label(document, place)
        return Explanation(why, label, f"not {label}", why.spans)

    def _state(self) -> State:
        scorer = self._scorer
        return {
            "labels": self._labels,
            "scorer": scorer if isinstance(scorer, list) else scorer._uncalibrated_state(),
            "document_kind": self.document_kind,
            "threshold": self._threshold,
            "at_least_one": self._at_least_one,
        }

    @classmethod
    def _from_state(cls, state: State) -> Self:
        labels, scorer = list(state["labels"]), state["scorer"]
        if isinstance(scorer, list):
            is_whole = [hasattr(part, "prob_classify") for part in scorer] == [True] * len(labels)
        else:
            scorer = _Joint._from_uncalibrated_state(scorer)
            is_whole = scorer.labels() == labels
        if not (is_whole and len(set(labels)) == len(labels) > 0):
            raise ValueError("the labels do not agree with their classifiers")
        return cls(**{**state, "labels": labels, "scorer": scorer})

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {self.document_kind}s: {len(self._labels)} labels>"


class LabelProbabilities(Posterior):
    """For each label, the probability that a document has it."""

    SUM_TO_ONE = False
    __reduce__ = object.__reduce__  # NLTK's own class would claim that they sum to 1


def _odds_of_true(posterior: Any) -> float:
    return float(np.clip(posterior.logprob(True) - posterior.logprob(False), -1000, 1000))


def _are_long(pairs: list[tuple[Any, Any]]) -> bool:
    """On long texts n-grams cost each label's SVM much time, and help it little."""
    sizes = [size_in_characters(document) for document, _ in pairs]
    return sum(sizes) > _LONG * len(sizes)


def _blank(pair: tuple[Any, Any]) -> list[tuple[Any, bool]]:
    """Training data of one empty document, of the same kind as that of `pair`."""
    return [({STRING: "", TOKENS: [], FEATURESET: {}}[kind_of(pair[0])], True)]


def _labels_of(sets: Iterable[frozenset[Hashable]]) -> list[Any]:
    check_labels(labels := in_order(frozenset().union(*sets)))
    if not labels:
        raise InvalidValueError("no training document has a label")
    return labels


def _sides(data: TrainingSet) -> Iterator[Bools]:
    """For each label, which documents have it. To `data`, each set of labels is one label."""
    for label in _labels_of(data.labels):
        yield np.array([label in labels for labels in data.labels])[data.gold]


def _joint(data: TrainingSet, tfidf: Tfidf | None, table: Floats) -> tuple[_Joint, list[Any]]:
    labels = _labels_of(data.labels)
    joint = _Joint._of(data.extractor, data.features, tfidf, labels, np.ones(len(labels)), table)
    return joint._record_preparation(data.preparation), data.labels


def _train_svms(
    model: type[MarginClassifier], pairs: Any, weights: Any, options: dict[str, Any]
) -> tuple[_Joint, list[Any]]:
    learner = model._learner(**options)
    data, tfidf = learner.weighted(TrainingSet.read(pairs, weights, learner.extractor))

    def problem(positive: Bools) -> Problem:
        seen = np.array([data.repeats[positive].sum(), data.repeats[~positive].sum()])
        return Problem(positive, *label_weights(learner.class_weights, [True, False], seen))

    n = len(_labels_of(data.labels))
    return _joint(data, tfidf, solve_all(learner, data, map(problem, _sides(data)), n))


def _train_naive_bayes(
    like: CountedClassifier, pairs: Any, weights: Any
) -> tuple[_Joint, list[Any]]:
    """Each label's model comes from the same matrix of counts, with the options of `like`."""
    data = TrainingSet.read(pairs, weights, lambda _: like._extractor)
    labels, ids = _labels_of(data.labels), range(data.X.width)
    remedy = "give fewer features, with a lower ngrams"
    check_dense(len(ids), len(labels), MAX_WEIGHTS, "a classifier for each label", remedy)
    table = np.zeros((len(ids) + 1, len(labels)))
    for column, positive in zip(table.T, _sides(data), strict=True):
        counts = replace(data, labels=[False, True], gold=positive.astype(np.int64)).counts()
        model = like._from_counts(counts, data.extractor, like._options)
        known = model._encoder.vocabulary
        rows = np.vstack([*model._weights.row_blocks(), model._bias])
        column[np.append(np.fromiter(known, np.int64), -1)] = (rows[:, 1] - rows[:, 0]).clip(
            -1e6, 1e6
        )
    return _joint(data, None, table)


def _train_each(
    model: Any, pairs: Any, weights: Any, options: dict[str, Any]
) -> tuple[list[Any], list[Any]]:
    """A classifier for each label, of a class that we know nothing about."""
    held = [([*d] if isinstance(d, Iterator) else d, labels) for d, labels in pairs]
    options = options if weights is None else {**options, "weights": list(weights)}
    sets = [labels for _, labels in held]
    each = ([(d, label in labels) for d, labels in held] for label in _labels_of(sets))
    return [model.train(labeled, **options) for labeled in each], sets
