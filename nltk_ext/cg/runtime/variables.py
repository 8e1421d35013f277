"""The variables of a run, which rules and the stream's commands set, and VAR: tags look at.

A command such as <STREAMCMD:SETVAR:news> takes effect when the next window starts, and is written
out before that window.
"""

import re
from collections.abc import Iterator
from copy import copy
from typing import Any, NamedTuple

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


_NO_CHANGES = _Window({}, set())


class Variables:
    """The `values`, and what each of the latest windows has changed."""

    def __init__(self, mapping_prefix: str) -> None:
        self.values = {PREFIX_VARIABLE: mapping_prefix}
        self._waiting: _Changes = {}  # for the next window
        self._windows: dict[int, _Window] = {}  # by number, from 0 in each run
        self._shown: list[_Changes] = []  # for each window of the last run
        self._m: Machine  # this and the next three last for one run
        self._state: Any
        self._commands: list[tuple[int, _Changes]]  # each with its line
        self._next = 0  # of those commands

    def for_run(self, m: Machine, state: Any, symbols: Symbols) -> Variables:
        """A copy for one run to change, since a run may have to start again."""
        own, start = copy(self), int(state["context_lines"])
        own.values, own._waiting = dict(self.values), dict(self._waiting)
        own._windows = dict(self._windows)  # which are finished, and so do not change
        own._commands = [(start + i, changes) for i, changes in _commands(m.text[start:], symbols)]
        own._m, own._state, own._next = m, state, 0
        own._tell_kernel()
        return own

    def end_run(self, next_line: int) -> None:
        """Keep only what the next run needs, which starts at this line."""
        self._read_up_to(next_line)
        done, kept = int(self._state["windows_done"]), int(self._state["num_windows"])
        self._shown = [
            {name: window.changes[name] for name in window.shown}
            for window in (self._windows.get(number, _NO_CHANGES) for number in range(done))
        ]
        self._windows = {n - done: own for n, own in self._windows.items() if n >= done - kept}
        del self._m, self._state, self._commands

    def change(self, name: str, value: str | None, is_shown: bool) -> None:
        """Set a variable in the current window, or with None remove it."""
        if value is None:
            self.values.pop(name, None)
        else:
            self.values[name] = value
        window = self._windows.setdefault(int(self._state["windows_done"]), _Window({}, set()))
        window.changes[name] = value
        window.shown.update([name] * is_shown)
        self._tell_kernel()

    def read(self, lines: Int32s, symbols: Symbols) -> None:
        """Take in the commands among the lines that stand before any cohort."""
        for _, changes in _commands(lines, symbols):
            self._waiting |= changes

    def start_window(self) -> None:
        """Carry out the commands that stand above the current window."""
        self._read_up_to(_first_line(self._m, self._state["first"]))
        waiting, self._waiting = self._waiting, {}
        for name, value in waiting.items():
            self.change(name, value, is_shown=True)
        self._tell_kernel()

    def local(self, position: int) -> dict[str, str]:
        """What LVAR: sees: in another window than the current one, only what that one sets."""
        m, changes = self._m, dict[str, str | None]()
        current, first = int(self._state["first"]), int(m.positions["first"][position])
        if first == current:
            return self.values
        if first > current:
            start, end = _first_line(m, m.positions["first"][first - 1]), _first_line(m, first)
            for line, own in self._commands[self._next :]:
                changes |= own if start < line < end else {}
        else:
            back = len(np.unique(m.positions["first"][first:current]))
            changes = self._windows.get(self._state["windows_done"] - back, _NO_CHANGES).changes
        return {name: value for name, value in changes.items() if value is not None}

    def _read_up_to(self, line: int) -> None:
        while self._next < len(self._commands) and self._commands[self._next][0] < line:
            self._waiting |= self._commands[self._next][1]
            self._next += 1

    def _tell_kernel(self) -> None:
        lines = [line for line, _ in self._commands[self._next : self._next + 1]]
        self._state["next_command"] = NONE if self._waiting else min([*lines, len(self._m.text)])
        self._state["has_variables"] = not self.values.keys() <= {PREFIX_VARIABLE}

    def with_commands(self, rows: Records, symbols: Symbols, is_final: bool) -> Records:
        """A run's rows, in which each window starts with its commands and has no others."""
        texts = set(rows["entry"][rows["kind"] == tables.TEXT].tolist())
        if commands := [line for line in texts if is_command(line, symbols)]:
            rows = rows[~np.isin(rows["entry"], commands)]
        starts = [0, *(np.flatnonzero(rows["kind"] == tables.BREAK) + 1).tolist()]
        shown = [*self._shown, self._waiting if is_final else {}]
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


def _commands(lines: Int32s, symbols: Symbols) -> Iterator[tuple[int, _Changes]]:
    """The changes that each line of text asks for, if any, with its index."""
    texts = np.flatnonzero(symbols.flush()[1]["kind"][lines] == tables.TEXT)
    for index, line in zip(texts.tolist(), lines[texts].tolist(), strict=True):
        for verb, items in _COMMAND.findall(symbols.lines[line][2][0]):
            pairs = (item.partition("=")[::2] for item in items.split(",") if item)
            yield index, {name: (own or ANY.text) if verb == "SET" else None for name, own in pairs}


def _written(name: str, value: str | None) -> str:
    command = f"REMVAR:{name}" if value is None else f"SETVAR:{name}={value}".removesuffix("=*")
    return f"{TEXT_MARK}<STREAMCMD:{command}>\n"


def _first_line(m: Machine, first: int) -> int:
    """The line of the first cohort of the window that starts at a position."""
    cohort = m.cohorts["next"][m.positions["cohort"][first]]
    return NONE if cohort == NONE else int(m.cohorts["origin"][cohort])
