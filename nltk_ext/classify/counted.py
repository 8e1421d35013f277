"""The base class of the Naive Bayes models: count, select features, and estimate.

Such a model's state is its counts. To update it, to merge two, or to train on several machines is
to add counts and estimate again.
"""

import copy
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, Self

import numpy as np

from nltk_ext.classify.estimators import CheckedEstimator, EstimatorFunction
from nltk_ext.classify.factors import MultinomialFactors
from nltk_ext.classify.features.counts import FeatureCounts, count_features
from nltk_ext.classify.features.documents import (
    NO_DATA,
    Document,
    Labeled,
    check_documents,
    check_mostly_labeled,
    peek_kind_if_any,
)
from nltk_ext.classify.features.encoder import DocumentEncoder
from nltk_ext.classify.features.extractor import STRING, TOKENS, FeatureExtractor, FeatureOptions
from nltk_ext.classify.features.nans import with_one_nan
from nltk_ext.classify.features.selection import ContingencyTables, checked_score
from nltk_ext.classify.features.tables import as_pairs
from nltk_ext.classify.pickling import LostEstimator, are_copies, pack, unpack
from nltk_ext.classify.priors import (
    checked_class_weights,
    checked_priors,
    label_weights,
    prior_probabilities,
)
from nltk_ext.classify.scoring import ScoringClassifier, log2
from nltk_ext.classify.semi_supervised import expectation_maximisation
from nltk_ext.classify.working import WorkingClassifier
from nltk_ext.core.checks import check_iterable, non_negative, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.preparation import Preparation, joint_preparation, peek_preparation
from nltk_ext.core.saving import State
from nltk_ext.core.table import Table

# Stands for α = 0. If each label lacks some word of a document, the labels can still be ranked.
_VANISHING_ALPHA = 1e-100
AUTO = "auto"


@dataclass
class TrainingOptions:
    """The options of `train` that say how to get a model from its counts, checked."""

    alpha: float = 1.0
    estimator: EstimatorFunction | None = None
    priors: Any = None
    min_count: float = 0
    max_features: int | None = None
    select_by: str = "frequency"
    norm: bool = False
    class_weights: Any = None

    def __post_init__(self) -> None:
        if isinstance(self.alpha, str) and self.alpha == AUTO:
            raise InvalidValueError('alpha="auto" is for MultinomialNBClassifier; give a number')
        self.class_weights = checked_class_weights(self.class_weights)
        self.alpha = max(non_negative(self.alpha, "alpha"), _VANISHING_ALPHA)
        if self.estimator is not None:
            CheckedEstimator(self.estimator)
        self.priors = checked_priors(self.priors)
        self.min_count = non_negative(self.min_count, "min_count")
        if self.max_features is not None:
            self.max_features = whole_number(self.max_features, "max_features", minimum=1)
        elif self.select_by != "frequency":
            raise InvalidValueError("select_by needs max_features, to say how many to keep")
        checked_score(self.select_by, "select_by")


def alpha_or_default(alpha: Any, estimator: object, default: float = 1.0) -> Any:
    """The α that `train` was given, which it must not be together with an estimator."""
    if alpha is not None and estimator is not None:
        raise InvalidValueError("give alpha or estimator, not both")
    return default if alpha is None else alpha


@dataclass
class _CountedDocuments:
    """The counts of some documents, and how their features were extracted."""

    counts: FeatureCounts
    extractor: FeatureExtractor
    preparation: Preparation

    def __add__(self, other: _CountedDocuments) -> _CountedDocuments:
        if (ours := self.extractor.kind) != (theirs := other.extractor.kind):
            raise InvalidTypeError(f"the documents are of two kinds: {ours}s and {theirs}s")
        return _CountedDocuments(self.counts + other.counts, self.extractor, self.preparation)


def _count(
    extractor_for: Callable[[str], FeatureExtractor],
    labeled: Labeled,
    weights: Iterable[float] | None,
) -> _CountedDocuments | None:
    """Count the documents, or return None if there are none.

    The extractor is made only now, because it depends on what kind the first document is.
    """
    labeled, preparation = peek_preparation(labeled)
    kind, pairs = peek_kind_if_any(labeled)
    extractor = extractor_for(kind or STRING)
    counts = count_features(pairs, weights, extractor)
    return _CountedDocuments(counts, extractor, preparation) if kind else None


@dataclass
class InParts:
    """Training data that is spread over several machines, which `train` takes as `labeled`.

    `summed(count, weights)` must call `count` on each part of the data, and add up the results.
    """

    summed: Callable[[Callable[..., _CountedDocuments | None], Any], _CountedDocuments | None]


