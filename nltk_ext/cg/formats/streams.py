"""Running a grammar over a stream of any length, in flat memory."""

import re
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import Int32s
from nltk_ext.cg.formats.apertium import ApertiumFormat
from nltk_ext.cg.formats.cg3 import ENCODING, CGFormat, Format, tags_of
from nltk_ext.cg.runtime.callbacks import set_on_interrupt
from nltk_ext.cg.runtime.engine import NO_TRACE, RULES_ONLY, Engine, Output
from nltk_ext.cg.runtime.symbols import TEXT_MARK, Symbols
from nltk_ext.cg.runtime.variables import Variables, is_command
from nltk_ext.cg.settings import Settings
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.files.pipes import is_silent
from nltk_ext.core.parallel import parallel_map

_CHUNK_BYTES = 1 << 17  # bytes
_LONGEST_WINDOW = 1 << 24  # bytes, with the text between its cohorts
_MOST_LINES = 1_000_000  # of a window
_IDLE_SECONDS = 0.05  # seconds without input, after which the finished windows are written
_BOM = b"\xef\xbb\xbf"
_CHUNK_ENDS = b"\n", b"$", b"\0"
# At the start of a line. With ^ first, the search would take ten times as long.
CG_COMMANDS = re.compile(rb"<STREAMCMD:(?<![^\n].{11})(FLUSH|EXIT|IGNORE|RESUME)>[ \t\r]*\n")
NUL_FLUSH = re.compile(b"(\0)")
_LAYOUT_OPTIONS = (
    {"names_only", "unique_tags", "hide_removed"},
    {"names_only", "surface_case", "first_only", "hide_words", "null_flush"},
)


def run_stream(
    engine: Engine,
    source: BinaryIO,
    sink: BinaryIO,
    trace: bool,
    settings: Settings,
    is_apertium: bool,
    layout: dict[str, Any],
) -> None:
    """See `Grammar.apply_stream`."""
    if unknown := layout.keys() - _LAYOUT_OPTIONS[is_apertium]:
        name = "Apertium's" if is_apertium else "CG-3's"
        raise InvalidValueError(f"{min(unknown)} is not an option for {name} format")
    names_only = layout.pop("names_only", False)
    labels = [
        f"{rule.label.partition(':')[0]}:{rule.name}" if names_only and rule.name else rule.label
        for rule in engine.definition.all_rules()
    ]
    commands: re.Pattern[bytes] | None = CG_COMMANDS
    settings = settings.for_grammar(engine.definition)
    trace |= settings.trace_encl
    if is_apertium:
        commands = NUL_FLUSH if layout.pop("null_flush", False) else None
        layout["first_part_leads"] = engine.definition.first_part_leads
        settings = replace(settings, split_mappings=True)  # cg-proc never merges such readings
    else:
        layout["shows_end"] = settings.show_end_tags
    new_format = partial(ApertiumFormat if is_apertium else CGFormat, labels=labels, **layout)
    StreamRun(engine, new_format, settings, RULES_ONLY if trace else NO_TRACE).copy(
        source, sink, commands
    )


class _Chunk(NamedTuple):
    data: bytes
    is_final: bool  # nothing later belongs to its windows
    needs_flush: bool  # nothing later is waiting
    command: bytes = b""  # a FLUSH or an EXIT, which is written after the rest
    text: bytes = b""  # what IGNORE makes text of, which follows `data`


class _Job(NamedTuple):
    format: Format
    text: Int32s
    is_final: bool
    before: bytes
    after: bytes
    size: int  # in bytes, without the lines that were waiting


def _blocks(source: BinaryIO) -> Iterator[tuple[bytes, bool]]:
    """What `source` gives, and whether it has paused after that."""
    read, block = getattr(source, "read1", source.read), b""
    while data := read(_CHUNK_BYTES):
        if isinstance(data, str):
            raise InvalidValueError("a stream must be opened in binary mode")
        block += data
        has_paused = len(data) < _CHUNK_BYTES and is_silent(source, _IDLE_SECONDS)
        if has_paused or len(block) >= _CHUNK_BYTES:
            yield block, has_paused
            block = b""
    yield block, False


