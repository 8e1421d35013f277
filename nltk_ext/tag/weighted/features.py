"""The attributes of a word, from which features are made. Each value is kept as a 32-bit hash."""

from collections.abc import Sequence
from itertools import chain
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from nltk_ext.core.arrays import Floats, Ints, int_array
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.core.memo import Memo
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.guesser import RARE
from nltk_ext.lexicon.tokens import Token, fields_of, spelling_of
from nltk_ext.lm.scoring.lookup import mixed
from nltk_ext.tag.decoding.lattice import UNLISTED, Lattice, lower_case_row

# A row for each word. It has a column for each of ATTRIBUTES, and then one for each field.
type Attributes = NDArray[np.uint32]

SPELLING = ("word", "pattern", "stem", "head")
AFFIXES = {f"ending {n}": -n for n in range(1, 6)} | {f"beginning {n}": n for n in range(1, 4)}
ATTRIBUTES = (*SPELLING, *AFFIXES, "length", "readings", "likeliest", "familiarity")
LENGTH, READINGS, LIKELIEST, FAMILIARITY = range(len(ATTRIBUTES) - 4, len(ATTRIBUTES))
FIELD = len(ATTRIBUTES)  # the column of the first field
MOST_FIELDS = 30
FAMILIARITIES = ("unknown", "known in lower case", "seen once or twice", "rare", "common")
COMMON = len(FAMILIARITIES) - 1
MAIN_READING = -3.0  # a tag is one of the "readings" if its log P is no further below the best
LONGEST = 12  # letters; longer words are all alike, and no head is longer

_SPELLING = len(SPELLING)
_AFFIXES = np.array(list(AFFIXES.values()))
_SUFFIXES = (-1, -2, -3, -4)
# For each length of word, where its head may start. A head has three letters, or half of the word.
_HEADS = [tuple(range(1 - n, 1 - min(3, n // 2 or 1))) for n in range(LONGEST + 2)]
_CHUNK = 1 << 12  # the words that are hashed at a time, which bounds the memory for their strings


def _kind(code: int) -> str:
    """What stands for a character in a `pattern`."""
    char = chr(code)
    return "A" if char.isupper() else "a" if char.isalpha() else "9" if char.isdigit() else char


_KINDS = Memo(_kind, most=1 << 14)


def pattern(word: str) -> str:
    """The kinds of the word's characters, with at most two of a kind in a row.

    >>> [pattern(word) for word in ("dog", "McCoy", "1,250", "U.S.")]
    ['aa', 'AaAaa', '9,99', 'A.A.']
    """
    kinds = word.translate(_KINDS)
    for run in ("aaa", "AAA", "999"):
        while run in kinds:
            kinds = kinds.replace(run, run[1:])
    return kinds


def field_count(words: Sequence[Token]) -> int:
    """The most fields that follow the word in any of these tokens."""
    count = max((len(word) - 1 for word in words if isinstance(word, tuple) and word), default=0)
    if count > MOST_FIELDS:
        raise InvalidValueError(
            f"a token can have a word and {MOST_FIELDS} more fields, but one has {count:,} more"
        )
    return count


def commonest_tags(lexicon: Lexicon) -> dict[Token, str]:
    """Each listed word, with the tag of its first reading."""
    table = lexicon.table
    names = np.array([" ".join(tags) for tags in table.tags], object)
    return dict(zip(table.words, names[table.cell_tags[table.offsets[:-1]]].tolist(), strict=True))


class AttributeExtractor:
    """Finds the attributes that follow from a word's spelling. Two of them need a lexicon.

    "stem" is the shortest ending that leaves a known word, with that word's commonest tag. "head"
    is the commonest tag of the longest known word that ends this one, as in a compound.

    :param fields: how many of the fields that follow the word in a tuple are attributes too.

    >>> AttributeExtractor(Lexicon({"walk": "V", "walker": "N"})).spelling("Jaywalker")
    ('jaywalker', 'Aaa', '', 'N')
    """

    def __init__(self, lexicon: Lexicon, fields: int = 0) -> None:
        self._tags, self.fields = commonest_tags(lexicon), fields

    def spelling(self, word: Token) -> tuple[str, str, str, str]:
        """The word's value for each attribute in SPELLING."""
        if type(word) is not str:
            word = spelling_of(word)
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

    def attributes(self, words: Sequence[Token]) -> Attributes:
        """A row of hashes for each word, and last a row of zeros for the boundary.

        The attributes that depend on the lattice are left for `add_lexical_attributes`.
        """
        attributes = np.zeros((len(words) + 1, FIELD + self.fields), np.uint32)
        for start in range(0, len(words), _CHUNK):
            values = [*chain.from_iterable(map(self.spelling, words[start : start + _CHUNK]))]
            letters = np.frombuffer("".join(values).encode("utf-32-le", "surrogatepass"), "<u4")
            _hash(letters, int_array([*map(len, values)]), attributes[start:])
        if self.fields and words:
            attributes[:-1, FIELD:] = [[*map(_field_hash, self.field_values(w))] for w in words]
        return attributes

    def field_values(self, word: Token) -> list[str]:
        """The word's value for each field. One that it lacks is empty."""
        return (fields_of(word) + [""] * self.fields)[: self.fields]


def _field_hash(value: str) -> int:
    return crc32(value.encode(errors="surrogatepass"), 1)  # from 1, as 0 stands for the boundary


@inlined
def _joined(code: Any, value: int) -> Any:
    """The 64-bit hash `code`, extended by one more number."""
    return mixed(code + np.uint64(np.int64(value) + 1))


@inlined
def _hash_of(letters: NDArray[np.uint32], start: int, end: int) -> Any:
    code = np.uint64(1)
    for letter in range(start, end):
        code = _joined(code, letters[letter])
    return mixed(code) >> np.uint64(32)


@kernel
def _hash(letters: NDArray[np.uint32], lengths: Ints, attributes: Attributes) -> None:
    """Hash the strings in `letters`, which are each word's values for SPELLING, end to end.

    The affixes and the length are taken from the first of these, the word in lower case.
    """
    end = 0
    for i in range(len(lengths) // _SPELLING):
        length = lengths[i * _SPELLING]
        attributes[i, LENGTH] = min(length, LONGEST)
        for affix in range(len(_AFFIXES)):
            size = min(abs(_AFFIXES[affix]), length)
            start = end + (length - size) * (_AFFIXES[affix] < 0)
            attributes[i, _SPELLING + affix] = _hash_of(letters, start, start + size)
        for attribute in range(_SPELLING):
            start, end = end, end + lengths[i * _SPELLING + attribute]
            attributes[i, attribute] = _hash_of(letters, start, end)


@kernel
def add_lexical_attributes(
    lattice: Lattice, ids: Ints, counts: Floats, attributes: Attributes
) -> None:
    """Fill in each column's readings, likeliest tag and familiarity. `counts` has C(word)."""
    starts, tags, scores = lattice
    for i in range(len(ids)):
        readings = np.uint64(0)
        for cell in range(starts[i], starts[i + 1]):
            is_main = scores[cell] - scores[starts[i]] >= MAIN_READING
            readings ^= mixed(_joined(np.uint64(0), tags[cell])) * np.uint64(is_main)
        attributes[i, READINGS] = readings >> np.uint64(32)
        attributes[i, LIKELIEST] = tags[starts[i]]
        if ids[i] < 0:  # the familiarity is an index of FAMILIARITIES
            attributes[i, FAMILIARITY] = lower_case_row(ids[i]) != UNLISTED
        else:
            attributes[i, FAMILIARITY] = 2 + (counts[ids[i]] > 2) + (counts[ids[i]] > RARE)