class CountedClassifier(WorkingClassifier):
    """A classifier that is estimated from counts. A subclass supplies `_weights_and_biases`."""

    _IS_CATEGORICAL = False  # whether every value in a featureset is a category, numbers too
    _FACTORS = MultinomialFactors  # how `explain` writes the formula out
    _counts: FeatureCounts | None = None  # of all features, selected or not
    _options = TrainingOptions()
    _estimator: CheckedEstimator | None = None

    def _weights_and_biases(self, counts: FeatureCounts) -> tuple[Any, dict[str, Any]]:
        """The model's formula. `naive_bayes.py` has the three for text."""
        raise NotImplementedError

    @classmethod
    def _train(
        cls,
        labeled: Labeled,
        weights: Iterable[float] | None,
        options: TrainingOptions,
        features: FeatureOptions,
        unlabeled: Iterable[Document] | None = None,
    ) -> Self:
        """Count the features of the documents, and estimate a model from the counts."""
        count = partial(_count, partial(features.extractor, categorical=cls._IS_CATEGORICAL))
        if not isinstance(labeled, InParts):
            counted = count(labeled, weights)
        elif counted := labeled.summed(count, weights):
            counted.counts = counted.counts.with_one_nan()  # each process had a NaN of its own
        if counted is None:
            raise InvalidValueError(NO_DATA)
        counts, extractor = counted.counts, counted.extractor
        check_mostly_labeled(extractor.kind, counts.labels, counts.documents)
        model = cls._estimate_with(counts, extractor, options, unlabeled)
        return model._record_preparation(counted.preparation)

    @classmethod
    def _estimate_with(
        cls,
        counts: FeatureCounts,
        extractor: FeatureExtractor,
        options: TrainingOptions,
        unlabeled: Iterable[Document] | None,
    ) -> Self:
        """The model for the counts, and for the `unlabeled` documents if there are any."""
        estimate = partial(cls._from_counts, extractor=extractor, options=options)
        if unlabeled is not None:
            check_documents(unlabeled)
            counts = expectation_maximisation(counts, unlabeled, extractor, estimate)
        return estimate(counts)

    @classmethod
    def _from_counts(
        cls,
        counts: FeatureCounts,
        extractor: FeatureExtractor,
        options: TrainingOptions,
        estimates: Iterable[tuple[Any, Any]] = (),
    ) -> Self:
        """Select features, and estimate. `estimates` are the estimator's answers, from a pickle."""
        selected, function = counts, options.estimator
        if options.min_count or options.max_features is not None:
            tables = ContingencyTables.of(counts, extractor)
            kept = tables.kept(options.min_count, options.max_features, options.select_by)
            selected = counts.subset(kept)
        if options.class_weights is not None:
            weights = label_weights(options.class_weights, counts.labels, counts.documents)
            selected = selected.weighted(weights)
        estimator = None if function is None else CheckedEstimator(function, estimates)
        model = cls._estimate(selected, extractor, options, estimator)
        model._counts, model._options, model._estimator = counts, options, estimator
        return model

    @classmethod
    def _estimate(
        cls,
        counts: FeatureCounts,
        extractor: FeatureExtractor,
        options: TrainingOptions,
        estimator: CheckedEstimator | None,
    ) -> Self:
        """The model for the counts of the selected features."""
        model = cls()
        log_priors = log2(prior_probabilities(options.priors, counts.labels, counts.documents))
        model._options, model._estimator, model._log_priors = options, estimator, log_priors
        model._factors = cls._FACTORS(counts)
        encoder = DocumentEncoder(extractor, counts.features)
        model._set_up(counts.labels, encoder, *model._weights_and_biases(counts), log_priors)
        return model

    def update(self, labeled: Labeled, weights: Iterable[float] | None = None) -> Self:
        """Learn from more documents, as if they had been in the training data.

        They may have new words and labels. Features are selected anew, and a calibrated model
        stays calibrated. If this fails, the model is as it was.

        :return: this model.
        """
        check_iterable(labeled := as_pairs(labeled), "expected (document, label) pairs")
        self._check_estimator()
        labeled, theirs = peek_preparation(labeled)
        counts = self._training_counts()
        counts += (more := count_features(labeled, weights, self._extractor))
        if None in more.labels:
            check_mostly_labeled(self.document_kind, counts.labels, counts.documents)
        preparation = self._joint_preparation(theirs, more)
        return self._reestimate(counts, self._options)._record_preparation(preparation)

    def merge(self, other: Self) -> Self:
        """`update` with the data that `other` was trained on, with the same options.

        If either model is calibrated, so is the result. Two calibrations are averaged, each in
        proportion to its model's documents.

        :return: this model. The other one is not changed.
        """
        if isinstance(other, ScoringClassifier) and not isinstance(other, CountedClassifier):
            raise InvalidTypeError(
                f"a {type(self).__name__} merges only with another; {other._no_counts('merge')}"
            )
        if type(other) is not type(self):
            raise InvalidTypeError(
                f"a {type(self).__name__} merges only with another, not with {describe(other)}"
            )
        counts = self._training_counts() + other._training_counts()
        ours, theirs = self._all_options(), other._all_options()
        for name, one in ours.items():
            if one != (two := theirs[name]) and not (callable(one) and are_copies(one, two)):
                raise InvalidValueError(f"the models differ in {name}: {one!r} and {two!r}")
        calibration = self._calibration or other._calibration
        if self._calibration and other._calibration:
            share = float(other._training_counts().documents.sum() / counts.documents.sum())
            calibration = self._calibration.blended(other._calibration, share)
        preparation = self._joint_preparation(other.preparation, other._training_counts())
        self._reestimate(counts, self._options)._calibration = calibration
        return self._record_preparation(preparation)

    def _joint_preparation(self, theirs: Preparation, more: FeatureCounts) -> Preparation:
        if self.document_kind != TOKENS:
            return self.preparation
        ours = self._training_counts().features
        return joint_preparation(self.preparation, ours, theirs, more.features)

    def set_estimator(self, estimator: EstimatorFunction) -> Self:
        """Smooth the counts with `estimator`, as when a pickle could not hold the model's own.

        :return: this model.
        """
        CheckedEstimator(estimator)  # refuses None too, which `TrainingOptions` allows
        options = replace(self._options, estimator=estimator)
        return self._reestimate(self._training_counts(), options)

    def feature_scores(self, by: str = "chi2", n: int = 20) -> Table[tuple[str, float, float]]:
        """The `n` features that `select_by=by` ranks highest, selected or not, with their scores.

        :param by: "frequency", "chi2" or "mutual_information".
        """
        table = ContingencyTables.of(self._training_counts(), self._extractor)
        scores = table.scores(by)
        text: Any = str if self._extractor.categorical else self._extractor.feature_text
        rows = [
            (text(table.variables[i]), float(table.frequency[i]), float(scores[i]))
            for i in np.argsort(-scores, kind="stable")[: whole_number(n, "n")]
        ]
        return Table(rows, ("feature", "count", by))

    def _training_counts(self) -> FeatureCounts:
        if self._counts is None:
            raise InvalidValueError(
                "this model has distributions but no counts: they were given to it, or nltk-ext "
                "pickled it without them; train it again"
            )
        return self._counts

    def _check_estimator(self) -> None:
        if isinstance(lost := self._options.estimator, LostEstimator):
            lost()  # raises the error that says how to give it again

    def _reestimate(self, counts: FeatureCounts, options: TrainingOptions) -> Self:
        """Change this model in place. A new one is built first, so a failure changes nothing."""
        return self._adopt(self._from_counts(counts, self._extractor, options))

    def _adopt(self, model: CountedClassifier) -> Self:
        """Take the state of `model`, but keep the calibration and any attributes of a user's."""
        new = {**vars(model), "_calibration": self._calibration}
        vars(self).update({name: new[name] for name in new if name.startswith("_")})
        return self

    def _all_options(self) -> dict[str, Any]:
        """The options that two models must share if they are to merge."""
        self._check_estimator()
        return {**vars(self._extractor), **vars(self._options)}

    def _uncalibrated_state(self) -> State:
        state = {**vars(self._extractor), **vars(self._options), **self._training_counts().state()}
        if self._estimator is not None:
            state["estimator"] = pack(self._options.estimator)
            if not isinstance(state["estimator"], type):
                # Only a pickle can hold this estimator. It may be lost on the way, or may answer
                # otherwise later, so its answers go with it.
                state["estimates"] = self._estimates()
        return state

    def _estimates(self) -> list[tuple[Any, Any]]:
        """All that the model needs from its estimator, as (question, answer) pairs."""
        return list(self._estimator.answers.items()) if self._estimator else []

    @classmethod
    def _from_uncalibrated_state(cls, state: State) -> Self:
        extractor = FeatureExtractor.from_state(state, cls._IS_CATEGORICAL)
        state = {"class_weights": None, **state}  # which earlier files lack
        given = {field.name: state[field.name] for field in fields(TrainingOptions)}
        options = TrainingOptions(**given | {"estimator": unpack(state["estimator"])})
        estimates = [(with_one_nan(key), answer) for key, answer in state.get("estimates", ())]
        return cls._from_counts(FeatureCounts.from_state(state), extractor, options, estimates)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))  # not as a pickle, which might lose a lambda
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = copy.copy(self)
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin
