"""The HMM tagger. It puts the transitions and the emissions together, and shows its trellis."""

import copy
import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from nltk.tag.sequential import SequentialBackoffTagger

from nltk_ext.core.arrays import Ints
from nltk_ext.core.preparation import peek_preparation
from nltk_ext.core.progress import progress_bar
from nltk_ext.core.saving import State
from nltk_ext.core.table import Table
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.table import TagTable
from nltk_ext.lexicon.tagged import TaggedSents, TaggedText
from nltk_ext.lm.base import NgramModel
from nltk_ext.lm.counted import CountedModel
from nltk_ext.lm.counting.sentences import END, START
from nltk_ext.tag.base import RAW_TEXT
from nltk_ext.tag.decoding.candidates import CandidateTable, PaddedText
from nltk_ext.tag.decoding.lattice import (
    MOST_TAGS,
    PADS,
    AllowedTags,
    CandidateSettings,
    Lattice,
    cells,
)
from nltk_ext.tag.decoding.one_sentence import tag_by_hmm
from nltk_ext.tag.decoding.statistical import StatisticalTagger
from nltk_ext.tag.decoding.weight_table import WeightTable
from nltk_ext.tag.hmm.emissions import score_emissions
from nltk_ext.tag.hmm.tag_model import Estimator, escaped, tag_model
from nltk_ext.tag.hmm.transitions import transition_weights

_SMOOTHED = CandidateSettings(
    guess=0.2,
    lower_case=0.1,
    first_lower_case=4.0,
    least=0.001,
    least_guessed=0.003,
    most_guessed=16,
)
_UNSMOOTHED = _SMOOTHED._replace(guess=0.0, least=0.0, most_guessed=MOST_TAGS)


class TrellisRow(NamedTuple):
    """A state, and the best path to it. A trigram model's state is two tags."""

    position: int
    word: str
    state: str
    previous: str  # the state before
    transition: float
    emission: float
    delta: float
    log_delta: float  # to base 2, since δ itself becomes 0 in a long sentence
    on_best_path: str


