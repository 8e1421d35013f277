"""A cache that is as quick as a dict for what it already has."""

import sys
from collections.abc import Callable, Hashable


class Memo[Key: Hashable, Value](dict[Key, Value]):
    """A dict that asks a function for what it lacks.

    :param most: once it has so many answers, it forgets them all, so that its memory is bounded.

    >>> Memo(len)["word"]
    4
    """

    def __init__(self, work_out: Callable[[Key], Value], most: int = sys.maxsize) -> None:
        self._work_out, self._most = work_out, most

    def __missing__(self, key: Key) -> Value:
        if len(self) >= self._most:
            self.clear()
        self[key] = value = self._work_out(key)
        return value
