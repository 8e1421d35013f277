"""What the weights can ask about a word, its neighbours and the lexicon's evidence for a tag.

A model file holds only hashes of these features, so a change to them needs a new format version.
"""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from itertools import chain
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from nltk_ext.cg import Cohort, Reading
from nltk_ext.core.arrays import Floats, Ints, offsets_of, row_numbers
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.lexicon.table import Tags
from nltk_ext.tag.morphological.crf import PART_OF_SPEECH, Hashes, Text
from nltk_ext.tag.morphological.edits import folded
from nltk_ext.tag.morphological.lexicon import Candidates, ReadingLexicon
from nltk_ext.tag.morphological.ranking import SOURCES
from nltk_ext.tag.weighted.features import AFFIXES, ATTRIBUTES, SPELLING

type Word = str | Cohort  # a cohort brings the readings that an analyser offers

PRIOR_WEIGHT = 0.5  # the fixed weight of log P(tag | word)
MAIN_READING = 0.1  # a tag is one of the "readings" if it has this share of the best one's P

_SPELLING = (*SPELLING, *AFFIXES, "length")
_LONGEST_SENTENCE = 500  # words; a longer one is decoded in pieces
_REACH = 3  # the furthest that a template looks
_BINS = np.array([1, 2, 3, 5, 10, 20, 100])


class Templates:
    """Features that each join some attributes, written as in "-1 word, 0 ending 2".

    :ivar tests: for each template, the offset and the attribute of each of its tests.
    """

    def __init__(self, written: str) -> None:
        lines = written.strip().replace("\n", " | ").split(" | ")
        self.tests = [[_test(test) for test in line.split(", ")] for line in lines]
        self._distinct = Vocabulary[tuple[int, str]].of(chain(*self.tests))
        self._multipliers = np.zeros((len(lines), max(map(len, self.tests))), np.uint64)
        self._columns = np.zeros(self._multipliers.shape, np.int64)
        for i, line in enumerate(lines):
            for j, test in enumerate(self.tests[i]):
                digest = sha256(f"{j} {line}".encode()).digest()
                self._multipliers[i, j] = int.from_bytes(digest[:8], "little") | 1
                self._columns[i, j] = self._distinct[test]

    def hashes(self, attributes: Mapping[str, Any], places: Ints | None = None) -> Hashes:
        """A row of features for each item of the attributes, or for each of these `places`."""
        columns = [
            attributes[name] if places is None else attributes[name][places + offset]
            for offset, name in self._distinct
        ]
        values = np.array(columns, np.uint64) + np.uint64(1)
        features = np.empty((values.shape[1], len(self.tests)), np.uint32)
        for start in range(0, len(features), 1024):  # a few at a time stay in the cache
            some = values[:, start : start + 1024][self._columns]
            codes = np.einsum("tjn,tj->nt", some, self._multipliers)
            features[start : start + 1024] = codes >> np.uint64(32)
        return features


def _test(written: str) -> tuple[int, str]:
    offset, _, attribute = written.partition(" ")
    return (int(offset), attribute) if offset.lstrip("-").isdigit() else (0, written)


# Each of these has a weight for each part of a tag.
OF_WORDS = Templates("""
0 familiarity | 0 word | 0 lemma | 0 suffix | 0 readings | 0 stem | 0 head | 0 length
0 ending 1 | 0 ending 2 | 0 ending 3 | 0 ending 4 | 0 ending 5
0 beginning 1 | 0 beginning 2 | 0 beginning 3
0 pattern, 0 familiarity | -1 pattern, 0 pattern | 0 pattern, 1 pattern
-1 word | 1 word | -2 word | 2 word | -1 word, 0 word | 0 word, 1 word | -1 lemma | 1 lemma
-1 ending 2 | 1 ending 2 | -1 likeliest | 1 likeliest | -2 likeliest | 2 likeliest
-1 class, 1 class | 1 class, 2 class | -2 class, -1 class | 1 class, 2 class, 3 class
-1 class, 0 ending 2 | 0 ending 2, 1 class | 0 word, 1 class | -1 class, 0 word
""")
# Each of these has one weight. They say how far to trust the lexicon, or the analyser.
OF_CANDIDATES = Templates("""
odds, familiarity | the word, count | the word in any case, sources, capital
a known lemma, sources | a known lemma, sources, class | its last part, sources
its ending, sources | its ending, a known lemma, familiarity | share of its class, count
sources for it, sources, class | place, class | forms of its lemma
""")


class Batch(NamedTuple):
    """Sentences as the kernels read them, and what their numbers stand for."""

    text: Text
    words: list[Word]  # the different ones
    tags: list[Tags]  # the tagset's, and then those that only an analyser has
    offers: list[dict[int, list[Reading]]]  # for each word, an analyser's readings by their tag
    candidates: Candidates
    attributes: dict[str, Any]  # of each cell


def spelling(word: Word) -> str:
    """The word itself."""
    return word if isinstance(word, str) else word.word


def hashed(texts: Iterable[str]) -> Ints:
    """A number for each text, which is the same in every process."""
    return np.array([crc32(text.encode("utf-8", "surrogatepass"), 1) for text in texts], np.int64)


def count_bins(counts: Any) -> Ints:
    """0, 1 and 2 for those counts, and then ever wider bins."""
    return _BINS.searchsorted(np.asarray(counts), "right")


