"""Our classifiers as scikit-learn estimators. Only `as_estimator` imports this file."""

from inspect import Parameter, signature
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nltk_ext.classify.features.tables import as_column
from nltk_ext.classify.multi_label import MultiLabelClassifier
from nltk_ext.core.arrays import Floats
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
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


class Estimator(_base.ClassifierMixin, _base.BaseEstimator):  # type: ignore[name-defined,misc]
    """A classifier over documents. Its parameters are `model`, and the options of its `train`.

    :ivar classifier_: after `fit`, the trained classifier, which can `explain` and `save`.
    """

    def __init__(self, model: Any, **options: Any) -> None:
        self.model = model
        self.set_params(**options)

    def _train(self) -> Any:
        train = getattr(self.model, "train", self.model)
        if not callable(train):
            raise InvalidTypeError(
                f"expected a class such as SVMClassifier, or train_best, not {describe(self.model)}"
            )
        return train

    def _defaults(self) -> dict[str, Any]:
        _, *options = signature(self._train()).parameters.values()
        named = (p for p in options if p.default is not Parameter.empty and p.name != "weights")
        return {_PARAMETER_OF.get(p.name, p.name): p.default for p in named}

    def _options(self) -> dict[str, Any]:
        """The options that were given."""
        given = {n: v for n, v in vars(self).items() if n[0] != "_" and not n.endswith("_")}
        return {name: value for name, value in given.items() if name != "model"}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """`model`, and each option of its `train`."""
        return {"model": self.model, **self._defaults(), **self._options()}

    def set_params(self, **params: Any) -> Self:
        """Change some parameters. `fit` checks their values."""
        self.model = params.pop("model", self.model)
        kinds = {p.kind for p in signature(self._train()).parameters.values()}
        if Parameter.VAR_KEYWORD not in kinds and (unknown := params.keys() - self._defaults()):
            raise InvalidValueError(
                f"Invalid parameter {min(unknown)!r}; this model has {', '.join(self._defaults())}"
            )
        self.__dict__.update(params)
        return self

    def __getattr__(self, name: str) -> Any:
        """An option that was not given has its default."""
        if "model" in vars(self) and "_" not in (name[0], name[-1]) and name in self._defaults():
            return self._defaults()[name]
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __sklearn_clone__(self) -> Self:
        return type(self)(self.model, **_base.clone(self._options(), safe=False))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.dict = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_label = self.model is MultiLabelClassifier
        return tags

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r:.60}" for name, value in self._options().items())
        return f"as_estimator({getattr(self.model, '__name__', self.model)}{options})"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on documents, or on the rows of a matrix of counts, and their labels.

        For `MultiLabelClassifier`, `y` is a matrix of 0 and 1 with a column for each label.
        """
        if y is None:
            raise InvalidValueError("this requires y to be passed, but the target y is None")
        if self.model is MultiLabelClassifier:
            y = _validation.check_array(y.toarray() if _sparse.issparse(y) else y)
            classes, labels = np.arange(y.shape[1]), [np.flatnonzero(row).tolist() for row in y]
        else:
            y = _validation.column_or_1d(y, warn=True)
            _multiclass.check_classification_targets(y)
            classes, labels = np.unique(y), y.tolist()
        _validation.check_consistent_length(documents := _documents(X), labels)
        options = {_OPTION_OF.get(name, name): value for name, value in self._options().items()}
        if sample_weight is not None:
            options["weights"] = np.asarray(sample_weight, float).tolist()
        self.classifier_ = self._train()(list(zip(documents, labels, strict=True)), **options)
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each document; for `MultiLabelClassifier`, a row of 0 and 1."""
        _validation.check_is_fitted(self)
        answers, classes = self.classifier_.classify_many(_documents(X)), self.classes_
        if self.model is MultiLabelClassifier:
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
        is_binary = logs.shape[1] == 2 and self.model is not MultiLabelClassifier
        return logs[:, 1] - logs[:, 0] if is_binary else logs


# Some `train` methods have an option called "model" too.
_PARAMETER_OF, _OPTION_OF = {"model": "base_model"}, {"base_model": "model"}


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
