"""Kernels for the rules that change a reading's tags or make new readings."""

from nltk_ext.cg.compiler import tables
from nltk_ext.cg.compiler.tables import ANY_TAG, MAPPING, NONE, Machine, Record
from nltk_ext.cg.runtime import store
from nltk_ext.cg.runtime.signatures import forget_signatures
from nltk_ext.cg.runtime.store import (
    add_reading,
    contains,
    copy_reading,
    leave_trail,
    new_reading,
    push,
    push_all,
    spend,
    stop,
)
from nltk_ext.cg.runtime.windows import NUMBER_STEP
from nltk_ext.cg.syntax.rules import ANY_SUB
from nltk_ext.core.kernels.jit import called, inlined

_AFTER_ITS_ORIGINAL = 100  # in a copy's number


@called
def _push_plain(m: Machine, start: int, end: int) -> None:
    """Push the tags of a rule's list that are not mapping tags, a wordform or the * for none."""
    for i in range(start, end):
        kind = m.tags[m.pool[i]].kind
        if kind != MAPPING and kind != tables.WORDFORM and m.pool[i] != ANY_TAG:
            push(m.pool, m.now[0], m.pool[i])


@called
def _set_tags(m: Machine, reading: Record, start: int) -> None:
    """Give a reading the tags from `start` to the end of the pool."""
    now = m.now[0]
    reading.start, reading.end, reading.entry, reading.signature = start, now.pool, NONE, NONE
    reading.is_hidden = False
    if not contains(m.pool, start, now.pool, reading.mapping):
        reading.mapping = NONE
    if now.pool - start > store.MOST_TAGS:
        stop(now, store.TAGS)


@called
def _set_mapping(m: Machine, reading: Record, mapping: int) -> None:
    now, start = m.now[0], m.now[0].pool
    for i in range(reading.start, reading.end):
        if m.pool[i] != reading.mapping:
            push(m.pool, now, m.pool[i])
    if mapping != NONE:
        push(m.pool, now, mapping)
    reading.mapping = mapping
    _set_tags(m, reading, start)


@called
def _includes(m: Machine, one: Record, other: Record) -> bool:
    """Whether `one` has all the tags of `other`, mapping tags apart."""
    for i in range(other.start, other.end):
        spend(m, one.end - one.start)
        if m.pool[i] != other.mapping and (
            m.pool[i] == one.mapping or not contains(m.pool, one.start, one.end, m.pool[i])
        ):
            return False
    return True


@called
def are_alike(m: Machine, one: int, other: int) -> bool:
    """Whether two readings differ only in their mapping tags and the order of the others."""
    while one != NONE and other != NONE:
        a, b = m.readings[one], m.readings[other]
        if not (_includes(m, a, b) and _includes(m, b, a)) or (
            not a.is_top and a.mapping != b.mapping
        ):
            return False
        one, other = a.sub, b.sub
    return one == other


@called
def _map(m: Machine, cohort: Record, index: int, start: int, end: int, closes: bool) -> None:
    """Give a reading the mapping tags in `pool[start:end]`. Each but one takes a copy of it."""
    reading, count, last = m.readings[index], 0, NONE
    for i in range(start, end):
        if m.tags[m.pool[i]].kind == MAPPING:
            count, last = count + 1, i
    if not count:
        return
    reading.is_mapped |= closes
    kept = reading.mapping if reading.mapping != NONE else m.pool[last]
    count -= reading.mapping == NONE
    for i in range(start, last + (reading.mapping != NONE)):
        is_new = m.tags[m.pool[i]].kind == MAPPING
        spend(m, cohort.count)
        for slot in range(cohort.start, cohort.start + cohort.count * is_new):
            other = m.readings[m.pool[slot]]  # vislcg3 does not compare their sub-readings here
            is_new &= not (
                other.mapping == m.pool[i]
                and m.pool[slot] != index
                and _includes(m, other, reading)
                and _includes(m, reading, other)
            )
        if is_new:
            copy = copy_reading(m, index)
            m.readings[copy].number, m.readings[copy].is_top = reading.number - count, True
            _set_mapping(m, m.readings[copy], m.pool[i])
            add_reading(m, cohort, copy)
            count -= 1
    _set_mapping(m, reading, kept)


@inlined
def _place_for_tags(m: Machine, rule: Record, reading: Record) -> int:
    """Where new tags go: last, or beside the first run of the rule's anchor, or else first."""
    if not rule.has_anchor:
        return int(reading.end)
    length = rule.anchor_end - rule.anchor_start
    for at in range(reading.start, reading.end - length + 1):
        is_anchor = True
        for i in range(length):
            is_anchor &= m.pool[at + i] == m.numbers[rule.anchor_start + i]
        if is_anchor:
            return int(at if rule.is_before else at + length)
    return int(reading.start)


@inlined
def _add(m: Machine, rule: Record, reading: Record, lists: Record) -> None:
    """Add the new tags, and take out the old ones, which only COPY has."""
    now, start, at = m.now[0], m.now[0].pool, _place_for_tags(m, rule, reading)
    for i in range(reading.start, reading.end + 1):
        if i == at:
            _push_plain(m, lists.new_start, lists.new_end)
        if i < reading.end and not contains(m.pool, lists.old_start, lists.old_end, m.pool[i]):
            push(m.pool, now, m.pool[i])
    _set_tags(m, reading, start)


