"""Choosing what to test, for all the nodes of one depth at once.

A stump sends each item down one branch, and each branch answers with its commonest label. As in
NLTK, the best stump is the one that is right most often:

    right(stump) = Σ over its branches of max over the labels of C(branch, label)
"""

from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Bools, Ints

NO_TEST = -1


class LabelCounts(NamedTuple):
    """C(node, label) for the labels that a node has, with each node's commonest label first.

    Of two equally common labels the one that came first wins, as in `FreqDist.max`.

    :ivar offsets: node i has the cells from `offsets[i]` to `offsets[i + 1]`.
    :ivar ranks: for each item, the place of its label among the cells of its node.
    """

    offsets: Ints
    labels: Ints
    counts: Ints
    ranks: Ints

    @classmethod
    def of(cls, nodes: Ints, labels: Ints) -> LabelCounts:
        """Count the items, given the node and the label of each. No node is empty."""
        width = labels.max() + 1
        keys, first, cells, counts = np.unique(nodes * width + labels, True, True, True)
        order = np.lexsort((first, -counts, keys // width))
        offsets = np.append(_starts(keys // width), len(keys))
        ranks = np.argsort(order)[cells] - offsets[nodes]
        return cls(offsets, keys[order] % width, counts[order], ranks)

    def sizes(self) -> Ints:
        """How many items each node has."""
        return np.add.reduceat(self.counts, self.offsets[:-1])

    def entropies(self) -> Any:
        """H = −Σ P(label) × log₂ P(label), for each node."""
        P = self.counts / self.sizes().repeat(np.diff(self.offsets))
        return -np.add.reduceat(P * np.log2(P), self.offsets[:-1])


class _Split(NamedTuple):
    """Ways to part a node's items in two: those that have an entry with some key, and the rest."""

    nodes: Ints
    keys: Ints
    right_inside: Ints  # how many have the commonest label among those with the key
    right_outside: Ints  # the same among the rest


def best_names(
    totals: LabelCounts, nodes: Ints, ranks: Ints, features: Ints, name_of: Ints
) -> Ints:
    """For each node, the name whose values make the best branches.

    :param nodes: the node of each entry, `ranks` its label's rank, and `features` its feature.
    """
    by_value = _split(totals, nodes, ranks, features)
    by_name = _split(totals, nodes, ranks, name_of[features])
    firsts = _starts(by_value.nodes * len(name_of) + name_of[by_value.keys])
    # The items outside all of a name's entries are those with its usual value.
    right = np.add.reduceat(by_value.right_inside, firsts) + by_name.right_outside
    return _best(totals, by_name.nodes, by_name.keys, right)


def best_features(
    totals: LabelCounts,
    nodes: Ints,
    ranks: Ints,
    features: Ints,
    usual_of: Ints,
    testable: Bools,
) -> Ints:
    """As `best_names`, for stumps with two branches: one feature, and all the others of its name.

    :param usual_of: for each feature, the usual one of its name.
    """
    splits = (_split(totals, nodes, ranks, keys) for keys in (features, usual_of[features]))
    both = _Split(*map(np.concatenate, zip(*splits, strict=True)))
    nodes, keys, inside, outside = (column[testable[both.keys]] for column in both)
    return _best(totals, nodes, keys, inside + outside)


def _split(totals: LabelCounts, nodes: Ints, ranks: Ints, keys: Ints) -> _Split:
    key_count, rank_count = keys.max() + 1, ranks.max() + 1
    cells, inside = np.unique((nodes * key_count + keys) * rank_count + ranks, return_counts=True)
    groups, ranks = np.divmod(cells, rank_count)
    starts = _starts(groups)
    nodes, keys = np.divmod(groups[starts], key_count)
    outside = totals.counts[totals.offsets[groups // key_count] + ranks] - inside
    # A label with no cell in a group lies wholly outside it. The commonest such label is at the
    # first rank that the group skips.
    places = np.arange(len(cells)) - starts.repeat(np.diff(starts, append=len(cells)))
    skipped = totals.offsets[nodes] + np.add.reduceat(ranks == places, starts)
    untouched = totals.counts.take(skipped, mode="clip") * (skipped < totals.offsets[nodes + 1])
    right_outside = np.maximum(np.maximum.reduceat(outside, starts), untouched)
    return _Split(nodes, keys, np.maximum.reduceat(inside, starts), right_outside)


def _best(totals: LabelCounts, nodes: Ints, tests: Ints, right: Ints) -> Ints:
    """Each node's best test, the first if there is a tie. It is NO_TEST if a leaf does as well."""
    most = totals.counts[totals.offsets[:-1]]
    is_better = right > most[nodes]
    np.maximum.at(most, nodes, right)
    wins = is_better & (right == most[nodes])
    best = np.full(len(most), unset := np.iinfo(np.int64).max)
    np.minimum.at(best, nodes[wins], tests[wins])
    return np.where(best == unset, NO_TEST, best)


def _starts(sorted_keys: Ints) -> Ints:
    """Where each run of equal keys starts."""
    return np.flatnonzero(np.diff(sorted_keys, prepend=-1))
