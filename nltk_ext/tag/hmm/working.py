"""The HMM's working for one sentence: the Viterbi, forward and backward tables.

    δ(s) = max over r of δ(r) × P(s | r) × P(word | s)
    α(s) = Σ over r of α(r) × P(s | r) × P(word | s)
    β(r) = Σ over s of P(s | r) × P(next word | s) × β(s)

Here r is a state of one word, and s a state of the next. These tables are for reading, so they are
worked out in plain Python from the probabilities on show. Tagging does not use them.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from nltk_ext.core.arrays import Floats
from nltk_ext.core.memo import Memo
from nltk_ext.core.plotting import Axes
from nltk_ext.core.table import Table
from nltk_ext.lexicon.tokens import Token
from nltk_ext.lm.counting.sentences import END, START
from nltk_ext.tag.decoding.lattice import PADS, cells
from nltk_ext.tag.decoding.search import Search
from nltk_ext.tag.hmm.drawing import draw_trellis
from nltk_ext.tag.hmm.tag_model import escaped

type State = tuple[int, ...]  # a cell of the lattice in each of the last one or two columns

_MOST_TERMS = 6  # of a sum that is written out


class TrellisRow(NamedTuple):
    """A state, and the best path to it. A trigram model's state is two tags."""

    position: int
    word: Token
    state: str
    previous: str  # the state before
    transition: float
    emission: float
    delta: float
    log_delta: float  # to base 2, since δ itself becomes 0 in a long sentence
    on_best_path: str


class ForwardRow(NamedTuple):
    """A state and its α, which is the sum `terms` times the emission."""

    position: int
    word: Token
    state: str
    terms: str
    emission: float
    alpha: float
    log_alpha: float


class BackwardRow(NamedTuple):
    """A state and its β, which is the sum `terms`."""

    position: int
    word: Token
    state: str
    terms: str
    beta: float
    log_beta: float


