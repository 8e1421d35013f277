"""How the spelling of a word differs from that of its lemma."""

from typing import NamedTuple

LONGEST_PREFIX = 5
_SHORTEST_STEM = 3  # a shorter match inside a word is probably chance


class Edit(NamedTuple):
    """The word is prefix + stem + suffix, and its lemma is new_prefix + stem + new_suffix."""

    prefix: str
    new_prefix: str
    suffix: str
    new_suffix: str


class Form(NamedTuple):
    """A word and its lemma in lower case, and the two halves of the edit between them."""

    word: str
    lemma: str
    prefixes: tuple[str, str] | None  # None if the start does not change
    suffixes: tuple[str, str]

    @classmethod
    def of(cls, word: str, lemma: str) -> Form:
        """The form of a word and a lemma as they are written."""
        word, lemma = folded(word), folded(lemma)
        edit = edit_between(word, lemma)
        return cls(word, lemma, edit[:2] if edit.prefix or edit.new_prefix else None, edit[2:])


def folded(word: str) -> str:
    """The word in lower case, letter for letter. Python alone would make two characters of İ."""
    return word.replace("İ", "i").lower()


def edit_between(word: str, lemma: str) -> Edit:
    """The edit that keeps the longest stem. It changes the start only if that gains two letters.

    >>> edit_between("cities", "city")
    Edit(prefix='', new_prefix='', suffix='ies', new_suffix='y')
    >>> edit_between("gemacht", "machen")
    Edit(prefix='ge', new_prefix='', suffix='t', new_suffix='en')
    """
    start = new_start = 0
    size = _shared(word, lemma)
    if size < min(len(word), len(lemma)) - 2:
        least = max(size + 2, _SHORTEST_STEM)
        for i in range(min(LONGEST_PREFIX, len(word) - least) + 1):
            j = lemma.find(word[i : i + least], 0, LONGEST_PREFIX + 1 + least)
            if j >= 0 and (found := _shared(word[i:], lemma[j:])) > size:
                start, new_start, size = i, j, found
    return Edit(word[:start], lemma[:new_start], word[start + size :], lemma[new_start + size :])


def _shared(word: str, lemma: str) -> int:
    """The length of their common beginning."""
    size = min(len(word), len(lemma))
    if word[:size] == lemma[:size]:
        return size
    return next(i for i in range(size) if word[i] != lemma[i])
