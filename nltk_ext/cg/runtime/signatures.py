"""Kernels that find the sets of a reading, once for all readings that a grammar cannot tell apart.

A signature is a row of bits. It is found by the sum of random codes for the reading's atoms.
"""

import numpy as np

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import NONE, Bits, Int32s, Machine, Record
from nltk_ext.cg.runtime import storage
from nltk_ext.cg.runtime.answers import ask
from nltk_ext.cg.runtime.storage import cohort_at, count_work, push, push_all, set_bit
from nltk_ext.core.kernels.jit import called, inlined

HASH_MASK = (1 << 62) - 1  # so that the sum of two hashes cannot overflow


@inlined
def _push_tags(m: Machine, cohort: Record, index: int, is_joint: bool) -> None:
    """Push the tags that decide a reading's sets: its own, its wordform, and any implied ones."""
    reading = m.readings[index]
    if cohort.is_last and reading.is_top and not reading.is_replaced:  # REPLACE drops <<< too
        push(m, tables.END_TAG)
    if reading.end > reading.start and m.pool[reading.start] == m.pool[cohort.form_start]:
        push(m, tables.PLACEHOLDER_TAG)
    push_all(m, m.pool[cohort.form_start : cohort.form_end])
    while index != NONE:
        push_all(m, m.pool[m.readings[index].start : m.readings[index].end])
        index = m.readings[index].sub if is_joint else NONE


@called
def _signature(m: Machine, cohort: Record, reading: int, is_joint: bool) -> int:
    """The index of a reading's signature, or with `is_joint` of that of all its parts together."""
    state, start, key = m.state[0], m.state[0].pool_used, 0
    _push_tags(m, cohort, reading, is_joint)
    if m.grammar[0].uses_lines:  # a tag whose atoms are the patterns that match the whole line
        push(m, ask(m, tables.MATCH_LINE, NONE, reading, cohort.position))
    for tag in m.pool[start : state.pool_used]:
        key = (key + m.tags[tag].hash) & HASH_MASK
    slot = (key >> 20) & (len(m.hash_values) - 1)
    while m.hash_values[slot] != NONE and m.hash_keys[slot] != key:
        slot = (slot + 1) & (len(m.hash_values) - 1)
    if m.hash_values[slot] == NONE:
        if state.signatures_used == len(m.signatures):
            raise tables.ArrayFullError("signatures")
        push(m, tables.ANY_TAG)
        state.stamp += 1
        _match_lists(m, m.pool[start : state.pool_used])
        _evaluate_sets(m, m.signatures[state.signatures_used])
        m.hash_values[slot], m.hash_keys[slot] = state.signatures_used, key
        state.signatures_used += 1
    state.pool_used = start
    return int(m.hash_values[slot])


@inlined
def _match_lists(m: Machine, tags: Int32s) -> None:
    """Make pending each LIST that has an entry all of whose atoms these tags match."""
    stamp = m.state[0].stamp
    for tag in tags:
        for atom in m.input_pool[m.tags[tag].atoms_start : m.tags[tag].atoms_end]:
            m.true_at[atom] = stamp
    for tag in tags:
        for atom in m.input_pool[m.tags[tag].atoms_start : m.tags[tag].atoms_end]:
            for index in range(m.atoms[atom].entries_start, m.atoms[atom].entries_end):
                entry, holds = m.entries[index], True
                for i in range(entry.atoms_start, entry.atoms_end):
                    holds &= m.true_at[m.constants[i]] == stamp
                if holds:
                    set_bit(m.pending, entry.node)


@inlined
def _evaluate_sets(m: Machine, signature: Bits) -> None:
    """Evaluate the pending nodes in order, and set the signature's bit for each that is true.

    A node comes after its children. It becomes pending when any child of an OR is true, or the
    left child of a + or a -, so only the right child is still to be looked at.
    """
    stamp, true_at = m.state[0].stamp, m.true_at[len(m.atoms) :]
    storage.clear_bits(signature)
    for word in range(len(m.pending)):
        while m.pending[word]:
            index = 64 * word + storage.lowest_bit(m.pending[word])
            m.pending[word] &= m.pending[word] - np.uint64(1)
            node = m.nodes[index]
            needs_right = node.operator == tables.BOTH
            if node.operator == tables.ANY_OF or (true_at[node.right] == stamp) == needs_right:
                true_at[index] = stamp
                if node.bit != NONE:
                    set_bit(signature, node.bit)
                for parent in m.constants[node.parents_start : node.parents_end]:
                    set_bit(m.pending, parent)


@inlined
def _assign_signatures(m: Machine, cohort: Record, top: int) -> None:
    """Give a reading and its sub-readings the signatures that they lack."""
    index = top
    while index != NONE:
        part = m.readings[index]
        if part.signature == NONE:
            part.signature = _signature(m, cohort, index, False)
        part.joint_signature, index = part.signature, part.sub
    if m.grammar[0].uses_any_sub and m.readings[top].sub != NONE:
        m.readings[top].joint_signature = _signature(m, cohort, top, True)


@called
def update_summary(m: Machine, position: int) -> None:
    """Work out which sets some and all of a cohort's readings are in, after it has changed."""
    cohort, some, every = cohort_at(m, position), m.some[position], m.every[position]
    for word in range(len(some)):
        some[word], every[word] = 0, ~np.uint64(0) if cohort.count else np.uint64(0)
    for i in range(cohort.count + (cohort.static_tags != NONE)):
        reading = m.pool[cohort.start + i] if i < cohort.count else cohort.static_tags
        count_work(m, 1)
        _assign_signatures(m, cohort, reading)
        bits = m.signatures[m.readings[reading].signature]
        for word in range(len(some)):
            some[word] |= bits[word]
            if i < cohort.count:  # the static tags count only towards `some`
                every[word] &= bits[word]


@called
def clear_signatures(m: Machine, cohort: Record) -> None:
    """For a cohort whose wordform or place has changed."""
    for i in range(cohort.count + (cohort.static_tags != NONE)):
        reading = m.pool[cohort.start + i] if i < cohort.count else cohort.static_tags
        while reading != NONE:
            m.readings[reading].signature, reading = NONE, m.readings[reading].sub
