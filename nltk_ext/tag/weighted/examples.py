"""The lattices that the weighted tagger learns from.

A lexicon knows its own training text too well: no word is new, and no reading is missing. So each
fold of the text is looked up in a lexicon of the other folds.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nltk_ext.core.arrays import Ints, gather_rows, offsets_of, row_numbers
from nltk_ext.lexicon import Lexicon
from nltk_ext.lexicon.table import TagTable
from nltk_ext.lexicon.tagged import TaggedText
from nltk_ext.tag.decoding.candidates import Offers
from nltk_ext.tag.decoding.lattice import PADS, Lattice, Mixture
from nltk_ext.tag.weighted.features import TRAITS, Speller, Traits, add_lexical

FOLDS = 10
UNOFFERED = -1  # in place of the right cell, where the lexicon does not offer the right tag

_TOO_FEW = 1000  # tokens; a fold of so few would have little in common with the others
_LONGEST_SENTENCE = 200  # words; the weights only change between sentences
_WORDS_AT_A_TIME = 1 << 13  # between one look at the progress bar, or at Ctrl-C, and the next


class Examples(NamedTuple):
    """Sentence i has the columns from `spans[i, 0]` to `spans[i, 1]`, with its boundaries."""

    lattice: Lattice
    traits: Traits
    right: Ints  # each column's right cell
    spans: Ints


def with_short_sentences(text: TaggedText) -> TaggedText:
    """The text with its longest sentences cut, such as one that was never split into any."""
    offsets = text.offsets
    long = np.flatnonzero(np.diff(offsets) > _LONGEST_SENTENCE)
    cuts = [np.arange(offsets[i], offsets[i + 1], _LONGEST_SENTENCE) for i in long]
    return replace(text, offsets=np.unique(np.concatenate([offsets, *cuts])))


def in_batches(sentences: Ints, lengths: Ints) -> list[Ints]:
    """The sentences' numbers in turn, as many at a time as a kernel soon finishes."""
    batches = lengths[sentences].cumsum() // _WORDS_AT_A_TIME
    return np.split(sentences, np.flatnonzero(np.diff(batches)) + 1)


def split_into_folds(text: TaggedText, shuffled: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Each fold's tokens and offsets, and the other tokens. `shuffled` orders the sentences."""
    if len(text.tokens) < _TOO_FEW or len(shuffled) < FOLDS:
        yield text.tokens, text.offsets, text.tokens
        return
    for fold in range(FOLDS):
        places, lengths = gather_rows(text.offsets, np.sort(shuffled[fold::FOLDS]))
        yield text.tokens[places], offsets_of(lengths.tolist()), np.delete(text.tokens, places)


def folds(text: TaggedText, shuffled: Ints, mixture: Mixture) -> Iterator[Examples]:
    """The examples of each fold, a batch at a time."""
    for tokens, offsets, others in split_into_folds(text, shuffled):
        lexicon = Lexicon.of_table(TagTable.of_text(text, others))
        offers = Offers(lexicon, mixture)
        distinct, rows = np.unique(text.pair_words[tokens], return_inverse=True)
        names = [text.words[word] for word in distinct.tolist()]
        words, spellings = np.array(names, object)[rows], Speller(lexicon).traits(names)
        for batch in in_batches(np.arange(len(offsets) - 1), np.diff(offsets)):
            bounds = offsets[batch[0] : batch[-1] + 2]
            sentences = [words[start:end].tolist() for start, end in pairwise(bounds.tolist())]
            own = slice(bounds[0], bounds[-1])
            yield _examples(offers, sentences, spellings[rows[own]], text.pair_tags[tokens[own]])


def _examples(
    offers: Offers, sentences: list[list[str]], spellings: Traits, gold: Ints
) -> Examples:
    text = offers.read(sentences)
    lattice, is_word = offers.lattice(text), text.codes != text.codes[0]
    traits = np.zeros((len(is_word), len(TRAITS)), np.uint32)
    tags = np.full(len(is_word), offers.boundary)
    traits[is_word], tags[is_word] = spellings, gold
    add_lexical(tuple(lattice), text.codes, offers.word_counts, traits)
    firsts = offsets_of(len(words) + PADS for words in sentences)
    spans = np.column_stack([firsts[:-1], firsts[1:] + PADS])
    # A lattice is a view of far more room than it takes.
    lattice = Lattice(lattice.starts, lattice.tags.copy(), lattice.scores.copy())
    return Examples(lattice, traits, _cells_of(lattice, tags), spans)


def _cells_of(lattice: Lattice, tags: Ints) -> Ints:
    columns, cells = row_numbers(lattice.starts), np.full(len(tags), UNOFFERED)
    found = np.flatnonzero(lattice.tags == tags[columns])
    cells[columns[found]] = found
    return cells


def end_to_end(parts: Iterable[Examples]) -> Examples:
    """All the examples in one lattice."""
    pieces, cells, columns = [], 0, 0
    for (starts, tags, scores), traits, right, spans in parts:
        right = np.where(right == UNOFFERED, UNOFFERED, right + cells)
        pieces.append((starts[:-1] + cells, tags, scores, traits, right, spans + columns))
        cells, columns = cells + len(tags), columns + len(right)
    starts, tags, scores, traits, right, spans = map(np.concatenate, zip(*pieces, strict=True))
    return Examples(Lattice(np.append(starts, cells), tags, scores), traits, right, spans)
