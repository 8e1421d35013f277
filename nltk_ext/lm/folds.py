"""Cross-validating a language model: count the text once, and take each fold's counts away.

All the folds share one trie. An n-gram whose count falls to 0 is smoothed like any unseen one, so
each word of a fold finds its probability at the place where it was counted, with no look-up.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nltk_ext.core.arrays import Ints, gather_rows, offsets_of
from nltk_ext.lm.base import Predictions
from nltk_ext.lm.counted import CountedModel
from nltk_ext.lm.counting.levels import Level, levels_of, links_of
from nltk_ext.lm.counting.sentences import END, ONE_EACH, START, UNK, GrowingWords, read_sentences
from nltk_ext.lm.counting.trie import CountArray, Trie, TrieBuilder, add_windows
from nltk_ext.lm.scoring.base import log2
from nltk_ext.lm.stupid_backoff import StupidBackoff


def is_counted(function: Any, options: dict[str, Any]) -> bool:
    """Whether `function` is the `train` of one of our models, at its plain settings.

    That means no tuning, no cut-off, and no closed vocabulary.
    """
    model: Any = getattr(function, "__self__", None)
    is_ours = isinstance(model, type) and model.__module__.startswith("nltk_ext.lm.")
    return (
        is_ours
        and issubclass(model, CountedModel)
        and model is not StupidBackoff  # which has no probabilities
        and function == model.train
        and options.get("held_out") is options.get("min_counts") is None
        and options.get("unk_cutoff", 1) == 1
        and options.get("unk_label", "") is not None
        and getattr(options.get("vocabulary"), "unk_label", "") is not None
    )


def bits_by_fold(
    function: Any, options: dict[str, Any], sents: list[Any], folds: list[Ints]
) -> Iterator[Predictions | None]:
    """For each fold, the predictions of a model of the other folds.

    None stands for a fold on which subtracting counts would not give the same model as training.
    """
    template: CountedModel = function([["word"]], **options)  # this checks the options
    return map(_CountedText(template, sents).predictions, folds)


class _CountedText:
    """The n-grams of a whole text, and for each position in it the n-grams that end there."""

    def __init__(self, template: CountedModel, sents: list[Any]) -> None:
        self._template, self._is_open = template, template.counts.is_open
        fresh = GrowingWords.of([template.vocab.unk_label, START, END])
        words = fresh if self._is_open else template.counts.current()[1]
        batches = list(read_sentences(sents, words, ONE_EACH))
        ids = np.concatenate([batch.ids for batch in batches])
        self._offsets = np.append(0, np.flatnonzero(ids < 0) + 1)
        builder = TrieBuilder(np.bincount(ids[ids >= 0], minlength=len(words)))
        self._places = [ids, *add_windows(builder, ids, template.order)]
        self._trie = builder.trie()
        self._start, self._links = words[START], links_of(self._trie, template.order)

    def predictions(self, fold: Ints) -> Predictions | None:
        positions, lengths = gather_rows(self._offsets, fold)
        ids, *_ = places = [own[positions] for own in self._places]
        ends = [own >= 0 for own in places]  # for each order, where such an n-gram ends
        ngrams = [own[where] for own, where in zip(places, ends, strict=True)]
        remaining = [counts.copy() for counts in self._trie.counts]
        for counts, own in zip(remaining, ngrams, strict=True):
            np.subtract.at(counts, own, counts.dtype.type(1))
        is_lost = (remaining[0] == 0) & self._is_open  # a word that only this fold has is unknown
        is_lost[UNK] = False
        has_no_words = remaining[0].sum() == 2 * int(remaining[0][self._start])
        # If <UNK> has counts of its own, the lost words cannot be scored as unseen ones.
        if has_no_words or (is_lost.any() and self._trie.counts[0][UNK]):
            return None
        levels = self._levels(remaining, int(is_lost.sum()))
        parameters = self._template._initial_parameters(levels)
        probs, smoothed = np.ones(len(ids)), self._template._smoothed(levels, parameters)[0]
        for where, start, own in zip(ends, self._trie.starts, ngrams, strict=False):
            probs[where] = smoothed[start:][own]  # the longest n-gram decides
        is_predicted, is_known = ends[0] & (ids != self._start), (ids != UNK) & ~is_lost[ids]
        return Predictions(log2(probs), is_predicted, is_known, offsets_of(lengths.tolist()))

    def _levels(self, counts: list[CountArray], lost_words: int) -> list[Level]:
        levels = levels_of(
            Trie(self._trie.keys, counts),
            self._template.order,
            self._start,
            self._template._COUNTS_CONTINUATIONS,
            (),
            fills_in=False,
            links=self._links,
        )
        return [level._replace(predictable=level.predictable - lost_words) for level in levels]
