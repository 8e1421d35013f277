"""The HMM tagger. It puts the transitions and the emissions together, and shows its trellis."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from nltk.tag.sequential import SequentialBackoffTagger

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.checks import whole_number
from nltk_ext.core.preparation import peek_preparation
from nltk_ext.core.progress import progress_bar
from nltk_ext.core.saving import State
from nltk_ext.core.table import Table
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.table import TagTable
from nltk_ext.lexicon.tagged import TaggedSents, TaggedText
from nltk_ext.lexicon.tokens import Token
from nltk_ext.lm.base import NgramModel
from nltk_ext.lm.counted import CountedModel
from nltk_ext.tag.base import RAW_TEXT
from nltk_ext.tag.decoding.candidates import CandidateTable, PaddedText
from nltk_ext.tag.decoding.lattice import (
    MOST_TAGS,
    AllowedTags,
    CandidateSettings,
    Lattice,
)
from nltk_ext.tag.decoding.one_sentence import tag_by_hmm
from nltk_ext.tag.decoding.statistical import StatisticalTagger
from nltk_ext.tag.decoding.weight_table import WeightTable
from nltk_ext.tag.hmm.emissions import score_emissions
from nltk_ext.tag.hmm.tables import Row, Tables, counted_tables
from nltk_ext.tag.hmm.tag_model import Estimator, tag_model
from nltk_ext.tag.hmm.transitions import transition_weights
from nltk_ext.tag.hmm.working import BackwardRow, ForwardRow, ViterbiTable, Working
lazy from nltk_ext.tag.hmm import table_tagger, unsupervised

SMOOTHED = CandidateSettings(
    guess=0.2,
    lower_case=0.1,
    first_lower_case=4.0,
    least=0.001,
    least_guessed=0.003,
    most_guessed=16,
)
UNSMOOTHED = SMOOTHED._replace(guess=0.0, least=0.0, most_guessed=MOST_TAGS)


class HMMTagger(StatisticalTagger):
    """A trigram or bigram tagger that finds the likeliest tags with Viterbi's algorithm.

    :param lexicon: a `Lexicon`, or a dict to make one from, such as {word: {tag: count}}. Its
        counts give P(word | tag). If you have the probabilities themselves, use `fromtables`.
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

    _has_end = True
    _model: Any

    def __init__(
        self,
        lexicon: Lexicon | Mapping[Token, Any],
        transitions: NgramModel,
        *,
        smooth_rare: bool = True,
        backoff: SequentialBackoffTagger | None = None,
        pass_unknown: bool = True,
        min_confidence: float = 0.0,
        abstain: bool = False,
    ) -> None:
        super().__init__(backoff, pass_unknown, min_confidence, abstain)
        self._lexicon = as_lexicon(lexicon)
        self._smooth_rare = bool(smooth_rare)
        candidates = CandidateTable(self._lexicon, SMOOTHED if smooth_rare else UNSMOOTHED)
        self._candidates = candidates
        self._transitions = WeightTable.of(*transition_weights(transitions, candidates.tags))
        self._model = copy.copy(transitions)  # so that the caller can go on updating the original
        tag_counts = np.append(candidates.tag_counts, 1)  # the boundary emits its word with P = 1
        self._log_counts = np.log(candidates.word_counts), np.log(tag_counts)
        self._arrays = candidates.model, *self._log_counts, self._transitions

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
            text = TaggedText.read(tagged_sents, object)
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

    @classmethod
    def fromtables(
        cls,
        start: Row,
        transitions: Mapping[str, Row],
        emissions: Mapping[str, Row],
        end: Row | None = None,
        **passing: Any,
    ) -> table_tagger.TableHMMTagger:
        """The bigram model with exactly these probabilities. What a row leaves out has P = 0.

        :param start: {tag: P(tag | <s>)}.
        :param transitions: {tag: {next tag: P(next tag | tag)}}.
        :param emissions: {tag: {word: P(word | tag)}}, with a row for every tag.
        :param end: {tag: P(</s> | tag)}, if the model has an end state.
        :param passing: `backoff` and the other options of `PassingTagger`.

        >>> ice_cream = HMMTagger.fromtables(
        ...     {"H": 0.8, "C": 0.2},
        ...     {"H": {"H": 0.6, "C": 0.4}, "C": {"H": 0.5, "C": 0.5}},
        ...     {"H": {1: 0.2, 2: 0.4, 3: 0.4}, "C": {1: 0.5, 2: 0.4, 3: 0.1}},
        ... )
        >>> ice_cream.tag([3, 1, 3])
        [(3, 'H'), (1, 'C'), (3, 'H')]
        """
        matrices = Tables(start, transitions, emissions, end).as_matrices()
        return table_tagger.TableHMMTagger(matrices, **passing)

    @classmethod
    def train_unsupervised(
        cls,
        sents: Iterable[Iterable[Token]],
        initial: Any,
        iterations: int = 10,
        *,
        tolerance: float = 0.0,
        update_start: bool = False,
        update_emissions: bool = True,
        **passing: Any,
    ) -> table_tagger.TableHMMTagger:
        """Learn a bigram model from sentences without tags, by the Baum-Welch algorithm.

        :param initial: where to start: an `HMMTagger` or NLTK's HMM, which is left as it is; a
            `Lexicon`, or a dict to make one from; or some tagged sentences.
        :param tolerance: stop early once an iteration adds less than this to log₂ P(sents).
        :param update_start: also re-estimate P(tag | <s>), which NLTK does not.
        :param update_emissions: False keeps P(word | tag), as NLTK's `update_outputs` does.
        :param passing: `backoff` and the other options of `PassingTagger`.
        """
        options = iterations, tolerance, bool(update_start), bool(update_emissions)
        return unsupervised.train(sents, initial, *options, passing)

    @property
    def transitions(self) -> Any:
        """A copy of the language model of the tags, to `score` or `explain` a transition."""
        return copy.copy(self._model)

    def tables(self) -> Tables:
        """The probabilities, as `fromtables` takes them. A trigram model gives its bigrams'."""
        return counted_tables(self._model, self._lexicon.table, self._candidates.tags)

    def _scored_lattice(self, text: PaddedText, allowed: AllowedTags | None) -> Lattice:
        lattice = self._candidates.lattice(text, allowed)
        score_emissions(lattice, text.ids, *self._log_counts)
        return lattice

    def _tag_one_sentence(self, words: list[str], ids: list[int], scratch: Any) -> Ints:
        tags = np.array(ids, np.int64)
        tag_by_hmm(self._arrays, scratch, tags)
        return tags

    def trellis(self, tokens: Iterable[Token]) -> ViterbiTable:
        """Viterbi's table: δ = the δ of the best state before × P(tag | state) × P(word | tag).

        Its `plot` method draws it.
        """
        return self._working(tokens).viterbi_table()

    def forward(self, tokens: Iterable[Token]) -> Table[ForwardRow]:
        """The forward table: α = P(the words up to this one, and this state)."""
        return self._working(tokens).forward_table()

    def backward(self, tokens: Iterable[Token]) -> Table[BackwardRow]:
        """The backward table: β = P(the words after this one | this state)."""
        return self._working(tokens).backward_table()

    def log_probability(self, tokens: Iterable[Token]) -> float:
        """log₂ P(words), summed over all their sequences of tags by the forward algorithm."""
        return self._working(tokens).log_probability()

    def _working(self, tokens: Iterable[Token]) -> Working:
        text = self._read(tokens)
        search = self._search(text)
        emissions = self._emissions_of_cells(text, search.lattice)
        names = self._candidates.names
        return Working(text.words, names, search, emissions, self._model, self._has_end)

    def _emissions_of_cells(self, text: PaddedText, lattice: Lattice) -> Floats:
        return np.exp(lattice.scores)

    def _state(self) -> State:
        parts = {"lexicon": self._lexicon, "transitions": self._model}
        return {**parts, "smooth_rare": self._smooth_rare, **self._passing_state()}

    def __repr__(self) -> str:
        sizes = f"{len(self._lexicon)} words, {len(self._candidates.tags)} tags"
        return f"<{type(self).__name__} of order {self._model.order}: {sizes}>"


def as_lexicon(given: Lexicon | Mapping[Token, Any]) -> Lexicon:
    """The lexicon that a user means. A dict may give each word's tags with their counts."""
    if isinstance(given, Lexicon):
        return given
    listed = Lexicon(given)  # which checks the tags, and refuses probabilities
    if not all(isinstance(counts, Mapping) for counts in given.values()):
        return listed
    entries = (
        (word, {tuple(tag.split(" ")): n for tag, n in row.items() if whole_number(n, "a count")})
        for word, row in given.items()
    )
    return Lexicon.of_table(TagTable.of_entries(entries))