def _chunks(
    source: BinaryIO, complete_length: Callable[[bytes], int], commands: re.Pattern[bytes] | None
) -> Iterator[_Chunk]:
    """The stream, cut at its commands, and elsewhere only between lines or lexical units."""
    rest, is_first, is_ignoring = b"", True, False

    def chunk(data: bytes, is_final: bool, needs_flush: bool, command: bytes = b"") -> _Chunk:
        parts = (b"", data) if is_ignoring else (data, b"")
        if is_final:
            return _Chunk(parts[0], True, needs_flush, command, parts[1])
        return _Chunk(parts[0], False, needs_flush, b"", parts[1] + command)

    for block, has_paused in _blocks(source):
        _check_length(len(rest), "a line or lexical unit")
        data = rest + block
        if len(rest) > _CHUNK_BYTES and not any(map(block.__contains__, _CHUNK_ENDS)):
            rest = data
            continue
        if is_first and not _BOM.startswith(data):
            data, is_first = without_byte_order_mark(data), False
        start = 0
        for command in commands.finditer(data) if commands else ():
            part, start = data[start : command.start()], command.end()
            ends_windows = command[1] not in (b"IGNORE", b"RESUME")
            yield chunk(part, ends_windows, ends_windows, command[0])
            if command[1] == b"EXIT":
                return
            is_ignoring = {b"IGNORE": True, b"RESUME": False}.get(command[1], is_ignoring)
        end = start + complete_length(data[start:])
        part, rest = data[start:end], data[end:]
        yield chunk(part, False, has_paused)
    yield chunk(rest, True, True)


def without_byte_order_mark(start: bytes) -> bytes:
    """The start of a stream, which must be UTF-8."""
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InvalidValueError("the input is UTF-16, but a stream must be UTF-8")
    return start.removeprefix(_BOM)


def _check_length(size: int, what: str) -> None:
    if size > _LONGEST_WINDOW:
        raise InvalidValueError(f"{what} can have at most {_LONGEST_WINDOW:,} bytes")


