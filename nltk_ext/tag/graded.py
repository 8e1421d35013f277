"""A lexicon that marks how likely each reading is, so that rules can ask."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nltk_ext.cg import Reading
from nltk_ext.core.arrays import Ints
from nltk_ext.lexicon import Lexicon
from nltk_ext.tag.base import checked_sentence
from nltk_ext.tag.decoding.candidates import CandidateTable
from nltk_ext.tag.decoding.lattice import PADS, CandidateSettings

GRADES = (0, 0.3, 1, 3, 10, 25, 50, 75, 90, 97)  # P(tag | word) in percent, rounded down to these
MARKS = tuple(f"<P:{percent}>" for percent in GRADES)

# The log probability at which each grade starts. The margin keeps 1 in 4 from being 24.99…%.
_LEAST_SCORES = np.log((np.array(GRADES[1:]) - 1e-9) / 100)
_CANDIDATES = CandidateSettings(
    guess=0.3,
    lower_case=1.0,
    first_lower_case=1.0,
    least=0.0,
    least_guessed=0.002,
    most_guessed=12,
)


class Graded(NamedTuple):
    """The readings of several words, each word's likeliest first.

    Word i has the readings from `starts[i]` to `starts[i + 1]`.
    """

    starts: Ints
    tags: Ints  # indices of the tags of the lexicon's table
    grades: Ints  # indices of GRADES


class GradedLexicon(Lexicon):
    """Each reading ends in a mark such as `<P:25>`, which a tagger leaves out of its tags.

    A rare word also gets the tags that its ending suggests. The lemma is the word in lower case.

    >>> lexicon = GradedLexicon.train(30 * [[("Can", "VERB")]] + 10 * [[("Can", "NOUN")]])
    >>> print(*lexicon.lookup("Can"), sep=", ")
    "can" VERB <P:75>, "can" NOUN <P:25>
    """

    def lookup(self, word: str) -> tuple[Reading, ...]:
        """The readings of `word`, likeliest first."""
        return self.lookup_all([word])[0]

    def lookup_all(self, words: Sequence[str]) -> list[tuple[Reading, ...]]:
        """`lookup` for each word, but faster."""
        starts, tags, grades = self.graded(checked_sentence(words))
        cells = [*map(self._with_marks.__getitem__, (tags * len(MARKS) + grades).tolist())]
        lemmas = map(str.lower, words)
        found = [
            tuple([Reading(lemma, marked) for marked in cells[start:end]])
            for lemma, (start, end) in zip(lemmas, pairwise(starts.tolist()), strict=True)
        ]
        if self.covers_every_word:
            return found
        return [found[i] if word in self else () for i, word in enumerate(words)]

    def graded(self, words: Sequence[str]) -> Graded:
        """The readings of many words, as arrays."""
        starts, tags, scores = self._candidate_table.lattice(self._candidate_table.read([words]))
        grades = _LEAST_SCORES.searchsorted(scores[PADS:-PADS], "right")
        return Graded(starts[PADS:-PADS] - PADS, tags[PADS:-PADS], grades)

    def output_tag(self, tags: str) -> str:
        """The tags without the mark."""
        parts = tags.split(" ")
        marks = [i for i, part in enumerate(parts) if part in MARKS][-1:]  # rules may add tags
        return " ".join([part for i, part in enumerate(parts) if i not in marks])

    @cached_property
    def _candidate_table(self) -> CandidateTable:
        return CandidateTable(self, _CANDIDATES)

    @cached_property
    def _with_marks(self) -> list[tuple[str, ...]]:
        return [(*tag.split(" "), mark) for tag in self._candidate_table.tags for mark in MARKS]
