"""From a score for each label to what NLTK asks of a classifier: labels and posteriors."""

import math
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

import numpy as np
from nltk.classify.api import ClassifierI
from nltk.probability import DictionaryProbDist, ProbDistI

from nltk_ext.classify.calibration import RULED_OUT, Calibration, fit_calibration
from nltk_ext.classify.features.documents import (
    Document,
    Extractor,
    Labeled,
    check_documents,
    split_pair,
)
from nltk_ext.core.arrays import Floats, Ints, int_array
from nltk_ext.core.checks import check_iterable, non_negative, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.overrides import follow_overrides
from nltk_ext.core.preparation import AS_WRITTEN, TOKENIZED, Preparation
from nltk_ext.core.saving import Savable, State
from nltk_ext.core.table import Table

Priors = Mapping[Any, float] | ProbDistI | str
_Model = TypeVar("_Model", bound="ScoringClassifier")

UNIFORM = "uniform"
PRIOR = "(prior)"
NEXT_BEST: Any = object()  # None can be a label
LOG_OF_ZERO = -1000.0  # for one word; finite, so that evidence against every label still ranks them


class Posterior(DictionaryProbDist):
    """P(label | document). Its `max` is the classifier's label, even among labels with no order."""

    def __init__(self, log_probs: dict[Hashable, float], best: Hashable) -> None:
        self._prob_dict, self._log, self._max = log_probs, True, best


class ScoringClassifier(Savable, ClassifierI):
    """A classifier whose scores are log₂ P(label | document) plus a constant.

    :ivar preparation: how its training texts were made into tokens. Its files keep this.
    """

    preparation = AS_WRITTEN
    _calibration: Calibration | None = None
    _SMALLEST_BATCH = 0  # fewer documents are quicker one at a time

    def __init_subclass__(cls) -> None:
        follow_overrides(
            cls,
            ScoringClassifier,
            ["prob_classify"],
            classify=lambda self, featureset: self.prob_classify(featureset).max(),
            prob_classify_many=ClassifierI.prob_classify_many,
        )
        follow_overrides(
            cls, ScoringClassifier, ["classify"], classify_many=ClassifierI.classify_many
        )

    def _set_labels(self, labels: list[Any]) -> None:
        self._labels = labels
        try:
            self._greatest_first = sorted(range(len(labels)), key=labels.__getitem__, reverse=True)
        except TypeError:  # labels such as None and "yes" have no order
            self._greatest_first = list(range(len(labels)))

    def _score(self, document: Document) -> tuple[list[float], int]:
        """Each label's score, and how many of the document's features are known."""
        raise NotImplementedError

    def _scores(self, documents: Iterable[Document]) -> Iterator[tuple[Floats, Ints]]:
        """`_score`, a batch of documents at a time."""
        for scores, size in map(self._score, documents):
            yield np.array([scores]), np.array([size])

    def _how_it_reads(self) -> Extractor:
        raise NotImplementedError

    def _prepared_as(self: _Model, preparation: Preparation) -> _Model:
        """Record the `preparation` of its token lists, unless it makes tokens of strings itself."""
        self.preparation = TOKENIZED if self._how_it_reads().gives_only_words else preparation
        return self

    @property
    def document_kind(self) -> str:
        """What it takes: a "featureset", a "token list" or a "string"."""
        return self._how_it_reads().kind

    def known_features(self) -> Collection[Any]:
        """The tokens, n-grams or other features that it has learned something of."""
        raise NotImplementedError

    def labels(self) -> list[Any]:
        """The labels, in the order that training first met them."""
        return list(self._labels)

    def classify(self, featureset: Document) -> Any:
        """The likeliest label for a document. A tie goes to the greatest label, as in NLTK."""
        scores = self._score(featureset)[0]
        return self._label_with(max(scores), scores)

    def _label_with(self, top: float, scores: list[float]) -> Any:
        for i in self._greatest_first:
            if scores[i] == top:
                break
        return self._labels[i]

    def prob_classify(self, featureset: Document) -> DictionaryProbDist:
        """P(label | document)."""
        scores, size = self._score(featureset)
        top, factor = max(scores), self._factor(size)
        log_probs, total = {}, 0.0
        for i, label in enumerate(self._labels):
            log_probs[label] = gap = (scores[i] - top) * factor
            total += 2.0**gap
        log_total = math.log2(total)
        for label in log_probs:
            log_probs[label] -= log_total
        return Posterior(log_probs, self._label_with(top, scores))

    def classify_many(self, featuresets: Iterable[Document]) -> list[Any]:
        """`classify` for each document."""
        if type(featuresets) is list and len(featuresets) < self._SMALLEST_BATCH:
            return [ScoringClassifier.classify(self, document) for document in featuresets]
        check_documents(featuresets)
        return [label for scores, _ in self._scores(featuresets) for label in self._best(scores)]

    def prob_classify_many(self, featuresets: Iterable[Document]) -> list[DictionaryProbDist]:
        """`prob_classify` for each document."""
        if type(featuresets) is list and len(featuresets) < self._SMALLEST_BATCH:
            return [ScoringClassifier.prob_classify(self, document) for document in featuresets]
        check_documents(featuresets)
        posteriors: list[DictionaryProbDist] = []
        for scores, sizes in self._scores(featuresets):
            gaps = ((scores.T - scores.max(axis=1)) * self._factor(sizes)).T
            rows = (gaps - np.log2(np.exp2(gaps).sum(axis=1, keepdims=True))).tolist()
            log_probs = [dict(zip(self._labels, row, strict=True)) for row in rows]
            posteriors += map(Posterior, log_probs, self._best(scores))
        return posteriors

    def calibrate(self: _Model, held_out: Labeled) -> _Model:
        """Make the posteriors as sure as the model is right on `held_out`. No label changes.

        :param held_out: (document, label) pairs that the model was not trained on.
        :return: this model.
        """
        check_iterable(held_out, "held_out must be (document, label) pairs")
        label_ids = {label: i for i, label in enumerate(self._labels)}
        gold: list[int] = []

        def documents() -> Iterator[Document]:
            for document, label in map(split_pair, held_out):
                if label not in label_ids:
                    raise InvalidValueError(f"held_out has the label {label!r}; the model does not")
                gold.append(label_ids[label])
                yield document

        if not (batches := list(self._scores(documents()))):
            raise InvalidValueError("held_out is empty, or is an iterator that was already used")
        scores, sizes = map(np.concatenate, zip(*batches, strict=True))
        self._calibration = fit_calibration(scores, sizes, int_array(gold))
        return self

    def most_informative_features(self, n: int | None = 100) -> list[tuple[Any, Any]]:
        """The (name, value) pairs that speak most for one label against another."""
        n = None if n is None else whole_number(n, "n")
        return [feature for feature, _, _ in self._most_informative(n)]

    def show_most_informative_features(self, n: int = 10) -> None:
        """Print `most_informative_features`, with their labels and ratios."""
        labels = self._labels
        rows = [
            (
                text,
                f"{labels[bits.argmax()]} : {labels[bits.argmin()]}",
                2 ** min(float(np.ptp(bits)), 1023),
            )
            for _, text, bits in self._most_informative(whole_number(n, "n"))
        ]
        print(Table(rows, ("feature", "labels", "ratio"), "Most Informative Features"))

    def _most_informative(self, n: int | None) -> Iterable[tuple[tuple[Any, Any], str, Floats]]:
        """The top features as pairs and as text, each with its bits for every label."""
        raise NotImplementedError

    def _label_id(self, label: Any) -> int:
        if label not in self._labels:
            raise InvalidValueError(f"{label!r} is not one of the model's labels")
        return self._labels.index(label)

    def _contrasted(self, scores: list[float], label: Any, rival: Any) -> tuple[int, int]:
        """The ids of `label` and `rival`. One that is not given is the best of the others."""
        ranked = sorted(self._greatest_first, key=scores.__getitem__, reverse=True)

        def chosen(given: Any, other: Any) -> int:
            if given is not NEXT_BEST:
                return self._label_id(given)
            return next((i for i in ranked if self._labels[i] != other), ranked[0])

        first = chosen(label, rival)
        return first, chosen(rival, self._labels[first])

    def _factor(self, size: Any) -> Any:
        return 1.0 if self._calibration is None else self._calibration.factor(size)

    def _best(self, scores: Floats) -> Iterable[Any]:
        order = np.array(self._greatest_first)
        return map(self._labels.__getitem__, order[scores[:, order].argmax(axis=1)].tolist())

    def _state(self) -> State:
        return {"calibration": self._calibration and tuple(self._calibration), **self._parts()}

    @classmethod
    def _from_state(cls: type[_Model], state: State) -> _Model:
        model = cls._from_parts(state)
        if state["calibration"] is not None:
            scale, exponent = (non_negative(x, "the calibration") for x in state["calibration"])
            if exponent > 1:
                raise ValueError("the calibration's exponent is above 1")
            model._calibration = Calibration(scale, exponent)
        return model

    def _parts(self) -> State:
        """The state of the model before any calibration."""
        raise NotImplementedError

    @classmethod
    def _from_parts(cls: type[_Model], state: State) -> _Model:
        raise NotImplementedError


