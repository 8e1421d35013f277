"""A language model's state: its vocabulary and counts, with the interface of NLTK's counter."""

import copy
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, filterfalse, islice
from typing import Any

import numpy as np
from nltk.lm import NgramCounter, Vocabulary
from nltk.probability import FreqDist

from nltk_ext.core.arrays import int_array
from nltk_ext.core.checks import check_iterable, whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.saving import State
from nltk_ext.lm.counting.freqdists import followers, table_of_order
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
from nltk_ext.lm.counting.streaming import StreamCounter, count_ngrams
from nltk_ext.lm.counting.summing import TrieSum, combine
from nltk_ext.lm.counting.trie import HIGHEST_ORDER, Trie, TrieBuilder, check_total
from nltk_ext.lm.counting.vocabularies import (
    check_unk_label,
    counted,
    is_closed,
    members,
    padded_vocabulary,
    unknown_name,
    vocabulary_of,
    with_pads,
)
from nltk_ext.lm.scoring.lookup import ABSENT

type NgramText = Iterable[Iterable[Sequence[str]]]

_NO_DATA = (
    "there is no training data: it is empty, or a used-up iterator. padded_everygram_pipeline "
    "needs a list of sentences, not a generator, and its result can be used only once"
)
_FIT_DEMAND = "fit takes sentences of n-grams, such as tuples; for lists of words, call train"
_LARGE = 1 << 23  # n-grams that take over a second to index and smooth
_INTEGERS = (int, np.integer)
_LOCK = threading.RLock()  # the first use after a fit may come from several threads


