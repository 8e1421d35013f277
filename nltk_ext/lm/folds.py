"""Cross-validating a language model: count the text once, and take each fold's counts away.

All the folds share one trie. An n-gram whose count falls to 0 is smoothed like any unseen one, so
each word of a fold finds its probability at the place where it was counted, with no look-up.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Bools, Floats, Ints, gather_rows, offsets_of
from nltk_ext.lm.backoff import StupidBackoff
from nltk_ext.lm.counted import CountedModel
from nltk_ext.lm.counting.levels import Level, levels_of
from nltk_ext.lm.counting.sentences import END, ONE_EACH, START, UNK, GrowingWords, read_sentences
from nltk_ext.lm.counting.trie import Counts, Trie, place_windows
from nltk_ext.lm.scoring.scorer import log2


class Predictions(NamedTuple):
    """The places of padded sentences. Sentence i has those from `offsets[i]`."""

    bits: Floats  # log₂ P
    is_predicted: Bools
    is_known: Bools
    offsets: Ints


def is_counted(function: Any, options: dict[str, Any]) -> bool:
    """Whether `function`, with these options, makes a model of a text's counts just as they are."""
    model: Any = getattr(function, "__self__", None)
    is_ours = isinstance(model, type) and model.__module__.startswith("nltk_ext.lm.")
    return (
        is_ours
        and issubclass(model, CountedModel)
        and model is not StupidBackoff  # which has no probabilities
        and function == model.train
        and options.get("held_out") is options.get("min_counts") is None
        and options.get("unk_cutoff", 1) == 1
    )


def bits_by_fold(
    function: Any, options: dict[str, Any], sents: list[Any], folds: list[Ints]
) -> Iterator[Predictions | None]:
    """For each fold, the predictions of the model of the others; None if that must be trained."""
    like: CountedModel = function([["word"]], **options)  # which checks the options
    return map(_CountedText(like, sents).predictions, folds)


class _CountedText:
    def __init__(self, like: CountedModel, sents: list[Any]) -> None:
        self._like, self._is_open = like, like.counts.is_open
        fresh = GrowingWords.of([like.vocab.unk_label, START, END])
        words = fresh if self._is_open else like.counts.current()[1]
        batches = list(read_sentences(sents, words, ONE_EACH))
        ids = np.concatenate([batch.ids for batch in batches])
        self._offsets = np.append(0, np.flatnonzero(ids < 0) + 1)
        self._trie, self._places = place_windows(ids, len(words), like.order)
        self._start, self._links = words[START], self._links_of_places()
        self._followers = np.append(0, np.cumsum(np.bincount(self._links[0][-1])))  # at the top

    def _links_of_places(self) -> tuple[list[Ints], list[Ints]]:
        """As `links_of`: an n-gram's suffix ends where it does."""
        trie = self._trie
        contexts, suffixes = [np.zeros(trie.starts[1], np.int64)], [np.arange(trie.starts[1])]
        for n in range(2, trie.depth + 1):
            contexts.append(trie.parents(trie.nodes(n), trie.starts[n - 2]))
            suffix = np.empty(len(contexts[-1]), np.int64)
            found = self._places[n - 1] >= 0
            suffix[self._places[n - 1][found]] = self._places[n - 2][found]
            suffixes.append(suffix)
        return contexts, suffixes

    def predictions(self, fold: Ints) -> Predictions | None:
        positions, lengths = gather_rows(self._offsets, fold)
        ids, *longer = places = [own[positions] for own in self._places]
        ends = [own >= 0 for own in places]  # for each order, where such an n-gram ends
        ngrams = [own[where] for own, where in zip(places, ends, strict=True)]
        left = [counts.copy() for counts in self._trie.counts]
        for counts, own in zip(left, ngrams, strict=True):
            np.subtract.at(counts, own, counts.dtype.type(1))
        is_lost = (left[0] == 0) & self._is_open  # a word that only this fold has is unknown
        is_lost[UNK] = False
        has_no_words = left[0].sum() == 2 * int(left[0][self._start])
        if has_no_words or (is_lost.any() and self._trie.counts[0][UNK]):  # <UNK> is not unseen
            return None
        levels = self._levels(left, int(is_lost.sum()))
        parameters = self._like._first_parameters(levels)
        if longer:
            levels[-1], ngrams[-1] = self._beside(levels[-1], ngrams[-1])
        probs, smoothed = np.ones(len(ids)), self._like._smoothed(levels, parameters)[0]
        for where, start, own in zip(ends, self._trie.starts, ngrams, strict=False):
            probs[where] = smoothed[start:][own]  # the longest n-gram decides
        is_predicted, is_known = ends[0] & (ids != self._start), (ids != UNK) & ~is_lost[ids]
        return Predictions(log2(probs), is_predicted, is_known, offsets_of(lengths.tolist()))

    def _levels(self, counts: list[Counts], lost_words: int) -> list[Level]:
        levels = levels_of(
            Trie(self._trie.keys, counts),
            self._like.order,
            self._start,
            self._like._COUNTS_CONTINUATIONS,
            (),
            fills_in=False,
            links=self._links,
        )
        return [level._replace(predictable=level.predictable - lost_words) for level in levels]

    def _beside(self, top: Level, ngrams: Ints) -> tuple[Level, Ints]:
        """Only what shares a context with `ngrams`, which is far less; and their new places."""
        is_used, contexts = np.zeros(len(top.totals), bool), top.context[ngrams]
        is_used[contexts] = True
        used = np.flatnonzero(is_used)
        rows, lengths = gather_rows(self._followers, used)
        shift = np.empty(len(is_used), np.int64)
        shift[used] = np.cumsum(lengths) - self._followers[used + 1]
        counts, context = top.counts[rows], np.arange(len(used)).repeat(lengths)
        reduced = Level(
            top.n, counts, counts, context, top.suffix[rows], top.totals[used], *top[-2:]
        )
        return reduced, ngrams + shift[contexts]
