"""Labelled documents of each kind."""

import random
from collections import Counter

import pytest

each_kind = pytest.mark.parametrize("as_kind", [str, str.split, lambda text: Counter(text.split())])
CHINA = [
    ("Chinese Beijing Chinese", "china"),
    ("Chinese Chinese Shanghai", "china"),
    ("Chinese Macao", "china"),
    ("Tokyo Japan Chinese", "other"),
]
QUESTION = "Chinese Chinese Chinese Tokyo Japan"


def random_documents(seed, count, vocabulary, labels, length):
    rng = random.Random(seed)
    return [
        ([f"w{rng.randrange(vocabulary)}" for _ in range(rng.randrange(length))], i % labels)
        for i in range(count)
    ]


def topical_texts(seed, count, labels, topical=0.3):
    """Texts in which a share of the words are their label's own. Lower labels are commoner."""
    rng, letters = random.Random(seed), random.Random(0)
    words = ["".join(letters.choices("abcdefgh", k=letters.randrange(2, 7))) for _ in range(200)]

    def text(label):
        own = words[label * 20 : label * 20 + 20]
        size = rng.randrange(3, 12)
        return " ".join(rng.choice(own if rng.random() < topical else words) for _ in range(size))

    chosen = rng.choices(range(labels), [1 / (i + 1) for i in range(labels)], k=count)
    return [(text(label), label) for label in chosen]
