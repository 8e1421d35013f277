"""A user's file as numbered lines, and messages that say where in it something is."""

import bz2
import gzip
import io
import lzma
import os
import warnings
import zlib
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple
from unicodedata import normalize

from nltk_ext.core.checks import check_encoding
from nltk_ext.core.errors import DataFileError, DataFileWarning
from nltk_ext.core.files import StrPath

Source = StrPath | IO[Any]
Line = tuple[int, str]  # its number, and its text with "\n" for any line end

_UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_NOT_TEXT = {".xlsx", ".xls", ".ods", ".docx", ".doc", ".odt", ".pdf", ".zip", ".parquet"}
_ADVICE = "name its encoding, as with --encoding cp1252 or --encoding utf-16"


class Limit(NamedTuple):
    """How much text may be held at once."""

    characters: int
    lines: int

    def __str__(self) -> str:
        return f"{self.characters:,} characters or {self.lines:,} lines"


WHOLE = Limit(150_000_000, 5_000_000)  # a line, or a file that is read whole
ITEM = Limit(20_000_000, 200_000)  # a row, or a sentence of many lines


class TextFile:
    """Lines that are read once, in NFC and without a byte-order mark.

    :ivar suffix: in lower case, such as ".csv" for "Reviews.CSV.gz".
    :ivar group: what the last item that was read belongs to: the file, or a part of it.
    """

    def __init__(self, source: Source, encoding: str) -> None:
        is_path = isinstance(source, str | os.PathLike)
        name = source if is_path else getattr(source, "name", None)
        self.name = os.fspath(name) if isinstance(name, str | os.PathLike) else "the input"
        self.group: Hashable = self.name
        path = Path(self.name.lower())
        self.suffix = (path.with_suffix("") if path.suffix in _UNPACKERS else path).suffix
        if self.suffix in _NOT_TEXT:
            raise self.error(None, "it is not a text file; save it as CSV or as plain text")
        check_encoding(encoding)
        self._unread = _lines(source, self.name, encoding)
        self._put_back: deque[Line] = deque()

    def __iter__(self) -> Iterator[Line]:
        put_back = self._put_back
        while put_back:
            yield put_back.popleft()
        for line in self._unread:
            yield line
            while put_back:
                yield put_back.popleft()

    def put_back(self, lines: list[Line]) -> None:
        """Have these lines come again, before any others."""
        self._put_back.extendleft(reversed(lines))

    def ahead(self, most: int) -> Iterator[Line]:
        """The next `most` lines, to look at and put back; fewer if they are very long."""
        size = 0
        for line in islice(self, most):
            yield line
            if (size := size + len(line[1])) > ITEM.characters:
                return

    def peek(self, is_wanted: Callable[[str], object] = str.strip, most: int = 1000) -> str:
        """The first wanted line among the next `most`, or "". It is still to be read."""
        seen, found = [], ""
        for line in self.ahead(most):
            seen.append(line)
            if is_wanted(line[1]):
                found = line[1]
                break
        self.put_back(seen)
        return found

    def held(self, limit: Limit, cause: str, first: int = 0) -> Iterator[Line]:
        """The next lines, for a caller who keeps them all.

        :param cause: the error for going past `limit`, which stands in its braces.
        :param first: the line to name in the error, if not the first of these.
        """
        characters, lines = limit
        for line in self:
            first = first or line[0]
            if (characters := characters - len(line[1])) < 0 or line[0] - first >= lines:
                raise self.error(first, cause.format(limit))
            yield line

    def whole(self, advice: str) -> str:
        """All that is left."""
        return "".join([line for _, line in self.held(WHOLE, f"it has over {{}}; {advice}")])

    def check_row(self, number: int, line: str) -> None:
        """Refuse a line that is too long for a row."""
        if len(line) > ITEM.characters:
            raise self.error(number, f"the row has over {ITEM.characters:,} characters")

    def error(self, number: int | None, cause: str) -> DataFileError:
        """The error for a line, or for the whole file."""
        return DataFileError(f"{place(self.name, number)}: {cause}")


def place(name: str, number: int | None) -> str:
    """A file and a line, for a message."""
    return name if number is None else f"{name}, line {number}"


def warn(where: str, cause: str) -> None:
    """Tell of something that was read or left out, and may not be what was meant."""
    warnings.warn(f"{where}: {cause}", DataFileWarning, stacklevel=2)


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few names, short and in quotes, for a message."""
    texts = [str(name) for name in names]
    shown = [repr(text if len(text) <= 40 else f"{text[:37]}...") for text in texts[:most]]
    return ", ".join(shown) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def _lines(source: Source, name: str, encoding: str) -> Iterator[Line]:
    number, longest = 0, WHOLE.characters
    try:
        with _opened(source, encoding) as file:
            # The readers of codecs and of NLTK would take the limit for how much to read.
            is_plain = isinstance(file, io.TextIOBase)
            lines = iter(partial(file.readline, longest + 1), "") if is_plain else file
            for number, line in enumerate(lines, 1):
                if len(line) > longest:
                    raise DataFileError(
                        f"{place(name, number)}: it has over {longest:,} characters"
                    )
                if "\0" in line:
                    cause = f"it has a NUL character, so it is not {encoding} text; {_ADVICE}"
                    raise DataFileError(f"{place(name, number)}: {cause}")
                yield number, line if line.isascii() else normalize("NFC", line.lstrip("\ufeff"))
    except UnicodeError as error:
        cause = str(error)
        if isinstance(error, UnicodeDecodeError):  # a block is decoded ahead of its lines
            before = error.object[: error.start].decode(encoding, "replace")
            number += before.count("\n") or before.count("\r")
            cause = f"the byte 0x{error.object[error.start]:02x}"
        raise DataFileError(
            f"{place(name, number + 1)}: it is not {encoding} text ({cause}); {_ADVICE}"
        ) from error
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        if getattr(error, "errno", None):  # the system's own errors say enough
            raise
        raise DataFileError(f"{place(name, number + 1)}: it cannot be unpacked: {error}") from error


@contextmanager
def _opened(source: Source, encoding: str) -> Iterator[IO[str]]:
    if isinstance(source, str | os.PathLike):
        opener = _UNPACKERS.get(Path(source).suffix.lower(), open)
        with opener(source, "rt", encoding=encoding) as file:
            yield file
    elif isinstance(source.read(0), str):
        yield source
    else:
        text = io.TextIOWrapper(source, encoding)
        try:
            yield text
        finally:
            if not text.closed:
                text.detach()  # the caller's stream stays open
