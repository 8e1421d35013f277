"""Finding sequences of tags, with patterns like those of NLTK's chunker.

The search is done by a regular expression. The text is encoded as a string with one character for
each word and a line for each sentence, and each <token> of the pattern becomes a character class.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import regex

from nltk_ext.core.arrays import Ints, int_array
from nltk_ext.core.checks import check_iterable, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.table import Figures, Table
from nltk_ext.corpus.statistics.tags import Tagged, sentences_of

_EXPECTED = "a tagged sentence is a list of (word, tag) pairs"
_TOKEN = regex.compile(r"<([^<>]+)>")
_BETWEEN_TOKENS = regex.compile(r"(?:[\s()|?*+^$]|\(\?[=!]|\{\d{0,3},?\d{0,3}\})*")
_FIRST_CODE = 0x10000  # above the surrogates, and every character that is special in a pattern
_NOTHING = "(?:(?!))"  # a regular expression that matches nothing
_MAX_TOKENS = 60  # each takes a bit of an int64
_MAX_PRINTED = 20
_CONTEXT = 4  # words on each side
_TIMEOUT_SECONDS = 30


class Match(NamedTuple):
    sentence: int
    position: int
    before: str
    words: str
    after: str
    tags: str


class Matches(Table[Match]):
    """Every match, in the order of the text. Only the first few are printed."""

    def commonest(self, n: int = 10) -> Figures[tuple[str, int]]:
        """The `n` commonest matches, in lower case."""
        counts = Counter(match.words.lower() for match in self)
        return Figures(counts.most_common(whole_number(n, "n")), ("words", "count"))

    def _cells(self) -> list[tuple[str, ...]]:
        return Table(self[:_MAX_PRINTED], self.columns)._cells()


def search_tags(pattern: str, tagged: Tagged, *, overlapping: bool = False) -> Matches:
    """The runs of words within a sentence that match `pattern`, such as "<DET> <ADJ>* <NOUN>".

    `<TAG>`, `<word/TAG>` and `<word/>` each match a token. Either half is a regular expression,
    unless it spells tags or words of the text, as `PP$` and `.|,` do. A word's case is ignored.
    Around the tokens go `? * + {m,n} | ( )`, and `^` and `$` for the ends of a sentence.

    :param overlapping: look for a match at every word, and not only after the last match.

    >>> search_tags("<DET> <VERB>", [[("the", "DET"), ("following", "VERB"), ("day", "NOUN")]])[0]
    Match(sentence=0, position=0, before='', words='the following', after='day', tags='DET VERB')
    """
    between, tokens = _parse(pattern)
    text = _read(tagged)
    encoded, classes = _encode(text, tokens)
    expression = "".join(map("".join, zip(between, [*classes, ""], strict=True)))
    compiled = _compile(expression, regex.MULTILINE | regex.VERBOSE, pattern)
    try:
        found = compiled.finditer(encoded, overlapped=overlapping, timeout=_TIMEOUT_SECONDS)
        spans = int_array([*chain.from_iterable([match.span() for match in found])])
    except TimeoutError:
        raise InvalidValueError(f"{pattern!r} takes too long: it repeats a repetition") from None
    rows = list(_rows(text, spans.reshape(-1, 2)))
    shown = f", of which the first {_MAX_PRINTED}" if len(rows) > _MAX_PRINTED else ""
    unmet = "".join(
        f"; no token is <{t}>" for t, c in zip(tokens, classes, strict=True) if c == _NOTHING
    )
    return Matches(rows, Match._fields, f"Matches of {pattern!r}: {len(rows):,}{shown}{unmet}")


def _parse(pattern: str) -> tuple[list[str], list[str]]:
    """What stands around the tokens, and what stands in each one's brackets."""
    if not isinstance(pattern, str):
        raise InvalidTypeError(f"the pattern comes first and is a string, not {describe(pattern)}")
    parts = _TOKEN.split(pattern)
    between, tokens = parts[::2], [token.strip() for token in parts[1::2]]
    if not tokens or not all(map(_BETWEEN_TOKENS.fullmatch, between)):
        raise InvalidValueError(
            f"each token of a pattern stands in angle brackets, as in '<DET> <VERB>': {pattern!r}"
        )
    if len(tokens) > _MAX_TOKENS:
        raise InvalidValueError(f"a pattern can have {_MAX_TOKENS} tokens, not {len(tokens)}")
    return between, tokens


