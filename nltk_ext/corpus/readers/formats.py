"""Telling a file's format, where neither its name nor the user has.

A guess must never drop or change text. So content settles the format only where no other reading
is plausible. What only looks like a format is refused, and all else is plain text.
"""

import re
from collections.abc import Iterator
from itertools import islice

from nltk_ext.core.files.cells import ONE_COLUMN, SEPARATORS, SPACES, column_key, split_line
from nltk_ext.core.files.text_file import TextFile
from nltk_ext.corpus.readers.cohorts import COHORT, READING
from nltk_ext.corpus.readers.columns import are_tags, has_header, shape_of, word_place
from nltk_ext.corpus.readers.conllu import GLOBAL_COLUMNS

TABLES = ("csv", "tsv", "jsonl")
TAGGED_FORMATS = ("tagged", "underscored", "columns", "conllu", "cohorts")
FORMATS = (*TABLES, "text", *TAGGED_FORMATS)
FORMAT_OF_SUFFIX = {
    **{f".{name}": name for name in (*TABLES, "tagged", "conllu")},
    **{".tab": "tsv", ".json": "jsonl", ".ndjson": "jsonl", ".pos": "tagged"},
    **{".conllup": "conllu", ".cg": "cohorts", ".conll": "columns"},
}

_SAMPLE = 100  # lines that are judged
_MOST_COMMENTS = 1000  # lines above the first row of CoNLL-U
_START = 1000  # characters of each line
_CONLLU_ROW = re.compile(r"[01]([-.]\d+)?(\t[^\t]*){9}\s*")
_CONLLU_COMMENT = re.compile(r"#\s*((sent_id|text|global\.columns)\s*=|new(doc|par)\b)")
_STARTS_JSON = re.compile(r'\s*(\[\s*(\]|$)|\[?\s*\{\s*")')
_JSON_OF_TEXTS = re.compile(r'\s*\[\s*\{\s*"|\s*(?=.*"(text|words|tokens)"\s*:)\{\s*"', re.I)
_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"]*"\s*:')
_APERTIUM_UNIT = re.compile(r"\^[^$^/]+/(\*[^$^/]+|[^$^]*<\w+>[^$^]*)\$")
_TAGGED_MARK = re.compile(r"(?<!\S)([.,])[/_](\1|PUNCT)(?!\S)")  # no prose has ./. or ,/,
_NAME = re.compile(r"([^\W\d][\w .:#/()-]{0,30})?")
# In prose a space follows a comma, unless it stands in a number.
_TIGHT_SEPARATOR = re.compile(r"(?!(?<=\d),\d{3}(?!\d))[,;|](?=[\w\",;|])")


def table_format(file: TextFile) -> str:
    """The format of a file that must be a table."""
    return "jsonl" if _STARTS_JSON.match("\n".join(_sample(file, least=1))) else "csv"


def tagged_format(file: TextFile, is_table: bool) -> str:
    """The format of a file that must be tagged text, so that prose is no plausible reading.

    :param is_table: it is CSV or TSV, so that a cell of word/TAG text may be in quotes.
    """
    lines = _sample(file, least=_SAMPLE)
    if _STARTS_JSON.match("\n".join(lines)):
        return "jsonl"
    if format := _unmistakable(lines):
        return format
    if any(_is_header(line, {"tagged"}, longest=20) for line in lines[:1]):
        return "csv"
    if has_header(lines):
        return "columns"
    slashes, underscores = (_share_with(joiner, lines) for joiner in "/_")
    with_tabs = [line.split("\t") for line in lines if "\t" in line.strip()]
    if 2 * len(with_tabs) > len(lines) and max(slashes, underscores) < 0.9:
        return "columns" if _has_word_column(with_tabs) else "tagged"
    if max(slashes, underscores) > 0.6:
        return "underscored" if underscores > slashes else "csv" if is_table else "tagged"
    shape = shape_of(lines)
    if shape and (_has_tag_column(*shape) or (shape[0] != SPACES and _has_word_column(shape[1]))):
        return "columns"
    return "tagged"  # whose reader names the first token that is not


