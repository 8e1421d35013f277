"""`nltk-ext classify`."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import compress, repeat
from operator import attrgetter
from pathlib import Path
from typing import Any

import click

from nltk_ext.cli.bare_tokens import check_for
from nltk_ext.cli.inputs import TABLE, Inputs, reading_options, with_progress
from nltk_ext.cli.models import CLASSIFIER, is_multi_label, load_model, model_option
from nltk_ext.cli.outputs import (
    JSON_LINES_SUFFIXES,
    SEPARATOR_OF_SUFFIX,
    Output,
    output_option,
    writing,
)
from nltk_ext.cli.rows import TableWriter, json_row
from nltk_ext.cli.startup import ModelCommand
from nltk_ext.core.files import format_suffix
from nltk_ext.core.table import one_line
lazy from nltk_ext.classify.multi_label import in_order
lazy from nltk_ext.corpus.readers.data_source import DocumentMaker

_MOST_LINES = 1024  # different ones that are remembered, as most are just a label
_NO_ANSWER: dict[str, tuple[Any, ...]] = {
    **{"labels": ("",), "explanations": ("",)},
    **{"probabilities": ("", ""), "table": ("", ""), "jsonl": (None, {})},
}
_LAYOUT_OF_SUFFIX = {
    **dict.fromkeys(JSON_LINES_SUFFIXES, "jsonl"),
    **dict.fromkeys(SEPARATOR_OF_SUFFIX, "table"),
}


@click.command(cls=ModelCommand)
@click.argument("data", nargs=-1)
@model_option("A classifier.")
@output_option
@click.option(
    "--to",
    type=click.Choice(["labels", "probabilities", "table", "jsonl", "explanations"]),
    help="A label on each line; that and its probability; a header, and those after the input's "
    "columns; JSON with those columns and every label's probability; or what each word adds. "
    "[default: labels, or by -o's name: table for .csv and .tsv, jsonl for .jsonl]",
)
@reading_options(*TABLE, "split", "lower")
def classify(
    data: tuple[str, ...], model_path: str, output: Path | None, to: str | None, **options: Any
) -> None:
    """Label each line of text, each row of a table, or each file of a folder.

    DATA is files, folders or NLTK corpora; without it, standard input is read. An empty text gives
    an empty line, so that the labels stay beside their lines. --split and --lower are only for a
    model that Python trained on token lists.

    Example: nltk-ext classify -m reviews.model new.txt
    """
    inputs = Inputs(data, options)
    model = load_model(model_path, CLASSIFIER)
    prepare = document_maker(model, model_path, inputs)
    to = to or _LAYOUT_OF_SUFFIX.get(format_suffix(output), "labels")
    # A posterior takes memory for each label, and only a batch of them is held at once.
    per_text = 0 if to == "labels" else len(model.labels())
    documents = inputs.read(lambda source: source.documents(to in ("table", "jsonl")))
    with writing(output) as sink:
        writer = _Writer(model, sink, to)
        inputs.in_batches(
            with_progress(documents, "texts", prints=not output),
            lambda document: (len(document.text) + per_text) // 4,
            lambda batch: writer.write(batch, prepare([item.text for item in batch])),
        )
        if to == "table":
            writer.table.finish()


def document_maker(model: Any, name: str, inputs: Inputs) -> Callable[[list[str]], list[Any]]:
    """The function from texts to the documents that `model` takes."""
    make = DocumentMaker(model, inputs.split, inputs.lower)
    bare = check_for(name, model, make.tokenizer)

    def documents(texts: list[str]) -> list[Any]:
        # A model of strings composes their accents itself.
        made: list[Any] = [*map(str.strip if make.kind == "string" else make, texts)]
        if bare:
            bare.check(made)
        return made

    return documents


class _Writer:
    """Classifies batches, and writes the answers in one layout."""

    def __init__(self, model: Any, output: Output, layout: str) -> None:
        self._model, self._output, self._layout = model, output, layout
        self._line = lru_cache(_MOST_LINES)(_plain_line)
        self.table = TableWriter(output, ("label", "probability"))

    def write(self, batch: list[Any], documents: list[Any]) -> None:
        """Write the answers for the `documents` that were made of the `batch`."""
        layout, output = self._layout, self._output
        has_text = [item.text.strip() for item in batch]
        answers = self._answers([*compress(documents, has_text)])
        results = [next(answers) if text else _NO_ANSWER[layout] for text in has_text]
        if layout in ("table", "jsonl"):
            rows = [item.columns or {"text": item.text} for item in batch]
            if layout == "table":
                self.table.write(rows, results)
            else:
                output.write_lines(map(json_row, rows, repeat(("label", "probabilities")), results))
        elif layout == "explanations":
            pairs = zip(batch, results, strict=True)
            output.write_text(
                f"{one_line(item.file)}\n{x}" if item.file else x for item, (x,) in pairs
            )
        else:
            if any(map(attrgetter("file"), batch)):
                results = [
                    (*x, item.file) if item.file else x
                    for item, x in zip(batch, results, strict=True)
                ]
            if output.is_spreadsheet:
                output.write_rows(results)
            else:
                output.write_lines(map(self._line, results))

    def _answers(self, documents: list[Any]) -> Iterator[tuple[Any, ...]]:
        model = self._model
        if is_multi_label(model) and self._layout != "explanations":
            return self._sets(documents)
        if self._layout == "labels":
            return zip(map(str, model.classify_many(documents)))
        if self._layout == "explanations":
            return ((f"{model.explain(document)}\n",) for document in documents)
        posteriors = model.prob_classify_many(documents)
        if self._layout == "jsonl":
            return ((p.max(), {str(x): p.prob(x) for x in p.samples()}) for p in posteriors)
        return ((str(p.max()), f"{p.prob(p.max()):.6f}") for p in posteriors)

    def _sets(self, documents: list[Any]) -> Iterator[tuple[Any, ...]]:
        """The answers of a multi-label model. In a cell, | stands between the labels."""
        model = self._model
        sets = [in_order(labels) for labels in model.classify_many(documents)]
        if self._layout == "labels":
            return (("|".join(map(str, labels)),) for labels in sets)
        pairs = zip(sets, model.prob_classify_many(documents), strict=True)
        if self._layout == "jsonl":
            return ((labels, {str(x): p.prob(x) for x in p.samples()}) for labels, p in pairs)
        return (
            ("|".join(map(str, labels)), "|".join(f"{p.prob(x):.6f}" for x in labels))
            for labels, p in pairs
        )


def _plain_line(cells: tuple[str, ...]) -> str:
    return "\t".join(map(one_line, cells)) if any(cells) else ""
