"""Whole processes and new words: what a user waits for before anything is warm."""

import os
import random
import shutil
import string
import subprocess
import sys
import tarfile
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import Race, seconds
from nltk_ext.tag import EnglishConstraintTagger

CHECKOUT = Path(__file__).resolve().parents[1]
SWEDISH = CHECKOUT.parent / "shared" / "cg3" / "published" / "apertium-swe.tar.xz"
POS_TAG = """
import nltk_ext
for number in range(200):
    nltk_ext.pos_tag(f"Pavlov had shown {number} times that dogs can be conditioned .".split())
"""

run = partial(subprocess.run, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)


def races():
    if not (shutil.which("vislcg3") and SWEDISH.exists()):
        print("the Swedish rows need vislcg3 and ../shared", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as folder, tarfile.open(SWEDISH) as archive:
        archive.extractall(folder)
        grammar = Path(folder, "apertium-swe", "grammar.cg3")
        stream = grammar.with_name("input.cg").read_bytes()
        for times, name in (1, "its sample"), (12, "twelve times its sample"):
            commands = [sys.executable, "-m", "nltk_ext", "cg"], ["vislcg3"]
            jobs = (partial(run, [*own, "-g", grammar], input=stream * times) for own in commands)
            yield Race(f"Apertium's Swedish grammar on {name}, whole process", "vislcg3", *jobs)


def with_new_words(sentence_count):
    """Sentences of ten words, of which five are made up."""
    generator = random.Random(0)

    def word():
        letters = generator.choices(string.ascii_lowercase, k=generator.randint(5, 9))
        return "".join(letters) + generator.choice(["", "s", "ed", "ing"])

    return [
        ["The", word(), "of", word().title(), "is", word(), "a", word(), word(), "."]
        for _ in range(sentence_count)
    ]


def report():
    with tempfile.TemporaryDirectory() as folder:
        source = shutil.copytree(
            CHECKOUT,
            Path(folder, "source"),
            ignore=shutil.ignore_patterns(".*", "compiled", "build"),
        )
        site = Path(folder, "site")
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, source]
        yield f"`pip install .`, without the dependencies: {seconds(partial(run, pip)):.0f} s."
        newcomer = {**os.environ, "PYTHONPATH": str(site), "HOME": str(Path(folder, "absent"))}
        job = partial(run, [sys.executable, "-c", POS_TAG], cwd=site, env=newcomer)
        first, later = seconds(job), min(seconds(job) for _ in range(3))
    yield f"`pos_tag` on 200 sentences, whole process: {first:.2f} s at first, then {later:.2f} s."
    small, large = (
        seconds(partial(EnglishConstraintTagger().tag_sents, with_new_words(count)))
        for count in (10_000, 100_000)
    )
    yield f"100,000 words, half of them new: {small:.1f} s. Ten times as many: {large:.1f} s."
