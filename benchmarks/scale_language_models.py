"""Language models from a file: beside lmplz, at ten times the size, and at the lecture's size."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path

import nltk_ext
from benchmarks.generated_text import LECTURE_WORDS, write_text
from benchmarks.memory import measured
from benchmarks.timing import Race
from nltk_ext import lm
from nltk_ext.corpus import read_sents

CASES = (
    ("Laplace", {}),
    ("StupidBackoff", {}),
    ("KatzBackoff", {}),
    ("JelinekMercer", {}),
    ("WittenBellInterpolated", {}),
    ("ModifiedKneserNey", {}),
    ("ModifiedKneserNey", {"unk_cutoff": 2}),
    ("ModifiedKneserNey", {"order": 7}),
)
STEPS = ("train", "score", "save", "load")


def training(text, model, method):
    return [sys.executable, "-m", "nltk_ext", "train", "lm", text, "-o", model, "--method", method]


def races():
    if not shutil.which("lmplz"):
        print("lmplz is not on PATH, so its rows are left out", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as folder:
        run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
        write_text(Path(folder, "text"), 30_000_000)
        lmplz = partial(run, "lmplz -o 3 -S 2G --text text --arpa lmplz.arpa".split())
        for method, name in (("katz", "m"), ("modified-kneser-ney", "m.arpa")):
            work = f"30 million words: `train lm --method {method} -o {name}`"
            yield Race(work, "lmplz", partial(run, training("text", name, method)), lmplz, runs=2)


def costs(step, name, options, text):
    """The text to score is the first eighth of the training text."""
    train, sents = getattr(lm, name).train, partial(read_sents, text, split="spaces")
    test = [*islice(sents(), sum(1 for _ in sents()) // 8)]
    train(test[:500], **options).update(test[:9]).logscore_sents(test[:500])  # loads the kernels
    with step("train"):
        model = train(sents(), **options)
    with step("score"):
        model.logscore_sents(test)
    with step("save"):
        model.save(text.with_suffix(".model"))
    with step("load"):
        nltk_ext.load(text.with_suffix(".model"))


def whole_process(command):
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return f"{time.perf_counter() - start:.0f} s and {usage.ru_maxrss / 1e6:.1f} GB"


def at_the_lectures_size(folder):
    text, model, line = (folder / name for name in ("text", "katz.model", "line"))
    write_text(text, LECTURE_WORDS)
    write_text(line, 1000)
    trained = whole_process(training(text, model, "katz"))
    scored = whole_process([sys.executable, "-m", "nltk_ext", "score", "-m", model, line])
    counts = nltk_ext.load(model).counts
    types, bigrams, trigrams = map(len, counts.current()[0].counts)
    return (
        f"{counts.text_size()[1]:,} words, {types - 3:,} types, {bigrams:,} bigrams and "
        f"{trigrams:,} trigrams: training {trained}; a file of {model.stat().st_size / 1e9:.1f} "
        f"GB; loading and scoring {scored}"
    )


def report():
    yield f"| Model | Words | Train | Score | Save | Load |\n|---|--:|{'--:|' * len(STEPS)}"
    with tempfile.TemporaryDirectory() as temporary:
        texts = {size: Path(temporary, f"{size}.txt") for size in (1_000_000, 10_000_000)}
        for size, text in texts.items():
            write_text(text, size)
        for name, options in CASES:
            label = ", ".join(
                f"`{x}`" for x in (name, *map("{0[0]}={0[1]}".format, options.items()))
            )
            for size, text in texts.items():
                found = measured(costs, name, options, text)
                yield f"| {label} | {size:,} | {' | '.join(str(found[step]) for step in STEPS)} |"
        yield f"\n{at_the_lectures_size(Path(temporary))}"
