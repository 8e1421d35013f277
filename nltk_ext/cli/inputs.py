"""The options that say how to read data, and reading it a batch at a time."""

import sys
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, cycle
from typing import Any

import click

from nltk_ext.core.files.opening import check_not_output, identity_of
from nltk_ext.core.preparation import SPLITS, Preparation, SentenceStream
lazy from nltk_ext.core.progress import ProgressBar
lazy from nltk_ext.corpus.readers.data_file import ReadingOptions
lazy from nltk_ext.corpus.readers.data_source import open_source, tagged_sents, training_sents
lazy from nltk_ext.corpus.readers.tokenizers import Tokenizer

_BATCH = 1 << 16  # words or characters
_TENTHS: dict[str, Container[int]] = {"train": range(8), "dev": [8], "test": [9]}
FORMATS = ("csv", "tsv", "jsonl", "text", "tagged", "underscored", "columns", "conllu", "cohorts")
_OPTIONS: dict[str, dict[str, Any]] = {
    "format": {
        "type": click.Choice(FORMATS),
        "metavar": "NAME",
        "help": f"The input's format, if its name does not tell: {', '.join(FORMATS)}.",
    },
    "encoding": {"metavar": "NAME", "help": "The input's encoding. [default: utf-8]"},
    "text_column": {"metavar": "NAME", "help": "A table's column of texts. [default: text]"},
    "label_column": {"metavar": "NAME", "help": "A table's column of labels. [default: label]"},
    "multi_label": {
        "is_flag": True,
        "help": "A cell has any number of labels, with one of , ; | between them.",
    },
    "label_separator": {"metavar": "TEXT", "help": "As --multi-label, with this between them."},
    "columns": {"metavar": "A,B,...", "help": "Name all the columns of a table with no header."},
    "trust_quotes": {
        "is_flag": True,
        "help": "Read a quoted cell of several lines as one, even if they look like rows.",
    },
    "split": {
        "type": click.Choice(SPLITS),
        "metavar": "HOW",
        "help": "sentences: find the sentences and words of raw text. With the others, each line "
        "is a sentence. lines: find its words. spaces: split it at its spaces. characters: take "
        "each character. tokenize: as a classifier of strings does.",
    },
    "tagset": {
        "type": click.Choice(["universal", "upos", "xpos"]),
        "help": "Map a corpus's tags to universal ones, or choose a CoNLL-U column. "
        "[default: the corpus's own, or upos]",
    },
    "tag_column": {
        "metavar": "NAME",
        "help": "Of several columns of tags, the name of one or its number from 1. [default: 2]",
    },
    "group_column": {
        "metavar": "NAME",
        "help": "Keep the rows with one value in this column, such as an author, together.",
    },
    "lower": {"is_flag": True, "help": "Put the words in lower case."},
    "part": {
        "type": click.Choice(list(_TENTHS)),
        "help": "Of every ten items (of a label), read the first eight, the ninth or the tenth.",
    },
}
_ALWAYS = ("format", "encoding")
LABELS = ("label_column", "multi_label", "label_separator")
TABLE = ("text_column", "columns", "trust_quotes")


def reading_options[Command: Callable[..., Any]](*names: str) -> Callable[[Command], Command]:
    """Give a command --format, --encoding and these others of the options that `Inputs` takes."""

    def decorate(command: Command) -> Command:
        for name in reversed((*_ALWAYS, *names)):
            command = click.option(f"--{name.replace('_', '-')}", **_OPTIONS[name])(command)
        return command

    return decorate


