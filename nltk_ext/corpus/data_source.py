"""A file, folder, stream or corpus, read as whichever kind of data a job needs."""

import os
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar
from unicodedata import normalize

from nltk_ext.core.errors import (
    CorpusError,
    DataFileError,
    InvalidTypeError,
    InvalidValueError,
    describe,
)
from nltk_ext.core.unsplit import LineOrWords, as_words
from nltk_ext.corpus import tagged_files
from nltk_ext.corpus.folders import files_in, labeled_files
from nltk_ext.corpus.json_lines import json_rows
from nltk_ext.corpus.named import NamedCorpus, is_corpus_name
from nltk_ext.corpus.tables import Row, column_key, table_rows
from nltk_ext.corpus.tagged_files import UPOS, XPOS, TaggedSent
from nltk_ext.corpus.text_files import Source, TextFile, listed, place, warn
from nltk_ext.corpus.tokenizing import SPLITS, split_lines

_Item = TypeVar("_Item")

_TABLES = ("csv", "tsv", "jsonl")
FORMATS = (*_TABLES, "text", "tagged", "conllu")
TAGSETS = ("universal", "upos", "xpos")
FORMAT_OF_SUFFIX = {
    **{f".{name}": name for name in (*_TABLES, "tagged", "conllu")},
    **{".tab": "tsv", ".json": "jsonl", ".ndjson": "jsonl", ".pos": "tagged"},
}
_STARTS_JSON = re.compile(r'\[$|\[?\s*\{\s*"')
_UNSEEN = re.compile(r"[\xad\u200b-\u200f\u2060\ufe0f\ufeff]|\.0*$")  # in a label
_OBJECT_WITH_TEXT = re.compile(r'(?=.*"text"\s*:)\{\s*".*\}', re.IGNORECASE)


class Document(NamedTuple):
    text: str
    file: str | None = None  # if it is a whole file of a folder


@dataclass
class DataSource:
    """Where data comes from, and how to read it. `nltk_ext.corpus.reading` explains the fields."""

    source: Source
    format: str | None = None
    encoding: str = "utf-8"
    text_column: str = "text"
    label_column: str = "label"
    columns: Sequence[str] | None = None
    split: str = "sentences"
    tagset: str | None = None

    def __post_init__(self) -> None:
        _check_choice("format", self.format, (None, *FORMATS))
        _check_choice("split", self.split, SPLITS)
        _check_choice("tagset", self.tagset, (None, *TAGSETS))
        if isinstance(self.columns, str):
            self.columns = self.columns.split(",")
        for name in (self.text_column, self.label_column, *(self.columns or ())):
            if not isinstance(name, str):
                raise InvalidTypeError(f"a column's name must be a string, not {describe(name)}")
        self._corpus, self._folder = None, None
        source = self.source
        if not isinstance(source, str | os.PathLike):
            if not hasattr(source, "read"):
                demand = "a path, an open file or the name of an NLTK corpus"
                raise InvalidTypeError(f"the source must be {demand}, not {describe(source)}")
        elif os.path.exists(source):  # noqa: PTH110 (pathlib fails on a long name, and takes "")
            self._folder = Path(source) if Path(source).is_dir() else None
        elif isinstance(source, str) and is_corpus_name(source):
            self._corpus = NamedCorpus(source)
        else:
            raise CorpusError(f"there is no file, folder or NLTK corpus {os.fspath(source)!r}")

    def labeled(self) -> Iterator[tuple[str, str]]:
        """(text, label) pairs."""
        if self._corpus:
            return self._corpus.labeled()
        if self._folder:
            pairs = labeled_files(self._folder)
            return ((self._whole(path), _tidy(label)) for path, label in pairs)
        if column_key(self.text_column) == column_key(self.label_column):
            raise InvalidValueError(f"{self.text_column!r} cannot be both the text and the label")
        file, format = self._open(usual="csv")
        if format not in _TABLES:
            raise file.error(None, f"the format {format} has no labels; use CSV, TSV or JSON lines")
        rows = self._rows(file, format, [self.text_column, self.label_column])
        return _some(_checked_pairs(file, rows), file, "rows")

    def documents(self) -> Iterator[Document]:
        """Each row's text, line, tagged sentence, or file of a folder. An empty line counts."""
        if self._corpus:
            return map(Document, self._corpus.texts())
        if self._folder:
            return (Document(self._whole(path), str(path)) for path in files_in(self._folder))
        file, format = self._open(usual="text")
        if format in ("tagged", "conllu"):
            return (Document(" ".join(sent)) for sent in _own_sents(file, format))
        return map(Document, self._texts(file, format))

    def sents(self) -> Iterator[list[str]]:
        """Lists of words. Where a line or a row is a sentence, an empty one gives []."""
        return map(as_words, self.unsplit_sents())

    def unsplit_sents(self) -> Iterator[LineOrWords]:
        """As `sents`, but a line or a row that needs only splitting at its spaces stays whole."""
        if self._corpus:
            return self._corpus.sents()
        if self._folder:
            return (sent for own in self._files(self._folder) for sent in own.unsplit_sents())
        file, format = self._open(usual="text")
        if format in ("tagged", "conllu"):
            return _own_sents(file, format)
        texts = self._texts(file, format)
        if format in _TABLES and self.split == "sentences":  # no sentence goes on in the next row
            return (sent for text in texts for sent in split_lines(text.splitlines(), self.split))
        return map(str.strip, texts) if self.split == "spaces" else split_lines(texts, self.split)

    def is_raw_corpus(self) -> bool:
        """Whether this is a corpus whose words `sents` must find, whatever `split` is."""
        return self._corpus is not None and self._corpus.is_raw()

    def tagged_sents(self) -> Iterator[TaggedSent]:
        """Lists of (word, tag) pairs."""
        if self._corpus:
            return self._corpus.tagged_sents(self.tagset)
        if self._folder:
            return (sent for own in self._files(self._folder) for sent in own.tagged_sents())
        file, format = self._open(usual="tagged")
        if format == "conllu":
            sents = tagged_files.conllu_tagged_sents(file, XPOS if self.tagset == "xpos" else UPOS)
        elif format != "tagged":
            raise file.error(None, f"the format {format} has no tags; use word/TAG or CoNLL-U")
        elif self.tagset:
            raise file.error(None, f"word/TAG text has one tagset, so {self.tagset} is no choice")
        else:
            sents = tagged_files.slashed_sents(file)
        return _some(sents, file, "sentences")

    def _open(self, usual: str) -> tuple[TextFile, str]:
        """The file and its format: that given, or of its name, or of its start, or the `usual`."""
        file = TextFile(self.source, self.encoding)
        if format := self.format or FORMAT_OF_SUFFIX.get(file.suffix):
            return file, format
        first = file.peek().strip()
        if usual == "csv" or self.columns or self.text_column != "text":
            return file, "jsonl" if _STARTS_JSON.match(first) else "csv"
        if tagged_files.starts_as_conllu(file):
            return file, "conllu"
        if usual == "tagged" or tagged_files.is_slashed(first):
            return file, "tagged"
        if _OBJECT_WITH_TEXT.fullmatch(first):
            return file, "jsonl"
        is_header = {"text", "label"} <= set(map(column_key, re.split('[\t,;|"]', first[:1000])))
        return file, "csv" if is_header else "text"

    def _rows(self, file: TextFile, format: str, wanted: list[str]) -> Iterator[Row]:
        if format == "jsonl":
            return json_rows(file, wanted)
        return table_rows(file, wanted, self.columns, is_tsv=format == "tsv")

    def _texts(self, file: TextFile, format: str) -> Iterator[str]:
        if format == "text":
            return (line.strip() for _, line in file)
        return (text for _, (text,) in self._rows(file, format, [self.text_column]))

    def _files(self, folder: Path) -> Iterator["DataSource"]:
        return (replace(self, source=path) for path in files_in(folder))

    def _whole(self, path: Path) -> str:
        return "".join([line for _, line in TextFile(path, self.encoding)]).strip()


