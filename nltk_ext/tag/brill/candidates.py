"""The candidate rules and their scores, which are kept up to date and never counted afresh."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from typing import NamedTuple

import numpy as np
from nltk.tbl import Rule, Template

from nltk_ext.core.arrays import Bools, Ints
from nltk_ext.core.memo import Memo
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.tag.brill import counting, matching
from nltk_ext.tag.brill.counting import FULL, PAUSED, RuleTable, TemplateArrays
from nltk_ext.tag.brill.matching import ABSENT, NEW, OLD, TAG, TEMPLATE, VALUES, WORD, Ids
from nltk_ext.tag.brill.text import TrainingText

_FIRST_CAPACITY = 1 << 12  # of the hash table; it must be a power of two
_STEPS_AT_A_TIME = 1 << 22  # a kernel does not see Ctrl-C, so each call does only this much work


class Candidate(NamedTuple):
    """One rule, both as NLTK's object and as the kernels' row of ids."""

    rule: Rule
    key: Ids


class CandidateRules:
    """Every rule that fits a template and mends an error in `text`, with its mends and breaks.

    :ivar initial_count: how many there were before any rule was applied.
    """

    def __init__(self, text: TrainingText, templates: Sequence[Template]) -> None:
        self._text, self._templates = text, list({id(t): t for t in templates}.values())
        conditions = matching.template_array(
            [tuple((text.column(f), f.positions) for f in t._features) for t in self._templates]
        )
        columns = conditions[:, :, matching.COLUMN]
        reads_word = (columns == WORD).any(1)
        may_read_tag = ((columns != WORD) & (columns != ABSENT)).any(1)  # a user's feature may
        names = [f"{template.id}'" for template in self._templates]  # as a rule's repr has them
        ranks = np.fromiter(Vocabulary[str].of(sorted(names)).ids(names), np.int64)
        self._arrays = TemplateArrays(conditions, reads_word, ranks)
        self._all_variants = _variants(conditions, np.ones(len(columns), bool))
        self._tag_variants = _variants(conditions, may_read_tag)
        self._reprs = Memo[int, str](lambda entry: repr(self._candidate(entry).rule))
        self._table = _empty_table(_FIRST_CAPACITY, VALUES + columns.shape[1])

        # The wrong tags give the rules and their mends, and the right tags give the breaks.
        # A rule that reads a word has its breaks counted later, if it may be the best.
        is_wrong = text.arrays.tokens[:, TAG] != text.arrays.gold
        self._count(self._all_variants, np.flatnonzero(is_wrong), +1)
        self.initial_count = int(self._table.size[0])
        self._count(_variants(conditions, ~reads_word), np.flatnonzero(~is_wrong), +1)

    def best(self, min_score: int, min_acc: float) -> Candidate | None:
        """The rule with the highest score, if any is good enough. Ties go by repr, as in NLTK."""
        while True:
            tied = np.empty(len(self._table.keys), np.int32)
            arrays = self._table, self._text.arrays, self._arrays
            count = counting.best_rules(*arrays, min_score, min_acc, tied, _STEPS_AT_A_TIME)
            if count == FULL:
                self._grow()
            elif count != PAUSED:
                entries = tied[:count].tolist()
                return self._candidate(min(entries, key=self._reprs.__getitem__)) if count else None

    def matches(self, candidate: Candidate) -> Ints:
        """The positions in the text where this rule applies, in ascending order."""
        text, key = self._text.arrays, candidate.key
        count = counting.find(text, self._arrays.conditions[key[TEMPLATE]], key)
        return np.sort(text.found[:count]).astype(np.int64)

    @contextmanager
    def rescoring(self, positions: Ints) -> Iterator[None]:
        """Keep all the scores right while the tags at these positions are changed.

        Only those tokens and their neighbours can count differently, so they are taken out of the
        counts before the change and put back after it. For a neighbour, only the templates that
        read tags are affected.
        """
        neighbours = self._text.neighbours(positions)
        self._count(self._all_variants, positions, -1)
        self._count(self._tag_variants, neighbours, -1)
        yield
        self._count(self._all_variants, positions, +1)
        self._count(self._tag_variants, neighbours, +1)

    def _count(self, variants: Ids, positions: Ints, step: int) -> None:
        text, templates = self._text.arrays, self._arrays
        while len(batch := positions[: _STEPS_AT_A_TIME // (len(variants) + 1) + 1]):
            done = counting.tally(self._table, text, templates, variants, batch, step)
            if done < len(batch):
                self._grow()
            positions = positions[done:]

    def _grow(self) -> None:
        old = self._table
        self._table = _empty_table(4 * len(old.keys), len(old.key))
        for field in ("keys", "counts", "break_entries", "size"):
            getattr(self._table, field)[: len(getattr(old, field))] = getattr(old, field)
        for start in range(0, len(old.keys), _STEPS_AT_A_TIME):
            counting.rehash(self._table, start, start + _STEPS_AT_A_TIME)

    def _candidate(self, entry: int) -> Candidate:
        key, text = self._table.keys[entry].copy(), self._text
        template, tags = self._templates[key[TEMPLATE]], text.values[TAG]
        values = zip(template._features, key[VALUES:].tolist(), strict=False)
        conditions = tuple((f, text.values[text.column(f)][value]) for f, value in values)
        return Candidate(Rule(template.id, tags[key[OLD]], tags[key[NEW]], conditions), key)


def _variants(conditions: Ids, is_wanted: Bools) -> Ids:
    """Each way to pick one offset for each condition of a wanted template, as `tally` reads it."""
    variants = []
    for template in np.flatnonzero(is_wanted):
        ends = conditions[template, :, matching.END]
        choices = ([0] if end == ABSENT else range(matching.OFFSETS, end) for end in ends)
        variants += [(template, *fields) for fields in product(*choices)]
    return np.array(variants, np.int32).reshape(-1, 1 + conditions.shape[1])


def _empty_table(capacity: int, key_size: int) -> RuleTable:
    return RuleTable(
        keys=np.zeros((capacity, key_size), np.int32),
        counts=np.zeros(capacity, np.int32),
        break_entries=np.full(capacity, ABSENT, np.int32),
        slots=np.full(2 * capacity, ABSENT, np.int32),
        size=np.zeros(1, np.int64),
        key=np.zeros(key_size, np.int32),
    )
