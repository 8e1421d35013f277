"""What follows from P(word | context), whether one model's tables or a mixture gives that."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nltk_ext.core.arrays import Bools, Floats, Ints
from nltk_ext.lm.counting.sentences import START, UNK, Padding, Sequences, Words, padded
from nltk_ext.lm.scoring.lookup import ABSENT, BREAK


class BaseScorer:
    """Scores n-grams and sentences of word ids. A model that changes makes a new scorer.

    In the names here, "bits" are log₂ probabilities.

    :param longest: only so many words at the end of an n-gram are looked up.
    :param is_closed: whether the unknown word has probability 0.
    """

    may_lack_estimate = False  # whether `has_estimate` is ever False

    def __init__(
        self, words: Words, padding: Padding, order: int, longest: int, is_closed: bool
    ) -> None:
        self.words, self.padding, self.is_closed = words, padding, is_closed
        self.order, self.longest = order, longest
        # The id of <s> if it has probability 0 everywhere, and otherwise an id that no word has.
        self.never_predicted = BREAK - 1 if padding.predicts_start else words[START]
        self.impossible = {self.never_predicted, *(UNK, ABSENT) * is_closed}
        self.predictable = len(words) - sum(word >= 0 for word in self.impossible)  # V

    def probability(self, ids: list[int]) -> float:
        """P(the last word | the others)."""
        raise NotImplementedError

    def probabilities(self, ids: Ints, order: int) -> Floats:
        """P(word | those before it, back to a BREAK) at each place. At a pad it means nothing."""
        raise NotImplementedError

    def distribution(self, context: Sequence[int]) -> Floats:
        """P(word | context) for every word."""
        raise NotImplementedError

    def orders(self, ids: Ints) -> Ints:
        """At each place, the length of the longest n-gram that ends there and that answered."""
        raise NotImplementedError

    def has_estimate(self, ids: Ints) -> Bools:
        """Whether the context of each place has a distribution, which in MLE it may not."""
        raise NotImplementedError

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
        return ids[-self.longest :]

    def word_probability(self, word: int) -> float:
        """P(word), with no context."""
        return self.probability([word])

    def choices(self, context: Sequence[int]) -> tuple[Ints, Floats]:
        """In alphabetical order, at least the words that can follow `context`, with their P."""
        return self.alphabetical, self.distribution(context)[self.alphabetical]

    def predicted(self, sentences: Sequences) -> Bools:
        """Which places of padded sentences hold a word that is predicted."""
        predicted = np.ones(len(sentences.ids), bool)
        predicted[self._unpredicted(sentences)] = False
        return predicted

    def _unpredicted(self, sentences: Sequences) -> Ints:
        """The places of each sentence's BREAK, and of its <s> pads if it has them."""
        starts = sentences.offsets[:-1]
        pads = starts[sentences.ids[starts] == self.words[START], np.newaxis]
        return np.append(sentences.offsets[1:] - 1, pads + np.arange(self.padding.left))

    def sentence_bits(self, sentences: Sequences) -> Floats:
        """log₂ P at each place, or 0 where nothing is predicted."""
        probs = self.probabilities(sentences.ids, self.order)
        probs[self._unpredicted(sentences)] = 1
        return log2(probs)

    def totals(self, batch: list[Sequence[str]], bos: bool, eos: bool) -> list[float]:
        """log₂ P of each sentence."""
        sentences = padded(batch, self.words, self.padding, bos, eos)
        sums: Floats = np.add.reduceat(self.sentence_bits(sentences), sentences.offsets[:-1])
        return sums.tolist()  # type: ignore[no-any-return]

    def ngram_probabilities(self, ids: Ints, lengths: Ints) -> Floats:
        """P(the last word | the others) of n-grams that lie end to end in `ids`."""
        ends, order = np.cumsum(lengths), min(self.longest, int(lengths.max(initial=1)))
        probs = self.anywhere(np.insert(ids, ends, BREAK), order)
        return probs.take(ends + np.arange(-1, len(ends) - 1))

    def anywhere(self, ids: Ints, order: int) -> Floats:
        """As `probabilities`, for sequences that may have <s> at any place."""
        return self.probabilities(ids, order)

    def ngram_bits(self, ids: Ints, lengths: Ints) -> tuple[Floats, Ints]:
        """log₂ P of n-grams that lie end to end in `ids`, and their last words.

        Those that end in a word that is never predicted are left out.
        """
        last = ids[np.cumsum(lengths) - 1]
        predicted = last != self.never_predicted
        return log2(self.ngram_probabilities(ids, lengths)[predicted]), last[predicted]


def log2(probs: Floats) -> Floats:
    """As in nltk.lm, the logarithm of 0 is −∞."""
    with np.errstate(divide="ignore"):
        return np.log2(probs)
