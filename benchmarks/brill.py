"""Brill's tagger with fntbl37 and 200 rules, over NLTK's unigram, affix and default taggers."""

import nltk
from nltk.tag.brill import fntbl37

from benchmarks.timing import Race
from nltk_ext.evaluate import splits
from nltk_ext.tag import BrillTagger, BrillTaggerTrainer


def races():
    yield from races_on("the Penn sample", splits.tagged_penn(), "NN")
    yield from races_on("Brown", splits.tagged_brown(), "NOUN")


def races_on(name, split, noun):
    affixes = nltk.AffixTagger(split.train, backoff=nltk.DefaultTagger(noun))
    initial, templates = nltk.UnigramTagger(split.train, backoff=affixes), fntbl37()
    rules = {}

    def train(trainer):
        rules[trainer] = trainer(initial, templates, deterministic=True).train(split.train).rules()

    BrillTaggerTrainer(initial, templates).train(split.train[:1000])  # loads the kernels
    yield Race(
        f"Brill on {name}: train",
        "NLTK",
        lambda: train(BrillTaggerTrainer),
        lambda: train(nltk.BrillTaggerTrainer),
        runs=1,
    )
    learned = rules[BrillTaggerTrainer]
    if learned != rules[nltk.BrillTaggerTrainer]:
        raise AssertionError(f"the rules for {name} are not NLTK's")

    sentences = list(map(nltk.untag, split.test))
    jobs = {
        "`tag_sents`": lambda tagger: tagger.tag_sents(sentences),
        "`tag`, a sentence at a time": lambda tagger: list(map(tagger.tag, sentences)),
    }
    for work, job in jobs.items():
        yield Race(  # a new tagger each time, so that it remembers no word
            f"Brill on {name}: {work}",
            "NLTK",
            lambda job=job: job(BrillTagger(initial, learned)),
            lambda job=job: job(nltk.BrillTagger(initial, learned)),
        )
