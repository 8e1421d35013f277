"""A bigram HMM's probabilities: as the dicts that users write, and as matrices."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from nltk.probability import ProbDistI

from nltk_ext.core.arrays import Floats, row_numbers
from nltk_ext.core.checks import checked_array, non_negative
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.lexicon.table import TagTable
from nltk_ext.lexicon.tokens import Token
from nltk_ext.lm.counting.sentences import END, START
from nltk_ext.tag.hmm.tag_model import escaped

type Row = Mapping[Any, float] | ProbDistI

BOUNDARY = -1  # the last row and column of a matrix
MOST_CELLS = 1 << 27  # of a matrix, which is 1 GB

_ROUNDING = 0.011  # a printed table's row may add up to this much more than 1


class Tables(NamedTuple):
    """The arguments of `HMMTagger.fromtables`."""

    start: Any
    transitions: Any
    emissions: Any
    end: Any

    def as_matrices(self) -> Matrices:
        """The same probabilities, checked."""
        emissions = _checked_rows(self.emissions, "emissions")
        tags = {tag: i for i, tag in enumerate(emissions)}
        words = Vocabulary[Token].of(w for row in emissions.values() for w, p in row.items() if p)
        if not words:
            raise InvalidValueError("emissions gives no word a probability above 0")
        A, B = empty_matrices(len(tags), len(words))

        def ids(row: Mapping[Any, Any], name: str) -> list[int]:
            for tag in row.keys() - tags.keys():
                raise InvalidValueError(
                    f"{name} has the tag {tag!r}, but emissions has rows only for "
                    f"{describe(list(tags))}; it is written {{tag: {{word: P}}}}"
                )
            return [tags[tag] for tag in row]

        start = _checked_row(self.start, "start")
        if not any(start.values()):
            raise InvalidValueError("start gives no tag a probability above 0")
        A[BOUNDARY, ids(start, "start")] = list(start.values())
        transitions = _checked_rows(self.transitions, "transitions")
        for i, (tag, row) in zip(ids(transitions, "transitions"), transitions.items(), strict=True):
            A[i, ids(row, f"transitions[{tag!r}]")] = list(row.values())
        if self.end is None:
            A[:BOUNDARY, BOUNDARY] = 1
        else:
            end = _checked_row(self.end, "end", is_distribution=False)
            A[ids(end, "end"), BOUNDARY] = list(end.values())
        for i, row in enumerate(emissions.values()):
            B[[words[word] for word, p in row.items() if p], i] = [p for p in row.values() if p]
        return Matrices(list(tags), list(words), A, B, self.end is not None)


class Matrices(NamedTuple):
    """The textbook's A and B. The boundary between sentences is one more state, and one more word.

    So a whole text is one sequence, and starting and ending are transitions like any other.
    """

    tags: list[str]
    words: list[Token]
    transitions: Floats  # [tag, next tag]; with no end state, each tag has 1 for the boundary
    emissions: Floats  # [word, tag]
    has_end: bool

    def checked(self) -> Matrices:
        """Itself, if its parts agree. Kernels rely on their sizes."""
        tags, words, A, B, _ = self
        checked_array(A, "the transitions", (len(tags) + 1,) * 2, low=0, high=1)
        checked_array(B, "the emissions", (len(words) + 1, len(tags) + 1), low=0, high=1)
        is_sound = (
            len(set(words)) == len(words) > 0
            and len(set(tags)) == len(tags) > 0
            and all(isinstance(tag, str) for tag in tags)
            and B[BOUNDARY, BOUNDARY] == B[BOUNDARY].sum() == B[:, BOUNDARY].sum() == 1
            and A[BOUNDARY, BOUNDARY] == 1
            and B.any(axis=1).all()
        )
        if not is_sound:
            raise InvalidValueError("the HMM's tags, words and probabilities do not agree")
        return Matrices(list(tags), list(words), A.copy(), B.copy(), bool(self.has_end))

    def as_tables(self) -> Tables:
        """The same probabilities as dicts. The emissions leave out those that are 0."""
        A, B = self.transitions[:, :BOUNDARY].tolist(), self.emissions[:BOUNDARY, :BOUNDARY]
        *rows, start = (dict(zip(self.tags, row, strict=True)) for row in A)
        end = dict(zip(self.tags, self.transitions[:BOUNDARY, BOUNDARY].tolist(), strict=True))
        emissions = {
            tag: {word: p for word, p in zip(self.words, column.tolist(), strict=True) if p}
            for tag, column in zip(self.tags, B.T, strict=True)
        }
        transitions = dict(zip(self.tags, rows, strict=True))
        return Tables(start, transitions, emissions, end if self.has_end else None)


def empty_matrices(tags: int, words: int) -> tuple[Floats, Floats]:
    """A and B for so many tags and words, with only the boundary's own probabilities."""
    if max(tags, words) * tags > MOST_CELLS:
        raise InvalidValueError(
            f"the tables for {tags:,} tags and {words:,} words would have more than "
            f"{MOST_CELLS:,} cells; use a smaller tagset, or fewer different words"
        )
    A, B = np.zeros((tags + 1, tags + 1)), np.zeros((words + 1, tags + 1))
    A[BOUNDARY, BOUNDARY] = B[BOUNDARY, BOUNDARY] = 1
    return A, B


def bigram_probabilities(model: Any, tags: Sequence[str]) -> list[list[float]]:
    """The matrix A of a language model of the tags."""
    names = [*map(escaped, tags)]
    rows = [[model.score(name, [tag]) for name in [*names, END]] for tag in [*names, START]]
    rows[BOUNDARY][BOUNDARY] = 1.0
    return rows


def counted_tables(model: Any, table: TagTable, tags: list[str]) -> Tables:
    """The tables of a trained HMM, with P(word | tag) = C(word, tag) / C(tag)."""
    A, B = empty_matrices(len(tags), len(table.words))
    A[:] = bigram_probabilities(model, tags)
    probs = table.counts / table.tag_counts()[table.cell_tags]
    B[row_numbers(table.offsets), table.cell_tags] = probs
    return Matrices(tags, table.words, A, B, has_end=True).as_tables()


def _checked_rows(rows: Any, name: str) -> dict[str, dict[Any, float]]:
    if not isinstance(rows, Mapping):
        raise InvalidTypeError(f"{name} must be a dict of rows, one a tag, not {describe(rows)}")
    for tag in rows:
        if not isinstance(tag, str):
            raise InvalidTypeError(f"a tag must be a string, but {name} has {describe(tag)}")
    return {tag: _checked_row(rows[tag], f"{name}[{tag!r}]") for tag in rows}


def _checked_row(row: Any, name: str, is_distribution: bool = True) -> dict[Any, float]:
    if isinstance(row, ProbDistI):
        row = {sample: row.prob(sample) for sample in row.samples()}
    if not isinstance(row, Mapping):
        raise InvalidTypeError(f"{name} must be a dict of probabilities, not {describe(row)}")
    probs = dict(row)
    for key, p in row.items():
        if not (type(p) is float and 0 <= p <= 1):
            probs[key] = non_negative(p, f"{name}[{key!r}]")
            if p > 1:
                raise InvalidValueError(f"{name}[{key!r}] is {p!r}, but a probability is at most 1")
    if is_distribution and (total := math.fsum(probs.values())) > 1 + _ROUNDING:
        raise InvalidValueError(f"the probabilities in {name} add up to {total:.6g}, more than 1")
    return probs
