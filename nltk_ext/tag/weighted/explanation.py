"""The weighted constraints on one word, in words."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.table import Table
from nltk_ext.tag.decoding.lattice import Lattice
from nltk_ext.tag.decoding.viterbi import NO_TAG, key_of
from nltk_ext.tag.decoding.weights import Weights
from nltk_ext.tag.weighted.features import (
    AFFIXES,
    FAMILIARITIES,
    FAMILIARITY,
    LONGEST,
    MAIN_READING,
    SPELT,
    Speller,
    Traits,
)
from nltk_ext.tag.weighted.scoring import MOST_CONTEXTS, itemise
from nltk_ext.tag.weighted.templates import TEMPLATES, Test

_SEQUENCES = ((-1, 0), (0, 1), (-2, -1, 0), (-1, 0, 1), (0, 1, 2))  # of tags, by their offsets
_EDGE = "(edge)"


class Vote(NamedTuple):
    """A context, with its weights for two tags."""

    context: str
    chosen: float
    rival: float
    lead: float


@dataclass
class Column:
    """Column `i` of a lattice whose scores are still log P(tag | word)."""

    words: list[str]
    names: list[str | None]  # of the tags and the boundary
    speller: Speller
    traits: Traits
    lattice: Lattice
    path: Ints
    i: int

    def explain(self, constraints: Weights, transitions: Weights, against: object) -> Table[Vote]:
        """The votes for the tag on the path, and for the tag `against` or else the runner-up."""
        weights = {
            self._name(cell): self._weights(cell, constraints, transitions)
            for cell in self._cells(self.i)
        }
        word, tag = self.words[self.i], self._name(self.path[self.i])
        chosen = weights.pop(tag)
        if against is not None and against not in list(weights):
            raise InvalidValueError(
                f"{against!r} is no rival of {tag!r} for {word!r}; its rivals are {list(weights)}"
            )
        if not weights:
            title = f"{word!r} is {tag}: the lexicon offers nothing else"
            return Table([], ("context", tag, "rival", "lead"), title)
        rival = (
            max(weights, key=lambda name: weights[name].sum()) if against is None else str(against)
        )
        found = zip(self._contexts(), chosen.tolist(), weights[rival].tolist(), strict=True)
        votes = [
            Vote(text, ours, theirs, ours - theirs)
            for text, ours, theirs in found
            if ours != theirs
        ]
        votes.sort(key=lambda vote: -abs(vote.lead))
        title = f"{word!r} is {tag}, not {rival}, by {math.fsum(vote.lead for vote in votes):.3g}"
        return Table(votes, ("context", tag, rival, "lead"), title)

    def _cells(self, i: int) -> range:
        return range(self.lattice.starts[i], self.lattice.starts[i + 1])

    def _name(self, cell: int) -> str:
        name: str | None = self.names[self.lattice.tags[cell]]
        return _EDGE if name is None else name

    def _weights(self, cell: int, constraints: Weights, transitions: Weights) -> Floats:
        """In the order of `_contexts`."""
        found, room = np.zeros(MOST_CONTEXTS + 1), np.empty(MOST_CONTEXTS, np.int64)
        itemise(self.lattice, self.traits, constraints, self.i, cell, room, found)
        keys = []
        for offsets in _SEQUENCES:
            tags = self.lattice.tags[[self.path[self.i + by] if by else cell for by in offsets]]
            keys.append(key_of(*[NO_TAG, *tags.tolist()][-3:]))
        return np.append(found, [transitions.get(key) for key in keys])

    def _contexts(self) -> list[str]:
        tests = [[f"({t.offset} {t.trait} {self._value(t)})" for t in own] for own in TEMPLATES]
        tests.append([f"the lexicon's odds; the word is {self._value(Test(0, 'familiarity'))}"])
        for offsets in _SEQUENCES:
            tests.append(
                [f"({by} tag {self._name(self.path[self.i + by])})" for by in offsets if by]
            )
        return list(map(" ".join, tests))

    def _value(self, test: Test) -> str:
        i = self.i + test.offset
        cells, scores = self._cells(i), self.lattice.scores
        if self.names[self.lattice.tags[cells[0]]] is None:
            return _EDGE
        if test.trait == "readings":
            main = [cell for cell in cells if scores[cell] - scores[cells[0]] >= MAIN_READING]
            return "/".join(sorted(map(self._name, main)))
        if test.trait == "likeliest":
            return self._name(cells[0])
        if test.trait == "familiarity":
            return FAMILIARITIES[int(self.traits[i, FAMILIARITY])]
        spelt = dict(zip(SPELT, self.speller.spelling(self.words[i]), strict=True))
        word = spelt["word"]
        spelt |= {trait: word[n:] if n < 0 else word[:n] for trait, n in AFFIXES.items()}
        if test.trait == "length":
            return str(len(word)) if len(word) < LONGEST else f"{LONGEST} or more"
        return f'"{spelt[test.trait]}"'
