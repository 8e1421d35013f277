"""A compiled grammar, and the arrays that it runs in."""

import threading
import weakref
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.compile import Compiled
from nltk_ext.cg.compiler.options import made_unsafe
from nltk_ext.cg.compiler.tables import NONE, Int32s, Machine, Records
from nltk_ext.cg.runtime import kernel
from nltk_ext.cg.runtime.callbacks import Callback
from nltk_ext.cg.runtime.contexts import MOST_STEPS
from nltk_ext.cg.runtime.symbols import MOST_REMEMBERED, Symbols
from nltk_ext.cg.runtime.variables import Variables
from nltk_ext.cg.runtime.varstrings import StringMatcher
from nltk_ext.cg.settings import DEFAULTS, Settings
from nltk_ext.cg.syntax.rule_parser import DEEPEST_WITH
from nltk_ext.cg.syntax.rules import Definition
from nltk_ext.core.errors import GrammarError, InvalidValueError
from nltk_ext.core.memo import Memo

NO_TRACE, RULES_ONLY, WITH_WITNESSES = range(3)

_MOST_SIGNATURES = 1 << 16  # that are kept from one run to the next
_KEPT_ANSWERS = 1 << 19
_LARGEST_KEPT = 1 << 25  # bytes of a work array that is kept from one run to the next
# The size of each array that grows, for each line of the text: at first, and at most.
_SIZE_PER_LINE = {"pool": (16, 1024), "readings": (1, 32), "cohorts": (1, 32), "rows": (2, 32)}
_SPARE_LINES, _SPARE_LINES_AT_MOST = 64, 1 << 16
_LONGEST_ARRAY = (1 << 31) - 1  # since an index has 32 bits
_ROW_BYTES = np.dtype((np.void, tables.ROW.itemsize))
_PLAIN_STATE = np.dtype(tables.RUN_STATE.descr)  # whose fields Python reads faster than a record's
_TOO_LARGE = "the rules have made far more readings and tags than the input has"


class TraceRecord(NamedTuple):
    """A rule acted on a reading. `witnesses` are the lines of the cohorts that its tests found."""

    rule: int
    witnesses: list[int]
    time: int


class Output(NamedTuple):
    """The finished windows of a run.

    :ivar rows: a `tables.ROW` for each line of output. Its tags and its trail are in `pool`.
    :ivar next_line: the index of the first line of the input that is not in those windows.
    :ivar test_order: the order of the rules' tests, to be passed on to the rest of the same text.
    :ivar survivors: the line id of each row that was not removed, with `tables.NEXT_COHORT` before
        each cohort. It is all that a tagger needs, and is far quicker to read than the rows.
    :ivar variables: if the grammar uses any, to be passed on as `test_order` is.
    """

    rows: Records
    pool: Int32s
    next_line: int
    test_order: Int32s
    survivors: Int32s
    variables: Variables | None

    def trace_records(self, trail: int) -> list[TraceRecord]:
        """The records of a row's trail, oldest first. `storage.record_trace` writes them."""
        records = []
        while trail != NONE:
            trail, rule, start, end, time = self.pool[trail : trail + 5].tolist()
            records.append(TraceRecord(rule, self.pool[start:end].tolist(), time))
        return records[::-1]


class Engine:
    """Safe to share between threads."""

    def __init__(self, definition: Definition, compiled: Compiled) -> None:
        self.definition, self.compiled = definition, compiled
        self._symbols = Symbols(compiled, definition)
        self._idle: list[_Workspace] = []

    def symbols(self) -> Symbols:
        """The table to number lines with. It is replaced when it is full, so memory stays flat."""
        with (old := self._symbols).lock:
            if old.is_full(MOST_REMEMBERED) or not old.is_consistent:
                self._symbols = Symbols(self.compiled, self.definition)
        return self._symbols

    def span(self, settings: Settings) -> int:
        """How many windows on each side of one its rules can see."""
        return settings.for_grammar(self.definition).num_windows * self.compiled.spans_windows

    def run(
        self,
        symbols: Symbols,
        text: Int32s,
        settings: Settings = DEFAULTS,
        trace: int = NO_TRACE,
        *,
        is_final: bool = True,
        context_lines: int = 0,
        runs_rules: bool = True,
        test_order: Int32s | None = None,
        variables: Variables | None = None,
        interrupted: threading.Event | None = None,
    ) -> Output:
        """Apply the rules to a text, which is an array of line ids from `symbols`.

        The keyword arguments serve streams, which are run a chunk at a time.

        :param is_final: nothing follows this text. See `kernel.run` for this and `context_lines`.
        :param runs_rules: if False, the text is only cut into windows.
        :param test_order: that of the previous chunk's `Output`, and so too `variables`.
        :param interrupted: setting this event stops the run, as Ctrl-C does.
        """
        try:
            work = self._idle.pop()
        except IndexError:
            work = _Workspace(self)
        work.reserve(len(text))
        work.configure(settings, trace, context_lines, runs_rules)
        work.matcher.symbols, work.matcher.interrupted = symbols, interrupted
        if self.compiled.uses_variables and runs_rules:
            variables = variables or Variables(self.definition.mapping_prefix)
        while (output := work.attempt(symbols, text, test_order, variables, is_final)) is None:
            pass
        del work.matcher.symbols  # or an idle workspace would keep alive a table that was replaced
        if work.arrays["pool"].nbytes <= _LARGEST_KEPT:
            self._idle.append(work)  # but not after an error, which may leave it in any state
        return output