def unmistakable_format(file: TextFile) -> str | None:
    """CoNLL-U or cohorts, if the file is one of those."""
    return _unmistakable(_sample(file, least=1))


def text_format(file: TextFile) -> str:
    """The format of a file that may be prose."""
    lines = _sample(file, least=1)
    format, look = _judged(lines)
    if look:
        raise _doubt(file, look)
    return format


def first_lines_of_prose(file: TextFile) -> Iterator[str]:
    """The first lines of a file that `text_format` took for plain text.

    A pipe may have sent too little to judge by, so what it sends later is judged too.
    """
    seen: list[str] = []
    while len(seen) < _SAMPLE and (lines := file.look_ahead(_SAMPLE, least=1)):
        seen += [line for _, line in lines]
        format, look = _judged([line[:_START] for line in seen if line.strip()])
        if format != "text":
            raise _doubt(file, look or f"the format {format}")
        yield from (line for _, line in islice(file, len(lines)))


def _doubt(file: TextFile, look: str) -> Exception:
    return file.error(None, f"it looks like {look}, but may be prose; for that, give --format text")


def _sample(file: TextFile, least: int) -> list[str]:
    """The starts of the first lines that are not empty, and of any comments above them."""
    while True:
        lines = file.look_ahead(_SAMPLE + _MOST_COMMENTS, least)
        texts = [line[:_START] for _, line in lines if line.strip()]
        # Comments such as "# sent_id = 1" are worth waiting on, but a hashtag is not.
        if len(lines) < least or not texts or not all(map(_CONLLU_COMMENT.match, texts)):
            comments = next((i for i, text in enumerate(texts) if text[0] != "#"), 0)
            return texts[: comments + _SAMPLE]
        least = len(lines) + 1


def _unmistakable(lines: list[str]) -> str | None:
    """CoNLL-U or cohorts, if the lines are those."""
    rows = [line for line in lines if line[0] != "#"]
    if any(map(GLOBAL_COLUMNS.match, lines[:1])) or any(map(_CONLLU_ROW.fullmatch, rows[:1])):
        return "conllu"
    marked = [
        line for line in rows if COHORT.fullmatch(line) or READING.fullmatch(line.lstrip(";"))
    ]
    return "cohorts" if 2 * len(marked) > len(rows) and COHORT.fullmatch(marked[0]) else None


def _judged(lines: list[str]) -> tuple[str, str]:
    """The format, or else what the lines look like, for a message."""
    if format := _unmistakable(lines):
        return format, ""
    lines = lines[:_SAMPLE]
    if lines and _JSON_OF_TEXTS.match(
        "\n".join(lines[:3]) if lines[0].strip() == "[" else lines[0]
    ):
        return "jsonl", ""
    for joiner, format in ("/", "tagged"), ("_", "underscored"):
        if _share_with(joiner, lines) == 1 and any(map(_TAGGED_MARK.search, lines)):
            return format, ""
        if _may_be_word_tag(joiner, lines):
            return "", f"word{joiner}TAG (--format {format})"
    has_row = all(re.search('[\t,;|"]', line) for line in lines[1:2])
    if has_row and any(_is_header(line, {"text", "label"}) for line in lines[:1]):
        return "csv", ""
    if 2 * sum(bool(_APERTIUM_UNIT.search(line)) for line in lines) > len(lines):
        return "", "Apertium's stream, which only `nltk-ext cg -a` reads"
    if len(lines) > 1 and all(map(_JSON_OBJECT.match, lines)):
        return "", "JSON lines (--format jsonl)"
    if len(lines) > 1 and (shape := shape_of(lines)) and _has_tag_column(*shape, strictly=True):
        return "", "a word and its tags on each line (--format columns)"
    return ("", "a table (--format csv or tsv)") if _may_be_table(lines) else ("text", "")


