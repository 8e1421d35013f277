"""Whole tags, such as ("NOUN", "Case=Gen", "Number=Sing"), as arrays of their parts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from nltk_ext.core.arrays import Ints
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.lexicon.table import Tags
from nltk_ext.lexicon.treebank import XPOS
from nltk_ext.tag.categories import categories_of
from nltk_ext.tag.morphological.crf import FIRST_CATEGORY, NO_PART, NO_VALUE, PART_OF_SPEECH, WHOLE

type Analysis = tuple[str, str, int]  # a word, its lemma, and the index of its tag

_MOST_CATEGORIES = 40
_FEWEST_LEMMAS = 10  # from which to judge whether a category belongs to the lemma
_INHERENT = 0.9  # the share of those lemmas that must keep one value in all their forms


class Tagset:
    """The tags of the training text.

    :ivar parts: for each tag its part of speech and its features, as in `crf.Text`.
    :ivar values: for each tag its value in each category, as in `crf.Text`.
    :ivar classes: for each tag, the number of its word class. That is its part of speech, with the
        features that all the forms of a lemma share, such as a noun's gender.
    """

    def __init__(self, tags: list[Tags], analyses: Iterable[Analysis]) -> None:
        self.tags = tags
        self.part_ids = dict(Vocabulary[str].of(part for tag in tags for part in tag))
        by_size = sorted(categories_of(tags).items(), key=lambda item: -len(item[1]))
        self.categories = dict(by_size[:_MOST_CATEGORIES])
        self._columns = {
            feature: column
            for column, features in enumerate(self.categories.values(), FIRST_CATEGORY)
            for feature in features
        }
        self._ids: dict[frozenset[str], int] = {}
        for i, tag in reversed([*enumerate(tags)]):  # so that the first, the commonest, wins
            self._ids[frozenset(part for part in tag if not part.startswith(XPOS))] = i
        self._ids |= {frozenset(tag): i for i, tag in reversed([*enumerate(tags)])}
        self.parts, self.values = self.arrays(tags)
        self.classes = self._word_classes(analyses)

    def index(self, tag: Tags, new_tags: Vocabulary[Tags]) -> int:
        """The index of an analyser's tag, whatever the order of its parts.

        Parts that training never had are ignored. A new combination is numbered after `tags`.
        """
        known = tuple(filter(self.part_ids.__contains__, tag))
        found = self._ids.get(frozenset(known))
        return len(self.tags) + new_tags[known] if found is None else found

    def arrays(self, tags: Sequence[Tags]) -> tuple[Ints, Ints]:
        """`parts` and `values` for these tags, which start with this tagset's own."""
        parts = np.full((len(tags), max(map(len, tags))), NO_PART)
        values = np.full((len(tags), FIRST_CATEGORY + len(self.categories)), NO_VALUE)
        for i, tag in enumerate(tags):
            ids = [self.part_ids[part] for part in tag]
            values[i, WHOLE] = i + 1 if i < len(self.tags) else NO_VALUE
            parts[i, : len(ids)] = ids
            for place, part in enumerate(tag):
                if column := self._columns.get(part) if place else PART_OF_SPEECH:
                    values[i, column] = self.part_ids[part] + 1
        return parts, values

    def _word_classes(self, analyses: Iterable[Analysis]) -> list[int]:
        forms: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        for word, lemma, tag in analyses:
            forms[lemma, self.tags[tag][0]].setdefault(word.lower(), tag)
        paradigms = Counter(
            (tag, other)
            for tag, *others in map(dict.values, forms.values())
            for other in others[:3]
        )
        is_inherent = np.zeros(self.values.shape, bool)
        if paradigms:
            first, second = self.values[np.array([*paradigms.elements()]).T]
            for part in np.unique(first[:, PART_OF_SPEECH]):
                have = (first != NO_VALUE) & (first[:, [PART_OF_SPEECH]] == part)
                count, same = have.sum(axis=0), (have & (first == second)).sum(axis=0)
                rows = self.values[:, PART_OF_SPEECH] == part
                is_inherent[rows] = (count >= _FEWEST_LEMMAS) & (same >= _INHERENT * count)
        is_inherent[:, WHOLE], is_inherent[:, PART_OF_SPEECH] = False, True
        return [*Vocabulary[bytes]().ids(map(bytes, self.values * is_inherent))]
