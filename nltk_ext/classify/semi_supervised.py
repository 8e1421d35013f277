"""Naive Bayes from labelled and unlabelled documents, by expectation-maximisation (EM).

The method is that of Nigam, McCallum, Thrun and Mitchell (2000). The model guesses P(label | d)
for each unlabelled document d, counts d for each label in that proportion, and starts again.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator

import numpy as np

from nltk_ext.classify.features.counts import BATCH_SIZE, FeatureCounts
from nltk_ext.classify.features.documents import Document
from nltk_ext.classify.features.encoder import DocumentBatch, DocumentEncoder
from nltk_ext.classify.features.extractor import FeatureExtractor
from nltk_ext.classify.linear.classifier import LinearClassifier
from nltk_ext.classify.sparse_table import MAX_ESTIMATES, Cells, check_dense, sum_cells
from nltk_ext.core.arrays import Floats, int_array, row_numbers, sums_by
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.vocabulary import FixedVocabulary, Vocabulary

_MAX_ITERATIONS = 20
_SCALINGS = 20  # rounds of fitting the posteriors to the priors, in each E step
_LOWEST_BITS = -500  # so that no label's posteriors all round to 0
_TOLERANCE = 1e-4  # the share of the documents that may still move between labels


def expectation_maximisation(
    labeled: FeatureCounts,
    unlabeled: Iterable[Document],
    extractor: FeatureExtractor,
    estimate: Callable[[FeatureCounts], LinearClassifier],
) -> FeatureCounts:
    """The `labeled` counts, plus the expected counts of the `unlabeled` documents."""
    vocabulary: Vocabulary[Hashable] = Vocabulary(labeled.features)
    batches = list(DocumentEncoder(extractor, vocabulary).batches(unlabeled, BATCH_SIZE))
    if not batches and isinstance(unlabeled, Iterator):
        raise InvalidValueError("unlabeled is an empty or used-up iterator; give a list")
    if not batches:
        return labeled
    features = FixedVocabulary(vocabulary)
    remedy = "give fewer unlabeled documents, or a lower ngrams"
    rows = max(len(features), sum(len(batch.offsets) - 1 for batch in batches))
    check_dense(rows, len(labeled.labels), MAX_ESTIMATES, "EM", remedy)

    model = estimate(labeled)
    prior, previous = np.exp2(model._log_priors), np.zeros(1)
    for _ in range(_MAX_ITERATIONS):
        posteriors = _expectation(model, batches, features, prior)
        counts = _maximisation(labeled, batches, posteriors, features)
        if np.abs(posteriors - previous).sum() / 2 < _TOLERANCE * len(posteriors):
            break
        model, previous = estimate(counts), posteriors
    return counts


def _expectation(
    model: LinearClassifier,
    batches: list[DocumentBatch],
    features: Iterable[Hashable],
    prior: Floats,
) -> Floats:
    """The E step: P(c | d), with a row for each document.

    Smoothing favours the label with the most text, so in plain EM that label can take every
    document. The posteriors are therefore scaled, by turns, so that each label has its `prior`
    share of the documents and each row sums to 1.
    """
    ids = int_array([*model._encoder.vocabulary.ids(features)])  # the model may know only some
    scores = np.vstack([model._score_batch(b._replace(ids=ids[b.ids]))[0] for b in batches])
    gaps = scores - scores.max(axis=1, keepdims=True)
    posteriors: Floats = np.exp2(gaps.clip(_LOWEST_BITS))
    posteriors /= posteriors.sum(axis=1, keepdims=True)
    for _ in range(_SCALINGS):
        posteriors *= prior / posteriors.mean(axis=0).clip(2.0**_LOWEST_BITS)
        posteriors /= posteriors.sum(axis=1, keepdims=True)
    return posteriors


def _maximisation(
    labeled: FeatureCounts,
    batches: list[DocumentBatch],
    posteriors: Floats,
    features: FixedVocabulary[Hashable],
) -> FeatureCounts:
    """The M step: C(w, c) = the labelled count + Σ P(c | d) × C(w, d), over the documents d."""
    expected = np.zeros((len(features), len(labeled.labels)))
    first = 0
    for words, counts, offsets in batches:
        document_of = first + row_numbers(offsets)
        first += len(offsets) - 1
        for c, p in enumerate(posteriors.T):
            shares = p[document_of] if counts is None else p[document_of] * counts
            expected[:, c] += sums_by(words, shares, len(features))
    w, c_of = expected.nonzero()
    cells = sum_cells([labeled.cells, Cells(w, c_of, expected[w, c_of])], *expected.shape)
    return FeatureCounts(
        features, labeled.labels, labeled.documents + posteriors.sum(axis=0), cells
    )
