"""NLTK's corpora by name, such as "brown" or "brown:news,fiction"."""

from collections.abc import Hashable, Iterator
from pathlib import Path, PurePath
from typing import Any

import nltk.corpus
from nltk.corpus import reader as readers
from nltk.corpus.util import LazyCorpusLoader
from nltk.tag.mapping import map_tag

from nltk_ext.core.errors import CorpusError, InvalidValueError
from nltk_ext.core.files.text_file import listed
from nltk_ext.core.memo import Memo
from nltk_ext.corpus.readers.items import Document, ListedSentence, Passage, RawSentence
from nltk_ext.corpus.readers.labels import LabelSpellings
from nltk_ext.corpus.readers.tokenizers import Tokenizer

_EMPTY_ELEMENT = "-NONE-"  # a treebank's traces are not words


def is_corpus_name(text: str) -> bool:
    """Whether NLTK has a reader of this name. The corpus need not be installed."""
    reader = getattr(nltk.corpus, text.partition(":")[0], None)
    return isinstance(reader, LazyCorpusLoader | readers.CorpusReader)


class NamedCorpus:
    """A corpus, or after a colon some of its categories, folders or files, read as a `DataFile`.

    :ivar split: "sentences" if its text is raw, and "spaces" if its words are apart.
    """

    is_normalized = False  # so that its words are those that NLTK gives
    tag_field = None
    group: Hashable = None

    def __init__(self, text: str, tagset: str | None = None, multi_label: bool = False) -> None:
        self._tagset, self._multi_label = tagset, multi_label
        self.name, _, parts = text.partition(":")
        self._reader: Any = getattr(nltk.corpus, self.name)
        package = vars(self._reader).get("__name__", self.name).partition("/")[0]
        try:
            self._files: list[str] = self._reader.fileids()
        except LookupError as error:
            raise CorpusError(
                f"the corpus {self.name} is not installed; run: nltk-ext data {package}"
            ) from error
        self.has_own_words = not self._is(readers.PlaintextCorpusReader)
        self.split = "spaces" if self.has_own_words else "sentences"
        if parts:
            chosen = (file for part in parts.split(",") for file in self._files_of(part.strip()))
            self._files = list(dict.fromkeys(chosen))

    def _files_of(self, part: str) -> list[str]:
        categories = self._reader.categories() if self._is(readers.CategorizedCorpusReader) else []
        if part in categories:
            return list(self._reader.fileids(part))
        if files := [f for f in self._files if part in (f, f.rpartition(".")[0], f.split("/")[0])]:
            return files
        choices = listed(categories or self._files, most=15)
        raise CorpusError(f"{self.name} has no category or file {part!r}; it has {choices}")

    def _each_file(self) -> Iterator[str]:
        for file in self._files:
            self.group, self._file = (self.name, file), file
            yield file

    @property
    def path(self) -> Path:
        """The file that the last item was in."""
        return Path(str(self._reader.root), self._file)

    def paths(self) -> list[Path]:
        """All the files that are read."""
        return [Path(str(self._reader.root), file) for file in self._files]

    def _is(self, kind: type) -> bool:
        return isinstance(self._reader, kind)

    def _lacks(self, what: str) -> InvalidValueError:
        return InvalidValueError(f"the corpus {self.name} has no {what}")

    def documents(self, with_columns: bool = False) -> Iterator[Document]:
        """Each file's text; or each sentence, word or context, in a corpus that lists those."""
        return (Document(text) for file in self._each_file() for text in self._texts_of(file))

    def _texts_of(self, file: str) -> list[str]:
        if self._is(readers.SensevalCorpusReader):
            return [_context(instance) for instance in self._reader.instances(file)]
        if self._is(readers.WordListCorpusReader):
            return [word.strip() for word in self._reader.words(file)]
        if self._is(readers.CategorizedSentencesCorpusReader):
            return [" ".join(sent) for sent in self._reader.sents(file)]
        if self._is(readers.PlaintextCorpusReader):
            return [self._reader.raw(file)]
        if not hasattr(self._reader, "tagged_sents"):
            raise self._lacks("running text that can be read by name")
        return [" ".join(word for sent in self._tagged(file) for word, _ in sent)]

    def labeled(self, spellings: LabelSpellings) -> Iterator[tuple[str, Hashable]]:
        """Each text, with its category, its sense, or the name of its word list.

        If any file has several categories, as in reuters, then each text has a set of them.
        """
        is_categorized = self._is(readers.CategorizedCorpusReader)
        sizes = (len(self._reader.categories(file)) for file in self._files if is_categorized)
        has_sets = self._multi_label or any(size != 1 for size in sizes)
        for file in self._each_file():
            if self._is(readers.SensevalCorpusReader):
                for item in self._reader.instances(file):
                    yield _context(item), frozenset(item.senses) if has_sets else item.senses[0]
            else:
                labels = [spellings.of_cell.get(name, name) for name in self._labels_of(file)]
                label = frozenset(labels) if has_sets else labels[0]
                yield from ((text, label) for text in self._texts_of(file))

    def _labels_of(self, file: str) -> list[str]:
        if self._is(readers.WordListCorpusReader):
            return [PurePath(file).stem]
        if not self._is(readers.CategorizedCorpusReader):
            raise self._lacks("labels")
        return list(map(str, self._reader.categories(file)))

    def raw_sentences(self, tokenizer: Tokenizer) -> Iterator[RawSentence]:
        """The corpus's own sentences, or else those of its raw text."""
        if hasattr(self._reader, "tagged_sents"):
            return self.tagged_sents()
        texts = (document.text for document in self.documents())
        if self.has_own_words:
            return (ListedSentence(x.split(), []) for text in texts for x in text.splitlines())
        if tokenizer.preparation.split in ("lines", "spaces"):  # a line of it is no sentence
            tokenizer = Tokenizer(tokenizer.preparation._replace(split="sentences"))
            sents = (sentence for text in texts for sentence in tokenizer.sentences(text))
            return (ListedSentence(tokenizer.words(sentence), []) for sentence in sents)
        return (sentence for text in texts for sentence in tokenizer.sentences(text))

    def passages(self, tokenizer: Tokenizer) -> Iterator[Passage]:
        return (Passage([sentence]) for sentence in self.raw_sentences(tokenizer))

    def tagged_sents(self) -> Iterator[ListedSentence]:
        """The sentences with the corpus's own tags, or with NLTK's universal ones."""
        if not hasattr(self._reader, "tagged_sents"):
            raise self._lacks("tagged sentences")
        if self._tagset not in (None, "universal"):
            cause = f"the tagset {self._tagset} is for CoNLL-U, and {self.name} is not"
            raise InvalidValueError(cause)
        tags: Memo[Any, Any] = Memo(lambda t: (t and self._tagset and self._universal_tag(t)) or t)
        return (
            ListedSentence([pair[0] for pair in sent], [tags[pair[1]] for pair in sent])
            for file in self._each_file()
            for sent in self._tagged(file)
        )

    def _tagged(self, file: str) -> Iterator[list[tuple[str, Any]]]:
        for sent in self._reader.tagged_sents(file):
            if words := [pair for pair in sent if pair[1] != _EMPTY_ELEMENT]:
                yield words

    def _universal_tag(self, tag: str) -> str:
        tagset = getattr(self._reader, "_tagset", None) or "unknown"
        if tagset == "unknown":
            raise self._lacks("mapping to universal tags")
        try:
            return str(map_tag(tagset, "universal", tag))
        except (LookupError, OSError) as error:
            raise CorpusError(
                f"NLTK has no mapping from the tags of {self.name} to universal ones; "
                "those that exist come with: nltk-ext data universal_tagset"
            ) from error


def _context(instance: Any) -> str:
    return " ".join(token if isinstance(token, str) else token[0] for token in instance.context)
