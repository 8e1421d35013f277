"""What every language model does with its probabilities, wherever they came from."""

import copy
import math
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, dropwhile, islice, repeat, takewhile
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from nltk.lm import Vocabulary
from nltk.lm.api import LanguageModel
from nltk.probability import FreqDist

from nltk_ext.core.arrays import Bools, Floats, Ints
from nltk_ext.core.batches import in_batches
from nltk_ext.core.checks import check_iterable, non_negative, whole_number
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.core.files import StrPath
from nltk_ext.core.parallel import parallel_map
from nltk_ext.core.preparation import AS_WRITTEN
from nltk_ext.core.saving import Savable
from nltk_ext.core.table import Table
from nltk_ext.lm.arpa.comment import as_comment
from nltk_ext.lm.arpa.writer import write_arpa
from nltk_ext.lm.counting.counts import NgramCounts, NgramText
from nltk_ext.lm.counting.sentences import (
    END,
    START,
    UNK,
    Padding,
    Sentences,
    Sequences,
    batches_of,
    check_context,
    context_words,
    padded,
    read_ngrams,
    unreadable,
    word_ids,
)
from nltk_ext.lm.explanation import Figures, Step, as_table, steps_of, title
from nltk_ext.lm.pruning import pruned
from nltk_ext.lm.scoring.base import BaseScorer
from nltk_ext.lm.scoring.generation import Seed, draw_words
from nltk_ext.lm.scoring.lookup import ABSENT
from nltk_ext.lm.scoring.scorer import Scorer
lazy from nltk_ext.lm.arpa.model import ArpaModel

type Context = Iterable[str] | None
type Ngrams = Iterable[tuple[str, ...]]

_NGRAM_DEMAND = "expected n-grams, such as nltk.bigrams(words); sentences go to perplexity_sents"


class Evaluation(NamedTuple):
    """How well a model predicts a text."""

    perplexity: float
    perplexity_of_known: float  # with the unknown words left out; NaN if there are no others
    predictions: int
    unknown: int  # how many of the predictions are of unknown words


class WordScore(NamedTuple):
    """One prediction in a sentence."""

    word: str
    logscore: float  # log₂ P
    order: int  # that of the n-gram that answered
    known: bool


class Predictions(NamedTuple):
    """One item for each position in padded sentences. Sentence i starts at `offsets[i]`."""

    bits: Floats  # log₂ P
    is_predicted: Bools
    is_known: Bools
    offsets: Ints


