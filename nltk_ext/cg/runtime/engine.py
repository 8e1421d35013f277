"""A compiled grammar, and the arrays that it runs in."""

import threading
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.cg.cohorts import DEEPEST_SUB
from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.compile import Compiled
from nltk_ext.cg.compiler.tables import NONE, Machine, Numbers, Records
from nltk_ext.cg.runtime import actions, schedule, store
from nltk_ext.cg.runtime.interrupts import Answerer
from nltk_ext.cg.runtime.strings import Strings
from nltk_ext.cg.runtime.symbols import MOST_REMEMBERED, Symbols
from nltk_ext.cg.settings import DEFAULTS, Settings
from nltk_ext.cg.syntax.rules import Definition
from nltk_ext.core.errors import GrammarError, InvalidValueError, NltkExtError
from nltk_ext.core.kernels.interpreting import LazyKernel, OutOfPatienceError
from nltk_ext.core.memo import Memo

NO_TRACE, RULES_ONLY, WITH_WITNESSES = range(3)

KERNEL = LazyKernel(schedule.run, seconds=0.5)  # about as long as Numba takes to start

_MOST_INTERPRETED = 2000  # lines
_DEEPEST_TEST = 5000  # steps
_MOST_SIGNATURES = 1 << 16  # that are kept from one run to the next
_LARGEST_KEPT = 1 << 25  # bytes of a work array that is kept from one run to the next
# The size of each array that grows, for each line of the text: at first, and at most.
_ROOM = {"pool": (16, 1024), "readings": (1, 32), "cohorts": (1, 32), "rows": (2, 32)}
_SPARE_LINES, _SPARE_LINES_AT_MOST = 64, 1 << 16
_LONGEST_ARRAY = (1 << 31) - 1  # since an index has 32 bits
_ROW_BYTES = np.dtype((np.void, tables.ROW.itemsize))
_PLAIN_NOW = np.dtype(tables.NOW.descr)  # whose fields Python reads faster than a record's
_LIMITS = {
    store.PASSES: f"its section has been repeated over {schedule.MOST_PASSES:,} times",
    store.READINGS: f"a cohort has over {store.MOST_READINGS:,} readings",
    store.TAGS: f"a reading has over {store.MOST_TAGS:,} tags",
    store.SUB_READINGS: f"sub-readings are over {DEEPEST_SUB} deep",
    store.COHORTS: f"it has added over {actions.MOST_NEW_COHORTS:,} cohorts to a window",
    store.STEPS: f"a window has taken over {schedule.SPARE_PAUSES * store.STEPS_TO_A_PAUSE:,} "
    f"steps, and {store.STEPS_TO_A_PAUSE:,} for each cohort",
    store.DEPTH: f"a test is over {_DEEPEST_TEST:,} steps long; does a template start with itself?",
    store.NO_WORDFORM: 'its tags do not start with a "<wordform>"',
    NONE: "the rules have made far more readings and tags than the input has",
}

_Options = tuple[Settings, int, int, int, bool]  # the arguments of `_Workspace._set`


class Note(NamedTuple):
    """A rule acted on a reading. `witnesses` are the lines of the cohorts that its tests found."""

    rule: int
    witnesses: list[int]
    time: int


class Output(NamedTuple):
    """The finished windows. `done` is the first line of the input that is not among them."""

    rows: Records
    pool: Numbers
    done: int
    order: Numbers  # of the rules' tests, for the rest of the same text
    outline: Numbers  # see `tables.NEXT_COHORT`

    def notes(self, trail: int) -> list[Note]:
        """What a row's trail holds, oldest first."""
        notes = []
        while trail != NONE:
            trail, rule, end, time = self.pool[trail : trail + 4].tolist()
            witnesses = [] if end == NONE else self.pool[end - self.pool[end] : end].tolist()
            notes.append(Note(rule, witnesses, time))
        return notes[::-1]


