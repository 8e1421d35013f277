"""Users' sentences and n-grams as arrays of word ids."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Ints, int_array
from nltk_ext.core.batches import in_batches
from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, NltkExtError, describe
from nltk_ext.core.kernels.jit import inlined, kernel
from nltk_ext.core.preparation import (
    Sentence,
    SentenceStream,
)
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.lm.counting.word_table import EncodedWords, WordTable
from nltk_ext.lm.scoring.lookup import ABSENT, BREAK

type Sentences = Iterable[Iterable[str]]

START, END = "<s>", "</s>"
UNK = 0  # the id of the unknown word

_BATCH = 1 << 14  # words; the arrays of so many stay in the processor's cache
_BATCH_OF_LINES = 1 << 18  # characters
_MIN_WORDS_FOR_TABLE = 1000  # fewer are quicker to look up in a dict than in a WordTable
# Between two words, neither of which is a <s> or </s> that would be taken for padding there.
_PLACE_TO_CUT = re.compile(r"(?<=\S)(?<!s>)\s+(?=\S)(?!</?s>)")
_NO_SEQUENCE: Any = str | bytes | Mapping | Set


class Words(Vocabulary[str]):
    """The id of each of a model's words. Any other string has the id UNK."""

    _table: WordTable | None = None

    def __missing__(self, word: str) -> int:
        if not isinstance(word, str):
            raise _not_a_word(word)
        return UNK

    def of_sentences(self, sentences: list[Sequence[str]], count: int) -> Ints:
        """The ids of the `count` words of `sentences`, end to end."""
        if count >= _MIN_WORDS_FOR_TABLE:
            with suppress(TypeError):  # for a word that is no str; `word_ids` will report it
                encoded = EncodedWords.split_at_nuls(
                    "\0".join(map("\0".join, filter(None, sentences)))
                )
                if len(encoded.starts) == count:
                    return self.of_encoded(encoded)
        return int_array(word_ids(self, chain.from_iterable(sentences))).copy()

    def of_encoded(self, encoded: EncodedWords) -> Ints:
        """The id of each word."""
        return self.table().find(encoded, UNK)

    def table(self) -> WordTable:
        """The words as a table that kernels can search."""
        self._table = self._table or WordTable.of(self)
        return self._table

    def __getstate__(self) -> None:
        return None  # a copy can make its own table


class GrowingWords(Words):
    """Words that are numbered as they are met, so that none is unknown."""

    _in_table = 0  # how many of the words the table has; the others are added at its next use

    def __missing__(self, word: str) -> int:
        if not isinstance(word, str):
            raise _not_a_word(word)
        return self.setdefault(word, len(self))

    def of_encoded(self, encoded: EncodedWords) -> Ints:
        table, first = self._table or WordTable.of([]), self._in_table
        self._table, self._in_table = table.extended(first, self.since(first)), len(self)
        ids = self._table.find(encoded, ABSENT)
        new = np.flatnonzero(ids == ABSENT)
        ids[new] = word_ids(self, encoded.words(new))
        return ids


def _not_a_word(word: object) -> InvalidTypeError:
    return InvalidTypeError(
        f"a word must be a str, not {describe(word)}. A sentence is a flat list of words; "
        "fit, entropy and perplexity take n-grams, and train and the _sents methods take sentences"
    )


def word_ids(words: Words, tokens: Iterable[Any]) -> list[int]:
    """The id of each of `tokens`."""
    try:
        return [*map(words.__getitem__, tokens)]
    except TypeError as error:
        raise unreadable(error) from None


def unreadable(error: TypeError) -> Exception:
    """The error for tokens that could not be looked up."""
    if isinstance(error, NltkExtError):
        return error
    return InvalidTypeError(f"expected a flat sequence of words, each a str ({error})")


def check_context(context: object, name: str = "a context") -> None:
    """Refuse a str, which would be read as letters."""
    if isinstance(context, _NO_SEQUENCE) and context:
        raise InvalidTypeError(
            f'{name} is a sequence of words, such as ["the"] or text.split(), '
            f"not {describe(context)}"
        )


def context_words(context: Any) -> tuple[str, ...]:
    """The words of a context, which may be None."""
    if type(context) is not tuple:
        check_context(context)
    try:
        words = () if context is None else tuple(context)
        hash(words)
    except TypeError as error:
        raise unreadable(error) from None
    return words


