"""The lecture's hidden Markov model: P(tags, words) = Π P(tag | the tags before) P(word | tag)."""

import copy
import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise, product
from typing import Any, ClassVar, NamedTuple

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
from nltk_ext.tag.decoding.candidates import Text
from nltk_ext.tag.decoding.lattice import MOST_TAGS, PADS, Choices, Lattice, Mixture
from nltk_ext.tag.decoding.one_sentence import tag_by_hmm
from nltk_ext.tag.decoding.statistical import StatisticalTagger
from nltk_ext.tag.hmm.tag_model import Estimator, spelt, tag_model
from nltk_ext.tag.hmm.transitions import checked_scorer, laid_out

_SMOOTHED = Mixture(
    guess=0.2,
    lower_case=0.1,
    first_lower_case=4.0,
    least=0.001,
    least_guessed=0.003,
    most_guessed=16,
)
_UNSMOOTHED = _SMOOTHED._replace(guess=0.0, least=0.0, most_guessed=MOST_TAGS)


class TrellisRow(NamedTuple):
    """A state, and the best way into it. A trigram model's state is two tags."""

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

    The other parameters are `PassingTagger`'s.

    >>> tagger = HMMTagger.train([
    ...     [("we", "PRON"), ("can", "VERB"), ("fish", "VERB")],
    ...     [("a", "DET"), ("can", "NOUN"), ("rusts", "VERB")],
    ... ])
    >>> tagger.tag(["a", "can"])
    [('a', 'DET'), ('can', 'NOUN')]
    """

    _LAID_OUT: ClassVar = (*StatisticalTagger._LAID_OUT, "_tag_weights")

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
        checked_scorer(transitions)
        self._lexicon = lexicon if isinstance(lexicon, Lexicon) else Lexicon(lexicon)
        self._smooth_rare = bool(smooth_rare)
        self._model = copy.copy(transitions)  # which an update of the caller's does not change
        self._prepare()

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
    ) -> "HMMTagger":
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

    def _prepare(self) -> None:
        self._lay_out(_SMOOTHED if self._smooth_rare else _UNSMOOTHED)
        self._tag_weights, self._transitions = laid_out(self._model._current(), self._offers.tags)
        # By Bayes, P(word | tag) = P(tag | word) C(word) / C(tag), and C(word) favours no tag.
        self._tag_weights[:-1] -= np.log(self._offers.tag_counts)
        self._parts = self._offers.parts, self._tag_weights, tuple(self._transitions)

    def _scored(self, text: Text, choices: Choices | None) -> Lattice:
        lattice = self._offers.lattice(text, choices)
        np.add(lattice.scores, self._tag_weights[lattice.tags], out=lattice.scores)
        return lattice

    def _best_tags(self, words: list[str], codes: list[int], room: Any) -> Ints:
        tags = np.array(codes, np.int64)
        tag_by_hmm(self._parts, room, tags)
        return tags

    def trellis(self, tokens: Iterable[str]) -> Table[TrellisRow]:
        """Viterbi's table: δ = the δ of the best state before × P(tag | state) × P(word | tag)."""
        text = self._read(tokens)
        rows = list(self._trellis_rows(text)) if len(text.words) > 2 * PADS else []
        columns = "i", "word", "state", "from", "P(tag | from)", "P(word | tag)", "δ", "log₂ δ"
        return Table(rows, (*columns, "best"))

    def _emissions(self, text: Text) -> list[list[tuple[str, float]]]:
        """Each column's tags, with P(word | tag). An unknown word counts as seen once."""
        offers, codes = self._offers, text.codes
        starts, tags, scores = offers.lattice(text)
        counts = np.repeat(offers.word_counts[np.maximum(codes, -1)], np.diff(starts))
        probs = np.exp(scores) * counts / np.append(offers.tag_counts, 1)[tags]
        names = [spelt(tag) for tag in offers.tags] + [START]
        cells = [(names[tag], prob) for tag, prob in zip(tags, probs.tolist(), strict=True)]
        return [*(cells[start:end] for start, end in pairwise(starts[:-2])), [(END, 1.0)]]

    def _trellis_rows(self, text: Text) -> Iterator[TrellisRow]:
        search, columns, width = self._search(text), self._emissions(text), self._model.order - 1
        path = (search.path - search.lattice.starts[:-1]).tolist()
        log_deltas = {(0,) * width: 0.0}
        for i, word in enumerate([*text.words[PADS:-PADS], END], start=PADS):
            before, log_deltas = log_deltas, {}
            # A state is a place in each of the last `width` columns.
            for state in product(*(range(len(own)) for own in columns[i - width + 1 : i + 1])):
                way = search.best_way(i + 2 - width, *(*state, 0)[:2])
                *context, (tag, emission) = (
                    columns[j][place] for j, place in enumerate((way, *state), start=i - width)
                )
                tags = [name for name, _ in context]
                transition = self._model.score(tag, tags[i == PADS and width - 1 :])
                step = math.log2(transition * emission) if transition * emission else -math.inf
                log_deltas[state] = log_delta = before[(way, *state[:-1])] + step
                names = " ".join([*tags[1:], tag]), " ".join(tags)
                mark = "*" * (list(state) == path[i - width + 1 : i + 1])
                numbers = transition, emission, 2**log_delta, log_delta
                yield TrellisRow(i - PADS, word, *names, *numbers, mark)

    def _state(self) -> State:
        parts = {"lexicon": self._lexicon, "transitions": self._model}
        return {**parts, "smooth_rare": self._smooth_rare, **self._passing_state()}

    def __repr__(self) -> str:
        sizes = f"{len(self._lexicon)} words, {len(self._offers.tags)} tags"
        return f"<{type(self).__name__} of order {self._model.order}: {sizes}>"
