"""The analyser's results for all the forms of all the stems, worked out in advance for speed.

A tagger needs each reading's tags and how rare it is, but its lemma only if a rule or a tagset
names that lemma. A word's readings without the other lemmas are its pattern, and most words share
theirs with many others.
"""

from collections.abc import Container
from functools import cache
from math import log

from nltk_ext.cg import Grammar
from nltk_ext.english.analyser import Analyser
from nltk_ext.english.stems import bundled_text, by_first_field
from nltk_ext.english.tagsets import NAMED_LEMMAS

# For each reading, its lemma or "", its tags and its rarity.
type Pattern = list[tuple[str, str, int]]

RAREST = 15  # the highest rarity


def named_lemmas(grammar: Grammar) -> frozenset[str]:
    """The lemmas that the grammar or a tagset names, and so treats differently from the others."""
    atoms = (tag.text for tag in grammar.engine.compiled.sets.atoms)
    return NAMED_LEMMAS | {text[1:-1] for text in atoms if text.startswith('"')}


def pattern_of(word: str, analyser: Analyser, named: Container[str]) -> Pattern:
    """The word's pattern. A reading's rarity is -2 ln P(reading | word), rounded down."""
    return [
        (lemma if lemma in named else "", tags, min(int(-2 * log(share)), RAREST))
        for lemma, tags, share in analyser.analyse(word)
    ]


class CompiledForms:
    """The text of `data/forms.tsv`: a line for each pattern, an empty one, and one for each form.

    :ivar numbers: for a form in lower case, the number of its pattern, a space, and the number of
        its pattern with a capital.
    """

    def __init__(self, text: str) -> None:
        patterns, forms = text.split("\n\n")
        self._patterns, self.numbers = patterns.split("\n"), by_first_field(forms)

    def pattern(self, number: str) -> Pattern:
        """The pattern with this number."""
        readings = (reading.split("|") for reading in self._patterns[int(number)].split("\t"))
        return [(lemma, tags, int(rarity)) for lemma, tags, rarity in readings]


@cache
def compiled_forms() -> CompiledForms:
    """The compiled forms of the bundled lexicon."""
    return CompiledForms(bundled_text("data/forms.tsv"))
