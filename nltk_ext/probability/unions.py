"""Counting the different samples that several distributions have seen between them.

Each context of an interpolated model needs this number. A context has a few samples of its own and
shares one large unigram distribution with all the others, so the large ones are never listed again.
"""

from collections.abc import Collection, Hashable, Iterable, Set

from nltk.probability import ProbDistI

from nltk_ext.probability.base import CountedProbDist

_FEW = 32  # so few samples are quicker to go through again than to cache


class UnionSizes:
    """Caches its results by `id(dist)`, and holds each `dist` so that its id is not reused."""

    def __init__(self) -> None:
        self._sets: dict[int, tuple[set[Hashable], ProbDistI]] = {}
        self._sizes: dict[tuple[int, ...], tuple[int, list[ProbDistI]]] = {}

    def own_samples(self, dist: ProbDistI) -> Collection[Hashable]:
        """The samples of `dist`, without those of its backoff, as a set or a dict."""
        if isinstance(dist, CountedProbDist):
            return dist._seen_probs()
        if id(dist) in self._sets:
            return self._sets[id(dist)][0]
        if isinstance(samples := dist.samples(), Set):
            return samples
        if len(distinct := set(samples)) > _FEW:
            self._sets[id(dist)] = distinct, dist
        return distinct

    def size(self, dists: Iterable[ProbDistI]) -> int:
        """How many different samples are the own samples of any of `dists`."""
        distinct = {id(dist): dist for dist in dists}.values()
        return self._size(sorted(distinct, key=lambda dist: len(self.own_samples(dist))))

    def _size(self, smallest_first: list[ProbDistI]) -> int:
        if found := self._sizes.get(key := tuple(map(id, smallest_first))):
            return found[0]
        samples, *larger = map(self.own_samples, smallest_first)
        if not larger:
            return len(samples)
        new: Collection[Hashable] = samples
        for others in larger:
            new = [sample for sample in new if sample not in others]
        size = len(new) + self._size(smallest_first[1:])
        if len(samples) > _FEW:
            self._sizes[key] = size, smallest_first
        return size
