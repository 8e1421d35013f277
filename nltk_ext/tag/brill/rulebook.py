"""An initial tagger and a list of rules, ready to run."""

import threading
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from struct import Struct
from typing import Any, NamedTuple

import numpy as np
from nltk.tbl.rule import Rule, TagRule

from nltk_ext.core.arrays import Ints, offsets_of
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.tag.brill import matching
from nltk_ext.tag.brill.initial import Tagged, by_word_alone, initial_tags
from nltk_ext.tag.brill.matching import TAG, VALUES, WORD, Ids, Shape, built_in_column

_ROW = Struct("3i")  # a word's TAG, WORD and MARK, as bytes: one join then makes a text
_ROW_TYPE = np.dtype((np.int32, 3))
_PLAIN = frozenset({str, np.str_, int, bool, type(None)})
_REMEMBERED_WORDS = 1 << 18
_MOST_CONDITIONS, _MOST_POSITIONS = 16, 128  # the arrays give every rule the room of the largest


class History(NamedTuple):
    """What happened to a text, whose words are numbered from 0 through all its sentences."""

    initial: list[Any]
    changes: list[list[int]]  # for each rule, the words that it retagged
    final: list[Any]


def rulebook(tagger: Any, rules: Sequence[TagRule]) -> "CompiledRules | UsersRules":
    """The quickest way to run these rules."""
    return (CompiledRules if all(map(_is_plain, rules)) else UsersRules)(tagger, rules)


def _is_plain(rule: TagRule) -> bool:
    """Whether the rule fits the arrays, and ids can stand for everything that it compares."""
    if type(rule) is not Rule or len(rule._conditions) > _MOST_CONDITIONS:
        return False
    for feature, value in rule._conditions:
        is_short = len(feature.positions) <= _MOST_POSITIONS
        if built_in_column(feature) is None or not (is_short and _is_plain_value(value)):
            return False
    return True


def _is_plain_value(value: Any) -> bool:
    return type(value) in _PLAIN or (type(value) is tuple and all(map(_is_plain_value, value)))


def _values_of(rule: TagRule, column: int) -> frozenset[Any]:
    """Tags or words that a sentence must have for the rule to apply."""
    conditions = rule._conditions if type(rule) is Rule else ()
    values = [v for f, v in conditions if built_in_column(f) == column and _is_plain_value(v)]
    return frozenset([rule.original_tag, *values] if column == TAG else values)


@lru_cache(maxsize=256)
def _one_sentence(length: int) -> Ints:
    return offsets_of([length])


class _Rows(dict[str, bytes]):
    """Each word's row in a text, remembered if its first tag depends on the word alone."""

    __slots__ = ("_lock", "_tag_ids", "_tag_word", "_unnamed", "_word_ids", "tags")

    def __init__(self, tag_ids: dict[Any, int], word_ids: dict[Any, int], tag_word: Any) -> None:
        self.tags = list(tag_ids)
        self._tag_ids, self._word_ids, self._tag_word = dict(tag_ids), dict(word_ids), tag_word
        self._unnamed: dict[Any, bytes] = {}  # by tag: the words that no rule names share an id
        self._lock = threading.Lock()

    def row(self, word: str, tag: Any) -> bytes:
        """The row for a word with any tag."""
        if tag not in self._unnamed:
            with self._lock:
                if self._tag_ids.setdefault(tag, len(self.tags)) == len(self.tags):
                    self.tags.append(tag)
                self._unnamed[tag] = _ROW.pack(self._tag_ids[tag], len(self._word_ids), 0)
        if word in self._word_ids:
            return _ROW.pack(self._tag_ids[tag], self._word_ids[word], 0)
        return self._unnamed[tag]

    def __missing__(self, word: str) -> bytes:
        tag = self._tag_word(word)
        row = self._unnamed.get(tag)
        if row is None or word in self._word_ids:
            row = self.row(word, tag)
        self[word] = row
        return row


