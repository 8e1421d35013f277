"""What a learned rule can ask about a reading and its neighbours.

A feature has one value for each reading in the training text, or NONE where it does not apply. A
template is a tuple of features, and a rule asks for one value of each feature of its template.
"""

import re
from collections import defaultdict
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from nltk_ext.cg.syntax.lexemes import LONGEST_TAG, parse_tag
from nltk_ext.cg.syntax.numbers import number_of
from nltk_ext.cg.syntax.patterns import is_lemma
from nltk_ext.cg.syntax.rules import ANY, WINDOW_END, WINDOW_START, Entry, Tag
from nltk_ext.core.arrays import Ints
from nltk_ext.core.errors import GrammarError
from nltk_ext.lexicon.treebank import XPOS
from nltk_ext.tag.categories import categories_of
from nltk_ext.tag.graded import GRADES
from nltk_ext.tag.induction.sample import TrainingCohorts, has_features

NONE = -1
LIKELY = 75  # percent; over half, so that only one reading of a word can be likely
CAPITAL = Tag(r'"<\p{Lu}.*>"', is_regex=True)
WHOLE, PART_OF_SPEECH, FIRST_CATEGORY = range(3)  # the levels at which a rule can look at a tag
AGREEMENT = ("agrees", "clashes")

_MOST_CATEGORIES = 4
_RESERVED = ANY, WINDOW_START, WINDOW_END
# In a stream, a lemma ends at `" `. vislcg3 takes the word \" for the way that " is written.
_MISREAD = re.compile(r'" |  |\\["\\]')


class Feature(NamedTuple):
    """Something about the word at `offset` from the target. `kind` is one of these:

    - "tag": the tag of the target reading itself.
    - "word": the word, in lower case.
    - "sure": the word's tag, if all the readings that it has left share it.
    - "likely": the word's tag, if one reading has a probability of LIKELY or more.
    - "capital": that the word starts with a capital.
    - "far sure", "far word": as "sure" and "word", but of the first word beyond the run of words
      that have the neighbour's tag, such as the determiner before some adjectives.
    - "agrees": that all the word's readings have the target's value in a category.
    - "clashes": that they all have other values in it.

    :ivar level: how much of a tag counts: the WHOLE, its PART_OF_SPEECH, or one category.
    """

    kind: str
    offset: int = 0
    level: int = WHOLE


type Template = tuple[Feature, ...]


def _template(written: str, category: int) -> Template:
    """After a feature, /P stands for the part of speech, and /C for the `category`."""
    levels = {"": WHOLE, "/P": PART_OF_SPEECH, "/C": category}
    parts = re.findall(r"(\w[a-z ]*) (-?\d)(/[PC]|)", written)
    return tuple(Feature(kind, int(offset), levels[level]) for kind, offset, level in parts)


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
# The rest are for tags that have several parts.
_CONTEXTS_OF_PART = """
sure -1/P | sure 1/P | likely -1/P | likely 1/P | word -1 | word 1 | sure -1/P, sure 1/P
likely 0/P | sure 0/P | capital 0
"""
_CONTEXTS_OF_CATEGORY = "sure -1/C | sure 1/C | likely 0/C | sure -1/P | sure 1/P | word -1"
_CONTEXTS_OF_AGREEMENT = """
sure -1/P, agrees -1/C | sure 1/P, agrees 1/C | sure -1/P, clashes -1/C | sure 1/P, clashes 1/C
"""


def _templates(target: str, contexts: str, category: int = NONE) -> list[Template]:
    """The template that has only the `target` features, and one for it in each context."""
    written = contexts.strip().replace("\n", " | ").split(" | ")
    return [_template(f"{target}, {context}", category) for context in ["", *written]]


_OF_WHOLE_TAGS = [
    *_templates("tag 0", _CONTEXTS),
    *_templates("tag 0, likely 0", _CONTEXTS_OF_LIKELY_TAG),
    *_templates("tag 0, capital 0", "sure -1 | sure 1 | capital -1 | capital 1"),
    *_templates("tag 0, word 0", _CONTEXTS_OF_WORD),
]


