"""The three kinds of document, and the features that each has."""

from collections.abc import Hashable, Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, filterfalse, repeat
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.classify.features import characters, tokenizers
from nltk_ext.classify.features.nans import NAN
from nltk_ext.core.arrays import Floats
from nltk_ext.core.checks import LARGEST_NUMBER, check_iterable, non_negative, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.tokenizer import tokenize

type Tokenizer = tokenizers.Tokenizer
type Features = tuple[Iterable[Hashable], Floats | None]  # and their counts; None if each is 1

FEATURESET, TOKENS, STRING = "featureset", "token list", "string"
_KIND_OF_TYPE: dict[type, str] = {dict: FEATURESET, list: TOKENS, str: STRING}
_EQUALS = "\0="  # keeps {"a": "b"} apart from a feature that is named ("a", "b")
_LONGEST_NGRAM = 100
# Types of value that are never counts. `Vectorizer.from_matrix` gives NAN back for a `pandas.NA`.
_CATEGORIES = frozenset({str, tuple, type(None), type(NAN)})


def kind_of(document: object) -> str:
    """Which of the three kinds `document` is."""
    if kind := _KIND_OF_TYPE.get(type(document)):
        return kind
    if isinstance(document, str) or hasattr(document, "items"):  # a pandas row too, as in NLTK
        return STRING if isinstance(document, str) else FEATURESET
    if isinstance(document, np.ndarray) and document.dtype.kind in "biufc":
        raise InvalidTypeError(
            "an array of numbers could be counts or tokens; pass dict(enumerate(array)) for "
            "counts, or array.tolist() for tokens"
        )
    # A corpus view or an array of strings is a token list too.
    if isinstance(document, Iterable) and not isinstance(document, bytes | bytearray):
        return TOKENS
    raise InvalidTypeError(
        f"a document is a featureset, a list of tokens or a string, not {describe(document)}"
    )


class _Derived:
    """What an extractor works out from its fields. Slots keep it out of `vars`, which is saved."""

    __slots__ = ("_split", "_stop_set")
    _split: tokenizers.TokenizerFunction
    _stop_set: frozenset[Hashable]


