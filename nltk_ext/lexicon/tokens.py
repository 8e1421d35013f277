"""Tokens that are not strings, such as 3 or ("the", "DT").

A tuple is read as a word and its further fields. Any other token is spelt as `str` spells it.
"""

from collections.abc import Iterable
from typing import Any

from nltk_ext.core.errors import InvalidTypeError, describe

type Token = Any  # any hashable value


def spelling_of(token: Token) -> str:
    """The letters from which a token's shape and ending are taken.

    >>> spelling_of("Dog"), spelling_of(("Dog", "NN")), spelling_of(3)
    ('Dog', 'Dog', '3')
    """
    if isinstance(token, str):
        return token
    return _printed(token[0] if isinstance(token, tuple) and token else token)


def fields_of(token: Token) -> list[str]:
    """The fields that follow a tuple's word, as text.

    >>> fields_of(("dog", "NN", 3)), fields_of("dog")
    (['NN', '3'], [])
    """
    return [*map(_printed, token[1:])] if isinstance(token, tuple) else []


def _printed(value: object) -> str:
    # A set prints its members in another order in each process.
    return " ".join(sorted(map(_printed, value))) if isinstance(value, frozenset) else str(value)


def as_text(tokens: Iterable[Token]) -> str:
    """The tokens as a report shows them.

    >>> as_text([("the", "DT"), "dog", 3])
    'the/DT dog 3'
    """
    return " ".join("/".join([spelling_of(token), *fields_of(token)]) for token in tokens)


def lower_case(token: Token) -> Token:
    """The token with its word in lower case.

    >>> lower_case("Dog"), lower_case(("Dog", "NN")), lower_case(3)
    ('dog', ('dog', 'NN'), 3)
    """
    if isinstance(token, str):
        return token.lower()
    if isinstance(token, tuple) and token and isinstance(token[0], str):
        return token[0].lower(), *token[1:]
    return token


def common_type(tokens: Iterable[Token]) -> type:
    """`str` if the tokens are all strings, `tuple` if they are all tuples, and else `object`."""
    types = set(map(type, tokens))
    return next(base for base in (str, tuple, object) if all(issubclass(t, base) for t in types))


def check_token(token: Token, expected: type = object) -> None:
    """Refuse a token that cannot be hashed, or that is not of the `common_type` of a lexicon.

    The second is nearly always a slip: a tagged sentence for a tagger, or bare words for a chunker.
    """
    if not isinstance(token, expected):
        name = "string" if expected is str else "tuple"
        raise InvalidTypeError(
            f"a sentence must be a list of words, and each must be a {name} as those of the "
            f"lexicon are, but it has {describe(token)}"
        )
    try:
        hash(token)
    except TypeError:
        raise InvalidTypeError(
            f"a sentence must be a list of words, or of other hashable tokens such as tuples, but "
            f"has {describe(token)}"
        ) from None