class _Workspace:
    """The work arrays, for one run at a time. The signatures of a run are kept for the next."""

    def __init__(self, engine: Engine) -> None:
        # It holds no reference to the engine, since a cycle would keep these arrays alive.
        definition = self._definition = engine.definition
        compiled = self._compiled = engine.compiled
        self._schedules: Memo[Settings, Int32s] = Memo(
            lambda settings: np.array(settings.schedule(definition), np.int32)
        )
        atoms, nodes, rules = (compiled.arrays[name] for name in ("atoms", "nodes", "rules"))
        self._words = len(compiled.sets.bits) // 64 + 1  # in a row of bits
        self._reserved_lines = -1
        self._options: tuple[object, ...] = ()
        self._uses_lines = bool(compiled.arrays["grammar"]["uses_lines"][0])
        asks_python = self._uses_lines or bool(compiled.sets.python_entries)
        self._answered_for: weakref.ref[Symbols] | None = None  # the table whose ids they hold
        most_tests = (rules["tests_end"] - rules["tests_start"])[rules["notes_cohorts"]].max(
            initial=9
        )
        self.arrays: dict[str, Any] = dict.fromkeys(Machine._fields) | compiled.arrays
        self.arrays.update(
            state=np.zeros(1, tables.RUN_STATE),
            pool=np.zeros(0, np.int32),
            readings=np.zeros(0, tables.READING_STATE),
            cohorts=np.zeros(0, tables.COHORT_STATE),
            rows=np.zeros(0, tables.ROW),
            masks=np.zeros(64 * self._words, np.uint64),
            ruled_out=np.full(len(rules), NONE, np.int64),
            frames=np.zeros(MOST_STEPS, tables.FRAME),
            bindings=np.zeros((2 + MOST_STEPS) * rules["bindings"].max(initial=0), np.int64),
            blocks=np.zeros(DEEPEST_WITH + 1, tables.BLOCK),
            noted=np.zeros((DEEPEST_WITH + 2, 1 + most_tests), np.int32),
            answers=np.zeros(_KEPT_ANSWERS * asks_python, tables.ANSWER),
            true_at=np.zeros(len(atoms) + len(nodes), np.int32),
            pending=np.zeros(len(nodes) // 64 + 1, np.uint64),
        )
        self._state: Any = self.arrays["state"].view(_PLAIN_STATE)[0]
        self.matcher = StringMatcher(compiled, self._state)
        self._callback = Callback(self.matcher)
        self._state["callback"] = self._callback.address
        self._allocate("positions", 512)
        self._allocate("signatures", 1024)

    def reserve(self, lines: int) -> None:
        """Make the arrays large enough for a usual text of so many lines."""
        if lines > self._reserved_lines:
            self._reserved_lines = lines
            for name, (usual, _) in _SIZE_PER_LINE.items():
                self._allocate(name, max(usual * (lines + _SPARE_LINES), len(self.arrays[name])))
        if self._state["signatures_used"] > _MOST_SIGNATURES:
            self._allocate("signatures", len(self.arrays["signatures"]))

    def configure(
        self, settings: Settings, trace: int, context_lines: int, runs_rules: bool
    ) -> None:
        """Pass the options of `Engine.run` on to the kernel, unless they are those of last time."""
        if (options := (settings, trace, context_lines, runs_rules)) == self._options:
            return
        self._options, state = options, self._state
        settings = settings.for_grammar(self._definition)
        for name in vars(settings).keys() & set(_PLAIN_STATE.names or ()):
            state[name] = getattr(settings, name)
        state["ordered"] = settings.ordered or self._definition.is_ordered or self._uses_lines
        state["lists_end_tag"] = settings.show_end_tags or self._uses_lines
        state["trace_encl"] = settings.trace_encl and trace == RULES_ONLY
        rules = self._compiled.arrays["rules"]
        self.arrays["rules"] = made_unsafe(rules) if settings.unsafe else rules
        state["num_windows"] = settings.num_windows if self._compiled.spans_windows else 0
        state["context_lines"] = context_lines
        state["traces"], state["traces_witnesses"] = trace >= RULES_ONLY, trace == WITH_WITNESSES
        self.arrays["schedule"] = self._schedules[settings][: None if runs_rules else 0]

    def attempt(
        self,
        symbols: Symbols,
        text: Int32s,
        order: Int32s | None,
        variables: Variables | None,
        is_final: bool,
    ) -> Output | None:
        """Run the kernel. Returns None if it must start again with larger arrays."""
        inputs, arrays, state = symbols.flush(), self.arrays, self._state
        arrays["tags"], arrays["lines"], arrays["input_pool"] = inputs
        arrays["text"] = text
        if self._compiled.reorders_tests:
            order = self._compiled.arrays["test_order"] if order is None else order
            arrays["test_order"] = order.copy()
        if len(arrays["answers"]):
            self._drop_old_answers(symbols)
        m = self.matcher.machine = Machine._make(arrays.values())
        state["next_command"] = len(text)
        if variables:
            variables = self.matcher.variables = variables.for_run(m, state, symbols)
        try:
            try:
                next_line = kernel.run(m, is_final)
            except tables.CallbackError:
                raise self._callback.errors.pop() from None
        except tables.ArrayFullError as full:
            # The new tags of a varstring may have moved the input's arrays, and not filled ours.
            have_moved = any(a is not b for a, b in zip(inputs, symbols.flush(), strict=True))
            if have_moved or self._grow(full.args[0], len(text)):
                return None
            cause = _TOO_LARGE
        except GrammarError as error:
            cause = str(error)
        else:
            # A plain `copy` goes field by field, and takes several times as long as one of bytes.
            rows = m.rows[: state["rows_used"]].view(_ROW_BYTES).copy().view(tables.ROW)
            pool = m.pool[: state["pool_used"]].copy()
            if variables:
                variables.end_run(next_line)
            survivors = pool[state["survivors_start"] :]
            return Output(rows, pool, next_line, m.test_order, survivors, variables)
        if state["rule"] <= NONE:
            word = symbols.lines[text[state["origin"]]][2][0]
            raise InvalidValueError(f"the input cannot be used, since at {word[:60]} {cause}")
        rule = self._definition.all_rules()[state["rule"]]
        raise GrammarError(
            f"the rule {rule.label} was stopped, since {cause}\n    {str(rule)[:200]}"
        )

    def _drop_old_answers(self, symbols: Symbols) -> None:
        is_same_table = self._answered_for and self._answered_for() is symbols
        if not is_same_table or len(self.matcher.capture_lists) > MOST_REMEMBERED:
            self.arrays["answers"] = np.zeros(_KEPT_ANSWERS, tables.ANSWER)
            self.matcher.forget_captures()
            self._answered_for = weakref.ref(symbols)

    def _grow(self, name: str, lines: int) -> bool:
        """Enlarge an array. Returns False if it is as large as a text of so many lines may need."""
        size, most = len(self.arrays[name]), _LONGEST_ARRAY
        if name in _SIZE_PER_LINE:
            most = min(most, _SIZE_PER_LINE[name][1] * (lines + _SPARE_LINES_AT_MOST))
        if size < most:
            self._allocate(name, min(4 * size, most))
        return size < most

    def _allocate(self, name: str, size: int) -> None:
        """Replace an array with an empty one of this size, and so too those that go with it."""
        arrays = self.arrays
        if name == "positions":
            arrays[name] = np.zeros(size, tables.POSITION)
            for bits in ("some", "every", "forgotten"):
                arrays[bits] = np.empty((size, self._words), np.uint64)
        elif name == "signatures":
            arrays[name] = np.empty((size, self._words), np.uint64)
            arrays["hash_keys"] = np.zeros(2 * size, np.int64)
            arrays["hash_values"] = np.full(2 * size, NONE, np.int32)
            arrays["true_at"][:] = self._state["signatures_used"] = self._state["stamp"] = 0
        else:
            arrays[name] = np.empty(min(size, _LONGEST_ARRAY), arrays[name].dtype)
