"""A file, folder, stream or corpus, with its text prepared for training or for a model."""

import os
from collections.abc import Hashable, Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

from nltk_ext.core.errors import CorpusError, InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.files import Source
from nltk_ext.core.files.opening import is_path
from nltk_ext.core.preparation import AS_WRITTEN, Preparation, SentenceStream, marked
from nltk_ext.corpus.readers.data_file import DataFile, ReadingOptions
from nltk_ext.corpus.readers.folders import Folder
from nltk_ext.corpus.readers.items import ListedSentence
from nltk_ext.corpus.readers.named import NamedCorpus, is_corpus_name
from nltk_ext.corpus.readers.tokenizers import Tokenizer
lazy from nltk_ext.cg import Reading
lazy from nltk_ext.corpus.readers.tagger_tokenizer import TaggerTokenizer  # it brings the lexicon

type DataSource = DataFile | Folder | NamedCorpus
type TaggedSent = list[tuple[str, Any]]


def open_source(source: Source, options: ReadingOptions) -> DataSource:
    """The reader for a path, an open file, or the name of an NLTK corpus."""
    name: Any = source
    if not is_path(source):
        if not hasattr(source, "read"):
            demand = "a path, an open file or the name of an NLTK corpus"
            raise InvalidTypeError(f"the source must be {demand}, not {describe(source)}")
        return DataFile(source, options)
    # Unlike `os.path`, `pathlib` fails on a very long name, and takes "" for a folder.
    exists, is_folder = os.path.exists(name), os.path.isdir(name)  # noqa: PTH110, PTH112
    if exists and not is_folder:
        return DataFile(source, options)
    if not (exists or (isinstance(source, str) and is_corpus_name(source))):
        raise CorpusError(f"there is no file, folder or NLTK corpus {os.fspath(name)!r}")
    if options.group_column:
        raise InvalidValueError(f"{name} is not a table, so it has no column of groups")
    return (
        Folder(Path(name), options)
        if exists
        else NamedCorpus(name, options.tagset, options.multi_label)
    )


def preparation_of(model: Any) -> Preparation:
    """How to make words of text for a model, which may be a chain with one of NLTK's taggers."""
    members = getattr(model, "_taggers", [model])
    found = [member.preparation for member in members if hasattr(member, "preparation")]
    default = AS_WRITTEN._replace(split="sentences") if hasattr(model, "tag") else AS_WRITTEN
    return next((one for one in found if one.is_known), found[0] if found else default)


def tokenizer_for(model: Any, split: str | None = None, lower: bool | None = None) -> Tokenizer:
    """What reads text as the model's training did, but for the options that are given."""
    preparation = preparation_of(model)
    if split:
        # Only bare words are taken as written. To find words in raw text is to prepare it.
        normalize = preparation.normalize or (split != "spaces" and not preparation.is_known)
        preparation = preparation._replace(split=split, is_known=True, normalize=normalize)
    if lower is not None:
        preparation = preparation._replace(lower=lower)
    if not hasattr(model, "tag"):
        return Tokenizer(preparation)

    return TaggerTokenizer(preparation, model)


def training_sents(
    source: DataSource, split: str | None, lower: bool, default_split: str
) -> SentenceStream:
    """The sentences, marked with how they were made.

    :param default_split: for raw text, if no `split` is given. A corpus has a way of its own.
    """
    own_split = source.split if isinstance(source, NamedCorpus) else None
    if own_split == "sentences" and split in (None, "lines", "spaces"):
        split = own_split  # its lines are no sentences
    preparation = Preparation(split or own_split or default_split, lower, source.is_normalized)
    sents = source.raw_sentences(tokenizer := Tokenizer(preparation))
    first = list(islice(sents, isinstance(source, Folder)))  # its first file shows its format
    if source.has_own_words and not split:
        preparation = preparation._replace(split="spaces")
    return SentenceStream(prepared(chain(first, sents), tokenizer), preparation)


def prepared(sents: Iterator[Any], tokenizer: Tokenizer) -> Iterator[str | list[str]]:
    """The words of each sentence; or its line, if that only needs `str.split` to become them."""
    preparation = tokenizer.preparation
    if preparation.split != "spaces" or not preparation.normalize:
        return map(tokenizer.words, sents)
    case = str.lower if preparation.lower else str.strip
    return (
        case(normalize("NFC", sent.strip())) if isinstance(sent, str) else tokenizer.words(sent)
        for sent in sents
    )


def tagged_sents(source: DataSource, normalize: bool | None = None) -> Iterator[TaggedSent]:
    """The sentences as (word, tag) pairs, marked with how they were made."""
    normalize = source.is_normalized if normalize is None else normalize

    @cache
    def tokenizer(field: str | None) -> Tokenizer:
        return Tokenizer(Preparation("sentences", normalize=normalize, tag_column=field))

    return (word_tag_pairs(sent, tokenizer(source.tag_field)) for sent in source.tagged_sents())


def word_tag_pairs(sent: ListedSentence, tokenizer: Tokenizer) -> TaggedSent:
    """A sentence's words, as the tokenizer prepares them, each with its tag."""
    tags = sent.tags
    if not isinstance(next(filter(None, tags), ""), str):
        tags = [reading and _normalized(reading, tokenizer) for reading in tags]
    elif not "".join(filter(None, tags)).isascii():
        tags = [tag and tokenizer.normalized(tag) for tag in tags]
    return marked(zip(tokenizer.words(sent), tags, strict=True), tokenizer.preparation)


def _normalized(reading: Reading, tokenizer: Tokenizer) -> Reading:
    lemma = tokenizer.normalized(reading.lemma)
    return reading if lemma == reading.lemma else Reading(lemma, reading.tags)


class DocumentMaker:
    """Turns a text into the kind of document that a classifier was trained on.

    Without a classifier, the document is the text with its accents composed.
    """

    def __init__(
        self, classifier: Any, split: str | None = None, lower: bool | None = None
    ) -> None:
        self.kind = "string" if classifier is None else classifier.document_kind
        if self.kind == "featureset":
            raise InvalidValueError(
                "the model was trained on featuresets, so it needs your own function for them; "
                "use it from Python, or train on texts"
            )
        if self.kind == "string" and (split or lower):
            raise InvalidValueError(
                "--split and --lower are for a model of token lists, but this one takes strings"
            )
        is_text = self.kind == "string"
        self.tokenizer = (
            Tokenizer(Preparation()) if is_text else tokenizer_for(classifier, split, lower)
        )

    def __call__(self, text: str) -> str | list[Hashable]:
        tokenizer = self.tokenizer
        if self.kind == "string":
            return tokenizer.normalized(text)
        return [
            word for sentence in tokenizer.sentences(text) for word in tokenizer.words(sentence)
        ]
