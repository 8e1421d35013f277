"""All the analyses of a token: function words, stems, capitals, clitics and guesses."""

import re
import unicodedata
from collections.abc import Mapping
from itertools import filterfalse
from operator import itemgetter

from nltk_ext.english import guesser
from nltk_ext.english.closed import RARE, UNCOMMON, closed_words
from nltk_ext.english.morphology import Morphology, compound
from nltk_ext.english.stems import Analysis, Stem, scaled, total, without_names

_RARE_SHARE, _UNCOMMON_SHARE = 0.02, 0.12  # a part of speech with less of a word's count is marked
_PLAIN_QUOTES = str.maketrans(
    dict.fromkeys("\u2019\u02bc\xb4", "'")
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys("\xad\u200b\ufeff", "")
)
_LONGEST_WORD = 100  # characters; a longer token is not taken apart
_ATTACHED_PUNCTUATION = '.,;:!?"()[]*_\u201c\u201d'
_DRAWN_OUT = re.compile(r"([a-z])\1\1+")
_REPEATED = re.compile(r"([a-z])\1+")
_LAUGH = re.compile(r"(?:[bm]w|mu)?a?(?:h+[ae]+){2,}h*|l(?:o+l+)+z?")
_CLITICS = ("'s", "'re", "'ve", "'ll", "'d", "'m")
# A clitic's host, such as "they" in "they've": a tag of the host, and the tag that the whole gets.
_HOSTS = (("PRON EX", "EX+"), ("WH", "WH+"), ("DEM", "DEM+"), ("PRON PERS", "PRON+"))
# The tags of a word that is part of a name, by its usual part of speech.
_IN_NAMES = {
    "ADJ": "ADJ ABS PROPER",
    "NUM": "ADJ ABS PROPER",
    "PCP1": "PCP1 PROPER",
    "PCP2": "PCP2 PROPER",
}
_NAME, _NAMES = "N NOM SG PROPER", "N NOM PL PROPER"
_VERBAL = ("V ", "PCP")


