"""Drawing words from a model."""

import random
from collections.abc import Collection, Iterator

import numpy as np

from nltk_ext.core.errors import InvalidValueError
from nltk_ext.lm.counting.sentences import END
from nltk_ext.lm.scoring.base import BaseScorer

type Seed = random.Random | int | float | str | bytes | None


def draw_words(
    scorer: BaseScorer, history: list[int], seed: Seed, avoided: Collection[int] = ()
) -> Iterator[int]:
    """An endless stream of word ids. An `avoided` one is drawn only if no other is possible."""
    seed = seed.item() if isinstance(seed, np.number) else seed
    generator = seed if isinstance(seed, random.Random) else random.Random(seed)
    while True:
        history = history[max(len(history) - scorer.order + 1, 0) :]
        word = _draw(scorer, history, generator, list(avoided))
        yield word
        starts_anew = scorer.never_predicted >= 0 and word == scorer.words.get(END)
        history = [scorer.never_predicted] if starts_anew else [*history, word]


def _draw(
    scorer: BaseScorer, context: list[int], generator: random.Random, avoided: list[int]
) -> int:
    # As in NLTK, MLE shortens a context that it never saw, and the words are taken in sorted
    # order. So a seed gives the same words as there.
    for start in range(len(context) + 1):
        words, probs = scorer.choices(context[start:])
        if avoided and (others := probs * ~np.isin(words, avoided, kind="sort")).any():
            probs = others
        if len(bounds := probs.cumsum()) and bounds[-1]:
            place = bounds.searchsorted(bounds[-1] * generator.random(), side="right")
            return int(words[place if place < len(words) else bounds.argmax()])
    raise InvalidValueError("the model has no words to choose from after this context")
