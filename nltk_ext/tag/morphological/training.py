"""Learning the weights.

A lexicon knows its own training text too well: no word is new, and no gold tag is missing. So each
fifth of the text is looked up in a lexicon of the other four, as new text would be.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.cg import Cohort, Reading
from nltk_ext.core.arrays import Ints, gather_rows, offsets_of
from nltk_ext.core.checks import check_iterable
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.core.progress import progress_bar
from nltk_ext.lexicon.table import Tags
from nltk_ext.lexicon.treebank import EMPTY
from nltk_ext.tag.morphological import crf
from nltk_ext.tag.morphological.crf import PART_OF_SPEECH, Learner, Text, Trellis, Weights
from nltk_ext.tag.morphological.features import Batch, Word, read_batch, spelling
from nltk_ext.tag.morphological.lemmas import LemmaCandidates
from nltk_ext.tag.morphological.lexicon import Forms, ReadingLexicon
from nltk_ext.tag.morphological.tagset import Analysis, Tagset

FOLDS = 5
MOST_BITS = 24  # there are at most 2 to this power weights

_DEMAND = "expected sentences of (word, Reading) pairs"
_TOO_FEW = 1000  # tokens; a fold of so few would have little in common with the others
_SHORTEST_EPOCH = 50  # sentences; a shorter text is repeated, or the weights would not settle
_SENTENCES_AT_A_TIME = 256  # Ctrl-C is noticed only between calls of a kernel
_NEGLIGIBLE = 0.01  # smaller weights are dropped after training


class Schedule(NamedTuple):
    """The settings of `crf.Learner`. They were chosen on development data."""

    rate: float
    first_square: float  # with which each weight's sum of squared gradients starts
    margin: float
    weights_per_token: int


FOR_TAGS = Schedule(rate=0.04, first_square=1.0, margin=1.0, weights_per_token=128)
FOR_LEMMAS = Schedule(rate=0.15, first_square=1.0, margin=1.0, weights_per_token=64)


class Treebank(NamedTuple):
    """The training text: each sentence's words, and the analysis of each."""

    words: list[list[Word]]
    analyses: list[list[Analysis]]
    tags: list[Tags]  # the commonest first

    @classmethod
    def read(cls, sents: Iterable[Iterable[tuple[Word, Reading | str | None]]]) -> Treebank:
        """Empty sentences are skipped, and so are words whose reading is None."""
        check_iterable(sents, _DEMAND, but_not=str)
        checked = [pairs for sentence in sents if (pairs := [*_checked_pairs(sentence)])]
        if not checked:
            raise InvalidValueError("there are no tagged words: it is empty, or a used-up iterator")
        counts = Counter(reading.tags for _, reading in chain(*checked))
        ids = {tag: i for i, (tag, _) in enumerate(counts.most_common())}

        def analysis(word: Word, reading: Reading) -> Analysis:
            text, has_lemma = spelling(word), reading.lemma not in (EMPTY, "")
            return text, reading.lemma if has_lemma else text, ids[reading.tags]

        words = [[word for word, _ in pairs] for pairs in checked]
        return cls(words, [[analysis(*pair) for pair in pairs] for pairs in checked], list(ids))

    def counts(self) -> dict[Analysis, int]:
        """How often each analysis occurs, the commonest first."""
        return dict(Counter(chain(*self.analyses)).most_common())


def _checked_pairs(sentence: Any) -> Iterator[tuple[Word, Reading]]:
    check_iterable(sentence, _DEMAND, but_not=str)
    for pair in sentence:
        match pair:
            case [str() | Cohort() as word, Reading(tags=[_, *_]) as reading]:
                yield word, reading
            case [str() | Cohort() as word, str(tags)] if tags.strip():
                yield word, Reading(spelling(word), tags)
            case [_, None]:
                pass
            case _:
                raise InvalidTypeError(f"{_DEMAND}, each with a tag, but found {describe(pair)}")


class _Examples(NamedTuple):
    text: Text
    gold: Ints  # each token's right cell


def learn_weights(
    treebank: Treebank, tagset: Tagset, epochs: int, seed: int
) -> tuple[Weights, Weights]:
    """The weights that choose tags, and those that choose lemmas."""
    shuffler = np.random.RandomState(seed % 2**32)  # it gives the same numbers in every NumPy
    of_tags, of_lemmas = [], []
    with progress_bar("learning readings", total=FOLDS + 2 * epochs) as bar:
        for lexicon, words, analyses in _folds(treebank, tagset):
            tags = np.array([tag for _, _, tag in analyses])
            spellings: list[list[Word]] = [[*map(spelling, sentence)] for sentence in words]
            # The tagger must also learn to do without the analyser, which will not know every word.
            for view in [spellings] if spellings == words else [spellings, words]:
                batch = read_batch(lexicon, view)
                of_tags.append(_Examples(batch.text, _nearest_cells(batch, tags)))
            of_lemmas += _lemma_examples(lexicon, analyses)
            bar.update()
        return (
            _learned(of_tags, FOR_TAGS, epochs, shuffler, bar),
            _learned(of_lemmas, FOR_LEMMAS, epochs, shuffler, bar),
        )


