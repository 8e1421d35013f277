"""The base class of all the classifiers: from a score for each label to labels and posteriors."""

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from typing import Any, Self

import numpy as np
from nltk.classify.api import ClassifierI
from nltk.probability import DictionaryProbDist

from nltk_ext.classify.calibration import RULED_OUT, Calibration, fit_calibration
from nltk_ext.classify.features.documents import Document, Labeled, check_documents, split_pair
from nltk_ext.classify.features.extractor import FeatureExtractor
from nltk_ext.classify.features.tables import as_pairs
from nltk_ext.core.arrays import Floats, Ints, int_array
from nltk_ext.core.checks import check_iterable, non_negative, whole_number
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.preparation import AS_WRITTEN, TOKENIZED, Preparation
from nltk_ext.core.saving import Savable, State
from nltk_ext.core.table import Table

PRIOR, ALL_ABSENT = "(prior)", "(if no feature were present)"  # rows of an explanation
NEXT_BEST: Any = object()  # a default argument, since None can be a label
# log₂ P for a word whose probability is 0. It is finite, so that if every label has such a word,
# the labels can still be ranked.
LOG_OF_ZERO = -1000.0
_LABELS_SHOWN = 10


class ScoringClassifier(Savable, ClassifierI):
    """A classifier whose scores are log₂ P(label | document) plus a constant.

    :ivar preparation: how its training texts were made into tokens. Its files keep this.
    :ivar candidates: if `train_best` has just chosen this model, how each one that it tried did.
    """

    preparation = AS_WRITTEN
    candidates: Table[Any] | None = None
    _calibration: Calibration | None = None
    _extractor: FeatureExtractor
    _SMALLEST_BATCH = 0  # a shorter list is quicker one document at a time than as arrays

    def _set_labels(self, labels: list[Any]) -> None:
        """Keep the labels, and the order in which they win a tie."""
        self._labels = labels
        try:
            self._greatest_first = sorted(range(len(labels)), key=labels.__getitem__, reverse=True)
        except TypeError:  # labels such as None and "yes" have no order
            self._greatest_first = list(range(len(labels)))

    def _score(self, document: Document) -> tuple[list[float], int]:
        """Each label's score, and how many of the document's features are known."""
        raise NotImplementedError

    def _batch_scores(self, documents: Iterable[Document]) -> Iterator[tuple[Floats, Ints]]:
        """What `_score` gives, for a batch of documents at a time, with a row for each document."""
        for scores, size in map(self._score, documents):
            yield np.array([scores]), np.array([size])

    def _record_preparation(self, preparation: Preparation) -> Self:
        """Record how the training texts became tokens: by `tokenize`, or as `preparation` says."""
        self.preparation = TOKENIZED if self._extractor.uses_default_tokenizer else preparation
        return self

    @property
    def document_kind(self) -> str:
        """What it takes: a "featureset", a "token list" or a "string"."""
        return self._extractor.kind

    def known_features(self) -> Collection[Any]:
        """The tokens, n-grams or other features that it has learned something of."""
        raise NotImplementedError

    def labels(self) -> list[Any]:
        """The labels, in the order that training first met them."""
        return list(self._labels)

    def classify(self, featureset: Document) -> Any:
        """The likeliest label for a document. A tie goes to the greatest label, as in NLTK."""
        if type(self).prob_classify is not ScoringClassifier.prob_classify:
            return self.prob_classify(featureset).max()  # follow a subclass's override, as in NLTK
        return self._best_label(self._score(featureset)[0])

    def prob_classify(self, featureset: Document) -> DictionaryProbDist:
        """P(label | document), which is in proportion to 2 to the power of the label's score."""
        scores, size = self._score(featureset)
        top, factor = max(scores), self._calibration_factor(size)
        log_probs, total = {}, 0.0
        for i, label in enumerate(self._labels):
            log_probs[label] = gap = (scores[i] - top) * factor  # 2^score itself would underflow
            total += 2.0**gap
        log_total = math.log2(total)
        for label in log_probs:
            log_probs[label] -= log_total
        return _posterior(log_probs, self._best_label(scores))

    def classify_many(self, featuresets: Iterable[Document]) -> list[Any]:
        """`classify` for each document."""
        is_overridden = type(self).classify is not ScoringClassifier.classify
        if self._goes_one_by_one(featuresets) or is_overridden:
            return [self.classify(document) for document in featuresets]
        batches = self._batch_scores(featuresets)
        return [label for scores, _ in batches for label in self._best_labels(scores)]

    def prob_classify_many(self, featuresets: Iterable[Document]) -> list[DictionaryProbDist]:
        """`prob_classify` for each document."""
        if self._goes_one_by_one(featuresets):
            return [self.prob_classify(document) for document in featuresets]
        posteriors: list[DictionaryProbDist] = []
        for scores, sizes in self._batch_scores(featuresets):
            gaps = ((scores.T - scores.max(axis=1)) * self._calibration_factor(sizes)).T
            rows = (gaps - np.log2(np.exp2(gaps).sum(axis=1, keepdims=True))).tolist()
            log_probs = [dict(zip(self._labels, row, strict=True)) for row in rows]
            posteriors += map(_posterior, log_probs, self._best_labels(scores))
        return posteriors

    def _goes_one_by_one(self, documents: Iterable[Document]) -> bool:
        """Whether the documents are few, or must go through a subclass's `prob_classify`."""
        if type(documents) is list and len(documents) < self._SMALLEST_BATCH:
            return True
        check_documents(documents)
        return type(self).prob_classify is not ScoringClassifier.prob_classify

    def _best_label(self, scores: list[float]) -> Any:
        top = max(scores)
        for i in self._greatest_first:
            if scores[i] == top:
                break
        return self._labels[i]

    def calibrate(self, held_out: Labeled) -> Self:
        """Make the posteriors as sure as the model is right on `held_out`. No label changes.

        :param held_out: (document, label) pairs that the model was not trained on.
        :return: this model.
        """
        check_iterable(held_out := as_pairs(held_out), "held_out must be (document, label) pairs")
        label_ids = {label: i for i, label in enumerate(self._labels)}
        gold: list[int] = []

        def documents() -> Iterator[Document]:
            for document, label in map(split_pair, held_out):
                if label not in label_ids:
                    raise InvalidValueError(f"held_out has the label {label!r}; the model does not")
                gold.append(label_ids[label])
                yield document

        if not (batches := list(self._batch_scores(documents()))):
            raise InvalidValueError("held_out is empty, or is an iterator that was already used")
        scores, sizes = map(np.concatenate, zip(*batches, strict=True))
        self._calibration = fit_calibration(scores, sizes, int_array(gold))
        return self

    def update(self, labeled: Labeled, weights: Iterable[float] | None = None) -> Self:
        """Only a Naive Bayes model, which keeps its counts, can learn from more documents."""
        raise self._no_counts("update")

    def merge(self, other: Self) -> Self:
        """Only a Naive Bayes model, which keeps its counts, can merge with another."""
        raise self._no_counts("merge")

    def _no_counts(self, method: str) -> InvalidValueError:
        return InvalidValueError(
            f"this {type(self).__name__} keeps no counts of features, so it cannot {method}. Train "
            "again on all the data, or train a model that can: MultinomialNBClassifier.train, "
            "which is nltk-ext train classifier --method multinomial"
        )

    def most_informative_features(self, n: int | None = 100) -> list[tuple[Any, Any]]:
        """The (name, value) pairs that speak most for one label against another."""
        n = None if n is None else whole_number(n, "n")
        return [feature for feature, _, _ in self._most_informative(n)]

    def show_most_informative_features(self, n: int = 10) -> None:
        """Print `most_informative_features`, with their labels and ratios."""
        rows = []
        for _, text, logs in self._most_informative(whole_number(n, "n")):
            pair = f"{self._labels[logs.argmax()]} : {self._labels[logs.argmin()]}"
            rows.append((text, pair, 2 ** min(float(np.ptp(logs)), 1023)))  # 2^1024 would overflow
        print(Table(rows, ("feature", "labels", "ratio"), "Most Informative Features"))

    def _most_informative(self, n: int | None) -> Iterable[tuple[tuple[Any, Any], str, Floats]]:
        """Each top feature as a (name, value) pair and as text, and its weight for each label."""
        raise NotImplementedError

    def _label_id(self, label: Any) -> int:
        if label not in self._labels:
            raise InvalidValueError(f"{label!r} is not one of the model's labels")
        return self._labels.index(label)

    def _label_and_rival(self, scores: list[float], label: Any, rival: Any) -> tuple[int, int]:
        """The ids of `label` and `rival`. One that is not given is the best of the others."""
        ranked = sorted(self._greatest_first, key=scores.__getitem__, reverse=True)

        def chosen(given: Any, other: Any) -> int:
            if given is not NEXT_BEST:
                return self._label_id(given)
            return next((i for i in ranked if self._labels[i] != other), ranked[0])

        first = chosen(label, rival)
        return first, chosen(rival, self._labels[first])

    def _calibration_factor(self, size: Any) -> Any:
        """What to multiply the log-odds by, for a document with `size` known features."""
        return 1.0 if self._calibration is None else self._calibration.factor(size)

    def _best_labels(self, scores: Floats) -> Iterable[Any]:
        """The best label for each row of scores."""
        order = np.array(self._greatest_first)
        return map(self._labels.__getitem__, order[scores[:, order].argmax(axis=1)].tolist())

    def _state(self) -> State:
        return {
            "calibration": self._calibration and tuple(self._calibration),
            **self._uncalibrated_state(),
        }

    @classmethod
    def _from_state(cls, state: State) -> Self:
        model = cls._from_uncalibrated_state(state)
        if state["calibration"] is not None:
            scale, exponent = (non_negative(x, "the calibration") for x in state["calibration"])
            if exponent > 1:
                raise ValueError("the calibration's exponent is above 1")
            model._calibration = Calibration(scale, exponent)
        return model

    def _uncalibrated_state(self) -> State:
        """The rest of `_state`, which each subclass supplies."""
        raise NotImplementedError

    @classmethod
    def _from_uncalibrated_state(cls, state: State) -> Self:
        raise NotImplementedError


