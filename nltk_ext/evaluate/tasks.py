"""Running a model of any kind on test data, and reporting on the results."""

from collections.abc import Callable, Container, Iterable, Mapping
from functools import partial
from inspect import getattr_static, ismethod, isroutine, signature
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from nltk.classify.api import MultiClassifierI
from nltk.lm.api import LanguageModel
from nltk.lm.preprocessing import padded_everygram_pipeline
from nltk.tag import PerceptronTagger, TnT

from nltk_ext.classify.adapters import FittedEstimator, is_estimator, is_fitted
from nltk_ext.classify.features.documents import split_pair
from nltk_ext.classify.multi_label import split_sets
from nltk_ext.core.arrays import Ints
from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.evaluate.labels import ClassifierReport
from nltk_ext.evaluate.morphology import tag_or_read_all, tagger_or_morphology_report
from nltk_ext.evaluate.multi_label import MultiLabelReport
from nltk_ext.evaluate.partition import Keys, as_list, select
from nltk_ext.evaluate.perplexity import LanguageModelReport, score_sentences
from nltk_ext.evaluate.report import Report
from nltk_ext.evaluate.tagging import Known, known_words, pool_taggings

type Trainer = Callable[..., Any]  # from training data to a model; or a model's class
type Named = Mapping[Any, Any] | Iterable[Any]  # several models or trainers, with or without names


class Task(NamedTuple):
    """How one kind of model is tested: a classifier, a tagger or a language model.

    `predict(model, items, known_words)` gives the model's results, and
    `report(items, results, groups)` scores them. Between the two steps, cross-validation calls
    `pool(results_of_each_fold, order)` to join the results and put them in the data's order.
    """

    predict: Callable[[Any, list[Any], Container[str] | None], Any]
    report: Callable[[list[Any], Any, Keys | None], Report]
    pool: Callable[[list[Any], Ints], Any]


def evaluate(
    model: Any, data: Iterable[Any], *, known: Known | None = None, groups: Keys | None = None
) -> Any:
    """A report on a classifier, tagger or language model, whether ours or NLTK's.

    A fitted scikit-learn pipeline is a classifier too.

    :param data: (document, label) pairs, tagged sentences, or lists of words.
    :param known: for a tagger, the words or the sentences of training. Ours know them.
    :param groups: for each item its source, if the items of one source are not independent.
    :return: a `ClassifierReport`, `MultiLabelReport`, `TaggerReport` or `LanguageModelReport`.
    """
    model = as_model(model)
    task, items = task_of(model), as_list(data)
    if known is not None and task is not TAGGING:
        raise InvalidValueError(f"known is for taggers, not for a {type(model).__name__}")
    results = task.predict(model, items, None if known is None else known_words(known))
    return task.report(items, results, groups)


def documents_and_labels(labeled: list[Any]) -> tuple[list[Any], list[Any]]:
    """The two columns of (document, label) pairs."""
    if set(map(type, labeled)) != {tuple} or set(map(len, labeled)) != {2}:
        labeled = list(map(split_pair, labeled))
    return [document for document, _ in labeled], [label for _, label in labeled]


def _classify(classifier: Any, labeled: list[Any], _: object) -> list[Any]:
    documents = documents_and_labels(labeled)[0]
    if hasattr(classifier, "classify_many"):
        return list(classifier.classify_many(documents))
    return list(map(classifier.classify, documents))


def _classifier_report(labeled: list[Any], labels: list[Any], groups: Keys | None) -> Report:
    documents, gold = documents_and_labels(labeled)
    return ClassifierReport(gold, labels, documents=documents, groups=groups)


CLASSIFICATION = Task(
    _classify, _classifier_report, lambda parts, order: select([*chain(*parts)], order)
)
MULTI_LABELING = Task(
    lambda model, labeled, _: list(model.classify_many([split_sets(x)[0] for x in labeled])),
    lambda labeled, sets, groups: MultiLabelReport([y for _, y in labeled], sets, groups=groups),
    CLASSIFICATION.pool,
)
TAGGING = Task(tag_or_read_all, tagger_or_morphology_report, pool_taggings)
LANGUAGE_MODELING = Task(
    lambda model, sents, _: score_sentences(model, sents),
    lambda _, scores, groups: LanguageModelReport(scores, groups),
    lambda parts, order: np.vstack(parts)[order],
)
_TASK_OF_METHOD = {"tag": TAGGING, "classify": CLASSIFICATION, "logscore": LANGUAGE_MODELING}


def as_model(model: Any) -> Any:
    """`model` with NLTK's methods, if it has scikit-learn's."""
    if not is_estimator(model):
        return model
    if not is_fitted(model):
        raise InvalidValueError("the estimator is not fitted; call its fit, or use cross_validate")
    return FittedEstimator(model)


