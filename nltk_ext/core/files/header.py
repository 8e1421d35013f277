"""Finding a table's header, and with it the separator."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from nltk_ext.core.errors import DataFileError
from nltk_ext.core.files.cells import MOST_COLUMNS, ONE_COLUMN, SEPARATORS, column_key, split_line
from nltk_ext.core.files.text_file import ROW_LIMIT, Line, TextFile, listed

HEADER_WITHIN = 50  # lines that are not empty

# The names that lexicons and tagged text give their columns, as `column_key` spells them.
WORD_COLUMNS = ("word", "words", "form", "wordform", "token", "tokens")
TAG_COLUMNS = ("tag", "tags", "pos", "postag", "postags", "upos", "xpos", "reading", "readings")


class Header(NamedTuple):
    separator: str
    names: list[str]
    titles: list[Line]  # the lines above it


def find_header(
    file: TextFile,
    is_header: Callable[[set[str]], object],
    separators: str = SEPARATORS,
    within: int = HEADER_WITHIN,
) -> Header | None:
    """Read up to the first line whose names, as `column_key` spells them, pass `is_header`.

    If there is none, all the lines are still to be read.
    """

    def fitting(text: str) -> tuple[str, list[str]] | None:
        splits = ((separator, split_line(text, separator)) for separator in separators)
        fits = [split for split in splits if is_header(set(map(column_key, split[1])))]
        return max(fits, key=lambda split: len(split[1]), default=None)

    passed: list[Line] = []
    for number, line in islice(_filled_lines(file, passed), within):
        file.check_row(number, line)
        more = _rest_of_cell(file, line)
        if more and (found := fitting("\n".join([line, *more]))):
            list(islice(file, len(more)))
        elif not (found := fitting(line)):
            continue
        separator, names = found
        check_width(file, number, names)
        titles = [title for title in passed[:-1] if title[1].strip()]
        return Header(separator if len(names) > 1 else ONE_COLUMN, names, titles)
    file.put_back(passed)
    return None


def _filled_lines(file: TextFile, passed: list[Line]) -> Iterator[Line]:
    """The lines that are not empty. All that are read are added to `passed`."""
    for line in islice(file, ROW_LIMIT.lines):
        passed.append(line)
        if line[1].strip():
            yield line


def _rest_of_cell(file: TextFile, line: str) -> list[str]:
    """The lines that a quote on `line` encloses, as when a column's name is wrapped."""
    more: list[str] = []
    quotes = line.count('"')
    for _, text in file.look_ahead(HEADER_WITHIN if quotes % 2 else 0):
        more.append(text)
        if (quotes := quotes + text.count('"')) % 2 == 0:
            return more
    return []


def named_header(file: TextFile, wanted: Sequence[str]) -> Header:
    """The first line that names all the `wanted` columns. There must be one."""
    if header := find_header(file, set(map(column_key, wanted)).issubset):
        return header
    raise _no_header(file, wanted)


def _no_header(file: TextFile, wanted: Sequence[str]) -> DataFileError:
    """The error, about the line that is most like a header."""
    keys = set(map(column_key, wanted))
    lines = [line for line in file.look_ahead(ROW_LIMIT.lines) if line[1].strip()][:HEADER_WITHIN]
    if not lines:
        return file.error(None, "it is empty")
    guesses = [(number, split_line(line, s)) for number, line in lines for s in SEPARATORS]
    number, names = max(
        guesses, key=lambda guess: (len(keys & {*map(column_key, guess[1])}), len(guess[1]) > 1)
    )
    check_width(file, number, names)
    missing = [name for name in wanted if column_key(name) not in map(column_key, names)]
    return file.error(
        number,
        f"no column is named {' or '.join(map(repr, missing))}; there are {listed(names)}. Choose "
        "with --text-column and --label-column, or if there is no header, name all with --columns",
    )


def given_header(file: TextFile, names: Sequence[str]) -> Header:
    """For a table without a header: the separator that gives most lines a cell for each name."""
    lines = [line for _, line in file.look_ahead(HEADER_WITHIN, least=1) if line.strip()]
    if len(names) == 1 or not lines:
        return Header(ONE_COLUMN, list(names), [])
    fits = {
        s: sum(len(names) in (len(split_line(line, s)), line.count(s) + 1) for line in lines)
        for s in SEPARATORS
    }
    best = [s for s in SEPARATORS if fits[s] == max(fits.values())]
    if not fits[best[0]]:
        raise file.error(1, f"no separator gives the {len(names)} columns {listed(names)}")
    if len(best) > 1 and best[0] != "\t":
        raise file.error(1, f"the separator could be any of {listed(best)}; add a header")
    return Header(best[0], list(names), [])


def check_width(file: TextFile, number: int, cells: list[str]) -> None:
    """Refuse a row with too many cells."""
    if len(cells) > MOST_COLUMNS:
        raise file.error(number, f"the row has over {MOST_COLUMNS:,} columns")
