"""Making a model's words of raw text, in the way that its `Preparation` records."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any
from unicodedata import is_normalized, normalize

from nltk_ext.core.preparation import Preparation
from nltk_ext.core.tokenizer import alphanumeric_tokens, tokenize
from nltk_ext.corpus.readers.items import RawSentence
from nltk_ext.corpus.tokenizing import first_release
from nltk_ext.corpus.tokenizing.lines import passages
from nltk_ext.corpus.tokenizing.sentences import spans_in_passage
from nltk_ext.corpus.tokenizing.words import WORD_RULES, sentence_words


class Tokenizer:
    """Carries a `Preparation` out."""

    def __init__(self, preparation: Preparation) -> None:
        self.preparation = preparation.checked()
        splitters: dict[str, Any] = {
            "spaces": str.split if preparation.normalize else preparation.split_at_spaces,
            "characters": list,
            "tokenize": alphanumeric_tokens if preparation.is_alphanumeric else tokenize,
        }
        self._rules = first_release.WORD_RULES if preparation.has_first_rules else WORD_RULES
        by_rules = partial(sentence_words, rules=self._rules)
        self._split: Callable[[str], list[str]] = splitters.get(preparation.split, by_rules)

    def sentences(self, text: str) -> list[str]:
        """The sentences of a row or a document, as they are written."""
        if self.preparation.split != "sentences":
            return [text] if text.strip() else []
        return [*self.sentences_of_lines(text.splitlines())]

    def sentences_of_lines(
        self, lines: Iterable[str], has_stopped: Callable[[], bool] = bool
    ) -> Iterator[str]:
        """The sentences of running text, each on one line.

        :param has_stopped: tells that no next line is worth waiting for.
        """
        if self.preparation.has_first_rules:
            for passage in first_release.unwrapped(lines, has_stopped):
                yield from self._divide_as_first_release(passage)
        else:
            for group in passages(lines, has_stopped):
                passage = " ".join(map(str.strip, group))
                yield from (passage[start:end] for start, end in spans_in_passage(passage))

    def _divide_as_first_release(self, passage: str) -> Iterable[str]:
        return first_release.divide(passage)

    def words(self, sentence: RawSentence) -> list[str]:
        """The words that the model is to see."""
        if isinstance(sentence, str):
            words = self._split(self.normalized(sentence))
        elif self.preparation.split in ("characters", "tokenize"):
            return self.words(" ".join(sentence.words))
        else:
            words = self.all_normalized(sentence.words)
        return [word.lower() for word in words] if self.preparation.lower else words

    def normalized(self, text: str) -> str:
        """The text without spaces around it, and with its accents composed if that is wanted."""
        if self.preparation.normalize:
            return normalize("NFC", text.strip())
        return text.strip(" \t\r\n")

    def all_normalized(self, words: list[str]) -> list[str]:
        """The words, with their accents composed if that is wanted."""
        if self.preparation.normalize and not is_normalized("NFC", " ".join(words)):
            return [normalize("NFC", word) for word in words]
        return words
