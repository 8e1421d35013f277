"""Guessing the tags of an unknown word from the rare words that look like it.

A clue is what the guesser knows of a word: a suffix of up to five letters, and the word's shape.
Dropping the first letter of the suffix gives the clue's parent, so "-ing in lower case" backs off
to "-ng in lower case", and so on to the shape alone and then to the empty clue. Each estimate is
smoothed with its parent's, where C counts rare words and m is the weight of the prior:

    P(tag | clue) = (C(clue, tag) + m × P(tag | parent)) / (C(clue) + m)
"""

from functools import cached_property
from itertools import count, filterfalse
from typing import NamedTuple
from zlib import crc32

import numpy as np

from nltk_ext.core.arrays import Floats, Ints, gather_rows, int_array, sums_by
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.lexicon.table import Tags, TagTable
from nltk_ext.lexicon.tokens import Token, fields_of, spelling_of

RARE = 10  # an unknown word is more like a rare word than like a common one
LONGEST_ENDING = 5
PRIOR_WORDS = 10  # m, for the guesses that a Lexicon offers
THRESHOLD = 0.01  # a guess is offered if it is at least this likely, relative to the best
NO_CLUE = -1

_SHAPES = [case + rest for case in ("", "a", "A", "Aa") for rest in ("", "9", "-", "9-")]
_LETTERS = {name: chr(ord("A") + i) for i, name in enumerate(_SHAPES)}
_FIELD_LETTERS = range(0x10000, 0x110000)  # so many that two fields seldom get the same


def shape(word: str) -> str:
    """The word's class by case and kinds of character.

    >>> [shape(word) for word in ("dog", "Rex", "NATO", "well-fed", "1960s", "12", "?!")]
    ['a', 'Aa', 'A', 'a-', 'a9', '9', '']
    """
    letters = "a" if not word[:1].isupper() else "A" if word.isupper() else "Aa"
    if word.isalpha():
        return letters
    has_letter, has_digit = any(map(str.isalpha, word)), any(map(str.isdigit, word))
    return letters * has_letter + "9" * has_digit + "-" * ("-" in word)


def _exact_clue(word: Token) -> str:
    """The word's most specific clue, spelt as its suffix and one letter that codes its shape.

    A tuple adds a letter for each further field, so those are the last things to be dropped.
    """
    if not isinstance(word, str):
        codes = (crc32(field.encode(errors="replace")) for field in reversed(fields_of(word)))
        letters = (chr(_FIELD_LETTERS[code % len(_FIELD_LETTERS)]) for code in codes)
        return _exact_clue(spelling_of(word)) + "".join(letters)
    return word.lower()[-LONGEST_ENDING:] + _LETTERS[shape(word)]


class Clues(NamedTuple):
    """The terms of the formula, as a sparse table with a cell for each tag that a clue had.

    Clue i has the cells from `offsets[i]` to `offsets[i + 1]`. Clue 0 is the empty one.
    """

    parents: Ints
    offsets: Ints
    tags: Ints
    shares: Floats  # for each cell, C(clue, tag) / (C(clue) + m)
    left_over: Floats  # for each clue, m / (C(clue) + m), which is the weight of its parent


@inlined
def add_guess(clues: Clues, clue: int, weight: float, probs: Floats) -> None:
    """Add weight × P(tag | clue) to `probs`, for each tag."""
    while clue != NO_CLUE:
        for cell in range(clues.offsets[clue], clues.offsets[clue + 1]):
            probs[clues.tags[cell]] += weight * clues.shares[cell]
        weight *= clues.left_over[clue]
        clue = clues.parents[clue]


@kernel
def _guess(clues: Clues, clue: int, probs: Floats) -> None:
    add_guess(clues, clue, 1.0, probs)


class Guesser:
    """Estimates P(tag | clue) from the rare words of a lexicon.

    :ivar word_clues: the clue of each rare word of the table, and NO_CLUE for the others.
    """

    def __init__(self, table: TagTable) -> None:
        is_rare = table.word_counts() <= RARE
        examples = np.flatnonzero(is_rare) if is_rare.any() else np.arange(len(is_rare))
        self._ids, exact, parents = _numbered_clues([table.words[i] for i in examples.tolist()])
        cells, lengths = gather_rows(table.offsets, examples)
        self._parents = parents
        self._cells = _clue_tag_counts(parents, np.repeat(exact, lengths), table.cell_tags[cells])
        self.word_clues = np.full(len(is_rare), NO_CLUE)
        self.word_clues[is_rare] = exact[is_rare[examples]]
        self._tags = table.tags
        # Of two tags that are equally likely, the one that a rare word had first is listed first.
        self._tags_in_order = int_array([*dict.fromkeys(table.cell_tags[cells].tolist())])
        self._guesses: dict[int, list[Tags]] = {}

    def estimates(self, prior_words: float, per_tag: float) -> Clues:
        """The terms of the formula, with m = `prior_words` + `per_tag` × the clue's tag types."""
        clues, tags, counts = self._cells
        offsets = np.append(0, np.bincount(clues, minlength=len(self._parents)).cumsum())
        prior = prior_words + per_tag * np.diff(offsets)
        totals = sums_by(clues, counts, len(prior)) + prior
        shares, left_over = counts / totals[clues], prior / totals
        shares[: offsets[1]] += left_over[0] / max(offsets[1], 1)  # the empty clue has no parent
        return Clues(self._parents, offsets, tags, shares, left_over)

    @cached_property
    def _lexicon_estimates(self) -> Clues:
        return self.estimates(PRIOR_WORDS, 0)

    def clue(self, word: Token) -> int:
        """The id of the most specific clue that `word` shares with a rare word."""
        clue = _exact_clue(word)
        while clue not in self._ids:
            clue = clue[1:]
        return self._ids[clue]

    def guess(self, word: Token) -> list[Tags]:
        """The likely tags of `word`, likeliest first."""
        if (clue := self.clue(word)) not in self._guesses:
            probs = np.zeros(len(self._tags))
            _guess(self._lexicon_estimates, clue, probs)
            likely = self._tags_in_order[probs[self._tags_in_order] >= THRESHOLD * probs.max()]
            ranked = likely[np.argsort(-probs[likely], kind="stable")]
            self._guesses[clue] = [self._tags[tag] for tag in ranked.tolist()]
        return self._guesses[clue]


def _numbered_clues(words: list[Token]) -> tuple[dict[str, int], Ints, Ints]:
    """The ids of all the words' clues, each word's most specific clue, and each clue's parent."""
    ids = {"": 0}
    numbered: list[Ints] = []
    clues = list(map(_exact_clue, words))
    while clues:
        new = dict.fromkeys(filterfalse(ids.__contains__, clues))
        ids.update(zip(new, count(len(ids))))
        numbered.append(int_array([*map(ids.__getitem__, clues)]))
        clues = [clue[1:] for clue in new]
    exact, *parents = numbered or [int_array([])]
    return ids, exact, np.concatenate([[NO_CLUE], *parents])


def _clue_tag_counts(parents: Ints, clues: Ints, tags: Ints) -> tuple[Ints, Ints, Ints]:
    """C(clue, tag), as three columns. A word counts for its own clue and for all its ancestors."""
    keys, tag_bits = [clues[:0]], int(tags.max(initial=0)).bit_length()
    while len(clues):
        keys.append(clues << tag_bits | tags)
        clues, tags = parents[clues[clues > 0]], tags[clues > 0]
    cells, counts = np.unique(np.concatenate(keys), return_counts=True)
    return cells >> tag_bits, cells & (1 << tag_bits) - 1, counts
