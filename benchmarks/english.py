"""The bundled English tagger: its speed beside NLTK's perceptron, and its accuracy."""

import io
import subprocess
import sys
from functools import cache, partial
from itertools import chain

import nltk

from benchmarks import treebanks
from benchmarks.timing import Race, seconds
from nltk_ext.corpus import read_tagged_sents
from nltk_ext.evaluate import evaluate, splits
from nltk_ext.tag import EnglishConstraintTagger

SENTENCE = "Pavlov had shown that salivation can be conditioned."
COMMAND = [sys.executable, "-m", "nltk_ext", "tag", "--trace", SENTENCE]

brown, penn = cache(splits.tagged_brown), cache(splits.tagged_penn)


def perceptron():
    """The model of `nltk.pos_tag` if it is installed, or else one trained on the Penn sample."""
    try:
        return "NLTK's perceptron", nltk.PerceptronTagger()
    except LookupError:
        tagger = nltk.PerceptronTagger(load=False)
        tagger.train(penn().train)
        return "NLTK's perceptron, trained on the Penn sample", tagger


def races():
    name, peer = perceptron()
    sentences = list(map(nltk.untag, brown().test))
    size = f"{sum(map(len, sentences)):,} words"
    yield Race(  # a new tagger each time, so that it remembers no word
        f"{size}: `tag_sents`",
        name,
        lambda: EnglishConstraintTagger().tag_sents(sentences),
        lambda: peer.tag_sents(sentences),
    )
    yield Race(
        f"{size}: `tag`, a sentence at a time",
        name,
        lambda: list(map(EnglishConstraintTagger().tag, sentences)),
        lambda: list(map(peer.tag, sentences)),
    )


def web_documents():
    """Each as sentences of words with their Penn tags."""
    for document in treebanks.documents(treebanks.TREEBANKS["EWT"]):
        yield list(read_tagged_sents(io.StringIO(document), format="conllu", tagset="xpos"))


def words_only(sentences):
    """The accuracy on the tokens that start with a letter or digit, without "to"."""
    tagged = EnglishConstraintTagger().tag_sents(map(nltk.untag, sentences))
    pairs = zip(chain(*tagged), chain(*sentences), strict=True)
    right = [
        ours == gold for ours, gold in pairs if gold[0][0].isalnum() and gold[0].lower() != "to"
    ]
    return f"{sum(right) / len(right):.2%}"


def command_seconds():
    return seconds(partial(subprocess.run, COMMAND, capture_output=True, check=True))


def report():
    scores = evaluate(EnglishConstraintTagger("brown-universal"), brown().test)
    recall, per_word = scores.ambiguity
    yield "| Measure | Target | Ours |\n|---|--:|--:|"
    yield f"| Grammar alone, Brown: recall | 99.0% | {recall:.2%} |"
    yield f"| Grammar alone, Brown: tags a word | 1.15 | {per_word:.3f} |"
    yield f"| Resolved, Brown | 96.0% | {scores.accuracy:.2%} |"
    yield f"| Penn tags, words only: the Penn sample | 95% | {words_only(penn().test)} |"
    if "EWT" in treebanks.TREEBANKS:
        documents = list(web_documents())
        whole, unseen = (words_only(list(chain(*own))) for own in (documents, documents[1::2]))
        yield f"| The same on web text | 91% | {whole} |"
        yield f"| The same on the half of it that development did not use | | {unseen} |"
    later = min(command_seconds() for _ in range(3))
    yield f"| The command on one sentence | 2.5 s | {later:.2f} s |"
