"""The classifiers' ten-fold accuracy, their calibration, and what unlabelled text adds."""

from functools import partial

import numpy as np
from nltk.corpus import senseval, sentence_polarity, subjectivity

from nltk_ext.classify import (
    BernoulliNBClassifier,
    ComplementNBClassifier,
    MultinomialNBClassifier,
    NaiveBayesClassifier,
    NBSVMClassifier,
)
from nltk_ext.evaluate import splits

CORPORA = ("subjectivity", "sentence_polarity")
TRAINERS = {
    "Categorical": NaiveBayesClassifier.train,
    "Multinomial": MultinomialNBClassifier.train,
    "Bernoulli": BernoulliNBClassifier.train,
    "Complement": ComplementNBClassifier.train,
    "Binary multinomial, bigrams": partial(MultinomialNBClassifier.train, binary=True, ngrams=2),
    "NBSVM": NBSVMClassifier.train,
    "NBSVM, bigrams": partial(NBSVMClassifier.train, ngrams=2),
}


def sentence_sets():
    """Pang and Lee's two sets of labelled sentences, shuffled."""
    return {
        name: splits.shuffled(
            (sentence, label)
            for label in corpus.categories()
            for sentence in corpus.sents(categories=label)
        )
        for name, corpus in (
            ("subjectivity", subjectivity),
            ("sentence_polarity", sentence_polarity),
        )
    }


def word_senses():
    """For each of senseval's four words, its contexts and senses, shuffled.

    A context is its words, and the two on each side of the ambiguous one again with their places.
    """

    def context(instance):
        words = [
            (token if isinstance(token, str) else token[0]).lower() for token in instance.context
        ]
        near = range(max(instance.position - 2, 0), min(instance.position + 3, len(words)))
        return words + [f"{i - instance.position:+}:{words[i]}" for i in near]

    return {
        name.removesuffix(".pos"): splits.shuffled(
            (context(i), i.senses[0]) for i in senseval.instances(name)
        )
        for name in senseval.fileids()
    }


def data_sets():
    """Each as ten folds of (tokens, label) pairs."""
    reviews = splits.reviews()
    names = [
        (list(f"^{name.lower()}$"), sex) for part in splits.gendered_names() for name, sex in part
    ]
    others = {"names": names, **sentence_sets(), **word_senses()}
    return {
        "movie_reviews": [[(r.words, r.label) for r in reviews if r.fold == k] for k in range(10)],
        **{name: [labeled[k::10] for k in range(10)] for name, labeled in others.items()},
    }


def rotations(folds):
    """Each fold as the test part, with the next one, and the eight others joined."""
    for k in range(len(folds)):
        test, following, *rest = folds[k:] + folds[:k]
        yield test, following, [pair for fold in rest for pair in fold]


def answers(classifier, test):
    """For each document, how sure the classifier is and whether it is right."""
    posteriors = classifier.prob_classify_many(document for document, _ in test)
    pairs = zip(posteriors, test, strict=True)
    return [(dist.prob(dist.max()), dist.max() == label) for dist, (_, label) in pairs]


def calibration_error(answered):
    """The mean gap between confidence and accuracy, over ten equal bins of confidence."""
    confidence, right = np.array(answered, float).T
    bins = np.minimum(confidence * 10, 9).astype(int)
    return np.abs(np.bincount(bins, confidence - right)).sum() / len(right)


def with_few_labels(folds, labeled=200):
    """A table of the ten-fold accuracy when most of the training documents lose their labels."""
    alone, with_em = [], []
    for test, following, rest in rotations(folds):
        training = following + rest
        few, unlabeled = training[:labeled], [document for document, _ in training[labeled:]]
        alone += answers(MultinomialNBClassifier.train(few), test)
        with_em += answers(MultinomialNBClassifier.train(few, unlabeled=unlabeled), test)
    cells = [f"{100 * np.mean([right for _, right in run]):.2f}" for run in (alone, with_em)]
    yield "| Model | Labelled | Unlabelled | Without them | With them |\n|---|--:|--:|--:|--:|"
    yield f"| Multinomial | {labeled} | {len(unlabeled):,} | {' | '.join(cells)} |"


def report():
    sets = data_sets()
    yield f"| Model | {' | '.join(sets)} | Calibration error |\n|---|{'--:|' * (len(sets) + 1)}"
    for name, train in TRAINERS.items():
        cells = []
        for folds in sets.values():
            answered = []
            for test, following, rest in rotations(folds):
                answered += answers(train(following + rest), test)
            cells.append(f"{100 * np.mean([right for _, right in answered]):.2f}")
        before, after = [], []
        for test, held_out, rest in rotations(sets["movie_reviews"]):
            classifier = train(rest)
            before += answers(classifier, test)
            after += answers(classifier.calibrate(held_out), test)
        errors = f"{calibration_error(before):.3f} to {calibration_error(after):.3f}"
        yield f"| {name} | {' | '.join(cells)} | {errors} |"
    yield ""
    yield from with_few_labels(sets["subjectivity"])
