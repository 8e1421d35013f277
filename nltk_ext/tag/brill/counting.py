"""The kernels that count each candidate rule's mends and breaks, and find the best rule.

A hash table counts the tokens that have a certain context, the tag OLD now, and the gold tag NEW.

- Where OLD and NEW differ, the entry is the rule OLD->NEW in that context, and counts its mends.
- Where they are equal, it counts the right tags that any rule from OLD in that context breaks. It
  is called the break entry of those rules.

Most tags are right, and most of their contexts never matter. So for a template that reads a word,
breaks are counted only once a rule mends enough to be the best, through an index of the words.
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
    TAG,
    TEMPLATE,
    VALUES,
    WORD,
    Ids,
    conditions_hold,
    first_match,
)

FULL, PAUSED = -1, -2  # why `best_rules` may stop early


class TextArrays(NamedTuple):
    tokens: Ids
    gold: Ids  # each token's right tag
    bounds: Ids  # for each token, the start and the end of its sentence
    word_positions: Ids  # the positions of word 0, then those of word 1, and so on
    word_offsets: Ints  # where each word's positions start
    found: Ids  # where `find` leaves its result


class TemplateArrays(NamedTuple):
    conditions: Ids
    reads_word: Bools
    ranks: Ints  # of two rules with one score, NLTK takes the one whose template ranks first


class RuleTable(NamedTuple):
    """A hash table with linear probing. An entry is an index of the first three arrays."""

    keys: Ids  # each has the form of a rule
    counts: Ids
    break_entries: Ids  # each rule's break entry, or ABSENT until that is needed
    slots: Ids  # an entry or ABSENT, by the hash of a key
    size: Ints  # one number, which says how many entries are in use
    key: Ids  # scratch space for the key that is being looked up


@inlined
def _same(key: Ids, other: Ids) -> bool:
    difference = 0
    for i in range(len(key)):
        difference |= key[i] ^ other[i]
    return difference == 0


@inlined
def _slot(table: RuleTable, key: Ids) -> int:
    """The slot that has `key`, or the empty one where it belongs."""
    hashed = 0
    for i in range(len(key)):
        hashed = ((hashed ^ int(key[i])) * 0x5BD1E995 + 1) & 0xFFFFFFFF
        hashed ^= hashed >> 15
    last = len(table.slots) - 1
    slot = hashed & last
    while table.slots[slot] != ABSENT and not _same(key, table.keys[table.slots[slot]]):
        slot = (slot + 1) & last
    return slot


@called
def _entry(table: RuleTable, may_add: bool) -> int:
    """The entry for `table.key`, or ABSENT if there is none and none may be added."""
    slot = _slot(table, table.key)
    if table.slots[slot] == ABSENT and may_add:
        table.slots[slot] = table.size[0]
        for i in range(len(table.key)):
            table.keys[table.size[0], i] = table.key[i]
        table.size[0] += 1
    return int(table.slots[slot])


@kernel
def rehash(table: RuleTable, start: int, end: int) -> None:
    """Put these entries in their slots, in a table that has grown."""
    for entry in range(start, min(end, table.size[0])):
        table.slots[_slot(table, table.keys[entry])] = entry


@inlined
def _read_values(key: Ids, template: Ids, variant: Ids, text: TextArrays, at: int) -> bool:
    """Put in `key` the values that a variant of the template finds around the token at `at`.

    The result is False if an offset falls outside the sentence. It is also False if an earlier
    offset of a condition has the same value, so that the token counts only once for that rule.
    """
    start, end = text.bounds[at, 0], text.bounds[at, 1]
    for i in range(len(template)):
        value = 0
        if template[i, COLUMN] != ABSENT:
            field = variant[1 + i]
            there = at + template[i, field]
            if not start <= there < end:
                return False
            value = text.tokens[there, template[i, COLUMN]]
            if (
                field > OFFSETS
                and first_match(template[i], value, text.tokens, at, start, end) < field
            ):
                return False
        key[VALUES + i] = value
    return True


@kernel
def tally(
    table: RuleTable,
    text: TextArrays,
    templates: TemplateArrays,
    variants: Ids,
    positions: Ints,
    step: int,
) -> int:
    """Add `step` to each entry that these tokens count for. Return how many there was room for.

    :param variants: each has a template's number and, for each of its conditions, the field of one
        offset. So Word([-2, -1]) has two variants, and a token may count for two of its rules.
    """
    key = table.key
    for done in range(len(positions)):
        if table.size[0] + len(variants) > len(table.keys):
            return done
        at = positions[done]
        key[OLD], key[NEW] = text.tokens[at, TAG], text.gold[at]
        wrong = key[OLD] != key[NEW]
        for p in range(len(variants)):
            key[TEMPLATE] = template = variants[p, 0]
            if _read_values(key, templates.conditions[template], variants[p], text, at):
                entry = _entry(table, wrong or not templates.reads_word[template])
                if entry != ABSENT:
                    table.counts[entry] += step
    return len(positions)


@inlined
def _rarest_word(text: TextArrays, template: Ids, rule: Ids) -> tuple[int, int]:
    """The condition with the rarest word, or ABSENT if none has a word; and that word's count."""
    rarest, fewest = ABSENT, len(text.word_positions) + 1
    for i in range(len(template)):
        if template[i, COLUMN] == WORD:
            word = rule[VALUES + i]
            occurrences = text.word_offsets[word + 1] - text.word_offsets[word]
            if occurrences < fewest:
                rarest, fewest = i, occurrences
    return rarest, fewest


