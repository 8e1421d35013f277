"""Tokenizers by name. A model file holds no code, so it can keep only a tokenizer that has one."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any

import nltk.tokenize

import nltk_ext
from nltk_ext.core.errors import InvalidTypeError, describe
from nltk_ext.core.tokenizer import alphanumeric_tokens, tokenize

type TokenizerFunction = Callable[[str], Iterable[Hashable]]
# A function, an object of NLTK's, a name, or the name of a class of NLTK's and its arguments.
type Tokenizer = TokenizerFunction | nltk.tokenize.api.TokenizerI | str | tuple[Any, ...]

DEFAULT, WITH_PUNCTUATION, FIRST_RELEASE = "tokenize", "punctuation", "alphanumeric"
OURS: dict[str, TokenizerFunction] = {
    DEFAULT: tokenize,
    WITH_PUNCTUATION: partial(tokenize, punctuation=True),
    FIRST_RELEASE: alphanumeric_tokens,
}
_FUNCTIONS: dict[str, TokenizerFunction] = {
    **OURS,
    "str.split": str.split,
    "list": list,
    "nltk_ext.word_tokenize": nltk_ext.word_tokenize,
    "nltk.word_tokenize": nltk.tokenize.word_tokenize,
    "nltk.casual_tokenize": nltk.tokenize.casual_tokenize,
}
# For each class of NLTK's, the attributes that hold its constructor's arguments.
_CLASSES = {
    "RegexpTokenizer": "_pattern _gaps _discard_empty _flags",
    "TweetTokenizer": "preserve_case reduce_len strip_handles match_phone_numbers",
    **dict.fromkeys(["NLTKWordTokenizer", "TreebankWordTokenizer", "ToktokTokenizer"], ""),
    **dict.fromkeys(["WordPunctTokenizer", "WhitespaceTokenizer", "BlanklineTokenizer"], ""),
    **dict.fromkeys(["SpaceTokenizer", "TabTokenizer"], ""),
}


def named(tokenizer: Any) -> Tokenizer:
    """The name of a tokenizer. One that has no name comes back as a function."""
    if isinstance(tokenizer, nltk.tokenize.api.TokenizerI):
        tokenizer = tokenizer.tokenize
    for name, function in _FUNCTIONS.items():
        if tokenizer is function:
            return name
    owner = getattr(tokenizer, "__self__", None)
    name = type(owner).__name__
    if name in _CLASSES and type(owner) is getattr(nltk.tokenize, name):
        values = (getattr(owner, attribute) for attribute in _CLASSES[name].split())
        description = name, *(v if isinstance(v, str | bool) else int(v) for v in values)
        if tokenizer.__name__ == "tokenize" and _settings(owner) == _settings(_made(description)):
            return description
    function_of(tokenizer)  # refuses what is no tokenizer
    return tokenizer  # type: ignore[no-any-return]


def function_of(tokenizer: Any) -> Any:
    """The function for what `named` gave."""
    match tokenizer:
        case str() if tokenizer in _FUNCTIONS:
            return _FUNCTIONS[tokenizer]
        case (str() as name, *_) if name in _CLASSES:
            return _made(tokenizer).tokenize
    if not callable(tokenizer):
        raise InvalidTypeError(
            f"tokenizer must be a function, or one of {', '.join(map(repr, OURS))}, "
            f"not {describe(tokenizer)}"
        )
    return tokenizer


def _made(description: Any) -> Any:
    name, *arguments = description
    return getattr(nltk.tokenize, name)(*arguments)


def _settings(tokenizer: object) -> dict[str, Any]:
    """Its attributes, which a user may have changed. `_regexp` is only a cache."""
    return {name: value for name, value in vars(tokenizer).items() if name != "_regexp"}
