"""Tagging: an initial tagger and a list of rules, ready to run in a kernel or else in Python."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from struct import Struct
from typing import Any, NamedTuple

import numpy as np
from nltk.tbl.rule import Rule, TagRule

from nltk_ext.core.arrays import Ints, offsets_of
from nltk_ext.core.memo import Memo
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.tag.brill import matching
from nltk_ext.tag.brill.initial import by_word_alone, initial_tags
from nltk_ext.tag.brill.matching import TAG, VALUES, WORD, Ids, built_in_column, conditions_of

_ROW = Struct("3i")  # a token's TAG, WORD and MARK as bytes, so that one join makes a text
_ROW_TYPE = np.dtype((np.int32, 3))
_PLAIN_TYPES = frozenset({str, np.str_, int, bool, type(None)})
_REMEMBERED_WORDS = 1 << 18
_MOST_CONDITIONS, _MOST_POSITIONS = 16, 128  # the arrays give every rule the room of the largest


class RuleLog(NamedTuple):
    """What the rules did to a text, whose tokens are numbered through all its sentences."""

    initial: list[Any]  # the tags before the rules
    changes: list[list[int]]  # for each rule, the tokens that it retagged
    final: list[Any]  # the tags after the rules


def rulebook(tagger: Any, rules: Sequence[TagRule]) -> CompiledRules | PythonRules:
    """The quickest way to run these rules."""
    return (CompiledRules if all(map(_fits_kernel, rules)) else PythonRules)(tagger, rules)


def _fits_kernel(rule: TagRule) -> bool:
    """Whether the rule fits the arrays, and ids can stand for everything that it compares."""
    if type(rule) is not Rule or len(conditions_of(rule)) > _MOST_CONDITIONS:
        return False
    for feature, value in conditions_of(rule):
        is_short = len(feature.positions) <= _MOST_POSITIONS
        if built_in_column(feature) is None or not (is_short and _is_plain(value)):
            return False
    return True


def _is_plain(value: Any) -> bool:
    """Whether the value compares with == just as it does as a key of a dict."""
    return type(value) in _PLAIN_TYPES or (type(value) is tuple and all(map(_is_plain, value)))


def _required_values(rule: TagRule, column: int) -> frozenset[Any]:
    """The tags or the words that a sentence must have for the rule to apply."""
    conditions = conditions_of(rule) if type(rule) is Rule else ()
    values = [v for f, v in conditions if built_in_column(f) == column and _is_plain(v)]
    return frozenset([rule.original_tag, *values] if column == TAG else values)


@lru_cache(maxsize=256)
def _one_sentence(length: int) -> Ints:
    return offsets_of([length])


class _TokenEncoder:
    """Turns a word and its tag into a row of a text. Words that no rule names share one id.

    :ivar tags: the tag that each id stands for. It grows when the initial tagger gives a new one.
    """

    def __init__(self, tag_ids: dict[Any, int], word_ids: dict[Any, int]) -> None:
        self.tags = list(tag_ids)
        self._tag_ids, self._word_ids, self._lock = dict(tag_ids), word_ids, threading.Lock()

    def row(self, word: str, tag: Any) -> bytes:
        if tag not in self._tag_ids:
            with self._lock:
                self.tags.append(tag)
                self._tag_ids[tag] = len(self.tags) - 1
        return _ROW.pack(self._tag_ids[tag], self._word_ids.get(word, matching.ABSENT), 0)


class CompiledRules:
    """Rules that test only NLTK's `Word` and `Pos`, so that a kernel can apply them."""

    def __init__(self, tagger: Any, rules: Sequence[Any]) -> None:
        ids = {TAG: Vocabulary[Any](), WORD: Vocabulary[Any]()}
        templates = Vocabulary[matching.Conditions]()
        width = VALUES + max((len(conditions_of(rule)) for rule in rules), default=0)
        rows = []
        for rule in rules:
            template, row = [], [ids[TAG][rule.original_tag], ids[TAG][rule.replacement_tag]]
            for feature, value in conditions_of(rule):
                column = built_in_column(feature) or TAG
                template.append((column, tuple(feature.positions)))
                row.append(ids[column][value])
            rows += [templates[tuple(template)], *row, *[0] * (width - 1 - len(row))]
        self._templates = matching.template_array(list(templates))
        self._rules = np.array(rows, np.int32).reshape(-1, width)
        self._required = np.zeros((len(rules), 2), np.int64)
        matching.mark_required(self._templates, self._rules, self._required)

        self._tagger = tagger
        self._encoder = encoder = _TokenEncoder(ids[TAG], ids[WORD])
        self._row_of_word: Memo[str, bytes] | None = None
        if tag_word := by_word_alone(tagger):
            self._row_of_word = Memo(lambda w: encoder.row(w, tag_word(w)), most=_REMEMBERED_WORDS)

    def tags(self, sentences: list[list[str]]) -> list[Any]:
        """The tags of all the sentences, as one list."""
        tokens, offsets = self._initial_text(sentences)
        matching.apply_rules(self._templates, self._rules, self._required, tokens, offsets)
        return self._tags_of(tokens)

    def log(self, sentences: list[list[str]]) -> RuleLog:
        """Tag the sentences one rule at a time, and note what each rule changes."""
        tokens, offsets = self._initial_text(sentences)
        initial, changes = self._tags_of(tokens), []
        for r in range(len(self._rules)):
            before = tokens[:, TAG].copy()
            rule, required = self._rules[r : r + 1], self._required[r : r + 1]
            matching.apply_rules(self._templates, rule, required, tokens, offsets)
            changes.append(np.flatnonzero(tokens[:, TAG] != before).tolist())
        return RuleLog(initial, changes, self._tags_of(tokens))

    def _initial_text(self, sentences: list[list[str]]) -> tuple[Ids, Ints]:
        """The tokens with the initial tagger's tags, and where each sentence starts."""
        words: Iterable[str]
        rows: Iterable[bytes]
        if len(sentences) == 1:
            words, offsets = sentences[0], _one_sentence(len(sentences[0]))
        else:
            words, offsets = chain.from_iterable(sentences), offsets_of(map(len, sentences))
        if self._row_of_word is not None:
            rows = map(self._row_of_word.__getitem__, words)
        else:
            pairs = chain.from_iterable(initial_tags(self._tagger, sentences))
            rows = [self._encoder.row(pair[0], pair[1]) for pair in pairs]
        return np.frombuffer(bytearray().join(rows), _ROW_TYPE), offsets

    def _tags_of(self, tokens: Ids) -> list[Any]:
        tags = self._encoder.tags
        return [tags[tag] for tag in tokens[:, TAG].tolist()]


