"""Input past the readers' limits, and input that nobody would write."""

import codecs
import gzip
import io
import json
import random
import sys

import pytest

from nltk_ext.corpus import read_sents
from tests.fuzz.readers import READERS, attempt, mutated
from tests.helpers.processes import finished

ROW = b"1\tw" + b"\t_" * 8 + b"\n"
MILLION = 1_000_000
LINES = "20,000,000 characters or 200,000 lines"
OPEN = "line 2: a double quote is not closed"
# A name, how the file starts, what then comes again and again, the reader, and its message.
ENDLESS = [
    ("line.txt", b"", b"a", "texts", "line 1: it has over 150,000,000 characters"),
    ("row.csv", b"text,label\n", b"a" * 21 * MILLION + b"\n", "labeled", "2: the row has over"),
    ("row.jsonl", b"\n", b"{" * 21 * MILLION + b"\n", "labeled", "line 2: the row has over"),
    ("wide.csv", b"text,label", b"," * 20_000 + b"\n", "labeled", "1: the row has over 20,000 col"),
    ("spilt.csv", b"text,label\na,b", b"," * 20_000 + b"\n", "labeled", "2: the row has over 20,0"),
    ("quote.csv", b'text,label\n"', b"a,b\n", "labeled", f"{OPEN} within {LINES}"),
    ("long.csv", b'text,label\n"', b"a" * 9999 + b"\n", "labeled", OPEN),
    ("deep.jsonl", b"", b'{"a":' * 100_000 + b"\n", "labeled", "line 1: its JSON is nested too"),
    ("list.json", b"[", b" " * MILLION + b"\n", "labeled", "line 1: it has over 150,000,000"),
    ("notes.conllu", ROW, b"# more\n", "sents", f"line 1: the sentence has over {LINES}"),
    ("tall.pos", b"a/B\na/B\n\n", b"a/B\n", "sents", f"line 4: the sentence has over {LINES}"),
    ("folder/a/b", b"", b"a" * MILLION + b"\n", "labeled", "each file of a folder is one text"),
]  # fmt: skip
UNDER_A_CAP = """
import json, resource, sys
from nltk_ext.cli.startup import _import_nltk_alone
_import_nltk_alone()
from nltk_ext import DataFileError, corpus
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 500_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for source, reader in json.loads({!r}):
    try:
        print(sum(1 for _ in getattr(corpus, "read_" + reader)(source)))
    except DataFileError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_input_past_each_limit_is_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "folder/a").mkdir(parents=True)
    jobs = []
    for name, start, piece, reader, _ in ENDLESS:
        block = piece * max(MILLION // len(piece), 1)
        packed = gzip.compress(start) + gzip.compress(block, 1) * (10**9 // len(block))
        (tmp_path / f"{name}.gz").write_bytes(packed)
        jobs.append((str(tmp_path / f"{name}.gz").removesuffix("/a/b.gz"), reader))
    status, output, errors = finished(UNDER_A_CAP.format(json.dumps(jobs)))
    assert (status, errors) == (0, "")
    for line, (*_, message) in zip(output.splitlines(), ENDLESS, strict=True):
        assert message in line


@pytest.mark.parametrize("format", READERS)
def test_a_mutated_file_is_read_or_refused(format):
    generator = random.Random(0)
    outcomes = {attempt(format, mutated(format, generator), generator) for _ in range(300)}
    assert outcomes == {"read", "refused"}


def test_a_reader_of_codecs_is_not_asked_for_the_longest_line():
    source = io.BytesIO(b"the cat sat\n" * 100_000)
    assert next(read_sents(codecs.getreader("utf-8")(source), split="spaces")) == [
        "the",
        "cat",
        "sat",
    ]
    assert source.tell() < 100_000
