"""Finding out how the sentences behind the n-grams given to `fit` were padded."""

from itertools import pairwise

import numpy as np

from nltk_ext.lm.counting.sentences import END, START, Padding, Words
from nltk_ext.lm.counting.trie import Trie


def shared_padding(trie: Trie, words: Words, sentences: int) -> Padding:
    """The longest runs of <s> and of </s> that most of the `sentences` have."""
    left, right = (
        _shared_run(_occurrences(trie, words[pad], pad == START), sentences) if pad in words else 0
        for pad in (START, END)
    )
    return Padding(left, right, predicts_start=True)


def _shared_run(occurrences: list[int], sentences: int) -> int:
    # A run of n or more pads contains n in a row once more often than it contains n + 1 in a row.
    # So the differences count the runs of at least 1 pad, at least 2, and so on.
    runs = [own - longer for own, longer in pairwise([*occurrences, 0])]
    # `sentences` is too low if `fit` got all the n-grams in one list, so compare with runs[0] too.
    shared = [n for n, own in enumerate(runs, 1) if 2 * own > sentences and 2 * own >= runs[0]]
    return max(shared, default=0)


def _occurrences(trie: Trie, pad: int, is_left: bool) -> list[int]:
    """How often the pad occurs once, twice in a row, and so on."""
    found = []
    for n in range(1, trie.depth + 1):
        if (node := trie.node([pad] * n)) < 0:
            break
        count = int(trie.counts[n - 1][node - trie.starts[n - 1]])
        found.append(count or _in_longer_ngrams(trie, pad, n, is_left))
    return found


def _in_longer_ngrams(trie: Trie, pad: int, n: int, is_left: bool) -> int:
    """For `fit` without the lower orders: how many of its n-grams start, or end, with n pads."""
    order = max(range(n, trie.depth + 1), key=lambda own: int(trie.counts[own - 1].sum()))
    rows = trie.rows(trie.nodes(order), order)
    edge = rows[:, :n] if is_left else rows[:, -n:]
    return int(trie.counts[order - 1][(edge == pad).all(axis=1)].sum(dtype=np.int64))
