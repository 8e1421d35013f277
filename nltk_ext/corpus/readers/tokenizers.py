"""Raw text to sentences and words, with those of NLTK's tokenizers that need no download."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any
from unicodedata import is_normalized, normalize

from nltk.tokenize import NLTKWordTokenizer
from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

from nltk_ext.core.preparation import Preparation
from nltk_ext.core.tokenizer import alphanumeric_tokens, tokenize
from nltk_ext.corpus.readers.items import RawSentence
from nltk_ext.corpus.readers.wrapping import CLOSERS, unwrapped

_ABBREVIATIONS = """
    mr mrs ms dr prof st jr sr rev gen gov sen rep col lt sgt capt mt messrs inc ltd co corp bros
    dept vs etc e.g i.e cf al fig vol pp approx ave blvd a.m p.m u.s u.s.a u.k u.n ph.d
    jan feb aug sept oct nov dec
"""
_STARTERS = "the a an he she it we they you i this that these there but however then in"
_MAY_HAVE_TWO_SENTENCES = re.compile(r"[.?!]\W")

FUSED = frozenset({"cannot", "gimme", "gonna", "gotta", "lemme", "wanna"})  # NLTK splits these
LONGEST_TOKEN = 1000  # characters; a longer run without a space is left whole
_INNER_APOSTROPHE = re.compile(r"(?<=\w)\u2019(?=\w)")
_ADDRESS = r"(?:https?://|www\.)\S*[\w/]|\w[\w.+-]*@[\w-]+\.[\w.-]*\w"
_EMOTICON = r"^[:;]-?[()DP]$"
_WORD = r"\w+(?:-\w+)+|\w{2,}"
_ONE_TOKEN = re.compile(rf"""([(\[<"]*)({_WORD}|{_ADDRESS}|{_EMOTICON})((?:['\u2019]s)?\W*)""")

_WORD_AND_END = re.compile(r"([A-Za-z]{2,})[.?!] \w\S*")


class _Punkt(PunktSentenceTokenizer):
    def text_contains_sentbreak(self, text: str) -> bool:
        """A mark after an ordinary word always ends a sentence, so Punkt need not weigh that up."""
        if (found := _WORD_AND_END.fullmatch(text)) and found[
            1
        ].lower() not in _parameters.abbrev_types:
            return True
        return bool(super().text_contains_sentbreak(text))


_parameters = PunktParameters()
_parameters.abbrev_types = set(_ABBREVIATIONS.split())
_parameters.sent_starters = set(_STARTERS.split())
_punkt = _Punkt(_parameters)  # type: ignore[no-untyped-call]
_treebank = NLTKWordTokenizer()


class Tokenizer:
    """Carries a `Preparation` out."""

    def __init__(self, preparation: Preparation) -> None:
        self.preparation = preparation.checked()
        splitters: dict[str, Any] = {
            "spaces": str.split if preparation.normalize else preparation.split_at_spaces,
            "characters": list,
            "tokenize": alphanumeric_tokens if preparation.is_alphanumeric else tokenize,
        }
        self._split: Callable[[str], list[str]] = splitters.get(preparation.split, treebank_words)

    def sentences(self, text: str) -> list[str]:
        """The sentences of a row or a document, as they are written."""
        if self.preparation.split != "sentences":
            return [text] if text.strip() else []
        return [
            sentence
            for passage in unwrapped(text.splitlines())
            for sentence in self.divide(passage)
        ]

    def divide(self, passage: str) -> Iterable[str]:
        """The sentences of one line."""
        if not _MAY_HAVE_TWO_SENTENCES.search(passage):
            return (passage,)
        if is_normalized("NFC", passage):
            return (passage[start:end] for start, end in _punkt.span_tokenize(passage))
        return as_written(_punkt.tokenize(normalize("NFC", passage)), passage)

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


def treebank_words(sentence: str) -> list[str]:
    """The tokens of `NLTKWordTokenizer`, with addresses whole and a curly apostrophe made straight.

    >>> treebank_words("They can't (or won't) pay $3.50 at www.example.org/a?b.")
    ['They', 'ca', "n't", '(', 'or', 'wo', "n't", ')', 'pay', '$', '3.50', 'at',
     'www.example.org/a?b', '.']
    """
    # NLTK's rules see no further than the next space, but for the final full stop. So each
    # different piece is split only once, and a plain word never.
    pieces = sentence.split()
    last = last_piece(pieces)
    tokens = []
    for i, piece in enumerate(pieces):
        if (piece.isalnum() and piece.lower() not in FUSED) or len(piece) > LONGEST_TOKEN:
            tokens.append(piece)
        else:
            tokens += treebank_tokens(piece, i == last)
    return tokens


def last_piece(pieces: list[str]) -> int:
    """The place of the piece that may have the sentence's full stop."""
    last = len(pieces) - 1
    while last > 0 and not pieces[last].strip(CLOSERS):
        last -= 1
    return last


@lru_cache(1 << 15)
def treebank_tokens(piece: str, is_last: bool) -> tuple[str, ...]:
    """The tokens of what stands between two spaces."""
    found = _ONE_TOKEN.fullmatch(piece)
    if found and FUSED.isdisjoint(found[2].lower().split("-")):  # only its edges need splitting
        before, whole, after = found.groups()
        tokens = treebank_tokens(f"{before}x{after}", is_last)
        return tuple(token.replace("x", whole) for token in tokens)
    piece = _INNER_APOSTROPHE.sub("'", piece)
    if is_last:
        return tuple(_treebank.tokenize(f"x {piece}")[1:])
    return tuple(_treebank.tokenize(f"x {piece} x")[1:-1])


def as_written(parts: Iterable[str], text: str) -> Iterator[str]:
    """The characters of `text` that each of its `parts` was made of.

    A part may have composed accents, a straight apostrophe, or NLTK's `` and '' for a quote.

    >>> print(*as_written(["``", "do", "n't", "''"], '"don\\u2019t"'))
    " do n\u2019t "
    """
    end = 0
    for part in parts:
        while text[end : end + 1].isspace():
            end += 1
        start = end
        is_quote = part in ("``", "''") and text[start : start + 1] == '"'
        # However its accents are written, a text has one length once they are all taken apart.
        missing = 1 if is_quote else len(normalize("NFD", part))
        while missing > 0 and end < len(text):
            missing -= len(normalize("NFD", text[end]))
            end += 1
        yield text[start:end]