class NgramCounts(NgramCounter):
    """N-gram counts that read as those of an NgramCounter. The FreqDists it returns are copies.

    The counts are one trie over numbered words, plus the n-grams that `fit` has read since the
    trie was made. `current` adds those to the trie, and numbers the words again if the vocabulary
    has changed.

    :ivar is_padded: whether these are of `train`'s sentences, and not of n-grams given to `fit`.
    :ivar is_open: whether new words may join the vocabulary, since none was counted as unknown.
    :ivar is_complete: False if `min_counts` dropped some counts, or if an ARPA file gave none.
    :ivar sentences: how many `fit` was given, or fewer if that is not known.
    :ivar version: a number that rises with each change, so that a model can tell it is out of date.
    """

    def __init__(self, vocab: Vocabulary, is_padded: bool = False, is_open: bool = True) -> None:
        self.vocab, self.is_padded, self.is_open = vocab, is_padded, is_open
        self.is_complete = True
        self.version = self.sentences = 0
        self._trie, self._words = TrieBuilder(np.zeros(1)).trie(), Words.of([unknown_name(vocab)])
        self._pending = StreamCounter(None)
        self._vocab_size = 0  # len(vocab) when the words were numbered
        self._copies: dict[Any, Any] = {}  # the cache of `table`

    @classmethod
    def of_trie(cls, trie: Trie, words: Words, vocab: Vocabulary, **flags: bool) -> NgramCounts:
        """The counts in `trie`, whose ids are those of `words`, which must be those of `vocab`."""
        counts = cls(vocab, **flags)
        counts._trie, counts._words, counts._vocab_size = trie, words, len(vocab)
        return counts

    @classmethod
    def of_listed(cls, trie: Trie, words: Words, vocab: Vocabulary) -> NgramCounts:
        """As `of_trie`, for a trie that only lists the n-grams of a finished model."""
        counts = cls.of_trie(trie, words, vocab, is_padded=START in words and END in words)
        counts.is_complete = False
        return counts

    @classmethod
    def of_text(
        cls, sents: Sentences, order: int, vocab: Vocabulary, allow_empty: bool = False
    ) -> NgramCounts:
        """Count the padded sentences.

        An empty `vocab` gives only its cut-off and its label for the unknown word.
        """
        check_unk_label(vocab)
        seen = GrowingWords.of([unknown_name(vocab), START, END])
        counter = StreamCounter(order)
        counter.add_sentences(training_ids(sents, seen), seen)
        trie = counter.trie(len(seen))
        totals = trie.counts[0].tolist()
        if not allow_empty and sum(totals) == totals[seen[START]] + totals[seen[END]]:
            raise InvalidValueError("there is no training data: no words, or a used-up iterator")
        is_open = not vocab and vocab.cutoff == 1
        vocab = padded_vocabulary(vocab.counts or dict(zip(seen, totals, strict=True)), vocab)
        words = Words.of(members(vocab))
        if is_closed(vocab) and totals[UNK]:
            raise _outside_closed("<s> or </s> inside a sentence")
        _check_known(seen, vocab)
        trie = _sum_over(words, [(trie, seen)])
        return cls.of_trie(trie, words, vocab, is_padded=True, is_open=is_open)

    @classmethod
    def of_counter(cls, counter: NgramCounter, vocab: Vocabulary) -> NgramCounts:
        """A copy of another counter. Its words that are not in `vocab` will count as unknown."""
        if not isinstance(counter, NgramCounter):
            raise InvalidTypeError(f"counter must be an NgramCounter, not {describe(counter)}")
        if not isinstance(counter, NgramCounts):
            counts = cls(vocab, is_open=False)
            counts._trie, counts._words = _trie_of_counter(counter, unknown_name(vocab))
            _check_known(counts._words, vocab)
            return counts
        counts = cls(with_pads(vocab) if counter.is_padded else vocab, counter.is_padded, False)
        counts.sentences, counts.is_complete = counter.sentences, counter.is_complete
        counts._trie, counts._words = counter.current()
        if is_closed(vocab) and counts._trie.counts[0][UNK]:
            raise _outside_closed("the unknown word")
        _check_known(counts._words, counts.vocab)
        return counts

    def fit(self, text: NgramText, vocabulary_text: Any, order: int) -> None:
        """Count sentences of n-grams, as `LanguageModel.fit`. If this fails, nothing changes.

        :param order: a list of up to so many words is an n-gram, and a longer one is a mistake.
        """
        self._check_takes_ngrams()
        is_first = not self.vocab
        if is_first:  # the vocabulary is filled only once the text has been read without error
            word_counts = _vocabulary_counts(vocabulary_text)
            draft = Vocabulary(None, self.vocab.cutoff, self.vocab.unk_label)
            draft.counts = self.vocab.counts + word_counts
        words = Words.of(members(draft)) if is_first else self.words()
        new, has_unknown = self._read(text, words, order, must_have_ngrams=is_first)
        if is_first:
            self.vocab.update(word_counts)
            self._renumber(words)
        if new:
            self._pending.absorb(new, len(words))
            self.is_open &= not has_unknown
            self._changed()

    def update(self, ngram_text: NgramText) -> None:
        """Count more sentences of n-gram tuples. Words outside the vocabulary count as unknown.

        While the vocabulary is empty, every word is kept, for a vocabulary that comes later.
        """
        if self.vocab:
            self.fit(ngram_text, None, order=0)
            return
        self._check_takes_ngrams()
        if not isinstance(self._words, GrowingWords):  # `current` may have shared these
            self._words = GrowingWords.of(self._words)
        new, _ = self._read(ngram_text, self._words, order=0, must_have_ngrams=False)
        self._pending.absorb(new, len(self._words))
        self.is_open = False
        self._changed()

    def _read(
        self, text: NgramText, words: Words, order: int, must_have_ngrams: bool
    ) -> tuple[StreamCounter, bool]:
        """The n-grams of `text`, and whether any has an unknown word. Adds to `sentences`."""
        new, has_unknown, seen = StreamCounter(None), False, PartsSeen()
        for ids, lengths in read_ngrams(text, words, _FIT_DEMAND, order, seen):
            new.add(ids, lengths, len(words))
            has_unknown = has_unknown or UNK in ids
        if has_unknown and is_closed(self.vocab):
            raise _outside_closed("a word")
        # One sentence may be too short for any n-gram. But if a model's first text has several
        # sentences and no n-gram, they are iterators that were used up.
        if not new and (must_have_ngrams or not seen.parts or (seen.parts > 1 and not self.N())):
            raise InvalidValueError(_NO_DATA)
        self.sentences += seen.sentences
        return new, has_unknown

    def _check_takes_ngrams(self) -> None:
        self.check_complete()
        if self.is_padded:
            raise InvalidValueError(
                "this model was made by train, which pads in its own way; give more sentences to "
                "update, not n-grams to fit"
            )

    def check_complete(self) -> None:
        """Refuse a change if the probabilities could not be estimated again from these counts."""
        if not self.is_complete:
            raise InvalidValueError(
                "this model cannot be changed: it has no full counts, as it came from min_counts, "
                "prune, a Mixture or an ARPA file"
            )

    def _changed(self) -> None:
        self.version += 1
        self._copies = {}

    def current(self) -> tuple[Trie, Words]:
        """All the counts so far, and the ids of their words. Neither will be changed later."""
        with _LOCK:
            self.words()
            self._add_pending()
            return self._trie, self._words

    def words(self) -> Words:
        """The ids of the vocabulary's words. Users may add to an NLTK Vocabulary at any time."""
        with _LOCK:
            if self._vocab_size != len(self.vocab) and self.is_complete:
                self.vocab = with_pads(self.vocab) if self.is_padded else self.vocab
                self._renumber(Words.of(members(self.vocab)))
            return self._words

    def _renumber(self, words: Words) -> None:
        """Change to the ids of `words`, which are those of the vocabulary as it is now."""
        self._add_pending()
        self._trie = _sum_over(words, [(self._trie, self._words)])
        self._words, self._vocab_size = words, len(self.vocab)
        self._changed()

    def _add_pending(self) -> None:
        if self._pending or isinstance(self._words, GrowingWords):
            total = TrieSum(self._trie, self._pending.trie(len(self._words)))
            self._trie, self._pending = total.total(), StreamCounter(None)
        if isinstance(self._words, GrowingWords):
            self._words = Words.of(self._words)

    def padding(self) -> Padding:
        """How the training sentences were padded."""
        return ONE_EACH if self.is_padded else shared_padding(*self.current(), self.sentences)

    def text_size(self) -> tuple[int, int]:
        """How many sentences `train` counted, and how many words those had without their pads."""
        trie, words = self.current()
        sentences = int(trie.counts[0][words[START]])
        return sentences, int(trie.counts[0].sum(dtype=np.int64)) - 2 * sentences

    def __add__(self, other: NgramCounts) -> NgramCounts:
        """The counts of both texts."""
        for counts in (self, other):
            counts.check_complete()
        if (ours := self.padding()) != (theirs := other.padding()):
            raise InvalidValueError(f"the models differ in padding: {ours}, against {theirs}")
        (our_trie, our_words), (their_trie, their_words) = self.current(), other.current()
        vocab, is_open = self.vocab, self.is_open and other.is_open
        same_words = our_words.keys() == their_words.keys()
        if vocab.unk_label != other.vocab.unk_label or not (is_open or same_words):
            raise InvalidValueError(
                "the models differ in which words are unknown; give both the same vocabulary"
            )
        if is_open and vocab.cutoff == other.vocab.cutoff == 1:
            vocab = vocabulary_of(vocab.counts + other.vocab.counts, 1, vocab.unk_label)
        elif not same_words:
            vocab = vocabulary_of([*our_words][1:] + [*their_words][1:], 1, vocab.unk_label)
        if self.is_padded:  # an order that only one has counted would be of a part of the text
            depth = min(our_trie.depth, their_trie.depth)
            our_trie, their_trie = our_trie.up_to(depth), their_trie.up_to(depth)
        words = Words.of(members(vocab)) if vocab else our_words
        trie = _sum_over(words, [(our_trie, our_words), (their_trie, their_words)])
        total = NgramCounts.of_trie(trie, words, vocab, is_padded=self.is_padded, is_open=is_open)
        total.sentences = self.sentences + other.sentences
        return total

    def __copy__(self) -> NgramCounts:
        """Counts and a vocabulary that can be changed without changing these."""
        trie, words = self.current()  # these never change, so they can be shared
        vocab = copy.copy(self.vocab)
        vocab.counts = vocab.counts.copy()
        twin = self.of_trie(trie, words, vocab, is_padded=self.is_padded, is_open=self.is_open)
        twin.is_complete, twin.sentences = self.is_complete, self.sentences
        twin.version = self.version
        return twin

    def is_large(self) -> bool:
        """Whether a model file should also hold what could be worked out from the counts.

        That more than doubles the file, but makes it several times as quick to load.
        """
        return len(self.current()[0].keys) >= _LARGE

    def state(self) -> State:
        """The vocabulary and the counts, as plain values and arrays for a model file."""
        (trie, words), vocab = self.current(), self.vocab
        others = {word: count for word, count in vocab.counts.items() if not words.get(word)}
        return {
            "words": list(words),
            "word_counts": int_array([vocab.counts[word] for word in words]),
            "other_words": others,
            "unk_cutoff": vocab.cutoff,
            "trie": trie.state(),
            "sentences": self.sentences,
            "flags": (self.is_padded, self.is_open, self.is_complete),
            **({"slots": trie.index.slots} if self.is_large() else {}),
            **({"closed": True} if is_closed(vocab) else {}),
        }

    @classmethod
    def from_state(cls, state: State) -> NgramCounts:
        """The counts that `state` described. It may come from a damaged file, so it is checked."""
        words = Words.of(counted(state["words"]))
        trie = Trie.from_state(state["trie"], len(state["words"]), state.get("slots"))
        unk_label, *known = words
        listed = zip(
            known, state["word_counts"][1:].astype(np.int64, casting="safe").tolist(), strict=True
        )
        word_counts = {word: count for word, count in listed if count}
        for word in counted(state["other_words"].keys()):
            word_counts[word] = whole_number(state["other_words"][word], "a word's count")
        label = None if state.get("closed") else unk_label
        vocab = vocabulary_of(word_counts, state["unk_cutoff"], label)
        is_padded, is_open, is_complete = map(bool, state["flags"])
        if len(words) != trie.starts[1] or (is_padded and not (START in words and END in words)):
            raise ValueError("the language model's words do not agree with its n-grams")
        counts = cls.of_trie(trie, words, vocab, is_padded=is_padded, is_open=is_open)
        counts.is_complete, counts.sentences = (
            is_complete,
            whole_number(state["sentences"], "sentences"),
        )
        return counts

    def __getitem__(self, item: int | str | Sequence[str]) -> Any:
        """An order's counts for an int, a word's count for a str, or a context's followers."""
        if isinstance(item, str):
            return self.table(())[item]
        if isinstance(item, _INTEGERS):
            return self.table(() if item == 1 else int(item))
        return self.table(tuple(item))

    def table(self, key: int | tuple[str, ...]) -> Any:
        """The ConditionalFreqDist of an order from 2, or the FreqDist of a context's followers."""
        found = self._copies.get(key)
        if found is not None and (self._vocab_size == len(self.vocab) or not self.is_complete):
            return found
        trie, words = self.current()
        names = self._copies.get(None) or self._copies.setdefault(None, list(words))  # by id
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
        return {**vars(self), "_copies": {}}  # Dask sends counts between processes


