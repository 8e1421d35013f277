"""Dividing data into training, development and test parts, by stratified random sampling.

A seed gives the same parts on every machine.
"""

import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.classify.features.tables import as_pairs, is_data_frame
from nltk_ext.core.arrays import Bools, Ints, int_array
from nltk_ext.core.checks import check_iterable, non_negative, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.evaluate.copies import copy_keys, count_copies

type Keys = Iterable[Hashable]  # one for each item, such as its label, genre, author or fold


class Split(NamedTuple):
    """Learn from `train`, make every choice on `dev`, and look at `test` once, at the end."""

    train: list[Any]
    dev: list[Any]
    test: list[Any]

    def copies_in_test(self) -> int:
        """How many of the test part's texts or sentences the training part has too."""
        return count_copies(self.train, self.test)

    def __repr__(self) -> str:
        return "<Split: {:,} train, {:,} dev, {:,} test>".format(*map(len, self))


def split_data(
    data: Iterable[Any],
    dev: float = 0.1,
    test: float = 0.1,
    *,
    stratify: bool | Keys | None = None,
    groups: Keys | None = None,
    seed: int = 0,
) -> Split:
    """Divide data at random into training, development and test parts, each in the data's order.

    :param dev: a share below 1, or a number of items. So is `test`, which `dev` has no effect on.
    :param stratify: give each part its share of each label. By default that is done if the data
        is (document, label) pairs. It may also be a list with a key for each item, such as a genre.
    :param groups: for each item its document, speaker or the like. A group stays in one part, and
        `dev` and `test` then count groups. By default, the copies of a text are a group.

    >>> split_data(range(20), dev=0.25, test=2)
    <Split: 13 train, 5 dev, 2 test>
    """

    def sizes(sampler: StratifiedSampler) -> tuple[int, int]:
        return sampler.sample_size(test, "test"), sampler.sample_size(dev, "dev")

    items = as_list(data)
    sampler = StratifiedSampler(items, stratify, groups, seed)
    if groups is None:
        sampler = sampler.with_copies_grouped(lambda grouped: sum(sizes(grouped)) < len(grouped))
    if (held_out := sum(sizes(sampler))) >= len(sampler):
        raise InvalidValueError(
            f"dev and test take {held_out} of {len(sampler)} {sampler.noun}, "
            "leaving none to train on"
        )
    in_test, in_dev = map(sampler.sample, sizes(sampler))
    parts = ~(in_test | in_dev), in_dev, in_test
    return Split(*(select(items, np.flatnonzero(part)) for part in parts))


class StratifiedSampler:
    """Takes samples and makes folds, so that each has its share of every stratum.

    A stratum is the items with one label, or with one key of `stratify`. What is sampled is whole
    groups; without `groups`, each item is a group. The groups are shuffled and then sorted by
    stratum, so evenly spaced positions in that order meet each stratum in proportion to its size.
    Sampling is without replacement, and `len` is the number of groups that remain.
    """

    def __init__(
        self, items: list[Any], stratify: bool | Keys | None, groups: Keys | None, seed: int
    ) -> None:
        self.noun = "items" if groups is None else "groups"  # for error messages
        self._items, self._seed = items, seed
        self._group_of = group_ids(groups, len(items))
        self._group_count = int(self._group_of.max()) + 1
        strata = _stratum_ids(items, stratify)
        self._strata = strata if groups is None else _commonest_strata(strata, self._group_of)
        shuffled = random_state(seed).permutation(self._group_count)
        self._remaining: Ints = shuffled[np.argsort(self._strata[shuffled], kind="stable")]

    def __len__(self) -> int:
        return len(self._remaining)

    def sample(self, size: int) -> Bools:
        """Remove a sample of `size` groups, and tell for each item whether it is in the sample."""
        # Cut the order into `size` equal stretches, and take the middle of each.
        positions = (2 * np.arange(size) + 1) * len(self) // (2 * size or 1)
        is_sampled = np.zeros(self._group_count, bool)
        is_sampled[self._remaining[positions]] = True
        self._remaining = np.delete(self._remaining, positions)
        return is_sampled[self._group_of]

    def assign_folds(self, k: int) -> Ints:
        """Each item's fold, from 0 to k − 1. An item that is already in a sample gets −1."""
        fold_of = np.full(self._group_count, -1)
        fold_of[self._remaining] = np.arange(len(self)) % k
        return fold_of[self._group_of]

    def stratified_order(self) -> Ints:
        """The groups in such an order that the first n are a stratified sample, for every n."""
        strata = self._strata[self._remaining]
        ranks = np.arange(len(self)) - strata.searchsorted(strata)  # within each stratum
        return self._remaining.take(np.argsort(ranks / np.bincount(strata)[strata], kind="stable"))

    def sample_size(self, size: float, name: str) -> int:
        """The number of groups that a user's share or number asks for. A share gets at least 1."""
        if 0 < non_negative(size, name) < 1:
            return max(round(size * self._group_count), 1)
        if isinstance(size, float) and size:
            raise InvalidValueError(
                f"{name} is a share below 1 or a whole number of {self.noun}, not {size!r}"
            )
        return whole_number(size, name)

    def with_copies_grouped(
        self, has_enough_groups: Callable[[StratifiedSampler], bool]
    ) -> StratifiedSampler:
        """A sampler that keeps the copies of a text together, unless that leaves too few groups."""
        keys = copy_keys(self._items)
        if keys is None or len(set(keys)) == len(keys):
            return self
        grouped = StratifiedSampler(self._items, self._strata, keys, self._seed)
        if has_enough_groups(grouped):
            return grouped
        warnings.warn(
            f"the {len(keys):,} texts are copies of only {len(grouped)}, which are too few to keep "
            "apart, so models will be tested on copies of their training texts",
            stacklevel=3,
        )
        return self