class PythonRules:
    """Rules among which some have a user's own code, so each is asked to apply itself."""

    def __init__(self, tagger: Any, rules: Sequence[TagRule]) -> None:
        self._tagger = tagger
        self._rules = [
            (number, rule, _required_values(rule, WORD), _required_values(rule, TAG))
            for number, rule in enumerate(rules)
        ]

    def tags(self, sentences: list[list[str]]) -> list[Any]:
        """The tags of all the sentences, as one list."""
        return self.log(sentences).final

    def log(self, sentences: list[list[str]]) -> RuleLog:
        """Tag the sentences, and note what each rule changes."""
        log = RuleLog([], [[] for _ in self._rules], [])
        for tagged in initial_tags(self._tagger, sentences):
            start, positions_of = len(log.initial), defaultdict(set)
            for at, pair in enumerate(tagged):
                log.initial.append(pair[1])
                positions_of[pair[1]].add(at)
            words, tags = {pair[0] for pair in tagged}, set(positions_of)
            for number, rule, required_words, required_tags in self._rules:
                if required_words <= words and required_tags <= tags:
                    old, new = rule.original_tag, rule.replacement_tag
                    if (changed := sorted(rule.apply(tagged, positions_of[old]))) and new != old:
                        positions_of[old].difference_update(changed)
                        positions_of[new].update(changed)
                        tags.add(new)
                        log.changes[number].extend([start + at for at in changed])
            log.final.extend([pair[1] for pair in tagged])
        return log
