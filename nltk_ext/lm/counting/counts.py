"""A language model's state: its vocabulary and counts, with the interface of NLTK's counter."""

import copy
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from nltk.lm import NgramCounter, Vocabulary
from nltk.probability import FreqDist

from nltk_ext.core.arrays import int_array
from nltk_ext.core.checks import check_iterable, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.saving import State
from nltk_ext.lm.counting.padding import shared_padding
from nltk_ext.lm.counting.sentences import (
    END,
    ONE_EACH,
    START,
    UNK,
    GrowingWords,
    Padding,
    PartsSeen,
    Sentences,
    Words,
    read_ngrams,
    training_ids,
    word_ids,
)
from nltk_ext.lm.counting.summing import combine
from nltk_ext.lm.counting.tables import followers, table_of_order
from nltk_ext.lm.counting.tally import Batch, Tally, count_ngrams
from nltk_ext.lm.counting.trie import Trie, check_total
from nltk_ext.lm.counting.vocabularies import (
    check_unk_label,
    counted,
    members,
    padded_vocabulary,
    vocabulary_of,
    with_pads,
)
from nltk_ext.lm.scoring.lookup import ABSENT

NgramText = Iterable[Iterable[Sequence[str]]]

_NO_DATA = (
    "there is no training data: it is empty, or a used-up iterator. padded_everygram_pipeline "
    "needs a list of sentences, not a generator, and its result can be used only once"
)
_FIT_DEMAND = "fit takes sentences of n-grams, such as tuples; for lists of words, call train"
_INTEGERS = (int, np.integer)
_SUMMING = threading.RLock()  # the first use after a fit may come from several threads


