"""What a weighted constraint can ask about a word. Kernels see each answer as a 32-bit hash."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.arrays import Floats, Ints, int_array
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.core.memo import Memo
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.guesser import RARE
from nltk_ext.lm.scoring.lookup import mixed
from nltk_ext.tag.decoding.lattice import ROW_MASK

Traits = NDArray[np.uint32]  # a row for each word, and a column for each of TRAITS

SPELT = ("word", "pattern", "stem", "head")
AFFIXES = {f"ending {n}": -n for n in range(1, 6)} | {f"beginning {n}": n for n in range(1, 4)}
TRAITS = (*SPELT, *AFFIXES, "length", "readings", "likeliest", "familiarity")
LENGTH, READINGS, LIKELIEST, FAMILIARITY = range(len(TRAITS) - 4, len(TRAITS))
FAMILIARITIES = ("unknown", "known in lower case", "seen once or twice", "rare", "common")
COMMON = len(FAMILIARITIES) - 1
MAIN_READING = -3.0  # a tag is one of the "readings" if its log P is no further below the best
LONGEST = 12  # letters; longer words are all alike, and no head is longer

_SPELT = len(SPELT)
_AFFIXES = np.array(list(AFFIXES.values()))
_SUFFIXES = (-1, -2, -3, -4)
# Where a head may start, by the word's length. It has three letters or more, or half of the word.
_HEADS = [tuple(range(1 - n, 1 - min(3, n // 2 or 1))) for n in range(LONGEST + 2)]
_CHUNK = 1 << 12  # words


def _kind(code: int) -> str:
    char = chr(code)
    return "A" if char.isupper() else "a" if char.isalpha() else "9" if char.isdigit() else char


_KINDS = Memo(_kind)


def pattern(word: str) -> str:
    """The kinds of the word's characters, with at most two of a kind in a row.

    >>> [pattern(word) for word in ("dog", "McCoy", "1,250", "U.S.")]
    ['aa', 'AaAaa', '9,99', 'A.A.']
    """
    if word.isalpha() and word[1:].islower() and len(word) > 2:  # most words, more quickly
        return "Aaa" if word[0].isupper() else "aa"
    kinds = word.translate(_KINDS)
    for run in ("aaa", "AAA", "999"):
        while run in kinds:
            kinds = kinds.replace(run, run[1:])
    return kinds


def commonest_tags(lexicon: Lexicon) -> dict[str, str]:
    """Each listed word, with the tag of its first reading."""
    table = lexicon.table
    names = np.array([" ".join(tags) for tags in table.tags], object)
    return dict(zip(table.words, names[table.cell_tags[table.offsets[:-1]]].tolist(), strict=True))


class Speller:
    """Finds the traits of a word's spelling, of which two need a lexicon.

    "stem" is the shortest ending that leaves a known word, with that word's commonest tag. "head"
    is the commonest tag of the longest known word that ends this one, as in a compound.

    >>> Speller(Lexicon({"walk": "V", "walker": "N"})).spelling("Jaywalker")
    ('jaywalker', 'Aaa', '', 'N')
    """

    def __init__(self, lexicon: Lexicon) -> None:
        self._tags = commonest_tags(lexicon)

    def spelling(self, word: str) -> tuple[str, str, str, str]:
        """The word's value for each trait in SPELT."""
        lower = word.lower()
        return lower, pattern(word), self._stem(lower), self._head(lower)

    def _stem(self, word: str) -> str:
        for cut in _SUFFIXES:
            if word[:cut] in self._tags:
                return f"{self._tags[word[:cut]]} + {word[cut:]}"
        return ""

    def _head(self, word: str) -> str:
        for cut in _HEADS[len(word)] if len(word) <= LONGEST else _HEADS[-1]:
            if word[cut:] in self._tags:
                return self._tags[word[cut:]]
        return ""

    def traits(self, words: Sequence[str]) -> Traits:
        """A row for each word, and a last one of zeros. `add_lexical` fills in the rest."""
        traits = np.zeros((len(words) + 1, len(TRAITS)), np.uint32)
        for start in range(0, len(words), _CHUNK):
            values = [*chain.from_iterable(map(self.spelling, words[start : start + _CHUNK]))]
            letters = np.frombuffer("".join(values).encode("utf-32-le", "surrogatepass"), "<u4")
            _hash(letters, int_array([*map(len, values)]), traits[start:])
        return traits


@inlined
def _joined(code: Any, value: int) -> Any:
    """A 64-bit hash, with one more number in it."""
    return mixed(code + np.uint64(np.int64(value) + 1))


@inlined
def _hash_of(letters: NDArray[np.uint32], start: int, end: int) -> Any:
    code = np.uint64(1)
    for letter in range(start, end):
        code = _joined(code, letters[letter])
    return mixed(code) >> np.uint64(32)


@kernel
def _hash(letters: NDArray[np.uint32], lengths: Ints, traits: Traits) -> None:
    """`letters` has each word's traits in SPELT, end to end. The others are cut from the first."""
    end = 0
    for i in range(len(lengths) // _SPELT):
        length = lengths[i * _SPELT]
        traits[i, LENGTH] = min(length, LONGEST)
        for affix in range(len(_AFFIXES)):
            size = min(abs(_AFFIXES[affix]), length)
            start = end + (length - size) * (_AFFIXES[affix] < 0)
            traits[i, _SPELT + affix] = _hash_of(letters, start, start + size)
        for trait in range(_SPELT):
            start, end = end, end + lengths[i * _SPELT + trait]
            traits[i, trait] = _hash_of(letters, start, end)


@kernel
def add_lexical(lattice: Any, codes: Ints, word_counts: Floats, traits: Traits) -> None:
    """Fill in each column's readings, likeliest tag and familiarity."""
    starts, tags, scores = lattice
    for i in range(len(codes)):
        readings = np.uint64(0)
        for cell in range(starts[i], starts[i + 1]):
            is_main = scores[cell] - scores[starts[i]] >= MAIN_READING
            readings ^= mixed(_joined(np.uint64(0), tags[cell])) * np.uint64(is_main)
        traits[i, READINGS], traits[i, LIKELIEST] = readings >> np.uint64(32), tags[starts[i]]
        if codes[i] < 0:
            traits[i, FAMILIARITY] = ~codes[i] & ROW_MASK > 0
        else:
            traits[i, FAMILIARITY] = (
                2 + (word_counts[codes[i]] > 2) + (word_counts[codes[i]] > RARE)
            )
