"""Soft constraints: each votes for or against a reading with a learned weight."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from nltk.tag.sequential import SequentialBackoffTagger

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.batches import in_batches
from nltk_ext.core.checks import LARGEST_NUMBER, checked_array, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.preparation import peek_preparation
from nltk_ext.core.progress import progress_bar
from nltk_ext.core.saving import State
from nltk_ext.core.table import Table
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.table import TagTable
from nltk_ext.lexicon.tagged import TaggedSents, TaggedText
from nltk_ext.lexicon.tokens import Token
from nltk_ext.tag.base import RAW_TEXT, checked_index
from nltk_ext.tag.decoding.candidates import CandidateTable, PaddedText
from nltk_ext.tag.decoding.lattice import PADS, AllowedTags, CandidateSettings, Lattice
from nltk_ext.tag.decoding.one_sentence import tag_by_weights
from nltk_ext.tag.decoding.statistical import StatisticalTagger
from nltk_ext.tag.decoding.weight_table import WeightTable
from nltk_ext.tag.hmm.tag_model import tag_model
from nltk_ext.tag.hmm.transitions import transition_weights
from nltk_ext.tag.weighted.examples import BATCH_WORDS, end_to_end, folds, with_short_sentences
from nltk_ext.tag.weighted.explanation import Explainer, Vote
from nltk_ext.tag.weighted.features import (
    AttributeExtractor,
    Attributes,
    add_lexical_attributes,
    field_count,
)
from nltk_ext.tag.weighted.perceptron import STEP, Perceptron
from nltk_ext.tag.weighted.scoring import FIRST_KEY, LEXICON_WEIGHT, feature_space, score_lattice

_CANDIDATES = CandidateSettings(
    guess=0.3,
    lower_case=0.3,
    first_lower_case=4.0,
    least=0.003,
    least_guessed=0.002,
    most_guessed=12,
)
# A chunk tag depends more on its context than on its word, so tuples are offered more tags.
_CANDIDATES_OF_TUPLES = _CANDIDATES._replace(guess=5.0, least_guessed=0.0002, smooths_all=True)
_NEGLIGIBLE = 2 * STEP  # smaller weights are dropped after training
_PLENTY = 1_000_000  # tokens; with fewer that limit is lower, as a small weight may be all there is
_SHORTEST_EPOCH = 50  # sentences; a shorter text is repeated, or the weights would not settle


class WeightedConstraintTagger(StatisticalTagger):
    """Scores each candidate tag by the weights of the word's features. Make one with `train`.

    :param lexicon: the `lexicon` of a trained tagger.
    :param weights: the `weights` of the same tagger.

    The other parameters say which words are passed to a backoff, as in `PassingTagger`.

    >>> tagger = WeightedConstraintTagger.train([
    ...     [("we", "PRON"), ("can", "VERB"), ("fish", "VERB")],
    ...     [("a", "DET"), ("can", "NOUN"), ("rusts", "VERB")],
    ... ])
    >>> tagger.tag(["a", "can"])
    [('a', 'DET'), ('can', 'NOUN')]
    """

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
        self._lexicon, self._weights = lexicon, _checked_weights(weights)
        fields = 0 if lexicon.word_type is str else field_count(lexicon.table.words)
        self._has_sentence_kernel = not fields
        self._candidates = CandidateTable(lexicon, _settings_for(fields))
        keys, values = self._weights
        self._transitions = WeightTable.of(keys[keys < FIRST_KEY], values[keys < FIRST_KEY])
        self._feature_weights = WeightTable.of(keys[keys >= FIRST_KEY], values[keys >= FIRST_KEY])
        self._extractor = AttributeExtractor(lexicon, fields)
        self._spellings = self._extractor.attributes(lexicon.table.words)
        self._arrays = (
            self._candidates.model,
            self._spellings,
            self._feature_weights,
            self._transitions,
        )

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
    ) -> WeightedConstraintTagger:
        """Learn from sentences of (word, tag) pairs, read once.

        A word may be a tuple, such as ("the", "DT"). Each of its fields then gives features.

        :param epochs: how often the perceptron goes through the sentences.
        :param seed: for the order in which it takes them, and for the folds.
        """
        epochs, seed = whole_number(epochs, "epochs", minimum=1), whole_number(seed, "seed")
        # This checks the options now, and not after the long wait for training.
        StatisticalTagger(backoff, pass_unknown, min_confidence, abstain)
        tagged_sents, preparation = peek_preparation(tagged_sents, RAW_TEXT)
        text = TaggedText.read(tagged_sents, object)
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

    def _scored_lattice(self, text: PaddedText, allowed: AllowedTags | None) -> Lattice:
        lattice = self._candidates.lattice(text)
        attributes = self._attributes(text, lattice)  # from all the candidates, as in training
        if allowed is not None:
            lattice = self._candidates.lattice(text, allowed)
        features = feature_space(attributes)
        score_lattice(lattice, attributes, self._feature_weights, features)
        return lattice

    def _attributes(self, text: PaddedText, lattice: Lattice) -> Attributes:
        attributes = self._spellings.take(text.ids, axis=0, mode="clip")
        if unlisted := (text.ids < 0).nonzero()[0].tolist():
            words = [text.words[i] for i in unlisted]
            attributes[unlisted] = self._extractor.attributes(words)[:-1]
        add_lexical_attributes(lattice, text.ids, self._candidates.word_counts, attributes)
        return attributes

    def _tag_one_sentence(self, words: list[str], ids: list[int], scratch: Any) -> Ints:
        tags, unlisted = np.array(ids, np.int64), self._spellings
        if min(ids) < 0:
            new_words = [word for i, word in enumerate(words, PADS) if ids[i] < 0]
            unlisted = self._extractor.attributes(new_words)
        tag_by_weights(self._arrays, scratch, tags, unlisted)
        return tags

    def explain(
        self, tokens: Iterable[Token], index: int, against: str | None = None
    ) -> Table[Vote]:
        """The constraints that decided `tokens[index]`, those that mattered most first.

        Each has its weight for the chosen tag and for a rival, while the other words keep their
        tags. A backoff has no part in this.

        :param against: the rival. The default is the tag that came closest.
        """
        text = self._read(tokens)
        column = checked_index(index, len(text.words) - 2 * PADS) + PADS
        lattice, path = self._candidates.lattice(text), self._search(text).path
        names, attributes = self._candidates.names.tolist(), self._attributes(text, lattice)
        explainer = Explainer(text.words, names, self._extractor, attributes, lattice, path, column)
        return explainer.explain(self._feature_weights, self._transitions, against)

    def _state(self) -> State:
        return {"lexicon": self._lexicon, "weights": self._weights, **self._passing_state()}

    def __repr__(self) -> str:
        sizes = f"{len(self._lexicon)} words, {len(self._weights[0])} constraints"
        return f"<{type(self).__name__}: {sizes}>"


def _settings_for(fields: int) -> CandidateSettings:
    return _CANDIDATES_OF_TUPLES if fields else _CANDIDATES


def _checked_weights(weights: Any) -> tuple[Ints, Floats]:
    """Read-only copies of the keys and the values."""
    if not isinstance(weights, tuple | list) or len(weights) != 2:
        raise InvalidValueError(
            f"weights must be those of a trained tagger, not {describe(weights)}"
        )
    most = LARGEST_NUMBER
    keys = checked_array(weights[0], "the weights' keys", (None,), np.int64, low=1).astype(np.int64)
    values = checked_array(weights[1], "the weights", keys.shape, low=-most, high=most).copy()
    keys.flags.writeable = values.flags.writeable = False
    return keys, values


def _learned(text: TaggedText, epochs: int, seed: int) -> tuple[Ints, Floats]:
    """Train the perceptron, and return the keys of the weights and their averaged values."""
    count, lengths = len(text.offsets) - 1, np.diff(text.offsets).tolist()
    turns = count * -(-_SHORTEST_EPOCH // count)
    shuffler = np.random.RandomState(seed % 2**32)  # it gives the same numbers in every NumPy
    with progress_bar("weighing constraints", total=epochs * turns + 2 * count) as bar:
        parts = []
        for part in folds(
            text, shuffler.permutation(count), _settings_for(field_count(text.words))
        ):
            parts.append(part)
            bar.update(2 * len(part.spans))
        # The weights of the bigrams and trigrams of tags start as an HMM's.
        keys, log_probs = transition_weights(tag_model(text, 3), text.tags)
        ngrams = keys.argsort()[len(text.tags) + 1 :]  # the unigrams have the lowest keys
        perceptron = Perceptron(end_to_end(parts), keys[ngrams], LEXICON_WEIGHT * log_probs[ngrams])
        parts.clear()
        for _ in range(epochs):
            order = shuffler.permutation(turns) % count
            for sentences in in_batches(order.tolist(), lengths.__getitem__, BATCH_WORDS):
                perceptron.learn(np.array(sentences))
                bar.update(len(sentences))
    keys, values = perceptron.averages()
    kept = np.abs(values) >= _NEGLIGIBLE * min(len(text.tokens) / _PLENTY, 1)
    return keys[kept], values[kept]
