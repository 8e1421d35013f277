"""Language models of several texts over one vocabulary, which score a sentence side by side."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.errors import InvalidTypeError, describe
from nltk_ext.core.parallel import parallel_map
from nltk_ext.core.saving import State
from nltk_ext.lm.counted import CountedModel
from nltk_ext.lm.counting.counts import NgramCounts
from nltk_ext.lm.counting.sentences import (
    END,
    ONE_EACH,
    START,
    UNK,
    Sentences,
    Sequences,
    batches_of,
    padded,
)
from nltk_ext.lm.counting.trie import Trie, flattened

_MAX_COMPARED = 20_000  # n-grams


class Family:
    """One language model for each text, all of one class and with the same settings and words.

    `LanguageModelClassifier` has a text for each label. Unknown words are not scored, because
    their probability would mostly tell how long each training text was.
    """

    def __init__(self, blank: CountedModel, counts: list[NgramCounts]) -> None:
        """`blank` is an untrained model that gives the class and the settings."""
        self._blank, self._counts = blank, counts
        self._scorers = [blank._with_counts(own)._current() for own in counts]
        self._words = self._scorers[0].words

    @staticmethod
    def blank(model: Any, order: int, settings: dict[str, Any]) -> CountedModel:
        """An untrained model of the class `model`, with the defaults of its `train`."""
        is_ours = isinstance(model, type) and issubclass(model, CountedModel)
        if not is_ours or not model._scores_by_tables():
            raise InvalidTypeError(
                f"model must be a class of nltk_ext.lm, such as KatzBackoff, not {describe(model)}"
            )
        if unknown := settings.keys() - model._SETTINGS.keys():
            raise InvalidTypeError(
                f"the classifier has no option {min(unknown)!r}. It passes on only the settings "
                f"of {model.__name__}'s smoothing: {', '.join(model._SETTINGS) or 'there are none'}"
            )
        return model._for_training(order, settings)  # type: ignore[no-any-return]

    def __len__(self) -> int:
        return len(self._counts)

    def __str__(self) -> str:
        return f"{type(self._blank).__name__} of order {self._blank.order}"

    def model(self, i: int) -> CountedModel:
        """A copy of the model of text `i`."""
        return self._blank._with_counts(NgramCounts.from_state(self._counts[i].state()))

    def _bits(self, sentences: Sequences, floor: float) -> Iterator[Floats]:
        known = sentences.ids != UNK
        return (np.maximum(s.sentence_bits(sentences), floor) * known for s in self._scorers)

    def sentence_scores(self, sents: Sentences, floor: float) -> Iterator[tuple[Floats, Ints]]:
        """Batches of log₂ P by sentence and model, and how many known words each sentence has.

        :param floor: the lowest log₂ P that one word can get.
        """

        def score(batch: list[Any]) -> tuple[Floats, Ints]:
            sentences = padded(batch, self._words, ONE_EACH)
            starts = sentences.offsets[:-1]
            sums = [np.add.reduceat(bits, starts) for bits in self._bits(sentences, floor)]
            return np.array(sums).T, np.add.reduceat(sentences.ids > UNK, starts, dtype=int) - 2

        return parallel_map(score, batches_of(sents))

    def predictions(
        self, tokens: list[str], floor: float
    ) -> Iterator[tuple[int, tuple[str, ...], Floats]]:
        """For each known word and for </s>: its index, its n-gram, and each model's log₂ P."""
        sentences = padded([tokens], self._words, ONE_EACH)
        bits, ids = np.array(list(self._bits(sentences, floor))).T, sentences.ids.tolist()
        dropped = next((i for i, token in enumerate(tokens) if token != START), 0)
        names = self._scorers[0].names
        for i in range(1, len(ids) - 1):
            if ids[i] != UNK:
                ngram = tuple(
                    names[word] for word in ids[max(i - self._blank.order + 1, 0) : i + 1]
                )
                yield len(tokens) if ngram[-1] == END else dropped + i - 1, ngram, bits[i]

    def common_ngrams(self, floor: float) -> tuple[list[tuple[str, ...]], Floats]:
        """The commonest n-grams of each text, and each model's log₂ P for their last words."""
        n, tables = self._blank.order, []
        for scorer in self._scorers:
            counts = scorer.trie.counts[n - 1].astype(np.int64)
            top = np.argsort(-counts, kind="stable")[: _MAX_COMPARED // len(self) + 1]
            tables.append(scorer.trie.rows(top[counts[top] > 0] + scorer.trie.starts[n - 1], n))
        rows = np.unique(np.vstack(tables), axis=0)
        rows = rows[(rows[:, -1] != UNK) & (rows[:, -1] != self._words[START])]
        bits = [scorer.ngram_bits(*flattened([rows]))[0] for scorer in self._scorers]
        names = self._scorers[0].names
        ngrams = [tuple(map(names.__getitem__, row)) for row in rows.tolist()]
        return ngrams, np.maximum(np.array(bits).T, floor)

    def state(self) -> State:
        """The models' counts for a model file, with their shared vocabulary only once."""
        others = [counts.current()[0].state() for counts in self._counts[1:]]
        return {"blank": self._blank, "first": self._counts[0].state(), "others": others}

    @classmethod
    def from_state(cls, state: State) -> Family:
        """The family that `state` described."""
        first = NgramCounts.from_state(state["first"])
        if not first.is_padded:
            raise ValueError("the classifier's counts are not of sentences")
        words = first.words()
        tries = [Trie.from_state(own, len(words)) for own in state["others"]]
        others = [
            NgramCounts.of_trie(t, words, first.vocab, is_padded=True, is_open=False) for t in tries
        ]
        return cls(state["blank"], [first, *others])
