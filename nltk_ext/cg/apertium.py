"""Apertium's stream format, as cg-proc reads and writes it: ^word/lemma<tag>/lemma<tag>$."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, starmap
from typing import Any

import numpy as np

from nltk_ext.cg import tables
from nltk_ext.cg.engine import Output
from nltk_ext.cg.formats import ENCODING, Format, tags_of
from nltk_ext.cg.symbols import TEXT_MARK, Symbols, shown_tags
from nltk_ext.cg.tables import NONE, Numbers
from nltk_ext.core.errors import InvalidValueError

_BLANK = rb"(?:[^\\\[^]+|\\.|\[(?:[^\\\]]+|\\.)*+\])*+"
_UNIT = rb"\^(?:[^\\$]+|\\.)*+\$"
_ANALYSIS = re.compile(r"[^\\/]*(?:\\.[^\\/]*)*", re.DOTALL)
_PIECE = re.compile(r"\\(.)|<([^\\>]*(?:\\.[^\\>]*)*)(>?)|(\+|[^\\<+]+)", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ENDS_A_TAG = re.compile(r"(\\.)|[$/\\]", re.DOTALL)
_RESERVED = re.compile(r"[\^$/\\<>\[\]{}]|^@")

_Part = tuple[str, list[str]]  # a lemma and its tags


class ApertiumFormat(Format):
    """The parts of a reading that are joined by + are its sub-readings."""

    def __init__(
        self,
        symbols: Symbols,
        labels: Sequence[str],
        first_part_leads: bool,
        surface_case: bool = False,
        first_only: bool = False,
        hide_words: bool = False,
    ) -> None:
        super().__init__(symbols, labels)
        self._order = 1 if first_part_leads else -1
        self._surface_case, self._first_only, self._shows_words = (
            surface_case,
            first_only,
            not hide_words,
        )
        self._ids = self._memo(ApertiumFormat._read_piece)

    @staticmethod
    def whole_part(data: bytes) -> int:
        return int(_pattern(b"(?:" + _BLANK + _UNIT + b")*+").match(data).end())

    def read(self, data: bytes) -> Numbers:
        end = self.whole_part(data)
        pieces = [*chain(*_pattern(b"(" + _BLANK + b")(" + _UNIT + b")").findall(data, 0, end))]
        if _pattern(_BLANK + rb"\^").match(data, end):
            shown = data[end:].lstrip()[:60].decode(*ENCODING)
            raise InvalidValueError(f"the input ends inside a lexical unit, with no $: {shown!r}")
        with self.symbols.lock:
            ids = [*chain(*map(self._ids.__getitem__, filter(None, [*pieces, data[end:]])))]
        return np.array(ids, np.int32)

    def _read_piece(self, raw: bytes) -> list[int]:
        self.symbols.bytes_read += len(raw)
        line, piece = self.symbols.line, raw.decode(*ENCODING)
        if not piece.startswith("^"):
            return [line(tables.TEXT, 0, (TEXT_MARK + piece,))]
        surface, *analyses = _split_analyses(piece[1:-1])
        word, *static_tags = _parts(surface, splits=False)[0]
        ids = [line(tables.COHORT, 0, (f'"<{word}>"', *static_tags))]
        for analysis in filter(None, analyses):
            parts = enumerate(_parts(analysis, splits=True)[:: self._order])
            ids += [
                line(tables.READING, depth, (f'"{lemma}"', *tags))
                for depth, (lemma, *tags) in parts
            ]
        return ids

    def write(self, output: Output, text: Numbers) -> bytes:
        pieces: list[str] = []
        word: Sequence[str] = ()
        readings: list[tuple[bool, list[_Part]]] = []
        for row in output.rows.tolist():
            kind, depth, entry, _, _, _, trail, is_removed = row
            tags = tags_of(self.symbols, output, row, text)
            if kind == tables.READING:
                lemma, others = shown_tags(
                    tags if entry == NONE else self.symbols.mappings_last(tags)[0]
                )
                if depth == 0:
                    readings.append((is_removed, []))
                readings[-1][1].append((lemma[1:-1], [*others, *self._trace(output, trail)]))
                continue
            if word:
                pieces.append(self._unit(word, readings))
            word, readings = tags if kind == tables.COHORT and not is_removed else (), []
            if kind == tables.TEXT:
                pieces.append(tags[0].removeprefix(TEXT_MARK))
        return "".join(pieces).encode(*ENCODING)

    def _unit(self, word: Sequence[str], readings: list[tuple[bool, list[_Part]]]) -> str:
        surface = word[0][2:-2]
        shown = [_written(surface, word[1:])] if self._shows_words else []
        for is_removed, parts in readings[: 1 if self._first_only else None]:
            parts = parts[:: self._order]
            if self._surface_case:
                parts = _in_case_of(surface, parts)
            shown.append("¬" * is_removed + "+".join(starmap(_written, parts)))
        return f"^{'/'.join(shown)}$"


def _written(text: str, tags: Sequence[str]) -> str:
    return _RESERVED.sub(r"\\\g<0>", text) + "".join(map(_written_tag, tags))


@lru_cache(maxsize=4096)
def _written_tag(tag: str) -> str:
    """The input's tags have kept their escapes, but those that rules add have none."""
    escaped = _ENDS_A_TAG.sub(lambda found: found[1] or "\\" + found[0], tag)
    return f"<{escaped}>"


def _in_case_of(surface: str, parts: list[_Part]) -> list[_Part]:
    if surface.isupper() and sum(map(str.isupper, surface)) > 1:
        return [(lemma.upper(), tags) for lemma, tags in parts]
    (lemma, tags), *others = parts
    return [(lemma[:1].upper() + lemma[1:], tags), *others] if surface[:1].isupper() else parts


def _pattern(source: bytes) -> Any:
    import regex  # re has possessive repeats only from Python 3.11

    return regex.compile(source, regex.DOTALL)


def _split_analyses(unit: str) -> Iterator[str]:
    at = 0
    while at <= len(unit):
        analysis = _ANALYSIS.match(unit, at)[0]  # type: ignore[index]
        yield analysis
        at += len(analysis) + 1


def _parts(analysis: str, splits: bool) -> list[list[str]]:
    """Each part's lemma and then its tags. What follows the tags, as in a<v># out, is lemma too."""
    parts: list[tuple[list[str], list[str]]] = [([], [])]
    for escaped, tag, is_closed, letters in _PIECE.findall(analysis):
        lemma, tags = parts[-1]
        if letters == "+" and splits and (lemma or tags):
            parts.append(([], []))
        elif is_closed:
            tags.append(tag)
        else:
            lemma.append(escaped or letters or "<" + _ESCAPE.sub(r"\1", tag))
    return [["".join(lemma), *tags] for lemma, tags in parts]
