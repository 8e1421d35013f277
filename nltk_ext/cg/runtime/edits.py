"""Kernels for the rules that change a reading's tags or make new readings."""

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import ANY_TAG, MAPPING, NONE, Machine, Record
from nltk_ext.cg.runtime import storage
from nltk_ext.cg.runtime.signatures import clear_signatures
from nltk_ext.cg.runtime.storage import (
    add_reading,
    contains,
    count_work,
    push,
    readings_of,
    set_tags,
)
from nltk_ext.cg.runtime.windows import RANK_STEP
from nltk_ext.cg.syntax.rules import ANY_SUB
from nltk_ext.core.kernels.jit import called, inlined

_RANK_OF_A_COPY = 100  # in a copy's number


@called
def _push_plain(m: Machine, start: int, end: int) -> None:
    """Push the tags of a rule's list that are not mapping tags, a wordform or the * for none."""
    for i in range(start, end):
        kind = m.tags[m.pool[i]].kind
        if kind != MAPPING and kind != tables.WORDFORM and m.pool[i] != ANY_TAG:
            push(m, m.pool[i])


@inlined
def _is_old(m: Machine, source: Record, tag: int) -> bool:
    """Whether the rule takes this tag out."""
    return contains(m.pool, source.old_start, source.old_end, tag)


@called
def _set_mapping(m: Machine, reading: Record, mapping: int) -> None:
    start = storage.push_without_mapping(m, reading)
    if mapping != NONE:
        push(m, mapping)
    reading.mapping = mapping
    set_tags(m, reading, start)


@inlined
def _includes(m: Machine, one: Record, other: Record) -> bool:
    """Whether `one` has all the tags of `other`, apart from their mapping tags."""
    for tag in m.pool[other.start : other.end]:
        count_work(m, one.end - one.start)
        is_missing = tag == one.mapping or not contains(m.pool, one.start, one.end, tag)
        if is_missing and tag != other.mapping:
            return False
    return True


@inlined
def _in_same_order(m: Machine, one: Record, other: Record) -> bool:
    i, j = one.start, other.start
    count_work(m, one.end - one.start)
    while True:
        i += i < one.end and m.pool[i] == one.mapping
        j += j < other.end and m.pool[j] == other.mapping
        if i == one.end or j == other.end or m.pool[i] != m.pool[j]:
            return bool(i == one.end and j == other.end)
        i, j = i + 1, j + 1


@called
def have_same_tags(m: Machine, one: Record, other: Record) -> bool:
    """Whether two readings have the same tags, apart from their mapping tags."""
    if m.state[0].ordered:
        return _in_same_order(m, one, other)
    return _includes(m, one, other) and _includes(m, other, one)


@called
def _map(m: Machine, cohort: Record, index: int, start: int, end: int, closes: bool) -> None:
    """Give a reading the mapping tags in `pool[start:end]`. `closes` bars it from further mapping.

    A reading holds one mapping tag. It keeps the one that it has, or else takes the last. For each
    of the others the cohort gets a copy of the reading, unless it has such a reading already.
    """
    reading, count, last = m.readings[index], 0, NONE
    for i in range(start, end):
        if m.tags[m.pool[i]].kind == MAPPING:
            count, last = count + 1, i
    if not count:
        return
    reading.is_mapped |= closes
    kept = reading.mapping
    if kept == NONE:
        kept, count, end = m.pool[last], count - 1, last
    for tag in m.pool[start:end]:
        count_work(m, cohort.count)
        is_new = m.tags[tag].kind == MAPPING
        for other in m.pool[readings_of(cohort)]:  # vislcg3 does not compare sub-readings here
            if is_new and other != index and m.readings[other].mapping == tag:
                is_new = not have_same_tags(m, m.readings[other], reading)
        if is_new:
            copy = storage.copy_reading(m, index)
            m.readings[copy].rank, m.readings[copy].is_top = reading.rank - count, True
            _set_mapping(m, m.readings[copy], tag)
            add_reading(m, cohort, copy)
            count -= 1
    _set_mapping(m, reading, kept)


@inlined
def _insertion_point(m: Machine, rule: Record, reading: Record) -> int:
    """Where new tags go: last, or beside the first run of the rule's anchor, or else first."""
    if not rule.has_anchor:
        return int(reading.end)
    length = rule.anchor_end - rule.anchor_start
    for at in range(reading.start, reading.end - length + 1):
        is_anchor = True
        for i in range(length):
            is_anchor &= m.pool[at + i] == m.constants[rule.anchor_start + i]
        if is_anchor:
            return int(at if rule.is_before else at + length)
    return int(reading.start)


@inlined
def _add(m: Machine, rule: Record, reading: Record, source: Record) -> None:
    """Add the new tags, and take out the old ones, which only COPY has."""
    start, at = m.state[0].pool_used, _insertion_point(m, rule, reading)
    for i in range(reading.start, reading.end + 1):
        if i == at:
            _push_plain(m, source.new_start, source.new_end)
        if i < reading.end and not _is_old(m, source, m.pool[i]):
            push(m, m.pool[i])
    set_tags(m, reading, start)


