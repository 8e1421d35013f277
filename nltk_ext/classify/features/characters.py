"""Character n-grams within words, which let a model know "superbly" from having seen "superb"."""

import struct
from collections.abc import Hashable, Iterable
from functools import cache
from itertools import accumulate, pairwise, starmap
from typing import Any

import numpy as np

from nltk_ext.core.arrays import Ints
from nltk_ext.core.checks import whole_number
from nltk_ext.core.errors import InvalidValueError, describe
from nltk_ext.core.vocabulary import Vocabulary

type Lengths = tuple[int, int]  # the shortest n-grams and the longest

_MARK = "\0"  # starts each such feature, and keeps "the" in "other" apart from the word "the"
_LONGEST = 20
_MOST_WORDS, _LONGEST_WORD = 200_000, 40  # to remember


def checked_lengths(lengths: Any) -> Lengths | None:
    """The option `char_ngrams`: None, one length, or the shortest and the longest."""
    if lengths is None:
        return None
    pair = lengths if isinstance(lengths, tuple | list) else (lengths, lengths)
    numbers = [whole_number(length, "char_ngrams", minimum=1) for length in pair]
    if len(numbers) != 2 or not numbers[0] <= numbers[1] <= _LONGEST:
        raise InvalidValueError(
            f"char_ngrams is the shortest length and the longest, up to {_LONGEST}, such as "
            f"(3, 5), not {describe(lengths)}"
        )
    return numbers[0], numbers[1]


def character_ngrams(word: Hashable, lengths: Lengths) -> list[str]:
    """The features for the n-grams of a word that has a space at each end.

    >>> [as_text(feature) for feature in character_ngrams("good", (3, 4))]
    ['go…', '…goo…', '…ood…', '…od', 'goo…', '…good…', '…ood']
    """
    if not isinstance(word, str):
        return []
    padded = f" {word} "
    places = (_short_places if len(word) <= _LONGEST_WORD else _places)(len(padded), *lengths)
    return [_MARK + padded[place] for place in places]


def _places(size: int, shortest: int, longest: int) -> list[slice]:
    return [slice(i, i + n) for n in range(shortest, longest + 1) for i in range(size - n + 1)]


_short_places = cache(_places)


def is_character_ngram(feature: Any) -> bool:
    """Whether `character_ngrams` made this feature."""
    return type(feature) is str and feature[:1] == _MARK


def as_text(feature: str) -> str:
    """A character n-gram for people to read, with dots where its word may go on."""
    letters = feature[1:]
    if letters[0] == letters[-1] == " ":
        return f"({letters.strip()})"
    return f"{'…' * (letters[0] != ' ')}{letters.strip()}{'…' * (letters[-1] != ' ')}"


class CharacterIds(dict[Hashable, bytes]):
    """The ids of each word's character n-grams, which are found only once for a word.

    They are kept as the bytes of an array, because bytes are the quickest thing to join.
    """

    def __init__(self, vocabulary: Vocabulary[Hashable], lengths: Lengths) -> None:
        self._vocabulary, self._lengths = vocabulary, lengths

    def __missing__(self, word: Hashable) -> bytes:
        features = character_ngrams(word, self._lengths)
        ids = struct.pack(f"{len(features)}q", *self._vocabulary.ids(features))
        if len(self) >= _MOST_WORDS:
            self.clear()
        if isinstance(word, str) and len(word) <= _LONGEST_WORD:
            self[word] = ids
        return ids

    def take_over(self, other: CharacterIds, new_ids: Ints) -> None:
        """Remember what training found. `new_ids` has our id for each one of the other's."""
        joined = new_ids[np.frombuffer(b"".join(other.values()), np.int64)].tobytes()
        spans = starmap(slice, pairwise(accumulate(map(len, other.values()), initial=0)))
        self.update(zip(other, map(joined.__getitem__, spans), strict=True))

    def of_words(self, words: Iterable[Hashable]) -> Ints:
        """The ids of the n-grams of all the words."""
        return np.frombuffer(b"".join(map(self.__getitem__, words)), np.int64)
