"""How models show their work: rows that print as a table in a terminal and in a notebook."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import escape
from typing import Any
from unicodedata import category, east_asian_width, normalize

_NUMBER = (int, float, type(None))
# What ends a line, commands a terminal, turns the rest of a line around, or cannot be encoded.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Table[Row: Sequence[Any]](list[Row]):
    """A list of rows with column names and a title. `pandas.DataFrame(table)` keeps the names.

    >>> Table([("tuna", 10, 10 / 18), ("eel", 0, None)], ("fish", "count", "share"))
    fish  count     share
    tuna     10  0.555556
    eel       0         -
    """

    def __init__(self, rows: Iterable[Row], columns: Sequence[str], title: str = "") -> None:
        super().__init__(rows)
        self.columns = tuple(columns)
        self.title = title
        self._name_rows()

    def _name_rows(self) -> None:
        named = _row_class(self.columns)
        self[:] = [named(row) if type(row) is tuple else row for row in self]

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._name_rows()

    def __repr__(self) -> str:
        lines = [tuple(map(one_line, self.columns)), *self._cells()]
        columns = [
            _padded(cells, self._is_text(i)) for i, cells in enumerate(zip(*lines, strict=True))
        ]
        text = ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]
        return "\n".join([one_line(self.title), *text] if self.title else text)

    def _repr_html_(self) -> str:
        # The two classes stop Jupyter from reading the text between dollar signs as mathematics.
        html = ['<table class="tex2jax_ignore mathjax_ignore">']
        if self.title:
            html.append(f"<caption>{escape(one_line(self.title))}</caption>")
        header = tuple(map(one_line, self.columns))
        for tag, line in [("th", header), *(("td", cells) for cells in self._cells())]:
            html.append(f"<tr>{''.join(f'<{tag}>{escape(c)}</{tag}>' for c in line)}</tr>")
        return "\n".join([*html, "</table>"])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _cells(self) -> list[tuple[str, ...]]:
        return [tuple(map(_cell, row)) for row in self]

    def _is_text(self, column: int) -> bool:
        return not all(isinstance(row[column], _NUMBER) for row in self)


@lru_cache(256)
def _row_class(columns: tuple[str, ...]) -> Any:
    """A tuple with the `_fields` of a named tuple, which pandas takes as the columns' names."""

    class Row(tuple[Any, ...]):
        __slots__ = ()
        _fields = columns

        def __reduce__(self) -> tuple[Any, ...]:
            return tuple, (tuple(self),)

    return Row


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.6g}" if isinstance(value, float) else one_line(value)


def one_line(value: object) -> str:
    """`value` as text; in quotes and with escapes, if it has a control character or the like."""
    text = str(value)
    return text if text.isprintable() or not _CONTROL.search(text) else repr(text)


def safe_print(text: str) -> None:
    """Print lines that have a user's words in them, with each control character as its escape."""
    print(_CONTROL.sub(lambda c: c[0] if c[0] in "\t\n" else ascii(c[0])[1:-1], text))


def _padded(cells: Sequence[str], is_text: bool) -> list[str]:
    widths = list(map(len if "".join(cells).isascii() else _width, cells))
    pad, widest = str.ljust if is_text else str.rjust, max(widths)
    return [
        pad(cell, widest - width + len(cell)) for cell, width in zip(cells, widths, strict=True)
    ]


def _width(text: str) -> int:
    """In a terminal, an accent takes no column of its own, and a Chinese character takes two."""
    spacing = (c for c in normalize("NFC", text) if category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if east_asian_width(c) in ("W", "F") else 1 for c in spacing)


class Figures[Row: Sequence[Any]](Table[Row]):
    """A table that shows four decimals, so that shares line up. The rows keep every digit.

    >>> Figures([("tuna", 10, 10 / 18), ("eel", 25000, 2e-9)], ("fish", "count", "share"))
    fish   count    share
    tuna      10   0.5556
    eel   25,000  2.0e-09
    """

    def _cells(self) -> list[tuple[str, ...]]:
        is_text = [self._is_text(i) for i in range(len(self.columns))]
        return [
            tuple(_cell(v) if text else _figure(v) for v, text in zip(row, is_text, strict=True))
            for row in self
        ]


def _figure(value: float | None) -> str:
    if type(value) is int:
        return f"{value:,}"
    if not isinstance(value, float):
        return _cell(value)
    if 0 < abs(value) < 1e-4 or abs(value) >= 1e9:
        return f"{value:.1e}"
    return f"{value:.4f}" if abs(value) < 100 else f"{value:,.2f}"