def task_of(model: Any, demand: str = "expected") -> Task:
    """Tell by its methods what kind of model `model` is. `demand` starts the error message."""
    if isinstance(model, MultiClassifierI):
        return MULTI_LABELING
    for method, task in _TASK_OF_METHOD.items():
        if not isinstance(model, type) and callable(getattr(model, method, None)):
            return task
    raise InvalidTypeError(
        f"{demand} a trained classifier, tagger or language model, not {describe(model)}"
    )


def is_trainer(thing: Any) -> bool:
    """Whether `thing` makes a model, and is not one."""
    if is_estimator(thing):
        return not is_fitted(thing)
    is_model = any(hasattr(thing, method) for method in _TASK_OF_METHOD)
    return isinstance(thing, type) or (callable(thing) and not is_model)


def training_function(trainer: Any) -> Trainer:
    """Turn a trainer of any form, such as a class, into a function from data to a model."""
    if is_estimator(trainer):
        return partial(FittedEstimator.train, estimator=trainer)
    cls = trainer.func if isinstance(trainer, partial) else trainer
    if isinstance(cls, type):
        train = getattr_static(cls, "train", None)
        if isinstance(train, classmethod | staticmethod):
            method = cls.train  # type: ignore[attr-defined]
            return method if trainer is cls else partial(method, *trainer.args, **trainer.keywords)
        if train is not None:  # as in NLTK's TnT, whose constructor takes no data
            raise InvalidTypeError(
                f"{cls.__name__} cannot be made from data alone; pass a function that takes "
                "the data, makes one, trains it and returns it"
            )
        if issubclass(cls, LanguageModel):
            return partial(_fit_language_model, trainer)
        if "train" in signature(trainer).parameters:  # as in NLTK's n-gram taggers
            return partial(_construct_tagger, trainer)
    if not is_trainer(trainer):
        raise InvalidTypeError(
            "expected something that trains a model, such as MultinomialNBClassifier.train or a "
            f"function of the data, not {describe(trainer)}"
        )
    return trainer  # type: ignore[no-any-return]


def _construct_tagger(cls: Any, data: list[Any]) -> Any:
    return cls(train=data)


def _fit_language_model(cls: Any, sents: list[Any]) -> Any:
    """Fit one of NLTK's language models through NLTK's pipeline. The default order is 3."""
    try:
        model = cls()
    except TypeError:  # their signatures hide whether a partial has given the order
        model = cls(order=3)
    model.fit(*padded_everygram_pipeline(model.order, sents))
    return model


def refusing_reuse(train: Trainer) -> Trainer:
    """Wrap `train`, so that it is an error to return the same cumulative model twice.

    NLTK's TnT, perceptron and language models add to what they have learnt. One that is trained
    again for the next fold would already know that fold's test items.
    """
    last = None

    def checked(data: list[Any]) -> Any:
        nonlocal last
        model = train(data)
        if last is not None and model is last:
            raise InvalidValueError(
                f"the trainer returned the same {type(model).__name__} again, which would know the "
                "earlier training data and so the test items; make a new one inside the trainer"
            )
        last = model if isinstance(model, TnT | PerceptronTagger | LanguageModel) else None
        return model

    return checked


def train_and_predict(train: Trainer, training: list[Any], test: list[Any]) -> tuple[Task, Any]:
    """Train a model, and return its task and its results on `test`."""
    model = as_model(train(list(training)))  # a trainer may shuffle its list
    task = task_of(model, "the trainer must return")
    known = {word for sentence in training for word, _ in sentence} if task is TAGGING else None
    return task, task.predict(model, test, known)


def by_name(things: Named, what: str) -> dict[str, Any]:
    """Name each model or trainer, by its key in a dict or else by its class or function."""
    check_iterable(things, f"{what} must be a list, or a dict with their names", but_not=str)
    pairs = things.items() if isinstance(things, Mapping) else ((_name(t), t) for t in things)
    named: dict[str, Any] = {}
    for name, thing in pairs:
        choices = [str(name), *(f"{name} ({i})" for i in range(2, len(named) + 2))]
        named[next(choice for choice in choices if choice not in named)] = thing
    if not named:
        raise InvalidValueError(f"there are no {what}")
    return named


def _name(thing: Any) -> str:
    if isinstance(thing, partial):
        options = ", ".join(f"{name}={value!r:.20}" for name, value in thing.keywords.items())
        return f"{_name(thing.func)}({options})"
    if is_estimator(thing):
        steps = [step for _, step in getattr(thing, "steps", [(None, thing)])]
        return " + ".join(type(step).__name__ for step in steps)
    if ismethod(thing):
        return _name(thing.__self__)
    return str((thing if isinstance(thing, type) or isroutine(thing) else type(thing)).__name__)
