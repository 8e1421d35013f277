"""The experiments of `nltk-ext demo`: each part of the package on one of NLTK's corpora."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any

import nltk
from nltk.probability import ConditionalProbDist, FreqDist, LaplaceProbDist, MLEProbDist

from nltk_ext.classify import BernoulliNBClassifier, MultinomialNBClassifier
from nltk_ext.core.table import Table
from nltk_ext.english import brown_grammar, lecture_grammar, lecture_lexicon
from nltk_ext.evaluate import cross_validate, recall_against_ambiguity, splits
from nltk_ext.evaluate.partition import Split
from nltk_ext.evaluate.splits import Review
from nltk_ext.lexicon import Lexicon
from nltk_ext.probability import (
    InterpolatedConditionalProbDist,
    KatzConditionalProbDist,
    KatzProbDist,
)
from nltk_ext.tag import ConstraintTagger

PAVLOV = "Pavlov had shown that salivation can be conditioned ."
_CLASSIFIERS: dict[str, Any] = {
    "multinomial": MultinomialNBClassifier,
    "Bernoulli": BernoulliNBClassifier,
}


def results() -> Iterator[object]:
    """Each result as soon as it is computed, ready to print."""
    yield gender_accuracy(splits.gendered_names())
    yield review_accuracy(splits.reviews())
    brown = splits.tagged_brown()
    yield bigram_perplexity(splits.for_language_models(brown))
    yield pavlov_trace()
    yield constraint_tagging(brown)


def gender_accuracy(names: Split) -> Table[tuple[str, float]]:
    """Naive Bayes on the first letter and the last few letters of a name."""

    def featuresets(part: list[tuple[str, str]]) -> list[tuple[dict[str, str], str]]:
        return [
            ({"first": name[0], "last": name[-1], "last2": name[-2:], "last3": name[-3:]}, gender)
            for name, gender in part
        ]

    train, test = featuresets(names.train), featuresets(names.test)
    rows = [
        (name, _percent(nltk.classify.accuracy(model.train(train), test)))
        for name, model in _CLASSIFIERS.items()
    ]
    title = f"Gender from names ({len(train):,} for training, {len(test):,} for testing)"
    return Table(rows, ("Naive Bayes", "accuracy %"), title)


def review_accuracy(reviews: list[Review]) -> Table[tuple[str, float]]:
    """Ten-fold cross-validation on the reviews' words."""
    labeled, folds = [(r.words, r.label) for r in reviews], [r.fold for r in reviews]
    rows = [
        (name, _percent(fmean(cross_validate(model, labeled, folds).scores())))
        for name, model in _CLASSIFIERS.items()
    ]
    title = f"Sentiment of movie_reviews ({len(reviews):,} reviews, ten folds)"
    return Table(rows, ("Naive Bayes", "accuracy %"), title)


def bigram_perplexity(sentences: Split) -> Table[tuple[str, float]]:
    """Three smoothed bigram models. The interpolation's weights come from the development part."""
    train, dev, test = (Counter(_bigrams(part)) for part in sentences)
    bigrams: dict[str, FreqDist] = defaultdict(FreqDist)
    for (previous, word), count in train.items():
        bigrams[previous][word] = count
    words = FreqDist(Counter(word for _, word in train.elements()))
    components: list[Any] = [ConditionalProbDist(bigrams, MLEProbDist), MLEProbDist(words)]
    interpolated = InterpolatedConditionalProbDist.train(components, dev)
    weights = ", ".join(f"{weight:.3f}" for weight in interpolated.weights)
    models = {
        "Laplace": ConditionalProbDist(bigrams, LaplaceProbDist, len(words)),
        "Katz backoff": KatzConditionalProbDist(bigrams, KatzProbDist(words, len(words))),
        f"interpolated (weights {weights})": interpolated,
    }
    rows = []
    for name, model in models.items():
        bits = -sum(n * model[previous].logprob(word) for (previous, word), n in test.items())
        rows.append((name, round(2 ** (bits / test.total()), 2)))
    title = f"Bigram models of Brown ({test.total():,} held-out predictions)"
    return Table(rows, ("smoothing", "perplexity"), title)


def pavlov_trace() -> str:
    """The lecture's sentence through both stages."""
    tagger = ConstraintTagger(lecture_lexicon(), lecture_grammar())
    trace = tagger.analyze(PAVLOV.split(), trace=True)
    return f'The Pavlov sentence (";" marks a removed reading, and its rule follows)\n{trace}'


def constraint_tagging(brown: Split) -> Table[tuple[str, float, float]]:
    """The bundled rules in a chain, with NLTK's n-gram taggers for the words left ambiguous."""
    lexicon, grammar = Lexicon.train(brown.train), brown_grammar()
    unigram = nltk.UnigramTagger(brown.train, backoff=nltk.DefaultTagger("NOUN"))
    bigram = nltk.BigramTagger(brown.train, backoff=unigram)
    tagger = ConstraintTagger(lexicon, grammar, backoff=bigram)
    stages = {"lexicon, before the rules": lexicon, f"after {len(grammar.rules)} rules": tagger}
    rows = [
        (point.tagger, _percent(point.recall), round(point.tags_per_word, 3))
        for point in recall_against_ambiguity(stages, brown.test)
    ]
    chains = {"then bigram, unigram, default": tagger, "that NLTK chain alone": bigram}
    rows += [
        (f"{name} (accuracy)", _percent(c.accuracy(brown.test)), 1) for name, c in chains.items()
    ]
    words = sum(map(len, brown.test))
    title = f"Constraint tagging of Brown ({words:,} test words, universal tags)"
    return Table(rows, ("stage", "recall %", "tags per word"), title)


def _bigrams(sentences: list[list[str]]) -> Iterator[tuple[str, str]]:
    for sentence in sentences:
        yield from zip(["<s>", *sentence], [*sentence, "</s>"], strict=True)


def _percent(share: float) -> float:
    return round(100 * share, 2)
