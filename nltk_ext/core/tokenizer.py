"""How a classifier makes tokens of a string, unless the user gives it a tokenizer."""

import unicodedata

import regex

# Emoji, and the letters of scripts that put no spaces between words.
_STANDS_ALONE = regex.compile(r"[\p{So}\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_INVISIBLE = regex.compile(r"[\p{Variation_Selector}\p{Join_Control}\N{SOFT HYPHEN}]")
_IN_WORD = regex.compile(r"\w")  # unlike re's, this includes combining marks


class _Spacing(dict[int, str]):
    """A table for `str.translate` that leaves spaces between tokens; far quicker than a search."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if _INVISIBLE.match(character):
            spaced = ""
        elif _STANDS_ALONE.match(character):
            spaced = f" {character} "
        else:
            spaced = character if _IN_WORD.match(character) else " "
        self[code] = spaced
        return spaced


SPACING = _Spacing()


def tokenize(text: str) -> list[str]:
    """The words, numbers and emoji of `text`, in lower case.

    >>> tokenize("A naïve 2nd try, isn't it? 🙂 東京")
    ['a', 'naïve', '2nd', 'try', 'isn', 't', 'it', '🙂', '東', '京']
    """
    return unicodedata.normalize("NFC", text.lower()).translate(SPACING).split()
