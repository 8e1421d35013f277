"""What a learned rule can ask about a reading and its neighbours.

A feature has one value for each reading in the training text, or NONE where it does not apply. A
template is a tuple of features, and a rule asks for one value of each feature of its template.
"""

import re
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.cg.syntax.lexemes import LONGEST_TAG, parse_tag
from nltk_ext.cg.syntax.numbers import number_of
from nltk_ext.cg.syntax.patterns import is_lemma
from nltk_ext.cg.syntax.rules import ANY, WINDOW_END, WINDOW_START, Entry, Tag
from nltk_ext.core.arrays import Ints
from nltk_ext.core.errors import GrammarError
from nltk_ext.tag.graded import GRADES
from nltk_ext.tag.induction.sample import TrainingCohorts

NONE = -1
LIKELY = 75  # percent; over half, so that only one reading of a word can be likely
CAPITAL = Tag(r'"<\p{Lu}.*>"', is_regex=True)

_RESERVED = ANY, WINDOW_START, WINDOW_END
# In a stream, a lemma ends at `" `. vislcg3 takes the word \" for the way that " is written.
_MISREAD = re.compile(r'" |  |\\["\\]')


class Feature(NamedTuple):
    """Something about the word at `offset` from the target. `kind` is one of these:

    - "tag": the tag of the target reading itself.
    - "word": the word, in lower case.
    - "sure": the word's tag, if it has only one reading left.
    - "likely": the word's tag, if one reading has a probability of LIKELY or more.
    - "capital": that the word starts with a capital.
    - "far sure", "far word": as "sure" and "word", but of the first word beyond the run of words
      that have the neighbour's tag, such as the determiner before some adjectives.
    """

    kind: str
    offset: int = 0


def _template(written: str) -> tuple[Feature, ...]:
    parts = (part.rpartition(" ") for part in written.split(", "))
    return tuple(Feature(kind, int(offset)) for kind, _, offset in parts)


# Contexts are parted by "|", and the features of one context by commas.
_CONTEXTS = """
sure -1 | sure 1 | likely -1 | likely 1 | word -1 | word 1
sure -1, sure 1 | sure -1, likely 1 | likely -1, sure 1 | likely -1, likely 1
sure -1, sure -2 | sure 1, sure 2 | sure -1, far sure -1 | sure 1, far sure 1
sure -1, far word -1 | word -1, sure 1 | sure -1, word 1 | word -1, sure -2 | word 1, sure 2
"""
_CONTEXTS_OF_WORD = """
sure -1 | sure 1 | likely -1 | likely 1 | word -1 | word 1 | sure -1, sure 1 | word -2 | word 2
"""
_CONTEXTS_OF_LIKELY_TAG = "sure -1 | sure 1 | sure -1, sure 1 | word -1 | word 1"


def _templates(target: str, contexts: str) -> list[tuple[Feature, ...]]:
    """The template that has only the `target` features, and one for it in each context."""
    written = contexts.strip().replace("\n", " | ").split(" | ")
    return [_template(target), *(_template(f"{target}, {context}") for context in written)]


TEMPLATES = [
    *_templates("tag 0", _CONTEXTS),
    *_templates("tag 0, likely 0", _CONTEXTS_OF_LIKELY_TAG),
    *_templates("tag 0, capital 0", "sure -1 | sure 1 | capital -1 | capital 1"),
    *_templates("tag 0, word 0", _CONTEXTS_OF_WORD),
]


class SetEntries:
    """Each tag and word as an entry of a CG-3 list, or None if CG-3 has no way to name it."""

    def __init__(self, cohorts: TrainingCohorts) -> None:
        self.tags = [*(_entry(*tag.split(" ")) for tag in cohorts.text.tags), (WINDOW_START,)]
        self.words = list(map(_lemma_entry, cohorts.lemma_names))

    def entry(self, feature: Feature, value: int) -> Entry:
        """The entry for a value that is not NONE."""
        if feature.kind == "capital":
            return (CAPITAL,)
        entry = (self.words if feature.kind.endswith("word") else self.tags)[value]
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


def feature_values(
    cohorts: TrainingCohorts, entries: SetEntries, readings: Ints
) -> dict[Feature, Ints]:
    """The value of each feature for each of `readings`."""
    starts, tokens = cohorts.starts(), cohorts.tokens[readings]
    tags, lemmas = _nameable(cohorts.tags, entries.tags), _nameable(cohorts.lemmas, entries.words)
    first = np.minimum(starts[:-1], len(tags) - 1)
    are_capital = np.array([word[:1].isupper() for word in cohorts.text.words])
    of_tokens = {
        "word": lemmas[cohorts.words],
        "sure": np.where(np.diff(starts) == 1, tags[first], NONE),
        "likely": np.where(cohorts.grades[first] >= GRADES.index(LIKELY), tags[first], NONE),
        "capital": np.where(are_capital[cohorts.words], 0, NONE),
    }
    # Lay the windows end to end with two empty places between them, so that no offset reaches
    # from one into the next.
    places = np.arange(len(cohorts.words)) + 2 * cohorts.windows + 2
    rows: dict[str, Any] = {kind: np.full(places[-1] + 3, NONE, np.int32) for kind in of_tokens}
    for kind, row in rows.items():
        row[places] = of_tokens[kind]
    # The place before a window has the last of the tags, which is CG-3's mark for its start.
    rows["sure"][places[np.diff(cohorts.windows, prepend=-1) > 0] - 1] = len(entries.tags) - 1
    values, here = {Feature("tag"): tags[readings]}, places[tokens]
    for feature in {feature for template in TEMPLATES for feature in template} - set(values):
        kind, there = feature.kind.removeprefix("far "), here + feature.offset
        if kind != feature.kind:
            there = _past_run(rows["sure"], there, feature.offset)
        values[feature] = rows[kind][there]
    return values


def _nameable(values: Ints, entries: list[Entry | None]) -> Ints:
    """The values, with NONE in place of those that no rule could name."""
    return np.where(np.array([entry is not None for entry in entries])[values], values, NONE)


def _past_run(row: Ints, places: Ints, step: int) -> Ints:
    """From each of `places`, the first place in the direction of `step` with another value."""
    bounds = np.flatnonzero(np.diff(row, prepend=NONE - 1, append=NONE - 1))
    runs = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))[places]
    return np.clip(bounds[runs + 1] if step > 0 else bounds[runs] - 1, 0, len(row) - 1)
