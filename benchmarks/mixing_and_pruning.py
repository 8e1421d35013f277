"""Mixing and pruning language models of Brown, beside OpenGrm's `ngrammerge` and `ngramshrink`."""

import math
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from itertools import chain
from pathlib import Path

from nltk.corpus import brown as corpus

import nltk_ext
from benchmarks.language_models import brown, read_kenlm
from benchmarks.timing import Race
from nltk_ext import lm

GENRES, TARGET = ("news", "learned", "fiction"), "lore"
SHRINK_METHODS = ("seymore", "relative_entropy")


def shell(command, folder):
    subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True)


def has_opengrm():
    if not (found := shutil.which("ngramshrink")):
        print("OpenGrm is not on PATH, so its rows are left out", file=sys.stderr)
    return found


def to_opengrm(models, folder):
    """Write the models, which have the same words, as 0.fst, 1.fst and so on."""
    words = ["<epsilon>", "<unk>", *sorted(set(models[0].vocab) - {"<UNK>", "<s>", "</s>"})]
    Path(folder, "syms").write_text("".join(f"{w}\t{i}\n" for i, w in enumerate(words)), "utf-8")
    for i, model in enumerate(models):
        model.save_arpa(Path(folder, "in.arpa"))
        shell(f"ngramread --ARPA --symbols=syms in.arpa {i}.fst", folder)


def from_opengrm(name, folder):
    shell(f"ngramprint --ARPA {name} out.arpa", folder)
    return lm.load_arpa(Path(folder, "out.arpa"))


def shrink(method, size, folder):
    shell(f"ngramshrink --method={method} --target_number_of_ngrams={size} 0.fst small", folder)


def katz_and_a_tenth(folder):
    """Brown's Katz trigrams, also written for OpenGrm, and a tenth of their number."""
    to_opengrm([model := lm.KatzBackoff.train(brown().train)], folder)
    return model, len(model.as_tables().trie.keys) // 10


def races():
    if not has_opengrm():
        return
    with tempfile.TemporaryDirectory() as folder:
        model, size = katz_and_a_tenth(folder)
        model.save(path := Path(folder, "model"))

        def prune():
            nltk_ext.load(path).prune(size).save(Path(folder, "ours"))

        for method in SHRINK_METHODS:
            work, peer = "Brown: `prune` to a tenth, file to file", f"`ngramshrink`, {method}"
            yield Race(work, peer, prune, partial(shrink, method, size, folder))


def pruning_rows(folder):
    model, size = katz_and_a_tenth(folder)
    test = brown().test
    yield "| Katz trigrams | N-grams | Perplexity |\n|---|--:|--:|"
    models = {"Whole": model}
    for method in SHRINK_METHODS:
        shrink(method, size, folder)
        models[f"`ngramshrink`, {method}"] = from_opengrm("small", folder)
    fewest = min(own.counts.N() for own in models.values())
    models["`prune`"] = model.prune(fewest)
    for name, own in models.items():
        yield f"| {name} | {len(own.as_tables().trie.keys):,} | {own.perplexity_sents(test):.2f} |"


def genre(name):
    return [[word.lower() for word in sent] for sent in corpus.sents(categories=name)]


def merged(weights, folder):
    """`ngrammerge` takes two weights, so it mixes the models two at a time."""
    shell("cp 0.fst mixed", folder)
    for i in range(1, len(weights)):
        beta = weights[i] / sum(weights[: i + 1])
        options = f"--method=model_merge --normalize --alpha={1 - beta} --beta={beta}"
        shell(f"ngrammerge {options} --ofile=next mixed {i}.fst && mv next mixed", folder)
    return from_opengrm("mixed", folder)


def in_kenlm(mixture, test, folder):
    mixture.save_arpa(path := Path(folder, "mixed.arpa"))
    score = read_kenlm(path).score
    logs = math.fsum(score(" ".join(sentence)) for sentence in test)
    return 10 ** (-logs / sum(len(sentence) + 1 for sentence in test))


def mixing_rows(folder):
    texts, target = [*map(genre, GENRES)], genre(TARGET)
    dev, test = target[: len(target) // 2], target[len(target) // 2 :]
    counts = Counter(chain.from_iterable(chain(*texts)))
    vocabulary = [word for word, count in counts.items() if count > 1]
    yield "| Trigrams | Weights | Best alone | `Mixture` | Its ARPA file | `ngrammerge` |"
    yield "|---|---|--:|--:|--:|--:|"
    for model in (lm.KatzBackoff, lm.ModifiedKneserNey):
        models = [model.train(text, vocabulary=vocabulary) for text in texts]
        mixture = lm.Mixture.train(models, dev)
        to_opengrm(models, folder)
        figures = (
            min(own.perplexity_sents(test) for own in models),
            mixture.perplexity_sents(test),
            in_kenlm(mixture, test, folder),
            merged(mixture.weights, folder).perplexity_sents(test),
        )
        weights = ", ".join(f"{weight:.2f}" for weight in mixture.weights)
        yield f"| `{model.__name__}` | {weights} | {' | '.join(f'{x:.2f}' for x in figures)} |"


def report():
    if has_opengrm():
        with tempfile.TemporaryDirectory() as folder:
            yield from mixing_rows(folder)
            yield ""
            yield from pruning_rows(folder)
