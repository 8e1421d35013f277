"""How often each word had each tag, as arrays."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from nltk_ext.core.arrays import Floats, Ints, offsets_of, row_numbers, sums_by
from nltk_ext.core.checks import checked_array
from nltk_ext.core.saving import State
from nltk_ext.core.vocabulary import Vocabulary
from nltk_ext.lexicon.tagged import TaggedText
from nltk_ext.lexicon.tokens import Token

type Tags = tuple[str, ...]


@dataclass(frozen=True)
class TagTable:
    """A sparse table of counts, with a row for each word and a cell for each tag that it had.

    :ivar tags: each different tag. It is a tuple, because a reading may have several: ("N", "SG").
    :ivar offsets: word i has the cells from `offsets[i]` to `offsets[i + 1]`. It has at least one,
        and the commonest comes first.
    :ivar cell_tags: for each cell, the index of its tag in `tags`.
    :ivar counts: for each cell, how often the word had that tag.
    """

    words: list[Token]
    tags: list[Tags]
    offsets: Ints
    cell_tags: Ints
    counts: Ints

    @classmethod
    def of_entries(cls, entries: Iterable[tuple[Token, Mapping[Tags, int]]]) -> TagTable:
        """The table for pairs of a word and a dict of how often it had each tag."""
        listed, tags = [entry for entry in entries if entry[1]], Vocabulary[Tags]()
        cell_tags = np.array([tags[tag] for _, counts in listed for tag in counts], np.int64)
        counts = np.array([count for _, counts in listed for count in counts.values()], np.int64)
        offsets = offsets_of(len(counts) for _, counts in listed)
        order = np.lexsort((-counts, row_numbers(offsets)))
        return cls([w for w, _ in listed], list(tags), offsets, cell_tags[order], counts[order])

    @classmethod
    def of_text(cls, text: TaggedText, tokens: Ints) -> TagTable:
        """The table for some of a text's tokens. It has all the text's tags, with their ids."""
        counts = np.bincount(tokens)
        pairs = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        # Bring each word's pairs together, at the place of its commonest pair.
        words, places = text.pair_words[pairs], np.full(len(text.words), len(pairs))
        np.minimum.at(places, words, np.arange(len(pairs)))
        pairs = pairs[np.argsort(places[words], kind="stable")]
        starts = np.flatnonzero(np.diff(text.pair_words[pairs], prepend=-1))
        return cls(
            [text.words[word] for word in text.pair_words[pairs[starts]].tolist()],
            [tuple(tag.split(" ")) for tag in text.tags],
            np.append(starts, len(pairs)),
            text.pair_tags[pairs],
            counts[pairs],
        )

    def word_counts(self) -> Floats:
        """How often each word occurred."""
        return sums_by(row_numbers(self.offsets), self.counts, len(self.words))

    def tag_counts(self) -> Floats:
        """How often each tag occurred."""
        return sums_by(self.cell_tags, self.counts, len(self.tags))

    @classmethod
    def from_state(cls, state: State) -> TagTable:
        """The table in a model file. Kernels use its numbers as indices, so each is checked."""
        table = cls(**state)
        words, tags, offsets, cell_tags, counts = vars(table).values()
        checked_array(offsets, "the lexicon's offsets", (len(words) + 1,), np.int64, 0)
        checked_array(cell_tags, "the lexicon's tags", (offsets[-1],), np.int64, 0, len(tags) - 1)
        checked_array(counts, "the lexicon's counts", cell_tags.shape, np.int64, 1)
        is_sound = (
            type(words) is list
            and all(type(tag) is tuple and all(type(part) is str for part in tag) for tag in tags)
            and len(set(words)) == len(words) > 0
            and len(set(tags)) == len(tags)
            and offsets[0] == 0
            and (offsets[1:] > offsets[:-1]).all()
        )
        if not is_sound:
            raise ValueError("the lexicon's words, tags and counts do not agree")
        return table
