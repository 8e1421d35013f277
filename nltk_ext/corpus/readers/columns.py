"""Tagged text with a word and its tags on each line, as in CoNLL-2000 and CoNLL-2003."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nltk_ext.core.files.cells import SPACES, column_key, split_line, unescape_formula
from nltk_ext.core.files.header import TAG_COLUMNS, WORD_COLUMNS, find_header
from nltk_ext.core.files.text_file import ROW_LIMIT, TextFile, listed
from nltk_ext.corpus.readers.items import NO_TAG, ListedSentence

_SAMPLE = 200  # lines
_COMMENT = re.compile(r"#\s*[\w.-]+( \w+)? *=[^\t]*$|#\s*new(doc|par)\b[^\t]*$")
_QUOTED_BY_SPREADSHEET = re.compile(r'""""\t|"[^\t]+"(\t"[^\t]+")+\s*$')  # the word ", or all cells
_NEW_DOCUMENT = re.compile(r"-DOCSTART-|#\s*newdoc\b[^\t]*$")
# In order of preference. Beside a column "POS", one named "Tag" has chunks or names.
_TAG_COLUMNS = ("pos", "postag", "upos", "xpos", *TAG_COLUMNS, "label", "ner", "gold")
_WORD_COLUMNS = (*WORD_COLUMNS, "text")
_SENTENCE_COLUMNS = ("sentence", "sentence#", "sentenceid", "sentenceidx", "sentid", "sent")


class _Layout(NamedTuple):
    separator: str
    width: int
    word: int  # the places of the columns
    tag: int | None
    sentence: int | None  # where a change starts a new sentence


def shape_of(lines: Sequence[str]) -> tuple[str, list[list[str]]] | None:
    """The separator that gives most lines one number of cells, two or more, and those rows."""
    lines = [line for line in lines if line.strip() and not _COMMENT.match(line)]
    for separator in "\t", SPACES, ",", ";":
        rows = [_cells(line, separator) for line in lines]
        for width, count in Counter(map(len, rows)).most_common(1):
            if width > 1 and count + (len(rows) > 3) > 0.9 * len(rows):
                return separator, [row for row in rows if len(row) == width and any(row)]
    return None


def are_tags(cells: Sequence[str]) -> bool:
    """Whether a column can be of tags: those are written in capitals, or there are few of them."""
    in_capitals = all(cell == cell.upper() for cell in cells) and any(map(str.isupper, cells))
    return in_capitals or 3 * len(set(cells)) <= len(cells)


def _names_words(keys: set[str]) -> bool:
    """Whether these are the names in a header of words and their tags."""
    is_of_texts = {"text", "label"} <= keys and keys.isdisjoint(WORD_COLUMNS)
    return not (is_of_texts or keys.isdisjoint(_WORD_COLUMNS) or keys.isdisjoint(_TAG_COLUMNS))


def has_header(lines: Sequence[str]) -> bool:
    """Whether the first line with the shape of a row names a column of words and one of tags."""
    shape = shape_of(lines)
    return bool(shape and shape[1] and _names_words({*map(column_key, shape[1][0])}))


def word_place(rows: list[list[str]]) -> int:
    """Where the words are in rows that have no header: first, or after their numbers."""
    return int(len(rows) > 1 and all(len(row) > 2 and row[0].isdecimal() for row in rows))


