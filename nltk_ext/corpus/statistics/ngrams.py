"""How few of the possible n-grams a text has."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Ints, int_array
from nltk_ext.core.checks import check_iterable, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.table import Figures
from nltk_ext.core.vocabulary import Vocabulary

_MAX_ORDER = 20
_EXPECTED = "expected a list of words, or of sentences that are lists of words"


class SparsityRow(NamedTuple):
    """How many different n-grams were seen once, twice, and so on."""

    n: int
    once: int
    twice: int
    thrice: int
    more: int
    seen: int
    possible: int  # Vⁿ
    share_seen: float
    unseen_mass: float | None  # N₁ / N, Good-Turing's chance that the next n-gram is a new one


def ngram_sparsity(
    text: Iterable[str] | Iterable[Iterable[str]], order: int = 3
) -> Figures[SparsityRow]:
    """A row for each n up to `order`. There is no padding, and case is kept.

    :param text: words, whose n-grams run across sentence ends; or sentences, whose do not.

    >>> ngram_sparsity("to be or not to be".split(), 2)[1].once
    3
    """
    if (order := whole_number(order, "order", minimum=1)) > _MAX_ORDER:
        raise InvalidValueError(f"order can be at most {_MAX_ORDER}, not {order}")
    words, V = _word_ids(text)
    # `ngrams` has the id of each n-gram in the text, and `ends` the position of its last word.
    ends = np.flatnonzero(words >= 0)
    ngrams, rows, tokens = words[ends], [], len(ends)
    for n in range(1, order + 1):
        if n > 1:  # an n-gram's id and the next word make the id of the longer one
            has_next_word = words[ends + 1] >= 0
            ends = ends[has_next_word] + 1
            ngrams = np.unique(ngrams[has_next_word] * V + words[ends], return_inverse=True)[1]
        # N₁, N₂, N₃, and the number seen 4 times or more.
        N = np.bincount(np.minimum(np.bincount(ngrams), 4), minlength=5)[1:].tolist()
        mass = N[0] / len(ngrams) if len(ngrams) else None
        rows.append(SparsityRow._make((n, *N, sum(N), V**n, sum(N) / V**n, mass)))
    columns = "n", "once", "twice", "3 times", "4 or more", "seen", "possible", "share", "N_1 / N"
    return Figures(rows, columns, f"N-grams of {tokens:,} tokens of {V:,} types")


def _word_ids(text: Any) -> tuple[Ints, int]:
    """The ids, with −1 after each sentence, and the number of different words."""
    check_iterable(text, _EXPECTED, but_not=str)
    items = [*iter(text)]
    words: Vocabulary[Any] = Vocabulary()
    ids: list[int] = []
    for sentence in [items] if items and isinstance(items[0], str) else items:
        check_iterable(sentence, _EXPECTED, but_not=str)
        try:
            ids += words.ids(sentence)
        except TypeError as error:
            raise InvalidTypeError(f"{_EXPECTED} ({error})") from None
        ids.append(-1)
    if not words:
        raise InvalidValueError("there are no words: the text is empty, or a used-up iterator")
    for word in words:
        if not isinstance(word, str):
            raise InvalidTypeError(f"{_EXPECTED}, but found {describe(word)}")
    if type(items[0]) is tuple and {*map(type, items)} == {tuple} and {*map(len, items)} == {2}:
        raise InvalidTypeError(f"{_EXPECTED}, not (word, tag) pairs")
    return int_array(ids), len(words)
