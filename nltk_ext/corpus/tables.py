"""Named columns from CSV and TSV files, as people save them."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from unicodedata import normalize

from nltk_ext.corpus.text_files import ITEM, Line, TextFile, listed, place, warn

Row = tuple[int, list[str]]  # its first line, and the wanted cells

_SEPARATORS = "\t,;|"
_ONE_COLUMN = "\x1f"  # a separator that no text has
_HEADER_WITHIN = 50  # lines
_MOST_COLUMNS = 20_000
_LONGEST_NAME = 1000  # of a column
_UNSAID = re.compile(r"[\s_-]+")
_RULE = re.compile(r"(:?-{3,}:?)?")  # under the header of a Markdown table


def column_key(name: str) -> str:
    """What is left of a column's name without its case, spaces, hyphens and underscores."""
    return _UNSAID.sub("", normalize("NFKC", name[:_LONGEST_NAME]).casefold())


def table_rows(
    file: TextFile, wanted: Sequence[str], columns: Sequence[str] | None, is_tsv: bool
) -> Iterator[Row]:
    """The `wanted` cells of each row that is not empty. `columns` stands in for a header."""
    # The module has no limit for one reader alone.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * ITEM.characters))
    separator, header = _given_header(file, columns) if columns else _header(file, wanted)
    keys = [column_key(name) for name in header]
    for name in wanted:
        if (count := keys.count(column_key(name))) != 1:
            raise file.error(None, f"{count} of the columns {listed(header)} are named {name!r}")
    places, width = [keys.index(column_key(name)) for name in wanted], len(header)
    named = width if columns else max(i for i, name in enumerate(header) if name) + 1
    needed, names = max(places) + 1, {name.lower() for name in header}
    quotes = _Quotes(file, separator, width, may_be_text=is_tsv or separator == "\t")
    has_warned = False
    longest = ITEM.characters
    for number, line in file:
        if len(line) > longest:
            file.check_row(number, line)
        cells = quotes.cells(number, line) if '"' in line else line.split(separator)
        if len(cells) == width == named:  # the usual row, for which little needs checking
            own = [cells[i].strip() for i in places]
            if own[0] and own[-1][:_LONGEST_NAME].lower() not in names:
                yield number, own
                continue
        _check_width(file, number, cells)
        cells = [cell.strip() for cell in cells]
        if not any(cells) and (width > 1 or not line.strip()):
            continue
        if len(cells) < needed or any(cells[width:]):
            raise file.error(number, _misfit(len(cells), width, separator))
        if any(cells[named:]):  # a spreadsheet widens the header for a row that spilled over
            cause = f"a text with {separator!r} in it needs double quotes, and a column a name"
            raise file.error(number, f"a cell is beyond the last named column; {cause}")
        if separator == "|" and all(map(_RULE.fullmatch, cells)):
            continue
        if any(header[len(cells) :]) and not has_warned:  # it may be half of a row
            warn(place(file.name, number), _misfit(len(cells), width, separator))
            has_warned = True
        own_keys = [column_key(cell) for cell in cells[:named]]
        if width > 1 and sorted(own_keys) == sorted(keys[:named]):
            if own_keys != keys[:named]:
                raise file.error(
                    number, "the header comes again, with its columns in another order"
                )
            warn(place(file.name, number), "the header comes again, and is not read as a row")
            continue
        yield number, [cells[i] for i in places]


def _misfit(count: int, width: int, separator: str) -> str:
    inside = f"{separator!r}" if count > width else "a line break"
    return (
        f"the row has {count} cell{'s' * (count > 1)} and the table {width} columns; "
        f"a text with {inside} in it needs double quotes around it"
    )


def _check_width(file: TextFile, number: int, cells: list[str]) -> None:
    if len(cells) > _MOST_COLUMNS:
        raise file.error(number, f"the row has over {_MOST_COLUMNS:,} columns")


def _split(text: str, separator: str) -> list[str]:
    """The cells, up to one too many; none if there is a line break outside quotes."""
    row = text[: ITEM.characters].strip("\r\n")
    with suppress(csv.Error):
        cells = next(csv.reader([row], delimiter=separator, skipinitialspace=True))
        return [cell.strip() for cell in cells[: _MOST_COLUMNS + 1]]
    return []


def _given_header(file: TextFile, columns: Sequence[str]) -> tuple[str, list[str]]:
    """The separator that gives the most of the first lines a cell for each column."""
    if len(columns) == 1 or not file.peek():
        return _ONE_COLUMN, list(columns)
    file.put_back(start := list(file.ahead(_HEADER_WITHIN)))
    fits = {
        s: sum(len(columns) in (len(_split(line, s)), line.count(s) + 1) for _, line in start)
        for s in _SEPARATORS
    }
    best = [s for s in _SEPARATORS if fits[s] == max(fits.values())]
    if not fits[best[0]]:
        raise file.error(1, f"no separator gives the {len(columns)} columns {listed(columns)}")
    if len(best) > 1 and best[0] != "\t":
        raise file.error(1, f"the separator could be any of {listed(best)}; add a header")
    return best[0], list(columns)


