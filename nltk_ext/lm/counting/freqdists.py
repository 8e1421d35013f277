"""The counts in a trie, copied into NLTK's FreqDist and ConditionalFreqDist.

Code that was written for NLTK reads `lm.counts[2]` or `lm.counts.unigrams` inside its loops, so a
copy is cached. A user may change that copy, and the next reader must not see the change. So the
copies are subclasses that call `on_change`, which drops them from the cache.
"""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from nltk.probability import ConditionalFreqDist, FreqDist

from nltk_ext.lm.counting.trie import Trie

type OnChange = Callable[[], object]


class _CachedCopy:
    """A base for a dict that calls `on_change` before it is first changed."""

    on_change: OnChange | None = None

    def _before_change(self) -> Any:
        """Report the change, and return the object whose method will make it."""
        if on_change := vars(self).pop("on_change", None):
            on_change()
        return super()

    def __setitem__(self, key: Any, value: Any) -> None:
        self._before_change().__setitem__(key, value)

    def __delitem__(self, key: Any) -> None:
        self._before_change().__delitem__(key)

    def __ior__(self, other: Any) -> Any:
        return self._before_change().__ior__(other)

    def update(self, /, *args: Any, **kwargs: Any) -> None:
        self._before_change().update(*args, **kwargs)

    def setdefault(self, key: Any, default: Any = None) -> Any:
        return self._before_change().setdefault(key, default)

    def pop(self, *args: Any) -> Any:
        return self._before_change().pop(*args)

    def popitem(self) -> Any:
        return self._before_change().popitem()

    def clear(self) -> None:
        self._before_change().clear()


class _CachedFreqDist(_CachedCopy, FreqDist):
    @classmethod
    def of(cls, words: Iterable[str], counts: Iterable[int], on_change: OnChange) -> FreqDist:
        freqdist = cls()
        dict.update(freqdist, zip(words, counts, strict=True))  # far quicker than its own update
        freqdist.on_change = on_change
        return freqdist


class _CachedConditionalFreqDist(_CachedCopy, ConditionalFreqDist):
    def __missing__(self, context: Any) -> FreqDist:
        # Reading must not change the table, so a new context joins it only when it gets a count.
        empty: FreqDist = _CachedFreqDist.of((), (), lambda: self.setdefault(context, empty))
        return empty


def followers(trie: Trie, names: list[str], n: int, nodes: slice, on_change: OnChange) -> FreqDist:
    """The last words of some nodes of order `n`, with their counts. `names` has each id's word."""
    if nodes.start == nodes.stop:
        return _CachedFreqDist.of((), (), on_change)
    first = trie.starts[n - 1]
    counts = trie.counts[n - 1][nodes.start - first : nodes.stop - first]
    seen = trie.words(nodes)[counts > 0].tolist()
    return _CachedFreqDist.of(map(names.__getitem__, seen), counts[counts > 0].tolist(), on_change)


def table_of_order(
    trie: Trie, names: list[str], n: int, on_change: OnChange
) -> ConditionalFreqDist:
    """For each context of n − 1 words, the counts of the words that followed it."""
    table = _CachedConditionalFreqDist()  # type: ignore[no-untyped-call]
    if 1 < n <= trie.depth:
        seen = np.flatnonzero(trie.counts[n - 1])
        nodes, counts = seen + trie.starts[n - 1], trie.counts[n - 1][seen].tolist()
        contexts, firsts = np.unique(trie.parents(nodes), return_index=True)
        words = [names[word] for word in trie.words(nodes).tolist()]
        bounds = pairwise([*firsts.tolist(), len(nodes)])
        for ids, (a, b) in zip(trie.rows(contexts, n - 1).tolist(), bounds, strict=True):
            context = tuple(map(names.__getitem__, ids))
            table[context] = _CachedFreqDist.of(words[a:b], counts[a:b], on_change)
    table.on_change = on_change
    return table
