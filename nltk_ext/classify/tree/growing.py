"""Growing a tree from the root, one depth at a time, with NLTK's rules for when to stop."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.classify.tree.examples import Examples
from nltk_ext.classify.tree.stumps import NO_TEST, LabelCounts, best_features, best_names
from nltk_ext.core.arrays import Bools, Ints

NO_PARENT = -1


class Cutoffs(NamedTuple):
    """A node is split only if its entropy is above the first, and its parent passes the others."""

    entropy: float
    depth: float
    support: float


class Node(NamedTuple):
    """A node as plain values. Nodes are numbered from the root, and a parent comes first."""

    parent: int
    branch: tuple[Any, ...]  # (the value that leads here,), or () for the default branch
    label: Any
    name: Any  # of the feature that it tests; None for a leaf
    support: tuple[Any, ...]  # how many items came here, their commonest label, and its count


def grow(
    data: Examples, cutoffs: Cutoffs, testable: Bools | None, majority: bool
) -> Iterator[Node]:
    """The nodes of the tree. With `testable`, it is binary and tests only those features.

    :param majority: give every node its commonest label, and not only the leaves.
    """
    labels, nodes = data.item_labels, np.zeros(len(data.item_labels), np.int64)  # of each item
    items, features = data.entry_items, data.entry_features  # of each entry
    parents, branches = np.array([NO_PARENT]), [tuple[Any, ...]()]  # of each node
    may_split, first, depth = np.array([True]), 0, 0
    names = [data.features[usual][0] for usual in data.usual.tolist()]
    label_names = np.fromiter(data.labels, object)
    while len(nodes):
        totals = LabelCounts.of(nodes, labels)
        if depth:
            may_split &= totals.entropies() > cutoffs.entropy
        is_open = may_split[nodes[items]]
        items, features = items[is_open], features[is_open]
        tests = _tests(data, totals, nodes, items, features, testable)
        tested = tests if testable is None else np.append(data.name_of, NO_TEST)[tests]
        sizes, tops = totals.sizes(), totals.offsets[:-1]
        last = np.zeros(len(sizes), np.int64)
        np.maximum.at(last, nodes, np.arange(len(nodes)))
        commonest = totals.labels[tops]
        answers = np.where((tested == NO_TEST) | majority, commonest, labels[last])
        yield from map(
            Node,
            parents.tolist(),
            branches,
            label_names[answers],
            [None if name == NO_TEST else names[name] for name in tested.tolist()],
            zip(sizes.tolist(), label_names[commonest], totals.counts[tops].tolist(), strict=True),
        )

        # Only the items of nodes that test something go on, each down the branch of its value.
        goes_on = tested[nodes] != NO_TEST
        labels, nodes = labels[goes_on], nodes[goes_on]
        items, features = (goes_on.cumsum() - 1)[items[goes_on[items]]], features[goes_on[items]]
        values, is_tested = (
            data.usual[tested[nodes]],
            data.name_of[features] == tested[nodes[items]],
        )
        values[items[is_tested]] = features[is_tested]
        default = len(data.features)
        if testable is not None:
            values[values != tests[nodes]] = default
        children, nodes = np.unique(nodes * (default + 1) + values, return_inverse=True)
        parents, values = np.divmod(children, default + 1)
        branches = [
            () if value == default else data.features[value][1:] for value in values.tolist()
        ]
        depth += 1
        may_split = (sizes[parents] > cutoffs.support) & (depth < cutoffs.depth)
        parents, first = parents + first, first + len(sizes)


def _tests(
    data: Examples,
    totals: LabelCounts,
    nodes: Ints,
    items: Ints,
    features: Ints,
    testable: Bools | None,
) -> Ints:
    """The best name for each node, or in a binary tree the best feature."""
    if not len(items):
        return np.full(len(totals.offsets) - 1, NO_TEST)
    entries = nodes[items], totals.ranks[items], features
    if testable is None:
        return best_names(totals, *entries, data.name_of)
    return best_features(totals, *entries, data.usual[data.name_of], testable)
