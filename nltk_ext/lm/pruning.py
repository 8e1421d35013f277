"""Relative entropy pruning (Stolcke 1998), which drops the n-grams that a model misses least.

Without the n-gram hw, the model backs off for w after h, and α(h) changes so that P(· | h) still
sums to 1. The loss is the relative entropy between the model and the changed one:

    D = P(h) Σ_v P(v | h) log(P(v | h) / P'(v | h))

Each n-gram's loss is worked out as if it were the only one to go.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from nltk_ext.core.arrays import Bools, Floats, Ints, sums_by
from nltk_ext.core.errors import InvalidValueError
from nltk_ext.lm.counting.levels import links_of
from nltk_ext.lm.counting.sentences import END
from nltk_ext.lm.counting.trie import Trie
from nltk_ext.lm.progress import progress_if_large
from nltk_ext.lm.scoring.scorer import Scorer
from nltk_ext.probability.formulas import katz_alpha

_ROUNDING = 1e-14  # a mass that was found by subtracting from 1 is taken to be at least this
_STEPS = 3  # words; after so many, P(h) hardly changes
_TINY = 1e-300  # in place of a probability of 0, which has no logarithm


class _Order(NamedTuple):
    """The n-grams hw of one order from 2."""

    p: Floats  # P(w | h)
    p_lower: Floats  # P(w | h')
    context: Ints  # the index of h in the order below
    suffix: Ints  # the index of h'w there
    left: Floats  # for each context, 1 − Σ P(w | h) over its n-grams
    lower_left: Floats  # the same for P(w | h')


def _orders(trie: Trie, probs: Floats) -> list[_Order]:
    orders = []
    for n, context, suffix in zip(
        range(1, trie.depth + 1), *links_of(trie, trie.depth), strict=True
    ):
        if n > 1:
            p, below = probs[trie.nodes(n)], probs[trie.nodes(n - 1)]
            left, lower_left = (
                np.maximum(1 - sums_by(context, own, len(below)), _ROUNDING)
                for own in (p, below[suffix])
            )
            orders.append(_Order(p, below[suffix], context, suffix, left, lower_left))
    return orders


def backoff_weights(trie: Trie, probs: Floats) -> Floats:
    """The α of each context that makes its probabilities sum to 1, and last 1 for any other."""
    alphas = [katz_alpha(order.left, order.lower_left) for order in _orders(trie, probs)]
    return np.concatenate([*alphas, [1.0]])


def _loss(order: _Order, p_history: Floats) -> Floats:
    """D for each n-gram. Only w, and the words that h backs off for, change their probability."""
    p, p_lower, h = np.maximum(order.p, _TINY), np.maximum(order.p_lower, _TINY), order.context
    left, lower_left = order.left[h], order.lower_left[h]
    alpha, new_alpha = katz_alpha(left, lower_left), katz_alpha(left + p, lower_left + p_lower)
    of_w = p * (np.log(p / new_alpha) - np.log(p_lower))
    loss: Floats = p_history[h] * (of_w + left * np.log(alpha / new_alpha))
    return np.maximum(loss, 0)


def _history_probabilities(
    scorer: Scorer, trie: Trie, p_word: Floats, orders: list[_Order]
) -> list[Floats]:
    """P(h) for the contexts of each order: how often the model's own text would end in h.

    Stolcke has P(xy) = P(x) P(y | x). But Kneser-Ney's lower orders do not tell how common a word
    is, and with that estimate it prunes badly (Chelba et al. 2010). So that is only the start, from
    which the model is run on for a few words.
    """
    start, end = scorer.never_predicted, scorer.words[END]
    p_history = [p_word.copy()]
    if start >= 0:  # sentences start as often as they end
        p_history[0][start] = p_word[end]
    for order in orders[:-1]:
        p_history.append(p_history[-1][order.context] * order.p)
    if start < 0 or not end or not orders:  # nothing tells how one sentence follows another
        return p_history
    goes_on = [trie.words(trie.nodes(n)) != end for n in range(1, trie.depth)]
    for _ in range(_STEPS):
        p_history = _a_word_later([*map(np.multiply, p_history, goes_on)], p_word, orders)
        p_history[0][start] = p_history[0][end]
    return p_history


def _a_word_later(p_history: list[Floats], p_word: Floats, orders: list[_Order]) -> list[Floats]:
    """The probability that the text ends in each context, once the model has added one word."""
    later: list[Floats] = []
    # From the order above. For each context: the mass of the histories that a longer context takes,
    # less what backs off from there. For each n-gram: what a longer n-gram changes in its own mass.
    taken: Any = 0
    changed: Any = 0
    for i, order in reversed([*enumerate(orders)]):
        reaching = p_history[i] - taken
        backing_off = reaching * katz_alpha(order.left, order.lower_left)
        later.append(reaching[order.context] * order.p + changed)
        changed = later[-1] - backing_off[order.context] * order.p_lower
        changed, staying = sums_by(order.suffix, changed, len(reaching)), p_history[i] - backing_off
        taken = (
            sums_by(orders[i - 1].suffix, staying, len(p_history[i - 1])) if i else staying.sum()
        )
    later.append((p_history[0].sum() - taken) * p_word + changed)
    return later[:0:-1]


def _worth(order: _Order, loss: Floats, worth_below: Floats) -> Floats:
    """The loss with two corrections, which lower perplexity on new text at a given size.

    An n-gram that is less likely than backing off would make it has mostly been discounted too far,
    as by Katz, so its loss is halved. One that keeps a less useful context takes the room of two,
    so it gets the mean of the two.
    """
    backed_off = katz_alpha(order.left, order.lower_left)[order.context] * order.p_lower
    loss = np.where(order.p < backed_off, loss / 2, loss)
    return np.minimum(loss, (loss + worth_below[order.context]) / 2)


def _losses(scorer: Scorer, trie: Trie, probs: Floats, for_size: bool) -> Floats:
    """The loss for each node. An n-gram must stay while a longer one starts or ends with it.

    :param for_size: rank the n-grams by `_worth` instead.
    """
    losses = [np.full(trie.starts[1], math.inf)]
    with progress_if_large("pruning", len(trie.keys)) as advance:
        orders = _orders(trie, probs)
        p_history = _history_probabilities(scorer, trie, probs[trie.nodes(1)], orders)
        for order, own in zip(orders, p_history, strict=False):
            loss = _loss(order, own)
            losses.append(_worth(order, loss, losses[-1]) if for_size else loss)
            advance(len(order.p))
    for order, own, below in zip(orders[:0:-1], losses[:1:-1], losses[-2:0:-1], strict=True):
        np.maximum.at(below, order.context, own)
        np.maximum.at(below, order.suffix, own)
    return np.concatenate(losses)


def _highest(losses: Floats, size: int) -> Bools:
    """The `size` highest. Of equal ones the earlier are taken, so an n-gram's parts come first."""
    if size >= len(losses):
        return np.ones(len(losses), bool)
    bound = np.partition(losses, -size)[-size]
    kept: Bools = losses > bound
    kept[np.flatnonzero(losses == bound)[: size - np.count_nonzero(kept)]] = True
    return kept


def pruned(scorer: Scorer, size: int | None, threshold: float | None) -> tuple[Trie, Floats]:
    """The n-grams that stay and their probabilities, for a `size` or else for a `threshold`."""
    if size is not None and size < len(scorer.words):
        raise InvalidValueError(
            f"size must be at least {len(scorer.words):,}, since the model keeps all its words; "
            "for fewer words, train with unk_cutoff"
        )
    trie = scorer.trie.up_to(scorer.order)
    probs = scorer.backoff.probs[: len(trie.keys)]
    probs = probs * (trie.words(slice(None)) != scorer.never_predicted)
    probs[trie.nodes(1)] /= probs[trie.nodes(1)].sum()  # some toolkits give a share to <s>
    losses = _losses(scorer, trie, probs, for_size=size is not None)
    # Perplexity is e to the power of the entropy, so a loss of D raises it by the share e^D − 1.
    kept = losses >= math.log1p(threshold or 0) if size is None else _highest(losses, size)
    return trie.only(kept), probs[kept]
