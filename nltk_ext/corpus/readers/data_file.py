"""One file or stream, read as whichever kind of data a job needs."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.files import Source
from nltk_ext.core.files.cells import REPEATED, column_key
from nltk_ext.core.files.header import find_header, given_header, named_header
from nltk_ext.core.files.opening import is_path
from nltk_ext.core.files.rows import TableReader
from nltk_ext.core.files.text_file import TextFile, listed
from nltk_ext.core.preparation import WHOLE_READINGS
from nltk_ext.corpus.readers import formats
from nltk_ext.corpus.readers.cohorts import cohort_sents
from nltk_ext.corpus.readers.columns import column_sents
from nltk_ext.corpus.readers.conllu import FIELDS, conllu_sents
from nltk_ext.corpus.readers.items import Columns, Document, ListedSentence, Passage, newest_name
from nltk_ext.corpus.readers.json_lines import json_cell, json_objects, json_sents, lists_words
from nltk_ext.corpus.readers.labels import LabelSpellings, ListCell, labels_in
from nltk_ext.corpus.readers.tokenizers import Tokenizer
from nltk_ext.corpus.readers.word_tag import word_tag_sent, word_tag_sents

type _Row = tuple[int, list[str], Columns]  # its first line, the wanted cells, and all of them

_LOOSE_FORMATS = ("tagged", "columns")  # files named .pos and .conll come in several layouts
TAGSETS = ("universal", "upos", "xpos")


@dataclass
class ReadingOptions:
    """How to read a source. The functions of `nltk_ext.corpus.reading` explain the fields."""

    format: str | None = None
    encoding: str = "utf-8"
    text_column: str = "text"
    label_column: str = "label"
    columns: Sequence[str] | None = None
    trust_quotes: bool = False
    tagset: str | None = None
    tag_column: str | int | None = None
    group_column: str | None = None
    learned_column: str | None = None  # a tagger's, for where no column is chosen
    multi_label: bool = False
    label_separator: str | None = None
    on_pause: Callable[[], None] = field(default=lambda: None)

    def __post_init__(self) -> None:
        for name, choices in ("format", formats.FORMATS), ("tagset", TAGSETS):
            if (value := getattr(self, name)) not in (None, *choices):
                raise InvalidValueError(
                    f"{name} must be one of {listed(choices, 9)}, not {value!r}"
                )
        if self.label_separator is not None:
            if not (isinstance(self.label_separator, str) and self.label_separator):
                given = describe(self.label_separator)
                raise InvalidValueError(f"label_separator must be some characters, not {given}")
            self.multi_label = True
        if isinstance(self.columns, str):
            self.columns = self.columns.split(",")
        for name in (self.text_column, self.label_column, *(self.columns or ())):
            if not isinstance(name, str):
                raise InvalidTypeError(f"a column's name must be a string, not {describe(name)}")


class DataFile:
    """One of its methods reads the file, in the characters that it was written in.

    :ivar has_own_words: whether the file lists its words. It is known once reading has begun.
    :ivar tag_field: the field of CoNLL-U, or the chosen column, that the tags were read from.
    """

    is_normalized = True  # its accents are to be composed, since editors differ in that
    has_own_words = False
    tag_field: str | None = None

    def __init__(self, source: Source, options: ReadingOptions) -> None:
        self._source, self.options = source, options
        self._tag_column = None if options.tag_column is None else str(options.tag_column)
        self._file = TextFile(source, options.encoding)
        self._file.on_pause = options.on_pause
        self._format = options.format or formats.FORMAT_OF_SUFFIX.get(self._file.suffix)
        self._is_guessed = self._format is None

    @property
    def group(self) -> Hashable:
        """The last item's cell of `group_column`, or else its document: a file, or a `newdoc`."""
        return self._file.group

    @property
    def path(self) -> Path | None:
        """The file that the last item was in, if it has a name."""
        return Path(self._source) if is_path(self._source) else None  # type: ignore[arg-type]

    def paths(self) -> list[Path]:
        """All the files that are read."""
        return [self.path] if self.path else []

    def labeled(self, spellings: LabelSpellings) -> Iterator[tuple[str, Hashable]]:
        """(text, label) pairs."""
        text, label = self.options.text_column, self.options.label_column
        if column_key(text) == column_key(label):
            raise InvalidValueError(f"{text!r} cannot be both the text and the label")
        format = self._format or formats.table_format(self._file)
        if format not in formats.TABLES:
            cause = f"the format {format} has no labels; use CSV, TSV or JSON lines"
            raise self._file.error(None, cause)
        return self._some(self._pairs(self._rows(format, [text, label]), spellings), "rows")

    def _pairs(
        self, rows: Iterable[_Row], spellings: LabelSpellings
    ) -> Iterator[tuple[str, Hashable]]:
        file, labels = self._file, spellings.of_cell
        has_rows = has_text = False
        has_sets = self.options.multi_label
        for number, (text, cell), columns in rows:
            if isinstance(cell, ListCell) and not has_sets:
                if has_rows:
                    cause = "it has a list of labels, unlike the first row; give --multi-label"
                    raise file.error(number, cause)
                has_sets = True
            if not cell.strip():
                if not "".join(map(str, columns.values())).strip():  # as a spreadsheet leaves
                    continue
                if not has_sets:
                    raise file.error(number, "the label is empty; give the row one, or remove it")
            has_rows, has_text = True, has_text or bool(text.strip())
            if has_sets:
                names = labels_in(cell, self.options.label_separator)
                yield text, frozenset(spellings.of(name, file.place(number)) for name in names)
            else:
                yield (
                    text,
                    labels[cell] if cell in labels else spellings.add(cell, file.place(number)),
                )
        if has_rows and not has_text:
            raise file.error(None, "every text is empty; is --text-column right?")

    def documents(self, with_columns: bool = False) -> Iterator[Document]:
        """Each line, row or tagged sentence. An empty line or row counts."""
        format = self._format_of_text()
        if format == "text":
            return map(Document, self._lines())
        if format in ("csv", "tsv") and not with_columns:
            table = self._table(format, [self.options.text_column])
            return (Document(cells[table.places[0]]) for _, cells in table)
        return (
            item if isinstance(item, Document) else Document(" ".join(item.words), item.columns)
            for item in self._rows_or_sents(format)
            if isinstance(item, Document) or item.words or item.columns
        )

    def passages(self, tokenizer: Tokenizer) -> Iterator[Passage]:
        """Each row with its sentences, or else each sentence. An empty line or row may count."""
        format = self._format_of_text()
        if format != "text":
            return (
                Passage([*tokenizer.sentences(item.text)], item.columns, row)
                if isinstance(item, Document)
                else Passage([item], item.columns)
                for row, item in enumerate(self._rows_or_sents(format), 1)
            )
        return map(Passage, zip(self.raw_sentences(tokenizer)))

    def raw_sentences(self, tokenizer: Tokenizer) -> Iterator[str | ListedSentence]:
        """The sentences alone, for a job that need not know where each came from."""
        if self._format_of_text() != "text":
            return (sent for passage in self.passages(tokenizer) for sent in passage.sents)
        if tokenizer.preparation.split != "sentences":
            return self._lines()
        return tokenizer.sentences_of_lines(self._lines(one_by_one=True), self._file.has_stopped)

    def tagged_sents(self) -> Iterator[ListedSentence]:
        """The sentences with their tags."""
        format, file = self._format, self._file
        if self.options.group_column:
            raise file.error(None, "it is not a table, so it has no column of groups")
        if format == "text":
            raise file.error(None, "the format text has no tags; use word/TAG, columns or CoNLL-U")
        if format in (None, "csv", "tsv") or (format in _LOOSE_FORMATS and not self.options.format):
            is_table = format in formats.TABLES
            format = "columns" if self.options.columns else formats.tagged_format(file, is_table)
            if format == "tagged" and self._format == "columns" and not self._tag_column:
                format = "columns"
        if self._tag_column and format in ("tagged", "underscored") and not self._format:
            format = "columns"
        tagset, learned = self.options.tagset, self.options.learned_column or ""
        if format == "conllu":
            field = self._tag_column or (tagset and ("xpos" if tagset == "xpos" else "upos"))
            field = field or (learned if learned and not learned.isdecimal() else "upos")
            sents = self._noting_field(conllu_sents(file, field.upper()), field)
        elif tagset:
            choice = "; choose a column with --tag-column" * (format in ("columns", "jsonl"))
            raise file.error(None, f"it has one tagset, so {tagset} is no choice{choice}")
        else:
            if (
                format == "columns"
                and learned not in ("", WHOLE_READINGS)
                and learned.upper() not in FIELDS
            ):
                self._tag_column = self._tag_column or learned
            self.tag_field = self._tag_column
            sents = self._listed_sents(format or "", wants_tags=True)
        return self._some((sent for sent in sents if sent.words), "sentences")

    def _noting_field(
        self, sents: Iterator[ListedSentence], field: str
    ) -> Iterator[ListedSentence]:
        """A field of CoNLL-U may be chosen by its number, but is remembered by its name."""
        for sent in sents:
            self.tag_field = (sent.fields[int(field) - 1] if field.isdecimal() else field).lower()
            yield sent

    def _format_of_text(self) -> str:
        """The format, for a job that can also take plain text."""
        options = self.options
        if self._format is None:
            names_columns = options.columns or options.group_column or options.text_column != "text"
            self._format = (formats.table_format if names_columns else formats.text_format)(
                self._file
            )
        elif self._format == "columns" and not options.format:
            self._format = formats.unmistakable_format(self._file) or "columns"
        if options.group_column and self._format not in formats.TABLES:
            raise self._file.error(None, "it is not a table, so it has no column of groups")
        self.has_own_words = self._format in formats.TAGGED_FORMATS
        return self._format

    def _lines(self, one_by_one: bool = False) -> Iterator[str]:
        """The lines of plain text. Only if they come `one_by_one` can the file tell of a pause."""
        first = formats.first_lines_of_prose(self._file) if self._is_guessed else ()
        return chain(first, (line for _, line in self._file) if one_by_one else self._file.texts())

    def _rows_or_sents(self, format: str) -> Iterator[Document | ListedSentence]:
        file, name = self._file, self.options.text_column
        if format == "jsonl" and not self.options.group_column:
            for number, item in json_objects(file):
                if lists_words(item, name):
                    yield from json_sents(file, number, item, None, wants_tags=False)
                else:
                    yield Document(json_cell(file, number, item, name), item)
        elif format in formats.TABLES:
            yield from (Document(text, row) for _, (text,), row in self._rows(format, [name]))
        else:
            yield from self._listed_sents(format, wants_tags=False)

    def _listed_sents(self, format: str, wants_tags: bool) -> Iterator[ListedSentence]:
        file = self._file
        match format:
            case "conllu":
                yield from conllu_sents(file, None)
            case "cohorts":
                yield from cohort_sents(
                    file, wants_tags, self.options.learned_column == WHOLE_READINGS
                )
            case "columns":
                yield from column_sents(file, self._tag_column, self.options.columns, wants_tags)
            case "jsonl":
                for number, item in json_objects(file):
                    yield from json_sents(file, number, item, self._tag_column, wants_tags)
            case "csv":
                yield from self._tagged_cells()
            case _:
                yield from word_tag_sents(file, "/" if format == "tagged" else "_")

    def _tagged_cells(self) -> Iterator[ListedSentence]:
        """The word/TAG text in a table's column `tagged`, or in its only column."""
        file = self._file
        header = find_header(file, lambda keys: "tagged" in keys) or given_header(file, ["tagged"])
        name = newest_name(next(n for n in header.names if column_key(n) == "tagged"), header.names)
        table = TableReader(file, header, [name], is_tsv=self._format == "tsv", trust_quotes=True)
        for number, cells in table:
            for line in cells[table.places[0]].split("\n"):
                yield word_tag_sent(file, [(number, line)])

    def _rows(self, format: str, wanted: list[str]) -> Iterator[_Row]:
        file, options = self._file, self.options
        names = [*wanted, options.group_column] if options.group_column else wanted
        if format == "jsonl":
            rows: Iterator[_Row] = (
                (
                    number,
                    [json_cell(file, number, item, name, name in wanted[1:]) for name in names],
                    item,
                )
                for number, item in json_objects(file)
            )
        else:
            table = self._table(format, names)
            keys, places = _distinct(table.names), table.places
            rows = (
                (number, [*map(cells.__getitem__, places)], dict(zip(keys, cells, strict=False)))
                for number, cells in table
            )
        return self._with_groups(rows) if options.group_column else rows

    def _table(self, format: str, wanted: list[str]) -> TableReader:
        file, options = self._file, self.options
        header = (
            given_header(file, options.columns) if options.columns else named_header(file, wanted)
        )
        is_tsv = format == "tsv"
        return TableReader(file, header, wanted, options.label_column, is_tsv, options.trust_quotes)

    def _with_groups(self, rows: Iterable[_Row]) -> Iterator[_Row]:
        for number, (*cells, group), columns in rows:
            if not group.strip() and "".join(cells).strip():
                raise self._file.error(number, "the group is empty; give the row one, or remove it")
            self._file.group = group.strip()
            yield number, cells, columns

    def _some[Item](self, items: Iterable[Item], what: str) -> Iterator[Item]:
        is_empty = True
        for item in items:
            is_empty = False
            yield item
        if is_empty:
            raise self._file.error(None, f"it has no {what}")


def _distinct(names: list[str]) -> list[str]:
    """The names of a table's columns, as keys for a dict."""
    keys: dict[str, None] = {}
    for name in names:
        while name in keys:
            name += REPEATED
        keys[name] = None
    return list(keys)
