"""Finding copies of a text.

A model that is tested on a copy of a training text gets a score that is too high. So random splits
keep the copies of a text in one part, and reports count those that a user's own split has parted.
"""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

from nltk_ext.core.tokenizer import tokenize

_FIRST_TOKENS = 8  # enough to tell most texts apart
_FIRST_CHARACTERS = 200  # enough to hold those tokens, in most texts


def copy_keys(items: list[Any]) -> list[Hashable] | None:
    """For (text, label) pairs, keys that are equal where the texts have the same tokens.

    For other data it returns None. Featuresets in particular are often equal without being copies.

    >>> keys = copy_keys([("Great fun!", "pos"), ("great fun", "neg"), ("No fun", "neg")])
    >>> keys[0] == keys[1] != keys[2]
    True
    """
    if not all(map(_is_labeled_text, items)):
        return None
    # Tokenizing is the slow part, so a whole text is tokenized only if another starts as it does.
    starts = [_first_tokens(text) for text, _ in items]
    counts = Counter(starts)
    return [
        (start, counts[start] > 1 and _all_tokens(text))
        for start, (text, _) in zip(starts, items, strict=True)
    ]


def _is_labeled_text(item: Any) -> bool:
    return type(item) is tuple and len(item) == 2 and isinstance(item[0], str)


def _first_tokens(text: str) -> str:
    tokens = tokenize(text[:_FIRST_CHARACTERS])
    if len(tokens) <= _FIRST_TOKENS and len(text) > _FIRST_CHARACTERS:  # a token may have been cut
        tokens = tokenize(text)
    return " ".join(tokens[:_FIRST_TOKENS])


def _all_tokens(text: str) -> str:
    # A text with no tokens stands for itself, so that ":)" is not a copy of ":(".
    return " ".join(tokenize(text)) or text.strip()


def count_copies(training: Iterable[Any], test: list[Any]) -> int:
    """How many of the test texts or sentences the training part has too."""
    keys = item_keys([*test, *training]) or []
    seen = set(keys[len(test) :])
    return sum(key in seen for key in keys[: len(test)])


def item_keys(items: list[Any]) -> list[Hashable] | None:
    """Keys that are equal for copies, of labelled texts or of sentences. Tags are ignored."""
    if (keys := copy_keys(items)) is not None:
        return keys
    if not all(isinstance(item, list) and item for item in items):
        return None
    if all(type(item[0]) is tuple for item in items):
        return [tuple(pair[0] for pair in item) for item in items]
    is_words = all(isinstance(word, str) for item in items for word in item)
    return [*map(tuple, items)] if is_words else None
