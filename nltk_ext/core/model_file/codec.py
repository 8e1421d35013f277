"""Models as JSON and raw arrays, and back. Classes are found only in fixed tables of names."""

import json
from collections.abc import Iterable
from importlib import import_module
from typing import Any

import numpy as np

from nltk_ext.core.errors import UnsavableError, describe
from nltk_ext.core.model_file import State
from nltk_ext.core.model_file.container import ALIGNMENT
from nltk_ext.core.model_file.migrations import migrate
from nltk_ext.core.preparation import Preparation
lazy from nltk_ext.core.model_file.nltk_parts import (
    PARTS,  # a grammar is loaded without NLTK
    Part,
)

MODELS = {
    "GoodTuringProbDist": "nltk_ext.probability",
    "SimpleGoodTuringProbDist": "nltk_ext.probability",
    "KatzProbDist": "nltk_ext.probability",
    "KatzConditionalProbDist": "nltk_ext.probability",
    "InterpolatedProbDist": "nltk_ext.probability",
    "InterpolatedConditionalProbDist": "nltk_ext.probability",
    "MLE": "nltk_ext.lm",
    "Laplace": "nltk_ext.lm",
    "Lidstone": "nltk_ext.lm",
    "KatzBackoff": "nltk_ext.lm",
    "StupidBackoff": "nltk_ext.lm",
    "JelinekMercer": "nltk_ext.lm",
    "WittenBellInterpolated": "nltk_ext.lm",
    "AbsoluteDiscountingInterpolated": "nltk_ext.lm",
    "KneserNeyInterpolated": "nltk_ext.lm",
    "ModifiedKneserNey": "nltk_ext.lm",
    "ArpaModel": "nltk_ext.lm",
    "Mixture": "nltk_ext.lm",
    "MultinomialNBClassifier": "nltk_ext.classify",
    "BernoulliNBClassifier": "nltk_ext.classify",
    "ComplementNBClassifier": "nltk_ext.classify",
    "NaiveBayesClassifier": "nltk_ext.classify",
    "NBSVMClassifier": "nltk_ext.classify",
    "SVMClassifier": "nltk_ext.classify",
    "MultiLabelClassifier": "nltk_ext.classify",
    "LanguageModelClassifier": "nltk_ext.classify",
    "Vectorizer": "nltk_ext.classify",
    "DecisionTreeClassifier": "nltk_ext.classify",
    "MaxentClassifier": "nltk_ext.classify",
    "Grammar": "nltk_ext.cg",
    "Lexicon": "nltk_ext.lexicon",
    "EnglishLexicon": "nltk_ext.english",
    "EnglishConstraintTagger": "nltk_ext.tag",
    "GradedLexicon": "nltk_ext.tag",
    "HMMTagger": "nltk_ext.tag",
    "TableHMMTagger": "nltk_ext.tag",
    "WeightedConstraintTagger": "nltk_ext.tag",
    "MorphologicalTagger": "nltk_ext.tag",
    "EstimatedModel": "nltk_ext.tag",
    "BackoffAdapter": "nltk_ext.tag",
    "ConstraintTagger": "nltk_ext.tag",
    "BrillTagger": "nltk_ext.tag",
}
NLTK_PREFIX = "nltk."
SCALARS = frozenset({str, int, float, bool, type(None)})
DTYPES = frozenset({"|b1", "|u1", "<u2", "<u4", "<i4", "<i8", "<u8", "<f4", "<f8"})


def encode(model: object) -> tuple[bytes, list[memoryview | bytes]]:
    """The JSON document and the raw arrays for `model`."""
    encoder = _Encoder()
    encoder.model(model, "the model")
    return json.dumps(encoder.models, separators=(",", ":")).encode("ascii"), encoder.arrays


def decode(version: int, document: bytes, arrays: memoryview) -> Any:
    """The model that `encode` described."""
    decoder = _Decoder(arrays)
    # By default all NaNs would be one object, and so one key of a dict.
    for name, fields in json.loads(document, parse_constant=float):
        state = {field: decoder.value(value) for field, value in fields.items()}
        decoder.models.append(restore(version, name, state))
    return decoder.models[-1]


def is_listed(cls: type) -> bool:
    """Whether `cls` is one of `MODELS`, and not a user's subclass of the same name."""
    return cls.__name__ in MODELS and _class_named(cls.__name__) is cls


