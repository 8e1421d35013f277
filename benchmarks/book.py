"""The NLTK book's learners and the textbook's Baum-Welch, on the book's own tasks."""

import contextlib
import io
import logging
from functools import cache, partial

import nltk
import numpy as np
from hmmlearn.hmm import CategoricalHMM
from nltk.corpus import brown, conll2000
from sklearn.linear_model import LogisticRegression

from benchmarks.timing import Race, seconds
from nltk_ext.classify import DecisionTreeClassifier, MaxentClassifier
from nltk_ext.evaluate import TaggerReport, evaluate, splits
from nltk_ext.lexicon import Lexicon
from nltk_ext.tag import HMMTagger, WeightedConstraintTagger

CORPORA = ("conll2000",)
ITERATIONS = 10

logging.getLogger("hmmlearn").setLevel(logging.ERROR)  # it warns of so many parameters


def baum_welch_races(tagset):
    """500 sentences of news, from random tables in which every tag can emit every word."""
    tagged = brown.tagged_sents(categories="news", tagset=tagset)[:500]
    sents = [nltk.untag(pairs) for pairs in tagged]
    words = list(dict.fromkeys(word for sentence in sents for word in sentence))
    tags = list(dict.fromkeys(tag for pairs in tagged for _, tag in pairs))
    random = np.random.default_rng(0)
    start, A, B = (
        random.dirichlet(np.ones(width), height)
        for height, width in ((1, len(tags)), (len(tags), len(tags)), (len(tags), len(words)))
    )

    def rows(matrix, keys):
        return {
            tag: dict(zip(keys, row, strict=True))
            for tag, row in zip(tags, matrix.tolist(), strict=False)
        }

    tables = rows(start, tags)[tags[0]], rows(A, tags), rows(B, words)
    initial = HMMTagger.fromtables(*tables)

    def by_nltk():
        dists = [
            {t: nltk.DictionaryProbDist(row) for t, row in rows.items()} for rows in tables[1:]
        ]
        model = nltk.HiddenMarkovModelTagger(
            words, tags, *dists, nltk.DictionaryProbDist(tables[0])
        )
        untagged = [[(word, None) for word in sentence] for sentence in sents]
        with contextlib.redirect_stdout(io.StringIO()):
            nltk.HiddenMarkovModelTrainer().train_unsupervised(
                untagged, model=model, max_iterations=1
            )

    def by_hmmlearn():
        options = {"n_iter": ITERATIONS, "tol": 0, "params": "te", "init_params": ""}
        model = CategoricalHMM(len(tags), implementation="scaling", **options)
        model.startprob_, model.transmat_, model.emissionprob_ = start[0], A, B
        ids = {word: i for i, word in enumerate(words)}
        model.fit([[ids[word]] for sentence in sents for word in sentence], list(map(len, sents)))

    work = f"Baum-Welch, {len(tags)} tags, {sum(map(len, sents)):,} words, {ITERATIONS} iterations"
    ours = partial(HMMTagger.train_unsupervised, sents, initial, ITERATIONS)
    yield Race(work, "hmmlearn, scaling", ours, by_hmmlearn)
    if tagset:  # with all of Brown's tags, one iteration takes NLTK most of a minute
        yield Race(work, f"NLTK, one iteration × {ITERATIONS}", ours, ITERATIONS * seconds(by_nltk))


def suffix_featuresets(count):
    """Chapter 6: a word's part of speech, from which of the 100 commonest endings it has."""
    pairs = [(word.lower(), tag) for word, tag in brown.tagged_words(categories="news")]
    endings = nltk.FreqDist(word[-n:] for word, _ in pairs for n in (1, 2, 3)).most_common(100)
    return [
        ({f"ends in {ending}": word.endswith(ending) for ending, _ in endings}, tag)
        for word, tag in pairs[:count]
    ]


@cache
def chunked(part, types=None):
    sents = conll2000.iob_sents(f"{part}.txt")
    return [
        [((word, pos), tag if not types or tag[2:] in types else "O") for word, pos, tag in sent]
        for sent in sents
    ]