class HMMTagger(StatisticalTagger):
    """A trigram or bigram tagger that finds the likeliest tags with Viterbi's algorithm.

    :param lexicon: a `Lexicon`, or a dict to make one from. Its counts give P(word | tag).
    :param transitions: a model of `nltk_ext.lm` of order 2 or 3, trained on lists of tags.
    :param smooth_rare: let a rare word also have the tags that its ending and shape suggest.
        Without this, a known word has P(word | tag) = C(word, tag) / C(tag).

    The other parameters say which words are passed to a backoff, as in `PassingTagger`.

    >>> tagger = HMMTagger.train([
    ...     [("we", "PRON"), ("can", "VERB"), ("fish", "VERB")],
    ...     [("a", "DET"), ("can", "NOUN"), ("rusts", "VERB")],
    ... ])
    >>> tagger.tag(["a", "can"])
    [('a', 'DET'), ('can', 'NOUN')]
    """

    def __init__(
        self,
        lexicon: Lexicon | Mapping[str, Any],
        transitions: NgramModel,
        *,
        smooth_rare: bool = True,
        backoff: SequentialBackoffTagger | None = None,
        pass_unknown: bool = True,
        min_confidence: float = 0.0,
        abstain: bool = False,
    ) -> None:
        super().__init__(backoff, pass_unknown, min_confidence, abstain)
        self._lexicon = lexicon if isinstance(lexicon, Lexicon) else Lexicon(lexicon)
        self._smooth_rare = bool(smooth_rare)
        candidates = CandidateTable(self._lexicon, _SMOOTHED if smooth_rare else _UNSMOOTHED)
        self._candidates = candidates
        self._transitions = WeightTable.of(*transition_weights(transitions, candidates.tags))
        self._model = copy.copy(transitions)  # so that the caller can go on updating the original
        tag_counts = np.append(candidates.tag_counts, 1)  # the boundary emits its word with P = 1
        self._log_counts = np.log(candidates.word_counts), np.log(tag_counts)
        self._parts = candidates.parts, *self._log_counts, tuple(self._transitions)

    @classmethod
    def train(
        cls,
        tagged_sents: TaggedSents,
        order: int = 3,
        *,
        smoothing: type[CountedModel] | None = None,
        estimator: Estimator | None = None,
        smooth_rare: bool = True,
        backoff: SequentialBackoffTagger | None = None,
        pass_unknown: bool = True,
        min_confidence: float = 0.0,
        abstain: bool = False,
    ) -> HMMTagger:
        """Learn from sentences of (word, tag) pairs, read once.

        :param order: 3 for trigrams of tags, or 2 for bigrams.
        :param smoothing: a class of `nltk_ext.lm`. The default is deleted interpolation.
        :param estimator: in its place, a function from a FreqDist and bins to a ProbDistI.
        """
        tagged_sents, preparation = peek_preparation(tagged_sents, RAW_TEXT)
        with progress_bar("training the HMM", total=3) as bar:
            text = TaggedText.read(tagged_sents)
            bar.update()
            lexicon = Lexicon.of_table(TagTable.of_text(text, text.tokens))
            model = tag_model(text, order, smoothing, estimator)
            bar.update()
            return cls(
                lexicon,
                model,
                smooth_rare=smooth_rare,
                backoff=backoff,
                pass_unknown=pass_unknown,
                min_confidence=min_confidence,
                abstain=abstain,
            )._prepared_as(preparation)

    @property
    def transitions(self) -> NgramModel:
        """A copy of the language model of the tags, to `score` or `explain` a transition."""
        return copy.copy(self._model)

    def _scored_lattice(self, text: PaddedText, allowed: AllowedTags | None) -> Lattice:
        lattice = self._candidates.lattice(text, allowed)
        score_emissions(tuple(lattice), text.ids, *self._log_counts)
        return lattice

    def _tag_one_sentence(self, words: list[str], ids: list[int], scratch: Any) -> Ints:
        tags = np.array(ids, np.int64)
        tag_by_hmm(self._parts, scratch, tags)
        return tags

    def trellis(self, tokens: Iterable[str]) -> Table[TrellisRow]:
        """Viterbi's table: δ = the δ of the best state before × P(tag | state) × P(word | tag)."""
        text = self._read(tokens)
        rows = list(self._trellis_rows(text)) if len(text.words) > 2 * PADS else []
        columns = "i", "word", "state", "from", "P(tag | from)", "P(word | tag)", "δ", "log₂ δ"
        return Table(rows, (*columns, "best"))

    def _trellis_rows(self, text: PaddedText) -> Iterator[TrellisRow]:
        """The search's own back-pointers, with δ worked out from the probabilities on show."""
        search, width = self._search(text), self._model.order - 1
        lattice, path = search.lattice, tuple(search.path.tolist())
        tags = map(escaped, self._candidates.names[lattice.tags[PADS:-PADS]])
        names = [*[START] * PADS, *tags, END]  # of the cells
        # A state is a cell in each of the last `width` columns.
        log_deltas = {path[PADS - width : PADS]: 0.0}
        for i, word in enumerate([*text.words[PADS:-PADS], END], start=PADS):
            for state in product(*(cells(lattice, j) for j in range(i - width + 1, i + 1))):
                if width == 2:
                    before: tuple[int, ...] = search.best_previous(i, *state), state[0]
                else:  # in a bigram model, the tag that follows makes no difference
                    before = (search.best_previous(i + 1, state[0], path[i + 1]),)
                context, tag = [names[cell] for cell in before], names[state[-1]]
                transition = self._model.score(tag, [START] if i == PADS else context)
                emission = math.exp(lattice.scores[state[-1]])
                step = math.log2(transition * emission) if transition * emission else -math.inf
                log_deltas[state] = log_delta = log_deltas[before] + step
                states = " ".join([*context[1:], tag]), " ".join(context)
                numbers = transition, emission, 2**log_delta, log_delta
                mark = "*" if state == path[i - width + 1 : i + 1] else ""
                yield TrellisRow(i - PADS, word, *states, *numbers, mark)

    def _state(self) -> State:
        parts = {"lexicon": self._lexicon, "transitions": self._model}
        return {**parts, "smooth_rare": self._smooth_rare, **self._passing_state()}

    def __repr__(self) -> str:
        sizes = f"{len(self._lexicon)} words, {len(self._candidates.tags)} tags"
        return f"<{type(self).__name__} of order {self._model.order}: {sizes}>"
