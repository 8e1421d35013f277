"""The HMM's emission probabilities.

    P(word | tag) = C(word, tag) / C(tag) = P(tag | word) × C(word) / C(tag)

The second form is used, because P(tag | word) can be guessed for a word that was never seen.
"""

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.kernels.jit import kernel
from nltk_ext.tag.decoding.lattice import Lattice, cells


@kernel
def score_emissions(
    lattice: Lattice, ids: Ints, log_word_counts: Floats, log_tag_counts: Floats
) -> None:
    """Turn the score of each cell of a lattice from log P(tag | word) into log P(word | tag)."""
    for i in range(len(ids)):
        log_word_count = log_word_counts[ids[i]] if ids[i] >= 0 else 0.0  # unknown: seen once
        for cell in cells(lattice, i):
            lattice.scores[cell] += log_word_count - log_tag_counts[lattice.tags[cell]]
