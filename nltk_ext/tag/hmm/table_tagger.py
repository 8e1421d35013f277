"""The HMM tagger whose probabilities were given as tables, or were learned by Baum-Welch."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple, Self

import numpy as np

from nltk_ext.core.arrays import Floats, Ints, gather_rows, int_array, offsets_of, row_numbers
from nltk_ext.core.checks import checked_array
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.saving import State
from nltk_ext.core.vocabulary import UNKNOWN
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.table import TagTable
from nltk_ext.lexicon.tokens import Token, lower_case
from nltk_ext.lm.counting.sentences import END, START
from nltk_ext.tag.decoding.candidates import CandidateTable, PaddedText
from nltk_ext.tag.decoding.lattice import PADS, AllowedTags, Lattice
from nltk_ext.tag.decoding.search import Search
from nltk_ext.tag.decoding.statistical import StatisticalTagger
from nltk_ext.tag.hmm.baum_welch import forward
from nltk_ext.tag.hmm.bigram_search import ALMOST_ZERO, BigramSearch
from nltk_ext.tag.hmm.tables import BOUNDARY, Matrices, Tables
from nltk_ext.tag.hmm.tag_model import escaped
from nltk_ext.tag.hmm.tagger import SMOOTHED, UNSMOOTHED, HMMTagger


class TransitionTable:
    """Given transitions, which answer `score` as a language model of the tags does."""

    order = 2

    def __init__(self, matrices: Matrices) -> None:
        self._ids = {escaped(tag): i for i, tag in enumerate(matrices.tags)}
        self._ids |= {START: BOUNDARY, END: BOUNDARY}
        self._A, self._has_end = matrices.transitions, matrices.has_end

    def score(self, tag: str, context: Sequence[str]) -> float:
        """P(tag | the last tag of `context`), where <s> and </s> count as tags."""
        before = context[-1]
        is_possible = tag != START and before != END and (before, tag) != (START, END)
        if not (is_possible and tag in self._ids and before in self._ids):
            return 0.0
        return float(self._A[self._ids[before], self._ids[tag]])


class Guessing(NamedTuple):
    """What a learned model knows of the words that its text did not have."""

    lexicon: Lexicon  # gives P(tag | word), and has the model's tags in the same order
    tag_counts: Floats  # C(tag), as expected in the text


class TableHMMTagger(HMMTagger):
    """What `HMMTagger.fromtables` and `HMMTagger.train_unsupervised` make.

    :param guessing: without it, a word that the tables lack has the probability 0.
    :param passing: the options of `PassingTagger`.
    """

    _has_sentence_kernel = False

    def __init__(
        self,
        matrices: Matrices,
        guessing: Guessing | None = None,
        history: Iterable[float] = (),
        **passing: Any,
    ) -> None:
        StatisticalTagger.__init__(self, **passing)
        self._matrices = matrices = matrices.checked()
        self._guessing, self._history = guessing, [*map(float, history)]
        self._lexicon = guessing.lexicon if guessing else _lexicon_of(matrices)
        self._candidates = CandidateTable(self._lexicon, SMOOTHED if guessing else UNSMOOTHED)
        if self._candidates.tags != matrices.tags:
            raise InvalidValueError("the HMM's tags and those of its lexicon do not agree")
        if guessing:
            checked_array(guessing.tag_counts, "the tags' counts", (len(matrices.tags),), low=1)
        self._rows = {word: i for i, word in enumerate(matrices.words)}
        self._model, self._has_end = TransitionTable(matrices), matrices.has_end
        self._A = np.maximum(matrices.transitions, ALMOST_ZERO)
        self._log_A = np.log(self._A)

    @property
    def log_likelihoods(self) -> list[float]:
        """log₂ P(training text) at the start of each iteration of Baum-Welch."""
        return self._history.copy()

    def tables(self) -> Tables:
        """The probabilities, as `fromtables` takes them."""
        return self._matrices.as_tables()

    def log_probability(self, tokens: Iterable[Token]) -> float:
        """log₂ P(words), summed over all their sequences of tags by the forward algorithm."""
        text = self._read(tokens)
        B = self._emissions(text)
        scales = forward(self._matrices.transitions, B, np.arange(len(B)))[1]
        if len(B) > 2 * PADS and scales.all():
            return float(np.log2(scales).sum())
        # The slower sums of logarithms can tell an impossible sentence from a very unlikely one.
        return super().log_probability(text.words[PADS:-PADS])

    def _emissions(self, text: PaddedText) -> Floats:
        """P(word | tag), with a row for each column of the text."""
        rows = self._rows_of(text.words) if self._guessing else text.ids.clip(UNKNOWN)
        is_boundary = text.ids == text.ids[0]
        B: Floats = self._matrices.emissions[np.where(is_boundary, BOUNDARY, rows)]
        if len(unlisted := np.flatnonzero((rows == UNKNOWN) & ~is_boundary)):
            B[unlisted] = 0
            if self._guessing:  # as in a trained HMM, such a word counts as seen once
                guesses = as_matrix(self._candidates.lattice(text), unlisted, B.shape[1])
                B[unlisted, :BOUNDARY] = guesses[:, :BOUNDARY] / self._guessing.tag_counts
        return B

    def _rows_of(self, words: Iterable[Token]) -> Ints:
        return int_array([*map(self._rows.get, words, repeat(UNKNOWN))])

    def _emissions_of_cells(self, text: PaddedText, lattice: Lattice) -> Floats:
        return self._emissions(text)[row_numbers(lattice.starts), lattice.tags]

    def _possible_emissions(self, text: PaddedText) -> Floats:
        """`_emissions`, but an impossible word gets its lower-case form's, or else equal ones."""
        B = self._emissions(text)
        for i in np.flatnonzero(text.ids < 0).tolist() if not self._guessing else ():
            if (row := self._rows.get(lower_case(text.words[i]))) is None:
                B[i, :BOUNDARY] = 1 / len(self._rows)
            else:
                B[i] = self._matrices.emissions[row]
        return B

    def _search(self, text: PaddedText, allowed: AllowedTags | None = None) -> Search:
        B = self._possible_emissions(text)
        if allowed is not None:
            may_have = np.zeros((len(allowed.offsets) - 1, B.shape[1]), bool)
            may_have[row_numbers(allowed.offsets), allowed.tags] = True
            chosen = may_have.any(axis=1)[allowed.lists]
            B[chosen] = np.maximum(B[chosen], ALMOST_ZERO) * may_have[allowed.lists[chosen]]
        return BigramSearch(self._A, self._log_A, B)

    def _state(self) -> State:
        guessing = self._guessing and tuple(self._guessing)
        parts = {"matrices": tuple(self._matrices), "guessing": guessing, "history": self._history}
        return {**parts, **self._passing_state()}

    @classmethod
    def _from_state(cls, state: State) -> Self:
        guessing = None if state["guessing"] is None else Guessing(*state["guessing"])
        return cls(**{**state, "matrices": Matrices(*state["matrices"]), "guessing": guessing})

    def __repr__(self) -> str:
        sizes = f"{len(self._rows)} words, {len(self._matrices.tags)} tags"
        return f"<{type(self).__name__}: {sizes}, {'an' if self._has_end else 'no'} end state>"


def as_matrix(lattice: Lattice, columns: Ints, width: int) -> Floats:
    """e^score for each tag, with a row for each of these columns of the lattice."""
    matrix, (cells, lengths) = np.zeros((len(columns), width)), gather_rows(lattice.starts, columns)
    matrix[np.arange(len(columns)).repeat(lengths), lattice.tags[cells]] = np.exp(
        lattice.scores[cells]
    )
    return matrix


def _lexicon_of(matrices: Matrices) -> Lexicon:
    """Each word with the tags that can emit it. Any other word may have any tag."""
    emits = matrices.emissions[:BOUNDARY] > 0
    tags, cell_tags = [tuple(tag.split(" ")) for tag in matrices.tags], emits.nonzero()[1].copy()
    offsets = offsets_of(emits.sum(axis=1).tolist())
    table = TagTable(matrices.words, tags, offsets, cell_tags, np.ones_like(cell_tags))
    return Lexicon.of_table(table, unknown=tags)