class NgramModel(Savable, LanguageModel):
    """An NLTK language model whose probabilities are worked out ahead, and held by a `Scorer`.

    :ivar preparation: how its training text was made into words. Its files keep this.
    """

    _COLUMNS: ClassVar[str]  # those of `explain` between the n-gram and P; see `as_table`

    preparation = AS_WRITTEN
    _counts: NgramCounts
    _scorer: Scorer | None = None

    @classmethod
    def _scores_by_tables(cls) -> bool:
        """False for a user's subclass that overrides a scoring method.

        In NLTK every method gets its numbers from `logscore`, `score` and `unmasked_score`, so an
        override changes them all. For such a subclass, the methods here do the same.
        """
        return (
            cls.unmasked_score is NgramModel.unmasked_score
            and cls.score is NgramModel.score
            and cls.logscore is NgramModel.logscore
        )

    def _current(self) -> BaseScorer:
        """The probabilities for the counts and settings as they are now."""
        raise NotImplementedError

    @property
    def vocab(self) -> Vocabulary:
        """The words that the model knows, and the one that stands for all others."""
        return self._counts.vocab

    @vocab.setter
    def vocab(self, vocab: Vocabulary) -> None:
        self._counts.check_complete()
        self._counts, self._scorer = NgramCounts.of_counter(self._counts, vocab), None

    @property
    def counts(self) -> NgramCounts:
        """The n-gram counts, to be read as an `nltk.lm.NgramCounter`."""
        return self._counts

    @counts.setter
    def counts(self, counter: Any) -> None:
        self._counts.check_complete()
        self._counts, self._scorer = NgramCounts.of_counter(counter, self.vocab), None

    @property
    def padding(self) -> Padding:
        """How the training sentences were padded, and so how the `_sents` methods pad."""
        return self._current().padding

    def fit(self, text: NgramText, vocabulary_text: Iterable[str] | None = None) -> None:
        """Count sentences of n-grams, as in NLTK. Each call adds to the counts."""
        self._counts.fit(text, vocabulary_text, self.order)

    def context_counts(self, context: Context) -> FreqDist:
        """How often each word followed `context`."""
        return self._counts.table(context_words(context))  # type: ignore[no-any-return]

    def score(self, word: str, context: Context = None) -> float:
        """P(word | context). A word outside the vocabulary counts as the unknown word."""
        if type(self).unmasked_score is not NgramModel.unmasked_score:
            return super().score(word, context)  # type: ignore[no-any-return, no-untyped-call]
        scorer = self._current()
        try:
            if context is None:
                return scorer.word_probability(scorer.words[word])
            if type(context) is not tuple and type(context) is not list:
                check_context(context)
            ids = [*map(scorer.words.__getitem__, context), scorer.words[word]]
        except TypeError as error:
            raise unreadable(error) from None
        return scorer.probability(ids)

    def unmasked_score(self, word: str, context: Context = None) -> float:
        """As `score`, but a word outside the vocabulary is one that was never counted."""
        scorer, ngram = self._current(), (*context_words(context), word)
        return scorer.probability([*map(scorer.words.get, ngram, repeat(ABSENT))])

    def entropy(self, text_ngrams: Ngrams) -> float:
        """The mean of −log₂ P over n-grams.

        If the model never predicts <s>, the n-grams that end in it are skipped.
        """
        if not self._scores_by_tables():
            return super().entropy(text_ngrams)  # type: ignore[no-any-return, no-untyped-call]
        return _entropies(self._ngram_bits(text_ngrams))[0]

    def perplexity(self, text_ngrams: Ngrams) -> float:
        """2 to the power of `entropy`."""
        return _perplexity(self.entropy(text_ngrams))

    def _ngram_bits(self, ngrams: Ngrams) -> Iterator[tuple[Floats, Bools]]:
        scorer = self._current()
        check_iterable(ngrams, _NGRAM_DEMAND)
        parts = in_batches(ngrams, lambda _: 0, 4096)
        for ids, lengths in read_ngrams(parts, scorer.words, _NGRAM_DEMAND, scorer.order):
            bits, last_words = scorer.ngram_bits(ids, lengths)
            yield bits, last_words != UNK

    def logscore_sents(self, sents: Sentences, bos: bool = True, eos: bool = True) -> list[float]:
        """log₂ P of each list of words, padded as in training. </s> is counted, and <s> is not.

        :param bos: False adds no <s>, so that the words need not begin a sentence.
        :param eos: False adds no </s>, so that they need not end one.
        """
        if not self._scores_by_tables():
            batches = self._sentence_bits(sents, bos, eos)
            sums = (np.add.reduceat(bits, own.offsets[:-1]).tolist() for bits, own in batches)
            return [*chain.from_iterable(sums)]
        if type(sents) is list and len(sents) == 1 and isinstance(sents[0], list):
            return self._current().totals(sents, bos, eos)
        totals = partial(self._current().totals, bos=bos, eos=eos)
        return [*chain.from_iterable(parallel_map(totals, batches_of(sents)))]

    def word_scores(
        self, sentence: Iterable[str], bos: bool = True, eos: bool = True
    ) -> Table[WordScore]:
        """A row for each prediction that `logscore_sents` adds up, with the order that answered."""
        scorer, (words,) = self._current(), next(batches_of([sentence]))
        ((bits, sentences),) = self._sentence_bits([words], bos, eos)
        predicted, ids = scorer.predicted(sentences), sentences.ids
        written = [*dropwhile(START.__eq__, words)] if scorer.padding.left else words
        columns = bits[predicted], scorer.orders(ids)[predicted], ids[predicted] != UNK
        rows = map(WordScore, chain(written, repeat(END)), *(own.tolist() for own in columns))
        return Table(rows, WordScore._fields)

    def perplexity_sents(self, sents: Sentences) -> float:
        """The perplexity of lists of words, over the predictions that `logscore_sents` makes."""
        return self.evaluate(sents).perplexity

    def evaluate(self, sents: Sentences) -> Evaluation:
        """The perplexity of lists of words, with and without the unknown words, and their count."""
        of_all, of_known, count, unknown = _entropies(
            (batch.bits[batch.is_predicted], batch.is_known[batch.is_predicted])
            for batch in self.predictions(sents)
        )
        return Evaluation(_perplexity(of_all), _perplexity(of_known), count, unknown)

    def predictions(self, sents: Sentences) -> Iterator[Predictions]:
        """log₂ P of every word of the padded sentences, as arrays, a batch at a time."""
        scorer = self._current()
        for bits, sentences in self._sentence_bits(sents):
            ids, offsets = sentences
            yield Predictions(bits, scorer.predicted(sentences), ids != UNK, offsets)

    def _sentence_bits(
        self, sents: Sentences, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[Floats, Sequences]]:
        """Batches of padded sentences, each after the log₂ P at its positions."""
        scorer, by_tables = self._current(), self._scores_by_tables()
        bits = scorer.sentence_bits if by_tables else self._bits_by_logscore

        def score(batch: list[Any]) -> tuple[Floats, Sequences]:
            sentences = padded(batch, scorer.words, scorer.padding, bos, eos)
            return bits(sentences), sentences

        return (parallel_map if by_tables else map)(score, batches_of(sents))

    def _bits_by_logscore(self, sentences: Sequences) -> Floats:
        """As `Scorer.sentence_bits`, but with one call of `logscore` for each word."""
        scorer, (ids, offsets) = self._current(), sentences
        bits, places = np.zeros(len(ids)), np.flatnonzero(scorer.predicted(sentences))
        starts = offsets[offsets.searchsorted(places, side="right") - 1]
        for start, i in zip(np.maximum(starts, places - self.order + 1), places, strict=True):
            *context, word = (scorer.names[word] for word in ids[start : i + 1])
            bits[i] = self.logscore(word, context)  # type: ignore[no-untyped-call]
        return bits

    def generate(
        self, num_words: int = 1, text_seed: Context = None, random_seed: Seed = None
    ) -> Any:
        """Words drawn from the model's distribution: as in NLTK, one word or a list of several.

        :param text_seed: the words that come before.
        :param random_seed: a seed or a `random.Random`, to make the result repeatable.
        """
        if not self._scores_by_tables():
            return super().generate(num_words, text_seed, random_seed)  # type: ignore[no-untyped-call]
        scorer = self._current()
        drawn = draw_words(scorer, self._ids(text_seed, "text_seed"), random_seed)
        words = [scorer.names[i] for i in islice(drawn, whole_number(num_words, "num_words"))]
        return words[0] if num_words == 1 else words

    def generate_sentence(
        self, text_seed: Context = None, random_seed: Seed = None, *, max_words: int = 100
    ) -> list[str]:
        """A sentence that starts with `text_seed`, with no padding and no unknown word.

        :param max_words: stop after so many new words, if </s> has not come.
        """
        scorer = self._current()
        check_context(text_seed, "text_seed")
        seed = [] if text_seed is None else list(text_seed)
        history = self._ids([START] * scorer.padding.left + seed)
        drawn = draw_words(scorer, history, random_seed, {UNK, scorer.words[START]})
        words = takewhile(lambda word: word != END, map(scorer.names.__getitem__, drawn))
        return seed + list(islice(words, whole_number(max_words, "max_words")))

    def next_words(self, context: Context = None, k: int = 10) -> Table[tuple[str, float]]:
        """The `k` likeliest words after `context`, each with its probability."""
        scorer = self._current()
        probs = scorer.distribution(self._ids(context))
        k = min(whole_number(k, "k"), int(np.count_nonzero(probs)))
        likely = np.flatnonzero(probs >= np.partition(probs, -k)[-k if k else -1])
        rows = sorted(
            ((scorer.names[i], float(probs[i])) for i in likely), key=lambda r: (-r[1], r[0])
        )
        return Table(rows[:k], ("word", "P"))

    def _ids(self, context: Context, name: str = "a context") -> list[int]:
        check_context(context, name)
        return word_ids(self._current().words, () if context is None else context)

    def explain(self, word: str, context: Context = None) -> Table[tuple[Any, ...]]:
        """How P(word | context) came about: a row for each order, the highest first."""
        scorer = self._current()
        ids, ngram = self._asked(word, context)
        if ids[-1] in scorer.impossible:
            return self._never_predicted(ngram)
        assert isinstance(scorer, Scorer)  # a model with another kind has its own `explain`
        steps = steps_of(scorer, ids)
        rows, seen_at = self._explain(steps)
        for row, step in zip(rows, steps, strict=False):
            n = len(step.ids)
            row.update({"order": n, "n-gram": " ".join(ngram[-n:]), "P": step.probability})
        source = f"seen at order {seen_at}" if seen_at else "never seen"
        heading = f"{title(ngram, steps[0].probability)}, {source}"
        return as_table(rows, f"order, n-gram, {self._COLUMNS}, P", heading)

    def _asked(self, word: str, context: Context) -> tuple[list[int], list[str]]:
        """The ids and the names of the words that decide P(word | context)."""
        scorer, given = self._current(), [*context_words(context), word]
        ids = scorer.used(self._ids(given))
        return ids, given[-len(ids) :] if scorer.is_closed else [scorer.names[i] for i in ids]

    def _never_predicted(self, ngram: list[str]) -> Table[tuple[Any, ...]]:
        why = "never predicted" if ngram[-1] == START else "outside the closed vocabulary"
        rows = [(len(ngram), " ".join(ngram), 0.0)]
        return Table(rows, ("order", "n-gram", "P"), f"{title(ngram, 0)}, {why}")

    def _explain(self, steps: list[Step]) -> tuple[list[Figures], int]:
        """The model's own figures for each step, and the highest order that was seen."""
        raise NotImplementedError

    def as_tables(self) -> Scorer | None:
        """The probabilities and backoff weights as arrays; None if the model scores otherwise."""
        scorer = self._current()
        return scorer if isinstance(scorer, Scorer) and self._scores_by_tables() else None

    def _backoff_tables(self) -> Scorer:
        """The model in the form that ARPA files and pruning need, or the reason why it has none."""
        if (scorer := self.as_tables()) is None:
            reason = "its scores come from a subclass's own methods"
        elif scorer.order > 1 and not scorer.backoff.uses_lower:
            reason = "it never backs off to a shorter context"
        elif scorer.order > 1 and scorer.backoff.weights[-1] != 1:
            reason = "it applies α to unseen contexts too"
        else:
            return scorer
        raise InvalidValueError(
            f"ARPA cannot express this {type(self).__name__}, and it cannot be pruned: {reason}"
        )

    def save_arpa(self, path: StrPath) -> None:
        """Write the model as an ARPA file, packed if the name ends in .gz, .bz2 or .xz."""
        scorer = self._backoff_tables()
        write_arpa(scorer, path, as_comment(self.preparation, scorer.names))

    def prune(self, size: int | None = None, *, threshold: float | None = None) -> ArpaModel:
        """A new model without the n-grams that matter least, by Stolcke's relative entropy.

        :param size: keep at most so many n-grams, of all orders together. All the words stay.
        :param threshold: or drop those whose loss would raise perplexity by less than this share.
        """
        if (size is None) == (threshold is None):
            raise InvalidValueError("give prune either a size or a threshold")
        size = None if size is None else whole_number(size, "size")
        threshold = None if threshold is None else non_negative(threshold, "threshold")
        scorer = self._backoff_tables()
        trie, probs = pruned(scorer, size, threshold)
        model = ArpaModel.of_probabilities(trie, probs, scorer, self.vocab)
        model.preparation = self.preparation
        return model

    def __copy__(self) -> Self:
        """A model that can be changed without changing this one."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _counts=copy.copy(self._counts))
        return twin

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of order {self.order} with {len(self.vocab)} words>"


def _entropies(batches: Iterable[tuple[Floats, Bools]]) -> tuple[float, float, int, int]:
    """The entropy of all words and of the known ones, and how many are predicted and unknown.

    Each batch has the log₂ P of some predictions, and whether their words are known.
    """
    of_all, of_known, predictions, known = [], [], 0, 0
    for bits, is_known in batches:
        of_all.append(bits.sum())
        of_known.append(bits[is_known].sum())
        predictions, known = predictions + len(bits), known + int(np.count_nonzero(is_known))
    if not predictions:
        raise InvalidValueError(
            "there is nothing to score: the text is empty, or a used-up iterator"
        )
    entropy_of_known = -math.fsum(of_known) / known if known else math.nan
    return -math.fsum(of_all) / predictions, entropy_of_known, predictions, predictions - known


def _perplexity(entropy: float) -> float:
    return math.inf if entropy >= 1024 else float(2**entropy)