def column_sents(
    file: TextFile, tag_column: str | None, names: Sequence[str] | None, wants_tags: bool
) -> Iterator[ListedSentence]:
    """The sentences, which empty lines part. Without a header, the word is first and its tag next.

    :param tag_column: the name of the column of tags, or its number from 1.
    :param names: of all the columns, in place of a header.
    """
    separator, width, word, tag, sentence = _layout(file, tag_column, names, wants_tags)
    lines: list[list[str]] = []
    rows: list[list[str]] = []
    sentence_name, size = "", 0

    def finished() -> Iterator[ListedSentence]:
        nonlocal lines, rows, size
        if rows:
            tags = [] if tag is None else [None if r[tag] in (NO_TAG, "") else r[tag] for r in rows]
            yield ListedSentence([row[word] for row in rows], tags, lines, rows)
            lines, rows, size = [], [], 0

    for number, line in file:
        cells = _cells(line, separator)
        if not line.strip() or (len(cells) == width and not any(cells)):
            yield from finished()
            continue
        if (size := size + len(line)) > ROW_LIMIT.characters or len(lines) > ROW_LIMIT.lines:
            cause = f"the sentence has over {ROW_LIMIT}; one empty line ends each sentence"
            raise file.error(number, cause)
        if is_new_document := bool(_NEW_DOCUMENT.match(line)):
            yield from finished()
            file.group = file.name, number
        if is_new_document or (line[0] == "#" and (len(cells) != width or _COMMENT.match(line))):
            lines.append([line])
            continue
        if len(cells) < width or any(cells[width:]) or not cells[word]:
            raise file.error(number, f"expected a word in one of {width} columns: {listed(cells)}")
        if sentence is not None and cells[sentence] not in ("", sentence_name):
            yield from finished()
            sentence_name = cells[sentence]
        lines.append(cells)
        rows.append(cells)
    yield from finished()


def _cells(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        return line.split()
    if separator == "\t" and not _QUOTED_BY_SPREADSHEET.match(line):
        return [*map(str.strip, line.split(separator))]
    return [*map(unescape_formula, split_line(line, separator))]


def _layout(
    file: TextFile, tag_column: str | None, names: Sequence[str] | None, wants_tags: bool
) -> _Layout:
    lines = [line for _, line in file.look_ahead(_SAMPLE, least=_SAMPLE * wants_tags or 1)]
    lines = [line for line in lines if line.strip()]
    separator, rows = shape_of(lines) or (SPACES, [_cells(line, SPACES) for line in lines])
    keys = [*map(column_key, names or ())]
    first = [*map(column_key, rows[0] if rows else ())]
    names_choice = column_key(tag_column or "?") in first and not {*first}.isdisjoint(_WORD_COLUMNS)
    if not names and (_names_words({*first}) or names_choice):
        keys = first
        find_header(file, {*first}.__eq__, separator)  # which reads past it, and past any titles
    width = len(keys) or (len(rows[0]) if rows else 2)

    def place(choices: Sequence[str]) -> int | None:
        return next((keys.index(key) for key in choices if key in keys), None)

    word = place(_WORD_COLUMNS) if keys else word_place(rows)
    if word is None:
        raise file.error(None, f"none of the columns {listed(keys)} is named 'word'")
    if tag_column is None:
        tag = place(_TAG_COLUMNS) if keys else word + 1
    else:
        tag = int(tag_column) - 1 if tag_column.isdecimal() else place([column_key(tag_column)])
    if wants_tags and (tag is None or tag == word or not 0 <= tag < width):
        cause = f"it has {width} columns, and no column of tags {tag_column or ''}".rstrip()
        raise file.error(None, f"{cause}; choose one with --tag-column")
    if wants_tags and not (keys or tag_column):
        _check_order(file, [(row[word], row[word + 1]) for row in rows if len(row) == width])
    return _Layout(separator, width, word, tag if wants_tags else None, place(_SENTENCE_COLUMNS))


def _check_order(file: TextFile, pairs: list[tuple[str, str]]) -> None:
    """Some files have the tag first, and some the lemma between the word and its tag."""
    if len(pairs) > 1 and [*map(are_tags, zip(*pairs, strict=True))] == [True, False]:
        raise file.error(None, "the tags seem to come first; name the columns: --columns tag,word")
    if len(pairs) > 20 and len({word for word, _ in pairs}) == 1:
        raise file.error(None, "the first column has no words; name all the columns with --columns")
    alike = [word[:2].lower() == tag[:2].lower() for word, tag in pairs if word.islower()]
    if len(alike) > 1 and 2 * sum(alike) > len(alike):
        raise file.error(None, "the column after the words has lemmas; give --tag-column a number")