@inlined
def _replace(m: Machine, reading: Record, source: Record) -> None:
    state, start = m.state[0], m.state[0].pool_used
    for i in range(reading.start, reading.end):
        if state.pool_used == start and m.tags[m.pool[i]].kind >= tables.LEMMA:
            push(m, m.pool[i])
    _push_plain(m, source.new_start, source.new_end)
    set_tags(m, reading, start)
    reading.is_replaced = True


@inlined
def _substitute(m: Machine, cohort: Record, reading: Record, source: Record) -> bool:
    """If the reading has one of the old tags, replace each of its kind; if several, the last."""
    state, last, several = m.state[0], NONE, False
    has_wordform = _is_old(m, source, m.pool[cohort.form_start])
    for i in range(reading.start, reading.end):
        if _is_old(m, source, m.pool[i]):
            several |= has_wordform or (last != NONE and m.pool[last] != m.pool[i])
            last = i
    start = state.pool_used
    if _is_old(m, source, ANY_TAG):  # nothing is taken out, so the new tags go last
        storage.push_all(m, m.pool[reading.start : reading.end])
        _push_plain(m, source.new_start, source.new_end)
        set_tags(m, reading, start)
        return True
    if last == NONE and not has_wordform:
        return False
    if last == NONE:  # only the wordform is old, and it stands before the first tag
        _push_plain(m, source.new_start, source.new_end)
    for i in range(reading.start, reading.end):
        if not _is_old(m, source, m.pool[i]):
            push(m, m.pool[i])
        elif i == last or not several:
            _push_plain(m, source.new_start, source.new_end)
    set_tags(m, reading, start)
    return True


@inlined
def substitute_wordform(m: Machine, cohort: Record, source: Record) -> None:
    """Give the cohort the wordform among SUBSTITUTE's new tags, if there is one."""
    state = m.state[0]
    for i in range(source.new_start, source.new_end):
        if m.tags[m.pool[i]].kind == tables.WORDFORM:
            start = storage.push_all(m, m.pool[cohort.form_start : cohort.form_end])
            m.pool[start], cohort.form_start, cohort.form_end = m.pool[i], start, state.pool_used
            cohort.line_id = NONE
            clear_signatures(m, cohort)


@inlined
def unmap(m: Machine, index: int) -> bool:
    """Take a reading's mapping tag, and open it to mapping. Returns whether that changed it."""
    reading = m.readings[index]
    if reading.mapping == NONE and not reading.is_mapped:
        return False
    reading.is_mapped = False
    _set_mapping(m, reading, NONE)
    storage.record_trace(m, index)
    return True


@called
def edit(m: Machine, rule: Record, cohort: Record, top: int) -> bool:
    """MAP, ADD, REPLACE, SUBSTITUTE, COPY or UNMAP one reading. Returns whether it changed."""
    source, action, part = m.readings[top], rule.action, storage.sub_reading(m, top, rule.sub)
    if action == tables.UNMAP:
        # As in vislcg3, SUB:* changes no part of a reading that has several.
        is_joint = rule.sub == ANY_SUB and m.readings[part].sub != NONE
        return not is_joint and unmap(m, part)
    if action == tables.COPY:
        part = storage.copy_reading(m, top)
        m.readings[part].rank += _RANK_OF_A_COPY
        add_reading(m, cohort, part)
    reading = m.readings[part]
    comparisons = 1 + source.old_end - source.old_start + rule.anchor_end - rule.anchor_start
    count_work(m, (reading.end - reading.start) * comparisons)
    if action == tables.REPLACE:
        _replace(m, reading, source)
    elif action != tables.SUBSTITUTE:
        _add(m, rule, reading, source)
    elif not _substitute(m, cohort, reading, source):
        return False
    below = reading.sub if action == tables.COPY else NONE
    while below != NONE:  # EXCEPT holds for a copy's sub-readings too
        start, sub_reading = m.state[0].pool_used, m.readings[below]
        for i in range(sub_reading.start, sub_reading.end):
            if not _is_old(m, source, m.pool[i]):
                push(m, m.pool[i])
        set_tags(m, sub_reading, start)
        below = sub_reading.sub
    storage.record_trace(m, part)
    _map(m, cohort, part, source.new_start, source.new_end, action != tables.ADD)
    reading.is_mapped |= action == tables.MAP
    return True


@called
def append(m: Machine, cohort: Record, start: int, stop: int, model: Record) -> None:
    """Add a reading for each lemma in `pool[start:stop]`. A * stands for the tags of `model`."""
    state = m.state[0]
    for end in range(start + 1, stop + 1):
        if end < stop and m.tags[m.pool[end]].kind != tables.LEMMA:
            continue
        if m.tags[m.pool[start]].kind == tables.LEMMA:
            written = state.pool_used
            for tag in m.pool[start:end]:
                push(m, tag)
                if tag == ANY_TAG:
                    storage.push_all(m, m.pool[model.start + 1 : model.end])
            first = state.pool_used
            _push_plain(m, written, first)
            new = storage.new_reading(m, first)
            m.readings[new].rank = RANK_STEP * (cohort.count + 1)
            storage.record_trace(m, new)
            _map(m, cohort, new, written, first, False)
            add_reading(m, cohort, new)
        start = end
    storage.drop_placeholder(m, cohort)
