"""Finding copies of a text.

A model that is tested on a copy of a training text gets a score that is too high. So random splits
keep the copies of a text in one part, and reports count those that a user's own split has parted.
"""

from collections import Counter
from collections.abc import Hashable, Iterable
from functools import partial
from typing import Any
from unicodedata import normalize

from nltk_ext.core.preparation import Sentence
from nltk_ext.core.tokenizer import alphanumeric_tokens

_LETTERS = 20  # at the start of a text; enough to tell most texts apart
_NATURAL_REPEATS = 0.05  # the share of sentences that recur in any text, such as "Yes."
_NOT_LETTERS = bytes(byte for byte in range(256) if not bytes([byte]).isalnum())


def copy_keys(items: list[Any]) -> list[Hashable] | None:
    """Keys that are equal for the copies of a text, or None if the items are not texts.

    Texts are the strings of (text, label) pairs, and a reader's sentences if many of them recur.
    Featuresets and bare lists of tokens are often equal without being copies.

    >>> keys = copy_keys([("Great fun!", "pos"), ("great fun", "neg"), ("No fun", "neg")])
    >>> keys[0] == keys[1] != keys[2]
    True
    """
    are_pairs = set(map(type, items)) == {tuple} and set(map(len, items)) == {2}
    texts = [text for text, _ in items] if are_pairs else items
    kinds = set(map(type, texts))
    if kinds == {Sentence}:
        sentences = _sentence_keys(texts)
        repeats = len(sentences) - len(set(sentences))
        return sentences if repeats > _NATURAL_REPEATS * len(sentences) else None
    if not (are_pairs and all(issubclass(kind, str) for kind in kinds)):
        return None
    # Tokenizing is the slow part, so a text is tokenized only if another starts as it does.
    keys: list[Hashable] = [*map(_first_letters, texts)]
    for finer_key in (partial(_first_letters, count=10 * _LETTERS), _all_tokens):
        counts = Counter(keys)
        keys = [
            key if counts[key] == 1 else finer_key(text)
            for key, text in zip(keys, texts, strict=True)
        ]
    return keys


def _first_letters(text: str, count: int = _LETTERS) -> bytes:
    """The first ASCII letters and digits, which are the same if the tokens are."""
    for part in (text[: 2 * count], text):
        letters = normalize("NFD", part).lower().encode("ascii", "ignore")
        if len(letters := letters.translate(None, _NOT_LETTERS)) >= count:
            break
    return letters[:count]


def _sentence_keys(sents: list[Any]) -> list[Hashable]:
    return [tuple(item[0] if type(item) is tuple else item for item in sent) for sent in sents]


def _all_tokens(text: str) -> str:
    # A text with no tokens stands for itself, so that ":)" is not a copy of ":(".
    return " ".join(alphanumeric_tokens(text)) or text.strip()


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
    is_text = all(isinstance(word, str | tuple) for item in items for word in item)
    return _sentence_keys(items) if is_text else None
