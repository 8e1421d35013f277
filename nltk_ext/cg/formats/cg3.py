"""What a stream format must do, and CG-3's own format."""

import re
import weakref
from array import array
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, Int32s, Records
from nltk_ext.cg.runtime.engine import Output
from nltk_ext.cg.runtime.symbols import TEXT_MARK, Symbols, shown_tags
from nltk_ext.cg.syntax.patterns import is_lemma, is_wordform
from nltk_ext.core.memo import Memo

# Bytes that are not UTF-8 pass through as they are.
ENCODING = ("utf-8", "surrogateescape")

_QUOTED = r'"[^"\\]*(?:\\.[^"\\]*)*"\S*'
_TAGS = re.compile(rf'{_QUOTED}(?<=")(?!\S)|\S+')
_COHORT = re.compile(r'("<.*?>")(?: (.*))?')
_LEMMA = re.compile(rf'({_QUOTED}(?<=")|"[^"]*"\S*(?<="))(?: (.*))?')
_SPACES = re.compile(r"[ \t\r\xa0]+")


def tags_of(symbols: Symbols, output: Output, row: tables.Record, text: Int32s) -> tuple[str, ...]:
    """The tags of a row that is given as a tuple. A cohort keeps its static tags."""
    kind, _, entry, origin, start, end, _, _ = row
    if entry != NONE:
        return symbols.lines[entry][2]  # type: ignore[no-any-return]
    tags = tuple(map(symbols.texts.__getitem__, output.pool[start:end].tolist()))
    if kind == tables.COHORT:
        return tags if origin == NONE else tags + symbols.lines[text[origin]][2][1:]
    if origin == NONE and tags and is_wordform(tags[0]) and not any(map(is_lemma, tags)):
        return f'"{tags[0][2:-2]}"', *tags[1:]  # of a cohort that had no reading
    return tags


def row_keys(rows: Records) -> tuple[list[Any], Iterator[tuple[int, tables.Record]]]:
    """A number for each row that is just a line of the input; the others, with their places."""
    is_plain = (rows["entry"] != NONE) & (rows["trail"] == NONE) & ~rows["is_removed"]
    keys = np.where(is_plain, rows["depth"].astype(np.int64) << 32 | rows["entry"], 0)
    others = np.flatnonzero(~is_plain)
    return keys.tolist(), zip(others.tolist(), rows[others].tolist(), strict=True)


class Format:
    """Turns bytes into lines of a `Symbols` table, and rows back into bytes.

    An instance serves one table, and remembers each piece of input that it has read.
    """

    def __init__(self, symbols: Symbols, labels: Sequence[str]) -> None:
        """`labels` has what a trace calls each rule."""
        self.symbols, self._labels = symbols, labels

    @staticmethod
    def complete_length(data: bytes) -> int:
        """How much of `data` can be read before more of it comes."""
        raise NotImplementedError

    def read(self, data: bytes) -> Int32s:
        raise NotImplementedError

    def write(self, output: Output, text: Int32s) -> bytes:
        raise NotImplementedError

    def text_of(self, line: int) -> bytes:
        """A line that stands before the first cohort, and so is only text."""
        return self.symbols.lines[line][2][0].removeprefix(TEXT_MARK).encode(*ENCODING)

    def _memo[Key: Hashable, Value](self, method: Callable[[Any, Key], Value]) -> Memo[Key, Value]:
        # With a cycle of references, a table that is full would wait for the garbage collector.
        return Memo(partial(method, weakref.proxy(self)))

    def _tags(self, line: int) -> tuple[str, ...]:
        """The tags of a line of the input, in the order that they are written in."""
        kind, _, tags = self.symbols.lines[line]
        return self.symbols.mappings_last(tags)[0] if kind == tables.READING else tags

    def _trace(self, output: Output, trail: int) -> Iterator[str]:
        rules = (record.rule for record in output.trace_records(trail))
        return (self._labels[rule] if rule >= 0 else f"ENCL:{NONE - rule}" for rule in rules)


