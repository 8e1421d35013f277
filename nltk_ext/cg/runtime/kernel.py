"""The kernel that the engine calls. It reads, processes and writes one window after another."""

from nltk_ext.cg.compiler.tables import COHORT, NONE, START_WINDOW, Machine
from nltk_ext.cg.runtime import enclosures
from nltk_ext.cg.runtime.apply import MOST_PASSES, apply_grammar
from nltk_ext.cg.runtime.output import write_survivors, write_window
from nltk_ext.cg.runtime.set_index import index_window
from nltk_ext.cg.runtime.storage import SPARE_CHECKPOINTS, call_python, cohort_at
from nltk_ext.cg.runtime.windows import open_window
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.core.kernels.primitives import by_reference


@kernel
def run(machine: Machine, is_final: bool) -> int:
    """Apply the grammar to the text. Returns the index of the first line that is not written out.

    The windows in the first `state.context_lines` lines are there only for tests to look back at.
    If the text is not final, more of it will follow, so an unfinished window is left for the next
    run, and so are the last `state.num_windows` windows, whose tests may need to look ahead.
    """
    m = by_reference(machine)
    state, line, next_line, ahead = m.state[0], 0, 0, 0  # `ahead` counts the open windows
    state.pool_used = state.readings_used = state.cohorts_used = state.rows_used = 0
    state.positions_used = state.first = state.windows_done = 0
    while True:
        line, state.rule = _next_cohort(m, line), NONE
        state.checkpoints_left = SPARE_CHECKPOINTS + state.hard_limit
        if line < len(m.text) and ahead <= state.num_windows:
            line = open_window(m, line, is_final)
            line, ahead = (len(m.text), ahead) if line == NONE else (line, ahead + 1)
            continue
        if ahead == 0 or (ahead <= state.num_windows and not is_final):
            write_survivors(m)
            return len(m.text) if is_final else next_line
        state.read_last, state.cohorts_added = m.positions[state.first].last, 0
        state.has_more = line < len(m.text) or not is_final
        last_line = cohort_at(m, state.read_last).origin
        next_line = _next_cohort(m, last_line + 1)
        while last_line >= state.context_lines and state.first <= state.read_last:
            _process_window(m)  # more than once only if DELIMIT cuts the window
            state.first = state.last + 1
        state.first, ahead = state.read_last + 1, ahead - 1
        if not state.num_windows:  # no test can look back, so the positions are used again
            state.first = state.positions_used = 0


@inlined
def _next_cohort(m: Machine, line: int) -> int:
    while line < len(m.text) and m.lines[m.text[line]].kind != COHORT:
        line += 1
    return line


@inlined
def _process_window(m: Machine) -> None:
    """Apply the grammar, once for each pass that PARENTHESES call for, and write the window."""
    state, passes = m.state[0], 0
    _start_window(m)
    if state.first < state.last and cohort_at(m, state.first + 1).origin > state.next_command:
        call_python(m, START_WINDOW)
    enclosures.hide_all(m)
    while passes == 0 or enclosures.start_next_pass(m):
        passes += 1
        if state.trace_encl:
            enclosures.trace_pass(m, passes)
        index_window(m)
        apply_grammar(m)
    state.rule = NONE
    write_window(m)
    state.windows_done += 1


@inlined
def _start_window(m: Machine) -> None:
    """Set how far the current window's tests can see, and how much work its rules may do."""
    state = m.state[0]
    state.last = m.positions[state.first].last
    state.visible_first, state.visible_last = state.first, state.positions_used - 1
    for _ in range(state.num_windows):
        state.visible_first = m.positions[max(state.visible_first - 1, 0)].first
    state.checkpoints_left = SPARE_CHECKPOINTS + state.last - state.first
    state.max_passes = MOST_PASSES + 1
    for position in range(state.first, state.last + 1):
        state.max_passes += cohort_at(m, position).count