class Posterior(DictionaryProbDist):
    """NLTK's distribution over the labels, which prints their probabilities, the highest first."""

    __init__: Callable[..., None]

    def __reduce__(self) -> str | tuple[Any, ...]:
        """A pickle has NLTK's own class, so it opens where nltk-ext is not installed."""
        return DictionaryProbDist, (), vars(self)

    def __repr__(self) -> str:
        dist: Any = self
        ranked = sorted(dist.samples(), key=dist.logprob, reverse=True)
        shown = [f"{label!r}: {dist.prob(label):.4g}" for label in ranked[:_LABELS_SHOWN]]
        shown += [f"and {len(ranked) - len(shown)} more"] * (len(ranked) > len(shown))
        return f"<{type(self).__name__} {', '.join(shown)}>"


def _posterior(log_probs: dict[Hashable, float], best: Hashable) -> DictionaryProbDist:
    """The distribution, whose `max` is the label that the classifier chose."""
    posterior: DictionaryProbDist = Posterior(log_probs, True)
    # There is no public way to set this. NLTK's own `max` fails on a tie between labels that have
    # no order, such as None and "yes".
    posterior._max = best
    return posterior


def is_tie(best: Any, other: Any) -> Any:
    """Whether two scores differ only by rounding, or both their labels are ruled out."""
    return (best - other <= 1e-10 + 1e-13 * abs(best)) | (best <= RULED_OUT)


def log2(probabilities: Any, of_zero: float = RULED_OUT) -> Any:
    """The logarithms to base 2 of an array or a table, with `of_zero` in place of −∞."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.fmax(np.log2(probabilities), of_zero)