class Analyser:
    """Finds the readings of any token, trying the listed words first and guesses last.

    :param stems: a user's stems, which are inflected like the bundled ones.
    :param words: a user's whole words, whose analyses come before the bundled ones.
    """

    def __init__(self, stems: list[Stem], words: Mapping[str, list[Analysis]]) -> None:
        self.morphology, self.closed, self._words = Morphology(stems), closed_words(), words
        self.is_as_bundled = not stems and not words

    def analyse(self, token: str) -> list[Analysis]:
        """The analyses, likeliest first. Their counts add up to 1, and rare ones are marked."""
        word = plain(token)
        lower = word.lower()
        found = self._in_lower_case(lower) if lower == word else self._with_capitals(word, lower)
        if self._words:
            found = self._words.get(token, self._words.get(lower, [])) + found
        return _normalized(found)

    def knows(self, token: str) -> bool:
        """Whether the token is a function word, or a form of a listed stem."""
        word = plain(token).lower()
        word = word.removesuffix("'s") or word
        is_whole = token in self._words or word in self._words or word in self.closed
        return is_whole or bool(self.morphology.listed(word))

    def _in_lower_case(self, word: str) -> list[Analysis]:
        """The analyses of a word with no capital. It is a name only if it nearly always is."""
        found = self._listed(word)
        if not found:
            return self._with_symbols(word, word) or self._guessed(word)
        if len(found) == 1 and "PROPER" not in found[0][1]:
            return found
        common = without_names(found)
        if not common:  # a name without its capital, or a new word that is spelt like one
            return [*found, *scaled(self._guessed(word), 2)]
        return found if total(common) * 10 < total(found) else common

    def _listed(self, word: str) -> list[Analysis]:
        """The analyses of `word` as a function word or a form of a stem."""
        if closed := self.closed.get(word):
            if not closed.open_share:
                return self.morphology.added(word) + closed.analyses
            return closed.with_open(without_names(self.morphology.listed(word)))
        return self.morphology.listed(word)

    def _guessed(self, word: str) -> list[Analysis]:
        return self._derived(word) or guesser.by_ending(word)

    def _derived(self, word: str) -> list[Analysis]:
        """The analyses of an unlisted word as an informal spelling or a derivation; or none."""
        if len(word) > _LONGEST_WORD:
            return []
        if _DRAWN_OUT.search(word):  # "sooo", "goooood"
            for letters in (r"\1\1", r"\1"):
                if self.knows(short := _DRAWN_OUT.sub(letters, word)):
                    return self._in_lower_case(short)
        if _LAUGH.fullmatch(word):
            return [(word, "INTERJ", 1.0)]
        short = _REPEATED.sub(r"\1", word)  # "heyy"
        if short in self.closed and self.closed[short].analyses[0][1].startswith("INTERJ"):
            return self._listed(short)
        if word.endswith("in") and len(word) > 4 and (with_g := self._listed(word + "g")):
            return with_g  # "talkin"
        if not word.isascii() and self.knows(bare := _without_accents(word)):
            return self._in_lower_case(bare)
        return self.morphology.derived(word)

    def _unmarked(self, word: str) -> list[Analysis]:
        """`analyse` without the marks of rarity, for a word that is part of a longer token."""
        return [
            (lemma, tags.removesuffix(f" {RARE}").removesuffix(f" {UNCOMMON}"), share)
            for lemma, tags, share in self.analyse(word)
        ]

    def _with_symbols(self, word: str, lower: str) -> list[Analysis]:
        """The analyses of a token with digits, an apostrophe, a hyphen or other signs; or none."""
        if lower.isalpha():
            return []
        if found := guesser.by_shape(lower):
            return found
        if len(word) > _LONGEST_WORD or len(word) != len(lower):
            return []
        if lower.endswith(_CLITICS) or lower.endswith("s'"):
            cut = word.rindex("'")
            return self._with_clitic(word[:cut], lower[cut:])
        if lower.endswith("in'") and len(lower) > 4:
            return self._in_lower_case(lower[:-1] + "g")
        head, hyphen, last = lower.rpartition("-")
        if head and last:
            return self._hyphenated(head + hyphen, last)
        if lower.endswith(".") and lower[:-1].isalpha():
            is_word = lower[:-1] in self.closed or (len(lower) > 5 and self.knows(lower[:-1]))
            if word != lower or not is_word:
                return [(lower, "N NOM SG ABBR", 1.0)] if word == lower else []
        core = word.strip(_ATTACHED_PUNCTUATION)  # text that was split only at spaces has this
        return self._unmarked(core) if core != word and core.isalpha() else []

    def _hyphenated(self, head: str, last: str) -> list[Analysis]:
        """The analyses of a compound. `head` is all that comes before its `last` part."""
        found = self._in_lower_case(last)
        first = self._listed(head[:-1]) or guesser.by_shape(head[:-1])
        if first and first[0][1] == "NUM CARD":
            if found[0][1].startswith("NUM"):
                return [(head + last, found[0][1], 1.0)]
            if not any(tags.startswith("N NOM PL") for _, tags, _ in found):
                return [(head + last, "ADJ ABS", 1.0)]  # "ten-year"
        return compound(head, last, found)

    def _with_clitic(self, host: str, clitic: str) -> list[Analysis]:
        """A genitive has its noun's lemma. A contraction is its verb, with a tag for the host."""
        hosts = self._unmarked(host)
        verbs = [v for v in self._listed(clitic) if "VFIN" in v[1] and "IMP" not in v[1]]
        if clitic == "'ve" and "AUXMOD" in hosts[0][1]:  # "would've", "I'd've"
            return [modal for modal in hosts if "AUXMOD" in modal[1]]
        for sign, tag in _HOSTS:
            if sign in hosts[0][1] or (sign == "DEM" and host.lower() in ("that", "here")):
                return [(lemma, f"{tags} {tag}", count) for lemma, tags, count in verbs]
        nouns = [noun for noun in hosts if noun[1].startswith(("N NOM", "PRON NOM"))]
        nouns = nouns or [(host.lower(), _NAME if host[:1].isupper() else "N NOM SG", 1.0)]
        if clitic == "'s":  # "Adams's" is no plural
            nouns = [noun for noun in nouns if " PL" not in noun[1] or noun is nouns[0]]
        genitives = [(lemma, tags.replace("NOM", "GEN"), count) for lemma, tags, count in nouns]
        tag = "NAME+" if "PROPER" in nouns[0][1] else "N+"
        contracted = [(lemma, f"{tags} {tag}", count) for lemma, tags, count in verbs]
        return scaled(genitives, 1) * (clitic in ("'s", "'")) + scaled(contracted, 0.015)

    def _with_capitals(self, word: str, lower: str) -> list[Analysis]:
        """The analyses of a word that has a capital, and so may be a name."""
        if closed := self.closed.get(word):
            return closed.analyses
        if lower in self.closed:
            found = self._listed(lower)
            first = found[0][1]
            may_be_name = first.startswith(("N ", "ADJ", "NUM ORD")) and not first.endswith("TIME")
            return _with_names(lower, found) if may_be_name else found
        if guesser.is_roman_numeral(word):
            return [(lower, "NUM CARD", 1.0), (lower, _NAME, 1.0)]
        if found := self.morphology.listed(lower):
            return _with_names(lower, found)
        if found := self._with_symbols(word, lower):
            is_whole = not word[:1].isupper() or "'" in word or "ADDRESS" in found[0][1]
            is_whole |= word[-1] in _ATTACHED_PUNCTUATION
            is_modifier = word.rpartition("-")[2].islower() and len(found) == 1
            return found if is_whole or is_modifier else [(lower, _NAME, total(found)), *found]
        if not lower.isalpha():
            return [(lower, _NAME, 1.0)]
        if derived := self._derived(lower):
            is_interjection = derived[0][1].startswith("INTERJ")
            return derived if is_interjection else [(lower, _NAME, total(derived)), *derived]
        if word[-1] == "s" and word[:-1].isupper() and len(word) > 2:  # "DVDs"
            return [(lower[:-1], "N NOM PL ABBR", 1.0)]
        return [(lower, _NAME, 1.0), *scaled(guesser.by_ending(lower), 0.05)]


