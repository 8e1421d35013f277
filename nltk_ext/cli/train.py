"""`nltk-ext train`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click

from nltk_ext.cli.inputs import LABELS, TABLE, Inputs, reading_options, with_progress
from nltk_ext.cli.models import (
    CLASSIFIER,
    LANGUAGE_MODEL,
    MORPHOLOGICAL,
    NONE,
    TAGGER,
    check_options,
    load_model,
    methods_of,
    read_beside_data,
    trainer,
)
from nltk_ext.cli.outputs import file_to_write, warn, writing
from nltk_ext.cli.startup import ModelCommand
from nltk_ext.core.files import format_suffix
from nltk_ext.core.files.opening import descriptor_of
from nltk_ext.core.preparation import WHOLE_READINGS, SentenceStream
from nltk_ext.core.table import one_line
lazy from nltk_ext.cg import Grammar
lazy from nltk_ext.corpus.readers.data_source import DocumentMaker
lazy from nltk_ext.corpus.readers.labels import LabelSpellings, labels_in

type _Decorator = Callable[[Any], Any]
_FROM_ONE = click.IntRange(1)
_LABELS_SHOWN = 10
_NO_SENTENCES = "the input has no sentences"
_SIZE = "{:,} sentences ({:,} words)"


def _together(*decorators: _Decorator) -> _Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _basics(kind: str) -> _Decorator:
    names = methods_of(kind)
    return _together(
        click.argument("data", nargs=-1),
        file_to_write("-o", "--output", required=True, help="The model file to write."),
        click.option(
            "--method",
            type=click.Choice(names, case_sensitive=False),
            default=names[0],
            metavar="NAME",
            help=f"One of {', '.join(names)}. [default: the first]",
        ),
    )


def _counts(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    try:
        return text and [int(count) for count in text.split(",")]
    except ValueError:
        raise click.BadParameter("expected a number for each order, such as 1,1,2") from None


def _alpha(text: str) -> float | str:
    try:
        return text if text == "auto" else float(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a number, or auto") from None


def _lengths(text: str) -> tuple[int, int] | str:
    if not (found := re.fullmatch(r"(\d{1,9})(?:[-,](\d{1,9}))?", text)) and text != NONE:
        raise ValueError(f"expected the shortest length and the longest, such as 3-5, or {NONE}")
    return (int(found[1]), int(found[2] or found[1])) if found else NONE


_CLASSIFIER_OPTIONS: dict[str, dict[str, Any]] = {
    "--alpha": {"type": _alpha, "metavar": "X", "help": "Add this to each count, or choose: auto."},
    "--char-ngrams": {"type": _lengths, "metavar": "3-5", "help": "Add parts of words, or none."},
    "--class-weights": {"type": click.Choice(["balanced", NONE]), "help": "Favour rare labels."},
    "--binary": {"is_flag": True, "help": "Count a word once per document."},
    "--ngrams": {"type": _FROM_ONE, "help": "2 adds bigrams to the words, and so on."},
    "--priors": {"type": click.Choice(["uniform"]), "help": "Ignore the labels' sizes."},
    "--min-count": {"type": _FROM_ONE, "help": "Keep the features counted so often."},
    "--max-features": {"type": _FROM_ONE, "help": "Keep so many, the best by --select-by."},
    "--select-by": {"type": click.Choice(["frequency", "chi2", "mutual_information"])},
    "--characters": {"is_flag": True, "help": "language-model: model characters, not words."},
}
_TAGGER_OPTIONS: dict[str, dict[str, Any]] = {
    "--epochs": {"type": _FROM_ONE, "help": "weighted, morphological: passes over the text."},
    "--max-rules": {"type": click.IntRange(0), "help": "brill: learn at most so many."},
    "--caution": {"type": float, "help": "constraint: more gives fewer, safer rules."},
}
_ORDER_OPTION = {"--order": {"type": _FROM_ONE, "help": "The n of the n-grams. [default: 3]"}}


def _options(table: dict[str, dict[str, Any]], **more: Any) -> _Decorator:
    return _together(*(click.option(name, **settings, **more) for name, settings in table.items()))


repeatable_options = _options(_CLASSIFIER_OPTIONS | _TAGGER_OPTIONS | _ORDER_OPTION, multiple=True)


@click.group()
def train() -> None:
    """Learn a model from files, standard input or an NLTK corpus.

    Example: nltk-ext train classifier reviews.csv -o reviews.model
    """


@train.command(cls=ModelCommand)
@_basics(CLASSIFIER)
@_options(_CLASSIFIER_OPTIONS | _ORDER_OPTION)
@click.option("--calibrate", metavar="DATA", help="Fit the probabilities to this held-out data.")
@reading_options(*TABLE, *LABELS, "part")
def classifier(
    data: tuple[str, ...], output: Path, method: str, calibrate: str | None, **options: Any
) -> None:
    """Learn to label texts.

    DATA is CSV, TSV or JSON lines with the columns text and label, a folder with a folder for each
    label, or an NLTK corpus such as movie_reviews. The method best tries a few models by
    cross-validation. With several labels to a text, as in reuters or in JSON lists, each label gets
    a classifier of its own.

    Example: nltk-ext train classifier reviews.csv -o reviews.model
    """
    inputs = _inputs(data, options, output)
    check_options(method, options)
    document, spellings = DocumentMaker(None), LabelSpellings()
    held_out = calibrate and inputs.held_out(calibrate, "--calibrate")
    pairs = iter(with_progress(inputs.labeled(spellings), "documents"))
    first = list(islice(pairs, 1))
    has_sets = any(isinstance(label, frozenset) for _, label in first)
    if has_sets and held_out:
        raise click.UsageError("--calibrate is for texts that have one label each")
    labels: Counter[Any] = Counter()
    total = 0

    def counted() -> Iterator[tuple[Any, Any]]:
        nonlocal total
        for text, label in chain(first, pairs):
            if isinstance(label, frozenset) != has_sets:
                raise click.ClickException(
                    "only some sources have sets of labels; give --multi-label"
                )
            for each in label if has_sets else (label,):
                labels[each] += 1
            total += 1
            yield document(text), label

    model = trainer(method, options, has_sets)(counted())
    if len(labels) == 1 and labels.total() == total:
        warn(f"every document has the label {next(iter(labels))!r}, so every text will get it")
    elif len(labels) == labels.total() > _LABELS_SHOWN:
        warn("no two documents have the same label; is --label-column right?")
    elif not has_sets and (joined := _joined_label(labels)):
        warn(f"{joined!r} is read as one label; if it is several, give --multi-label")
    if held_out:
        model.calibrate((document(text), label) for text, label in held_out.labeled(spellings))
    model.save(output)
    ranked = sorted(labels.items(), key=lambda item: (-item[1], item[0]))
    sizes = [f"{one_line(label)} {count:,}" for label, count in ranked[:_LABELS_SHOWN]]
    sizes += [f"{len(labels) - len(sizes):,} more labels"] * (len(labels) > len(sizes))
    if (table := getattr(model, "candidates", None)) is not None:
        click.echo(table if table else table.title, err=descriptor_of(output) == 1)
    _report(model, output, f"{total:,} documents ({', '.join(sizes)})")


@train.command(cls=ModelCommand)
@_basics(TAGGER)
@_options(_TAGGER_OPTIONS | _ORDER_OPTION)
@click.option(
    "--seed", type=click.IntRange(0), help="weighted, morphological: for the sentences' order."
)
@click.option("--analyser", metavar="FILE", help="morphological: an analyser's output, as cohorts.")
@click.option("--grammar", metavar="FILE", help="constraint: CG-3 rules to extend.")
@click.option(
    "--resolver", metavar="FILE", help="constraint: a tagger's model, for what stays ambiguous."
)
@file_to_write("--save-grammar", help="constraint: also write the rules, as CG-3.")
@reading_options("tagset", "tag_column", "columns", "part")
def tagger(
    data: tuple[str, ...], output: Path, method: str, save_grammar: Path | None, **options: Any
) -> None:
    """Learn to tag words.

    DATA is word/TAG or word_TAG text, a word and its tags on each line, CoNLL-U, anything that
    `nltk-ext tag` writes, or an NLTK corpus such as brown or brown:news.

    Example: nltk-ext train tagger brown --tagset universal -o brown.model
    """
    inputs = _inputs(data, options, output)
    check_options(method, options)
    if save_grammar and method != "constraint":
        raise click.UsageError(f"--save-grammar is not an option of {method}")
    if options["grammar"]:
        options["grammar"] = read_beside_data(
            partial(Grammar.fromfile, options["grammar"]), inputs.encoding
        )
    if options["resolver"]:
        options["resolver"] = load_model(options["resolver"], TAGGER)
    if options["analyser"]:
        stream = Inputs([options["analyser"]], {"format": "cohorts", "encoding": inputs.encoding})
        options["analyser"] = stream.cohorts()
    if method == MORPHOLOGICAL:
        inputs.how["learned_column"] = WHOLE_READINGS
    sents = _Counted(inputs.tagged_sents())
    model = trainer(method, options)(iter(sents))
    model.save(output)
    if save_grammar:
        with writing(save_grammar) as sink:
            sink.write_lines([model.grammar.text.rstrip("\n")])
    _report(model, output, str(sents))


@train.command(cls=ModelCommand)
@_basics(LANGUAGE_MODEL)
@_options(_ORDER_OPTION)
@click.option("--held-out", metavar="DATA", help="Tune the parameters on this other text.")
@click.option("--unk-cutoff", type=_FROM_ONE, help="Words seen fewer times become <UNK>.")
@click.option("--unk-label", metavar="WORD", help="The text's own unknown word, such as <unk>.")
@click.option(
    "--min-counts", metavar="1,1,2", callback=_counts, help="Drop each order's rarer n-grams."
)
@click.option("--discount", type=float, help="kneser-ney, absolute-discounting: D.")
@click.option("--k", type=_FROM_ONE, help="katz: trust the counts above this. [default: 5]")
@click.option("--gamma", type=float, help="lidstone: add this to each count. [default: 0.01]")
@click.option("--alpha", type=float, help="stupid-backoff: the factor. [default: 0.4]")
@reading_options(*TABLE, "split", "lower", "part")
def lm(data: tuple[str, ...], output: Path, method: str, **options: Any) -> None:
    """Learn an n-gram language model.

    DATA is text with a sentence on each line and spaces between the words (for raw text, give
    --split sentences), a table, tagged text or an NLTK corpus. An output whose name ends in .arpa
    is written as ARPA. The model remembers --split and --lower.

    Example: nltk-ext train lm brown --lower --method katz --order 2 -o brown.model
    """
    inputs = _inputs(data, options, output)
    check_options(method, options)
    sents = inputs.training_sents(shows_progress=True)
    if options["held_out"]:
        held_out = inputs.held_out(options["held_out"], "--held-out")
        options["held_out"] = list(held_out.training_sents())
    if (first := next(filter(None, sents.unsplit), None)) is None:
        raise click.ClickException(_NO_SENTENCES)
    all_sents = SentenceStream(chain([first], sents.unsplit), sents.preparation)
    model = trainer(method, options)(all_sents)
    (model.save_arpa if format_suffix(output) == ".arpa" else model.save)(output)
    _report(model, output, _SIZE.format(*model.counts.text_size()))


def _joined_label(labels: Counter[Any]) -> str | None:
    """A label that seems to be a list, or to be made of other labels."""
    for label in map(str, labels):
        parts = labels_in(label, None)
        if len(parts) > 1 and (label[0] == "[" or not labels.keys().isdisjoint(parts)):
            return label
    return None


def _inputs(data: tuple[str, ...], options: dict[str, Any], output: Path | None) -> Inputs:
    if output is None:
        raise click.UsageError("a model cannot go to standard output; give -o a file's name")
    return Inputs(data, options)


class _Counted:
    """Sentences that are counted as they pass."""

    def __init__(self, sents: Iterable[list[Any]]) -> None:
        self._sents, self._count, self._words = sents, 0, 0

    def __iter__(self) -> Iterator[list[Any]]:
        for sent in with_progress(self._sents, "sentences"):
            self._count += 1
            self._words += len(sent)
            yield sent
        if not self._count:
            raise click.ClickException(_NO_SENTENCES)

    def __str__(self) -> str:
        return _SIZE.format(self._count, self._words)


def _report(model: object, output: Path, data: str) -> None:
    click.echo(f"Trained {type(model).__name__} on {data}", err=descriptor_of(output) == 1)