def chunk_featuresets(sents):
    """Chapter 7's last set of features for noun phrases."""
    for sent in sents:
        classes, since_determiner = ["<s>", *(pos for (_, pos), _ in sent), "</s>"], set()
        for ((word, pos), tag), before, after in zip(sent, classes, classes[2:], strict=False):
            features = {"word": word, "class": pos, "before": before, "after": after}
            features |= {"pair before": f"{before} {pos}", "pair after": f"{pos} {after}"}
            yield features | {"since determiner": " ".join(sorted(since_determiner))}, tag
            since_determiner = set() if pos == "DT" else since_determiner | {pos}


def by_sklearn(labeled):
    return nltk.SklearnClassifier(LogisticRegression()).train(labeled)


MAXENT = partial(MaxentClassifier.train, algorithm="megam", trace=0)


def races():
    yield from baum_welch_races("universal")
    yield from baum_welch_races(None)
    few = suffix_featuresets(8000)
    theirs = seconds(partial(nltk.DecisionTreeClassifier.train, few))
    yield Race(
        "Decision tree, 8,000 words", "NLTK", partial(DecisionTreeClassifier.train, few), theirs
    )
    labeled = list(chunk_featuresets(chunked("train", ("NP",))))
    work, ours = f"Maximum entropy, {len(labeled):,} words", partial(MAXENT, labeled)
    yield Race(
        work, "`SklearnClassifier(LogisticRegression())`", ours, partial(by_sklearn, labeled), 2
    )
    # NLTK's max_iter=n makes n − 1 updates, so the difference is the time of one.
    one, two = (
        seconds(partial(nltk.MaxentClassifier.train, labeled, trace=0, max_iter=n)) for n in (2, 3)
    )
    yield Race(
        work, "NLTK's IIS, its 99 updates from the first two", ours, one + 98 * (two - one), 1
    )


def report():
    yield from baum_welch_accuracy()
    yield ""
    yield from chunking_accuracy()


def baum_welch_accuracy():
    """The Penn sample's training part as untagged text, with a lexicon or a few sentences' tags."""
    train, _, test = splits.tagged_penn()
    raw, counted = list(map(nltk.untag, train)), Lexicon.train(train)
    starts = {
        "A lexicon, without counts": ({w: {r.tags for r in counted.lookup(w)} for w in counted}, 0)
    }
    starts |= {f"{n} tagged sentences": (train[:n], n) for n in (10, 100, 500)}
    yield "| Accuracy, %, starting from | `HMMTagger.train` | 1 iteration | 10 |\n|---|--:|--:|--:|"
    for name, (initial, n) in starts.items():
        taggers = [HMMTagger.train_unsupervised(raw[n:], initial, times) for times in (1, 10)]
        cells = [f"{100 * tagger.accuracy(test):.1f}" for tagger in taggers]
        supervised = f"{100 * HMMTagger.train(initial).accuracy(test):.1f}" if n else ""
        yield f"| {name} | {' | '.join([supervised, *cells])} |"


def chunking_accuracy():
    yield "| CoNLL-2000's test part | Chunks | Tag accuracy, % | Chunk F1, % |\n|---|---|--:|--:|"
    train, test = (chunked(part, ("NP",)) for part in ("train", "test"))
    labeled, featuresets = list(chunk_featuresets(train)), [f for f, _ in chunk_featuresets(test)]
    rows = []
    for name, trainer in {"`MaxentClassifier`": MAXENT, "`LogisticRegression`": by_sklearn}.items():
        tags = iter(trainer(labeled).classify_many(featuresets))
        tagged = [[(token, next(tags)) for token, _ in sent] for sent in test]
        rows.append((name, "NP", TaggerReport(test, tagged)))
    for name, types in {"NP": ("NP",), "all": None}.items():
        chunker = WeightedConstraintTagger.train(chunked("train", types))
        rows.append(("`WeightedConstraintTagger`", name, evaluate(chunker, chunked("test", types))))
    for name, types, found in rows:
        yield f"| {name} | {types} | {100 * found.accuracy:.2f} | {100 * found.chunks.f1:.2f} |"
