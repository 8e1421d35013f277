"""An index from each set to the positions that have it, which finds where a rule could apply.

Each set has a mask of 64 bits, in which bit p % 64 is set if a reading at position p is in the set,
or was earlier. For `REMOVE V IF (-1 Det)`, the mask of Det is rotated by one place and intersected
with that of V. This may give too many candidates, but never too few. Most rules of a large grammar
get none at all in a given window.
"""

import numpy as np

from nltk_ext.cg.compiler.tables import ANYWHERE, NONE, SELECT, Bits, Machine
from nltk_ext.cg.runtime.storage import clear_bits, cohort_at, count_work, lowest_bit, readings_of
from nltk_ext.core.kernels.jit import called, inlined

_ZERO, _ONE = np.uint64(0), np.uint64(1)


@called
def index_window(m: Machine) -> None:
    """Build the index of the current window."""
    clear_bits(m.masks)
    m.state[0].protected = _ZERO
    for position in range(m.state[0].first, m.state[0].last + 1):
        index_cohort(m, position)


@called
def index_cohort(m: Machine, position: int) -> None:
    """Add the sets of a cohort's readings and sub-readings to the index."""
    count_work(m, 1)
    m.state[0].index_version += 1
    _add_position(m.masks, m.some[position], position)
    if cohort_at(m, position).protected:
        m.state[0].protected |= _ONE << np.uint64(position & 63)
    for reading in m.pool[readings_of(cohort_at(m, position))]:
        top = part = m.readings[reading]
        while part.sub != NONE:
            part = m.readings[part.sub]
            _add_position(m.masks, m.signatures[part.signature], position)
            _add_position(m.masks, m.signatures[top.joint_signature], position)


@inlined
def _add_position(masks: Bits, sets: Bits, position: int) -> None:
    for word in range(len(sets)):
        bits = sets[word]
        while bits:
            masks[64 * word + lowest_bit(bits)] |= _ONE << np.uint64(position & 63)
            bits &= bits - _ONE


@inlined
def candidates(m: Machine, index: int) -> np.uint64:
    """A mask of the positions that have the rule's target, and the sets that its tests require."""
    if m.ruled_out[index] == m.state[0].index_version:
        return _ZERO
    rule = m.rules[index]
    mask = m.masks[rule.target]
    for i in range(rule.required_start, rule.required_end if mask else 0, 2):
        required, offset = m.masks[m.constants[i]], m.constants[i + 1]
        mask &= _rotated(required, offset) if offset != ANYWHERE or not required else mask
    if m.state[0].protected and rule.action == SELECT:  # see `targets.selects_protected`
        mask |= m.masks[rule.target] & m.state[0].protected
    if not mask:  # later passes can skip the rule until the index gains something
        m.ruled_out[index] = m.state[0].index_version
    return np.uint64(mask)


@inlined
def next_candidate(mask: np.uint64, position: int) -> int:
    """The first position after this one that is in the mask, which must not be empty."""
    return position + 1 + lowest_bit(_rotated(mask, position + 1))


@inlined
def _rotated(mask: np.uint64, by: int) -> np.uint64:
    return mask >> np.uint64(by & 63) | mask << np.uint64(-by & 63)
