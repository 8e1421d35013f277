"""The plain file of a lexicon: a line for each word and reading."""

import re
from unicodedata import normalize

from nltk_ext.cg.cohorts import Reading
from nltk_ext.core.files import StrPath
from nltk_ext.core.files.cells import SPACES, column_key, split_line, unescape_formula
from nltk_ext.core.files.header import TAG_COLUMNS, WORD_COLUMNS, find_header
from nltk_ext.core.files.text_file import TextFile

_WORD_HEADS = set(WORD_COLUMNS)
_TAG_HEADS = {*TAG_COLUMNS, "feats", "features"}
_LONGEST_LINE = 100_000
_MOST_TITLES = 5  # lines above a header
_QUOTED_LEMMA = re.compile(r'["“](.+?)["”](?:\s+(.*))?')
_SPREADSHEET_ROW = re.compile(r'(?:"[^"]*"|[^\s,;"]+) ?([,;])\s*\S')
# A comment follows a word and a tag, and has some text. So "#" can be a word and a tag too.
_BEFORE_COMMENT = re.compile(r"(\s*\S+?[\s,;]+\S.*?)(?<![\s|])[\s,;]+#+(?: +[^\s|]|[^\W\d])")


def read_entries(path: StrPath, encoding: str) -> dict[str, list[Reading]]:
    """Each word of the file with its readings, in their order. `Lexicon.fromfile` has the form."""
    file = TextFile(path, encoding, _LONGEST_LINE)
    lines = [
        (number, _without_comment(normalize("NFC", line)))
        for number, line in file
        if line.strip(",; \t\xa0") and not line.lstrip(" ").startswith("# ")
    ]
    file.put_back(lines)
    header = find_header(file, _is_header, "\t,;" + SPACES, _MOST_TITLES + 1)
    separator = header.separator if header else _separator([line for _, line in lines])
    heads = [*map(column_key, header.names)] if header else []
    entries: dict[str, list[Reading]] = {}
    for number, line in file:
        word, readings = _entry(_cells(line, separator), heads)
        if not word or not all(reading.tags for reading in readings):
            raise file.error(number, f"expected a word and then its tags: {line[:80]!r}")
        entries.setdefault(word, []).extend(readings)
    if not entries:
        raise file.error(None, "it has no entries")
    return entries


def _without_comment(line: str) -> str:
    found = "#" in line and _BEFORE_COMMENT.match(line)
    is_in_quotes = found and found[1].removeprefix('" ').removeprefix('"\t').count('"') % 2
    return found[1] if found and not is_in_quotes else line


def _is_header(names: set[str]) -> bool:
    return bool(names & _WORD_HEADS and names & {*_TAG_HEADS, "lemma"})


def _separator(lines: list[str]) -> str:
    """The comma or semicolon that follows the first cell of most lines, if one does."""
    found = [row[1] for line in lines if (row := _SPREADSHEET_ROW.match(line.lstrip()))]
    has_tabs = any("\t" in line.strip() for line in lines)
    return max(",;", key=found.count) if 2 * len(found) > len(lines) and not has_tabs else SPACES


def _cells(line: str, separator: str) -> list[str]:
    if separator in ",;":
        return [*map(unescape_formula, split_line(line, separator))]
    if "\t" not in line.strip():
        return line.split()
    # A spreadsheet puts quotes round all cells, or round those that have some. Others mark a lemma.
    is_quoted = re.match(r'"[^\t]+"\t', line) or '\t"""' in line
    return split_line(line, "\t") if is_quoted else [cell.strip() for cell in line.split("\t")]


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
    return word, readings
