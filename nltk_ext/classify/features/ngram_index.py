"""A quick way to look up all the n-grams of a long document, with no tuple made for each."""

from collections.abc import Hashable, Sequence
from itertools import chain

import numpy as np

from nltk_ext.core.arrays import Ints, int_array
from nltk_ext.core.vocabulary import UNKNOWN, FixedVocabulary, Vocabulary


class NgramIndex:
    """The n-grams of a fixed vocabulary, as sorted integers for binary search.

    An n-gram is written as a number with one digit for each word. The digit is the word's id + 2.
    An unknown word thus has the digit 1, and since no digit is 0, n-grams of different lengths
    never get the same number.
    """

    def __init__(self, vocabulary: dict[Hashable, int], longest: int) -> None:
        grams = [gram if type(gram) is tuple else (gram,) for gram in vocabulary]
        words: Vocabulary[Hashable] = Vocabulary()
        digits = int_array(list(words.ids(chain.from_iterable(grams)))) + 2
        self._words = FixedVocabulary(words).compacted()
        self._longest, self._base = longest, len(words) + 2
        lengths = int_array(list(map(len, grams)))
        # Tokens must be strings, since a tuple would be taken for an n-gram. Keys must fit 63 bits.
        self._is_usable = (
            set(map(type, words)) == {str} and lengths.max(initial=0) <= self._longest < 63
        )
        self._is_usable &= self._base ** min(self._longest, 63) < 2**63
        keys, starts = np.zeros(len(grams), np.int64), lengths.cumsum() - lengths
        for i in range(self._longest if self._is_usable else 0):
            keys[lengths > i] = keys[lengths > i] * self._base + digits[starts[lengths > i] + i]
        order = keys.argsort()
        self._ids, self._keys = int_array([*vocabulary.values()])[order], keys[order]

    def ids(self, tokens: Sequence[Hashable]) -> Ints | None:
        """The ids of all the n-grams of `tokens`, in no order, or None if they are not strings."""
        if not self._is_usable or type(tokens[0]) is not str:
            return None
        digits = int_array(tuple(self._words.ids(tokens))) + 2
        orders = [digits]
        for n in range(1, self._longest):
            orders.append(orders[-1][:-1] * self._base + digits[n:])
        keys = np.sort(np.concatenate(orders))  # searching in order makes better use of the cache
        places = self._keys.searchsorted(keys)
        found = self._keys.take(places, mode="clip") == keys
        return np.where(found, self._ids.take(places, mode="clip"), UNKNOWN)
