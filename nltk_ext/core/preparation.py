"""How text became the words that a model was trained on.

The readers mark each sentence with its `Preparation`, `train` copies that to the model, and the
model's file keeps it. Whatever reads text for the model can then read it in the same way.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from nltk_ext.core.errors import InvalidValueError

SPLITS = ("sentences", "lines", "spaces", "characters", "tokenize")
WHOLE_READINGS = "whole readings"  # as a `tag_column`: the lemma, both tags and the features
SPLITS_BY_RULES = SPLITS[:2]  # those that find words as `word_tokenize` does

_BETWEEN_ASCII_SPACES = re.compile(r"[^ \t\n\r\v\f]+")


class Preparation(NamedTuple):
    """The steps from a text to a model's words. The model's own methods take words as they are.

    :ivar split: how sentences and words are found; `read_sents` explains the choices.
    :ivar lower: whether the words are put in lower case.
    :ivar normalize: whether accents are composed (NFC), and any kind of space divides words.
    :ivar is_known: False for a model that was given bare tokens.
    :ivar tag_column: for a tagger, the field of CoNLL-U that it learned, such as "xpos", or the
        column that was chosen in another format.
    :ivar is_alphanumeric: for the split "tokenize", whether the model is from before that kept
        emoticons and apostrophes.
    :ivar has_first_rules: for the splits "sentences" and "lines", whether the model is from before
        they were those of `sent_tokenize` and `word_tokenize`.
    """

    split: str = "spaces"
    lower: bool = False
    normalize: bool = True
    is_known: bool = True
    tag_column: str | None = None
    is_alphanumeric: bool = False
    has_first_rules: bool = False

    def __str__(self) -> str:
        return f"--split {self.split}{' --lower' * self.lower}"

    def checked(self) -> Preparation:
        """This preparation, whose fields may have come from a file or from a user."""
        flags = (
            self.lower,
            self.normalize,
            self.is_known,
            self.is_alphanumeric,
            self.has_first_rules,
        )
        if self.split not in SPLITS:
            raise InvalidValueError(f"split must be one of {', '.join(SPLITS)}, not {self.split!r}")
        if set(map(type, flags)) != {bool} or not isinstance(self.tag_column, str | None):
            raise InvalidValueError(f"{self!r} is no way to prepare text")
        return self

    def split_at_spaces(self, line: str) -> list[str]:
        """The words of a line that needs nothing more."""
        return line.split() if self.normalize else _BETWEEN_ASCII_SPACES.findall(line)


AS_WRITTEN = Preparation(normalize=False, is_known=False)  # for bare tokens
TOKENIZED = Preparation("tokenize", lower=True)  # as a classifier of strings does by default


class Sentence[Item](list[Item]):
    """A list of words, or of (word, tag) pairs, that tells how a reader made it."""

    __slots__ = ("preparation",)
    preparation: Preparation


def marked[Item](items: Iterable[Item], preparation: Preparation) -> Sentence[Item]:
    """The items as a `Sentence`."""
    sentence = Sentence(items)
    sentence.preparation = preparation
    return sentence


class SentenceStream(Iterator[list[str]]):
    """The sentences that have words, each as a `Sentence`.

    :ivar unsplit: those that are still to come. Each is a list of words, or a line that only needs
        `str.split`, so that a language model can count its words without making a string of each.
    """

    def __init__(self, sents: Iterable[str | list[str]], preparation: Preparation) -> None:
        self.unsplit, self.preparation = iter(sents), preparation

    def __next__(self) -> list[str]:
        for sentence in self.unsplit:
            if words := sentence.split() if isinstance(sentence, str) else sentence:
                return marked(words, self.preparation)
        raise StopIteration


def peek_preparation(data: Any, default: Preparation = AS_WRITTEN) -> tuple[Any, Preparation]:
    """The training data, all still to be read, and how its items were prepared.

    An item is a sentence, or a (document, label) pair. Those that have a mark must agree.
    """
    if isinstance(data, SentenceStream):
        return data, data.preparation
    is_held = isinstance(data, list | tuple | deque)
    if not (is_held or isinstance(data, Iterator)):
        return data, default
    first = [*islice(data, 1)]
    items = data if is_held else chain(first, data)
    if not first or (preparation := _mark_of(first[0])) is None:
        return items, default
    checked = _all_prepared_as(preparation, items)
    return list(checked) if is_held else checked, preparation


def _mark_of(item: Any) -> Preparation | None:
    if type(item) in (tuple, list) and item:
        item = item[0]
    # Dask copies the lists in a task by their class, which leaves a Sentence without its mark.
    return getattr(item, "preparation", None) if isinstance(item, Sentence) else None


def _all_prepared_as(preparation: Preparation, items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        if (mark := _mark_of(item)) is not preparation and mark:
            joint_preparation(preparation, (), mark, ())
        yield item


def joint_preparation(
    ours: Preparation, our_words: Iterable[Any], theirs: Preparation, their_words: Iterable[Any]
) -> Preparation:
    """The preparation of a model that learns from two texts, which must have been read alike."""
    if ours.is_known and theirs.is_known:
        agree = (ours.split, ours.lower) == (theirs.split, theirs.lower)
    else:  # bare tokens may have been prepared in any way, but their capitals can be seen
        is_lower = (ours if ours.is_known else theirs).lower
        bare, known = (their_words, our_words) if ours.is_known else (our_words, their_words)
        agree = not (is_lower and _have_capitals(bare) and not _have_capitals(known))
    if not agree:
        one, other = (way if way.is_known else "words with capitals" for way in (ours, theirs))
        raise InvalidValueError(
            f"the texts were prepared in two ways, so their words would not match: {one}, and "
            f"{other}; prepare both alike"
        )
    return ours if ours.is_known else theirs


def _have_capitals(words: Iterable[Any]) -> bool:
    return any(isinstance(word, str) and word != word.lower() for word in words)