class StreamRun:
    """One pass over one stream."""

    def __init__(
        self,
        engine: Engine,
        new_format: Callable[[Symbols], Format],
        settings: Settings,
        trace: int,
    ) -> None:
        self._engine, self._new_format, self._trace = engine, new_format, trace
        self._settings, self._span = settings, engine.span(settings)
        self._format = new_format(engine.symbols())
        self._carried = np.zeros(0, np.int32)  # lines of windows that may not be whole yet
        self._carried_symbols = self._format.symbols
        self._context_lines = 0  # those of them that are finished, for tests to look back at
        self._unfinished_bytes = 0  # the bytes that have been read since a window last ended
        self._test_order: Int32s | None = None
        self._variables: Variables | None = None
        self._interrupted = threading.Event()

    def copy(self, source: BinaryIO, sink: BinaryIO, commands: re.Pattern[bytes] | None) -> None:
        """Write what the grammar makes of `source`."""
        chunks = _chunks(source, self._format.complete_length, commands)
        with set_on_interrupt(self._interrupted):
            for first in chunks:
                self._write(self._outputs(map(self._read, _until_flush(first, chunks))), sink)
                sink.flush()

    def _write(self, outputs: Iterator[tuple[_Job, Output]], sink: BinaryIO) -> None:
        """Write the jobs up to a flush. As in vislcg3, an EXIT drops the last few windows."""
        most_held = 2 * self._settings.num_windows + 2
        held: deque[tuple[_Job, Output, Any]] = deque()  # with the end of each window's rows
        for job, output in outputs:
            held.append((job, output, np.flatnonzero(output.rows["kind"] == tables.BREAK) + 1))
            # The first job is written once enough windows follow it, or if it has none of its own.
            while len(held) > 1 and not 0 < len(held[0][2]) > _count(held) - most_held:
                _write_job(*held.popleft()[:2], sink)
        to_write = _count(held) - most_held * held[-1][0].after.startswith(b"<STREAMCMD:EXIT")
        for job, output, ends in held:
            end = None if to_write >= len(ends) else ends[to_write - 1] if to_write > 0 else 0
            _write_job(job, output._replace(rows=output.rows[:end]), sink)
            to_write -= len(ends)

    def _outputs(self, jobs: Iterator[_Job]) -> Iterator[tuple[_Job, Output]]:
        compiled = self._engine.compiled
        # In these cases a window depends on the earlier ones.
        if self._span or compiled.reorders_tests or compiled.uses_variables:
            return parallel_map(self._run_in_order, jobs, in_turn=True)
        return parallel_map(self._run, map(self._carry_over_unfinished, jobs))

    def _read(self, chunk: _Chunk) -> _Job:
        # The lines of a very long window would soon fill a new table too.
        symbols = (
            self._format.symbols
            if self._unfinished_bytes > 8 * _CHUNK_BYTES
            else self._engine.symbols()
        )
        if symbols is not self._format.symbols:
            self._format = self._new_format(symbols)
        text = self._format.read(chunk.data)
        if chunk.text:
            symbols.bytes_kept += len(chunk.text)
            with symbols.lock:
                line = symbols.line(tables.TEXT, 0, (TEXT_MARK + chunk.text.decode(*ENCODING),))
            text = np.append(text, np.int32(line))
        symbols.flush()
        size = len(chunk.data) + len(chunk.text)
        return _Job(self._format, text, chunk.is_final, b"", chunk.command, size)

    def _with_carried_lines(self, job: _Job) -> _Job:
        """The job with the waiting lines first, and any text before its first cohort set apart."""
        symbols, old, carried = job.format.symbols, self._carried_symbols.lines, self._carried
        if symbols is not self._carried_symbols:
            with symbols.lock:
                carried = np.array([symbols.line(*old[i]) for i in carried.tolist()], np.int32)
            self._carried_symbols = symbols
        text, leading = np.concatenate([carried, job.text]), 0
        while (
            leading < len(text)
            and not self._context_lines
            and symbols.lines[text[leading]][0] != tables.COHORT
        ):
            leading += 1
        lines = text[:leading].tolist()
        if self._variables:
            self._variables.read(text[:leading], symbols)
            lines = [line for line in lines if not is_command(line, symbols)]
        before = b"".join(map(job.format.text_of, lines))
        return job._replace(text=text[leading:], before=before)

    def _carry_over_unfinished(self, job: _Job) -> _Job:
        """A job that any thread can run. Its unfinished window waits for the next one."""
        job = self._with_carried_lines(job)
        next_line = len(job.text) if job.is_final else self._end_of_windows(job)
        self._carried = job.text[next_line:]
        self._count_unfinished(job, next_line)
        return job

    def _end_of_windows(self, job: _Job) -> int:
        """The line after a job's last whole window. Most often its last few lines show that.

        Those are too few to reach a limit, so a window that ends among them ends at a delimiter.
        """
        few = min(self._settings.soft_limit, self._settings.hard_limit) - 1
        for start in (max(len(job.text) - few, 0), 0):
            output = self._run(job._replace(text=job.text[start:]), runs_rules=False)[1]
            if output.next_line or not start:
                break
        return start + output.next_line

    def _count_unfinished(self, job: _Job, next_line: int) -> None:
        is_stuck = next_line <= self._context_lines < len(job.text)
        self._unfinished_bytes = (self._unfinished_bytes + job.size) * is_stuck
        _check_length(self._unfinished_bytes, "a window, with the text in it and after it,")
        if is_stuck and len(job.text) > _MOST_LINES:
            raise InvalidValueError(f"a window can have at most {_MOST_LINES:,} lines")

    def _run(self, job: _Job, **options: Any) -> tuple[_Job, Output]:
        arguments = job.format.symbols, job.text, self._settings, self._trace
        options.update(is_final=job.is_final, interrupted=self._interrupted)
        return job, self._engine.run(*arguments, **options)

    def _run_in_order(self, job: _Job) -> tuple[_Job, Output]:
        if self._engine.compiled.uses_variables and not self._variables:
            self._variables = Variables(self._engine.definition.mapping_prefix)
        job, output = self._run(
            self._with_carried_lines(job),
            context_lines=self._context_lines,
            test_order=self._test_order,
            variables=self._variables,
        )
        context = (
            self._last_windows(job, output, self._span) if self._span and not job.is_final else []
        )
        self._count_unfinished(job, output.next_line)
        rest = job.text[max(output.next_line, self._context_lines) :]
        self._carried = np.append(np.array(context, np.int32), rest)
        self._context_lines, self._test_order = len(context), output.test_order
        self._variables = None if job.is_final else output.variables  # a FLUSH clears them
        if output.variables and isinstance(job.format, CGFormat):
            rows = output.variables.with_commands(output.rows, job.format.symbols, job.is_final)
            output = output._replace(rows=rows)
        return job, output

    def _last_windows(self, job: _Job, output: Output, count: int) -> list[int]:
        """The last finished windows, as the rules left them, as lines to be read again."""
        lines, symbols = job.text[: self._context_lines].tolist(), job.format.symbols
        rows = output.rows[~output.rows["is_removed"]]
        ends = np.flatnonzero(rows["kind"] == tables.BREAK)
        with symbols.lock:
            for row in rows[ends[-count - 1] + 1 if len(ends) > count else 0 :].tolist():
                lines.append(symbols.line(row[0], row[1], tags_of(symbols, output, row, job.text)))
        ends_at = [i for i, line in enumerate(lines) if line == 0]
        return lines[ends_at[-count - 1] + 1 if len(ends_at) > count else 0 :]  # type: ignore[no-any-return]


def _count(held: Iterable[tuple[_Job, Output, Any]]) -> int:
    return sum(len(ends) for _, _, ends in held)


def _write_job(job: _Job, output: Output, sink: BinaryIO) -> None:
    sink.write(job.before + job.format.write(output, job.text) + job.after)


def _until_flush(first: _Chunk, chunks: Iterator[_Chunk]) -> Iterator[_Chunk]:
    yield first
    while not first.needs_flush:
        yield (first := next(chunks))
