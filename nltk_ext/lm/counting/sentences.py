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
from nltk_ext.core.kernels.jit import kernel
from nltk_ext.core.preparation import Sentence, SentenceStream
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.lm.counting.word_table import Spellings, WordTable
from nltk_ext.lm.scoring.lookup import ABSENT, BREAK

Sentences = Iterable[Iterable[str]]

START, END = "<s>", "</s>"
UNK = 0  # the id of the unknown word

_BATCH = 1 << 14  # words; the arrays of so many stay in the processor's cache
_BATCH_OF_LINES = 1 << 18  # characters
_MANY = 1000  # words
# Between two words, neither of which is a <s> or </s> that would be taken for padding there.
_PLACE_TO_CUT = re.compile(r"(?<=\S)(?<!s>)\s+(?=\S)(?!</?s>)")
_NO_SEQUENCE: Any = str | bytes | Mapping | Set


class Words(Vocabulary[str]):
    """A model's words. Any other string has the id UNK."""

    _table: WordTable | None = None

    def __missing__(self, word: str) -> int:
        if not isinstance(word, str):
            raise _not_a_word(word)
        return UNK

    def of_sentences(self, sentences: list[Sequence[str]], count: int) -> Ints:
        """The ids of the `count` words of `sentences`, end to end."""
        if self.is_worth_a_table(count):
            with suppress(TypeError):  # the slow way names the cause
                spelt = Spellings.parted_by_nuls("\0".join(map("\0".join, filter(None, sentences))))
                if len(spelt.starts) == count:
                    return self.of_spellings(spelt)
        return int_array(word_ids(self, chain.from_iterable(sentences))).copy()

    def is_worth_a_table(self, count: int) -> bool:
        """Whether `of_spellings` is the quicker way for so many words."""
        return count >= _MANY and (self._table is not None or count * 64 >= len(self))

    def of_spellings(self, spelt: Spellings) -> Ints:
        """The id of each word."""
        self._table = self._table or WordTable.of(self)
        return self._table.find(spelt, UNK)

    def __getstate__(self) -> None:
        return None


class GrowingWords(Words):
    """Words numbered as they are met."""

    _in_table = 0  # how many; the table catches up when it is used

    def __missing__(self, word: str) -> int:
        if not isinstance(word, str):
            raise _not_a_word(word)
        return self.setdefault(word, len(self))

    def of_spellings(self, spelt: Spellings) -> Ints:
        table, first = self._table or WordTable.of([]), self._in_table
        self._table, self._in_table = table.extended(first, self.since(first)), len(self)
        ids = self._table.find(spelt, ABSENT)
        new = np.flatnonzero(ids == ABSENT)
        ids[new] = word_ids(self, spelt.words(new))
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


ONE_EACH = Padding(1, 1, predicts_start=False)  # as in the toolkits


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
    """The padded ids of those sentences that have words. Each is a line, or a list."""
    if set(map(type, batch)) == {str}:
        spelt, lengths = Spellings.of_lines("\0".join(batch))
        if len(lengths) == len(batch) and words.is_worth_a_table(len(spelt.starts)):
            offsets = np.append(0, lengths[lengths > 0])
            return _with_pads(words.of_spellings(spelt), offsets, words, ONE_EACH).ids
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


def padded(batch: list[Sequence[str]], words: Words, padding: Padding) -> Sequences:
    """The ids of a batch of sentences."""
    offsets = np.array([0, *map(len, batch)], np.int64)
    return _with_pads(words.of_sentences(batch, int(offsets.sum())), offsets, words, padding)


def _with_pads(bare: Ints, offsets: Ints, words: Words, padding: Padding) -> Sequences:
    left, right, predicts_start = padding
    ids = np.empty(len(bare) + (len(offsets) - 1) * (left + right + 1), np.int64)
    start, end = words[START] if left else BREAK, words[END] if right else BREAK
    pads = _Pads(start, left, end, right, predicts_start)
    return Sequences(ids[: _pad(bare, pads, ids, offsets)], offsets)


class _Pads(NamedTuple):
    start: int
    left: int
    end: int
    right: int
    are_words: bool


@kernel
def _pad(words: Ints, pads: _Pads, ids: Ints, offsets: Ints) -> int:
    """Fill `ids` and return their number. `offsets` comes with each sentence's length after a 0.

    A text's own <s> and </s> are dropped at a sentence's ends, and are unknown words inside it.
    """
    following = size = 0
    for sentence in range(1, len(offsets)):
        first, last = following, following + offsets[sentence]
        following = last
        while first < last and words[first] == pads.start:
            first += 1
        while first < last and words[last - 1] == pads.end:
            last -= 1
        for i in range(first - pads.left, last + pads.right):
            if first <= i < last:
                is_literal = (words[i] == pads.start) | (words[i] == pads.end)
                ids[size] = UNK if is_literal and not pads.are_words else words[i]
            else:
                ids[size] = pads.start if i < first else pads.end
            size += 1
        ids[size] = BREAK
        offsets[sentence] = size = size + 1
    return size


@dataclass
class PartsSeen:
    """What `read_ngrams` met. A part with just one n-gram need not be a whole sentence."""

    parts: int = 0
    sentences: int = 0  # the parts with several n-grams


def read_ngrams(
    text: Iterable[Iterable[Any]],
    words: Words,
    demand: str,
    longest_list: int,
    seen: PartsSeen | None = None,
) -> Iterator[tuple[Ints, Ints]]:
    """Batches of the n-grams in the parts of `text`: their ids end to end, and their lengths.

    An n-gram is a tuple, or a list of up to `longest_list` words; a longer list is a sentence.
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
            yield _numbered(ngrams, words, demand, longest_list)
            ngrams = []
    if ngrams:
        yield _numbered(ngrams, words, demand, longest_list)


def _numbered(ngrams: list[Any], words: Words, demand: str, longest_list: int) -> tuple[Ints, Ints]:
    if set(map(type, ngrams)) != {tuple}:
        for ngram in ngrams:
            is_short_list = isinstance(ngram, list | np.ndarray) and len(ngram) <= longest_list
            if not (isinstance(ngram, tuple) or is_short_list):
                raise InvalidTypeError(f"{demand}, but found {describe(ngram)} for an n-gram")
    lengths = int_array([*map(len, ngrams)])
    if not lengths.all():
        raise InvalidValueError("an n-gram is empty")
    return int_array(word_ids(words, chain.from_iterable(ngrams))), lengths
