"""Columns for users' own features, which may read any word or tag of a sentence."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from nltk_ext.core.memo import Memo
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.tag.brill.initial import Tagged
from nltk_ext.tag.brill.matching import Ids


class BeyondCounting(Exception):
    """What NLTK finds here depends on the inner workings of its trainer. The text says why."""


class Property:
    """The values of one `extract_property`, as ids in a column of the text."""

    def __init__(self, extract: Callable[[Tagged, int], Any], column: int) -> None:
        self.column = column
        self.offsets: set[int] = set()  # at which templates read it
        self.values: list[Any] = []
        self._extract = extract
        self._equals: Vocabulary[Any] = Vocabulary()
        self._ids = Memo(self._new_id)

    def _new_id(self, typed: tuple[type, Any]) -> int:
        # NLTK tells rules apart by repr but matches them by ==, which differ for 0 and False.
        value = typed[1]
        if value in self._equals or value != value:
            raise BeyondCounting(f"a feature's value {value!r} is not equal to itself alone")
        self.values.append(value)
        return self._equals[value]

    def ids(self, tagged: Tagged) -> list[int]:
        """The id of each word's value."""
        extract = self._extract
        try:
            values = [extract(tagged, index) for index in range(len(tagged))]
        except Exception as error:  # NLTK asks about fewer words, so it may not meet this one
            raise BeyondCounting(f"a feature raises {error!r}") from None
        try:
            return list(map(self._ids.__getitem__, zip(map(type, values), values, strict=True)))
        except TypeError:
            raise BeyondCounting("a feature has a value that cannot be hashed") from None


class Properties:
    """Keeps the properties' columns in step with the tags.

    :param reach: how far from a retagged word NLTK's trainer looks for rules that are affected.
    """

    def __init__(
        self, properties: Sequence[Property], sentences: list[Tagged], cells: Ids, reach: range
    ) -> None:
        self._properties, self._cells, self._reach = properties, cells, reach
        self._sentence_at: dict[int, Tagged] = {}
        start = 0
        for tagged in filter(None, sentences):
            self._sentence_at[start] = tagged
            start += len(tagged)
        for prop in properties:
            cells[:, prop.column] = [i for tagged in sentences for i in prop.ids(tagged)]

    def retag(self, starts: list[int], positions: list[int], tag: Any) -> None:
        """Give `tag` to these words, which are in order, each with the start of its sentence."""
        for start, group in groupby(zip(starts, positions, strict=True), lambda pair: pair[0]):
            tagged, changed = self._sentence_at[start], [at - start for _, at in group]
            for index in changed:
                tagged[index] = tagged[index][0], tag
            noticed = {index + step for index in changed for step in self._reach}
            for prop in self._properties:
                column, ids = (
                    self._cells[start : start + len(tagged), prop.column],
                    prop.ids(tagged),
                )
                altered = (column != ids).nonzero()[0].tolist()
                readers = {index - offset for index in altered for offset in prop.offsets}
                if any(0 <= index < len(tagged) for index in readers - noticed):
                    raise BeyondCounting("a feature reads tags beyond the reach of the templates")
                column[:] = ids
