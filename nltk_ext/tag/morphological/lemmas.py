"""Stage 3: the lemmas that a word may have, once it has its tag.

The candidates are the lemmas that the word had with other tags, the known lemmas that it resembles,
and what the commonest edits of its part of speech make of it. The CRF chooses among them, with each
word as a sentence of its own.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from nltk_ext.core.arrays import offsets_of, row_numbers
from nltk_ext.tag.morphological.crf import FIRST_CATEGORY, NO_PART, PART_OF_SPEECH, Text
from nltk_ext.tag.morphological.edits import folded
from nltk_ext.tag.morphological.features import Templates, count_bins, hashed
from nltk_ext.tag.morphological.lexicon import LONGEST_SUFFIX, ReadingLexicon
from nltk_ext.tag.weighted.features import ATTRIBUTES

# Where a candidate came from.
ORIGINS = ("the word's own", "a known edit", "a known beginning", "a changed prefix")
OWN, EDIT, BEGINNING, PREFIX = range(len(ORIGINS))

_EDITS_PER_SUFFIX = 6
_MOST_PREFIXES = 30
_NONE: dict[Any, Any] = {}
_OF_LEMMAS = Templates("""
edit | edit, tag | edit, class | edit, ending 1 | edit, ending 2, class | edit, ending 3
edit, ending 4 | edit, ending 5 | edit, last letters | last letters, class | last letter, class
last three, class | size, class | cut, tag | origin, forms in its class | origin, class
edits with its tag, edits in its class | edits with its tag, cut | forms in its class, forms, class
forms in its class, size | forms in its class, edits with its tag | is a word, forms, class
keeps capitals, class, pattern | keeps capitals, as written, forms | rank, forms in its class
stem count, size | stem count, forms | known end, forms, class
""")

type _Option = tuple[str, int, str, str]  # a lemma, its origin, and the suffix before and after


class LemmaCandidates:
    """Finds the candidates, and their features."""

    def __init__(self, lexicon: ReadingLexicon) -> None:
        self._lexicon, tagset = lexicon, lexicon.tagset
        self._parts_of_speech = tagset.values[:, PART_OF_SPEECH].tolist()
        of_class = dict(zip(tagset.classes, self._parts_of_speech, strict=True))
        # For a part of speech and a suffix, how often each new suffix took its place.
        self._edits: dict[tuple[int, str], dict[str, int]] = defaultdict(dict)
        for (suffix, new_suffix), by_class in lexicon.tags_of_edit.items():
            for word_class, tags in by_class.items():
                counts = self._edits[of_class[word_class], suffix]
                counts[new_suffix] = counts.get(new_suffix, 0) + sum(tags.values())
        self._commonest = {
            key: sorted(counts, key=counts.__getitem__, reverse=True)[:_EDITS_PER_SUFFIX]
            for key, counts in self._edits.items()
        }
        self._prefixes = [
            edit for edit, n in lexicon.prefixes.most_common(_MOST_PREFIXES) if n > 1 and edit[0]
        ]
        self._any_prefix = tuple(prefix for prefix, _ in self._prefixes)
        self._words = np.array(sorted(word[:24] for word in lexicon.tags_in_any_case))

    def _edited(self, word: str, part_of_speech: int, origin: int) -> Iterator[_Option]:
        lemmas, commonest = self._lexicon.classes_of_lemma, self._commonest
        for size in range(len(word), max(len(word) - LONGEST_SUFFIX, 1) - 1, -1):
            stem, suffix = word[:size], word[size:]
            for new_suffix in commonest.get((part_of_speech, suffix), ()):
                yield stem + new_suffix, origin, suffix, new_suffix
            if size > 1 and stem in lemmas:
                yield stem, max(origin, BEGINNING), suffix, ""

    def _options(self, word: str, tag: int) -> dict[str, _Option]:
        """Each candidate as it is written, with how it came about in lower case."""
        lower, part_of_speech = folded(word), self._parts_of_speech[tag]
        found = [*self._edited(lower, part_of_speech, EDIT), (lower, EDIT, "", "")]
        found += [(lemma, EDIT, *edit) for lemma, *edit in self._lexicon.relatives[lower]]  # type: ignore[misc]
        for prefix, new_prefix in self._prefixes if lower.startswith(self._any_prefix) else ():
            if lower.startswith(prefix) and len(lower) > len(prefix) + 2:
                found += self._edited(new_prefix + lower[len(prefix) :], part_of_speech, PREFIX)
        options: dict[str, _Option] = {}
        for option in found:
            options.setdefault(option[0], option)
        if word != lower:
            for lemma, origin, suffix, new_suffix in [*options.values()]:
                stem = word[: len(word) - len(suffix)]
                written = lemma.capitalize() if origin == PREFIX else stem + new_suffix
                options.setdefault(written, (lemma, origin, suffix, new_suffix))
        for lemma in self._lexicon.lemmas_of_word.get(lower, ()):
            _, _, suffix, new_suffix = options.get(lemma, ("", OWN, lower, lemma))
            options[lemma] = folded(lemma), OWN, suffix, new_suffix
        return options

    def _numbers(self, options: dict[str, _Option], tag: int) -> Iterator[tuple[int, ...]]:
        lexicon, none = self._lexicon, _NONE
        word_class, part_of_speech = lexicon.tagset.classes[tag], self._parts_of_speech[tag]
        lemmas = lexicon.classes_of_lemma
        for written, (lemma, origin, suffix, new_suffix) in options.items():
            forms = lemmas.get(lemma, none)
            by_class = lexicon.tags_of_edit.get((suffix, new_suffix), none)
            yield (
                forms.get(word_class, 0),
                sum(forms.values()),
                by_class.get(word_class, none).get(tag, 0),
                self._edits.get((part_of_speech, suffix), none).get(new_suffix, 0),
                lexicon.lemma_counts.get(written, 0),
                origin,
                len(lemma),
                len(suffix),
                written != lemma,
                lemma in lexicon.tags_in_any_case,
                len(lemma) > 6 and self._known_end(lemma),
            )

    def _known_end(self, lemma: str) -> int:
        """The length of the longest known lemma that ends this one, as in a compound."""
        for size in range(min(len(lemma) - 2, 10), 3, -1):
            if lemma[-size:] in self._lexicon.classes_of_lemma:
                return min(size, 6)
        return 0

    def read(self, pairs: Sequence[tuple[str, int]]) -> tuple[Text, list[str]]:
        """For (word, tag) pairs, the text that the CRF reads, and the lemma in each cell."""
        found = [self._options(word, tag) for word, tag in pairs]
        words, tags = [word for word, _ in pairs], [tag for _, tag in pairs]
        starts, options = offsets_of(map(len, found)), [*chain(*map(dict.values, found))]
        of_cells = row_numbers(starts)
        rows = chain.from_iterable(map(self._numbers, found, tags))
        numbers = np.fromiter(chain.from_iterable(rows), np.int64).reshape(len(options), -1).T
        counted = "forms in its class", "forms", "edits with its tag", "edits in its class"
        others = "origin", "size", "cut", "keeps capitals", "is a word", "known end"
        attributes = dict(zip((*counted, "as written"), count_bins(numbers[:5]), strict=True))
        attributes |= dict(zip(others, np.minimum(numbers[5:], 9), strict=True))
        spelt = self._lexicon.spellings(words)[of_cells]
        attributes |= dict(zip(ATTRIBUTES, spelt.T, strict=True))
        ends = np.array([option[0][:-4:-1] for option in options], "U3")
        letters = ends.view(np.uint32).reshape(-1, 3).astype(np.int64)
        stems = np.array(
            [lemma[: max(len(lemma) - len(new), 1)] for lemma, _, _, new in options], "U23"
        )
        first, last = (self._words.searchsorted(s) for s in (stems, stems + "\U0010ffff"))
        attributes |= {
            "edit": hashed([f"{option[2]} {option[3]}" for option in options]),
            "tag": np.array(tags)[of_cells],
            "class": self._lexicon.tagset.values[tags, PART_OF_SPEECH][of_cells],
            "last letter": letters[:, 0],
            "last letters": letters[:, :2] @ [1, 1 << 21],
            "last three": letters @ [1, 1 << 21, 1 << 42],
            "rank": np.minimum(np.arange(len(options)) - starts[of_cells], 5),
            "stem count": count_bins(last - first),
        }
        tokens = np.arange(len(pairs) + 1)
        text = Text(
            sentences=tokens,
            words=tokens[:-1],
            features=np.empty((len(pairs), 0), np.uint32),
            starts=starts,
            tags=np.zeros(len(options), np.int64),
            priors=np.zeros(len(options)),
            evidence=_OF_LEMMAS.hashes(attributes),
            parts=np.full((1, 1), NO_PART),
            values=np.zeros((1, FIRST_CATEGORY), np.int64),
        )
        return text, [*chain(*found)]
