"""Where results go: standard output, or a file that is replaced only on success."""

import csv
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

from nltk_ext.core.files import format_suffix, open_output
from nltk_ext.core.files.cells import escape_formula
from nltk_ext.core.files.opening import declare_output
from nltk_ext.core.table import one_line

SEPARATOR_OF_SUFFIX = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
JSON_LINES_SUFFIXES = (".jsonl", ".ndjson", ".json")

json_line = json.JSONEncoder(ensure_ascii=False).encode


def _declared(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    if path is None or str(path) == "-":
        return None
    declare_output(path)
    return path


def file_to_write(*names: str, **settings: Any) -> Callable[[Any], Any]:
    """An option that names an output. The command then cannot open that file as an input."""
    path = click.Path(dir_okay=False, readable=False, path_type=Path)
    return click.option(*names, type=path, callback=_declared, **settings)


output_option = file_to_write("-o", "--output", help="Write this file in place of standard output.")


def warn(message: str) -> None:
    """Tell of something doubtful, apart from the results."""
    click.echo(f"Warning: {one_line(message)}", err=True)


def binary_sink(path: Path | None) -> AbstractContextManager[Any]:
    """The file that `path` names, or else standard output."""
    if path is not None:
        return open_output(path)
    if sys.stdout is None:
        raise click.UsageError("give -o a file's name: there is no standard output")
    if sys.__stdout__ is None or sys.stdout is not sys.__stdout__:  # a caller has put its own there
        return nullcontext(sys.stdout.buffer)
    # With PYTHONUNBUFFERED, sys.stdout.buffer may write only a part, and raise no error.
    return open(sys.__stdout__.fileno(), "wb", closefd=False)


class Output:
    """Writes UTF-8, and passes each batch on at once.

    :ivar is_spreadsheet: whether its name asks for CSV or TSV.
    """

    def __init__(self, sink: Any, path: Path | None) -> None:
        self._sink, self._is_terminal = sink, path is None and sink.isatty()
        self._separator = SEPARATOR_OF_SUFFIX.get(format_suffix(path), "\t")
        self.is_spreadsheet = format_suffix(path) in SEPARATOR_OF_SUFFIX

    def write_lines(self, lines: Iterable[str]) -> None:
        """Write lines that have a format of their own."""
        self._sink.write("\n".join([*lines, ""]).encode("utf-8", "backslashreplace"))
        self._sink.flush()

    def write_text(self, lines: Iterable[str]) -> None:
        """Write lines of plain text, each of which is one cell in a spreadsheet."""
        if self.is_spreadsheet:
            self.write_rows([cell] for line in lines for cell in line.split("\n"))
        else:
            self.write_lines(lines)

    def write_rows(self, rows: Iterable[Sequence[str]]) -> None:
        """Write the rows of a table, such that our readers get the same cells back."""
        if self._is_terminal:
            rows = ([*map(one_line, row)] for row in rows)
        is_spreadsheet, lines = self.is_spreadsheet, _Lines()
        escaped = ([escape_formula(cell, is_spreadsheet) for cell in row] for row in rows)
        csv.writer(lines, delimiter=self._separator).writerows(escaped)
        self.write_lines(lines)


class _Lines(list[str]):
    """Collects what `csv` writes, without the carriage return that it puts after each row."""

    def write(self, row: str) -> None:
        self.append(row.removesuffix("\r\n"))


@contextmanager
def writing(path: Path | None) -> Iterator[Output]:
    """The `Output` for -o."""
    with binary_sink(path) as sink:
        yield Output(sink, path)
