"""Users' files and NLTK's corpora as the data that models take. Each is read as it is used."""

from collections.abc import Iterator, Sequence
from typing import Any

from nltk.classify.api import MultiClassifierI

from nltk_ext.core.files import Source
from nltk_ext.core.preparation import WHOLE_READINGS, SentenceStream
from nltk_ext.corpus.readers import data_source
from nltk_ext.corpus.readers.data_file import ReadingOptions
from nltk_ext.corpus.readers.data_source import DocumentMaker, TaggedSent, open_source
from nltk_ext.corpus.readers.labels import LabelSpellings


def read_labeled(
    source: Source,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    text_column: str = "text",
    label_column: str = "label",
    columns: Sequence[str] | None = None,
    trust_quotes: bool = False,
    model: Any = None,
    multi_label: bool = False,
    label_separator: str | None = None,
) -> Iterator[tuple[Any, Any]]:
    """(text, label) pairs from a table, a folder for each label, or a corpus with categories.

    :param source: a path, an open file, or an NLTK corpus such as "names" or "brown:news,humor".
    :param format: such as "csv", "jsonl", "text", "tagged" or "conllu", if the name does not tell.
    :param columns: the names of all the columns, for a table that has no header.
    :param trust_quotes: read a quoted cell of several lines as one, even if they look like rows.
    :param model: a classifier, to get the documents and the labels as it knows them.
    :param multi_label: give each text a set of labels. JSON lists and reuters need not be told.
    :param label_separator: what stands between the labels in a cell, if not one of , ; and |.
    """
    how = format, encoding, text_column, label_column, columns, trust_quotes
    multi_label = multi_label or isinstance(model, MultiClassifierI)
    options = ReadingOptions(*how, multi_label=multi_label, label_separator=label_separator)
    data = open_source(source, options)
    pairs = data.labeled(LabelSpellings(() if model is None else model.labels()))
    if model is None and not data.is_normalized:
        return pairs
    document = DocumentMaker(model)
    return ((document(text), label) for text, label in pairs)


def read_texts(
    source: Source,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    text_column: str = "text",
    columns: Sequence[str] | None = None,
    trust_quotes: bool = False,
    model: Any = None,
) -> Iterator[Any]:
    """A text for each line of plain text, empty ones too, each row, or each file of a folder.

    :param model: a classifier, to get each text as the kind of document that it was trained on.
    """
    options = ReadingOptions(format, encoding, text_column, "label", columns, trust_quotes)
    data = open_source(source, options)
    texts = (document.text for document in data.documents())
    return texts if model is None and not data.is_normalized else map(DocumentMaker(model), texts)


def read_sents(
    source: Source,
    *,
    split: str | None = None,
    lower: bool | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    text_column: str = "text",
    columns: Sequence[str] | None = None,
    trust_quotes: bool = False,
    model: Any = None,
) -> Iterator[list[str]]:
    """Sentences as lists of words, from any source. Tagged text and corpora keep their own.

    A model that is trained on them remembers how they were made.

    :param split: "sentences", the default, finds the sentences and the words of raw text. With the
        others, each line or row is one sentence. "lines" finds its words, "spaces" splits it at
        its spaces, "characters" takes each character, and "tokenize" is as for a classifier.
    :param lower: put the words in lower case.
    :param model: a language model or a tagger, to get the words as its training had them.
    """
    options = ReadingOptions(format, encoding, text_column, "label", columns, trust_quotes)
    data = open_source(source, options)
    if model is None:
        return data_source.training_sents(data, split, bool(lower), default_split="sentences")
    tokenizer = data_source.tokenizer_for(model, split, lower)
    sents = data_source.prepared(data.raw_sentences(tokenizer), tokenizer)
    return SentenceStream(sents, tokenizer.preparation)


def read_tagged_sents(
    source: Source,
    *,
    tagset: str | None = None,
    tag_column: str | int | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    columns: Sequence[str] | None = None,
    model: Any = None,
) -> Iterator[TaggedSent]:
    """Sentences as lists of (word, tag) pairs, from tagged text in any format or a tagged corpus.

    :param tagset: "universal" maps a corpus's tags as NLTK does. For CoNLL-U, "xpos" takes that
        column, and anything else UPOS.
    :param tag_column: of several columns of tags, the name of one or its number from 1.
    :param model: a tagger, to get the words, and the column of CoNLL-U, that its training had.
    """
    options = ReadingOptions(
        format, encoding, columns=columns, tagset=tagset, tag_column=tag_column
    )
    if model is None:
        return data_source.tagged_sents(open_source(source, options))
    preparation = data_source.preparation_of(model)
    options.learned_column = preparation.tag_column
    return data_source.tagged_sents(open_source(source, options), preparation.normalize)


def read_readings(
    source: Source, *, format: str | None = None, encoding: str = "utf-8"
) -> Iterator[TaggedSent]:
    """Sentences as lists of (word, Reading) pairs, from CoNLL-U or from a stream of cohorts.

    A reading's tags are UPOS, each of the FEATS, and any XPOS after "XPOS=". Other formats have no
    lemmas, and give (word, tag) pairs.
    """
    options = ReadingOptions(format, encoding, learned_column=WHOLE_READINGS)
    return data_source.tagged_sents(open_source(source, options))