class _Text(NamedTuple):
    """All the sentences in a row, with an empty word and tag at each one's end.

    A word whose tag is None gets an empty tag too.
    """

    pairs: list[Any]
    tags: list[Any]
    ends: Ints


def _read(tagged: Tagged) -> _Text:
    pairs: list[Any] = []
    ends = []
    for sentence in sentences_of(tagged):
        if type(sentence) is not list:
            check_iterable(sentence, _EXPECTED, but_not=str)
        pairs += sentence
        ends.append(len(pairs))
        pairs.append(("", ""))
    if len(pairs) == len(ends):
        raise InvalidValueError("there are no tagged words: it is empty, or a used-up iterator")
    try:
        return _Text(pairs, [tag or "" for _, tag in pairs], int_array(ends))
    except (TypeError, ValueError) as error:
        raise InvalidTypeError(f"{_EXPECTED} ({error})") from None


def _encode(text: _Text, tokens: list[str]) -> tuple[str, list[str]]:
    """The text as a string, and the character class of each of the pattern's tokens.

    Each word gets a bit mask of the tokens that it matches, and equal masks share a character.
    """
    tags = _distinct(text.tags)
    # A token is "word/tag" or only a tag, but a tag of the text may itself have a slash.
    halves = [("", "", token) if token in tags else token.rpartition("/") for token in tokens]
    masks = _masks([tag for _, _, tag in halves], text.tags, tags, 0)
    if any(word_tests := [word for word, _, _ in halves]):
        words = [word for word, _ in text.pairs]
        masks = masks & _masks(word_tests, words, _distinct(words), regex.IGNORECASE)
    distinct_masks = np.unique(masks)
    codes = distinct_masks.searchsorted(masks).astype("<u4") + _FIRST_CODE
    codes[text.ends] = ord("\n")
    matching = (np.flatnonzero(distinct_masks >> i & 1) + _FIRST_CODE for i in range(len(tokens)))
    classes = [f"[{''.join(map(chr, some))}]" if len(some) else _NOTHING for some in matching]
    return codes.tobytes().decode("utf-32-le"), classes


def _distinct(column: list[Any]) -> list[str]:
    """The different words or tags, which must be strings."""
    try:
        distinct = list(set(column))
        "".join(distinct)  # the quickest way to check that all are strings
    except TypeError as error:
        raise InvalidTypeError(f"{_EXPECTED} ({error})") from None
    return distinct


def _masks(tests: list[str], column: list[str], distinct: list[str], flags: int) -> Ints:
    """For each word or tag of `column`, a mask whose bit i is set if it passes `tests[i]`."""
    masks = dict.fromkeys(distinct, 0)
    for i, test in enumerate(tests):
        # An alternative that spells a word or tag of the text, such as "PP$", stands for itself.
        source = "|".join(regex.escape(s) if s in masks else s for s in test.split("|"))
        passes = _compile(source, flags, test).fullmatch
        for name in filter(passes, distinct) if test else distinct:
            masks[name] |= 1 << i
    return int_array([*map(masks.__getitem__, column)])


def _compile(source: str, flags: int, shown: str) -> Any:
    try:
        return regex.compile(source, flags)
    except regex.error as error:
        cause = str(error).partition(" at position")[0]  # which is not one in the user's text
        raise InvalidValueError(f"{shown!r} is not a valid pattern: {cause}") from None


def _rows(text: _Text, spans: Ints) -> Iterator[Match]:
    """A row for each span that is not empty, with the words around it in its sentence."""
    starts, stops = spans[spans[:, 0] < spans[:, 1]].T
    sentences = text.ends.searchsorted(starts)
    firsts, ends = np.append(0, text.ends + 1)[sentences], text.ends[sentences]
    lefts, rights = np.maximum(starts - _CONTEXT, firsts), np.minimum(stops + _CONTEXT, ends)

    def words(begins: Ints, ends: Ints) -> list[str]:
        word, slices = itemgetter(0), map(slice, begins.tolist(), ends.tolist())
        return [" ".join(map(word, text.pairs[span])) for span in slices]

    try:
        texts = words(lefts, starts), words(starts, stops), words(stops, rights)
    except TypeError as error:
        raise InvalidTypeError(f"{_EXPECTED} ({error})") from None
    tags = (" ".join(text.tags[span]) for span in map(slice, starts.tolist(), stops.tolist()))
    positions = sentences.tolist(), (starts - firsts).tolist()
    return map(Match._make, zip(*positions, *texts, tags, strict=True))
