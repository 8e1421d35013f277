"""The stems of the open classes, and the inflections that may follow each."""

from collections.abc import Mapping
from functools import cache
from importlib import resources
from typing import NamedTuple

from nltk_ext.english.spelling import attach

# A reading as the analyser holds it: a lemma, its tags with spaces between, and a rough count of
# how often the word has that reading.
type Analysis = tuple[str, str, float]

# For each part of speech and inflection: the readings, each with its share of the stem's frequency.
PARADIGMS: dict[str, dict[str, tuple[tuple[str, float], ...]]] = {
    "N": {"base": (("N NOM SG", 0.75),), "s": (("N NOM PL", 0.25),)},
    "PLURAL": {"base": (("N NOM PL", 1.0),)},
    "NAME": {"base": (("N NOM SG PROPER", 0.95),), "s": (("N NOM PL PROPER", 0.05),)},
    "V": {
        "base": (("V INF", 0.24), ("V PRES -SG3 VFIN", 0.1), ("V IMP VFIN", 0.02)),
        "s": (("V PRES SG3 VFIN", 0.08),),
        "ed": (("V PAST VFIN", 0.21),),
        "en": (("PCP2", 0.21),),
        "ing": (("PCP1", 0.14),),
    },
    "ADJ": {"base": (("ADJ ABS", 0.96),), "er": (("ADJ CMP", 0.02),), "est": (("ADJ SUP", 0.02),)},
    "ADV": {"base": (("ADV", 0.96),), "er": (("ADV CMP", 0.02),), "est": (("ADV SUP", 0.02),)},
}
SUFFIXES = {"base": "", "s": "s", "ed": "ed", "en": "ed", "ing": "ing", "er": "er", "est": "est"}

_NO_NOTES: dict[str, str] = {}


class Stem(NamedTuple):
    """A lemma in one part of speech, `pos`, which is a key of PARADIGMS.

    :ivar frequency: a rough count of all its forms together.
    :ivar features: tags that all its readings have, each after a space.
    :ivar notes: how it departs from its paradigm. {"en": "shown"} gives an irregular form, or
        several with commas between. {"#ing": "40"} says that the -ing form was seen 40 times more
        than its share of `frequency`.
    """

    lemma: str
    pos: str
    frequency: float
    features: str = ""
    notes: Mapping[str, str] = _NO_NOTES

    def forms(self, inflection: str) -> list[str]:
        """How the stem is spelt with this inflection, if its class has it."""
        if inflection in self.notes:
            return [form for form in self.notes[inflection].split(",") if form]
        if inflection not in PARADIGMS[self.pos]:
            return []
        return [attach(self.lemma, SUFFIXES[inflection])]

    def analyses(self, inflection: str) -> list[Analysis]:
        """The readings of the form with this inflection."""
        lemma, pos, frequency, features, notes = self
        readings = PARADIGMS[pos][inflection]
        if notes and (seen := notes.get("#" + inflection)):
            frequency += int(seen) / _SHARES[pos, inflection]
        return [(lemma, tags + features, share * frequency) for tags, share in readings]


_SHARES = {
    (pos, inflection): sum(share for _, share in readings)
    for pos, paradigm in PARADIGMS.items()
    for inflection, readings in paradigm.items()
}


def total(analyses: list[Analysis]) -> float:
    """The sum of the analyses' counts."""
    return sum([count for _, _, count in analyses])


def scaled(analyses: list[Analysis], new_total: float) -> list[Analysis]:
    """The same analyses, with counts that add up to `new_total`."""
    scale = new_total / (total(analyses) or 1)
    return [(lemma, tags, count * scale) for lemma, tags, count in analyses]


def without_names(analyses: list[Analysis]) -> list[Analysis]:
    """The analyses that do not take the word for a name or a part of one."""
    return [analysis for analysis in analyses if "PROPER" not in analysis[1]]


class Stems:
    """The text of `data/stems.tsv`. A line is parsed only when its lemma is asked for.

    A line has a lemma, a tab, and its stems with ";" between. A stem has the other fields of `Stem`
    with "|" between: `show<tab>N|270||;V|4500| SVOO SVO SV|en=shown`.
    """

    def __init__(self, text: str) -> None:
        stems, irregular = text.split("\n\n")
        self.lines, self._irregular = by_first_field(stems), by_first_field(irregular)

    def of(self, lemma: str) -> list[Stem]:
        """The stems with this lemma."""
        stems = []
        if line := self.lines.get(lemma):
            for entry in line.split(";"):
                pos, frequency, features, notes = entry.split("|")
                noted = dict([note.split("=") for note in notes.split()]) if notes else _NO_NOTES
                stems.append(Stem(lemma, pos, int(frequency), features, noted))
        return stems

    def irregular(self, word: str) -> list[list[str]]:
        """Each lemma and inflection that has `word` as a listed form."""
        line = self._irregular.get(word)
        return [entry.split("+") for entry in line.split()] if line else []


def by_first_field(text: str) -> dict[str, str]:
    """Lines with one tab each, as a dict."""
    fields = iter(text.strip("\n").replace("\n", "\t").split("\t"))
    return dict(zip(fields, fields, strict=True))


def bundled_text(name: str) -> str:
    """A file of this package."""
    return resources.files("nltk_ext.english").joinpath(name).read_text("utf-8")


@cache
def bundled_stems() -> Stems:
    """The stems that were taken from WordNet and MASC."""
    return Stems(bundled_text("data/stems.tsv"))
