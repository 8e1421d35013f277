"""NLTK's feature encodings as arrays, and as plain values. NLTK has no public way into them."""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
from nltk.classify.maxent import (
    BinaryMaxentFeatureEncoding,
    GISEncoding,
    TypedMaxentFeatureEncoding,
)

from nltk_ext.classify.features.nans import nans_in, with_one_nan
from nltk_ext.classify.sparse_table import MAX_WEIGHTS, check_dense
from nltk_ext.core.arrays import Ints, int_array
from nltk_ext.core.checks import non_negative
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.vocabulary import FixedVocabulary, Vocabulary

NO_FEATURE = -1

_KINDS: dict[str, Any] = {
    "binary": BinaryMaxentFeatureEncoding,
    "GIS": GISEncoding,
    "typed": TypedMaxentFeatureEncoding,
}
_NUMBERS = {"int": int, "float": float}  # a typed encoding has these in place of numeric values


class FeatureTable(NamedTuple):
    """A binary encoding, as the id of the joint feature for each (name, value) pair and label.

    :ivar ids: has a row for each of `pairs`, then one for the features that are always on, and
        last an empty one that the id UNKNOWN selects.
    """

    pairs: FixedVocabulary[Hashable]
    ids: Ints

    @classmethod
    def of(cls, encoding: Any) -> FeatureTable | None:
        """None unless each joint feature is one pair with one label, or is GIS's correction."""
        if type(encoding) not in (BinaryMaxentFeatureEncoding, GISEncoding) or encoding._unseen:
            return None
        pairs, labels = Vocabulary[Hashable](), Vocabulary[Hashable].of(encoding.labels())
        keys = [key for key in encoding._mapping if key[2] in labels]
        rows = int_array([pairs[name, value] for name, value, _ in keys])
        ids = empty_ids(len(pairs), len(labels))
        ids[rows, [labels[key[2]] for key in keys]] = [*map(encoding._mapping.get, keys)]
        for label, feature in (encoding._alwayson or {}).items():
            ids[len(pairs), labels[label]] = feature
        return cls(FixedVocabulary(pairs), ids)


def empty_ids(pairs: int, labels: int) -> Ints:
    """The `ids` of a FeatureTable with no joint features."""
    check_dense(pairs, labels, MAX_WEIGHTS, "MaxentClassifier", "use fewer features or labels")
    return np.full((pairs + 2, labels), NO_FEATURE)


def attested(
    pairs: list[Any], labels: list[Any], ids: Ints, gold: Ints, count_cutoff: float
) -> dict[tuple[Any, Any, Any], int]:
    """The mapping that `BinaryMaxentFeatureEncoding.train` makes, in the same order.

    :param ids: the pair of each item of each featureset, and `gold` the featureset's label.
    """
    if count_cutoff > 1:  # in NLTK, a pair's first occurrences do not count for their labels
        order = np.argsort(ids, kind="stable")
        times_seen = np.empty(len(ids), np.int64)
        times_seen[order] = np.arange(len(ids)) - ids[order].searchsorted(ids[order]) + 1
        ids, gold = ids[times_seen >= count_cutoff], gold[times_seen >= count_cutoff]
    first = empty_ids(len(pairs), len(labels)).reshape(-1)
    first[:] = len(ids)
    np.minimum.at(first, ids * len(labels) + gold, np.arange(len(ids)))
    places = np.sort(first[first < len(ids)])
    found = zip(ids[places].tolist(), gold[places].tolist(), strict=True)
    return {(*pairs[pair], labels[label]): i for i, (pair, label) in enumerate(found)}


def plain_encoding(encoding: Any) -> Any:
    """The encoding's parts. One of a user's class stays whole: a pickle holds it, `save` not."""
    kind = next((kind for kind, cls in _KINDS.items() if type(encoding) is cls), None)
    if kind is None:
        return encoding
    keys = sorted(encoding._mapping, key=encoding._mapping.get)
    names, values, labels = ([key[i] for key in keys] for i in range(3))
    numbers = {i: v.__name__ for i, v in enumerate(values) if v is int or v is float}
    return {
        "kind": kind,
        "labels": list(encoding.labels()),
        "features": (names, [None if i in numbers else v for i, v in enumerate(values)], labels),
        "numbers": numbers,
        "always_on": encoding._alwayson is not None,
        "unseen": None if encoding._unseen is None else list(encoding._unseen),
        "C": getattr(encoding, "C", None),
    }


def restored_encoding(parts: Any) -> Any:
    """The encoding that `plain_encoding` took apart."""
    if not isinstance(parts, dict):
        return parts
    names, values, labels = map(list, parts["features"])
    for i, number in parts["numbers"].items():
        values[i] = _NUMBERS[number]
    keys: Iterable[Any] = zip(names, values, labels, strict=True)
    keys = map(with_one_nan, keys) if nans_in(values) else keys
    mapping = {key: i for i, key in enumerate(keys)}
    options = {"unseen_features": parts["unseen"] is not None}
    options["alwayson_features"] = parts["always_on"]
    extra = {} if parts["C"] is None else {"C": parts["C"]}
    non_negative(extra.get("C", 0), "the correction constant")
    encoding = _KINDS[parts["kind"]](parts["labels"], mapping, **options, **extra)
    if encoding._unseen:  # NLTK numbers these in the order of a set, which differs between runs
        if set(parts["unseen"]) != set(encoding._unseen):
            raise InvalidValueError("the encoding's features do not agree")
        encoding._unseen = dict(zip(parts["unseen"], encoding._unseen.values(), strict=True))
    return encoding
