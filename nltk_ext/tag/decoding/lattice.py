"""The first stage for the statistical taggers: a column of tags for each word, with P(tag | word).

Two boundary columns stand before and after each sentence, so that a batch is one long lattice.
"""

from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.lexicon.guesser import NO_CLUE, Clues, add_guess

MOST_TAGS = 32  # in a column
TAG_BITS = 20
PADS = 2

UNLISTED = -1
ROW_BITS = 32
ROW_MASK = (1 << ROW_BITS) - 1
_UNOFFERED = 1e-3  # the words' worth of P(tag) that lets an allowed tag be scored at all


class Lattice(NamedTuple):
    """Column i has the cells from `starts[i]` to `starts[i + 1]`, the likeliest tag first."""

    starts: Ints
    tags: Ints
    scores: Floats  # log P(tag | word), to which a tagger adds its own


class Mixture(NamedTuple):
    """P(tag | word) follows a word's own counts, and for a rare word these shares of others."""

    guess: float  # the words' worth of the guess from its ending and shape
    lower_case: float  # the same of its lower-case form's tags
    first_lower_case: float  # the same, at the start of a sentence
    least: float  # a tag that is less likely than this, relative to the best, is left out
    least_guessed: float  # the same for a rare word
    most_guessed: int


class Rows(NamedTuple):
    """The lexicon's words, and last the boundary."""

    offsets: Ints
    tags: Ints
    probs: Floats
    log_probs: Floats
    counts: Floats
    clues: Ints  # NO_CLUE for a word whose own tags are enough
    lower: Ints  # the row of a rare word's lower-case form
    priors: Floats  # P(tag)


class Choices(NamedTuple):
    """Column i may have the tags of list `lists[i]`, or any if that is empty or `lists` is."""

    lists: Ints
    offsets: Ints
    tags: Ints


@inlined
def _add_row(rows: Rows, row: int, weight: float, mass: Floats) -> float:
    if row == UNLISTED:
        return 0.0
    for cell in range(rows.offsets[row], rows.offsets[row + 1]):
        mass[rows.tags[cell]] += weight * rows.probs[cell]
    return weight


@inlined
def _mix(rows: Rows, clues: Clues, mix: Mixture, code: int, is_first: bool, mass: Floats) -> float:
    """Put each tag's share of the word in `mass`, and return their sum."""
    if code >= 0:
        total = _add_row(rows, code, rows.counts[code], mass)
        clue, lower = rows.clues[code], rows.lower[code]
    else:
        total, clue, lower = 0.0, ~code >> ROW_BITS, (~code & ROW_MASK) - 1
    total += _add_row(rows, lower, mix.first_lower_case if is_first else mix.lower_case, mass)
    guess = (mix.guess if total else 1.0) * (clue != NO_CLUE)
    add_guess(clues, clue, guess, mass)
    return float(total + guess)


@inlined
def _insert(lattice: Lattice, start: int, end: int, most: int, tag: int, prob: float) -> int:
    """Put a tag in its place in a column that has room for `most`. Returns the column's end."""
    cell = end
    while cell > start and lattice.scores[cell - 1] < prob:
        if cell < start + most:
            lattice.tags[cell] = lattice.tags[cell - 1]
            lattice.scores[cell] = lattice.scores[cell - 1]
        cell -= 1
    if cell < start + most:
        lattice.tags[cell], lattice.scores[cell] = tag, prob
    return min(end + 1, start + most)


@inlined
def _copy_row(rows: Rows, row: int, least: float, lattice: Lattice, end: int) -> int:
    first = rows.offsets[row]
    for cell in range(
        first, min(rows.offsets[row + 1], first + MOST_TAGS, first + len(rows.priors))
    ):
        lattice.tags[end], lattice.scores[end] = rows.tags[cell], rows.log_probs[cell]
        end += rows.probs[cell] >= least * rows.probs[first]
    return end


@inlined
def _keep_likely(mix: Mixture, mass: Floats, lattice: Lattice, start: int) -> int:
    least, end = 0.0, start
    for tag in range(len(mass)):
        least = max(least, mix.least_guessed * mass[tag])
    for tag in range(len(mass)):
        if mass[tag] > least:
            end = _insert(lattice, start, end, mix.most_guessed, tag, mass[tag])
    return end


@kernel
def fill(
    row_parts: Any,
    clue_parts: Any,
    mixture: Any,
    codes: Ints,
    choice_parts: Any,
    mass: Floats,
    lattice_parts: Any,
) -> int:
    rows, clues, mix = Rows(*row_parts), Clues(*clue_parts), Mixture(*mixture)
    choices, lattice = Choices(*choice_parts), Lattice(*lattice_parts)
    end = 0
    for i in range(len(codes)):
        lattice.starts[i] = start = end
        first = last = 0
        if len(choices.lists):
            first, last = choices.offsets[choices.lists[i]], choices.offsets[choices.lists[i] + 1]
        if last - first == 1:
            lattice.tags[end], lattice.scores[end], end = choices.tags[first], 0.0, end + 1
        elif first == last and codes[i] >= 0 and rows.clues[codes[i]] == NO_CLUE:
            end = _copy_row(rows, codes[i], mix.least, lattice, end)
        else:
            total = _mix(rows, clues, mix, codes[i], codes[i - 1] == codes[0], mass)
            if first == last:
                end = _keep_likely(mix, mass, lattice, start)
            for choice in range(first, last):
                tag = choices.tags[choice]
                share = mass[tag] + _UNOFFERED * rows.priors[tag]
                end = _insert(lattice, start, end, MOST_TAGS, tag, share)
            for cell in range(start, end):
                lattice.scores[cell] = np.log(lattice.scores[cell] / total)
            for tag in range(len(mass)):
                mass[tag] = 0.0
    lattice.starts[len(codes)] = end
    return end
