"""Mutated tables, JSON and tagged text: `python -m tests.fuzz.readers SECONDS [SEED]`.

Each must give sound items or one of the package's errors, and do so quickly.
"""

import io
import random
import sys
import time
import warnings
from collections import Counter

from nltk_ext import DataFileWarning, NltkExtError
from nltk_ext.corpus import read_labeled, read_sents, read_tagged_sents, read_texts

_TABLE = 'Title\n"id",text,label\n1,"Great, ""fun""\nfilm",pos\n2,Dull.,neg\n'
_ROWS = ["# newdoc", "1-2\tdu" + "\t_" * 8, *(f"{i}\tde\tde\tADP\tP" + "\t_" * 5 for i in (1, 2))]
SAMPLES = {
    "csv": [_TABLE, _TABLE.replace(",", ";"), "|text|label|\n|---|---|\n|a|b|\n", "text\na\n"],
    "tsv": [_TABLE.replace(",", "\t"), 'a "b\tpos\n"c\tneg\n'],
    "jsonl": ['{"text": "a", "label": 1}\n' * 2, '[{"Text": "\\u00e9",\n"label": "b"},\n{}]'],
    "tagged": ["we/PRON can/_ 1/2/NUM\na/B c/D\n", "a/B\nc/D\n\ne/F\n"],
    "conllu": ["\n".join([*_ROWS, "", *_ROWS, ""])],
}
READERS = {
    format: [
        read_texts,
        read_sents,
        read_tagged_sents if format in ("tagged", "conllu") else read_labeled,
    ]
    for format in SAMPLES
}
_PIECES = [
    *'"",;|\t\t\n\n\r /_#[]{}:\\-.019\0\x0b\x1c\x1f\x85\xa0\u2028\ufeff\u0301²٣İ',
    *("\r\n", "text", "label", "\\ud800", "1e999", "NaN", "null", '" ', "[" * 3000, "9" * 5000),
]


def mutated(format, generator):
    text = generator.choice(SAMPLES[format])
    for _ in range(generator.choice([1, 1, 2, 4, 10])):
        start = generator.randrange(len(text) + 1)
        end = start + generator.choice([0, 0, 1, 1, 5, 30])
        new = generator.choice(["", *generator.choices(_PIECES, k=3), text[start:end] * 3])
        text = text[:start] + new + text[end:]
    return text


def attempt(format, text, generator):
    """Read `text` in some way, and tell whether it was "read" or "refused"."""
    read = generator.choice(READERS[format])
    source = generator.choice([io.StringIO(text), io.BytesIO(text.encode())])
    options = {"format": generator.choice([format, format, None])}
    if format in ("csv", "tsv") and generator.random() < 0.2:
        options["columns"] = generator.choice(["text", "text,label", "id,text,label"])
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataFileWarning)
            items = list(read(source, **options))
    except NltkExtError as error:
        message = str(error)
        assert len(message.splitlines()) == 1, message
        assert len(message) < 1000, message
        return "refused"
    for item in items:
        if read is read_labeled:
            assert type(item[0]) is type(item[1]) is str
            assert item[1]
        elif read is not read_texts:
            words = item if read is read_sents else [word for word, _ in item]
            assert words
            assert all(word and word == word.strip() for word in words)
    return "read"


def main(seconds, seed=0):
    generator, outcomes = random.Random(seed), Counter()
    while time.process_time() < seconds:
        format = generator.choice(list(SAMPLES))
        text, start = mutated(format, generator), time.process_time()
        try:
            outcome = attempt(format, text, generator)
            outcome = outcome if time.process_time() < start + 1 else "slow"
        except Exception as error:
            outcome = repr(error)[:60]
        if outcome not in ("read", "refused") and not outcomes[format, outcome]:
            print(format, outcome, repr(text[:500]), flush=True)
        outcomes[format, outcome] += 1
    print(*sorted(outcomes.items()), sep="\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
