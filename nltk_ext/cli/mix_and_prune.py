"""`nltk-ext mix` and `nltk-ext prune`, which make a new language model from finished ones."""

from pathlib import Path
from typing import Any

import click

from nltk_ext.cli.bare_tokens import check_for
from nltk_ext.cli.inputs import TABLE, Inputs, reading_options, with_progress
from nltk_ext.cli.models import LANGUAGE_MODEL, load_model, model_option
from nltk_ext.cli.outputs import file_to_write
from nltk_ext.cli.startup import ModelCommand
from nltk_ext.core.files import format_suffix
from nltk_ext.core.files.opening import descriptor_of
from nltk_ext.core.table import one_line
lazy from nltk_ext.corpus.readers.data_source import tokenizer_for
lazy from nltk_ext.lm import Mixture

_output_option = file_to_write(
    "-o", "--output", required=True, help="The model file to write; ARPA if it ends in .arpa."
)


def _weights(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    try:
        return None if text is None else [float(weight) for weight in text.split(",")]
    except ValueError:
        raise click.BadParameter("expected a number for each model, such as 0.7,0.3") from None


@click.command(cls=ModelCommand)
@click.argument("models", nargs=-1, required=True)
@_output_option
@click.option("--weights", metavar="0.7,0.3", callback=_weights, help="[default: equal ones]")
@click.option("--held-out", metavar="DATA", help="Find the weights that suit this text best.")
@reading_options(*TABLE, "split", "lower", "part")
def mix(
    models: tuple[str, ...],
    output: Path | None,
    weights: list[float] | None,
    held_out: str | None,
    **options: Any,
) -> None:
    """Interpolate language models.

    MODELS are model files or ARPA files, of any orders and vocabularies. The held-out text is read
    as their training text was, unless you give --split or --lower.

    Example: nltk-ext mix news.model web.arpa --held-out mine.txt -o mixed.model
    """
    output = _required(output)
    if weights and held_out:
        raise click.UsageError("give --weights or --held-out, not both")
    if weights and len(weights) != len(models):
        raise click.UsageError(f"there are {len(models)} models, but {len(weights)} weights")
    if not held_out and (unused := [n for n in options if options[n] and n != "encoding"]):
        raise click.UsageError(f"--{unused[0].replace('_', '-')} is for reading --held-out")
    inputs = Inputs([held_out], options)
    loaded = [load_model(path, LANGUAGE_MODEL, inputs.encoding) for path in models]
    mixture = Mixture(loaded, weights or [1 / len(loaded)] * len(loaded))
    report = []
    if held_out:
        sents = _sentences(inputs, mixture)
        mixture = Mixture.train(loaded, sents)
        report = [f"Perplexity on the held-out text: {mixture.perplexity_sents(sents):.2f}"]
    shares = zip(mixture.weights, models, strict=True)
    _save(
        mixture, output, [*(f"{weight:.4f}  {one_line(path)}" for weight, path in shares), *report]
    )


def _sentences(inputs: Inputs, model: Any) -> list[list[str]]:
    tokenizer = tokenizer_for(model, inputs.split, inputs.lower)
    texts = inputs.read(lambda source: (s for p in source.passages(tokenizer) for s in p.sents))
    sents = [*filter(None, map(tokenizer.words, with_progress(texts, "sentences")))]
    if bare := check_for("the mixture", model, tokenizer):
        bare.check(sents)
    return sents


@click.command(cls=ModelCommand)
@model_option("A language model's file, or an ARPA file.")
@_output_option
@click.option("--size", type=click.IntRange(1), help="Keep at most so many n-grams, in all.")
@click.option(
    "--threshold",
    type=click.FloatRange(0),
    help="Drop each n-gram whose loss raises perplexity by less than this share, such as 1e-7.",
)
@click.option("--encoding", metavar="NAME", help="An ARPA file's encoding. [default: utf-8]")
def prune(
    model_path: str,
    output: Path | None,
    size: int | None,
    threshold: float | None,
    encoding: str | None,
) -> None:
    """Make a language model smaller, by dropping the n-grams that it would miss least.

    Example: nltk-ext prune -m brown.model --size 100000 -o small.arpa
    """
    output = _required(output)
    if (size is None) == (threshold is None):
        raise click.UsageError("give either --size or --threshold")
    small = load_model(model_path, LANGUAGE_MODEL, encoding).prune(size, threshold=threshold)
    sizes = [len(counts) for counts in small.as_tables().trie.counts]
    by_order = ", ".join(f"{count:,} of order {n}" for n, count in enumerate(sizes, start=1))
    _save(small, output, [f"Kept {sum(sizes):,} n-grams: {by_order}"])


def _required(output: Path | None) -> Path:
    if output is None:
        raise click.UsageError("a model cannot go to standard output; give -o a file's name")
    return output


def _save(model: Any, output: Path, report: list[str]) -> None:
    (model.save_arpa if format_suffix(output) == ".arpa" else model.save)(output)
    click.echo("\n".join(report), err=descriptor_of(output) == 1)
