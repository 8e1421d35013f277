"""An ARPA file as a stream of whole lines, of which only a few pieces are in memory at once."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from nltk_ext.lm.counting.word_table import HEAD

_ENDING = b"\n" + bytes(HEAD)  # what the scanner needs after the lines
_LINE = re.compile(rb"\s*+([^\n]*)")


class Piece(NamedTuple):
    """Whole lines of the file, which are `data[start:stop]`."""

    data: bytes
    start: int
    stop: int
    first_line: int  # the number of the line at `data[0]`
    newlines: int  # in all of `data`
    is_last: bool  # whether `data` is what follows the file's last newline

    def text(self) -> bytes:
        """The lines."""
        return self.data[self.start : self.stop]

    def line_at(self, at: int) -> tuple[int, bytes]:
        """The number of the line that has the position `at`, and how that line starts."""
        start = self.data.rfind(b"\n", 0, at) + 1
        number = self.first_line + self.data.count(b"\n", 0, start)
        return number, self.data[start : start + 80].partition(b"\n")[0].strip()


def _whole_lines(blocks: Iterable[bytes]) -> Iterator[Piece]:
    blocks = iter(blocks)
    first = next(blocks, b"")
    blocks = chain([first], blocks)
    if b"\r" in first and b"\n" not in first:  # as old Macs end their lines
        blocks = (block.replace(b"\r", b"\n") for block in blocks)
    line = 1
    unfinished: list[bytes] = []
    for block in blocks:
        if end := block.rfind(b"\n") + 1:
            data = b"".join([*unfinished, memoryview(block)[:end], _ENDING])
            newlines = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            yield Piece(data, 0, len(data) - len(_ENDING), line, newlines, False)
            line, unfinished = line + newlines, []
        unfinished.append(block[end:])
    data = b"".join([*unfinished, _ENDING])
    yield Piece(data, 0, len(data) - len(_ENDING), line, 0, True)


class ArpaText:
    """Reads a file's blocks of bytes from start to end.

    :ivar rest: what has not been read of the current piece.
    """

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._pieces = _whole_lines(blocks)
        self.rest = next(self._pieces)

    def _next_piece(self) -> bool:
        if self.rest.is_last:
            self.skip_to(self.rest.stop)
            return False
        self.rest = next(self._pieces)
        return True

    def skip_to(self, at: int) -> None:
        """Go on to a position in the current piece."""
        self.rest = self.rest._replace(start=at)

    def up_to(self, line: re.Pattern[bytes]) -> Iterator[Piece]:
        """The text before a `line`, which comes next if the file has one."""
        while not (found := line.search(*self.rest[:3])):
            yield self.rest
            if not self._next_piece():
                return
        yield self.rest._replace(stop=found.start())
        self.skip_to(found.start())

    def next_line(self) -> Piece:
        """The next line that is not blank, which stays unread. It is empty at the file's end."""
        while True:
            line = _LINE.match(*self.rest[:3])
            assert line  # the pattern matches anywhere
            if line[1] or not self._next_piece():
                return self.rest._replace(start=line.start(1), stop=line.end())

    def section(self) -> Iterator[Piece]:
        """The lines up to the next that starts with a backslash, or up to the file's end."""
        while (stop := _next_heading(*self.rest[:3])) < 0:
            yield self.rest
            if not self._next_piece():
                return
        yield self.rest._replace(stop=stop)
        self.skip_to(stop)

    def finish(self) -> None:
        """Read what is left, since a packed file has its checksum at the end."""
        while self._next_piece():
            pass


def _next_heading(data: bytes, start: int, stop: int) -> int:
    """Where the first line that starts with a backslash has that, or −1."""
    while (at := data.find(b"\\", start, stop)) >= 0:
        if not data[data.rfind(b"\n", 0, at) + 1 : at].strip(b" \t\r"):
            break
        start = data.find(b"\n", at)
    return at
