"""A fixed vocabulary's n-grams as sorted numbers, which are far quicker to find than tuples."""

from collections.abc import Hashable, Sequence
from itertools import chain

import numpy as np

from nltk_ext.core.arrays import Ints, int_array
from nltk_ext.core.vocabulary import UNKNOWN, FixedVocabulary, Vocabulary


class NgramIndex:
    """An n-gram is a number with a digit for each word: its id + 2, so never 0."""

    def __init__(self, vocabulary: Vocabulary[Hashable], longest: int) -> None:
        grams = [gram if type(gram) is tuple else (gram,) for gram in vocabulary]
        words: Vocabulary[Hashable] = Vocabulary()
        digits = int_array(list(words.ids(chain.from_iterable(grams)))) + 2
        self._words = FixedVocabulary(words).compacted()
        self._longest, self._base = longest, len(words) + 2
        lengths = int_array(list(map(len, grams)))
        # A token that is a tuple would be taken for an n-gram.
        self._is_usable = set(map(type, words)) == {str} and lengths.max() <= self._longest < 63
        self._is_usable &= self._base ** min(self._longest, 63) < 2**63
        keys, starts = np.zeros(len(grams), np.int64), lengths.cumsum() - lengths
        for i in range(self._longest if self._is_usable else 0):
            keys[lengths > i] = keys[lengths > i] * self._base + digits[starts[lengths > i] + i]
        self._ids = keys.argsort()
        self._keys = keys[self._ids]

    def ids(self, tokens: Sequence[Hashable]) -> Ints | None:
        """The ids of all the n-grams of `tokens`, in no order, or None if they are not strings."""
        if not self._is_usable or type(tokens[0]) is not str:
            return None
        digits = int_array(tuple(self._words.ids(tokens))) + 2
        orders = [digits]
        for n in range(1, self._longest):
            orders.append(orders[-1][:-1] * self._base + digits[n:])
        keys = np.sort(np.concatenate(orders))  # the searches then share their first steps
        places = self._keys.searchsorted(keys)
        found = self._keys.take(places, mode="clip") == keys
        return np.where(found, self._ids.take(places, mode="clip"), UNKNOWN)
