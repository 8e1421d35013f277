"""Telling a line that was wrapped in the middle of a sentence from one that stands alone."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from nltk_ext.corpus.tokenizing.abbreviations import (
    BEFORE_NUMBER,
    STARTERS,
    is_abbreviation,
)
from nltk_ext.corpus.tokenizing.treebank import CLOSERS

_FINAL_MARKS = (".", "?", "!", "…", "。", "।")
_HAS_SENTENCE_END = re.compile(r"""[.?!…]["'”’)]*( |$)|:$""")  # noqa: RUF001
_CANNOT_END = re.compile(r"(?<!\S)(the|an?|of|and|or|to|in|by|with|for|from|at|that)$")
_CLAUSE = re.compile(r"^(I|We|He|She|They|It)\b| (is|are|was|were|has|have|had|will|would|said) ")
_LIST_ITEM = re.compile(r"([-*+•]|\d{1,2}[.)]|#+)\s")
_HEADING_OR_RULE = re.compile(r"#+\s|[-=*_~]{3,}$")
_FIRST_WORD = re.compile(r"[\"'(\u201c\u2018]*(\w*)")
_NARROWEST, _USUAL, _WIDEST = 20, 40, 100  # characters in a wrapped line
_FULL = 0.8  # of the widest line; people and proportional type do not wrap at an exact width
_MOST_WRAPPED = 200  # lines
_SHORT_PARAGRAPH = 3  # lines


@dataclass
class _Paragraph:
    """What has been seen since the last empty line."""

    width: int = 0
    lines: int = 0
    is_wrapped: bool = False


def passages(lines: Iterable[str], has_stopped: Callable[[], bool] = bool) -> Iterator[list[str]]:
    """All the lines, in groups such that no sentence goes on from one group to the next.

    :param has_stopped: tells that no next line is worth waiting for.
    """
    run: list[str] = []  # lines that each may go on in the next
    paragraph = _Paragraph()
    for line in lines:
        if not (text := line.strip()):
            yield from _grouped(run, paragraph)
            yield [line]
            run, paragraph = [], _Paragraph()
            continue
        run.append(line)
        paragraph.width = max(paragraph.width, len(text) * (" " in text))
        paragraph.lines += 1
        if _has_ended(text) or len(run) == _MOST_WRAPPED or has_stopped():
            yield from _grouped(run, paragraph) if len(run) > 1 else [run]
            run = []
    yield from _grouped(run, paragraph)


def _has_ended(line: str) -> bool:
    return line.rstrip(CLOSERS).endswith(_FINAL_MARKS) and not _ends_in_abbreviation(line)


def _ends_in_abbreviation(line: str) -> bool:
    if not line.endswith("."):
        return False
    word = line[:-1].rpartition(" ")[2].lstrip("\"'([\u201c\u2018")
    return is_abbreviation(word) or (word.istitle() and word.lower() in BEFORE_NUMBER)


def _grouped(run: list[str], paragraph: _Paragraph) -> list[list[str]]:
    """The passages in a run of lines.

    A wrapped line is a part of a sentence that comes to a final mark. A list of queries or messages
    seldom does. So the lines are judged from the last to the first.
    """
    texts = [line.strip() for line in run]
    is_capital = bool(run) and not texts[0][0].islower()
    paragraph.is_wrapped |= is_capital and any(text[0].islower() for text in texts[1:])
    groups: list[list[str]] = []
    reaches_a_mark = False  # whether the passage after this line does
    for i in reversed(range(len(run))):
        has_mark = bool(_HAS_SENTENCE_END.search(texts[i]))
        is_prose = reaches_a_mark or has_mark
        goes_on = bool(groups) and _goes_on(texts[i], texts[i + 1], paragraph, is_prose, is_capital)
        groups.append([run[i], *groups.pop()] if goes_on else [run[i]])
        reaches_a_mark = has_mark or (goes_on and reaches_a_mark)
    return groups[::-1]


def _goes_on(
    line: str, following: str, paragraph: _Paragraph, is_prose: bool, is_capital: bool
) -> bool:
    """Whether `line` was wrapped.

    :param is_prose: a final mark is in this line, or in the passage that follows.
    :param is_capital: the run of lines does not start in lower case.
    """
    if _LIST_ITEM.match(following) or any(map(_HEADING_OR_RULE.match, (line, following))):
        return False
    if line.endswith(",") or _ends_in_abbreviation(line):
        return True  # whether an abbreviation ends its sentence is decided as inside a line
    if not is_prose:
        return False
    if _CANNOT_END.search(line[-8:]):
        return True
    is_full = len(line) + 1 + len(following.split(maxsplit=1)[0]) > _FULL * paragraph.width
    if following[0].islower():
        if is_capital:
            return is_full or line[0].isupper() or paragraph.lines <= _SHORT_PARAGRAPH
        return is_full and (paragraph.width >= _USUAL or following.endswith("."))
    # The next line starts with a name, a number or a new sentence.
    found = _FIRST_WORD.match(following)
    word = found[1] if found else ""
    is_new_sentence = word != "I" and word.istitle() and word.lower() in STARTERS
    is_heading = not any(word.islower() and len(word) > 3 for word in line.split())
    if is_new_sentence or len(line) > _WIDEST:
        return False
    is_full &= len(line) >= _NARROWEST
    if paragraph.lines <= _SHORT_PARAGRAPH and line[-1].isalnum() and _CLAUSE.search(line):
        return True  # a heading is seldom a clause
    is_likely = paragraph.lines <= _SHORT_PARAGRAPH and not is_heading and line[-1] != ":"
    return is_full and (paragraph.is_wrapped or is_likely)
