"""The classifiers whose state is counts, so that to learn more is to add counts."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, TypedDict, TypeVar

import numpy as np

from nltk_ext.classify.estimators import Estimator, EstimatorFunction
from nltk_ext.classify.features.counts import FeatureCounts, count_features
from nltk_ext.classify.features.documents import (
    NO_DATA,
    STRING,
    TOKENS,
    Document,
    Extractor,
    Labeled,
    Tokenizer,
    check_documents,
    check_mostly_labeled,
    peek_kind_if_any,
)
from nltk_ext.classify.features.selection import Contingency, checked_score
from nltk_ext.classify.linear.classifier import LinearClassifier
from nltk_ext.classify.pickling import PackedEstimator, are_copies, packed_if_needed
from nltk_ext.classify.scoring import Priors, checked_priors
from nltk_ext.classify.semi_supervised import expectation_maximisation
from nltk_ext.core.checks import check_iterable, non_negative, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.preparation import Preparation, joint_preparation, peek_preparation
from nltk_ext.core.saving import State
from nltk_ext.core.table import Table

_Model = TypeVar("_Model", bound="CountedClassifier")

_VANISHING_ALPHA = 1e-100  # stands for 0, so that evidence against every label still ranks them


class Options(TypedDict, total=False):
    """The keyword arguments that every counted model's `train` takes."""

    tokenizer: Tokenizer | None
    priors: Priors | None
    weights: Iterable[float] | None
    min_count: float
    max_features: int | None
    select_by: str


@dataclass
class Settings:
    """How a model follows from its counts."""

    alpha: float = 1.0
    estimator: EstimatorFunction | None = None
    priors: Any = None
    min_count: float = 0
    max_features: int | None = None
    select_by: str = "frequency"
    norm: bool = False

    def __post_init__(self) -> None:
        self.alpha = max(non_negative(self.alpha, "alpha"), _VANISHING_ALPHA)
        if self.estimator is not None:
            Estimator(self.estimator)
        self.priors = checked_priors(self.priors)
        self.min_count = non_negative(self.min_count, "min_count")
        if self.max_features is not None:
            self.max_features = whole_number(self.max_features, "max_features", minimum=1)
        elif self.select_by != "frequency":
            raise InvalidValueError("select_by needs max_features, to say how many to keep")
        checked_score(self.select_by, "select_by")


@dataclass
class _Counted:
    """The counts of some documents, and how they were read."""

    counts: FeatureCounts
    extractor: Extractor
    preparation: Preparation

    def __add__(self, other: "_Counted") -> "_Counted":
        if (ours := self.extractor.kind) != (theirs := other.extractor.kind):
            raise InvalidTypeError(f"the documents are of two kinds: {ours}s and {theirs}s")
        return _Counted(self.counts + other.counts, self.extractor, self.preparation)


def _count(
    extractor_for: Callable[[str], Extractor], labeled: Labeled, weights: Iterable[float] | None
) -> _Counted | None:
    labeled, preparation = peek_preparation(labeled)
    kind, pairs = peek_kind_if_any(labeled)
    extractor = extractor_for(kind or STRING)
    counts = count_features(pairs, weights, extractor)
    return _Counted(counts, extractor, preparation) if kind else None


@dataclass
class InParts:
    """Training data that is elsewhere: `summed(count, weights)` adds up `count` of its parts."""

    summed: Callable[[Callable[..., _Counted | None], Any], _Counted | None]


