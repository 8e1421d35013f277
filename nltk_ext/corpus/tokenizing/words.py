"""The words of a sentence: NLTK's tokens, mended for what today's text has in it."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

from nltk_ext.corpus.tokenizing.abbreviations import is_abbreviation
from nltk_ext.corpus.tokenizing.treebank import (
    CLOSERS,
    FUSED,
    LONGEST_TOKEN,
    as_written,
    treebank_tokens,
)

# An emoji may be several characters: a flag, a family, a skin tone, or a digit on a key.
EMOJI = r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}]|[\d\#*]\ufe0f?\u20e3)\X"
EMOTICON = r"[:;=]['-]?(?:\)+|\(+|[DPp])|:-[/|*]|</?3+|\^_*\^|-_+-"
_FOOTNOTE = r"\[\d[\d,\u2013-]*\]"
# NLTK's rules would cut each of these apart, or leave it on the word beside it.
_TOKEN = regex.compile(
    rf"""(
        (?i: \b(?:https?|ftp):// | \bwww\. )          # a web address, with its paired brackets
            (?: [^\s<>"“”()…\p{{Extended_Pictographic}}] | \([^\s()]*\) )+
            (?<= [\w/=] | \([^()]*\) )
      | (?<![\w.+-]) \w[\w.+-]*+ @ [\w-]+ \. [\w.-]*\w  # a mail address
      | {EMOJI}
      | (?<![\w@]) @\w+ | (?<![\w\#&]) \#\d*[^\W\d]\w*  # @ann and #python, but not #1
      | \b[A-Z]{{1,3}}&[A-Z]{{1,3}}s?\b | \b[A-GJ]\#(?!\w)  # AT&T and C#
      | (?: (?<![^\p{{L}}.!?]) (?:{EMOTICON}) | ^:[/|] ) (?=[.,!?]*$)
      | (?<!\w) ['\u2019]\d0s\b                         # the '90s
      | …+ | [£€¥₹]
    )""",
    regex.VERBOSE,
)
_AFTER_FULL_STOP = regex.compile(
    rf"(?:[{re.escape(CLOSERS)}*_]|{EMOJI}|{EMOTICON}|{_FOOTNOTE})++",
)
_ORDINARY = re.compile(r"\(?[A-Za-z0-9-]+[,;:.?!]?")  # none of the above can be in it
_FULL_STOP_INSIDE = re.compile(r"(?<=[^.])\.(?=[^\w.])")


class WordRules(NamedTuple):
    """How to find the piece of a sentence that has its full stop, and the tokens of a piece."""

    last_piece: Callable[[list[str]], int]
    piece_tokens: Callable[[str, bool], tuple[str, ...]]


def last_piece(pieces: list[str]) -> int:
    """The place of the piece that may have the sentence's full stop."""
    last = len(pieces) - 1
    while last > 0 and pieces[last][-1] != "." and _AFTER_FULL_STOP.fullmatch(pieces[last]):
        last -= 1
    return last


@lru_cache(1 << 15)
def piece_tokens(piece: str, is_last: bool) -> tuple[str, ...]:
    """The tokens of what stands between two spaces."""
    if _ORDINARY.fullmatch(piece):
        return treebank_tokens(piece, is_last)
    if (stop := _FULL_STOP_INSIDE.search(piece)) and _AFTER_FULL_STOP.fullmatch(piece, stop.end()):
        # A quotation can end inside a sentence, and an emoji or a footnote can follow a full stop.
        word = piece[: stop.start()].lstrip("\"'([\u201c\u2018")
        if is_last or not (piece[-1] == "'" or is_abbreviation(word)):
            return *_tokens(piece[: stop.end()], True), *_tokens(piece[stop.end() :], True, True)
    return _tokens(piece, is_last)


def _tokens(text: str, is_last: bool, follows_token: bool = False) -> tuple[str, ...]:
    """The matches of `_TOKEN`, and NLTK's tokens of the text between them."""
    parts = _TOKEN.split(text)
    tokens: list[str] = []
    for i, part in enumerate(parts):
        ends = is_last and i == len(parts) - 1
        if i % 2:
            tokens.append(part)
        elif part and (i or follows_token):
            # With a word in front, NLTK's rules see that a quote closes, and that 's is a clitic.
            first, *rest = treebank_tokens(f"x{part}", ends)
            tokens += rest if first == "x" else treebank_tokens(part, ends)
        elif part:
            tokens += treebank_tokens(part, ends)
    return tuple(tokens)


WORD_RULES = WordRules(last_piece, piece_tokens)


def sentence_words(sentence: str, rules: WordRules = WORD_RULES) -> list[str]:
    """The tokens of one sentence, with a curly apostrophe inside a word made straight.

    >>> sentence_words("@ann can't pay £3.50… #sad")
    ['@ann', 'ca', "n't", 'pay', '£', '3.50', '…', '#sad']
    """
    # No rule sees further than the next space, but for the final full stop. So each different
    # piece is split only once, and a plain word never.
    pieces = sentence.split()
    last = rules.last_piece(pieces)
    tokens = []
    for i, piece in enumerate(pieces):
        if (piece.isalnum() and piece.lower() not in FUSED) or len(piece) > LONGEST_TOKEN:
            tokens.append(piece)
        else:
            tokens += rules.piece_tokens(piece, i == last)
    return tokens


def written_words(sentence: str) -> list[str]:
    """The same tokens in the sentence's own characters, but for NLTK's `` and '' for a quote."""
    tokens = sentence_words(sentence)
    if "\u2019" not in sentence:
        return tokens
    pairs = zip(tokens, as_written(tokens, sentence), strict=True)
    return [token if token in ("``", "''") else written for token, written in pairs]


def token_spans(sentence: str, offset: int) -> Iterator[tuple[int, int]]:
    """The start and the end of each token, in a text that has the sentence at `offset`."""
    end = 0
    for written in as_written(sentence_words(sentence), sentence):
        start = sentence.index(written, end)
        end = start + len(written)
        yield offset + start, offset + end
