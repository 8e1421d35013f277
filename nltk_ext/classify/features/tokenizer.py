"""The default tokenizer for strings, and the places of its tokens in a text."""

import unicodedata
from itertools import pairwise

from nltk_ext.core.tokenizer import SPACING, tokenize

__all__ = ["split_around_tokens", "tokenize"]


def split_around_tokens(text: str) -> list[str]:
    """`text` in pieces, of which those at odd places are what `tokenize` makes tokens of.

    >>> split_around_tokens("Isn't it?")
    ['', 'Isn', "'", 't', ' ', 'it', '?']
    """
    text = unicodedata.normalize("NFC", text)
    starts, in_word = [0], False
    for i, character in enumerate(text):
        if spaced := SPACING[ord(character)]:
            is_letter = spaced[0] != " "
            if len(starts) % 2 == 0 and not (in_word and is_letter):
                starts.append(i)  # a token ends
            if len(starts) % 2 == 1 and spaced != " ":
                starts.append(i)  # one begins
            in_word = is_letter
    starts += [len(text)] * (2 - len(starts) % 2)
    return [text[start:end] for start, end in pairwise(starts)]
