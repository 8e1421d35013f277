"""The training text as cohorts, from which the rules learned so far have removed readings."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from nltk_ext.cg import Grammar
from nltk_ext.cg.compiler import tables
from nltk_ext.cg.runtime.engine import RULES_ONLY
from nltk_ext.cg.runtime.symbols import Symbols
from nltk_ext.core.arrays import Ints, gather_rows, row_numbers
from nltk_ext.core.parallel import parallel_map
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.lexicon.table import TagTable
from nltk_ext.lexicon.tagged import TaggedText
from nltk_ext.tag.graded import MARKS, GradedLexicon
from nltk_ext.tag.weighted.examples import FOLDS, split_into_folds

_BATCH_WORDS = 1 << 14


class TrainingCohorts:
    """Arrays with an item for each token of the text, or for each reading that is still there.

    :ivar lemmas: for each of `text.words`, the index of its lower-case form in `lemma_names`.
    :ivar words: each token's word, as an index of `text.words`.
    :ivar windows: the number of each token's window, which is the stretch that a rule can see.
    :ivar tokens: each reading's token.
    :ivar tags: each reading's tag, as an index of `text.tags`.
    :ivar grades: each reading's probability, as an index of GRADES.
    :ivar are_right: whether each reading has the gold tag.
    """

    def __init__(self, text: TaggedText) -> None:
        self.text = text
        lemmas = Vocabulary[str]()
        self.lemmas = np.array([lemmas[word.lower()] for word in text.words])
        self.lemma_names = list(lemmas)
        parts = map(np.concatenate, zip(*_folds(text), strict=True))
        pairs, lengths, sizes, self.tags, self.grades = parts
        self.words = text.pair_words[pairs]
        self.tokens = np.repeat(np.arange(len(pairs)), sizes)
        self.are_right = self.tags == text.pair_tags[pairs][self.tokens]
        self._offsets = np.append(0, lengths.cumsum())
        self.windows = row_numbers(self._offsets)

    def starts(self) -> Ints:
        """Token i has the readings from `starts[i]` to `starts[i + 1]`."""
        return np.append(0, np.bincount(self.tokens, minlength=len(self.words)).cumsum())

    def apply(self, grammar: Grammar) -> tuple[Ints, Ints]:
        """Run the rules, and drop the readings that they remove.

        The result has the index of the rule that removed each reading, and then the same for only
        the right readings among them.
        """
        symbols, starts = grammar.engine.symbols(), self.starts()
        # The engine reads the ids of lines: a word, its readings, and 0 after each sentence.
        sentences = row_numbers(self._offsets)
        word_places = np.arange(len(self.words)) + starts[:-1] + sentences
        reading_places = np.arange(len(self.tokens)) + self.tokens + sentences[self.tokens] + 1
        lines = np.zeros(len(self.words) + len(self.tokens) + len(self._offsets) - 1, np.int32)
        lines[word_places], lines[reading_places] = self._lines(symbols)

        def run(stretch: tuple[int, int]) -> tuple[Ints, Ints, Ints]:
            """The removed lines, the rule that removed each, and each window's last word."""
            start, end = stretch
            rows, pool, *_ = grammar.engine.run(symbols, lines[start:end], trace=RULES_ONLY)
            gone = rows[rows["is_removed"] & (rows["entry"] != tables.NONE)]
            heads = rows[rows["kind"] != tables.READING]
            last = heads[np.flatnonzero(heads["kind"] == tables.BREAK) - 1]
            return gone["origin"] + start, pool[gone["trail"] + 1], last["origin"] + start

        batches = np.unique(self._offsets[sentences[::_BATCH_WORDS]])
        runs = parallel_map(run, pairwise([*word_places[batches].tolist(), len(lines)]))
        gone, rules, ends = map(np.concatenate, zip(*runs, strict=True))
        last_tokens = word_places.searchsorted(ends, side="right") - 1
        self.windows = last_tokens.searchsorted(np.arange(len(self.words)))
        removed = reading_places.searchsorted(gone)
        errors = rules[self.are_right[removed]]
        columns = self.tokens, self.tags, self.grades, self.are_right
        self.tokens, self.tags, self.grades, self.are_right = (
            np.delete(column, removed) for column in columns
        )
        return rules, errors

    def _lines(self, symbols: Symbols) -> tuple[Ints, Ints]:
        """The engine's line for each token, and for each reading."""
        wordforms = [symbols.stand_in(f'"<{word}>"') for word in self.text.words]
        lemmas = [symbols.stand_in(f'"{word.lower()}"') for word in self.text.words]
        spellings = Vocabulary[tuple[str, str]]()
        words = np.array([*spellings.ids(zip(wordforms, lemmas, strict=True))])[self.words]
        names = list(spellings)
        tags = [tag.split(" ") for tag in self.text.tags]
        shape = len(names), len(tags), len(MARKS)
        keys = np.ravel_multi_index((words[self.tokens], self.tags, self.grades), shape)
        word_lines = [symbols.line(tables.COHORT, 0, (wordform,)) for wordform, _ in names]
        distinct, of_readings = np.unique(keys, return_inverse=True)
        readings = [
            symbols.line(tables.READING, 0, (names[word][1], *tags[tag], MARKS[grade]))
            for word, tag, grade in np.column_stack(np.unravel_index(distinct, shape)).tolist()
        ]
        return np.array(word_lines)[words], np.array(readings)[of_readings]


def has_features(text: TaggedText) -> bool:
    """Whether some tags have several parts, as "NOUN Case=Nom" has."""
    return any(" " in tag for tag in text.tags)


def _folds(text: TaggedText) -> Iterator[tuple[Ints, ...]]:
    """Look each fold of the text up in a lexicon of the others, so that it has unknown words.

    For each fold this gives its tokens, its sentences' lengths, each token's number of readings,
    and those readings' tags and grades.
    """
    order = np.arange(len(text.offsets) - 1)
    if has_features(text):
        # Most forms of an inflected word are rare, and those that recur do so close together. So
        # a fold is a run of sentences, or the lexicon would know it better than it will new text.
        order = np.argsort(np.argsort(order % FOLDS, kind="stable"))
    for tokens, offsets, others in split_into_folds(text, order):
        lexicon = GradedLexicon.of_table(TagTable.of_text(text, others))
        distinct, of_tokens = np.unique(text.pair_words[tokens], return_inverse=True)
        starts, tags, grades = lexicon.graded([text.words[word] for word in distinct.tolist()])
        readings, sizes = gather_rows(starts, of_tokens)
        yield tokens, np.diff(offsets), sizes, tags[readings], grades[readings]