def _sum_over(words: Words, parts: list[tuple[Trie, Words]]) -> Trie:
    """The sum of tries that each have their own words, as one trie over the ids of `words`."""
    return combine([(trie, int_array(word_ids(words, own))) for trie, own in parts], len(words))


def _check_known(words: Words, vocab: Vocabulary) -> None:
    """Refuse counted `words` that a closed vocabulary lacks."""
    if is_closed(vocab):
        for word in filterfalse(vocab.__contains__, islice(words, 1, None)):
            raise _outside_closed(repr(word))


def _outside_closed(what: str) -> InvalidValueError:
    return InvalidValueError(
        f"the text has {what}, for which the closed vocabulary has no place; give an unk_label"
    )


def _vocabulary_counts(vocabulary_text: Any) -> Counter[str]:
    if vocabulary_text is None:
        raise InvalidValueError("Cannot fit without a vocabulary or text to create it from.")
    check_iterable(vocabulary_text, "vocabulary_text must be a list of words")
    if not (word_counts := counted(vocabulary_text)):
        raise InvalidValueError(_NO_DATA)
    return word_counts


def _trie_of_counter(counter: NgramCounter, unk_label: str) -> tuple[Trie, Words]:
    """The counts in one of NLTK's own counters, and the ids of their words."""
    found = [((word,), count) for word, count in counter.unigrams.items()]
    for table in (counter[n] for n in range(2, HIGHEST_ORDER + 1) if n in counter):
        found += [((*h, w), count) for h, own in table.items() for w, count in own.items()]
    words = GrowingWords.of([unk_label])
    ids = int_array(word_ids(words, chain.from_iterable(ngram for ngram, _ in found)))
    lengths = int_array([len(ngram) for ngram, _ in found])
    weights = np.array([whole_number(n, f"the count of {g}") for g, n in found], float)
    check_total(weights.max(initial=0))
    return count_ngrams(ids, lengths, weights, len(words)), Words.of(words)