def _check_choice(name: str, value: object, choices: Sequence[str | None]) -> None:
    if value not in choices:
        names = listed(filter(None, choices))
        raise InvalidValueError(f"{name} must be one of {names}, not {value!r}")


def _own_sents(file: TextFile, format: str) -> Iterator[list[str]]:
    if format == "conllu":
        return tagged_files.conllu_sents(file)
    return ([word for word, _ in sent] for sent in tagged_files.slashed_sents(file))


def _some(items: Iterable[_Item], file: TextFile, what: str) -> Iterator[_Item]:
    is_empty = True
    for item in items:
        is_empty = False
        yield item
    if is_empty:
        raise DataFileError(f"{file.name}: it has no {what}")


def _tidy(label: str) -> str:
    return " ".join(normalize("NFC", label).split())


def _has_rows(text: str, labels: Container[str]) -> bool:
    """Whether a text's lines have separators, and one ends or starts with a label as a row does."""
    lines = [re.split("[,;]", line) for line in text.split("\n") if line.strip()]
    return len(lines) > 1 and any(
        all(len(cells) > 1 for cells in own) and any(cells[end].strip() in labels for cells in own)
        for own, end in ((lines[:-1], -1), (lines[1:], 0))
    )


def _checked_pairs(file: TextFile, rows: Iterable[Row]) -> Iterator[tuple[str, str]]:
    """Refuses an empty label or column of texts, and warns of two spellings of one label."""
    labels: dict[str, str] = {}
    by_look: dict[str, str] = {}
    has_text = has_warned = False
    for number, (text, cell) in rows:
        if cell not in labels:
            if not cell:
                raise file.error(number, "the label is empty; give the row one, or remove it")
            label = labels[cell] = _tidy(cell)
            look = _UNSEEN.sub("", normalize("NFKC", label).casefold())
            if (first := by_look.setdefault(look, label)) != label:
                cause = f"{label!r} and {first!r} are read as two labels; if they are one, mend it"
                warn(place(file.name, number), cause)
        if "\n" in text and not has_warned and (has_warned := _has_rows(text, labels)):
            cause = "this quoted text looks like several rows; if they are, a double quote is stray"
            warn(place(file.name, number), cause)
        has_text = has_text or bool(text)
        yield text, labels[cell]
    if labels and not has_text:
        raise file.error(None, "every text is empty; is --text-column right?")
