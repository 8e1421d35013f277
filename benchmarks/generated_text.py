"""A text of any length, with the shape of the lecture's corpus at 365 million words.

Each pair of words has an endless ranked list of followers. Those are drawn from the last word's own
list, and that from Zipf's law. A hash stands for each list, so nothing is stored.
"""

from itertools import product
from pathlib import Path

import numpy as np

LECTURE_WORDS = 365_000_000
_RANKS = 261_750
_TAILS = 0.14, 0.365  # the powers by which the ranks' chances fall: after two words, and after one
_SENTENCES = 20_000  # made side by side
_LENGTHS = range(3, 42)
_SYLLABLES = [consonant + vowel for consonant, vowel in product("bdkm", "aeiou")]


def _spelt(rank):
    return _SYLLABLES[rank % 20] + (_spelt(rank // 20 - 1) if rank >= 20 else "")


def _chance(one, other):
    """A number between 0 and 1 that depends only on the two."""
    code = one * np.uint64(0x9E3779B97F4A7C15) + other
    for _ in range(2):
        code = (code ^ code >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    return ((code >> np.uint64(11)) + 0.5) / 2**53


def _rank(chance, tail):
    return np.minimum(chance ** (-1 / tail), 2.0**40).astype(np.uint64)


def _batches(words):
    """The words' ranks, end to end, and the length of each sentence."""
    rng = np.random.default_rng(0)
    while words > 0:
        lengths = np.sort(rng.choice(_LENGTHS, _SENTENCES))
        table = np.full((_LENGTHS.stop + 1, _SENTENCES), _RANKS, np.uint64)
        for i in range(lengths[-1]):
            going = slice(lengths.searchsorted(i, "right"), None)
            before, last = table[i, going], table[i + 1, going]
            after_two = _rank(1 - rng.random(len(last)), _TAILS[0])
            after_one = _rank(_chance(before * np.uint64(_RANKS + 1) + last, after_two), _TAILS[1])
            table[i + 2, going] = (_RANKS / 2 + 1) ** _chance(last, after_one) * 2 - 2
        order = rng.permutation(_SENTENCES)
        order = order[: np.cumsum(lengths[order]).searchsorted(words) + 1]
        lengths = lengths[order]
        yield table[2:].T[order][np.arange(len(table) - 2) < lengths[:, np.newaxis]], lengths
        words -= lengths.sum()


def write_text(path, words):
    """About so many words, with a sentence on each line."""
    spellings = np.array([f"{_spelt(rank)} " for rank in range(_RANKS)], "S")
    with Path(path).open("wb") as file:
        for batch, lengths in _batches(words):
            spelt = spellings[batch]
            spelt[np.cumsum(lengths) - 1] = np.char.replace(
                spelt[np.cumsum(lengths) - 1], b" ", b"\n"
            )
            file.write(spelt.tobytes().replace(b"\0", b""))
