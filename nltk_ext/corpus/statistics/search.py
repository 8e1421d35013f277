"""Finding sequences of tags, with patterns like those of NLTK's chunker."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np
import regex

from nltk_ext.core.arrays import Bools, Ints, int_array
from nltk_ext.core.checks import check_iterable, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.table import Figures, Table
from nltk_ext.corpus.statistics.tags import NO_WORDS, PAIRS_DEMAND, Tagged, sentences_of

_TOKEN = regex.compile(r"<([^<>]+)>")
_BETWEEN_TOKENS = regex.compile(r"(?:[\s()|?*+^$]|\(\?[=!]|\{\d{0,3},?\d{0,3}\})*")
_FIRST_LETTER = 0x10000  # far from the line feed, the surrogates and all that means something
_NONE = "(?:(?!))"  # matches no letter
_MOST_TOKENS = 60  # each takes a bit of an int64
_MOST_PRINTED = 20
_CONTEXT = 4  # words on each side
_SECONDS = 30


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
        return Table(self[:_MOST_PRINTED], self.columns)._cells()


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
    letters, classes = _spell(text, tokens)
    expression = "".join(map("".join, zip(between, [*classes, ""], strict=True)))
    compiled = _compile(expression, regex.MULTILINE | regex.VERBOSE, pattern)
    try:
        found = compiled.finditer(letters, overlapped=overlapping, timeout=_SECONDS)
        spans = int_array([*chain.from_iterable([match.span() for match in found])])
    except TimeoutError:
        raise InvalidValueError(f"{pattern!r} takes too long: it repeats a repetition") from None
    rows = list(_rows(text, spans.reshape(-1, 2)))
    shown = f", of which the first {_MOST_PRINTED}" if len(rows) > _MOST_PRINTED else ""
    unmet = "".join(
        f"; no token is <{t}>" for t, c in zip(tokens, classes, strict=True) if c == _NONE
    )
    return Matches(rows, Match._fields, f"Matches of {pattern!r}: {len(rows):,}{shown}{unmet}")


def _any_of(kinds: Any) -> str:
    return f"[{''.join(chr(_FIRST_LETTER + kind) for kind in kinds)}]" if len(kinds) else _NONE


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
    if len(tokens) > _MOST_TOKENS:
        raise InvalidValueError(f"a pattern can have {_MOST_TOKENS} tokens, not {len(tokens)}")
    return between, tokens


class _Text(NamedTuple):
    """All the sentences in a row, with an empty word and tag at each one's end.

    None, for no tag, is empty too.
    """

    words: list[Any]
    tags: list[Any]
    ends: Ints


def _read(tagged: Tagged) -> _Text:
    pairs: list[Any] = []
    ends = []
    for sentence in sentences_of(tagged):
        if type(sentence) is not list:
            check_iterable(sentence, PAIRS_DEMAND, but_not=str)
        pairs += sentence
        ends.append(len(pairs))
        pairs.append(("", ""))
    if len(pairs) == len(ends):
        raise InvalidValueError(NO_WORDS)
    try:
        return _Text([word for word, _ in pairs], [tag or "" for _, tag in pairs], int_array(ends))
    except (TypeError, ValueError) as error:
        raise InvalidTypeError(f"{PAIRS_DEMAND} ({error})") from None


def _spell(text: _Text, tokens: list[str]) -> tuple[str, list[str]]:
    """The text as a line of letters for each sentence, and each token as a class of letters.

    Words that pass the same tests, and whose tags do too, get the same letter.
    """
    tags = _different(text.tags)
    halves = [("", "", token) if token in tags else token.rpartition("/") for token in tokens]
    passes, codes = _kinds([tag for _, _, tag in halves], text.tags, tags, 0)
    if any(tests := [word for word, _, _ in halves]):
        by_word, kinds = _kinds(tests, text.words, _different(text.words), regex.IGNORECASE)
        codes = codes * len(by_word) + kinds
        pairs = np.flatnonzero(occurring := np.bincount(codes))
        codes = (np.cumsum(occurring > 0) - 1)[codes]
        passes = passes[pairs // len(by_word)] & by_word[pairs % len(by_word)]
    letters = codes.astype("<u4") + _FIRST_LETTER
    letters[text.ends] = ord("\n")
    return letters.tobytes().decode("utf-32-le"), [_any_of(np.flatnonzero(own)) for own in passes.T]


def _different(column: list[Any]) -> list[str]:
    """The different words or tags, which must be strings."""
    try:
        names = list(set(column))
        "".join(names)
    except TypeError as error:
        raise InvalidTypeError(f"{PAIRS_DEMAND} ({error})") from None
    return names


def _kinds(tests: list[str], column: list[str], names: list[str], flags: int) -> tuple[Bools, Ints]:
    """A row for each different way of passing the tests, and each token's row."""
    passed = sum(_fits(test, names, flags).astype(np.int64) << i for i, test in enumerate(tests))
    ways, kinds = np.unique(passed, return_inverse=True)
    others = {names[i]: int(kinds[i]) for i in np.flatnonzero(kinds)}  # most names are of kind 0
    rows = ways[:, np.newaxis] >> np.arange(len(tests)) & 1 > 0
    return rows, int_array([*map(others.get, column, repeat(0))])


def _fits(test: str, names: list[str], flags: int) -> Bools:
    if not test:
        return np.ones(len(names), bool)
    source = "|".join(regex.escape(own) if own in names else own for own in test.split("|"))
    matches = _compile(source, flags, test).fullmatch
    return np.fromiter(map(bool, map(matches, names)), bool)


def _compile(source: str, flags: int, shown: str) -> Any:
    try:
        return regex.compile(source, flags)
    except regex.error as error:
        cause = str(error).partition(" at position")[0]  # which is not one in the user's text
        raise InvalidValueError(f"{shown!r} is not a valid pattern: {cause}") from None


def _rows(text: _Text, spans: Ints) -> Iterator[Match]:
    starts, stops = spans[spans[:, 0] < spans[:, 1]].T
    sentences = text.ends.searchsorted(starts)
    firsts, ends = np.append(0, text.ends + 1)[sentences], text.ends[sentences]
    edges = np.maximum(starts - _CONTEXT, firsts), starts, stops, np.minimum(stops + _CONTEXT, ends)

    def joined(column: list[Any], part: int) -> list[str]:
        pieces = zip(edges[part].tolist(), edges[part + 1].tolist(), strict=True)
        return [" ".join(column[start:stop]) for start, stop in pieces]

    try:
        texts = [joined(text.words, part) for part in range(3)]
    except TypeError as error:
        raise InvalidTypeError(f"{PAIRS_DEMAND} ({error})") from None
    places = sentences.tolist(), (starts - firsts).tolist()
    return map(Match._make, zip(*places, *texts, joined(text.tags, 1), strict=True))
