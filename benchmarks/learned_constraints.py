"""`ConstraintTagger.train` beside NLTK's perceptron, on Brown with universal tags."""

from functools import cache, partial

import nltk

from benchmarks.timing import Race
from nltk_ext.evaluate import evaluate, splits
from nltk_ext.tag import ConstraintTagger, HMMTagger, WeightedConstraintTagger

brown = cache(splits.tagged_brown)
TRAINED = {}


def train_ours():
    TRAINED["ours"] = ConstraintTagger.train(brown().train)


def train_perceptron():
    TRAINED["theirs"] = nltk.PerceptronTagger(load=False)
    TRAINED["theirs"].train(brown().train)


@cache
def resolver(model):
    return model.train(brown().train)


def fresh(resolver=None):
    """A tagger that remembers no word. Its grammar is parsed here, as on loading."""
    return ConstraintTagger(TRAINED["ours"].lexicon, TRAINED["ours"].grammar.text, resolver)


def races():
    peer, test = "NLTK's perceptron", list(map(nltk.untag, brown().test))
    ConstraintTagger.train(brown().dev)  # loads the kernels before the single run
    yield Race("`ConstraintTagger.train`", peer, train_ours, train_perceptron, runs=1)
    theirs = partial(TRAINED["theirs"].tag_sents, test)
    for work, own, job in (
        ("`tag_sents`", None, lambda tagger: tagger.tag_sents(test)),
        ("`tag`, a sentence at a time", None, lambda tagger: list(map(tagger.tag, test))),
        (
            "`tag_sents` with the weighted resolver",
            resolver(WeightedConstraintTagger),
            lambda tagger: tagger.tag_sents(test),
        ),
    ):
        taggers = [fresh(own) for _ in range(3)]
        yield Race(f"Learned rules, {work}", peer, lambda j=job, t=taggers: j(t.pop()), theirs)


def report():
    yield "| `caution` | Rules | Recall, % | Tags a word | Accuracy, % | With HMM | With weighted |"
    yield f"|---|{'--:|' * 6}"
    test = brown().test
    for caution in (5, 25, 100):
        tagger = ConstraintTagger.train(brown().train, caution)
        recall, tags_per_word = evaluate(tagger, test).ambiguity
        accuracies = (
            ConstraintTagger(tagger.lexicon, tagger.grammar, own).accuracy(test)
            for own in (None, resolver(HMMTagger), resolver(WeightedConstraintTagger))
        )
        yield (
            f"| {caution} | {len(tagger.grammar.rules):,} | {100 * recall:.2f} | "
            f"{tags_per_word:.3f} | "
            f"{' | '.join(f'{100 * own:.2f}' for own in accuracies)} |"
        )
    yield f"\nNLTK's perceptron: {100 * TRAINED['theirs'].accuracy(test):.2f}%"
