"""The kernels that score every candidate rule, and keep the scores right as tags change.

A table counts the words that have a shape's values, an OLD tag now and a NEW tag that is right.
Where the two differ, the entry is a rule, and the count is the errors that it mends. Its twin, with
NEW equal to OLD, counts the right tags that it breaks.

Most words are right, and most of their contexts never matter. So where a shape reads a word, a twin
is counted only when its rule might be the best, through an index of the words.
"""

from typing import NamedTuple

from nltk_ext.core.arrays import Bools, Ints
from nltk_ext.core.kernels.jit import called, inlined, kernel
from nltk_ext.tag.brill.matching import (
    ABSENT,
    COLUMN,
    END,
    NEW,
    OFFSETS,
    OLD,
    SHAPE,
    TAG,
    VALUES,
    WORD,
    Ids,
    conditions_hold,
    first_sighting,
)

BLOCK = 32  # entries that share a ceiling
FULL, PAUSED = -1, -2


class Text(NamedTuple):
    cells: Ids
    gold: Ids
    bounds: Ids  # for each word, the start and the end of its sentence
    places: Ids  # the positions of each word type in turn
    place_offsets: Ints
    found: Ids  # where `_find` leaves its positions


class Templates(NamedTuple):
    shapes: Ids
    read_words: Bools
    ranks: Ints  # in NLTK's order for ties


class Counts(NamedTuple):
    keys: Ids
    counts: Ids
    twins: Ids  # ABSENT until it is needed
    ceilings: Ids  # no rule in the block mends more
    slots: Ids  # a hash table of entries
    size: Ints  # one number: the entries in use
    key: Ids  # the one being looked up


@inlined
def _same(key: Ids, other: Ids) -> bool:
    difference = 0
    for i in range(len(key)):
        difference |= key[i] ^ other[i]
    return difference == 0


@inlined
def _slot(table: Counts, key: Ids) -> int:
    """The slot that has `key`, or the empty one where it belongs."""
    mixed = 0
    for i in range(len(key)):
        mixed = ((mixed ^ int(key[i])) * 0x5BD1E995 + 1) & 0xFFFFFFFF
        mixed ^= mixed >> 15
    last = len(table.slots) - 1
    slot = mixed & last
    while table.slots[slot] != ABSENT and not _same(key, table.keys[table.slots[slot]]):
        slot = (slot + 1) & last
    return slot


@called
def _entry(table: Counts, may_add: bool) -> int:
    """The entry for `table.key`, or ABSENT if there is none and none may be added."""
    slot = _slot(table, table.key)
    if table.slots[slot] == ABSENT and may_add:
        table.slots[slot] = table.size[0]
        for i in range(len(table.key)):
            table.keys[table.size[0], i] = table.key[i]
        table.size[0] += 1
    return int(table.slots[slot])


@kernel
def fill_slots(table: Counts, start: int, end: int) -> None:
    """Hash these entries of a table that has grown."""
    for entry in range(start, min(end, table.size[0])):
        table.slots[_slot(table, table.keys[entry])] = entry


@inlined
def _read_values(key: Ids, shape: Ids, probe: Ids, text: Text, at: int) -> bool:
    """Put the probe's values in `key`, unless one is out of reach or an earlier probe saw it."""
    start, end = text.bounds[at, 0], text.bounds[at, 1]
    for i in range(len(shape)):
        value = 0
        if shape[i, COLUMN] != ABSENT:
            field = probe[1 + i]
            there = at + shape[i, field]
            if not start <= there < end:
                return False
            value = text.cells[there, shape[i, COLUMN]]
            if (
                field > OFFSETS
                and first_sighting(shape[i], value, text.cells, at, start, end) < field
            ):
                return False
        key[VALUES + i] = value
    return True


