"""Dividing data at random, but the same way for the same seed on every machine."""

import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Bools, Ints, int_array
from nltk_ext.core.checks import check_iterable, non_negative, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.evaluate.copies import copy_keys, count_copies

Keys = Iterable[Hashable]  # one for each item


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
    """Training, dev-test and test parts, each in the data's own order.

    :param dev: a share below 1, or a number of items. So is `test`, which `dev` has no effect on.
    :param stratify: give each part its share of each label. By default that is done if the data
        is (document, label) pairs. It may also be a list with a key for each item, such as a genre.
    :param groups: for each item its document, speaker or the like. A group stays in one part, and
        `dev` and `test` then count groups. By default, the copies of a text are a group.

    >>> split_data(range(20), dev=0.25, test=2)
    <Split: 13 train, 5 dev, 2 test>
    """
    items = listed(data)
    deck = Deck(items, stratify, groups, seed)
    if groups is None:
        deck = deck.with_copies_together(
            items, seed, lambda own: own.size_of(test, "test") + own.size_of(dev, "dev") < len(own)
        )
    sizes = deck.size_of(test, "test"), deck.size_of(dev, "dev")
    if sum(sizes) >= len(deck):
        raise InvalidValueError(
            f"dev and test take {sum(sizes)} of {len(deck)} {deck.unit}, leaving none to train on"
        )
    in_test, in_dev = map(deck.draw, sizes)
    parts = ~(in_test | in_dev), in_dev, in_test
    return Split(*(pick(items, np.flatnonzero(part)) for part in parts))


class Deck:
    """The groups, shuffled and then sorted by label, so that even steps meet each label fairly."""

    def __init__(
        self, items: list[Any], stratify: bool | Keys | None, groups: Keys | None, seed: int
    ) -> None:
        self.unit = "items" if groups is None else "groups"
        self._group_of = units_of(groups, len(items))
        self._count = int(self._group_of.max()) + 1
        strata = _strata(items, stratify)
        self._strata = strata if groups is None else _commonest(strata, self._group_of)
        shuffled = random_state(seed).permutation(self._count)
        self._cards: Ints = shuffled[np.argsort(self._strata[shuffled], kind="stable")]

    def with_copies_together(
        self, items: list[Any], seed: int, fits: Callable[["Deck"], bool]
    ) -> "Deck":
        """The deck in which texts with the same tokens are a group, if that `fits` the job."""
        keys = copy_keys(items)
        if keys is None or len(set(keys)) == len(items):
            return self
        if fits(deck := Deck(items, self._strata, keys, seed)):
            return deck
        warnings.warn(
            f"the {len(items):,} texts are copies of only {len(deck)}, which are too few to keep "
            "apart, so models will be tested on copies of their training texts",
            stacklevel=3,
        )
        return self

    def __len__(self) -> int:
        return len(self._cards)

    def size_of(self, size: float, name: str) -> int:
        """A share of all the groups or a number of them, as a number. A share gets at least 1."""
        if 0 < non_negative(size, name) < 1:
            return max(round(size * self._count), 1)
        if isinstance(size, float) and size:
            raise InvalidValueError(
                f"{name} is a share below 1 or a whole number of {self.unit}, not {size!r}"
            )
        return whole_number(size, name)

    def draw(self, count: int) -> Bools:
        """Take `count` groups out of the deck. Tells for each item whether it was taken."""
        places = (2 * np.arange(count) + 1) * len(self) // (2 * count or 1)
        taken = np.zeros(self._count, bool)
        taken[self._cards[places]] = True
        self._cards = np.delete(self._cards, places)
        return taken[self._group_of]

    def deal(self, folds: int) -> Ints:
        """Each item's fold, or −1 if it was drawn."""
        fold_of = np.full(self._count, -1)
        fold_of[self._cards] = np.arange(len(self)) % folds
        return fold_of[self._group_of]

    def interleaved(self) -> Ints:
        """The groups in an order of which every beginning has its share of each label."""
        strata = self._strata[self._cards]
        ranks = np.arange(len(self)) - strata.searchsorted(strata)
        return self._cards[np.argsort(ranks / np.bincount(strata)[strata], kind="stable")]


def random_state(seed: int) -> np.random.RandomState:
    """The one generator of NumPy's whose numbers will never change."""
    if (checked := whole_number(seed, "seed")) >= 2**32:
        raise InvalidValueError(f"seed must be below 2**32, not {seed}")
    return np.random.RandomState(checked)


def listed(data: Any, name: str = "the data") -> list[Any]:
    """The items of `data`, read once. There must be some."""
    if isinstance(data, Split):
        raise InvalidTypeError(f"{name} is a Split; pass one of its parts, such as its dev")
    if hasattr(data, "columns"):
        raise InvalidTypeError(f"{name} is a table; pass its columns, as in zip(texts, labels)")
    check_iterable(data, f"{name} must be a list", but_not=str | bytes | Mapping | Set)
    # Without iter, a corpus view would be read twice: first to learn its length.
    items: list[Any] = data.tolist() if hasattr(data, "tolist") else list(iter(data))
    if not items:
        raise InvalidValueError(f"{name} is empty, or is an iterator that was already used")
    return items


def pick(items: list[Any], places: Ints) -> list[Any]:
    """The items at `places`."""
    return [*map(items.__getitem__, places.tolist())]


def units_of(groups: Keys | None, count: int) -> Ints:
    """Each item's group as a number. Without `groups`, each item is one."""
    return np.arange(count) if groups is None else numbered(groups, count, "groups")


def numbered(keys: Keys, count: int, name: str, ids: Vocabulary[Any] | None = None) -> Ints:
    """`count` keys, numbered as first met."""
    if len(own := listed(keys, name)) != count:
        raise InvalidValueError(
            f"{name} must have one entry for each of {count:,} items, not {len(own):,}"
        )
    try:
        return int_array([*(Vocabulary() if ids is None else ids).ids(own)])
    except TypeError as error:
        raise InvalidTypeError(f"{name} must hold strings, numbers or the like ({error})") from None


def _strata(items: list[Any], stratify: bool | Keys | None) -> Ints:
    if not isinstance(stratify, bool | None):
        return numbered(stratify, len(items), "stratify")
    if stratify is not False and all(issubclass(t, tuple | list) for t in set(map(type, items))):
        labels = list(map(itemgetter(1), items)) if set(map(len, items)) == {2} else []
        if labels and all(issubclass(t, Hashable) for t in set(map(type, labels))):
            return numbered(labels, len(items), "the labels")
    if stratify:
        raise InvalidTypeError(
            "stratify=True needs (document, label) pairs; for other data, give a key for each item"
        )
    return np.zeros(len(items), np.int64)


def _commonest(strata: Ints, group_of: Ints) -> Ints:
    """Each group's commonest stratum."""
    width = int(strata.max()) + 1
    cells, counts = np.unique(group_of * width + strata, return_counts=True)
    groups, own = np.divmod(cells[np.lexsort((-counts, cells // width))], width)
    commonest: Ints = own[np.unique(groups, return_index=True)[1]]
    return commonest
