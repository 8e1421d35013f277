"""A model's finished probabilities, and the ways to read them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nltk_ext.core.arrays import Bools, Floats, Ints
from nltk_ext.core.checks import checked_array
from nltk_ext.lm.counting.sentences import END, START, UNK, Padding, Sequences, Words, word_ids
from nltk_ext.lm.counting.trie import Trie
from nltk_ext.lm.scoring.lookup import (
    ABSENT,
    BREAK,
    Backoff,
    score_ngram,
    score_sentence,
    score_sequences,
)


@dataclass
class Scorer:
    """Scores n-grams and sentences of word ids. A model that changes makes a new Scorer.

    In the names here, "bits" are log₂ probabilities.
    """

    trie: Trie
    words: Words
    padding: Padding
    backoff: Backoff
    order: int
    longest: int  # only so many words at the end of an n-gram are looked up
    is_closed: bool = False  # whether the unknown word has probability 0

    def __post_init__(self) -> None:
        # The id of <s> if it has probability 0 everywhere, and otherwise an id that no word has.
        self.never_predicted = BREAK - 1 if self.padding.predicts_start else self.words[START]
        self.impossible = {self.never_predicted, *(UNK, ABSENT) * self.is_closed}
        self.predictable = len(self.words) - sum(word >= 0 for word in self.impossible)  # V
        self._index = self.trie.index
        self._parts = (*self._index, *self.backoff)
        # Words before a <s> must be ignored. A model that backs off from an unseen context at no
        # cost does that by itself, and for the others the context is cut there.
        self._cuts_at_start = not self.backoff.uses_lower or self.backoff.weights[-1] != 1

    @cached_property
    def names(self) -> list[str]:
        """The word for each id."""
        return list(self.words)

    @cached_property
    def alphabetical(self) -> Ints:
        """The ids in the order of their words."""
        return np.array(sorted(range(len(self.names)), key=self.names.__getitem__))

    def used(self, ids: list[int]) -> list[int]:
        """The end of an n-gram that decides its probability."""
        if len(ids) > self.longest:
            ids = ids[-self.longest :]
        while self._cuts_at_start and self.never_predicted in ids[1:]:
            ids = ids[1:]
        return ids

    def word_probability(self, word: int) -> float:
        """P(word), with no context."""
        return 0.0 if word in self.impossible else self.backoff.probs.item(word)

    def probability(self, ids: list[int]) -> float:
        """P(the last word | the others)."""
        if ids[-1] in self.impossible:
            return 0.0
        return score_ngram(self._parts, np.array(self.used(ids), np.int64))

    def logscore_one(self, sentence: list[str]) -> float | None:
        """log₂ P of one sentence, quicker than in a batch; None if it has pads of its own."""
        words, (left, right, _) = self.words, self.padding
        ids, start, end = word_ids(words, sentence), words.get(START), words.get(END)
        if start in ids or end in ids or self.is_closed:
            return None
        padded = np.array([start] * left + ids + [end] * right, np.int64)
        return score_sentence(self._parts, self.order, left, padded)

    def probabilities(self, ids: Ints, order: int) -> Floats:
        """P(word | those before it, back to a BREAK) at each place."""
        scratch, probs = np.empty((3, len(ids)), np.int64), np.empty(len(ids))
        score_sequences(self._index, self.backoff, order, ids, scratch, probs)
        if self.is_closed:
            probs[ids == UNK] = 0
        return probs

    def predicted(self, sentences: Sequences) -> Bools:
        """Which places of padded sentences hold a word that is predicted."""
        predicted = np.ones(len(sentences.ids), bool)
        predicted[self._unpredicted(sentences)] = False
        return predicted

    def _unpredicted(self, sentences: Sequences) -> Ints:
        # Each sentence's <s> pads and the BREAK before them. For the first sentence that is index
        # −1, the BREAK at the very end.
        return sentences.offsets[:-1, np.newaxis] + np.arange(-1, self.padding.left)

    def sentence_bits(self, sentences: Sequences) -> Floats:
        """log₂ P at each place, or 0 where nothing is predicted."""
        probs = self.probabilities(sentences.ids, self.order)
        probs[self._unpredicted(sentences)] = 1
        return log2(probs)

    def ngram_bits(self, ids: Ints, lengths: Ints) -> tuple[Floats, Ints]:
        """log₂ P of n-grams that lie end to end in `ids`, and their last words.

        Those that end in a word that is never predicted are left out.
        """
        ends = np.cumsum(lengths)
        spaced, last = np.insert(ids, ends, BREAK), ids[ends - 1]
        if self._cuts_at_start:
            spaced[:-1][spaced[1:] == self.never_predicted] = BREAK
        probs = self.probabilities(spaced, min(self.longest, int(lengths.max(initial=1))))
        predicted = last != self.never_predicted
        return log2(probs[(ends + np.arange(-1, len(ends) - 1))[predicted]]), last[predicted]

    def weight(self, context: int) -> float:
        """The backoff weight of a context, which is given as its node or as ABSENT."""
        return float(self.backoff.weights[min(context, len(self.backoff.weights) - 1)])

    def choices(self, context: Sequence[int]) -> tuple[Ints, Floats]:
        """In alphabetical order, at least the words that can follow `context`, with their P."""
        used = self.used([*context, ABSENT])[:-1]
        if self.backoff.uses_lower or not used or self.weight(node := self.trie.node(used)):
            return self.alphabetical, self.distribution(context)[self.alphabetical]
        nodes = self.trie.followers(node) if node >= 0 else slice(0, 0)
        words = self.trie.words(nodes)
        order = self._ranks[words].argsort()
        return words[order], self.backoff.probs[nodes][order]

    @cached_property
    def _ranks(self) -> Ints:
        return self.alphabetical.argsort()

    def distribution(self, context: Sequence[int]) -> Floats:
        """P(word | context) for every word."""
        context = self.used([*context, ABSENT])[:-1]
        all_probs, _, uses_lower = self.backoff
        probs = all_probs[: len(self.words)].copy()
        for start in reversed(range(len(context))):
            node = self.trie.node(context[start:])
            weight = self.weight(node)
            probs = probs * weight if uses_lower else np.full(len(probs), weight)
            if node >= 0:
                followers = self.trie.followers(node)
                probs[self.trie.words(followers)] = all_probs[followers]
        probs[[word for word in self.impossible if word >= 0]] = 0
        return probs


def checked_backoff(backoff: Backoff, trie: Trie) -> Backoff:
    """`backoff` from a model file, which must have a number for each node of `trie`."""
    checked_numbers(backoff.probs, (len(trie.keys) + 1,))
    checked_numbers(backoff.weights, (trie.starts[-2] + 1,))
    return backoff


def checked_numbers(
    numbers: Floats, shape: tuple[int | None, ...], dtype: type = np.float64
) -> Floats:
    """Floats from a model file, none of which may be negative or infinite."""
    return checked_array(numbers, "the n-grams' numbers", shape, dtype, 0, np.finfo(float).max)


def log2(probs: Floats) -> Floats:
    """As in nltk.lm, the logarithm of 0 is −∞."""
    with np.errstate(divide="ignore"):
        return np.log2(probs)
