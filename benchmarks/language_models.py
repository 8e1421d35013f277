"""Language models beside KenLM, OpenGrm and nltk.lm: on Brown, and on a text ten times as long."""

import gc
import shutil
import subprocess
import sys
import tempfile
import tracemalloc
from collections import Counter
from functools import cache, partial
from itertools import chain
from pathlib import Path

import kenlm
import nltk.lm
import numpy as np
from nltk.corpus import udhr
from nltk.lm.preprocessing import padded_everygram_pipeline

from benchmarks.timing import Race
from nltk_ext import lm
from nltk_ext.classify import LanguageModelClassifier
from nltk_ext.evaluate import splits

CORPORA = ("udhr",)
SMOOTHED = [
    lm.Laplace,
    lm.Lidstone,
    lm.KatzBackoff,
    lm.JelinekMercer,
    lm.WittenBellInterpolated,
    lm.AbsoluteDiscountingInterpolated,
    lm.KneserNeyInterpolated,
    lm.ModifiedKneserNey,
]
# Each peer's programs, and its commands from train.txt to a trigram model.
TOOLKITS = {
    "lmplz": (lm.ModifiedKneserNey, "lmplz", "lmplz -o 3 -S {memory} <train.txt >lmplz.arpa"),
    "OpenGrm": (
        lm.KatzBackoff,
        "ngramcount",
        "ngramsymbols train.txt >syms && "
        "farcompilestrings --fst_type=compact --symbols=syms --keep_symbols train.txt >far && "
        "ngramcount --order=3 far | ngrammake --method=katz >katz.fst",
    ),
}


@cache
def brown():
    return splits.for_language_models(splits.tagged_brown())


def rarest_tenth(sents):
    """The rarest words, which together make a tenth of the text."""
    words, counts = zip(*Counter(chain.from_iterable(sents)).most_common(), strict=True)
    return set(words[np.searchsorted(np.cumsum(counts), 0.9 * sum(counts)) :])


def ten_times(sents, rare):
    """Ten copies, each with its own spelling of the `rare` words.

    The low counts of counts thus keep a real text's proportions, which lmplz insists on.
    """
    return [
        " ".join(f"{word}_{copy}" if word in rare else word for word in sentence)
        for copy in range(10)
        for sentence in sents
    ]


def fit(model, sents):
    fitted = model(3)
    fitted.fit(*padded_everygram_pipeline(3, sents))
    fitted.score("the")  # ours works out its probabilities at the first call
    return fitted


def one_at_a_time(model, ngrams):
    return [model.score(ngram[-1], ngram[:-1]) for ngram in ngrams]


def read_kenlm(path):
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    return kenlm.Model(str(path), config)


def keeping(models, key, make, *args):
    """A job whose result later rows use. All are kept, so that no run pays for freeing one."""
    return lambda: models.setdefault(key, []).append(make(*args))


def training_races(name, train, folder, models, is_small):
    Path(folder, "train.txt").write_text("".join(" ".join(s) + "\n" for s in train), "utf-8")
    for peer, (model, program, command) in TOOLKITS.items():
        ours = keeping(models, model, model.train, train)
        if not shutil.which(program):
            print(f"{program} is not on PATH, so its rows are left out", file=sys.stderr)
            ours()
            continue
        command = command.format(memory="100M" if is_small else "1G")
        theirs = partial(
            subprocess.run, command, shell=True, cwd=folder, check=True, capture_output=True
        )
        yield Race(f"{name}: `{model.__name__}.train`", peer, ours, theirs, 3 if is_small else 1)

    nltk.lm.counter.MAX_NGRAMS = 10**8  # as its message advises for a large corpus
    fits = (keeping(models, model, fit, model, train) for model in (lm.Laplace, nltk.lm.Laplace))
    yield Race(f"{name}: `fit` through NLTK's pipeline", "nltk.lm", *fits, runs=1)


def kenlm_races(name, ours, test, folder, with_loading):
    ours.save_arpa(path := Path(folder, "model.arpa"))
    score = read_kenlm(path).score
    yield Race(
        f"{name}: `logscore_sents`, order {ours.order}",
        "KenLM",
        partial(ours.logscore_sents, test),
        lambda: [score(" ".join(sentence)) for sentence in test],
    )
    if ours.order == 3:
        yield Race(
            f"{name}: `logscore_sents`, a sentence a call",
            "KenLM",
            lambda: [ours.logscore_sents([sentence]) for sentence in test[:5000]],
            lambda: [score(" ".join(sentence)) for sentence in test[:5000]],
        )
    if with_loading:
        loads = partial(lm.load_arpa, path), partial(read_kenlm, path)
        yield Race(f"{name}: `load_arpa`", "KenLM", *loads)


