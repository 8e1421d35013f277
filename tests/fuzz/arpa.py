"""A damaged ARPA file is refused, or gives the numbers that a plain reading of it does.

NUMBA_BOUNDSCHECK=1 python -m tests.fuzz.arpa --seconds 300
"""

import gzip
import math
import re
import tempfile
from functools import cache
from pathlib import Path

from nltk_ext.lm import KatzBackoff, load_arpa
from tests.fuzz.texts import damaged, main

VOCABULARY = ["a", "b", "café", "1", "-1", "long" * 5, "long" * 5 + "er"]
WORDS = [
    *VOCABULARY,
    *"<s> </s> <unk> <UNK> inf -inf -Infinity nan -99 99 -0 1e-400 -1e400 2e2 0x1 1_0 . e".split(),
    *["9" * 400, "0" * 400, "\\end\\", "\\data\\", "\\2-grams:", "ngram 2=0", "\udcff"],
]


@cache
def _written(order):
    sents = [VOCABULARY[i:] + VOCABULARY[: i % 3] for i in range(0, 7, 2)]
    with tempfile.TemporaryDirectory() as folder:
        KatzBackoff.train(sents, order).save_arpa(path := Path(folder, "model"))
        return path.read_text("utf-8")


def _with_true_sizes(text):
    sections = re.split(r"(?m)^\\.*", text)[2:]
    sizes = (sum(map(bool, section.split("\n"))) for section in sections)
    return re.sub(r"(?<==)\d+", lambda _: str(next(sizes, 0)), text)


def _listed(data):
    """Each n-gram's logarithms of its probability and of its weight."""
    listed, n = {}, 0
    data = re.split(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*\\data\\[ \t\r]*$", data, maxsplit=1)[1]
    for fields in filter(None, (re.findall(rb"[^ \t\r]+", line) for line in data.split(b"\n"))):
        if b"".join(fields).strip() == b"\\end\\":
            break
        if fields[0].lstrip().startswith(b"\\"):
            n += 1
        elif n:
            ngram = tuple(word.decode() for word in fields[1 : n + 1])
            numbers = float(fields[0]), float((*fields, 0)[n + 1])
            listed.setdefault(ngram, numbers)  # of two lines, the first counts
    return listed


def _probability(listed, ngram):
    if ngram in listed:
        return 10 ** listed[ngram][0]
    return 10 ** listed.get(ngram[:-1], (0, 0))[1] * _probability(listed, ngram[1:])


def case(rng):
    text = _written(rng.choice([1, 2, 3, 5]))
    if rng.random() < 0.5:  # as if pruned, whatever that leaves without its parts
        lines = text.split("\n")
        text = "\n".join(line for line in lines if " " not in line[8:] or rng.random() < 0.7)
    text = damaged(rng, text, WORDS)
    text = _with_true_sizes(text) if rng.random() < 0.8 else text
    saved = data = text.encode("utf-8", "surrogateescape")
    if rng.random() < 0.2:
        saved = bytearray(gzip.compress(data, mtime=0))
        saved[rng.randrange(len(saved))] ^= rng.choice([0, 0, 1, 128])
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model")).write_bytes(saved)
        model = load_arpa(path)
    listed = _listed(data)
    words = [w for w, *more in listed if not more and w not in ("<s>", "<unk>", "<UNK>")]
    for ngram in rng.sample(list(listed), min(len(listed), 10)) if words else ():
        known = tuple(word for word in ngram if word in words)
        for asked in filter(None, (known, (*known, rng.choice(words))[-model.order :])):
            found, expected = model.score(asked[-1], asked[:-1]), _probability(listed, asked)
            assert math.isclose(found, expected, rel_tol=1e-9, abs_tol=1e-300), asked
    assert not math.isnan(model.logscore_sents([[*words, "new"]] * 2)[0])
    model.generate(3, random_seed=1)


if __name__ == "__main__":
    main(case, __doc__)
