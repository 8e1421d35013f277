"""Stage 1: the tags that a word may have. Five sources each give a P(tag | source):

- the word: the tags that it had in training.
- the word in any case: those of "the", "The" and "THE" together.
- a known lemma: "cities" may be "city" with -y changed to -ies. If "city" was a noun, the word gets
  the tags of the other nouns that made that change.
- its last part: the tags of the longest known word that ends it, as in a compound.
- its ending: the guess of `lexicon.guesser`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from nltk_ext.core.arrays import Ints, offsets_of, row_numbers
from nltk_ext.core.memo import Memo
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.guesser import NO_CLUE
from nltk_ext.lexicon.table import TagTable
from nltk_ext.tag.morphological import ranking
from nltk_ext.tag.morphological.edits import Form, folded
from nltk_ext.tag.morphological.ranking import MOST_TAGS, SOURCES, Evidence, Ranked, rank_tags
from nltk_ext.tag.morphological.tagset import Analysis, Tagset
from nltk_ext.tag.weighted.features import AttributeExtractor, Attributes

type Counts = dict[int, int]  # of tags, or of word classes

LONGEST_SUFFIX = 16
COMMON = 20  # a word that was seen so often gets no tags but its own
MOST_REMEMBERED = 1 << 16  # words in each cache

_LONGEST_NEW_SUFFIX = 5
_SHORTEST_STEM = 2
_SHORTEST_HEAD = 4
_LONGEST_HEAD = 20
_PSEUDO_COUNTS = (0.0, 0.5, 0.5, 0.2, 0.3)  # of each source; the word's own count is added


class Relative(NamedTuple):
    """A known lemma, in lower case, that the word would be a form of if it changed its suffix."""

    lemma: str
    suffix: str
    new_suffix: str


class _Sources(NamedTuple):
    """What the lexicon knows of one word."""

    tags: list[tuple[int, float, Counts]]  # each with its source, and its weight in that source
    word_count: int
    clue: int
    lemma: str
    suffix: str


class Candidates(NamedTuple):
    """The tags of some words, and what else the lexicon knows of each word."""

    ranked: Ranked
    counts: Ints  # C(word)
    has_sources: Ints  # a bit for each of the sources that knew the word
    lemmas: list[str]  # its likeliest known lemma, or ""
    suffixes: list[str]  # what follows the stem of that lemma


class Forms:
    """What follows from the spelling of some analyses. The lexicons of all the folds share it.

    :ivar new_suffixes: for each stem, what follows it in the lemmas.
    """

    def __init__(self, analyses: Iterable[Analysis]) -> None:
        self.of_analysis = {analysis: Form.of(*analysis[:2]) for analysis in analyses}
        self.new_suffixes: dict[str, list[str]] = defaultdict(list)
        for lemma in dict.fromkeys(form.lemma for form in self.of_analysis.values()):
            shortest = max(len(lemma) - _LONGEST_NEW_SUFFIX, _SHORTEST_STEM)
            for size in range(shortest, len(lemma) + 1):
                self.new_suffixes[lemma[:size]].append(lemma[size:])


class ReadingLexicon:
    """The readings that were counted in a text.

    :param counts: how often each analysis occurred, the commonest first.
    :param forms: of these analyses, and perhaps of others.
    """

    def __init__(self, tagset: Tagset, counts: Mapping[Analysis, int], forms: Forms) -> None:
        self.tagset, self._new_suffixes = tagset, forms.new_suffixes
        self.tags_of_word: dict[str, Counts] = defaultdict(dict)
        self.tags_in_any_case: dict[str, Counts] = defaultdict(dict)
        self.lemmas_of_word: dict[str, tuple[str, ...]] = {}  # by the word in lower case
        self.lemma_of: dict[tuple[str, int], str] = {}  # by the word and its tag
        # These count each analysis once, since a new word is more like a rare one.
        self.classes_of_lemma: dict[str, Counts] = defaultdict(dict)  # by the lemma in lower case
        self.lemma_counts = Counter(lemma for _, lemma, _ in counts)  # as they are written
        self.tags_of_edit: dict[tuple[str, str], dict[int, Counts]] = {}  # then by the word class
        found = [*map(forms.of_analysis.__getitem__, counts)]
        self.prefixes = Counter(form.prefixes for form in found if form.prefixes)
        for ((word, lemma, tag), count), form in zip(counts.items(), found, strict=True):
            _add(self.tags_of_word[word], tag, count)
            _add(self.tags_in_any_case[form.word], tag, count)
            _add(self.classes_of_lemma[form.lemma], tagset.classes[tag], 1)
            self.lemma_of.setdefault((word, tag), lemma)
            if lemma not in (lemmas := self.lemmas_of_word.get(form.word, ())):
                self.lemmas_of_word[form.word] = *lemmas, lemma
        edits = Counter(
            (form.suffixes, tag) for form, (_, _, tag) in zip(found, counts, strict=True)
        )
        for (edit, tag), count in edits.items():
            self.tags_of_edit.setdefault(edit, {}).setdefault(tagset.classes[tag], {})[tag] = count
        self.relatives = Memo(self._relatives, most=MOST_REMEMBERED)
        self._sources_of = Memo(self._sources, most=MOST_REMEMBERED)
        self._spellings: dict[str, Attributes] = {}
        self.suffixes = {suffix for suffix, _ in self.tags_of_edit}
        self.words = Lexicon.of_table(self._table())
        self._clues = self.words.guesser.estimates(prior_words=2, per_tag=1)

    def _table(self) -> TagTable:
        rows = self.tags_of_word.values()
        offsets = offsets_of(map(len, rows))
        tags = np.fromiter(chain.from_iterable(rows), np.int64)
        counts = np.fromiter(chain.from_iterable(map(dict.values, rows)), np.int64)
        order = np.lexsort((-counts, row_numbers(offsets)))
        return TagTable([*self.tags_of_word], self.tagset.tags, offsets, tags[order], counts[order])

    @cached_property
    def extractor(self) -> AttributeExtractor:
        """Finds the attributes of a word's spelling, as for the weighted tagger."""
        return AttributeExtractor(self.words)

    def spellings(self, words: Sequence[str]) -> Attributes:
        """The attributes of each word's spelling, which are remembered for the next time."""
        if len(known := self._spellings) > MOST_REMEMBERED:
            known = self._spellings = {}  # not emptied, because another thread may be reading it
        if new := [word for word in words if word not in known]:
            known.update(zip(new, self.extractor.attributes(new), strict=False))
        return np.array([*map(known.__getitem__, words)])

    def _relatives(self, word: str) -> list[Relative]:
        """The known lemmas that a known edit makes of a word in lower case, the nearest first."""
        found = []
        for size in range(len(word), max(len(word) - LONGEST_SUFFIX, _SHORTEST_STEM) - 1, -1):
            if (suffix := word[size:]) in self.suffixes:
                for new_suffix in self._new_suffixes.get(stem := word[:size], ()):
                    if (
                        suffix,
                        new_suffix,
                    ) in self.tags_of_edit and stem + new_suffix in self.classes_of_lemma:
                        found.append(Relative(stem + new_suffix, suffix, new_suffix))
        return found

    def _head(self, word: str) -> Counts | None:
        for start in range(max(len(word) - _LONGEST_HEAD, 2), len(word) - _SHORTEST_HEAD + 1):
            if tags := self.tags_in_any_case.get(word[start:]):
                return tags
        return None

    def _sources(self, word: str) -> _Sources:
        lower, lemma, suffix = folded(word), "", ""
        count = sum(self.tags_of_word[word].values()) if word in self.tags_of_word else 0
        found = [(ranking.WORD, 1.0, self.tags_of_word[word])] if count else []
        if tags := self.tags_in_any_case.get(lower):
            found.append((ranking.ANY_CASE, 1.0, tags))
            lemma = self.lemmas_of_word[lower][0]
        if count >= COMMON:
            return _Sources(found, count, NO_CLUE, lemma, suffix)
        for relative in self.relatives[lower]:
            by_class = self.tags_of_edit[relative[1:]]
            for word_class, forms in self.classes_of_lemma[relative.lemma].items():
                if tags := by_class.get(word_class):
                    # A long stem is less likely to match by chance.
                    stem = min(len(lower) - len(relative.suffix), 8)
                    found.append(
                        (ranking.LEMMA, (forms * sum(tags.values())) ** 0.5 * 2**stem, tags)
                    )
                    lemma, suffix = lemma or relative.lemma, suffix or f"-{relative.suffix}"
        if tags := self._head(lower):
            found.append((ranking.HEAD, 1.0, tags))
        return _Sources(found, count, self.words.guesser.clue(word), lemma, suffix)

    def candidates(
        self, words: Sequence[str], offered: Sequence[Sequence[int]], tag_count: int
    ) -> Candidates:
        """The likeliest tags of each word, or else those that an analyser `offered` for it."""
        known = map(self._sources_of.__getitem__, words)
        found, counts, clues, lemmas, suffixes = zip(*known, strict=True)
        evidence = _evidence(found, np.array(counts), np.array(clues))
        offsets = offsets_of(map(len, offered))
        room = MOST_TAGS * len(words) + offsets[-1]
        starts, tags = np.zeros(len(words) + 1, np.int64), np.empty(room, np.int64)
        ranked = Ranked(starts, tags, np.empty(room), np.empty((room, len(SOURCES))))
        listed = np.fromiter(chain.from_iterable(offered), np.int64)
        scratch = np.empty((len(SOURCES) + 1, tag_count))
        rank_tags(evidence, self._clues, offsets, listed, scratch, ranked)
        end = starts[-1]
        ranked = Ranked(starts, tags[:end].copy(), ranked.counts[:end], ranked.probs[:end])
        has_sources = np.zeros(len(words), np.int64)
        np.bitwise_or.at(has_sources, row_numbers(evidence.offsets), 1 << evidence.sources)
        return Candidates(ranked, np.array(counts), has_sources, [*lemmas], [*suffixes])


