"""The rule engine on Apertium's grammars in ../shared, each with about 200,000 cohorts."""

import io
import lzma
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks.timing import Race, seconds
from nltk_ext.cg import Grammar

REAL = Path(__file__).resolve().parents[2] / "shared" / "cg3" / "real"
COMMAND = [sys.executable, "-c", "from nltk_ext.cli import main; main()", "cg"]
SENTENCE = "".join(f'"<w{i}>"\n\t"w" t{i}\n\t"w" x\n' for i in range(20)).encode()
TEN_RULES = "".join(f"REMOVE (t{i}) IF (*1 (t{i + 2}) BARRIER (y)) ;\n" for i in range(10))


def process(words, stream, **variables):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    env = {**os.environ, **variables}
    return partial(subprocess.run, words, input=stream, env=env, check=True, **quiet)


def loaded(path, stream, threads):
    """A job for each run: its grammar is already loaded, and has seen no text."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)
        grammars = [Grammar.fromfile(path) for _ in range(3)]

    def job():
        with mock.patch.dict(os.environ, NLTK_EXT_THREADS=str(threads)):
            grammars.pop().apply_stream(io.BytesIO(stream), io.BytesIO())

    return job


def races():
    if not (shutil.which("vislcg3") and REAL.is_dir()):
        print("the grammars' rows need vislcg3 and ../shared", file=sys.stderr)
        return
    for language in ("eng", "spa", "fra", "dan"):
        path = REAL / language / "grammar.cg3"
        stream = lzma.decompress(path.with_name("input.cg.xz").read_bytes())
        vislcg3 = ["vislcg3", "-g", path]
        whole, loading = (
            min(seconds(process(vislcg3, s)) for _ in range(3)) for s in (stream, b"")
        )
        yield Race(
            f"{language}: whole process", "vislcg3", process([*COMMAND, "-g", path], stream), whole
        )
        for threads, name in ((2, "two threads"), (1, "one thread")):
            job = loaded(path, stream, threads)
            yield Race(
                f"{language}: loaded, {name}", "vislcg3, less its loading", job, whole - loading
            )


def report():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "g").write_text(TEN_RULES)
        words = [*COMMAND, "-g", Path(folder, "g")]
        small = min(seconds(process(words, SENTENCE)) for _ in range(3))
    yield f"Ten rules on one sentence of 20 words, whole process: {small:.2f} s."
