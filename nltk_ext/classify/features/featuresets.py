"""Reading labelled featuresets whole, for the learners that go through them many times."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from nltk_ext.classify.features.documents import NO_DATA, check_labels, split_pair
from nltk_ext.classify.features.encoder import DocumentBatch, DocumentEncoder
from nltk_ext.classify.features.extractor import FEATURESET, FeatureExtractor
from nltk_ext.core.arrays import Ints, int_array
from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.vocabulary import Vocabulary

PAIRS = FeatureExtractor(FEATURESET, binary=True, categorical=True)  # each (name, value), as NLTK

_BATCH = 1 << 16  # features


def encoded_featuresets(
    labeled: Iterable[Any], pairs: Vocabulary[Any], labels: Vocabulary[Hashable]
) -> tuple[Ints, DocumentBatch]:
    """The id of each featureset's label, and those of its pairs. Both vocabularies grow."""
    check_iterable(labeled, "expected (featureset, label) pairs", but_not=str | Mapping)
    label_ids: list[int] = []

    def featuresets() -> Iterator[Any]:
        for featureset, label in map(split_pair, labeled):
            label_ids.append(labels[label])
            yield featureset

    batches = list(DocumentEncoder(PAIRS, pairs).batches(featuresets(), _BATCH))
    if not label_ids:
        raise InvalidValueError(NO_DATA)
    check_labels(labels)
    lengths = np.concatenate([[0], *(np.diff(batch.offsets) for batch in batches)])
    ids = np.concatenate([batch.ids for batch in batches])
    return int_array(label_ids), DocumentBatch(ids, None, lengths.cumsum())
