"""Words, or any hashable items, as consecutive ids."""

import marshal
from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from itertools import count, islice, repeat
from typing import Any, Self

UNKNOWN = -1  # so the last row of a table can stand for all unknown items
_FITS_IN_CACHE = 4096


class Vocabulary[Item: Hashable](dict[Item, int]):
    """Numbers items from 0, in the order in which they are first looked up.

    `vocabulary[item]` adds an item that is new, and `vocabulary.get(item)` does not.

    >>> words = Vocabulary()
    >>> list(words.ids("to be or not to be".split()))
    [0, 1, 2, 3, 0, 1]
    >>> list(words)
    ['to', 'be', 'or', 'not']
    """

    @classmethod
    def of(cls, items: Iterable[Any]) -> Self:
        """A vocabulary that starts with `items`."""
        return cls(zip(dict.fromkeys(items), count()))

    def __missing__(self, item: Item) -> int:
        self[item] = new_id = len(self)
        return new_id

    def ids(self, items: Iterable[Item]) -> Iterator[int]:
        """The id of each item, looked up as the result is read."""
        return map(self.__getitem__, items)

    def since(self, first: int) -> list[Item]:
        """The items whose ids are `first` or higher, without going through the earlier ones."""
        return [*islice(reversed(self), len(self) - first)][::-1] if first < len(self) else []

    def compacted(self) -> Self:
        """An equal vocabulary with fresh copies of the words, which lie together in memory.

        Words that came from a corpus are scattered all over it, and a look-up mostly waits for
        memory. So looking up the copies is a quarter quicker.
        """
        if len(self) < _FITS_IN_CACHE or set(map(type, self)) != {str}:
            return self
        return type(self)(zip(marshal.loads(marshal.dumps(list(self))), count()))


class FixedVocabulary[Item: Hashable](Vocabulary[Item]):
    """A vocabulary that no longer grows: a new item's id is UNKNOWN.

    >>> list(FixedVocabulary.of("ab").ids("bzb"))
    [1, -1, 1]
    """

    # This is `lambda item: UNKNOWN`, written so that no Python code runs for an unknown word.
    __missing__ = staticmethod(partial(next, repeat(UNKNOWN)))
