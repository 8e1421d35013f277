"""A stream in lists of about one size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")


def in_batches(
    items: Iterable[_Item], size_of: Callable[[_Item], int], size: int
) -> Iterator[list[_Item]]:
    """Lists that end once they reach `size`. An item counts as one more than its own size.

    >>> list(in_batches(["ab", "c", "", "def", "g"], len, 5))
    [['ab', 'c'], ['', 'def'], ['g']]
    """
    batch, filled = [], 0
    for item in items:
        batch.append(item)
        if (filled := filled + size_of(item) + 1) >= size:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch
