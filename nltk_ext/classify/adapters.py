"""Between NLTK's interface for classifiers and scikit-learn's, in both directions."""

from collections.abc import Iterable
from inspect import signature
from typing import Any

from nltk.classify.api import ClassifierI

from nltk_ext.classify.features.documents import Labeled, split_pair
from nltk_ext.classify.scoring import Posterior
from nltk_ext.core.errors import InvalidTypeError, describe
from nltk_ext.core.extras import import_extra
lazy from nltk_ext.classify.scikit_learn import estimator_class, named_options


def as_estimator(model: Any, /, **options: Any) -> Any:
    """A scikit-learn estimator over documents, for Pipeline, GridSearchCV and the like.

    :param model: a class of classifier, or a function such as `train_best`.
    :param options: those of its `train`, which become the estimator's parameters.

    >>> from nltk_ext.classify import SVMClassifier
    >>> estimator = as_estimator(SVMClassifier, C=2).fit(["great fun", "dull"], ["pos", "neg"])
    >>> estimator.predict(["Great!"]).tolist()
    ['pos']
    """
    model = getattr(model, "__self__", model)  # a class's `train` stands for the class
    if not callable(train := getattr(model, "train", model)) or isinstance(model, ClassifierI):
        raise InvalidTypeError(
            f"expected a class such as SVMClassifier, or train_best, not {describe(model)}"
        )
    takes_more = any(p.kind is p.VAR_KEYWORD for p in signature(train).parameters.values())
    more = sorted(options.keys() - named_options(model).keys()) if takes_more else []
    return estimator_class(model, tuple(more))(**options)


def is_estimator(thing: Any) -> bool:
    """Whether `thing` is a scikit-learn pipeline or the like, fitted or not."""
    has_methods = all(hasattr(thing, name) for name in ("fit", "predict", "get_params"))
    return has_methods and not isinstance(thing, type)


def is_fitted(estimator: Any) -> bool:
    """Whether a scikit-learn estimator has been trained."""
    validation = import_extra("sklearn.utils.validation", "sklearn", "an estimator")
    try:
        validation.check_is_fitted(estimator)
    except validation.NotFittedError:
        return False
    return True


class FittedEstimator:
    """A scikit-learn estimator that answers as an NLTK classifier does."""

    def __init__(self, estimator: Any) -> None:
        self._estimator = estimator

    @classmethod
    def train(cls, labeled: Labeled, estimator: Any) -> FittedEstimator:
        """Fit a copy of `estimator` to (document, label) pairs."""
        clone = import_extra("sklearn.base", "sklearn", "an estimator").clone
        documents, labels = map(list, zip(*map(split_pair, labeled), strict=True))
        return cls(clone(estimator).fit(documents, labels))

    def classify(self, document: Any) -> Any:
        """The label for a document."""
        return self.classify_many([document])[0]

    def classify_many(self, documents: Iterable[Any]) -> list[Any]:
        """The label for each document, as a plain Python value."""
        labels = self._estimator.predict(list(documents))
        return labels.tolist() if hasattr(labels, "tolist") else list(labels)

    def prob_classify_many(self, documents: Iterable[Any]) -> list[Posterior]:
        """The probabilities of the labels for each document."""
        if not hasattr(self._estimator, "predict_proba"):
            raise InvalidTypeError("this estimator has no predict_proba, so no probabilities")
        rows, labels = self._estimator.predict_proba(list(documents)), self._estimator.classes_
        return [Posterior(dict(zip(labels.tolist(), row, strict=True))) for row in rows.tolist()]
