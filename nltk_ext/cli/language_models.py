"""`nltk-ext score` and `nltk-ext generate`."""

import math
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from unicodedata import normalize

import click

from nltk_ext.cli.inputs import TABLE, Inputs, reading_options, with_progress
from nltk_ext.cli.models import LANGUAGE_MODEL, load_model, model_option
from nltk_ext.cli.outputs import check_output, json_line, output_option, suffix_of, writing
from nltk_ext.cli.startup import ModelCommand

_model_option = model_option("A language model, or an ARPA file named .arpa or .arpa.gz.")


@click.command(cls=ModelCommand)
@click.argument("data", nargs=-1)
@_model_option
@output_option
@click.option(
    "--to",
    type=click.Choice(["scores", "jsonl"]),
    help="A number on each line; or JSON with the words, the score, the perplexity and the unknown "
    "words. [default: scores, or jsonl for -o NAME.jsonl]",
)
@reading_options(*TABLE, "split", "lower")
def score(
    data: tuple[str, ...], model_path: str, output: Path | None, to: str | None, **options: Any
) -> None:
    """Give each sentence's probability, as its logarithm to base 2.

    DATA is files, folders or NLTK corpora; without it, standard input is read. By default,
    --split and --lower are as in training. For the perplexity of a whole text, use
    `nltk-ext evaluate`.

    Example: echo "the jury said" | nltk-ext score -m brown.model
    """
    check_output(output, [*data, model_path])
    model = load_model(model_path, LANGUAGE_MODEL)
    inputs = Inputs(data, options)
    inputs.prepare_for({model_path: model})
    as_json = to == "jsonl" or (not to and suffix_of(output) == ".jsonl")

    def answer(sents: list[list[str]]) -> None:
        if as_json:
            write(_json_lines(model, sents))
        else:
            scored = zip(sents, model.logscore_sents(sents), strict=True)
            write([f"{bits:.6f}" if sent else "" for sent, bits in scored])

    with writing(output, as_json) as write:
        inputs.in_batches(with_progress(inputs.read("sents"), "sentences", not output), len, answer)


def _json_lines(model: Any, sents: list[list[str]]) -> Iterable[str]:
    vocab, padding = model.vocab, model.padding
    pads = padding.right + padding.left * padding.predicts_start
    for sent, bits in zip(sents, model.logscore_sents(sents), strict=True):
        own_pads = (sent[:1] == ["<s>"]) + (sent[-1:] == ["</s>"])
        entropy = -bits / max(len(sent) - own_pads + pads, 1)
        yield json_line(  # JSON has no infinity
            {
                "words": sent,
                "logscore": bits if sent and math.isfinite(bits) else None,
                "perplexity": 2**entropy if sent and entropy < 1024 else None,
                "unknown": [word for word in sent if word not in vocab],
            }
        )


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
def generate(
    start: tuple[str, ...],
    model_path: str,
    output: Path | None,
    count: int,
    seed: int | None,
    max_words: int,
) -> None:
    """Draw sentences from a language model, each beginning with the words of START.

    Example: nltk-ext generate -m brown.model -n 5 --seed 1 the jury
    """
    check_output(output, [model_path])
    model = load_model(model_path, LANGUAGE_MODEL)
    words, generator = _words(" ".join(start), model.preparation), random.Random(seed)
    with writing(output) as write:
        for _ in range(count):
            write([" ".join(model.generate_sentence(words, generator, max_words=max_words))])


def _words(text: str, preparation: Any) -> list[str]:
    from nltk_ext.corpus.tokenizing import split_lines

    (words,) = split_lines(
        [normalize("NFC", text)], preparation.split.replace("sentences", "lines")
    )
    return [word.lower() if preparation.lower else word for word in words]
