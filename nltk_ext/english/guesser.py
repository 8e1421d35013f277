"""Readings for what no list has: numbers, addresses, signs, and words known only by an ending."""

import re
import unicodedata

from nltk_ext.english.spelling import attach, possible_stems
from nltk_ext.english.stems import Analysis, Stem, bundled_stems

_NUMBER = r"[-+±]?(?:\d[\d,.:/\\-]*|\.\d+)"
_PATTERNS = {  # for each shape of token, its regular expression and its tags
    "number": (rf"{_NUMBER}(?:k|m|bn|mm)?|'\d\d|\d*[¼-¾⅐-⅞]", "NUM CARD"),
    "ordinal": (r"\d[\d,]*(?:st|nd|rd|th)", "NUM ORD"),
    "decade": (r"(?:mid-)?'?\d+'?s", "N NOM PL"),
    "amount": (rf"[$£€¥]{_NUMBER}(?:[kmb]|-[mb]illion)?|{_NUMBER}[%°¢]", "N NOM SG/PL MEASURE"),
    "address": (
        r"(?:[a-z]+://|www\.|mailto:)\S+|[^\s@]+@[\w.-]+|[\w.-]+\.(?:com|org|net|edu|gov)(?:/\S*)?",
        "N NOM SG ADDRESS",
    ),
    "handle": (r"[@#][^\W\d]\w*", "N NOM SG PROPER"),
    "emoticon": (
        r">?[:;=][-o'^]?[()\[\]dop/\\|*]+|\(-?[:;]|</?3+|\^_*\^|-_+-|o[._]o|>[._]<",
        "INTERJ EMOTICON",
    ),
    "stop": (r"[.!?]*[!?][.!?]*", "PUNCT STOP"),
    "pause": (r"\.\.+|[-\u2010-\u2015]+", "PUNCT PAUSE"),
}
_SHAPED = re.compile("|".join(f"(?P<{name}>{regex})" for name, (regex, _) in _PATTERNS.items()))
_LONGEST_SHAPED = 2000  # characters
# The tags of a sign, by its category in Unicode.
_SIGNS = {"Sc": "SYM CURRENCY", "Ps": "PUNCT LEFT", "Pe": "PUNCT RIGHT", "Po": "PUNCT PAUSE"}
_ROMAN = re.compile(r"(?=..)X{0,3}(?:IX|IV|V?I{0,3})")

# Endings, and the classes that they suggest with rough odds. The first that fits counts.
_ENDINGS: tuple[tuple[tuple[str, ...], dict[str, float]], ...] = (
    (("ly",), {"ADV": 10, "ADJ": 1}),
    (("ous", "able", "ible", "less", "ful", "ish", "ical", "esque"), {"ADJ": 10}),
    (("ic", "al", "ive", "ary", "ory", "ar", "ian"), {"ADJ": 10, "N": 5}),
    (("ize", "ise", "ify"), {"V": 10}),
    (("ion", "ment", "ness", "ity", "ism", "ist", "nce", "er", "or", "logy", "a"), {"N": 10}),
    (("ate",), {"N": 10, "V": 10, "ADJ": 3}),
    (("nt", "y"), {"N": 10, "ADJ": 7}),
    (("",), {"N": 10, "ADJ": 1.5, "V": 2}),
)
# The ends of verbs that lose an "e" before a suffix, as "bak" in "baking".
_NEEDS_E = re.compile(r"(?:[^aeiou][aiouy][^aeiouwxy]|[cguvz]|[^aeiourl]l|[aeiou]s)$")


def by_shape(word: str) -> list[Analysis]:
    """The analyses of a number, address, emoticon or sign, in lower case; or none.

    >>> [by_shape(word)[0][1] for word in ("1,250.5", "3rd", "www.example.org", ":-)", "€")]
    ['NUM CARD', 'NUM ORD', 'N NOM SG ADDRESS', 'INTERJ EMOTICON', 'SYM CURRENCY']
    """
    if len(word) <= _LONGEST_SHAPED and (match := _SHAPED.fullmatch(word)):
        return [(word, _PATTERNS[str(match.lastgroup)][1], 1.0)]
    if any(map(str.isalnum, word)):
        return []
    return [(word, _SIGNS.get(unicodedata.category(word[0]), "SYM") if word else "SYM", 1.0)]


def is_roman_numeral(word: str) -> bool:
    """Whether `word` is one from II to XXXIX."""
    return bool(_ROMAN.fullmatch(word))


def by_ending(word: str) -> list[Analysis]:
    """The analyses of an unknown word in lower case.

    >>> by_ending("glorping")[0][:2]
    ('glorp', 'PCP1 SVO SV')
    """
    if not word.isalpha():
        return [(word, "N NOM SG", 1.0)]
    if len(word) > 5 and word.endswith("ing"):
        return _verb(word, "ing").analyses("ing")
    if len(word) > 4 and word.endswith("ed"):
        verb = _verb(word, "ed")
        return [*verb.analyses("en"), *verb.analyses("ed"), (word, "ADJ ABS", 1.0)]
    lemma, inflection = word, "base"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        stems = [stem for stem in possible_stems(word, "s") if attach(stem, "s") == word]
        lemma, inflection = stems[-1] if stems else word[:-1], "s"
    odds = next(odds for endings, odds in _ENDINGS if lemma.endswith(endings))
    guessed = [Stem(lemma, pos, count, " SVO SV" * (pos == "V")) for pos, count in odds.items()]
    inflected = [stem for stem in guessed if stem.forms(inflection)] or [Stem(lemma, "N", 10)]
    return [analysis for stem in inflected for analysis in stem.analyses(inflection)]


def _verb(word: str, suffix: str) -> Stem:
    """The verb of which `word` is likely a form, found by undoing the spelling rules."""
    lemma = word.removesuffix(suffix)
    # A new verb is most often a word that was there already, as "friend" and "google" were.
    stems = [stem for stem in possible_stems(word, suffix) if attach(stem, suffix) == word]
    if listed := [stem for stem in stems if stem in bundled_stems().lines]:
        commonest = max(listed, key=lambda own: sum(s.frequency for s in bundled_stems().of(own)))
        return Stem(commonest, "V", 10, " SVO SV")
    if lemma[-1] == lemma[-2] and lemma[-1] not in "aeioulsfz":
        lemma = lemma[:-1]
    elif lemma[-1] == "i" and suffix == "ed":
        lemma = lemma[:-1] + "y"
    elif _NEEDS_E.search(lemma):
        lemma += "e"
    return Stem(lemma, "V", 10, " SVO SV")
