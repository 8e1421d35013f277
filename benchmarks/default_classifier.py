"""The SVM, `train_best` and the multi-label classifier beside scikit-learn, on six sets."""

from functools import cache, partial
from statistics import fmean

from nltk import corpus
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from benchmarks.timing import Race, seconds
from nltk_ext.classify import (
    MultiLabelClassifier,
    MultinomialNBClassifier,
    SVMClassifier,
    train_best,
)
from nltk_ext.corpus import read_labeled
from nltk_ext.evaluate import MultiLabelReport, cross_validate, evaluate, splits

CORPORA = ("reuters", "qc", "subjectivity")
TIMED = ("movie_reviews", "subjectivity", "qc, fine")
CALLS = 100


def by_quarters(labeled):
    labeled = list(labeled)
    return train_test_split(
        labeled, test_size=0.25, random_state=0, stratify=[y for _, y in labeled]
    )


@cache
def reuters():
    return [list(read_labeled(f"reuters:{part}")) for part in ("training", "test")]


@cache
def data_sets():
    """The training and test parts of each set."""
    single = [[(text, *labels) for text, labels in part if len(labels) == 1] for part in reuters()]
    in_both = set.intersection(*({label for _, label in part} for part in single))
    questions = [[(q, y) for y, q in corpus.qc.tuples(f"{part}.txt")] for part in ("train", "test")]
    brown = corpus.brown
    return {
        "Reuters, 52 labels": [[pair for pair in part if pair[1] in in_both] for part in single],
        "qc, fine": questions,
        "qc, coarse": [[(q, y.partition(":")[0]) for q, y in part] for part in questions],
        "Brown's genres": by_quarters(
            (brown.raw(f), *brown.categories(f)) for f in brown.fileids()
        ),
        "movie_reviews": by_quarters(read_labeled("movie_reviews")),
        "subjectivity": by_quarters(read_labeled("subjectivity")),
    }


def fitted(pipeline, labeled):
    return pipeline().fit(*map(list, zip(*labeled, strict=True)))


def plain_pipeline():
    return make_pipeline(TfidfVectorizer(), LinearSVC())


def same_features():
    """The features and the class weights of `SVMClassifier`."""
    tfidf = partial(TfidfVectorizer, sublinear_tf=True, token_pattern=r"\w+(?:'\w+)*|[^\w\s]")
    blocks = {
        "words": tfidf(),
        "bigrams": tfidf(ngram_range=(2, 2)),
        "characters": TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(3, 5)),
    }
    lengths = dict(zip(blocks, (0.6, 0.5, 0.6), strict=True))
    union = FeatureUnion(list(blocks.items()), transformer_weights=lengths)
    return make_pipeline(union, LinearSVC(class_weight="balanced"))


def topics_by_scikit_learn(labeled, class_weight):
    texts, sets = zip(*labeled, strict=True)
    binarizer, svms = (
        MultiLabelBinarizer(),
        OneVsRestClassifier(LinearSVC(class_weight=class_weight)),
    )
    pipeline = make_pipeline(TfidfVectorizer(), svms).fit(texts, binarizer.fit_transform(sets))
    return lambda texts: binarizer.inverse_transform(pipeline.predict(texts))


def races_on(name):
    train, test = data_sets()[name]
    texts, peer = [text for text, _ in test], same_features()
    fit = seconds(partial(fitted, lambda: peer, train))  # it is slow, so it is run once
    yield Race(f"SVM, {name}: train", "scikit-learn", partial(SVMClassifier.train, train), fit, 2)
    yield Race(f"`train_best`, {name}", "one such fit", partial(train_best, train), fit, 1)
    # A model remembers the words that it meets, so each run gets one that is fresh from training.
    copies = [SVMClassifier.train(train) for _ in range(4)]
    yield Race(
        f"SVM, {name}: `classify_many`",
        "scikit-learn",
        lambda: copies.pop().classify_many(texts),
        partial(peer.predict, texts),
        2,
    )
    yield Race(
        f"SVM, {name}: {CALLS} `classify` calls",
        "scikit-learn",
        lambda: list(map(copies.pop().classify, texts[:CALLS])),
        lambda: [peer.predict([text]) for text in texts[:CALLS]],
        2,
    )


def topic_races():
    train = reuters()[0]
    for weights in (None, "balanced"):
        yield Race(
            "`MultiLabelClassifier`, Reuters' 90 topics: train",
            f"scikit-learn, class weights {weights}",
            partial(MultiLabelClassifier.train, train),
            partial(topics_by_scikit_learn, train, weights),
        )


def races():
    train_best(data_sets()["qc, coarse"][0][:500])  # loads the compiled code
    for name in TIMED:
        yield from races_on(name)
    yield from topic_races()


def accuracy_table():
    trainers = {
        "`train_best`": train_best,
        "`SVMClassifier`": SVMClassifier.train,
        "Multinomial": MultinomialNBClassifier.train,
        "`TfidfVectorizer` + `LinearSVC`": partial(fitted, plain_pipeline),
    }

    def line(name, figures):
        return f"| {name} | {' | '.join(f'{100 * a:.1f} / {100 * f:.1f}' for a, f in figures)} |"

    yield f"| Accuracy / macro-F1 | {' | '.join(trainers)} |\n|---|{'--:|' * len(trainers)}"
    rows = []
    for name, (train, test) in data_sets().items():
        reports = [evaluate(trainer(train), test) for trainer in trainers.values()]
        rows.append([(report.accuracy, report.macro.f1) for report in reports])
        yield line(name, rows[-1])
    yield line("Mean", [map(fmean, zip(*cells, strict=True)) for cells in zip(*rows, strict=True)])


def other_figures():
    train, test = reuters()
    texts, gold = zip(*test, strict=True)
    ours = evaluate(MultiLabelClassifier.train(train), test)
    theirs = MultiLabelReport(gold, topics_by_scikit_learn(train, "balanced")(texts))
    for name, report in (("ours", ours), ("scikit-learn, balanced", theirs)):
        figures = f"micro-F1 {report.micro.f1:.2%}, macro-F1 {report.macro.f1:.2%}"
        yield f"- Reuters' 90 topics, {name}: {figures}"
    reviews = splits.reviews()
    labeled, folds = [(r.text, r.label) for r in reviews], [r.fold for r in reviews]
    accuracy = cross_validate(train_best, labeled, folds).report.accuracy
    yield f"- `train_best` on the ten folds of movie_reviews: {accuracy:.2%}"


def report():
    yield from accuracy_table()
    yield ""
    yield from other_figures()
