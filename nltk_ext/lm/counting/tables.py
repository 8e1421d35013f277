"""Copies of the counts as NLTK's tables.

Code for NLTK asks for one table again and again, so a copy is kept. It reports the first change to
it, and is then left to whoever changed it.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import compress, pairwise
from typing import Any

import numpy as np
from nltk.probability import ConditionalFreqDist, FreqDist

from nltk_ext.lm.counting.trie import Trie

OnChange = Callable[[], object]


def _reporting(name: str) -> Callable[..., Any]:
    def change(self: "_Watched", /, *args: Any, **kwargs: Any) -> Any:
        self.report_change()
        return getattr(super(_Watched, self), name)(*args, **kwargs)

    return change


class _Watched:
    """For a dict that calls `on_change` before it is first changed."""

    on_change: OnChange | None = None

    def report_change(self) -> None:
        if on_change := vars(self).pop("on_change", None):
            on_change()


for _name in "__setitem__ __delitem__ __ior__ clear pop popitem setdefault update".split():
    setattr(_Watched, _name, _reporting(_name))


class _Followers(_Watched, FreqDist):
    @classmethod
    def of(cls, words: Iterable[str], counts: Iterable[int], on_change: OnChange) -> "_Followers":
        found = cls.__new__(cls)  # far quicker than a FreqDist's own methods
        dict.update(found, zip(words, counts, strict=True))
        found._N, found.on_change = None, on_change
        return found


class _Table(_Watched, ConditionalFreqDist):
    def __missing__(self, context: Any) -> FreqDist:
        # Asking is no change, so a new context joins the table only when it gets a count.
        empty: FreqDist = _Followers.of((), (), lambda: self.setdefault(context, empty))
        return empty


def followers(trie: Trie, names: list[str], n: int, nodes: slice, on_change: OnChange) -> FreqDist:
    """The last words of a stretch of nodes of order `n`, with their counts."""
    if nodes.start == nodes.stop:
        return _Followers.of((), (), on_change)
    first = trie.starts[n - 1]
    counts = trie.counts[n - 1][nodes.start - first : nodes.stop - first]
    seen = trie.words(nodes)[counts > 0].tolist()
    return _Followers.of(map(names.__getitem__, seen), counts[counts > 0].tolist(), on_change)


def table_of_order(
    trie: Trie, names: list[str], n: int, on_change: OnChange
) -> ConditionalFreqDist:
    """The followers of each context of n − 1 words."""
    table = _Table()  # type: ignore[no-untyped-call]
    table.on_change = on_change
    if 1 < n <= trie.depth:
        nodes = np.flatnonzero(trie.counts[n - 1]) + trie.starts[n - 1]
        contexts, firsts = np.unique(trie.parents(nodes), return_index=True)
        words = [names[word] for word in trie.words(nodes).tolist()]
        counts = list(compress(own := trie.counts[n - 1].tolist(), own))
        bounds = pairwise([*firsts.tolist(), len(nodes)])
        add = partial(dict.__setitem__, table)
        for ids, (a, b) in zip(trie.rows(contexts, n - 1).tolist(), bounds, strict=True):
            context = tuple(map(names.__getitem__, ids))
            add(context, _Followers.of(words[a:b], counts[a:b], on_change))
    return table
