"""`nltk-ext score` and `nltk-ext generate`."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, islice, pairwise
from pathlib import Path
from typing import Any

import click

from nltk_ext.cli.bare_tokens import check_for
from nltk_ext.cli.inputs import TABLE, Inputs, passage_size, reading_options, with_progress
from nltk_ext.cli.models import LANGUAGE_MODEL, load_model, model_option
from nltk_ext.cli.outputs import JSON_LINES_SUFFIXES, Output, output_option, writing
from nltk_ext.cli.rows import TableWriter, json_row
from nltk_ext.cli.startup import ModelCommand
from nltk_ext.core.files import format_suffix
lazy from nltk_ext.corpus.readers.data_source import tokenizer_for

_model_option = model_option("A language model's file, or an ARPA file.")
_JSON_FIELDS = ("words", "logscore", "perplexity", "unknown")


@click.command(cls=ModelCommand)
@click.argument("data", nargs=-1)
@_model_option
@output_option
@click.option(
    "--to",
    type=click.Choice(["scores", "table", "jsonl", "words"]),
    help="A number on each line; a header, and that number after the input's columns; JSON with "
    "those columns, the words, the score, the perplexity and the unknown words; or a row for each "
    "word, with the order that answered. [default: scores, or by -o's name: table for a table's "
    ".csv and .tsv, jsonl for .jsonl]",
)
@click.option("--no-bos", is_flag=True, help="Add no <s>: the words need not begin a sentence.")
@click.option("--no-eos", is_flag=True, help="Add no </s>: the words need not end a sentence.")
@reading_options(*TABLE, "split", "lower")
def score(
    data: tuple[str, ...],
    model_path: str,
    output: Path | None,
    to: str | None,
    no_bos: bool,
    no_eos: bool,
    **options: Any,
) -> None:
    """Give the probability of each sentence, or each row of a table, as its logarithm to base 2.

    DATA is files, folders or NLTK corpora; without it, standard input is read. By default,
    --split and --lower are as in training. For the perplexity of a whole text, use
    `nltk-ext evaluate`.

    Example: echo "the jury said" | nltk-ext score -m brown.model
    """
    inputs = Inputs(data, options)
    model = load_model(model_path, LANGUAGE_MODEL, inputs.encoding)
    tokenizer = tokenizer_for(model, inputs.split, inputs.lower)
    bare = check_for(model_path, model, tokenizer)
    to = to or ("jsonl" if format_suffix(output) in JSON_LINES_SUFFIXES else None)

    def answer(passages: list[Any]) -> None:
        sents = [tokenizer.words(sent) for passage in passages for sent in passage.sents]
        if bare:
            bare.check(sents)
        writer.write(passages, sents)

    with writing(output) as sink:
        writer = _ScoreWriter(model, sink, to, (not no_bos, not no_eos))
        passages = inputs.read(lambda source: source.passages(tokenizer))
        inputs.in_batches(with_progress(passages, "sentences", not output), passage_size, answer)
        if to == "table":
            writer.table.finish()


class _ScoreWriter:
    """Scores batches, and writes the answers in one layout. A row's sentences are added up."""

    def __init__(
        self, model: Any, output: Output, layout: str | None, pads: tuple[bool, bool]
    ) -> None:
        self._model, self._output, self._layout = model, output, layout
        self._pads, self._done = pads, 0
        self.table = TableWriter(output, ("logscore",))
        if layout == "words":
            output.write_rows([("text", "word", "logscore", "order", "known")])

    def write(self, passages: list[Any], sents: list[list[str]]) -> None:
        """Write the score of each passage. `sents` has the words of all their sentences."""
        if self._layout is None:
            is_table = self._output.is_spreadsheet and any(passage.columns for passage in passages)
            self._layout = "table" if is_table else "scores"
        if self._layout == "words":
            self._output.write_rows(self._word_rows(passages, iter(sents)))
            return
        totals, own_sents = self._model.logscore_sents(sents, *self._pads), [*zip(sents)]
        if any(passage.row for passage in passages):
            spans = [*pairwise(accumulate((len(passage.sents) for passage in passages), initial=0))]
            totals = [sum(totals[start:end]) for start, end in spans]
            own_sents = [sents[start:end] for start, end in spans]  # type: ignore[misc]
        if self._layout == "jsonl":
            self._output.write_lines(map(self._json_line, passages, own_sents, totals))
            return
        pairs = zip(own_sents, totals, strict=True)
        scores = [f"{bits:.6f}" if any(words) else "" for words, bits in pairs]
        if self._layout == "table":
            self.table.write([passage.with_text() for passage in passages], zip(scores))
        else:
            self._output.write_text(scores)

    def _word_rows(self, passages: list[Any], sents: Iterator[list[str]]) -> Iterator[list[str]]:
        for passage in passages:
            self._done += 1
            for sent in filter(None, islice(sents, len(passage.sents))):
                for word, bits, order, known in self._model.word_scores(sent, *self._pads):
                    yield [
                        str(self._done),
                        word,
                        f"{bits:.6f}",
                        str(order),
                        "yes" if known else "no",
                    ]

    def _json_line(self, passage: Any, sents: Sequence[list[str]], bits: float) -> str:
        vocab, padding = self._model.vocab, self._model.padding
        predictions = 0
        for sent in filter(None, sents):
            has_start, has_end = sent[0] == "<s>", sent[-1] == "</s>"
            predictions += len(sent) - has_start - has_end
            predictions += padding.left * padding.predicts_start * (self._pads[0] or has_start)
            predictions += padding.right * (self._pads[1] or has_end)
        entropy, words = -bits / max(predictions, 1), [*chain.from_iterable(sents)]
        answers = (  # JSON has no infinity
            words,
            bits if words and math.isfinite(bits) else None,
            2**entropy if words and entropy < 1024 else None,
            [word for word in words if word not in vocab],
        )
        if passage.row is None:
            return json_row(passage.columns or {}, _JSON_FIELDS, answers)
        return json_row(passage.columns, ("row", *_JSON_FIELDS), (passage.row, *answers))


@click.command(cls=ModelCommand)
@click.argument("start", nargs=-1)
@_model_option
@output_option
@click.option(
    "-n", "--count", default=1, type=click.IntRange(0), show_default=True, help="How many."
)
@click.option("--seed", type=int, help="Make the result repeatable.")
@click.option(
    "--max-words",
    default=100,
    type=click.IntRange(1),
    show_default=True,
    help="End a sentence after so many new words.",
)
@click.option("--encoding", metavar="NAME", help="An ARPA file's encoding. [default: utf-8]")
def generate(
    start: tuple[str, ...],
    model_path: str,
    output: Path | None,
    count: int,
    seed: int | None,
    max_words: int,
    encoding: str | None,
) -> None:
    """Draw sentences from a language model, each beginning with the words of START.

    Example: nltk-ext generate -m brown.model -n 5 --seed 1 the jury
    """
    model = load_model(model_path, LANGUAGE_MODEL, encoding)
    words, generator = tokenizer_for(model).words(" ".join(start)), random.Random(seed)
    between = "" if model.preparation.split == "characters" else " "
    with writing(output) as sink:
        for _ in range(count):
            sentence = model.generate_sentence(words, generator, max_words=max_words)
            sink.write_text([between.join(sentence)])