def _folds(
    treebank: Treebank, tagset: Tagset
) -> Iterator[tuple[ReadingLexicon, list[list[Word]], list[Analysis]]]:
    """Each fold's words and analyses, with a lexicon of the other folds.

    A fold is a run of sentences, since new text will not share the training text's topics either.
    """
    counts, size = treebank.counts(), len(treebank.words)
    forms = Forms(counts)
    if sum(counts.values()) < _TOO_FEW or size < FOLDS:
        yield ReadingLexicon(tagset, counts, forms), treebank.words, [*chain(*treebank.analyses)]
        return
    for start, end in pairwise(size * fold // FOLDS for fold in range(FOLDS + 1)):
        analyses = [*chain(*treebank.analyses[start:end])]
        own = Counter(analyses)
        others = {key: left for key, n in counts.items() if (left := n - own.get(key, 0))}
        yield ReadingLexicon(tagset, others, forms), treebank.words[start:end], analyses


def _nearest_cells(batch: Batch, tags: Ints) -> Ints:
    """Each token's cell with its gold tag, or else the one that has most in common with that."""
    text = batch.text
    cells, lengths = gather_rows(text.starts, text.words)
    gold, starts = tags.repeat(lengths), offsets_of(lengths.tolist())[:-1]
    pairs, of_cells = np.unique(gold << 32 | text.tags[cells], return_inverse=True)
    are_same = text.values[pairs >> 32] == text.values[pairs & 0xFFFFFFFF]
    likeness = (are_same.sum(axis=1) + 2 * are_same[:, PART_OF_SPEECH])[of_cells]
    best = np.flatnonzero(likeness == np.maximum.reduceat(likeness, starts).repeat(lengths))
    return cells[best[best.searchsorted(starts)]]


def _lemma_examples(lexicon: ReadingLexicon, analyses: list[Analysis]) -> list[_Examples]:
    """The analyses that the lexicon lacks, and whose lemma is among the candidates."""
    distinct = list(dict.fromkeys(analyses))
    new = [(w, lemma, tag) for w, lemma, tag in distinct if (w, tag) not in lexicon.lemma_of]
    new = new or distinct  # a text that was too short to split
    text, lemmas = LemmaCandidates(lexicon).read([(word, tag) for word, _, tag in new])
    found = {
        i: lemmas.index(lemma, start)
        for i, ((_, lemma, _), (start, end)) in enumerate(
            zip(new, pairwise(text.starts.tolist()), strict=True)
        )
        if lemma in lemmas[start:end]
    }
    if not found:
        return []
    text = text._replace(
        sentences=np.arange(len(found) + 1),
        words=np.array([*found]),
        features=np.empty((len(found), 0), np.uint32),
    )
    return [_Examples(text, np.array([*found.values()]))]


def _learned(
    parts: Sequence[_Examples], schedule: Schedule, epochs: int, shuffler: Any, bar: Any
) -> Weights:
    if not parts:
        return np.zeros(1, np.float32)
    text, gold = _end_to_end(parts)
    size = 1 << min((len(gold) * schedule.weights_per_token + 4096).bit_length(), MOST_BITS)
    squares = np.full(size, schedule.first_square, np.float32)
    learner = Learner(np.zeros(size, np.float32), squares, schedule.rate, schedule.margin)
    trellis, count = Trellis.for_text(text), len(text.sentences) - 1
    for _ in range(epochs):
        order = shuffler.permutation(count * -(-_SHORTEST_EPOCH // count)) % count
        for start in range(0, len(order), _SENTENCES_AT_A_TIME):
            crf.learn(text, gold, order[start : start + _SENTENCES_AT_A_TIME], learner, trellis)
        bar.update()
    learner.weights[np.abs(learner.weights) < _NEGLIGIBLE] = 0
    return learner.weights


def _end_to_end(parts: Sequence[_Examples]) -> _Examples:
    """All the examples as one text."""
    width = max(text.parts.shape[1] for text, _ in parts)
    pieces, golds, tokens, words, cells, tags = [], [], 0, 0, 0, 0
    for text, gold in parts:
        padding = (0, 0), (0, width - text.parts.shape[1])
        pieces.append(
            text._replace(
                sentences=text.sentences[:-1] + tokens,
                words=text.words + words,
                starts=text.starts[:-1] + cells,
                tags=text.tags + tags,
                parts=np.pad(text.parts, padding, constant_values=crf.NO_PART),
            )
        )
        golds.append(gold + cells)
        tokens, words = tokens + len(text.words), words + len(text.starts) - 1
        cells, tags = cells + len(text.tags), tags + len(text.parts)
    joined = Text(*map(np.concatenate, zip(*pieces, strict=True)))
    sentences, starts = np.append(joined.sentences, tokens), np.append(joined.starts, cells)
    return _Examples(joined._replace(sentences=sentences, starts=starts), np.concatenate(golds))