def _header(file: TextFile, wanted: Sequence[str]) -> tuple[str, list[str]]:
    """The separator and the cells of the first line that names all the `wanted` columns."""
    keys = set(map(column_key, wanted))
    above: list[Line] = []
    filled = (line for line in file.ahead(ITEM.lines) if line[1].strip())
    for number, line in islice(filled, _HEADER_WITHIN):
        file.check_row(number, line)
        more = _rest_of_cell(file, line)
        if not (found := _naming(keys, "".join([line, *(text for _, text in more)]))):
            file.put_back(more)
        if found := found or _naming(keys, line):
            separator, header = found
            _check_width(file, number, header)
            _warn_of_rows(file, above, separator, header, number)
            return separator if len(header) > 1 else _ONE_COLUMN, header
        above.append((number, line))
    if not above:
        raise file.error(None, "it is empty")
    guesses = [(n, _split(line, s)) for n, line in above for s in _SEPARATORS]
    number, cells = max(
        guesses, key=lambda g: (len(keys & {*map(column_key, g[1])}), len(g[1]) > 1)
    )
    _check_width(file, number, cells)
    missing = [name for name in wanted if column_key(name) not in map(column_key, cells)]
    raise file.error(
        number,
        f"no column is named {' or '.join(map(repr, missing))}; there are {listed(cells)}. Choose "
        "with --text-column and --label-column, or if there is no header, name all with --columns",
    )


def _naming(keys: set[str], text: str) -> tuple[str, list[str]] | None:
    """The separator and the cells, if `text` is one row that has all the `keys`."""
    splits = ((separator, _split(text, separator)) for separator in _SEPARATORS)
    fitting = [split for split in splits if keys <= set(map(column_key, split[1]))]
    return max(fitting, key=lambda split: len(split[1]), default=None)


def _rest_of_cell(file: TextFile, line: str) -> list[Line]:
    """The lines that a quote on `line` encloses, as when a column's name is wrapped."""
    more: list[Line] = []
    quotes = line.count('"')
    for own in file.ahead(_HEADER_WITHIN if quotes % 2 else 0):
        more.append(own)
        if (quotes := quotes + own[1].count('"')) % 2 == 0:
            return more
    file.put_back(more)
    return []


def _warn_of_rows(
    file: TextFile, above: list[Line], separator: str, header: list[str], header_line: int
) -> None:
    """A title is passed over, but a line that fills every column might have been data."""
    width = sum(map(bool, header))
    for number, line in above:
        if sum(map(bool, _split(line, separator))) >= width:
            cause = f"this is above the header on line {header_line}, so it is not read as a row"
            warn(place(file.name, number), cause)


class _Quotes:
    """Splits the rows that have double quotes, which may or may not be CSV's own."""

    def __init__(self, file: TextFile, separator: str, width: int, may_be_text: bool) -> None:
        self._file, self._separator, self._width = file, separator, width
        self._may_be_text = may_be_text
        reader = csv.reader((), delimiter=separator, skipinitialspace=True, strict=True)
        self._dialect = reader.dialect
        self._gap = re.compile(f'" +(?={re.escape(separator)}|\r?$)')

    def cells(self, number: int, line: str) -> list[str]:
        """The row that starts with `line`, and takes as many more as its quotes enclose."""
        try:
            return next(csv.reader((line,), self._dialect))
        except csv.Error:
            return self._odd_cells(number, line)

    def _odd_cells(self, number: int, line: str) -> list[str]:
        plain = line.split(self._separator)
        fits = len(plain) >= self._width and not "".join(plain[self._width :]).strip()
        for is_second_try in (False, True):  # `csv` refuses spaces after a closing quote
            taken: list[Line] = []
            lines = self._lines(number, line, taken, stops_at_a_row=fits and self._may_be_text)
            if is_second_try:
                lines = (self._gap.sub('"', text) for text in lines)
            try:
                return next(csv.reader(lines, self._dialect))
            except csv.Error as error:
                is_open = "end of data" in str(error)
                self._file.put_back(taken)
        has_quoted_cell = any(re.fullmatch(r'\s*"[^"]*"\s*', cell) for cell in plain)
        if fits and (self._may_be_text or not (is_open or taken or has_quoted_cell)):
            return plain  # as in: "Jaws" is great,pos
        where = f" on line {taken[-1][0]}" if taken else ""
        cause = "is never closed" if is_open else f"is closed{where} before the cell ends"
        raise self._file.error(
            number, f'a double quote {cause}; inside a quoted cell, write "" for a quote'
        )

    def _lines(
        self, start: int, first: str, taken: list[Line], stops_at_a_row: bool
    ) -> Iterator[str]:
        yield first
        for own in self._file.held(ITEM, "a double quote is not closed within {}", start):
            taken.append(own)
            line = own[1]
            if stops_at_a_row and line.count(self._separator) >= self._width - 1:
                return  # many TSV files never quote, so a whole row shows that this quote is text
            yield line
