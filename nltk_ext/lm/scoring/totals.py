"""The kernels that go all the way from the letters of sentences to their log₂ P.

Scoring a word takes less time than a pass of NumPy over it, and scoring a sentence less than a few
calls of NumPy. So Python only joins the words, and one kernel does the rest.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.lm.counting.sentences import UNK, Pads, pad
from nltk_ext.lm.counting.word_table import HEAD, Bytes, EncodedWords, WordTable, find_words
from nltk_ext.lm.scoring.lookup import SCRATCH, Backoff, NgramIndex, fill_probabilities

_TAIL = "\0" * HEAD  # ends the last word, and lets a kernel read the head of any
_ROWS = 2 + SCRATCH  # numbers of working space for each padded id
_SMALLEST, _LARGEST = 1e-250, 1e250  # a product of probabilities is kept between these
_MOST_BYTES, _MOST_IDS = 4096, 400  # of a sentence that fits in a spare space

# Making the arrays for one sentence would take a fifth of its time, so they are used again. A
# thread takes a space out of this list while it works in it.
type _Space = tuple[memoryview, Bytes, Ints]
_spare_spaces: list[_Space] = []


class TotalScorer:
    """Sums log₂ P over sentences. It gives None for words that it cannot encode, such as a NUL."""

    def __init__(
        self,
        words: WordTable,
        index: NgramIndex,
        model: Backoff,
        order: int,
        pads: Pads,
        is_closed: bool,
    ) -> None:
        # A kernel is quicker to take plain arrays than NamedTuples, or than many numbers.
        numbers = np.array([index.node_mask, model.uses_lower, order, is_closed, *pads], np.int64)
        self._parts = (numbers, *words, index.keys, index.slots, model.probs, model.weights)
        self._pads = pads.left + pads.right + 1
        self._most_words = _MOST_IDS - self._pads - 1

    def totals(self, batch: list[Sequence[str]]) -> list[float] | None:
        """log₂ P of each sentence."""
        try:
            if len(batch) > 1:
                return self._of_many(batch)
            text, length = "\0".join(batch[0]).encode(), len(batch[0])
        except TypeError, UnicodeError:
            return None
        if (size := len(text)) > _MOST_BYTES or length > self._most_words:
            return self._of_many(batch)
        try:
            space = _spare_spaces.pop()
        except IndexError:
            space = _new_space()
        view, letters, work = space
        view[:size] = text
        total = _score_one(letters, size, length, work, self._parts)
        _spare_spaces.append(space)
        return [total] if total == total else None

    def _of_many(self, batch: list[Sequence[str]]) -> list[float] | None:
        text = ("\0".join(map("\0".join, filter(None, batch))) + _TAIL).encode()
        offsets, totals = np.array([0, *map(len, batch)], np.int64), np.empty(len(batch))
        work = np.empty(_ROWS * (int(offsets.sum()) + self._pads * len(batch) + 1), np.int64)
        is_done = _score_batch(np.frombuffer(text, np.uint8), offsets, work, totals, self._parts)
        return totals.tolist() if is_done else None


def _new_space() -> _Space:
    letters = np.zeros(_MOST_BYTES + HEAD, np.uint8)
    return letters.data, letters, np.empty(_ROWS * _MOST_IDS + 3, np.int64)


@inlined
def _split(letters: Bytes, starts: Ints, ends: Ints, count: int) -> bool:
    """Find the words between the NULs, and tell whether there are `count` of them."""
    found = 0
    for i in range(len(letters) - HEAD + 1):
        ends[np.uint64(min(found, count))] = i
        found += letters[np.uint64(i)] == 0
    for i in range(count):
        starts[i] = ends[i - 1] + 1 if i else 0
    return found == count


@inlined
def _log2(number: float) -> float:
    return math.log2(number) if number else -math.inf


@inlined
def _sum_of_logs(ids: Ints, probs: Floats, first: int, stop: int, is_closed: bool) -> float:
    """Σ log₂ P, as the logarithm of a product for as long as that fits in a float."""
    bits, product = 0.0, 1.0
    for i in range(first, stop):
        prob = probs[np.uint64(i)] * (not (is_closed & (ids[np.uint64(i)] == UNK)))
        if _SMALLEST < product * prob < _LARGEST:
            product *= prob
        else:
            bits, product = bits + _log2(product) + _log2(prob), 1.0
    return bits + _log2(product)


@inlined
def _score(letters: Bytes, offsets: Ints, work: Ints, totals: Floats, parts: Any) -> bool:
    """Fill `totals`. `offsets` is as for `pad`."""
    x, words = parts[0], WordTable(parts[1], parts[2], parts[3], parts[4])
    index, model = NgramIndex(parts[5], parts[6], x[0]), Backoff(parts[7], parts[8], x[1] != 0)
    order, is_closed = x[2], x[3] != 0
    pads = Pads(x[4], x[5], x[6], x[7], x[8] != 0, x[9] != 0, x[10] != 0)

    count = 0
    for length in offsets:
        count += length
    size = count + len(totals) * (pads.left + pads.right + 1) + 1  # `work` has _ROWS times that
    starts, ends, unpadded = work[:count], work[size : 2 * size], work[2 * size : 2 * size + count]
    if not _split(letters, starts, ends, count):
        return False
    find_words(words, EncodedWords(letters, starts, ends), UNK, unpadded)
    ids, probs = work[SCRATCH * size :][:size], work[(SCRATCH + 1) * size :].view(np.float64)
    ids = ids[: pad(unpadded, pads, ids, offsets)]
    fill_probabilities(index, model, order, ids, work, probs)
    for i in range(len(totals)):
        first = offsets[i] + pads.left * (ids[offsets[i]] == pads.start)
        totals[i] = _sum_of_logs(ids, probs, first, offsets[i + 1] - 1, is_closed)
    return True


@kernel
def _score_batch(letters: Bytes, offsets: Ints, work: Ints, totals: Floats, parts: Any) -> bool:
    return _score(letters, offsets, work, totals, parts)


@kernel
def _score_one(letters: Bytes, size: int, length: int, work: Ints, parts: Any) -> float:
    """log₂ P of the `length` words in `letters[:size]`, or NaN. `work` starts with two arrays."""
    total, offsets = work[:1].view(np.float64), work[1:3]
    offsets[0], offsets[1], letters[size] = 0, length, 0
    is_done = _score(letters[: size + HEAD], offsets, work[3:], total, parts)
    return total[0] if is_done else math.nan
