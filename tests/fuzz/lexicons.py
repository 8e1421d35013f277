"""Damaged lexicon files are refused, or tag and save; and rules are learned from any words or tags.

NUMBA_BOUNDSCHECK=1 python -m tests.fuzz.lexicons --seconds 300
"""

import pickle
import tempfile
from pathlib import Path

import nltk_ext
from nltk_ext.lexicon import Lexicon
from nltk_ext.tag import ConstraintTagger
from nltk_ext.tag.graded import GradedLexicon
from tests.fuzz.texts import ODD, damaged, main

FILES = [
    '# mine\nsaw "see" V PAST | N SG\nthe DET\ncafé N SG\n, PUNCT\n',
    'saw\t"see" V PAST\r\nsaw\tN\tSG\r\nthe\tDET\r\n',
    '"saw"\t"""see"" V PAST"\n"the"\t"DET"\n',
    'saw,"""see"" V PAST"\nsaw,N SG\n",",PUNCT\n',
    "My words;;\nWord;Lemma;Tags\nsaw;see;V PAST\nsaw;;N SG\nthe;;DET\n",
    "lemma\tpos\tfeats\tform\nsee\tV\tPAST\tsaw\nthe\tDET\t\tthe\n",
]
WORDS = ["word", "lemma", "tags", " | ", "# ", "“", "”", '"""', "\udcff", "N", "x" * 140_000]


def case(rng):
    if rng.random() < 0.03:
        return learning_case(rng)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "words")
        path.write_bytes(damaged(rng, rng.choice(FILES), WORDS).encode("utf-8", "surrogateescape"))
        lexicon = rng.choice([Lexicon, Lexicon, GradedLexicon]).fromfile(path)
        words = [*lexicon, *rng.sample(ODD, 3), ""]
        readings = lexicon.lookup_all(words)
        assert all(readings)
        lexicon.save(path)
        for again in (nltk_ext.load(path), pickle.loads(pickle.dumps(lexicon))):
            assert again.lookup_all(words) == readings
    tags = [tag for _, tag in ConstraintTagger(lexicon, "REMOVE (no-such-tag) ;").tag(words)]
    for tag, own in zip(tags, readings, strict=True):
        assert tag in [lexicon.output_tag(" ".join(reading.tags)) for reading in own], (tag, own)
    return None


def odd_sentences(rng, marks=ODD):
    """In which the word before, and its tag, tell which of two tags a word has."""
    odd = [*marks, *("".join(rng.sample(marks, 2)) for _ in marks)]
    words, tags = (rng.sample(sorted(set(odd)), 8) for _ in range(2))
    words = [*dict.fromkeys(word.lower() for word in words), "w", "v"]
    tags = list({frozenset(tag.split(" ")): tag for tag in [*tags, "A", "B"]}.values())
    first = rng.choice([tags[2:6], [tags[2]] * 4])
    return [
        [(words[i], first[i]), (words[4], tags[i % 2]), (words[5], tags[6])] for i in range(4)
    ] * 40


def learning_case(rng):
    sents = odd_sentences(rng)
    try:
        tagger = ConstraintTagger.train(sents)
    except nltk_ext.NltkExtError as error:
        raise AssertionError(sents[:4]) from error
    for sentence in sents[:4]:
        left = tagger.candidates([word for word, _ in sentence])
        assert all(tag in own for (_, tag), own in zip(sentence, left, strict=True)), sents[:4]


if __name__ == "__main__":
    main(case, __doc__)
