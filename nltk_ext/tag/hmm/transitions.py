"""A language model over tags, laid out for Viterbi."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nltk_ext.core.arrays import Floats
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.lm.base import NgramModel
from nltk_ext.lm.counting.sentences import END, ONE_EACH, START, UNK
from nltk_ext.lm.scoring.scorer import Scorer
from nltk_ext.tag.decoding.viterbi import NO_TAG, key_of
from nltk_ext.tag.decoding.weights import Weights
from nltk_ext.tag.hmm.tag_model import spelt

_ALMOST_ZERO = 1e-300  # so that a sentence with no possible path still has a best one
_FOREIGN = -2


def checked_scorer(model: Any) -> Scorer:
    """The probabilities of a language model that an HMM can use."""
    if not isinstance(model, NgramModel) or not model._scores_by_tables():
        raise InvalidTypeError(f"transitions must be a model of nltk_ext.lm, not {describe(model)}")
    scorer = model._current()
    if scorer.order not in (2, 3):
        raise InvalidValueError(f"an HMM's order is 2 or 3, not {scorer.order}")
    if scorer.padding != ONE_EACH:
        raise InvalidValueError("make the transitions with train, because fit pads in another way")
    return scorer


def laid_out(scorer: Scorer, tags: Sequence[str]) -> tuple[Floats, Weights]:
    """A weight for each tag and the boundary, and the weights of pairs and triples.

    Along a path they sum to log P(tags) and a constant. A backoff model has log P(c | a, b) =
    log P(c) + log α(b) + log α(a, b), with a correction for each n-gram that was seen. Each α is
    charged to the tag that ends its context, so only what was seen needs a place in the table.
    """
    trie, order, (probs, alphas, uses_lower) = scorer.trie, scorer.order, scorer.backoff
    log_probs, log_alphas = (np.log(np.maximum(own, _ALMOST_ZERO)) for own in (probs, alphas))
    words = np.array([scorer.words[spelt(tag)] for tag in tags] + [scorer.words[END]])
    if UNK in words and trie.counts[0][UNK]:
        raise InvalidValueError(f"the transitions lack the tag {tags[int(words.argmin())]!r}")
    tag_of = np.full(len(scorer.words), _FOREIGN)
    tag_of[words], tag_of[scorer.words[START]], tag_of[UNK] = range(len(words)), len(tags), _FOREIGN
    singles = log_probs[words] * uses_lower + log_alphas[words] * (uses_lower or order == 2)
    keys, values = [], []
    for n, suffixes in zip(range(2, order + 1), trie.suffixes(), strict=False):
        nodes = trie.nodes(n)
        ngrams = tag_of[trie.rows(nodes, n)]
        weights = log_probs[nodes] - log_alphas[trie.parents(nodes)]
        weights -= log_probs[suffixes] * uses_lower
        if n < order:  # without backing off, only a sentence's first tag has so short a context
            weights *= uses_lower | (ngrams[:, 0] == len(tags))
            weights += (log_alphas[nodes] - log_alphas[-1]) * (ngrams[:, -1] != len(tags))
        kept = (ngrams != _FOREIGN).all(axis=1)
        keys.append(key_of(*[NO_TAG] * (3 - n), *ngrams[kept].T))
        values.append(weights[kept])
    return singles, Weights.of(np.concatenate(keys), np.concatenate(values))