class CGFormat(Format):
    """A line for each cohort, and below it an indented one for each reading."""

    def __init__(
        self,
        symbols: Symbols,
        labels: Sequence[str],
        unique_tags: bool = False,
        hide_removed: bool = False,
        shows_end: bool = False,
    ) -> None:
        super().__init__(symbols, labels)
        self._unique_tags, self._hide_removed = unique_tags, hide_removed
        self._shows_end = shows_end
        self._ids = self._memo(CGFormat._read_line)
        self._known = self._memo(CGFormat._read_cohort)
        self._written = self._memo(CGFormat._write_line)
        self._edited: dict[tuple[int, bool, bytes], bytes] = {}
        self._raw: dict[int, bytes] = {}

    @staticmethod
    def complete_length(data: bytes) -> int:
        return data.rfind(b"\n") + 1

    def read(self, data: bytes) -> Int32s:
        # Most cohorts have come before, so each is looked up whole, and not line by line.
        first, *cohorts = data.split(b'\n"<')
        with self.symbols.lock:
            ids = bytearray().join(
                [self._read_lines(first), *map(self._known.__getitem__, cohorts)]
            )
        return np.frombuffer(ids, np.int32)

    def _read_cohort(self, rest: bytes) -> bytes:
        self.symbols.bytes_kept += len(rest)
        return self._read_lines(b'"<' + rest)

    def _read_lines(self, data: bytes) -> bytes:
        ids = map(self._ids.__getitem__, data.split(b"\n"))
        return array("i", [line for line in ids if line != NONE]).tobytes()

    def _read_line(self, raw: bytes) -> int:
        self.symbols.bytes_kept += len(raw)
        line = raw.removesuffix(b"\r").decode(*ENCODING)
        body = line.lstrip(" \t\xa0")
        indent = len(line) - len(body)
        if "  " in body or not body.isprintable() or body.endswith(" "):
            body = _SPACES.sub(" ", body).rstrip(" ")
        if not body:
            return NONE
        if parts := (_LEMMA if indent else _COHORT).fullmatch(body):
            first, rest = parts.groups("")
            tags = _TAGS.findall(rest) if '"' in rest else rest.split(" ") if rest else ()
            found = self.symbols.line(
                tables.READING if indent else tables.COHORT, indent, (first, *tags)
            )
            if indent:
                self._raw[found] = f"{line}\n".encode(*ENCODING)
            return found
        return self.symbols.line(tables.TEXT, 0, (f"{TEXT_MARK}{line}\n",))

    def text_of(self, line: int) -> bytes:
        return self._raw.get(line) or super().text_of(line)

    def write(self, output: Output, text: Int32s) -> bytes:
        rows = output.rows[~output.rows["is_removed"]] if self._hide_removed else output.rows
        keys, others = row_keys(rows)
        lines = list(map(self._written.__getitem__, keys))
        for i, row in others:
            kind, depth, entry, origin, start, end, trail, is_removed = row
            if entry != NONE:
                line = self._written[depth << 32 | entry]
            elif kind == tables.READING:  # rules make the same readings again and again
                key = depth, origin == NONE, output.pool[start:end].tobytes()
                if not (line := self._edited.get(key, b"")):
                    tags = tags_of(self.symbols, output, row, text)
                    line = self._edited[key] = self._line(kind, depth, tags)
                    self.symbols.bytes_kept += len(line)
            else:
                line = self._line(kind, depth, tags_of(self.symbols, output, row, text))
            if is_removed or trail != NONE:
                marks = " ".join(["", *self._trace(output, trail)]).encode(*ENCODING)
                line = (
                    (b"; " if kind == tables.COHORT else b";") * is_removed
                    + line[:-1]
                    + marks
                    + b"\n"
                )
            lines[i] = line
        return b"".join(lines)

    def _write_line(self, key: int) -> bytes:
        line = key & 0xFFFFFFFF
        kind = self.symbols.lines[line][0]
        return (
            self.text_of(line)
            if kind == tables.TEXT
            else self._line(kind, key >> 32, self._tags(line))
        )

    def _line(self, kind: int, depth: int, tags: Sequence[str]) -> bytes:
        if kind == tables.READING:
            lemma, others = shown_tags(tags, self._shows_end)
            tags = [
                "\t" * (depth + 1) + lemma,
                *(dict.fromkeys(others) if self._unique_tags else others),
            ]
        return (" ".join(tags).replace("\n", r"\n") + "\n").encode(*ENCODING)
