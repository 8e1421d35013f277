"""`nltk-ext tag`."""

import io
import os
import re
import sys
from pathlib import Path
from typing import Any

import click

from nltk_ext.cli.inputs import TABLE, Inputs, passage_size, reading_options, with_progress
from nltk_ext.cli.models import ENGLISH_TAGSETS, TAGGER, english, load_model, model_option
from nltk_ext.cli.outputs import JSON_LINES_SUFFIXES, output_option, writing
from nltk_ext.cli.startup import ModelCommand
from nltk_ext.core.files import format_suffix
lazy from nltk_ext.cli.tag_output.layouts import TagWriter
lazy from nltk_ext.corpus.readers.data_source import tokenizer_for
lazy from nltk_ext.corpus.readers.named import is_corpus_name

_LAYOUT_OF_SUFFIX = {
    **{".conllu": "conllu", ".conllup": "conllu", ".conll": "columns", ".cg": "cohorts"},
    **dict.fromkeys(JSON_LINES_SUFFIXES, "jsonl"),
}
_LIKE_A_PATH = re.compile(
    r"[^\s@:]*([/\\]\S*|\w\.[A-Za-z]\w{1,6})"
    r"|[A-Za-z]:[/\\].*"  # a drive of Windows
    r"|.*\.(txt|csv|tsv|jsonl?|conll(up?)?|gz|bz2|xz)",
    re.IGNORECASE,
)


@click.command(cls=ModelCommand)
@click.argument("data", nargs=-1, metavar="[SENTENCE | DATA...]")
@model_option("A tagger. [default: the bundled English one]", required=False)
@click.option(
    "--tagset",
    type=click.Choice(ENGLISH_TAGSETS),
    help="The English tagger's tags. [default: penn]",
)
@click.option("--lexicon", metavar="FILE", help="Entries to add to the English tagger's lexicon.")
@output_option
@click.option(
    "--to",
    type=click.Choice(["tagged", "columns", "conllu", "cohorts", "table", "jsonl"]),
    help="word/TAG, a word and its tag on each line, CoNLL-U, CG-3's cohorts, a table with a "
    "column of word/TAG, or JSON lines. [default: by -o's name, or tagged; for a morphological "
    "tagger, conllu or the input's cohorts]",
)
@click.option("--trace", is_flag=True, help="Show how each sentence got its tags.")
@reading_options(*TABLE, "split")
def tag(
    data: tuple[str, ...],
    model_path: str | None,
    tagset: str | None,
    lexicon: str | None,
    output: Path | None,
    to: str | None,
    trace: bool,
    **options: Any,
) -> None:
    """Tag a sentence, files, NLTK corpora or standard input.

    Raw text is split into sentences and words. CoNLL-U and corpora keep their own.

    Example: nltk-ext tag --trace "Pavlov had shown that salivation can be conditioned."
    """
    if model_path is not None and (tagset or lexicon):
        raise click.UsageError("--tagset and --lexicon are for the English tagger, not for -m")
    inputs = _inputs(data, options)
    if inputs.split not in (None, "sentences", "lines", "spaces"):
        raise click.UsageError(f"--split {inputs.split} is not for taggers")
    if model_path is None:
        tagger = english(tagset, lexicon, inputs.encoding)
    else:
        tagger = load_model(model_path, TAGGER)
    tokenizer = tokenizer_for(tagger, inputs.split)
    layout = to or _LAYOUT_OF_SUFFIX.get(format_suffix(output))
    with writing(output) as sink:
        writer = TagWriter(tagger, tokenizer, sink, layout, trace)
        passages = inputs.read(lambda source: source.passages(tokenizer))
        inputs.in_batches(
            with_progress(passages, "sentences", not output), passage_size, writer.write
        )
        if layout == "table":
            writer.table.finish()


def _inputs(data: tuple[str, ...], options: dict[str, Any]) -> Inputs:
    """The arguments are the text to tag, unless one is a file, looks like one, or is a corpus."""
    if not data and sys.stdin and sys.stdin.isatty():  # so that no line waits for the next
        options["split"] = options["split"] or "lines"
    are_words = all(len(argument.split()) == 1 for argument in data)
    has_file = any(
        name == "-" or _LIKE_A_PATH.fullmatch(name) or os.path.isfile(name)  # noqa: PTH113
        for name in data
    )
    if has_file or all(os.path.isdir(n) or (are_words and is_corpus_name(n)) for n in data):  # noqa: PTH112
        return Inputs(data, options)
    text = io.StringIO((" " if are_words else "\n\n").join(data))
    return Inputs([text], {**options, "format": options["format"] or "text"})
