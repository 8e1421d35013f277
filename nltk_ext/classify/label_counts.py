"""Each label's n-gram counts, from documents that come in any order and need not fit in memory."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import Any

from nltk_ext.classify.sparse_table import MAX_WEIGHTS, check_dense
from nltk_ext.core.arrays import int_array
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.lm.counting.counts import NgramCounts
from nltk_ext.lm.counting.sentences import Words, word_ids
from nltk_ext.lm.counting.summing import combine
from nltk_ext.lm.counting.vocabularies import members, padded_vocabulary, training_vocabulary

_FEWEST_TO_COUNT = 1 << 21  # words


class LabelCounts:
    """Collects documents by label, and counts their n-grams a few million words at a time.

    The shared vocabulary is known only at the end. Until then each label has its own.
    """

    def __init__(self, order: int, unk_cutoff: int) -> None:
        self.documents: Counter[Hashable] = Counter()
        self._order, self._like = order, training_vocabulary(None, unk_cutoff, "<UNK>")
        self._counts: dict[Hashable, NgramCounts] = {}
        self._waiting: dict[Hashable, list[list[Any]]] = defaultdict(list)
        self._room = _FEWEST_TO_COUNT

    def add(self, words: list[Any], label: Hashable) -> None:
        """Count a document, now or later."""
        self._waiting[label].append(words)
        self._room -= len(words) + 2
        if self._room < 0:
            self._count_waiting()

    def _count_waiting(self) -> None:
        for label in list(self._waiting):
            sents, vocab = self._waiting.pop(label), training_vocabulary(None, 1, "<UNK>")
            self.documents[label] += len(sents)
            counts = NgramCounts.of_text(sents, self._order, vocab, allow_empty=True)
            self._counts[label] = self._counts[label] + counts if label in self._counts else counts
        # Adding counts takes time in proportion to the n-grams so far. Waiting for that many more
        # words keeps the total time linear.
        ngrams = sum(len(counts.current()[0].keys) for counts in self._counts.values())
        self._room = max(_FEWEST_TO_COUNT, ngrams // 2)

    def over_one_vocabulary(self) -> list[NgramCounts]:
        """The counts of each label, in the order of `documents`, over the shared vocabulary."""
        self._count_waiting()
        parts = [counts.current() for counts in self._counts.values()]
        totals: Counter[str] = Counter()
        for trie, own in parts:
            totals.update(dict(zip(own, trie.counts[0].tolist(), strict=True)))
        if not any(counts.text_size()[1] for counts in self._counts.values()):
            raise InvalidValueError("there is no training data: the documents have no words")
        vocab = padded_vocabulary(totals, self._like)
        remedy = "raise unk_cutoff, or model characters"
        check_dense(len(vocab), len(parts), MAX_WEIGHTS, "a model of each label's words", remedy)
        words = Words.of(members(vocab)).compacted()
        tries = (combine([(t, int_array(word_ids(words, own)))], len(words)) for t, own in parts)
        is_open = vocab.cutoff == 1
        return [
            NgramCounts.of_trie(t, words, vocab, is_padded=True, is_open=is_open) for t in tries
        ]
