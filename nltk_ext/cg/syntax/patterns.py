"""Which texts of the input a grammar's tag matches, where that is more than being equal."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any

lazy import regex  # many grammars have none

from nltk_ext.cg.syntax.icu import Translation, translate
from nltk_ext.cg.syntax.numbers import number_of
from nltk_ext.cg.syntax.rules import Tag
from nltk_ext.core.errors import GrammarError

META = "META:"
ANY_LEMMA, ANY_WORDFORM, ANY_SECONDARY = (Tag(t, is_regex=True) for t in ('".*"', '"<.*>"', "<.*>"))

_ONLY_FOR_WORDFORMS = re.compile(r'"\\?<[^|?*{][^|]*')
_REGEX_PART = re.compile(  # an escape, a class, a repeat with its least count, or one character
    r"\\[xuUpPN]\{[^{}]*\}|\\.|\[\^?\]?(?:\\.|[^][\\])*\]|\{\s*([0-9][0-9\s]*)|\S", re.DOTALL
)
_LONGEST_REGEX = 100_000  # characters, with its repeats written out
_SECONDS_FOR_A_MATCH = 5
_FEW_TRIES = 10**7  # a search that cannot need more is not timed, which would slow it down
_KEY_LENGTH = 3  # letters


def is_wordform(text: str) -> bool:
    return text[:2] == '"<' and text[-2:] == '>"'


def is_lemma(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] == '"' and not is_wordform(text)


def has_groups(tag: Tag) -> bool:
    """Whether `tag` captures anything for a varstring."""
    return tag.is_regex and translation_of(tag).groups > 0


@lru_cache(maxsize=16384)
def translation_of(tag: Tag) -> Translation:
    """The regular expression of a tag, checked but not yet compiled, which takes far longer."""
    text = tag.text.removeprefix(META)
    # As in CG-3, the anchors are not grouped: "ab|cd"r is ^"ab or else cd"$.
    source = text[1:-1] if text.startswith("/") else f"^{text}$"
    if tag.spans_line:
        source = source.replace("__", "(?:^|$| | .+? )")
    if ("{" in source or "+" in source) and _expanded_length(source) > _LONGEST_REGEX:
        raise GrammarError(
            f"with its repeats written out, a regular expression can have at most "
            f"{_LONGEST_REGEX:,} characters, unlike {tag}"
        )
    try:
        return translate(source, tag.ignores_case)
    except GrammarError as error:
        raise GrammarError(f"the regular expression {tag} is bad: {error}") from None


@lru_cache(maxsize=16384)
def pattern_of(tag: Tag) -> Any:
    """The regular expression to search a text with."""
    source = translation_of(tag).source
    try:  # V1 has sets within sets
        return regex.compile(source, regex.V1, cache_pattern=False)
    except Exception as error:  # it has many kinds besides regex.error
        raise GrammarError(f"the regular expression {tag} is bad: {error}") from None


def _expanded_length(source: str) -> int:
    """About how long a pattern is with (ab){3} as ababab, which is how `regex` compiles it."""
    sizes, last = [0], 1  # of each open group so far; of what a repeat would repeat
    for part in _REGEX_PART.finditer(source):
        if part[0] == "(":
            sizes.append(0)
        elif part[0] == ")" and len(sizes) > 1:
            last = sizes.pop()
            sizes[-1] += last
        elif part[1] or part[0] == "+":
            sizes[-1] += last * int("".join((part[1] or "1").split()).lstrip("0")[:9] or 0)
        else:
            sizes[-1], last = sizes[-1] + 1, 1
    return sum(sizes)


def folded(tag: Tag) -> str:
    """For a tag that ignores case and is no regular expression: the text to compare."""
    return (tag.text[1:-1] if tag.text.startswith("/") else tag.text).casefold()


def scope_of(tag: Tag) -> str:
    """What a regex is tried on: "lines", "texts", "all", "marked" (in "" or <>) or "wordforms"."""
    if tag.spans_line or tag.text.startswith(META):
        return "lines" if tag.spans_line else "texts"
    if tag.text.startswith("/"):
        return "all"
    return "wordforms" if _ONLY_FOR_WORDFORMS.fullmatch(tag.text) else "marked"


def searcher(tag: Tag, longest: int) -> Callable[[str], Any]:
    """A function from a text up to that long to a true value, or a match, if `tag` matches it."""
    if tag.is_regex:
        if tag.ignores_case and tag.text in (ANY_LEMMA.text, ANY_WORDFORM.text):
            return lambda text: None  # as in vislcg3, whose own tests expect it
        if tag == ANY_LEMMA:
            return lambda text: is_lemma(text) and pattern_of(tag).search(text)
        search: Callable[[str], Any] = pattern_of(tag).search
        return search if longest <= _longest_untimed(tag.text) else partial(_search_in_time, tag)
    if tag.ignores_case:
        return lambda text: text.casefold() == folded(tag)
    if wanted := number_of(tag.text):
        return lambda text: (found := number_of(text)) and found.overlaps(wanted)
    return tag.text.__eq__


@lru_cache(maxsize=16384)
def _longest_untimed(pattern: str) -> float:
    """Each repeat may multiply the tries by the text's length, and each choice by two."""
    if re.search(r"\)\s*[*+{]", pattern):  # a repeated group
        return 0
    repeats = sum(map(pattern.count, "*+{")) + pattern.count("__") + pattern.startswith(("/", META))
    choices = pattern.count("?") + min(pattern.count("|"), 8 * pattern.count("("))
    return math.pow(_FEW_TRIES >> choices, 1 / max(repeats + ("|" in pattern), 1))


def _search_in_time(tag: Tag, text: str) -> Any:
    try:
        return pattern_of(tag).search(text, timeout=_SECONDS_FOR_A_MATCH)
    except TimeoutError, MemoryError:
        raise GrammarError(f"the regular expression {tag} never ends on {text[:60]}") from None


class PatternIndex:
    """Finds which of many tags match a text, and tries only those that could.

    Most regular expressions require some letters. Each is filed under three of those, so a text
    leads straight to the few that are worth trying, and the others are never even compiled.
    """

    def __init__(self, tags: Iterable[tuple[Tag, int]]) -> None:
        """Each tag comes with the number that `matches` gives for it."""
        self._by_key: dict[str, list[tuple[str, Tag, int]]] = defaultdict(list)
        self._searchers: dict[tuple[int, int], Callable[[str], Any]] = {}
        self._others: list[tuple[str, Tag, int]] = []
        for tag, number in tags:
            required = translation_of(tag).required.casefold() if tag.is_regex else ""
            keys = _keys(required.strip('"<>')) or _keys(required)
            rarest = min(keys, key=lambda key: len(self._by_key.get(key, ())), default="")
            (self._by_key[rarest] if rarest else self._others).append((required, tag, number))

    def __bool__(self) -> bool:
        return bool(self._others or self._by_key)

    def matches(self, text: str) -> list[int]:
        folded_text, candidates, found = text.casefold(), self._others, []
        if self._by_key:
            keys = self._by_key.keys() & _keys(folded_text)
            candidates = [*candidates, *(own for key in keys for own in self._by_key[key])]
        longest = max(32, 1 << len(text).bit_length())
        for required, tag, number in candidates:
            if required in folded_text:
                if not (search := self._searchers.get((number, longest))):
                    search = self._searchers[number, longest] = searcher(tag, longest)
                if search(text):
                    found.append(number)
        return sorted(found)


def _keys(text: str) -> list[str]:
    return [text[i : i + _KEY_LENGTH] for i in range(len(text) - _KEY_LENGTH + 1)]