@dataclass(frozen=True)
class FeatureExtractor(_Derived):
    """How a model turns its kind of document into features.

    :ivar binary: count a feature at most once in a document.
    :ivar categorical: make a feature of each (name, value) pair of a featureset, as NLTK does, even
        if the value is a number.
    :ivar tokenizer: for strings, a tokenizer's name, or a function if it has none.
    """

    kind: str
    binary: bool = False
    ngrams: int = 1
    tokenizer: Tokenizer | None = None
    categorical: bool = False
    stop_words: Iterable[Hashable] | None = None
    char_ngrams: characters.Lengths | None = None

    def __post_init__(self) -> None:
        if self.kind not in _KIND_OF_TYPE.values():
            raise InvalidValueError(f"unknown kind of document: {self.kind!r}")
        object.__setattr__(self, "binary", bool(self.binary))
        object.__setattr__(self, "categorical", bool(self.categorical) and self.kind == FEATURESET)
        object.__setattr__(self, "ngrams", whole_number(self.ngrams, "ngrams", minimum=1))
        if self.ngrams > _LONGEST_NGRAM:
            raise InvalidValueError(f"ngrams can be at most {_LONGEST_NGRAM}, not {self.ngrams}")
        object.__setattr__(self, "char_ngrams", characters.checked_lengths(self.char_ngrams))
        if self.ngrams > 1 and self.kind == FEATURESET:
            raise InvalidValueError(
                "ngrams needs token lists or strings: a featureset has no order"
            )
        if self.kind == STRING:
            given = tokenizers.DEFAULT if self.tokenizer is None else self.tokenizer
            object.__setattr__(self, "tokenizer", tokenizers.named(given))
            object.__setattr__(self, "_split", tokenizers.function_of(self.tokenizer))
        elif self.tokenizer is not None:
            raise InvalidValueError(
                f"a tokenizer is for strings, but the documents are {self.kind}s"
            )
        stop_words = self._checked_stop_words()
        object.__setattr__(self, "_stop_set", stop_words)
        object.__setattr__(self, "stop_words", tuple(sorted(stop_words, key=repr)) or None)
        if self.kind == FEATURESET and (self.stop_words or self.char_ngrams):
            name = "stop_words" if self.stop_words else "char_ngrams"
            raise InvalidValueError(f"{name} needs token lists or strings, not featuresets")

    def _checked_stop_words(self) -> frozenset[Hashable]:
        if self.stop_words is None:
            return frozenset()
        demand = 'stop_words must be a list of words, such as stopwords.words("english")'
        check_iterable(self.stop_words, demand, but_not=str)
        if not self.uses_default_tokenizer:
            return frozenset(self.stop_words)
        words = (str(word).lower() for word in self.stop_words)  # as the tokens are
        return frozenset(word.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'") for word in words)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(vars(self).values())

    @classmethod
    def from_state(cls, state: Mapping[str, Any], categorical: bool = False) -> FeatureExtractor:
        """The extractor that a model file or a pickle describes."""
        # Only a pickle can hold a function. The one callable thing that a damaged model file can
        # put in its place is a class of NLTK's or of ours.
        kind, tokenizer = state["kind"], state["tokenizer"]
        if isinstance(tokenizer, type) and tokenizer.__module__.startswith(("nltk.", "nltk_ext.")):
            raise ValueError("a tokenizer cannot come from a model file")
        if kind == STRING and (tokenizer is None or tokenizer is tokenize):  # not yet by its name
            tokenizer = tokenizers.FIRST_RELEASE
        more = state.get("stop_words"), state.get("char_ngrams")
        return cls(kind, state["binary"], state["ngrams"], tokenizer, categorical, *more)

    @property
    def uses_default_tokenizer(self) -> bool:
        """Whether one of our tokenizers makes the tokens. They are then strings, and never NaN."""
        return isinstance(self.tokenizer, str) and self.tokenizer in tokenizers.OURS

    def check_kind(self, document: object) -> None:
        """Refuse a document of another kind."""
        if (kind := kind_of(document)) != self.kind:
            raise InvalidTypeError(
                f"this model's documents are {self.kind}s, but it was given a {kind}: "
                f"{describe(document)}. Prepare each as the first training document was"
            )

    def featureset(self, document: Any) -> Mapping[Any, Any]:
        """A document that is not a plain dict, as a mapping."""
        self.check_kind(document)
        return document if isinstance(document, Mapping) else dict(document.items())

    def tokens(self, document: Any) -> Iterable[Hashable]:
        """The tokens of a string or of a token list, without the stop words."""
        if _KIND_OF_TYPE.get(type(document)) != self.kind:
            self.check_kind(document)
            if self.ngrams > 1 and isinstance(document, Set):
                raise InvalidTypeError("ngrams needs the tokens in order, but a set has none")
        tokens: Iterable[Hashable] = document
        if self.kind == STRING:
            tokens = self._split(document)
            check_iterable(tokens, "the tokenizer must return tokens", but_not=str)
        return filterfalse(self._stop_set.__contains__, tokens) if self._stop_set else tokens

    def of_tokens(self, tokens: Iterable[Hashable]) -> Iterable[Hashable]:
        """A feature for each token, then one for each bigram, and so on. Repeats are kept."""
        if self.ngrams > 1:
            words = list(tokens)
            shifted = [words[i:] for i in range(min(self.ngrams, len(words)))]
            longer = (zip(*shifted[:n], strict=False) for n in range(2, len(shifted) + 1))
            tokens = chain(words, *longer)
        return tokens

    def of_items(self, names: list[Hashable], values: list[Any]) -> Features:
        """The features of a featureset, and their counts.

        A number is the count of its name. Any other value is one-hot encoded: the name and the
        value together are a feature, with the count 1.
        """
        if self.categorical:
            return zip(names, values, strict=False), None
        types = set(map(type, values))
        numbers = {kind for kind in types - _CATEGORIES if issubclass(kind, Number | np.bool_)}
        if not numbers:
            return zip(names, repeat(_EQUALS), values), None
        features = names
        if numbers != types:
            features = [
                name if type(value) in numbers else (name, _EQUALS, value)
                for name, value in zip(names, values, strict=True)
            ]
            values = [value if type(value) in numbers else 1 for value in values]
        counts = _checked_counts(names, values)
        return features, np.sign(counts) if self.binary else counts

    def is_character_ngram(self, feature: Any) -> bool:
        """Whether a feature is a part of a word."""
        return self.char_ngrams is not None and characters.is_character_ngram(feature)

    def name_and_value(self, feature: Any) -> tuple[Any, Any]:
        """A feature as NLTK shows it. One that is counted has the value True."""
        if self.categorical:
            return feature[0], feature[1]
        if self.is_character_ngram(feature):
            return characters.as_text(feature), True
        return (feature[0], feature[2]) if is_one_hot(feature) else (feature, True)

    def feature_text(self, feature: Any) -> str:
        """A feature for people to read."""
        if self.is_character_ngram(feature):
            return characters.as_text(feature)
        name, value = self.name_and_value(feature)
        if self.kind != FEATURESET:
            return " ".join(map(str, name)) if type(name) is tuple else str(name)
        return str(name) if name is feature else f"{name} = {value!r}"


class FeatureOptions(NamedTuple):
    """The options of `train` that say which features to find."""

    binary: bool = False
    ngrams: int = 1
    tokenizer: Tokenizer | None = None
    stop_words: Iterable[Hashable] | None = None
    char_ngrams: characters.Lengths | None = None

    def extractor(self, kind: str, categorical: bool = False) -> FeatureExtractor:
        """The extractor for this kind of document."""
        return FeatureExtractor(kind, categorical=categorical, **self._asdict())


def is_one_hot(feature: Any) -> bool:
    """Whether a feature stands for one value of a name, and not for a count."""
    return type(feature) is tuple and len(feature) == 3 and feature[1] == _EQUALS


def _checked_counts(names: list[Hashable], values: list[Any]) -> Floats:
    with suppress(OverflowError, TypeError):
        counts = np.fromiter(values, np.float64, len(values))
        if 0 <= counts.min() <= counts.max() <= LARGEST_NUMBER:
            return counts
    named = zip(names, values, strict=True)
    return np.array([non_negative(c, f"the count of the feature {name!r}") for name, c in named])
