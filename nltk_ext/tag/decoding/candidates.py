"""Looking sentences up in a lexicon, to make their lattice."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, count, filterfalse
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.arrays import Ints, int_array, offsets_of, row_numbers
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.kernels.jit import kernel
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.guesser import NO_CLUE, Clues, Guesser
from nltk_ext.lexicon.table import Tags, TagTable
from nltk_ext.lm.counting.word_table import WordTable
from nltk_ext.tag.base import checked_sentence
from nltk_ext.tag.decoding.lattice import (
    MOST_TAGS,
    PADS,
    ROW_BITS,
    ROW_MASK,
    TAG_BITS,
    UNLISTED,
    Choices,
    Lattice,
    Mixture,
    Rows,
    fill,
)

_PER_TAG = 2.0  # as in Witten-Bell, a clue that had few different tags is trusted more
_MANY = 1000  # words
_NO_WORDS = [""] * PADS
_ANY = (np.zeros(0, np.int64),) * 3


class Text(NamedTuple):
    """For each column, its word and that word's code. The boundary has the row after the words."""

    words: list[str]
    codes: Ints


class _Codes(dict[str, int]):
    """A listed word's row. Another's code is below 0, and holds its clue and its lower case."""

    guesser: Guesser | None

    def __missing__(self, word: str) -> int:
        clue = self.guesser.clue(word) if self.guesser else 0
        return ~(clue << ROW_BITS | self.get(word.lower(), UNLISTED) + 1)