class NgramCounts(NgramCounter):
    """The counts, read as those of an NgramCounter. The FreqDists that it returns are copies.

    :ivar is_padded: whether these are of `train`'s sentences, and not of n-grams given to `fit`.
    :ivar is_open: whether no word was counted as unknown for lack of a place in the vocabulary.
    :ivar sentences: how many `fit` was given, or fewer if that is not known.
    """

    def __init__(self, vocab: Vocabulary, is_padded: bool = False, is_open: bool = True) -> None:
        self.vocab, self.is_padded, self.is_open = vocab, is_padded, is_open
        self.is_whole = True  # False once some were cut off, or if a file gave none
        self.changes = self.sentences = 0
        self._vocab_size = -1
        self._words = Words()
        self._parts: list[tuple[Trie, Words]] = []
        self._tally = Tally(None)
        self._copies: dict[Any, Any] = {}

    @classmethod
    def of_trie(cls, trie: Trie, words: Words, vocab: Vocabulary, **flags: bool) -> "NgramCounts":
        """`words` must be those of `vocab`."""
        counts = cls(vocab, **flags)
        counts._words, counts._vocab_size, counts._parts = words, len(vocab), [(trie, words)]
        return counts

    @classmethod
    def of_text(
        cls, sents: Sentences, order: int, vocab: Vocabulary, allow_empty: bool = False
    ) -> "NgramCounts":
        """Count the padded sentences.

        An empty `vocab` gives only its cut-off and its label for the unknown word.
        """
        check_unk_label(vocab)
        met: Words = GrowingWords.of([vocab.unk_label, START, END])
        tally = Tally(order)

        def batches() -> Iterator[Batch]:
            for ids in training_ids(sents, met):
                yield ids, ids[:0], len(met)

        tally.add_all(batches())
        totals = tally.word_counts(len(met)).tolist()
        if not allow_empty and sum(totals) == totals[met[START]] + totals[met[END]]:
            raise InvalidValueError("there is no training data: no words, or a used-up iterator")
        is_open = not vocab and vocab.cutoff == 1
        vocab = padded_vocabulary(vocab.counts or dict(zip(met, totals, strict=True)), vocab)
        words = Words.of(members(vocab)).compacted()
        trie = tally.trie(int_array(word_ids(words, met)), len(words))
        return cls.of_trie(trie, words, vocab, is_padded=True, is_open=is_open)

    @classmethod
    def of_counter(cls, counter: NgramCounter, vocab: Vocabulary) -> "NgramCounts":
        """A copy of another counter, whose words `vocab` will mask."""
        if isinstance(counter, NgramCounts):
            vocab = with_pads(vocab) if counter.is_padded else vocab
            counts = cls(vocab, counter.is_padded, is_open=False)
            counts.sentences = counter.sentences
            counts.is_whole, counts._parts = counter.is_whole, [counter.current()]
            return counts
        if not isinstance(counter, NgramCounter):
            raise InvalidTypeError(f"counter must be an NgramCounter, not {describe(counter)}")
        found = [((word,), count) for word, count in counter.unigrams.items()]
        for table in (table for n, table in counter._counts.items() if n > 1):
            found += [((*h, w), count) for h, own in table.items() for w, count in own.items()]
        words = GrowingWords.of([vocab.unk_label])
        ids = int_array(word_ids(words, chain.from_iterable(ngram for ngram, _ in found)))
        lengths = int_array([len(ngram) for ngram, _ in found])
        weights = np.array([whole_number(n, f"the count of {g}") for g, n in found], float)
        check_total(weights.max(initial=0))
        counts = cls(vocab, is_open=False)
        counts._parts = [(count_ngrams(ids, lengths, weights, len(words)), words)] if found else []
        return counts

    def fit(self, text: NgramText, vocabulary_text: Any, order: int) -> None:
        """Count sentences of n-grams, as `LanguageModel.fit`. If this fails, nothing changes.

        :param order: a list of up to so many words is an n-gram, and a longer one is a mistake.
        """
        self._check_takes_ngrams()
        if is_first := not self.vocab:
            if vocabulary_text is None:
                raise InvalidValueError(
                    "Cannot fit without a vocabulary or text to create it from."
                )
            check_iterable(vocabulary_text, "vocabulary_text must be a list of words")
            word_counts = counted(vocabulary_text)
            if not word_counts:
                raise InvalidValueError(_NO_DATA)
            draft = Vocabulary(None, self.vocab.cutoff, self.vocab.unk_label)
            draft.counts = self.vocab.counts + word_counts
        words = Words.of(members(draft)).compacted() if is_first else self.words()
        tally, unknown = self._read(text, words, order, must_have_ngrams=is_first)
        if is_first:
            self.vocab.update(word_counts)
            self._words, self._vocab_size = words, len(self.vocab)
        elif not tally:
            return
        self._tally.absorb(tally, len(words))
        self.is_open &= not unknown
        self._changed()

    def update(self, ngram_text: NgramText) -> None:
        """Count more sentences of n-gram tuples. Words outside the vocabulary count as unknown.

        While the vocabulary is empty, the words are kept as they are for one that comes later.
        """
        if self.vocab:
            self.fit(ngram_text, None, order=0)
            return
        self._check_takes_ngrams()
        words = GrowingWords.of([self.vocab.unk_label])
        tally, _ = self._read(ngram_text, words, order=0, must_have_ngrams=False)
        self._parts = [*self._parts, (tally.trie(np.arange(len(words)), len(words)), words)]
        self.is_open = False
        self._changed()

    def _read(
        self, text: NgramText, words: Words, order: int, must_have_ngrams: bool
    ) -> tuple[Tally, bool]:
        """The n-grams, and whether any has an unknown word. Their sentences are counted."""
        tally, unknown, seen = Tally(None), False, PartsSeen()
        for ids, lengths in read_ngrams(text, words, _FIT_DEMAND, order, seen):
            tally.add(ids, lengths, len(words))
            unknown = unknown or UNK in ids
        # A sentence may be too short for any n-gram. A whole first text of such is used up.
        if not tally and (must_have_ngrams or not seen.parts or (seen.parts > 1 and not self.N())):
            raise InvalidValueError(_NO_DATA)
        self.sentences += seen.sentences
        return tally, unknown

    def _check_takes_ngrams(self) -> None:
        self.check_whole()
        if self.is_padded:
            raise InvalidValueError(
                "this model was made by train, which pads in its own way; give more sentences to "
                "update, not n-grams to fit"
            )

    def check_whole(self) -> None:
        """Refuse to go on if the probabilities could not be worked out anew."""
        if not self.is_whole:
            raise InvalidValueError(
                "this model cannot be changed: min_counts or an ARPA file left it no full counts"
            )

    def _changed(self) -> None:
        self.changes += 1
        self._copies = {}

    def words(self) -> Words:
        """The ids of the vocabulary's words. Users may add to an NLTK Vocabulary at any time."""
        if self._vocab_size != len(self.vocab) and self.is_whole:
            with _SUMMING:
                self._count_tally()
                self.vocab = with_pads(self.vocab) if self.is_padded else self.vocab
                self._words, self._vocab_size = Words.of(members(self.vocab)), len(self.vocab)
                self._changed()
        return self._words

    def _count_tally(self) -> None:
        if self._tally:
            trie = self._tally.trie(np.arange(len(self._words)), len(self._words))
            self._parts, self._tally = [*self._parts, (trie, self._words)], Tally(None)

    def current(self) -> tuple[Trie, Words]:
        """All the counts so far, and the ids of their words."""
        with _SUMMING:
            words = self.words()
            self._count_tally()
            if len(self._parts) == 1 and (self._parts[0][1] is words or not self.vocab):
                return self._parts[0]
            if not self.vocab:  # nothing is unknown until there is a vocabulary
                words = Words.of(chain(words, *(own for _, own in self._parts)))
            empty = Trie(np.zeros(0, np.int64), [np.zeros(0, np.uint8)]), Words()
            parts = [(t, int_array(word_ids(words, own))) for t, own in self._parts or [empty]]
            self._parts = [(combine(parts, len(words)), words)]
            return self._parts[0]

    def padding(self) -> Padding:
        """How the training sentences were padded."""
        return ONE_EACH if self.is_padded else shared_padding(*self.current(), self.sentences)

    def text_size(self) -> tuple[int, int]:
        """How many sentences `train` counted, and how many words those had without their pads."""
        trie, words = self.current()
        sentences = int(trie.counts[0][words[START]])
        return sentences, int(trie.counts[0].sum(dtype=np.int64)) - 2 * sentences

    def __add__(self, other: "NgramCounts") -> "NgramCounts":
        """The counts of both texts."""
        for counts in (self, other):
            counts.check_whole()
        if (ours := self.padding()) != (theirs := other.padding()):
            raise InvalidValueError(f"the models differ in padding: {ours}, against {theirs}")
        parts, vocab = [self.current(), other.current()], self.vocab
        is_open = self.is_open and other.is_open
        if vocab.unk_label != other.vocab.unk_label or (
            not is_open and parts[0][1].keys() != parts[1][1].keys()
        ):
            raise InvalidValueError(
                "the models differ in which words are unknown; give both the same vocabulary"
            )
        if is_open and vocab.cutoff == other.vocab.cutoff == 1:
            vocab = vocabulary_of(vocab.counts + other.vocab.counts, 1, vocab.unk_label)
        elif parts[0][1].keys() != parts[1][1].keys():
            vocab = Vocabulary(Counter([*parts[0][1]][1:] + [*parts[1][1]][1:]), 1, vocab.unk_label)
        total = NgramCounts(vocab, self.is_padded, is_open)
        if self.is_padded:  # an order that only one has would be of a part of the text
            depth = min(trie.depth for trie, _ in parts)
            parts = [(trie.up_to(depth), words) for trie, words in parts]
        total._parts, total.sentences = parts, self.sentences + other.sentences
        return total

    def __copy__(self) -> "NgramCounts":
        """Counts and a vocabulary that change apart from these. Tries never change."""
        twin = NgramCounts.__new__(NgramCounts)
        with _SUMMING:
            self.current()
            vars(twin).update(self.__getstate__(), _tally=Tally(None), vocab=copy.copy(self.vocab))
        twin.vocab.counts = self.vocab.counts.copy()
        return twin

    def state(self) -> State:
        """For a model file."""
        (trie, words), vocab = self.current(), self.vocab
        others = {word: count for word, count in vocab.counts.items() if not words.get(word)}
        return {
            "words": list(words),
            "word_counts": int_array([vocab.counts[word] for word in words]),
            "other_words": others,
            "unk_cutoff": vocab.cutoff,
            "trie": trie.state(),
            "sentences": self.sentences,
            "flags": (self.is_padded, self.is_open, self.is_whole),
        }

    @classmethod
    def from_state(cls, state: State) -> "NgramCounts":
        """From a model file."""
        words = Words.of(counted(state["words"]))
        trie = Trie.from_state(state["trie"], len(state["words"]))
        unk_label, *known = words
        listed = zip(
            known, state["word_counts"][1:].astype(np.int64, casting="safe").tolist(), strict=True
        )
        word_counts = {word: count for word, count in listed if count}
        for word in counted(state["other_words"].keys()):
            word_counts[word] = whole_number(state["other_words"][word], "a word's count")
        vocab = vocabulary_of(word_counts, state["unk_cutoff"], unk_label)
        is_padded, is_open, is_whole = map(bool, state["flags"])
        if len(words) != trie.starts[1] or (is_padded and not (START in words and END in words)):
            raise ValueError("the language model's words do not agree with its n-grams")
        counts = cls.of_trie(trie, words, vocab, is_padded=is_padded, is_open=is_open)
        counts.is_whole, counts.sentences = is_whole, whole_number(state["sentences"], "sentences")
        return counts

    def __getitem__(self, item: int | str | Sequence[str]) -> Any:
        """An order's counts for an int, a word's count for a str, or a context's followers."""
        if isinstance(item, str):
            return self.table(())[item]
        if isinstance(item, _INTEGERS):
            return self.table(() if item == 1 else int(item))
        return self.table(tuple(item))

    def table(self, key: int | tuple[str, ...]) -> Any:
        """The counts of an order from 2, or of a context's followers."""
        found = self._copies.get(key)
        if found is not None and (self._vocab_size == self.vocab._len or not self.is_whole):
            return found
        trie, words = self.current()
        names = self._copies.get(None) or self._copies.setdefault(None, list(words))
        forget = partial(self._copies.pop, key, None)
        if isinstance(key, int):
            found = table_of_order(trie, names, key, forget)
        elif not key:
            found = followers(trie, names, 1, trie.nodes(1), forget)
        elif (node := trie.node([words.get(word, ABSENT) for word in key])) >= 0:
            found = followers(trie, names, len(key) + 1, trie.followers(node), forget)
        else:
            return FreqDist()
        self._copies[key] = found
        return found

    @property
    def unigrams(self) -> FreqDist:  # type: ignore[override]
        """The count of each word."""
        return self.table(())  # type: ignore[no-any-return]

    @property
    def _counts(self) -> dict[int, Any]:  # type: ignore[override]
        return {n: self[n] for n in self._orders()}

    def _orders(self) -> list[int]:
        return [n for n, own in enumerate(self.current()[0].counts, start=1) if n == 1 or own.any()]

    def N(self) -> int:
        """How many n-grams were counted, of all orders together."""
        return sum(int(counts.sum(dtype=np.int64)) for counts in self.current()[0].counts)

    def __len__(self) -> int:
        return len(self._orders())

    def __contains__(self, item: object) -> bool:
        return item in self._orders()

    def __str__(self) -> str:
        return f"<NgramCounter with {len(self)} ngram orders and {self.N()} ngrams>"

    def __getstate__(self) -> State:
        return {**vars(self), "_copies": {}}
