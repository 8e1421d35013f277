"""The lattice of a text, and the kernel that fills it with each word's candidate tags.

A lattice has a column for each word, and in it a cell for each candidate. Two boundary columns
stand before and after each sentence, so that a batch of sentences is one long lattice.

A common word gets P(tag | word) = C(word, tag) / C(word). For a rare or unknown word, these counts
are added to pseudo-counts from its lower-case form and from the guesser.

The kernel knows a word by its id, which is its row in the lexicon. A word that the lexicon lacks
gets a negative id that packs the guesser's clue for it and the row of its lower-case form.
"""

from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.lexicon.guesser import NO_CLUE, Clues, add_guess

MOST_TAGS = 32  # in a column
TAG_BITS = 20
PADS = 2  # the boundary columns on each side of a sentence
UNLISTED = -1  # the row of a word that the lexicon lacks

_ROW_BITS = 32
_PRIOR_COUNT = 1e-3  # the pseudo-count of P(tag), so that no tag that a caller allows has P = 0


class Lattice(NamedTuple):
    """Column i has the cells from `starts[i]` to `starts[i + 1]`, the likeliest tag first."""

    starts: Ints
    tags: Ints
    scores: Floats  # first log P(tag | word), which a tagger then turns into its emission score


@inlined
def cells(lattice: Lattice, i: int) -> range:
    """The cells of column i."""
    return range(lattice.starts[i], lattice.starts[i + 1])


class CandidateSettings(NamedTuple):
    """How P(tag | word) is smoothed for rare words, and which tags are too unlikely to keep."""

    guess: float  # the pseudo-count of the guess from a word's ending and shape
    lower_case: float  # the pseudo-count of the tags of its lower-case form
    first_lower_case: float  # the same, for the first word of a sentence
    least: float  # a common word's tag is dropped if it has less than this share of the best's P
    least_guessed: float  # the same, for a rare or unknown word
    most_guessed: int  # the most candidates that a rare or unknown word can have
    smooths_all: bool = False  # treat a common word as a rare one


class LexiconArrays(NamedTuple):
    """Word i has the entries from `offsets[i]` to `offsets[i + 1]`. The boundary comes last."""

    offsets: Ints
    tags: Ints  # of each entry
    probs: Floats  # P(tag | word) of each entry
    log_probs: Floats
    counts: Floats  # C(word)
    clues: Ints  # a rare word's clue for the guesser, and NO_CLUE for a common word
    lower: Ints  # the row of a rare word's lower-case form
    priors: Floats  # P(tag)


class CandidateModel(NamedTuple):
    """All that is needed to find a word's candidates."""

    lexicon: LexiconArrays
    clues: Clues
    settings: CandidateSettings


class AllowedTags(NamedTuple):
    """Column i may have only the tags of the list numbered `lists[i]`, unless that list is empty.

    List n is `tags[offsets[n]:offsets[n + 1]]`. If `lists` is empty, no column is restricted.
    """

    lists: Ints
    offsets: Ints
    tags: Ints


def unlisted_id(clue: int, lower_case: int) -> int:
    """The id of a word that the lexicon lacks, from its clue and its lower-case form's row."""
    return ~(clue << _ROW_BITS | lower_case + 1)


@inlined
def lower_case_row(word: Any) -> Any:
    """The row of the lower-case form that an `unlisted_id` holds, or UNLISTED."""
    return (~word & (1 << _ROW_BITS) - 1) - 1


