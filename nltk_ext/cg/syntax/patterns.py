"""Which texts of the input a grammar's tag matches, where that is more than being equal."""

import math
import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

lazy import regex  # many grammars have none

from nltk_ext.cg.syntax.rules import Tag
from nltk_ext.core.errors import GrammarError

META = "META:"
ANY_LEMMA, ANY_WORDFORM, ANY_SECONDARY = (Tag(t, is_regex=True) for t in ('".*"', '"<.*>"', "<.*>"))

_NUMERIC = re.compile(r"<([^<>=:!]+)(<=|>=|<>|!=|[=:<>])(-?[0-9]*\.?[0-9]+|MIN|MAX)>")
_ONLY_FOR_WORDFORMS = re.compile(r'"\\?<[^|?*{][^|]*')
_REGEX_PART = re.compile(  # an escape, a class, a repeat with its least count, or one character
    r"\\[xuUpPN]\{[^{}]*\}|\\.|\[\^?\]?(?:\\.|[^][\\])*\]|\{\s*([0-9][0-9\s]*)|\S", re.DOTALL
)
_NOT_IN_ICU = re.compile(r"(?<!\\)(?:\\\\)*\(\?(?:R|[+-]?[0-9]|&|P[>&])")
_LONGEST_REGEX = 100_000  # characters, with its repeats written out
_SECONDS_FOR_A_MATCH = 5
_FEW_TRIES = 10**7  # a search that cannot need more is not timed, which would slow it down


class NumericTag(NamedTuple):
    """A numeric tag such as <W>=50>. Its value is NaN for MIN and MAX."""

    key: str
    operator: str
    value: float

    def overlaps(self, other: NumericTag) -> bool:
        """Whether some number satisfies both."""
        if self.key != other.key:
            return False
        if self.operator == other.operator == "!=":  # the one exception in CG-3's table
            return self.value == other.value
        low, high = sorted((self.value, other.value))
        tries = low - 1, low, (low + high) / 2, high, high + 1
        return any(self._admits(x) and other._admits(x) for x in tries)

    def _admits(self, x: float) -> bool:
        side = "<" if x < self.value else ">" if x > self.value else "="
        return side != "=" if self.operator == "!=" else side in self.operator


def number_of(text: str) -> NumericTag | None:
    """The numeric tag that `text` is, if it is one."""
    if not (parts := text[:1] == "<" and _NUMERIC.fullmatch(text)):
        return None
    operator = {":": "=", "<>": "!="}.get(parts[2], parts[2])
    return NumericTag(
        parts[1], operator, math.nan if parts[3] in ("MIN", "MAX") else float(parts[3])
    )


def is_wordform(text: str) -> bool:
    return text[:2] == '"<' and text[-2:] == '>"'


def is_lemma(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] == '"' and not is_wordform(text)


def has_groups(tag: Tag) -> bool:
    """Whether `tag` captures anything for a varstring."""
    return tag.is_regex and pattern_of(tag).groups > 0


@lru_cache(maxsize=4096)
def pattern_of(tag: Tag) -> Any:
    """The regular expression to search a text with."""
    text = tag.text.removeprefix(META)
    # As in CG-3, the anchors are not grouped: "ab|cd"r is ^"ab or else cd"$.
    source = text[1:-1] if text.startswith("/") else f"^{text}$"
    if tag.spans_line:
        source = source.replace("__", "(?:^|$| | .+? )")
    if _NOT_IN_ICU.search(source):
        raise GrammarError(f"the regular expression {tag} calls itself, which is not supported")
    if _expanded_length(source) > _LONGEST_REGEX:
        raise GrammarError(
            f"with its repeats written out, a regular expression can have at most "
            f"{_LONGEST_REGEX:,} characters, unlike {tag}"
        )
    try:  # V1 has ICU's [[a-z]&&[^e]]
        return regex.compile(source, regex.V1 | (regex.IGNORECASE if tag.ignores_case else 0))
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
    """The texts that a regex is tried on: "all", "marked" (in "" or <>) or "wordforms"."""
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


@lru_cache(maxsize=4096)
def _longest_untimed(pattern: str) -> float:
    """Each repeat may multiply the tries by the text's length, and each choice by two."""
    if re.search(r"\)\s*[*+{]|\{[^}]*<", pattern):  # a repeated group, or a fuzzy match
        return 0
    repeats = sum(map(pattern.count, "*+{")) + pattern.count("__") + pattern.startswith(("/", META))
    choices = pattern.count("?") + min(pattern.count("|"), 8 * pattern.count("("))
    return math.pow(_FEW_TRIES >> choices, 1 / max(repeats + ("|" in pattern), 1))


def _search_in_time(tag: Tag, text: str) -> Any:
    try:
        return pattern_of(tag).search(text, timeout=_SECONDS_FOR_A_MATCH)
    except TimeoutError, MemoryError:
        raise GrammarError(f"the regular expression {tag} never ends on {text[:60]}") from None
