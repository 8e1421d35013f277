"""Training the HMM's P(tag | the tags before), which is a language model over tags."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from nltk.probability import ProbDistI

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.checks import whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.lexicon.tagged import TaggedText
from nltk_ext.lm import JelinekMercer
from nltk_ext.lm.base import NgramModel
from nltk_ext.lm.counted import CountedModel
from nltk_ext.lm.counting.levels import Level
from nltk_ext.lm.counting.sentences import END, START
from nltk_ext.probability import em, formulas, safeguards
from nltk_ext.probability.counts import freqdist_of

type Estimator = Callable[..., ProbDistI]

_SAMPLE = 3000  # tokens, which are plenty to estimate the λs
_RESERVED = ("<UNK>", START, END)


def escaped(tag: str) -> str:
    """A tag as the language model has it: after a backslash if it looks like one of its symbols."""
    return "\\" + tag if tag.lstrip("\\") in _RESERVED else tag


def _checked_estimator(estimator: Any, name: str) -> Any:
    is_model = isinstance(estimator, type) and issubclass(estimator, NgramModel)
    if is_model or not callable(estimator):
        raise InvalidTypeError(
            f"{name} must make a ProbDistI from a FreqDist and bins, as KatzProbDist does, but is "
            f"{describe(estimator)}; a language model's class is given as smoothing"
        )
    return estimator


class EstimatedModel(CountedModel):
    """A language model in which a `ProbDistI` estimator smooths the counts of each context.

    The probability that it leaves for unseen words is divided as in the model one order lower.
    """

    _SETTINGS: ClassVar = {"estimator": _checked_estimator}

    def __init__(self, order: int, estimator: Estimator) -> None:
        super().__init__(order)
        self.estimator = estimator

    def _smooth(self, level: Level, lower: Floats, parameters: Floats) -> tuple[Floats, Floats]:
        seen = level.kept > 0
        probs, counts = np.zeros(len(seen)), level.kept[seen].astype(np.int64).tolist()
        starts = np.flatnonzero(np.diff(level.context[seen], prepend=-1, append=-1)).tolist()
        probs[seen] = [
            prob
            for start, end in pairwise(starts)
            for prob in self._estimates(counts[start:end], level.predictable)
        ]
        if not ((probs >= 0) & (probs <= 1)).all():
            raise InvalidValueError("the estimator gave a probability outside 0 to 1")
        shorter = lower[level.suffix] if level.n > 1 else np.full(len(seen), 1 / level.predictable)
        freed = np.maximum(1 - level.per_context(probs), 0)
        room = np.maximum(1 - level.per_context(shorter * seen), 0)
        divisor, left_over = safeguards.left_over_mass(1.0, freed, room > 0, extra=0)
        alpha = formulas.katz_alpha(left_over, np.where(room > 0, room, 1))
        divisor[divisor == 0] = 1
        return np.where(seen, probs / divisor[level.context], alpha[level.context] * shorter), alpha

    def _estimates(self, counts: list[int], bins: int) -> list[float]:
        dist = self.estimator(freqdist_of(range(len(counts)), counts), bins)
        if not isinstance(dist, ProbDistI):
            raise InvalidTypeError(f"estimator must return a ProbDistI, not {describe(dist)}")
        return [dist.prob(sample) for sample in range(len(counts))]


def tag_model(
    text: TaggedText, order: int, smoothing: Any = None, estimator: Any = None
) -> CountedModel:
    """A language model of the text's tags. The parameters are those of `HMMTagger.train`."""
    if whole_number(order, "order") not in (2, 3):
        raise InvalidValueError(f"an HMM's order is 2 or 3, not {order!r}")
    names = np.array([*map(escaped, text.tags)], object)
    tags, order = names[text.pair_tags][text.tokens], int(order)
    sentences = (tags[start:end].tolist() for start, end in pairwise(text.offsets.tolist()))
    if smoothing is None and estimator is None:
        model = JelinekMercer.train(sentences, order, lambdas=[1 / order] * order)
        unigram_probs = np.array([*map(model.score, [START, END, *names])])
        model.lambdas = _deleted_interpolation(text, order, unigram_probs)
        return model
    if smoothing is None:
        return EstimatedModel.train(sentences, order, estimator=estimator)
    if estimator is not None:
        raise InvalidValueError("give smoothing or estimator, not both")
    if not (isinstance(smoothing, type) and issubclass(smoothing, CountedModel)):
        raise InvalidTypeError(
            "smoothing must be a class of nltk_ext.lm, such as KatzBackoff, not "
            f"{describe(smoothing)}; a ProbDistI class is given as estimator"
        )
    return smoothing.train(sentences, order)


def _deleted_interpolation(text: TaggedText, order: int, unigram_probs: Floats) -> list[float]:
    """The λs, the highest order's first, that best predict each tag when it is left out.

    :param unigram_probs: P(<s>), P(</s>), and then P(tag) for each tag of the text.
    """
    base = len(unigram_probs)
    ngrams, counts = _ngram_counts(text, order, base)
    tokens, sample, times = counts.sum(), np.arange(len(counts)), counts
    if len(counts) > _SAMPLE:
        evenly_spaced = (np.arange(_SAMPLE) + 0.5) * tokens / _SAMPLE
        sample, times = np.unique(counts.cumsum().searchsorted(evenly_spaced), return_counts=True)

    def others(keys: Ints) -> Any:
        """For each sampled token, how many other tokens have the same key."""
        groups = np.unique(keys, return_inverse=True)[1]
        return np.bincount(groups, counts)[groups[sample]] - 1

    # A tag that was seen only once keeps its probability, since nothing could stand in for it.
    seen = others(ngrams % base)
    unigrams = unigram_probs[ngrams[sample] % base] * np.where(seen, 1 - 1 / (seen + 1), 1)
    probs, buckets = [], []
    for n in range(2, order + 1):
        suffixes = ngrams if n == order else ngrams % base**n
        totals, is_whole = others(suffixes // base), suffixes[sample] < base**n
        probs.append(others(suffixes) / np.maximum(totals, 1))
        buckets.append(np.where((totals > 0) & is_whole, 0, -1))  # -1: this order has no estimate
    # Each order has a share of what the orders above it leave, and the unigrams have the rest.
    rising = em.nested_em_weights(unigrams, probs, buckets, times.astype(float), 1)
    shares = np.append(rising[::-1], 1)
    lambdas = shares * np.append(1, np.cumprod(1 - shares[:-1]))
    # One more token for each order, or else a tiny corpus would teach that context is useless.
    return ((lambdas * tokens + 1) / (tokens + order)).tolist()  # type: ignore[no-any-return]


def _ngram_counts(text: TaggedText, order: int, base: int) -> tuple[Ints, Ints]:
    """Each n-gram that ends in a tag or </s>, as a number in `base`, and its count.

    The digit of <s> is 0, that of </s> is 1, and the tags follow. The trigram of a sentence's
    first tag has nothing before <s>, and starts with the digit `base`.
    """
    c = np.insert(text.pair_tags[text.tokens] + 2, text.offsets[1:], 1)
    b = np.append(0, np.where(c == 1, 0, c)[:-1])
    a = np.where(b == 0, base, np.roll(b, 1)) if order == 3 else 0
    return np.unique((a * base + b) * base + c, return_counts=True)
