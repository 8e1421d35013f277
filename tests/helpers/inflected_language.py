"""A made-up language in which only agreement tells two cases apart."""

import random

from nltk_ext.cg import Reading
from nltk_ext.lexicon.treebank import Annotation

# An adjective shows its case. A noun has one ending for the accusative and the genitive.
ADJECTIVE_ENDINGS = {"Nom": "i", "Acc": "im", "Gen": "is"}
NOUN_ENDINGS = {"Nom": "a", "Acc": "on", "Gen": "on"}


def sentences(count, seed=0, stems=300):
    """Sentences of (word, Reading). Another seed gives mostly other words."""
    rng = random.Random(seed)

    def stem():
        return "".join(rng.choice("bdfgklprt") + rng.choice("aeou") for _ in range(2)) + "k"

    adjectives, nouns, verbs = ([stem() for _ in range(stems)] for _ in range(3))

    def phrase():
        case, adjective, noun = (
            rng.choice([*NOUN_ENDINGS]),
            rng.choice(adjectives),
            rng.choice(nouns),
        )
        return [
            (
                adjective + ADJECTIVE_ENDINGS[case],
                Reading(f"{adjective}i", f"ADJ Case={case} XPOS=A"),
            ),
            (noun + NOUN_ENDINGS[case], Reading(f"{noun}a", f"NOUN Case={case} XPOS=N")),
        ]

    def sentence():
        verb = rng.choice(verbs)
        past = f"ge{verb}et", Reading(f"{verb}en", "VERB Tense=Past XPOS=V")
        return [*phrase(), past, *phrase(), (".", Reading(".", "PUNCT"))]

    return [sentence() for _ in range(count)]


def as_conllu(sents):
    def row(number, word, reading):
        return "\t".join([str(number), word, *Annotation.of(reading), *"____"]) + "\n"

    return "".join("".join(row(n, *pair) for n, pair in enumerate(s, 1)) + "\n" for s in sents)
