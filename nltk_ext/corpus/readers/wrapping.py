"""Telling a line that was wrapped in the middle of a sentence from one that is a sentence."""

import re
from collections.abc import Callable, Iterable, Iterator

CLOSERS = "])}>\"'»\u201d\u2019"

_FINAL_MARKS = (".", "?", "!", "…", "。", "।")
_HAS_SENTENCE_END = re.compile(r"""[.?!…]["'”’)]*( |$)|:$""")  # noqa: RUF001
_FUNCTION_WORD = re.compile(r"\b(the|an?|of|and|or|to|in|by|with|for|from|at|that)$")
_WRAPPED_FROM = 40  # characters in a line
_FULL = 0.8  # of the widest line; people and proportional type do not wrap at an exact width
_MOST_WRAPPED = 200  # lines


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
