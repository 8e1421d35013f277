"""A generated language with a large tagset, rich inflection and many rare words."""

import random
from itertools import accumulate, product

_SYLLABLES = [*map("".join, product("bdfghklmnprstvz", "aeiou"))]
_CLASSES, _DECLENSIONS, _ENDINGS, _STEMS = 10, 3, 900, 200_000


def _zipf(count):
    return [*accumulate(1 / rank for rank in range(1, count + 1))]


def _stem(number):
    rest, last = divmod(number, len(_SYLLABLES))
    return (_stem(rest) if rest else "") + _SYLLABLES[last]


def inflected_sentences(words, tags=1500, seed=0):
    """Tagged sentences with about so many words. Each seed gives new text in the same language.

    A tag is a class and a form. A word mostly agrees in form with the one before it, and each
    ending is shared by several tags.
    """
    rng, forms = random.Random("the language"), range(tags // _CLASSES)
    shared = ["".join(rng.choices(_SYLLABLES, k=rng.randint(1, 2))) for _ in range(_ENDINGS)]
    endings = [rng.choices(shared, k=_DECLENSIONS) for _ in range(tags)]
    names = [f"C{kind}.{form}" for kind in range(_CLASSES) for form in forms]
    stem_odds, form_odds = _zipf(_STEMS // _CLASSES), _zipf(len(forms))
    rng, sentences, pairs = random.Random(seed), [], {}
    while words > 0:
        kind, form, sentence = rng.randrange(_CLASSES), None, []
        for stem in rng.choices(range(len(stem_odds)), cum_weights=stem_odds, k=rng.randint(5, 30)):
            kind = (kind + rng.choice((1, 1, 1, 2, 5))) % _CLASSES
            if form is None or rng.random() < 0.3:
                [form] = rng.choices(forms, cum_weights=form_odds)
            tag = kind * len(forms) + form
            pair = _stem(stem * _CLASSES + kind) + endings[tag][stem % _DECLENSIONS], names[tag]
            sentence.append(pairs.setdefault(pair, pair))
        sentences.append(sentence)
        words -= len(sentence)
    return sentences


def new_words(count, seed=0):
    """Words that all differ, and that no lexicon has."""
    rng = random.Random(seed)
    return (f"q{_stem(number)}{rng.choice('acdegnsty')}" for number in range(count))