@inlined
def _replace(m: Machine, reading: Record, lists: Record) -> None:
    now, start = m.now[0], m.now[0].pool
    for i in range(reading.start, reading.end):
        if now.pool == start and m.tags[m.pool[i]].kind >= tables.LEMMA:
            push(m.pool, now, m.pool[i])
    _push_plain(m, lists.new_start, lists.new_end)
    _set_tags(m, reading, start)
    reading.is_replaced = True


@inlined
def _substitute(m: Machine, cohort: Record, reading: Record, lists: Record) -> bool:
    """If the reading has one of the old tags, replace each of its kind; if several, the last."""
    now, last, several = m.now[0], NONE, False
    has_word = contains(m.pool, lists.old_start, lists.old_end, m.pool[cohort.context_start])
    for i in range(reading.start, reading.end):
        if contains(m.pool, lists.old_start, lists.old_end, m.pool[i]):
            several |= has_word or (last != NONE and m.pool[last] != m.pool[i])
            last = i
    if last == NONE and not has_word:
        return False
    start = now.pool
    for i in range(reading.start - 1, reading.end):  # the wordform stands before the first tag
        is_old = (
            last == NONE
            if i < reading.start
            else contains(m.pool, lists.old_start, lists.old_end, m.pool[i])
        )
        if is_old and (i == last or not several):
            _push_plain(m, lists.new_start, lists.new_end)
        elif not is_old and i >= reading.start:
            push(m.pool, now, m.pool[i])
    _set_tags(m, reading, start)
    return True


@inlined
def rename(m: Machine, cohort: Record, lists: Record) -> None:
    """Give the cohort the wordform among SUBSTITUTE's new tags, if there is one."""
    now = m.now[0]
    for i in range(lists.new_start, lists.new_end):
        if m.tags[m.pool[i]].kind == tables.WORDFORM:
            start = now.pool
            push_all(m.pool, now, m.pool, cohort.context_start, cohort.context_end)
            m.pool[start], cohort.context_start, cohort.context_end = m.pool[i], start, now.pool
            cohort.entry = NONE
            forget_signatures(m, cohort)


@called
def edit(m: Machine, rule: Record, cohort: Record, top: int, part: int) -> bool:
    """MAP, ADD, REPLACE, SUBSTITUTE, COPY or UNMAP one reading. Returns whether it changed."""
    lists, action = m.readings[top], rule.action
    if action == tables.COPY:
        part = copy_reading(m, top)
        m.readings[part].number += _AFTER_ITS_ORIGINAL
        add_reading(m, cohort, part)
    reading = m.readings[part]
    sought = 1 + lists.old_end - lists.old_start + rule.anchor_end - rule.anchor_start
    spend(m, (reading.end - reading.start) * sought)
    if action == tables.UNMAP:
        if rule.sub == ANY_SUB and reading.sub != NONE:  # as in vislcg3, this changes no part
            return False
        if reading.mapping == NONE and not reading.is_mapped:
            return False
        reading.is_mapped = False
        _set_mapping(m, reading, NONE)
    elif action == tables.REPLACE:
        _replace(m, reading, lists)
    elif action != tables.SUBSTITUTE:
        _add(m, rule, reading, lists)
    elif not _substitute(m, cohort, reading, lists):
        return False
    below = reading.sub if action == tables.COPY else NONE
    while below != NONE:  # EXCEPT holds for a copy's sub-readings too
        start, own = m.now[0].pool, m.readings[below]
        for i in range(own.start, own.end):
            if not contains(m.pool, lists.old_start, lists.old_end, m.pool[i]):
                push(m.pool, m.now[0], m.pool[i])
        _set_tags(m, own, start)
        below = own.sub
    leave_trail(m, part)
    _map(m, cohort, part, lists.new_start, lists.new_end, action != tables.ADD)
    reading.is_mapped |= action == tables.MAP
    return True


@called
def append(m: Machine, cohort: Record, source: Record) -> None:
    """Add a reading for each lemma among the new tags. A * stands for the tags of `source`."""
    now, start = m.now[0], source.new_start
    for end in range(start + 1, source.new_end + 1):
        if end < source.new_end and m.tags[m.pool[end]].kind != tables.LEMMA:
            continue
        if m.tags[m.pool[start]].kind == tables.LEMMA:
            first = now.pool
            for i in range(start, end):
                _push_plain(m, i, i + 1)
                if m.pool[i] == ANY_TAG:
                    _push_plain(m, source.start + 1, source.end)
            new = new_reading(m, first, now.pool)
            m.readings[new].number = NUMBER_STEP * (cohort.count + 1)
            leave_trail(m, new)
            _map(m, cohort, new, start, end, False)
            add_reading(m, cohort, new)
        start = end
    if cohort.count > 1 and m.readings[m.pool[cohort.start]].is_hidden:
        cohort.start, cohort.count = cohort.start + 1, cohort.count - 1
