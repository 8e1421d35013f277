"""Explaining one word's tag, by listing the features whose weights decided it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.table import Table
from nltk_ext.tag.decoding.lattice import Lattice, cells
from nltk_ext.tag.decoding.viterbi import NO_TAG, ngram_weight
from nltk_ext.tag.decoding.weight_table import WeightTable, weight_of
from nltk_ext.tag.weighted.features import (
    AFFIXES,
    COMMON,
    FAMILIARITIES,
    FAMILIARITY,
    LONGEST,
    MAIN_READING,
    SPELLING,
    AttributeExtractor,
    Attributes,
)
from nltk_ext.tag.weighted.scoring import extract_features, feature_space, lexicon_score, weight_key
from nltk_ext.tag.weighted.templates import FOR_ALL, FOR_FIELDS, TEMPLATES, Test

_SEQUENCES = ((-1, 0), (0, 1), (-2, -1, 0), (-1, 0, 1), (0, 1, 2))  # the n-grams that a tag is in
_EDGE = "(edge)"


class Vote(NamedTuple):
    """A feature in words, with its weights for the chosen tag and a rival, and their difference."""

    context: str
    chosen: float
    rival: float
    lead: float


@dataclass
class Explainer:
    """Explains the choice in column `i` of a lattice whose scores are still log P(tag | word)."""

    words: list[str]
    names: list[str | None]  # of the tags and the boundary
    extractor: AttributeExtractor
    attributes: Attributes
    lattice: Lattice
    path: Ints
    i: int

    def explain(
        self, weights: WeightTable, transitions: WeightTable, against: object
    ) -> Table[Vote]:
        """The votes for the tag on the path, and for the tag `against` or else the runner-up."""
        column = cells(self.lattice, self.i)
        terms = {self._name(cell): self._terms(cell, weights, transitions) for cell in column}
        word, tag = self.words[self.i], self._name(self.path[self.i])
        chosen = terms.pop(tag)
        if against is not None and against not in list(terms):
            raise InvalidValueError(
                f"{against!r} is no rival of {tag!r} for {word!r}; its rivals are {list(terms)}"
            )
        if not terms:
            title = f"{word!r} is {tag}: the lexicon offers nothing else"
            return Table([], ("context", tag, "rival", "lead"), title)
        rival = max(terms, key=lambda name: terms[name].sum()) if against is None else str(against)
        found = zip(self._descriptions(), chosen.tolist(), terms[rival].tolist(), strict=True)
        votes = [Vote(text, won, lost, won - lost) for text, won, lost in found if won != lost]
        votes.sort(key=lambda vote: -abs(vote.lead))
        title = f"{word!r} is {tag}, not {rival}, by {math.fsum(vote.lead for vote in votes):.3g}"
        return Table(votes, ("context", tag, rival, "lead"), title)

    def _name(self, cell: int) -> str:
        name: str | None = self.names[self.lattice.tags[cell]]
        return _EDGE if name is None else name

    def _terms(self, cell: int, weights: WeightTable, transitions: WeightTable) -> Floats:
        """The weights that make up the cell's score, in the order of `_descriptions`."""
        i, tag, features = self.i, self.lattice.tags[cell], feature_space(self.attributes)
        # The kernels' functions run as plain Python here, and their hashes overflow on purpose.
        with np.errstate(over="ignore"):
            count = extract_features(self.attributes, i, features)
            terms = [weight_of(weights, weight_key(feature, tag)) for feature in features[:count]]
            terms.append(lexicon_score(self.attributes, weights, i, self.lattice.scores[cell]))
            for offsets in _SEQUENCES:
                tags = [self.lattice.tags[self.path[i + by]] if by else tag for by in offsets]
                terms.append(ngram_weight(transitions, *[NO_TAG, *tags][-3:]))
        return np.array(terms)

    def _descriptions(self) -> list[str]:
        """Each feature in words: the templates, the lexicon's odds and the n-grams of tags."""
        templates = FOR_ALL if self.attributes[self.i, FAMILIARITY] == COMMON else TEMPLATES
        tests = [[*map(self._describe, template)] for template in templates]
        for field in range(self.extractor.fields):
            tests += [[self._describe(test, field) for test in each] for each in FOR_FIELDS]
        tests.append([f"the lexicon's odds; the word is {self._value(Test(0, 'familiarity'))}"])
        for offsets in _SEQUENCES:
            tests.append(
                [f"({by} tag {self._name(self.path[self.i + by])})" for by in offsets if by]
            )
        return list(map(" ".join, tests))

    def _describe(self, test: Test, field: int = 0) -> str:
        name = f"field {field + 1}" if test.attribute == "field" else test.attribute
        return f"({test.offset} {name} {self._value(test, field)})"

    def _value(self, test: Test, field: int = 0) -> str:
        """What the test found, worked out again since the attributes hold only hashes."""
        i = self.i + test.offset
        column, scores = cells(self.lattice, i), self.lattice.scores
        if self.names[self.lattice.tags[column[0]]] is None:
            return _EDGE
        if test.attribute == "field":
            return f'"{self.extractor.field_values(self.words[i])[field]}"'
        if test.attribute == "readings":
            main = [cell for cell in column if scores[cell] - scores[column[0]] >= MAIN_READING]
            return "/".join(sorted(map(self._name, main)))
        if test.attribute == "likeliest":
            return self._name(column[0])
        if test.attribute == "familiarity":
            return FAMILIARITIES[int(self.attributes[i, FAMILIARITY])]
        spelling = dict(zip(SPELLING, self.extractor.spelling(self.words[i]), strict=True))
        word = spelling["word"]
        spelling |= {attribute: word[n:] if n < 0 else word[:n] for attribute, n in AFFIXES.items()}
        if test.attribute == "length":
            return str(len(word)) if len(word) < LONGEST else f"{LONGEST} or more"
        return f'"{spelling[test.attribute]}"'
