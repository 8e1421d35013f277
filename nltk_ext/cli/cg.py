"""`nltk-ext cg`."""

import gc
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import click

from nltk_ext.cli.inputs import standard_input
from nltk_ext.cli.outputs import binary_sink, file_to_write
from nltk_ext.core.errors import DataFileError, InvalidValueError
from nltk_ext.core.files import Source, format_suffix, open_input
lazy from nltk_ext.cg import Cohort, Grammar, Reading, Settings, read_cohorts
lazy from nltk_ext.cg import gold as gold_text
lazy from nltk_ext.cg.settings import parse_sections
lazy from nltk_ext.core.files.text_file import TextFile
lazy from nltk_ext.corpus.readers.conllu import FIELDS, conllu_sents

_TRACE_LAYOUTS = ("names_only", "hide_removed")


def _sections(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    try:
        return None if text is None else parse_sections(text)
    except InvalidValueError as error:
        raise click.BadParameter(str(error)) from None


@contextmanager
def _plain_warnings(is_quiet: bool) -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", SyntaxWarning)
        yield
    for warning in () if is_quiet else caught:
        click.echo(f"Warning: {warning.message}", err=True)


@click.command()
@click.option(
    "-g",
    "--grammar",
    "grammar_path",
    required=True,
    type=click.Path(dir_okay=False),
    help="The rules.",
)
@click.option("-I", "--stdin", "source", metavar="FILE", default="-", help="Read this file.")
@file_to_write("-O", "--stdout", "output", help="Write this file.")
@click.option("-t", "--trace", is_flag=True, help="Show each rule that acts, and what it removes.")
@click.option(
    "--trace-name-only", "names_only", is_flag=True, help="Trace, with no line for a named rule."
)
@click.option(
    "--trace-no-removed", "hide_removed", is_flag=True, help="Trace, without removed readings."
)
@click.option(
    "-s", "--sections", callback=_sections, help="Run the first N sections, or those such as 1,4-6."
)
@click.option(
    "--soft-limit", default=300, show_default=True, help="End so long a window at a SOFT-DELIMITER."
)
@click.option("--hard-limit", default=500, show_default=True, help="End so long a window anyway.")
@click.option(
    "--num-windows", default=2, show_default=True, help="How many windows W, < and > can see."
)
@click.option("--max-runs", default=0, help="Run each section at most so often.")
@click.option("--single-run", is_flag=True, help="The same as --max-runs 1.")
@click.option(
    "-o", "--no-pass-origin", is_flag=True, help="Let no test scan past the rule's target."
)
@click.option("-e", "--show-end-tags", is_flag=True, help="Write <<< on a window's last cohort.")
@click.option("--ordered", is_flag=True, help="Keep apart readings whose tags differ in order.")
@click.option("-u", "--unsafe", is_flag=True, help="Let rules remove a cohort's last reading.")
@click.option("--nrules", default="", metavar="REGEX", help="Run only the rules with such a name.")
@click.option("--nrules-v", default="", metavar="REGEX", help="Run no rule with such a name.")
@click.option("--no-mappings", is_flag=True, help="Run no MAP, ADD or REPLACE.")
@click.option("--no-corrections", is_flag=True, help="Run no SUBSTITUTE or APPEND.")
@click.option("--no-before-sections", is_flag=True, help="Run no rule before the sections.")
@click.option("--no-sections", is_flag=True, help="Run no rule in a section.")
@click.option("--no-after-sections", is_flag=True, help="Run no rule after the sections.")
@click.option("--no-magic-readings", is_flag=True, help="Leave a cohort with no readings alone.")
@click.option("--trace-encl", is_flag=True, help="Trace, and mark each pass of PARENTHESES.")
@click.option("--split-mappings", is_flag=True, help="Write a reading for each mapping tag.")
@click.option("--unique-tags", is_flag=True, help="Write each tag of a reading once.")
@click.option(
    "-p", "--prefix", metavar="SIGN", help="The mapping prefix, if the grammar sets none."
)
@click.option("--quiet", is_flag=True, help="Give no warnings about the grammar.")
@click.option("-v", "--verbose", is_flag=True, hidden=True, expose_value=False)
@click.option("--grammar-only", is_flag=True, help="Only check the grammar, and list its errors.")
@click.option(
    "--report", is_flag=True, help="Tell how each rule does. <Correct!> marks the right readings."
)
@click.option(
    "--gold", metavar="FILE", help="Report, with the right readings from this stream or CoNLL-U."
)
@click.option(
    "-a", "--apertium", is_flag=True, help="Read and write Apertium's format, as cg-proc."
)
@click.option("-w", "--surface-case", is_flag=True, help="With -a: give lemmas their word's case.")
@click.option(
    "-1", "--first", "first_only", is_flag=True, help="With -a: write only the first reading."
)
@click.option(
    "-n", "--no-word-forms", "hide_words", is_flag=True, help="With -a: write no wordforms."
)
@click.option("-z", "--null-flush", is_flag=True, help="With -a: finish and flush at each NUL.")
def cg(
    grammar_path: str,
    source: str,
    output: Path | None,
    trace: bool,
    prefix: str | None,
    quiet: bool,
    grammar_only: bool,
    report: bool,
    gold: str | None,
    apertium: bool,
    **options: Any,
) -> None:
    """Run a Constraint Grammar over a stream of cohorts, in place of vislcg3 or cg-proc.

    Example: nltk-ext cg -g english.cg3 --trace < cohorts.txt
    """
    gc.set_threshold(100_000)  # the tables of rules and lines are many objects, and no garbage

    options["max_runs"] = 1 if options.pop("single_run") else options["max_runs"]
    settings = Settings(**{name: options.pop(name) for name in Settings.__dataclass_fields__})
    with _plain_warnings(quiet):
        if grammar_only:
            _list_errors(grammar_path)
            return
        grammar = Grammar.fromfile(grammar_path, mapping_prefix=prefix or "@")
    gc.freeze()
    named = standard_input() if source == "-" else source
    if report or gold:
        text = _report(grammar, settings, named, gold, apertium)
        with binary_sink(output) as sink:
            sink.write(text.encode(errors="surrogateescape"))
        return
    layout = {name: True for name in options if options[name]}
    trace = trace or not layout.keys().isdisjoint(_TRACE_LAYOUTS)
    with open_input(named) as stream, binary_sink(output) as sink:
        grammar.apply_stream(stream, sink, trace, settings, apertium=apertium, **layout)


def _list_errors(path: str) -> None:
    errors = Grammar.errors_in(path)
    if len(errors) > 1:
        errors.append(f"{path} has {len(errors):,} errors")
    if errors:
        raise click.ClickException("\nError: ".join(errors))


def _report(
    grammar: Grammar, settings: Settings, source: Source, gold_path: str | None, apertium: bool
) -> str:
    cohorts, right = gold_text.split_marked(_read(source, grammar, apertium))
    if gold_path and format_suffix(gold_path) in (".conllu", ".conllup", ".conll"):
        gold = [*_treebank_words(gold_path)]
        right = gold_text.right_readings(cohorts, gold, gold_text.closeness_in_a_treebank)
    elif gold_path:
        gold, marked = gold_text.split_marked(_read(gold_path, grammar, apertium))
        gold = marked if any(cohort.readings for cohort in marked) else gold
        right = gold_text.right_readings(cohorts, gold, gold_text.closeness_in_a_stream)
    if not (known := sum(bool(cohort.readings) for cohort in right)):
        raise DataFileError(
            f"no reading of the input is like the one that {gold_path} has for its word"
            if gold_path
            else f"no reading of the input is marked {gold_text.CORRECT}; mark them, or give --gold"
        )
    table = grammar.report([cohorts], [right], settings)
    table.title = f"{len(table):,} of {len(grammar.rules):,} rules fired."
    lines = [f"The right reading is known for {known:,} of {len(cohorts):,} cohorts.", repr(table)]
    if table.never_fired:
        lines += ["", "These rules never fired:", *(rule.label for rule in table.never_fired)]
    return "\n".join([*lines, ""])


def _read(source: Source, grammar: Grammar, apertium: bool) -> list[Cohort]:
    return [*chain(*read_cohorts(source, grammar, apertium=apertium or None))]


def _treebank_words(path: str) -> Iterator[Cohort]:
    """A cohort for each word, whose one reading has the UPOS, the XPOS and the features."""
    for sentence in conllu_sents(TextFile(path, "utf-8"), None):
        for word, cells in zip(sentence.words, sentence.word_lines or (), strict=True):
            row = dict.fromkeys(FIELDS, "_") | dict(zip(sentence.fields, cells, strict=False))
            tags = row["UPOS"], row["XPOS"], *row["FEATS"].split("|")
            yield Cohort(word, [Reading(row["LEMMA"], tags)])
