"""Brill's greedy search: find the rule that does most good, apply it, and repeat."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np
from nltk.tbl import Feature, Rule, Template

from nltk_ext.core.arrays import Ints
from nltk_ext.core.memo import Memo
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.tag.brill import counting
from nltk_ext.tag.brill.counting import BLOCK, FULL, PAUSED, Counts, Templates, Text
from nltk_ext.tag.brill.gold import Gold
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
    built_in_column,
    shape_array,
)
from nltk_ext.tag.brill.properties import BeyondCounting, Properties, Property

_FIRST_CAPACITY = 1 << 12  # a power of two, and a multiple of BLOCK
_STEPS_AT_A_TIME = 1 << 22  # of a kernel, which does not see Ctrl-C


class Learner:
    """A training text as it is tagged so far, and the score of every rule that mends any of it.

    :param words: the words as the initial tagger returned them.
    :param tags: the tags that it gave them.
    """

    def __init__(
        self, gold: Gold, words: list[str], tags: list[Any], templates: Sequence[Template]
    ) -> None:
        if not all(map(_is_plain, templates)):
            raise BeyondCounting("a template makes its own rules")
        self._sources = list({id(template): template for template in templates}.values())
        self._properties: dict[Any, Property] = {}
        self._templates = self._compile_templates()
        self._text, self._values = self._read(gold, words, tags)

        offsets = [0, *(p for t in self._sources for f in t._features for p in f.positions)]
        longest = int(np.diff(gold.offsets).max())
        self._reach = range(max(-max(offsets), -longest), min(-min(offsets), longest) + 1)
        self._users: Properties | None = None
        if properties := list(self._properties.values()):
            tagged = gold.split(list(zip(words, tags, strict=True)))
            self._users = Properties(properties, tagged, self._text.cells, self._reach)
            self._values += [prop.values for prop in properties]

        columns = self._templates.shapes[:, :, COLUMN]
        self._all_probes = self._probes(range(len(columns)))
        self._tag_probes = self._probes(np.flatnonzero(~np.isin(columns, (WORD, ABSENT)).all(1)))
        self._reprs: Memo[int, str] = Memo(lambda entry: repr(self._rule(entry)))
        self._table = _empty_table(_FIRST_CAPACITY, VALUES + columns.shape[1])
        wrong = self._text.cells[:, TAG] != self._text.gold
        self._tally(self._all_probes, np.flatnonzero(wrong), 1)
        self.first_candidates = int(self._table.size[0])
        wordless = self._probes(np.flatnonzero(~self._templates.read_words))
        self._tally(wordless, np.flatnonzero(~wrong), 1)

    def _column(self, feature: Feature) -> int:
        if (column := built_in_column(feature)) is not None:
            return column
        extract = feature.extract_property
        prop = self._properties.setdefault(
            extract, Property(extract, WORD + 1 + len(self._properties))
        )
        prop.offsets.update(feature.positions or ())
        return prop.column

    def _compile_templates(self) -> Templates:
        shapes = shape_array(
            [tuple((self._column(f), f.positions) for f in t._features) for t in self._sources]
        )
        names = [f"{template.id}'" for template in self._sources]  # as a rule's repr has them
        ranks = Vocabulary[str].of(sorted(names)).ids(names)
        return Templates(
            shapes, (shapes[:, :, COLUMN] == WORD).any(1), np.fromiter(ranks, np.int64)
        )

    def _read(self, gold: Gold, words: list[str], tags: list[Any]) -> tuple[Text, list[list[Any]]]:
        """The text as arrays, and what the ids in its first two columns stand for."""
        word_ids: Vocabulary[str] = Vocabulary()
        tag_ids: Vocabulary[Any] = Vocabulary()
        size = len(words)
        cells = np.empty((size, WORD + 1 + len(self._properties)), np.int32)
        cells[:, TAG] = np.fromiter(tag_ids.ids(tags), np.int32, size)
        cells[:, WORD] = np.fromiter(word_ids.ids(words), np.int32, size)
        bounds = np.column_stack([gold.offsets[:-1], gold.offsets[1:]]).astype(np.int32)
        text = Text(
            cells,
            gold=np.fromiter(tag_ids.ids(gold.tags), np.int32, size),
            bounds=np.repeat(bounds, np.diff(gold.offsets), axis=0),
            places=np.argsort(cells[:, WORD], kind="stable").astype(np.int32),
            place_offsets=np.append(0, np.bincount(cells[:, WORD]).cumsum()),
            found=np.empty(size, np.int32),
        )
        return text, [list(tag_ids), list(word_ids)]

    def _probes(self, shapes: Iterable[Any]) -> Ids:
        """Each way to pick one offset for each condition of one of these shapes."""
        array = self._templates.shapes
        probes = [
            (shape, *fields)
            for shape in shapes
            for fields in product(
                *([0] if end == ABSENT else range(OFFSETS, end) for end in array[shape, :, END])
            )
        ]
        return np.array(probes, np.int32).reshape(-1, 1 + array.shape[1])

    def _tally(self, probes: Ids, positions: Ints, step: int) -> None:
        while len(some := positions[: _STEPS_AT_A_TIME // (len(probes) + 1) + 1]):
            done = counting.tally(self._table, self._text, self._templates, probes, some, step)
            if done < len(some):
                self._grow()
            positions = positions[done:]

    def _grow(self) -> None:
        old = self._table
        self._table = _empty_table(4 * len(old.keys), len(old.key))
        for field in ("keys", "counts", "twins", "ceilings", "size"):
            getattr(self._table, field)[: len(getattr(old, field))] = getattr(old, field)
        for start in range(0, len(old.keys), _STEPS_AT_A_TIME):
            counting.fill_slots(self._table, start, start + _STEPS_AT_A_TIME)

    def _rule(self, entry: int) -> Rule:
        key = self._table.keys[entry].tolist()
        template, tags = self._sources[key[SHAPE]], self._values[TAG]
        columns = self._templates.shapes[key[SHAPE], :, COLUMN].tolist()
        conditions = tuple(
            (feature, self._values[column][value])
            for feature, column, value in zip(
                template._features, columns, key[VALUES:], strict=False
            )
        )
        return Rule(template.id, tags[key[OLD]], tags[key[NEW]], conditions)

    def _best_entry(self, min_score: int, min_acc: float) -> int | None:
        """Of the rules with the best score, the one whose repr comes first, as in NLTK."""
        while True:
            tied = np.empty(len(self._table.keys), np.int32)
            arrays = self._table, self._text, self._templates
            count = counting.best_rules(*arrays, min_score, min_acc, tied, _STEPS_AT_A_TIME)
            if count == FULL:
                self._grow()
            elif count != PAUSED:
                return min(tied[:count].tolist(), key=self._reprs.__getitem__, default=None)

    def _neighbours(self, changed: Ints) -> Ints:
        near = np.zeros(len(self._text.cells), np.bool_)
        for step in self._reach:
            near[(changed + step).clip(0, len(near) - 1)] = True
        near[changed] = False
        return np.flatnonzero(near)

    def next_rule(self, min_score: int, min_acc: float) -> tuple[Rule, list[int]] | None:
        """Apply the best rule, if any is good enough. Return it, and the words that it retagged."""
        if (entry := self._best_entry(min_score, min_acc)) is None:
            return None
        text, key, rule = self._text, self._table.keys[entry].copy(), self._rule(entry)
        count = counting.find(text, self._templates.shapes[key[SHAPE]], key)
        changed = np.sort(text.found[:count]).astype(np.int64)
        affected = [(self._all_probes, changed), (self._tag_probes, self._neighbours(changed))]
        for probes, positions in affected:
            self._tally(probes, positions, -1)
        text.cells[changed, TAG] = key[NEW]
        if self._users:
            starts = text.bounds[changed, 0].tolist()
            self._users.retag(starts, changed.tolist(), rule.replacement_tag)
        for probes, positions in affected:
            self._tally(probes, positions, 1)
        return rule, changed.tolist()


def _is_plain(template: Any) -> bool:
    """Whether the template makes its rules as NLTK's `Template` does."""
    return all(
        getattr(getattr(template, name, None), "__func__", None) is getattr(Template, name)
        for name in ("applicable_rules", "_applicable_conditions", "get_neighborhood")
    )


def _empty_table(capacity: int, key_size: int) -> Counts:
    return Counts(
        keys=np.zeros((capacity, key_size), np.int32),
        counts=np.zeros(capacity, np.int32),
        twins=np.full(capacity, ABSENT, np.int32),
        ceilings=np.zeros(capacity // BLOCK, np.int32),
        slots=np.full(2 * capacity, ABSENT, np.int32),
        size=np.zeros(1, np.int64),
        key=np.zeros(key_size, np.int32),
    )