@inlined
def _applies(text: TextArrays, template: Ids, rule: Ids, at: int) -> bool:
    return text.tokens[at, TAG] == rule[OLD] and conditions_hold(
        template, rule, text.tokens, at, text.bounds[at, 0], text.bounds[at, 1]
    )


@kernel
def find(text: TextArrays, template: Ids, rule: Ids) -> int:
    """Put the positions where the rule applies in `text.found`, and say how many there are."""
    count = 0
    rarest, _ = _rarest_word(text, template, rule)
    if rarest == ABSENT:
        for at in range(len(text.tokens)):
            if _applies(text, template, rule, at):
                text.found[count] = at
                count += 1
        return count
    condition, word = template[rarest], rule[VALUES + rarest]
    for i in range(text.word_offsets[word], text.word_offsets[word + 1]):
        for field in range(OFFSETS, condition[END]):
            at = text.word_positions[i] - condition[field]
            if 0 <= at < len(text.tokens) and _applies(text, template, rule, at):
                start, end = text.bounds[at, 0], text.bounds[at, 1]
                if first_match(condition, word, text.tokens, at, start, end) == field:
                    text.found[count] = at
                    count += 1
    return count


@inlined
def _count_breaks(table: RuleTable, text: TextArrays, templates: TemplateArrays, entry: int) -> int:
    """Find or make the break entry of a rule. Return how many tokens had to be looked at."""
    rule, old_size = table.keys[entry], table.size[0]
    for i in range(len(rule)):
        table.key[i] = rule[i]
    table.key[NEW] = rule[OLD]
    table.break_entries[entry] = break_entry = _entry(table, True)
    if break_entry < old_size or not templates.reads_word[rule[TEMPLATE]]:
        return 0
    for i in range(find(text, templates.conditions[rule[TEMPLATE]], rule)):
        table.counts[break_entry] += text.gold[text.found[i]] == rule[OLD]
    return _rarest_word(text, templates.conditions[rule[TEMPLATE]], rule)[1]


@kernel
def best_rules(
    table: RuleTable,
    text: TextArrays,
    templates: TemplateArrays,
    min_score: int,
    min_acc: float,
    tied: Ids,
    steps: int,
) -> int:
    """Put the rules with the highest score in `tied`, and return their number.

    Only those of the template that ranks first are kept. The result is FULL if the table must grow,
    and PAUSED once counting breaks has taken so many `steps`. The caller then calls again.
    """
    best, best_rank, count = min_score, len(templates.ranks), 0
    for entry in range(table.size[0]):
        mends = table.counts[entry]
        if mends < best or table.keys[entry, OLD] == table.keys[entry, NEW]:
            continue
        if table.break_entries[entry] == ABSENT:
            if table.size[0] == len(table.keys):
                return FULL
            steps -= _count_breaks(table, text, templates, entry)
            if steps < 0:
                return PAUSED
        breaks = table.counts[table.break_entries[entry]]
        score, accuracy = mends - breaks, mends / (mends + breaks)
        if score < best or accuracy < min_acc:
            continue
        rank = templates.ranks[table.keys[entry, TEMPLATE]]
        if score > best or rank < best_rank:
            best, best_rank, count = score, rank, 0
        if rank == best_rank:
            tied[count] = entry
            count += 1
    return count
