"""The lecture's two representations: NLTK's featuresets, and scikit-learn's matrices."""

from collections.abc import Hashable, Iterable
from itertools import chain
from typing import Any

import numpy as np

from nltk_ext.classify.features.counts import BATCH_SIZE
from nltk_ext.classify.features.documents import Document, check_documents
from nltk_ext.classify.features.encoder import DocumentBatch, DocumentEncoder
from nltk_ext.classify.features.extractor import (
    FEATURESET,
    FeatureExtractor,
    Tokenizer,
    is_one_hot,
    kind_of,
)
from nltk_ext.classify.features.nans import loaded_columns
from nltk_ext.core.arrays import int_array, row_numbers
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.extras import import_extra
from nltk_ext.core.saving import Savable, State
from nltk_ext.core.vocabulary import UNKNOWN, FixedVocabulary, Vocabulary


class Vectorizer(Savable):
    """Documents as rows of a sparse matrix, with columns sorted as in scikit-learn, and back.

    >>> texts = ["en rose er en rose", "anta en rose er en fiol"]
    >>> vectorizer = Vectorizer.train(texts)
    >>> vectorizer.columns()
    ['anta', 'en', 'er', 'fiol', 'rose']
    >>> matrix = vectorizer.to_matrix(texts)
    >>> matrix.toarray()
    array([[0., 2., 1., 0., 2.],
           [1., 2., 1., 1., 1.]])
    >>> vectorizer.from_matrix(matrix)[0]
    {'en': 2, 'er': 1, 'rose': 2}
    """

    def __init__(
        self,
        extractor: FeatureExtractor,
        features: Iterable[Hashable],
        everywhere: Iterable[Hashable],
    ) -> None:
        """`everywhere` are the names that had a number in every training featureset."""
        self._encoder = DocumentEncoder(extractor, FixedVocabulary.of(features))
        self._everywhere = list(dict.fromkeys(everywhere))

    @classmethod
    def train(
        cls,
        documents: Iterable[Document],
        *,
        binary: bool = False,
        ngrams: int = 1,
        tokenizer: Tokenizer | None = None,
    ) -> Vectorizer:
        """Give a column to each feature of `documents`: featuresets, token lists or strings."""
        check_documents(documents)
        documents = iter(documents)
        for first in documents:
            encoder = DocumentEncoder(
                FeatureExtractor(kind_of(first), binary, ngrams, tokenizer), Vocabulary()
            )
            break
        else:
            raise InvalidValueError("there are no documents: the list is empty, or is used up")
        extractor, total, occurrences = encoder.extractor, 0, np.zeros(0, np.int64)
        for ids, _, offsets in encoder.batches(chain([first], documents), BATCH_SIZE):
            total += len(offsets) - 1
            if extractor.kind == FEATURESET:
                earlier, occurrences = occurrences, np.bincount(ids, minlength=len(occurrences))
                occurrences[: len(earlier)] += earlier
        features = list(encoder.vocabulary)
        everywhere = [features[i] for i in np.flatnonzero(occurrences == total)]
        features.sort(key=lambda feature: _column_name(extractor, feature))
        return cls(extractor, features, (f for f in everywhere if not is_one_hot(f)))

    def columns(self) -> list[str]:
        """The name of each column, as scikit-learn's `get_feature_names_out` gives it."""
        return [_column_name(self._encoder.extractor, f) for f in self._encoder.vocabulary]

    def to_matrix(self, documents: Iterable[Document]) -> Any:
        """A SciPy CSR matrix with a row for each document. Unknown features are left out."""
        check_documents(documents)
        return sparse_matrix(self._encoder.batches(documents, BATCH_SIZE), self._encoder.vocabulary)

    def from_matrix(self, matrix: Any) -> list[dict[Any, Any]]:
        """A featureset for each row of a sparse or dense matrix. A text comes back as counts.

        A 0 is left out, unless its feature was in every featureset of training.
        """
        sparse = import_extra("scipy.sparse", "sklearn", "a matrix")
        features = list(self._encoder.vocabulary)
        rows = sparse.csr_matrix(matrix, dtype=np.float64, copy=True)
        if rows.shape[1] != len(features):
            raise InvalidValueError(
                f"the matrix has {rows.shape[1]} columns, but this vectorizer has {len(features)}"
            )
        rows.sum_duplicates()
        rows.eliminate_zeros()
        featuresets: list[dict[Any, Any]] = [{} for _ in range(rows.shape[0])]
        cells = (row_numbers(rows.indptr), rows.indices, rows.data)
        for row, column, value in zip(*(part.tolist() for part in cells), strict=True):
            name = features[column]
            if is_one_hot(name):
                name, value = self._encoder.extractor.name_and_value(name)
            elif value.is_integer():
                value = int(value)
            if name in featuresets[row]:
                raise InvalidValueError(f"row {row} gives the feature {name!r} two values")
            featuresets[row][name] = value
        zeros = dict.fromkeys(self._everywhere, 0)
        return [{**zeros, **featureset} for featureset in featuresets] if zeros else featuresets

    def _state(self) -> State:
        extractor, features = self._encoder.extractor, list(self._encoder.vocabulary)
        return {"extractor": vars(extractor), "features": features, "everywhere": self._everywhere}

    @classmethod
    def _from_state(cls, state: State) -> Vectorizer:
        features, everywhere = map(loaded_columns, (state["features"], state["everywhere"]))
        return cls(FeatureExtractor.from_state(state["extractor"]), features, everywhere)

    def __repr__(self) -> str:
        columns = len(self._encoder.vocabulary)
        return f"<Vectorizer for {self._encoder.extractor.kind}s: {columns} columns>"


def _column_name(extractor: FeatureExtractor, feature: Any) -> str:
    if is_one_hot(feature):
        return "{}={}".format(*extractor.name_and_value(feature))
    return extractor.feature_text(feature)


def sparse_matrix(batches: Iterable[DocumentBatch], vocabulary: Vocabulary[Hashable]) -> Any:
    """The batches as one CSR matrix. `vocabulary` may grow while they are read."""
    sparse = import_extra("scipy.sparse", "sklearn", "a matrix")
    columns, values, lengths = [int_array([])], [np.zeros(0)], [int_array([0])]
    for batch in batches:
        known = batch.ids != UNKNOWN
        columns.append(batch.ids[known])
        values.append(np.ones(len(columns[-1])) if batch.counts is None else batch.counts[known])
        lengths.append(batch.sizes(~known))
    offsets = np.concatenate(lengths).cumsum()
    matrix = sparse.csr_matrix(
        (np.concatenate(values), np.concatenate(columns), offsets),
        shape=(len(offsets) - 1, len(vocabulary)),
    )
    matrix = matrix.tocsc().tocsr()  # sorts each row's columns in linear time
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix
