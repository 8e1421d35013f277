"""The HMM's transition probabilities, as weights that Viterbi's algorithm can look up.

A table of P(c | a, b) for all triples would be too large for a big tagset. But if training saw
neither (a, b, c) nor (b, c), a smoothed model backs off twice, with the weights α:

    log P(c | a, b) = log P(c) + log α(b) + log α(a, b)

So each tag gets a weight, and each bigram and trigram that was seen gets a correction to this sum.
Each α is counted one step early, in the weight of the tag or bigram that is its context. That
saves a look-up, and the weights along any path still add up to log P(tags) and a constant.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nltk_ext.core.arrays import Floats, Ints
from nltk_ext.core.errors import InvalidTypeError, InvalidValueError, describe
from nltk_ext.lm.base import NgramModel
from nltk_ext.lm.counting.sentences import END, ONE_EACH, START, UNK
from nltk_ext.lm.scoring.scorer import Scorer
from nltk_ext.tag.decoding.viterbi import NO_TAG, ngram_key
from nltk_ext.tag.hmm.tag_model import escaped

_ALMOST_ZERO = 1e-300  # in place of 0, so that a sentence with no possible path has a best one
_NOT_IN_LEXICON = -2


def transition_weights(model: NgramModel, tags: Sequence[str]) -> tuple[Ints, Floats]:
    """The `ngram_key` and the weight of each n-gram of `tags`, the unigrams first.

    The id after the last tag's is the boundary, which stands for both <s> and </s>.
    """
    scorer, boundary = _checked_scorer(model), len(tags)
    trie, order, (probs, alphas, backs_off) = scorer.trie, scorer.order, scorer.backoff
    log_probs, log_alphas = (np.log(np.maximum(array, _ALMOST_ZERO)) for array in (probs, alphas))
    # The language model numbers the tags in its own way, as its words.
    words = np.array([scorer.words[escaped(tag)] for tag in tags] + [scorer.words[END]])
    if UNK in words and trie.counts[0][UNK]:
        raise InvalidValueError(f"the transitions lack the tag {tags[int(words.argmin())]!r}")
    tag_of = np.full(len(scorer.words), _NOT_IN_LEXICON)
    tag_of[words] = range(len(words))
    tag_of[scorer.words[START]], tag_of[UNK] = boundary, _NOT_IN_LEXICON

    # A model such as Laplace does not back off. Its α is itself the P of an unseen n-gram.
    keys = [ngram_key(NO_TAG, NO_TAG, np.arange(len(words)))]
    log_lower_probs = log_probs if backs_off else np.zeros(len(log_probs))
    values = [log_lower_probs[words] + (log_alphas[words] if backs_off or order == 2 else 0)]
    log_alpha_of_unseen_context = log_alphas[-1]
    for n, suffixes in zip(range(2, order + 1), trie.suffixes(), strict=False):
        nodes = trie.nodes(n)
        ngrams = tag_of[trie.rows(nodes, n)]
        weights = log_probs[nodes] - log_alphas[trie.parents(nodes)] - log_lower_probs[suffixes]
        if n < order:
            if not backs_off:  # then only a sentence's first tag has so short a context
                weights[ngrams[:, 0] != boundary] = 0
            is_context = ngrams[:, -1] != boundary  # of the next tag
            weights[is_context] += log_alphas[nodes][is_context] - log_alpha_of_unseen_context
        kept = (ngrams != _NOT_IN_LEXICON).all(axis=1)
        keys.append(ngram_key(*[NO_TAG] * (3 - n), *ngrams[kept].T))
        values.append(weights[kept])
    return np.concatenate(keys), np.concatenate(values)


def _checked_scorer(model: Any) -> Scorer:
    """The tables of a language model, which must be one that an HMM can use."""
    scorer = model.as_tables() if isinstance(model, NgramModel) else None
    if scorer is None:
        raise InvalidTypeError(f"transitions must be a model of nltk_ext.lm, not {describe(model)}")
    if scorer.order not in (2, 3):
        raise InvalidValueError(f"an HMM's order is 2 or 3, not {scorer.order}")
    if scorer.padding != ONE_EACH:
        raise InvalidValueError("make the transitions with train, because fit pads in another way")
    return scorer