class SetEntries:
    """Each tag and word as an entry of a CG-3 list, or None if CG-3 has no way to name it.

    :ivar tags: the text's whole tags, then any single parts of them, and last the window's start.
    :ivar exclusions: an entry matches every reading that has its parts. So for a whole tag that is
        part of longer ones, these are the further parts that a reading must not have.
    :ivar levels: for each level, the index in `tags` that each whole tag has there, or NONE.
    :ivar categories: for each category's level, its name and the indices of its features.
    :ivar templates: those that suit these tags.
    """

    def __init__(self, cohorts: TrainingCohorts) -> None:
        wholes = [tuple(tag.split(" ")) for tag in cohorts.text.tags]
        self.words = list(map(_lemma_entry, cohorts.lemma_names))
        self.tags = [_entry(*tag) for tag in wholes]
        self.levels = [_nameable(np.arange(len(wholes)), self.tags)]
        self.exclusions: dict[int, Entry] = {}
        self.categories: dict[int, tuple[str, tuple[int, ...]]] = {}
        self.templates = list(_OF_WHOLE_TAGS)
        if has_features(cohorts.text):
            self._exclude_longer_tags(wholes)
            self._add_parts(wholes, cohorts)
        self.tags.append((WINDOW_START,))

    def _exclude_longer_tags(self, wholes: list[tuple[str, ...]]) -> None:
        tags_with: dict[str, set[int]] = defaultdict(set)
        for i, tag in enumerate(wholes):
            for part in tag:
                tags_with[part].add(i)
        for i, tag in enumerate(wholes):
            longer, excluded = set.intersection(*(tags_with[part] for part in tag)) - {i}, []
            for part in chain.from_iterable(wholes[other] for other in sorted(longer)):
                if part not in tag and not longer.isdisjoint(tags_with[part]) and _entry(part):
                    excluded.append(Tag(part))
                    longer -= tags_with[part]
            if longer:  # no set can tell them from this tag
                self.levels[WHOLE][i] = NONE
            elif excluded:
                self.exclusions[i] = tuple(excluded)

    def _add_parts(self, wholes: list[tuple[str, ...]], cohorts: TrainingCohorts) -> None:
        """Add the parts of speech, and the categories in which a word's readings differ most."""
        parts = [part for part in dict.fromkeys(chain(*wholes)) if _entry(part)]
        ids = {part: i for i, part in enumerate(parts, len(self.tags))}
        self.tags += map(_entry, parts)

        def level_of(members: set[str]) -> Ints:
            found = ([ids[p] for p in tag if p in members and p in ids] for tag in wholes)
            return np.array([own[0] if len(own) == 1 else NONE for own in found])

        def doubts(level: Ints) -> int:
            values, tokens = level[cohorts.tags], cohorts.tokens[level[cohorts.tags] != NONE]
            differ = np.diff(values[values != NONE]) != 0
            return int(np.count_nonzero(differ & (np.diff(tokens) == 0)))

        self.levels.append(level_of({tag[0] for tag in wholes}))
        self.templates += _templates("tag 0/P", _CONTEXTS_OF_PART)
        categories = categories_of(wholes)
        categories.pop(XPOS.rstrip("="), None)  # it mostly repeats the part of speech
        levels = {name: level_of(set(features)) for name, features in categories.items()}
        for name in sorted(levels, key=lambda name: -doubts(levels[name]))[:_MOST_CATEGORIES]:
            level = len(self.levels)
            self.levels.append(levels[name])
            self.categories[level] = name, tuple(ids[f] for f in categories[name] if f in ids)
            self.templates += _templates("tag 0/C", _CONTEXTS_OF_CATEGORY, level)
            self.templates += _templates("tag 0/P", _CONTEXTS_OF_AGREEMENT, level)[1:]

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
    first, lemmas = np.minimum(starts[:-1], len(cohorts.tags) - 1), cohorts.lemmas[cohorts.words]
    # Lay the windows end to end with two empty places between them, so that no offset reaches
    # from one into the next.
    places = np.arange(len(cohorts.words)) + 2 * cohorts.windows + 2
    here = places[tokens]

    @cache
    def row(kind: str, level: int) -> Ints:
        """A value for each place."""
        found, tags = np.full(places[-1] + 3, NONE, np.int32), entries.levels[level][cohorts.tags]
        if kind == "word":
            found[places] = _nameable(lemmas, entries.words)
        elif kind == "capital":
            are_capital = np.array([word[:1].isupper() for word in cohorts.text.words])
            found[places] = np.where(are_capital[cohorts.words], 0, NONE)
        elif kind == "likely":
            is_likely = cohorts.grades[first] >= GRADES.index(LIKELY)
            found[places] = np.where(is_likely, tags[first], NONE)
        else:
            found[places] = np.where(np.diff(starts) > 0, tags[first], NONE)
            found[places[cohorts.tokens[tags != tags[first][cohorts.tokens]]]] = NONE
            # The place before a window has the last of the tags, CG-3's mark for its start.
            found[places[np.diff(cohorts.windows, prepend=-1) > 0] - 1] = len(entries.tags) - 1
        return found

    def values(kind: str, offset: int, level: int) -> Ints:
        there = here + offset
        if kind not in ("tag", *AGREEMENT):
            there = _past_run(row("sure", WHOLE), there, offset) if "far" in kind else there
            return row(kind.removeprefix("far "), level)[there]
        tags: Ints = entries.levels[level][cohorts.tags]
        if kind == "tag":
            return tags[readings]
        if kind == "agrees":
            holds = row("sure", level)[there] == tags[readings]
        else:
            present = places[cohorts.tokens] << 32 | tags + 1
            all_have_one = np.zeros(places[-1] + 3, bool)
            all_have_one[places] = True
            all_have_one[places[cohorts.tokens[tags == NONE]]] = False
            holds = all_have_one[there] & ~np.isin(there << 32 | tags[readings] + 1, present)
        return np.where(holds & (tags[readings] != NONE), 0, NONE)

    return {feature: values(*feature) for feature in set(chain(*entries.templates))}


def _nameable(values: Ints, entries: list[Entry | None]) -> Ints:
    """The values, with NONE in place of those that no rule could name."""
    return np.where(np.array([entry is not None for entry in entries])[values], values, NONE)


def _past_run(row: Ints, places: Ints, step: int) -> Ints:
    """From each of `places`, the first place in the direction of `step` with another value."""
    bounds = np.flatnonzero(np.diff(row, prepend=NONE - 1, append=NONE - 1))
    runs = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))[places]
    return np.clip(bounds[runs + 1] if step > 0 else bounds[runs] - 1, 0, len(row) - 1)
