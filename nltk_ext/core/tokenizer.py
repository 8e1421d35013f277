"""How a classifier makes tokens of a string, unless the user gives it a tokenizer."""

import re
import unicodedata

import regex

# Emoji, and the letters of scripts that put no spaces between words.
_STANDS_ALONE = regex.compile(r"[\p{So}\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
INVISIBLE = regex.compile(r"[\p{Variation_Selector}\p{Join_Control}\N{SOFT HYPHEN}]")
_IN_WORD = regex.compile(r"\w")  # unlike re's, this includes combining marks
_PUNCTUATION = regex.compile(r"[\p{P}\p{S}]")
_APOSTROPHES = "'\N{RIGHT SINGLE QUOTATION MARK}"
_NAME_ENDINGS = ("++", "#")
# The pattern opens with one set of characters, because `re` can search for that very quickly.
_SYMBOLS = re.compile(
    r"""([:;=<^+#](?:
        (?<=[:;=])(?<![\w=<>!]=) [-']? (?: [()] | [dp](?!\w) | [/\\|](?!\S) )   # :-) ;p =/
      | (?<=<)(?<!\w<) /?3(?!\w|[.,]\d)                                        # <3
      | (?<=\^) _?\^                                                           # ^_^
      | (?<=[a-z]\+) \+(?![\w+]) | (?<=\bc\+) \+(?=\d)                         # c++, c++17
      | (?<=\b[a-z]\#) (?![\w#])                                               # c#
    ))""",
    re.VERBOSE,
)


class _Spacing(dict[int, str]):
    """A table for `str.translate` that leaves spaces between tokens; far quicker than a search."""

    def __init__(self, apostrophes: str = "", keeps_punctuation: bool = False) -> None:
        super().__init__(dict.fromkeys(map(ord, apostrophes), "'"))
        self._keeps_punctuation = keeps_punctuation

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if INVISIBLE.match(character):
            spaced = ""
        elif _STANDS_ALONE.match(character):
            spaced = f" {character} "
        elif _IN_WORD.match(character):
            spaced = character
        else:
            is_token = self._keeps_punctuation and _PUNCTUATION.match(character)
            spaced = f" {character} " if is_token else " "
        self[code] = spaced
        return spaced


_ALPHANUMERIC, _WORDS, _ALL = _Spacing(), _Spacing(_APOSTROPHES), _Spacing(_APOSTROPHES, True)
_QUOTE = re.compile(r"'(?:(?<![^ ]')|(?![^ ']))'*")  # an apostrophe that is not inside a word


def tokenize(text: str, punctuation: bool = False) -> list[str]:
    """The words, numbers, emoji and emoticons of `text`, in lower case.

    :param punctuation: make a token of each punctuation mark too.

    >>> tokenize("A 'naïve' 2nd try at C++, isn't it? :-) 🙂 東京")
    ['a', 'naïve', '2nd', 'try', 'at', 'c++', "isn't", 'it', ':-)', '🙂', '東', '京']
    """
    tokens: list[str] = []
    for i, piece in enumerate(_SYMBOLS.split(unicodedata.normalize("NFC", text.lower()))):
        if i % 2 == 0:
            spaced = piece.translate(_ALL if punctuation else _WORDS)
            tokens += (_QUOTE.sub(" ", spaced) if "'" in spaced else spaced).split()
        elif piece in _NAME_ENDINGS:
            tokens[-1] += piece
        else:
            tokens.append(piece)
    return tokens


def alphanumeric_tokens(text: str) -> list[str]:
    """The emoji and the runs of letters and digits. This was the first release's tokenizer.

    >>> alphanumeric_tokens("C++, isn't it? :-)")
    ['c', 'isn', 't', 'it']
    """
    return unicodedata.normalize("NFC", text.lower()).translate(_ALPHANUMERIC).split()
