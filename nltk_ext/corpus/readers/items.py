"""What the readers give: the user's own text, with all else that the file says of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from nltk_ext.core.files.text_file import ROW_LIMIT, Line, TextFile
from nltk_ext.core.table import one_line

NO_TAG = "_"  # in every format, it stands for None

type Columns = dict[str, Any]


@dataclass(slots=True)
class ListedSentence:
    """A sentence whose words the file lists, so that they need not be found.

    :ivar lines: for CoNLL-U and columns, the cells of each of its lines. A comment has one.
    :ivar word_lines: those of the lines that are words.
    :ivar fields: for CoNLL-U, the names of the cells.
    """

    words: list[str]
    tags: list[Any]
    lines: list[list[str]] | None = None
    word_lines: list[list[str]] | None = None
    fields: tuple[str, ...] = ()
    columns: Columns | None = None  # for JSON, the whole object
    cohorts: list[Any] | None = None  # for a stream of cohorts, each `Cohort`


type RawSentence = str | ListedSentence


@dataclass(slots=True)
class Document:
    """A line, a row, or a file of a folder. `columns` has the row's cells, or the file's name."""

    text: str
    columns: Columns | None = None
    file: str | None = None  # if it is a whole file


@dataclass(slots=True)
class Passage:
    """What gets one line or row of output: a row of a table, or else a sentence."""

    sents: Sequence[RawSentence]
    columns: Columns | None = None
    row: int | None = None  # its number in its table, from 1

    def with_text(self) -> Columns:
        """Its columns, among which a sentence's text is too."""
        if self.row is not None or not self.sents:
            return self.columns or {}
        (sent,) = self.sents
        text = sent if isinstance(sent, str) else " ".join(sent.words)
        return {**(self.columns or {}), "text": text}

    def comments(self) -> list[str]:
        """Lines that say where it came from, for a format that has no columns for that."""
        file = (self.columns or {}).get("file") if self.row is None else None
        return (
            [f"# row = {self.row}"] if self.row else [f"# file = {one_line(file)}"] if file else []
        )


def paragraphs(file: TextFile) -> Iterator[list[Line]]:
    """The runs of lines that are not empty."""
    for first in file:
        if first[1].strip():
            lines = []
            file.put_back([first])
            cause = "the sentence has over {}; one empty line ends each sentence"
            for line in file.within(ROW_LIMIT, cause):
                if not line[1].strip():
                    break
                lines.append(line)
            yield lines


def newest_name(name: str, taken: Any) -> str:
    """The name of a column of answers, to which a command adds predicted_ if the input has it."""
    while f"predicted_{name}" in taken:
        name = f"predicted_{name}"
    return name