class Engine:
    """Safe to share between threads."""

    def __init__(self, definition: Definition, compiled: Compiled) -> None:
        self.definition, self.compiled = definition, compiled
        self._symbols = Symbols(compiled, definition.mapping_prefix)
        self._idle: list[_Workspace] = []

    def symbols(self) -> Symbols:
        """The table to number lines with. It is replaced when it is full, so memory stays flat."""
        with (old := self._symbols).lock:
            if old.is_full(MOST_REMEMBERED) or not old.is_sound:
                self._symbols = Symbols(self.compiled, self.definition.mapping_prefix)
        return self._symbols

    def span(self, settings: Settings) -> int:
        """How many windows on each side of one its rules can see."""
        return settings.num_windows * self.compiled.spans

    def run(
        self,
        symbols: Symbols,
        text: Numbers,
        settings: Settings = DEFAULTS,
        trace: int = NO_TRACE,
        *,
        is_final: bool = True,
        first_run: int = 0,
        runs_rules: bool = True,
        order: Numbers | None = None,
        interrupted: threading.Event | None = None,
    ) -> Output:
        """Apply the rules to lines of `symbols`. See `schedule.run` for `is_final` and `first_run`.

        `order` is that of an earlier `Output`. Setting `interrupted` stops the run, as Ctrl-C does.
        """
        if len(text) > _MOST_INTERPRETED:
            KERNEL.patience = 0
        try:
            work = self._idle.pop()
        except IndexError:
            work = _Workspace(self)
        work.prepare(len(text), (settings, trace, self.span(settings), first_run, runs_rules))
        work.strings.symbols, work.strings.interrupted = symbols, interrupted
        while (output := self._try(work, symbols, text, order, is_final)) is None:
            pass
        del work.strings.symbols  # or an idle workspace would keep a table that was replaced
        if work.arrays["pool"].nbytes <= _LARGEST_KEPT:
            self._idle.append(work)  # not after an error, which may leave it in any state
        return output

    def _try(
        self,
        work: "_Workspace",
        symbols: Symbols,
        text: Numbers,
        order: Numbers | None,
        is_final: bool,
    ) -> Output | None:
        """None if the kernel must start again: compiled, or with more room."""
        known, arrays, now = symbols.flush(), work.arrays, work.now
        arrays["tags"], arrays["lines"], arrays["items"] = known
        arrays["text"] = text
        if self.compiled.reorders:
            arrays["order"] = (arrays["tests"] if order is None else order).copy()
        m = work.strings.machine = Machine._make(arrays.values())
        try:
            done = KERNEL(m[:], is_final)
            pool = m.pool[: now["pool"]].copy()
            return Output(_copy(m.rows[: now["rows"]]), pool, done, m.order, pool[now["outline"] :])
        except OutOfPatienceError:
            return None
        except tables.NoRoomError:
            is_same = all(a is b for a, b in zip(known, symbols.flush(), strict=True))
            if not is_same or work.grow(len(text)):
                return None
            cause = _LIMITS[NONE]
        except tables.LimitError:
            cause = _LIMITS[now["limit"]]
        except tables.CallbackError:
            if not isinstance(error := work.answerer.errors.pop(), GrammarError):
                raise error from None
            cause = str(error)
        raise self._error(now, cause, symbols, text)

    def _error(self, now: Any, cause: str, symbols: Symbols, text: Numbers) -> NltkExtError:
        if now["rule"] == NONE:
            word = symbols.lines[text[now["origin"]]][2][0]
            return InvalidValueError(f"the input cannot be used, since at {word[:60]} {cause}")
        rule = list(chain(*self.definition.rule_groups()))[now["rule"]]
        return GrammarError(
            f"the rule {rule.label} was stopped, since {cause}\n    {str(rule)[:200]}"
        )


def _copy(rows: Records) -> Records:
    """As `rows.copy()`, which goes field by field and takes several times as long."""
    return rows.view(_ROW_BYTES).copy().view(rows.dtype)


