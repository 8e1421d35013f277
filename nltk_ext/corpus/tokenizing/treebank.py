"""NLTK's rules for words, applied to what stands between two spaces."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from unicodedata import normalize

from nltk.tokenize import NLTKWordTokenizer

CLOSERS = "])}>\"'»\u201d\u2019"
FUSED = frozenset({"cannot", "gimme", "gonna", "gotta", "lemme", "wanna"})  # NLTK splits these
LONGEST_TOKEN = 1000  # characters; a longer run without a space is left whole
_INNER_APOSTROPHE = re.compile(r"(?<=\w)\u2019(?=\w)")
_ADDRESS = r"(?:https?://|www\.)\S*[\w/]|\w[\w.+-]*@[\w-]+\.[\w.-]*\w"
_EMOTICON = r"^[:;]-?[()DP]$"
_WORD = r"\w+(?:-\w+)+|\w{2,}"
_ONE_TOKEN = re.compile(rf"""([(\[<"]*)({_WORD}|{_ADDRESS}|{_EMOTICON})((?:['\u2019]s)?\W*)""")

_treebank = NLTKWordTokenizer()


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
