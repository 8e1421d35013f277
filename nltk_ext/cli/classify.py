"""`nltk-ext classify`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from nltk_ext import InvalidTypeError
from nltk_ext.cli.inputs import TABLE, Inputs, reading_options, with_progress
from nltk_ext.cli.models import CLASSIFIER, load_model, model_option
from nltk_ext.cli.outputs import (
    SEPARATOR_OF_SUFFIX,
    check_output,
    json_line,
    output_option,
    suffix_of,
    writing,
)
from nltk_ext.cli.startup import ModelCommand
from nltk_ext.core.table import one_line

_LAYOUT_OF_SUFFIX = {".jsonl": "jsonl", **dict.fromkeys(SEPARATOR_OF_SUFFIX, "table")}


@click.command(cls=ModelCommand)
@click.argument("data", nargs=-1)
@model_option("A classifier.")
@output_option
@click.option(
    "--to",
    type=click.Choice(["labels", "probabilities", "table", "jsonl", "explanations"]),
    help="A label on each line; that and its probability; a header, and those after the text; JSON "
    "with the text and every label's probability; or what each word adds. [default: labels, or by "
    "-o's name: table for .csv and .tsv, jsonl for .jsonl]",
)
@reading_options(*TABLE)
def classify(
    data: tuple[str, ...], model_path: str, output: Path | None, to: str | None, **options: Any
) -> None:
    """Label each line of text, each row of a table, or each file of a folder.

    DATA is files, folders or NLTK corpora; without it, standard input is read. An empty text gives
    an empty line, so that the labels stay beside their lines.

    Example: nltk-ext classify -m reviews.model new.txt
    """
    check_output(output, [*data, model_path])
    model = load_model(model_path, CLASSIFIER)
    prepare, inputs = document_maker(model, model_path), Inputs(data, options)
    to = to or _LAYOUT_OF_SUFFIX.get(suffix_of(output), "labels")

    def answer(batch: list[Any]) -> None:
        documents = [prepare(document.text) for document in batch if document.text]
        if to == "jsonl":
            write(_json_lines(batch, model.prob_classify_many(documents)))
            return
        results = iter(_results(model, documents, to))
        lines = (next(results) if document.text else "" for document in batch)
        write(_with_source(line, own, to) for line, own in zip(lines, batch, strict=True))

    with writing(output, to == "jsonl") as write:
        if to == "table":
            write(["text\tlabel\tprobability"])
        documents = with_progress(inputs.read("documents"), "texts", prints=not output)
        inputs.in_batches(documents, lambda document: len(document.text) // 4, answer)


def document_maker(model: Any, path: str) -> Callable[[str], Any]:
    """The function from a text to the kind of document that `model` was trained on."""
    from nltk_ext.classify import tokenize

    for prepare in (str, tokenize):
        try:
            model.classify(prepare(""))
        except InvalidTypeError:
            continue
        return prepare
    raise click.ClickException(
        f"{path} was trained on featuresets, so it needs your own function for them; use it from "
        "Python, or train on texts"
    )


def _results(model: Any, documents: list[Any], to: str) -> Iterable[str]:
    if to == "labels":
        return map(one_line, model.classify_many(documents))
    if to == "explanations":
        return (f"{model.explain(document)}\n" for document in documents)
    posteriors = model.prob_classify_many(documents)
    return (f"{one_line(own.max())}\t{own.prob(own.max()):.6f}" for own in posteriors)


def _with_source(line: str, document: Any, to: str) -> str:
    text, file = document
    if to == "table":
        return f"{one_line(file or ' '.join(text.split()))}\t" + (line or "\t")
    if file is None:
        return line
    return f"{one_line(file)}\n{line}" if to == "explanations" else f"{line}\t{one_line(file)}"


def _json_lines(batch: list[Any], posteriors: list[Any]) -> Iterable[str]:
    remaining = iter(posteriors)
    for text, file in batch:
        record: dict[str, Any] = {"text": text} if file is None else {"file": file}
        record |= {"label": None, "probabilities": {}}
        if text:
            own = next(remaining)
            record["label"] = own.max()
            record["probabilities"] = {str(label): own.prob(label) for label in own.samples()}
        yield json_line(record)