class CountedClassifier(LinearClassifier):
    """A model supplies `_estimate`, which turns counts into weights."""

    _IS_CATEGORICAL = False
    _counts: FeatureCounts | None = None  # of all features, selected or not
    _settings = Settings()

    @classmethod
    def _estimate(
        cls: type[_Model], counts: FeatureCounts, extractor: Extractor, settings: Settings
    ) -> _Model:
        """The model for the counts of the selected features."""
        raise NotImplementedError

    @classmethod
    def _train(
        cls: type[_Model],
        labeled: Labeled,
        alpha: float | None,
        estimator: EstimatorFunction | None,
        options: Options,
        *,
        usual_alpha: float = 1.0,
        norm: bool = False,
        unlabeled: Iterable[Document] | None = None,
        **extraction: Any,
    ) -> _Model:
        if unknown := options.keys() - Options.__optional_keys__:
            hint = "; MultinomialNBClassifier.train has" * (min(unknown) == "unlabeled")
            raise InvalidTypeError(f"{cls.__name__}.train has no option {min(unknown)!r}{hint}")
        if alpha is not None and estimator is not None:
            raise InvalidValueError("give alpha or estimator, not both")
        rest: dict[str, Any] = {**options, "norm": bool(norm)}
        tokenizer, weights = rest.pop("tokenizer", None), rest.pop("weights", None)
        # The settings are checked before a one-shot iterator is used up.
        settings = Settings(usual_alpha if alpha is None else alpha, estimator, **rest)
        if unlabeled is not None:
            check_documents(unlabeled)
        extraction |= {"tokenizer": tokenizer, "categorical": cls._IS_CATEGORICAL}
        count = partial(_count, partial(Extractor, **extraction))
        if isinstance(labeled, InParts):
            counted = labeled.summed(count, weights)
        else:
            counted = count(labeled, weights)
        if counted is None:
            raise InvalidValueError(NO_DATA)
        counts, extractor = counted.counts, counted.extractor
        check_mostly_labeled(extractor.kind, counts.labels, counts.documents)
        estimate = partial(cls._from_counts, extractor=extractor, settings=settings)
        if unlabeled is not None:
            counts = expectation_maximisation(counts, unlabeled, extractor, estimate)
        return estimate(counts)._prepared_as(counted.preparation)

    @classmethod
    def _from_counts(
        cls: type[_Model], counts: FeatureCounts, extractor: Extractor, settings: Settings
    ) -> _Model:
        model = cls._estimate(_selected(counts, extractor, settings), extractor, settings)
        model._counts, model._settings = counts, settings
        return model

    def update(self: _Model, labeled: Labeled, weights: Iterable[float] | None = None) -> _Model:
        """Learn from more documents, as if they had been in the training data.

        They may have new words and labels. Features are selected anew, and a calibrated model
        stays calibrated. If this fails, the model is as it was.

        :return: this model.
        """
        check_iterable(labeled, "expected (document, label) pairs")
        self._check_estimator()
        own, extractor = self._own_counts(), self._reader.extractor
        labeled, theirs = peek_preparation(labeled)
        counts = own + (more := count_features(labeled, weights, extractor))
        if None in more.labels:
            check_mostly_labeled(extractor.kind, counts.labels, counts.documents)
        preparation = self._joint_preparation(theirs, more)
        return self._become(counts, self._settings)._prepared_as(preparation)

    def merge(self: _Model, other: _Model) -> _Model:
        """`update` with the data that `other` was trained on, with the same options.

        If either model is calibrated, so is the result. Two calibrations are averaged, each in
        proportion to its model's documents.

        :return: this model. The other one is not changed.
        """
        if type(other) is not type(self):
            raise InvalidTypeError(
                f"a {type(self).__name__} merges only with another, not with {describe(other)}"
            )
        counts = self._own_counts() + other._own_counts()
        ours, theirs = self._options(), other._options()
        for name in ours:
            if not _is_same(ours[name], theirs[name]):
                raise InvalidValueError(
                    f"the models differ in {name}: {ours[name]!r} and {theirs[name]!r}"
                )
        calibration = self._calibration or other._calibration
        if self._calibration and other._calibration:
            share = float(other._own_counts().documents.sum() / counts.documents.sum())
            calibration = self._calibration.blended(other._calibration, share)
        preparation = self._joint_preparation(other.preparation, other._own_counts())
        self._become(counts, self._settings)._calibration = calibration
        return self._prepared_as(preparation)

    def _joint_preparation(self, theirs: Preparation, more: FeatureCounts) -> Preparation:
        if self.document_kind != TOKENS:
            return self.preparation
        ours = self._own_counts().features
        return joint_preparation(self.preparation, ours, theirs, more.features)

    def set_estimator(self: _Model, estimator: EstimatorFunction) -> _Model:
        """Smooth the counts with `estimator`, as when a pickle could not hold the model's own.

        :return: this model.
        """
        Estimator(estimator)  # refuses None too, which `Settings` allows
        return self._become(self._own_counts(), replace(self._settings, estimator=estimator))

    def feature_scores(self, by: str = "chi2", n: int = 20) -> Table[tuple[str, float, float]]:
        """The `n` features that `select_by=by` ranks highest, selected or not, with their scores.

        :param by: "frequency", "chi2" or "mutual_information".
        """
        extractor = self._reader.extractor
        table = Contingency.of(self._own_counts(), extractor)
        scores = table.scores(by)
        text: Any = str if extractor.categorical else extractor.feature_text
        rows = [
            (text(table.variables[i]), float(table.frequency[i]), float(scores[i]))
            for i in np.argsort(-scores, kind="stable")[: whole_number(n, "n")]
        ]
        return Table(rows, ("feature", "count", by))

    def _own_counts(self) -> FeatureCounts:
        if self._counts is None:
            raise InvalidValueError(
                "this model has distributions but no counts: they were given to it, or nltk-ext "
                "pickled it without them; train it again"
            )
        return self._counts

    def _check_estimator(self) -> None:
        if isinstance(lost := self._settings.estimator, PackedEstimator):
            lost()  # raises the error that says how to give it again

    def _become(self: _Model, counts: FeatureCounts, settings: Settings) -> _Model:
        return self._adopt(self._from_counts(counts, self._reader.extractor, settings))

    def _adopt(self: _Model, model: "CountedClassifier") -> _Model:
        """Take the state of `model`, but keep the calibration and any attributes of a user's."""
        new = {**vars(model), "_calibration": self._calibration}
        vars(self).update({name: new[name] for name in new if name.startswith("_")})
        return self

    def _options(self) -> dict[str, Any]:
        self._check_estimator()
        return {**vars(self._reader.extractor), **vars(self._settings)}

    def _parts(self) -> State:
        return {**self._options(), **self._own_counts().state()}

    @classmethod
    def _from_parts(cls: type[_Model], state: State) -> _Model:
        extractor = Extractor.from_state(state, cls._IS_CATEGORICAL)
        settings = Settings(**{field.name: state[field.name] for field in fields(Settings)})
        return cls._from_counts(FeatureCounts.from_state(state), extractor, settings)

    def __getstate__(self) -> State:
        """NLTK's classifier can be pickled even if its estimator is a lambda, so ours can too."""
        if packed := packed_if_needed(self._settings.estimator):
            return {**vars(self), "_settings": replace(self._settings, estimator=packed)}
        return vars(self)

    def __setstate__(self, state: State) -> None:
        vars(self).update(state)
        # In a pickle from an earlier version, each NaN may be a feature of its own.
        if (own := self._counts) and (counts := own.with_one_nan()) is not own:
            self._become(counts, self._settings)

    def __copy__(self: _Model) -> _Model:
        twin = object.__new__(type(self))  # not through __getstate__, as a copy can share a lambda
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self: _Model, memo: dict[int, Any]) -> _Model:
        twin = memo[id(self)] = copy.copy(self)
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin


def _is_same(one: Any, other: Any) -> bool:
    """Whether two options are equal, or are copies of one function."""
    return bool(one == other) or (callable(one) and callable(other) and are_copies(one, other))


def _selected(counts: FeatureCounts, extractor: Extractor, settings: Settings) -> FeatureCounts:
    if not settings.min_count and settings.max_features is None:
        return counts
    table = Contingency.of(counts, extractor)
    return counts.only(table.kept(settings.min_count, settings.max_features, settings.select_by))
