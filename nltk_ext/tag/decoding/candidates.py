"""The first stage of the statistical taggers: looking words up, to find their candidate tags."""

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
from nltk_ext.lexicon.tokens import Token, check_token, lower_case
from nltk_ext.lm.counting.word_table import WordTable
from nltk_ext.tag.base import checked_tokens
from nltk_ext.tag.decoding.lattice import (
    MOST_TAGS,
    PADS,
    TAG_BITS,
    UNLISTED,
    AllowedTags,
    CandidateModel,
    CandidateSettings,
    Lattice,
    LexiconArrays,
    fill_lattice,
    lower_case_row,
    unlisted_id,
)

_PRIOR_PER_TAG = 2.0  # as in Witten-Bell, the guesser trusts a clue more if it had fewer tags
_LONG_TEXT = 1000  # words
_BOUNDARY_WORDS = [""] * PADS
_ANY_TAGS = AllowedTags(*np.zeros((3, 0), np.int64))


class PaddedText(NamedTuple):
    """The word and its id for each column of a lattice. A boundary's word is empty."""

    words: list[Token]
    ids: Ints


class _WordIds(dict[Token, int]):
    """Each word's row in the lexicon. Any other word gets an `unlisted_id`, which is not kept."""

    guesser: Guesser | None
    word_type: type

    def __missing__(self, word: Token) -> int:
        if not isinstance(word, self.word_type):
            check_token(word, self.word_type)
        clue = self.guesser.clue(word) if self.guesser else 0
        return unlisted_id(clue, self.get(lower_case(word), UNLISTED))