class Offers:
    """A lexicon, laid out to make lattices.

    :ivar tags: the name of each tag. The boundary's id follows theirs.
    """

    def __init__(self, lexicon: Lexicon, mixture: Mixture) -> None:
        table, fixed = lexicon.table, lexicon.unknown_tags
        ids = Vocabulary[Tags].of([*table.tags, *fixed])
        if not 0 < len(ids) < (most := 2**TAG_BITS - 2):
            raise InvalidValueError(f"a tagger needs from 1 to {most:,} tags, not {len(ids):,}")
        self.tags, self.boundary = [" ".join(tags) for tags in ids], len(ids)
        self.tag_counts = np.maximum(np.pad(table.tag_counts(), (0, len(ids) - len(table.tags))), 1)
        self.word_counts = np.append(table.word_counts(), 1)
        self.names = np.array([*self.tags, None], object)
        self._ids = {tag: i for i, tag in enumerate(self.tags)}
        self._codes = _Codes(zip(table.words, count()))
        self._codes.guesser = None if fixed else lexicon.guesser
        self._many = max(_MANY, len(table.words) // 64)  # words, which repay making a table
        self._pads = [len(table.words)] * PADS
        word_clues = np.full(len(table.words) + 1, NO_CLUE)
        if lexicon.is_trained and mixture.guess and not fixed:
            word_clues[:-1] = lexicon.guesser.word_clues
        clues = _one_clue([*ids.ids(fixed)]) if fixed else lexicon.guesser.estimates(0, _PER_TAG)
        self._rows = self._rows_of(table, word_clues)
        # Numba needs longer to recognise a NamedTuple than to tag a sentence.
        self.parts = tuple(self._rows), tuple(clues), tuple(mixture)

    def _rows_of(self, table: TagTable, clues: Ints) -> Rows:
        capitals = [i for i, word in enumerate(table.words) if not word.islower()]
        lower = np.full(len(clues), UNLISTED)
        lower[capitals] = [self._codes.get(table.words[i].lower(), UNLISTED) for i in capitals]
        lower[(lower == np.arange(len(lower))) | (clues == NO_CLUE)] = UNLISTED
        probs = np.append(table.counts / self.word_counts[row_numbers(table.offsets)], 1)
        offsets = np.append(table.offsets, len(probs))
        tags = np.append(table.cell_tags, self.boundary)
        priors = self.tag_counts / self.tag_counts.sum()
        return Rows(offsets, tags, probs, np.log(probs), self.word_counts, clues, lower, priors)

    @cached_property
    def _spellings(self) -> WordTable:
        return WordTable.of(self._codes)

    def read(self, sentences: Sequence[Sequence[str]]) -> Text:
        """The sentences end to end, with their boundaries."""
        words = _NO_WORDS.copy()
        for sentence in sentences:
            words += sentence
            words += _NO_WORDS
        try:
            spelt = "\0".join(words)
        except TypeError:
            checked_sentence(words)  # which names the cause
            raise
        if len(words) > self._many:
            rows = self._spellings.ids(spelt, len(words), UNLISTED)
            if rows is not None:
                ends = np.cumsum([PADS, *(len(sentence) + PADS for sentence in sentences)])
                rows[ends - 1] = rows[ends - 2] = self._pads[0]
                unlisted = np.flatnonzero(rows == UNLISTED)
                rows[unlisted] = [self._codes[words[i]] for i in unlisted.tolist()]
                return Text(words, rows)
        return Text(words, np.array(self.codes(sentences), np.int64))

    def codes(self, sentences: Sequence[Sequence[str]]) -> list[int]:
        """The code of each word and boundary."""
        codes = self._pads.copy()
        for sentence in sentences:
            codes += map(self._codes.__getitem__, sentence)
            codes += self._pads
        return codes

    @cached_property
    def _pairs(self) -> NDArray[np.object_]:
        words = np.array([*self._codes, ""], object).repeat(np.diff(self._rows.offsets))
        return np.fromiter(zip(words, self.names[self._rows.tags], strict=True), object)

    def pairs(self, text: Text, tags: Ints) -> list[tuple[str, Any]]:
        """Each column's (word, tag). To reuse the lexicon's tuples saves a third of the time."""
        if len(tags) <= self._many:
            return list(zip(text.words, self.names[tags].tolist(), strict=True))
        cells = np.empty(len(tags), np.int64)
        _find_cells(self._rows.offsets, self._rows.tags, text.codes, tags, cells)
        pairs: list[tuple[str, Any]] = self._pairs[cells].tolist()
        new = np.flatnonzero(cells == UNLISTED)
        for i, name in zip(new.tolist(), self.names[tags[new]].tolist(), strict=True):
            pairs[i] = text.words[i], name
        return pairs

    def unknown(self, codes: Ints) -> Ints:
        """The places of the words that the lexicon lacks, in lower case too."""
        return np.flatnonzero((codes < 0) & (~codes & ROW_MASK == 0))

    def choices(self, text: Text, allowed: Sequence[Any]) -> tuple[Choices, list[int]]:
        """From a tuple of tags for each word. Also the words that are allowed only foreign tags."""
        distinct = Vocabulary[tuple[str, ...]].of([()])
        try:
            of_words = int_array([*distinct.ids(allowed)])
        except TypeError:
            raise _not_tags(next(filterfalse(_is_tags, allowed))) from None
        for own in filterfalse(_is_tags, distinct):
            raise _not_tags(own)
        known = [sorted({self._ids[tag] for tag in own if tag in self._ids}) for own in distinct]
        lists, offsets = np.zeros(len(text.codes), np.int64), offsets_of(map(len, known))
        lists[text.codes != self._pads[0]] = of_words
        foreign = np.flatnonzero((np.diff(offsets) == 0)[of_words] & (of_words > 0))
        tags = np.fromiter(chain.from_iterable(known), np.int64)
        return Choices(lists, offsets, tags), foreign.tolist()

    def lattice(self, text: Text, choices: Choices | None = None) -> Lattice:
        """A column for each word and boundary."""
        room = len(text.codes) * min(MOST_TAGS, self.boundary)
        starts, tags = np.empty(len(text.codes) + 1, np.int64), np.empty(room, np.int64)
        scores, mass = np.empty(room), np.zeros(self.boundary)
        lists = _ANY if choices is None else tuple(choices)
        cells = fill(*self.parts, text.codes, lists, mass, (starts, tags, scores))
        return Lattice(starts, tags[:cells], scores[:cells])


@kernel
def _find_cells(offsets: Ints, cell_tags: Ints, codes: Ints, tags: Ints, cells: Ints) -> None:
    for i in range(len(codes)):
        cells[i] = UNLISTED
        if codes[i] >= 0:
            for cell in range(offsets[codes[i]], offsets[codes[i] + 1]):
                if cell_tags[cell] == tags[i]:
                    cells[i] = cell
                    break


def _is_tags(value: object) -> bool:
    return isinstance(value, tuple) and all(isinstance(tag, str) for tag in value)


def _not_tags(value: object) -> InvalidTypeError:
    return InvalidTypeError(f"each of allowed must be a tuple of tags, not {describe(value)}")


def _one_clue(tags: list[int]) -> Clues:
    """For a lexicon that gives every unknown word the same readings."""
    shares = np.full(len(tags), 1 / len(tags))
    return Clues(np.array([NO_CLUE]), offsets_of([len(tags)]), np.array(tags), shares, np.zeros(1))
