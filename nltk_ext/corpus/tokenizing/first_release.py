"""The first release's sentences and words, which the models that were trained on them still get.

Nothing here may change, or those models would answer differently.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from unicodedata import is_normalized, normalize

from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

from nltk_ext.corpus.tokenizing.treebank import CLOSERS, as_written, treebank_tokens
from nltk_ext.corpus.tokenizing.words import WordRules

_ABBREVIATIONS = """
    mr mrs ms dr prof st jr sr rev gen gov sen rep col lt sgt capt mt messrs inc ltd co corp bros
    dept vs etc e.g i.e cf al fig vol pp approx ave blvd a.m p.m u.s u.s.a u.k u.n ph.d
    jan feb aug sept oct nov dec
"""
_STARTERS = "the a an he she it we they you i this that these there but however then in"
_MAY_HAVE_TWO_SENTENCES = re.compile(r"[.?!]\W")
_WORD_AND_END = re.compile(r"([A-Za-z]{2,})[.?!] \w\S*")
_FINAL_MARKS = (".", "?", "!", "…", "。", "।")
_HAS_SENTENCE_END = re.compile(r"""[.?!…]["'”’)]*( |$)|:$""")  # noqa: RUF001
_FUNCTION_WORD = re.compile(r"\b(the|an?|of|and|or|to|in|by|with|for|from|at|that)$")
_WRAPPED_FROM = 40  # characters in a line
_FULL = 0.8  # of the widest line; people and proportional type do not wrap at an exact width
_MOST_WRAPPED = 200  # lines


class _Punkt(PunktSentenceTokenizer):
    def text_contains_sentbreak(self, text: str) -> bool:
        """A mark after an ordinary word always ends a sentence, so Punkt need not weigh that up."""
        if (found := _WORD_AND_END.fullmatch(text)) and found[
            1
        ].lower() not in _parameters.abbrev_types:
            return True
        return bool(super().text_contains_sentbreak(text))


_parameters = PunktParameters()
_parameters.abbrev_types = set(_ABBREVIATIONS.split())
_parameters.sent_starters = set(_STARTERS.split())
_punkt = _Punkt(_parameters)  # type: ignore[no-untyped-call]


def divide(passage: str) -> Iterable[str]:
    """The sentences of one line."""
    if not _MAY_HAVE_TWO_SENTENCES.search(passage):
        return (passage,)
    if is_normalized("NFC", passage):
        return (passage[start:end] for start, end in _punkt.span_tokenize(passage))
    return as_written(_punkt.tokenize(normalize("NFC", passage)), passage)


def last_piece(pieces: list[str]) -> int:
    """The place of the piece that may have the sentence's full stop."""
    last = len(pieces) - 1
    while last > 0 and not pieces[last].strip(CLOSERS):
        last -= 1
    return last


WORD_RULES = WordRules(last_piece, treebank_tokens)


def unwrapped(lines: Iterable[str], has_stopped: Callable[[], bool] = bool) -> Iterator[str]:
    """The lines, with those joined again that were wrapped in the middle of a sentence.

    :param has_stopped: tells that no next line is worth waiting for.
    """
    run: list[str] = []  # lines that each may go on in the next
    width = 0  # of the paragraph so far
    for line in map(str.strip, lines):
        if run and not (line and (line[0].islower() or _cannot_end(run[-1]))):
            yield from _joined(run, width, is_cut_short=bool(line))
            run = []
        width = max(width, len(line) * (" " in line)) if line else 0
        if line:
            run.append(line)
            is_prose = len(run) > 1 or len(line) > _FULL * _WRAPPED_FROM or line[0].isupper()
            has_ended = line.rstrip(CLOSERS).endswith(_FINAL_MARKS)
            if has_ended or not is_prose or len(run) == _MOST_WRAPPED or has_stopped():
                yield from _joined(run, width) if len(run) > 1 else run
                run = []
    yield from _joined(run, width)


def _cannot_end(line: str) -> bool:
    return line.endswith(",") or bool(_FUNCTION_WORD.search(line[-8:]))


def _joined(run: list[str], width: int, is_cut_short: bool = False) -> list[str]:
    """The passages in a run of lines.

    A wrapped line is too full for the next word, and it is a part of a sentence that has a capital
    at its start or a mark at its end. A list of queries or messages has neither.

    :param is_cut_short: a line with a capital follows, in which the sentence may go on.
    """
    passages: list[str] = []
    reaches_a_mark = False  # whether the passage after this line does
    for i, line in reversed(list(enumerate(run))):
        has_mark = bool(_HAS_SENTENCE_END.search(line))
        is_wrapped = False
        if passages:
            is_capital, is_long = run[0][0].isupper(), width >= _WRAPPED_FROM
            is_full = len(line) + 1 + len(run[i + 1].split(maxsplit=1)[0]) > _FULL * width
            evidence = (reaches_a_mark or has_mark) + is_capital + is_long
            may_be_wrapped = (
                is_full
                or _cannot_end(line)
                or (len(run) == 2 and evidence == 3 and len(line) >= _WRAPPED_FROM)
            )
            may_end = reaches_a_mark or has_mark or is_cut_short
            is_wrapped = line.endswith(",") or (may_be_wrapped and may_end and evidence >= 2)
        passages.append(f"{line} {passages.pop()}" if is_wrapped else line)
        reaches_a_mark = has_mark or (is_wrapped and reaches_a_mark)
    return passages[::-1]
