"""Sentences that a reader passes on as lines, for whoever can do without a str for each word."""

from collections.abc import Iterable, Iterator

LineOrWords = str | list[str]


def as_words(sentence: LineOrWords) -> list[str]:
    """A line's words, or the list itself."""
    return sentence.split() if isinstance(sentence, str) else sentence


class UnsplitSents(Iterator[list[str]]):
    """The sentences that have words, as lists.

    :ivar unsplit: those that are still to come, each a list or a line to split at white space.
    """

    def __init__(self, sents: Iterable[LineOrWords]) -> None:
        self.unsplit = iter(sents)
        self._lists = map(list, filter(None, map(as_words, self.unsplit)))

    def __next__(self) -> list[str]:
        return next(self._lists)
