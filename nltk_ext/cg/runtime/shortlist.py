"""Kernels that find the few cohorts of a window on which a rule is worth trying.

Each set has a mask of 64 bits, with one for each position modulo 64 where a reading is or was in
it. The masks of a rule's target and tests are turned into line, and intersected.
"""

import numpy as np

from nltk_ext.cg.compiler.tables import ANYWHERE, DIVISIVE, NONE, PRESENT, Bits, Machine, Record
from nltk_ext.cg.runtime.store import clear, lowest_bit, spend
from nltk_ext.core.kernels.jit import called, inlined

_ONE = np.uint64(1)


@called
def index_window(m: Machine) -> None:
    """Make the masks anew."""
    clear(m.masks[PRESENT])
    clear(m.masks[DIVISIVE])
    m.now[0].ambiguous = 0
    for position in range(m.now[0].first, m.now[0].last + 1):
        index_cohort(m, position)


@called
def index_cohort(m: Machine, position: int) -> None:
    """Add a cohort that has new tags or readings."""
    cohort, bit = m.cohorts[m.places[position].cohort], _ONE << np.uint64(position & 63)
    present, some, every = m.masks[PRESENT], m.some[position], m.every[position]
    for word in range(len(some)):
        _mark(present, word, some[word], bit)
        _mark(m.masks[DIVISIVE], word, some[word] ^ every[word], bit)
    spend(m, 1)
    m.now[0].growths += 1  # only here do masks gain bits
    if cohort.count > 1:
        m.now[0].ambiguous |= bit
    for slot in range(cohort.start, cohort.start + cohort.count):
        top = part = m.readings[m.pool[slot]]
        while part.sub != NONE:
            part = m.readings[part.sub]
            for word in range(len(some)):
                sets = m.signatures[part.signature, word] | m.signatures[top.whole, word]
                _mark(present, word, sets, bit)


@inlined
def _mark(masks: Bits, word: int, sets: np.uint64, bit: np.uint64) -> None:
    while sets:
        masks[64 * word + lowest_bit(sets)] |= bit
        sets &= sets - _ONE


@inlined
def shortlist(m: Machine, rule: Record) -> np.uint64:
    """A mask with all the positions where the rule could act."""
    mask = m.masks[DIVISIVE if rule.must_divide else PRESENT, rule.target]
    if rule.needs_choice:
        mask &= m.now[0].ambiguous
    for i in range(rule.needs_start, rule.needs_end if mask else 0, 2):
        needed, offset = m.masks[PRESENT, m.numbers[i]], m.numbers[i + 1]
        mask &= _turned(needed, offset) if offset != ANYWHERE or not needed else mask
    return np.uint64(mask)


@inlined
def next_in(mask: np.uint64, position: int) -> int:
    """The first position after this one that a mask with any bit has."""
    return position + 1 + lowest_bit(_turned(mask, position + 1))


@inlined
def _turned(mask: np.uint64, by: int) -> np.uint64:
    return mask >> np.uint64(by & 63) | mask << np.uint64(-by & 63)
