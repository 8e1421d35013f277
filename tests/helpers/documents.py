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