def state_of(name: str, model: Any) -> State:
    """What a model file or a pickle keeps of `model`, whose class goes by `name`."""
    if part := _nltk_part(name):
        return part.state(model)
    state: State = model._state()
    if hasattr(model, "preparation"):
        state["preparation"] = tuple(model.preparation)
    return state


def restore(version: int, name: str, state: State) -> Any:
    """The model whose `state_of` was taken in that format version."""
    cls = _known_class(name)
    migrate(version, name, state)
    if part := _nltk_part(name):
        return part.restore(cls, state)
    preparation = state.pop("preparation", None)
    model = cls._from_state(state)
    if preparation is not None:
        model.preparation = Preparation(*preparation).checked()
    return model


def _nltk_part(name: str) -> Part | None:
    if not name.startswith(NLTK_PREFIX):
        return None

    return PARTS.get(name.removeprefix(NLTK_PREFIX))


def _class_named(name: str) -> Any:
    if part := _nltk_part(name):
        return part.cls
    return getattr(import_module(MODELS[name]), name) if name in MODELS else None


def _name_of(cls: type, where: str, shown: object) -> str:
    name = (NLTK_PREFIX if cls.__module__.startswith(NLTK_PREFIX) else "") + cls.__name__
    if _class_named(name) is not cls:  # a subclass may have state and behaviour of its own
        what = getattr(shown, "__qualname__", None) or describe(shown)
        raise UnsavableError(
            f"a model file cannot hold {where}, which is or contains {what}; "
            "use pickle for this model"
        )
    return name


def _known_class(name: str) -> Any:
    if (cls := _class_named(name)) is None:
        raise ValueError(f"{name!r} is unknown; a newer nltk-ext may have saved it")
    return cls


class _Encoder:
    """Lists each model once, after the models that it holds, so shared parts stay shared."""

    def __init__(self) -> None:
        self.models: list[tuple[str, State]] = []
        self.arrays: list[memoryview | bytes] = []
        self._arrays_size = 0
        self._seen: dict[int, tuple[int, object]] = {}  # holding the model keeps its id its own

    def model(self, model: object, where: str) -> int:
        if id(model) not in self._seen:
            name = _name_of(type(model), where, model)
            state = state_of(name, model)
            fields = {key: self.value(state[key], f"the {key} of {name}") for key in state}
            self._seen[id(model)] = len(self.models), model
            self.models.append((name, fields))
        return self._seen[id(model)][0]

    def value(self, value: Any, where: str) -> Any:
        kind = type(value)
        if kind in SCALARS:
            return value
        if kind is tuple:
            return self._values(value, where)
        if kind is list:
            return {"list": self._values(value, where)}
        if kind is dict:
            return {"dict": [self._values(value, where), self._values(value.values(), where)]}
        if kind is np.ndarray:
            return {"array": self._array(value)}
        if isinstance(value, np.generic) and type(value.item()) in SCALARS:
            return value.item()
        if isinstance(value, type):
            return {"class": _name_of(value, where, value)}
        return {"model": self.model(value, where)}

    def _values(self, values: Iterable[Any], where: str) -> list[Any]:
        return [v if type(v) in SCALARS else self.value(v, where) for v in values]

    def _array(self, array: np.ndarray[Any, Any]) -> list[Any]:
        flat = np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1)
        place = [flat.dtype.str, list(array.shape), self._arrays_size, flat.nbytes]
        padding = bytes(-flat.nbytes % ALIGNMENT)
        self.arrays += [flat.view(np.uint8).data, padding]
        self._arrays_size += flat.nbytes + len(padding)
        return place


class _Decoder:
    def __init__(self, arrays: memoryview) -> None:
        self.models: list[Any] = []
        self._arrays = arrays

    def value(self, value: Any) -> Any:
        match value:
            case list():
                return tuple(self._values(value))
            case {"list": items}:
                return self._values(items)
            case {"dict": [keys, values]}:
                return dict(zip(self._values(keys), self._values(values), strict=True))
            case {"array": [dtype, shape, start, size]} if dtype in DTYPES:
                return np.frombuffer(self._arrays[start : start + size], dtype).reshape(shape)
            case {"class": name}:
                return _known_class(name)
            case {"model": index}:
                return self.models[index]
            case dict():
                raise ValueError(f"unknown kind of value: {describe(value)}")
        return value

    def _values(self, values: list[Any]) -> list[Any]:
        return [v if type(v) in SCALARS else self.value(v) for v in values]
