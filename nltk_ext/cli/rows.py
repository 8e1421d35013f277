"""A row out for each row in: the input's own columns, and then the answers."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import click

from nltk_ext.cli.outputs import Output, json_line
from nltk_ext.core.files.cells import REPEATED, column_key

type Columns = dict[str, Any]


@lru_cache(64)
def answer_names(names: tuple[str, ...], taken: tuple[str, ...]) -> list[str]:
    """The `names` of the answers, with predicted_ before each that the input has `taken`."""
    keys, result = set(map(column_key, taken)), []
    for name in names:
        while column_key(name) in keys:
            name = f"predicted_{name}"
        result.append(name)
    return result


def json_row(columns: Columns, names: tuple[str, ...], answers: Sequence[Any]) -> str:
    """A line of JSON with the input's fields and the answers."""
    record = dict(columns)
    if REPEATED in "".join(columns):
        record = {name.replace(REPEATED, "_"): value for name, value in columns.items()}
    record.update(zip(answer_names(names, tuple(columns)), answers, strict=True))
    return json_line(record)


class TableWriter:
    """Writes a header with the columns of the first batch of rows, and then each batch.

    :param names: of the columns of answers.
    """

    def __init__(self, output: Output, names: tuple[str, ...]) -> None:
        self._output, self._answer_names = output, names
        self._names: list[str] | None = None

    def write(self, rows: list[Columns], answers: Iterable[Sequence[str]]) -> None:
        """Write rows of the input, each with its answers."""
        if self._names is None:
            first = set(map(column_key, rows[0]))
            all_names = dict.fromkeys(chain.from_iterable(rows))
            self._names = [n for n in all_names if n in rows[0] or column_key(n) not in first]
            added = answer_names(self._answer_names, tuple(self._names))
            self._output.write_rows([[name.rstrip(REPEATED) for name in self._names] + added])
        pairs = zip(rows, answers, strict=True)
        self._output.write_rows([*self._cells(row), *added] for row, added in pairs)

    def finish(self) -> None:
        """Write the header, if there was no row."""
        if self._names is None:
            self._output.write_rows([["text", *self._answer_names]])

    def _cells(self, row: Columns) -> list[str]:
        names = self._names or []
        values = row.values() if list(row) == names else self._in_order(row, names)
        return [v if type(v) is str else "" if v is None else json_line(v) for v in values]

    def _in_order(self, row: Columns, names: list[str]) -> Any:
        """The cells of a row whose file has other columns than the first, or another order."""
        cells = dict.fromkeys(names)
        for name, value in row.items():
            alike = (column for column in names if column_key(column) == column_key(name))
            if (column := name if name in cells else next(alike, None)) is None:
                raise click.ClickException(
                    f"a later row has the column {name!r}, which the first rows lack; give each "
                    "file an output of its own, or write JSON lines"
                )
            cells[column] = value
        return cells.values()