def checked_priors(priors: Priors | None) -> dict[Any, float] | str | None:
    """A copy of the user's `priors`: None, "uniform", or a weight for each label."""
    if isinstance(priors, ProbDistI):
        priors = {label: priors.prob(label) for label in priors.samples()}
    if isinstance(priors, Mapping):
        return {label: non_negative(p, f"the prior of {label!r}") for label, p in priors.items()}
    if priors is None or (isinstance(priors, str) and priors == UNIFORM):
        return priors
    raise InvalidTypeError(
        f"priors must map each label to a number, or be {UNIFORM!r}, not {describe(priors)}"
    )


def prior_shares(priors: dict[Any, float] | str | None, labels: list[Any], seen: Floats) -> Floats:
    """P(label): in proportion to `priors`, or if there are none to the documents `seen`."""
    if not seen.any():
        raise InvalidValueError("there is no training data: every document has the weight 0")
    if isinstance(priors, dict):
        if missing := [label for label in labels if label not in priors]:
            raise InvalidValueError(f"priors has no number for the label {missing[0]!r}")
        seen = np.array([priors[label] for label in labels])
        if not seen.any():
            raise InvalidValueError("priors gives 0 to every label")
    elif priors == UNIFORM:
        seen = np.ones(len(labels))
    return seen / float(seen.sum())


def too_close(best: Any, other: Any) -> Any:
    """Whether rounding may be all that parts two scores, or even the best is ruled out."""
    return (best - other <= 1e-10 + 1e-13 * abs(best)) | (best <= RULED_OUT)


def log2(probabilities: Floats, of_zero: float = RULED_OUT) -> Floats:
    """Logarithms that stay finite."""
    logs: Floats = np.full(probabilities.shape, of_zero)
    np.log2(probabilities, out=logs, where=probabilities > 0)
    return logs