@kernel
def fill_lattice(
    model: CandidateModel, ids: Ints, allowed: AllowedTags, counts: Floats, lattice: Lattice
) -> int:
    """Write a column for each id into `lattice`, and return the number of cells.

    :param counts: scratch space, with a zero for each tag. It is left as it was found.
    """
    lexicon, clues, settings = model
    end = 0
    for i in range(len(ids)):
        lattice.starts[i] = start = end
        first = last = 0  # where the column's allowed tags are
        if len(allowed.lists):
            first, last = allowed.offsets[allowed.lists[i]], allowed.offsets[allowed.lists[i] + 1]
        if last - first == 1:
            lattice.tags[end], lattice.scores[end], end = allowed.tags[first], 0.0, end + 1
        elif first == last and ids[i] >= 0 and lexicon.clues[ids[i]] == NO_CLUE:
            end = _add_common_word(lexicon, ids[i], settings.least, lattice, end)
        else:
            starts_sentence = ids[i - 1] == ids[0]
            total = _smoothed_counts(lexicon, clues, settings, ids[i], starts_sentence, counts)
            if first == last:
                end = _add_likely_tags(settings, counts, lattice, start)
            for tag in allowed.tags[first:last]:
                count = counts[tag] + _PRIOR_COUNT * lexicon.priors[tag]
                end = _insert(lattice, start, end, MOST_TAGS, tag, count)
            for cell in range(start, end):
                lattice.scores[cell] = np.log(lattice.scores[cell] / total)
            for tag in range(len(counts)):
                counts[tag] = 0.0
    lattice.starts[len(ids)] = end
    return end


@inlined
def _add_common_word(
    lexicon: LexiconArrays, word: int, least: float, lattice: Lattice, end: int
) -> int:
    """Copy the word's likely tags to the cells from `end` on, and return the new end."""
    first, most = lexicon.offsets[word], min(MOST_TAGS, len(lexicon.priors))
    for entry in range(first, min(lexicon.offsets[word + 1], first + most)):
        lattice.tags[end], lattice.scores[end] = lexicon.tags[entry], lexicon.log_probs[entry]
        end += lexicon.probs[entry] >= least * lexicon.probs[first]  # or else it is overwritten
    return end


@inlined
def _smoothed_counts(
    lexicon: LexiconArrays,
    clues: Clues,
    settings: CandidateSettings,
    word: int,
    starts_sentence: bool,
    counts: Floats,
) -> float:
    """Put the smoothed C(word, tag) of each tag in `counts`, and return their sum."""
    if word >= 0:
        total = _add_counts(lexicon, word, lexicon.counts[word], counts)
        clue, lower = lexicon.clues[word], lexicon.lower[word]
    else:
        total, clue, lower = 0.0, ~word >> _ROW_BITS, lower_case_row(word)
    lower_count = settings.first_lower_case if starts_sentence else settings.lower_case
    total += _add_counts(lexicon, lower, lower_count, counts)
    guess_count = (settings.guess if total else 1.0) * (clue != NO_CLUE)
    add_guess(clues, clue, guess_count, counts)
    return float(total + guess_count)


@inlined
def _add_counts(lexicon: LexiconArrays, word: int, count: float, counts: Floats) -> float:
    """Divide `count` among the tags as P(tag | word) says. Returns how much was added."""
    if word == UNLISTED:
        return 0.0
    for entry in range(lexicon.offsets[word], lexicon.offsets[word + 1]):
        counts[lexicon.tags[entry]] += count * lexicon.probs[entry]
    return count


@inlined
def _add_likely_tags(
    settings: CandidateSettings, counts: Floats, lattice: Lattice, start: int
) -> int:
    """Make a column of the tags with the highest counts, and return its end."""
    least, end = 0.0, start
    for tag in range(len(counts)):
        least = max(least, settings.least_guessed * counts[tag])
    for tag in range(len(counts)):
        if counts[tag] > least:
            end = _insert(lattice, start, end, settings.most_guessed, tag, counts[tag])
    return end


@inlined
def _insert(lattice: Lattice, start: int, end: int, most: int, tag: int, count: float) -> int:
    """Insert a tag in a sorted column that keeps its `most` best cells. Returns the new end."""
    cell = end
    while cell > start and lattice.scores[cell - 1] < count:
        if cell < start + most:
            lattice.tags[cell] = lattice.tags[cell - 1]
            lattice.scores[cell] = lattice.scores[cell - 1]
        cell -= 1
    if cell < start + most:
        lattice.tags[cell], lattice.scores[cell] = tag, count
    return min(end + 1, start + most)