def plain(token: str) -> str:
    """The token with plain apostrophes and hyphens."""
    return token if token.isascii() else token.translate(_PLAIN_QUOTES)


def _without_accents(word: str) -> str:
    return "".join(filterfalse(unicodedata.combining, unicodedata.normalize("NFD", word)))


def _with_names(word: str, found: list[Analysis]) -> list[Analysis]:
    """Add readings as part of a name, which a capital allows any word. It keeps its class."""
    common = without_names(found)
    if not common:
        return found
    as_word, as_name = total(common), total(found) - total(common)
    as_name += 1 + as_word / 20
    names = {(word, _NAME): as_name / 10}
    for lemma, tags, count in common:
        if tags.startswith("N NOM PL"):
            key = lemma, _NAMES
        elif tags.endswith(" PCP"):
            key = word, _IN_NAMES["PCP1" if word.endswith("ing") else "PCP2"]
        else:
            key = word, _IN_NAMES.get(tags.partition(" ")[0], _NAME)
        if not tags.startswith("V "):
            names[key] = names.get(key, 0) + as_name * count / as_word
    kept = [(*key, count) for key, count in names.items() if count >= as_name / 10]
    return scaled(kept, as_name) + common


def _normalized(analyses: list[Analysis]) -> list[Analysis]:
    """Merge equal analyses, make the counts add up to 1, mark the rare ones, and sort them."""
    if len(analyses) == 1:
        return [(analyses[0][0], analyses[0][1], 1.0)]
    counts: dict[tuple[str, str], float] = {}
    for lemma, tags, count in analyses:
        counts[lemma, tags] = counts.get((lemma, tags), 0) + count
    in_all = sum(counts.values())
    # The forms of one verb are common or rare together.
    as_verb = sum([count for (_, tags), count in counts.items() if tags.startswith(_VERBAL)])
    marked = []
    for (lemma, tags), count in counts.items():
        share = (as_verb if tags.startswith(_VERBAL) else count) / in_all
        if share < _UNCOMMON_SHARE:
            tags = f"{tags} {RARE if share < _RARE_SHARE else UNCOMMON}"
        marked.append((lemma, tags, count / in_all))
    marked.sort(key=itemgetter(2), reverse=True)
    return marked
