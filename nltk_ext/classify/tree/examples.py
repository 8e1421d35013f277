"""Training data for a decision tree, as arrays."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.classify.features.documents import NO_DATA, check_labels, split_pair
from nltk_ext.classify.features.encoder import DocumentEncoder
from nltk_ext.classify.features.extractor import FEATURESET, FeatureExtractor
from nltk_ext.core.arrays import Bools, Ints, int_array, row_numbers
from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.vocabulary import Vocabulary

PAIRS = FeatureExtractor(FEATURESET, binary=True, categorical=True)

_BATCH = 1 << 16  # features


class Examples(NamedTuple):
    """Labelled featuresets. A feature is a name with one of its values.

    Each name has one usual feature, which is not listed: an item has it unless it has another
    feature of that name. It is the commonest value, or None if some items lack the name. So the
    book's featuresets of a hundred booleans, of which two are True, need only two entries each.
    """

    labels: list[Any]
    features: list[tuple[Any, Any]]  # (name, value), with those of one name side by side
    name_of: Ints  # for each feature, the number of its name
    usual: Ints  # for each name, its usual feature
    is_given: Bools  # which features a featureset spelt out; None may only have been implied
    item_labels: Ints
    entry_items: Ints  # entry i says that this item has the feature `entry_features[i]`
    entry_features: Ints

    @classmethod
    def read(cls, labeled: Iterable[Any]) -> Examples:
        """The (featureset, label) pairs, read once."""
        pairs, labels = Vocabulary[Any](), Vocabulary[Hashable]()
        item_labels, items, ids = encoded(labeled, pairs, labels)
        names = Vocabulary[Hashable]()
        name_of, given = int_array([names[name] for name, _ in pairs]), len(pairs)
        counts = np.bincount(ids, minlength=given)
        is_complete = np.bincount(name_of, counts, len(names)) == len(item_labels)
        by_count = np.lexsort((-counts, name_of))
        usual = by_count[name_of[by_count].searchsorted(np.arange(len(names)))]
        for number, name in enumerate(names):
            if not is_complete[number]:
                usual[number] = pairs[name, None]
        name_of = int_array([names[name] for name, _ in pairs])
        # NLTK takes a node whose name is None for a leaf, so that name cannot be tested.
        is_listed = name_of != names.get(None, -1)
        is_listed[usual] = False
        kept = np.flatnonzero(is_listed[ids])
        order = np.argsort(name_of, kind="stable")
        new_id, features = np.argsort(order), list(pairs)
        return cls(
            list(labels),
            [features[i] for i in order.tolist()],
            name_of[order],
            new_id[usual],
            order < given,
            item_labels,
            items[kept],
            new_id[ids[kept]],
        )

    def testable(self, feature_values: Mapping[Any, Iterable[Any]] | None) -> Bools:
        """Which features a binary tree may test: those of `feature_values`, or else those given."""
        if feature_values is None:
            return self.is_given
        allowed = {(name, value) for name in feature_values for value in feature_values[name]}
        return np.array([feature in allowed for feature in self.features], bool)


def encoded(
    labeled: Iterable[Any], pairs: Vocabulary[Any], labels: Vocabulary[Hashable]
) -> tuple[Ints, Ints, Ints]:
    """Each item's label, and for each (name, value) pair of the data its item and its id."""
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
    lengths = np.concatenate([np.diff(batch.offsets) for batch in batches])
    items = row_numbers(np.append(0, lengths.cumsum()))
    return int_array(label_ids), items, np.concatenate([batch.ids for batch in batches])
