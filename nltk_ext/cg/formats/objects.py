"""Cohort objects as the engine's lines, and its rows as Cohort objects again."""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from nltk_ext.cg.cohorts import Cohort, Reading
from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, Int32s, Record
from nltk_ext.cg.formats.cg3 import tags_of
from nltk_ext.cg.runtime.engine import Output
from nltk_ext.cg.runtime.symbols import TEXT_MARK, Symbols, shown_tags
from nltk_ext.core.memo import Memo

# A cohort is spelt as the ids of its lines, as int32s. Bytes make quick keys, and join quickly.
BREAK_LINE, _NO_LINE, _NEXT_COHORT = (
    array("i", [line]).tobytes() for line in (0, NONE, tables.NEXT_COHORT)
)


def spelt(
    symbols: Symbols,
    word: str,
    readings: Iterable[Reading],
    tags: tuple[str, ...] = (),
    stand_in: Callable[[str], str] = str,
) -> bytes:
    """The lines of a word and its readings. The caller holds the table's lock."""
    line, lemma, quoted = symbols.line, None, ""
    lines = [line(tables.COHORT, 0, (stand_in(f'"<{word}>"'), *tags))]
    for reading in readings:
        for depth, part in enumerate(reading.parts()) if reading.sub else ((0, reading),):
            if part.lemma != lemma:
                lemma, quoted = part.lemma, stand_in(f'"{part.lemma}"')
            lines.append(line(tables.READING, depth, (quoted, *part.tags)))
    return array("i", lines).tobytes()


def as_text(lines: bytes) -> Int32s:
    """The engine's input for these lines."""
    return np.frombuffer(bytearray(lines), np.int32)


def surviving_lines(symbols: Symbols, text: Int32s, output: Output) -> list[bytes]:
    """The lines of each cohort that is left."""
    if _NO_LINE in (lines := output.survivors.tobytes()):
        survivors, rows = output.survivors.copy(), output.rows
        edited = rows[(rows["entry"] == NONE) & ~rows["is_removed"]].tolist()
        with symbols.lock:
            survivors[survivors == NONE] = [_line_of(symbols, text, output, row) for row in edited]
        lines = survivors.tobytes()
    return lines.split(_NEXT_COHORT)[1:]


def _line_of(symbols: Symbols, text: Int32s, output: Output, row: Record) -> int:
    kind, depth, entry, *_ = row
    if entry != NONE:
        return int(entry)
    tags = tags_of(symbols, output, row, text)
    if kind == tables.READING:
        lemma, others = shown_tags(tags)
        tags = (lemma, *others)
    return symbols.line(kind, depth, tags)


class CohortCodec:
    """Makes the input for some cohorts, and reads their output."""

    def __init__(self, cohorts: Sequence[Cohort], symbols: Symbols) -> None:
        self._cohorts, self._symbols = cohorts, symbols
        known: dict[object, bytes] = {}  # a lexicon gives a word the same tuple each time
        self._lines = lines = list[bytes]()
        with symbols.lock:
            lines_before = len(symbols.lines)
            for c in cohorts:
                if (own := known.get(key := (c.word, id(c.readings), c.tags))) is None:
                    own = known[key] = spelt(symbols, c.word, c.readings, c.tags)
                if c.text:
                    own += array(
                        "i", [symbols.line(tables.TEXT, 0, (TEXT_MARK + c.text,))]
                    ).tobytes()
                lines.append(own)
            self.text = as_text(b"".join(lines))
            if (new := len(symbols.lines) - lines_before) > 0.75 * len(self.text):
                symbols.unfamiliar_lines += new

    @cached_property
    def _ends(self) -> list[int]:
        return [*accumulate(len(own) // self.text.itemsize for own in self._lines)]

    def index_of(self, line: int) -> int:
        """The place in the input of the cohort that has this line; −1 for NONE."""
        return NONE if line == NONE else bisect_right(self._ends, line)

    def cohorts(self, output: Output) -> list[Cohort]:
        """The cohorts that are left. Equal ones may be one object, and that of the input."""
        known = Memo(self._cohort)
        known.update(zip(self._lines, self._cohorts, strict=True))
        return [*map(known.__getitem__, surviving_lines(self._symbols, self.text, output))]

    def _cohort(self, lines_key: bytes) -> Cohort:
        (_, _, (word, *static_tags)), *lines = map(
            self._symbols.lines.__getitem__, array("i", lines_key)
        )
        readings, sub, text = [], None, ""
        for kind, depth, tags in reversed(lines):
            if kind == tables.TEXT:
                text = tags[0].removeprefix(TEXT_MARK) + text
            elif depth:
                sub = Reading(tags[0][1:-1], tags[1:], sub)
            else:
                readings.append(Reading(tags[0][1:-1], tags[1:], sub))
                sub = None
        return Cohort(word[2:-2], (*readings[::-1],), static_tags, text)

    def word(self, output: Output, row: Record) -> str:
        """The word of a cohort's row."""
        return tags_of(self._symbols, output, row, self.text)[0][2:-2]

    def reading(self, output: Output, rows: Sequence[Record]) -> Reading:
        """The reading whose parts these rows are."""
        reading = None
        for row in reversed(rows):
            with self._symbols.lock:
                tags = self._symbols.lines[_line_of(self._symbols, self.text, output, row)][2]
            reading = Reading(tags[0][1:-1], tags[1:], reading)
        assert reading
        return reading


def grouped(rows: Iterable[Record]) -> list[list[Record]]:
    """The rows of readings, with those of each one's sub-readings."""
    groups: list[list[Record]] = []
    for row in rows:
        if row[1] == 0:
            groups.append([])
        groups[-1].append(row)
    return groups
