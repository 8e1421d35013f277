"""Reading a stream as Cohort objects, with no rules applied."""

import io
import os
import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import IO

import numpy as np

from nltk_ext.cg.cohorts import Cohort, Reading
from nltk_ext.cg.compiler import tables
from nltk_ext.cg.formats.apertium import ApertiumFormat
from nltk_ext.cg.formats.cg3 import ENCODING, CGFormat, Format
from nltk_ext.cg.formats.streams import without_byte_order_mark
from nltk_ext.cg.grammar import Grammar
from nltk_ext.cg.runtime.symbols import TEXT_MARK, Symbols
from nltk_ext.core.errors import DataFileError, InvalidTypeError, describe
from nltk_ext.core.files import StrPath, open_input
from nltk_ext.core.memo import Memo

_CG_COHORT = re.compile(rb'^"<.*>"', re.MULTILINE)
_BLANK_LINE = re.compile(rb'\n[ \t\r]*\n(?="<)')
_SENTENCE_ENDS = r'DELIMITERS = "<\\$?[.!?…¶]+>"r sent ;'


def read_cohorts(
    source: StrPath | IO[bytes] | IO[str] | bytes,
    grammar: Grammar | None = None,
    *,
    apertium: bool | None = None,
) -> list[list[Cohort]]:
    """The sentences of a stream in CG-3's format or in Apertium's, each as a list of cohorts.

    :param source: a path or an open file, either of which may be packed; or the stream's bytes.
    :param grammar: if given, the sentences are its windows. Otherwise a sentence ends with a full
        stop, a "!", a "?" or the tag `sent`, or before a blank line.
    :param apertium: whether the format is Apertium's. By default the stream itself tells.

    >>> [[he, can]] = read_cohorts(b"^he/he<prn>$ ^can/can<n>/can<vaux>$")
    >>> can.readings
    (Reading(lemma='can', tags=('n',)), Reading(lemma='can', tags=('vaux',)))
    """
    if not isinstance(grammar, Grammar | None):
        raise InvalidTypeError(f"grammar must be a Grammar, not {describe(grammar)}")
    data = without_byte_order_mark(_bytes_of(source))
    is_apertium = not _CG_COHORT.search(data) if apertium is None else apertium
    engine = (grammar or _sentence_splitter()).engine
    symbols = engine.symbols()
    format: Format = CGFormat(symbols, ())
    if is_apertium:
        format = ApertiumFormat(symbols, (), engine.definition.first_part_leads)
    parts = [data] if grammar or is_apertium else _BLANK_LINE.split(data)
    text = np.concatenate([np.append(format.read(part), np.int32(0)) for part in parts])
    rows = engine.run(symbols, text, runs_rules=False).rows
    starts = rows["origin"][rows["kind"] == tables.COHORT].tolist()
    if data.strip() and not starts:
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the stream"
        raise DataFileError(f'{name} has no cohorts, such as "<word>" or ^word/lemma<tag>$')
    known: Memo[tuple[int, ...], Cohort] = Memo(lambda own: _cohort(symbols, own))
    lines = text.tolist()
    cohorts = [known[tuple(lines[a:b])] for a, b in pairwise([*starts, len(lines)])]
    ends = np.cumsum(rows["kind"] == tables.COHORT)[rows["kind"] == tables.BREAK].tolist()
    return [cohorts[start:end] for start, end in pairwise([0, *ends])]


@cache
def _sentence_splitter() -> Grammar:
    return Grammar(_SENTENCE_ENDS)


def _bytes_of(source: StrPath | IO[bytes] | IO[str] | bytes) -> bytes:
    if isinstance(source, io.TextIOBase):
        return source.read().encode(*ENCODING)
    if isinstance(source, str) and ("\n" in source or source.startswith(('"<', "^"))):
        return source.encode(*ENCODING)  # it is the stream itself, and no file's name
    if not (isinstance(source, str | bytes | os.PathLike) or hasattr(source, "read")):
        raise InvalidTypeError(f"a stream must be a path, a file or bytes, not {describe(source)}")
    with open_input(io.BytesIO(source) if isinstance(source, bytes) else source) as file:
        return bytes(file.read())


def _cohort(symbols: Symbols, lines: Sequence[int]) -> Cohort:
    (_, _, (word, *static_tags)), *others = map(symbols.lines.__getitem__, lines)
    readings: list[list[tuple[int, tuple[str, ...]]]] = []  # the indent and tags of each part
    for kind, indent, tags in others:
        if kind != tables.READING:
            continue
        if not readings or indent <= readings[-1][0][0]:
            readings.append([(indent, tags)])
        elif indent > readings[-1][-1][0]:  # as for the rules, a part has only one sub-reading
            readings[-1].append((indent, tags))
    text = "".join(tags[0][len(TEXT_MARK) :] for kind, _, tags in others if kind == tables.TEXT)
    return Cohort(word[2:-2], map(_reading, readings), static_tags, text)


def _reading(parts: Sequence[tuple[int, tuple[str, ...]]]) -> Reading:
    reading = None
    for _, (lemma, *tags) in reversed(parts):
        reading = Reading(lemma[1:-1], tags, reading)
    assert reading
    return reading
