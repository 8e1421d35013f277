"""The language models, and sentences to try them on."""

import random

import nltk.lm
import pytest
from nltk.lm.preprocessing import padded_everygram_pipeline

from nltk_ext.lm import (
    MLE,
    AbsoluteDiscountingInterpolated,
    JelinekMercer,
    KatzBackoff,
    KneserNeyInterpolated,
    Laplace,
    Lidstone,
    ModifiedKneserNey,
    StupidBackoff,
    WittenBellInterpolated,
)

BACKING_OFF = [
    KatzBackoff,
    JelinekMercer,
    WittenBellInterpolated,
    AbsoluteDiscountingInterpolated,
    KneserNeyInterpolated,
    ModifiedKneserNey,
]
PROPER = [Laplace, Lidstone, *BACKING_OFF]
ALL = [MLE, StupidBackoff, *PROPER]
each_model = pytest.mark.parametrize("model", ALL)


def random_sents(seed, count, words=12, length=8):
    rng = random.Random(seed)
    return [
        [f"w{int(words * rng.random() ** 3)}" for _ in range(rng.randrange(length))]
        for _ in range(count)
    ] + [["w0"]]


def contexts_for(sents, order):
    """Some of each length that were seen, and some that were not."""
    rng, found = random.Random(0), {()}
    words = [word for sentence in sents for word in sentence]
    for sentence in sents[:4]:
        found.update(nltk.everygrams(["<s>", *sentence], max_len=order - 1) if order > 1 else ())
    found.update(tuple(rng.choices([*words, "<UNK>"], k=n)) for n in range(order) for _ in range(3))
    return sorted(found)


def untrained(model, order, **settings):
    return model(order=order, **({"gamma": 0.3} if model is Lidstone else {}) | settings)


def fitted(model, order, sents, **settings):
    lm = untrained(model, order, **settings)
    lm.fit(*padded_everygram_pipeline(order, sents))
    return lm
