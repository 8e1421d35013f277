"""A cache of Python's answers about strings, so that a kernel asks each question only once."""

import numpy as np

from nltk_ext.cg.compiler.tables import MATCH_LINE, NONE, Machine
from nltk_ext.cg.runtime.storage import call_python_on, cohort_at, count_work
from nltk_ext.core.kernels.jit import called, inlined

_MULTIPLIER = 0x5851F42D4C957F2D  # any large odd number mixes the bits


@called
def ask(m: Machine, request: int, entry: int, reading: int, position: int) -> int:
    """Python's answer to a request about one of its entries and a reading, which may be NONE.

    It is kept under a hash of all that it depends on, unless Python says that it will not last.
    """
    state, cohort = m.state[0], cohort_at(m, position)
    key = _mixed(np.int64(request), entry)
    if request != MATCH_LINE:
        key, bindings = _mixed(key, state.captures), m.rules[state.rule].bindings
        for slot in range(bindings):
            key = _mixed(_mixed(key, state.rule), m.bindings[slot])
    if reading != NONE:
        count_work(m, 1)
        key = _mixed(_mixed(key, int(cohort.is_last)), m.pool[cohort.form_start])
        for tag in m.pool[m.readings[reading].start : m.readings[reading].end]:
            key = _mixed(key, tag)
    kept = m.answers[(key >> 40) & (len(m.answers) - 1)]
    if kept.key == key:
        return int(kept.answer)
    state.request_entry = entry
    if call_python_on(m, request, reading, position):
        kept.key, kept.answer = key, state.answer
    return int(state.answer)


@inlined
def _mixed(key: np.int64, value: int) -> np.int64:
    return ((key ^ key >> 29) * _MULTIPLIER + np.int64(value) + 2) * _MULTIPLIER
