"""Kernels that find the sets of a reading, once for all readings that a grammar cannot tell apart.

A signature is a row of bits. It is found by the sum of random codes for the reading's atoms.
"""

from typing import Any

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, Machine, NoRoomError, Record
from nltk_ext.cg.runtime.store import clear, lowest_bit, push, put, spend
from nltk_ext.core.kernels.jit import called, inlined

_ONE = np.uint64(1)


@inlined
def _push_tags(m: Machine, cohort: Record, reading: int, is_whole: bool) -> Any:
    """Put the reading's tags that match any atom after the pool. Returns the sum of their codes."""
    now, code = m.now[0], np.uint64(0)
    own = m.readings[reading]
    if cohort.is_last and own.is_top and not own.is_replaced:  # in vislcg3, REPLACE drops <<<
        push(m.pool, now, tables.END_TAG)
        code += m.tags[tables.END_TAG].code
    if own.end > own.start and m.pool[own.start] == m.pool[cohort.context_start]:
        push(m.pool, now, tables.HIDDEN_TAG)
        code += m.tags[tables.HIDDEN_TAG].code
    start, end = cohort.context_start, cohort.context_end
    while True:
        for i in range(start, end):
            if m.tags[m.pool[i]].code:
                push(m.pool, now, m.pool[i])
                code += m.tags[m.pool[i]].code
        if reading == NONE:
            return code
        start, end = m.readings[reading].start, m.readings[reading].end
        reading = m.readings[reading].sub if is_whole else NONE


@called
def _signature(m: Machine, cohort: Record, reading: int, is_whole: bool) -> int:
    now = m.now[0]
    start = now.pool
    code = _push_tags(m, cohort, reading, is_whole)
    slot = np.int64(code >> np.uint64(20)) & (len(m.known) - 1)
    while m.known[slot] != NONE and m.known_codes[slot] != code:
        slot = (slot + 1) & (len(m.known) - 1)
    if m.known[slot] == NONE:
        if now.signatures == len(m.signatures):
            raise NoRoomError
        push(m.pool, now, tables.ANY_TAG)
        now.stamp += 1
        _mark_lists(m, start)
        _mark_sets(m, now.signatures)
        m.known[slot], m.known_codes[slot] = now.signatures, code
        now.signatures += 1
    now.pool = start
    return int(m.known[slot])


@inlined
def _mark_lists(m: Machine, start: int) -> None:
    """Make the lists pending that have an entry with only atoms of the tags from `start` on."""
    now = m.now[0]
    for has_marked_atoms in range(2):
        for i in range(start, now.pool):
            for item in range(m.tags[m.pool[i]].atoms_start, m.tags[m.pool[i]].atoms_end):
                m.truth[m.items[item]] = now.stamp
                atom = m.atoms[m.items[item]]
                for index in range(atom.entries_start, atom.entries_end * has_marked_atoms):
                    entry, holds = m.entries[index], True
                    for j in range(entry.atoms_start, entry.atoms_end):
                        holds &= m.truth[m.numbers[j]] == now.stamp
                    m.pending[entry.node >> 6] |= np.uint64(holds) << np.uint64(entry.node & 63)


@inlined
def _mark_sets(m: Machine, signature: int) -> None:
    """Settle the pending nodes, each of which comes after its children, and those above them."""
    stamp, truth = m.now[0].stamp, m.truth[len(m.atoms) :]
    clear(m.signatures[signature])
    for word in range(len(m.pending)):
        while m.pending[word]:
            index = 64 * word + lowest_bit(m.pending[word])
            m.pending[word] &= m.pending[word] - _ONE
            node = m.nodes[index]
            if node.operator == tables.ANY_OF or (truth[node.right] == stamp) == (
                node.operator == tables.BOTH
            ):
                truth[index] = stamp
                if node.bit != NONE:
                    put(m.signatures[signature], node.bit)
                for i in range(node.parents_start, node.parents_end):
                    put(m.pending, m.numbers[i])


@inlined
def _sign(m: Machine, cohort: Record, top: int) -> None:
    """Give a reading and its sub-readings the signatures that they lack, and last one for all."""
    reading = top
    needs_whole = m.grammar[0].uses_whole and m.readings[top].sub != NONE
    while reading != NONE or needs_whole:
        is_whole = reading == NONE
        own = m.readings[top if is_whole else reading]
        signature = NONE if is_whole else own.signature
        if signature == NONE:
            signature = _signature(m, cohort, top if is_whole else reading, is_whole)
        own.whole = signature
        if is_whole:
            return
        own.signature, reading = signature, own.sub


@called
def summarise(m: Machine, position: int) -> None:
    """Bring what is known of a cohort's sets up to date. Static tags count only towards `some`."""
    cohort, some, every = m.cohorts[m.places[position].cohort], m.some[position], m.every[position]
    for word in range(len(some)):
        some[word], every[word] = 0, ~np.uint64(0) if cohort.count else np.uint64(0)
    for i in range(cohort.count + (cohort.statics != NONE)):
        reading = m.pool[cohort.start + i] if i < cohort.count else cohort.statics
        spend(m, 1)
        _sign(m, cohort, reading)
        bits, spared = (
            m.signatures[m.readings[reading].signature],
            np.uint64(0) - np.uint64(i == cohort.count),
        )
        for word in range(len(some)):
            some[word] |= bits[word]
            every[word] &= bits[word] | spared


@called
def forget_signatures(m: Machine, cohort: Record) -> None:
    """For a cohort whose wordform or place has changed."""
    for i in range(cohort.count + (cohort.statics != NONE)):
        reading = m.pool[cohort.start + i] if i < cohort.count else cohort.statics
        while reading != NONE:
            m.readings[reading].signature, reading = NONE, m.readings[reading].sub
