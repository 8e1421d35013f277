"""Why a document got its label: a table, and in a notebook the text with its words coloured."""

import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from html import escape
from itertools import pairwise
from typing import Any

from nltk_ext.classify.features.characters import character_ngrams
from nltk_ext.classify.features.extractor import FeatureExtractor
from nltk_ext.core.table import Table
from nltk_ext.core.tokenizer import INVISIBLE

type Row = tuple[str, float | None, float]
type Span = tuple[str, float]

_FOR, _AGAINST = "0,114,178", "230,120,0"  # blue and orange, which the colour-blind tell apart


class Explanation(Table[Row]):
    """Rows of (feature, count, bits), whose bits add up to `log_odds`.

    :ivar label: the label that positive bits speak for.
    :ivar rival: the label that negative bits speak for.
    :ivar log_odds: log₂ P(label | document) / P(rival | document).
    :ivar spans: the text in pieces, each with its bits. Empty for a featureset.
    """

    def __init__(self, rows: Iterable[Row], label: Any, rival: Any, spans: Iterable[Span]) -> None:
        rows = list(rows)
        self.label, self.rival, self.spans = label, rival, list(spans)
        self.log_odds = sum(bits for _, _, bits in rows)
        title = f"{label!r} against {rival!r}: {self.log_odds:.6g} bits"
        super().__init__(rows, ("feature", "count", "bits"), title)

    def _repr_html_(self) -> str:
        if not self.spans:
            return super()._repr_html_()
        strongest = max(abs(bits) for _, bits in self.spans)
        key = [_mark(f"for {self.label!r}", _FOR, 1), _mark(f"for {self.rival!r}", _AGAINST, 1)]
        text = "".join(
            _mark(piece, _FOR if bits > 0 else _AGAINST, abs(bits) / strongest, f"{bits:+.3g} bits")
            if bits
            else escape(piece)
            for piece, bits in self.spans
        )
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{" ".join(key)}</p>\n'
            f'<p style="white-space:pre-wrap">{text}</p></div>\n{super()._repr_html_()}'
        )


def _mark(text: str, colour: str, strength: float, hint: str = "") -> str:
    style = f"background:rgba({colour},{0.55 * strength:.2f})"
    return f'<span style="{style}" title="{hint}">{escape(text)}</span>'


def by_whole_words(
    tokens: Sequence[Hashable],
    extractor: FeatureExtractor,
    counts: dict[Hashable, float],
    bits: dict[Hashable, float],
) -> tuple[dict[Hashable, float], dict[Hashable, float]]:
    """The `counts` and `bits` of a text's features, with each character n-gram's in its word's."""
    assert extractor.char_ngrams is not None
    words = Counter(tokens)
    parts = {word: character_ngrams(word, extractor.char_ngrams) for word in words}
    occurrences: Counter[Hashable] = Counter()
    for word, count in words.items():
        for part in parts[word]:
            occurrences[part] += count
    counts = {feature: count for feature, count in counts.items() if feature not in occurrences}
    whole = {feature: bits[feature] for feature in counts}
    for word, count in words.items():
        if shares := [
            bits[part] * count / occurrences[part] for part in parts[word] if part in bits
        ]:
            whole[word] = whole.get(word, 0.0) + sum(shares)
            counts.setdefault(word, 1.0 if extractor.binary else float(count))
    return counts, whole


def token_bits(length: int, features: Sequence[Hashable], bits: Mapping[Any, float]) -> list[float]:
    """Share out the `bits` of each feature equally among the tokens that it covers.

    :param length: the number of tokens.
    :param features: the document's tokens, then its bigrams, and so on.
    """
    occurrences, shares = Counter(features), [0.0] * length
    start, n = 0, 1
    for feature in features:
        for i in range(start, start + n):
            shares[i] += bits.get(feature, 0.0) / occurrences[feature] / n
        start, n = (start + 1, n) if start + n < length else (0, n + 1)
    return shares


def spans_of(
    document: Any, extractor: FeatureExtractor, tokens: Sequence[Hashable], shares: Sequence[float]
) -> list[Span]:
    """The text in pieces, each with its bits.

    Only for the default tokenizer do we know what stood between the tokens. Otherwise they are
    shown with spaces between them.
    """
    if extractor.uses_default_tokenizer:
        pieces = split_around_tokens(document, tokens)
    else:
        pieces = [piece for token in tokens for piece in (" ", str(token))][1:]
        pieces = ["", *pieces, ""]
    if len(pieces) != 2 * len(tokens) + 1:
        return []
    return [(piece, shares[i // 2] if i % 2 else 0.0) for i, piece in enumerate(pieces) if piece]


def split_around_tokens(text: str, tokens: Sequence[Any]) -> list[str]:
    """`text` in pieces that are by turns a gap and one of the `tokens` that `tokenize` found.

    >>> split_around_tokens("Isn't it?", ["isn't", "it"])
    ['', "Isn't", ' ', 'it', '?']
    """
    text = unicodedata.normalize("NFC", text)
    # Folding changes the length of some characters, so each folded one keeps its place in `text`.
    folded = [_folded(character) for character in text]
    places = [i for i, characters in enumerate(folded) for _ in characters]
    searched, starts, end = "".join(folded), [0], 0
    for token in map(_folded, tokens):
        start = searched.find(token, end)
        # A stop word that was left out may have this token inside it.
        while start >= 0 and _cuts_word(searched, start, start + len(token), end):
            start = searched.find(token, start + 1)
        if start < 0:
            return []
        end = start + len(token)
        starts += [max(places[start], starts[-1]), places[end - 1] + 1]
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]


def _folded(text: str) -> str:
    visible = INVISIBLE.sub("", text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return unicodedata.normalize("NFD", visible.casefold())


def _cuts_word(text: str, start: int, end: int, last_end: int) -> bool:
    """Whether `text[start:end]` is only a part of a run of ASCII letters."""
    edges = [text[start - 1 : start + 1] if start > last_end else "", text[end - 1 : end + 1]]
    return any(len(edge) == 2 and edge.isascii() and edge.isalpha() for edge in edges)
