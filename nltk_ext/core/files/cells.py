"""The cells of a row: splitting a line into them, naming them, and keeping them from running."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any
from unicodedata import normalize

SEPARATORS = "\t,;|"
ONE_COLUMN = "\x1f"  # a separator that no text has
SPACES = " "  # the separator that stands for any run of white space
MOST_COLUMNS = 20_000
REPEATED = "\0"  # follows the name of a column that an earlier one has too; no file has it

_LONGEST_NAME = 1000
_LONGEST_CELL = 2**31 - 1  # the readers have a lower limit of their own
_IGNORED_IN_NAMES = re.compile(r"[\s_-]+")
_STRAY_RETURN = "\udc0d"  # stands in for one, which `csv` would take for the end of the row
_FORMULA = re.compile(r"('*)\s*[-+=@]")
_NUMBER = re.compile(r"[-+][0-9.]+(e[-+]?[0-9]+)?")


def column_key(name: str) -> str:
    """What is left of a column's name without its case, spaces, hyphens and underscores."""
    return _IGNORED_IN_NAMES.sub("", normalize("NFKC", name[:_LONGEST_NAME]).casefold())


@cache
def _dialect(separator: str) -> Any:
    # The module has no limit for one reader alone.
    csv.field_size_limit(_LONGEST_CELL)
    return csv.reader((), delimiter=separator, skipinitialspace=True, strict=True).dialect


def quoted_rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """The rows, with CSV's quotes taken off. It raises `csv.Error` where those are wrong."""
    texts = (line.replace("\r", _STRAY_RETURN) + "\n" for line in lines)
    for row in csv.reader(texts, _dialect(separator)):
        yield [cell.replace(_STRAY_RETURN, "\r") for cell in row]


def without_spaces_after_quotes(line: str, separator: str) -> str:
    """People type spaces between a closing quote and the separator, which `csv` refuses."""
    return re.sub(f'" +(?={re.escape(separator)}|$)', '"', line)


def split_quoted(line: str, separator: str) -> list[str] | None:
    """The cells of a line on which all quotes are CSV's own, and are closed; otherwise None."""
    try:
        return next(csv.reader((line,), _dialect(separator)))
    except csv.Error:
        return None


def split_line(line: str, separator: str) -> list[str]:
    """The cells of a row that has one line, without spaces around them.

    >>> split_line('"a, b" , c', ","), split_line('"Jaws" is great,pos', ",")
    (['a, b', 'c'], ['"Jaws" is great', 'pos'])
    """
    if separator == SPACES:
        return line.split(maxsplit=MOST_COLUMNS)
    cells = None
    if '"' in line:
        cells = split_quoted(line, separator)
        cells = cells or split_quoted(without_spaces_after_quotes(line, separator), separator)
    return [cell.strip() for cell in cells or line.split(separator, MOST_COLUMNS)]


def escape_formula(cell: str, for_spreadsheet: bool = True) -> str:
    """The cell with an apostrophe before it, if a spreadsheet would otherwise run it.

    A cell that seems to be escaped already always gets another, so that `unescape_formula` can
    tell the two apart.

    >>> [escape_formula(cell) for cell in ("=A1", "'=A1", "-1", "'tis")]
    ["'=A1", "''=A1", '-1', "'tis"]
    """
    found = _FORMULA.match(cell)
    if found and (found[1] or (for_spreadsheet and not _NUMBER.fullmatch(cell))):
        return f"'{cell}"
    return cell


def unescape_formula(cell: str) -> str:
    """The cell as it was before `escape_formula`."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