class Inputs:
    """A command's files, folders and corpora, or else its standard input.

    :param options: the command's own. Those that are about reading are taken out.
    """

    def __init__(self, names: Sequence[Any], options: dict[str, Any]) -> None:
        self.names = list(names) or ["-"]
        self.how = {name: value for name in _OPTIONS if (value := options.pop(name, None))}
        self.split, self.lower, self.part = (
            self.how.pop(n, None) for n in ("split", "lower", "part")
        )
        self.encoding = self.how.get("encoding")
        self._on_pause: Callable[[], None] = lambda: None
        self._source: Any = None
        self._only_files: Container[Any] | None = None

    @cached_property
    def sources(self) -> list[Any]:
        """A reader for each name. None of their files may be an output."""
        options = ReadingOptions(**self.how, on_pause=lambda: self._on_pause())
        sources = [open_source(standard_input() if n == "-" else n, options) for n in self.names]
        for source in sources:
            for path in source.paths():
                check_not_output(path)
        return sources

    def read(
        self, items_of: Callable[[Any], Iterable[Any]], by_label: bool = False
    ) -> Iterator[Any]:
        """The items of one source after another, or of their --part."""

        def start(source: Any) -> Iterable[Any]:
            self._source = source
            return items_of(source)

        items: Iterator[Any] = chain.from_iterable(map(start, self.sources))
        if self.part:
            items = (item for item, part in in_parts(items, by_label) if part == self.part)
        if (files := self._only_files) is not None:
            items = (item for item in items if identity_of(self._source.path) in files)
        return items

    def group(self) -> Any:
        """The document, or the cell of --group-column, of the item that was last read."""
        return self._source.group

    def labeled(self, spellings: Any) -> Iterator[tuple[str, Any]]:
        """(text, label) pairs, with the texts as they are written."""
        return self.read(lambda source: source.labeled(spellings), by_label=True)

    def tagged_sents(self) -> Iterator[list[Any]]:
        """Sentences of (word, tag) pairs, for training."""
        return self.read(tagged_sents)

    def cohorts(self) -> Iterator[list[Any]]:
        """The sentences of a stream of cohorts, each as a list of those."""
        tokenizer = Tokenizer(Preparation())
        return (sent.cohorts for sent in self.read(lambda source: source.raw_sentences(tokenizer)))

    def training_sents(self, shows_progress: bool = False) -> SentenceStream:
        """The sentences for a language model. All the sources are split as the first raw one is."""
        if not self.split and any(getattr(s, "split", None) == "sentences" for s in self.sources):
            self.split = "sentences"

        def stream_of(source: Any) -> SentenceStream:
            return training_sents(source, self.split, bool(self.lower), default_split="spaces")

        first = stream_of(self.sources[0])
        sents = self.read(
            lambda source: (first if source is self.sources[0] else stream_of(source)).unsplit
        )
        shown = with_progress(sents, "sentences") if shows_progress else sents
        return SentenceStream(shown, first.preparation)

    def held_out(self, name: str, option: str) -> Inputs:
        """One more source, read in the same way. Of the training data, only --part dev will do."""
        other = Inputs([name], {**self.how, "split": self.split, "lower": self.lower})
        ours, theirs = self._identities(), other._identities()
        if name == "-" and "-" in self.names:
            raise click.UsageError(f"standard input cannot be both the training data and {option}")
        if ours.isdisjoint(theirs):
            return other
        if self.part not in ("train", "test") or not theirs <= ours or "-" in self.names:
            raise click.UsageError(
                f"{option} {name} has training data in it, so it is not held out; name other "
                "data, or give --part train to hold a tenth of the training files out"
            )
        other = Inputs(
            self.names, {**self.how, "split": self.split, "lower": self.lower, "part": "dev"}
        )
        other._only_files = None if theirs == ours else theirs
        return other

    def _identities(self) -> set[Any]:
        """The files that are read, by whatever names."""
        files = [path for source in self.sources for path in source.paths()]
        files += [sys.stdin] * ("-" in self.names)
        return {identity_of(file) or str(file) for file in files}

    def in_batches(
        self, items: Iterable[Any], size: Callable[[Any], int], answer: Callable[[list[Any]], None]
    ) -> None:
        """Call `answer` with a batch of `items` when it is full, and whenever the input pauses."""
        batch: list[Any] = []
        filled = 0

        def flush() -> None:
            nonlocal batch, filled
            full, batch, filled = batch, [], 0
            if full:
                answer(full)

        self._on_pause = flush
        for item in items:
            batch.append(item)
            if (filled := filled + size(item) + 1) >= _BATCH:
                flush()
        flush()


def standard_input() -> Any:
    """Standard input, as bytes."""
    if sys.stdin is None:
        raise click.UsageError("name a file or a corpus: there is no standard input")
    if sys.stdin.isatty():
        click.echo("Reading what you type; end with Ctrl-D.", err=True)
    return sys.stdin.buffer


def in_parts(items: Iterable[Any], by_label: bool) -> Iterator[tuple[Any, str]]:
    """Each item that is not empty, with its part.

    Each label is counted apart, or labels that take turns would leave a part with just one.
    """
    parts = [name for tenth in range(10) for name in _TENTHS if tenth in _TENTHS[name]]
    turns: dict[Any, Iterator[str]] = defaultdict(lambda: cycle(parts))
    return ((item, next(turns[by_label and _single(item[1])])) for item in items if item)


def _single(label: Any) -> Any:
    """Most sets of labels are rare, so all the items that have sets are counted together."""
    return None if isinstance(label, frozenset) else label


def passage_size(passage: Any) -> int:
    """About how many words a passage has."""
    size = 0
    for sent in passage.sents:
        size += len(sent) // 5 if type(sent) is str else len(sent.words)
    return size


def with_progress(items: Iterable[Any], unit: str, prints: bool = False) -> Iterable[Any]:
    """The items, counted on a terminal, unless the results that the command `prints` go there."""
    if not sys.stderr.isatty() or (prints and sys.stdout.isatty()):
        return items

    return ProgressBar(items, "reading", unit=f" {unit}", unit_scale=True, leave=False, delay=1)
