"""Reading and checking correctly tagged text."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np

from nltk_ext.core.arrays import Ints, offsets_of
from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe

TaggedSents = Iterable[Iterable[tuple[str, Any]]]
_Item = TypeVar("_Item")

_DEMAND = "expected tagged sentences, such as [[('the', 'DET'), ('dog', 'NOUN')]]"


class Gold(NamedTuple):
    """The words and right tags of all the sentences, and where each sentence starts."""

    words: list[str]
    tags: list[Any]
    offsets: Ints

    def split(self, items: list[_Item]) -> list[list[_Item]]:
        """One item for each word, as a list for each sentence."""
        return [items[start:end] for start, end in pairwise(self.offsets.tolist())]

    def tagged_sents(self) -> Iterator[list[tuple[str, Any]]]:
        """The text as NLTK holds it, a sentence at a time."""
        for start, end in pairwise(self.offsets.tolist()):
            yield list(zip(self.words[start:end], self.tags[start:end], strict=True))

    def without_gaps(self) -> "Gold":
        """The text without its empty sentences, or the words that were left untagged."""
        if None not in self.tags:
            return self._replace(offsets=np.unique(self.offsets))
        kept = ([pair for pair in pairs if pair[1] is not None] for pairs in self.tagged_sents())
        return read_gold(filter(None, kept))


def read_gold(tagged_sents: TaggedSents) -> Gold:
    """The text, read only once, so that it may be a generator."""
    check_iterable(tagged_sents, _DEMAND, but_not=str)
    sentences: list[Any] = []
    for sentence in tagged_sents:
        check_iterable(sentence, _DEMAND, but_not=str)
        sentences.append(sentence if type(sentence) is list else list(sentence))
    pairs = list(chain.from_iterable(sentences))
    if not pairs:
        raise InvalidValueError("there are no tagged words: it is empty, or a used-up iterator")
    if _all_are(tuple | list, pairs) and set(map(len, pairs)) == {2}:
        words, tags = list(map(itemgetter(0), pairs)), list(map(itemgetter(1), pairs))
        if _all_are(str, words) and hashable(tags):
            return Gold(words, tags, offsets_of(map(len, sentences)))
    odd = next(pair for pair in pairs if not _is_tagged_word(pair))
    raise InvalidTypeError(f"{_DEMAND}, but found {describe(odd)} in place of a (word, tag) pair")


def _all_are(kind: Any, items: list[Any]) -> bool:
    return all(issubclass(found, kind) for found in set(map(type, items)))


def hashable(items: list[Any]) -> bool:
    """Whether all the items can be keys of a dict."""
    try:
        set(items)
    except TypeError:
        return False
    return True


def _is_tagged_word(pair: Any) -> bool:
    is_pair = isinstance(pair, tuple | list) and len(pair) == 2
    return is_pair and isinstance(pair[0], str) and hashable([pair[1]])