def _share_with(joiner: str, lines: list[str]) -> float:
    """The share of the tokens that could be a word and a tag with this between them."""
    tokens = [token for line in lines for token in _whole_tokens(line)]
    joined = sum(joiner in token[1:-1] and "://" not in token[1:-2] for token in tokens)
    return joined / max(len(tokens), 1)


def _whole_tokens(line: str) -> list[str]:
    return line.split()[: -1 if len(line) == _START else None]


def _may_be_word_tag(joiner: str, lines: list[str]) -> bool:
    """Whether half of the lines are, and are no list of dates, addresses or names."""
    fitting = [_whole_tokens(line) for line in lines if _share_with(joiner, [line]) == 1]
    tags = [token.rpartition(joiner)[2] for tokens in fitting for token in tokens]
    has_phrases = joiner == "/" and any(len(tokens) > 1 for tokens in fitting)
    are_like_tags = any(map(str.isalpha, tags)) if has_phrases else are_tags(tags)
    return 2 * len(fitting) >= len(lines) and len(tags) > 1 and are_like_tags


def _has_tag_column(separator: str, rows: list[list[str]], strictly: bool = False) -> bool:
    """Whether the rows have words and then tags; `strictly`, in a way that no prose would."""
    if not (rows and _has_word_column(rows)):
        return False
    words, *others = [*zip(*rows, strict=True)][word_place(rows) :]
    if not strictly or not {".", ","}.isdisjoint(words):  # no line of prose starts with those
        return any(map(are_tags, others)) or (strictly and len(words) > 9)
    is_in_capitals = all(tag == tag.upper() for tag in others[0]) and are_tags(others[0])
    has_letters = any(map(str.isupper, others[0]))
    is_no_shouting = separator == "\t" or (len(words) > 2 and any(map(str.islower, words)))
    return is_in_capitals and has_letters and is_no_shouting


def _has_word_column(rows: list[list[str]]) -> bool:
    """Whether the first cells are words, and not texts."""
    return 2 * sum(" " in row[0].strip() for row in rows) < len(rows)


def _is_header(line: str, wanted: set[str], longest: int = 2) -> bool:
    """Whether a line is names of up to `longest` words, with the `wanted` ones among them."""
    return any(
        wanted <= {*map(column_key, cells)} and all(len(cell.split()) <= longest for cell in cells)
        for cells in (split_line(line, s) for s in SEPARATORS + ONE_COLUMN)
    )


def _may_be_table(lines: list[str]) -> bool:
    """Whether there seems to be a header, or all the lines have a separator as rows do."""
    if lines and {"text", "label"} <= {*map(column_key, re.split('[\t,;|"]', lines[0]))}:
        return True
    # Below a title, only the name `text` is evidence enough.
    headers = [i for i, line in enumerate(lines[:50]) if i == 0 or "text" in line.lower()]
    if any(_may_be_header(lines[i], lines[i + 1 :], s, i > 0) for i in headers for s in SEPARATORS):
        return True
    if len(lines) < 2:
        return False
    has_tabs = all("\t" in line.strip() for line in lines)
    is_one_column = column_key(lines[0].strip('"')) == "text"
    return is_one_column or has_tabs or all(map(_TIGHT_SEPARATOR.search, lines))


def _may_be_header(line: str, below: list[str], separator: str, needs_text: bool) -> bool:
    names = split_line(line, separator)
    if len(names) < 2 or not all(map(_NAME.fullmatch, names)):
        return False
    is_tight = separator == "\t" or bool(_TIGHT_SEPARATOR.search(line))
    are_rows = [separator in row for row in below]
    if "text" in map(column_key, names):
        return is_tight or any(are_rows[:1])
    if needs_text:
        return False
    rows = [split_line(row, separator) for row in below]
    is_regular = len(rows) > 1 and all(len(row) == len(names) for row in rows)
    if is_regular and any(all(map(str.isdecimal, cells)) for cells in zip(*rows, strict=True)):
        return True
    has_quotes = any('"' in row for row in below)  # a row may then have several lines
    return is_tight and any(are_rows[:1]) and (has_quotes or all(are_rows))
