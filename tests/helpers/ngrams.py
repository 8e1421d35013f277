"""Generated text, and the counts of its n-grams."""

import random

from nltk import ConditionalFreqDist, ngrams


def counts_by_history(words, order):
    return ConditionalFreqDist((gram[:-1], gram[-1]) for gram in ngrams(words, order))


def zipf_text(seed, length, vocabulary):
    weights = [1 / rank for rank in range(1, vocabulary + 1)]
    return random.Random(seed).choices(range(vocabulary), weights, k=length)
