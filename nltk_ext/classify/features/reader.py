"""Documents as the ids of their features, one at a time or in batches."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.classify.features.documents import FEATURESET, Extractor
from nltk_ext.classify.features.nans import nans_in, with_one_nan
from nltk_ext.classify.features.ngram_index import NgramIndex
from nltk_ext.core.arrays import Bools, Floats, Ints, int_array, row_numbers
from nltk_ext.core.errors import InvalidTypeError, describe
from nltk_ext.core.vocabulary import UNKNOWN, FixedVocabulary, Vocabulary

Ids = tuple[int, ...] | Ints  # a tuple where they are few
Counts = Floats | None  # None where every count is 1

FEW = 32  # features; up to here, plain Python is quicker than NumPy
_NOT_YET = UNKNOWN - 1


class Batch(NamedTuple):
    """Documents as a ragged array. A feature may occur several times in a document."""

    ids: Ints
    counts: Counts
    offsets: Ints

    def sizes(self, left_out: Bools) -> Ints:
        """How many ids each document has, besides those `left_out`."""
        return np.diff(self.offsets - np.flatnonzero(left_out).searchsorted(self.offsets))

    def without_repeats(self) -> "Batch":
        """Each id only once in each document, for a batch with no counts."""
        places = row_numbers(self.offsets) * (self.ids.max() + 1) + self.ids
        firsts = np.sort(np.unique(places, return_index=True)[1])
        return Batch(self.ids[firsts], None, firsts.searchsorted(self.offsets))


class _Layout(NamedTuple):
    """The names of the last wide featureset. The NLTK book's all have the same 2,000."""

    names: list[Hashable]
    ids: Ints | None  # of the names, or for a categorical model of (name, False) and (name, True)


