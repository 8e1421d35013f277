"""Where results go: standard output, or a file that is replaced only on success."""

import csv
import gzip
import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

from nltk_ext.core.files import check_writable, replacing
from nltk_ext.core.table import one_line

Write = Callable[[Iterable[str]], None]

SEPARATOR_OF_SUFFIX = {".csv": ",", ".tsv": "\t"}
_LIKE_A_FORMULA = re.compile(r"(?![-+][0-9.]+\Z)(\s*[-+=@]|\r)")  # but no plain number

output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write this file in place of standard output.",
)
json_line = json.JSONEncoder(ensure_ascii=False).encode


def warn(message: str) -> None:
    """Tell of something doubtful, apart from the results."""
    click.echo(f"Warning: {one_line(message)}", err=True)


def check_output(path: Path | None, inputs: Iterable[str | None]) -> None:
    """Refuse, before any work, a place that cannot be written or that holds one of the inputs."""
    if path is None or str(path) == "-":
        return
    if not path.parent.is_dir():
        raise click.ClickException(f"cannot write {path}: there is no folder {path.parent}")
    if not _is_device(path):
        check_writable(path)
    for name in filter(None, inputs):
        if path.is_file() and os.path.isfile(name) and path.samefile(name):  # noqa: PTH113
            raise click.ClickException(f"{path} is an input, so it cannot also be the output")


def suffix_of(path: Path | str | None) -> str:
    """The ending that tells a file's format: ".arpa" for "Brown.ARPA.gz"."""
    return Path(str(path or "").lower().removesuffix(".gz")).suffix


def binary_sink(path: Path | None) -> AbstractContextManager[Any]:
    """Standard output, a device, or a file that is replaced only on success."""
    if path is None or str(path) == "-":
        return _standard_output()
    return path.open("wb") if _is_device(path) else replacing(path)


def _standard_output() -> AbstractContextManager[Any]:
    if sys.stdout is None:
        raise click.UsageError("give -o a file's name: there is no standard output")
    if sys.__stdout__ is None or sys.stdout is not sys.__stdout__:  # a caller has put its own there
        return nullcontext(sys.stdout.buffer)
    # With PYTHONUNBUFFERED, sys.stdout.buffer may write only a part, and raise no error.
    return open(sys.__stdout__.fileno(), "wb", closefd=False)


def _is_device(path: Path) -> bool:
    return path.exists() and not path.is_file()


@contextmanager
def writing(path: Path | None, has_format: bool = False) -> Iterator[Write]:
    """A function that writes lines in UTF-8, at once. The name may ask for gzip, CSV or TSV.

    :param has_format: the lines are in a format of their own, which a table's quotes would spoil.
    """
    separator = None if has_format else SEPARATOR_OF_SUFFIX.get(suffix_of(path))
    with ExitStack() as stack:
        sink = stack.enter_context(binary_sink(path))
        if path is not None and path.suffix.lower() == ".gz":
            sink = stack.enter_context(gzip.GzipFile("", "wb", 6, sink, mtime=0))

        def write(lines: Iterable[str]) -> None:
            if separator:
                lines = [_as_row(own, separator) for line in lines for own in line.split("\n")]
            sink.write("\n".join([*lines, ""]).encode("utf-8", "backslashreplace"))
            sink.flush()

        yield write


def _as_row(line: str, separator: str) -> str:
    """A line's tab-separated cells, such that a spreadsheet takes none for a formula."""
    cells = (f"'{cell}" if _LIKE_A_FORMULA.match(cell) else cell for cell in line.split("\t"))
    row = io.StringIO()
    csv.writer(row, delimiter=separator).writerow(cells)
    return row.getvalue().removesuffix("\r\n")
