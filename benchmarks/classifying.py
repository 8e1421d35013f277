"""Naive Bayes beside scikit-learn and NLTK: training on 1,800 movie reviews, classifying 2,000."""

from collections import Counter
from functools import partial
from itertools import chain
from string import ascii_lowercase

import nltk
import numpy as np
from nltk.classify import SklearnClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.timing import Race
from nltk_ext.classify import (
    BernoulliNBClassifier,
    ComplementNBClassifier,
    MultinomialNBClassifier,
    NaiveBayesClassifier,
    NBSVMClassifier,
)
from nltk_ext.evaluate import splits

MODELS = {
    "multinomial": (MultinomialNBClassifier, MultinomialNB),
    "Bernoulli": (BernoulliNBClassifier, BernoulliNB),
    "complement": (ComplementNBClassifier, ComplementNB),
}


class ScikitLearn:
    """CountVectorizer and a model, called as an NLTK classifier is."""

    def __init__(self, model, labeled):
        analyzer = "word" if isinstance(labeled[0][0], str) else iter
        pipeline = make_pipeline(CountVectorizer(analyzer=analyzer), model())
        self.classify_many = pipeline.fit(*zip(*labeled, strict=True)).predict

    def classify(self, document):
        return self.classify_many([document])[0]


class ScikitLearnNBSVM(ScikitLearn):
    """The paper's model for two labels, as one would write it with scikit-learn."""

    def __init__(self, labeled):
        vectorizer = CountVectorizer(ngram_range=(1, 2), binary=True, token_pattern=r"\w+(?:'\w+)*")
        texts, labels = zip(*labeled, strict=True)
        matrix, positive = vectorizer.fit_transform(texts), np.array(labels) == "pos"
        p, q = (1 + matrix[side].sum(axis=0).A1 for side in (positive, ~positive))
        r = np.log(p / p.sum() / (q / q.sum()))
        svm = LinearSVC(dual=True, tol=1e-2).fit(matrix.multiply(r).tocsr(), positive)
        w = r * (0.75 * np.abs(svm.coef_).mean() + 0.25 * svm.coef_[0])
        self.classify_many = lambda texts: vectorizer.transform(texts) @ w > -svm.intercept_ / 4


def one_at_a_time(classifier, documents):
    return [classifier.classify(document) for document in documents]


def races_on(name, peer, trainers, train, documents, calls=200):
    """Training, `classify_many` and single calls, by our trainer and the peer's."""
    trainers = [partial(trainer, train) for trainer in trainers]
    yield Race(f"{name}: train", peer, *trainers)
    both = [trainer() for trainer in trainers]
    yield Race(
        f"{name}: `classify_many`", peer, *(partial(c.classify_many, documents) for c in both)
    )
    single = (partial(one_at_a_time, c, documents[:calls]) for c in both)
    yield Race(f"{name}: {calls:,} `classify` calls", peer, *single)


def beside_scikit_learn(name, model, peer, train, documents):
    if isinstance(documents[0], dict):
        trainers = model.train, lambda labeled: SklearnClassifier(peer()).train(labeled)
        return races_on(name, "SklearnClassifier", trainers, train, documents)
    return races_on(
        name, "scikit-learn", (model.train, partial(ScikitLearn, peer)), train, documents
    )


def beside_nltk(name, train, documents, calls):
    trainers = NaiveBayesClassifier.train, nltk.NaiveBayesClassifier.train
    return races_on(f"categorical, {name}", "NLTK", trainers, train, documents, calls)


def letter_features(name):
    """The 54 features of the lecture and the NLTK book."""
    features = {"first_letter": name[0].lower(), "last_letter": name[-1].lower()}
    for letter in ascii_lowercase:
        features[f"count({letter})"] = name.lower().count(letter)
        features[f"has({letter})"] = letter in name.lower()
    return features


def review_races():
    reviews = splits.reviews()

    def split(documents):
        return [(d, r.label) for d, r in zip(documents, reviews, strict=True) if r.fold], documents

    words, texts = [review.words for review in reviews], [review.text for review in reviews]
    counts = [dict(Counter(document)) for document in words]
    yield from beside_scikit_learn("multinomial, strings", *MODELS["multinomial"], *split(texts))
    yield from beside_scikit_learn(
        "multinomial, count dicts", *MODELS["multinomial"], *split(counts)
    )
    for name, models in MODELS.items():
        yield from beside_scikit_learn(f"{name}, token lists", *models, *split(words))
    trainers = partial(NBSVMClassifier.train, ngrams=2), ScikitLearnNBSVM
    yield from races_on("NBSVM with bigrams, strings", "scikit-learn", trainers, *split(texts))

    common = [word for word, _ in Counter(chain(*words)).most_common(2000)]
    booleans = [{f"contains({word})": word in document for word in common} for document in counts]
    yield from beside_nltk("2,000 booleans", *split(booleans), 200)
    yield from beside_nltk(
        "True for each word", *split([dict.fromkeys(d, True) for d in words]), 200
    )


def small_races():
    """Where the fixed cost of arrays shows. Each job is done 100 times."""

    def repeated(job, *arguments):
        return lambda: [job(*arguments) for _ in range(100)]

    names, models = splits.gendered_names().train, (NaiveBayesClassifier, nltk.NaiveBayesClassifier)
    for size in (5, 100, 500):
        train = [({"first": n[0], "last": n[-1], "end": n[-2:]}, sex) for n, sex in names[:size]]
        title = f"categorical, {size} names, 100 times"
        yield Race(f"{title}: train", "NLTK", *(repeated(model.train, train) for model in models))
        jobs = (repeated(nltk.classify.accuracy, model.train(train), train) for model in models)
        yield Race(f"{title}: `accuracy`", "NLTK", *jobs)


def races():
    yield from review_races()
    yield from small_races()
    names = splits.gendered_names().train
    for title, features in {
        "last letter": lambda n: {"last": n[-1]},
        "54 features": letter_features,
    }.items():
        train = [(features(name), sex) for name, sex in names]
        yield from beside_nltk(f"names, {title}", train, [f for f, _ in train], 5000)
    train = [({"first": name[0], "end": name[-2:]}, sex) for name, sex in names]
    documents = [features for features, _ in train]
    yield from beside_scikit_learn("multinomial, names", *MODELS["multinomial"], train, documents)

    news = splits.split_by_index(nltk.corpus.brown.tagged_sents(categories="news"))
    builders = [
        partial(nltk.tag.ClassifierBasedPOSTagger, train=news.train, classifier_builder=model.train)
        for model in (NaiveBayesClassifier, nltk.NaiveBayesClassifier)
    ]
    yield Race("`ClassifierBasedPOSTagger` on Brown news: train", "NLTK", *builders)
    sentences = [nltk.tag.untag(sentence) for sentence in news.test[:100]]
    taggers = (partial(build().tag_sents, sentences) for build in builders)
    yield Race("`ClassifierBasedPOSTagger`: tag 100 sentences", "NLTK", *taggers)
