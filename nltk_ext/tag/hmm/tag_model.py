"""Training the HMM's P(tag | the tags before), which is a language model over tags."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from nltk.lm import Vocabulary
from nltk.probability import ProbDistI

from nltk_ext.core.arrays import Floats
from nltk_ext.core.checks import whole_number
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.lexicon.tagged import TaggedText
from nltk_ext.lm import JelinekMercer
from nltk_ext.lm.base import NgramModel
from nltk_ext.lm.counted import CountedModel
from nltk_ext.lm.counting.counts import NgramCounts
from nltk_ext.lm.counting.levels import Level
from nltk_ext.lm.counting.sentences import END, START, Words
from nltk_ext.lm.counting.trie import count_windows
from nltk_ext.lm.jelinek_mercer import _training_events
from nltk_ext.lm.scoring.lookup import BREAK
from nltk_ext.lm.tuning import Events
from nltk_ext.probability import formulas, safeguards
from nltk_ext.probability.counts import freqdist_of

Estimator = Callable[..., ProbDistI]

_SAMPLE = 3000  # tokens, which are plenty to estimate two numbers
_RESERVED = ("<UNK>", START, END)


def spelt(tag: str) -> str:
    """A tag as the language model has it: with a backslash if it could be taken for a pad."""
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
    """An estimator smooths each context. What it leaves to the unseen follows the order below."""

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
    model = _untrained(order, smoothing, estimator)
    model._become(_tag_counts(text, model.order))
    if smoothing is None and isinstance(model, JelinekMercer):
        model.lambdas = _deleted_interpolation(model)
    return model


def _untrained(order: int, smoothing: Any, estimator: Any) -> CountedModel:
    if whole_number(order, "order") not in (2, 3):
        raise InvalidValueError(f"an HMM's order is 2 or 3, not {order!r}")
    if estimator is not None:
        if smoothing is not None:
            raise InvalidValueError("give smoothing or estimator, not both")
        return EstimatedModel(order, estimator)
    model = JelinekMercer if smoothing is None else smoothing
    if not (isinstance(model, type) and issubclass(model, CountedModel)):
        raise InvalidTypeError(
            "smoothing must be a class of nltk_ext.lm, such as KatzBackoff, not "
            f"{describe(smoothing)}; a ProbDistI class is given as estimator"
        )
    return model._for_training(order, {})


def _tag_counts(text: TaggedText, order: int) -> NgramCounts:
    """What a language model's `train` would count in the text's tags, without making strings."""
    words = Words.of([*_RESERVED, *map(spelt, text.tags)])
    pads = 3 * np.arange(len(text.offsets))  # <s>, </s> and a break for each sentence before
    ends = text.offsets + pads
    ids = np.full(ends[-1], BREAK)
    ids[ends[:-1]], ids[ends[1:] - 2] = words[START], words[END]
    places = np.arange(1, len(text.tokens) + 1) + np.repeat(pads[:-1], np.diff(text.offsets))
    ids[places] = (text.pair_tags + len(_RESERVED))[text.tokens]
    trie = count_windows(ids, len(words), order)
    vocab = Vocabulary(dict(zip(list(words)[1:], trie.counts[0][1:].tolist(), strict=True)))
    return NgramCounts.of_trie(trie, words, vocab, is_padded=True)


def _deleted_interpolation(model: JelinekMercer) -> list[float]:
    """The λs that the model would find by leaving each n-gram out, from a sample of those."""
    levels = model._levels()[1]
    events, counts = _training_events(levels)
    tokens = counts.sum()
    if len(counts) > _SAMPLE:  # evenly spaced tokens
        chosen = counts.cumsum().searchsorted((np.arange(_SAMPLE) + 0.5) * tokens / _SAMPLE)
        chosen, times = np.unique(chosen, return_counts=True)
        contexts, ngrams = ([own[chosen] for own in lists] for lists in events[1:])
        events, counts = Events(events.words[chosen], contexts, ngrams), times.astype(float)
    shares = model._shares(levels, events, counts, left_out=1)[::-1, 0]
    lambdas = shares * np.append(1, np.cumprod(1 - shares[:-1]))
    # One more token for each order, or else a tiny corpus would teach that context is useless.
    return ((lambdas * tokens + 1) / (tokens + len(lambdas))).tolist()  # type: ignore[no-any-return]