def read_batch(lexicon: ReadingLexicon, sentences: Sequence[Sequence[Word]]) -> Batch:
    """The candidates and the features of sentences, which must have a word among them."""
    tagset, distinct, new_tags = lexicon.tagset, Vocabulary[Word](), Vocabulary[Tags]()
    tokens = np.fromiter(distinct.ids(chain.from_iterable(sentences)), np.int64)
    words = list(distinct)
    offers: list[dict[int, list[Reading]]] = [{} for _ in words]
    for word, offer in zip(words, offers, strict=True):
        for reading in () if isinstance(word, str) else word.readings:
            offer.setdefault(tagset.index(reading.tags, new_tags), []).append(reading)
    tags, spellings = [*tagset.tags, *new_tags], [*map(spelling, words)]
    parts, values = tagset.arrays(tags) if new_tags else (tagset.parts, tagset.values)
    candidates = lexicon.candidates(spellings, [*map(list, offers)], len(tags))
    ranked, offsets = candidates.ranked, offsets_of(map(len, sentences))
    of_cells, classes = row_numbers(ranked.starts), values[ranked.tags, PART_OF_SPEECH]
    counts = ranked.counts + 1e-6  # an analyser may offer a tag for which nothing else speaks
    probs = counts / np.bincount(of_cells, counts)[of_cells]

    of_words = _word_attributes(lexicon, spellings, candidates, probs, classes)
    attributes = _cell_attributes(spellings, candidates, probs, classes)
    attributes["familiarity"] = of_words["familiarity"][of_cells]
    attributes |= _analysers_attributes(lexicon, offers, ranked.starts)
    # The sentences are laid end to end, with boundaries between them that no template looks past.
    places = np.arange(len(tokens)) + _REACH * (row_numbers(offsets) + 1)
    padded = np.zeros((len(of_words), places[-1] + _REACH + 1), np.uint32)
    padded[:, places] = np.array([*of_words.values()], np.uint32)[:, tokens] + np.uint32(1)
    features = OF_WORDS.hashes(dict(zip(of_words, padded, strict=True)), places)
    positions = np.arange(len(tokens)) - offsets[row_numbers(offsets)]
    pieces = np.append(np.flatnonzero(positions % _LONGEST_SENTENCE == 0), len(tokens))
    cells = ranked.starts, ranked.tags, PRIOR_WEIGHT * np.log(probs)
    text = Text(pieces, tokens, features, *cells, OF_CANDIDATES.hashes(attributes), parts, values)
    return Batch(text, words, tags, offers, candidates, attributes)


def _word_attributes(
    lexicon: ReadingLexicon, words: list[str], candidates: Candidates, probs: Floats, classes: Ints
) -> dict[str, Any]:
    starts, tags = candidates.ranked[:2]
    of_cells, spelt = row_numbers(starts), lexicon.spellings(words)
    highest = np.maximum.reduceat(probs, starts[:-1])[of_cells]
    best = np.flatnonzero(probs == highest)
    best = best[best.searchsorted(starts[:-1])]
    # A tag that only an analyser has gets another number in each batch, so all such count as one.
    tags = np.minimum(tags, len(lexicon.tagset.tags))
    main = (tags + 1) ** 3 * 2654435761 % (1 << 31) * (probs >= MAIN_READING * highest)
    return {name: spelt[:, ATTRIBUTES.index(name)] for name in _SPELLING} | {
        "familiarity": np.minimum(count_bins(candidates.counts), 4),
        "lemma": hashed(candidates.lemmas),
        "suffix": hashed(candidates.suffixes),
        "likeliest": tags[best],
        "class": classes[best],
        "readings": np.add.reduceat(main, starts[:-1]) % (1 << 31),
    }


def _cell_attributes(
    words: list[str], candidates: Candidates, probs: Floats, classes: Ints
) -> dict[str, Any]:
    of_cells, sources = row_numbers(candidates.ranked.starts), candidates.ranked.probs
    _, same_class = np.unique(of_cells << 32 | classes, return_inverse=True)
    return dict(zip(SOURCES, _probability_bins(sources).T, strict=True)) | {
        "odds": _probability_bins(probs),
        "share of its class": _probability_bins(np.bincount(same_class, sources[:, 0]))[same_class],
        "class": classes,
        "count": count_bins(candidates.counts)[of_cells],
        "capital": np.array([word[:1].isupper() for word in words])[of_cells],
        "sources": candidates.has_sources[of_cells],
        "sources for it": (sources > 0) @ (1 << np.arange(len(SOURCES))),
    }


def _analysers_attributes(
    lexicon: ReadingLexicon, offers: list[dict[int, list[Reading]]], starts: Ints
) -> dict[str, Any]:
    """Each cell's place among an analyser's tags, and how well its lemma is known. Else 0."""
    places, forms = np.zeros((2, starts[-1]), np.int64)
    for start, offer in zip(starts.tolist(), offers, strict=False):
        for place, readings in enumerate(offer.values()):
            known = (lexicon.classes_of_lemma.get(folded(r.lemma), {}) for r in readings)
            places[start + place] = min(place + 1, 4)
            forms[start + place] = 1 + max(sum(counts.values()) for counts in known)
    return {"place": places, "forms of its lemma": count_bins(forms)}


def _probability_bins(probs: Floats) -> Ints:
    """0 for a probability of 0, and otherwise one more for each halving."""
    return np.where(probs > 0, np.minimum(2 - np.frexp(probs + 1e-9)[1], 12), 0)
