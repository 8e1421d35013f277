"""The rows of CSV and TSV files, as people save them.

A stray quote or line break can merge rows, or cut one in two, and still leave a valid file. So a
doubtful line is judged by its *key*: its cell in the column of labels, or else in the first column
that is not the text. If other rows have the same key, the line is a row of its own.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from operator import itemgetter

from nltk_ext.core.files.cells import (
    column_key,
    quoted_rows,
    split_line,
    split_quoted,
    unescape_formula,
    without_spaces_after_quotes,
)
from nltk_ext.core.files.header import Header, check_width
from nltk_ext.core.files.text_file import ROW_LIMIT, Line, TextFile, listed, warn

_RULE = re.compile(r"(:?-{3,}:?)?")  # under the header of a Markdown table
_DIGITS = re.compile(r"\d+")
_first = itemgetter(slice(1))  # character of a cell
_KEYS_FROM = 10_000  # the first lines, whose keys are always remembered
_KEYS_AHEAD = 1000  # lines that are searched for keys after a doubtful one
_TOO_MANY_FOR_A_CELL = 5  # lines that each have exactly the cells of a row


class TableReader:
    """The rows below a header. Each is the number of its first line, and a cell for each name.

    :param wanted: the columns that each row must have, of which the first holds the text.
    :param label_column: the name of the column of labels, which the table need not have.
    :param trust_quotes: take a quoted cell of several lines as one, whatever its lines look like.
    :ivar names: of the columns, without those at the end that have none.
    :ivar places: where the wanted columns are among them.
    """

    def __init__(
        self,
        file: TextFile,
        header: Header,
        wanted: Sequence[str],
        label_column: str = "label",
        is_tsv: bool = False,
        trust_quotes: bool = False,
    ) -> None:
        self._file, self._separator, self._trust_quotes = file, header.separator, trust_quotes
        self._may_not_quote = is_tsv or header.separator == "\t"  # many such files never do
        self._width = len(header.names)
        named = max((i for i, name in enumerate(header.names) if name), default=0) + 1
        self.names = list(map(unescape_formula, header.names[:named]))
        self._name_keys = keys = [column_key(name) for name in self.names]
        for name in wanted:
            if (count := keys.count(column_key(name))) != 1:
                cause = f"{count} of the columns {listed(header.names)} are named {name!r}"
                raise file.error(None, cause)
        if any("\r" in name for name in self.names):
            raise file.error(None, "its header has a carriage return; use one kind of line end")
        self.places = [keys.index(column_key(name)) for name in wanted]
        others = [i for i in range(named) if i != self.places[0]]
        labels = [i for i in others if keys[i] == column_key(label_column)]
        self._key_place, self._has_labels = next(iter(labels + others), None), bool(labels)
        self._keys: set[str] = set()
        self._searched_to = 0
        self._short_row: Line = (-1, "")  # the last one that ended early
        self._check_titles(header.titles)

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        separator, width, places = self._separator, len(self.names), self.places
        names = {name.lower() for name in self.names}
        empty_lines: list[int] = []
        for number, line in self._file:
            if not line.strip(" \xa0"):
                # In one column, that is an empty cell, unless only such lines follow.
                empty_lines += [number] * (self._width == 1)
                continue
            if empty_lines:
                yield from ((empty, [""]) for empty in empty_lines)
                empty_lines.clear()
            if len(line) > ROW_LIMIT.characters:
                self._file.check_row(number, line)
            cells = self._quoted_cells(number, line) if '"' in line else line.split(separator)
            is_usual = len(cells) == width and cells[places[-1]][:100].strip().lower() not in names
            if is_usual and separator != "|":
                if number <= _KEYS_FROM:
                    self._keys.add(self._key(cells))
            elif self._is_row(number, line, cells):
                cells = (cells + [""] * width)[:width]
            else:
                continue
            yield number, [*map(unescape_formula, cells)] if "'" in map(_first, cells) else cells

    def _is_row(self, number: int, line: str, cells: list[str]) -> bool:
        """Whether cells that are not plainly a row are one. It refuses what is ambiguous."""
        file, named = self._file, len(self.names)
        check_width(file, number, cells)
        cells = [cell.strip() for cell in cells]
        if not any(cells):
            return len(cells) >= named
        if len(cells) <= max(self.places) or any(cells[self._width :]):
            raise file.error(number, self._misfit(cells))
        if any(cells[named:]):  # a spreadsheet widens the header for a row that spilled over
            cause = (
                f"a text with {self._separator!r} in it needs double quotes, and a column a name"
            )
            raise file.error(number, f"a cell is beyond the last named column; {cause}")
        if self._separator == "|" and all(map(_RULE.fullmatch, cells)):
            return False
        if len(cells) < named:
            self._check_short_row(number, line, cells)
        keys = [column_key(cell) for cell in cells[:named]]
        if named > 1 and sorted(keys) == sorted(self._name_keys):
            if keys != self._name_keys:
                raise file.error(
                    number, "the header comes again, with its columns in another order"
                )
            warn(file.place(number), "the header comes again, and is not read as a row")
            return False
        return True

    def _check_short_row(self, number: int, line: str, cells: list[str]) -> None:
        """A row may leave out its last cells, but must not be the second half of the one before."""
        before, first_half = self._short_row
        self._short_row = number, line
        is_rest = len(split_line(first_half + line, self._separator)) == len(self.names)
        if before == number - 1 and is_rest and not self._is_known(self._key(cells), number):
            raise self._file.error(number, self._misfit(cells))
        if before < 0:
            warn(self._file.place(number), self._misfit(cells))
        if number <= _KEYS_FROM:
            self._keys.add(self._key(cells))

    def _misfit(self, cells: list[str]) -> str:
        inside = f"{self._separator!r}" if len(cells) > self._width else "a line break"
        return (
            f"the row has {len(cells)} cell{'s' * (len(cells) > 1)} and the table {self._width} "
            f"columns; a text with {inside} in it needs double quotes around it"
        )

    def _check_titles(self, titles: list[Line]) -> None:
        """A title is passed over, but a row that was sorted above the header must not be."""
        filled = sum(map(bool, self.names))
        rows = [(number, split_line(line, self._separator)) for number, line in titles]
        rows = [(number, cells) for number, cells in rows if sum(map(bool, cells)) >= filled]
        for number, cells in rows:
            if len(rows) > 2 or self._is_known(self._key(cells), number):
                cause = "this row is above the header; move the header to the top"
                raise self._file.error(number, f"{cause}, or if there is none, give --columns")
            warn(self._file.place(number), "this is above the header, so it is not read as a row")

    def _key(self, cells: list[str]) -> str:
        if self._key_place is None or self._key_place >= len(cells):
            return ""
        # Separators in the text move the columns that come after it.
        extra = max(len(cells) - self._width, 0) * (self._key_place > self.places[0])
        key = cells[self._key_place + extra][:100].strip()
        return key if self._has_labels else _DIGITS.sub("0", key)  # ids differ in their numbers

    def _is_known(self, key: str, number: int) -> bool:
        """Whether a row before the line `number`, or soon after it, has this key."""
        if key not in self._keys and number >= self._searched_to:
            lines = self._file.look_ahead(_KEYS_AHEAD)
            self._searched_to = number + len(lines) // 2
            texts = (line for _, line in lines)
            while True:
                with suppress(csv.Error):  # a row with wrong quotes is reported in its turn
                    rows = quoted_rows(texts, self._separator)
                    self._keys.update(self._key(row) for row in rows if len(row) == self._width)
                    break
        return bool(key) and key in self._keys

    def _quoted_cells(self, number: int, line: str) -> list[str]:
        """The row that starts with `line`, and takes as many more as its quotes enclose."""
        if cells := split_quoted(line, self._separator):
            return cells
        plain = line.split(self._separator)
        fits = len(plain) >= self._width and not "".join(plain[self._width :]).strip()
        cells, taken, problem = self._enclosed(line)
        if cells and not self._trust_quotes and self._are_rows(number, line, taken, cells):
            problem = (
                f"joins the rows up to line {taken[-1][0]} into one cell; "
                'write "" for a quote in a text, or if it is one cell, give --trust-quotes'
            )
        if not problem:
            return cells
        has_quoted_cell = any(re.fullmatch(r'\s*"[^"]*"\s*', cell) for cell in plain)
        is_inside_text = problem.startswith("is closed") and not (taken or has_quoted_cell)
        if not (fits and (self._may_not_quote or is_inside_text)):
            raise self._file.error(number, f"a double quote {problem}")
        self._file.put_back(taken)
        return plain  # as in: "Jaws" is great,pos

    def _enclosed(self, first: str) -> tuple[list[str], list[Line], str]:
        """The cells by CSV's rules, the further lines that were read, and what is wrong."""
        taken: list[Line] = []

        def lines() -> Iterator[str]:
            yield first
            size = 0
            for line in islice(self._file, ROW_LIMIT.lines):
                taken.append(line)
                yield line[1]
                if (size := size + len(line[1])) > ROW_LIMIT.characters:
                    return

        for tidy in (str, partial(without_spaces_after_quotes, separator=self._separator)):
            self._file.put_back(taken)
            taken.clear()
            try:
                return next(quoted_rows(map(tidy, lines()), self._separator)), taken, ""
            except csv.Error as error:
                is_open = "end of data" in str(error)
        if not is_open:
            problem = f"is closed{f' on line {taken[-1][0]}' if taken else ''} before the cell ends"
        elif self._file.look_ahead(1):
            problem = f"is not closed within {ROW_LIMIT}"
        else:
            problem = "is never closed"
        return [], taken, f'{problem}; inside a quoted cell, write "" for a quote'

    def _are_rows(self, number: int, first: str, taken: list[Line], cells: list[str]) -> bool:
        """Whether each of the lines that quotes join into `cells` would be a row by itself."""
        lines = [first, *(line for _, line in taken)]
        rows = [line.split(self._separator) for line in lines if line.strip()]
        if self._key_place is None or len(rows) < 2 or min(map(len, rows)) < self._width:
            return False
        self._keys.add(self._key(cells))
        # One line has the key of the joined row, which proves nothing.
        keys = [*map(self._key, rows[:-1] if self._key_place > self.places[0] else rows[1:])]
        # Some keys never repeat, but it is no chance if many lines have just the cells of a row.
        fit_exactly = all(len(row) == self._width and row[1][:1] != " " for row in rows)
        enough = _TOO_MANY_FOR_A_CELL if self._has_labels or self._may_not_quote else 3
        if fit_exactly and len(rows) >= enough and all(keys):
            return True
        return 2 * sum(self._is_known(key, number) for key in keys) > len(keys)
