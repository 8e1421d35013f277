"""The lecture's two representations: NLTK's featuresets, and scikit-learn's matrices."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Self

import numpy as np

from nltk_ext.classify.features.characters import Lengths
from nltk_ext.classify.features.counts import BATCH_SIZE
from nltk_ext.classify.features.documents import Document, check_documents
from nltk_ext.classify.features.encoder import DocumentEncoder
from nltk_ext.classify.features.extractor import (
    FEATURESET,
    FeatureExtractor,
    FeatureOptions,
    Tokenizer,
    is_one_hot,
    kind_of,
)
from nltk_ext.classify.features.nans import loaded_columns
from nltk_ext.classify.features.tables import as_column
from nltk_ext.classify.linear.matrix import SparseRows
from nltk_ext.core.arrays import row_numbers
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.extras import import_extra
from nltk_ext.core.saving import Savable, State
from nltk_ext.core.vocabulary import FixedVocabulary, Vocabulary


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

    _trained: DocumentEncoder | None = None
    _everywhere: Sequence[Hashable] = ()  # the names that had a number in every featureset

    def __init__(
        self,
        *,
        binary: bool = False,
        ngrams: int = 1,
        tokenizer: Tokenizer | None = None,
        stop_words: Iterable[Hashable] | None = None,
        char_ngrams: Lengths | None = None,
    ) -> None:
        """A scikit-learn transformer that is yet to `fit`. The options are a classifier's."""
        self.binary, self.ngrams, self.tokenizer = binary, ngrams, tokenizer
        self.stop_words, self.char_ngrams = stop_words, char_ngrams

    @classmethod
    def train(
        cls,
        documents: Iterable[Document],
        *,
        binary: bool = False,
        ngrams: int = 1,
        tokenizer: Tokenizer | None = None,
        stop_words: Iterable[Hashable] | None = None,
        char_ngrams: Lengths | None = None,
    ) -> Vectorizer:
        """Give a column to each feature of `documents`: featuresets, token lists or strings."""
        options = FeatureOptions(binary, ngrams, tokenizer, stop_words, char_ngrams)
        return cls(**options._asdict()).fit(documents)

    def fit(self, X: Iterable[Document], y: object = None) -> Self:
        """As `train`, by scikit-learn's name. `y` is ignored."""
        documents = as_column(X)
        check_documents(documents)
        documents = iter(documents)
        for first in documents:
            options = FeatureOptions(**self.get_params())
            encoder = DocumentEncoder(options.extractor(kind_of(first)), Vocabulary())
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
        return self._set_columns(extractor, features, (f for f in everywhere if not is_one_hot(f)))

    def _set_columns(
        self, extractor: FeatureExtractor, features: Iterable[Hashable], everywhere: Iterable[Any]
    ) -> Self:
        self._trained = DocumentEncoder(extractor, FixedVocabulary.of(features))
        self._everywhere = list(dict.fromkeys(everywhere))
        return self

    @property
    def _encoder(self) -> DocumentEncoder:
        if self._trained is None:
            error = import_extra("sklearn.exceptions", "sklearn", "a matrix").NotFittedError
            raise error("this Vectorizer has no columns yet; call fit, or use Vectorizer.train")
        return self._trained

    def columns(self) -> list[str]:
        """The name of each column, as scikit-learn's `get_feature_names_out` gives it."""
        return [_column_name(self._encoder.extractor, f) for f in self._encoder.vocabulary]

    def to_matrix(self, documents: Iterable[Document]) -> Any:
        """A SciPy CSR matrix with a row for each document. Unknown features are left out."""
        check_documents(documents)
        sparse, encoder = import_extra("scipy.sparse", "sklearn", "a matrix"), self._encoder
        X = SparseRows.of_batches(encoder.batches(documents, BATCH_SIZE), encoder.vocabulary)
        parts = X.values.astype(np.float64), X.columns, X.offsets
        return sparse.csr_matrix(parts, shape=(X.height, X.width))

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

    def transform(self, X: Iterable[Document]) -> Any:
        """`to_matrix`, by scikit-learn's name."""
        return self.to_matrix(as_column(X))

    def fit_transform(self, X: Iterable[Document], y: object = None) -> Any:
        """`fit`, and then `transform` the same documents."""
        documents = list(X) if isinstance(X, Iterator) else X
        return self.fit(documents).transform(documents)

    def get_feature_names_out(self, input_features: object = None) -> Any:
        """`columns`, as scikit-learn's array."""
        return np.array(self.columns(), object)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's options, for scikit-learn."""
        return {name: getattr(self, name) for name in FeatureOptions._fields}

    def set_params(self, **params: Any) -> Self:
        """Change some options, for the next `fit`."""
        if unknown := params.keys() - FeatureOptions._fields:
            raise InvalidValueError(f"Invalid parameter {min(unknown)!r} for a Vectorizer")
        vars(self).update(params)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return self._trained is not None

    def __sklearn_tags__(self) -> Any:
        utils = import_extra("sklearn.utils", "sklearn", "a pipeline")
        inputs = utils.InputTags(two_d_array=False, string=True, dict=True)
        targets, outputs = utils.TargetTags(required=False), utils.TransformerTags()
        return utils.Tags(None, targets, outputs, input_tags=inputs)

    def _state(self) -> State:
        if self._trained is None:
            return {"options": self.get_params()}
        extractor, features = self._encoder.extractor, list(self._encoder.vocabulary)
        return {"extractor": vars(extractor), "features": features, "everywhere": self._everywhere}

    @classmethod
    def _from_state(cls, state: State) -> Vectorizer:
        if "options" in state:
            return cls(**state["options"])
        features, everywhere = map(loaded_columns, (state["features"], state["everywhere"]))
        extractor = FeatureExtractor.from_state(state["extractor"])
        options = {name: getattr(extractor, name) for name in FeatureOptions._fields}
        return cls(**options)._set_columns(extractor, features, everywhere)

    def __repr__(self) -> str:
        if self._trained is None:
            given = self.get_params().items()
            changed = (
                f"{n}={v!r:.60}" for n, v in given if v is not FeatureOptions._field_defaults[n]
            )
            return f"Vectorizer({', '.join(changed)})"
        columns = len(self._encoder.vocabulary)
        return f"<Vectorizer for {self._encoder.extractor.kind}s: {columns} columns>"


def _column_name(extractor: FeatureExtractor, feature: Any) -> str:
    if is_one_hot(feature):
        return "{}={}".format(*extractor.name_and_value(feature))
    return extractor.feature_text(feature)
