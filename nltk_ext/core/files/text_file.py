"""A user's file as numbered lines, and messages that say where in it something is."""

import warnings
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from nltk_ext.core.checks import check_encoding
from nltk_ext.core.errors import DataFileError, DataFileWarning
from nltk_ext.core.files.lines import Pause, line_blocks
from nltk_ext.core.files.opening import Source, format_suffix, name_of

type Line = tuple[int, str]  # its number, and its text without the line end

_NOT_TEXT = {".xlsx", ".xls", ".ods", ".docx", ".doc", ".odt", ".pdf", ".zip", ".parquet"}


class Limit(NamedTuple):
    """How much text may be held at once."""

    characters: int
    lines: int

    def __str__(self) -> str:
        return f"{self.characters:,} characters or {self.lines:,} lines"


FILE_LIMIT = Limit(150_000_000, 5_000_000)  # for a line, or a file that is read whole
ROW_LIMIT = Limit(20_000_000, 200_000)  # for a row, or a sentence of many lines


class TextFile:
    """Lines that are read once, with their characters as they were written.

    :ivar suffix: in lower case, such as ".csv" for "Reviews.CSV.gz".
    :ivar group: what the last item that was read belongs to: the file, or a part of it.
    :ivar on_pause: called whenever a pipe is about to keep its reader waiting.
    """

    def __init__(
        self, source: Source, encoding: str, longest_line: int = FILE_LIMIT.characters
    ) -> None:
        self.name = name_of(source)
        self.suffix = format_suffix(self.name)
        self.group: Hashable = self.name
        self.on_pause: Callable[[], None] = lambda: None
        if self.suffix in _NOT_TEXT:
            raise self.error(None, "it is not a text file; save it as CSV or as plain text")
        check_encoding(encoding)
        self._blocks = line_blocks(source, encoding, longest_line)
        self._unread: deque[Line] = deque()
        self._count = 0
        self._pause = Pause.NONE

    def __iter__(self) -> Iterator[Line]:
        unread = self._unread
        while unread or self._read_on():
            while unread:
                yield unread.popleft()

    def texts(self) -> Iterator[str]:
        """All the lines that are left, without their numbers. This is the quickest way to read."""

        def blocks() -> Iterator[list[str]]:
            while self._unread or self._read_on():
                block = [text for _, text in self._unread]
                self._unread.clear()
                yield block

        return chain.from_iterable(blocks())

    def _read_on(self, until: Pause | None = None) -> bool:
        """Fetch more lines. False if the input ends, or pauses for as long as `until`."""
        while until is None or self._pause < until:
            if self._pause:  # more may have been done since the pause began
                self.on_pause()
            if (block := next(self._blocks, None)) is None:
                break
            if isinstance(block, Pause):
                self._pause = block
            else:
                self._unread.extend(enumerate(block, self._count + 1))
                self._count, self._pause = self._count + len(block), Pause.NONE
                return True
        return False

    def has_stopped(self) -> bool:
        """Whether no further line is coming for now: the input has ended, or has long paused."""
        return not (self._unread or self._read_on(until=Pause.LONG))

    def look_ahead(self, most: int, least: int = 0) -> list[Line]:
        """Up to `most` of the next lines, which are still to be read.

        It waits for a pipe until there are `least`. Very long lines make the list shorter.
        """
        lines: list[Line] = []
        size = 0
        while len(lines) < most and size <= ROW_LIMIT.characters:
            if not (self._unread or self._read_on(None if len(lines) < least else Pause.SHORT)):
                break
            lines.append(self._unread.popleft())
            size += len(lines[-1][1])
        self.put_back(lines)
        return lines

    def put_back(self, lines: list[Line]) -> None:
        """Have these lines come again, before any others."""
        self._unread.extendleft(reversed(lines))

    def within(self, limit: Limit, cause: str) -> Iterator[Line]:
        """The next lines, for a caller who keeps them all.

        :param cause: the error for going past `limit`, which stands in its braces.
        """
        (characters, lines), first = limit, 0
        for line in self:
            first = first or line[0]
            if (characters := characters - len(line[1])) < 0 or line[0] - first >= lines:
                raise self.error(first, cause.format(limit))
            yield line

    def whole(self, advice: str) -> str:
        """All that is left, as one string."""
        lines = self.within(FILE_LIMIT, f"it has over {{}}; {advice}")
        return "\n".join([line for _, line in lines])

    def check_row(self, number: int, line: str) -> None:
        """Refuse a line that is too long for a row."""
        if len(line) > ROW_LIMIT.characters:
            raise self.error(number, f"the row has over {ROW_LIMIT.characters:,} characters")

    def error(self, number: int | None, cause: str) -> DataFileError:
        """The error for a line, or for the whole file."""
        return DataFileError(f"{self.place(number)}: {cause}")

    def place(self, number: int | None) -> str:
        """The file and a line, for a message."""
        return self.name if number is None else f"{self.name}, line {number}"


def warn(where: str, cause: str) -> None:
    """Tell of something that was read or left out, and may not be what was meant."""
    warnings.warn(f"{where}: {cause}", DataFileWarning, stacklevel=2)


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few names, short and in quotes, for a message."""
    texts = [str(name) for name in names]
    shown = [repr(text if len(text) <= 40 else f"{text[:37]}...") for text in texts[:most]]
    return ", ".join(shown) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