def _stratum_ids(items: list[Any], stratify: bool | Keys | None) -> Ints:
    """Each item's stratum. Unless keys are given, that is its label if it has one, or else 0."""
    if not isinstance(stratify, bool | None):
        return key_ids(stratify, len(items), "stratify")
    if stratify is not False and all(issubclass(t, tuple | list) for t in set(map(type, items))):
        labels = list(map(itemgetter(1), items)) if set(map(len, items)) == {2} else []
        if labels and all(issubclass(t, Hashable) for t in set(map(type, labels))):
            return key_ids(labels, len(items), "the labels")
    if stratify:
        raise InvalidTypeError(
            "stratify=True needs (document, label) pairs; for other data, give a key for each item"
        )
    return np.zeros(len(items), np.int64)


def _commonest_strata(strata: Ints, group_of: Ints) -> Ints:
    """For each group, the stratum that most of its items are in."""
    width = int(strata.max()) + 1
    pairs, counts = np.unique(group_of * width + strata, return_counts=True)
    # Sort the (group, stratum) pairs by group and then by falling count; keep each group's first.
    groups, ranked = np.divmod(pairs[np.lexsort((-counts, pairs // width))], width)
    commonest: Ints = ranked[np.unique(groups, return_index=True)[1]]
    return commonest


def random_state(seed: int) -> np.random.RandomState:
    """NumPy's legacy generator, the only one whose numbers will stay the same in every version."""
    if (checked := whole_number(seed, "seed")) >= 2**32:
        raise InvalidValueError(f"seed must be below 2**32, not {seed}")
    return np.random.RandomState(checked)


def as_list(data: Any, name: str = "the data") -> list[Any]:
    """Read a user's data once, into a list that is not empty. `name` is for error messages."""
    if isinstance(data, Split):
        raise InvalidTypeError(f"{name} is a Split; pass one of its parts, such as its dev")
    if is_data_frame(data) and name in ("the data", "train", "dev"):
        data = as_pairs(data)
    if hasattr(data, "columns"):
        raise InvalidTypeError(f"{name} is a table; pass its columns, as in zip(texts, labels)")
    check_iterable(data, f"{name} must be a list", but_not=str | bytes | Mapping | Set)
    # Without iter, a corpus view would be read twice: first to learn its length.
    items: list[Any] = data.tolist() if hasattr(data, "tolist") else list(iter(data))
    if not items:
        raise InvalidValueError(f"{name} is empty, or is an iterator that was already used")
    return items


def select(items: list[Any], indices: Ints) -> list[Any]:
    """The items at `indices`."""
    return [*map(items.__getitem__, indices.tolist())]


def group_ids(groups: Keys | None, count: int) -> Ints:
    """The id of the group of each of `count` items. Without `groups`, each item is a group."""
    return np.arange(count) if groups is None else key_ids(groups, count, "groups")


def key_ids(keys: Keys, count: int, name: str, vocabulary: Vocabulary[Any] | None = None) -> Ints:
    """Check that there is a key for each of `count` items, and give the keys ids from 0."""
    if len(keys := as_list(keys, name)) != count:
        raise InvalidValueError(
            f"{name} must have one entry for each of {count:,} items, not {len(keys):,}"
        )
    try:
        return int_array([*(Vocabulary() if vocabulary is None else vocabulary).ids(keys)])
    except TypeError as error:
        raise InvalidTypeError(f"{name} must hold strings, numbers or the like ({error})") from None
