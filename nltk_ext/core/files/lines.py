"""Cutting a file or a pipe into lines, a block at a time, and noticing when a pipe pauses."""

import codecs
import io
from collections.abc import Iterator
from enum import IntEnum
from functools import partial
from itertools import chain
from typing import Any

from nltk_ext.core.errors import DataFileError
from nltk_ext.core.files.opening import Source, is_path, name_of, open_input
from nltk_ext.core.files.pipes import is_silent

_BLOCK = 1 << 16  # bytes or characters
_ADVICE = "name its encoding, as with --encoding cp1252 or --encoding utf-16"


class Pause(IntEnum):
    """How many milliseconds a pipe has been silent for."""

    NONE = 0
    SHORT = 20  # long enough to answer what has come
    LONG = 200  # long enough to take it that the last line does not go on in the next


def line_blocks(source: Source, encoding: str, longest: int) -> Iterator[list[str] | Pause]:
    """Lists of lines, without their ends and byte-order marks. A `Pause` comes before each wait."""
    count = 0
    unfinished: list[str] = []  # the pieces of a line that has not ended yet
    length = 0

    def error(ahead: int, cause: str) -> DataFileError:
        return DataFileError(f"{name_of(source)}, line {count + ahead + 1}: {cause}")

    try:
        for text in chain(_with_line_feeds(_decoded(source, encoding)), [None]):
            if text is None:
                text = "\n" if length else ""  # the last line need not have an end
            if isinstance(text, Pause):
                if text is Pause.SHORT or not length:
                    yield text
                continue
            *lines, rest = text.split("\n")
            if length + len(lines[0] if lines else rest) > longest:
                raise error(0, f"it has over {longest:,} characters")
            if lines:
                lines[0], unfinished, length = "".join([*unfinished, lines[0]]), [], 0
                if "\0" in text or "\0" in lines[0]:
                    for ahead in (i for i, line in enumerate(lines) if "\0" in line):
                        cause = f"it has a NUL character, so it is not {encoding} text; {_ADVICE}"
                        raise error(ahead, cause)
                count += len(lines)
                yield [line.rstrip("\r").lstrip("\ufeff") for line in lines]
            unfinished.append(rest)
            length += len(rest)
    except UnicodeError as cause:
        ahead, detail = 0, str(cause)
        if isinstance(cause, UnicodeDecodeError):
            before = cause.object[: cause.start].decode(encoding, "replace")
            ahead = before.count("\n") or before.count("\r")
            detail = f"the byte 0x{cause.object[cause.start]:02x}"
        raise error(ahead, f"it is not {encoding} text ({detail}); {_ADVICE}") from cause


def _with_line_feeds(pieces: Iterator[str | Pause]) -> Iterator[str | Pause]:
    """The text, with line feeds between its lines.

    A carriage return ends a line only in a file that has far more of them than of line feeds, as
    an old Mac writes. Anywhere else it is a character of its line.
    """
    start = ""
    for piece in pieces:
        if isinstance(piece, Pause):
            yield piece
        elif "\n" in (start := start + piece) or len(start) > 4 * _BLOCK:
            break
    returns = start.rstrip("\r").replace("\r\r", "\r").count("\r") - start.count("\r\n")
    # Such a file may have line feeds inside its cells, and one that an editor has put at its end.
    ends_with_returns = returns > max(2 * start.rstrip().count("\n"), "\n" in start)
    translate = io.IncrementalNewlineDecoder(None, True).decode if ends_with_returns else str
    for piece in chain([start], pieces):
        yield piece if isinstance(piece, Pause) else translate(piece)


def _decoded(source: Any, encoding: str) -> Iterator[str | Pause]:
    if not is_path(source) and isinstance(source.read(0), str):
        yield from _already_decoded(source)
        return
    decoder = codecs.getincrementaldecoder(encoding)()
    with open_input(source) as file:
        read = getattr(file, "read1", file.read)
        while data := read(_BLOCK):
            yield decoder.decode(data)
            if len(data) < _BLOCK and _is_silent(file, Pause.SHORT):
                yield Pause.SHORT
                if _is_silent(file, Pause.LONG):
                    yield Pause.LONG
        yield decoder.decode(b"", final=True)


def _already_decoded(file: Any) -> Iterator[str | Pause]:
    if isinstance(file, io.TextIOBase) and not file.seekable():
        # Its buffer is hidden, so any line may be the last before a wait.
        for line in iter(partial(file.readline, _BLOCK), ""):
            yield from (line, Pause.SHORT)
    else:
        yield from iter(partial(file.read, _BLOCK), "")


def _is_silent(file: Any, milliseconds: int) -> bool:
    is_unpacked = isinstance(file, io.BufferedReader | io.FileIO)
    return is_unpacked and is_silent(file, milliseconds / 1000)