@kernel
def tally(
    table: Counts, text: Text, templates: Templates, probes: Ids, positions: Ints, step: int
) -> int:
    """Add `step` to the counts of these words, and say how many words there was room for.

    A probe is a shape and, for each of its conditions, the field of one offset.
    """
    key = table.key
    for done in range(len(positions)):
        if table.size[0] + len(probes) > len(table.keys):
            return done
        at = positions[done]
        key[OLD], key[NEW] = text.cells[at, TAG], text.gold[at]
        wrong = key[OLD] != key[NEW]
        for p in range(len(probes)):
            key[SHAPE] = shape = probes[p, 0]
            if _read_values(key, templates.shapes[shape], probes[p], text, at):
                entry = _entry(table, wrong or not templates.read_words[shape])
                if entry != ABSENT:
                    table.counts[entry] += step
                    if wrong and table.counts[entry] > table.ceilings[entry // BLOCK]:
                        table.ceilings[entry // BLOCK] = table.counts[entry]
    return len(positions)


@inlined
def _rarest_word(text: Text, shape: Ids, rule: Ids) -> tuple[int, int]:
    """The condition whose word has fewest places, or ABSENT if none reads one; and how many."""
    rarest, fewest = ABSENT, len(text.places) + 1
    for i in range(len(shape)):
        if shape[i, COLUMN] == WORD:
            word = rule[VALUES + i]
            places = text.place_offsets[word + 1] - text.place_offsets[word]
            if places < fewest:
                rarest, fewest = i, places
    return rarest, fewest


@inlined
def _applies(text: Text, shape: Ids, rule: Ids, at: int) -> bool:
    return text.cells[at, TAG] == rule[OLD] and conditions_hold(
        shape, rule, text.cells, at, text.bounds[at, 0], text.bounds[at, 1]
    )


@kernel
def find(text: Text, shape: Ids, rule: Ids) -> int:
    """Put the positions where the rule applies in `text.found`, and say how many there are."""
    count = 0
    rarest, _ = _rarest_word(text, shape, rule)
    if rarest == ABSENT:
        for at in range(len(text.cells)):
            if _applies(text, shape, rule, at):
                text.found[count] = at
                count += 1
        return count
    condition, word = shape[rarest], rule[VALUES + rarest]
    for place in range(text.place_offsets[word], text.place_offsets[word + 1]):
        for field in range(OFFSETS, condition[END]):
            at = text.places[place] - condition[field]
            if 0 <= at < len(text.cells) and _applies(text, shape, rule, at):
                start, end = text.bounds[at, 0], text.bounds[at, 1]
                if first_sighting(condition, word, text.cells, at, start, end) == field:
                    text.found[count] = at
                    count += 1
    return count


@inlined
def _link_twin(table: Counts, text: Text, templates: Templates, entry: int) -> int:
    """Returns how many places it took to count the twin."""
    rule, known = table.keys[entry], table.size[0]
    for i in range(len(rule)):
        table.key[i] = rule[i]
    table.key[NEW] = rule[OLD]
    table.twins[entry] = twin = _entry(table, True)
    if twin < known or not templates.read_words[rule[SHAPE]]:
        return 0
    for i in range(find(text, templates.shapes[rule[SHAPE]], rule)):
        table.counts[twin] += text.gold[text.found[i]] == rule[OLD]
    return _rarest_word(text, templates.shapes[rule[SHAPE]], rule)[1]


@kernel
def best_rules(
    table: Counts,
    text: Text,
    templates: Templates,
    min_score: int,
    min_acc: float,
    tied: Ids,
    steps: int,
) -> int:
    """Put the first-ranked template's best rules in `tied`, and say how many.

    It stops early if the table is FULL, or as PAUSED once twins have taken so many `steps`.
    """
    best, best_rank, count = min_score, len(templates.ranks), 0
    for block in range((table.size[0] + BLOCK - 1) // BLOCK):
        if table.ceilings[block] < best:
            continue
        for entry in range(block * BLOCK, (block + 1) * BLOCK):
            mends = table.counts[entry]
            if mends < best or table.keys[entry, OLD] == table.keys[entry, NEW]:
                continue
            if table.twins[entry] == ABSENT:
                if table.size[0] == len(table.keys):
                    return FULL
                steps -= _link_twin(table, text, templates, entry)
                if steps < 0:
                    return PAUSED
            breaks = table.counts[table.twins[entry]]
            if mends - breaks < best or mends / (mends + breaks) < min_acc:
                continue
            rank = templates.ranks[table.keys[entry, SHAPE]]
            if mends - breaks > best or rank < best_rank:
                best, best_rank, count = mends - breaks, rank, 0
            if rank == best_rank:
                tied[count] = entry
                count += 1
    return count
