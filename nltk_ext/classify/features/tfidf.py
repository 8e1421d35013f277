"""Tf-idf: a feature weighs more the oftener its document has it, and the fewer others do."""

from collections.abc import Hashable, Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nltk_ext.classify.features.extractor import FEATURESET, FeatureExtractor
from nltk_ext.classify.linear.matrix import SparseRows
from nltk_ext.core.arrays import Floats, row_numbers

WORDS, NGRAMS, CHARACTERS = range(3)  # the blocks of features
_CHUNK = 1 << 16  # values; so many stay in the processor's cache


def blocks_of(features: Iterable[Hashable], extractor: FeatureExtractor) -> NDArray[np.int8]:
    """For each feature, whether it is a word, an n-gram of words, or one of characters."""
    has_ngrams = extractor.ngrams > 1 and extractor.kind != FEATURESET
    is_characters = extractor.is_character_ngram
    blocks = [
        NGRAMS if has_ngrams and type(f) is tuple else CHARACTERS if is_characters(f) else WORDS
        for f in features
    ]
    return np.array(blocks, np.int8)


def inverse_document_frequency(frequencies: Floats, documents: float) -> Floats:
    """idf = 1 + ln((1 + N) / (1 + the documents that have the feature)), as in scikit-learn."""
    idf: Floats = 1 + np.log((1 + documents) / (1 + frequencies))
    return idf


class Tfidf(NamedTuple):
    """value = (1 + ln count) × idf, and then each block of a document is scaled to a fixed length.

    Without that, a text's many character n-grams would drown its words.

    :ivar lengths: the Euclidean length of each block.
    """

    idf: Floats
    blocks: NDArray[np.int8]
    lengths: Floats

    def weigh(self, counts: SparseRows) -> SparseRows:
        """The matrix with these values in place of the counts."""
        offsets, values = counts.offsets, np.empty(len(counts.values), np.float32)
        bounds = [*offsets.searchsorted(range(0, len(values), _CHUNK)).tolist(), counts.height]
        for first, last in pairwise(bounds):
            span = slice(offsets[first], offsets[last])
            columns, count = counts.columns[span].astype(np.intp), counts.values[span]
            tf = np.minimum(count, 1) + np.log(np.maximum(count, 1))  # a fraction stays as it is
            tfidf = tf * self.idf.take(columns)
            block = 3 * row_numbers(offsets[first : last + 1]) + self.blocks.take(columns)
            norms = np.sqrt(np.bincount(block, tfidf * tfidf, 3 * (last - first))).reshape(-1, 3)
            values[span] = tfidf * (self.lengths / np.maximum(norms, 1e-300)).take(block)
        return counts._replace(values=values)
