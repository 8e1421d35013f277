"""The plain file of a lexicon: a line for each word and reading."""

import csv
import os
import re
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from nltk_ext.cg.cohorts import Reading
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.files import StrPath

_WORD_HEADS = {"word", "form", "wordform", "token"}
_TAG_HEADS = {"tag", "tags", "pos", "reading", "readings", "feats", "features"}
_LONGEST_LINE = 100_000
_MOST_TITLES = 5  # lines above a header
_QUOTED_LEMMA = re.compile(r'["“](.+?)["”](?:\s+(.*))?')
_SPREADSHEET_ROW = re.compile(r'(?:"[^"]*"|[^\s,;"]+) ?([,;])\s*\S')


def read_entries(path: StrPath, encoding: str) -> dict[str, list[Reading]]:
    """Each word of the file with its readings, in their order. `Lexicon.fromfile` has the form."""
    name = os.fspath(path)
    try:
        text = Path(path).read_text(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InvalidValueError(f"{name} is not {encoding} text: {error}") from None
    lines = {}
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > _LONGEST_LINE:
            raise InvalidValueError(f"{name}, line {number} has over {_LONGEST_LINE:,} characters")
        if line.strip(",; \t\xa0") and not line.lstrip(" ").startswith("# "):
            lines[number] = normalize("NFC", line)
    header, separator, heads = _header(lines) or (0, _separator(list(lines.values())), [])
    entries: dict[str, list[Reading]] = {}
    for number, line in lines.items():
        try:
            if number > header:
                word, readings = _entry(_cells(line, separator), heads)
                entries.setdefault(word, []).extend(readings)
        except (ValueError, csv.Error) as error:
            raise InvalidValueError(f"{name}, line {number}: {error}: {line[:80]!r}") from None
    if not entries:
        raise InvalidValueError(f"{name} has no entries")
    return entries


def _header(lines: dict[int, str]) -> tuple[int, str, list[str]] | None:
    """The number, separator and names of a line that names the column of words and another."""
    for number, line in islice(lines.items(), _MOST_TITLES + 1):
        separator = next((own for own in "\t,;" if own in line), "")
        names = [name.strip(' "').lower() for name in line.split(separator or None)]
        if _WORD_HEADS & set(names) and {*_TAG_HEADS, "lemma"} & set(names):
            return number, separator.strip(), names
    return None


def _separator(lines: list[str]) -> str:
    """The comma or semicolon that follows the first cell of most lines, if one does."""
    found = [row[1] for line in lines if (row := _SPREADSHEET_ROW.match(line.lstrip()))]
    has_tabs = any("\t" in line.strip() for line in lines)
    return max(",;", key=found.count) if 2 * len(found) > len(lines) and not has_tabs else ""


def _cells(line: str, separator: str) -> list[str]:
    if "\0" in line:
        raise ValueError("this is not plain text; is its encoding UTF-16?")
    if separator:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    elif "\t" in line.strip():
        cells = line.split("\t")
        are_quoted = len(cells[0]) > 2 and cells[0][0] == cells[0][-1] == '"'
        # A spreadsheet puts quotes round all cells, or round those that have some.
        if are_quoted or '\t"""' in line:
            cells = next(csv.reader([line], delimiter="\t", strict=True))
    else:
        cells = line.split()
    return [cell.strip() for cell in cells]


def _entry(cells: list[str], heads: list[str]) -> tuple[str, list[Reading]]:
    roles = heads or ["word"]
    if not heads or heads[-1] in _TAG_HEADS:  # the tags may run on
        roles = roles + ["tags"] * len(cells)
    named = list(zip(roles, cells, strict=False))
    word = next((cell for role, cell in named if role in _WORD_HEADS), "")
    lemma = next((cell.strip('"') for role, cell in named if role == "lemma"), "") or word
    rest = " ".join(cell for role, cell in named if role in _TAG_HEADS)
    readings = []
    for reading in map(str.strip, rest.split(" | ")):
        quoted = _QUOTED_LEMMA.fullmatch(reading)
        readings.append(Reading(quoted[1], quoted[2] or "") if quoted else Reading(lemma, reading))
    if not word or not all(reading.tags for reading in readings):
        raise ValueError("expected a word and then its tags")
    return word, readings