class ViterbiTable(Table[TrellisRow]):
    """The rows of a trellis."""

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each state with its δ and its back-pointer. Returns the matplotlib Axes."""
        return draw_trellis(ax, self)


class Working:
    """The states of one sentence, and the probabilities that lead from each to the next.

    :param words: those of the lattice's columns, and `tags` the names of its tag ids.
    :param emissions: P(word | tag) for each cell.
    :param model: gives the transitions by `score(tag, context)`.
    """

    def __init__(
        self,
        words: list[Token],
        tags: Any,
        search: Search,
        emissions: Floats,
        model: Any,
        has_end: bool,
    ) -> None:
        self._search, self._emissions = search, emissions.tolist()
        self._width = model.order - 1
        self._path = tuple(search.path.tolist())
        self._words = dict(enumerate([*words[PADS:-PADS], *[END] * has_end], start=PADS))
        self._shown = self._words if len(words) > 2 * PADS else {}
        names = map(escaped, tags[search.lattice.tags[PADS:-PADS]])
        self._names = [*[START] * PADS, *names, END]  # of the cells
        self._scores = Memo[tuple[str, ...], float](lambda tags: model.score(tags[-1], tags[:-1]))
        self._start: State = self._path[PADS - self._width : PADS]
        self._last = PADS + len(self._words) - 1

    def viterbi_table(self) -> ViterbiTable:
        """The search's own back-pointers, so that a tie is shown as it was settled."""
        rows, log_deltas = [], {self._start: 0.0}
        for i, word in self._shown.items():
            for s in self._states(i):
                if self._width == 2:
                    r: State = self._search.best_previous(i, *s), s[0]
                else:  # in a bigram model, the tag that follows makes no difference
                    r = (self._search.best_previous(i + 1, s[0], self._path[i + 1]),)
                transition, emission = self._transition(r, s), self._emissions[s[-1]]
                log_deltas[s] = log_delta = log_deltas[r] + _log(transition) + _log(emission)
                numbers = transition, emission, 2**log_delta, log_delta
                mark = "*" if s == self._path[i - self._width + 1 : i + 1] else ""
                states = self._name(s), self._name(r)
                rows.append(TrellisRow(i - PADS, word, *states, *numbers, mark))
        columns = "i", "word", "state", "from", "P(tag | from)", "P(word | tag)", "δ", "log₂ δ"
        return ViterbiTable(rows, (*columns, "best"))

    def forward_table(self) -> Table[ForwardRow]:
        """Each state's α, with the sum that it came from."""
        rows, log_alphas = [], self._log_alphas
        for i, word in self._shown.items():
            for s in self._states(i):
                terms = [(2 ** log_alphas[r], self._transition(r, s)) for r in self._before(i, s)]
                numbers = self._emissions[s[-1]], 2 ** log_alphas[s], log_alphas[s]
                rows.append(ForwardRow(i - PADS, word, self._name(s), _written(terms), *numbers))
        columns = "i", "word", "state", "Σ α(from) × P(tag | from)", "P(word | tag)", "α", "log₂ α"
        return Table(rows, columns, _title(self.log_probability()))

    def backward_table(self) -> Table[BackwardRow]:
        """Each state's β, with the sum that it came from."""
        rows, log_betas = [], self._log_betas
        for i, word in self._shown.items():
            for r in self._states(i):
                terms = [
                    (self._transition(r, s), self._emissions[s[-1]], 2 ** log_betas[s])
                    for s in self._after(i, r)
                ]
                numbers = 2 ** log_betas[r], log_betas[r]
                rows.append(BackwardRow(i - PADS, word, self._name(r), _written(terms), *numbers))
        columns = "i", "word", "state", "Σ P(next | state) × P(its word | next) × β(next)"
        return Table(rows, (*columns, "β", "log₂ β"), _title(log_betas[self._start]))

    def log_probability(self) -> float:
        """log₂ P(words), which is the sum of the last column's αs."""
        return _log_sum([self._log_alphas[s] for s in self._states(self._last)])

    @cached_property
    def _log_alphas(self) -> dict[State, float]:
        log_alphas = {self._start: 0.0}
        for i in self._words:
            for s in self._states(i):
                terms = [log_alphas[r] + _log(self._transition(r, s)) for r in self._before(i, s)]
                log_alphas[s] = _log_sum(terms) + _log(self._emissions[s[-1]])
        return log_alphas

    @cached_property
    def _log_betas(self) -> dict[State, float]:
        log_betas = dict.fromkeys(self._states(self._last), 0.0)
        for i in reversed(range(PADS - 1, self._last)):
            for r in self._states(i):
                terms = [
                    _log(self._transition(r, s)) + _log(self._emissions[s[-1]]) + log_betas[s]
                    for s in self._after(i, r)
                ]
                log_betas[r] = _log_sum(terms)
        return log_betas

    def _states(self, i: int) -> Iterator[State]:
        return product(*(cells(self._search.lattice, j) for j in range(i - self._width + 1, i + 1)))

    def _before(self, i: int, s: State) -> list[State]:
        return [(cell, *s[:-1]) for cell in cells(self._search.lattice, i - self._width)]

    def _after(self, i: int, r: State) -> list[State]:
        following = cells(self._search.lattice, i + 1) if i < self._last else ()
        return [(*r[1:], cell) for cell in following]

    def _transition(self, r: State, s: State) -> float:
        context = [START] if r == self._start else [self._names[cell] for cell in r]
        return self._scores[*context, self._names[s[-1]]]

    def _name(self, state: State) -> str:
        return " ".join([self._names[cell] for cell in state])


def _log(probability: float) -> float:
    return math.log2(probability) if probability else -math.inf


def _log_sum(logs: list[float]) -> float:
    """log₂ of the sum of the numbers that have these logarithms."""
    if len(logs) == 1 or (top := max(logs)) == -math.inf:
        return logs[0]
    return top + math.log2(sum([2 ** (log - top) for log in logs]))


def _written(terms: Iterable[tuple[float, ...]]) -> str:
    """A sum of products, without those that are 0. A long one ends with the total of the rest."""
    terms = list(terms)
    if not (kept := [factors for factors in terms if all(factors)]):
        return "0" if terms else "1"
    if len(kept) > _MOST_TERMS:
        kept.sort(key=math.prod, reverse=True)
        kept[_MOST_TERMS - 1 :] = [(sum(map(math.prod, kept[_MOST_TERMS - 1 :])),)]
    return " + ".join("×".join(f"{factor:.6g}" for factor in factors) for factors in kept)


def _title(log_probability: float) -> str:
    return f"P(words) = {2**log_probability:.6g}, log₂ P = {log_probability:.6g}"
