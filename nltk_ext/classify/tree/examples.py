"""Training data for a decision tree, as arrays."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.classify.features.featuresets import encoded_featuresets
from nltk_ext.core.arrays import Bools, Ints, int_array, row_numbers
from nltk_ext.core.vocabulary import Vocabulary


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
        item_labels, (ids, _, offsets) = encoded_featuresets(labeled, pairs, labels)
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
            row_numbers(offsets)[kept],
            new_id[ids[kept]],
        )

    def testable(self, feature_values: Mapping[Any, Iterable[Any]] | None) -> Bools:
        """Which features a binary tree may test: those of `feature_values`, or else those given."""
        if feature_values is None:
            return self.is_given
        allowed = {(name, value) for name in feature_values for value in feature_values[name]}
        return np.array([feature in allowed for feature in self.features], bool)
