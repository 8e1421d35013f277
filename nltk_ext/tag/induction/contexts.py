"""What a learned rule can ask about a reading and its neighbours.

A trait has one value for each cell, or NONE. A template names the traits that a rule tests.
"""

import re
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.cg.syntax.lexemes import LONGEST_TAG, parse_tag
from nltk_ext.cg.syntax.patterns import is_lemma, number_of
from nltk_ext.cg.syntax.rules import ANY, WINDOW_END, WINDOW_START, Entry, Tag
from nltk_ext.core.arrays import Ints
from nltk_ext.core.errors import GrammarError
from nltk_ext.tag.graded import GRADES
from nltk_ext.tag.induction.sample import Sample

NONE = -1
LIKELY = 75  # percent; over half, so that only one reading of a word can be likely
CAPITAL = Tag(r'"<\p{Lu}.*>"', is_regex=True)

# In a stream, a lemma ends at `" `. vislcg3 takes the word \" for the way that " is written.
_MISREAD = re.compile(r'" |  |\\["\\]')


class Trait(NamedTuple):
    """`kind` is one of these, at `offset` words from the target.

    tag: the reading's own. word: the lemma. sure: the only tag left. likely: the tag of a likely
    reading. capital: the word starts with one. far sure, far word: the same as sure and word, but
    past any words that have the sure tag of the neighbour on that side.
    """

    kind: str
    offset: int = 0


def _template(written: str) -> tuple[Trait, ...]:
    parts = (part.rpartition(" ") for part in written.split(", "))
    return tuple(Trait(kind, int(offset)) for kind, _, offset in parts)


_CONTEXTS = """
sure -1 | sure 1 | likely -1 | likely 1 | word -1 | word 1
sure -1, sure 1 | sure -1, likely 1 | likely -1, sure 1 | likely -1, likely 1
sure -1, sure -2 | sure 1, sure 2 | sure -1, far sure -1 | sure 1, far sure 1
sure -1, far word -1 | word -1, sure 1 | sure -1, word 1 | word -1, sure -2 | word 1, sure 2
"""
_OF_WORDS = """
sure -1 | sure 1 | likely -1 | likely 1 | word -1 | word 1 | sure -1, sure 1 | word -2 | word 2
"""
_OF_PAIRS = "sure -1 | sure 1 | sure -1, sure 1 | word -1 | word 1"


def _templates(target: str, contexts: str) -> list[tuple[Trait, ...]]:
    written = contexts.strip().replace("\n", " | ").split(" | ")
    return [_template(target), *(_template(f"{target}, {context}") for context in written)]


TEMPLATES = [
    *_templates("tag 0", _CONTEXTS),
    *_templates("tag 0, likely 0", _OF_PAIRS),
    *_templates("tag 0, capital 0", "sure -1 | sure 1 | capital -1 | capital 1"),
    *_templates("tag 0, word 0", _OF_WORDS),
]


class Names:
    """The values of traits as entries of a CG-3 list. One that no list can name is None."""

    def __init__(self, sample: Sample) -> None:
        self.tags = [*(_entry(*tag.split(" ")) for tag in sample.text.tags), (WINDOW_START,)]
        self.words = list(map(_lemma_entry, sample.lemma_names))

    def entry(self, trait: Trait, value: int) -> Entry:
        """The entry for a value that is not NONE."""
        if trait.kind == "capital":
            return (CAPITAL,)
        entry = (self.words if trait.kind.endswith("word") else self.tags)[value]
        assert entry
        return entry


def _lemma_entry(lemma: str) -> Entry | None:
    """None for a word that a grammar or a stream cannot hold as a lemma."""
    is_plain = 0 < len(lemma) < LONGEST_TAG // 3 and lemma.isprintable() and is_lemma(f'"{lemma}"')
    return (Tag(f'"{lemma}"'),) if is_plain and not _MISREAD.search(lemma) else None


def _entry(*texts: str) -> Entry | None:
    """None for tags that CG-3 reads as something else, such as Brown's *."""
    for text in texts:
        is_marked = text.startswith(('"', "^", "SET:", "T:")) or number_of(text)
        if not text or is_marked or not text.isprintable() or Tag(text) in _RESERVED:
            return None
        try:
            if parse_tag(str(Tag(text))) != Tag(text):
                return None
        except GrammarError:
            return None
    return tuple(map(Tag, texts))


_RESERVED = ANY, WINDOW_START, WINDOW_END


def trait_values(sample: Sample, names: Names, cells: Ints) -> dict[Trait, Ints]:
    """The value of each trait for each of `cells`."""
    starts, tokens = sample.starts(), sample.tokens[cells]
    tags, lemmas = _nameable(sample.tags, names.tags), _nameable(sample.lemmas, names.words)
    first = np.minimum(starts[:-1], len(tags) - 1)
    are_capital = np.array([word[:1].isupper() for word in sample.text.words])
    of_tokens = {
        "word": lemmas[sample.words],
        "sure": np.where(np.diff(starts) == 1, tags[first], NONE),
        "likely": np.where(sample.grades[first] >= GRADES.index(LIKELY), tags[first], NONE),
        "capital": np.where(are_capital[sample.words], 0, NONE),
    }
    # The windows end to end, with two empty places between them.
    places = np.arange(len(sample.words)) + 2 * sample.windows + 2
    rows: dict[str, Any] = {kind: np.full(places[-1] + 3, NONE, np.int32) for kind in of_tokens}
    for kind, row in rows.items():
        row[places] = of_tokens[kind]
    rows["sure"][places[np.diff(sample.windows, prepend=-1) > 0] - 1] = len(names.tags) - 1
    values, here = {Trait("tag"): tags[cells]}, places[tokens]
    for trait in {trait for template in TEMPLATES for trait in template} - set(values):
        kind, there = trait.kind.removeprefix("far "), here + trait.offset
        if kind != trait.kind:
            there = _past_run(rows["sure"], there, trait.offset)
        values[trait] = rows[kind][there]
    return values


def _nameable(values: Ints, entries: list[Entry | None]) -> Ints:
    return np.where(np.array([entry is not None for entry in entries])[values], values, NONE)


def _past_run(row: Ints, places: Ints, step: int) -> Ints:
    """The first place in the direction of `step` that has another value than each of `places`."""
    bounds = np.flatnonzero(np.diff(row, prepend=NONE - 1, append=NONE - 1))
    runs = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))[places]
    return np.clip(bounds[runs + 1] if step > 0 else bounds[runs] - 1, 0, len(row) - 1)
