"""Soft constraints: each votes for or against a reading with a learned weight."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from nltk.tag.sequential import SequentialBackoffTagger

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.checks import whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.preparation import peek_preparation
from nltk_ext.core.progress import progress_bar
from nltk_ext.core.saving import State
from nltk_ext.core.table import Table
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.table import TagTable
from nltk_ext.lexicon.tagged import TaggedSents, TaggedText
from nltk_ext.tag.base import RAW_TEXT
from nltk_ext.tag.decoding.candidates import Text
from nltk_ext.tag.decoding.lattice import PADS, Choices, Lattice, Mixture
from nltk_ext.tag.decoding.one_sentence import tag_by_weights
from nltk_ext.tag.decoding.statistical import StatisticalTagger
from nltk_ext.tag.decoding.weights import Weights, checked_items
from nltk_ext.tag.hmm.tag_model import tag_model
from nltk_ext.tag.hmm.transitions import laid_out
from nltk_ext.tag.weighted.examples import end_to_end, folds, in_batches, with_short_sentences
from nltk_ext.tag.weighted.explanation import Column, Vote
from nltk_ext.tag.weighted.features import Speller, Traits, add_lexical
from nltk_ext.tag.weighted.perceptron import STEP, Perceptron
from nltk_ext.tag.weighted.scoring import FIRST_KEY, LEXICON_WEIGHT, MOST_CONTEXTS, weigh

_MIXTURE = Mixture(
    guess=0.3,
    lower_case=0.3,
    first_lower_case=4.0,
    least=0.003,
    least_guessed=0.002,
    most_guessed=12,
)
_NEGLIGIBLE = 2 * STEP  # a weight under this is dropped, after so many tokens as the next
_PLENTY = 1_000_000  # with fewer, even a small weight may be all that is known of a word
_SHORTEST_EPOCH = 50  # sentences; a shorter text is repeated, or the weights would not settle


class WeightedConstraintTagger(StatisticalTagger):
    """Gives each sentence the readings whose constraints weigh most. Make one with `train`.

    :param lexicon: the `lexicon` of a trained tagger.
    :param weights: the `weights` of the same tagger.

    The other parameters are `PassingTagger`'s.

    >>> tagger = WeightedConstraintTagger.train([
    ...     [("we", "PRON"), ("can", "VERB"), ("fish", "VERB")],
    ...     [("a", "DET"), ("can", "NOUN"), ("rusts", "VERB")],
    ... ])
    >>> tagger.tag(["a", "can"])
    [('a', 'DET'), ('can', 'NOUN')]
    """

    _LAID_OUT: ClassVar = (*StatisticalTagger._LAID_OUT, "_constraints", "_speller", "_spellings")

    def __init__(
        self,
        lexicon: Lexicon,
        weights: tuple[Ints, Floats],
        *,
        backoff: SequentialBackoffTagger | None = None,
        pass_unknown: bool = True,
        min_confidence: float = 0.0,
        abstain: bool = False,
    ) -> None:
        super().__init__(backoff, pass_unknown, min_confidence, abstain)
        if not isinstance(lexicon, Lexicon):
            raise InvalidTypeError(
                f"lexicon must be a Lexicon, not {describe(lexicon)}; to learn one, use train"
            )
        self._lexicon, self._weights = lexicon, checked_items(weights)
        self._prepare()

    @classmethod
    def train(
        cls,
        tagged_sents: TaggedSents,
        epochs: int = 10,
        *,
        seed: int = 0,
        backoff: SequentialBackoffTagger | None = None,
        pass_unknown: bool = True,
        min_confidence: float = 0.0,
        abstain: bool = False,
    ) -> "WeightedConstraintTagger":
        """Learn from sentences of (word, tag) pairs, read once.

        :param epochs: how often the perceptron goes through the sentences.
        :param seed: for the order in which it takes them, and for the folds.
        """
        epochs, seed = whole_number(epochs, "epochs", minimum=1), whole_number(seed, "seed")
        StatisticalTagger(backoff, pass_unknown, min_confidence, abstain)  # refuse before the wait
        tagged_sents, preparation = peek_preparation(tagged_sents, RAW_TEXT)
        text = TaggedText.read(tagged_sents)
        return cls(
            Lexicon.of_table(TagTable.of_text(text, text.tokens)),
            _learned(with_short_sentences(text), epochs, seed),
            backoff=backoff,
            pass_unknown=pass_unknown,
            min_confidence=min_confidence,
            abstain=abstain,
        )._prepared_as(preparation)

    @property
    def weights(self) -> tuple[Ints, Floats]:
        """A hash of each constraint, and its weight. `explain` shows those that apply to a word."""
        return self._weights

    def _prepare(self) -> None:
        self._lay_out(_MIXTURE)
        keys, values = self._weights
        self._transitions, self._constraints = (
            Weights.of(keys[own], values[own]) for own in (keys < FIRST_KEY, keys >= FIRST_KEY)
        )
        self._speller = Speller(self._lexicon)
        self._spellings = self._speller.traits(self._lexicon.table.words)
        tables = tuple(self._constraints), tuple(self._transitions)
        self._parts = self._offers.parts, self._spellings, *tables

    def _traits(self, text: Text, lattice: Lattice) -> Traits:
        traits = self._spellings.take(text.codes, axis=0, mode="clip")
        if len(unlisted := (text.codes < 0).nonzero()[0]):
            traits[unlisted] = self._speller.traits([text.words[i] for i in unlisted.tolist()])[:-1]
        add_lexical(tuple(lattice), text.codes, self._offers.word_counts, traits)
        return traits

    def _scored(self, text: Text, choices: Choices | None) -> Lattice:
        lattice = self._offers.lattice(text)
        traits = self._traits(text, lattice)  # as in training, whatever the choices are
        if choices is not None:
            lattice = self._offers.lattice(text, choices)
        weigh(tuple(lattice), traits, tuple(self._constraints), np.empty(MOST_CONTEXTS, np.int64))
        return lattice

    def _best_tags(self, words: list[str], codes: list[int], room: Any) -> Ints:
        tags, unlisted = np.array(codes, np.int64), self._spellings
        if min(codes) < 0:
            unlisted = self._speller.traits([w for i, w in enumerate(words, PADS) if codes[i] < 0])
        tag_by_weights(self._parts, room, tags, unlisted)
        return tags

    def explain(self, tokens: Iterable[str], index: int, against: str | None = None) -> Table[Vote]:
        """The constraints that decided `tokens[index]`, those that mattered most first.

        Each has its weight for the chosen tag and for a rival, while the other words keep their
        tags. A backoff has no part in this.

        :param against: the rival. The default is the tag that came closest.
        """
        text = self._read(tokens)
        count = len(text.words) - 2 * PADS
        if not isinstance(index, Integral) or not -count <= index < count:
            raise InvalidValueError(
                f"index must be the place of one of the {count} tokens, not {index!r}"
            )
        lattice, search = self._offers.lattice(text), self._search(text)
        column = Column(
            *(text.words, self._names.tolist(), self._speller, self._traits(text, lattice)),
            *(lattice, search.path, int(index) % count + PADS),
        )
        return column.explain(self._constraints, self._transitions, against)

    def _state(self) -> State:
        return {"lexicon": self._lexicon, "weights": self._weights, **self._passing_state()}

    def __repr__(self) -> str:
        sizes = f"{len(self._lexicon)} words, {len(self._weights[0])} constraints"
        return f"<{type(self).__name__}: {sizes}>"


def _learned(text: TaggedText, epochs: int, seed: int) -> tuple[Ints, Floats]:
    """The keys and weights. Those of sequences of tags start as an HMM's."""
    count = len(text.offsets) - 1
    turns = count * -(-_SHORTEST_EPOCH // count)
    shuffler = np.random.RandomState(seed % 2**32)  # whose numbers stay the same in every NumPy
    with progress_bar("weighing constraints", total=epochs * turns + 2 * count) as bar:
        parts = []
        for part in folds(text, shuffler.permutation(count), _MIXTURE):
            parts.append(part)
            bar.update(2 * len(part.spans))
        keys, log_probs = laid_out(tag_model(text, 3)._current(), text.tags)[1].items()
        perceptron = Perceptron(end_to_end(parts), keys, LEXICON_WEIGHT * log_probs)
        parts.clear()
        for _ in range(epochs):
            order = shuffler.permutation(turns) % count
            for sentences in in_batches(order, np.diff(text.offsets)):
                perceptron.learn(sentences)
                bar.update(len(sentences))
    keys, values = perceptron.averages()
    kept = np.abs(values) >= _NEGLIGIBLE * min(len(text.tokens) / _PLENTY, 1)
    return keys[kept], values[kept]
