"""Copies of one text. To test on a copy of a training text is to test on the training text."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

from nltk_ext.core.tokenizer import tokenize

_START = 200  # characters that are enough to tell most texts apart
_FIRST_TOKENS = 8


def copy_keys(items: list[Any]) -> list[Hashable] | None:
    """For (text, label) pairs, a key that is equal where the texts have the same tokens.

    Other items have none. Featuresets in particular are often equal without being copies.

    >>> keys = copy_keys([("Great fun!", "pos"), ("great fun", "neg"), ("No fun", "neg")])
    >>> keys[0] == keys[1] != keys[2]
    True
    """
    if not all(map(_is_labeled_text, items)):
        return None
    starts = [_first_tokens(text) for text, _ in items]
    counts = Counter(starts)
    return [
        (start, counts[start] > 1 and _all_tokens(text))
        for start, (text, _) in zip(starts, items, strict=True)
    ]


def _is_labeled_text(item: Any) -> bool:
    return type(item) is tuple and len(item) == 2 and isinstance(item[0], str)


def _first_tokens(text: str) -> str:
    tokens = tokenize(text[:_START])
    if len(tokens) <= _FIRST_TOKENS and len(text) > _START:  # the last one may have been cut
        tokens = tokenize(text)
    return " ".join(tokens[:_FIRST_TOKENS])


def _all_tokens(text: str) -> str:
    return " ".join(tokenize(text)) or text.strip()  # ":)" is no copy of ":("


def count_copies(training: Iterable[Any], test: list[Any]) -> int:
    """How many of the test texts or sentences the training part has too."""
    keys = item_keys([*test, *training]) or []
    seen = set(keys[len(test) :])
    return sum(key in seen for key in keys[: len(test)])


def item_keys(items: list[Any]) -> list[Hashable] | None:
    """`copy_keys`, or for sentences their words."""
    if (keys := copy_keys(items)) is not None:
        return keys
    if not all(isinstance(item, list) and item for item in items):
        return None
    if all(type(item[0]) is tuple for item in items):
        return [tuple(pair[0] for pair in item) for item in items]
    is_words = all(isinstance(word, str) for item in items for word in item)
    return [*map(tuple, items)] if is_words else None


def copies_note(count: int, total: int) -> str:
    """The line of a report that tells of them."""
    return f"{count:,} of the {total:,} test items ({count / total:.1%}) were in training too"
