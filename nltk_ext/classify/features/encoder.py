"""Turning documents into the ids of their features, one at a time or in batches."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.classify.features.characters import CharacterIds, is_character_ngram
from nltk_ext.classify.features.extractor import FEATURESET, FeatureExtractor
from nltk_ext.classify.features.nans import nans_in, with_one_nan
from nltk_ext.classify.features.ngram_index import NgramIndex
from nltk_ext.core.arrays import Bools, Floats, Ints, int_array, offsets_of, row_numbers
from nltk_ext.core.batches import in_batches
from nltk_ext.core.errors import InvalidTypeError, describe
from nltk_ext.core.vocabulary import UNKNOWN, FixedVocabulary, Vocabulary

type FeatureIds = tuple[int, ...] | Ints  # a tuple if there are only a few
type Encoded = tuple[FeatureIds, Floats | None]  # the ids and their counts; None if each count is 1

_FEW = 32  # features; up to here, plain Python is quicker than NumPy
_INDEX_COST = 2  # to index a feature takes as long as the index saves on so many tokens
_NOT_LOOKED_UP = UNKNOWN - 1


class DocumentBatch(NamedTuple):
    """The feature ids of several documents in one array.

    Document i has `ids[offsets[i] : offsets[i + 1]]`, in which an id may occur several times.
    `counts` has a count for each id, or is None if they are all 1.
    """

    ids: Ints
    counts: Floats | None
    offsets: Ints

    def sizes(self, left_out: Bools) -> Ints:
        """How many ids each document has, besides those `left_out`."""
        return np.diff(self.offsets - np.flatnonzero(left_out).searchsorted(self.offsets))

    def without_repeats(self) -> DocumentBatch:
        """Each id only once in each document, for a batch with no counts."""
        places = row_numbers(self.offsets) * (self.ids.max() + 1) + self.ids
        firsts = np.sort(np.unique(places, return_index=True)[1])
        return DocumentBatch(self.ids[firsts], None, firsts.searchsorted(self.offsets))


class _NameCache(NamedTuple):
    """The names of the last featureset that had many, and their ids.

    In the NLTK book every featureset has the same 2,000 names. To see that they are the same again
    is far quicker than to look each one up.
    """

    names: list[Hashable]
    ids: Ints | None  # of the names, or for a categorical model of (name, False) and (name, True)


class DocumentEncoder:
    """Gives each feature of a document its id in a vocabulary.

    In training the vocabulary grows. A trained model has a `FixedVocabulary`, in which a new
    feature gets the id UNKNOWN.
    """

    def __init__(self, extractor: FeatureExtractor, vocabulary: Vocabulary[Hashable]) -> None:
        self.extractor = extractor
        self.vocabulary = vocabulary
        self._is_fixed = isinstance(vocabulary, FixedVocabulary)
        self._name_cache = _NameCache([], None)
        self._tokens_seen = 0  # in long documents
        self.character_ids = CharacterIds(vocabulary, extractor.char_ngrams or (1, 0))

    @cached_property
    def _ngram_index(self) -> NgramIndex:
        words: dict[Hashable, int] = self.vocabulary
        if self.extractor.char_ngrams:
            words = {f: i for f, i in words.items() if not is_character_ngram(f)}
        return NgramIndex(words, self.extractor.ngrams)

    @cached_property
    def knows_nan(self) -> bool:
        """Whether the vocabulary has a NaN. Only then must each document be searched for them."""
        can_have_nan = self._is_fixed and not self.extractor.uses_default_tokenizer
        return can_have_nan and bool(nans_in(self.vocabulary))

    def with_empty_vocabulary(self) -> DocumentEncoder:
        """An encoder that finds the same features, but numbers them from 0 as it meets them."""
        encoder = DocumentEncoder(self.extractor, Vocabulary())
        encoder.knows_nan = self.knows_nan
        return encoder

    def encode(self, document: Any) -> Encoded:
        """The ids of one document's features, and their counts."""
        extractor = self.extractor
        if extractor.kind != FEATURESET:
            tokens = extractor.tokens(document)
            if not extractor.char_ngrams:
                return self._word_ids(tokens), None
            words = list(tokens)
            word_ids = np.asarray(self._word_ids(words), np.int64)
            parts = self.character_ids.of_words(words)
            return np.concatenate([word_ids, _distinct(parts) if extractor.binary else parts]), None
        if type(document) is not dict:
            document = extractor.featureset(document)
        if len(document) > _FEW and (wide := self._encode_wide(document)):
            return wide
        return self._encode_items(list(document.keys()), list(document.values()))

    def _word_ids(self, tokens: Iterable[Hashable]) -> FeatureIds:
        """The ids of the tokens and of their n-grams."""
        extractor = self.extractor
        if extractor.ngrams > 1 and self._is_fixed and len(tokens := [*tokens]) > _FEW:
            return self._encode_ngrams(list(tokens))
        return self._ids(extractor.of_tokens(tokens), distinct=extractor.binary)

    def batches(self, documents: Iterable[Any], size: int) -> Iterator[DocumentBatch]:
        """The documents, read once, in batches of about `size` features."""
        documents = iter(documents)
        for first in documents:  # the first document of each batch decides how to encode it
            is_featureset = self.extractor.kind == FEATURESET and isinstance(first, Mapping)
            is_small = is_featureset and len(first) <= _FEW
            read = self._batch_of_small_featuresets if is_small else self._batch_of_documents
            known = len(self.vocabulary)
            yield self._with_one_nan(read(chain([first], documents), size), known)

    def _with_one_nan(self, batch: DocumentBatch, known: int) -> DocumentBatch:
        """Merge the features that differ only in their NaNs, and renumber the batch to match.

        :param known: the size of the vocabulary before this batch. A NaN never equals an earlier
            one, so it always makes a new feature, and only those need to be searched.
        """
        new = [] if self.extractor.uses_default_tokenizer else self.vocabulary.since(known)
        if not nans_in(new):
            return batch
        for _ in new:
            self.vocabulary.popitem()
        new_ids = int_array([*self.vocabulary.ids(map(with_one_nan, new))])
        ids, is_new = batch.ids.copy(), batch.ids >= known
        ids[is_new] = new_ids[ids[is_new] - known]
        self._name_cache, batch = _NameCache([], None), batch._replace(ids=ids)
        self.character_ids.clear()
        return batch.without_repeats() if self.extractor.binary and batch.counts is None else batch

    def _ids(self, features: Iterable[Hashable], distinct: bool = False) -> FeatureIds:
        """The id of each feature, or with `distinct` of each different feature."""
        if self.knows_nan:
            features = map(with_one_nan, features)
        try:
            ids = tuple(self.vocabulary.ids(dict.fromkeys(features) if distinct else features))
        except TypeError as error:
            raise InvalidTypeError(
                f"tokens must be hashable, as strings and tuples are ({error}); "
                "a token list is flat, not a list of sentences"
            ) from error
        return ids if len(ids) <= _FEW else int_array(ids)

    def _encode_items(self, names: list[Hashable], values: list[Any]) -> Encoded:
        """Encode the names and values of a featureset, or of several that follow each other."""
        features, counts = self.extractor.of_items(names, values)
        try:
            return self._ids(features), counts
        except InvalidTypeError:
            hashable = list(map(self._hashable, names, values))
            return self._ids(self.extractor.of_items(names, hashable)[0]), counts

    def _hashable(self, name: Hashable, value: Any) -> Any:
        """`value`, or an error that names the feature if it cannot be hashed."""
        try:
            hash(value)
        except TypeError:
            is_nltks_model = self.extractor.categorical and self._is_fixed
            if is_nltks_model and self.vocabulary[name, None] == UNKNOWN:
                return None  # NLTK never looks at the value of a name that it does not know
            raise InvalidTypeError(
                f"the value of the feature {name!r} must be hashable, as strings and tuples are, "
                f"not {describe(value)}"
            ) from None
        return value

    def _encode_ngrams(self, tokens: list[Hashable]) -> Ints:
        """The sorted ids of all the n-grams of a long document, by the index once that pays."""
        ids = None
        self._tokens_seen += len(tokens)
        if self._tokens_seen > _INDEX_COST * len(self.vocabulary):
            with suppress(TypeError):  # a token cannot be hashed; `_ids` will raise a clearer error
                ids = self._ngram_index.ids(tokens)
        found = self._ids(self.extractor.of_tokens(tokens)) if ids is None else ids
        return _distinct(found) if self.extractor.binary else np.sort(found)

    def _encode_wide(self, featureset: Mapping[Any, Any]) -> Encoded | None:
        """Encode a featureset with many names, if its values are booleans or counts up to 255.

        :return: None if the featureset must be encoded in the usual way.
        """
        try:
            values = np.frombuffer(bytearray(featureset.values()), np.uint8)
        except TypeError, ValueError:
            return None
        names, cache = list(featureset.keys()), self._name_cache
        repeated, ids = names == cache.names, cache.ids
        if not self.extractor.categorical:
            if not repeated or ids is None:
                ids = np.asarray(self._ids(names))
                self._name_cache = _NameCache(names, ids)
            return ids, (values > 0 if self.extractor.binary else values).astype(np.float64)
        # For a categorical model the cache has two ids for each name, so it suits only booleans.
        if not repeated or values.max() > 1:
            self._name_cache = _NameCache(names, None)
            return None
        if ids is None:
            ids = np.full(2 * len(names), _NOT_LOOKED_UP)
            self._name_cache = _NameCache(names, ids)
        places = np.arange(0, len(ids), 2) + values
        found = ids.take(places)
        # A pair is looked up only once it occurs, since a look-up adds it to a growing vocabulary.
        if found.min() == _NOT_LOOKED_UP:
            new = np.flatnonzero(found == _NOT_LOOKED_UP)
            pairs = [(names[i], featureset[names[i]]) for i in new.tolist()]
            ids[places[new]] = found[new] = self._ids(pairs)
        return found, None

    def _batch_of_documents(self, documents: Iterator[Any], size: int) -> DocumentBatch:
        """The next batch, with each document encoded by itself."""
        encoded = next(in_batches(map(self.encode, documents), lambda one: len(one[0]), size))
        ids, counts = zip(*encoded, strict=True)
        flat = np.concatenate([np.asarray(part, np.int64) for part in ids])
        offsets = offsets_of(map(len, ids))
        if all(part is None for part in counts):
            return DocumentBatch(flat, None, offsets)
        filled = [np.ones(len(i)) if c is None else c for i, c in encoded]
        return DocumentBatch(flat, np.concatenate(filled), offsets)

    def _batch_of_small_featuresets(self, featuresets: Iterator[Any], size: int) -> DocumentBatch:
        """The next batch, encoded as if it were one long featureset, which saves many calls."""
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
        ids, counts = self._encode_items(names, values)
        return DocumentBatch(np.asarray(ids, np.int64), counts, int_array(offsets))


def _distinct(ids: FeatureIds) -> Ints:
    """As `np.unique`, which hashes, and so takes several times as long as this."""
    ordered = np.sort(ids)
    return np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])