class _Workspace:
    """The arrays of one run at a time. The signatures that it has found stay for the next."""

    def __init__(self, engine: Engine) -> None:
        definition = engine.definition
        self._schedules: Memo[Any, Numbers] = Memo(
            lambda sections: np.array(Settings(sections).schedule(definition), np.int32)
        )
        grammar, atoms, _, nodes, _, _, rules, _, tests = engine.compiled.arrays
        self.strings = Strings(engine.compiled)
        self.answerer = Answerer(self.strings)
        self._words, self._lines = int(grammar[0]["words"]), -1  # the text that there is room for
        self._options: _Options | None = None
        self.arrays: dict[str, Any] = dict(zip_longest(Machine._fields, engine.compiled.arrays))
        self.arrays.update(
            now=np.zeros(1, tables.NOW),
            order=tests,
            pool=np.zeros(0, np.int32),
            readings=np.zeros(0, tables.READING_STATE),
            cohorts=np.zeros(0, tables.COHORT_STATE),
            rows=np.zeros(0, tables.ROW),
            masks=np.zeros((2, 64 * self._words), np.uint64),
            frames=np.zeros(_DEEPEST_TEST, tables.FRAME),
            bindings=np.zeros((2 + _DEEPEST_TEST) * rules["bindings"].max(initial=0), np.int64),
            last_run=np.full(len(rules), NONE, np.int64),
            truth=np.zeros(len(atoms) + len(nodes), np.int32),
            pending=np.zeros(len(nodes) // 64 + 1, np.uint64),
        )
        self.now: Any = self.arrays["now"].view(_PLAIN_NOW)[0]
        self.now["callback"], self.now["limit"] = self.answerer.address, NONE
        self._make_places(512)
        self._make_signatures(1024)

    def prepare(self, lines: int, options: _Options) -> None:
        if options != self._options:
            self._set(*options)
            self._options = options
        if lines > self._lines:
            self._lines = lines
            for name, (usual, _) in _ROOM.items():
                self._resize(name, usual * (lines + _SPARE_LINES))
        if self.now["signatures"] > _MOST_SIGNATURES:
            self._make_signatures(len(self.arrays["signatures"]))

    def _set(
        self, settings: Settings, trace: int, span: int, first_run: int, runs_rules: bool
    ) -> None:
        now = self.now
        now["soft_limit"], now["hard_limit"] = settings.soft_limit, settings.hard_limit
        now["fences"], now["splits_mappings"] = settings.no_pass_origin, settings.split_mappings
        now["most_runs"], now["span"], now["first_run"] = settings.max_runs, span, first_run
        now["traces"], now["notes_witnesses"] = trace >= RULES_ONLY, trace == WITH_WITNESSES
        self.arrays["schedule"] = self._schedules[settings.sections][: None if runs_rules else 0]

    def grow(self, lines: int) -> bool:
        """Make more room where the last run had none. Returns False if that is too much."""
        now, arrays = self.now, self.arrays
        if now["signatures"] == len(arrays["signatures"]):
            self._make_signatures(4 * len(arrays["signatures"]))
        elif now["limit"] == store.PLACES:
            self._make_places(4 * len(arrays["places"]))
            now["limit"] = NONE
        else:
            name = next((name for name in _ROOM if now[name] == len(arrays[name])), "pool")
            most = _ROOM[name][1] * (lines + _SPARE_LINES_AT_MOST)
            if len(arrays[name]) >= (most := min(most, _LONGEST_ARRAY)):
                return False
            self._resize(name, min(4 * len(arrays[name]), most))
        return True

    def _resize(self, name: str, size: int) -> None:
        if len(self.arrays[name]) < size:
            self.arrays[name] = np.empty(min(size, _LONGEST_ARRAY), self.arrays[name].dtype)

    def _make_places(self, count: int) -> None:
        self.arrays["places"] = np.zeros(count, tables.PLACE)
        for name in ("some", "every", "forgotten"):
            self.arrays[name] = np.empty((count, self._words), np.uint64)

    def _make_signatures(self, count: int) -> None:
        self.arrays.update(
            signatures=np.empty((count, self._words), np.uint64),
            known_codes=np.zeros(2 * count, np.uint64),
            known=np.full(2 * count, NONE, np.int32),
        )
        self.arrays["truth"][:] = self.now["signatures"] = self.now["stamp"] = 0
