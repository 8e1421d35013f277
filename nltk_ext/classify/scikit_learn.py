"""Our classifiers as scikit-learn estimators. Only `as_estimator` imports this file."""

from functools import cache
from inspect import Parameter, Signature, signature
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nltk_ext.classify.features.tables import as_column
from nltk_ext.classify.multi_label import MultiLabelClassifier
from nltk_ext.core.arrays import Floats
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError
from nltk_ext.core.extras import import_extra

_base, _validation, _multiclass, _sparse = (
    import_extra(module, "sklearn", "as_estimator")
    for module in (
        "sklearn.base",
        "sklearn.utils.validation",
        "sklearn.utils.multiclass",
        "scipy.sparse",
    )
)


@cache
def estimator_class(model: Any, more: tuple[str, ...]) -> Any:
    """A class for `model`, since scikit-learn reads the parameters from a constructor's signature.

    :param more: the names of options that its `train` takes through `**`.
    """
    defaults = {**dict.fromkeys(more), **named_options(model)}

    def __init__(self: Any, **params: Any) -> None:
        if unknown := params.keys() - defaults.keys():
            raise InvalidTypeError(f"{type(self).__name__} has no option {min(unknown)!r}")
        vars(self).update(defaults | params)

    parameters = [Parameter(n, Parameter.KEYWORD_ONLY, default=v) for n, v in defaults.items()]
    parameters.insert(0, Parameter("self", Parameter.POSITIONAL_OR_KEYWORD))
    __init__.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    name = str(getattr(model, "__name__", "Estimator"))
    members = {"__init__": __init__, "_model": staticmethod(model), "_more": more}
    return type(name, (Estimator,), members)


def named_options(model: Any) -> dict[str, Any]:
    """The options of a model's `train`, with their defaults. `fit` takes the weights."""
    _, *options = signature(getattr(model, "train", model)).parameters.values()
    named = (p for p in options if p.default is not Parameter.empty and p.name != "weights")
    return {parameter.name: parameter.default for parameter in named}


class Estimator(_base.ClassifierMixin, _base.BaseEstimator):  # type: ignore[name-defined,misc]
    """A classifier over documents. Its parameters are the options of its model's `train`.

    :ivar classifier_: after `fit`, the trained classifier, which can `explain` and `save`.
    """

    _model: Any
    _more: tuple[str, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (self._model, self._more), self.__getstate__()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.dict = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_label = self._model is MultiLabelClassifier
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on documents, or on the rows of a matrix of counts, and their labels.

        For `MultiLabelClassifier`, `y` is a matrix of 0 and 1 with a column for each label.
        """
        if y is None:
            raise InvalidValueError("this requires y to be passed, but the target y is None")
        if self._model is MultiLabelClassifier:
            y = _validation.check_array(y.toarray() if _sparse.issparse(y) else y)
            classes, labels = np.arange(y.shape[1]), [np.flatnonzero(row).tolist() for row in y]
        else:
            y = _validation.column_or_1d(y, warn=True)
            _multiclass.check_classification_targets(y)
            classes, labels = np.unique(y), y.tolist()
        _validation.check_consistent_length(documents := _documents(X), labels)
        options = self.get_params(deep=False)
        if sample_weight is not None:
            options["weights"] = np.asarray(sample_weight, float).tolist()
        train = getattr(self._model, "train", self._model)
        self.classifier_ = train(list(zip(documents, labels, strict=True)), **options)
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each document; for `MultiLabelClassifier`, a row of 0 and 1."""
        _validation.check_is_fitted(self)
        answers, classes = self.classifier_.classify_many(_documents(X)), self.classes_
        if self._model is MultiLabelClassifier:
            rows = [[label in labels for label in range(len(classes))] for labels in answers]
            return np.array(rows, np.int64).reshape(-1, len(classes))
        return np.array(answers, classes.dtype)

    def predict_proba(self, X: Any) -> Floats:
        """A row of probabilities for each document, in the order of `classes_`."""
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: Any) -> Floats:
        """The natural logarithms of `predict_proba`."""
        _validation.check_is_fitted(self)
        posteriors, labels = (
            self.classifier_.prob_classify_many(_documents(X)),
            self.classes_.tolist(),
        )
        bits = [[*map(posterior.logprob, labels)] for posterior in posteriors]
        return np.array(bits, float).reshape(-1, len(labels)) * np.log(2)  # type: ignore[no-any-return]

    def decision_function(self, X: Any) -> Floats:
        """`predict_log_proba`; with two classes, the log-odds of the second."""
        logs = self.predict_log_proba(X)
        is_binary = logs.shape[1] == 2 and self._model is not MultiLabelClassifier
        return logs[:, 1] - logs[:, 0] if is_binary else logs


def _blank(model: Any, more: tuple[str, ...]) -> Any:
    return estimator_class(model, more)()


def _documents(X: Any) -> list[Any]:
    """A list of documents. A row of a matrix of numbers becomes a featureset of counts."""
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "biuf":
        X = _sparse.csr_array(X)
    if _sparse.issparse(X):
        X = _sparse.csr_array(X)
        spans = map(slice, X.indptr[:-1], X.indptr[1:])
        return [dict(zip(X.indices[s].tolist(), X.data[s].tolist(), strict=True)) for s in spans]
    if isinstance(X, np.ndarray) and X.shape[1:] == (1,):
        X = X[:, 0]
    if isinstance(X, str):
        raise InvalidValueError("expected a list of documents, but was given one string")
    return X.tolist() if isinstance(X, np.ndarray) else list(as_column(X))
