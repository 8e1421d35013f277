"""Adding up the evidence for each tag of a word, and keeping the likeliest tags."""

from typing import NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import kernel
from nltk_ext.lexicon.guesser import Clues, add_guess

# What may speak for a tag. `lexicon.py` explains them.
SOURCES = ("the word", "the word in any case", "a known lemma", "its last part", "its ending")
WORD, ANY_CASE, LEMMA, HEAD, ENDING = range(len(SOURCES))
MOST_TAGS = 24
LEAST_SHARE = 0.0005  # of the likeliest tag's count; a tag with less is dropped


class Evidence(NamedTuple):
    """Word i has the items from `offsets[i]` to `offsets[i + 1]`."""

    offsets: Ints
    sources: Ints  # of each item
    tags: Ints
    probs: Floats  # what the item adds to P(tag | source)
    clues: Ints  # of each word, for the guesser
    counts: Floats  # for each word and source, the count that the source divides among the tags


class Ranked(NamedTuple):
    """Word i has the cells from `starts[i]` to `starts[i + 1]`."""

    starts: Ints
    tags: Ints
    counts: Floats  # Σ count × P(tag | source)
    probs: Floats  # P(tag | source), with a row for each cell


@kernel
def rank_tags(
    evidence: Evidence, clues: Clues, offsets: Ints, offered: Ints, probs: Floats, ranked: Ranked
) -> None:
    """Fill in `ranked`. Word i keeps `offered[offsets[i]:offsets[i + 1]]`, unless that is empty.

    :param probs: scratch space, with a column for each tag, and a row for each source and one more.
    """
    end, counts = 0, probs[len(probs) - 1]
    for i in range(len(evidence.clues)):
        start, highest = end, 0.0
        for source in range(len(probs)):
            for tag in range(len(counts)):
                probs[source, tag] = 0.0
        add_guess(clues, evidence.clues[i], 1.0, probs[ENDING])
        for tag in range(len(counts)):
            counts[tag] = evidence.counts[i, ENDING] * probs[ENDING, tag]
        for item in range(evidence.offsets[i], evidence.offsets[i + 1]):
            source, tag = evidence.sources[item], evidence.tags[item]
            probs[source, tag] += evidence.probs[item]
            counts[tag] += evidence.counts[i, source] * evidence.probs[item]
            highest = max(highest, counts[tag])
        for item in range(offsets[i], offsets[i + 1]):
            ranked.tags[end], end = offered[item], end + 1
        if start == end:
            least = LEAST_SHARE * highest
            for tag in range(len(counts)):
                if counts[tag] > least:  # insert it, the likeliest first
                    end = min(end + 1, start + MOST_TAGS)
                    cell = end - 1
                    while cell > start and counts[ranked.tags[cell - 1]] < counts[tag]:
                        ranked.tags[cell], cell = ranked.tags[cell - 1], cell - 1
                    ranked.tags[cell] = np.int64(tag)
                    if end - start == MOST_TAGS:
                        least = counts[ranked.tags[end - 1]]
        for cell in range(start, end):
            ranked.counts[cell] = counts[ranked.tags[cell]]
            for source in range(len(probs) - 1):
                ranked.probs[cell, source] = probs[source, ranked.tags[cell]]
        ranked.starts[i + 1] = end
