"""The lattices that the weighted tagger learns from.

A lexicon knows its own training text too well: no word is new, and no gold tag is missing. So each
fold of the text is looked up in a lexicon of the other folds, as new text would be.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nltk_ext.core.arrays import Ints, gather_rows, offsets_of, row_numbers
from nltk_ext.core.batches import in_batches
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.table import TagTable
from nltk_ext.lexicon.tagged import TaggedText
from nltk_ext.tag.decoding.candidates import CandidateTable
from nltk_ext.tag.decoding.lattice import PADS, CandidateSettings, Lattice
from nltk_ext.tag.weighted.features import (
    AttributeExtractor,
    Attributes,
    add_lexical_attributes,
    field_count,
)

FOLDS = 10
NO_CANDIDATE = -1  # in place of the gold cell, if the gold tag is not among the candidates
BATCH_WORDS = 1 << 13  # the progress bar moves, and Ctrl-C is noticed, after so many

_TOO_FEW = 1000  # tokens; a fold of so few would have little in common with the others
_LONGEST_SENTENCE = 200  # words; the weights only change between sentences


class Examples(NamedTuple):
    """Sentence i has the columns from `spans[i, 0]` to `spans[i, 1]`, with its boundaries."""

    lattice: Lattice
    attributes: Attributes
    gold: Ints  # the cell of each column's gold tag
    spans: Ints


def with_short_sentences(text: TaggedText) -> TaggedText:
    """The text with very long sentences cut into pieces, in case it was never split."""
    offsets = text.offsets
    long = np.flatnonzero(np.diff(offsets) > _LONGEST_SENTENCE)
    cuts = [np.arange(offsets[i], offsets[i + 1], _LONGEST_SENTENCE) for i in long]
    return replace(text, offsets=np.unique(np.concatenate([offsets, *cuts])))


def split_into_folds(text: TaggedText, shuffled: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Each fold's tokens and offsets, and the other tokens. `shuffled` orders the sentences."""
    if len(text.tokens) < _TOO_FEW or len(shuffled) < FOLDS:
        yield text.tokens, text.offsets, text.tokens
        return
    for fold in range(FOLDS):
        places, lengths = gather_rows(text.offsets, np.sort(shuffled[fold::FOLDS]))
        yield text.tokens[places], offsets_of(lengths.tolist()), np.delete(text.tokens, places)


def folds(text: TaggedText, shuffled: Ints, settings: CandidateSettings) -> Iterator[Examples]:
    """The examples of each fold, a batch at a time."""
    fields = field_count(text.words)
    for tokens, offsets, others in split_into_folds(text, shuffled):
        lexicon = Lexicon.of_table(TagTable.of_text(text, others))
        candidates = CandidateTable(lexicon, settings)
        distinct, rows = np.unique(text.pair_words[tokens], return_inverse=True)
        names = [text.words[word] for word in distinct.tolist()]
        words, gold = np.fromiter(names, object)[rows], text.pair_tags[tokens]
        spellings = AttributeExtractor(lexicon, fields).attributes(names)
        sentences, end = (words[slice(*span)].tolist() for span in pairwise(offsets.tolist())), 0
        for batch in in_batches(sentences, len, BATCH_WORDS):
            start, end = end, end + sum(map(len, batch))
            yield _examples(candidates, batch, spellings[rows[start:end]], gold[start:end])


def _examples(
    candidates: CandidateTable, sentences: list[list[str]], spellings: Attributes, gold: Ints
) -> Examples:
    text = candidates.read(sentences)
    lattice, is_word = candidates.lattice(text), text.ids != text.ids[0]
    attributes = np.zeros((len(is_word), spellings.shape[1]), np.uint32)
    tags = np.full(len(is_word), candidates.boundary)
    attributes[is_word], tags[is_word] = spellings, gold
    add_lexical_attributes(lattice, text.ids, candidates.word_counts, attributes)
    firsts = offsets_of(len(words) + PADS for words in sentences)
    spans = np.column_stack([firsts[:-1], firsts[1:] + PADS])
    # The lattice is a view of much larger arrays, which a copy lets go of.
    lattice = Lattice(lattice.starts, lattice.tags.copy(), lattice.scores.copy())
    return Examples(lattice, attributes, _cells_of(lattice, tags), spans)


def _cells_of(lattice: Lattice, tags: Ints) -> Ints:
    """For each column, the cell that has its tag in `tags`."""
    columns, cells = row_numbers(lattice.starts), np.full(len(tags), NO_CANDIDATE)
    found = np.flatnonzero(lattice.tags == tags[columns])
    cells[columns[found]] = found
    return cells


def end_to_end(parts: Iterable[Examples]) -> Examples:
    """All the examples in one lattice."""
    pieces, cells, columns = [], 0, 0
    for (starts, tags, scores), attributes, gold, spans in parts:
        gold = np.where(gold == NO_CANDIDATE, NO_CANDIDATE, gold + cells)
        pieces.append((starts[:-1] + cells, tags, scores, attributes, gold, spans + columns))
        cells, columns = cells + len(tags), columns + len(gold)
    starts, tags, scores, attributes, gold, spans = map(np.concatenate, zip(*pieces, strict=True))
    return Examples(Lattice(np.append(starts, cells), tags, scores), attributes, gold, spans)