class Padding(NamedTuple):
    """How many <s> come before a sentence and </s> after it, and whether <s> is ever predicted."""

    left: int
    right: int
    predicts_start: bool

    def __str__(self) -> str:
        role = "an ordinary word" if self.predicts_start else "never predicted"
        return f"{self.left} <s> ({role}) and {self.right} </s>"


ONE_EACH = Padding(1, 1, predicts_start=False)  # as in KenLM and SRILM


class Pads(NamedTuple):
    """A `Padding` as a kernel needs it, with the ids of <s> and </s>, or BREAK if it has none."""

    start: int
    end: int
    left: int
    right: int
    predicts_start: bool
    bos: bool  # if not, a sentence gets its <s> only if it comes with one of its own
    eos: bool  # the same for </s>

    @classmethod
    def of(cls, words: Words, padding: Padding, bos: bool = True, eos: bool = True) -> Pads:
        """The pads among `words`."""
        start, end = words[START] if padding.left else BREAK, words[END] if padding.right else BREAK
        return cls(start, end, *padding, bool(bos), bool(eos))


class Sequences(NamedTuple):
    """Sequence i is `ids[offsets[i]:offsets[i + 1]]`. The last id of each is BREAK."""

    ids: Ints
    offsets: Ints


def read_sentences(sents: Sentences, words: Words, padding: Padding) -> Iterator[Sequences]:
    """The padded sentences, read once, a batch at a time."""
    return (padded(batch, words, padding) for batch in batches_of(sents))


def training_ids(sents: Sentences, words: Words) -> Iterator[Ints]:
    """The ids of the padded sentences, read once, a batch at a time.

    A very long line comes in several batches, of which only the last ends in a BREAK.
    """
    if not isinstance(sents, SentenceStream):
        yield from (batch.ids for batch in read_sentences(sents, words, ONE_EACH))
        return
    for batch in in_batches(sents.unsplit, len, _BATCH_OF_LINES):
        # A long line fills its batch, so it is always the last in it.
        is_long = isinstance(batch[-1], str) and len(batch[-1]) > _BATCH_OF_LINES
        long_line = batch.pop() if is_long else None
        yield _padded_lines(batch, words)
        if isinstance(long_line, str):
            yield from _in_pieces(long_line, words)


def _padded_lines(batch: list[Any], words: Words) -> Ints:
    """The padded ids of the sentences that have words. Each is a line or a list of words."""
    if set(map(type, batch)) == {str}:
        encoded, lengths = EncodedWords.of_lines("\0".join(batch))
        if len(lengths) == len(batch) and len(encoded.starts) >= _MIN_WORDS_FOR_TABLE:
            offsets = np.append(0, lengths[lengths > 0])
            return _with_pads(words.of_encoded(encoded), offsets, Pads.of(words, ONE_EACH)).ids
    sentences = (own.split() if isinstance(own, str) else own for own in batch)
    return padded([*filter(None, sentences)], words, ONE_EACH).ids


def _in_pieces(line: str, words: Words) -> Iterator[Ints]:
    """The padded ids of one line, without a string or an array for all its words at once."""
    start = 0
    while start < len(line):
        space = _PLACE_TO_CUT.search(line, start + _BATCH_OF_LINES)
        end = space.end() if space else len(line)
        is_first, is_last = start == 0, end == len(line)
        # Each piece is padded as a sentence, so the pads at the cuts are taken off again.
        ids = _padded_lines([line[start:end]], words)
        yield ids[0 if is_first else 1 : None if is_last else -2]
        start = end


def batches_of(sents: Sentences) -> Iterator[list[Sequence[str]]]:
    """The sentences, read once, in lists of about the same number of words."""
    check_iterable(sents, "expected sentences, each a list of words", but_not=str | Mapping)
    if isinstance(sents, list) and sents and set(map(type, sents)) <= {list, Sentence}:
        step = _BATCH * len(sents) // (sum(map(len, sents)) + len(sents)) + 1
        yield from (sents[start : start + step] for start in range(0, len(sents), step))
    else:
        yield from in_batches(map(_copied, sents), len, _BATCH)


