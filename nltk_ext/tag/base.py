"""Fitting a tagger that decodes whole sentences into NLTK's word-by-word backoff chains.

A chain asks each member for one word's tag at a time. So a `SentenceTagger` works in two steps:
`_decode` runs once for the sentence, and `_settle` turns its result into each word's final tag.
"""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar, Self

from nltk.tag.sequential import SequentialBackoffTagger

from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.parallel import parallel_map
from nltk_ext.core.preparation import AS_WRITTEN, Preparation
from nltk_ext.core.saving import Savable
from nltk_ext.lexicon.tokens import Token, check_token
from nltk_ext.lm.counting.sentences import batches_of

type Tokens = Sequence[Token]
type History = Sequence[Any]

_NEARBY = 256  # words on each side, which are checked for changes while a chain tags a sentence
RAW_TEXT = AS_WRITTEN._replace(split="sentences")  # unless the training text says otherwise


@dataclass
class _Sentence[Decoded]:
    """The sentence that a chain is working on, with the arguments of its latest `choose_tag`."""

    words: list[str]
    decoded: list[Decoded]
    tokens: Tokens
    history: History
    index: int

    def is_still(self, tokens: Tokens, index: int, history: History) -> bool:
        """Whether `tokens` are still these words. A caller may change its list between calls."""
        if tokens is self.tokens and type(tokens) is tuple:
            return True
        if len(tokens) != len(self.words):
            return False
        if tokens is self.tokens and history is self.history and index > self.index:
            # The chain has moved on to a later word. Comparing all words would take quadratic time.
            nearby = slice(max(index - _NEARBY, 0), index + _NEARBY)
            return list(tokens[nearby]) == self.words[nearby]
        return list(tokens) == self.words


class SentenceTagger[Decoded](Savable, SequentialBackoffTagger):
    """Decodes each sentence once, however a chain asks for its words.

    :ivar preparation: how its training text was made into words. Its files keep this.
    """

    preparation = RAW_TEXT
    _DECODES_ON_THREADS: ClassVar[bool] = False  # worth it where `_decode` is mostly in kernels

    def __init__(self, backoff: SequentialBackoffTagger | None = None) -> None:
        if backoff is not None and not isinstance(backoff, SequentialBackoffTagger):
            raise InvalidTypeError(
                f"backoff must be a SequentialBackoffTagger, not {describe(backoff)}; "
                "as_backoff makes one of any tagger"
            )
        SequentialBackoffTagger.__init__(self, backoff)
        self._start_afresh()

    def _prepared_as(self, preparation: Preparation) -> Self:
        self.preparation = preparation
        return self

    def _start_afresh(self) -> None:
        """Make the caches, which are neither saved nor pickled."""
        self._per_thread = threading.local()

    def _checked(self, tokens: Iterable[Token]) -> list[Token]:
        """A list of the tokens, if they are of a kind that this tagger takes."""
        return checked_sentence(tokens)

    def _decode(self, sentences: list[list[str]]) -> list[Decoded]:
        """What the tagger finds out about each word of these sentences, as one flat list."""
        raise NotImplementedError

    def _settle(self, decoded: Decoded, tokens: Tokens, index: int, history: History) -> Any:
        """The final tag of one word, from what was decoded for it and perhaps the backoff."""
        raise NotImplementedError

    def _settle_all(self, decoded: list[Decoded], tokens: list[str]) -> list[Any]:
        """The final tags of a sentence, when this tagger is at the head of its chain."""
        raise NotImplementedError

    def tag(self, tokens: Iterable[Token]) -> list[tuple[Token, Any]]:
        """A (word, tag) pair for each token."""
        words = self._checked(tokens)
        return list(zip(words, self._settle_all(self._decode([words]), words), strict=True))

    def tag_sents(self, sentences: Iterable[Iterable[Token]]) -> list[list[tuple[Token, Any]]]:
        """`tag` for each sentence, but faster."""
        tagged = []
        each: Any = parallel_map if self._DECODES_ON_THREADS else map
        batches = ([*map(self._checked, batch)] for batch in batches_of(sentences))
        for batch, decoded in each(lambda batch: (batch, self._decode(batch)), batches):
            end = 0
            for words in batch:
                start, end = end, end + len(words)
                tags = self._settle_all(decoded[start:end], words)
                tagged.append(list(zip(words, tags, strict=True)))
        return tagged

    def choose_tag(self, tokens: Tokens, index: int, history: History) -> Any:
        """The tag of `tokens[index]`, for a chain."""
        current: _Sentence[Decoded] | None = getattr(self._per_thread, "sentence", None)
        if current is not None and current.is_still(tokens, index, history):
            current.tokens, current.history, current.index = tokens, history, index
        else:
            words = self._checked(tokens)
            current = _Sentence(words, self._decode([words]), tokens, history, index)
            self._per_thread.sentence = current
        return self._settle(current.decoded[index], tokens, index, history)


def checked_tokens(tokens: Iterable[Token]) -> list[Token]:
    """A list of the tokens, which must be hashable."""
    check_iterable(tokens, "a sentence must be a list of words", but_not=str | bytes)
    words = list(tokens)
    try:
        hash(tuple(words))
    except TypeError:
        for word in words:
            check_token(word)
    return words


def checked_index(index: int, count: int) -> int:
    """The place of one of `count` tokens, from 0. A negative `index` counts from the end."""
    if not isinstance(index, Integral) or not -count <= index < count:
        raise InvalidValueError(
            f"index must be the place of one of the {count} tokens, not {index!r}"
        )
    return int(index) % count


def checked_sentence(tokens: Iterable[str]) -> list[str]:
    """A list of the tokens, which must be strings."""
    check_iterable(tokens, "a sentence must be a list of words", but_not=str)
    words = list(tokens)
    try:
        "".join(words)  # the quickest way to see that all are strings
    except TypeError:
        odd = next(word for word in words if not isinstance(word, str))
        raise InvalidTypeError(
            f"a sentence must be a list of words, but has {describe(odd)}"
        ) from None
    return words
