"""The variables of a run, which rules and the stream's commands set, and VAR: tags look at.

A command such as <STREAMCMD:SETVAR:news> takes effect when the next window starts, and is written
out before that window.
"""

import re
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, Int32s, Machine, Records
from nltk_ext.cg.runtime.symbols import TEXT_MARK, Symbols
from nltk_ext.cg.syntax.rules import ANY, PREFIX_VARIABLE

_COMMAND = re.compile(r"<STREAMCMD:(SET|REM)VAR:([^>\n]*)>")

type _Changes = dict[str, str | None]  # by name. None removes the variable.


class _Window(NamedTuple):
    changes: _Changes
    shown: set[str]  # the names whose changes are written out


class Variables:
    """The `values`, and what each of the latest windows has changed."""

    def __init__(self, mapping_prefix: str) -> None:
        self.values = {PREFIX_VARIABLE: mapping_prefix}
        self._waiting: _Changes = {}  # for the next window
        self._windows: list[_Window] = []
        self._first_new = 0  # of the windows, the first of this run
        self._line = 0  # of the text; the commands above it have been read

    def for_run(self, first_line: int, windows_kept: int) -> Variables:
        """A copy for one run to change, since a run may have to start again."""
        del self._windows[: max(len(self._windows) - windows_kept, 0)]
        copy = deepcopy(self)
        copy._first_new, copy._line = len(self._windows), first_line
        return copy

    def has_any(self) -> bool:
        return not self.values.keys() <= {PREFIX_VARIABLE}

    def change(self, name: str, value: str | None, is_shown: bool) -> None:
        """Set a variable in the current window, or with None remove it."""
        if value is None:
            self.values.pop(name, None)
        else:
            self.values[name] = value
        self._windows[-1].changes[name] = value
        self._windows[-1].shown.update([name] * is_shown)

    def read_up_to(self, line: int, text: Int32s, symbols: Symbols) -> None:
        """Take in the commands that stand above a line of the text."""
        self.read(text[self._line : max(line, 0)], symbols)
        self._line = max(self._line, line)

    def read(self, lines: Int32s, symbols: Symbols) -> None:
        """Take in the commands among some lines."""
        self._waiting |= _commands(lines, symbols)

    def start_window(self, m: Machine, symbols: Symbols) -> None:
        self.read_up_to(_first_line(m, m.state[0]["first"]), m.text, symbols)
        self._windows.append(_Window({}, set()))
        for name, value in self._waiting.items():
            self.change(name, value, is_shown=True)
        self._waiting = {}

    def local(self, m: Machine, symbols: Symbols, position: int) -> dict[str, str]:
        """What LVAR: sees: in another window than the current one, only what that one sets."""
        current, first = int(m.state[0]["first"]), int(m.positions[position]["first"])
        if first == current:
            return self.values
        if first > current:
            start = _first_line(m, m.positions[first - 1]["first"])
            changes = _commands(m.text[max(start, 0) : max(_first_line(m, first), 0)], symbols)
        else:
            back = len(np.unique(m.positions["first"][first:current]))
            changes = self._windows[-1 - back].changes if back < len(self._windows) else {}
        return {name: value for name, value in changes.items() if value is not None}

    def with_commands(self, rows: Records, symbols: Symbols, is_final: bool) -> Records:
        """A run's rows, in which each window starts with its commands and has no others."""
        is_kept, texts = np.ones(len(rows), bool), np.flatnonzero(rows["kind"] == tables.TEXT)
        is_kept[texts] = [not is_command(line, symbols) for line in rows["entry"][texts].tolist()]
        rows = rows[is_kept]
        starts = [0, *(np.flatnonzero(rows["kind"] == tables.BREAK) + 1).tolist()]
        shown = [{name: w.changes[name] for name in w.shown} for w in self._windows]
        shown = [*shown[self._first_new :], self._waiting if is_final else {}]
        places, added = [], []
        with symbols.lock:
            for start, changes in zip(starts, shown, strict=True):
                for name in sorted(changes):
                    line = symbols.line(tables.TEXT, 0, (_written(name, changes[name]),))
                    places.append(start)
                    added.append((tables.TEXT, 0, line, NONE, 0, 0, NONE, False))
        return np.insert(rows, places, np.array(added, tables.ROW)) if added else rows


def is_command(line: int, symbols: Symbols) -> bool:
    """Whether a line is a command for a variable, and nothing else."""
    kind, _, tags = symbols.lines[line]
    return kind == tables.TEXT and bool(_COMMAND.fullmatch(tags[0][len(TEXT_MARK) :].rstrip()))


def _commands(lines: Int32s, symbols: Symbols) -> _Changes:
    changes: _Changes = {}
    for line in lines[symbols.flush()[1]["kind"][lines] == tables.TEXT].tolist():
        for verb, items in _COMMAND.findall(symbols.lines[line][2][0]):
            for name, _, value in (item.partition("=") for item in items.split(",") if item):
                changes[name] = (value or ANY.text) if verb == "SET" else None
    return changes


def _written(name: str, value: str | None) -> str:
    command = f"REMVAR:{name}" if value is None else f"SETVAR:{name}={value}".removesuffix("=*")
    return f"{TEXT_MARK}<STREAMCMD:{command}>\n"


def _first_line(m: Machine, first: int) -> int:
    """The line of the first cohort of the window that starts at a position."""
    cohort = m.cohorts[m.positions[first]["cohort"]]["next"]
    return NONE if cohort == NONE else int(m.cohorts[cohort]["origin"])
