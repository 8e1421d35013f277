"""The options that say how to read data, and reading it a batch at a time."""

import io
import select
import sys
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import chain, cycle
from typing import Any, TypeVar

import click

from nltk_ext.core.unsplit import LineOrWords, UnsplitSents

_Command = TypeVar("_Command", bound=Callable[..., Any])

_BATCH = 1 << 16  # words or characters
_PATIENCE = 0.02  # seconds without input, after which what has come is answered
_TENTHS: dict[str, Container[int]] = {"train": range(8), "dev": [8], "test": [9]}
_OPTIONS: dict[str, dict[str, Any]] = {
    "format": {
        "type": click.Choice(["csv", "tsv", "jsonl", "text", "tagged", "conllu"]),
        "help": "The input's format, if its name does not tell.",
    },
    "encoding": {"metavar": "NAME", "help": "The input's encoding. [default: utf-8]"},
    "text_column": {"metavar": "NAME", "help": "A table's column of texts. [default: text]"},
    "label_column": {"metavar": "NAME", "help": "A table's column of labels. [default: label]"},
    "columns": {"metavar": "A,B,...", "help": "Name all the columns of a table with no header."},
    "split": {
        "type": click.Choice(["sentences", "lines", "spaces"]),
        "help": "Find the sentences and words of raw text; take each line for a sentence and find "
        "its words; or only split each line at its spaces.",
    },
    "tagset": {
        "type": click.Choice(["universal", "upos", "xpos"]),
        "help": "Map a corpus's tags to universal ones, or choose a CoNLL-U column. "
        "[default: the corpus's own, or upos]",
    },
    "lower": {"is_flag": True, "help": "Put the words in lower case."},
    "part": {
        "type": click.Choice(list(_TENTHS)),
        "help": "Of every ten items (of a label), read the first eight, the ninth or the tenth.",
    },
}
_ALWAYS = ("format", "encoding")
TABLE = ("text_column", "columns")


def reading_options(*names: str) -> Callable[[_Command], _Command]:
    """Give a command --format, --encoding and these others of the options that `Inputs` takes."""

    def decorate(command: _Command) -> _Command:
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
        self._on_pause: Callable[[], None] = lambda: None

    def other(self, name: str) -> "Inputs":
        """All of one more source, read in the same way."""
        return Inputs([name], {**self.how, "part": None})

    def read(self, kind: str) -> Iterator[Any]:
        """What the `DataSource` method called `kind` gives, for one source after another."""
        from nltk_ext.corpus.data_source import DataSource

        how = dict(self.how)
        part, lower = how.pop("part", None), how.pop("lower", False)
        sources = [DataSource(self._stdin() if n == "-" else n, **how) for n in self.names]
        items: Iterator[Any] = chain.from_iterable(getattr(own, kind)() for own in sources)
        if part:
            items = _part_of(filter(None, items), _TENTHS[part], by_label=kind == "labeled")
        return map(_lowered, items) if lower else items

    def sents(self, shows_progress: bool = False) -> UnsplitSents:
        """The sentences that have words, for a language model."""
        self.how.setdefault("split", "spaces")
        sents = self.read("unsplit_sents")
        return UnsplitSents(with_progress(sents, "sentences") if shows_progress else sents)

    def preparation(self) -> Any:
        """What a language model of these sentences must remember."""
        from nltk_ext.corpus.data_source import DataSource
        from nltk_ext.lm.preparation import Preparation

        is_raw = any(name != "-" and DataSource(name).is_raw_corpus() for name in self.names)
        split = self.how.get("split", "lines" if is_raw else "spaces")
        return Preparation(split, self.how.get("lower", False))

    def prepare_for(self, models: dict[str, Any]) -> None:
        """Read as these language models' training did, but for the options that were given."""
        own = {
            name: model.preparation._replace(
                **{option: self.how[option] for option in ("split", "lower") if option in self.how}
            )
            for name, model in models.items()
        }
        if len(ways := set(own.values())) > 1:
            listed = "; ".join(f"{name} with {way}" for name, way in own.items())
            raise click.ClickException(
                f"the models would predict different words, so cannot be compared: {listed}"
            )
        self.how |= ways.pop()._asdict()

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

    def _stdin(self) -> Any:
        if sys.stdin is None:
            raise click.UsageError("name a file or a corpus: there is no standard input")
        if sys.stdin.isatty():
            click.echo("Reading what you type; end with Ctrl-D.", err=True)
        return io.BufferedReader(_Watched(sys.stdin.buffer, lambda: self._on_pause()))


def _lowered(sent: LineOrWords) -> LineOrWords:
    return sent.lower() if isinstance(sent, str) else [word.lower() for word in sent]


def _part_of(items: Iterable[Any], tenths: Container[int], by_label: bool) -> Iterator[Any]:
    """Each label is counted apart, or labels that take turns would leave a part with just one."""
    places: dict[Any, Iterator[int]] = defaultdict(lambda: cycle(range(10)))
    return (item for item in items if next(places[by_label and item[1]]) in tenths)


class _Watched(io.RawIOBase):
    """A stream that calls a function before it waits for more."""

    name = "standard input"

    def __init__(self, stream: Any, on_pause: Callable[[], None]) -> None:
        self._stream, self._on_pause = stream, on_pause

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            is_ready = bool(select.select([self._stream], [], [], _PATIENCE)[0])
        except (OSError, TypeError, ValueError):  # it is in memory, or this is Windows
            is_ready = not self._stream.isatty()
        if not is_ready:
            self._on_pause()
        data = self._stream.read1(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def with_progress(items: Iterable[Any], unit: str, prints: bool = False) -> Iterable[Any]:
    """The items, counted on a terminal, unless the results that the command `prints` go there."""
    if not sys.stderr.isatty() or (prints and sys.stdout.isatty()):
        return items
    from tqdm import tqdm

    return tqdm(items, "reading", unit=f" {unit}", unit_scale=True, leave=False, delay=1)