class CompiledRules:
    """Rules on words and tags, which a kernel applies."""

    def __init__(self, tagger: Any, rules: Sequence[Any]) -> None:
        self._tagger, self._tag_word = tagger, by_word_alone(tagger)
        tags: Vocabulary[Any] = Vocabulary()
        words: Vocabulary[Any] = Vocabulary()
        shapes: Vocabulary[Shape] = Vocabulary()
        ids = {TAG: tags, WORD: words}
        width = VALUES + max((len(rule._conditions) for rule in rules), default=0)
        rows = []
        for rule in rules:
            shape, row = [], [tags[rule.original_tag], tags[rule.replacement_tag]]
            for feature, value in rule._conditions:
                column = built_in_column(feature) or TAG
                shape.append((column, tuple(feature.positions)))
                row.append(ids[column][value])
            rows += [shapes[tuple(shape)], *row, *[0] * (width - 1 - len(row))]
        self._shapes = matching.shape_array(list(shapes))
        self._rules = np.array(rows, np.int32).reshape(-1, width)
        self._needs = np.zeros((len(rules), 2), np.int64)
        matching.note_needs(self._shapes, self._rules, self._needs)

        self._rows = _Rows(tags, words, self._tag_word)

    def _text(self, sentences: list[list[str]]) -> tuple[Ids, Ints]:
        words: Iterable[str]
        rows: Iterable[bytes]
        if len(sentences) == 1:
            words, offsets = sentences[0], _one_sentence(len(sentences[0]))
        else:
            words, offsets = chain.from_iterable(sentences), offsets_of(map(len, sentences))
        if self._tag_word:
            if len(self._rows) >= _REMEMBERED_WORDS:
                self._rows.clear()
            rows = map(self._rows.__getitem__, words)
        else:
            pairs = chain.from_iterable(initial_tags(self._tagger, sentences))
            rows = [self._rows.row(pair[0], pair[1]) for pair in pairs]
        return np.frombuffer(bytearray().join(rows), _ROW_TYPE), offsets

    def _tags_of(self, cells: Ids) -> list[Any]:
        tags = self._rows.tags
        return [tags[tag] for tag in cells[:, TAG].tolist()]

    def tags(self, sentences: list[list[str]]) -> list[Any]:
        """The tags of all the sentences, as one list."""
        cells, offsets = self._text(sentences)
        matching.apply_rules(self._shapes, self._rules, self._needs, cells, offsets)
        return self._tags_of(cells)

    def history(self, sentences: list[list[str]]) -> History:
        """As `tags`, but one rule at a time."""
        cells, offsets = self._text(sentences)
        initial, changes = self._tags_of(cells), []
        for r in range(len(self._rules)):
            before = cells[:, TAG].copy()
            rule, needs = self._rules[r : r + 1], self._needs[r : r + 1]
            matching.apply_rules(self._shapes, rule, needs, cells, offsets)
            changes.append(np.flatnonzero(cells[:, TAG] != before).tolist())
        return History(initial, changes, self._tags_of(cells))


class UsersRules:
    """Rules among which some have a user's own code, so each is asked to apply itself."""

    def __init__(self, tagger: Any, rules: Sequence[TagRule]) -> None:
        self._tagger, self._tag_word = tagger, by_word_alone(tagger)
        self._rules = [
            (number, rule, _values_of(rule, WORD), _values_of(rule, TAG))
            for number, rule in enumerate(rules)
        ]

    def _initial(self, sentences: list[list[str]]) -> list[Tagged]:
        if tag_word := self._tag_word:
            return [[(word, tag_word(word)) for word in words] for words in sentences]
        return initial_tags(self._tagger, sentences)

    def _apply(self, tagged: Tagged) -> Iterator[tuple[int, list[int]]]:
        places = defaultdict(set)
        for at, pair in enumerate(tagged):
            places[pair[1]].add(at)
        words, tags = {pair[0] for pair in tagged}, set(places)
        for number, rule, needed_words, needed_tags in self._rules:
            if needed_words <= words and needed_tags <= tags:
                old, new = rule.original_tag, rule.replacement_tag
                if (changed := sorted(rule.apply(tagged, places[old]))) and new != old:
                    places[old].difference_update(changed)
                    places[new].update(changed)
                    tags.add(new)
                    yield number, changed

    def tags(self, sentences: list[list[str]]) -> list[Any]:
        """The tags of all the sentences, as one list."""
        tagged_sents = self._initial(sentences)
        for tagged in tagged_sents:
            deque(self._apply(tagged), maxlen=0)
        return [pair[1] for tagged in tagged_sents for pair in tagged]

    def history(self, sentences: list[list[str]]) -> History:
        """As `tags`, with each rule's changes."""
        history = History([], [[] for _ in self._rules], [])
        for tagged in self._initial(sentences):
            start = len(history.initial)
            history.initial.extend([pair[1] for pair in tagged])
            for number, changed in self._apply(tagged):
                history.changes[number].extend([start + at for at in changed])
            history.final.extend([pair[1] for pair in tagged])
        return history
