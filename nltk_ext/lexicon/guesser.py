"""Guessing the tags of an unknown word from the rare words that look like it.

A clue is the end of a word followed by a letter for its shape. Without its first character it is
less exact: "ing" and a shape, "ng" and that shape, and so on to the shape alone and the empty clue.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import count, filterfalse
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints, gather_rows, int_array, sums_by
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.lexicon.table import Tags, TagTable

RARE = 10  # an unknown word is more like a rare word than like a common one
LONGEST_ENDING = 5
PRIOR_WORDS = 10  # a less exact clue counts for as much as this many words with the more exact one
THRESHOLD = 0.01  # a guess is offered if it is at least this likely, relative to the best
NO_CLUE = -1

_SHAPES = [case + rest for case in ("", "a", "A", "Aa") for rest in ("", "9", "-", "9-")]
_LETTERS = {name: chr(ord("A") + i) for i, name in enumerate(_SHAPES)}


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


def _exact_clue(word: str) -> str:
    lower = word.lower()
    if lower == word and word.isalpha():  # most words, without the call
        return word[-LONGEST_ENDING:] + _LETTERS["a"]
    return lower[-LONGEST_ENDING:] + _LETTERS[shape(word)]


class Clues(NamedTuple):
    """Clue i has the cells from `offsets[i]` to `offsets[i + 1]`. Clue 0 is the empty one."""

    parents: Ints  # the next less exact clue
    offsets: Ints
    tags: Ints
    shares: Floats  # of a cell: its rare words / (the clue's rare words + the prior's)
    left_over: Floats  # of a clue: the share that goes to its parent's estimate


@inlined
def add_guess(clues: Clues, clue: int, weight: float, probs: Floats) -> None:
    """Add weight × P(tag | clue) to `probs`, for each tag."""
    while clue != NO_CLUE:
        for cell in range(clues.offsets[clue], clues.offsets[clue + 1]):
            probs[clues.tags[cell]] += weight * clues.shares[cell]
        weight *= clues.left_over[clue]
        clue = clues.parents[clue]


@kernel
def _guess(clues: tuple[Any, ...], clue: int, probs: Floats) -> None:
    add_guess(Clues(*clues), clue, 1.0, probs)


class Guesser:
    """Estimates P(tags | clue), each clue smoothed with the less exact one before it.

    :param entries: each word, with how often it had each sequence of tags; or a table of that.
    :ivar word_clues: the clue of each rare word of the table, and NO_CLUE for the others.
    """

    def __init__(self, entries: Iterable[tuple[str, Mapping[Tags, int]]] | TagTable) -> None:
        table = entries if isinstance(entries, TagTable) else TagTable.of_entries(entries)
        is_rare = table.word_counts() <= RARE
        models = np.flatnonzero(is_rare) if is_rare.any() else np.arange(len(is_rare))
        self._ids, exact, parents = _numbered_clues([table.words[i] for i in models.tolist()])
        cells, lengths = gather_rows(table.offsets, models)
        self._parents = parents
        self._cells = _counted(parents, np.repeat(exact, lengths), table.cell_tags[cells])
        self.word_clues = np.full(len(is_rare), NO_CLUE)
        self.word_clues[is_rare] = exact[is_rare[models]]
        self._tags = table.tags
        self._as_met = np.array(list(dict.fromkeys(table.cell_tags[cells].tolist())), np.int64)
        self._guesses: dict[int, list[Tags]] = {}

    def estimates(self, prior_words: float, per_tag: float) -> Clues:
        """With a parent that counts for `prior_words`, and `per_tag` more for each tag seen."""
        clues, tags, counts = self._cells
        offsets = np.append(0, np.bincount(clues, minlength=len(self._parents)).cumsum())
        prior = prior_words + per_tag * np.diff(offsets)
        totals = sums_by(clues, counts, len(prior)) + prior
        shares, left_over = counts / totals[clues], prior / totals
        shares[: offsets[1]] += left_over[0] / max(offsets[1], 1)  # the empty clue has no parent
        return Clues(self._parents, offsets, tags, shares, left_over)

    @cached_property
    def _broad(self) -> tuple[Any, ...]:
        return tuple(self.estimates(PRIOR_WORDS, 0))

    def clue(self, word: str) -> int:
        """The id of the most exact clue that `word` shares with a rare word."""
        clue = _exact_clue(word)
        while clue not in self._ids:
            clue = clue[1:]
        return self._ids[clue]

    def guess(self, word: str) -> list[Tags]:
        """The likely tags of `word`, likeliest first."""
        if (clue := self.clue(word)) not in self._guesses:
            probs = np.zeros(len(self._tags))
            _guess(self._broad, clue, probs)
            likely = self._as_met[probs[self._as_met] >= THRESHOLD * probs.max()]
            ranked = likely[np.argsort(-probs[likely], kind="stable")]
            self._guesses[clue] = [self._tags[tag] for tag in ranked.tolist()]
        return self._guesses[clue]


def _numbered_clues(words: list[str]) -> tuple[dict[str, int], Ints, Ints]:
    """The ids of all the words' clues, each word's most exact clue, and each clue's parent."""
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


def _counted(parents: Ints, clues: Ints, tags: Ints) -> tuple[Ints, Ints, Ints]:
    """Each clue and tag, with the number of rare words that have them."""
    keys, tag_bits = [clues[:0]], int(tags.max(initial=0)).bit_length()
    while len(clues):
        keys.append(clues << tag_bits | tags)
        clues, tags = parents[clues[clues > 0]], tags[clues > 0]
    cells, counts = np.unique(np.concatenate(keys), return_counts=True)
    return cells >> tag_bits, cells & (1 << tag_bits) - 1, counts