def _add(counts: Counts, key: int, count: int) -> None:
    counts[key] = counts.get(key, 0) + count


def _evidence(
    found: Sequence[list[tuple[int, float, Counts]]], word_counts: Ints, clues: Ints
) -> Evidence:
    """What `_sources` found for each word, as arrays in which each source's items sum to 1."""
    groups = [*chain.from_iterable(found)]
    sources = np.array([group[0] for group in groups], np.int64)
    weights = np.array([group[1] for group in groups], np.float64)
    rows = [group[2] for group in groups]
    firsts, offsets = offsets_of(map(len, found)), offsets_of(map(len, rows))
    tags = np.fromiter(chain.from_iterable(rows), np.int64)
    counts = np.fromiter(chain.from_iterable(map(dict.values, rows)), np.float64)
    rivals, of_items = row_numbers(firsts) * len(SOURCES) + sources, row_numbers(offsets)
    shares = weights / np.bincount(rivals, weights)[rivals] / np.bincount(of_items, counts)
    pseudo_counts = np.tile(_PSEUDO_COUNTS, (len(found), 1))
    pseudo_counts[:, ranking.WORD] = word_counts
    probs = counts * shares[of_items]
    return Evidence(offsets[firsts], sources[of_items], tags, probs, clues, pseudo_counts)
