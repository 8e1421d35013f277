"""Apertium's stream format, as cg-proc reads and writes it: ^word/lemma<tag>/lemma<tag>$."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, Int32s
from nltk_ext.cg.formats.cg3 import ENCODING, Format, row_keys, tags_of
from nltk_ext.cg.runtime.engine import Output
from nltk_ext.cg.runtime.symbols import TEXT_MARK, Symbols, shown_tags
from nltk_ext.core.errors import InvalidValueError

_BLANK = rb"(?:[^\\\[^]+|\\.|\[(?:[^\\\]]+|\\.)*+\])*+"
_UNIT = rb"\^(?:[^\\$]+|\\.)*+\$"
_WHOLE_UNITS = re.compile(b"(?:%b%b)*+" % (_BLANK, _UNIT), re.DOTALL)
_BLANK_AND_UNIT = re.compile(b"(%b)(%b)" % (_BLANK, _UNIT), re.DOTALL)
_START_OF_UNIT = re.compile(_BLANK + rb"\^", re.DOTALL)
_ANALYSIS = re.compile(r"/([^\\/]*(?:\\.[^\\/]*)*)", re.DOTALL)
_ANALYSIS_TOKEN = re.compile(r"\\(.)|<([^\\>]*(?:\\.[^\\>]*)*)(>?)|(\+|[^\\<+]+)", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPE_IN_A_TAG = re.compile(r"\\([^<>])")
_ENDS_A_TAG = re.compile(r"(\\[<>])|[$/\\]")
_RESERVED = re.compile(r"[\^$/\\<>\[\]{}]")

type _Part = tuple[str, list[str]]  # a lemma and its tags
type _Row = tuple[int, int, tuple[str, ...], bool]  # kind, depth, tags, and whether it was removed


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
        self._ids = self._memo(ApertiumFormat._read_token)
        self._written = self._memo(ApertiumFormat._write_token)

    @staticmethod
    def complete_length(data: bytes) -> int:
        return next(_WHOLE_UNITS.finditer(data)).end()

    def read(self, data: bytes) -> Int32s:
        end = self.complete_length(data)
        tokens = [*pair for pair in _BLANK_AND_UNIT.findall(data, 0, end)]
        if _START_OF_UNIT.match(data, end):
            shown = data[end:].lstrip()[:60].decode(*ENCODING)
            raise InvalidValueError(f"the input ends inside a lexical unit, with no $: {shown!r}")
        with self.symbols.lock:
            ids = [*chain(*map(self._ids.__getitem__, filter(None, [*tokens, data[end:]])))]
        return np.array(ids, np.int32)

    def _read_token(self, raw: bytes) -> list[int]:
        self.symbols.bytes_kept += len(raw)
        line, token = self.symbols.line, raw.decode(*ENCODING)
        if not token.startswith("^"):
            return [line(tables.TEXT, 0, (TEXT_MARK + token,))]
        surface, *analyses = _ANALYSIS.findall(f"/{token[1:-1]}")
        word, *static_tags = _parts(surface, splits=False)[0]
        ids = [line(tables.COHORT, 0, (f'"<{word}>"', *static_tags))]
        for analysis in filter(None, analyses):
            parts = enumerate(_parts(analysis, splits=True)[:: self._order])
            ids += [
                line(tables.READING, depth, (f'"{lemma}"', *tags))
                for depth, (lemma, *tags) in parts
            ]
        return ids

    def write(self, output: Output, text: Int32s) -> bytes:
        keys, others = row_keys(output.rows)
        for i, row in others:
            kind, depth, entry, _, _, _, trail, is_removed = row
            tags = self._tags(entry) if entry != NONE else tags_of(self.symbols, output, row, text)
            keys[i] = kind, depth, (*tags, *self._trace(output, trail)), is_removed
        starts = np.flatnonzero(output.rows["kind"] != tables.READING).tolist()
        return b"".join([self._written[tuple(keys[a:b])] for a, b in pairwise(starts)])

    def _write_token(self, keys: tuple[int | _Row, ...]) -> bytes:
        """A cohort with its readings, or a text."""
        (kind, _, first, is_removed), *rows = map(self._row, keys)
        readings: list[tuple[bool, list[_Part]]] = []
        for _, depth, tags, reading_is_removed in rows:
            lemma, others = shown_tags(tags)
            readings += [(reading_is_removed, [])] * (depth == 0)
            readings[-1][1].append((lemma[1:-1], others))
        if kind == tables.BREAK or is_removed:
            return b""
        written = first[0][len(TEXT_MARK) :] if kind == tables.TEXT else self._unit(first, readings)
        self.symbols.bytes_kept += len(written)
        return written.encode(*ENCODING)

    def _row(self, key: int | _Row) -> _Row:
        if isinstance(key, tuple):
            return key
        line = key & 0xFFFFFFFF
        return self.symbols.lines[line][0], key >> 32, self._tags(line), False

    def _unit(self, word: Sequence[str], readings: list[tuple[bool, list[_Part]]]) -> str:
        surface = word[0][2:-2]
        # An @ before a lemma is Apertium's mark for a word that has no translation, and must stay
        # bare. As in cg-proc, @ is taken for a letter only in a word that itself starts with one.
        escapes_at = surface.startswith("@")
        shown = [_written(surface, word[1:], escapes_at)] if self._shows_words else []
        for is_removed, parts in readings[: 1 if self._first_only else None]:
            parts = parts[:: self._order]
            if self._surface_case:
                parts = _in_case_of(surface, parts)
            joined = "+".join([_written(lemma, tags, escapes_at) for lemma, tags in parts])
            shown.append("¬" * is_removed + joined)
        return f"^{'/'.join(shown)}$"


def _written(text: str, tags: Sequence[str], escapes_at: bool) -> str:
    text = _RESERVED.sub(lambda found: "\\" + found[0], text)
    return (text.replace("@", r"\@") if escapes_at else text) + "".join(map(_written_tag, tags))


@lru_cache(maxsize=4096)
def _written_tag(tag: str) -> str:
    """Only the input's angle brackets have kept their escapes, since a rule may add <W:5>."""
    escaped = _ENDS_A_TAG.sub(lambda found: found[1] or "\\" + found[0], tag)
    return f"<{escaped}>"


def _in_case_of(surface: str, parts: list[_Part]) -> list[_Part]:
    if surface.isupper() and sum(map(str.isupper, surface)) > 1:
        return [(lemma.upper(), tags) for lemma, tags in parts]
    (lemma, tags), *others = parts
    return [(lemma[:1].upper() + lemma[1:], tags), *others] if surface[:1].isupper() else parts


def _parts(analysis: str, splits: bool) -> list[list[str]]:
    """Each part's lemma and then its tags. What follows the tags, as in a<v># out, is lemma too."""
    parts: list[tuple[list[str], list[str]]] = [([], [])]
    for escaped, tag, is_closed, letters in _ANALYSIS_TOKEN.findall(analysis):
        lemma, tags = parts[-1]
        if letters == "+" and splits and (lemma or tags):
            parts.append(([], []))
        elif is_closed:
            tags.append(_ESCAPE_IN_A_TAG.sub(r"\1", tag) if "\\" in tag else tag)
        else:
            lemma.append(escaped or letters or "<" + _ESCAPE.sub(r"\1", tag))
    return [["".join(lemma), *tags] for lemma, tags in parts]
