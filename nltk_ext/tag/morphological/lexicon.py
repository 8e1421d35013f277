"""Stage 1: the tags that a word may have. Five sources each give a P(tag | source):

- the word: the tags that it had in training.
- the word in any case: those of "the", "The" and "THE" together.
- a known lemma: "cities" may be "city" with -y changed to -ies. If "city" was a noun, the word gets
  the tags of the other nouns that made that change.
- its last part: the tags of the longest known word that ends it, as in a compound.
- its ending: the guess of `lexicon.guesser`.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from nltk_ext.core.arrays import Ints, offsets_of, row_numbers
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.guesser import NO_CLUE
from nltk_ext.lexicon.table import TagTable
from nltk_ext.tag.morphological import ranking
from nltk_ext.tag.morphological.edits import Edit, folded
from nltk_ext.tag.morphological.ranking import MOST_TAGS, SOURCES, Evidence, Ranked, rank_tags
from nltk_ext.tag.morphological.tagset import Analysis, Tagset
from nltk_ext.tag.weighted.features import AttributeExtractor

type Counts = dict[int, int]  # of tags, or of word classes

LONGEST_SUFFIX = 16
COMMON = 20  # a word that was seen so often gets no tags but its own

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


class Candidates(NamedTuple):
    """The tags of some words, and what else the lexicon knows of each word."""

    ranked: Ranked
    counts: Ints  # C(word)
    has_sources: Ints  # a bit for each of the sources that knew the word
    lemmas: list[str]  # its likeliest known lemma, or ""
    suffixes: list[str]  # what follows the stem of that lemma


class ReadingLexicon:
    """The readings that were counted in a text.

    :param counts: how often each analysis occurred, the commonest first.
    :param edits: the edit of each analysis.
    """

    def __init__(
        self, tagset: Tagset, counts: Mapping[Analysis, int], edits: Mapping[Analysis, Edit]
    ) -> None:
        self.tagset = tagset
        self.tags_of_word: dict[str, Counts] = {}
        self.tags_in_any_case: dict[str, Counts] = {}
        self.lemmas_of_word: dict[str, dict[str, None]] = {}  # by the word in lower case
        self.lemma_of: dict[tuple[str, int], str] = {}  # by the word and its tag
        # These count each analysis once, since a new word is more like a rare one.
        self.classes_of_lemma: dict[str, Counts] = {}  # by the lemma in lower case
        self.lemma_counts: dict[str, int] = {}  # by the lemma as it is written
        self.tags_of_edit: dict[tuple[str, str], dict[int, Counts]] = {}  # then by the word class
        self.prefixes = Counter[tuple[str, str]]()
        for analysis, count in counts.items():
            word, lemma, tag = analysis
            lower, edit, word_class = folded(word), edits[analysis], tagset.classes[tag]
            _add(self.tags_of_word.setdefault(word, {}), tag, count)
            _add(self.tags_in_any_case.setdefault(lower, {}), tag, count)
            _add(self.classes_of_lemma.setdefault(folded(lemma), {}), word_class, 1)
            _add(self.tags_of_edit.setdefault(edit[2:], {}).setdefault(word_class, {}), tag, 1)
            self.lemma_counts[lemma] = self.lemma_counts.get(lemma, 0) + 1
            self.lemmas_of_word.setdefault(lower, {})[lemma] = None
            self.lemma_of.setdefault((word, tag), lemma)
            if edit.prefix or edit.new_prefix:
                self.prefixes[edit[:2]] += 1
        self._new_suffixes: dict[str, list[str]] = defaultdict(list)  # of the lemmas, by stem
        for lemma in self.classes_of_lemma:
            shortest = max(len(lemma) - _LONGEST_NEW_SUFFIX, _SHORTEST_STEM)
            for size in range(shortest, len(lemma) + 1):
                self._new_suffixes[lemma[:size]].append(lemma[size:])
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

    def relatives(self, word: str) -> list[Relative]:
        """The known lemmas that a known edit makes of a word in lower case, the nearest first."""
        found = []
        for size in range(len(word), max(len(word) - LONGEST_SUFFIX, _SHORTEST_STEM) - 1, -1):
            if (suffix := word[size:]) in self.suffixes:
                for new_suffix in self._new_suffixes.get(stem := word[:size], ()):
                    if (suffix, new_suffix) in self.tags_of_edit:
                        found.append(Relative(stem + new_suffix, suffix, new_suffix))
        return found

    def _head(self, word: str) -> Counts | None:
        for start in range(max(len(word) - _LONGEST_HEAD, 2), len(word) - _SHORTEST_HEAD + 1):
            if tags := self.tags_in_any_case.get(word[start:]):
                return tags
        return None

    def _sources(self, word: str, count: int) -> tuple[list[tuple[int, float, Counts]], str, str]:
        """Each count of tags that bears on a word, with its source and weight; and its lemma."""
        lower, lemma, suffix = folded(word), "", ""
        found = [(ranking.WORD, 1.0, self.tags_of_word[word])] if count else []
        if tags := self.tags_in_any_case.get(lower):
            found.append((ranking.ANY_CASE, 1.0, tags))
            lemma = next(iter(self.lemmas_of_word[lower]))
        if count >= COMMON:
            return found, lemma, suffix
        for relative in self.relatives(lower):
            by_class = self.tags_of_edit[relative[1:]]
            for word_class, forms in self.classes_of_lemma[relative.lemma].items():
                if tags := by_class.get(word_class):
                    # A long stem is less likely to match by chance.
                    stem = min(len(lower) - len(relative.suffix), 8)
                    found.append((ranking.LEMMA, (forms * sum(tags.values())) ** 0.5 * 2**stem, tags))
                    lemma, suffix = lemma or relative.lemma, suffix or f"-{relative.suffix}"
        if tags := self._head(lower):
            found.append((ranking.HEAD, 1.0, tags))
        return found, lemma, suffix

    def candidates(
        self, words: Sequence[str], offered: Sequence[Sequence[int]], tag_count: int
    ) -> Candidates:
        """The likeliest tags of each word, or else those that an analyser `offered` for it."""
        counts = [sum(self.tags_of_word.get(word, {}).values()) for word in words]
        found, lemmas, suffixes = zip(*map(self._sources, words, counts), strict=True)
        clue = self.words.guesser.clue
        clues = [NO_CLUE if n >= COMMON else clue(w) for w, n in zip(words, counts, strict=True)]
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
