"""Seeded corpora, templates, features and initial taggers for the Brill tests."""

import random

import nltk
from nltk.tag.brill import Pos, Word
from nltk.tbl import Feature, Template

# Their reprs and the strings themselves sort differently.
WORDS = ["a", "a b", "ab", "it's", '"', "é", "to", "race", "races", "Races", "", "b\n"]
TAGS = ["N", "N$", "NN", "V", "''", "V'"]


class Ending(Feature):
    @staticmethod
    def extract_property(tokens, index):
        return tokens[index][0][-1:]


class Place(Feature):
    @staticmethod
    def extract_property(tokens, index):
        return index == 0, len(tokens) > 4


class Initial(Feature):
    PROPERTY_NAME = "Kind"

    @staticmethod
    def extract_property(tokens, index):
        return str(tokens[index][1])[0]


class PreviousTag(Feature):
    @staticmethod
    def extract_property(tokens, index):
        return tokens[index - 1][1] if index else None


class Letters(Feature):
    @staticmethod
    def extract_property(tokens, index):
        return list(tokens[index][0][:1])


class FalseOrZero(Feature):
    @staticmethod
    def extract_property(tokens, index):
        return len(tokens[index][0]) > 1 and tokens[index][0].count("a")


class LowerCaseTagger(nltk.TaggerI):
    """Returns other words than it was given, as NLTK's HMM does with a `transform`."""

    def tag(self, tokens):
        return [(word.lower(), TAGS[(i + len(word)) % 3]) for i, word in enumerate(tokens)]


def corpus(rng, sentences=25, tags=TAGS):
    """Text in which a tag mostly follows from the word and the tag before it."""
    words, tags = rng.sample(WORDS, rng.randint(3, 9)), rng.sample(tags, rng.randint(2, 5))
    usual = {(word, before): rng.choice(tags) for word in words for before in tags}
    text = []
    for _ in range(sentences):
        sentence, tag = [], tags[0]
        for word in rng.choices(words, k=rng.randint(1, 9)):
            tag = usual[word, tag] if rng.random() < 0.85 else rng.choice(tags)
            sentence.append((word, tag))
        text.append(sentence)
    return text


def random_templates(rng, features=(Word, Pos)):
    def feature():
        return rng.choice(features)(rng.sample(range(-3, 4), rng.choice([1, 1, 1, 2, 3])))

    return [
        Template(*(feature() for _ in range(rng.choice([1, 1, 2, 2, 3]))))
        for _ in range(rng.randint(1, 6))
    ]


def initial_tagger(rng, text):
    part, default = text[:4], nltk.DefaultTagger(text[0][0][1])
    affix = {"affix_length": rng.choice([-2, 0, 1]), "min_stem_length": rng.choice([0, 1])}
    return rng.choice(
        [
            default,
            nltk.UnigramTagger(part[:1]),
            nltk.UnigramTagger(part[:1], backoff=nltk.AffixTagger(part, **affix, backoff=default)),
            nltk.RegexpTagger([("a", "N"), (".*s$", "V")], nltk.AffixTagger(part, **affix)),
            nltk.BigramTagger(part, backoff=default),
            nltk.UnigramTagger(part[:1], backoff=nltk.BigramTagger(part)),
            LowerCaseTagger(),
        ]
    )


def random_rules(seed, features=(Word, Pos)):
    """An initial tagger, rules that often fire but were not learned, and tagged text."""
    rng = random.Random(seed)
    text = corpus(rng, tags=[*TAGS, None, 7, ("V", 3)])
    initial, rules = initial_tagger(rng, text), []
    tags = sorted({tag for sentence in text for _, tag in sentence}, key=repr)
    for template in random_templates(rng, features) * 8:
        tagged = initial.tag(nltk.untag(rng.choice(text)))
        rules += template.applicable_rules(tagged, rng.randrange(len(tagged)), rng.choice(tags))[:2]
    return initial, rules, text
