"""Users' files and NLTK's corpora as the data that models take. Each is read as it is used."""

from collections.abc import Iterator, Sequence

from nltk_ext.core.unsplit import UnsplitSents
from nltk_ext.corpus.data_source import DataSource
from nltk_ext.corpus.tagged_files import TaggedSent
from nltk_ext.corpus.text_files import Source


def read_labeled(
    source: Source,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    text_column: str = "text",
    label_column: str = "label",
    columns: Sequence[str] | None = None,
) -> Iterator[tuple[str, str]]:
    """(text, label) pairs from a table, a folder for each label, or a corpus with categories.

    :param source: a path, an open file, or an NLTK corpus such as "names" or "brown:news,humor".
    :param format: "csv", "tsv", "jsonl", "text", "tagged" or "conllu", if the name does not tell.
    :param columns: the names of all the columns, for a table that has no header.
    """
    return DataSource(source, format, encoding, text_column, label_column, columns).labeled()


def read_texts(
    source: Source,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    text_column: str = "text",
    columns: Sequence[str] | None = None,
) -> Iterator[str]:
    """A text for each line of plain text, empty ones too, each row, or each file of a folder."""
    documents = DataSource(source, format, encoding, text_column, columns=columns).documents()
    return (document.text for document in documents)


def read_sents(
    source: Source,
    *,
    split: str = "sentences",
    format: str | None = None,
    encoding: str = "utf-8",
    text_column: str = "text",
    columns: Sequence[str] | None = None,
) -> Iterator[list[str]]:
    """Sentences as lists of words, from any source. Tagged text and corpora keep their own.

    :param split: "sentences" finds the sentences and the words of raw text. With "lines", each line
        or row is one sentence; with "spaces", its words are also already apart.
    """
    data = DataSource(source, format, encoding, text_column, columns=columns, split=split)
    return UnsplitSents(data.unsplit_sents())


def read_tagged_sents(
    source: Source,
    *,
    tagset: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
) -> Iterator[TaggedSent]:
    """Sentences as lists of (word, tag) pairs, from word/TAG text, CoNLL-U or a tagged corpus.

    :param tagset: "universal" maps a corpus's tags as NLTK does. For CoNLL-U, "xpos" takes that
        column, and anything else UPOS.
    """
    return DataSource(source, format, encoding, tagset=tagset).tagged_sents()
