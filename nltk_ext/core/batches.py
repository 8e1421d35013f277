"""Cutting a stream into batches of about equal size."""

from collections.abc import Callable, Iterable, Iterator


def in_batches[Item](
    items: Iterable[Item], size_of: Callable[[Item], int], size: int
) -> Iterator[list[Item]]:
    """The items in lists, each of which ends once its items' sizes add up to `size`.

    Every item counts as one more than its `size_of`, so that empty items fill a batch too.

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
