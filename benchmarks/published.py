"""The rule engine on the published grammars in ../shared, each as a whole process."""

import random
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from statistics import geometric_mean

from benchmarks.grammars import COMMAND, REAL, process
from benchmarks.timing import Race, seconds

PUBLISHED = REAL.with_name("published")
VISLCG3_SECONDS = 10
SENTENCE = re.compile(rb'.*?^"<\$?[.!?]>".*?\n(?="<)', re.DOTALL | re.MULTILINE)

ratios = []
matches = []


def without_blank_lines(stream):
    return [line for line in stream.split(b"\n") if line.strip()]


def long_stream(stream, vislcg3):
    """The sentences, shuffled and repeated until vislcg3 takes about VISLCG3_SECONDS on them."""
    loading, whole = (seconds(process(vislcg3, own)) for own in (b"", stream))
    sentences = SENTENCE.findall(stream)
    count = len(sentences) * (VISLCG3_SECONDS - loading) / (whole - loading)
    sentences *= int(count / len(sentences)) + 1
    random.Random(0).shuffle(sentences)
    return b"".join(sentences[: round(count)])


def races_of(folder):
    flags = [word for path in folder.glob("args.txt") for word in path.read_text().split()]
    ours, vislcg3 = ([*own, "-g", folder / "grammar.cg3", *flags] for own in (COMMAND, ["vislcg3"]))
    stream, expected = ((folder / f"{name}.cg").read_bytes() for name in ("input", "expected"))
    written = subprocess.run(ours, input=stream, capture_output=True, check=True).stdout
    matches.append((folder.name, without_blank_lines(written) == without_blank_lines(expected)))
    if "version 1.3.9" in (folder / "SOURCE.txt").read_text():  # it refuses the others
        stream = long_stream(stream, vislcg3)
        job, theirs = process(ours, stream), seconds(process(vislcg3, stream))
        times = []
        work = f"{folder.name}: {len(stream) / 1e6:.1f} MB"
        yield Race(work, "vislcg3", lambda: times.append(seconds(job)), theirs, runs=2)
        ratios.extend([theirs / min(times)] if times else [])


def races():
    if not (shutil.which("vislcg3") and PUBLISHED.is_dir()):
        print("the published grammars' rows need vislcg3 and ../shared", file=sys.stderr)
        return
    for path in sorted(PUBLISHED.glob("*.tar.xz")):
        with tempfile.TemporaryDirectory() as folder, tarfile.open(path) as archive:
            archive.extractall(folder)
            yield from races_of(Path(folder, path.name.removesuffix(".tar.xz")))


def report():
    if ratios:
        yield f"The geometric mean of the {len(ratios)} ratios is {geometric_mean(ratios):.1f}."
        others = ", ".join(name for name, is_same in matches if not is_same) or "none"
        same = sum(is_same for _, is_same in matches)
        yield f"{same} of {len(matches)} grammars give the expected output; the others: {others}."