class Reader:
    """Numbers features with a vocabulary, which may be a growing or a fixed one."""

    def __init__(self, extractor: Extractor, vocabulary: Vocabulary[Hashable]) -> None:
        self.extractor = extractor
        self.vocabulary = vocabulary
        self._is_fixed = isinstance(vocabulary, FixedVocabulary)
        self._layout = _Layout([], None)
        self._ngram_index: NgramIndex | None = None
        self._ngrams_read = 0

    @cached_property
    def knows_nan(self) -> bool:
        """Whether to look for NaNs in each document. Most models know none, and need not."""
        may = self._is_fixed and not self.extractor.gives_only_words
        return may and bool(nans_in(self.vocabulary))

    def afresh(self) -> "Reader":
        """A reader that finds the same features, but numbers them with a new vocabulary."""
        reader = Reader(self.extractor, Vocabulary())
        reader.knows_nan = self.knows_nan
        return reader

    def read(self, document: Any) -> tuple[Ids, Counts]:
        """The ids of one document's features, and their counts."""
        extractor = self.extractor
        if extractor.kind != FEATURESET:
            tokens = extractor.tokens(document)
            if extractor.ngrams > 1 and self._is_fixed and len(tokens := [*tokens]) > FEW:
                return self._read_ngrams(list(tokens)), None
            return self._ids(extractor.of_tokens(tokens), distinct=extractor.binary), None
        if type(document) is not dict:
            document = extractor.featureset(document)
        if len(document) > FEW and (wide := self._read_wide(document)):
            return wide
        if extractor.categorical:
            try:
                return self._ids(document.items()), None
            except InvalidTypeError:
                pass
        return self._read_items(list(document.keys()), list(document.values()))

    def batches(self, documents: Iterable[Any], size: int) -> Iterator[Batch]:
        """The documents, read once, in batches of about `size` features."""
        documents = iter(documents)
        for first in documents:  # each read takes as many more as fit
            narrow = self.extractor.kind == FEATURESET and isinstance(first, Mapping)
            read = self._read_together if narrow and len(first) <= FEW else self._read_apart
            known = len(self.vocabulary)
            yield self._with_one_nan(read(chain([first], documents), size), known)

    def _with_one_nan(self, batch: Batch, known: int) -> Batch:
        """Renumber the features that a batch added to the `known` ones, if some hold NaNs.

        Every other NaN is new to the vocabulary, so only the new features need a look.
        """
        if self.extractor.gives_only_words or not nans_in(new := self.vocabulary.since(known)):
            return batch
        for _ in new:
            self.vocabulary.popitem()
        new_ids = int_array([*self.vocabulary.ids(map(with_one_nan, new))])
        ids, is_new = batch.ids.copy(), batch.ids >= known
        ids[is_new] = new_ids[ids[is_new] - known]
        self._layout, batch = _Layout([], None), batch._replace(ids=ids)
        return batch.without_repeats() if self.extractor.binary and batch.counts is None else batch

    def _ids(self, features: Iterable[Hashable], distinct: bool = False) -> Ids:
        if self.knows_nan:
            features = map(with_one_nan, features)
        try:
            ids = tuple(self.vocabulary.ids(dict.fromkeys(features) if distinct else features))
        except TypeError as error:
            raise InvalidTypeError(
                f"tokens must be hashable, as strings and tuples are ({error}); "
                "a token list is flat, not a list of sentences"
            ) from error
        return ids if len(ids) <= FEW else int_array(ids)

    def _read_items(self, names: list[Hashable], values: list[Any]) -> tuple[Ids, Counts]:
        features, counts = self.extractor.of_items(names, values)
        try:
            return self._ids(features), counts
        except InvalidTypeError:
            hashable = list(map(self._hashable, names, values))
            return self._ids(self.extractor.of_items(names, hashable)[0]), counts

    def _hashable(self, name: Hashable, value: Any) -> Any:
        try:
            hash(value)
        except TypeError:
            if (
                self.extractor.categorical
                and self._is_fixed
                and self.vocabulary[name, None] == UNKNOWN
            ):
                return None  # NLTK never looks at the value of a name that it does not know
            raise InvalidTypeError(
                f"the value of the feature {name!r} must be hashable, as strings and tuples are, "
                f"not {describe(value)}"
            ) from None
        return value

    def _read_ngrams(self, tokens: list[Hashable]) -> Ints:
        """Sorted ids, so that sums are the same to the last bit with the index and without."""
        if self._ngram_index is None and self._ngrams_read > len(self.vocabulary):  # it will pay
            self._ngram_index = NgramIndex(self.vocabulary, self.extractor.ngrams)
        ids = None
        with suppress(TypeError):  # the slow way names the cause
            ids = self._ngram_index.ids(tokens) if self._ngram_index else None
        ids = np.sort(self._ids(self.extractor.of_tokens(tokens)) if ids is None else ids)
        self._ngrams_read += len(ids)
        return ids[np.append(True, ids[1:] != ids[:-1])] if self.extractor.binary else ids

    def _read_wide(self, featureset: Mapping[Any, Any]) -> tuple[Ids, Counts] | None:
        """A short cut for truth values and small counts, or None if there are others."""
        try:
            values = np.frombuffer(bytearray(featureset.values()), np.uint8)
        except (TypeError, ValueError):
            return None
        names, layout = list(featureset.keys()), self._layout
        if repeated := names == layout.names:  # far quicker than looking each name up
            ids = layout.ids
        if not self.extractor.categorical:
            if not repeated or ids is None:
                ids = np.asarray(self._ids(names))
                self._layout = _Layout(names, ids)
            return ids, (values > 0 if self.extractor.binary else values).astype(np.float64)
        if not repeated or values.max() > 1:
            self._layout = _Layout(names, None)
            return None
        if ids is None:
            ids = np.full(2 * len(names), _NOT_YET)
            self._layout = _Layout(names, ids)
        places = np.arange(0, len(ids), 2) + values
        found = ids.take(places)
        if found.min() == _NOT_YET:  # only on sight, so that training numbers no unseen value
            new = np.flatnonzero(found == _NOT_YET)
            pairs = [(names[i], featureset[names[i]]) for i in new.tolist()]
            ids[places[new]] = found[new] = self._ids(pairs)
        return found, None

    def _read_apart(self, documents: Iterator[Any], size: int) -> Batch:
        parts: list[tuple[Ids, Counts]] = []
        offsets = [0]
        for document in documents:
            parts.append(part := self.read(document))
            offsets.append(offsets[-1] + len(part[0]))
            if offsets[-1] + len(offsets) >= size:
                break
        ids, counts = zip(*parts, strict=True)
        if all(part is None for part in counts):
            return Batch(_joined(ids), None, int_array(offsets))
        filled = [np.ones(len(i)) if c is None else c for i, c in parts]
        return Batch(_joined(ids), np.concatenate(filled), int_array(offsets))

    def _read_together(self, featuresets: Iterator[Any], size: int) -> Batch:
        names: list[Hashable] = []
        values: list[Any] = []
        offsets = [0]
        for featureset in islice(featuresets, size):
            if type(featureset) is not dict:
                featureset = dict(self.extractor.featureset(featureset).items())
            names += featureset
            values += featureset.values()
            offsets.append(end := len(names))
            if end >= size:
                break
        ids, counts = self._read_items(names, values)
        return Batch(np.asarray(ids, np.int64), counts, int_array(offsets))


def _joined(parts: Iterable[Ids]) -> Ints:
    arrays: list[Ints] = []
    pending: list[int] = []
    for part in parts:
        if isinstance(part, tuple):
            pending += part
        else:
            arrays += [int_array(pending), part] if pending else [part]
            pending = []
    return np.concatenate([*arrays, int_array(pending)])
