"""`nltk-ext cg`."""

import gc
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from nltk_ext.cli.inputs import standard_input
from nltk_ext.cli.outputs import binary_sink, file_to_write
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.files import open_input
lazy from nltk_ext.cg import Grammar, Settings
lazy from nltk_ext.cg.settings import parse_sections

_TRACE_LAYOUTS = ("names_only", "hide_removed")


def _sections(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    try:
        return None if text is None else parse_sections(text)
    except InvalidValueError as error:
        raise click.BadParameter(str(error)) from None


@contextmanager
def _plain_warnings() -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", SyntaxWarning)
        yield
    for warning in caught:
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
@click.option("--grammar-only", is_flag=True, help="Only check the grammar.")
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
    grammar_only: bool,
    apertium: bool,
    **options: Any,
) -> None:
    """Run a Constraint Grammar over a stream of cohorts, in place of vislcg3 or cg-proc.

    Example: nltk-ext cg -g english.cg3 --trace < cohorts.txt
    """
    gc.set_threshold(100_000)  # the tables of rules and lines are many objects, and no garbage

    options["max_runs"] = 1 if options.pop("single_run") else options["max_runs"]
    settings = Settings(**{name: options.pop(name) for name in Settings.__dataclass_fields__})
    with _plain_warnings():
        grammar = Grammar.fromfile(grammar_path)
    gc.freeze()
    if not grammar_only:
        layout = {name: True for name in options if options[name]}
        trace = trace or not layout.keys().isdisjoint(_TRACE_LAYOUTS)
        named = standard_input() if source == "-" else source
        with open_input(named) as stream, binary_sink(output) as sink:
            grammar.apply_stream(stream, sink, trace, settings, apertium=apertium, **layout)
