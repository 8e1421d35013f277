"""Finding where sentences end.

As in Punkt, each full stop is judged by the word before it and the word after it. Punkt learns its
abbreviations and sentence starters from a corpus, and here they are listed.
"""

import re
from collections.abc import Iterator

import regex

from nltk_ext.corpus.tokenizing import abbreviations
from nltk_ext.corpus.tokenizing.lines import passages
from nltk_ext.corpus.tokenizing.treebank import CLOSERS
from nltk_ext.corpus.tokenizing.words import EMOJI, EMOTICON

type Span = tuple[int, int]

OTHER_FULL_STOPS = "।॥。！？؟۔"  # noqa: RUF001
_MARKS = re.compile(rf"[.?!…{OTHER_FULL_STOPS}]+")
# What may follow the marks and still belong to their sentence.
_TRAILER = regex.compile(
    rf"""(?:\ \.(?!\S))*+
    (?P<closers> (?: [{re.escape(CLOSERS)}*_」』] | \ [)\]”»](?!\S) | \ ["'](?=\s*+$) )*+ )
    (?: \s?\[\d[\d,\ \u2013-]*+\] | \s*+(?:{EMOJI}) | \s*+(?:{EMOTICON})(?!\S) )*+
    (?P<space> \s*+ )""",
    regex.VERBOSE,
)
_NEXT_WORD = re.compile(r"[^\w\s]{0,5}(\w{0,30})(\.?)")
_LAST_WORD = re.compile(r"(?:\w+(?:\.-?|['\u2019&]))*\w+\Z")
_ITEM_NUMBER = re.compile(r"(?:\d{1,3}\.)*\d{1,3}|[ivx]{1,4}|[IVX]{1,4}|[A-Za-z]")
_NO_VOWEL = re.compile(r"[b-df-hj-np-tv-xz]{2,}", re.IGNORECASE)
_NAMES_WITH_A_MARK = frozenset({"Yahoo", "Jeopardy", "Wham", "Panic"})
_NUMBER = re.compile(r"\d|[IVX]{2,}\b")
_WHO_SPOKE = re.compile(
    r"(?:[A-Z][\w.]*\s){1,2}(?:said|says|asked|asks|cried|shouted|replied|whispered)[.,]"
)
_NAMED_BY_A_LETTER = frozenset("vitamin plan option type grade figure table appendix".split())
_SUBJECTS = frozenset("i you he she it we they my the this there nobody everyone but".split())
_LOOKS_BACK = 40  # characters


def sentence_spans(text: str) -> Iterator[Span]:
    """The start and the end of each sentence, without the spaces around it."""
    offset = 0
    for lines in passages(text.splitlines(keepends=True)):
        passage = "".join(lines)
        for start, end in spans_in_passage(passage):
            yield offset + start, offset + end
        offset += len(passage)


def spans_in_passage(text: str) -> Iterator[Span]:
    """`sentence_spans` for a text whose line breaks are no more than spaces."""
    start, stop = len(text) - len(text.lstrip()), len(text.rstrip())
    position = start
    while marks := _MARKS.search(text, position, stop):
        trailer = _TRAILER.match(text, marks.end(), stop)
        assert trailer  # all its parts are optional
        position = trailer.end()
        if position == stop:
            break
        if marks[0][-1] in OTHER_FULL_STOPS or (
            trailer["space"]
            and _ends_sentence(
                text[max(start, marks.start() - _LOOKS_BACK) : marks.start()],
                marks[0] + "." * text.startswith(" .", marks.end()),
                trailer["closers"],
                text[position : position + _LOOKS_BACK],
            )
        ):
            yield start, trailer.start("space")
            start = position
    if start < stop:
        yield start, stop


def _ends_sentence(before: str, marks: str, closers: str, after: str) -> bool:
    """Whether the `marks`, and any closing quotes or brackets, end the sentence `before` them."""
    if after[0] in ",;?!" or not before:
        return False
    if closers and (after[0].islower() or _WHO_SPOKE.match(after)):  # "Why?" she asked.
        return False
    if "?" in marks or "!" in marks:
        if closers.endswith((")", "]")) and before.endswith(("(", "[")):  # the best (!) Thai food
            return False
        return marks != "!" or _last_word(before) not in _NAMES_WITH_A_MARK or _opens(after)
    if marks == "..":  # a slip, or an abbreviation with a full stop after it
        return after[0].isupper()
    if marks != ".":  # an ellipsis
        return _opens(after) and (bool(closers) or not re.match(r"I\b", after))
    return _full_stop_ends_sentence(before, bool(closers), after)


def _full_stop_ends_sentence(before: str, is_closed: bool, after: str) -> bool:
    word = _last_word(before)
    earlier = before.removesuffix(word).rstrip()
    lower, is_capital = word.lower(), _next_word(after)[:1].isupper()
    if abbreviations.leads_on(word) and not is_closed:
        return word == "Dr" and _last_word(earlier).istitle() and _opens(after)  # on "Elm Dr."
    starts_list = earlier.endswith(":") and word in ("1", "a", "i")
    if _ITEM_NUMBER.fullmatch(word) and (starts_list or not earlier.strip("(*#")):
        return False  # "1. Boil the water."
    if lower in abbreviations.BEFORE_NUMBER and _NUMBER.match(after):
        return False
    if lower in abbreviations.AFTER_NUMBER and (earlier[-1:].isnumeric()):
        return is_capital and (len(word) > 1 or _opens(after))
    if lower == "etc" or (word == "I" and earlier.rpartition(" ")[2].islower()):
        return is_capital
    if len(word) == 1 and _last_word(earlier).lower() in _NAMED_BY_A_LETTER:
        return is_capital
    if abbreviations.is_abbreviation(word):
        return _opens(after)
    if word.isdigit() or _NO_VOWEL.fullmatch(word):  # an ordinal, or an unlisted abbreviation
        return not after[0].islower() or _next_word(after) in _SUBJECTS
    return True


def _last_word(before: str) -> str:
    """The word that the text ends with. Initials such as "J.K" are one word."""
    last = before.rpartition(" ")[2]
    if last.isalnum():
        return last
    return found[0] if (found := _LAST_WORD.search(last)) else ""


def _next_word(after: str) -> str:
    return found[1] if (found := _NEXT_WORD.match(after)) else ""


def _opens(after: str) -> bool:
    """Whether the text starts with a word that has a capital only at the start of a sentence."""
    found = _NEXT_WORD.match(after)
    assert found  # all its parts are optional
    word, full_stop = found.groups()
    is_initial = len(word) == 1 and full_stop
    return word.istitle() and word.lower() in abbreviations.STARTERS and not is_initial