def races_on(name, train_lines, test_lines, folder, is_small):
    """Each model is made once. On the large corpus, only trigrams are compared."""
    # As from a file: each word is a str of its own.
    train, test = ([line.split() for line in lines] for lines in (train_lines, test_lines))
    models = {}
    yield from training_races(name, train, folder, models, is_small)
    laplace, katz, modified, nltks = (
        models.pop(model)[-1]
        for model in (lm.Laplace, lm.KatzBackoff, lm.ModifiedKneserNey, nltk.lm.Laplace)
    )
    yield from kenlm_races(name, modified, test, folder, with_loading=is_small)
    if is_small:
        modified = lm.ModifiedKneserNey.train(train, 5)
        yield from kenlm_races(name, modified, test, folder, with_loading=False)

    for ours in (laplace, katz, modified):
        ngrams, trigrams = (
            [g for s in test[:3000] for g in nltk.ngrams(s, n)][:20_000] for n in (ours.order, 3)
        )
        calls = partial(one_at_a_time, ours, ngrams), partial(one_at_a_time, nltks, trigrams)
        work = f"{name}: 20,000 `score` calls, `{type(ours).__name__}`, order {ours.order}"
        yield Race(work, "NLTK's trigram Laplace", *calls)
    perplexities = (partial(model.perplexity, trigrams) for model in (laplace, nltks))
    yield Race(f"{name}: `perplexity` of 20,000 trigrams", "NLTK's trigram Laplace", *perplexities)


def races():
    train, _, test = brown()
    with tempfile.TemporaryDirectory() as folder:
        lines = ([" ".join(sentence) for sentence in part] for part in (train, test))
        yield from races_on("Brown", *lines, folder, is_small=True)
        rare = rarest_tenth(train)
        lines = (ten_times(part, rare) for part in (train, test))
        yield from races_on("10 × Brown", *lines, folder, is_small=False)


def bytes_per_ngram(order):
    """All that a trained model holds beyond what one of order 1 does, which is its vocabulary."""
    sizes = []
    for own in (1, order):
        gc.collect()
        tracemalloc.start()
        model = lm.KatzBackoff.train(brown().train, own)
        model.logscore_sents(brown().test)
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
    trie, _ = model.counts.current()
    return (sizes[1] - sizes[0]) / sum(map(len, trie.counts[1:]))


def arpa_memory():
    """What reading Brown's trigrams takes at its peak, and what the model then holds."""
    with tempfile.TemporaryDirectory() as folder:
        lm.ModifiedKneserNey.train(brown().train).save_arpa(path := Path(folder, "model.arpa"))
        lm.load_arpa(path)  # loads the kernels
        tracemalloc.start()
        model = lm.load_arpa(path)
        held, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    return f"`load_arpa` peaks at {peak / 1e6:.0f} MB, for a model of {held / 1e6:.0f} MB: {model}"


def languages():
    """The first 6,000 characters of each declaration that has so many, in pieces of 60."""
    texts = {
        name: " ".join(udhr.raw(name).split())
        for name in udhr.fileids()
        if name.endswith("-Latin1")
    }
    return splits.split_by_index(
        (text[i : i + 60], name)
        for name, text in texts.items()
        if len(text) >= 6000
        for i in range(0, 6000, 60)
    )


def report():
    train, dev, test = brown()
    yield "| Model | Order 2 | Order 3 | Order 5 | Order 3, tuned |\n|---|--:|--:|--:|--:|"
    for model in SMOOTHED:
        models = [*(model.train(train, order) for order in (2, 3, 5)), model.train(train, 3, dev)]
        cells = (f"{own.perplexity_sents(test):,.3f}" for own in models)
        yield f"| `{model.__name__}` | {' | '.join(cells)} |"
    bucketed = lm.JelinekMercer.train(train, 3, dev, bucketed=True).perplexity_sents(test)
    yield f"\nBucketed Jelinek-Mercer, order 3, tuned: {bucketed:.3f}"
    yield "Bytes an n-gram: " + ", ".join(
        f"{bytes_per_ngram(n):.1f} at order {n}" for n in (2, 3, 5)
    )
    yield arpa_memory()
    for name, data in {"names": splits.gendered_names(), "udhr": languages()}.items():
        classifier = LanguageModelClassifier.train(data.train, characters=True)
        accuracy = nltk.classify.accuracy(classifier, data.test)
        yield f"Character trigrams on {name}, {len(classifier.labels())} labels: {accuracy:.2%}"
