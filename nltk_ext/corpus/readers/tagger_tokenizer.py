"""Splitting and spelling raw text as a tagger's training text was.

Corpora disagree: the Penn Treebank has "is" "n't" and "-LRB-" where Brown has "isn't" and "(".
Tagged text does not say which tokenizer made it, but its words show what that tokenizer did.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any
from unicodedata import normalize

import regex
from nltk import UnigramTagger

from nltk_ext.core.errors import InvalidValueError, describe
from nltk_ext.core.preparation import Preparation
from nltk_ext.corpus.readers.items import RawSentence
from nltk_ext.corpus.readers.tokenizers import Tokenizer
from nltk_ext.corpus.tokenizing.sentences import OTHER_FULL_STOPS
from nltk_ext.corpus.tokenizing.treebank import FUSED, LONGEST_TOKEN, as_written
from nltk_ext.lexicon import Lexicon

_OPENING, _CLOSING = ("``", '"', "\u201c", "«"), ("''", '"', "\u201d", "»")
_OTHER_SPELLINGS = {
    **dict.fromkeys(("``", "\u201c"), _OPENING),
    **dict.fromkeys(("''", "\u201d"), _CLOSING),
    **{"(": ("-LRB-",), "[": ("-LSB-", "-LRB-", "("), "{": ("-LCB-", "-LRB-", "(")},
    **{")": ("-RRB-",), "]": ("-RSB-", "-RRB-", ")"), "}": ("-RCB-", "-RRB-", ")")},
    **{"\u2018": ("`", "'"), "\u2019": ("'",), "…": ("...",), "—": ("--",), "\u2013": ("--", "-")},
}
# NLTK's tokenizer leaves these on a word: the punctuation of other scripts, and hyphens.
_MARK = regex.compile(r"([[\p{P}\p{Sc}]--[\x00-\x7f]]|(?<=\p{L})-(?=\p{L}))", regex.VERSION1)
_ELIDED = re.compile(r"([^\W\d]+')(\w.*)")  # as in "l'homme"
_CLITIC_OR_SIGN = re.compile(r"n?'[^\W\d]+|[$£€¥₹%#@&]", re.IGNORECASE)
_ADDRESS = re.compile(r"@|://|www\.")
_WORD_AND_STOPS = re.compile(rf"(?!{'|'.join(FUSED)})[a-z]+[.,;:!?)]+", re.IGNORECASE | re.ASCII)
_AFTER_FULL_STOP = re.compile(rf"([{OTHER_FULL_STOPS}])\s*(?=\w)")


class TaggerTokenizer(Tokenizer):
    """Gives a tagger the tokens that it knows, and keeps the user's own characters for each."""

    def __init__(self, preparation: Preparation, tagger: Any) -> None:
        super().__init__(preparation)
        counts = _training_words(tagger)
        self._counts = Counter({word: n for word, n in counts.items() if isinstance(word, str)})
        if counts and not self._counts:
            raise InvalidValueError(
                f"this tagger's tokens are not words, but such as {describe(next(iter(counts)))}, "
                "so it cannot read text; use it from Python"
            )
        self._with_marks = [(w, n) for w, n in self._counts.items() if not w.isalnum()]
        self._attached = cache(self._count_attached)
        self._tokens_of = lru_cache(1 << 15)(self._split_piece)

    def _divide_as_first_release(self, passage: str) -> Iterable[str]:
        sentences = super()._divide_as_first_release(passage)
        if passage.isascii() or not _AFTER_FULL_STOP.search(passage):
            return sentences
        return [
            part
            for sentence in sentences
            for part in _AFTER_FULL_STOP.sub("\\1\0", sentence).split("\0")
        ]

    def words(self, sentence: RawSentence) -> list[str]:
        return self.words_and_originals(sentence)[0]

    def words_and_originals(self, sentence: RawSentence) -> tuple[list[str], list[str]]:
        """The words for the tagger, and each as it stands in the user's text."""
        if not isinstance(sentence, str):
            return super().words(sentence), sentence.words
        if self.preparation.split == "spaces":
            return super().words(sentence), self.preparation.split_at_spaces(sentence)
        pieces = sentence.split()
        last = self._rules.last_piece(pieces)
        words: list[str] = []
        originals: list[str] = []
        is_simple = sentence.isascii() and FUSED.isdisjoint(sentence.lower().split())
        is_plain = str.isalnum if is_simple else _is_plain_word
        done = 0
        for i in [i for i, piece in enumerate(pieces) if not is_plain(piece)]:
            if len(pieces[i]) <= LONGEST_TOKEN:
                tokens, written = self._tokens_of(pieces[i], i == last)
                words += pieces[done:i] + tokens
                originals += pieces[done:i] + written
                done = i + 1
        return words + pieces[done:], originals + pieces[done:]

    def _split_piece(self, piece: str, is_last: bool) -> tuple[list[str], list[str]]:
        tokens = list(self._rules.piece_tokens(self.normalized(piece), is_last))
        if self._counts and not _WORD_AND_STOPS.fullmatch(piece):
            tokens = [part for token in self._rejoined(tokens) for part in self._divided(token)]
        is_unchanged = "".join(tokens) == piece
        originals = tokens if is_unchanged else list(as_written(tokens, piece))
        return list(map(self._respelled, tokens, originals)) if self._counts else tokens, originals

    def _count(self, word: str) -> int:
        return self._counts.get(word) or self._counts.get(word.lower(), 0)

    def _count_attached(self, mark: str) -> int:
        """How often training had `mark` as a part of a longer word."""
        return sum(count for word, count in self._with_marks if mark in word and mark != word)

    def _rejoined(self, tokens: list[str]) -> list[str]:
        """The tokens, with those joined that training kept together: "isn't", "$3", "cannot"."""
        joined = tokens[:1]
        for token in tokens[1:]:
            pair = joined[-1], token
            is_fused = "".join(pair).lower() in FUSED and self._count("".join(pair))
            bound = [
                part for part in pair if _CLITIC_OR_SIGN.fullmatch(part) and not self._count(part)
            ]
            has_word = all(
                part in bound or part[0].isalnum() or part[-1].isalnum() for part in pair
            )
            if is_fused or (has_word and any(self._attached(part.lower()) for part in bound)):
                joined[-1] += token
            else:
                joined.append(token)
        return joined

    def _divided(self, token: str) -> list[str]:
        """The token, cut at each mark that training more often had as a word of its own."""
        if _ADDRESS.search(token):
            return [token]
        if (elided := _ELIDED.fullmatch(token)) and not self._count(token):
            article, rest = elided.groups()
            if self._count(article) > self._attached(article.lower()):
                return [article, *self._divided(rest)]
        first, *others = _MARK.split(token)
        parts = [first]
        for i in range(0, len(others), 2):
            mark, after = others[i : i + 2]
            is_inside = bool(parts[-1] and after)
            # A mark that training never had is taken off a word's ends, but not out of its middle.
            stands_alone = self._count(mark) + (not is_inside) > self._attached(mark)
            if stands_alone and not (mark == "-" and self._count(token)):
                parts += [mark, after]
            else:
                parts[-1] += mark + after
        return list(filter(None, parts))

    def _respelled(self, token: str, original: str) -> str:
        """The first of the token's spellings that training had."""
        if token in self._counts:
            return token
        spellings = token, original, normalize("NFC", token), *_OTHER_SPELLINGS.get(token, ())
        return next(filter(self._count, spellings), token)


def _is_plain_word(piece: str) -> bool:
    return piece.isalnum() and piece.isascii() and piece.lower() not in FUSED


def _training_words(tagger: Any) -> Counter[str]:
    """How often each word occurred, as far as the members of a tagger's chain can tell."""
    counts: Counter[str] = Counter()
    for member in getattr(tagger, "_taggers", [tagger]):
        lexicon = getattr(member, "lexicon", None)
        # The English lexicon is of no one text, and takes either spelling.
        if isinstance(lexicon, Lexicon) and (lexicon.is_trained or type(lexicon) is Lexicon):
            table = lexicon.table
            counts |= dict(zip(table.words, table.word_counts().tolist(), strict=True))
        elif isinstance(member, UnigramTagger):
            counts |= Counter(word for word in member._context_to_tag if isinstance(word, str))
        elif inner := getattr(member, "_initial_tagger", None) or getattr(member, "tagger", None):
            counts |= _training_words(inner)
    return counts