def _copied(sentence: Iterable[str]) -> Sequence[str]:
    if not isinstance(sentence, list):
        demand = "a sentence is a list of words, such as text.split()"
        check_iterable(sentence, demand, but_not=_NO_SEQUENCE)
    return [*sentence]  # a generator may fill one list again and again


def padded(
    batch: list[Sequence[str]], words: Words, padding: Padding, bos: bool = True, eos: bool = True
) -> Sequences:
    """The ids of a batch of sentences. `Pads` explains `bos` and `eos`."""
    offsets = np.array([0, *map(len, batch)], np.int64)
    ids = words.of_sentences(batch, int(offsets.sum()))
    return _with_pads(ids, offsets, Pads.of(words, padding, bos, eos))


def _with_pads(unpadded: Ints, offsets: Ints, pads: Pads) -> Sequences:
    ids = np.empty(len(unpadded) + (len(offsets) - 1) * (pads.left + pads.right + 1), np.int64)
    return Sequences(ids[: _pad(unpadded, pads, ids, offsets)], offsets)


@inlined
def pad(words: Ints, pads: Pads, ids: Ints, offsets: Ints) -> int:
    """Write the padded sentences to `ids`, and return how many ids that took.

    `offsets` comes in as a 0 and then each sentence's length, and leaves as offsets into `ids`.
    A text's own <s> and </s> are taken for pads at a sentence's ends. Inside it they are unknown
    words, unless the model treats the pads as words.
    """
    following = size = 0
    for sentence in range(1, len(offsets)):
        first, last = following, following + offsets[sentence]
        following, bos, eos = last, pads.bos, pads.eos
        while first < last and words[first] == pads.start:
            first, bos = first + 1, True
        while first < last and words[last - 1] == pads.end:
            last, eos = last - 1, True
        for i in range(first - pads.left * bos, last + pads.right * eos):
            if first <= i < last:
                is_literal = (words[i] == pads.start) | (words[i] == pads.end)
                ids[size] = UNK if is_literal and not pads.predicts_start else words[i]
            else:
                ids[size] = pads.start if i < first else pads.end
            size += 1
        ids[size] = BREAK
        offsets[sentence] = size = size + 1
    return size


@kernel
def _pad(words: Ints, pads: Pads, ids: Ints, offsets: Ints) -> int:
    return pad(words, pads, ids, offsets)


@dataclass
class PartsSeen:
    """How many lists of n-grams `read_ngrams` was given, and how many of those were sentences.

    Users also give `fit` each n-gram in a list of its own, so a list of one is no sentence.
    """

    parts: int = 0
    sentences: int = 0


def read_ngrams(
    text: Iterable[Iterable[Any]],
    words: Words,
    demand: str,
    longest_list: int,
    seen: PartsSeen | None = None,
) -> Iterator[tuple[Ints, Ints]]:
    """Batches of the n-grams in the parts of `text`: their ids end to end, and their lengths.

    :param demand: how the error message starts if `text` has the wrong shape.
    :param longest_list: an n-gram is a tuple, or a list of up to so many words. A longer list is
        probably a sentence that was given by mistake, and is refused.
    """
    check_iterable(text, demand, but_not=str)
    ngrams: list[Any] = []
    seen = seen or PartsSeen()
    for part in text:
        before = len(ngrams)
        try:
            ngrams += part
        except TypeError:
            check_iterable(part, demand)
            raise
        seen.parts += 1
        seen.sentences += len(ngrams) > before + 1
        if len(ngrams) >= _BATCH // 4:
            yield _ngram_ids(ngrams, words, demand, longest_list)
            ngrams = []
    if ngrams:
        yield _ngram_ids(ngrams, words, demand, longest_list)


def _ngram_ids(
    ngrams: list[Any], words: Words, demand: str, longest_list: int
) -> tuple[Ints, Ints]:
    if set(map(type, ngrams)) != {tuple}:
        for ngram in ngrams:
            is_short_list = isinstance(ngram, list | np.ndarray) and len(ngram) <= longest_list
            if not (isinstance(ngram, tuple) or is_short_list):
                raise InvalidTypeError(f"{demand}, but found {describe(ngram)} for an n-gram")
    lengths = int_array([*map(len, ngrams)])
    if not lengths.all():
        raise InvalidValueError("an n-gram is empty")
    return int_array(word_ids(words, chain.from_iterable(ngrams))), lengths