class CandidateTable:
    """A lexicon as arrays, from which it makes the lattice of any text.

    :ivar tags: the name of each tag. The id after theirs is `boundary`.
    :ivar names: the same as an array, with None for the boundary.
    :ivar model: all that `fill_lattice` needs to know of the lexicon.
    """

    def __init__(self, lexicon: Lexicon, settings: CandidateSettings) -> None:
        table, fixed = lexicon.table, lexicon.unknown_tags
        ids = Vocabulary[Tags].of([*table.tags, *fixed])
        if not 0 < len(ids) < (most := 2**TAG_BITS - 2):
            raise InvalidValueError(f"a tagger needs from 1 to {most:,} tags, not {len(ids):,}")
        self.tags, self.boundary = [" ".join(tags) for tags in ids], len(ids)
        self.tag_counts = np.maximum(np.pad(table.tag_counts(), (0, len(ids) - len(table.tags))), 1)
        self.word_counts = np.append(table.word_counts(), 1)
        self.names = np.array([*self.tags, None], object)
        self._tag_ids = {tag: i for i, tag in enumerate(self.tags)}
        self._word_ids = _WordIds(zip(table.words, count()))
        self._word_ids.guesser = None if fixed else lexicon.guesser
        self._word_ids.word_type = lexicon.word_type
        self._boundary_ids = [len(table.words)] * PADS
        word_clues = np.full(len(table.words) + 1, NO_CLUE)
        if lexicon.is_trained and settings.guess and not fixed:
            word_clues[:-1] = lexicon.guesser.word_clues
            if settings.smooths_all:
                common = np.flatnonzero(word_clues[:-1] == NO_CLUE).tolist()
                word_clues[common] = [lexicon.guesser.clue(table.words[i]) for i in common]
        self._arrays = self._arrays_of(table, word_clues)
        clues = (
            _one_clue([*ids.ids(fixed)]) if fixed else lexicon.guesser.estimates(0, _PRIOR_PER_TAG)
        )
        self.model = CandidateModel(self._arrays, clues, settings)

    def _arrays_of(self, table: TagTable, clues: Ints) -> LexiconArrays:
        words = table.words
        capitals = [i for i, word in enumerate(words) if not (type(word) is str and word.islower())]
        lower = np.full(len(clues), UNLISTED)
        lower[capitals] = [self._word_ids.get(lower_case(words[i]), UNLISTED) for i in capitals]
        lower[(lower == np.arange(len(lower))) | (clues == NO_CLUE)] = UNLISTED
        counts, priors = self.word_counts, self.tag_counts / self.tag_counts.sum()
        probs = np.append(table.counts / counts[row_numbers(table.offsets)], 1)
        offsets = np.append(table.offsets, len(probs))
        tags = np.append(table.cell_tags, self.boundary)
        return LexiconArrays(offsets, tags, probs, np.log(probs), counts, clues, lower, priors)

    def read(self, sentences: Sequence[Sequence[Token]]) -> PaddedText:
        """The sentences end to end, with their boundaries."""
        words = _BOUNDARY_WORDS.copy()
        for sentence in sentences:
            words += sentence
            words += _BOUNDARY_WORDS
        is_long = len(words) > _LONG_TEXT and self._word_ids.word_type is str
        if is_long and (ids := self._ids_by_kernel(words, sentences)) is not None:
            return PaddedText(words, ids)
        try:
            return PaddedText(words, int_array(self.ids(sentences)).copy())
        except TypeError:
            checked_tokens(words)  # names a token that cannot be hashed
            raise

    def _ids_by_kernel(self, words: list[Any], sentences: Sequence[Sequence[Token]]) -> Ints | None:
        """The same ids as from `ids`, but found without the GIL. None unless all are strings."""
        try:
            ids = self._word_table.ids("\0".join(words), len(words), UNLISTED)
        except TypeError:
            return None
        if ids is not None:
            starts = offsets_of(len(sentence) + PADS for sentence in sentences)
            ids[starts[:, np.newaxis] + np.arange(PADS)] = self._boundary_ids
            unlisted = np.flatnonzero(ids == UNLISTED).tolist()
            ids[unlisted] = [self._word_ids[words[i]] for i in unlisted]
        return ids

    @cached_property
    def _word_table(self) -> WordTable:
        words: Any = self._word_ids
        return WordTable.of(words)

    def ids(self, sentences: Sequence[Sequence[Token]]) -> list[int]:
        """The id of each word and boundary."""
        ids = self._boundary_ids.copy()
        for sentence in sentences:
            ids += map(self._word_ids.__getitem__, sentence)
            ids += self._boundary_ids
        return ids

    def lattice(self, text: PaddedText, allowed: AllowedTags | None = None) -> Lattice:
        """The candidates of each word, scored by log P(tag | word)."""
        room = len(text.ids) * min(MOST_TAGS, self.boundary)
        starts, tags = np.empty(len(text.ids) + 1, np.int64), np.empty(room, np.int64)
        scores, counts = np.empty(room), np.zeros(self.boundary)
        end = fill_lattice(
            self.model, text.ids, allowed or _ANY_TAGS, counts, Lattice(starts, tags, scores)
        )
        return Lattice(starts, tags[:end], scores[:end])

    def allowed_tags(
        self, text: PaddedText, allowed: Sequence[Any]
    ) -> tuple[AllowedTags, list[int]]:
        """A tuple of tags for each word, as arrays; and the words whose tags are all unknown."""
        distinct = Vocabulary[tuple[str, ...]].of([()])
        try:
            numbers = int_array([*distinct.ids(allowed)])
        except TypeError:
            raise _not_tags(next(filterfalse(_is_tags, allowed))) from None
        for wrong in filterfalse(_is_tags, distinct):
            raise _not_tags(wrong)
        ids = self._tag_ids
        known = [sorted({ids[tag] for tag in tags if tag in ids}) for tags in distinct]
        lists, offsets = np.zeros(len(text.ids), np.int64), offsets_of(map(len, known))
        lists[text.ids != self._boundary_ids[0]] = numbers
        unknown = np.flatnonzero((np.diff(offsets) == 0)[numbers] & (numbers > 0))
        tags = np.fromiter(chain.from_iterable(known), np.int64)
        return AllowedTags(lists, offsets, tags), unknown.tolist()

    def pairs(self, text: PaddedText, tags: Ints) -> list[tuple[str, Any]]:
        """Each column's (word, tag).

        Making tuples would take a third of the HMM's time, so a long text shares those that are
        made once for the lexicon's entries. Only strings are shared, as 1 equals 1.0 and True.
        """
        is_short = len(tags) <= max(_LONG_TEXT, len(self._word_ids) // 64)
        if is_short or self._word_ids.word_type is not str:
            return list(zip(text.words, self.names[tags].tolist(), strict=True))
        entries = np.full(len(tags), UNLISTED)
        _find_entries(self._arrays.offsets, self._arrays.tags, text.ids, tags, entries)
        pairs: list[tuple[str, Any]] = self._entry_pairs[entries].tolist()
        new = np.flatnonzero(entries == UNLISTED)
        for i, name in zip(new.tolist(), self.names[tags[new]].tolist(), strict=True):
            pairs[i] = text.words[i], name
        return pairs

    @cached_property
    def _entry_pairs(self) -> NDArray[np.object_]:
        words = np.fromiter([*self._word_ids, ""], object).repeat(np.diff(self._arrays.offsets))
        return np.fromiter(zip(words, self.names[self._arrays.tags], strict=True), object)


def unknown_words(ids: Ints) -> Ints:
    """The indices of the words that the lexicon lacks, in lower case too."""
    return np.flatnonzero((ids < 0) & (lower_case_row(ids) == UNLISTED))


@kernel
def _find_entries(offsets: Ints, entry_tags: Ints, ids: Ints, tags: Ints, entries: Ints) -> None:
    """Put in `entries` the lexicon's entry for each word with its tag, where it has one."""
    for i in range(len(ids)):
        if ids[i] >= 0:
            for entry in range(offsets[ids[i]], offsets[ids[i] + 1]):
                if entry_tags[entry] == tags[i]:
                    entries[i] = entry
                    break


def _is_tags(value: object) -> bool:
    return isinstance(value, tuple) and all(isinstance(tag, str) for tag in value)


def _not_tags(value: object) -> InvalidTypeError:
    return InvalidTypeError(f"each of allowed must be a tuple of tags, not {describe(value)}")


def _one_clue(tags: list[int]) -> Clues:
    """What stands for the guesser if a lexicon gives every unknown word the same tags."""
    shares = np.full(len(tags), 1 / len(tags))
    return Clues(np.array([NO_CLUE]), offsets_of([len(tags)]), np.array(tags), shares, np.zeros(1))
